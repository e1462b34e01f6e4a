//! The interpreter: ops, calls, and unwinding after a panic.

use smallscope_core::Diagnostic;
use smallscope_verb::schedule::{AccessKind, Event};

use super::accesses::Touch;
use super::heap::{Pointer, Word, nil_dereference};
use super::inputs::require;
use super::scalars::convert;
use super::state::{Frame, Goroutine, Role};
use super::{Executed, FailureKind, Failures, Halt, Machine, Trap, runtime_error};
use crate::program::{
    Callee, EntryKind, FunctionId, FunctionKind, Op, Registers, Site, Source, TypeId, UNWINDING_WORDS,
};

/// How many rounds of loops and calls of the user's a goroutine makes before it parks anyway, so that a loop with
/// nothing shared in it becomes a cycle of states.
const ROUNDS_PER_STEP: u32 = 1 << 8;
const ROUNDS_PER_STEP_ALONE: u32 = 1 << 14;
const MOST_WORK_PER_STEP: u64 = 1 << 26;
const MOST_STACK_WORDS: usize = 1 << 20;

/// The first of [`UNWINDING_WORDS`]. It is zero in a function that returns.
pub(super) const PANICKING: i64 = 1;
const EXITING: i64 = 2;

/// What a goroutine may still do in its step.
pub(super) struct Turn {
    /// Whether the op that it was parked at may go ahead.
    pub is_granted: bool,
    /// Of the function that is running.
    kind: FunctionKind,
    rounds: u32,
}

impl Turn {
    /// Whether accesses to memory go ahead too.
    pub fn is_primitive(&self) -> bool {
        self.kind == FunctionKind::Primitive
    }

    fn spend_round(&mut self) -> Executed {
        if !self.kind.is_library() {
            self.rounds = self.rounds.checked_sub(1).ok_or(Trap::Park)?;
        }
        Ok(())
    }
}

