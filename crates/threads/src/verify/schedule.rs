//! A trace as a reader wants it: source lines, with the variables that they change.

use std::collections::BTreeSet;

use smallscope_core::Span;
use smallscope_verb::schedule::{self, Schedule, ScheduleStep, ScheduleStepKind, ScheduleValue};

use super::interpreter::Event;
use super::trace::{Flaw, Trace};
use crate::analyse::{Model, Role};
use crate::code::{Action, Choice, Fault, SlotId, Storage, UNSET};
use crate::syntax::ast::{StatementKind, Type};
use crate::{Line, Severity, Subject};

const MOST_ROWS: usize = 600;
/// A schedule starts with the values of at most this many globals.
const MOST_INITIAL_VALUES: usize = 200;
/// A step notes the values of at most this many variables that it reads.
const MOST_READS: usize = 4;

impl Fault {
    /// What the failing statement does, as in "the statement at line 3 …".
    pub fn predicate(self) -> &'static str {
        match self {
            Self::Assertion | Self::DeadlockAssertion => "can fail",
            Self::DivisionByZero => "can divide by zero",
            Self::IndexOutOfBounds => "can index an array out of bounds",
            Self::BadPointer => "can use a null or invalid pointer",
            Self::Unset => "can use a value that was never set",
            Self::DivisionOverflow => "can divide the least integer by -1",
            Self::BadShift => "can shift by a count that is out of range",
            Self::MixedMutexes => "can wait with another mutex than the other waiters",
            Self::ReadsText => "needs the characters of a string or of `argv`, which are not modelled",
            Self::Reinterprets => "uses memory or an address as another type, and bytes are not modelled",
            Self::MutexNotHeld => "can unlock a mutex that its thread does not hold",
            Self::Abort => "can abort the program",
        }
    }

    pub fn severity(self) -> Severity {
        match self {
            Self::Assertion | Self::DeadlockAssertion => Severity::Assertion,
            Self::Unset | Self::MixedMutexes => Severity::Undefined,
            _ => Severity::Crash,
        }
    }

    pub fn is_assertion(self) -> bool {
        matches!(self, Self::Assertion | Self::DeadlockAssertion)
    }
}

struct Narrator<'n> {
    subject: &'n Subject<'n>,
    model: &'n Model,
    /// The values after the events told so far.
    values: Vec<i64>,
}

pub(crate) fn narrate(subject: &Subject<'_>, model: &Model, trace: &Trace) -> Schedule {
    let code = &model.code;
    let mut narrator = Narrator { subject, model, values: code.slots.iter().map(|slot| slot.initial).collect() };
    let events = trace.events.iter().chain(trace.attempts.iter().flatten());
    let touched = events.flat_map(|event| event.reads.iter().copied().chain(event.write.map(|write| write.slot)));
    let globals: BTreeSet<SlotId> =
        touched.filter(|&slot| code.storage(slot) == Storage::Global && !code[slot].name.is_empty()).collect();
    let initial = globals.into_iter().take(MOST_INITIAL_VALUES).map(|slot| narrator.binding(slot)).collect();

    let op = |event: &Event| &code.threads[event.thread].ops[event.at];
    let is_one_row = |a: &Event, b: &Event| {
        a.thread == b.thread && a.at < b.at && (op(a).site, op(a).span) == (op(b).site, op(b).span)
    };
    let rows: Vec<&[Event]> = trace.events.chunk_by(is_one_row).collect();
    let gap = MOST_ROWS / 4..rows.len().saturating_sub(MOST_ROWS - MOST_ROWS / 4);
    let mut steps = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let fails = matches!(trace.flaw, Flaw::Fails(_)) && index + 1 == rows.len();
        if !gap.contains(&index) {
            steps.extend(narrator.row(row, if fails { ScheduleStepKind::Fails } else { ScheduleStepKind::Runs }));
        } else if index == gap.start {
            steps.push(narrator.gap(&rows[gap.clone()]));
        }
    }
    let attempts = trace.attempts.iter().filter_map(|attempt| attempt.chunk_by(is_one_row).next_back());
    let waits = attempts.filter(|row| !code.threads[row[0].thread].only_watches);
    steps.extend(waits.filter_map(|row| narrator.row(row, ScheduleStepKind::Waits)));
    Schedule { threads: code.threads.iter().map(|thread| thread.name.clone()).collect(), initial, steps }
}

