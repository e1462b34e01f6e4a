//! A heap and the parked goroutines. Identical goroutines are kept once, with a count.

use std::collections::VecDeque;

use smallscope_core::Span;

use super::clock::{Clock, Tempo, Timing};
use super::heap::{Heap, Word, mix};
use crate::program::{Class, FunctionId, Op, Program, Registers, Site};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Frame {
    pub function: FunctionId,
    /// In a caller, this is the call.
    pub position: u32,
    /// Where its registers start on the stack. Its deferred calls follow them, each as its arguments, their
    /// number, and its function.
    pub base: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Ordinary,
    Entry,
    /// A search wants to know whether it can ever move, or whether it can ever end.
    Watched,
}

/// In a [`State`], `count` identical goroutines, whose dead registers are zero.
#[derive(Default)]
pub(crate) struct Goroutine {
    pub count: u32,
    pub role: Role,
    /// Whether it is known to have got to where it is parked, because time has passed since.
    pub(super) is_waiting: bool,
    /// A hash that does not depend on how objects are numbered.
    pub(super) key: u64,
    pub(super) frames: Vec<Frame>,
    pub(super) stack: Vec<Word>,
    /// The members' lanes, when a schedule is traced.
    pub lanes: VecDeque<u32>,
}

impl Goroutine {
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.count = other.count;
        self.role = other.role;
        self.is_waiting = other.is_waiting;
        self.key = other.key;
        self.frames.clone_from(&other.frames);
        self.stack.clone_from(&other.stack);
    }

    pub(super) fn top(&self) -> Frame {
        self.frames[self.frames.len() - 1]
    }

    pub fn function(&self) -> FunctionId {
        self.top().function
    }

    pub fn op<'p>(&self, program: &'p Program) -> &'p Op {
        &program.functions[self.top().function.index()].code[self.top().position as usize]
    }

    pub(super) fn read(&self, registers: Registers) -> &[Word] {
        &self.stack[self.top().base as usize..][registers.range()]
    }

    pub(super) fn get(&self, register: u32) -> Word {
        self.stack[(self.top().base + register) as usize]
    }

    pub(super) fn write(&mut self, start: u32, words: &[Word]) {
        let start = (self.top().base + start) as usize;
        self.stack[start..start + words.len()].copy_from_slice(words);
    }

    pub(super) fn jump(&mut self, position: u32) {
        let top = self.frames.len() - 1;
        self.frames[top].position = position;
    }

    /// Calls a function whose arguments are on the stack from `base` on.
    pub(super) fn enter(&mut self, program: &Program, function: FunctionId, base: usize) {
        self.stack.resize(base + program.functions[function.index()].registers as usize, Word::ZERO);
        self.frames.push(Frame { function, position: 0, base: base as u32 });
    }

    /// The innermost place that it is at in the user's file.
    pub fn site(&self, program: &Program) -> Option<Site> {
        self.frames
            .iter()
            .rev()
            .find_map(|frame| program.functions[frame.function.index()].sites[frame.position as usize])
    }

    /// Whether a path through the code leads to the end of each function that it is in.
    pub fn can_return(&self, program: &Program) -> bool {
        self.frames.iter().all(|frame| program.functions[frame.function.index()].can_return(frame.position))
    }

    /// Its place in the innermost function that is no helper of tests.
    pub fn site_outside_helpers(&self, program: &Program) -> Option<Site> {
        self.frames.iter().rev().find_map(|frame| {
            let function = &program.functions[frame.function.index()];
            function.sites[frame.position as usize].filter(|_| !function.is_helper)
        })
    }

    /// The places of the calls that led there, innermost first.
    pub fn callers(&self, program: &Program) -> impl Iterator<Item = Site> {
        let frames =
            self.frames.iter().rev().map(|frame| (&program.functions[frame.function.index()], frame.position as usize));
        let calls = frames.filter(|(function, position)| !matches!(function.code[*position], Op::RunDeferred { .. }));
        calls.filter_map(|(function, position)| function.sites[position]).skip(1)
    }

    /// The library function that the user's code is in a call of.
    pub fn library_call<'p>(&self, program: &'p Program) -> Option<&'p str> {
        let functions = self.frames.iter().rev().map(|frame| &program.functions[frame.function.index()]);
        functions.take_while(|function| function.kind.is_library()).last().map(|function| &function.name[..])
    }

    /// The user's words for what it is about to load or store.
    pub fn accessed_expression(&self, program: &Program) -> Option<Span> {
        let expressions = &program.functions[self.top().function.index()].expressions;
        let index = expressions.binary_search_by_key(&self.top().position, |(position, _)| *position).ok()?;
        Some(expressions[index].1)
    }

    /// The registers of a frame that will be read again, as bits.
    pub(super) fn live<'p>(&self, program: &'p Program, depth: usize) -> &'p [u64] {
        let Frame { function, position, .. } = self.frames[depth];
        let function = &program.functions[function.index()];
        let position = position as usize;
        let is_calling = depth + 1 < self.frames.len() && matches!(function.code[position], Op::Call { .. });
        function.liveness.before(position + usize::from(is_calling))
    }

    /// Zeroes the dead registers, and sets the key.
    fn settle(&mut self, program: &Program) {
        for depth in 0..self.frames.len() {
            let frame = self.frames[depth];
            let live = self.live(program, depth);
            let function = &program.functions[frame.function.index()];
            let registers = &mut self.stack[frame.base as usize..][..function.registers as usize];
            for (index, word) in registers.iter_mut().enumerate() {
                if live[index / 64] >> (index % 64) & 1 == 0 {
                    *word = Word::ZERO;
                }
            }
            if let Op::Call { results, .. } = function.code[frame.position as usize] {
                registers[results.range()].fill(Word::ZERO);
            }
        }
        self.set_key();
    }

    pub(super) fn set_key(&mut self) {
        let places = self.frames.iter().map(|frame| (frame.function.index() as u64) << 32 | u64::from(frame.position));
        let words = self.stack.iter().filter(|word| **word != Word::ZERO).map(|word| word.blind());
        self.key = if self.role == Role::Entry { 0 } else { places.chain(words).fold(0, mix) | 1 };
    }

    fn is_like(&self, other: &Self) -> bool {
        self.role == other.role
            && self.is_waiting == other.is_waiting
            && self.frames == other.frames
            && self.stack == other.stack
    }
}

