//! What names mean. A package's declarations are resolved when they are first used, so their order does not matter.

use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, MAX_NESTING, Span};

use super::builder::Builder;
use super::call::Target;
use super::constant::Constant;
use super::function::Variable;
use super::operand::{Operand, Place};
use super::{BUILTIN, Compiler, USER, builtins};
use crate::fault::{Fault, Result};
use crate::program::{Callee, FunctionId, Op, Type, TypeId};
use crate::syntax::ast::{self, Declaration, Expr, ExprKind, File, Name, Values};

pub(super) struct Package<'a> {
    pub path: &'a str,
    pub file: &'a File<'a>,
    members: FxHashMap<&'a str, Member<'a>>,
    /// By the name of the receiver's type.
    methods: FxHashMap<&'a str, Vec<Declared<'a>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub package: usize,
    pub function: &'a ast::Function<'a>,
}

impl Declared<'_> {
    pub fn takes_pointer(&self) -> bool {
        self.function.receiver.as_ref().is_some_and(|receiver| matches!(*receiver.ty.kind, ExprKind::Unary("*", _)))
    }
}

#[derive(Clone)]
enum Member<'a> {
    Constant { line: &'a Values<'a>, index: usize, iota: usize },
    Variables(&'a Values<'a>),
    Type { definition: &'a Expr<'a>, is_alias: bool },
    Function(&'a ast::Function<'a>),
    Resolving,
    Resolved(Binding),
}

