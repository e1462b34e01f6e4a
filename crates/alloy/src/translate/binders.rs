//! Quantifiers, comprehensions and sums.

use std::sync::Arc;

use smallscope_alloy_syntax::ast::{Binder, Multiplicity, Quantifier};
use smallscope_core::Diagnostic;
use smallscope_sat::Lit;

use super::value::{Bound, Data, Matrix, Value};
use super::{Case, Freedom, Place, Translator};
use crate::Halt;
use crate::model::{BindingsId, ExprId, FunctionId, Op, Reach, SigId, Timing, VariableId};

/// Fresh relations that stand for the variables of one existential quantifier.
#[derive(Clone, Debug)]
pub struct Skolem {
    pub binder: ExprId,
    pub variables: Vec<(VariableId, Arc<Matrix>)>,
    /// The quantifier holds in every instance, so its witnesses are part of the instance.
    pub required: bool,
    /// The innermost function that was being called.
    pub function: Option<FunctionId>,
}

/// One variable of a binder.
#[derive(Clone, Copy)]
struct Level {
    variable: VariableId,
    bound: ExprId,
    /// How many of the variables just before it it must differ from.
    apart_from: usize,
}

struct Expansion<'a> {
    binder: Binder,
    levels: &'a [Level],
    body: ExprId,
    place: Place,
    is_universal: bool,
    context: usize,
    atoms: Vec<u64>,
    cases: Vec<Case>,
    /// A case has decided the quantifier, whatever the others give.
    settled: bool,
}

