//! The last word on a candidate. It is put into the text, and that text is read anew, reviewed, and put to the commands.

use smallscope_alloy::{Halt, Model};
use smallscope_core::order_by;

use super::candidates::Found;
use crate::cost::{
    Cost, DEAD_STEP, DECLARES_THE_CHECK, FAILS_IN_LARGER_SCOPE, LOST_VARIETY, OVERSIGHT_FAILS_IN_LARGER_SCOPE,
};
use crate::problem::{Problem, shapes_instances};
use crate::review::{self, Changed, Reviewer};
use crate::splice::{self, Patch, Step};
use crate::{LargerScope, Operator};

const MOST_REJECTED: usize = 6;
/// Some tenths of a second.
const POLLS_FOR_RUN: u64 = 600;

pub(crate) struct Jury<'a> {
    problem: &'a Problem<'a>,
    /// Those that a patch must pass, the ones that the given model fails first.
    commands: Vec<usize>,
    failing: &'a [usize],
    pub reviewer: Reviewer<'a>,
    /// The cheapest first, with the reason. Whether they pass the commands is not yet known.
    rejected: Vec<(Patch, String)>,
    pub rejections: usize,
}

impl<'a> Jury<'a> {
    /// `failing` are those of the `commands` that the given model fails, and there is one.
    pub fn new(problem: &'a Problem<'a>, commands: &[usize], failing: &'a [usize]) -> Self {
        let mut commands = commands.to_vec();
        order_by(&mut commands, |command| !failing.contains(command));
        Self {
            problem,
            commands,
            failing,
            reviewer: Reviewer::new(problem, failing),
            rejected: Vec::new(),
            rejections: 0,
        }
    }

    /// `steps` are what made the model of `found`.
    pub fn try_marks(&mut self, found: &Found, steps: &[Step], is_specified: bool) -> Result<Option<Patch>, Halt> {
        let problem = self.problem;
        let Some((draft, model)) = splice::readable(problem, &found.model, steps) else { return Ok(None) };
        if self.reviewer.surely_fails(&model, &draft.applied(problem.given))? {
            return Ok(None);
        }
        let changed = Changed {
            paragraphs: steps.iter().map(|step| problem.given[step.mark].paragraph.clone()).collect(),
            has_other_instances: steps.iter().any(|step| shapes_instances(problem.given, step.mark)),
            is_specified,
            is_oversight: found.is_oversight,
        };
        if self.rejects(Patch { cost: found.cost, ..draft }, &model, &changed, found.objection.clone())? {
            return Ok(None);
        }
        let patch = splice::checked(problem, &found.model, steps, &self.commands)?;
        let Some(patch) = patch else { return Ok(None) };
        let cost = found.cost + DEAD_STEP * self.reviewer.steps_still_dead(&model)?;
        Ok(Some(Patch { cost, is_specified, is_oversight: found.is_oversight, ..patch }))
    }

    pub fn try_declaration(&mut self, mut patch: Patch) -> Result<Option<Patch>, Halt> {
        let problem = self.problem;
        let files = patch.applied(problem.given);
        let Some(model) = problem.read(&files) else { return Ok(None) };
        let changed =
            Changed { paragraphs: Vec::new(), has_other_instances: true, is_specified: false, is_oversight: false };
        if self.reviewer.surely_fails(&model, &files)?
            || self.runs(&model)? == Some(false)
            || self.rejects(patch.clone(), &model, &changed, None)?
            || splice::read_passing(problem, &files, &problem.commands(false))?.is_none()
        {
            return Ok(None);
        }
        if review::is_declared(problem, &model, self.failing)? {
            patch.cost += DECLARES_THE_CHECK;
        }
        patch.cost += LOST_VARIETY * self.reviewer.varieties_lost(&model, &changed)?;
        patch.cost += DEAD_STEP * self.reviewer.steps_still_dead(&model)?;
        Ok(Some(patch))
    }

    /// Whether the first failing `run`, if there is one, has an instance. `None` if that is not soon seen.
    pub fn runs(&self, model: &Model) -> Result<Option<bool>, Halt> {
        let problem = self.problem;
        let Some(&run) = self.failing.iter().find(|&&each| problem.obligations[each].wants_instance) else {
            return Ok(Some(true));
        };
        let found = problem.solve(model, &model.commands[run], &problem.budget.at_most(POLLS_FOR_RUN));
        problem.budget.poll()?;
        Ok(found.ok().map(|found| found.is_some()))
    }

    fn rejects(&mut self, patch: Patch, model: &Model, changed: &Changed, known: Option<String>) -> Result<bool, Halt> {
        let objection = if known.is_some() { known } else { self.reviewer.objection(model, changed)? };
        let Some(objection) = objection else { return Ok(false) };
        self.rejections += 1;
        let place = self.rejected.partition_point(|known| known.0.cost <= patch.cost);
        self.rejected.insert(place, (patch, objection));
        self.rejected.truncate(MOST_REJECTED);
        Ok(true)
    }

    /// Tries a repair with every scope one greater, and ranks it lower if it fails there.
    pub fn in_larger_scope(&self, patch: Patch) -> Result<Patch, Halt> {
        let Some(model) = self.problem.read(&patch.applied(self.problem.given)) else { return Ok(patch) };
        let verdict = review::larger_scope(self.problem, &model, &self.commands, patch.cost)?;
        let surcharge: Cost = match verdict {
            LargerScope::Fails(_) if patch.is_oversight && !patch.is_specified => OVERSIGHT_FAILS_IN_LARGER_SCOPE,
            LargerScope::Fails(_) => FAILS_IN_LARGER_SCOPE,
            _ => 0,
        };
        Ok(Patch { larger_scope: Some(verdict), cost: patch.cost + surcharge, ..patch })
    }

    /// The cheapest rejected patch that passes the commands.
    pub fn best_rejected(&mut self) -> Result<Option<(Patch, String)>, Halt> {
        while let Some((patch, _)) = self.rejected.first() {
            let is_declaration = patch.changes.iter().any(|change| change.operators == [Operator::ChangeDeclaration]);
            let commands = if is_declaration { self.problem.commands(false) } else { self.commands.clone() };
            if splice::read_passing(self.problem, &patch.applied(self.problem.given), &commands)?.is_some() {
                break;
            }
            self.rejected.remove(0);
        }
        Ok(self.rejected.first().cloned())
    }
}
