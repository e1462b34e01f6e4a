//! What the machine runs: for each function that a program can reach, operations on numbered registers.

use smallscope_core::Span;

use crate::integer::Operator;
use crate::scalar::Scalar;
use crate::syntax::ast::{FunctionId, VariableId};
use crate::syntax::types::TypeId;

pub(crate) type Register = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Register(Register),
    Constant(i64),
}

#[derive(Debug, Default)]
pub(crate) struct Code {
    pub routines: Vec<Routine>,
    /// The objects that exist from the start. Their numbers are their positions.
    pub statics: Vec<Static>,
    /// The routines in which the first thread and each other begin.
    pub process_start: u32,
    pub thread_start: u32,
    /// Whether some atomic access has an order other than `seq_cst`.
    pub is_weak: bool,
    /// Whether a thread can learn that a mutex is held without waiting for it.
    pub tries_locks: bool,
    pub has_fences: bool,
    /// Whether the program has atomics or fences anywhere, and so is written for C11's memory model.
    pub has_atomics: bool,
    /// The statics of which each thread has its own copy.
    pub per_thread: Vec<u32>,
    /// How many ops there are.
    pub sites: usize,
}

#[derive(Debug)]
pub(crate) struct Static {
    pub kind: StaticKind,
    pub size: u32,
    /// The rest is zero.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StaticKind {
    /// For a thread-local, what each thread's copy begins as.
    Variable(VariableId),
    Text(VariableId),
    Arguments,
    /// `argv`, of which only the first is known.
    UnknownArguments,
}

#[derive(Debug, Default)]
pub(crate) struct Routine {
    pub function: Option<FunctionId>,
    pub ops: Vec<Op>,
    /// They arrive in the first registers.
    pub parameters: u32,
    /// For each register, the variable that it is.
    pub names: Vec<Option<VariableId>>,
    /// The registers that hold the addresses of its locals in memory, or else 0.
    pub holders: Vec<Register>,
    pub is_pointed_at: bool,
    /// For each op, a bit for each register whose value before it can matter.
    pub live: Vec<u64>,
}

impl Routine {
    pub fn words_per_op(&self) -> usize {
        self.names.len().div_ceil(64)
    }

    #[inline]
    pub fn is_live(&self, at: usize, register: Register) -> bool {
        self.live[at * self.words_per_op() + register as usize / 64] >> (register % 64) & 1 == 1
    }
}

#[derive(Debug)]
pub(crate) struct Op {
    pub action: Action,
    /// Of its statement, or of the head of that.
    pub span: Span,
    /// Its number among all ops.
    pub site: u32,
    /// Whether the value that it computes or stores is one on which no verdict depends.
    pub is_idle: bool,
}

#[derive(Debug)]
pub(crate) enum Action {
    Move {
        to: Register,
        from: Operand,
    },
    Binary {
        to: Register,
        operator: Operator,
        scalar: Scalar,
        left: Operand,
        right: Operand,
    },
    Convert {
        to: Register,
        from: Operand,
        source: Scalar,
        target: Scalar,
    },
    /// Adds `index * stride` to a pointer. The index must be below the bound, unless that is 0.
    Offset {
        to: Register,
        pointer: Operand,
        index: Operand,
        stride: i64,
        bound: u64,
    },
    Load {
        to: Register,
        cell: Cell,
    },
    Store {
        from: Operand,
        cell: Cell,
    },
    /// Begins the life of a local in memory, unless it is alive.
    Reserve {
        holder: Register,
        variable: VariableId,
        size: Operand,
    },
    Release {
        holder: Register,
    },
    /// Finds this thread's copy of a static.
    PerThread {
        to: Register,
        template: u32,
    },
    /// A local is about to be read. The flag is 0 if it was never set.
    Check {
        flag: Register,
        value: Register,
        scalar: Scalar,
    },
    /// What a pointer that was `void *` points at, for the names in a schedule.
    Typed {
        pointer: Operand,
        ty: TypeId,
    },
    Jump {
        target: u32,
    },
    /// `is_test` if it is that of an `if` or a loop.
    Unless {
        test: Operand,
        target: u32,
        is_test: bool,
    },
    /// The top of a loop whose condition is always true. It serves if it has no other way out either.
    Lap {
        serves: bool,
    },
    Call {
        to: Option<Register>,
        callee: Operand,
        arguments: Box<[Operand]>,
    },
    Return {
        value: Option<Operand>,
    },
    Intrinsic {
        to: Register,
        which: Intrinsic,
        arguments: Box<[Operand]>,
    },
    Atomic {
        to: Register,
        which: Atomic,
        scalar: Scalar,
        arguments: Box<[Operand]>,
    },
    /// As in "line 3 …".
    Unmodelled(Box<str>),
}

/// A scalar in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub address: Operand,
    pub scalar: Scalar,
    /// The number of the static that it is in, if the text tells.
    pub root: Option<u32>,
    /// Whether it is only read in order to add to it.
    pub is_sum: bool,
}

