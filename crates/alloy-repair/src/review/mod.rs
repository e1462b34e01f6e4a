//! Tells a repair from a change that only makes the commands pass.
//!
//! The easiest way to pass a check is to allow less: an operation that cannot fire breaks no invariant. So a repair must
//! keep every [ability](smallscope_alloy::abilities) of the given model that the commands do not force it to lose.

mod evasion;
mod habits;
mod scopes;

use std::collections::BTreeMap;

pub(crate) use evasion::{evasion, is_conclusion, is_declared, mixed_types};
pub(crate) use habits::implausibility;
pub(crate) use scopes::{enlarged, larger_scope, vacuity};
use smallscope_alloy::abilities::{Abilities, Ability, Kind, Prober};
use smallscope_alloy::model::{Command, ExprId, Op};
use smallscope_alloy::warnings::{self, Warning};
use smallscope_alloy::{Halt, Model};

use crate::EditedFile;
use crate::problem::{Obligation, Problem, marks_under};
use crate::splice::Patch;

/// The effort for finding that the given model has an ability: some tens of milliseconds. One that takes more is not asked
/// of a repair.
const POLLS_IN_GIVEN: u64 = 100;
/// The effort for showing that a repair has lost one. An operation that has been disabled is soon shown to be.
const POLLS_IN_REPAIRED: u64 = 600;

/// What a candidate has changed.
pub(crate) struct Changed {
    pub paragraphs: Vec<String>,
    /// A fact or a declaration is among them, or depends on them.
    pub has_other_instances: bool,
    /// The commands say what they must mean.
    pub is_specified: bool,
    /// It mends what the text itself shows to be amiss.
    pub is_oversight: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    Shown,
    Lacking,
    Undecided,
}

pub(crate) struct Reviewer<'a> {
    problem: &'a Problem<'a>,
    given: Abilities,
    /// For each ability of the given model, once that has been asked.
    has: Vec<Option<Presence>>,
    /// The ability that a candidate last lost, which the next is likely to lose too.
    last_lost: Option<usize>,
    /// Those that the commands have been shown to forbid.
    forced: Vec<usize>,
    prober: Prober,
    roomy_prober: Prober,
    /// The first failing command that must have no instance, with its counterexamples.
    failing_check: Option<(usize, Prober)>,
    failing_run: Option<usize>,
    given_warnings: Option<BTreeMap<warnings::Kind, Vec<String>>>,
}

impl<'a> Reviewer<'a> {
    pub fn new(problem: &'a Problem<'a>, failing: &[usize]) -> Self {
        let given = Abilities::of_model(problem.given);
        let prober = |command: usize| {
            Prober::new(&scopes::bounded(problem.given.commands[command].clone()), problem.analysis_options())
        };
        let check = failing.iter().copied().find(|&command| !problem.obligations[command].wants_instance);
        Self {
            problem,
            has: vec![None; given.list.len()],
            given,
            last_lost: None,
            forced: Vec::new(),
            prober: prober(failing[0]),
            roomy_prober: Prober::new(
                &scopes::bounded(scopes::roomy(problem.given, failing[0])),
                problem.analysis_options(),
            ),
            failing_check: check.map(|check| (check, prober(check))),
            failing_run: failing.iter().copied().find(|&command| {
                !problem.given.commands[command].is_check && problem.obligations[command].wants_instance
            }),
            given_warnings: None,
        }
    }

    /// Whether the first failing check still has a counterexample. One that is known usually shows it.
    pub fn surely_fails(&mut self, model: &Model, files: &[EditedFile]) -> Result<bool, Halt> {
        let Some((check, prober)) = &mut self.failing_check else { return Ok(false) };
        match prober.instance(model, model.commands[*check].goal, &self.problem.budget.at_most(POLLS_IN_REPAIRED)) {
            Ok(Some(_)) => Ok(true),
            Ok(None) => {
                self.problem.note_passed(files, *check);
                Ok(false)
            }
            Err(halt) => Ok(self.problem.budget.poll().map(|()| matches!(halt, Halt::Invalid(_)))?),
        }
    }

