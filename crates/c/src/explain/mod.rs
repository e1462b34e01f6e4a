//! A witness is replayed on a machine of its own that computes every value, and only then put into words.

mod naming;
mod narrate;
mod tidy;

use smallscope_core::Span;
use smallscope_verb::schedule::AccessKind;

use crate::code::Failure;
use crate::machine::{Access, Fault, Log, Machine, Manner, Names, Note, Outcome, Row, Rules, Spot};
use crate::search::{Stuck, Subject};
use crate::syntax::ast::VariableId;
use crate::{Racer, Severity, Verdict, Waiter};
use naming::Namer;

/// One step, with its choices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Turn {
    pub thread: u32,
    pub choices: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    Fault(Turn, Fault),
    Stuck(Vec<Stuck>),
    /// Two steps from one state, each with its access.
    Race(Box<[(Turn, Access); 2]>),
}

impl Flaw {
    pub fn is_race(&self) -> bool {
        matches!(self, Self::Race(_) | Self::Fault(_, Fault::Unordered(_)))
    }

    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fault(_, one), Self::Fault(_, other)) => {
                std::mem::discriminant(one) == std::mem::discriminant(other)
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

pub(crate) struct Witness {
    pub rules: Rules,
    pub names: Names,
    /// They lead to the state in which the flaw shows.
    pub turns: Vec<Turn>,
    pub flaw: Flaw,
}

/// What a repair goes by.
pub(crate) struct Evidence {
    pub rows: Vec<Row>,
    /// The statement that fails, those that wait, or the two that race.
    pub finals: Vec<Row>,
    /// Of a race.
    pub variable: Option<VariableId>,
    /// The global mutexes that are held at the end, or were at the first side of the race.
    pub held: Vec<VariableId>,
    pub wakes_spuriously: bool,
}

pub(crate) struct Explainer<'e> {
    subject: &'e Subject<'e>,
    names: Names,
    log: Box<Log>,
    flaw: Flaw,
    finals: Vec<Row>,
    /// Those of a race.
    sides: Vec<Access>,
}

impl<'e> Explainer<'e> {
    /// `None` if the turns do not lead to the flaw.
    pub fn confirm(subject: &'e Subject<'e>, witness: &Witness) -> Option<Self> {
        let tidy = tidy::tidied(&subject.code, witness);
        Self::replay(subject, witness, &tidy).or_else(|| Self::replay(subject, witness, &witness.turns))
    }

    fn replay(subject: &'e Subject<'e>, witness: &Witness, turns: &[Turn]) -> Option<Self> {
        let (mut machine, _) =
            Machine::new(&subject.code, witness.rules.clone(), witness.names.clone(), Some(Box::default()));
        for turn in turns {
            (attempt(&mut machine, turn, None) == Outcome::Moved).then(|| machine.keep())?;
        }
        let mut flaw = witness.flaw.clone();
        let mut finals = Vec::new();
        let mut sides = Vec::new();
        match &mut flaw {
            Flaw::Fault(turn, expected) => {
                let Outcome::Failed(fault) = attempt(&mut machine, turn, None) else { return None };
                let last = last_row(&mut machine, turn.thread)?;
                if let Fault::Unordered(race) = &fault {
                    let (thread, earlier, later) = **race;
                    let makes_it = |row: &&Row| {
                        row.thread == thread
                            && row.accesses.iter().any(|it| it.site == earlier.site && it.overlaps(&earlier))
                    };
                    finals.push(machine.log.as_ref()?.rows.iter().rfind(makes_it)?.clone());
                    sides = vec![earlier, later];
                }
                finals.push(last);
                *expected = fault;
            }
            Flaw::Race(race) => {
                for (turn, access) in race.iter() {
                    machine.log.as_mut()?.end_row();
                    (attempt(&mut machine, turn, Some(*access)) == Outcome::Arrived).then_some(())?;
                    finals.push(last_row(&mut machine, turn.thread)?);
                    sides.push(*access);
                    machine.roll_back();
                }
                (race[0].0.thread != race[1].0.thread && sides[0].races_with(&sides[1])).then_some(())?;
            }
            Flaw::Stuck(stuck) => {
                for &Stuck { thread, spins, .. } in stuck.iter() {
                    let stack = machine.stack_of(thread);
                    if spins {
                        finals.extend((!stack.is_empty()).then(|| Row {
                            thread,
                            stack,
                            notes: Vec::new(),
                            accesses: Vec::new(),
                        }));
                        continue;
                    }
                    machine.log.as_mut()?.end_row();
                    let Outcome::Blocked(_) = attempt(&mut machine, &Turn { thread, choices: Vec::new() }, None) else {
                        return None;
                    };
                    finals.extend(last_row(&mut machine, thread));
                    machine.roll_back();
                }
            }
        }
        let log = machine.log.take()?;
        let is_allowed = flaw.is_like(&witness.flaw) && log.graph.is_consistent();
        is_allowed.then_some(Self { subject, names: machine.names, log, flaw, finals, sides })
    }