#[derive(Default)]
pub(crate) struct State {
    pub(super) heap: Heap,
    pub(super) clock: Clock,
    pub tempo: Tempo,
    /// In order of key.
    pub groups: Vec<Goroutine>,
}

impl State {
    pub fn initial(program: &Program, timing: Timing) -> Self {
        let mut state = Self { clock: Clock::new(timing), ..Self::default() };
        state.heap.add(Class::GLOBALS, false, std::iter::repeat_n(Word::ZERO, program.global_words as usize));
        let mut entry = Goroutine { count: 1, role: Role::Entry, ..Goroutine::default() };
        entry.enter(program, program.start, 0);
        state.groups.push(entry);
        state
    }

    /// Without the lanes.
    pub fn copy_from(&mut self, other: &Self) {
        self.heap.copy_from(&other.heap);
        self.clock = other.clock;
        self.tempo = other.tempo;
        self.groups.resize_with(other.groups.len(), Goroutine::default);
        self.groups.iter_mut().zip(&other.groups).for_each(|(group, other)| group.copy_from(other));
    }

    /// Counting garbage.
    pub fn heap_size(&self) -> usize {
        self.heap.size()
    }

    /// Takes one member out of a group.
    pub(super) fn take(&mut self, index: usize, spare: &mut Vec<Goroutine>) -> Goroutine {
        let group = &mut self.groups[index];
        if group.count == 1 {
            return Goroutine { is_waiting: false, ..self.groups.remove(index) };
        }
        let mut member = spare.pop().unwrap_or_default();
        member.copy_from(group);
        member.lanes.extend(group.lanes.pop_front());
        member.count = 1;
        member.is_waiting = false;
        group.count -= 1;
        member
    }

    /// Puts a goroutine back, unless it has ended. Gives its group, and whether that is new.
    pub(super) fn park(
        &mut self,
        program: &Program,
        mut goroutine: Goroutine,
        spare: &mut Vec<Goroutine>,
    ) -> Option<(usize, bool)> {
        let mut position = None;
        if !goroutine.frames.is_empty() {
            goroutine.settle(program);
            let end = self.groups.partition_point(|group| group.key <= goroutine.key);
            let same_key = (0..end).rev().take_while(|&index| self.groups[index].key == goroutine.key);
            let Some(index) = same_key.take(MOST_COMPARED).find(|&index| self.groups[index].is_like(&goroutine)) else {
                self.groups.insert(end, goroutine);
                return Some((end, true));
            };
            self.groups[index].count += 1;
            self.groups[index].lanes.append(&mut goroutine.lanes);
            position = Some((index, false));
        }
        goroutine.lanes.clear();
        if spare.len() < MOST_SPARE {
            spare.push(goroutine);
        }
        position
    }
}

/// More may end than ever start, as a search goes back to states in which they run.
const MOST_SPARE: usize = 1 << 10;
/// Bounds the time to park among many goroutines that differ only in what they point to.
const MOST_COMPARED: usize = 64;
