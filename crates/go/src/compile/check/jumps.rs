//! Labels, and where `goto`, `break`, `continue`, `fallthrough` and `return` lead.

use rustc_hash::FxHashMap;
use smallscope_core::Span;

use super::Checker;
use super::names::Binding;
use super::statement::add;
use crate::compile::tree::{Block, ExprKind, LabelId, StmtKind, Target};
use crate::fault::{Fault, Result};
use crate::syntax::ast::{self, Declaration, Name};

/// Those of one function.
#[derive(Default)]
pub(super) struct Jumps<'a> {
    returns: Option<LabelId>,
    /// Of the statements around the code, innermost last.
    exits: Vec<Exit<'a>>,
    /// Likewise.
    blocks: Vec<OpenBlock<'a>>,
    labels: FxHashMap<&'a str, Label>,
}

#[derive(Clone, Copy)]
pub(super) struct Exit<'a> {
    pub name: Option<&'a str>,
    pub end: LabelId,
    pub next_round: Option<LabelId>,
    /// With the span of the one statement that may be a `fallthrough`.
    pub next_clause: Option<(Span, LabelId)>,
}

struct OpenBlock<'a> {
    statements: &'a [ast::Stmt<'a>],
    /// The index of the one being checked.
    current: usize,
}

#[derive(Clone, Copy)]
struct Label {
    id: LabelId,
    /// How many blocks are around its own, its index in that, and the span of its statement.
    depth: usize,
    index: usize,
    statement: Span,
}

impl Jumps<'_> {
    pub fn returning_to(label: LabelId) -> Self {
        Self { returns: Some(label), ..Self::default() }
    }

    pub fn close_block(&mut self) {
        self.blocks.pop();
    }
}

/// The labels of a statement, and the statement without them.
pub(super) fn unlabelled<'a>(mut statement: &'a ast::Stmt<'a>) -> (Vec<Name<'a>>, &'a ast::Stmt<'a>) {
    let mut names = Vec::new();
    while let ast::StmtKind::Labelled(name, inner) = &*statement.kind {
        names.extend((name.text != "_").then_some(*name));
        statement = inner;
    }
    (names, statement)
}

fn declares_variable(statement: &ast::Stmt) -> bool {
    match &*unlabelled(statement).1.kind {
        ast::StmtKind::Declare(all) => all.iter().any(|one| matches!(one, Declaration::Variables(_))),
        ast::StmtKind::Assign(assignment) => assignment.defines,
        _ => false,
    }
}

