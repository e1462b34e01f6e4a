//! Expressions that stand for types, and declarations of types.

use rustc_hash::FxHashSet;
use smallscope_core::{MAX_NESTING, Span};

use super::constraints::Obligation;
use super::names::{Binding, Meaning};
use super::{BUILTIN, Checker};
use crate::fault::{Fault, Result};
use crate::load::Origin;
use crate::program::{Field, Method, Signature, Term, Type, TypeId};
use crate::syntax::ast::{self, Expr, ExprKind, Fields, Name, TypeDeclaration};

fn declared_twice(name: Name<'_>) -> Fault {
    Fault::invalid(name.span, format!("`{}` is declared twice", name.text))
}

impl<'a> Checker<'a> {
    /// A type that values can have.
    pub(super) fn ty(&mut self, expr: &'a Expr<'a>) -> Result<TypeId> {
        let ty = self.type_or_constraint(expr)?;
        if matches!(self.types[ty], Type::Interface { .. } | Type::Nil) {
            self.oblige(expr.span, Obligation::HasValues(ty));
        }
        Ok(ty)
    }

    fn type_or_constraint(&mut self, expr: &'a Expr<'a>) -> Result<TypeId> {
        match self.meaning(expr) {
            Ok(Meaning::Type(ty)) => Ok(ty),
            Ok(Meaning::GenericType(..)) => Err(Fault::invalid(expr.span, "this type needs type arguments")),
            Ok(_) => Err(Fault::invalid(expr.span, "this is not a type")),
            Err(Fault::Unsupported(refusal)) => Ok(self.types.intern(Type::Opaque(refusal.message))),
            Err(invalid) => Err(invalid),
        }
    }

    #[inline(never)]
    pub(super) fn type_literal(&mut self, expr: &'a Expr<'a>) -> Result<TypeId> {
        let ty = match &*expr.kind {
            ExprKind::ArrayType(Some(length), element) => Type::Array(self.constant_index(length)?, self.ty(element)?),
            ExprKind::SliceType(element) => Type::Slice(self.ty(element)?),
            ExprKind::MapType(key, value) => {
                let key_type = self.ty(key)?;
                self.oblige(key.span, Obligation::IsKey(key_type));
                Type::Map(key_type, self.ty(value)?)
            }
            ExprKind::ChannelType(direction, element) => Type::Channel(*direction, self.ty(element)?),
            ExprKind::FunctionType(signature) => Type::Function(self.signature(signature)?),
            ExprKind::StructType(groups) => Type::Struct(self.fields(groups)?),
            ExprKind::InterfaceType(members) => return self.interface(members, expr.span),
            ExprKind::Union(terms) => Type::Union(terms.iter().map(|term| self.term(term)).collect::<Result<_>>()?),
            ExprKind::Underlying(_) => Type::Union(vec![self.term(expr)?]),
            _ => return Err(Fault::invalid(expr.span, "`[...]` can only start an array literal")),
        };
        let ty = self.types.intern(ty);
        if matches!(*expr.kind, ExprKind::Union(_) | ExprKind::Underlying(_)) {
            self.oblige(expr.span, Obligation::IsUnion(ty));
        }
        Ok(ty)
    }

    fn term(&mut self, expr: &'a Expr<'a>) -> Result<Term> {
        Ok(match &*expr.kind {
            ExprKind::Underlying(ty) => Term { ty: self.element(ty)?, is_underlying: true },
            _ => Term { ty: self.element(expr)?, is_underlying: false },
        })
    }

    /// A constraint, an element of an interface, or what a type is declared as.
    fn element(&mut self, expr: &'a Expr<'a>) -> Result<TypeId> {
        let ty = self.type_or_constraint(expr)?;
        if self.types.is_parameter(ty) {
            return Err(Fault::invalid(expr.span, "a type parameter cannot stand here by itself"));
        }
        Ok(ty)
    }

