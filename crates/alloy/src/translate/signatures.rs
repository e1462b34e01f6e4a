//! The inputs of the circuit: one for each atom that a signature, and each tuple that a field, may or may not hold.

use std::sync::Arc;

use smallscope_alloy_syntax::ast::{Binary, Multiplicity, Unary};
use smallscope_core::{Budget, Stop};
use smallscope_sat::{Circuit, Lit};

use super::Algebra;
use super::states::{Frame, State};
use super::value::{Data, Matrix, Value};
use crate::load::library;
use crate::model::{ExprId, Field, FieldId, Model, Op, SigId, SigKind};
use crate::{Atom, Bounds};

/// The top-level conjuncts of a formula.
pub(crate) fn conjuncts(model: &Model, formula: ExprId, found: &mut Vec<ExprId>) {
    match model[formula].op {
        Op::And => model[formula].operands.iter().for_each(|&operand| conjuncts(model, operand, found)),
        _ => found.push(formula),
    }
}

/// Whether the fact that a field's declaration stands for is there. Some questions are put to a model without it.
fn is_constrained(model: &Model, field: &Field) -> bool {
    let first = model.fields.iter().find(|other| model[other.bound].span == model[field.bound].span).unwrap_or(field);
    model.facts.iter().any(|fact| fact.invariant && model[fact.body].span == first.span)
}

impl Algebra {
    pub fn new(model: &Model, bounds: Bounds, prevent_overflow: bool, budget: &Budget) -> Result<Self, Stop> {
        let nothing = Arc::new(Matrix::new(1, []));
        let mut algebra = Self {
            circuit: Circuit::default(),
            symmetric: bounds.classes.clone(),
            bounds,
            primaries: Vec::new(),
            structure: Lit::TRUE,
            present: State { sigs: vec![nothing; model.sigs.len()], fields: vec![None; model.fields.len()] },
            position: 0,
            states: vec![State::default()],
            frames: Vec::new(),
            homes: Default::default(),
            trusts_declarations: false,
            cases: Default::default(),
            prevent_overflow,
            noted_overflow: None,
            budget: budget.clone(),
            work: 0,
            held_cells: 0,
        };
        algebra.declare_state(model)?;
        algebra.structure = algebra.frames[0].structure;
        Ok(algebra)
    }

    /// Gives the present state its inputs: for everything if it is the first, and otherwise for what is `var`.
    pub(super) fn declare_state(&mut self, model: &Model) -> Result<(), Stop> {
        self.frames.push(Frame { inputs: Vec::new(), structure: Lit::TRUE });
        self.declare_sigs(model)?;
        if self.position == 0 {
            self.fix_orders(model);
        }
        for field in model.field_ids().filter(|&field| !model[field].defined) {
            if model[field].mutable || self.present.fields[field.index()].is_none() {
                self.present.fields[field.index()] = Some(self.declare_field(model, &model[field])?.into());
            }
        }
        Ok(())
    }

    fn primary(&mut self, is_mutable: bool) -> Lit {
        let input = self.circuit.input();
        self.primaries.push(input);
        self.frames[self.position].inputs.extend(is_mutable.then_some(input));
        input
    }

    /// The value that a signature has already, if it cannot change.
    fn settled(&self, model: &Model, sig: SigId) -> Option<Matrix> {
        (self.position > 0 && !model[sig].qualifiers.mutable).then(|| (*self.present.sigs[sig.index()]).clone())
    }

    fn declare_sigs(&mut self, model: &Model) -> Result<(), Stop> {
        let mut demands = Vec::new();
        self.declare_primitive(model, SigId::UNIV, &mut demands)?;
        let mut subsets: Vec<SigId> = model.declared_sigs().filter(|&sig| model[sig].parent().is_none()).collect();
        while !subsets.is_empty() {
            let waiting = subsets.clone();
            subsets.retain(|&sig| match &model[sig].kind {
                SigKind::Subset { parents, .. } if parents.iter().any(|parent| waiting.contains(parent)) => true,
                SigKind::Subset { parents, whole } => {
                    self.declare_subset(model, sig, parents, *whole, &mut demands);
                    false
                }
                _ => false,
            });
        }
        for sig in model.declared_sigs() {
            let lits: Vec<Lit> = self.present.sigs[sig.index()].lits().collect();
            demands.extend(model[sig].qualifiers.multiplicity.test().map(|word| self.counted(word, &lits)));
        }
        self.frames[self.position].structure = self.circuit.all(demands);
        Ok(())
    }

