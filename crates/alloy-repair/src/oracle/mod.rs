//! The commands, as the search sees them: a candidate goes in, a verdict comes out. No syntax leaves this module.

mod conflict;
mod judge;
mod meaning;
mod sampling;
mod solving;
#[cfg(test)]
mod tests;
mod translation;

pub(crate) use conflict::conflict;
pub(crate) use judge::Judge;
pub(crate) use meaning::Latitude;
use smallscope_alloy::model::{Command, MarkId};
use smallscope_alloy::{Halt, Model};
use smallscope_core::Stop;
use solving::Ruling;

use crate::edits::{Leaves, Operator, Positions};
use crate::overflow::{OverflowGuard, adds_hopeless_count, has_arithmetic_of_its_own};
use crate::problem::{Group, Problem, is_compared, is_singled_out, set_body, shapes_instances};
use crate::terms::{Term, Terms, TypeId};
use crate::{Kind, Strategy};

/// How many candidates are judged between two looks at the budget.
const CANDIDATES_PER_POLL: u64 = 64;

/// One mark under repair. The `unknown` marks may yet become anything; all others stay as they are in the model.
pub(crate) struct Focus<'a> {
    pub problem: &'a Problem<'a>,
    pub mark: MarkId,
    pub terms: Terms,
    pub leaves: Leaves,
    pub original: Term,
    /// One for each scope of the commands that must have no instance.
    pub judges: Vec<Judge>,
    /// The commands that only a fresh analysis can decide, the last to have failed first.
    unjudged: Vec<usize>,
    unknown: Vec<MarkId>,
    /// Commands that bound it on both sides still leave it open.
    is_open_ended: bool,
    guard: OverflowGuard,
    /// How many expressions the model has without a candidate.
    model_size: usize,
    unreported: u64,
    /// Times progress, which other polls must not put off.
    counted: u64,
    other_work: u64,
}

/// Without a check, the runs are all that says what a mark should be.
fn has_only_tests(model: &Model) -> bool {
    model.commands.iter().all(|command| !command.is_check)
}

/// A relation that the facts are built on seldom can be empty or full. And checks that speak of a predicate at some of its
/// arguments say nothing of the others, unless its author has marked it or compares it with what it should be.
fn is_open_ended(problem: &Problem<'_>, model: &Model, mark: MarkId) -> bool {
    let is_helper = !model[model[mark].body].ty.is_formula && shapes_instances(model, mark);
    let is_chosen = is_singled_out(problem, model, mark) || has_only_tests(model);
    is_helper || !(is_chosen || model[mark].scope.is_empty() || is_compared(model, mark))
}

impl Drop for Focus<'_> {
    fn drop(&mut self) {
        self.problem.count_candidates(self.unreported);
    }
}

impl<'a> Focus<'a> {
    pub fn new(problem: &'a Problem<'a>, model: &Model, mark: MarkId, unknown: &[MarkId]) -> Result<Self, Halt> {
        // Nothing stands for an unknown relation: a candidate for it may overflow, or leave its type.
        let can_be_unknown = |other: &MarkId| !unknown.contains(other) || model[model[*other].body].ty.is_formula;
        let commands = problem.commands_reaching(mark).filter(|_| problem.options.pruning || unknown.is_empty());
        let (mut unjudged, universal): (Vec<usize>, Vec<usize>) = commands
            .filter(|&command| problem.obligations[command].marks.iter().all(can_be_unknown))
            .partition(|&command| problem.obligations[command].wants_instance);
        let mut judges = Vec::new();
        let tests =
            if has_only_tests(model) && problem.options.strategy == Strategy::Best { &unjudged[..] } else { &[] };
        for group in problem.by_bounds(model, &[&universal[..], tests].concat())? {
            match Judge::new(problem, model, mark, unknown, &group)? {
                Some(judge) => judges.push(judge),
                None => unjudged.extend(group.commands.iter().filter(|command| universal.contains(command))),
            }
        }
        let mut focus = Self::without_commands(problem, model, mark, unknown);
        focus.judges = judges;
        focus.unjudged = unjudged;
        Ok(focus)
    }

    /// One that only makes and prices candidates, and passes them all.
    pub fn without_commands(problem: &'a Problem<'a>, model: &Model, mark: MarkId, unknown: &[MarkId]) -> Self {
        let mut terms = Terms::new(model.clone());
        let original = terms.import(model[mark].body);
        let leaves = Leaves::new(&mut terms, mark, &problem.ingredients(model, mark, unknown));
        Self {
            problem,
            mark,
            terms,
            leaves,
            original,
            judges: Vec::new(),
            unjudged: Vec::new(),
            unknown: unknown.to_vec(),
            is_open_ended: is_open_ended(problem, model, mark),
            guard: OverflowGuard::default(),
            model_size: model.exprs.len(),
            unreported: 0,
            counted: 0,
            other_work: 0,
        }
    }

    /// Adds a command with another scope, and makes its judge the one that synthesis works with.
    pub fn judge_first_in(&mut self, command: usize, larger: Command) -> Result<(), Halt> {
        self.install(self.original);
        let problem = self.problem;
        let model = &self.terms.model;
        let group = Group::of(model, command, &larger, problem.budget)?;
        self.judges.splice(..0, Judge::new(problem, model, self.mark, &self.unknown, &group)?);
        Ok(())
    }

    /// Roughly the nanoseconds spent so far, counted in a way that is the same on every machine.
    pub fn work(&self) -> u64 {
        self.other_work + self.judges.iter().map(|judge| judge.kernels.work).sum::<u64>()
    }

    pub fn charge(&mut self, work: u64) {
        self.other_work += work;
    }