impl Narrator<'_> {
    /// Adjacent events of one statement, unless they do nothing that a reader could see.
    fn row(&mut self, events: &[Event], kind: ScheduleStepKind) -> Option<ScheduleStep> {
        let model = self.model;
        let thread = events[0].thread;
        let code = &model.code;
        let ops = &model.code.threads[thread].ops;
        let mut changed = Vec::new();
        let mut read = Vec::new();
        let mut notes = Vec::new();
        let mut is_told = kind != ScheduleStepKind::Runs;
        for event in events {
            // With fine steps it matters when a shared variable is read, and what the thread then believes.
            let is_telling = |slot: SlotId| {
                kind != ScheduleStepKind::Runs
                    || (self.subject.is_fine
                        && model.roles[slot.index()] == Role::Contended
                        && matches!(code[slot].ty, Type::Int(_)))
            };
            for &slot in event.reads.iter().filter(|&&slot| !code[slot].name.is_empty() && is_telling(slot)) {
                read.extend(read.iter().all(|&(seen, _)| seen != slot).then(|| (slot, self.binding(slot).value)));
            }
            let is_unused = matches!(ops[event.at].action, Action::Choose(..)) && model.plans[thread].is_idle[event.at];
            if let Some(write) = event.write.filter(|_| kind != ScheduleStepKind::Waits && !is_unused) {
                self.values[write.slot.index()] = write.new;
                // That a variable is gone is of interest only if another thread may still use it.
                let is_news =
                    write.new != UNSET || (write.old != UNSET && model.roles[write.slot.index()] == Role::Contended);
                let is_listed = is_news && !code[write.slot].name.is_empty() && !changed.contains(&write.slot);
                changed.extend(is_listed.then_some(write.slot));
            }
            match ops[event.at].action {
                Action::Choose(_, Choice::Spurious) if event.write.is_some_and(|write| write.new == 1) => {
                    notes.push(schedule::Event::WakesSpuriously)
                }
                Action::Pass | Action::Jump(_) | Action::Set(..) | Action::Choose(..) => {}
                Action::Start(started) if code.threads[started].name.contains('#') => {
                    notes.push(schedule::Event::Starts { thread: code.threads[started].name.clone() })
                }
                _ => is_told = true,
            }
        }
        notes.extend(
            read.into_iter()
                .take(MOST_READS)
                .map(|(slot, value)| schedule::Event::Sees { object: code[slot].name.clone(), value }),
        );
        let first = &ops[events[0].at];
        let last = events.last()?;
        let is_test = matches!(
            self.subject.unit[code[first.site].statement].kind,
            StatementKind::If(..) | StatementKind::Loop(_)
        );
        if is_test && kind == ScheduleStepKind::Runs && matches!(ops[last.at].action, Action::Unless(..)) {
            notes.push(schedule::Event::Branches { taken: last.result != 0 });
        }
        (is_told || !changed.is_empty() || !notes.is_empty()).then(|| {
            let changes = changed.into_iter().map(|slot| self.binding(slot)).collect();
            ScheduleStep { changes, ..self.step(thread, first.span, kind) }.telling(notes)
        })
    }

    fn step(&self, thread: usize, span: Span, kind: ScheduleStepKind) -> ScheduleStep {
        let Line { number, header } = self.subject.program.line(span);
        let text = self.subject.program.excerpt(span);
        ScheduleStep { thread: thread as u32, file: header, line: number, text, kind, ..ScheduleStep::default() }
    }

    fn gap(&mut self, rows: &[&[Event]]) -> ScheduleStep {
        let mut changed = BTreeSet::new();
        for write in rows.iter().copied().flatten().filter_map(|event| event.write) {
            self.values[write.slot.index()] = write.new;
            changed.extend((!self.model.code[write.slot].name.is_empty()).then_some(write.slot));
        }
        let Event { thread, at, .. } = rows[0][0];
        ScheduleStep {
            text: format!("{} steps are left out", rows.len()),
            changes: changed.into_iter().map(|slot| self.binding(slot)).collect(),
            ..self.step(thread, self.model.code.threads[thread].ops[at].span, ScheduleStepKind::Gap)
        }
    }

    fn binding(&self, slot: SlotId) -> ScheduleValue {
        let code = &self.model.code;
        let value = self.values[slot.index()];
        let thread_name = |number: usize| code.threads.get(number).map_or("?", |thread| &*thread.name);
        let text = match &code[slot].ty {
            _ if value == UNSET => "(no value)".to_owned(),
            Type::Mutex if value == 0 => "free".to_owned(),
            Type::Mutex => format!("held by {}", thread_name((value as usize).wrapping_sub(1))),
            Type::Condition if value == 0 => "not awaited".to_owned(),
            Type::Condition => {
                let waiting: Vec<&str> = (0..63).filter(|bit| value >> bit & 1 == 1).map(thread_name).collect();
                format!("awaited by {}", waiting.join(" and "))
            }
            Type::Pointer(_) if value == 0 => "NULL".to_owned(),
            Type::Pointer(target) if matches!(**target, Type::Function(_)) => {
                let function = self.subject.unit.functions.get((value as usize).wrapping_sub(1));
                function.map_or(value.to_string(), |function| function.name.clone())
            }
            Type::Pointer(_) => {
                code.pointee(value).map_or(value.to_string(), |target| format!("&{}", self.name(target)))
            }
            Type::Int(int) if !int.signed => (value as u64).to_string(),
            _ => value.to_string(),
        };
        ScheduleValue { name: self.name(slot), value: text }
    }

    fn name(&self, slot: SlotId) -> String {
        let code = &self.model.code;
        match code.storage(slot) {
            Storage::Local { thread, .. } => format!("{}:{}", code.threads[thread].name, code[slot].name),
            _ => code[slot].name.clone(),
        }
    }
}
