//! What an answer must leave as it is: the meaning of names, the teacher's commands and signatures, and given helpers.

use std::collections::BTreeSet;

use smallscope_alloy::model::{ExprId, Formula, FunctionId, Op};
use smallscope_core::Span;
use smallscope_jobs::Report;

use super::prints::{Prints, heading, terms};
use super::reading::Reading;
use crate::attempt::Attempt;
use crate::layout::Site;
use crate::names::{self, Use};
use crate::parts::Access;
use crate::{Refusable, refusal};

const FROZEN: &str = "the signatures and facts of this exercise must stay as they are";

pub(crate) fn guard(attempt: &Attempt<'_>) -> Refusable<()> {
    let given = &Reading::of(&attempt.as_given())?;
    let answer = &Reading::of(attempt)?;
    names::check(attempt, &uses(given), &uses(answer))?;
    keep_commands(attempt, given, answer)?;
    keep_assertions(attempt, given, answer)?;
    keep_declarations(attempt, given, answer)?;
    keep_helpers(attempt, given, answer)
}

/// At a span of the answer, or at the start if that is in none of its files.
pub(super) fn refusal_at(attempt: &Attempt<'_>, answer: &Reading, span: Option<Span>, cause: &str) -> Box<Report> {
    match span.and_then(|span| answer.layout.site(span)) {
        Some(site) => attempt.refusal_at(site, cause),
        None => refusal(attempt.exercise.name(), 1, cause),
    }
}

/// A file that only has `//SECRET` cannot say what is locked, so there the signatures and facts are.
fn is_frozen(attempt: &Attempt<'_>, reading: &Reading, span: Span) -> bool {
    let source = reading.layout.site(span).map(|site| &attempt.exercise.sources[site.sheet]);
    source.is_some_and(|source| !source.secrets.is_empty() && !source.sheet.has(Access::Marker))
}

/// Whether the starter leaves some fact or declaration to the student.
pub(super) fn has_open_constraint(attempt: &Attempt<'_>, given: &Reading) -> bool {
    let is_open = |span: Span| given.layout.is_open(span) && !is_frozen(attempt, given, span);
    let is_open_fact = |fact: &Formula| {
        let mut reached = given.model.reachable([fact.body]).into_iter().map(|id| &given.model[id]);
        let calls_student = reached.any(|expr| matches!(expr.op, Op::Call(called) if given.is_students(called)));
        calls_student || is_blank(given, fact.body) && given.layout.is_open(given.model[fact.body].span)
    };
    let mut written = given.modules().flat_map(|module| {
        let fields = module.sigs.iter().flat_map(|sig| &sig.fields).map(|field| field.bound.span);
        let sigs =
            module.sigs.iter().map(|sig| sig.fact.as_ref().map_or(sig.name.span, |fact| fact.span.to(sig.name.span)));
        module.facts.iter().map(|fact| fact.body.span).chain(fields).chain(sigs)
    });
    written.any(is_open) || given.model.facts.iter().any(is_open_fact)
}

fn uses(reading: &Reading) -> Vec<Use> {
    let model = &reading.model;
    let functions = model.functions.iter().filter(|function| reading.layout.site(function.span).is_some());
    let parts = functions.flat_map(|each| each.declarations.1.iter().copied().chain(each.result).chain([each.body]));
    let formulas = model.facts.iter().chain(&model.assertions).map(|formula| formula.body);
    let others = parts.chain(formulas).chain(model.fields.iter().map(|field| field.bound));
    let commands = model.commands.iter().map(|command| (command.goal, reading.is_goal(command)));

    // Each expression, whether a goal has it, and the open site whose macro produced it. The goals come first.
    let mut pending: Vec<_> = others.map(|id| (id, false)).chain(commands).map(|(id, is)| (id, is, None)).collect();
    let mut uses = Vec::new();
    let mut seen = BTreeSet::new();
    while let Some((id, in_goal, author)) = pending.pop() {
        if !seen.insert((id, in_goal, author.is_some())) {
            continue;
        }
        let at: Option<Site> = author.or_else(|| reading.layout.site(model[id].span));
        let mut inner_author = author;
        let named = named(reading, id);
        if model[id].op == Op::Expansion {
            let body = reading.layout.site(model[model[id].operands[0]].span);
            inner_author = [at, body].into_iter().flatten().find(|site| site.is_open());
        }
        let is_yardstick = in_goal && matches!(model[id].op, Op::Call(_) | Op::Expansion);
        uses.extend(at.zip(named).map(|(at, (name, definition))| Use { name, at, definition, is_yardstick }));
        pending.extend(model[id].operands.iter().map(|&operand| (operand, in_goal, inner_author)));
    }
    uses
}

/// The name that an expression uses, and where that is defined.
fn named(reading: &Reading, id: ExprId) -> Option<(String, Option<Site>)> {
    let model = &reading.model;
    let (name, span, body) = match model[id].op {
        Op::Sig(sig) => (&model[sig].name, model[sig].span, None),
        Op::Field(field) => (&model[field].name, model[field].span, None),
        // A field's constraint has variables that nobody wrote.
        Op::Variable(variable) if model.sources.text(model[id].span) == model[variable].name => {
            (&model[variable].name, model[variable].span, None)
        }
        Op::Call(function) => {
            (&model[function].name, model[function].span, reading.syntax_of(function).map(|syntax| syntax.body.span))
        }
        Op::Expansion => {
            let mut macros = reading.modules().flat_map(|module| &module.macros);
            let found = macros.find(|each| each.body.span.contains(model[model[id].operands[0]].span))?;
            (&found.name.text, found.name.span, Some(found.body.span))
        }
        _ => return None,
    };
    Some((name.clone(), reading.layout.definition(span, body.unwrap_or(span))))
}