impl Translator<'_> {
    pub(super) fn binder(
        &mut self,
        id: ExprId,
        binder: Binder,
        bindings: BindingsId,
        place: Place,
    ) -> Result<Value, Halt> {
        let model = self.model;
        let expr = &self.model[id];
        let mut levels = Vec::new();
        for (group, &bound) in model[bindings].iter().zip(&expr.operands) {
            let level =
                |(index, &variable)| Level { variable, bound, apart_from: if group.disjoint { index } else { 0 } };
            levels.extend(group.variables.iter().enumerate().map(level));
        }
        let body = expr.operands[expr.operands.len() - 1];
        let (body_place, is_universal) = match binder {
            Binder::Quantifier(Quantifier::All) => (place, place.positive),
            Binder::Quantifier(Quantifier::No) => (place.negated(), place.positive),
            Binder::Quantifier(Quantifier::Some) => (place, !place.positive),
            _ => (self.exactly(place), false),
        };
        let higher_order = levels.iter().find(|level| !model.binds_one_atom(level.bound));
        let needed = if higher_order.is_some() { Freedom::Repeated } else { Freedom::Optional };
        let outer: Vec<_> = levels.iter().map(|level| self.bindings[level.variable.index()].take()).collect();
        let value = if !is_universal && body_place.freedom >= needed {
            self.skolemise(id, binder, &levels, body_place)?
        } else if let Some(level) = higher_order {
            let variable = &model[level.variable];
            let message = format!(
                "`{}` ranges over sets or relations, and this higher-order quantifier cannot be solved",
                variable.name
            );
            let help =
                "such a variable must be existential overall: `some` in a fact or a `run`, or `all` in a `check`";
            return Err(Halt::Invalid(Diagnostic::new(variable.span, message).with_help(help)));
        } else {
            let place = body_place.at_most(Freedom::Repeated);
            let context = self.breadth(id) + levels.len();
            let atoms = Vec::new();
            let cases = Vec::new();
            let mut expansion =
                Expansion { binder, levels: &levels, body, place, is_universal, context, atoms, cases, settled: false };
            self.expand(&mut expansion, Lit::TRUE)?;
            let value = self.algebra.bind(binder, levels.len(), &expansion.cases);
            // A sum mentions its free variables even when it has no terms.
            let mentioned = expr.free.iter().filter_map(|free| match &self.bindings[free.index()] {
                Some((super::Meaning::Value(value), _)) => value.integer_variable,
                _ => None,
            });
            if binder == Binder::Sum { Value { integer_variable: mentioned.max(), ..value } } else { value }
        };
        levels.iter().zip(outer).for_each(|(level, binding)| self.bindings[level.variable.index()] = binding);
        Ok(value)
    }

    fn ranges_over_integers(&self, bound: ExprId) -> bool {
        match self.model[bound].op {
            Op::Declared(_) => self.ranges_over_integers(self.model[bound].operands[0]),
            op => op == Op::Sig(SigId::INT),
        }
    }

    fn expand(&mut self, expansion: &mut Expansion<'_>, guard: Lit) -> Result<(), Halt> {
        let Some(&level) = expansion.levels.get(expansion.atoms.len()) else { return self.add_case(expansion, guard) };
        let range = self.value(level.bound, self.exactly(expansion.place), usize::MAX)?;
        let range = self.algebra.relation(&range)?;
        self.depth += 1;
        self.bound_variables += 1;
        let is_tracked = self.algebra.prevent_overflow && self.ranges_over_integers(level.bound);
        let integer_variable = is_tracked.then_some((self.bound_variables, expansion.is_universal));
        for &(atom, present) in &range.cells {
            let guard = self.algebra.circuit.and(guard, present);
            let is_taken = expansion.atoms[expansion.atoms.len() - level.apart_from..].contains(&atom);
            self.algebra.spend(1)?;
            if !is_taken && guard != Lit::FALSE && !expansion.settled {
                self.bind(level.variable, Value { integer_variable, ..Value::atom(atom) });
                expansion.atoms.push(atom);
                self.expand(expansion, guard)?;
                expansion.atoms.pop();
            }
        }
        self.bound_variables -= 1;
        self.depth -= 1;
        Ok(())
    }

    fn add_case(&mut self, expansion: &mut Expansion<'_>, guard: Lit) -> Result<(), Halt> {
        let mut body = self.value(expansion.body, expansion.place, expansion.context)?;
        body.integer_variable = body
            .integer_variable
            .filter(|&(depth, _)| depth as usize + expansion.levels.len() <= self.bound_variables as usize);
        let mut tuple = 0;
        match expansion.binder {
            Binder::Quantifier(word) => {
                let telling = body.truth().negated_if(word == Quantifier::All);
                if telling == Lit::FALSE {
                    return Ok(());
                }
                expansion.settled =
                    telling == Lit::TRUE && guard == Lit::TRUE && !matches!(word, Quantifier::One | Quantifier::Lone);
            }
            Binder::Comprehension => tuple = self.algebra.bounds.tuple(expansion.atoms.iter().map(|&atom| atom as u32)),
            Binder::Sum => {}
        }
        expansion.cases.push(Case { tuple, guard, body });
        Ok(self.algebra.reserve(2 * expansion.cases.len())?)
    }

    fn skolemise(&mut self, id: ExprId, binder: Binder, levels: &[Level], body_place: Place) -> Result<Value, Halt> {
        let mut declared = Vec::new();
        let mut variables = Vec::new();
        // Witnesses last from one length of a trace to the next, so that all that mentions them does too.
        let range_timing = levels.iter().map(|level| self.timing(level.bound)).fold(Timing::default(), Timing::beside);
        let key = (self.timing(id).reach == Reach::Trace && range_timing.reach < Reach::Trace)
            .then(|| self.key(id, body_place, self.timing(id)));
        let known = key.as_ref().and_then(|key| self.memory.witnessed.get(key)).copied();
        for level in levels {
            let range = self.value(level.bound, self.exactly(body_place), usize::MAX)?;
            let mut bound = self.algebra.bound(&range)?;
            let functional = self.model.binds_one_atom(level.bound);
            if functional {
                bound = Bound::Counted(Multiplicity::One, bound).into();
            }
            let extent = self.algebra.extent(&bound)?;
            let cells = extent.cells.iter().map(|cell| (cell.0, self.algebra.circuit.input()));
            let witness = match known {
                Some(skolem) => self.memory.skolems[skolem].variables[variables.len()].1.clone(),
                None => Arc::new(Matrix { functional, ..Matrix::new(extent.arity, cells) }),
            };
            declared.push(self.algebra.within(&witness, &bound)?);
            for (_, earlier) in &variables[variables.len() - level.apart_from..] {
                declared.push(self.algebra.disjoint(&[Arc::clone(earlier), witness.clone()]));
            }
            self.bind(level.variable, Data::Relation(witness.clone()).into());
            variables.push((level.variable, witness));
        }
        let required = body_place.freedom == Freedom::Required;
        let witnesses: Vec<_> = variables.iter().map(|(_, witness)| Arc::clone(witness)).collect();
        if known.is_none() {
            self.memory.witnessed.extend(key.clone().map(|key| (key, self.memory.skolems.len())));
            self.memory.skolems.push(Skolem { binder: id, variables, required, function: self.calls.last().copied() });
        }
        if required && key.is_some() {
            declared.iter().for_each(|&lit| self.note_necessary(lit, range_timing));
        }
        let operands = &self.model[id].operands;
        let uses = self.tableau_uses();
        let body = self.value(operands[operands.len() - 1], body_place, self.top_breadth())?.truth();
        if known.is_none() && self.tableau_uses() > uses {
            self.keep_witnesses(id, &witnesses, body_place)?;
        }
        declared.push(body.negated_if(binder == Binder::Quantifier(Quantifier::All)));
        Ok(self.algebra.circuit.all(declared).negated_if(binder != Binder::Quantifier(Quantifier::Some)).into())
    }
}
