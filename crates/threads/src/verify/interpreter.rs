//! Runs single schedules on plain integers, skipping nothing. It checks what the packed machine finds, and records
//! what each operation did.

use crate::analyse::Model;
use crate::code::{Action, Code, ENTRY, Fault, Memory, SlotId, UNBORN};

/// Far more than any step of the machine takes. It ends a random turn that goes round in an atomic section.
const MOST_OPS_PER_TURN: usize = 2_000_000;

/// One operation as it ran.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub thread: usize,
    pub at: usize,
    pub reads: Vec<SlotId>,
    pub write: Option<Write>,
    /// The value of its condition, or the thread that it started.
    pub result: i64,
}

impl Event {
    pub fn action<'m>(&self, model: &'m Model) -> &'m Action {
        &model.code.threads[self.thread].ops[self.at].action
    }

    pub fn is_choice(&self, model: &Model) -> bool {
        matches!(self.action(model), Action::Choose(..)) && !model.plans[self.thread].is_idle[self.at]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Write {
    pub slot: SlotId,
    pub old: i64,
    pub new: i64,
}

/// Why a turn did not reach a stop. Its last event is the operation concerned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interruption {
    Waits,
    Fails(Fault),
    /// The thread is not running, the code does not go on, or a value was picked that is not on offer.
    Impossible,
}

impl From<Fault> for Interruption {
    fn from(fault: Fault) -> Self {
        Self::Fails(fault)
    }
}

#[derive(Clone)]
pub(crate) struct Interpreter<'m> {
    model: &'m Model,
    values: Vec<i64>,
    pub positions: Vec<usize>,
}

struct Recorder<'a> {
    code: &'a Code,
    values: &'a [i64],
    reads: &'a mut Vec<SlotId>,
}

impl Memory for Recorder<'_> {
    fn load(&mut self, slot: SlotId) -> i64 {
        self.reads.push(slot);
        self.values[slot.index()]
    }

    fn code(&self) -> &Code {
        self.code
    }
}

/// Picks one of the values on offer.
pub(crate) type Picker<'p> = &'p mut dyn FnMut(&[i64]) -> Option<i64>;

impl<'m> Interpreter<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut positions = vec![UNBORN; model.code.threads.len()];
        positions[0] = ENTRY;
        Self { model, values: model.code.slots.iter().map(|slot| slot.initial).collect(), positions }
    }

    /// Runs a thread to its next stop. An interrupted turn leaves its events, but no change.
    pub fn turn(&mut self, thread: usize, pick: Picker<'_>, events: &mut Vec<Event>) -> Result<(), Interruption> {
        let first = events.len();
        let positions = self.positions.clone();
        let mut outcome = Err(Interruption::Impossible);
        for _ in 0..MOST_OPS_PER_TURN {
            let mut event = Event { thread, at: self.positions[thread], reads: Vec::new(), write: None, result: 0 };
            let next = self.execute(&mut event, pick);
            events.push(event);
            match next {
                Ok(next) => self.positions[thread] = next,
                Err(interruption) => {
                    outcome = Err(interruption);
                    break;
                }
            }
            if self.model.plans[thread].stops[self.positions[thread]] {
                return Ok(());
            }
        }
        self.positions = positions;
        let writes = events[first..].iter().rev().filter_map(|event| event.write);
        writes.for_each(|write| self.values[write.slot.index()] = write.old);
        outcome
    }

    fn execute(&mut self, event: &mut Event, pick: Picker<'_>) -> Result<usize, Interruption> {
        let model = self.model;
        let thread = event.thread;
        let at = event.at;
        let action = &model.code.threads[thread].ops[at].action;
        let memory = &mut Recorder { code: &model.code, values: &self.values, reads: &mut event.reads };
        event.result = action.operand().map_or(Ok(0), |operand| operand.evaluate(memory))?;
        let mut write = None;
        match *action {
            Action::Unborn | Action::End | Action::Outgrown(_) => return Err(Interruption::Impossible),
            Action::Set(ref place, _) => write = Some(place.target(event.result, memory)?),
            Action::Choose(slot, _) if model.plans[thread].is_idle[at] => write = Some((slot, 0)),
            Action::Choose(slot, _) => {
                let mut options = Vec::new();
                model.options(thread, at, memory, &mut options)?;
                let value = pick(&options).filter(|value| options.contains(value));
                write = Some((slot, value.ok_or(Interruption::Impossible)?));
            }
            Action::Jump(target) => return Ok(target),
            Action::Unless(_, target) if event.result == 0 => return Ok(target),
            Action::Wait(_) if event.result == 0 => return Err(Interruption::Waits),
            Action::Check(_, fault) if event.result == 0 => return Err(fault.into()),
            Action::Start(started) => (self.positions[started], event.result) = (ENTRY, started as i64),
            _ => {}
        }
        event.write =
            write.map(|(slot, new)| Write { slot, old: std::mem::replace(&mut self.values[slot.index()], new), new });
        Ok(at + 1)
    }
}
