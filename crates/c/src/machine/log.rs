//! What a replay notes of a run: a row for each stretch of one statement in one thread.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallscope_core::Span;

use super::Machine;
use super::footprint::{Access, Spot};
use super::thread::{Kind, Value};
use crate::code::{Operand, Register};
use crate::pointer;
use crate::syntax::LIBRARY;
use crate::syntax::ast::VariableId;
use crate::syntax::types::TypeId;
use crate::weak::Graph;

/// Of a longer run, the rows between the first and the last are dropped.
pub(crate) const FIRST_ROWS: usize = 1000;
const LAST_ROWS: usize = 3000;
const MOST_NOTES: usize = 48;
const MOST_NOTED_BYTES: u32 = 64;
const MOST_OUTPUT_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shown {
    Known(i64),
    Between(i128, i128),
    Opaque,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Note {
    Sets(VariableId, Shown),
    /// With the bytes and their shadows.
    Writes(Spot, Vec<u8>, Vec<u8>),
    Reads {
        spot: Spot,
        bytes: Vec<u8>,
        shadows: Vec<u8>,
    },
    /// Under weak memory: the thread and the statement of the write that a read sees, unless that is the first value.
    ReadsFrom {
        spot: Spot,
        value: i64,
        write: Option<(u32, Span)>,
        is_latest: bool,
    },
    /// Under weak memory: a write that is ordered before one that was made earlier.
    WritesEarly(Spot, i64),
    /// With the size.
    Allocates(u32, u32),
    Discards(u32),
    Branches(bool),
    Starts {
        thread: u32,
        routine: u32,
    },
    Synchronises,
    WakesSpuriously,
    TimesOut,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    pub thread: u32,
    /// The statements that it is in, outermost first. Never empty.
    pub stack: Vec<Span>,
    pub notes: Vec<Note>,
    pub accesses: Vec<Access>,
}

#[derive(Default)]
pub(crate) struct Log {
    pub rows: VecDeque<Row>,
    /// How many were dropped after the first `FIRST_ROWS`.
    pub dropped: usize,
    /// The routine of each thread that was started, in order.
    pub started: Vec<(u32, u32)>,
    /// What the program takes its allocations for, and their order.
    pub types: FxHashMap<u32, TypeId>,
    pub allocated: Vec<(u32, u32)>,
    pub output: Vec<u8>,
    pub graph: Graph,
    /// The thread, the frame and the op that were logged last.
    latest: Option<(u32, usize, Span, u32)>,
    /// The last statement that each thread was in.
    stacks: FxHashMap<u32, Vec<Span>>,
}

impl Log {
    pub(super) fn access(&mut self, access: Access) {
        if let Some(row) = self.rows.back_mut() {
            row.accesses.truncate(MOST_NOTES);
            row.accesses.push(access);
        }
    }

    /// What comes next gets a row of its own.
    pub fn end_row(&mut self) {
        self.latest = None;
    }

    fn begin_row(&mut self, thread: u32, stack: Vec<Span>) {
        let is_silent = self.rows.back().is_some_and(|last| last.notes.is_empty() && last.accesses.is_empty());
        let is_repeat = self.rows.len() > 1 && self.rows.back() == self.rows.get(self.rows.len() - 2);
        if is_silent || is_repeat {
            self.rows.pop_back();
        }
        if self.rows.len() >= FIRST_ROWS + 2 * LAST_ROWS {
            self.dropped += self.rows.drain(FIRST_ROWS..FIRST_ROWS + LAST_ROWS).count();
        }
        self.rows.push_back(Row { thread, stack, notes: Vec::new(), accesses: Vec::new() });
    }
}

impl Machine<'_> {
    /// Begins a row if the current op needs one.
    pub(super) fn log_position(&mut self) {
        let span = self.op.span;
        let depth = self.own.frames.len();
        let Some(log) = &self.log else { return };
        let goes_on = log.latest.is_some_and(|(thread, frame, earlier, at)| {
            thread == self.current
                && (span.file == LIBRARY || ((frame, earlier) == (depth, span) && at <= self.frame.at))
        });
        let stack = (!goes_on).then(|| self.stack());
        let Some(log) = &mut self.log else { return };
        if let Some(mut stack) = stack {
            // What the library does when a thread ends belongs to the end of its function.
            if stack.is_empty() {
                let Some(last) = log.stacks.get(&self.current) else { return log.latest = None };
                stack.clone_from(last);
            }
            log.stacks.insert(self.current, stack.clone());
            log.latest = Some((self.current, depth - 1, stack[stack.len() - 1], 0));
            log.begin_row(self.current, stack);
        }
        if span.file != LIBRARY {
            log.latest = Some((self.current, depth, span, self.frame.at));
        }
    }

    #[inline]
    pub(super) fn log_note(&mut self, note: impl FnOnce(&Self) -> Note) {
        if self.log.is_none() {
            return;
        }
        let note = note(self);
        let Some(log) = &mut self.log else { return };
        match note {
            Note::Starts { thread, routine } => log.started.push((thread, routine)),
            Note::Allocates(object, size) => log.allocated.push((object, size)),
            _ => {}
        }
        if let Some(row) = log.rows.back_mut().filter(|row| row.notes.len() < MOST_NOTES && row.thread == self.current)
        {
            row.notes.push(note);
        }
    }

    #[inline]
    pub(super) fn log_register(&mut self, register: Register) {
        if self.log.is_none() || self.op.span.file == LIBRARY {
            return;
        }
        let Some(variable) = self.code.routines[self.frame.routine as usize].names[register as usize] else { return };
        self.log_note(|machine| {
            let shown = match machine.get(Operand::Register(register)) {
                Value { bits, kind: Kind::Known } => Shown::Known(bits),
                Value { kind: Kind::Opaque, .. } => Shown::Opaque,
                symbol => Shown::Between(machine.range(symbol).0, machine.range(symbol).1),
            };
            Note::Sets(variable, shown)
        });
    }

    #[inline]
    pub(super) fn log_write(&mut self, spot: Spot) {
        self.log_note(|machine| {
            let spot = Spot { length: spot.length.min(MOST_NOTED_BYTES), ..spot };
            let (bytes, shadows) = machine.memory.copy_of(spot.object, spot.offset, spot.length);
            Note::Writes(spot, bytes, shadows)
        });
    }

    #[inline]
    pub(super) fn log_read(&mut self, spot: Spot) {
        self.log_note(|machine| {
            let (bytes, shadows) = machine.memory.copy_of(spot.object, spot.offset, spot.length);
            Note::Reads { spot, bytes, shadows }
        });
    }

    pub(super) fn log_type(&mut self, address: Value, ty: TypeId) {
        if let (Some(log), Some((object, 0)), false) =
            (&mut self.log, pointer::parts(address.bits), self.op.span.file == LIBRARY)
        {
            log.types.entry(object).or_insert(ty);
        }
    }

    pub(super) fn log_output(&mut self, text: &[u8]) {
        if let Some(log) = self.log.as_mut().filter(|log| log.output.len() < MOST_OUTPUT_BYTES) {
            log.output.extend_from_slice(text);
        }
    }
}