/// An open line after a command could go on with `for 0` or `expect 1`.
fn keep_commands(attempt: &Attempt<'_>, given: &Reading, answer: &Reading) -> Refusable<()> {
    let mut answered = answer.goals();
    for command in given.goals() {
        let is_kept = answered.next().is_some_and(|own| terms(&answer.model, own) == terms(&given.model, command));
        if let Some(site) = given.layout.site(command.span).filter(|site| !is_kept && !site.is_open()) {
            return Err(attempt.refusal_of_change(site.anchor));
        }
    }
    Ok(())
}

/// An assertion that a goal checks is the teacher's even if it was left open, unless nothing else bears on the goal.
fn keep_assertions(attempt: &Attempt<'_>, given: &Reading, answer: &Reading) -> Refusable<()> {
    let mut prints = Prints::of_text();
    for (command, own) in given.goals().zip(answer.goals()) {
        let (Some(claim), Some(answered)) = (given.claim(command), answer.claim(own)) else { continue };
        let assertions = given.modules().flat_map(|module| &module.assertions);
        let mut names =
            assertions.filter(|each| each.body.span.contains(given.model[claim].span)).flat_map(|each| &each.name);
        let Some(name) = names.find(|name| given.layout.is_open(name.span)) else { continue };
        let has_other_task =
            !students_functions(given, vec![claim], &[]).is_empty() || has_open_constraint(attempt, given);
        let is_changed = prints.print(&given.model, claim) != prints.print(&answer.model, answered);
        if is_changed && has_other_task && !is_blank(given, claim) {
            let cause = format!("a goal checks `{name}`, so it must stay as it is");
            return Err(refusal_at(attempt, answer, Some(answer.model[answered].span), &cause));
        }
    }
    Ok(())
}

fn keep_declarations(attempt: &Attempt<'_>, given: &Reading, answer: &Reading) -> Refusable<()> {
    for sig in given.model.declared_sigs() {
        let span = given.model[sig].span;
        let own = answer.sig_labelled(&given.model[sig].label());
        if own.map(|own| heading(&answer.model, own)) == Some(heading(&given.model, sig)) {
            continue;
        }
        match given.layout.site(span) {
            Some(site) if !site.is_open() => return Err(attempt.refusal_of_change(site.anchor)),
            _ if is_frozen(attempt, given, span) => {
                return Err(refusal_at(attempt, answer, own.map(|own| answer.model[own].span), FROZEN));
            }
            _ => {}
        }
    }
    let mut prints = Prints::of_text();
    let [old, new] = [given, answer].map(|Reading { model, .. }| {
        model.facts.iter().map(|fact| (prints.print(model, fact.body), fact.body)).collect::<Vec<_>>()
    });
    let lacks = |facts: &[(usize, ExprId)], print: usize| facts.iter().all(|fact| fact.0 != print);
    let must_stay = |body: ExprId| !is_blank(given, body) && is_frozen(attempt, given, given.model[body].span);
    if old.iter().any(|&(print, body)| must_stay(body) && lacks(&new, print)) {
        let changed = new.iter().find(|fact| lacks(&old, fact.0)).map(|fact| answer.model[fact.1].span);
        return Err(refusal_at(attempt, answer, changed, FROZEN));
    }
    Ok(())
}

/// Whether it is `{}`, perhaps as the fact of a signature.
pub(super) fn is_blank(reading: &Reading, id: ExprId) -> bool {
    let expr = &reading.model[id];
    match expr.op {
        Op::Bind(..) => expr.operands.last().is_some_and(|&body| is_blank(reading, body)),
        op => op == Op::And && expr.operands.is_empty(),
    }
}

/// A function that only the teacher's side of comparisons calls is part of the yardstick, even if it was left open.
fn keep_helpers(attempt: &Attempt<'_>, given: &Reading, answer: &Reading) -> Refusable<()> {
    let model = &given.model;
    let exact = given.goals().filter_map(|command| given.comparison(command)).filter(|found| found.is_exact);
    let yardsticks: Vec<ExprId> = exact.map(|found| found.teachers).collect();
    let roots = given.goals().map(|command| command.goal).chain(model.facts.iter().map(|fact| fact.body));
    let tasks = students_functions(given, roots.collect(), &yardsticks);
    let mut prints = Prints::of_meaning();
    for helper in students_functions(given, yardsticks, &[]).into_iter().filter(|helper| !tasks.contains(helper)) {
        let own = answer.namesake(given, helper).map(|own| &answer.model[own]);
        let is_kept =
            own.map(|own| prints.print(&answer.model, own.body)) == Some(prints.print(model, model[helper].body));
        let calls_task =
            students_functions(given, vec![model[helper].body], &[]).iter().any(|called| tasks.contains(called));
        if !is_kept && !calls_task && !is_blank(given, model[helper].body) {
            let cause = format!("the goals rest on `{}` as it was given, so it must stay as it is", model[helper].name);
            return Err(refusal_at(attempt, answer, own.map(|own| own.span), &cause));
        }
    }
    Ok(())
}

/// Those that the teacher's text calls, from some roots and not through the expressions to be skipped.
fn students_functions(reading: &Reading, mut pending: Vec<ExprId>, skipped: &[ExprId]) -> BTreeSet<FunctionId> {
    let mut found = BTreeSet::new();
    let mut seen = BTreeSet::from_iter(skipped.iter().copied());
    while let Some(id) = pending.pop() {
        let expr = &reading.model[id];
        if seen.insert(id) {
            pending.extend(&expr.operands);
            match expr.op {
                Op::Call(function) if reading.is_students(function) => _ = found.insert(function),
                op => pending.extend(reading.model.definition(op)),
            }
        }
    }
    found
}
