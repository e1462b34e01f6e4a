//! What is asked of a type only when every type has its definition: above all, that it satisfies a constraint.

use smallscope_core::Span;

use super::Checker;
use crate::fault::{Fault, Result};
use crate::program::{Bindings, Term, Type, TypeId};

pub(super) enum Obligation {
    /// It is not only a constraint.
    HasValues(TypeId),
    /// Of a map.
    IsKey(TypeId),
    IsEmbeddable(TypeId),
    IsUnion(TypeId),
    HasDistinctMethods(TypeId),
    /// Each argument satisfies the constraint of its parameter.
    Satisfies(Bindings),
}

impl Checker<'_> {
    pub(super) fn oblige(&mut self, span: Span, obligation: Obligation) {
        if !self.is_trusted(span.file) {
            self.obligations.push((span, obligation));
        }
    }

    pub(super) fn bind_arguments(
        &mut self,
        parameters: &[TypeId],
        arguments: &[TypeId],
        span: Span,
    ) -> Result<Bindings> {
        if parameters.len() != arguments.len() {
            let message = format!("expected {} type arguments, found {}", parameters.len(), arguments.len());
            return Err(Fault::invalid(span, message));
        }
        let bindings: Bindings = parameters.iter().copied().zip(arguments.iter().copied()).collect();
        self.oblige(span, Obligation::Satisfies(bindings.clone()));
        Ok(bindings)
    }

    pub(super) fn meet_obligations(&mut self) -> Result<()> {
        for (span, obligation) in std::mem::take(&mut self.obligations) {
            if let Some(complaint) = self.complaint(obligation)? {
                return Err(Fault::invalid(span, complaint));
            }
        }
        Ok(())
    }

    /// What is not modelled, or only in part, has the benefit of the doubt.
    fn complaint(&mut self, obligation: Obligation) -> Result<Option<String>> {
        let types = &self.types;
        let (ty, complaint) = match obligation {
            Obligation::HasValues(ty) if self.is_only_constraint(ty) => (ty, "can only be a constraint"),
            Obligation::IsKey(ty) if !self.may_be_comparable(ty) => (ty, "is not comparable, so it cannot be a key"),
            Obligation::IsEmbeddable(ty) if !self.is_embeddable(ty) => (ty, "cannot be embedded"),
            Obligation::IsUnion(ty) if !self.is_doubtful(ty) => match self.flaw_of_union(ty) {
                Some(flaw) => (ty, flaw),
                None => return Ok(None),
            },
            Obligation::HasDistinctMethods(ty)
                if types.interface_methods(ty).windows(2).any(|pair| pair[0].name == pair[1].name)
                    && !types.interface_methods(ty).iter().any(|method| self.is_doubtful(method.signature)) =>
            {
                (ty, "has two methods of one name")
            }
            Obligation::Satisfies(bindings) => return self.unsatisfied(&bindings),
            _ => return Ok(None),
        };
        Ok(Some(format!("`{}` {complaint}", self.types.show(ty))))
    }

    pub(super) fn is_only_constraint(&self, ty: TypeId) -> bool {
        self.types.is_interface(ty) && (self.types.terms(ty).is_some() || self.types.embeds_comparable(ty))
    }

    /// The model's types may be made of other parts than Go's, and a constraint that is not modelled may say anything.
    pub(super) fn may_be_comparable(&self, ty: TypeId) -> bool {
        let is_unknown = |part| self.is_modelled(part) || self.types.is_parameter(part) && self.is_doubtful(part);
        self.types.is_comparable(ty) || self.types.contains(ty, is_unknown)
    }

    fn is_embeddable(&self, ty: TypeId) -> bool {
        match *self.types.written(ty) {
            Type::Pointer(target) => !self.types.is_interface(target) && self.is_embeddable_by_value(target),
            _ => self.is_embeddable_by_value(ty),
        }
    }

    fn is_embeddable_by_value(&self, ty: TypeId) -> bool {
        !matches!(self.types[ty], Type::Pointer(_) | Type::Parameter(..))
    }

    fn flaw_of_union(&self, union: TypeId) -> Option<&'static str> {
        let types = &self.types;
        let Type::Union(terms) = &types[union] else { return None };
        terms.iter().enumerate().find_map(|(index, &term)| {
            let overlaps = |other: &Term| types.includes(*other, term) || types.includes(term, *other);
            if term.is_underlying && (types.underlying(term.ty) != term.ty || types.is_interface(term.ty)) {
                Some("has a `~` before a type that is not an underlying one")
            } else if !types.interface_methods(term.ty).is_empty() || types.embeds_comparable(term.ty) {
                Some("has `comparable`, or an interface with methods, among its terms")
            } else if !types.is_interface(term.ty) && terms[..index].iter().any(overlaps) {
                Some("has terms that overlap")
            } else {
                None
            }
        })
    }

    fn unsatisfied(&mut self, bindings: &Bindings) -> Result<Option<String>> {
        for &(parameter, argument) in bindings {
            let constraint = self.types.substitute(self.types.constraint(parameter), bindings);
            if !self.satisfies(argument, constraint)? {
                let [argument, constraint] = [argument, constraint].map(|ty| self.types.show(ty));
                return Ok(Some(format!("`{argument}` does not satisfy `{constraint}`")));
            }
        }
        Ok(None)
    }

    fn satisfies(&mut self, ty: TypeId, constraint: TypeId) -> Result<bool> {
        if self.types.embeds_comparable(constraint) && !self.may_be_comparable(ty) {
            return Ok(false);
        }
        if let Some(admitted) = self.types.terms(constraint) {
            let own = match self.types.is_parameter(ty) {
                true => self.types.terms(self.types.constraint(ty)),
                false => Some(vec![Term { ty, is_underlying: false }]),
            };
            let is_admitted = |term: &Term| admitted.iter().any(|outer| self.types.includes(*outer, *term));
            if !own.is_some_and(|own| own.iter().all(is_admitted)) && !self.is_doubtful(ty) {
                return Ok(false);
            }
        }
        self.may_implement(ty, constraint)
    }
}