    fn declare_primitive(&mut self, model: &Model, sig: SigId, demands: &mut Vec<Lit>) -> Result<(), Stop> {
        let bounds = self.bounds[sig].clone();
        let is_union = sig == SigId::UNIV || (model[sig].qualifiers.is_abstract && !model[sig].children.is_empty());
        let settled = self.settled(model, sig);
        let is_mutable = model[sig].qualifiers.mutable;
        let mut own = settled.clone().unwrap_or(Matrix::new(1, []));
        if sig != SigId::UNIV && settled.is_none() {
            let lit = |atom: &Atom| {
                if bounds.lower.binary_search(atom).is_ok() { Lit::TRUE } else { self.primary(is_mutable) }
            };
            own = Matrix::new(1, bounds.upper.iter().map(|&atom| atom.into()).zip(bounds.upper.iter().map(lit)));
        }
        let mut children = Vec::new();
        for &child in &model[sig].children {
            self.declare_primitive(model, child, demands)?;
            children.push(self.present.sigs[child.index()].clone());
            if sig != SigId::UNIV && model[child].qualifiers.mutable {
                demands.push(self.stays_home(child, &own));
            }
        }
        let covered = self.unite(&children);
        if sig == SigId::UNIV {
            own = covered;
        } else {
            demands.push(if is_union { self.equal(&covered, &own) } else { self.subset(&covered, &own) });
            demands.push(self.disjoint(&children));
            let optional: Vec<Lit> = own.lits().filter(|&lit| lit != Lit::TRUE).collect();
            let room = bounds.most as usize - bounds.lower.len();
            if optional.len() > room {
                self.reserve(optional.len().saturating_mul(room).saturating_mul(8))?;
                demands.push(!self.circuit.count_in_unary(&optional, room + 1)[room]);
            }
        }
        self.present.sigs[sig.index()] = own.into();
        self.spend(bounds.upper.len())
    }

    /// An atom never moves between a `var` signature and the rest of its parent.
    fn stays_home(&mut self, child: SigId, parent: &Matrix) -> Lit {
        let atoms = self.present.sigs[child.index()].clone();
        let circuit = &mut self.circuit;
        let home = self
            .homes
            .entry(child)
            .or_insert_with(|| Matrix::new(1, atoms.cells.iter().map(|cell| (cell.0, circuit.input()))))
            .clone();
        let at_home = self.intersection(&home, parent);
        self.equal(&atoms, &at_home)
    }

    fn unite(&mut self, sets: &[Arc<Matrix>]) -> Matrix {
        let mut cells: Vec<(u64, Lit)> = sets.iter().flat_map(|set| &set.cells).copied().collect();
        cells.sort_unstable();
        let alike = cells.chunk_by(|a, b| a.0 == b.0);
        Matrix::new(1, alike.map(|alike| (alike[0].0, self.circuit.any(alike.iter().map(|cell| cell.1)))))
    }

    fn declare_subset(&mut self, model: &Model, sig: SigId, parents: &[SigId], whole: bool, demands: &mut Vec<Lit>) {
        let parents: Vec<_> = parents.iter().map(|parent| self.present.sigs[parent.index()].clone()).collect();
        let mut atoms = self.unite(&parents);
        let settled = self.settled(model, sig);
        if !whole || settled.is_some() {
            // Every state must have the same inputs, so they go by the types and not by this state's parents.
            let mut possible: Vec<Atom> =
                model[sig].ty.products().flat_map(|product| self.bounds[product[0]].upper.clone()).collect();
            possible.sort_unstable();
            possible.dedup();
            let is_mutable = model[sig].qualifiers.mutable;
            possible.retain(|&atom| is_mutable || atoms.get(atom.into()) != Lit::FALSE);
            let chosen = settled.unwrap_or_else(|| {
                Matrix::new(1, possible.into_iter().map(|atom| (atom.into(), self.primary(is_mutable))))
            });
            demands.push(if whole { self.equal(&chosen, &atoms) } else { self.subset(&chosen, &atoms) });
            atoms = chosen;
        }
        self.present.sigs[sig.index()] = atoms.into();
    }

