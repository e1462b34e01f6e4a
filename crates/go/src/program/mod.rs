//! A compiled program: functions of register code over machine words.
//!
//! Every value is a fixed number of words, and every zero value is all zeros. A struct or an array is its parts in a
//! row. A slice is a pointer, a length and a capacity. An interface is a type and then the value, if that is at most
//! one word, or else a pointer to it. A string is an index into a table. A function is its id plus one, or a pointer to
//! that followed by what it captured.

mod builtin;
mod liveness;
mod source;
mod types;

use std::ops::Range;

pub(crate) use builtin::{Builtin, Claim, ClockBuiltin, ReflectBuiltin, TestBuiltin};
pub(crate) use liveness::Liveness;
use regex_lite::Regex;
use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, Span, id_type};
pub(crate) use source::Source;
pub(crate) use types::{Bindings, Field, MemberName, Method, Scalar, Signature, Term, Type, TypeId, Types};

id_type!(pub(crate) FunctionId);
id_type!(
    /// A method's name and signature.
    pub(crate) MethodId
);
id_type!(
    /// A place in the user's files: an index into [`Program::sites`].
    pub(crate) Site
);

pub(crate) struct Program {
    pub functions: Vec<Function>,
    pub types: Types,
    /// The first is empty.
    pub strings: Vec<Vec<u8>>,
    pub sites: Vec<Span>,
    /// Each takes an interface value as its receiver.
    pub methods: FxHashMap<(TypeId, MethodId), FunctionId>,
    /// The methods of each interface type that a value is tested against.
    pub interfaces: FxHashMap<TypeId, Vec<MethodId>>,
    /// `Error() string` and `String() string`.
    pub describers: [MethodId; 2],
    /// Those that may be the `Format` of a `fmt.Formatter`.
    pub formatters: Vec<MethodId>,
    pub global_words: u32,
    /// Initialises the globals, then calls those of `entries` that the machine has selected.
    pub start: FunctionId,
    pub entries: Vec<Entry>,
    /// Runs the selected tests and examples.
    pub suite: FunctionId,
    /// What the names of a test, of its subtests and of theirs must match.
    pub filter: Vec<Regex>,
    /// Why each [`Op::Unsupported`] is.
    pub refusals: Vec<Diagnostic>,
    /// The user's constants of type `time.Duration`, in rising order.
    pub durations: Vec<i64>,
    /// Waits for ever: what is left of `main` after `runtime.Goexit`.
    pub linger: FunctionId,
    /// Takes an unrecovered panic's value and site.
    pub crash: FunctionId,
    /// The type of the panics that the machine itself raises: a string.
    pub runtime_error: TypeId,
    /// Whether the program can see that a lock is held without waiting for it, by `TryLock` or by copying it.
    pub observes_locks: bool,
    /// Whether it can end itself, and with it the goroutines that wait.
    pub may_exit: bool,
    pub has_timers: bool,
    /// Whether a timer's channel keeps a value after `Stop` and `Reset`, as before Go 1.23.
    pub has_buffered_timers: bool,
    /// Whether it can see goroutines start and end.
    pub counts_goroutines: bool,
}

/// A function that a run can start from.
pub(crate) struct Entry {
    pub name: String,
    pub span: Span,
    pub function: FunctionId,
    pub kind: EntryKind,
    /// The greatest constant that bounds a loop in it, or in what it calls.
    pub greatest_bound: Option<(i64, Span)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EntryKind {
    Main,
    Test,
    Example,
}

#[derive(Default)]
pub(crate) struct Function {
    pub name: String,
    pub kind: FunctionKind,
    /// For a literal, the declared function that it stands in.
    pub outermost: Option<FunctionId>,
    pub code: Vec<Op>,
    /// One for each op; none in the library.
    pub sites: Vec<Option<Site>>,
    /// The user's expression for what a load or a store uses, by the op's position, in order.
    pub expressions: Vec<(u32, Span)>,
    /// The first hold the arguments, and the next the captured variables.
    pub registers: u32,
    /// Only a function that defers has one.
    pub epilogue: Option<Epilogue>,
    /// It calls `Helper`, so a test that fails in it fails where it was called.
    pub is_helper: bool,
    pub liveness: Liveness,
    /// The jumps that leave a loop over a timer's channel, which is never closed.
    pub idle_exits: Vec<u32>,
}

impl Function {
    /// Whether any path leads from an op to a return.
    pub fn can_return(&self, from: u32) -> bool {
        let mut is_seen = vec![false; self.code.len()];
        let mut open = vec![from as usize];
        while let Some(position) = open.pop() {
            match &self.code[position] {
                _ if std::mem::replace(&mut is_seen[position], true) => {}
                Op::Return(_) => return true,
                _ if self.idle_exits.contains(&(position as u32)) => open.push(position + 1),
                op => liveness::for_each_successor(op, position, |next| open.push(next)),
            }
        }
        false
    }
}

/// Where a panic leads: the code that ends in [`Op::RunDeferred`] and a return.
#[derive(Clone, Copy)]
pub(crate) struct Epilogue {
    pub start: u32,
    /// As in that op.
    pub unwinding: Register,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum FunctionKind {
    #[default]
    User,
    /// Only passes a call on. `recover` does not see it.
    Adapter,
    /// As exposed to other goroutines as the user's code is.
    Library,
    /// Library code that synchronises. It runs without interruption from one wait to the next.
    Primitive,
}

impl FunctionKind {
    pub fn is_library(self) -> bool {
        matches!(self, Self::Library | Self::Primitive)
    }
}

pub(crate) type Register = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Registers {
    pub start: Register,
    pub len: u32,
}

impl Registers {
    pub fn one(start: Register) -> Self {
        Self { start, len: 1 }
    }

