//! Declared functions and methods, and the bodies of all functions.

use std::rc::Rc;

use smallscope_core::Span;

use super::Checker;
use super::jumps::Jumps;
use super::names::{Binding, Meaning, depends_on_itself};
use super::scope::FunctionScope;
use super::statement::add;
use crate::compile::tree::{Body, DeclaredId, Expr, ExprKind, Function, Item, StmtKind};
use crate::fault::{Fault, Result};
use crate::load::Origin;
use crate::program::{Signature, Type, TypeId};
use crate::syntax::ast::{self, Fields, Name};

pub(in crate::compile) struct Declared<'a> {
    pub written: &'a ast::Function<'a>,
    /// A method has those of its type.
    pub type_parameters: Vec<TypeId>,
    receiver: Option<TypeId>,
    /// Without the receiver.
    pub signature: TypeId,
    pub body: Option<Rc<Body>>,
}

/// One name, or `_`, for each parameter.
fn names<'a>(groups: impl IntoIterator<Item = &'a Fields<'a>>) -> impl Iterator<Item = Name<'a>> {
    groups.into_iter().flat_map(|group| {
        let unnamed = group.names.is_empty().then_some(Name { text: "_", span: group.ty.span });
        group.names.iter().copied().chain(unnamed)
    })
}

/// The type of a receiver without its `*` and its type parameters, and those.
fn receiver_parts<'a>(receiver: &'a ast::Expr<'a>) -> (&'a ast::Expr<'a>, &'a [ast::Expr<'a>]) {
    let referent = if let ast::ExprKind::Unary("*", target) = &*receiver.kind { target } else { receiver };
    match &*referent.kind {
        ast::ExprKind::Instance(generic, parameters) => (generic, parameters),
        _ => (referent, &[]),
    }
}

