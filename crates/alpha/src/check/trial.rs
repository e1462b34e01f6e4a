//! One random try: a derivation of the hypotheses, one instance of it, and what the conclusion makes of that.

use smallscope_core::Stop;

use super::search::Searcher;
use crate::machine::{Event, Signal, Specimen};

/// The bound of a try. It only ends derivations that have no end: the allowance sets their size.
pub(super) const BOUND_OF_A_TRY: u32 = 1000;
/// The conclusion gets this much work, and some times that of the hypotheses.
const WORK_FOR_THE_CONCLUSION: u64 = 10_000;

/// How to make a try.
#[derive(Clone, Copy)]
pub(super) struct Recipe<'s> {
    /// The values to start from.
    pub given: &'s Specimen,
    pub allowance: i32,
    /// What the hypotheses may take.
    pub work: u64,
}

pub(super) enum Tried {
    /// No case was found.
    Unmet,
    /// With the instance, unless it is too large to keep.
    Holds(Option<Specimen>),
    /// The conclusion ran out of clauses or could not be run.
    Undecided,
    Fails(Specimen),
}

/// The state of the try under way.
pub(super) struct Trial {
    /// How many more variables may get a random constructor. The others get their smallest.
    pub room: u32,
    pub result: Tried,
    /// The work that the hypotheses took.
    pub generation: u64,
}

impl Searcher<'_> {
    /// The searcher's plan must be steered. Its machine's `random` decides the try.
    pub(super) fn try_case(&mut self, recipe: Recipe<'_>) -> Result<Trial, Stop> {
        self.restart(self.shared.plan.bound_of_a_try, recipe.work);
        let _ = self.machine.take_path();
        self.machine.shuffles = true;
        self.machine.allowance = recipe.allowance;
        self.machine.breadth = [3, 8, 8, 40][self.machine.random.usize(..4)];
        let room = recipe.allowance.unsigned_abs() + self.machine.random.u32(..3);
        self.trial = Some(Trial { room, result: Tried::Unmet, generation: 0 });
        let outcome = self.first_case(recipe);
        let trial = self.trial.take().expect("it has just been set");
        match outcome {
            Err(Signal::Stopped(stop)) => Err(stop),
            Err(_) if trial.generation > 0 => Ok(Trial { result: Tried::Undecided, ..trial }),
            _ => Ok(trial),
        }
    }

    fn first_case(&mut self, recipe: Recipe<'_>) -> Result<(), Signal> {
        let started = self.machine.work();
        let mut from = Some(self.hypotheses());
        if !self.machine.plant(&self.shared.plan.variables, recipe.given) {
            return Ok(());
        }
        while let Event::Solved = self.next_case(from.take(), 0)? {
            let generation = self.machine.work() - started;
            self.trial.iter_mut().for_each(|trial| trial.generation = generation + 1);
            self.machine.allow(WORK_FOR_THE_CONCLUSION + 5 * recipe.work);
            if self.refute()? {
                break;
            }
            // The instance did not pass the filter.
            self.trial.iter_mut().for_each(|trial| trial.generation = 0);
            self.machine.allow(recipe.work.saturating_sub(self.machine.work() - started));
        }
        Ok(())
    }

    /// Ends the try with the current instance.
    pub(super) fn conclude(&mut self, holds: Option<bool>) -> Result<(), Signal> {
        let variables = &self.shared.plan.variables;
        let before = self.machine.mark();
        let result = match holds {
            Some(true) => Tried::Holds(self.machine.capture(variables)),
            Some(false) if self.machine.ground(variables)?.is_some() => {
                self.machine.capture(variables).map_or(Tried::Undecided, Tried::Fails)
            }
            _ => Tried::Undecided,
        };
        self.machine.undo(before);
        self.trial.as_mut().expect("a try is under way").result = result;
        self.machine.checked(())
    }
}
