//! What cannot be modelled. It matters only if a run gets to it, so the statement that has it becomes one op that says
//! so.

use smallscope_core::{Diagnostic, Span};

use super::Compiler;
use crate::fault::{Fault, Result};
use crate::program::{Op, Type, TypeId};
use crate::syntax::ast::{Stmt, StmtKind};

/// How deep embedded fields are followed.
const MOST_EMBEDDINGS: usize = 6;

impl<'a> Compiler<'a> {
    /// The toolchain's code is Go, so what is wrong with it here is no fault of the user's.
    pub(super) fn excused(&self, fault: Fault) -> Fault {
        match fault {
            Fault::Invalid(Diagnostic { span, .. }) if !self.origin_of(span.file).is_users() => {
                let package = &self.packages[self.files[&span.file].package].path;
                Fault::unsupported(span, &format!("this part of the package `{package}`"))
            }
            other => other,
        }
    }

    pub(super) fn refuse(&mut self, mut refusal: Diagnostic) {
        if !self.origin_of(refusal.span.file).is_users() {
            refusal.span = self.builder.span;
        }
        self.refusals.push(refusal);
        self.emit(Op::Unsupported(self.refusals.len() as u32 - 1));
    }

    /// The statements of a block. Those after one that is refused cannot be reached, and may need its names.
    pub(super) fn statement_list(&mut self, statements: &'a [Stmt<'a>]) -> Result<()> {
        for (index, statement) in statements.iter().enumerate() {
            let depth = self.enclosing.len();
            let mark = self.builder.mark();
            let refusal = match self.statement(statement, None).map_err(|fault| self.excused(fault)) {
                Ok(()) => continue,
                Err(Fault::Unsupported(refusal)) => refusal,
                Err(invalid) => return Err(invalid),
            };
            if let Some(own) = self.enclosing.drain(depth..).next() {
                self.builder = own;
            }
            self.builder.rewind(mark);
            self.builder.span = statement.span;
            self.facts.renewed.clear();
            self.iota = None;
            for mut skipped in &statements[index..] {
                while let StmtKind::Labelled(name, inner) = &*skipped.kind {
                    self.place_named_label(*name);
                    skipped = inner;
                }
            }
            self.refuse(refusal);
            break;
        }
        Ok(())
    }

    pub(super) fn require_modelled(&self, ty: TypeId, span: Span) -> Result<()> {
        match &self.types[ty] {
            Type::Opaque(reason) => Err(Fault::missing(span, reason.clone())),
            _ => Ok(()),
        }
    }

    /// Fails if some of a type's methods cannot be known.
    pub(super) fn require_known_methods(&self, ty: TypeId, span: Span) -> Result<()> {
        self.with_embedded(ty).into_iter().try_for_each(|part| self.require_modelled(part, span))
    }

    /// The type of the model from which `ty` may inherit a member that the model lacks.
    pub(super) fn modelled_part(&self, ty: TypeId) -> Option<TypeId> {
        self.with_embedded(ty).into_iter().find(|part| self.modelled_types.contains(part))
    }

    /// A type and those that it embeds, without their pointers.
    fn with_embedded(&self, ty: TypeId) -> Vec<TypeId> {
        let referent = |ty| if let Type::Pointer(target) = self.types[ty] { target } else { ty };
        let mut all = vec![referent(ty)];
        let mut done = 0;
        for _ in 0..MOST_EMBEDDINGS {
            for index in std::mem::replace(&mut done, all.len())..all.len() {
                let embedded: Vec<TypeId> = match &self.types[all[index]] {
                    Type::Struct(fields) => {
                        fields.iter().filter(|field| field.is_embedded).map(|field| referent(field.ty)).collect()
                    }
                    Type::Interface { embedded, .. } => embedded.clone(),
                    _ => Vec::new(),
                };
                for part in embedded {
                    all.extend((!all.contains(&part)).then_some(part));
                }
            }
        }
        all
    }
}
