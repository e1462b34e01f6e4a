//! The memory that an op reads and writes: when it runs, to give it a turn, and while it is parked, to find races.

use smallscope_explore::Access;
use smallvec::{SmallVec, smallvec};

use super::Machine;
use super::heap::{Pointer, Word};
use super::state::Goroutine;
use crate::program::{Builtin, Callee, Claim, FunctionKind, Op, Program, Type, TypeId};

/// A misuse of synchronisation that Go's race detector reports. It has a cell that is nowhere in memory, which one
/// side writes atomically and the other reads plainly. So the two sides race, and neither does with its like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Misuse {
    /// `Wait` is the write, and an `Add` that takes the counter from zero is the read.
    IdleWaitGroup = 1,
    /// `close` is the write, and a send is the read.
    ClosingChannel,
}

impl Misuse {
    pub fn of(access: &Access) -> Option<Self> {
        [Self::IdleWaitGroup, Self::ClosingChannel].into_iter().find(|misuse| *misuse as u32 == access.label)
    }

    fn access(self, owner: Pointer, writes: bool) -> Access {
        let own = Touch { start: owner, len: 1, writes }.access();
        Access { start: own.start | 1 << 63, is_atomic: writes, label: self as u32, ..own }
    }
}

/// A plain use of some words.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub start: Pointer,
    pub len: usize,
    pub writes: bool,
}

impl Touch {
    pub fn reading(start: Pointer, len: usize) -> Self {
        Self { start, len, writes: false }
    }

    pub fn writing(start: Pointer, len: usize) -> Self {
        Self { start, len, writes: true }
    }

    pub fn access(self) -> Access {
        let start = u64::from(self.start.object) << 32 | u64::from(self.start.offset);
        Access { start, len: self.len as u32, writes: self.writes, is_atomic: false, label: 0 }
    }
}

pub(crate) fn object_of(access: &Access) -> u32 {
    (access.start >> u32::BITS) as u32
}

impl Machine<'_> {
    /// Adds the accesses that a member of a group is parked before.
    pub fn pending_accesses(&self, group: usize, accesses: &mut Vec<Access>) {
        let goroutine = &self.state.groups[group];
        let pointer_in = |register, offset| Some(goroutine.get(register).as_pointer()?.plus(offset as usize));
        let is_plain = self.program.functions[goroutine.top().function.index()].kind != FunctionKind::Primitive;
        match *goroutine.op(self.program) {
            Op::Call {
                callee: Callee::Builtin(Builtin::Step(claim) | Builtin::Await(claim), _), arguments, ..
            } => {
                self.claimed(claim, goroutine.get(arguments.end() - 1), accesses);
            }
            Op::Call { callee: Callee::Builtin(Builtin::Release, _), arguments, .. } => {
                self.claimed(Claim::Writes, goroutine.get(arguments.start), accesses);
            }
            Op::Call { callee: Callee::Builtin(Builtin::Close, _), arguments, .. } => {
                accesses
                    .extend(pointer_in(arguments.start, 0).map(|channel| Misuse::ClosingChannel.access(channel, true)));
            }
            Op::Select { ref cases, .. } => {
                let channels = cases.iter().filter(|case| case.sends).filter_map(|case| pointer_in(case.channel, 0));
                accesses.extend(channels.map(|channel| Misuse::ClosingChannel.access(channel, false)));
            }
            _ if !is_plain => {}
            Op::Load { to, pointer, offset } => {
                accesses.extend(pointer_in(pointer, offset).map(|from| Touch::reading(from, to.len as usize).access()));
            }
            Op::Store { pointer, offset, from } => {
                accesses.extend(pointer_in(pointer, offset).map(|to| Touch::writing(to, from.len as usize).access()));
            }
            Op::Call { callee: Callee::Builtin(Builtin::Describable, _), arguments, .. } => {
                accesses.extend(self.formatted_memory(goroutine.read(arguments)).into_iter().map(Touch::access));
            }
            Op::Call { callee: Callee::Builtin(builtin, ty), arguments, .. } => {
                accesses.extend(self.touches_of(builtin, ty, goroutine.read(arguments)).into_iter().map(Touch::access));
            }
            _ => {}
        }
    }

    fn claimed(&self, claim: Claim, owner: Word, accesses: &mut Vec<Access>) {
        let Some(owner) = owner.as_pointer() else { return };
        let writes = matches!(claim, Claim::Writes | Claim::Enlists);
        accesses.push(Access { is_atomic: true, ..Touch { start: owner, len: 1, writes }.access() });
        match claim {
            Claim::Enlists if self.state.heap.int(owner, 0) == 0 => {
                accesses.push(Misuse::IdleWaitGroup.access(owner, false))
            }
            Claim::Joins => accesses.push(Misuse::IdleWaitGroup.access(owner, true)),
            _ => {}
        }
    }

    /// What a builtin on slices or maps uses. A map is used as a whole, for which its first word stands.
    #[inline]
    pub(super) fn touches_of(&self, builtin: Builtin, ty: TypeId, arguments: &[Word]) -> SmallVec<[Touch; 2]> {
        let first = arguments.first().and_then(|word| word.as_pointer());
        let size = |index: usize| arguments[index].int() as usize;
        match (builtin, first) {
            (Builtin::MapLength | Builtin::MapGet | Builtin::MapClone, Some(map)) => smallvec![Touch::reading(map, 1)],
            (Builtin::MapSet | Builtin::MapDelete | Builtin::MapClear, Some(map)) => smallvec![Touch::writing(map, 1)],
            (Builtin::Reflect(builtin), _) => self.reflected_memory(builtin, arguments).into_iter().collect(),
            (Builtin::FromBytes, Some(bytes)) => smallvec![Touch::reading(bytes, size(1))],
            (Builtin::Append | Builtin::Copy, _) => {
                let Type::Slice(element) = self.program.types[ty] else { unreachable!("the compiler checks the type") };
                let words = self.program.types.words(element) as usize;
                let count = if builtin == Builtin::Copy { size(1).min(size(4)) } else { size(4) };
                let Some(source) = arguments[3].as_pointer().filter(|_| count > 0) else { return SmallVec::new() };
                let target = first.map(|first| match builtin {
                    Builtin::Copy => Touch::writing(first, count * words),
                    _ if size(1) + count <= size(2) => Touch::writing(first.plus(size(1) * words), count * words),
                    _ => Touch::reading(first, size(1) * words),
                });
                std::iter::once(Touch::reading(source, count * words)).chain(target).collect()
            }
            _ => SmallVec::new(),
        }
    }
}

impl Goroutine {
    /// Whether it is parked at an op that may be a plain access.
    pub(crate) fn may_race(&self, program: &Program) -> bool {
        match *self.op(program) {
            Op::Load { .. } | Op::Store { .. } => true,
            Op::Call { callee: Callee::Builtin(builtin, _), .. } => {
                !matches!(builtin, Builtin::Step(_) | Builtin::Await(_) | Builtin::Release | Builtin::Choose)
            }
            _ => false,
        }
    }
}