    /// Why a model that has been read from a changed text is no repair, even if it passes.
    pub fn objection(&mut self, repaired: &Model, changed: &Changed) -> Result<Option<String>, Halt> {
        if let Some(warning) = self.new_warning(repaired) {
            return Ok(Some(format!("it adds a warning: {}", warning.message)));
        }
        if let Some(run) = self.failing_run.filter(|_| !changed.is_specified)
            && let Some(reason) = scopes::empty_success(self.problem, repaired, run)?
        {
            return Ok(Some(reason));
        }
        let abilities = Abilities::of_model(repaired);
        let model = &abilities.model;
        let mut pairs: Vec<(&Ability, Option<usize>)> = abilities
            .list
            .iter()
            .map(|each| (each, self.given.list.iter().position(|given| given.is_same_as(each))))
            .collect();
        pairs.sort_by_key(|pair| pair.1.is_none() || pair.1 != self.last_lost);
        for (ability, in_given) in pairs.into_iter().filter(|pair| pair.0.kind != Kind::Variety) {
            let is_changed = reads_paragraph(model, ability, &changed.paragraphs);
            let is_at_stake = if is_changed { !changed.is_specified } else { changed.has_other_instances };
            if !is_at_stake || !in_given.map_or(Ok(is_changed), |index| self.given_has(index))? {
                continue;
            }
            // A missing prime hid that the predicate is about a step, and it may well be the step that changes nothing.
            if ability.kind == Kind::Effect && in_given.is_none() && changed.is_oversight {
                continue;
            }
            if self.is_beside_the_point(model, ability, changed, is_changed) {
                continue;
            }
            // What a change does to its own paragraph, it could have done otherwise. But a check may settle a caller's value.
            let is_of_predicate = matches!(ability.kind, Kind::Truth | Kind::Falsehood);
            let is_own = if is_of_predicate { changed.paragraphs.contains(&ability.owner) } else { is_changed };
            let may_be_forced = in_given.filter(|_| !is_own && !is_essential(model, ability));
            if may_be_forced.is_some_and(|index| self.forced.contains(&index)) || !self.lacks(model, ability)? {
                continue;
            }
            // From a stricter start it may take more steps, and more atoms, to get as far.
            let is_matter_of_size = match ability.kind {
                Kind::Tuple | Kind::SeveralTuples | Kind::Premise | Kind::Range => true,
                Kind::Instance => false,
                _ => scopes::orderings(model).next().is_some(),
            };
            if is_matter_of_size && self.shows_in_larger_scope(model, ability)? {
                continue;
            }
            // The fault may have been a short cut to a state that is further off than any scope.
            if is_matter_of_size && changed.is_oversight && self.shows_outside_traces(model, ability)? {
                continue;
            }
            match may_be_forced {
                Some(index) if self.is_forced(index, changed)? => self.forced.push(index),
                _ => {
                    self.last_lost = in_given;
                    return Ok(Some(ability.lack(model)));
                }
            }
        }
        Ok(None)
    }

    /// Whether a repair may rightly lose an ability that no command forbids. `is_changed` if that reads a changed paragraph.
    fn is_beside_the_point(&self, model: &Model, ability: &Ability, changed: &Changed, is_changed: bool) -> bool {
        let body = model.functions.iter().find(|function| function.name == ability.owner).map(|function| function.body);
        let is_run = |(command, obligation): (&Command, &Obligation)| {
            obligation.wants_instance && command.label == ability.owner
        };
        let is_used = || {
            let roots = model.facts.iter().map(|fact| fact.body).chain(model.commands.iter().map(|each| each.goal));
            body.is_some_and(|body| model.reachable(roots).contains(&body))
        };
        match ability.kind {
            // Its own command asks for it, in a scope that suits it.
            Kind::Truth if model.commands.iter().zip(&self.problem.obligations).any(is_run) => true,
            // A predicate that nothing uses may well describe what must not happen.
            Kind::Truth => changed.is_oversight && !is_used() && !changed.paragraphs.contains(&ability.owner),
            // What was left free could fill up at once, and the operations may take longer than any trace is.
            Kind::SeveralTuples => changed.is_oversight && model.has_mutable_declarations(),
            // A rule that is meant for all atoms makes its predicate hold of all.
            Kind::Falsehood => changed.is_oversight && !is_changed,
            _ => false,
        }
    }

