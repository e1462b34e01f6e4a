//! Infers the type arguments of generic functions, by unification as the language's specification has it: first from
//! typed arguments, then from constraints, then from untyped constants.
//!
//! Unification only learns here, and never fails. Whether the arguments fit is seen when they are assigned.

use smallscope_core::Span;

use super::Checker;
use crate::compile::tree::{DeclaredId, Expr, ExprKind};
use crate::fault::{Fault, Result};
use crate::program::{Bindings, Term, Type, TypeId};
use crate::syntax::ast::Direction;

/// Of the pairs of types that one inference compares. Methods can lead from type to type for ever.
const MOST_STEPS: usize = 10_000;
const MOST_DEPTH: usize = 50;

struct Unknown {
    /// Stands for a type parameter. That itself will not do, since a function may call itself.
    ty: TypeId,
    solution: Option<TypeId>,
    /// Whether the solution comes from a place that admits no other.
    is_exact: bool,
}

#[derive(Default)]
struct Inference {
    functions: Vec<DeclaredId>,
    /// Those of each function in turn.
    unknowns: Vec<Unknown>,
    steps: usize,
}

impl Inference {
    fn position(&self, ty: TypeId) -> Option<usize> {
        self.unknowns.iter().position(|unknown| unknown.ty == ty)
    }

    /// The last unknown that a type is known to be the same as; any other type itself.
    fn representative(&self, mut ty: TypeId) -> TypeId {
        while let Some(same) = self.position(ty).and_then(|index| self.unknowns[index].solution)
            && self.position(same).is_some()
        {
            ty = same;
        }
        ty
    }

    fn solved(&self) -> usize {
        self.unknowns.iter().filter(|unknown| unknown.solution.is_some()).count()
    }
}