    pub fn part(self, offset: u32, len: u32) -> Self {
        Self { start: self.start + offset, len }
    }

    pub fn end(self) -> Register {
        self.start + self.len
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end() as usize
    }
}

/// The objects that one op allocates. The search learns, class by class, which words goroutines write to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Class(pub u32);

impl Class {
    pub const GLOBALS: Self = Self(0);
    /// The channels of timers. No other collection is of an untyped type.
    pub const TIMER: Self = Self::of_collection(TypeId::UNTYPED_BOOL);

    pub fn of_variable(serial: u32) -> Self {
        Self(2 * serial + 2)
    }

    pub const fn of_collection(ty: TypeId) -> Self {
        Self(2 * ty.index() as u32 + 1)
    }

    pub fn is_collection(self) -> bool {
        self.0 % 2 == 1
    }
}

/// The words of [`Op::RunDeferred`]'s `unwinding`: why the function is ending, then a panic's value and site.
pub(crate) const UNWINDING_WORDS: u32 = 4;

/// Jump targets are labels while a function is being built, and positions in its code after that.
pub(crate) enum Op {
    Fill {
        to: Registers,
        value: i64,
    },
    Move {
        to: Register,
        from: Registers,
    },
    Binary {
        to: Register,
        operator: Operator,
        scalar: Scalar,
        left: Register,
        right: Register,
    },
    Convert {
        to: Register,
        from: Register,
        source: Scalar,
        target: Scalar,
    },
    Jump(u32),
    JumpIf {
        condition: Register,
        is: bool,
        target: u32,
    },
    New {
        to: Register,
        words: u32,
        class: Class,
    },
    Globals {
        to: Register,
    },
    Offset {
        to: Register,
        pointer: Register,
        offset: u32,
    },
    /// `slice` is a pointer and a length.
    Element {
        to: Register,
        slice: Register,
        index: Register,
        words: u32,
    },
    Load {
        to: Registers,
        pointer: Register,
        offset: u32,
    },
    Store {
        pointer: Register,
        offset: u32,
        from: Registers,
    },
    Call {
        callee: Callee,
        arguments: Registers,
        results: Registers,
    },
    Go {
        function: FunctionId,
        arguments: Registers,
    },
    Defer {
        function: FunctionId,
        arguments: Registers,
    },
    /// Repeats until no deferred call is left. The registers in `kept` must survive a panic.
    RunDeferred {
        unwinding: Register,
        kept: Registers,
    },
    Return(Registers),
    /// Lets the machine put a stand-in in the place of a value that may be only printed.
    Forget {
        register: Register,
        source: Source,
    },
    /// Stands for a statement that cannot be modelled: an index into [`Program::refusals`].
    Unsupported(u32),
    /// Also a plain send or receive.
    Select {
        cases: Box<[Case]>,
        default: Option<(u32, Option<Site>)>,
    },
}

pub(crate) struct Case {
    pub channel: Register,
    pub sends: bool,
    /// What is sent; or what is received, and then whether it had been sent.
    pub value: Registers,
    pub target: u32,
    pub site: Option<Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    AndNot,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
}

#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Static(FunctionId),
    /// The first argument is the function.
    Value,
    /// The first argument is an interface value.
    Method(MethodId),
    Builtin(Builtin, TypeId),
}
