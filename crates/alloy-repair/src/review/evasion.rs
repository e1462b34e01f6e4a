//! Changes that get round a check: they say again what it asserts, or change what it asserts.
//!
//! These look at the commands, but only to refuse a candidate. Nothing that they see goes into one.

use smallscope_alloy::model::{ExprId, FunctionId, Op};
use smallscope_alloy::{Halt, Model};
use smallscope_alloy_syntax::ast::{Binary, Binder, Quantifier, Unary};

use crate::Kind;
use crate::cost::mixes_types;
use crate::edits::Operator;
use crate::oracle::{Focus, Latitude};
use crate::problem::{Problem, is_implicit, marks_under, shapes_instances};
use crate::terms::{Operands, Term, Terms};

const POLLS_FOR_ENTAILMENT: u64 = 1000;

pub(crate) fn mixed_types(focus: &Focus<'_>, candidate: Term) -> Option<String> {
    let count =
        |term: Term| focus.terms.parts(term).into_iter().filter(|&part| mixes_types(&focus.terms, part)).count();
    (count(candidate) > count(focus.original)).then(|| "it puts unrelated signatures in one column".to_owned())
}

/// Why a candidate that passes has only got round the failing checks.
pub(crate) fn evasion(
    focus: &mut Focus<'_>,
    candidate: Term,
    operators: &[Operator],
    failing: &[usize],
) -> Result<Option<String>, Halt> {
    let problem = focus.problem;
    let given = problem.given;
    let Some(&check) = failing.iter().find(|&&command| given.commands[command].is_check) else { return Ok(None) };
    let label = &given.commands[check].label;
    if is_conclusion(focus, failing) {
        let name = &given[focus.mark].paragraph;
        return Ok(Some(format!("it changes `{name}`, which is what `{label}` is about")));
    }
    if let Some(name) = outgrows_result(focus, candidate) {
        return Ok(Some(format!("it lets `{name}` return what its declaration does not allow")));
    }
    // To be equal to an oracle is the aim, and an edit keeps what the user meant to say.
    if !problem.options.oracle.is_empty() || Kind::of(operators) == Kind::Edit {
        return Ok(None);
    }
    let Some(new) = new_statements(&mut focus.terms, candidate) else { return Ok(None) };
    if focus.share_kept(candidate)?.is_some_and(|share| share < 1.0) {
        return Ok(None);
    }
    let mark = focus.mark;
    let mut model = focus.install(new).clone();
    model.facts.retain(|fact| is_declaration(given, fact.body) || marks_under(given, [fact.body]).contains(&mark));
    Ok(holds(problem, &model, failing)?.then(|| format!("it only says again what `{label}` asserts")))
}

/// The function whose body the mark is, if only the candidate's type leaves the declared one. Alloy does not enforce that.
fn outgrows_result<'a>(focus: &Focus<'a>, candidate: Term) -> Option<&'a str> {
    let given = focus.problem.given;
    let function = given.functions.iter().find(|function| given[function.body].op == Op::Mark(focus.mark))?;
    let declared = &given[function.result?].ty;
    let fits = |term: Term| focus.terms.type_of(term).is_within(given, declared);
    (fits(focus.original) && !fits(candidate)).then_some(&function.name)
}

/// Whether a model's declarations make the failing checks hold without any fact.
pub(crate) fn is_declared(problem: &Problem<'_>, repaired: &Model, failing: &[usize]) -> Result<bool, Halt> {
    let mut model = repaired.clone();
    model.facts.retain(|fact| is_declaration(repaired, fact.body));
    holds(problem, &model, failing)
}

/// Whether a fact comes from a field's declaration or from the library.
fn is_declaration(model: &Model, body: ExprId) -> bool {
    let span = model[body].span;
    model.module_in(span.file).is_none() || model.fields.iter().any(|field| field.span == span)
}

/// Whether there are failing checks, and the model is soon shown to pass them.
fn holds(problem: &Problem<'_>, model: &Model, failing: &[usize]) -> Result<bool, Halt> {
    let budget = problem.budget.at_most(POLLS_FOR_ENTAILMENT);
    let mut checks =
        failing.iter().map(|&command| &model.commands[command]).filter(|command| command.is_check).peekable();
    let holds = checks.peek().is_some() && checks.all(|check| matches!(problem.solve(model, check, &budget), Ok(None)));
    problem.budget.poll()?;
    Ok(holds)
}

/// The candidate without the user's conjuncts, unless what is left still has a formula of the user's.
fn new_statements(terms: &mut Terms, term: Term) -> Option<Term> {
    if terms.is_written(term) {
        return (!terms.is_formula(term)).then_some(term);
    }
    let op = terms[term].op;
    let mut operands = Operands::from_slice(terms.written_operands(term));
    if op == Op::And {
        operands.retain(|member| !terms.is_written(*member));
    }
    if !terms.is_formula(term) || operands.is_empty() {
        return (op != Op::And).then_some(term);
    }
    let operands: Operands =
        operands.into_iter().map(|operand| new_statements(terms, operand)).collect::<Option<_>>()?;
    terms.make(op, &operands)
}

/// Whether the mark is a predicate that nobody has marked, and that serves only to state what a failing check concludes.
pub(crate) fn is_conclusion(focus: &Focus<'_>, failing: &[usize]) -> bool {
    let given = focus.problem.given;
    if !is_implicit(given, focus.mark)
        || focus.latitude() == Latitude::Specified
        || !focus.problem.options.oracle.is_empty()
        || shapes_instances(given, focus.mark)
    {
        return false;
    }
    // A `run` that fails may show that the predicate asks too much.
    let runs = failing.iter().map(|&command| &given.commands[command]).filter(|command| !command.is_check);
    if marks_under(given, runs.map(|run| run.goal)).contains(&focus.mark) {
        return false;
    }
    let mut reached = Vec::new();
    for check in failing.iter().map(|&command| &given.commands[command]).filter(|command| command.is_check) {
        add_calls(given, given[check.goal].operands[0], 0, &mut reached);
    }
    reached.iter().any(|&(function, is_claimed)| is_claimed && given[given[function].body].op == Op::Mark(focus.mark))
}

/// Adds the predicates that an assertion calls, each with whether it claims them to hold. It does so outside all `premises`,
/// and again in the premise of a premise, such as the condition of a fairness assumption.
fn add_calls(model: &Model, id: ExprId, premises: usize, reached: &mut Vec<(FunctionId, bool)>) {
    let operands = &model[id].operands;
    let is_claimed = premises.is_multiple_of(2);
    let within: &[ExprId] = match model[id].op {
        Op::And | Op::Mark(_) | Op::Expansion => operands,
        Op::Binary(Binary::Implies) => {
            add_calls(model, operands[0], premises + 1, reached);
            &operands[1..]
        }
        Op::Unary(Unary::Temporal(_)) | Op::Let(_) | Op::Bind(Binder::Quantifier(Quantifier::All), _) => {
            &operands[operands.len() - 1..]
        }
        // To conclude that some operation can be taken is to test that operation, and not to define the claim by it.
        Op::Or if premises > 0 => operands,
        Op::Bind(Binder::Quantifier(Quantifier::Some), _) if premises > 0 => &operands[operands.len() - 1..],
        Op::Call(function) if !reached.contains(&(function, is_claimed)) => {
            reached.push((function, is_claimed));
            std::slice::from_ref(&model[function].body)
        }
        _ => &[],
    };
    within.iter().for_each(|&each| add_calls(model, each, premises, reached));
}
