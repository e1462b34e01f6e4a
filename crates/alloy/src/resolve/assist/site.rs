//! Finds what stands at a place in a syntax tree, and which local names are in scope there.

use smallscope_alloy_syntax::ast::{self, Binary, ExprKind, Name, Parents, Target, Unary};
use smallscope_core::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A name in an expression. `subject` is what it is joined to, as `a` is in `a.name`.
    Value {
        subject: Option<Span>,
    },
    /// A name where it is declared.
    Declared,
    Sig,
    /// What a `run` names, or a `check`.
    Target {
        is_check: bool,
    },
    /// The path of the `open` with this index.
    Import(usize),
    /// Any other expression.
    Compound,
}

#[derive(Clone, Copy)]
pub(super) struct Local<'a> {
    pub name: &'a str,
    /// That of its variable.
    pub span: Span,
    pub bound: Option<Span>,
}

pub(super) struct Site<'a> {
    pub role: Role,
    pub name: &'a str,
    pub span: Span,
    /// Innermost last.
    pub locals: Vec<Local<'a>>,
}

/// The walk ends, with `Err`, at the site.
type Walked<'a> = Result<(), Site<'a>>;

struct Walk<'a> {
    place: Span,
    locals: Vec<Local<'a>>,
}

pub(super) fn site_at(module: &ast::Module, place: Span) -> Option<Site<'_>> {
    Walk { place, locals: Vec::new() }.module(module).err()
}

impl<'a> Walk<'a> {
    fn at(&mut self, role: Role, name: &'a str, span: Span) -> Walked<'a> {
        if span.contains(self.place) {
            Err(Site { role, name, span, locals: self.locals.split_off(0) })
        } else {
            Ok(())
        }
    }

    fn names(&mut self, role: Role, names: impl IntoIterator<Item = &'a Name>) -> Walked<'a> {
        names.into_iter().try_for_each(|name| self.at(role, &name.text, name.span))
    }

    fn bind(&mut self, name: &'a Name, bound: Option<Span>) -> Walked<'a> {
        self.locals.push(Local { name: &name.text, span: name.span, bound });
        self.names(Role::Declared, [name])
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self) -> Walked<'a>) -> Walked<'a> {
        let outer = self.locals.len();
        inside(self).map(|()| self.locals.truncate(outer))
    }

    fn module(&mut self, module: &'a ast::Module) -> Walked<'a> {
        module.sigs.iter().try_for_each(|sig| self.sig(sig))?;
        self.names(Role::Declared, module.parameters.iter().map(|parameter| &parameter.name))?;
        // An implicit `open` has no place.
        for (index, open) in module.opens.iter().enumerate().filter(|(_, open)| open.path.span.end > 0) {
            self.names(Role::Import(index), [&open.path])?;
            self.names(Role::Sig, &open.arguments)?;
        }
        for formula in module.facts.iter().chain(&module.assertions) {
            self.names(Role::Declared, &formula.name)?;
            self.expr(&formula.body, None)?;
        }
        for function in &module.functions {
            self.names(Role::Declared, [&function.name])?;
            self.scoped(|walk| {
                walk.decls(&function.parameters)?;
                function.result.iter().chain([&function.body]).try_for_each(|part| walk.expr(part, None))
            })?;
        }
        for definition in &module.macros {
            self.names(Role::Declared, [&definition.name])?;
            self.scoped(|walk| {
                definition.parameters.iter().try_for_each(|name| walk.bind(name, None))?;
                walk.expr(&definition.body, None)
            })?;
        }
        module.commands.iter().try_for_each(|command| {
            match &command.target {
                Target::Named(name) => self.names(Role::Target { is_check: command.is_check }, [name])?,
                Target::Block(block) => self.expr(block, None)?,
            }
            self.names(Role::Sig, command.scopes.iter().map(|scope| &scope.subject))
        })
    }

    fn sig(&mut self, sig: &'a ast::Sig) -> Walked<'a> {
        self.names(Role::Declared, [&sig.name])?;
        match &sig.parents {
            Parents::None => {}
            Parents::Extends(parent) => self.names(Role::Sig, [parent])?,
            Parents::In(parents) | Parents::Equals(parents) => self.names(Role::Sig, parents)?,
        }
        self.names(Role::Declared, sig.fields.iter().flat_map(|decl| &decl.names))?;
        sig.fields.iter().map(|decl| &decl.bound).chain(&sig.fact).try_for_each(|part| {
            self.scoped(|walk| {
                walk.locals.push(Local { name: "this", span: part.span, bound: Some(sig.name.span) });
                walk.expr(part, None)
            })
        })
    }

    fn decls(&mut self, decls: &'a [ast::Decl]) -> Walked<'a> {
        decls.iter().try_for_each(|decl| {
            self.expr(&decl.bound, None)?;
            decl.names.iter().try_for_each(|name| self.bind(name, Some(decl.bound.span)))
        })
    }

    fn expr(&mut self, expr: &'a ast::Expr, subject: Option<Span>) -> Walked<'a> {
        match &expr.kind {
            _ if !expr.span.contains(self.place) => return Ok(()),
            ExprKind::Name(name) => return self.at(Role::Value { subject }, name, expr.span),
            ExprKind::GlobalName(name) => {
                self.locals.clear();
                return self.at(Role::Value { subject }, name, expr.span);
            }
            ExprKind::Binary(Binary::Join, left, right) => {
                self.expr(left, None)?;
                self.expr(right, Some(left.span))?;
            }
            ExprKind::Unary(Unary::Closure | Unary::ReflexiveClosure | Unary::Prime, operand) => {
                self.expr(operand, subject)?
            }
            ExprKind::Bind(_, decls, body) => {
                self.scoped(|walk| walk.decls(decls).and_then(|()| walk.expr(body, None)))?
            }
            ExprKind::Let(name, value, body) => {
                self.expr(value, None)?;
                self.scoped(|walk| walk.bind(name, None).and_then(|()| walk.expr(body, None)))?;
            }
            ExprKind::Mark(mark) => {
                self.names(Role::Value { subject: None }, &mark.variables)?;
                self.expr(&mark.body, None)?;
            }
            _ => {
                let mut children = Vec::new();
                expr.for_each_child(|child| children.push(child));
                children.into_iter().try_for_each(|child| self.expr(child, None))?;
            }
        }
        self.at(Role::Compound, "", expr.span)
    }
}
