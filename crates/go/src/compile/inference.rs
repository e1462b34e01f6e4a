//! Infers the type arguments of a generic function, by unification as the language's specification has it: first from
//! typed arguments, then from constraints, then from untyped constants.

use smallscope_core::Span;

use super::Compiler;
use super::call::Target;
use super::generics::parameter_names;
use super::names::Declared;
use crate::fault::{Fault, Result};
use crate::program::{Signature, Type, TypeId};
use crate::syntax::ast::Function;

const MOST_DEPTH: usize = 20;

pub(super) struct Inference<'a> {
    function: &'a Function<'a>,
    /// The types that stand for the type parameters in `signature` and `constraints`.
    unknowns: Vec<TypeId>,
    solutions: Vec<Option<TypeId>>,
    /// How many of those the call itself gives.
    written: usize,
    constraints: Vec<TypeId>,
    pub signature: TypeId,
}

impl Inference<'_> {
    fn position(&self, ty: TypeId) -> Option<usize> {
        self.unknowns.iter().position(|unknown| *unknown == ty)
    }
}

fn parts_of(signature: &Signature) -> Vec<TypeId> {
    [&signature.parameters[..], &signature.results].concat()
}

impl<'a> Compiler<'a> {
    pub(super) fn begin_inference(&mut self, function: &'a Function<'a>, written: &[TypeId]) -> Result<Inference<'a>> {
        let span = function.name.span;
        let names = parameter_names(&function.type_parameters);
        let anything = self.types.intern(Type::Interface { methods: Vec::new(), embedded: Vec::new() });
        let types = &mut self.types;
        let unknowns = self.instances.unknowns.entry(span).or_insert_with(|| {
            let unknowns: Vec<TypeId> = names.iter().map(|name| types.declare(name.text.to_owned())).collect();
            for unknown in &unknowns {
                types.define(*unknown, anything);
            }
            unknowns
        });
        let unknowns = unknowns.clone();
        let instance = self.instance(&names, &unknowns, span)?;
        let mut constraints = Vec::new();
        for group in &function.type_parameters {
            let constraint = self.at_top_level(span, instance, |compiler| compiler.ty(&group.ty))?;
            constraints.extend(group.names.iter().map(|_| constraint));
        }
        let solutions = (0..names.len().max(written.len())).map(|index| written.get(index).copied()).collect();
        let signature = self.declared_signature(Declared { function, instance, owner: None })?;
        Ok(Inference { function, unknowns, solutions, written: written.len(), constraints, signature })
    }

    /// Learns from a value of type `actual` that is assigned to a `pattern`. Whether it fits is seen later.
    pub(super) fn unify_types(&mut self, inference: &mut Inference<'a>, pattern: TypeId, actual: TypeId) -> Result<()> {
        self.unify_within(inference, pattern, actual, MOST_DEPTH)
    }

    fn unify_within(
        &mut self,
        inference: &mut Inference<'a>,
        pattern: TypeId,
        actual: TypeId,
        depth: usize,
    ) -> Result<()> {
        if actual.is_untyped() || depth == 0 {
            return Ok(());
        }
        if let Some(index) = inference.position(pattern) {
            let is_more_exact = |known| {
                self.types.declared_name(known).is_none()
                    && self.types.underlying(actual) == known
                    && depth == MOST_DEPTH
            };
            if index >= inference.written && inference.solutions[index].is_none_or(is_more_exact) {
                inference.solutions[index] = Some(actual);
            }
            return Ok(());
        }
        let origins = [pattern, actual].map(|ty| self.instances.origins.get(&ty));
        let (patterns, actuals) = match (origins, &self.types[pattern], &self.types[actual]) {
            ([Some(first), Some(second)], ..) if first.0 == second.0 => (first.1.clone(), second.1.clone()),
            ([None, _], ..) if self.types.declared_name(pattern).is_some() => return Ok(()),
            (_, Type::Interface { .. }, _) => {
                let methods = self.types.interface_methods(pattern);
                for method in methods {
                    if let Some(found) = self.method_signature(actual, &method.name)? {
                        self.unify_within(inference, method.signature, found, depth / 2)?;
                    }
                }
                return Ok(());
            }
            (_, Type::Pointer(first), Type::Pointer(second))
            | (_, Type::Slice(first), Type::Slice(second))
            | (_, Type::Array(_, first), Type::Array(_, second))
            | (_, Type::Channel(_, first), Type::Channel(_, second)) => (vec![*first], vec![*second]),
            (_, &Type::Map(key, value), &Type::Map(other_key, other_value)) => {
                (vec![key, value], vec![other_key, other_value])
            }
            (_, Type::Function(first), Type::Function(second)) => (parts_of(first), parts_of(second)),
            (_, Type::Struct(first), Type::Struct(second)) => {
                (first.iter().map(|field| field.ty).collect(), second.iter().map(|field| field.ty).collect())
            }
            _ => return Ok(()),
        };
        let mut pairs = patterns.into_iter().zip(actuals);
        pairs.try_for_each(|(pattern, actual)| self.unify_within(inference, pattern, actual, depth - 1))
    }

    /// The one type that a constraint admits, if there is one.
    fn core_type(&self, constraint: TypeId) -> Option<TypeId> {
        match &self.types[constraint] {
            Type::Interface { embedded, .. } => embedded.iter().find_map(|inner| self.core_type(*inner)),
            _ => Some(constraint),
        }
    }

    pub(super) fn infer_from_constraints(&mut self, inference: &mut Inference<'a>) -> Result<()> {
        for _ in 0..inference.unknowns.len() {
            for (index, constraint) in inference.constraints.clone().into_iter().enumerate() {
                let core = self.core_type(constraint);
                match inference.solutions[index] {
                    Some(solution) => {
                        for pattern in core.into_iter().chain([constraint]) {
                            self.unify_within(inference, pattern, solution, MOST_DEPTH - 1)?;
                        }
                    }
                    None if core.is_some_and(|core| self.types.scalar(core).is_none()) => {
                        inference.solutions[index] = core.and_then(|core| self.substitute(inference, core));
                    }
                    None => {}
                }
            }
        }
        Ok(())
    }

    /// `arguments` are the type of each parameter with that of its argument.
    pub(super) fn infer_from_constants(&self, inference: &mut Inference<'a>, arguments: &[(TypeId, TypeId)]) {
        for (unknown, solution) in inference.unknowns.iter().zip(&mut inference.solutions) {
            let kinds = arguments.iter().filter(|(pattern, actual)| pattern == unknown && *actual != TypeId::NIL);
            *solution = solution.or(kinds.map(|(_, actual)| *actual).max().map(TypeId::or_default));
        }
    }

    /// A pattern with the solutions in it, if there are enough of them.
    pub(super) fn substitute(&mut self, inference: &Inference<'a>, pattern: TypeId) -> Option<TypeId> {
        if let Some(index) = inference.position(pattern) {
            return inference.solutions[index];
        }
        let ty = match self.types[pattern].clone() {
            _ if self.instances.origins.contains_key(&pattern) => return None,
            _ if self.types.declared_name(pattern).is_some() => return Some(pattern),
            Type::Pointer(target) => Type::Pointer(self.substitute(inference, target)?),
            Type::Slice(element) => Type::Slice(self.substitute(inference, element)?),
            Type::Array(length, element) => Type::Array(length, self.substitute(inference, element)?),
            Type::Channel(direction, element) => Type::Channel(direction, self.substitute(inference, element)?),
            Type::Map(key, value) => Type::Map(self.substitute(inference, key)?, self.substitute(inference, value)?),
            Type::Function(mut signature) => {
                for part in signature.parameters.iter_mut().chain(&mut signature.results) {
                    *part = self.substitute(inference, *part)?;
                }
                Type::Function(signature)
            }
            Type::Interface { methods, .. } if methods.is_empty() => return Some(pattern),
            _ => return None,
        };
        Some(self.types.intern(ty))
    }

    pub(super) fn finish_inference(&mut self, mut inference: Inference<'a>, span: Span) -> Result<Target> {
        self.infer_from_constraints(&mut inference)?;
        let constraints = inference.constraints.iter().map(Some).chain(std::iter::repeat(None));
        let solutions = inference.solutions.iter().zip(constraints).map(|(solution, constraint)| {
            solution.or(constraint
                .and_then(|constraint| self.core_type(*constraint))
                .filter(|core| self.types.scalar(*core).is_some()))
        });
        let Some(arguments) = solutions.collect::<Option<Vec<_>>>() else {
            let name = inference.function.name.text;
            return Err(Fault::unsupported(span, &format!("inferring the type arguments of `{name}` here")));
        };
        self.function_instance(inference.function, &arguments, span)
    }

    /// A generic function as a value of a type whose parameters and results are known in part.
    pub(super) fn instance_as(
        &mut self,
        function: &'a Function<'a>,
        written: &[TypeId],
        known: &[Option<TypeId>],
        span: Span,
    ) -> Result<Target> {
        let mut inference = self.begin_inference(function, written)?;
        let patterns = parts_of(&self.signature_of(inference.signature, span)?);
        for (pattern, actual) in patterns.into_iter().zip(known) {
            self.unify_types(&mut inference, pattern, actual.unwrap_or(TypeId::NIL))?;
        }
        self.finish_inference(inference, span)
    }

    /// The parameters and results of a function type, as far as an inference that is under way knows them.
    pub(super) fn known_parts(&mut self, ty: TypeId, inference: Option<&Inference<'a>>) -> Vec<Option<TypeId>> {
        let Type::Function(signature) = &self.types[ty] else { return Vec::new() };
        let parts = parts_of(signature).into_iter();
        parts.map(|part| inference.map_or(Some(part), |inference| self.substitute(inference, part))).collect()
    }
}