/// The operands are the address, then any values, then the orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Atomic {
    /// A plain store, without an order.
    Init,
    Load,
    Store,
    Modify {
        how: Modification,
        gives_old_value: bool,
    },
    /// From what it expects to what it is to store, with the orders of success and failure. Gives what it finds.
    CompareAndSwap,
    /// Has only an order.
    Fence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Modification {
    Replace,
    Apply(Operator),
    Nand,
}

/// With the numbers of `memory_order`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Relaxed = 0,
    Acquire = 2,
    Release = 3,
    AcquireRelease = 4,
    Sequential = 5,
}

impl Order {
    /// As in gcc, `consume` is `acquire`.
    pub fn numbered(number: i64) -> Self {
        match number {
            0 => Self::Relaxed,
            1 | 2 => Self::Acquire,
            3 => Self::Release,
            4 => Self::AcquireRelease,
            _ => Self::Sequential,
        }
    }

    pub fn acquires(self) -> bool {
        !matches!(self, Self::Relaxed | Self::Release)
    }

    pub fn releases(self) -> bool {
        !matches!(self, Self::Relaxed | Self::Acquire)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    Assertion,
    Abort,
    ErrorReached,
}

/// What the library cannot say in C. `library/machine.c` declares and explains those that it calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    Allocate,
    Free,
    SizeOf,
    Copy,
    Fill,
    IsSet,
    /// Takes a format and its arguments. Those with a bit in the mask matter even if the result does not.
    Print {
        mask: u64,
    },
    Format,
    /// By its position in `MATHS`.
    Maths(u8),
    Between,
    Opaque,
    Choose,
    Fail(Failure),
    Misuse,
    Unmodelled,
    Discard,
    Exit,
    /// Without an operand, the region is the program's own.
    Enter,
    Leave,
    Await,
    Rest,
    Spawn,
    Join,
    Detach,
    Own,
    Unwind,
    Finish,
    Lock,
    TryLock,
    Unlock,
    Sleep,
    Wake,
    Signal,
}

type Function = fn(f64, f64) -> f64;

/// These come from one library on every machine, so that results do not differ.
pub(crate) const MATHS: [(&str, Function); 22] = [
    ("sin", |x, _| libm::sin(x)),
    ("cos", |x, _| libm::cos(x)),
    ("tan", |x, _| libm::tan(x)),
    ("asin", |x, _| libm::asin(x)),
    ("acos", |x, _| libm::acos(x)),
    ("atan", |x, _| libm::atan(x)),
    ("tanh", |x, _| libm::tanh(x)),
    ("exp", |x, _| libm::exp(x)),
    ("log", |x, _| libm::log(x)),
    ("log2", |x, _| libm::log2(x)),
    ("log10", |x, _| libm::log10(x)),
    ("sqrt", |x, _| libm::sqrt(x)),
    ("cbrt", |x, _| libm::cbrt(x)),
    ("fabs", |x, _| libm::fabs(x)),
    ("floor", |x, _| libm::floor(x)),
    ("ceil", |x, _| libm::ceil(x)),
    ("round", |x, _| libm::round(x)),
    ("trunc", |x, _| libm::trunc(x)),
    ("pow", libm::pow),
    ("fmod", libm::fmod),
    ("atan2", libm::atan2),
    ("hypot", libm::hypot),
];

impl Intrinsic {
    /// Of a function that the library declares and does not define.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "sys_allocate" => Self::Allocate,
            "sys_free" => Self::Free,
            "sys_size_of" => Self::SizeOf,
            "sys_copy" => Self::Copy,
            "sys_fill" => Self::Fill,
            "sys_is_set" => Self::IsSet,
            "sys_format" => Self::Format,
            "sys_between" => Self::Between,
            "sys_opaque" => Self::Opaque,
            "sys_choose" => Self::Choose,
            "sys_fail" => Self::Fail(Failure::Assertion),
            "sys_abort" => Self::Fail(Failure::Abort),
            "sys_misuse" => Self::Misuse,
            "sys_unmodelled" => Self::Unmodelled,
            "sys_discard" => Self::Discard,
            "sys_exit" => Self::Exit,
            "sys_enter" => Self::Enter,
            "sys_leave" => Self::Leave,
            "sys_await" => Self::Await,
            "sys_rest" => Self::Rest,
            "sys_spawn" => Self::Spawn,
            "sys_join" => Self::Join,
            "sys_detach" => Self::Detach,
            "sys_own" => Self::Own,
            "sys_unwind" => Self::Unwind,
            "sys_finish" => Self::Finish,
            "sys_lock" => Self::Lock,
            "sys_try_lock" => Self::TryLock,
            "sys_unlock" => Self::Unlock,
            "sys_sleep" => Self::Sleep,
            "sys_wake" => Self::Wake,
            "sys_signal" => Self::Signal,
            _ => Self::Maths(MATHS.iter().position(|known| known.0 == name)? as u8),
        })
    }
}

impl Action {
    /// As long as its operands are known values.
    #[inline]
    pub fn stays_in_registers(&self) -> bool {
        match self {
            Self::Intrinsic { which, .. } => matches!(which, Intrinsic::Maths(_)),
            Self::Load { .. }
            | Self::Store { .. }
            | Self::Reserve { .. }
            | Self::Release { .. }
            | Self::PerThread { .. }
            | Self::Atomic { .. } => false,
            _ => true,
        }
    }
}
