//! The operations that are neither an op nor written in Go.

use smallscope_core::Diagnostic;
use smallvec::{SmallVec, smallvec};

use super::channels::{CAPACITY, LENGTH};
use super::collections::checked_bounds;
use super::execute::{PANICKING, Turn, checked_index, site_of};
use super::heap::Word;
use super::inputs::{deciding, require};
use super::state::Goroutine;
use super::{Executed, Machine, Trap};
use crate::program::{Builtin, ClockBuiltin, FunctionKind, Op, Registers, Source, TypeId, UNWINDING_WORDS};

pub(super) type Words = SmallVec<[Word; 4]>;

impl Machine<'_> {
    /// Results that a builtin does not give are zero.
    pub(super) fn builtin(
        &mut self,
        goroutine: &mut Goroutine,
        turn: &Turn,
        builtin: Builtin,
        ty: TypeId,
        arguments: Registers,
        results: Registers,
    ) -> Executed {
        let values = match builtin {
            Builtin::Recover => self.recover(goroutine),
            _ => self.evaluate(goroutine, turn, builtin, ty, goroutine.read(arguments))?,
        };
        for (index, register) in (results.start..results.end()).enumerate() {
            goroutine.write(register, &[values.get(index).copied().unwrap_or(Word::ZERO)]);
        }
        Ok(())
    }

    fn evaluate(
        &mut self,
        goroutine: &Goroutine,
        turn: &Turn,
        builtin: Builtin,
        ty: TypeId,
        arguments: &[Word],
    ) -> Executed<Words> {
        use Builtin::*;
        require(deciding(builtin, arguments))?;
        for touch in self.touches_of(builtin, ty, arguments) {
            self.before_touching(goroutine, turn, touch)?;
        }
        let first = arguments.first().copied().unwrap_or(Word::ZERO);
        let channel_field =
            |machine: &Self, field| first.as_pointer().map_or(0, |channel| machine.state.heap.int(channel, field));
        let result = match builtin {
            MakeSlice | Reslice | Append | Copy => return self.slice_builtin(builtin, ty, arguments),
            MakeMap | MapLength | MapGet | MapSet | MapDelete | MapClear | MapClone | MapTake => {
                return self.map_builtin(turn, builtin, ty, arguments);
            }
            StringLength | StringByte | Substring | DecodeRune | FromBytes | FromRune => {
                return self.string_builtin(builtin, arguments);
            }
            Describable => return self.describable(goroutine, turn, arguments),
            Reflect(builtin) => return self.reflect(builtin, arguments),
            Clock(builtin) => self.clock_builtin(goroutine, turn, builtin, arguments)?,
            Test(builtin) => self.test_builtin(goroutine, builtin, arguments)?,
            Render => self.render(arguments)?,
            Equal => {
                let (left, right) = arguments.split_at(arguments.len() / 2);
                self.are_equal(ty, left, right, 0)?.into()
            }
            Implements => self.implements(TypeId::from_index(first.int() as usize), ty).into(),
            FailAssertion if first == Word::ZERO => {
                return Err(self.failed_assertion(TypeId::from_index(arguments[1].int() as usize), ty));
            }
            MakeChannel => self.make_channel(ty, first.int())?.into(),
            ChannelCapacity => Word::Int(channel_field(self, CAPACITY)),
            ChannelLength => {
                self.synchronise(goroutine, turn.is_granted || turn.is_primitive())?;
                Word::Int(channel_field(self, LENGTH))
            }
            Close => {
                self.synchronise(goroutine, turn.is_granted || turn.is_primitive())?;
                self.close(first).map(|()| Word::ZERO)?
            }
            Await(_) if !self.state.is_clear(first) => return Err(Trap::Park),
            Step(_) | Await(_) => self.synchronise(goroutine, turn.is_granted).map(|()| Word::ZERO)?,
            Release => {
                self.synchronise(goroutine, turn.is_granted || !self.program.observes_locks).map(|()| Word::ZERO)?
            }
            Acquired => {
                self.note_acquired(first, arguments[1] != Word::ZERO);
                Word::ZERO
            }
            MayBeEarly => (self.setup.seeks_races && !self.program.observes_locks && self.inputs.economises()).into(),
            Choose if first.int() > 1 => return Err(Trap::Park),
            Assume | IsNeeded | IsKnown | FixSeed | Guess | StandIn | Unmarked | MarkedAs | Hurries | Sampled => {
                self.input_builtin(goroutine, builtin, arguments)
            }
            MostArguments => Word::Int(self.setup.most_arguments.into()),
            IsDemanded => self.inputs.is_needed(Source(first.int() as u32)).into(),
            Demand if !self.inputs.is_needed(Source(first.int() as u32)) => {
                return Err(Trap::Needs(Source(first.int() as u32)));
            }
            CountGoroutines => {
                let groups = self.state.groups.iter();
                let started = groups.filter(|group| group.clock_call(self.program) != Some(ClockBuiltin::Expire));
                (1 + started.map(|group| group.count as usize).sum::<usize>()).into()
            }
            Panic if first == Word::ZERO => {
                return Err(Trap::RuntimeError("panic called with nil argument".to_owned()));
            }
            Panic => return Err(Trap::Panic([first, arguments[1]])),
            Fatal => return Err(Trap::Fatal(self.strings.text(first))),
            Crash => return Err(Trap::Crash(site_of(first), self.strings.text(arguments[1]))),
            Refuse => {
                let message = format!("{} is not supported", self.strings.text(first));
                return Err(Trap::Unsupported(Diagnostic::new(self.entry().span, message)));
            }
            Exit => return Err(self.exit(goroutine, first.int())),
            Goexit => return Err(Trap::Goexit),
            IsTracing => self.trace.is_some().into(),
            Write => {
                self.write_text(goroutine, first.int(), self.strings.text(arguments[1]));
                Word::ZERO
            }
            Input => {
                let input = (self.strings.text(first), arguments[1].int());
                self.trace.iter_mut().for_each(|trace| trace.inputs.push(input.clone()));
                Word::ZERO
            }
            Reinterpret => first,
            FailAssertion | Choose | Recover | Demand => Word::ZERO,
        };
        Ok(smallvec![result])
    }

    fn failed_assertion(&self, found: TypeId, wanted: TypeId) -> Trap {
        let types = &self.program.types;
        let [found_name, wanted_name] = [found, wanted].map(|ty| types.show(ty));
        let ids = self.program.interfaces.get(&wanted).into_iter().flatten();
        let missing =
            ids.zip(types.interface_methods(wanted)).find(|(id, _)| !self.program.methods.contains_key(&(found, **id)));
        let reason = match missing {
            Some((_, method)) if found != TypeId::NIL => {
                format!("{found_name} is not {wanted_name}: missing method {}", method.name.text)
            }
            _ if found_name == wanted_name => {
                format!("interface is {found_name}, not {wanted_name} (types from different scopes)")
            }
            _ => format!("interface is {found_name}, not {wanted_name}"),
        };
        Trap::RuntimeError(format!("interface conversion: {reason}"))
    }

    /// Parks the goroutine unless it may go ahead, or nobody could tell if it did.
    fn synchronise(&mut self, goroutine: &Goroutine, may_go_ahead: bool) -> Executed {
        if !may_go_ahead && !self.is_undisturbed(goroutine) {
            return Err(Trap::Park);
        }
        self.record(goroutine, |_| None);
        Ok(())
    }

    /// Ends the panic of the function that deferred the one that is running, and gives its value.
    fn recover(&self, goroutine: &mut Goroutine) -> Words {
        let function = |depth: usize| &self.program.functions[goroutine.frames[depth].function.index()];
        let mut callers =
            (0..goroutine.frames.len()).rev().filter(|&depth| function(depth).kind != FunctionKind::Adapter);
        let Some(depth) = callers.nth(1) else { return Words::new() };
        let frame = goroutine.frames[depth];
        let Op::RunDeferred { unwinding, .. } = function(depth).code[frame.position as usize] else {
            return Words::new();
        };
        let cause = &mut goroutine.stack[(frame.base + unwinding) as usize..][..UNWINDING_WORDS as usize];
        if cause[0].int() != PANICKING {
            return Words::new();
        }
        let value = cause[1..3].into();
        cause.fill(Word::ZERO);
        value
    }

    fn string_builtin(&mut self, builtin: Builtin, arguments: &[Word]) -> Executed<Words> {
        let text = || self.strings.get(arguments[0]);
        let made = match builtin {
            Builtin::StringLength => return Ok(smallvec![Word::from(text().len()).marked(arguments[0].source())]),
            Builtin::StringByte => {
                return Ok(smallvec![Word::Int(text()[checked_index(arguments[1], text().len())?].into())]);
            }
            Builtin::DecodeRune => {
                let start = arguments[1].int() as usize;
                let head = &text()[start..text().len().min(start + 4)];
                let decoded = head.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
                let (rune, width) = decoded.map_or((char::REPLACEMENT_CHARACTER, 1), |rune| (rune, rune.len_utf8()));
                return Ok(smallvec![(rune as usize).into(), (start + width).into()]);
            }
            Builtin::Substring => {
                let [low, high, _] = checked_bounds(&arguments[1..], text().len(), "length")?;
                text()[low..high].to_vec()
            }
            Builtin::FromBytes => {
                require(self.elements(arguments, 1))?;
                self.elements(arguments, 1).iter().map(|byte| byte.int() as u8).collect()
            }
            _ => rune_of(arguments[0]).to_string().into_bytes(),
        };
        self.work += made.len() as u64 / 8;
        Ok(smallvec![self.strings.intern(&made)?])
    }

    /// The words of a slice whose elements have `words` each.
    pub(super) fn elements(&self, slice: &[Word], words: usize) -> &[Word] {
        slice[0].as_pointer().map_or(&[], |first| self.state.heap.read(first, slice[1].int() as usize * words))
    }
}

pub(super) fn rune_of(word: Word) -> char {
    u32::try_from(word.int()).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}
