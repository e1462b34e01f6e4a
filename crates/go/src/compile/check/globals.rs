//! Package-level variables. One whose initialiser cannot be modelled is left out, and so are its uses.

use std::rc::Rc;

use smallscope_core::{Diagnostic, Span};

use super::Checker;
use super::names::{Member, depends_on_itself};
use crate::compile::tree::{Body, Expr, ExprKind, Function, Global, InitialiserId, Item, Stmt, StmtKind, Target};
use crate::fault::{Fault, Result};
use crate::program::TypeId;
use crate::syntax::ast::{self, Name};

/// Those that one initialiser assigns to.
#[derive(Clone)]
pub(super) struct Variables<'a> {
    pub names: &'a [Name<'a>],
    ty: Option<&'a ast::Expr<'a>>,
    values: &'a [ast::Expr<'a>],
    state: State,
}

#[derive(Clone)]
enum State {
    Unchecked,
    /// With the type, if it is written and has been resolved.
    Checking(Option<TypeId>),
    Checked(Result<Rc<Initialiser>>),
}

pub(in crate::compile) struct Initialiser {
    /// Those of its variables, or why they cannot be had.
    pub types: std::result::Result<Vec<TypeId>, Diagnostic>,
    pub body: Rc<Body>,
}

impl Variables<'_> {
    /// Its body, if that has been checked.
    pub fn body(&self) -> Option<&Body> {
        if let State::Checked(Ok(initialiser)) = &self.state { Some(&initialiser.body) } else { None }
    }
}

/// Whether the comments above the last line of a text have the directive.
fn follows_embed_line(text: &str) -> bool {
    let above = text.rsplit('\n').skip(1).map(str::trim);
    above.take_while(|line| line.is_empty() || line.starts_with("//")).any(|line| line.starts_with("//go:embed"))
}

impl<'a> Checker<'a> {
    /// The variables of a top-level `var` line. If each has a value of its own, they are initialised one by one.
    pub(super) fn add_globals(&mut self, line: &'a ast::Values<'a>) -> Vec<Global> {
        let groups = match line.names.len() == line.values.len() {
            true => line.names.chunks(1).zip(line.values.chunks(1)).collect(),
            false => vec![(&line.names[..], &line.values[..])],
        };
        let mut globals = Vec::new();
        for (names, values) in groups {
            let initialiser = InitialiserId::from_index(self.variables.len());
            self.variables.push(Variables { names, ty: line.ty.as_ref(), values, state: State::Unchecked });
            globals.extend((0..names.len()).map(|index| Global { initialiser, index }));
        }
        globals
    }

    pub(super) fn use_global(&mut self, global: Global, name: Name<'_>) -> Result<Expr> {
        let ty = match self.variables[global.initialiser.index()].state {
            State::Checking(declared) => declared.ok_or_else(|| depends_on_itself(name))?,
            _ => self.initialiser(global.initialiser)?.types.clone().map_err(Fault::Unsupported)?[global.index],
        };
        self.scope.references.push(Item::Initialiser(global.initialiser));
        Ok(Expr::new(ExprKind::Global(global), ty, name.span))
    }

    pub fn initialiser(&mut self, id: InitialiserId) -> Result<Rc<Initialiser>> {
        let Variables { names, state, .. } = &self.variables[id.index()];
        if let State::Checked(checked) = state {
            return checked.clone();
        }
        let checked = self.at_top_level(names[0].span, |checker| checker.check_initialiser(id).map(Rc::new));
        self.variables[id.index()].state = State::Checked(checked.clone());
        checked
    }

    fn check_initialiser(&mut self, id: InitialiserId) -> Result<Initialiser> {
        let Variables { names, values, .. } = self.variables[id.index()];
        let span = values.last().map_or(names[0].span, |last| names[0].span.to(last.span));
        let (types, statement) = match self.initial_assignment(id, span).map_err(|fault| self.excused(fault)) {
            Ok((types, statement)) => (Ok(types), statement),
            Err(Fault::Unsupported(refusal)) => {
                let has_effects = self.origin().is_users() && values.iter().any(|value| self.calls_users_code(value));
                (Err(refusal.clone()), has_effects.then_some(StmtKind::Refused(refusal)))
            }
            Err(invalid) => return Err(invalid),
        };
        let statements = statement.into_iter().map(|kind| Stmt { kind: Box::new(kind), span }).collect();
        let function = Function { span, parameters: Vec::new(), results: Vec::new(), postponed: None, statements };
        Ok(Initialiser { types, body: Rc::new(self.scope.finish(function)) })
    }

    fn initial_assignment(&mut self, id: InitialiserId, span: Span) -> Result<(Vec<TypeId>, Option<StmtKind>)> {
        let Variables { names, ty, values, .. } = self.variables[id.index()];
        if values.is_empty() && follows_embed_line(&self.files[&span.file].parsed.text[..span.start as usize]) {
            return Err(Fault::unsupported(span, "a variable with `//go:embed`"));
        }
        self.variables[id.index()].state = State::Checking(None);
        let declared = ty.map(|ty| self.ty(ty)).transpose()?;
        self.variables[id.index()].state = State::Checking(declared);
        let (types, values) = self.initial_values(names.len(), declared, values, span)?;
        let target = |(index, ty): (usize, &TypeId)| {
            Target::Place(Expr::new(ExprKind::Global(Global { initialiser: id, index }), *ty, names[index].span))
        };
        let targets = types.iter().enumerate().map(target).collect();
        Ok((types, values.map(|values| StmtKind::Assign(targets, values))))
    }

    /// Whether leaving an expression out could lose more than its value.
    fn calls_users_code(&self, expr: &ast::Expr) -> bool {
        let is_users = |name: &str| {
            let imports = &self.files[&self.scope.file].parsed.tree.imports;
            let import = imports.iter().find(|import| import.local_name() == name);
            let imported = import.and_then(|import| self.imported.get(import.path.text)?.as_ref().ok());
            imported.is_some_and(|package| self.packages[*package].origin.is_users())
                || matches!(
                    self.packages[self.package()].members.get(name),
                    Some(Member::Function(_) | Member::Variable(_))
                )
        };
        let parts: Vec<&ast::Expr> = match &*expr.kind {
            ast::ExprKind::Call(call) => {
                let mut root = &call.callee;
                while let ast::ExprKind::Selector(inner, _)
                | ast::ExprKind::Index(inner, _)
                | ast::ExprKind::Instance(inner, _) = &*root.kind
                {
                    root = inner;
                }
                if matches!(*root.kind, ast::ExprKind::Function(..))
                    || root.as_name().is_some_and(|root| is_users(root.text))
                {
                    return true;
                }
                call.arguments.iter().chain([root]).collect()
            }
            ast::ExprKind::Composite(_, elements) => {
                elements.iter().flat_map(|element| element.key.iter().chain([&element.value])).collect()
            }
            ast::ExprKind::Chain(first, rest) => rest.iter().map(|(_, operand)| operand).chain([first]).collect(),
            ast::ExprKind::Index(subject, index) => vec![subject, index],
            ast::ExprKind::Unary(_, inner)
            | ast::ExprKind::Selector(inner, _)
            | ast::ExprKind::Assertion(inner, _)
            | ast::ExprKind::Slice(inner, _) => vec![inner],
            _ => Vec::new(),
        };
        parts.into_iter().any(|part| self.calls_users_code(part))
    }
}