    /// How many of the ways in which its fields could vary a model has lost, and needlessly.
    pub fn varieties_lost(&mut self, repaired: &Model, changed: &Changed) -> Result<u32, Halt> {
        let abilities = Abilities::of_model(repaired);
        let mut count = 0;
        for ability in abilities.list.iter().filter(|ability| ability.kind == Kind::Variety) {
            let Some(index) = self.given.list.iter().position(|given| given.is_same_as(ability)) else { continue };
            count += u32::from(
                self.given_has(index)? && self.lacks(&abilities.model, ability)? && !self.is_forced(index, changed)?,
            );
        }
        Ok(count)
    }

    /// How many steps a model cannot take that the given one is known not to be able to take either.
    pub fn steps_still_dead(&mut self, repaired: &Model) -> Result<u32, Halt> {
        let lacking = self.given.list.iter().zip(&self.has).filter(|each| *each.1 == Some(Presence::Lacking));
        let dead: Vec<Ability> =
            lacking.map(|each| each.0.clone()).filter(|ability| ability.kind == Kind::Step).collect();
        if dead.is_empty() {
            return Ok(0);
        }
        let abilities = Abilities::of_model(repaired);
        let mut count = 0;
        for ability in abilities.list.iter().filter(|ability| dead.iter().any(|given| given.is_same_as(ability))) {
            count += u32::from(self.lacks(&abilities.model, ability)?);
        }
        Ok(count)
    }

    /// The predicates that steps call and that can hold, as can all that they call, if some other such predicate is not seen to.
    pub fn working_operations(&mut self) -> Result<Vec<String>, Halt> {
        let model = &self.given.model;
        let called = model
            .reachable(self.given.list.iter().filter(|ability| ability.kind == Kind::Step).map(|ability| ability.goal));
        let is_called =
            |name: &String| model.functions.iter().any(|each| each.name == *name && called.contains(&each.body));
        let truths = self
            .given
            .list
            .iter()
            .enumerate()
            .filter(|(_, ability)| ability.kind == Kind::Truth && is_called(&ability.owner));
        let operations: Vec<(usize, String)> = truths.map(|(index, ability)| (index, ability.owner.clone())).collect();
        let mut dead = Vec::new();
        for (index, name) in &operations {
            dead.extend((!self.given_has(*index)?).then(|| name.clone()));
        }
        let works = |(index, _): &(usize, String)| !reads_paragraph(&self.given.model, &self.given.list[*index], &dead);
        Ok(operations.into_iter().filter(|each| !dead.is_empty() && works(each)).map(|(_, name)| name).collect())
    }

    fn shows_in_larger_scope(&mut self, model: &Model, ability: &Ability) -> Result<bool, Halt> {
        let found = self.roomy_prober.instance(model, ability.goal, &self.problem.budget.at_most(POLLS_IN_GIVEN));
        let shows = matches!(found, Ok(Some(_)));
        self.problem.budget.poll()?;
        Ok(shows)
    }

    /// Whether an operation has an ability between any two states, in a model whose facts order them into a trace.
    fn shows_outside_traces(&self, model: &Model, ability: &Ability) -> Result<bool, Halt> {
        if !matches!(ability.kind, Kind::Truth | Kind::Effect) {
            return Ok(false);
        }
        let mut free = model.clone();
        let owner = std::slice::from_ref(&ability.owner);
        free.facts.retain(|fact| !calls_paragraph(model, fact.body, owner));
        let budget = self.problem.budget.at_most(POLLS_IN_GIVEN);
        let shows = matches!(self.prober.afresh().instance(&free, ability.goal, &budget), Ok(Some(_)));
        self.problem.budget.poll()?;
        Ok(shows)
    }

    fn lacks(&mut self, model: &Model, ability: &Ability) -> Result<bool, Halt> {
        let found = self.prober.instance(model, ability.goal, &self.problem.budget.at_most(POLLS_IN_REPAIRED));
        let lacks = matches!(found, Ok(None));
        self.problem.budget.poll()?;
        Ok(lacks)
    }

