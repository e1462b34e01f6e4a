//! The names that a repair may add to a module.

use smallscope_alloy::Model;
use smallscope_alloy::model::{ExprId, FunctionId, MarkId, Module, Op, SigId};
use smallscope_core::FileId;

use crate::paragraphs::is_oracle;
use crate::problem::{all_marks, is_implicit, marks_under};
use crate::{Options, Strategy};

pub(crate) struct Ingredients {
    /// Signatures and fields.
    pub declared: Vec<Op>,
    pub callable: Vec<Op>,
}

impl Ingredients {
    /// No call may reach one of the `open` marks, so that no repair can be recursive.
    pub fn of(model: &Model, module: &Module, open: &[MarkId], options: &Options) -> Self {
        Self {
            declared: declared(model, module, options.strategy),
            callable: callable(model, module, open, &options.oracle),
        }
    }
}

/// Those of the module itself and, except for BeAFix, of the user's modules that it opens.
fn declared(model: &Model, module: &Module, strategy: Strategy) -> Vec<Op> {
    let is_offered = |sig: SigId, is_private: bool| {
        let sig = &model[sig];
        let is_near = sig.span.file == module.file || strategy == Strategy::Best;
        let is_written = model.module_in(sig.span.file).is_some() && !sig.is_meta;
        is_near && is_written && !sig.qualifiers.test_only && module.sees(&sig.path, is_private)
    };
    let sigs = model
        .declared_sigs()
        .filter(|&sig| is_offered(sig, model[sig].qualifiers.private) || module.parameter(sig).is_some());
    let fields = model.field_ids().filter(|&field| is_offered(model[field].sig, model[field].private));
    sigs.map(Op::Sig).chain(fields.map(Op::Field)).collect()
}

/// Functions of opened files, and those that a fact or a marked expression already calls.
fn callable(model: &Model, module: &Module, open: &[MarkId], oracle: &[String]) -> Vec<Op> {
    let marks = all_marks(model);
    // What the user has marked is in doubt, and so is nothing to build on.
    let is_in_doubt = |mark: &MarkId| open.contains(mark) || !is_implicit(model, *mark);
    let is_marked = |body: ExprId| marks_under(model, [body]).iter().any(is_in_doubt);
    let holds_mark = |name: &String| marks.iter().any(|&mark| model[mark].paragraph == *name);
    let marked = model.functions.iter().filter(|function| holds_mark(&function.name)).map(|function| function.body);
    let reached = model.reachable(model.facts.iter().map(|fact| fact.body).chain(marked));
    let is_named = |id: FunctionId| is_oracle(model, oracle, &model[id].name, model[id].span);
    let calls = (0..model.functions.len()).map(FunctionId::from_index).filter(|&id| {
        let function = &model[id];
        let is_offered = if function.span.file == module.file {
            reached.iter().any(|&each| model[each].op == Op::Call(id))
        } else {
            is_opened(model, module, function.span.file)
        };
        let calls_oracle = |each: &ExprId| matches!(model[*each].op, Op::Call(called) if is_named(called));
        is_offered
            && module.sees(&function.path, function.private)
            && !is_named(id)
            && !is_marked(function.body)
            && !model.reachable([function.body]).iter().any(calls_oracle)
    });
    calls.map(Op::Call).collect()
}

/// Every module opens `util/integer` unasked, and most have no use for it.
fn is_opened(model: &Model, module: &Module, file: FileId) -> bool {
    let name = model.sources[file].name.trim_end_matches(".als");
    module.syntax.opens.iter().any(|open| name.ends_with(&open.path.text)) && !name.contains("util/integer")
}