    fn namer(&self) -> Namer<'_> {
        Namer::new(self.subject, &self.names, &self.log)
    }

    /// The first byte that both sides of a race access.
    fn contested(&self) -> Option<Spot> {
        let [one, other] = self.sides[..] else { return None };
        Some(Spot { object: one.object, offset: one.offset.max(other.offset), length: 1 })
    }

    pub fn verdict(&self, no_run_finishes: bool) -> Verdict {
        let namer = self.namer();
        let schedule = self.narrate(&namer);
        let line = |row: &Row| self.subject.program.line(statement(row));
        if let Some(spot) = self.contested() {
            let accesses = [0, 1].map(|side| {
                let row = &self.finals[side];
                let verb = access_kind(row, &self.sides[side]);
                Racer { thread: namer.thread(row.thread), line: line(row), writes: self.sides[side].writes, verb }
            });
            let is_simultaneous = matches!(self.flaw, Flaw::Race(_));
            return Verdict::Race {
                variable: namer.spot(spot),
                accesses,
                schedule,
                is_simultaneous,
                may_hide_faults: false,
            };
        }
        let Flaw::Fault(_, fault) = &self.flaw else {
            let waiters = self.finals.iter().map(|row| Waiter { thread: namer.thread(row.thread), line: line(row) });
            return Verdict::Deadlock { waiters: waiters.collect(), schedule, no_run_finishes };
        };
        let about = match *fault {
            Fault::Unset(spot) | Fault::Dead(spot) => namer.spot(spot),
            Fault::Overrun(object) => namer.object_name(object),
            Fault::UnsetLocal(variable) => self.subject.unit[variable].name.clone(),
            _ => String::new(),
        };
        let severity = match fault {
            Fault::Failed(Failure::Assertion) => Severity::Assertion,
            _ if fault.is_undefined() => Severity::Undefined,
            _ => Severity::Crash,
        };
        Verdict::Fails {
            severity,
            predicate: fault.predicate(&format!("`{about}`")),
            line: line(&self.finals[0]),
            schedule,
        }
    }

    pub fn evidence(&self) -> Evidence {
        let namer = self.namer();
        let mut held = Vec::new();
        for row in self.log.rows.iter().take_while(|&row| self.finals.first() != Some(row)) {
            for note in &row.notes {
                if let Note::Writes(spot, bytes, _) = note
                    && let Some(mutex) = namer.global_mutex(*spot)
                {
                    held.retain(|&other| other != mutex);
                    held.extend((bytes[0] != 0).then_some(mutex));
                }
            }
        }
        Evidence {
            rows: self.log.rows.iter().cloned().collect(),
            finals: self.finals.clone(),
            variable: self.contested().and_then(|spot| namer.variable(spot.object)),
            held,
            wakes_spuriously: self.log.rows.iter().any(|row| row.notes.contains(&Note::WakesSpuriously)),
        }
    }
}

fn attempt(machine: &mut Machine<'_>, turn: &Turn, goal: Option<Access>) -> Outcome {
    machine.choices.set(&turn.choices);
    machine.step_until(turn.thread, goal)
}

/// Takes it out of the log.
fn last_row(machine: &mut Machine<'_>, thread: u32) -> Option<Row> {
    let log = machine.log.as_mut()?;
    log.end_row();
    (log.rows.back()?.thread == thread).then(|| log.rows.pop_back())?
}

pub(crate) fn statement(row: &Row) -> Span {
    row.stack[row.stack.len() - 1]
}

fn access_kind(row: &Row, access: &Access) -> AccessKind {
    match access.manner {
        Manner::Discarding => AccessKind::Discards,
        Manner::Atomic if row.notes.contains(&Note::Synchronises) => AccessKind::Uses,
        _ => AccessKind::of(access.writes),
    }
}
