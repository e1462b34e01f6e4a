//! What a program is lowered to: one flat list of operations per thread, with every call inlined, over numbered slots.

mod expr;

pub(crate) use expr::{Expr, Memory, Place};

use std::ops::{Index, Range};

use smallscope_core::{Span, id_type};

use crate::syntax::ast::{StatementId, Type};
use smallscope_c::integer::Int;

id_type!(pub(crate) SlotId);
id_type!(pub(crate) ObjectId);
id_type!(pub(crate) SiteId);

/// Sets of threads are the bits of a `u64`, and of a non-negative `i64` in a condition variable.
pub(crate) const MOST_THREADS: usize = 63;

/// Every thread's first operation is [`Action::Unborn`], its second is where it starts, and its last is [`Action::End`].
pub(crate) const UNBORN: usize = 0;
pub(crate) const ENTRY: usize = 1;

/// A pointer is its object's number plus one, shifted by this, plus an offset. So no pointer strays into a neighbour.
const OFFSET_BITS: u32 = 24;

/// Where string literals and `argv` point. They can be passed around and printed, but what is there is not modelled.
pub(crate) const TEXT: i64 = -1 << (OFFSET_BITS - 1);

/// In a slot that has not been given a value, or whose life is over. Reading it is a fault. It is no round number, so
/// that no program has it by chance.
pub(crate) const UNSET: i64 = 0x5d3a_91c7_e64b_08f3;

#[derive(Debug, Default)]
pub(crate) struct Code {
    /// The first is `main`.
    pub threads: Vec<Thread>,
    pub objects: Vec<Object>,
    pub slots: Vec<Slot>,
    pub sites: Vec<Site>,
    /// Set when the process as a whole has ended, after which no thread counts as waiting.
    pub exited: Option<SlotId>,
}

#[derive(Debug)]
pub(crate) struct Thread {
    pub name: String,
    /// Whether it need not finish.
    pub only_watches: bool,
    pub ops: Vec<Op>,
}

/// A variable or a temporary: adjacent slots.
#[derive(Debug)]
pub(crate) struct Object {
    pub slots: Range<usize>,
    pub storage: Storage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Global,
    Local {
        thread: usize,
        may_be_shared: bool,
    },
    Temporary,
    /// Written before its thread starts, and only read afterwards.
    Argument,
}

/// One scalar.
#[derive(Debug)]
pub(crate) struct Slot {
    /// As in `queue.items[2]`; empty if the user has no name for it.
    pub name: String,
    pub ty: Type,
    pub object: ObjectId,
    pub initial: i64,
}

/// One inlined copy of a statement. A site comes after its parent, and before its parent's next sibling.
#[derive(Debug)]
pub(crate) struct Site {
    pub statement: StatementId,
    pub parent: Option<SiteId>,
    /// Whether control can enter it other than at its start, or never reach its end. Nothing moves across it.
    pub is_barrier: bool,
    /// Whether it cannot be one step: it is entered from the side, never ends, or needs other threads in its middle.
    pub is_divisible_only: bool,
}

#[derive(Debug)]
pub(crate) struct Op {
    pub action: Action,
    pub site: SiteId,
    /// The source that a schedule shows for it.
    pub span: Span,
    /// Whether it is in one indivisible group with the operation before it.
    pub continues: bool,
    /// Whether it is part of taking a mutex or the like.
    pub acquires: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Unborn,
    End,
    Pass,
    /// Does nothing, but a schedule shows it.
    Call,
    /// The top of a `while (1)`, where a thread counts as finished.
    Iteration,
    /// Has an effect outside the program, so its order among others of its kind matters.
    Output,
    Set(Place, Expr),
    Choose(SlotId, Choice),
    Jump(usize),
    /// Jumps if the condition is 0.
    Unless(Expr, usize),
    Wait(Expr),
    Check(Expr, Fault),
    Start(usize),
    /// The code needs to be longer to go on from here.
    Outgrown(Bound),
}

