//! Negation as failure, over all instances of one answer to the hypotheses.

use smallscope_core::Diagnostic;

use super::plan::Test;
use super::search::Searcher;
use super::witness::Witness;
use crate::machine::{Event, Hole, Purpose, Root, Signal, generous};

/// What a goal gets once it has run out of its first clauses.
const MOST_FUEL: u32 = 4000;
const MOST_WORK: u64 = 200_000;

/// What became of a goal, in all instances of the sealed variables.
enum Finding {
    Holds,
    /// Within this many clauses.
    Fails(u32),
    Needs(Hole),
    RanOut,
    /// It could not be run, or needs a variable that has no cases.
    Stuck,
}

impl Searcher<'_> {
    /// Returns whether some instance lies within the bound and meets the hypotheses.
    pub(super) fn refute(&mut self) -> Result<bool, Signal> {
        self.seals.forget();
        self.refute_instances(&self.shared.plan.watched)
    }

    fn refute_instances(&mut self, watched: &[Root]) -> Result<bool, Signal> {
        let plan = self.shared.plan;
        let before = self.machine.mark();
        let fits = self.machine.seal(&plan.generated, watched, &mut self.seals)?;
        let met = plan.filter.filter(|_| fits).map(|filter| self.test(filter)).transpose()?;
        let finding = match met {
            None | Some(Finding::Holds) if fits => Some(self.test(plan.conclusion)?),
            Some(Finding::Fails(_)) => None,
            other => other,
        };
        self.machine.undo(before);
        match finding {
            None => return Ok(false),
            Some(Finding::Needs(hole)) => return self.refute_cases(hole),
            Some(Finding::Holds) if self.trial.is_some() => self.conclude(Some(true))?,
            Some(Finding::Fails(_)) if self.trial.is_some() => self.conclude(Some(false))?,
            Some(_) if self.trial.is_some() => self.conclude(None)?,
            Some(Finding::Holds) => self.tally.proved += 1,
            Some(Finding::Fails(fuel)) => self.consider(Some(fuel))?,
            Some(Finding::RanOut | Finding::Stuck) => self.leave_undecided()?,
        }
        Ok(true)
    }

    fn leave_undecided(&mut self) -> Result<(), Signal> {
        self.tally.undecided += 1;
        if self.tally.first_undecided.is_none() {
            let before = self.machine.mark();
            let instance = Witness::take(self.shared.plan, &mut self.machine, 0)?;
            self.machine.undo(before);
            self.tally.first_undecided = instance.map(|instance| (self.ticket, instance.bindings));
        }
        Ok(())
    }

    fn refute_cases(&mut self, hole: Hole) -> Result<bool, Signal> {
        let before = self.machine.mark();
        let cases = self.machine.cases(hole);
        let (first, count) = match (&mut self.trial, cases.smallest) {
            (None, _) => (0, cases.count),
            (Some(trial), Some(smallest)) if trial.room == 0 => (smallest, cases.count.min(1)),
            (Some(trial), smallest) => {
                trial.room -= u32::from(smallest.is_some());
                (self.machine.random.u32(..cases.count.max(1) as u32) as usize, cases.count)
            }
        };
        let mut is_case = false;
        for case in (first..cases.count).chain(0..first).take(count) {
            // A try takes one instance.
            let is_done = if self.trial.is_some() { is_case } else { self.is_done() };
            if !is_done && self.machine.split(&cases, case) {
                self.chosen_names += u32::from(cases.is_known_name(case));
                let outcome = self.refute_instances(&[]);
                self.chosen_names -= u32::from(cases.is_known_name(case));
                is_case |= outcome?;
            }
            self.machine.undo(before);
        }
        Ok(is_case)
    }

    fn test(&mut self, test: Test) -> Result<Finding, Signal> {
        let purpose = if test.is_in_order { Purpose::RefuteInOrder } else { Purpose::Refute };
        let finding = self.run_test(test, purpose, generous(self.machine.bound as u32))?;
        if !matches!(finding, Finding::RanOut) || !self.is_patient {
            return Ok(finding);
        }
        let work_left = self.machine.work_left();
        self.machine.allow(MOST_WORK);
        let finding = self.persist(test);
        self.machine.allow(work_left);
        let finding = if let Err(Signal::Spent) = finding { Finding::RanOut } else { finding? };
        // One undecided instance spoils the verdict, so the rest of this part of the search need not pay for more.
        self.is_patient = !matches!(finding, Finding::RanOut);
        Ok(finding)
    }

    /// Deepens, since the derivation may be long, or lie behind a branch that has no end.
    fn persist(&mut self, test: Test) -> Result<Finding, Signal> {
        let purpose = if test.is_in_order { Purpose::RefuteInOrder } else { Purpose::Prove };
        let amounts = std::iter::successors(Some(1), |fuel| Some(fuel + fuel / 4 + 1));
        for fuel in amounts.take_while(|fuel| *fuel <= MOST_FUEL) {
            match self.run_test(test, purpose, fuel)? {
                Finding::RanOut => {}
                finding => return Ok(finding),
            }
        }
        Ok(Finding::RanOut)
    }

    fn run_test(&mut self, test: Test, purpose: Purpose, fuel: u32) -> Result<Finding, Signal> {
        let before = self.machine.mark();
        let height = self.machine.height();
        let ran_out = self.machine.ran_out;
        let outcome = self.machine.test(test.start, purpose, fuel);
        if let Ok(Event::Solved) = outcome {
            self.machine.cover();
        }
        self.machine.rewind(before, height);
        Ok(match (outcome, self.machine.needed(&self.seals)) {
            (Ok(Event::Solved), _) => Finding::Holds,
            (Ok(_) | Err(Signal::Fault(_)), Some(hole)) if self.machine.has_cases(hole) => Finding::Needs(hole),
            (Ok(_), Some(_)) => Finding::Stuck,
            (Ok(_), None) if self.machine.ran_out == ran_out => Finding::Fails(fuel),
            (Ok(_), None) if self.machine.unguessed.is_some() => {
                let message =
                    "none of the integers tried for a variable here will do, and the others were not ruled out";
                self.machine.unguessed.into_iter().for_each(|span| self.tally.note(Diagnostic::new(span, message)));
                Finding::Stuck
            }
            (Ok(_) | Err(Signal::RanOut), _) => Finding::RanOut,
            (Err(Signal::Fault(fault)), _) => {
                self.tally.note(fault);
                Finding::Stuck
            }
            (Err(signal), _) => return Err(signal),
        })
    }
}
