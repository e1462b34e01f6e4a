//! What names mean. A package's declarations are resolved when they are first used, so their order does not matter.

use smallscope_core::{Diagnostic, Span};

use super::builtins::{self, Builtin};
use super::{BUILTIN, Checker};
use crate::compile::constant::Constant;
use crate::compile::tree::{DeclaredId, Expr, ExprKind, Global, VariableId};
use crate::fault::{Fault, Result};
use crate::load::{Origin, library};
use crate::program::TypeId;
use crate::syntax::ast::{self, Name, TypeDeclaration, Values};

pub(super) const DEEPEST_ALIAS: usize = 64;

#[derive(Clone)]
pub(super) enum Member<'a> {
    Constant(ConstantDeclaration<'a>),
    Variable(Global),
    Type(&'a TypeDeclaration<'a>),
    Function(&'a ast::Function<'a>),
    Resolving,
    Resolved(Binding),
}

#[derive(Clone)]
pub(super) enum Binding {
    Variable(VariableId),
    Constant(TypeId, Constant),
    /// With its own type parameters.
    Type(TypeId, Vec<TypeId>),
    /// Each use of it is this fault.
    Failed(Fault),
}

/// What an expression turns out to be.
pub(super) enum Meaning {
    /// A generic function may still lack type arguments.
    Value(Expr),
    Type(TypeId),
    /// With its parameters.
    GenericType(TypeId, Vec<TypeId>),
    Package(usize),
    Builtin(Builtin),
}

#[derive(Clone, Copy)]
pub(super) struct ConstantDeclaration<'a> {
    pub name: Name<'a>,
    /// The line that has its value, which may be an earlier one.
    line: &'a Values<'a>,
    /// Its place among the names of its own line, and their number.
    index: usize,
    count: usize,
    pub iota: usize,
}

pub(super) fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