#[derive(Clone)]
pub(super) enum Binding {
    Local(Variable),
    Global { ty: TypeId, offset: u32, initialiser: FunctionId },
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
    pub(super) fn add_package(&mut self, path: &'a str, file: &'a File<'a>) -> Result<()> {
        let mut package = Package { path, file, members: FxHashMap::default(), methods: FxHashMap::default() };
        let mut members = Vec::new();
        for declaration in &file.declarations {
            match declaration {
                Declaration::Constants(group) => members.extend(
                    constants(group)
                        .into_iter()
                        .map(|(name, line, index, iota)| (name, Member::Constant { line, index, iota })),
                ),
                Declaration::Variables(line) => {
                    members.extend(line.names.iter().map(|name| (*name, Member::Variables(line))))
                }
                Declaration::Type { name, definition, is_alias } => {
                    members.push((*name, Member::Type { definition, is_alias: *is_alias }));
                }
            }
        }
        for function in &file.functions {
            match function.receiver.as_ref().and_then(|receiver| receiver.ty.type_name()) {
                Some(owner) => {
                    package
                        .methods
                        .entry(owner.text)
                        .or_default()
                        .push(Declared { package: self.packages.len(), function });
                }
                None if function.name.text == "init" => {}
                None => members.push((function.name, Member::Function(function))),
            }
        }
        for (name, member) in members {
            if name.text != "_" && package.members.insert(name.text, member).is_some() {
                return Err(Fault::invalid(name.span, format!("`{}` is declared twice", name.text)));
            }
        }
        self.packages.push(package);
        Ok(())
    }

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
            return Ok(self.use_binding(binding));
        }
        if let Some(meaning) = self.member(self.package, name)? {
            return Ok(meaning);
        }
        let imports = &self.packages[self.package].file.imports;
        if let Some(import) = imports.iter().find(|import| import.local_name() == name.text) {
            let package = self.packages.iter().position(|package| package.path == import.path.text);
            return Ok(Meaning::Package(package.expect("every import has been loaded")));
        }
        if (self.package != USER || matches!(name.text, "error" | "any"))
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
            _ => TypeId::predeclared(name.text).map(Meaning::Type).ok_or_else(|| {
                let locals = self.enclosing.iter().chain([&self.builder]).flat_map(|builder| &builder.names);
                let known = locals.map(|(name, _)| *name).chain(self.packages[self.package].members.keys().copied());
                Diagnostic::new(name.span, format!("`{}` is not declared", name.text))
                    .suggesting(name.text, known)
                    .into()
            }),
        }
    }

    fn use_binding(&mut self, binding: Binding) -> Meaning<'a> {
        match binding {
            Binding::Local(variable) => Meaning::Value(variable.operand()),
            Binding::Constant(operand) => Meaning::Value(operand),
            Binding::Type(ty) => Meaning::Type(ty),
            Binding::Global { ty, offset, initialiser } => {
                self.mention(initialiser);
                let pointer = self.register();
                self.emit(Op::Globals { to: pointer });
                Meaning::Value(Operand { ty, place: Place::Memory { pointer, offset, expression: None } })
            }
        }
    }

    pub(super) fn mention(&mut self, function: FunctionId) {
        if let Some(user) = self.enclosing.first().unwrap_or(&self.builder).id {
            self.mentions.entry(user).or_default().push(function);
        }
    }

    pub(super) fn member(&mut self, package: usize, name: Name<'a>) -> Result<Option<Meaning<'a>>> {
        let Some(member) = self.packages[package].members.get(name.text).cloned() else { return Ok(None) };
        match member {
            Member::Resolved(binding) => return Ok(Some(self.use_binding(binding))),
            Member::Function(function) => {
                return Ok(Some(Meaning::Function(self.declared_target(Declared { package, function })?)));
            }
            Member::Resolving => return Err(Fault::invalid(name.span, format!("`{}` depends on itself", name.text))),
            _ => self.packages[package].members.insert(name.text, Member::Resolving),
        };
        self.at_top_level(package, name.span, |compiler| {
            match member {
                Member::Constant { line, index, iota } => {
                    let constant = compiler.declared_constant(name, line, index, iota)?;
                    compiler.resolve(name, Binding::Constant(constant));
                }
                Member::Type { definition, is_alias } => {
                    let bind = |compiler: &mut Self, ty| {
                        let methods = compiler.packages[package].methods.remove(name.text).unwrap_or_default();
                        compiler.declared_methods.entry(ty).or_default().extend(methods);
                        compiler.resolve(name, Binding::Type(ty));
                        Ok(())
                    };
                    compiler.declared_type(name, definition, is_alias, bind)?;
                }
                Member::Variables(line) => compiler.globals(line)?,
                _ => {}
            }
            Ok(())
        })?;
        self.member(package, name)
    }

    pub(super) fn resolve(&mut self, name: Name<'a>, binding: Binding) {
        if name.text != "_" {
            self.packages[self.package].members.insert(name.text, Member::Resolved(binding));
        }
    }

    /// Sets aside whatever is being compiled, to deal with a declaration of `package`.
    pub(super) fn at_top_level<T>(
        &mut self,
        package: usize,
        span: Span,
        compile: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(Fault::unsupported(span, &format!("a chain of more than {MAX_NESTING} declarations")));
        }
        let builder = std::mem::replace(&mut self.builder, Builder::outside());
        let enclosing = std::mem::take(&mut self.enclosing);
        let outer = (self.package, self.depth, self.iota, self.facts.are_new);
        (self.package, self.depth, self.iota, self.builder.span) = (package, self.depth + 1, None, span);
        let compiled = compile(self)?;
        (self.package, self.depth, self.iota, self.facts.are_new) = outer;
        self.builder = builder;
        self.enclosing = enclosing;
        Ok(compiled)
    }

    /// The signature of a function, or of a method without its receiver.
    pub(super) fn declared_signature(&mut self, declared: Declared<'a>) -> Result<TypeId> {
        let signature = self.at_top_level(declared.package, declared.function.name.span, |compiler| {
            compiler.signature(&declared.function.signature)
        })?;
        Ok(self.types.intern(Type::Function(signature)))
    }

    pub(super) fn declared_target(&mut self, declared: Declared<'a>) -> Result<Target> {
        let signature = self.declared_signature(declared)?;
        let name = declared.function.name;
        let callee = match &declared.function.body {
            Some(_) => {
                let (id, is_new) = self.function_id(name.span);
                self.queue.extend(is_new.then_some((id, declared)));
                self.mention(id);
                Callee::Static(id)
            }
            None => {
                let intrinsic = builtins::intrinsic(name.text).filter(|_| declared.package != USER);
                Callee::Builtin(
                    intrinsic.ok_or_else(|| Fault::unsupported(name.span, "a function without a body"))?,
                    signature,
                )
            }
        };
        Ok(Target::new(callee, signature))
    }

    /// A function of the library that the compiler itself calls, if its package is imported.
    pub(super) fn library_function(&mut self, path: &str, name: &'static str) -> Result<Option<Callee>> {
        let Some(package) = self.packages.iter().position(|package| package.path == path) else { return Ok(None) };
        let member = self.member(package, Name { text: name, span: self.builder.span })?;
        Ok(if let Some(Meaning::Function(target)) = member { Some(target.callee) } else { None })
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
