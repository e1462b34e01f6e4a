//! How a repair fares in the commands' scopes with nothing asked of it, and in larger ones.

use smallscope_alloy::model::{Command, Op, Scope, SigId, SigScope, Type};
use smallscope_alloy::{Halt, Model, Options};
use smallscope_alloy_syntax::ast::{Binder, Multiplicity, Quantifier};
use smallscope_core::Stop;

use crate::LargerScope;
use crate::cost::{Cost, TOKEN};
use crate::problem::{Problem, marks_under};

/// The least effort allowed for one command in a larger scope: some ten milliseconds.
const POLLS_IN_LARGER_SCOPE: u64 = 16;
/// Some tenths of a second.
const POLLS_FOR_EMPTINESS: u64 = 300;
const DEFAULT_SCOPE: u32 = 3;

/// How the facts of `repaired` leave no instance in some command's scope, or empty a signature that could have atoms.
pub(crate) fn vacuity(problem: &Problem<'_>, repaired: &Model) -> Result<Option<String>, Halt> {
    let given = problem.given;
    if marks_under(given, given.facts.iter().map(|fact| fact.body)).is_empty() {
        return Ok(None);
    }
    let mut models = [repaired.clone(), given.clone()];
    let commands: Vec<usize> = (0..given.commands.len()).collect();
    for group in problem.by_bounds(given, &commands)? {
        let command = &given.commands[group.commands[0]];
        let mut has_instance = |which: usize, sig: Option<Op>| {
            let model = &mut models[which];
            let sig = sig.map(|sig| model.push(sig, &[], model.type_of(sig, &[]).unwrap_or_default(), command.span));
            let op = if sig.is_some() { Op::Counted(Quantifier::Some) } else { Op::And };
            let goal = model.push(op, sig.as_slice(), Type::formula(), command.span);
            problem.solve(model, &Command { goal, ..command.clone() }, problem.budget).map(|found| found.is_some())
        };
        if !has_instance(0, None)? {
            return Ok(Some(format!("the facts have no instance in the scope of `{}`", command.label)));
        }
        for sig in given.declared_sigs().filter(|&sig| given.module_in(given[sig].span.file).is_some()) {
            if !has_instance(0, Some(Op::Sig(sig)))? && has_instance(1, Some(Op::Sig(sig)))? {
                return Ok(Some(format!("the facts leave `{}` always empty", given[sig].name)));
            }
        }
    }
    Ok(None)
}

/// Why a `run` that failed has an instance only for want of atoms: of a signature that had to have some, or over
/// which the `run` says something of all.
pub(super) fn empty_success(problem: &Problem<'_>, repaired: &Model, run: usize) -> Result<Option<String>, Halt> {
    let command = &repaired.commands[run];
    let reached = repaired.reachable([command.goal]);
    let is_under = |sig: SigId, is_wanted: fn(Op) -> bool| {
        let mut wanted = reached.iter().map(|&id| &repaired[id]).filter(|expr| is_wanted(expr.op));
        wanted.any(|expr| expr.operands.iter().any(|&operand| repaired[operand].op == Op::Sig(sig)))
    };
    let has_atoms = |model: &Model, sig: SigId| {
        matches!(model[sig].qualifiers.multiplicity, Multiplicity::One | Multiplicity::Some)
    };
    for sig in repaired.declared_sigs().filter(|&sig| !has_atoms(repaired, sig) && !repaired[sig].qualifiers.mutable) {
        let is_range = is_under(sig, |op| matches!(op, Op::Bind(Binder::Quantifier(Quantifier::All), _)));
        let is_expected = has_atoms(problem.given, sig) || (is_range && repaired[sig].is_top_level());
        if !is_expected || is_under(sig, |op| op == Op::Counted(Quantifier::No)) {
            continue;
        }
        let mut model = repaired.clone();
        let atoms = model.leaf(Op::Sig(sig));
        let has_some = model.formula(Op::Counted(Quantifier::Some), &[atoms]);
        let goal = model.formula(Op::And, &[command.goal, has_some]);
        let found =
            problem.solve(&model, &Command { goal, ..command.clone() }, &problem.budget.at_most(POLLS_FOR_EMPTINESS));
        problem.budget.poll()?;
        if matches!(found, Ok(None)) {
            return Ok(Some(format!("`{}` has an instance only where `{}` is empty", command.label, model[sig].name)));
        }
    }
    Ok(None)
}

/// With the usual limit on its steps, if it has none. To prove a loss for traces of any length would take too long.
pub(super) fn bounded(mut command: Command) -> Command {
    if let Some((least, most @ u32::MAX)) = &mut command.scope.steps {
        *most = Scope::default().states().1.max(*least);
    }
    command
}

/// A command with every scope one greater.
pub(crate) fn enlarged(model: &Model, command: usize) -> Command {
    let mut command = model.commands[command].clone();
    let scope = &mut command.scope;
    if scope.overall.is_some() || scope.sigs.is_empty() {
        scope.overall = Some(scope.overall.unwrap_or(DEFAULT_SCOPE).saturating_add(1));
    }
    for each in &mut scope.sigs {
        let may_grow = matches!(model[each.sig].qualifiers.multiplicity, Multiplicity::Set | Multiplicity::Some);
        each.size = each.size.saturating_add(may_grow.into());
    }
    command
}

/// The same, with orderings over twice as long: their atoms may be the states of a trace.
pub(super) fn roomy(model: &Model, command: usize) -> Command {
    let mut command = enlarged(model, command);
    let scope = &mut command.scope;
    for sig in orderings(model) {
        match scope.sigs.iter_mut().find(|each| each.sig == sig) {
            Some(own) => own.size = own.size.saturating_mul(2),
            None => {
                let size = scope.overall.unwrap_or(DEFAULT_SCOPE).saturating_mul(2);
                scope.sigs.push(SigScope { sig, size, exact: false, growth: None });
            }
        }
    }
    command
}

/// In a model that has no traces of its own.
pub(super) fn orderings(model: &Model) -> impl Iterator<Item = SigId> {
    let is_ordered = |&sig: &SigId| model[sig].always_exact && model[sig].is_top_level();
    let is_open = |&sig: &SigId| model[sig].children.is_empty();
    model.declared_sigs().filter(is_ordered).filter(is_open).filter(|_| !model.has_mutable_declarations())
}

/// Tries those of `commands` that must have no instance. An instance of the others stays one in a larger scope.
/// The dearer a repair, the likelier it is to fit the scope by chance, and the more effort it gets.
pub(crate) fn larger_scope(
    problem: &Problem<'_>,
    repaired: &Model,
    commands: &[usize],
    cost: Cost,
) -> Result<LargerScope, Halt> {
    // The integers do not grow with the scope, and a count that outgrows them is no fault of the repair.
    let options = Options { prevent_overflow: true, ..problem.analysis_options() };
    for &index in commands.iter().filter(|&&index| !problem.obligations[index].wants_instance) {
        let budget = problem.budget.at_most(POLLS_IN_LARGER_SCOPE.max(u64::from(cost / TOKEN).pow(2)));
        match problem.solve_with(repaired, &enlarged(repaired, index), options, &budget) {
            Ok(None) => {}
            Ok(Some(_)) => return Ok(LargerScope::Fails(index)),
            Err(Halt::Stopped(Stop::Cancelled)) => return Err(Stop::Cancelled.into()),
            Err(_) => return Ok(LargerScope::Unknown),
        }
    }
    Ok(LargerScope::Passes)
}