impl<'a> Checker<'a> {
    pub fn function(&self, id: DeclaredId) -> &Declared<'a> {
        &self.functions[id.index()]
    }

    /// With its type and, outside the checked package, its package.
    pub fn full_name(&self, id: DeclaredId) -> String {
        let ast::Function { name, receiver, .. } = self.function(id).written;
        let owner = receiver.as_ref().and_then(|receiver| receiver.ty.type_name()).map(|owner| owner.text);
        let package = &self.packages[self.files[&name.span.file].package];
        let package = (package.origin != Origin::Checked).then_some(package.name);
        package.into_iter().chain(owner).chain([name.text]).collect::<Vec<_>>().join(".")
    }

    pub(super) fn takes_pointer(&self, id: DeclaredId) -> bool {
        self.function(id).receiver.is_some_and(|ty| matches!(self.types.written(ty), Type::Pointer(_)))
    }

    pub(super) fn use_function(&mut self, written: &'a ast::Function<'a>, span: Span) -> Result<Expr> {
        let id = self.declared(written)?;
        self.scope.references.push(Item::Function(id));
        Ok(Expr::new(ExprKind::Function(id, Vec::new()), self.function(id).signature, span))
    }

    /// Resolves a function's signature.
    pub(super) fn declared(&mut self, written: &'a ast::Function<'a>) -> Result<DeclaredId> {
        let span = written.name.span;
        if let Some(known) = self.function_ids.get(&span) {
            return known.ok_or_else(|| depends_on_itself(written.name));
        }
        self.function_ids.insert(span, None);
        self.at_top_level(span, |checker| {
            let declared = checker.heading(written);
            checker.function_ids.remove(&span);
            let id = DeclaredId::from_index(checker.functions.len());
            checker.functions.push(declared?);
            checker.function_ids.insert(span, Some(id));
            Ok(id)
        })
    }

    fn heading(&mut self, written: &'a ast::Function<'a>) -> Result<Declared<'a>> {
        let name = written.name;
        let (type_parameters, receiver) = match (&written.receiver, &written.type_parameters[..]) {
            (Some(_), [_, ..]) => return Err(Fault::invalid(name.span, "a method cannot have type parameters")),
            (Some(receiver), []) => self.receiver(&receiver.ty).map(|(parameters, ty)| (parameters, Some(ty)))?,
            (None, groups) => {
                let parameters = self.new_type_parameters(groups);
                self.constrain(groups, &parameters)?;
                (parameters, None)
            }
        };
        let signature = self.signature(&written.signature)?;
        let is_special = name.text == "init" || name.text == "main" && self.packages[self.package()].name == "main";
        if is_special && receiver.is_none() && (signature != Signature::default() || !type_parameters.is_empty()) {
            return Err(Fault::invalid(name.span, format!("`{}` takes nothing and returns nothing", name.text)));
        }
        let signature = self.types.intern(Type::Function(signature));
        Ok(Declared { written, type_parameters, receiver, signature, body: None })
    }

    /// Its type parameters, which are put in scope under the names that it gives them, and its type.
    fn receiver(&mut self, written: &'a ast::Expr<'a>) -> Result<(Vec<TypeId>, TypeId)> {
        let (base, names) = receiver_parts(written);
        let (mut ty, parameters) = match self.meaning(base)? {
            Meaning::Type(ty) => (ty, Vec::new()),
            Meaning::GenericType(ty, parameters) => (ty, parameters),
            _ => return Err(Fault::invalid(base.span, "this is not a type")),
        };
        if names.len() != parameters.len() || names.iter().any(|name| name.as_name().is_none()) {
            return Err(Fault::invalid(
                written.span,
                format!("expected {} names of type parameters", parameters.len()),
            ));
        }
        self.name_type_parameters(names.iter().filter_map(ast::Expr::as_name), &parameters)?;
        if matches!(*written.kind, ast::ExprKind::Unary("*", _)) {
            ty = self.types.intern(Type::Pointer(ty));
        }
        Ok((parameters, ty))
    }

    fn check_receiver(&self, written: &ast::Function<'a>, receiver: TypeId) -> Result<()> {
        let owner = if let Type::Pointer(target) = self.types.written(receiver) { *target } else { receiver };
        let name = written.name;
        let methods = self.declared_methods(owner, Some(name.text));
        let problem = match &self.types[owner] {
            _ if !methods.iter().any(|method| method.span == written.span) => "cannot be given methods here",
            Type::Pointer(_) | Type::Interface { .. } => "is a pointer or an interface, so it cannot have methods",
            _ if name.text == "_" => return Ok(()),
            Type::Struct(fields) if fields.iter().any(|field| field.name.text == name.text) => {
                "has a field of this name"
            }
            _ if methods[0].span != written.span => "has a method of this name already",
            _ => return Ok(()),
        };
        Err(Fault::invalid(name.span, format!("the type `{}` {problem}", self.types.show(owner))))
    }

    pub fn body(&mut self, id: DeclaredId) -> Result<Rc<Body>> {
        let Declared { written, body, .. } = self.function(id);
        if let Some(body) = body {
            return Ok(Rc::clone(body));
        }
        let body = self.at_top_level(written.name.span, |checker| checker.check_body(id).map(Rc::new))?;
        self.functions[id.index()].body = Some(Rc::clone(&body));
        Ok(body)
    }

    fn check_body(&mut self, id: DeclaredId) -> Result<Body> {
        let &Declared { written, receiver, signature, ref type_parameters, .. } = self.function(id);
        let type_parameters = type_parameters.clone();
        let span = written.name.span;
        if let Some(receiver) = receiver {
            self.check_receiver(written, receiver)?;
        }
        let absent = || Fault::unsupported(span, &format!("`{}`, a function without a body,", self.full_name(id)));
        let statements = written.body.as_ref().ok_or_else(absent)?;
        let of_receiver = written.receiver.iter().flat_map(|receiver| receiver_parts(&receiver.ty).1);
        let names = of_receiver.filter_map(ast::Expr::as_name).chain(names(&written.type_parameters));
        self.name_type_parameters(names, &type_parameters)?;
        self.scope.type_parameters = type_parameters;
        let receiver = written.receiver.as_ref().zip(receiver);
        let function = self.function_body(receiver, &written.signature, signature, statements, span)?;
        Ok(self.scope.finish(function))
    }

    pub(super) fn name_type_parameters(
        &mut self,
        names: impl Iterator<Item = Name<'a>>,
        parameters: &[TypeId],
    ) -> Result<()> {
        names.zip(parameters).try_for_each(|(name, ty)| self.scope.names.declare(name, Binding::Type(*ty, Vec::new())))
    }

    #[inline(never)]
    pub(super) fn function_literal(
        &mut self,
        written: &'a ast::Signature<'a>,
        statements: &'a ast::Block<'a>,
        span: Span,
    ) -> Result<Expr> {
        let signature = self.signature(written)?;
        let ty = self.types.intern(Type::Function(signature));
        let outer = Box::new(std::mem::take(&mut self.scope.function));
        let effects = self.scope.effects;
        let function = self.scoped(|checker| checker.function_body(None, written, ty, statements, span));
        self.scope.effects = effects;
        self.scope.function = *outer;
        Ok(Expr::new(ExprKind::Literal(function?), ty, span))
    }

    fn function_body(
        &mut self,
        receiver: Option<(&'a Fields<'a>, TypeId)>,
        written: &'a ast::Signature<'a>,
        ty: TypeId,
        statements: &'a [ast::Stmt<'a>],
        span: Span,
    ) -> Result<Function> {
        let mut function = self.enter_function(receiver, written, ty, span)?;
        let end = self.scope.label();
        self.scope.function.jumps = Jumps::returning_to(end);
        add(&mut function.statements, StmtKind::Block(self.statement_list(statements)?), span);
        add(&mut function.statements, StmtKind::Label(end), span);
        function.postponed = self.scope.function.postponed;
        Ok(function)
    }

    /// Declares the parameters and the results.
    #[inline(never)]
    fn enter_function(
        &mut self,
        receiver: Option<(&'a Fields<'a>, TypeId)>,
        written: &'a ast::Signature<'a>,
        ty: TypeId,
        span: Span,
    ) -> Result<Function> {
        let signature = self.types.signature(ty).cloned().unwrap_or_default();
        let (receiver, receiver_type) = receiver.unzip();
        let types = receiver_type.into_iter().chain(signature.parameters);
        let parameters = names(receiver.into_iter().chain(&written.parameters)).zip(types);
        let parameters = parameters.map(|(name, ty)| self.declare_variable(name, ty)).collect::<Result<_>>()?;
        let are_named = written.results.iter().any(|group| !group.names.is_empty());
        let mut results = Vec::new();
        for (name, ty) in names(&written.results).zip(signature.results) {
            results.push((are_named.then_some(name.text), self.declare_variable(name, ty)?));
        }
        let variables = results.iter().map(|(_, variable)| *variable).collect();
        self.scope.function = FunctionScope { results, ..FunctionScope::default() };
        Ok(Function { span, parameters, results: variables, postponed: None, statements: Vec::new() })
    }
}
