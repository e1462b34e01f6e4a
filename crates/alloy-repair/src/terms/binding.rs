//! Replacing part of a term, which may change the types of the variables that depend on it.

use rustc_hash::FxHashMap;
use smallscope_alloy::model::{BindingsId, Op, ROOT_FILE, Variable, VariableGroup, VariableId};
use smallscope_core::Span;

use super::{HOLE, Node, OpCode, Operands, Term, Terms, TypeId};

/// Gives equal declarations equal ids, so that equal terms have equal digests.
#[derive(Default)]
pub(super) struct Binders {
    variables: FxHashMap<(String, Span, TypeId), VariableId>,
    bindings: FxHashMap<Vec<VariableGroup>, BindingsId>,
}

impl Terms {
    /// `span` tells apart variables of one name.
    pub fn variable(&mut self, name: &str, span: Span, ty: TypeId) -> VariableId {
        *self.binders.variables.entry((name.to_owned(), span, ty)).or_insert_with(|| {
            self.model.variables.push(Variable { name: name.to_owned(), span, ty: self.types[ty.index()].clone() });
            VariableId::from_index(self.model.variables.len() - 1)
        })
    }

    /// A variable named after its type, and unlike any in `term` or `scope`.
    pub fn fresh_variable(&mut self, ty: TypeId, term: Term, scope: &[Term]) -> VariableId {
        self.first_free_variable(Vec::new(), ty, term, scope)
    }

    /// The same, but with a name that `example` gives to such a variable, if one is free.
    pub fn variable_like(&mut self, example: Term, ty: TypeId, term: Term, scope: &[Term]) -> VariableId {
        let model = &self.model;
        let declared = self.parts(example).into_iter().flat_map(|part| self.declared_by(self[part].op));
        let alike = declared.filter(|&variable| model[variable].ty.overlaps(model, &self[ty]));
        self.first_free_variable(alike.map(|variable| model[variable].name.clone()).collect(), ty, term, scope)
    }

    fn first_free_variable(&mut self, preferred: Vec<String>, ty: TypeId, term: Term, scope: &[Term]) -> VariableId {
        let model = &self.model;
        let sig = self[ty].products().next().map_or("x", |product| &model[product[0]].name);
        let initial: String = sig.chars().take(1).flat_map(char::to_lowercase).collect();
        let has_name = |op: Op, name: &str| {
            matches!(op, Op::Variable(variable) if model[variable].name == name)
                || self.declared_by(op).iter().any(|&variable| model[variable].name == name)
        };
        let is_taken = |name: &str| {
            let mut globals =
                model.sigs.iter().map(|sig| &sig.name).chain(model.fields.iter().map(|field| &field.name));
            globals.any(|global| global == name)
                || scope.iter().chain([&term]).any(|&each| self.any(each, &|node| has_name(node.op, name)))
        };
        let numbered = (2..).map(|number| format!("{initial}{number}"));
        let mut names = preferred.into_iter().chain([initial.clone()]).chain(numbered);
        let name = names.find(|name| !is_taken(name)).unwrap_or_default();
        self.variable(&name, Span::new(ROOT_FILE, 0..0), ty)
    }

    pub fn bindings(&mut self, groups: Vec<VariableGroup>) -> BindingsId {
        *self.binders.bindings.entry(groups).or_insert_with_key(|groups| {
            self.model.bindings.push(groups.clone());
            BindingsId::from_index(self.model.bindings.len() - 1)
        })
    }

    /// Makes the declarations of one of the model's own operators the ones that stand for their equals.
    pub(super) fn adopt(&mut self, op: Op) {
        if let Op::Bind(_, bindings) = op {
            self.binders.bindings.insert(self.model[bindings].clone(), bindings);
        }
        for variable in self.declared_by(op) {
            let Variable { name, span, ty } = self.model[variable].clone();
            let ty = self.intern(ty);
            self.binders.variables.insert((name, span, ty), variable);
        }
    }

