//! What Go refuses although it could run: a variable, a label or an import that is not used, and a missing `return`.
//!
//! This reads the trees alone, so it also covers code that is not modelled. Where only types could tell, as for the key
//! of a literal, a name counts as used.

use rustc_hash::FxHashSet;
use smallscope_core::Span;

use super::Checker;
use super::endings::terminates;
use crate::fault::{Fault, Result};
use crate::load::Origin;
use crate::syntax::ast::{
    Assignment, Block, Call, Declaration, Expr, ExprKind, Fields, File, Name, Signature, Stmt, StmtKind,
};

impl Checker<'_> {
    pub(super) fn check_usage(&self) -> Result<()> {
        let checked = self.packages.iter().filter(|package| package.origin == Origin::Checked);
        for file in checked.flat_map(|package| &package.files) {
            let mut usage = Usage::of(file.tree);
            for import in &file.tree.imports {
                let name = match (import.alias, self.imported.get(import.path.text)) {
                    (Some(alias), _) => alias.text,
                    (None, Some(&Ok(package))) if self.packages[package].origin.is_users() => {
                        self.packages[package].name
                    }
                    _ if self.loader.is_standard(import.path.text) => import.local_name(),
                    _ => continue,
                };
                if !matches!(name, "_" | "." | "C") && !usage.free_names.contains(name) {
                    usage.faults.push((import.path.span, format!("`{}` is imported and not used", import.path.text)));
                }
            }
            if let Some((span, message)) = usage.faults.into_iter().min_by_key(|(span, _)| span.start) {
                return Err(Fault::invalid(span, message));
            }
        }
        Ok(())
    }
}

struct Local<'a> {
    name: Name<'a>,
    is_used: bool,
}

#[derive(Default)]
struct Usage<'a> {
    /// Innermost last.
    locals: Vec<Local<'a>>,
    block_start: usize,
    free_names: FxHashSet<&'a str>,
    /// Those of the innermost function, and the names that it jumps to.
    labels: Vec<Name<'a>>,
    jumps: FxHashSet<&'a str>,
    faults: Vec<(Span, String)>,
}

