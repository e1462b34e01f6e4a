//! One test under four timings.
//!
//! 1. *Punctual.* A bug here needs no delay, and only here is a failed test a bug. Without timers, that is all.
//! 2. *Loose.* Its states hold no times, so there are few, and if it has no bug then no timing has.
//! 3. *Late.* It tells whether a bug of the loose timing can really happen, and after what delay.
//! 4. *Sleepless.* It finds the races between accesses that only a long sleep keeps apart.

use smallscope_core::Stop;

use super::explorer::{Allowance, Explorer};
use super::{Bug, Checked, Context, Coverage, Outcome};
use crate::Properties;
use crate::machine::{Failures, Machine, Setup, Timing};
use crate::program::{Program, Source};
use crate::verbs::{GoBugKind, MOST_ARGUMENTS};

/// In the machine's units of work. Each round is eight times as long as the last.
const FIRST_ROUND: u64 = 1 << 21;
/// The loose timing is the one that is likely to finish.
const LOOSE_SHARE: u64 = 4;
/// For how many rounds a loose search that met a goroutine without end waits for the punctual one, which may show a
/// leak.
const ROUNDS_FOR_SPINNERS: u32 = 2;
/// After so many rounds, a test without timers runs to its end, since starting again would cost more than it shares.
const ROUNDS_IN_TURN: u32 = 3;
const MOST_SHORTER_DELAYS: usize = 6;
const WORK_PER_SHORTER_DELAY: u64 = 1 << 19;
/// In nanoseconds. Any machine holds a goroutine up for this long.
const LEAST_DELAY: i64 = 100_000;

pub(super) struct Search<'a, 'p> {
    context: Context<'a>,
    name: String,
    punctual: Explorer<'a, 'p>,
    /// Made once the test has used time.
    timed: Option<Box<Timed<'a, 'p>>>,
    setup: Setup,
    pub outcome: Option<Outcome>,
}

struct Timed<'a, 'p> {
    loose: Explorer<'a, 'p>,
    late: Explorer<'a, 'p>,
    sleepless: Explorer<'a, 'p>,
    flaky: Option<Box<Bug>>,
}

fn explorer<'a, 'p>(program: &'p Program, setup: Setup, failures: Failures, context: Context<'a>) -> Explorer<'a, 'p> {
    let mut machine = Machine::new(program, setup);
    machine.failures = if context.properties.panics { failures } else { Failures::Ignored };
    Explorer::new(machine, context)
}

impl<'a, 'p> Search<'a, 'p> {
    pub fn new(program: &'p Program, selection: Vec<usize>, context: Context<'a>) -> Self {
        let name = match selection[..] {
            [only] => &program.entries[only].name,
            _ => &program.functions[program.suite.index()].name,
        };
        let setup = Setup {
            selection,
            timing: Timing::Punctual,
            most_arguments: context.options.max_args.clamp(1, MOST_ARGUMENTS),
            seeks_races: context.properties.races,
            background: context.options.background.clone(),
        };
        let punctual = explorer(program, setup.clone(), Failures::Sought, context);
        Self { context, name: name.clone(), punctual, timed: None, setup, outcome: None }
    }

    /// `is_last` if no other test is waiting for its turn.
    pub fn run(&mut self, round: u32, is_last: bool) {
        self.outcome = self.advance(round, is_last).unwrap_or_else(|stop| Some(Outcome::Stopped(stop)));
        if let Some(Outcome::Bug(bug)) = &self.outcome {
            self.outcome = Some(Outcome::Bug(self.with_least_delay(bug.clone())));
        }
    }