    /// Every tuple of the field's type.
    fn declare_field(&mut self, model: &Model, field: &Field) -> Result<Matrix, Stop> {
        let mut tuples = Vec::new();
        for product in field.ty.products() {
            self.reserve(
                product.iter().fold(8, |size: usize, &sig| size.saturating_mul(self.bounds[sig].upper.len())),
            )?;
            let bits = self.bounds.column_bits;
            let extend = |prefixes: Vec<u64>, &sig: &SigId| {
                let atoms = &self.bounds[sig].upper;
                prefixes
                    .iter()
                    .flat_map(|prefix| atoms.iter().map(move |&atom| prefix << bits | u64::from(atom)))
                    .collect()
            };
            tuples.extend(product.iter().fold(vec![0], extend));
        }
        tuples.sort_unstable();
        tuples.dedup();
        self.spend(tuples.len())?;
        let at_most_one = |multiplicity| matches!(multiplicity, Multiplicity::One | Multiplicity::Lone);
        let bound = &model[field.bound];
        let functional = match bound.op {
            Op::Declared(multiplicity) => at_most_one(multiplicity),
            Op::Binary(Binary::Product(_, after)) => at_most_one(after),
            Op::Unary(Unary::SeqOf) => true,
            _ => model.binds_one_atom(field.bound),
        };
        let functional = functional && is_constrained(model, field);
        let cells = tuples.into_iter().map(|tuple| (tuple, self.primary(field.mutable)));
        Ok(Matrix { functional, ..Matrix::new(field.ty.arity().unwrap_or(2), cells) })
    }

    /// A fact that orders interchangeable atoms may as well order them by number; an enum is ordered as written.
    fn fix_orders(&mut self, model: &Model) {
        let mut facts = Vec::new();
        model.facts.iter().for_each(|fact| conjuncts(model, fact.body, &mut facts));
        for fact in facts.into_iter().filter(|&fact| model[fact].op == Op::TotalOrder) {
            let operands = &model[fact].operands;
            let (Op::Sig(sig), Some(first), Some(next)) =
                (model[operands[0]].op, self.open_field(model, operands[1]), self.open_field(model, operands[2]))
            else {
                continue;
            };
            let atoms = self.bounds[sig].lower.clone();
            let pairs = model[sig].ty.product(model, &model[sig].ty);
            if atoms.is_empty()
                || atoms != self.bounds[sig].upper
                || !model[sig].ty.is_within(model, &model[operands[1]].ty)
                || !pairs.is_within(model, &model[operands[2]].ty)
            {
                continue;
            }
            let class = self.symmetric.iter().position(|class| class.clone().eq(atoms.iter().copied()));
            let is_library = library::holds(&model.sources[model[fact].span.file].name);
            if let Some(class) = class {
                self.symmetric.remove(class);
            } else if !(is_library && model[sig].qualifiers.is_enum) {
                continue;
            }
            let tuple =
                |owner: Atom, rest: &[Atom]| (self.bounds.tuple([owner].iter().chain(rest).copied()), Lit::TRUE);
            let successors = Matrix::new(3, atoms.windows(2).map(|pair| tuple(next.1, pair)));
            self.present.fields[first.0.index()] = Some(Matrix::new(2, [tuple(first.1, &atoms[..1])]).into());
            self.present.fields[next.0.index()] = Some(Matrix { functional: true, ..successors }.into());
        }
    }

    /// For `S.f`, where `S` has exactly one atom and declares `f`, which is not yet fixed: the field and the atom.
    fn open_field(&self, model: &Model, id: ExprId) -> Option<(FieldId, Atom)> {
        let (Op::JOIN, &[left, right]) = (model[id].op, model[id].operands.as_slice()) else { return None };
        let (Op::Sig(owner), Op::Field(field)) = (model[left].op, model[right].op) else { return None };
        let is_open = model[field].sig == owner
            && !model[field].defined
            && !model[field].mutable
            && self.present.fields[field.index()].is_none();
        match *self.bounds[owner].upper {
            [atom] if is_open && self.bounds[owner].lower == [atom] => Some((field, atom)),
            _ => None,
        }
    }

    /// Replaces by constants the inputs that `fact` fixes, which makes all that is translated afterwards smaller.
    /// `fact` must be asserted.
    pub(crate) fn assume(&mut self, fact: Lit) {
        let mut units = rustc_hash::FxHashSet::default();
        let mut pending = vec![fact];
        while let Some(lit) = pending.pop() {
            if units.insert(lit) && !lit.is_negated() {
                pending.extend_from_slice(self.circuit.operands(lit));
            }
        }
        let fixed = |lit: Lit| [true, false].into_iter().find(|&value| units.contains(&lit.negated_if(!value)));
        for matrix in self.present.sigs.iter_mut().chain(self.present.fields.iter_mut().flatten()) {
            let value = Value::from(Data::Relation(matrix.clone())).map(|lit| fixed(lit).map_or(lit, Lit::constant));
            if let Data::Relation(simpler) = value.data {
                *matrix = simpler;
            }
        }
    }
}
