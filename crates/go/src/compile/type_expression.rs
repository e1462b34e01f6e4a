//! Expressions that stand for types.

use smallscope_core::MAX_NESTING;

use super::constraints::TypeSet;
use super::names::{Meaning, is_exported};
use super::{BUILTIN, Compiler};
use crate::fault::{Fault, Result};
use crate::load::Origin;
use crate::program::{Field, Method, Signature, Type, TypeId};
use crate::syntax::ast::{self, Expr, ExprKind, Fields, TypeDeclaration};

impl<'a> Compiler<'a> {
    pub(super) fn ty(&mut self, expr: &'a Expr<'a>) -> Result<TypeId> {
        match self.meaning(expr) {
            Ok(Meaning::Type(ty)) => Ok(ty),
            Ok(Meaning::GenericType(_)) => Err(Fault::invalid(expr.span, "this type needs type arguments")),
            Ok(_) => Err(Fault::invalid(expr.span, "this is not a type")),
            Err(Fault::Unsupported(refusal)) => Ok(self.types.intern(Type::Opaque(refusal.message))),
            Err(invalid) => Err(invalid),
        }
    }

    pub(super) fn type_literal(&mut self, expr: &'a Expr<'a>) -> Result<TypeId> {
        let ty = match &*expr.kind {
            ExprKind::ArrayType(Some(length), element) => Type::Array(self.constant_index(length)?, self.ty(element)?),
            ExprKind::SliceType(element) => Type::Slice(self.ty(element)?),
            ExprKind::MapType(key, value) => Type::Map(self.ty(key)?, self.ty(value)?),
            ExprKind::ChannelType(direction, element) => Type::Channel(*direction, self.ty(element)?),
            ExprKind::FunctionType(signature) => Type::Function(self.signature(signature)?),
            ExprKind::StructType(groups) => Type::Struct(self.fields(groups)?),
            ExprKind::InterfaceType(members) => {
                let mut methods = Vec::new();
                let mut embedded = Vec::new();
                for Fields { names, ty: member } in members {
                    let ty = self.ty(member)?;
                    match names.first() {
                        Some(name) => methods.push(Method { name: name.text.to_owned(), signature: ty }),
                        None => embedded.push(self.require_modelled(ty, member.span).map(|()| ty)?),
                    }
                }
                methods.sort();
                Type::Interface { methods, embedded }
            }
            ExprKind::Union(terms) => {
                let terms = terms.iter().map(|term| self.ty(term)).collect::<Result<_>>()?;
                return Ok(self.type_set(TypeSet::Union(terms)));
            }
            ExprKind::Underlying(ty) => return self.ty(ty).map(|ty| self.type_set(TypeSet::Underlying(ty))),
            _ => return Err(Fault::invalid(expr.span, "`[...]` can only start an array literal")),
        };
        Ok(self.types.intern(ty))
    }

    fn fields(&mut self, groups: &'a [Fields<'a>]) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        for group in groups {
            let ty = self.ty(&group.ty)?;
            let is_embedded = group.names.is_empty();
            let implied = group.ty.type_name().filter(|_| is_embedded);
            for name in group.names.iter().chain(&implied) {
                let package = (!is_exported(name.text)).then(|| self.package());
                fields.push(Field { name: name.text.to_owned(), ty, is_embedded, package });
            }
        }
        Ok(fields)
    }

    pub(super) fn signature(&mut self, signature: &'a ast::Signature<'a>) -> Result<Signature> {
        let mut list = |groups: &'a [Fields<'a>]| -> Result<Vec<TypeId>> {
            let mut types = Vec::new();
            for group in groups {
                types.extend(std::iter::repeat_n(self.ty(&group.ty)?, group.names.len().max(1)));
            }
            Ok(types)
        };
        let parameters = list(&signature.parameters)?;
        let results = list(&signature.results)?;
        Ok(Signature { parameters, results, is_variadic: signature.is_variadic })
    }

    /// `bind` gets the type in time for its definition to mention it.
    pub(super) fn declared_type(
        &mut self,
        TypeDeclaration { name, definition, is_alias, .. }: &'a TypeDeclaration<'a>,
        bind: impl FnOnce(&mut Self, TypeId) -> Result<()>,
    ) -> Result<()> {
        if *is_alias {
            let ty = self.ty(definition)?;
            return bind(self, ty);
        }
        let named = self.types.declare(match self.package() {
            BUILTIN => name.text.to_owned(),
            package => format!("{}.{}{}", self.packages[package].name, name.text, self.shown_type_arguments()),
        });
        if self.origin() == Origin::Model && self.package() != BUILTIN {
            self.modelled_types.insert(named);
        }
        bind(self, named)?;
        let definition = self.ty(definition)?;
        if !self.types.define(named, definition) {
            return Err(Fault::invalid(name.span, format!("the type `{}` contains itself", name.text)));
        }
        if self.types.depth(named) > MAX_NESTING {
            return Err(Fault::unsupported(name.span, &format!("a type nested more than {MAX_NESTING} deep")));
        }
        Ok(())
    }
}