    /// The same bug in a schedule that holds goroutines up for less, as far as a few short searches find one.
    fn with_least_delay(&self, mut bug: Box<Bug>) -> Box<Bug> {
        let is_race = bug.kind == GoBugKind::Race;
        let Properties { panics, stuck, .. } = self.context.properties;
        let properties = Properties { panics: panics && !is_race, stuck: stuck && !is_race, races: is_race };
        let failures = if bug.kind == GoBugKind::Test { Failures::Sought } else { Failures::Noted };
        let mut too_little = 0;
        for _ in 0..MOST_SHORTER_DELAYS {
            // Halfway between the two, in orders of magnitude.
            let slack = (too_little.max(LEAST_DELAY) as f64 * bug.delay as f64).sqrt() as i64;
            if slack + slack / 4 >= bug.delay {
                break;
            }
            let mut shorter = self.explorer(Timing::Late(slack), failures, properties);
            match (shorter.explore(Allowance::of(WORK_PER_SHORTER_DELAY)), shorter.outcome) {
                (Err(_), _) => break,
                (_, Some(Outcome::Bug(other))) if other.place() == bug.place() && other.delay < bug.delay => {
                    bug = other
                }
                _ => too_little = slack,
            }
        }
        bug
    }

    fn explorer(&self, timing: Timing, failures: Failures, properties: Properties) -> Explorer<'a, 'p> {
        let setup = Setup { timing, seeks_races: properties.races, ..self.setup.clone() };
        explorer(self.punctual.machine.program, setup, failures, Context { properties, ..self.context })
    }

    fn slack(&self) -> i64 {
        i64::from(self.context.options.max_delay) * 1_000_000
    }

    /// Nothing if the test needs another round.
    fn advance(&mut self, round: u32, is_last: bool) -> Result<Option<Outcome>, Stop> {
        let work = FIRST_ROUND << (3 * round).min(30);
        self.punctual.explore(Allowance { work, is_only_if_timed: is_last || round >= ROUNDS_IN_TURN })?;
        match &self.punctual.outcome {
            outcome if !self.punctual.machine.has_met_time => Ok(outcome.clone()),
            Some(Outcome::Bug(bug)) if bug.kind == GoBugKind::Race => {
                Ok(self.worse_than_race().or(Some(Outcome::Bug(bug.clone()))))
            }
            outcome @ Some(Outcome::Bug(_) | Outcome::Unsupported(_) | Outcome::Unconfirmed) => Ok(outcome.clone()),
            _ => {
                let properties = self.context.properties;
                let mut timed = self.timed.take().unwrap_or_else(|| {
                    Box::new(Timed {
                        loose: self.explorer(Timing::Loose, Failures::Noted, properties),
                        late: self.explorer(Timing::Late(self.slack()), Failures::Sought, properties),
                        sleepless: self.explorer(Timing::Sleepless(self.slack()), Failures::Noted, Properties::RACES),
                        flaky: None,
                    })
                });
                let outcome = timed.advance(self.punctual.outcome.as_ref(), round, work, properties);
                self.timed = Some(timed);
                outcome
            }
        }
    }

    /// A hang or a panic that needs a delay.
    fn worse_than_race(&self) -> Option<Outcome> {
        let properties = Properties { races: false, ..self.context.properties };
        if !properties.panics && !properties.stuck {
            return None;
        }
        let mut late = self.explorer(Timing::Late(self.slack()), Failures::Noted, properties);
        late.explore(Allowance::of(LOOSE_SHARE * FIRST_ROUND)).ok()?;
        late.outcome.filter(|outcome| matches!(outcome, Outcome::Bug(_)))
    }

    fn explorers(&self) -> impl Iterator<Item = &Explorer<'a, 'p>> {
        [&self.punctual].into_iter().chain(self.timed.iter().flat_map(|timed| [&timed.loose, &timed.late]))
    }

    pub fn uses_lasting_memory(&self) -> bool {
        self.explorers().any(|explorer| explorer.machine.writes.uses_lasting)
    }

    pub fn changes_lasting_memory(&self) -> bool {
        self.explorers().any(|explorer| explorer.machine.writes.changes_lasting)
    }

