//! What must be true of a command before it is translated.

use smallscope_core::Diagnostic;

use super::Halt;
use crate::model::{Command, ExprId, Model};

/// Whether the command's instances are traces.
pub fn is_temporal(model: &Model, command: &Command) -> bool {
    model.has_mutable_declarations() || model.reachable_from(command).iter().any(|&id| model[id].op.is_temporal())
}

/// Refuses a command that reaches recursion without `unrolls`, or whose `steps` make no sense.
pub fn admit(model: &Model, command: &Command, unrolls: Option<u32>) -> Result<(), Halt> {
    let invalid = |message: &str| Err(Halt::Invalid(Diagnostic::new(command.span, message)));
    let is_temporal = is_temporal(model, command);
    match command.scope.steps {
        Some(_) if !is_temporal => return invalid("`steps` applies only to temporal models"),
        Some((least, most)) if least > most || most == 0 => return invalid("this range of `steps` is empty"),
        _ => {}
    }
    // A `run` has an instance if its first scope has one. A `check` needs them all, which `verbs` tries one by one.
    if command.is_check && command.scope.grows() {
        let message = "a `check` with a growing scope can only be run; here it needs a fixed one";
        return Err(Halt::Unsupported(Diagnostic::new(command.span, message)));
    }
    let Some(call) =
        (is_temporal || unrolls.is_none()).then(|| recursive_call(model, &model.reachable_from(command))).flatten()
    else {
        return Ok(());
    };
    if unrolls.is_some() {
        return Err(Halt::Unsupported(Diagnostic::new(
            model[call].span,
            "recursion is not supported in temporal models",
        )));
    }
    let error = Diagnostic::new(model[call].span, "this call is recursive");
    Err(Halt::Invalid(error.with_help("recursion needs a limit: set `unrolls`")))
}

/// A call or a defined field that is reached again while it is being evaluated.
pub(crate) fn recursive_call(model: &Model, roots: &[ExprId]) -> Option<ExprId> {
    let mut entered = vec![false; model.exprs.len()];
    let mut left = vec![false; model.exprs.len()];
    let mut pending: Vec<(ExprId, bool)> = roots.iter().map(|&root| (root, false)).collect();
    let mut calls = Vec::new();
    while let Some((id, is_leaving)) = pending.pop() {
        let definition = model.definition(model[id].op);
        if is_leaving {
            left[id.index()] = true;
            calls.pop_if(|call| *call == id);
        } else if !std::mem::replace(&mut entered[id.index()], true) {
            calls.extend(definition.map(|_| id));
            pending.push((id, true));
            pending.extend(model[id].operands.iter().copied().chain(definition).map(|next| (next, false)));
        } else if !left[id.index()] {
            return calls.pop();
        }
    }
    None
}