    /// Takes in the methods of those that it embeds, so that interfaces with the same methods are one type.
    #[inline(never)]
    fn interface(&mut self, members: &'a [Fields<'a>], span: Span) -> Result<TypeId> {
        let mut methods = Vec::new();
        let mut embedded = Vec::new();
        let mut names = FxHashSet::default();
        for member in members {
            let ty = self.element(&member.ty)?;
            self.require_modelled(ty, member.ty.span)?;
            match (member.names.first(), &self.types[ty]) {
                (Some(name), _) if !names.insert(name.text) => return Err(declared_twice(*name)),
                (Some(name), _) if name.text == "_" => {
                    return Err(Fault::invalid(name.span, "this method needs a name"));
                }
                (Some(name), _) => methods.push(Method { name: self.member_name(name.text), signature: ty }),
                (None, Type::Interface { methods: inherited, embedded: elements })
                    if !self.is_modelled(ty) && !self.types.embeds_comparable(ty) =>
                {
                    methods.extend_from_slice(inherited);
                    embedded.extend_from_slice(elements);
                }
                (None, _) => embedded.push(ty),
            }
        }
        methods.sort();
        methods.dedup();
        embedded.sort();
        embedded.dedup();
        let ty = self.types.intern(Type::Interface { methods, embedded });
        if names.len() < members.len() {
            self.oblige(span, Obligation::HasDistinctMethods(ty));
        }
        Ok(ty)
    }

    #[inline(never)]
    fn fields(&mut self, groups: &'a [(Fields<'a>, Vec<u8>)]) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        let mut names = FxHashSet::default();
        for (group, tag) in groups {
            let ty = self.ty(&group.ty)?;
            let is_embedded = group.names.is_empty();
            let implied = group.ty.type_name().filter(|_| is_embedded);
            if is_embedded {
                self.oblige(group.ty.span, Obligation::IsEmbeddable(ty));
            }
            for name in group.names.iter().chain(&implied) {
                if name.text != "_" && !names.insert(name.text) {
                    return Err(declared_twice(*name));
                }
                fields.push(Field { name: self.member_name(name.text), ty, is_embedded, tag: tag.clone() });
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

    pub(super) fn new_type_parameters(&mut self, groups: &[Fields<'a>]) -> Vec<TypeId> {
        groups.iter().flat_map(|group| &group.names).map(|name| self.types.declare_parameter(name.text)).collect()
    }

    /// Puts type parameters in scope, and gives them their constraints.
    pub(super) fn constrain(&mut self, groups: &'a [Fields<'a>], mut parameters: &[TypeId]) -> Result<()> {
        self.name_type_parameters(groups.iter().flat_map(|group| group.names.iter().copied()), parameters)?;
        for group in groups {
            let constraint = self.element(&group.ty)?;
            for parameter in parameters.split_off(..group.names.len()).unwrap_or_default() {
                self.types.constrain(*parameter, constraint);
            }
        }
        Ok(())
    }

    /// `bind` gets the type in time for its definition to mention it.
    pub(super) fn declared_type(
        &mut self,
        declaration: &'a TypeDeclaration<'a>,
        bind: impl FnOnce(&mut Self, Binding) -> Result<()>,
    ) -> Result<Binding> {
        let parameters = self.new_type_parameters(&declaration.parameters);
        if declaration.is_alias {
            let ty = self.scoped(|checker| {
                checker.constrain(&declaration.parameters, &parameters)?;
                checker.type_or_constraint(&declaration.definition)
            })?;
            bind(self, Binding::Type(ty, parameters.clone()))?;
            return Ok(Binding::Type(ty, parameters));
        }
        let named = self.new_named(declaration.name.text, &parameters);
        bind(self, Binding::Type(named, parameters.clone()))?;
        let definition = self.scoped(|checker| {
            checker.constrain(&declaration.parameters, &parameters)?;
            checker.element(&declaration.definition)
        })?;
        self.define_named(declaration.name, named, definition)?;
        Ok(Binding::Type(named, parameters))
    }

    #[inline(never)]
    fn new_named(&mut self, name: &str, parameters: &[TypeId]) -> TypeId {
        let package = self.package();
        if package == BUILTIN {
            return self.types.declare(name, parameters);
        }
        let name = format!("{}.{name}", self.packages[package].name);
        let named = self.types.declare(&name, &[&self.scope.type_parameters, parameters].concat());
        if self.origin() == Origin::Model {
            self.modelled_types.insert(named);
        }
        named
    }

    #[inline(never)]
    fn define_named(&mut self, name: Name<'a>, named: TypeId, definition: TypeId) -> Result<()> {
        if !self.types.define(named, definition) {
            return Err(Fault::invalid(name.span, format!("the type `{}` contains itself", name.text)));
        }
        if self.types.depth(named) > MAX_NESTING {
            return Err(Fault::unsupported(name.span, &format!("a type nested more than {MAX_NESTING} deep")));
        }
        Ok(())
    }

    /// `generic[arguments]`
    #[inline(never)]
    pub(super) fn instantiate(&mut self, generic: Meaning, arguments: &'a [Expr<'a>], span: Span) -> Result<Meaning> {
        let arguments = arguments.iter().map(|argument| self.ty(argument)).collect::<Result<Vec<_>>>()?;
        match generic {
            Meaning::GenericType(ty, parameters) => {
                let bindings = self.bind_arguments(&parameters, &arguments, span)?;
                Ok(Meaning::Type(self.types.substitute(ty, &bindings)))
            }
            Meaning::Value(function)
                if self.lacking_arguments(&function).is_some_and(|(_, given)| given.is_empty()) =>
            {
                self.with_type_arguments(function, arguments, span).map(Meaning::Value)
            }
            _ => Err(Fault::invalid(span, "this has no type parameters")),
        }
    }
}