impl<'a> Checker<'a> {
    /// Enters a block. A `goto` may come before its label.
    #[inline(never)]
    pub(super) fn open_labels(&mut self, statements: &'a [ast::Stmt<'a>]) -> Result<()> {
        let depth = self.scope.function.jumps.blocks.len();
        for (index, statement) in statements.iter().enumerate() {
            for name in unlabelled(statement).0 {
                let label = Label { id: self.scope.label(), depth, index, statement: statement.span };
                if self.scope.function.jumps.labels.insert(name.text, label).is_some() {
                    return Err(Fault::invalid(name.span, format!("the label `{}` is declared twice", name.text)));
                }
            }
        }
        self.scope.function.jumps.blocks.push(OpenBlock { statements, current: 0 });
        Ok(())
    }

    /// Places the labels of the statement at an index. Gives it without them, and the one that names it.
    #[inline(never)]
    pub(super) fn pass_labels(
        &mut self,
        index: usize,
        written: &'a ast::Stmt<'a>,
        out: &mut Block,
    ) -> (&'a ast::Stmt<'a>, Option<&'a str>) {
        let jumps = &mut self.scope.function.jumps;
        jumps.blocks.last_mut().into_iter().for_each(|block| block.current = index);
        let (names, statement) = unlabelled(written);
        for name in &names {
            add(out, StmtKind::Label(jumps.labels[name.text].id), written.span);
        }
        (statement, names.last().map(|name| name.text))
    }

    /// Adds the body of a loop or of a clause, in the scope that is open.
    pub(super) fn add_body(
        &mut self,
        exit: Exit<'a>,
        body: &'a [ast::Stmt<'a>],
        span: Span,
        out: &mut Block,
    ) -> Result<()> {
        self.scope.function.jumps.exits.push(exit);
        let block = self.statement_list(body);
        self.scope.function.jumps.exits.pop();
        add(out, StmtKind::Block(block?), span);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn jump(&self, statement: &ast::Stmt<'a>) -> Result<LabelId> {
        let exits = || self.scope.function.jumps.exits.iter().rev();
        let named =
            |name: Option<Name<'a>>| exits().filter(move |exit| name.is_none_or(|name| exit.name == Some(name.text)));
        let (keyword, target) = match *statement.kind {
            ast::StmtKind::Goto(name) => return self.goto(name),
            ast::StmtKind::Break(name) => ("break", named(name).next().map(|exit| exit.end)),
            ast::StmtKind::Continue(name) => ("continue", named(name).find_map(|exit| exit.next_round)),
            ast::StmtKind::Fallthrough => {
                let next = exits().next().and_then(|exit| exit.next_clause);
                ("fallthrough", next.filter(|(last, _)| *last == statement.span).map(|(_, label)| label))
            }
            _ => return Err(Fault::invalid(statement.span, "this statement cannot stand here")),
        };
        target.ok_or_else(|| Fault::invalid(statement.span, format!("this `{keyword}` has nowhere to go")))
    }

    fn goto(&self, name: Name<'a>) -> Result<LabelId> {
        let Jumps { blocks, labels, .. } = &self.scope.function.jumps;
        let in_open_block = |label: &Label| {
            let block = blocks.get(label.depth)?;
            (block.statements.get(label.index)?.span == label.statement).then_some((*label, block))
        };
        let Some((label, block)) = labels.get(name.text).and_then(in_open_block) else {
            return Err(Fault::invalid(
                name.span,
                format!("there is no label `{}` in this block or around it", name.text),
            ));
        };
        if block.statements.get(block.current + 1..label.index).unwrap_or_default().iter().any(declares_variable) {
            return Err(Fault::invalid(name.span, "this `goto` jumps over the declaration of a variable"));
        }
        Ok(label.id)
    }

    #[inline(never)]
    pub(super) fn return_statement(&mut self, written: &'a [ast::Expr<'a>], span: Span, out: &mut Block) -> Result<()> {
        let results = self.scope.function.results.clone();
        let is_in_scope = |&(name, result): &(Option<&str>, _)| {
            let binding = name.and_then(|name| self.scope.names.get(name));
            name == Some("_") || matches!(binding, Some(Binding::Variable(variable)) if *variable == result)
        };
        if written.is_empty() && !results.iter().all(is_in_scope) {
            return Err(Fault::invalid(span, "this `return` needs values, as the results are unnamed or shadowed"));
        }
        if !written.is_empty() {
            let mut values = self.value_list(written)?;
            if values.list.len() != results.len() {
                return Err(Fault::invalid(
                    span,
                    format!("expected {} values, found {}", results.len(), values.list.len()),
                ));
            }
            let places: Vec<_> =
                results.iter().map(|(_, result)| self.scope.read(*result, Span { end: span.start, ..span })).collect();
            values.list = self.assign_all(values.list, &places.iter().map(|place| place.ty).collect::<Vec<_>>())?;
            let targets =
                places.into_iter().zip(&values.list).map(|(place, value)| match (&*place.kind, &*value.kind) {
                    // Go writes nothing then, so nothing can race with a reader.
                    (ExprKind::Variable(result), ExprKind::Variable(returned)) if result == returned => Target::Blank,
                    _ => Target::Place(place),
                });
            add(out, StmtKind::Assign(targets.collect(), values), span);
        }
        self.scope.function.jumps.returns.into_iter().for_each(|end| add(out, StmtKind::Jump(end), span));
        Ok(())
    }
}
