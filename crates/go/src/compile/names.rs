//! What names mean. A package's declarations are resolved when they are first used, so their order does not matter.

use smallscope_core::{Diagnostic, MAX_NESTING, Span};

use super::builder::Builder;
use super::call::Target;
use super::constant::Constant;
use super::function::Variable;
use super::generics::Instance;
use super::globals::Global;
use super::intrinsics::intrinsic;
use super::operand::Operand;
use super::{BUILTIN, Compiler, Scope, builtins};
use crate::fault::{Fault, Result};
use crate::load::Origin;
use crate::program::{Callee, FunctionId, Type, TypeId};
use crate::syntax::ast::{self, ExprKind, Name, TypeDeclaration, Values};

const DEEPEST_ALIAS: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub function: &'a ast::Function<'a>,
    pub instance: Instance,
    /// For a method of a generic type, the instance of that type.
    pub owner: Option<TypeId>,
}

impl<'a> Declared<'a> {
    pub fn plain(function: &'a ast::Function<'a>) -> Self {
        Self { function, instance: Instance::PLAIN, owner: None }
    }

    pub fn takes_pointer(&self) -> bool {
        self.function.receiver.as_ref().is_some_and(|receiver| matches!(*receiver.ty.kind, ExprKind::Unary("*", _)))
    }
}

#[derive(Clone)]
pub(super) enum Member<'a> {
    Constant {
        line: &'a Values<'a>,
        index: usize,
        iota: usize,
    },
    Variables(&'a Values<'a>),
    Type(&'a TypeDeclaration<'a>),
    Function(&'a ast::Function<'a>),
    Resolving,
    Resolved(Binding),
    /// Each use of it is this fault.
    Failed(Fault),
}

#[derive(Clone)]
pub(super) enum Binding {
    Local(Variable),
    Global(Global),
    Constant(Operand),
    Type(TypeId),
}

/// What an expression turns out to be.
pub(super) enum Meaning<'a> {
    Value(Operand),
    Type(TypeId),
    Package(usize),
    Builtin(&'a str),
    /// A function or method that is known by name.
    Function(Target),
    /// With those of its type arguments that are written.
    GenericFunction(&'a ast::Function<'a>, Vec<TypeId>),
    GenericType(&'a TypeDeclaration<'a>),
}

pub(super) fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// Each constant of a group, with the line that has its value, its place in that line, and its `iota`.
pub(super) fn constants<'a>(group: &'a [Values<'a>]) -> Vec<(Name<'a>, &'a Values<'a>, usize, usize)> {
    let mut all = Vec::new();
    let mut source = None;
    for (iota, line) in group.iter().enumerate() {
        let line_with_values = *source.insert(source.filter(|_| line.values.is_empty()).unwrap_or(line));
        all.extend(line.names.iter().enumerate().map(|(index, name)| (*name, line_with_values, index, iota)));
    }
    all
}

impl<'a> Compiler<'a> {
    pub(super) fn declare(&mut self, name: Name<'a>, binding: Binding) -> Result<()> {
        if name.text != "_" {
            if self.is_in_block(name.text) {
                return Err(Fault::invalid(name.span, format!("`{}` is declared twice in this block", name.text)));
            }
            self.builder.names.push((name.text, binding));
        }
        Ok(())
    }

    pub(super) fn is_in_block(&self, name: &str) -> bool {
        self.builder.names[self.builder.block_start..].iter().any(|(known, _)| *known == name)
    }