    fn given_has(&mut self, index: usize) -> Result<bool, Halt> {
        if self.has[index].is_none() {
            let budget = self.problem.budget.at_most(POLLS_IN_GIVEN);
            let found = self.prober.instance(&self.given.model, self.given.list[index].goal, &budget);
            self.has[index] = Some(match found {
                Ok(Some(_)) => Presence::Shown,
                Ok(None) => Presence::Lacking,
                Err(_) => Presence::Undecided,
            });
            self.problem.budget.poll()?;
        }
        Ok(self.has[index] == Some(Presence::Shown))
    }

    /// Whether no instance is found that shows an ability and fails no command, even without the facts that were changed.
    fn is_forced(&self, index: usize, changed: &Changed) -> Result<bool, Halt> {
        let problem = self.problem;
        let mut model = self.given.model.clone();
        let is_changed = |body: ExprId| {
            marks_under(problem.given, [body])
                .iter()
                .any(|&mark| changed.paragraphs.contains(&problem.given[mark].paragraph))
        };
        model.facts.retain(|fact| !is_changed(fact.body));
        let mut goals = vec![self.given.list[index].goal];
        for command in
            problem.commands(false).into_iter().filter(|&command| !problem.obligations[command].wants_instance)
        {
            goals.push(model.formula(Op::NOT, &[model.commands[command].goal]));
        }
        let goal = model.formula(Op::And, &goals);
        let found = self
            .prober
            .afresh()
            .instance(&model, goal, &problem.budget.at_most(POLLS_IN_REPAIRED))
            .map(|found| found.is_some());
        problem.budget.poll()?;
        Ok(found != Ok(true))
    }

    /// A warning of a kind of which the given model has fewer.
    fn new_warning(&mut self, repaired: &Model) -> Option<Warning> {
        let problem = self.problem;
        let given = self.given_warnings.get_or_insert_with(|| {
            let mut messages: BTreeMap<_, Vec<String>> = BTreeMap::new();
            // A mark hides an unused variable.
            let unmarked = problem.read(&Patch::default().applied(problem.given));
            for warning in all_warnings(unmarked.as_ref().unwrap_or(problem.given)) {
                messages.entry(warning.kind).or_default().push(warning.message);
            }
            messages
        });
        let found = all_warnings(repaired);
        let is_new = |warning: &&Warning| {
            let known = given.get(&warning.kind).map_or(&[][..], Vec::as_slice);
            let count = |is_alike: &dyn Fn(&Warning) -> bool| found.iter().filter(|other| is_alike(other)).count();
            count(&|other| other.kind == warning.kind) > known.len()
                && count(&|other| other.message == warning.message)
                    > known.iter().filter(|each| **each == warning.message).count()
        };
        found.iter().find(is_new).cloned()
    }
}

/// No command can be meant to forbid it: that there are instances, that each kind of atom exists, that a step is taken.
fn is_essential(model: &Model, ability: &Ability) -> bool {
    let is_kind_of_atom = || model.sigs.iter().any(|sig| sig.span == ability.span && sig.is_top_level());
    matches!(ability.kind, Kind::Instance | Kind::Step | Kind::Effect)
        || (ability.kind == Kind::Tuple && is_kind_of_atom())
}

fn all_warnings(model: &Model) -> Vec<Warning> {
    let literals = model.commands.iter().flat_map(|command| warnings::of_command(model, command));
    warnings::of_model(model).into_iter().chain(literals).collect()
}

/// Whether an ability belongs to one of these paragraphs, or calls one.
fn reads_paragraph(model: &Model, ability: &Ability, paragraphs: &[String]) -> bool {
    let is_relation = matches!(ability.kind, Kind::Tuple | Kind::SeveralTuples);
    !is_relation && (paragraphs.contains(&ability.owner) || calls_paragraph(model, ability.goal, paragraphs))
}

fn calls_paragraph(model: &Model, root: ExprId, paragraphs: &[String]) -> bool {
    let is_called =
        |id: &ExprId| matches!(model[*id].op, Op::Call(function) if paragraphs.contains(&model[function].name));
    model.reachable([root]).iter().any(is_called)
}