    pub fn declared_by(&self, op: Op) -> Vec<VariableId> {
        match op {
            Op::Let(variable) => vec![variable],
            Op::Bind(_, bindings) => self.model[bindings].iter().flat_map(|group| group.variables.clone()).collect(),
            _ => Vec::new(),
        }
    }

    pub fn free_variables(&self, term: Term) -> Vec<VariableId> {
        if let Op::Variable(variable) = self[term].op {
            return vec![variable];
        }
        let mut free: Vec<VariableId> =
            self.operands(term).iter().flat_map(|&operand| self.free_variables(operand)).collect();
        let declared = self.declared_by(self[term].op);
        free.retain(|variable| !declared.contains(variable));
        free.sort_unstable();
        free.dedup();
        free
    }

    fn retyped(&mut self, variable: VariableId, ty: TypeId) -> VariableId {
        let Variable { name, span, .. } = &self.model[variable];
        self.variable(&name.clone(), *span, ty)
    }

    /// `parent` with another operand, if that is well typed.
    pub fn with_operand(&mut self, parent: Term, index: usize, operand: Term) -> Option<Term> {
        let Node { op, code, .. } = self[parent];
        let mut operands = [operand; 2];
        match (op, self.operands(parent)) {
            (Op::Let(_), _) => return self.with_any_operand(parent, index, operand),
            (Op::Bind(..), &[bound, _]) if index == 0 && self[bound].ty != self[operand].ty => {
                return self.with_any_operand(parent, index, operand);
            }
            (_, &[_]) => return self.make_coded(op, code, &[operand]),
            (_, old @ &[_, _]) => operands[1 - index] = old[1 - index],
            _ => return self.with_any_operand(parent, index, operand),
        }
        self.make_coded(op, code, &operands)
    }

    /// The same for any number of operands, and for a bound that gives its variables another type.
    fn with_any_operand(&mut self, parent: Term, index: usize, operand: Term) -> Option<Term> {
        let mut op = self[parent].op;
        let mut operands = Operands::from_slice(self.operands(parent));
        let old = std::mem::replace(&mut operands[index], operand);
        let ty = self[operand].ty;
        match op {
            Op::Let(variable) if index == 0 => {
                let retyped = self.retyped(variable, ty);
                let usage = self.make(Op::Variable(retyped), &[operand])?;
                operands[1] = self.substituted(operands[1], Op::Variable(variable), usage)?;
                op = Op::Let(retyped);
            }
            Op::Bind(binder, bindings) if index + 1 < operands.len() && ty != self[old].ty => {
                if self[ty].arity() != self.type_of(old).arity() {
                    return None;
                }
                let mut groups = self.model[bindings].clone();
                for variable in &mut groups[index].variables {
                    let retyped = self.retyped(*variable, ty);
                    let usage = self.leaf(Op::Variable(retyped));
                    for later in &mut operands[index + 1..] {
                        *later = self.substituted(*later, Op::Variable(*variable), usage)?;
                    }
                    *variable = retyped;
                }
                op = Op::Bind(binder, self.bindings(groups));
            }
            _ => {}
        }
        self.make(op, &operands)
    }

    /// `term` with `replacement` wherever it has the variable or the hole `name`.
    pub fn substituted(&mut self, term: Term, name: Op, replacement: Term) -> Option<Term> {
        self.substituted_coded(term, OpCode::of(name), replacement)
    }

    fn substituted_coded(&mut self, mut term: Term, name: OpCode, replacement: Term) -> Option<Term> {
        let node = &self[term];
        if node.code == name {
            return Some(replacement);
        }
        if matches!(node.op, Op::Variable(_)) || (name == OpCode::of(HOLE) && !node.has_hole) {
            return Some(term);
        }
        let expansion = node.original.filter(|_| matches!(node.op, Op::Expansion));
        for index in 0..self.operands(term).len() {
            let operand = self.operands(term)[index];
            let changed = self.substituted_coded(operand, name, replacement)?;
            if changed != operand {
                term = self.with_operand(term, index, changed)?;
                // A macro's call is printed as it was written, whatever the types of its variables are now.
                self.nodes[term.index()].original = expansion;
            }
        }
        Some(term)
    }
}