impl Checker<'_> {
    /// For a generic function that has fewer type arguments than it needs, that function and those that it has.
    pub(super) fn lacking_arguments<'e>(&self, value: &'e Expr) -> Option<(DeclaredId, &'e [TypeId])> {
        let ExprKind::Function(function, given) = &*value.kind else { return None };
        (given.len() < self.function(*function).type_parameters.len()).then_some((*function, given))
    }

    /// Gives a generic function its first type arguments, or all.
    pub(super) fn with_type_arguments(&mut self, value: Expr, arguments: Vec<TypeId>, span: Span) -> Result<Expr> {
        let ExprKind::Function(function, _) = *value.kind else { return Ok(value) };
        let parameters = self.function(function).type_parameters.clone();
        let mut ty = self.function(function).signature;
        if arguments.len() >= parameters.len() {
            let bindings = self.bind_arguments(&parameters, &arguments, span)?;
            ty = self.types.substitute(ty, &bindings);
        }
        Ok(Expr::new(ExprKind::Function(function, arguments), ty, span))
    }

    /// A value that is no generic function, or an instance of one for a place of type `wanted`.
    #[inline(never)]
    pub(super) fn instantiated(&mut self, mut value: Expr, wanted: Option<TypeId>) -> Result<Expr> {
        if self.lacking_arguments(&value).is_some() {
            let mut inference = Inference::default();
            let pattern = self.enter(&mut inference, &value).1;
            self.unify(&mut inference, pattern, wanted.unwrap_or(TypeId::NIL), 0)?;
            self.infer_from_constraints(&mut inference)?;
            self.conclude(inference, vec![&mut value])?;
        }
        Ok(value)
    }

    /// Instantiates the function of a call, and those among its arguments, as far as they are generic.
    pub(super) fn infer(&mut self, function: &mut Expr, parameters: &[TypeId], arguments: &mut [Expr]) -> Result<()> {
        if self.lacking_arguments(function).is_none() {
            return Ok(());
        }
        let mut inference = Inference::default();
        let renaming = self.enter(&mut inference, function).0;
        let mut constants = Vec::new();
        for (parameter, argument) in parameters.iter().zip(&*arguments) {
            let pattern = self.types.substitute(*parameter, &renaming);
            let actual = self.enter(&mut inference, argument).1;
            match inference.position(pattern) {
                Some(_) if actual.is_untyped() && actual != TypeId::NIL => constants.push((pattern, actual)),
                _ => self.unify(&mut inference, pattern, actual, 0)?,
            }
        }
        self.infer_from_constraints(&mut inference)?;
        // The latest kind comes first, and decides.
        constants.sort_by_key(|(_, kind)| std::cmp::Reverse(*kind));
        for (unknown, kind) in constants {
            if let Some(index) = inference.position(inference.representative(unknown)) {
                inference.unknowns[index].solution.get_or_insert(kind.or_default());
            }
        }
        self.conclude(inference, [function].into_iter().chain(arguments).collect())
    }

    /// Adds the unknowns of a value, if it is a generic function. Gives their renaming, and its type with them.
    fn enter(&mut self, inference: &mut Inference, value: &Expr) -> (Bindings, TypeId) {
        let Some((function, given)) = self.lacking_arguments(value) else { return (Vec::new(), value.ty) };
        let copy = inference.functions.iter().filter(|other| **other == function).count();
        let parameters = &self.functions[function.index()].type_parameters;
        let types = &mut self.types;
        let unknowns = self.unknowns.entry((function, copy)).or_insert_with(|| {
            let unknowns: Vec<TypeId> = parameters.iter().map(|ty| types.declare_parameter(&types.show(*ty))).collect();
            let renaming: Bindings = parameters.iter().copied().zip(unknowns.iter().copied()).collect();
            for &(parameter, unknown) in &renaming {
                let constraint = types.substitute(types.constraint(parameter), &renaming);
                types.constrain(unknown, constraint);
            }
            unknowns
        });
        inference.functions.push(function);
        inference.unknowns.extend(unknowns.iter().enumerate().map(|(index, &ty)| Unknown {
            ty,
            solution: given.get(index).copied(),
            is_exact: index < given.len(),
        }));
        let renaming: Bindings = parameters.iter().copied().zip(unknowns.iter().copied()).collect();
        let ty = self.types.substitute(value.ty, &renaming);
        (renaming, ty)
    }

    /// At `depth` 0 a value of one type is assigned to the other. Deeper, the types are to be identical.
    fn unify(&mut self, inference: &mut Inference, first: TypeId, second: TypeId, depth: usize) -> Result<()> {
        let first = inference.representative(first);
        let second = inference.representative(second);
        inference.steps += 1;
        if first == second
            || first.is_untyped()
            || second.is_untyped()
            || depth > MOST_DEPTH
            || inference.steps > MOST_STEPS
        {
            return Ok(());
        }
        let solution = |index: usize| inference.unknowns[index].solution;
        let (index, other) = match (inference.position(first), inference.position(second)) {
            (Some(index), Some(other)) if solution(index).is_some() => match solution(other) {
                Some(solution) => (index, solution),
                None => (other, first),
            },
            (Some(index), _) => (index, second),
            (_, Some(index)) => (index, first),
            (None, None) => return self.unify_parts(inference, first, second, depth),
        };
        let unknown = &mut inference.unknowns[index];
        let known = *unknown.solution.get_or_insert(other);
        if !unknown.is_exact && (depth > 0 || self.is_more_exact(other, known)) {
            unknown.solution = Some(other);
            unknown.is_exact = depth > 0;
        }
        self.unify(inference, known, other, depth)
    }

    /// Of two types whose values are assigned to one unknown, whether the later is the better solution.
    fn is_more_exact(&self, later: TypeId, known: TypeId) -> bool {
        let is_named = |ty| self.types.declared_name(ty).is_some();
        match (&self.types[later], &self.types[known]) {
            (Type::Interface { .. }, Type::Interface { .. }) => !is_named(known) && is_named(later),
            _ if is_named(known) => false,
            (Type::Channel(direction, _), Type::Channel(..)) => is_named(later) || *direction != Direction::Both,
            _ => is_named(later) && !self.types.is_interface(later) && !self.types.is_parameter(later),
        }
    }

    fn unify_parts(&mut self, inference: &mut Inference, first: TypeId, second: TypeId, depth: usize) -> Result<()> {
        let types = &self.types;
        let [first_core, second_core] = [first, second].map(|ty| &types[types.core(ty)]);
        let (firsts, seconds) = match (first_core, second_core) {
            (Type::Interface { .. }, _) if depth == 0 || types.declared_name(first).is_none() => {
                return self.unify_methods(inference, first, second, depth);
            }
            _ if types.origin(first) == types.origin(second) => {
                (types.arguments(first).to_vec(), types.arguments(second).to_vec())
            }
            _ if types.declared_name(first).is_some() && types.declared_name(second).is_some() => return Ok(()),
            _ if std::mem::discriminant(first_core) == std::mem::discriminant(second_core) => {
                (first_core.parts(), second_core.parts())
            }
            _ => return Ok(()),
        };
        firsts.into_iter().zip(seconds).try_for_each(|(first, second)| self.unify(inference, first, second, depth + 1))
    }

    fn unify_methods(&mut self, inference: &mut Inference, interface: TypeId, ty: TypeId, depth: usize) -> Result<()> {
        for method in self.types.interface_methods(interface) {
            if let Some(found) = self.method_signature(ty, &method.name)? {
                self.unify(inference, method.signature, found, depth + 1)?;
            }
        }
        Ok(())
    }

    fn infer_from_constraints(&mut self, inference: &mut Inference) -> Result<()> {
        loop {
            let solved = inference.solved();
            for index in 0..inference.unknowns.len() {
                let unknown = inference.unknowns[index].ty;
                let constraint = self.types.constraint(unknown);
                let only = match self.types.terms(constraint).as_deref() {
                    Some(&[Term { ty, is_underlying: false }]) => Some(ty),
                    _ => None,
                };
                let own = inference.position(inference.representative(unknown)).unwrap_or(index);
                match (inference.unknowns[own].solution, only) {
                    (Some(solution), _) => {
                        self.unify_parts(inference, only.unwrap_or(self.types.core(unknown)), solution, 1)?;
                        self.unify_methods(inference, constraint, solution, 0)?;
                    }
                    (None, only) => inference.unknowns[own].solution = only,
                }
            }
            if inference.solved() == solved {
                return Ok(());
            }
        }
    }

    /// Gives the generic functions among some values the solutions as their type arguments.
    fn conclude(&mut self, inference: Inference, values: Vec<&mut Expr>) -> Result<()> {
        let unknowns: Vec<TypeId> = inference.unknowns.iter().map(|unknown| unknown.ty).collect();
        let mut open: Bindings = inference.unknowns.iter().filter_map(|one| Some((one.ty, one.solution?))).collect();
        let mut closed = Bindings::new();
        while let Some(index) = open.iter().position(|(_, solution)| !self.types.mentions(*solution, &unknowns)) {
            let binding = open.swap_remove(index);
            closed.push(binding);
            open.iter_mut().for_each(|(_, solution)| *solution = self.types.substitute(*solution, &[binding]));
        }
        let involved: Vec<TypeId> = values.iter().map(|value| value.ty).chain(unknowns.iter().copied()).collect();
        let mut unknowns = unknowns.into_iter();
        for value in values {
            let Some((function, _)) = self.lacking_arguments(value) else { continue };
            let mut arguments = Vec::new();
            for unknown in unknowns.by_ref().take(self.function(function).type_parameters.len()) {
                let solution = closed.iter().find(|(ty, _)| *ty == unknown);
                arguments.push(solution.ok_or_else(|| self.not_inferred(unknown, &involved, value.span))?.1);
            }
            let generic = Expr::new(ExprKind::Function(function, Vec::new()), value.ty, value.span);
            *value = self.with_type_arguments(generic, arguments, value.span)?;
        }
        Ok(())
    }

    fn not_inferred(&self, unknown: TypeId, involved: &[TypeId], span: Span) -> Fault {
        let name = self.types.show(unknown);
        if involved.iter().any(|ty| self.modelled_part(*ty).is_some()) {
            return Fault::unsupported(span, &format!("inferring the type argument for `{name}` here"));
        }
        self.reject(span, involved, format!("the type argument for `{name}` cannot be inferred"))
    }
}