pub(super) fn constants<'a>(group: &'a [Values<'a>]) -> Vec<ConstantDeclaration<'a>> {
    let mut all = Vec::new();
    let mut line = None;
    for (iota, own) in group.iter().enumerate() {
        let line = *line.insert(line.filter(|_| own.values.is_empty() && own.ty.is_none()).unwrap_or(own));
        let count = own.names.len();
        all.extend((0..count).map(|index| ConstantDeclaration { name: own.names[index], line, index, count, iota }));
    }
    all
}

impl<'a> Checker<'a> {
    #[inline(never)]
    pub(super) fn look_up(&mut self, name: Name<'a>) -> Result<Meaning> {
        if let Some(binding) = self.scope.names.get(name.text) {
            return self.use_binding(binding.clone(), name.span);
        }
        if let Some(meaning) = self.member(self.package(), name)? {
            return Ok(meaning);
        }
        if name.text == "_" {
            return Err(Fault::invalid(name.span, "`_` can only be assigned to"));
        }
        if let Some(package) = self.imported_as(name)? {
            return Ok(Meaning::Package(package));
        }
        if (self.origin() == Origin::Model || matches!(name.text, "error" | "any" | "comparable"))
            && let Some(meaning) = self.member(BUILTIN, name)?
        {
            return Ok(meaning);
        }
        let constant = |ty, value| Ok(Meaning::Value(Expr::new(ExprKind::Constant(value), ty, name.span)));
        match (name.text, self.scope.iota) {
            ("nil", _) => constant(TypeId::NIL, Constant::Nil),
            ("true" | "false", _) => constant(TypeId::UNTYPED_BOOL, Constant::Bool(name.text == "true")),
            ("iota", Some(iota)) => constant(TypeId::UNTYPED_INT, Constant::integer(iota)),
            _ => match TypeId::predeclared(name.text)
                .map(Meaning::Type)
                .or(builtins::named(name.text).map(Meaning::Builtin))
            {
                Some(meaning) => Ok(meaning),
                None => self.look_up_elsewhere(name),
            },
        }
    }

    /// A name that a dot import brings in, or else the reason why there is none.
    fn look_up_elsewhere(&mut self, name: Name<'a>) -> Result<Meaning> {
        let imports = &self.files[&self.scope.file].parsed.tree.imports;
        let mut excuse = None;
        for import in imports {
            let is_dot = import.alias.is_some_and(|alias| alias.text == ".") && is_exported(name.text);
            let may_be_its_name = import.alias.is_none() && import.path.text.contains(name.text);
            match (is_dot || may_be_its_name).then(|| self.import(import.path)) {
                Some(Ok(package)) if is_dot => match self.exported(package, name) {
                    Ok(meaning) => return Ok(meaning),
                    Err(fault) => {
                        excuse = Some(fault).filter(|fault| matches!(fault, Fault::Unsupported(_))).or(excuse)
                    }
                },
                Some(Err(fault)) if is_dot || !self.loader.is_standard(import.path.text) => {
                    excuse = Some(fault.at(name.span));
                }
                _ => {}
            }
        }
        Err(excuse.unwrap_or_else(|| {
            let known = self.scope.names.all().iter().chain(self.packages[self.package()].members.keys()).copied();
            Diagnostic::new(name.span, format!("`{}` is not declared", name.text)).suggesting(name.text, known).into()
        }))
    }

    /// `package.name`
    pub(super) fn exported(&mut self, package: usize, name: Name<'a>) -> Result<Meaning> {
        let origin = self.packages[package].origin;
        let mut member = None;
        if is_exported(name.text) || self.origin() == Origin::Model {
            member = self.member(package, name)?;
            if member.is_none()
                && origin == Origin::Model
                && let Some(twin) = self.twin_of_model(package, name.span)
            {
                member = self.member(twin, name)?;
            }
        }
        let package = &self.packages[package];
        member.ok_or_else(|| {
            if !origin.is_users() && is_exported(name.text) {
                return Fault::unsupported(name.span, &format!("`{}.{}`", package.path, name.text));
            }
            let message = format!("the package `{}` exports no `{}`", package.name, name.text);
            let exported = package.members.keys().copied().filter(|known| is_exported(known));
            Diagnostic::new(name.span, message).suggesting(name.text, exported).into()
        })
    }

    fn use_binding(&mut self, binding: Binding, span: Span) -> Result<Meaning> {
        Ok(match binding {
            Binding::Variable(variable) => Meaning::Value(self.scope.read(variable, span)),
            Binding::Constant(ty, value) => Meaning::Value(Expr::new(ExprKind::Constant(value), ty, span)),
            Binding::Type(ty, parameters) if parameters.is_empty() => Meaning::Type(ty),
            Binding::Type(ty, parameters) => Meaning::GenericType(ty, parameters),
            Binding::Failed(fault) => return Err(fault),
        })
    }

    fn member(&mut self, mut package: usize, name: Name<'_>) -> Result<Option<Meaning>> {
        // The toolchain's code uses the model's types and functions where there are any.
        if self.packages[package].origin == Origin::Toolchain
            && let Some(Some(model)) = self.packages[package].twin
            && is_exported(name.text)
            && self.packages[model].members.contains_key(name.text)
        {
            package = model;
        }
        let Some(member) = self.packages[package].members.get(name.text).cloned() else { return Ok(None) };
        let binding = match member {
            Member::Resolved(binding) => binding,
            Member::Function(function) => return Ok(Some(Meaning::Value(self.use_function(function, name.span)?))),
            Member::Variable(global) => return Ok(Some(Meaning::Value(self.use_global(global, name)?))),
            Member::Resolving => return Err(depends_on_itself(name)),
            Member::Constant(constant) => self.resolve_constant(package, constant),
            Member::Type(declaration) => self.resolve_type(package, declaration),
        };
        self.use_binding(binding, name.span).map(Some)
    }

    fn set_member(&mut self, package: usize, name: Name<'a>, member: Member<'a>) {
        if name.text != "_" {
            self.packages[package].members.insert(name.text, member);
        }
    }

    fn resolve_constant(&mut self, package: usize, constant: ConstantDeclaration<'a>) -> Binding {
        self.set_member(package, constant.name, Member::Resolving);
        let resolved = self.at_top_level(constant.name.span, |checker| checker.declared_constant(constant));
        let binding = resolved.unwrap_or_else(Binding::Failed);
        self.set_member(package, constant.name, Member::Resolved(binding.clone()));
        binding
    }

    fn resolve_type(&mut self, package: usize, declaration: &'a TypeDeclaration<'a>) -> Binding {
        let name = declaration.name;
        // An alias may come back to itself through a defined type, which is then known the second time round.
        if self.depth >= DEEPEST_ALIAS {
            self.set_member(package, name, Member::Resolving);
        }
        let resolved = self.at_top_level(name.span, |checker| {
            checker.declared_type(declaration, |checker, binding| {
                if let (Binding::Type(ty, _), false) = (&binding, declaration.is_alias) {
                    checker
                        .methods
                        .insert(*ty, checker.packages[package].methods.remove(name.text).unwrap_or_default());
                }
                checker.set_member(package, name, Member::Resolved(binding));
                Ok(())
            })
        });
        let binding = resolved.unwrap_or_else(Binding::Failed);
        self.set_member(package, name, Member::Resolved(binding.clone()));
        binding
    }

    /// A declaration of `_` has no member to be found by.
    pub(super) fn check_member(&mut self, package: usize, declaration: &'a TypeDeclaration<'a>) -> Result<()> {
        match self.member(package, declaration.name)? {
            Some(_) => Ok(()),
            None => {
                let binding = self.resolve_type(package, declaration);
                self.use_binding(binding, declaration.name.span).map(drop)
            }
        }
    }

    pub(super) fn check_constant(&mut self, package: usize, constant: ConstantDeclaration<'a>) -> Result<()> {
        match self.member(package, constant.name)? {
            Some(_) => Ok(()),
            None => self.at_top_level(constant.name.span, |checker| checker.declared_constant(constant)).map(drop),
        }
    }

    pub(super) fn declared_constant(&mut self, constant: ConstantDeclaration<'a>) -> Result<Binding> {
        let ConstantDeclaration { name, line, index, count, iota } = constant;
        let written = line.values.get(index).ok_or_else(|| Fault::invalid(name.span, "this constant has no value"))?;
        if line.values.len() > count {
            return Err(Fault::invalid(name.span, format!("expected {count} values, found {}", line.values.len())));
        }
        let outer = self.scope.iota.replace(iota);
        let value = self.operand(written);
        let declared = line.ty.as_ref().map(|ty| self.ty(ty));
        self.scope.iota = outer;
        let value = value?;
        let ty = declared.unwrap_or(Ok(value.ty))?;
        let value = self.assign(value, ty)?;
        match value.constant() {
            Some(constant) if value.ty == ty => Ok(Binding::Constant(ty, constant.clone())),
            _ => Err(Fault::invalid(written.span, "this is not a constant")),
        }
    }

    /// A function of the library that the compiler itself calls.
    pub fn library_function(&mut self, path: &str, name: &str, span: Span) -> Result<DeclaredId> {
        let package = if path == library::BUILTIN { BUILTIN } else { self.import(Name { text: path, span })? };
        match self.packages[package].members.get(name) {
            Some(&Member::Function(function)) => self.declared(function),
            _ => Err(Fault::unsupported(span, &format!("a package of one's own with the path `{path}`"))),
        }
    }

    /// The type of the panics that the machine raises.
    pub fn runtime_error(&mut self, span: Span) -> Result<TypeId> {
        let meaning = self.member(BUILTIN, Name { text: "runtimeError", span })?;
        let Some(Meaning::Type(ty)) = meaning else { unreachable!("the builtin package declares it") };
        Ok(ty)
    }
}

pub(super) fn depends_on_itself(name: Name<'_>) -> Fault {
    Fault::invalid(name.span, format!("`{}` depends on itself", name.text))
}
