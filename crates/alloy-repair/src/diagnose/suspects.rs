//! Marks for a model that has none. Assertions, commands and the paragraphs named as the oracle never get one.

use rustc_hash::FxHashSet;
use smallscope_alloy::Model;
use smallscope_alloy::model::{ExprId, Mark, MarkId, Module, Op};
use smallscope_core::Span;

use crate::paragraphs::is_oracle;
use crate::problem::{TAR_NAME, is_shared, marks_under};

/// The functions that `roots` call, directly or not, other than through the oracle.
fn called(model: &Model, roots: impl Iterator<Item = ExprId>, oracle: &[String]) -> FxHashSet<ExprId> {
    let (mut pending, mut seen, mut bodies): (Vec<ExprId>, _, _) =
        (roots.collect(), FxHashSet::default(), FxHashSet::default());
    while let Some(id) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        pending.extend(&model[id].operands);
        if let Op::Call(function) = model[id].op
            && !is_oracle(model, oracle, &model[function].name, model[function].span)
        {
            bodies.insert(model[function].body);
            pending.push(model[function].body);
        }
    }
    bodies
}

fn directly_called(model: &Model, id: ExprId) -> FxHashSet<ExprId> {
    let own = if let Op::Call(function) = model[id].op { Some(model[function].body) } else { None };
    model[id].operands.iter().flat_map(|&operand| directly_called(model, operand)).chain(own).collect()
}

/// The model with a mark around each fact of `modules`, and around each of their predicates and functions that bears on
/// one of `commands`. In TAR's form of input, only the named suspects get one.
pub(crate) fn with_implicit_marks(model: &Model, modules: &[Module], commands: &[usize], oracle: &[String]) -> Model {
    let may_change = |name: &str, place: Span| {
        let is_at_hand = modules.iter().any(|module| module.file == place.file && !is_shared(model, module));
        is_at_hand && !is_oracle(model, oracle, name, place)
    };
    let facts = || model.facts.iter().filter(|fact| may_change(&fact.name, model[fact.body].span));
    let goals = || commands.iter().map(|&command| model.commands[command].goal);
    let blank = |body: ExprId, paragraph: &String| {
        let span = model[body].span;
        Mark {
            header: Span { end: span.start, ..span },
            body,
            scope: Vec::new(),
            paragraph: paragraph.clone(),
            in_sig: None,
        }
    };
    let named = model
        .functions
        .iter()
        .find(|function| function.name == TAR_NAME)
        .map(|function| directly_called(model, function.body));
    let mut marks = Vec::new();
    for fact in facts().filter(|_| named.is_none()) {
        match (model[fact.body].op, &model[fact.body].operands[..]) {
            _ if !fact.invariant => marks.push(blank(fact.body, &fact.name)),
            (Op::Bind(_, this), &[owner, body]) => {
                let in_sig = if let Op::Sig(sig) = model[owner].op { Some(sig) } else { None };
                let is_repeated = facts().filter(|other| model[other.body].span == model[fact.body].span).count() > 1;
                marks.extend((!is_repeated).then(|| Mark {
                    scope: model[this][0].variables.clone(),
                    in_sig,
                    ..blank(body, &fact.name)
                }));
            }
            _ => {}
        }
    }
    let called = named.unwrap_or_else(|| called(model, facts().map(|fact| fact.body).chain(goals()), oracle));
    let functions = || model.functions.iter().filter(|each| may_change(&each.name, each.span));
    // A predicate that is only ever run is a test, unless there is nothing else to blame.
    let is_last_resort = marks.is_empty() && !functions().any(|function| called.contains(&function.body));
    let run = if is_last_resort { model.reachable(goals()) } else { Vec::new() };
    for function in functions().filter(|function| called.contains(&function.body) || run.contains(&function.body)) {
        marks.push(Mark { scope: function.parameters.clone(), ..blank(function.body, &function.name) });
    }
    let mut marked = model.clone();
    for mark in marks {
        // The mark takes the body's id, so that all that refers to the body reaches the mark.
        let body = mark.body;
        let id = MarkId::from_index(marked.marks.len());
        marked.marks.push(mark);
        let moved = marked.push(Op::Mark(id), &[body], model[body].ty.clone(), model[body].span);
        marked.exprs.swap(body.index(), moved.index());
        crate::problem::set_body(&mut marked, id, moved);
    }
    marked
}

/// In `{#m#() a b}` only `a` is marked, though the writer usually means both. `None` if the model has no such mark.
pub(crate) fn with_marks_to_their_braces(model: &Model) -> Option<Model> {
    let mut widened = None;
    for (index, block) in model.exprs.iter().enumerate().filter(|(_, expr)| expr.op == Op::And) {
        let [first, ref rest @ ..] = block.operands[..] else { continue };
        let (Op::Mark(mark), Some(&last)) = (model[first].op, rest.last()) else { continue };
        let opening =
            model.sources[block.span.file].text.get(block.span.start as usize..model[mark].header.start as usize);
        if opening.is_none_or(|text| text.trim() != "{") || !marks_under(model, rest.iter().copied()).is_empty() {
            continue;
        }
        let widened = widened.get_or_insert_with(|| model.clone());
        let span = Span { end: model[last].span.end, ..model[model[mark].body].span };
        let body = widened.push(Op::And, &[&[model[mark].body], rest].concat(), block.ty.clone(), span);
        widened.exprs[index].op = Op::Mark(mark);
        widened.exprs[index].operands = [body].into_iter().collect();
        crate::problem::set_body(widened, mark, body);
    }
    widened
}