    /// Adds random instances to each pool until it has had `count`.
    pub fn seed(&mut self, count: usize) -> Result<(), Halt> {
        self.judges.iter_mut().try_for_each(|judge| judge.seed(self.problem, count))
    }

    pub fn has_unknown_marks(&self) -> bool {
        !self.unknown.is_empty()
    }

    pub fn has_only_tests(&self) -> bool {
        has_only_tests(&self.terms.model)
    }

    pub fn poll(&mut self) -> Result<(), Halt> {
        self.problem.count_candidates(std::mem::take(&mut self.unreported));
        self.problem.budget.hold(self.terms.bytes())?;
        Ok(self.problem.budget.poll()?)
    }

    /// Counts a candidate. Now and then it checks the budget, and says that progress is due.
    pub fn count(&mut self) -> Result<bool, Halt> {
        self.unreported += 1;
        self.other_work += 150;
        self.counted += 1;
        let is_due = self.counted.is_multiple_of(CANDIDATES_PER_POLL);
        if is_due { self.poll().map(|()| true) } else { Ok(false) }
    }

    /// Whether a known instance shows that the candidate is no repair.
    pub fn refutes(&mut self, candidate: Term) -> bool {
        self.judges.iter_mut().any(|judge| judge.refutes(&self.terms, candidate))
    }

    /// Whether a known instance fails whatever formula stands at a position.
    pub fn cannot_mend(&mut self, positions: &Positions, at: usize) -> bool {
        let hole = self.terms.is_formula(positions[at].term).then(|| self.terms.hole(TypeId::FORMULA));
        let template = hole.and_then(|hole| positions.replaced(&mut self.terms, at, hole));
        template.is_some_and(|template| self.judges.iter_mut().any(|judge| judge.refutes_all(&self.terms, template)))
    }

    /// The model with a candidate at the mark.
    pub fn install(&mut self, candidate: Term) -> &Model {
        self.terms.model.exprs.truncate(self.model_size);
        let body = self.terms.lower(candidate);
        set_body(&mut self.terms.model, self.mark, body);
        &self.terms.model
    }

    /// Whether the solver finds nothing against a candidate, and not thanks to overflow. It is left installed.
    pub fn accepts(&mut self, candidate: Term, operators: &[Operator]) -> Result<bool, Halt> {
        Ok(self.confirms(candidate)? && self.is_clear_of_overflow(candidate, operators)?)
    }

    /// Of a candidate that passes the commands. It is left installed.
    pub fn is_clear_of_overflow(&mut self, candidate: Term, operators: &[Operator]) -> Result<bool, Halt> {
        let problem = self.problem;
        let mark = self.mark;
        if adds_hopeless_count(problem.given, self.install(candidate), mark) {
            return Ok(false);
        }
        let model = &self.terms.model;
        let is_strict = has_arithmetic_of_its_own(problem.given, model, mark, Kind::of(operators));
        for judge in self.judges.iter_mut().filter(|_| is_strict) {
            if judge.overflows_anew(problem, model, mark)? {
                return Ok(false);
            }
        }
        let is_settled =
            |&command: &usize| !problem.obligations[command].marks.iter().any(|each| self.unknown.contains(each));
        let commands: Vec<usize> = problem.commands_reaching(mark).filter(is_settled).collect();
        let is_rejected = self.guard.rejects(problem, model, &commands)?;
        self.other_work += 1_000_000 * u64::from(is_rejected);
        Ok(!is_rejected)
    }

    /// Whether the solver finds nothing against a candidate, which is left installed. What it finds joins the pool.
    pub fn confirms(&mut self, candidate: Term) -> Result<bool, Halt> {
        let Some(undecided) = self.judge(candidate)? else { return Ok(false) };
        Ok(self.passes_unjudged(candidate, &undecided, None)? == Some(true))
    }

    /// The commands that the judges leave undecided, or `None` if they refute the candidate.
    pub fn judge(&mut self, candidate: Term) -> Result<Option<Vec<usize>>, Halt> {
        self.problem.budget.poll()?;
        self.install(candidate);
        let mut undecided = Vec::new();
        for judge in &mut self.judges {
            match judge.solve(self.problem, &self.terms.model, self.mark)? {
                Ruling::Refuted => return Ok(None),
                Ruling::Passed => {}
                Ruling::Undecided => undecided.extend(&judge.commands),
            }
        }
        Ok(Some(undecided))
    }

    /// Whether a candidate passes the commands that no judge has, and `more`, each by an analysis of its own.
    /// `None` if one of them takes more than so many polls.
    pub fn passes_unjudged(
        &mut self,
        candidate: Term,
        more: &[usize],
        polls: Option<u64>,
    ) -> Result<Option<bool>, Halt> {
        self.install(candidate);
        let problem = self.problem;
        let model = &self.terms.model;
        for (index, command) in [&self.unjudged[..], more].concat().into_iter().enumerate() {
            if problem.obligations[command].marks.iter().any(|mark| self.unknown.contains(mark)) {
                continue;
            }
            self.other_work += 500_000;
            problem.budget.poll()?;
            let budget = polls.map_or_else(|| problem.budget.clone(), |polls| problem.budget.at_most(polls));
            let verdict = match problem.solve(model, &model.commands[command], &budget) {
                Ok(found) if found.is_some() == problem.obligations[command].wants_instance => continue,
                Ok(_) | Err(Halt::Invalid(_)) => Some(false),
                Err(Halt::Stopped(Stop::Timeout)) if problem.budget.poll().is_ok() => None,
                Err(halt) => return Err(halt),
            };
            if index < self.unjudged.len() {
                self.unjudged[..=index].rotate_right(1);
            }
            return Ok(verdict);
        }
        Ok(Some(true))
    }
}
