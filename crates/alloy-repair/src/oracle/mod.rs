//! The commands, as the search sees them: a candidate goes in, a verdict comes out. No syntax leaves this module.

mod conflict;
mod judge;
mod sampling;
#[cfg(test)]
mod tests;
mod translation;

pub(crate) use conflict::conflict;
pub(crate) use judge::Judge;
use judge::Ruling;
use smallscope_alloy::model::{Command, MarkId};
use smallscope_alloy::{Halt, Model};

use crate::Kind;
use crate::edits::{Leaves, Operator, Positions};
use crate::overflow::{OverflowGuard, adds_hopeless_count, has_arithmetic_of_its_own};
use crate::problem::{Group, Problem, set_body};
use crate::terms::{Term, Terms, TypeId};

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
    guard: OverflowGuard,
    /// How many expressions the model has without a candidate.
    model_size: usize,
    unreported: u64,
    /// Times progress, which other polls must not put off.
    counted: u64,
    other_work: u64,
}

impl Drop for Focus<'_> {
    fn drop(&mut self) {
        self.problem.count_candidates(self.unreported);
    }
}

impl<'a> Focus<'a> {
    pub fn new(problem: &'a Problem<'a>, model: &Model, mark: MarkId, unknown: &[MarkId]) -> Result<Self, Halt> {
        let mut terms = Terms::new(model.clone());
        let original = terms.import(model[mark].body);
        let leaves = Leaves::new(&mut terms, mark, problem.ingredients(mark));
        // Nothing stands for an unknown relation: a candidate for it may overflow, or leave its type.
        let can_be_unknown = |other: &MarkId| !unknown.contains(other) || model[model[*other].body].ty.is_formula;
        let commands = problem.commands_reaching(mark).filter(|_| problem.options.pruning || unknown.is_empty());
        let (mut unjudged, universal): (Vec<usize>, Vec<usize>) = commands
            .filter(|&command| problem.obligations[command].marks.iter().all(can_be_unknown))
            .partition(|&command| problem.obligations[command].wants_instance);
        let mut judges = Vec::new();
        for group in problem.by_bounds(model, &universal)? {
            match Judge::new(problem, model, mark, unknown, &group)? {
                Some(judge) => judges.push(judge),
                None => unjudged.extend(group.commands),
            }
        }
        let unknown = unknown.to_vec();
        let model_size = model.exprs.len();
        Ok(Self {
            problem,
            mark,
            terms,
            leaves,
            original,
            judges,
            unjudged,
            unknown,
            guard: OverflowGuard::default(),
            model_size,
            unreported: 0,
            counted: 0,
            other_work: 0,
        })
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
        let problem = self.problem;
        let mark = self.mark;
        if adds_hopeless_count(problem.given, self.install(candidate), mark) || !self.confirms(candidate)? {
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
        self.problem.budget.poll()?;
        self.install(candidate);
        let problem = self.problem;
        let model = &self.terms.model;
        let mut undecided = Vec::new();
        for judge in &mut self.judges {
            match judge.solve(problem, model, self.mark)? {
                Ruling::Refuted => return Ok(false),
                Ruling::Passed => {}
                Ruling::Undecided => undecided.extend(&judge.commands),
            }
        }
        for (index, command) in self.unjudged.clone().into_iter().chain(undecided).enumerate() {
            if problem.obligations[command].marks.iter().any(|mark| self.unknown.contains(mark)) {
                continue;
            }
            self.other_work += 500_000;
            match problem.passes(model, command) {
                Ok(true) => continue,
                Ok(false) | Err(Halt::Invalid(_)) => {}
                Err(halt) => return Err(halt),
            }
            if index < self.unjudged.len() {
                self.unjudged[..=index].rotate_right(1);
            }
            return Ok(false);
        }
        Ok(true)
    }
}