impl Machine<'_> {
    /// Runs a goroutine until it parks or ends. False if it has ended the program.
    pub(super) fn run(&mut self, goroutine: &mut Goroutine, is_granted: bool) -> Result<bool, Halt> {
        let rounds = if self.is_alone() { ROUNDS_PER_STEP_ALONE } else { ROUNDS_PER_STEP };
        let mut turn = Turn { is_granted, kind: FunctionKind::User, rounds };
        let most_work = self.work + MOST_WORK_PER_STEP;
        while !goroutine.frames.is_empty() {
            if let Err(trap) = self.run_frame(goroutine, &mut turn, most_work)
                && let Some(goes_on) = self.handle(goroutine, trap)?
            {
                return Ok(goes_on);
            }
            turn.is_granted = false;
        }
        Ok(true)
    }

    /// `None` if the goroutine runs on, else whether the program does.
    pub(super) fn handle(&mut self, goroutine: &mut Goroutine, trap: Trap) -> Result<Option<bool>, Halt> {
        if let Trap::Park | Trap::Exit = trap {
            return Ok(Some(matches!(trap, Trap::Park)));
        }
        let site = goroutine.site(self.program);
        let (cause, value) = match trap {
            Trap::Limit(limit) => return Err(Halt::Limit(site, limit)),
            Trap::Needs(Source::FORMAT) => {
                let message = "depending on a text with an address, or with a rare form of `fmt`, is not supported";
                let span = site.map_or(self.entry().span, |site| self.program.sites[site.index()]);
                return Err(Halt::Unsupported(Diagnostic::new(span, message)));
            }
            Trap::Needs(source) => {
                self.inputs.need(source);
                return Err(Halt::Outdated);
            }
            Trap::Fatal(message) => return Err(self.crash(goroutine, FailureKind::Fatal, site, message)),
            Trap::Crash(origin, message) => return Err(self.crash(goroutine, FailureKind::Panic, origin, message)),
            Trap::FailTest(_) if self.failures == Failures::Noted => {
                self.has_noted_failure = true;
                return Err(Halt::Noted);
            }
            Trap::FailTest(message) => {
                let site = goroutine.site_outside_helpers(self.program).or(site);
                return Err(self.crash(goroutine, FailureKind::Test, site, message));
            }
            Trap::Unsupported(mut refusal) => {
                if self.program.functions[goroutine.function().index()].kind.is_library() {
                    refusal.span = site.map_or(self.entry().span, |site| self.program.sites[site.index()]);
                }
                return Err(Halt::Unsupported(refusal));
            }
            Trap::Vanish => {
                self.record(goroutine, |_| None);
                goroutine.frames.clear();
                return Ok(None);
            }
            Trap::RuntimeError(message) => match self.strings.intern(message.as_bytes()) {
                Ok(text) => (PANICKING, [self.program.runtime_error.index().into(), text]),
                Err(trap) => return self.handle(goroutine, trap),
            },
            Trap::Panic(value) => (PANICKING, value),
            _ => (EXITING, [Word::ZERO; 2]),
        };
        self.record(goroutine, |_| Some(if cause == PANICKING { Event::Panics } else { Event::EndsGoroutine }));
        self.unwind(goroutine, [Word::Int(cause), value[0], value[1], site.map_or(0, |site| site.index() + 1).into()]);
        Ok(None)
    }

    /// Leaves functions up to one that defers. A panic that leaves them all is handed to the library's `crash`.
    fn unwind(&mut self, goroutine: &mut Goroutine, cause: [Word; UNWINDING_WORDS as usize]) {
        while let Some(frame) = goroutine.frames.last().copied() {
            if let Some(epilogue) = self.program.functions[frame.function.index()].epilogue {
                goroutine.jump(epilogue.start);
                return goroutine.write(epilogue.unwinding, &cause);
            }
            goroutine.frames.pop();
            goroutine.stack.truncate(frame.base as usize);
        }
        if cause[0].int() == PANICKING {
            goroutine.stack.extend(&cause[1..]);
            goroutine.enter(self.program, self.program.crash, 0);
        } else if goroutine.role == Role::Entry && self.entry().kind == EntryKind::Main {
            goroutine.enter(self.program, self.program.linger, 0);
            if let Some(trace) = &mut self.trace {
                trace.lanes[0].origin = site_of(cause[3]);
            }
        }
    }

    /// Runs until the goroutine is in another frame. After a trap, it is at the op that trapped.
    fn run_frame(&mut self, goroutine: &mut Goroutine, turn: &mut Turn, most_work: u64) -> Executed {
        let Frame { function, mut position, base } = goroutine.top();
        let function = &self.program.functions[function.index()];
        let base = base as usize;
        turn.kind = function.kind;
        self.transaction.is_open &= !turn.is_primitive();
        loop {
            self.work += 1;
            goroutine.jump(position);
            let op = &function.code[position as usize];
            let registers = &mut goroutine.stack[base..];
            position += 1;
            match *op {
                Op::Fill { to, value } if to.len == 1 => registers[to.start as usize] = Word::Int(value),
                Op::Fill { to, value } => registers[to.range()].fill(Word::Int(value)),
                Op::Move { to, from } if from.len == 1 => registers[to as usize] = registers[from.start as usize],
                Op::Move { to, from } => registers.copy_within(from.range(), to as usize),
                Op::Binary { to, operator, scalar, left, right } => {
                    registers[to as usize] =
                        self.operate(operator, scalar, registers[left as usize], registers[right as usize])?;
                }
                Op::Convert { to, from, source, target } => {
                    registers[to as usize] = convert(registers[from as usize], source, target)
                }
                Op::Jump(target) => {
                    if target < position {
                        turn.spend_round()?;
                        if self.work > most_work {
                            return Err(Trap::Limit("a library call this long"));
                        }
                    }
                    position = target;
                }
                Op::JumpIf { condition, is, target } => {
                    require(&[registers[condition as usize]])?;
                    if (registers[condition as usize] != Word::ZERO) == is {
                        position = target;
                    }
                }
                Op::New { to, words, class } => {
                    registers[to as usize] = self.state.heap.allocate(class, words as usize)?.into()
                }
                Op::Globals { to } => registers[to as usize] = Pointer::GLOBALS.into(),
                Op::Offset { to, pointer, offset } => {
                    registers[to as usize] = registers[pointer as usize].dereference()?.plus(offset as usize).into();
                }
                Op::Element { to, slice, index, words } => {
                    let index = checked_index(registers[index as usize], registers[slice as usize + 1].int() as usize)?;
                    registers[to as usize] =
                        registers[slice as usize].dereference()?.plus(index * words as usize).into();
                }
                Op::Load { to, pointer, offset } => {
                    let from = registers[pointer as usize].dereference()?.plus(offset as usize);
                    self.before_touching(goroutine, turn, Touch::reading(from, to.len as usize))?;
                    goroutine.write(to.start, self.state.heap.read(from, to.len as usize));
                }
                Op::Store { pointer, offset, from } => {
                    let to = registers[pointer as usize].dereference()?.plus(offset as usize);
                    self.before_touching(goroutine, turn, Touch::writing(to, from.len as usize))?;
                    self.state.heap.write(to, goroutine.read(from));
                }
                Op::Call { callee: Callee::Builtin(builtin, ty), arguments, results } => {
                    self.builtin(goroutine, turn, builtin, ty, arguments, results)?;
                }
                Op::Call { callee, arguments, .. } => {
                    turn.spend_round()?;
                    return self.call(goroutine, callee, arguments);
                }
                Op::Go { function, arguments } => self.spawn(goroutine, function, arguments),
                Op::Defer { function, arguments } => {
                    goroutine
                        .stack
                        .extend_from_within(base + arguments.start as usize..base + arguments.end() as usize);
                    goroutine.stack.extend([Word::from(arguments.len as usize), function.index().into()]);
                }
                Op::RunDeferred { unwinding, .. } => {
                    if registers.len() > function.registers as usize || registers[unwinding as usize] != Word::ZERO {
                        self.run_deferred(goroutine, unwinding);
                        return Ok(());
                    }
                }
                Op::Forget { register, source } => self.inputs.forget(&mut registers[register as usize], source),
                Op::Unsupported(refusal) => {
                    return Err(Trap::Unsupported(self.program.refusals[refusal as usize].clone()));
                }
                Op::Return(values) => {
                    if self.program.counts_goroutines && goroutine.frames.len() == 1 {
                        if !turn.is_granted && !self.is_alone() {
                            return Err(Trap::Park);
                        }
                        self.is_step_global = true;
                    }
                    self.return_values(goroutine, values);
                    return Ok(());
                }
                Op::Select { .. } => position = self.select_at_once(goroutine)?,
            }
            turn.is_granted = false;
        }
    }

    /// Parks the goroutine if another could tell when this access is made, and it has not been given its turn.
    #[inline]
    pub(super) fn before_touching(&mut self, goroutine: &Goroutine, turn: &Turn, touch: Touch) -> Executed {
        let object = self.state.heap.object(touch.start);
        if !turn.is_primitive() && self.writes.may_change(object, touch.start, touch.len) && !self.is_alone() {
            if turn.is_granted {
                self.transaction.is_open = true;
            } else if !self.joins_transaction(touch) {
                return Err(Trap::Park);
            }
            self.record(goroutine, |_| Some(Event::Accesses { access: AccessKind::of(touch.writes), object: None }));
        }
        self.writes.note_use(object, touch.writes);
        if touch.writes {
            self.writes.record(object, touch.start, touch.len);
        }
        Ok(())
    }

    fn call(&mut self, goroutine: &mut Goroutine, callee: Callee, mut arguments: Registers) -> Executed {
        let mut captured: &[Word] = &[];
        let function = match callee {
            Callee::Method(method) => {
                let ty = TypeId::from_index(goroutine.get(arguments.start).int() as usize);
                *self.program.methods.get(&(ty, method)).ok_or_else(nil_dereference)?
            }
            Callee::Static(function) => function,
            _ => {
                let mut value = goroutine.get(arguments.start);
                if !matches!(value, Word::Int(1..)) {
                    let closure = self.state.heap.contents(value.dereference()?.object);
                    value = closure[0];
                    captured = &closure[1..];
                }
                arguments = arguments.part(1, arguments.len - 1);
                FunctionId::from_index(value.int() as usize - 1)
            }
        };
        let caller = goroutine.top().base as usize;
        let base = goroutine.stack.len();
        if base + goroutine.frames.len() > MOST_STACK_WORDS {
            return Err(Trap::Limit("a stack of more than 16 MiB"));
        }
        goroutine.stack.extend_from_within(caller + arguments.start as usize..caller + arguments.end() as usize);
        goroutine.stack.extend_from_slice(captured);
        self.trace_call(goroutine, function);
        goroutine.enter(self.program, function, base);
        Ok(())
    }

    fn return_values(&mut self, goroutine: &mut Goroutine, values: Registers) {
        let base = goroutine.top().base as usize;
        goroutine.frames.pop();
        if let Some(&caller) = goroutine.frames.last()
            && let Op::Call { results, .. } = goroutine.op(self.program)
        {
            let from = base + values.start as usize..base + values.end() as usize;
            goroutine.stack.copy_within(from, (caller.base + results.start) as usize);
            goroutine.jump(caller.position + 1);
        }
        goroutine.stack.truncate(base);
    }

    /// Calls the last deferred function, or if there is none lets the unwinding go on.
    fn run_deferred(&mut self, goroutine: &mut Goroutine, unwinding: u32) {
        let frame = goroutine.top();
        let end = (frame.base + self.program.functions[frame.function.index()].registers) as usize;
        if let [.., len, function] = goroutine.stack[end..] {
            goroutine.stack.truncate(goroutine.stack.len() - 2);
            let base = goroutine.stack.len() - len.int() as usize;
            return goroutine.enter(self.program, FunctionId::from_index(function.int() as usize), base);
        }
        let cause = std::array::from_fn(|index| goroutine.get(unwinding + index as u32));
        goroutine.frames.pop();
        goroutine.stack.truncate(frame.base as usize);
        self.unwind(goroutine, cause);
    }

    fn spawn(&mut self, parent: &Goroutine, function: FunctionId, arguments: Registers) {
        let mut child = self.spare.pop().unwrap_or_default();
        self.transaction.is_open = false;
        child.count = 1;
        child.role = Role::Ordinary;
        child.is_waiting = false;
        self.is_step_global |= self.program.counts_goroutines;
        child.frames.clear();
        child.stack.clear();
        child.stack.extend_from_slice(parent.read(arguments));
        self.state.heap.share(&child.stack);
        self.state.heap.share(&[Pointer::GLOBALS.into()]);
        child.enter(self.program, function, 0);
        self.trace_start(parent, &mut child, function);
        self.ready.push_back(child);
    }
}

pub(super) fn site_of(word: Word) -> Option<Site> {
    (word.int() as usize).checked_sub(1).map(Site::from_index)
}

pub(super) fn checked_index(index: Word, length: usize) -> Executed<usize> {
    require(&[index])?;
    match usize::try_from(index.int()) {
        Ok(index) if index < length => Ok(index),
        Ok(index) => Err(runtime_error(&format!("index out of range [{index}] with length {length}"))),
        Err(_) => Err(runtime_error(&format!("index out of range [{}]", index.int()))),
    }
}
