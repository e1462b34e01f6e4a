//! Terminating statements, as the language's specification defines them.

use crate::syntax::ast::{Block, ExprKind, Stmt, StmtKind};

/// Whether control cannot run past the end of a block.
pub(super) fn terminates(block: &Block) -> bool {
    let is_empty = |statement: &Stmt| matches!(&*statement.kind, StmtKind::Block(inner) if inner.is_empty());
    block.iter().rfind(|statement| !is_empty(statement)).is_some_and(|last| is_terminating(last, None))
}

fn is_terminating(statement: &Stmt, label: Option<&str>) -> bool {
    let stays = |body: &Block| !body.iter().any(|inner| breaks(inner, label, true));
    match &*statement.kind {
        StmtKind::Return(_) | StmtKind::Goto(_) | StmtKind::Fallthrough => true,
        StmtKind::Expr(expr) => {
            matches!(&*expr.kind, ExprKind::Call(call) if matches!(*call.callee.kind, ExprKind::Name("panic")))
        }
        StmtKind::Labelled(name, inner) => is_terminating(inner, Some(name.text)),
        StmtKind::Block(block) => terminates(block),
        StmtKind::If(branches, otherwise) => {
            branches.iter().all(|branch| terminates(&branch.body)) && terminates(otherwise)
        }
        StmtKind::For(parts) => parts.condition.is_none() && stays(&parts.body),
        StmtKind::Switch { clauses, .. } | StmtKind::TypeSwitch { clauses, .. } => {
            clauses.iter().any(|clause| clause.case.is_none())
                && clauses.iter().all(|clause| terminates(&clause.body) && stays(&clause.body))
        }
        StmtKind::Select(clauses) => clauses.iter().all(|clause| terminates(&clause.body) && stays(&clause.body)),
        _ => false,
    }
}

/// Whether a statement has a `break` out of the one with `label`. `is_nearest` if one without a label would do.
fn breaks(statement: &Stmt, label: Option<&str>, is_nearest: bool) -> bool {
    let within = |block: &Block, is_nearest| block.iter().any(|inner| breaks(inner, label, is_nearest));
    match &*statement.kind {
        StmtKind::Break(None) => is_nearest,
        StmtKind::Break(Some(name)) => label == Some(name.text),
        StmtKind::Labelled(_, inner) => breaks(inner, label, is_nearest),
        StmtKind::Block(block) => within(block, is_nearest),
        StmtKind::If(branches, otherwise) => {
            branches.iter().any(|branch| within(&branch.body, is_nearest)) || within(otherwise, is_nearest)
        }
        StmtKind::For(parts) => within(&parts.body, false),
        StmtKind::Range(_, body) => within(body, false),
        StmtKind::Switch { clauses, .. } | StmtKind::TypeSwitch { clauses, .. } => {
            clauses.iter().any(|clause| within(&clause.body, false))
        }
        StmtKind::Select(clauses) => clauses.iter().any(|clause| within(&clause.body, false)),
        _ => false,
    }
}