    pub(super) fn look_up(&mut self, name: Name<'a>) -> Result<Meaning<'a>> {
        if let Some(binding) = self.local(name.text)? {
            return self.use_binding(binding);
        }
        if let Some(ty) = self.type_argument(name.text) {
            return Ok(Meaning::Type(ty));
        }
        if let Some(meaning) = self.member(self.package(), name)? {
            return Ok(meaning);
        }
        if let Some(package) = self.imported_as(name)? {
            return Ok(Meaning::Package(package));
        }
        if (self.origin() == Origin::Model || matches!(name.text, "error" | "any" | "comparable"))
            && let Some(meaning) = self.member(BUILTIN, name)?
        {
            return Ok(meaning);
        }
        let constant = |ty, value| Ok(Meaning::Value(Operand::constant(ty, value)));
        match (name.text, self.iota) {
            ("nil", _) => constant(TypeId::NIL, Constant::Nil),
            ("true" | "false", _) => constant(TypeId::UNTYPED_BOOL, Constant::Bool(name.text == "true")),
            ("iota", Some(iota)) => constant(TypeId::UNTYPED_INT, Constant::Int(iota)),
            ("complex" | "complex64" | "complex128" | "real" | "imag", _) => {
                Err(Fault::unsupported(name.span, "a complex number"))
            }
            _ if builtins::NAMES.contains(&name.text) => Ok(Meaning::Builtin(name.text)),
            _ => match TypeId::predeclared(name.text) {
                Some(ty) => Ok(Meaning::Type(ty)),
                None => self.look_up_elsewhere(name),
            },
        }
    }

    /// A name that a dot import brings in, or else the reason why there is none.
    fn look_up_elsewhere(&mut self, name: Name<'a>) -> Result<Meaning<'a>> {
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
            let locals = self.enclosing.iter().chain([&self.builder]).flat_map(|builder| &builder.names);
            let locals = locals.map(|(name, _)| *name).filter(|name| !name.starts_with('#'));
            let known = locals.chain(self.packages[self.package()].members.keys().copied());
            Diagnostic::new(name.span, format!("`{}` is not declared", name.text)).suggesting(name.text, known).into()
        }))
    }

    /// `package.name`
    pub(super) fn exported(&mut self, package: usize, name: Name<'a>) -> Result<Meaning<'a>> {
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
        member.ok_or_else(|| match origin {
            Origin::Model | Origin::Toolchain => {
                Fault::unsupported(name.span, &format!("`{}.{}`", package.path, name.text))
            }
            _ => Fault::invalid(name.span, format!("the package `{}` exports no `{}`", package.name, name.text)),
        })
    }

    fn use_binding(&mut self, binding: Binding) -> Result<Meaning<'a>> {
        Ok(match binding {
            Binding::Local(variable) => Meaning::Value(variable.operand()),
            Binding::Constant(operand) => Meaning::Value(operand),
            Binding::Type(ty) => Meaning::Type(ty),
            Binding::Global(global) => Meaning::Value(self.use_global(global)?),
        })
    }

    pub(super) fn outermost_function(&self) -> Option<FunctionId> {
        self.enclosing.first().unwrap_or(&self.builder).id
    }

    pub(super) fn mention(&mut self, function: FunctionId) {
        if let Some(user) = self.outermost_function() {
            self.mentions.entry(user).or_default().push(function);
        }
    }

    pub(super) fn member(&mut self, mut package: usize, name: Name<'a>) -> Result<Option<Meaning<'a>>> {
        // The toolchain's code uses the model's types and functions where there are any.
        if self.packages[package].origin == Origin::Toolchain
            && let Some(Some(model)) = self.packages[package].twin
            && is_exported(name.text)
            && self.packages[model].members.contains_key(name.text)
        {
            package = model;
        }
        let Some(member) = self.packages[package].members.get(name.text).cloned() else { return Ok(None) };
        let place = match member {
            Member::Resolved(binding) => return self.use_binding(binding).map(Some),
            Member::Function(function) if function.type_parameters.is_empty() => {
                return Ok(Some(Meaning::Function(self.declared_target(Declared::plain(function))?)));
            }
            Member::Function(function) => return Ok(Some(Meaning::GenericFunction(function, Vec::new()))),
            Member::Type(generic) if !generic.parameters.is_empty() => return Ok(Some(Meaning::GenericType(generic))),
            Member::Resolving => return Err(Fault::invalid(name.span, format!("`{}` depends on itself", name.text))),
            Member::Failed(fault) => return Err(fault),
            Member::Constant { line, .. } | Member::Variables(line) => line.names[0].span,
            Member::Type(declaration) => declaration.name.span,
        };
        // An alias may come back to itself through a defined type, which is then known the second time round.
        if !matches!(member, Member::Type(declaration) if declaration.is_alias && self.depth < DEEPEST_ALIAS) {
            self.packages[package].members.insert(name.text, Member::Resolving);
        }
        let resolved = self.at_top_level(place, Instance::PLAIN, |compiler| match member {
            Member::Constant { line, index, iota } => {
                let constant = compiler.declared_constant(name, line, index, iota)?;
                compiler.resolve(name, Member::Resolved(Binding::Constant(constant)));
                Ok(())
            }
            Member::Type(declaration) => compiler.declared_type(declaration, |compiler, ty| {
                let methods = compiler.packages[package].methods.remove(name.text).unwrap_or_default();
                compiler.declared_methods.entry(ty).or_default().extend(methods.into_iter().map(Declared::plain));
                compiler.resolve(name, Member::Resolved(Binding::Type(ty)));
                Ok(())
            }),
            Member::Variables(line) => compiler.globals(line),
            _ => Ok(()),
        });
        if let Err(fault) = resolved {
            self.packages[package].members.insert(name.text, Member::Failed(fault));
        }
        self.member(package, name)
    }

    pub(super) fn resolve(&mut self, name: Name<'a>, member: Member<'a>) {
        if name.text != "_" {
            let package = self.package();
            self.packages[package].members.insert(name.text, member);
        }
    }

    /// Sets aside whatever is being compiled, to deal with the declaration at `span`.
    pub(super) fn at_top_level<T>(
        &mut self,
        span: Span,
        instance: Instance,
        compile: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(Fault::unsupported(span, &format!("a chain of more than {MAX_NESTING} declarations")));
        }
        let builder = std::mem::replace(&mut self.builder, Builder::outside());
        let enclosing = std::mem::take(&mut self.enclosing);
        let scope = std::mem::replace(&mut self.scope, Scope { file: span.file, instance });
        let iota = self.iota.take();
        let are_facts_new = self.facts.are_new;
        self.builder.span = span;
        self.depth += 1;
        let compiled = compile(self).map_err(|fault| self.excused(fault));
        self.depth -= 1;
        self.facts.are_new = are_facts_new;
        self.iota = iota;
        self.scope = scope;
        self.enclosing = enclosing;
        self.builder = builder;
        compiled
    }

    /// The signature of a function, or of a method without its receiver.
    pub(super) fn declared_signature(&mut self, declared: Declared<'a>) -> Result<TypeId> {
        let signature = self.at_top_level(declared.function.name.span, declared.instance, |compiler| {
            compiler.signature(&declared.function.signature)
        })?;
        Ok(self.types.intern(Type::Function(signature)))
    }

    pub(super) fn declared_target(&mut self, declared: Declared<'a>) -> Result<Target> {
        let signature = self.declared_signature(declared)?;
        let name = declared.function.name;
        if declared.function.body.is_none() && self.origin_of(name.span.file) == Origin::Model {
            let intrinsic = intrinsic(name.text).expect("the library declares only what the machine has");
            return Ok(Target::new(Callee::Builtin(intrinsic, signature), signature));
        }
        let (id, is_new) = self.function_id(name.span, declared.instance);
        self.queue.extend(is_new.then_some((id, declared)));
        self.mention(id);
        Ok(Target::new(Callee::Static(id), signature))
    }

    /// A function of the library that the compiler itself calls.
    pub(super) fn library_function(&mut self, path: &str, name: &'static str) -> Result<Callee> {
        let span = self.builder.span;
        let package = self.import(Name { text: path, span })?;
        match self.member(package, Name { text: name, span })? {
            Some(Meaning::Function(target)) => Ok(target.callee),
            _ => Err(Fault::unsupported(span, &format!("a package of one's own with the path `{path}`"))),
        }
    }

    /// Something of `library/builtin.go` that the compiler itself needs.
    pub(super) fn prelude(&mut self, name: &'static str) -> Result<Meaning<'a>> {
        let meaning = self.member(BUILTIN, Name { text: name, span: self.builder.span })?;
        Ok(meaning.expect("the builtin package declares it"))
    }

    pub(super) fn prelude_function(&mut self, name: &'static str) -> Result<Target> {
        let Meaning::Function(target) = self.prelude(name)? else { unreachable!("`{name}` is a function") };
        Ok(target)
    }
}
