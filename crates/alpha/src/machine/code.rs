//! What the compiler makes and the machine runs.
//!
//! A call makes one frame on the heap: where to return, the height of the choice stack, the arguments, and room for
//! the slots of any one clause. All its clauses use that frame in turn. On each path through a clause a slot is written
//! once, so backtracking never has to restore one.

use std::ops::Range;
use std::sync::Arc;

use smallscope_core::Span;

use super::index::{Column, Directory};
use super::shapes::{ShapeId, Shapes};
use super::steer::{Rule, Share};
use super::word::Word;
use crate::program::{ClauseId, Samples};

/// An offset in a frame.
pub(crate) type Slot = u32;

pub(super) const RETURN_ADDRESS: usize = 0;
pub(super) const RETURN_FRAME: usize = 1;
pub(super) const CHOICE_HEIGHT: usize = 2;
pub(super) const FIRST_ARGUMENT: Slot = 3;

/// An argument of a structure or a call.
#[derive(Clone, Copy, Debug)]
pub(super) enum Operand {
    /// The first use of a slot: it takes what is there or, in a new structure, a new variable.
    First(Slot),
    Again(Slot),
    Constant(Word),
}

/// `operands` is where the operands start in [`Code::operands`].
#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    Match {
        slot: Slot,
        header: Word,
        operands: u32,
    },
    MatchAbstraction {
        slot: Slot,
        operands: u32,
    },
    MatchConstant {
        slot: Slot,
        constant: Word,
    },
    Unify(Slot, Slot),
    Fresh(Slot, Slot),
    /// Fails if the two are equal as they stand, which spares an inequality the search through all their instances.
    NotIdentical(Slot, Slot),
    /// Fails if the two are equal, having given an open one the first value that it can take.
    Differ {
        left: Slot,
        right: Slot,
        are_characters: bool,
    },
    Evaluate {
        into: Slot,
        expression: Slot,
        span: u32,
    },
    /// While cases are being generated, tries each ground instance of a term. Counts in two slots, the first 0.
    Instantiate {
        root: Root,
        counter: Slot,
        span: u32,
    },

    Build {
        into: Slot,
        header: Word,
        operands: u32,
    },
    Constant(Slot, Word),
    Int(Slot, i64),
    Variable(Slot),
    Name {
        into: Slot,
        spelling: u32,
    },
    Swap {
        into: Slot,
        operands: u32,
    },

    Call {
        procedure: u32,
        operands: u32,
        is_last: bool,
    },
    /// Goes on with further clauses of the same call, from this procedure on.
    More {
        procedure: u32,
        directory: u32,
    },
    Return,
    Fail,
    Jump(u32),
    /// Leaves a choice point that resumes at this address.
    Try(u32),
    /// Fills two slots: the height of the choice stack, and how often the bound has run out.
    Mark(Slot),
    /// Drops all but `keep` of the choices made since the slot was filled.
    Cut {
        slot: Slot,
        keep: u32,
    },
    /// Fails if the bound has run out since the `Mark`: the failure that led here then proves nothing.
    Trust(Slot),
    /// Ends a derived fact. If it bound nothing, no other clause can give more.
    Settle,
    SetFuel(i32),
    /// Sets the fuel to the bound, less this much.
    Refuel(i32),
    /// Sets the fuel to what the current test was given.
    RefuelTest,
    Pay(i32),

    /// Starts a `forall`, whose body is a procedure of the closure and the variable.
    Forall {
        procedure: u32,
        closure: Slot,
        shape: u32,
    },
    CallBody,
    /// Fails if the universal variable has got into the closure.
    Contained,
    PickVariable,
    NextCase,

    /// These three stand only in steered code. See the module `steer`.
    Steer {
        rule: u32,
        from: Slot,
        into: Slot,
    },
    Guide {
        into: Slot,
        from: Option<Slot>,
        share: Share,
    },
    /// Takes each of the jumps that follow it, from a random one on if the machine shuffles.
    Scatter(u32),

    Fit(Root),
    Trace(Slot),
    Unsupported(u32),
    /// The last place at which the search is shared out among workers.
    Fork,
    Yield,
}

/// The code of `forall`, with which all code starts. See the module `cases`.
pub(super) const FORALL: [Op; 6] =
    [Op::Try(PICK_VARIABLE), Op::CallBody, Op::Contained, Op::Return, Op::PickVariable, Op::NextCase];
pub(super) const PICK_VARIABLE: u32 = 4;
pub(super) const NEXT_CASE: u32 = 5;

/// How the use of clauses is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Metering {
    Unbounded,
    /// One at a time, noticing when the bound runs out.
    Exact,
    /// Choosing a clause also pays for the smallest derivations of its premises, so a hopeless one is never entered.
    /// It has the same answers as `Exact`, unless the order of the search matters.
    Prepaid,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub address: u32,
    pub cost: i32,
    /// One more than the index of a written clause, or 0.
    pub clause: u32,
}

/// At most 64 clauses, so that a set of them is one word.
#[derive(Default)]
pub(super) struct Procedure {
    pub entries: Vec<Entry>,
    /// For each amount of fuel, the clauses that it pays for. The last stands for all greater amounts.
    pub affordable: Vec<u64>,
    pub columns: Vec<Column>,
    pub arity: u32,
    pub frame_size: u32,
    pub is_exact: bool,
    /// In steered code, those of [`Code::rules`] that describe the entries.
    pub rules: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Code {
    pub(super) ops: Vec<Op>,
    pub(super) operands: Vec<Operand>,
    pub(super) procedures: Vec<Procedure>,
    pub(super) directories: Vec<Directory>,
    pub(super) rules: Vec<Rule>,
    pub(super) spellings: Vec<Arc<str>>,
    pub(super) spans: Vec<Span>,
    pub(super) shapes: Shapes,
    pub samples: Samples,
    /// The size of the frame in which the outermost goals run.
    pub(super) frame_size: u32,
}

impl Code {
    pub fn clause_of(&self, rule: u32) -> ClauseId {
        self.rules[rule as usize].clause
    }
}

/// For `Op::Instantiate` before an inequality, which chooses values for itself.
pub(super) const NO_SPAN: u32 = u32::MAX;

/// For `Op::Forall` without case analysis.
pub(super) const NO_SHAPE: u32 = u32::MAX;

/// A variable or name in a frame: the outermost, unless an operation says otherwise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Root {
    pub(super) slot: Slot,
    pub(super) shape: ShapeId,
}