    pub fn into_checked(mut self) -> Checked {
        let flaky = self.timed.as_mut().and_then(|timed| timed.flaky.take());
        let bounds = self.explorers().flat_map(|explorer| &explorer.machine.inputs.bounds);
        let mut assumptions: Vec<String> = bounds.cloned().collect();
        assumptions.sort();
        assumptions.dedup();
        if let Some(timed) = &self.timed
            && matches!(timed.late.outcome, Some(Outcome::Safe { .. }))
        {
            let milliseconds = self.context.options.max_delay;
            assumptions.push(format!("Goroutines were held up by at most {milliseconds} ms in a run."));
            if timed.late.machine.inputs.is_needed(Source::CLOCK) {
                let sentence =
                    "The clock was read after hold-ups up to a timer, or just over a duration of the program.";
                assumptions.push(sentence.to_owned());
            }
        }
        let coverage = Coverage {
            is_punctual: self.punctual.machine.has_met_time,
            has_all_schedules: matches!(self.punctual.outcome, Some(Outcome::Safe { .. })),
            preemptions: self.punctual.preemptions,
            greatest_bound: self.punctual.machine.entry().greatest_bound.filter(|_| self.setup.selection.len() == 1),
        };
        Checked {
            states: self.explorers().map(|explorer| explorer.states).max().unwrap_or(0),
            flaky: flaky.map(|bug| self.with_least_delay(bug)),
            outcome: self.outcome.unwrap_or(Outcome::TooLarge),
            name: self.name,
            assumptions,
            coverage,
        }
    }
}

impl Timed<'_, '_> {
    /// For a test that the punctual search has found no bug in so far.
    fn advance(
        &mut self,
        punctual: Option<&Outcome>,
        round: u32,
        work: u64,
        properties: Properties,
    ) -> Result<Option<Outcome>, Stop> {
        let has_been_proved = matches!(self.loose.outcome, Some(Outcome::Safe { .. }));
        self.loose.explore(Allowance::of(LOOSE_SHARE * work))?;
        let loose = self.loose.outcome.clone();
        match &loose {
            Some(Outcome::Bug(bug)) if !bug.has_used_timer => Ok(loose),
            Some(Outcome::Safe { may_spin: true }) if punctual.is_none() && round < ROUNDS_FOR_SPINNERS => Ok(None),
            Some(Outcome::Safe { .. } | Outcome::Sampled(..)) if !self.loose.machine.has_noted_failure => Ok(loose),
            Some(Outcome::Safe { .. }) => {
                if !has_been_proved {
                    self.find_flaky(work)?;
                }
                // Only the punctual search can tell that every failure needs a delay.
                Ok(self.late.outcome.take_if(|late| matches!(late, Outcome::Bug(_))).or(punctual.cloned()))
            }
            _ => self.decide_late(punctual, work, properties),
        }
    }

    /// Searches the late timing. After a failure that needs a delay, that search is to start again and look for bugs
    /// only.
    fn find_flaky(&mut self, work: u64) -> Result<bool, Stop> {
        self.late.explore(Allowance::of(work))?;
        let is_flaky =
            |late: &mut Outcome| matches!(late, Outcome::Bug(bug) if bug.kind == GoBugKind::Test && bug.delay > 0);
        let Some(Outcome::Bug(bug)) = self.late.outcome.take_if(is_flaky) else { return Ok(false) };
        self.flaky = Some(bug);
        self.late.machine.failures = Failures::Noted;
        Ok(true)
    }

    fn decide_late(
        &mut self,
        punctual: Option<&Outcome>,
        work: u64,
        properties: Properties,
    ) -> Result<Option<Outcome>, Stop> {
        if self.find_flaky(work)? {
            self.late.explore(Allowance::of(work))?;
        }
        match &self.late.outcome {
            Some(Outcome::Safe { .. }) => {}
            Some(Outcome::TooLarge) if self.loose.outcome.is_none() => return Ok(None),
            other => return Ok(other.clone()),
        }
        if properties.races {
            self.sleepless.explore(Allowance::of(work))?;
            // A loop that sleeps until the clock shows some time has no end there.
            let may_be_endless = self.sleepless.machine.inputs.is_needed(Source::CLOCK);
            match &self.sleepless.outcome {
                Some(Outcome::Bug(race)) => return Ok(Some(Outcome::Bug(race.clone()))),
                unfinished @ (None | Some(Outcome::TooLarge)) if !may_be_endless => return Ok(unfinished.clone()),
                _ => {}
            }
        }
        Ok(if self.flaky.is_some() { punctual.cloned() } else { self.late.outcome.clone() })
    }
}
