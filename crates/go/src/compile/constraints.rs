//! Whether type arguments are among those that their constraints admit. That is asked last, when every type has its
//! definition and its methods.

use smallscope_core::Span;

use super::Compiler;
use super::generics::Instance;
use crate::fault::{Fault, Result};
use crate::program::{Type, TypeId};
use crate::syntax::ast::Fields;

/// An element of a constraint that is no type of values.
#[derive(Clone)]
pub(super) enum TypeSet {
    /// `~T`
    Underlying(TypeId),
    Union(Vec<TypeId>),
}

/// A use of a generic function or type in the user's code.
pub(super) struct Demand<'a> {
    pub parameters: &'a [Fields<'a>],
    pub arguments: Vec<TypeId>,
    pub instance: Instance,
    pub span: Span,
}

impl<'a> Compiler<'a> {
    /// The interface that stands for a set.
    pub(super) fn type_set(&mut self, set: TypeSet) -> TypeId {
        let (name, embedded) = match &set {
            TypeSet::Underlying(ty) => (format!("~{}", self.types.show(*ty)), vec![*ty]),
            TypeSet::Union(terms) => {
                (terms.iter().map(|term| self.types.show(*term)).collect::<Vec<_>>().join(" | "), Vec::new())
            }
        };
        let named = self.types.declare(name);
        let definition = self.types.intern(Type::Interface { methods: Vec::new(), embedded });
        self.types.define(named, definition);
        self.instances.type_sets.insert(named, set);
        named
    }

    pub(super) fn demand(&mut self, demand: Demand<'a>) {
        if self.origin_of(demand.span.file).is_users() && !self.instances.is_provisional(demand.instance, &self.types) {
            self.instances.demands.push(demand);
        }
    }

    pub(super) fn meet(&mut self, Demand { parameters, arguments, instance, span }: Demand<'a>) -> Result<()> {
        let constraints = parameters.iter().flat_map(|group| group.names.iter().map(move |_| &group.ty));
        for (written, argument) in constraints.zip(arguments) {
            let constraint = self.at_top_level(written.span, instance, |compiler| compiler.ty(written))?;
            if !self.admits(constraint, argument)? {
                let wanted = self.loader.sources.text(written.span);
                let message = format!("`{}` does not satisfy `{wanted}`", self.types.show(argument));
                return Err(Fault::invalid(span, message));
            }
        }
        Ok(())
    }

    /// What is not modelled, or only in part, has the benefit of the doubt.
    fn admits(&mut self, constraint: TypeId, ty: TypeId) -> Result<bool> {
        if matches!(self.types[ty], Type::Opaque(_)) {
            return Ok(true);
        }
        match (self.instances.type_sets.get(&constraint).cloned(), self.types[constraint].clone()) {
            (Some(TypeSet::Underlying(wanted)), _) => Ok(self.types.underlying(ty) == self.types.underlying(wanted)),
            (Some(TypeSet::Union(terms)), _) => self.count_admitting(&terms, ty).map(|count| count > 0),
            (None, Type::Interface { embedded, .. }) => {
                let must_compare = self.types.declared_name(constraint) == Some("comparable");
                let has_known_methods =
                    self.modelled_part(ty).is_none() && self.require_known_methods(ty, self.builder.span).is_ok();
                Ok((!must_compare || self.types.is_comparable(ty))
                    && (!has_known_methods || self.implements(ty, constraint)?)
                    && self.count_admitting(&embedded, ty)? == embedded.len())
            }
            (None, Type::Opaque(_)) => Ok(true),
            (None, _) => Ok(constraint == ty),
        }
    }

    fn count_admitting(&mut self, constraints: &[TypeId], ty: TypeId) -> Result<usize> {
        constraints.iter().try_fold(0, |count, &constraint| Ok(count + usize::from(self.admits(constraint, ty)?)))
    }
}