#[derive(Clone, Debug)]
pub(crate) enum Choice {
    /// Any value of the slot's type from this one up.
    From(i64),
    Between(i64, i64),
    /// 1 if a wait on a condition variable is to end with no signal, and else 0.
    Spurious,
    /// One of the bits that are set, or 0 if none is.
    BitOf(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bound {
    Recursion,
    /// How many threads this statement can start.
    Starts(StatementId),
}

/// Why a step fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Assertion,
    /// An `assertd`.
    DeadlockAssertion,
    DivisionByZero,
    IndexOutOfBounds,
    BadPointer,
    MutexNotHeld,
    Abort,
    /// A read of a variable that has no value yet, or none any more.
    Unset,
    DivisionOverflow,
    BadShift,
    /// Threads wait on one condition variable with different mutexes.
    MixedMutexes,
    /// This and the next are no fault of the program's: the search cuts the run here.
    ReadsText,
    /// Memory is used as another type than it has, in a way that depends on its bytes.
    Reinterprets,
}

impl Fault {
    /// Whether the program asks for it, so that C says what follows: nothing.
    pub(crate) fn is_deliberate(self) -> bool {
        self.is_assertion() || self == Self::Abort
    }

    pub(crate) fn is_unmodelled(self) -> bool {
        matches!(self, Self::ReadsText | Self::Reinterprets)
    }
}

impl Index<SlotId> for Code {
    type Output = Slot;

    fn index(&self, id: SlotId) -> &Slot {
        &self.slots[id.index()]
    }
}

impl Index<SiteId> for Code {
    type Output = Site;

    fn index(&self, id: SiteId) -> &Site {
        &self.sites[id.index()]
    }
}

impl Code {
    pub fn pointer(object: ObjectId, offset: i64) -> i64 {
        ((object.index() as i64 + 1) << OFFSET_BITS).wrapping_add(offset)
    }

    pub fn pointee(&self, pointer: i64) -> Option<SlotId> {
        let object = self.objects.get(usize::try_from((pointer >> OFFSET_BITS) - 1).ok()?)?;
        object.slots.clone().nth((pointer & ((1 << OFFSET_BITS) - 1)) as usize).map(SlotId::from_index)
    }

    pub fn storage(&self, slot: SlotId) -> Storage {
        self.objects[self[slot].object.index()].storage
    }

    /// From a site up to its thread's body.
    pub fn ancestry(&self, site: SiteId) -> impl Iterator<Item = SiteId> {
        std::iter::successors(Some(site), |&site| self[site].parent)
    }

    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.threads.iter().flat_map(|thread| &thread.ops)
    }
}

impl Slot {
    pub fn int(&self) -> Int {
        self.ty.int().unwrap_or(Int::LONG)
    }
}

impl Thread {
    pub fn end(&self) -> usize {
        self.ops.len() - 1
    }

    /// Where control can go from an operation.
    pub fn successors(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        let (next, target) = match self.ops[at].action {
            Action::End | Action::Outgrown(_) => (None, None),
            Action::Jump(target) => (None, Some(target)),
            Action::Unless(_, target) => (Some(at + 1), Some(target)),
            _ => (Some(at + 1), None),
        };
        next.into_iter().chain(target)
    }
}

impl Action {
    /// The value that it computes or tests.
    pub fn operand(&self) -> Option<&Expr> {
        match self {
            Self::Set(_, operand) | Self::Choose(_, Choice::BitOf(operand)) => Some(operand),
            Self::Unless(operand, _) | Self::Wait(operand) | Self::Check(operand, _) => Some(operand),
            _ => None,
        }
    }

    /// The address that it stores to, if that is computed.
    pub fn target_address(&self) -> Option<&Expr> {
        if let Self::Set(Place::At(address, _), _) = self { Some(address) } else { None }
    }

    /// Every expression in it, at any depth.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.operand().into_iter().chain(self.target_address()).for_each(|expr| expr.visit(visit));
    }
}
