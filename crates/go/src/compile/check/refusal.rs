//! What cannot be modelled. A type of that kind is opaque, and a statement that needs more of it than its zero value is
//! refused. Whatever looks wrong and has such a type in it may well be Go.

use smallscope_core::{Diagnostic, Span};

use super::Checker;
use super::names::{Binding, constants};
use crate::fault::{Fault, Result};
use crate::program::{Type, TypeId};
use crate::syntax::ast::{self, Declaration, Name, StmtKind};

impl<'a> Checker<'a> {
    /// The library's code is Go, so what is wrong with it here is no fault of the user's.
    pub(super) fn excused(&self, fault: Fault) -> Fault {
        match fault {
            Fault::Invalid(Diagnostic { span, .. }) if self.is_trusted(span.file) => {
                let package = &self.packages[self.files[&span.file].package].path;
                Fault::unsupported(span, &format!("this part of the package `{package}`"))
            }
            other => other,
        }
    }

    /// The user's error, unless one of the types that it is about is not known in full.
    pub(super) fn reject(&self, span: Span, types: &[TypeId], message: impl Into<String>) -> Fault {
        types.iter().find_map(|ty| self.doubt(*ty, span)).unwrap_or_else(|| Fault::invalid(span, message))
    }

    fn doubt(&self, ty: TypeId, span: Span) -> Option<Fault> {
        match self.types.opaque_part(ty) {
            Some(opaque) => self.require_modelled(opaque, span).err(),
            None => self.types.may_have_twin(ty).then(|| Fault::unsupported(span, "this use of an interface literal")),
        }
    }

    /// As in "a `T` cannot be sliced".
    pub(super) fn reject_use(&self, span: Span, ty: TypeId, complaint: &str) -> Fault {
        self.reject(span, &[ty], format!("a `{}` {complaint}", self.types.show(ty)))
    }

    pub(super) fn is_doubtful(&self, ty: TypeId) -> bool {
        self.types.opaque_part(ty).is_some() || self.types.may_have_twin(ty)
    }

    /// Lets what follows a refused statement be checked, by declaring its names as refused too.
    #[inline(never)]
    pub(super) fn declare_as_refused(&mut self, statement: &'a ast::Stmt<'a>, refusal: &Diagnostic) -> Result<()> {
        let declared = |declaration: &'a Declaration<'a>| match declaration {
            Declaration::Constants(group) => constants(group).iter().map(|constant| constant.name).collect(),
            Declaration::Variables(line) => line.names.clone(),
            Declaration::Type(declaration) => vec![declaration.name],
        };
        let names: Vec<Name> = match &*statement.kind {
            StmtKind::Declare(declarations) => declarations.iter().flat_map(declared).collect(),
            StmtKind::Assign(assignment) if assignment.defines => {
                assignment.targets.iter().filter_map(ast::Expr::as_name).collect()
            }
            _ => Vec::new(),
        };
        for name in names {
            if !self.scope.names.is_in_block(name.text) {
                self.scope.names.declare(name, Binding::Failed(Fault::Unsupported(refusal.clone())))?;
            }
        }
        Ok(())
    }

    pub fn require_modelled(&self, ty: TypeId, span: Span) -> Result<()> {
        match &self.types[ty] {
            Type::Opaque(reason) => Err(Fault::missing(span, reason.clone())),
            _ => Ok(()),
        }
    }

    /// Fails if some of a type's methods cannot be known.
    pub fn require_known_methods(&self, ty: TypeId, span: Span) -> Result<()> {
        self.with_embedded(ty).into_iter().try_for_each(|part| self.require_modelled(part, span))
    }

    pub(super) fn is_modelled(&self, ty: TypeId) -> bool {
        self.modelled_types.contains(&self.types.origin(ty))
    }

    /// The type of the model from which `ty` may inherit a member that the model lacks.
    pub fn modelled_part(&self, ty: TypeId) -> Option<TypeId> {
        self.with_embedded(ty).into_iter().find(|part| self.is_modelled(*part))
    }

    /// A type and those that it embeds, without their pointers.
    fn with_embedded(&self, ty: TypeId) -> Vec<TypeId> {
        let mut all = vec![self.types.referent(ty)];
        let mut done = 0;
        while let Some(&next) = all.get(done) {
            done += 1;
            let embedded: Vec<TypeId> = match &self.types[next] {
                Type::Struct(fields) => fields.iter().filter(|field| field.is_embedded).map(|field| field.ty).collect(),
                Type::Interface { embedded, .. } => embedded.clone(),
                Type::Parameter(..) => vec![self.types.constraint(next)],
                _ => Vec::new(),
            };
            // A type that is defined as one of the model has its fields.
            let definition = Some(self.types.definition(next)).filter(|definition| self.is_modelled(*definition));
            for part in embedded.into_iter().map(|part| self.types.referent(part)).chain(definition) {
                all.extend((!all.contains(&part)).then_some(part));
            }
        }
        all
    }
}