impl<'a> Usage<'a> {
    fn of(file: &File<'a>) -> Self {
        let mut usage = Self::default();
        for declaration in &file.declarations {
            usage.declaration(declaration);
            // The package's own names need not be used.
            usage.locals.clear();
        }
        for function in &file.functions {
            usage.fields(function.receiver.iter().chain(&function.type_parameters));
            let receiver = function.receiver.as_ref();
            usage.function(receiver, &function.signature, function.body.as_ref(), function.span);
        }
        usage
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.block_start, self.locals.len());
        walk(self);
        for Local { name, .. } in self.locals.drain(self.block_start..).filter(|local| !local.is_used) {
            self.faults.push((name.span, format!("`{}` is declared and not used", name.text)));
        }
        self.block_start = outer;
    }

    fn declare(&mut self, name: Name<'a>, is_used: bool) {
        if name.text != "_" {
            self.locals.push(Local { name, is_used });
        }
    }

    fn function(
        &mut self,
        receiver: Option<&Fields<'a>>,
        signature: &Signature<'a>,
        body: Option<&Block<'a>>,
        span: Span,
    ) {
        let parameters = signature.parameters.iter().chain(&signature.results);
        self.fields(parameters.clone());
        let Some(body) = body else { return };
        let outer_labels = std::mem::take(&mut self.labels);
        let outer_jumps = std::mem::take(&mut self.jumps);
        self.scoped(|usage| {
            parameters.chain(receiver).flat_map(|group| &group.names).for_each(|name| usage.declare(*name, true));
            usage.statements(body);
        });
        for label in self.labels.iter().filter(|label| label.text != "_" && !self.jumps.contains(label.text)) {
            self.faults.push((label.span, format!("the label `{}` is not used", label.text)));
        }
        self.labels = outer_labels;
        self.jumps = outer_jumps;
        if !signature.results.is_empty() && !terminates(body) {
            self.faults.push((Span { start: span.end - 1, ..span }, "a `return` is missing".to_owned()));
        }
    }

    fn fields<'t>(&mut self, groups: impl IntoIterator<Item = &'t Fields<'a>>)
    where
        'a: 't,
    {
        groups.into_iter().for_each(|group| self.expression(&group.ty));
    }

    fn declaration(&mut self, declaration: &Declaration<'a>) {
        let (lines, are_constants) = match declaration {
            Declaration::Constants(group) => (&group[..], true),
            Declaration::Variables(line) => (std::slice::from_ref(line), false),
            Declaration::Type(declaration) => {
                self.declare(declaration.name, true);
                self.fields(&declaration.parameters);
                return self.expression(&declaration.definition);
            }
        };
        for line in lines {
            self.expressions(line.ty.iter().chain(&line.values));
            line.names.iter().for_each(|name| self.declare(*name, are_constants));
        }
    }

    fn assignment(&mut self, assignment: &Assignment<'a>) {
        self.expressions(&assignment.values);
        for target in &assignment.targets {
            let is_new = |name: Name| self.locals[self.block_start..].iter().all(|local| local.name.text != name.text);
            match target.as_name() {
                Some(name) if assignment.defines && is_new(name) => self.declare(name, false),
                Some(_) => {}
                None => self.expression(target),
            }
        }
    }

    fn block(&mut self, block: &Block<'a>) {
        self.scoped(|usage| usage.statements(block));
    }

    fn statements<'t>(&mut self, statements: impl IntoIterator<Item = &'t Stmt<'a>>)
    where
        'a: 't,
    {
        statements.into_iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt<'a>) {
        match &*statement.kind {
            StmtKind::Declare(declarations) => declarations.iter().for_each(|one| self.declaration(one)),
            StmtKind::Expr(expr) => self.expression(expr),
            StmtKind::Send(channel, value) => self.expressions([channel, value]),
            StmtKind::Assign(assignment) => self.assignment(assignment),
            StmtKind::Update(target, _, amount) => self.expressions(amount.iter().chain([target])),
            StmtKind::Go(call) | StmtKind::Defer(call) => self.call(call),
            StmtKind::Return(values) => self.expressions(values),
            StmtKind::Break(label) | StmtKind::Continue(label) => self.jumps.extend(label.map(|label| label.text)),
            StmtKind::Goto(label) => self.jumps.extend([label.text]),
            StmtKind::Fallthrough => {}
            StmtKind::Labelled(label, inner) => {
                self.labels.push(*label);
                self.statement(inner);
            }
            StmtKind::Block(block) => self.block(block),
            StmtKind::If(branches, otherwise) => self.scoped(|usage| {
                for branch in branches {
                    usage.statements(&branch.init);
                    usage.expression(&branch.condition);
                    usage.block(&branch.body);
                }
                usage.block(otherwise);
            }),
            StmtKind::For(parts) => self.scoped(|usage| {
                usage.statements(parts.init.iter().chain(&parts.post));
                usage.expressions(&parts.condition);
                usage.block(&parts.body);
            }),
            StmtKind::Range(clause, body) => self.scoped(|usage| {
                usage.assignment(clause);
                usage.block(body);
            }),
            StmtKind::Switch { init, tag, clauses } => self.scoped(|usage| {
                usage.statements(init);
                usage.expressions(tag.iter().chain(clauses.iter().flat_map(|clause| clause.case.iter().flatten())));
                clauses.iter().for_each(|clause| usage.block(&clause.body));
            }),
            StmtKind::TypeSwitch { init, name, subject, clauses } => self.scoped(|usage| {
                usage.statements(init);
                usage.expressions(clauses.iter().flat_map(|clause| clause.case.iter().flatten()).chain([subject]));
                name.iter().for_each(|name| usage.declare(*name, false));
                clauses.iter().for_each(|clause| usage.block(&clause.body));
            }),
            StmtKind::Select(clauses) => {
                for clause in clauses {
                    self.scoped(|usage| usage.statements(clause.case.iter().chain(&clause.body)));
                }
            }
        }
    }

    fn call(&mut self, call: &Call<'a>) {
        self.expressions(call.arguments.iter().chain([&call.callee]));
    }

    fn expressions<'t>(&mut self, expressions: impl IntoIterator<Item = &'t Expr<'a>>)
    where
        'a: 't,
    {
        expressions.into_iter().for_each(|expr| self.expression(expr));
    }

    fn expression(&mut self, expr: &Expr<'a>) {
        use ExprKind::*;
        match &*expr.kind {
            Name(text) => match self.locals.iter_mut().rfind(|local| local.name.text == *text) {
                Some(local) => local.is_used = true,
                None => self.free_names.extend([*text]),
            },
            Number(_) | Rune(_) | String(_) => {}
            Composite(ty, elements) => {
                self.expressions(ty);
                self.expressions(elements.iter().flat_map(|element| element.key.iter().chain([&element.value])));
            }
            Function(signature, body) => self.function(None, signature, Some(body), expr.span),
            Selector(inner, _) | Unary(_, inner) | SliceType(inner) | ChannelType(_, inner) => self.expression(inner),
            Index(first, second) | MapType(first, second) => self.expressions([first, second]),
            Instance(generic, arguments) => self.expressions(arguments.iter().chain([generic])),
            Slice(subject, bounds) => self.expressions(bounds.iter().flatten().chain([subject])),
            Assertion(inner, other) | ArrayType(other, inner) => self.expressions(other.iter().chain([inner])),
            Call(call) => self.call(call),
            Chain(first, rest) => self.expressions(rest.iter().map(|(_, operand)| operand).chain([first])),
            FunctionType(signature) => self.function(None, signature, None, expr.span),
            StructType(groups) => self.fields(groups.iter().map(|(group, _)| group)),
            InterfaceType(groups) => self.fields(groups),
            Union(terms) => self.expressions(terms),
            Underlying(ty) => self.expressions(std::slice::from_ref(ty)),
        }
    }
}
