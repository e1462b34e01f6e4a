//! Nominal logic programs in the language of αProlog, and the search for counterexamples to their properties.
//!
//! Text passes through `syntax` and `elaborate` to become a `program`. `derive` adds generators and complements to it,
//! `machine` compiles and runs it, and `check` drives the search. Whatever the machine finds, the `interpreter` replays
//! and explains. `mend` changes the text to repair or mutate it, `graph` follows a term's reductions, and `typeset` sets
//! rules, derivations and graphs. [`verbs`] offers all this to the front ends.

mod check;
mod derive;
mod elaborate;
mod graph;
mod interpreter;
mod machine;
mod mend;
mod program;
mod query;
mod recast;
pub mod survey;
mod syntax;
#[cfg(test)]
mod tests;
mod typeset;
mod value;
pub mod verbs;

use smallscope_core::{Diagnostic, FileId, Files, Sources, Span, Stop};

pub use check::{Bindings, Counterexample, Method, Options, Outcome, Sampled, Sampling, Tally, Unmet};
pub use graph::{Edge, Graph, Node};
pub use mend::{Change, Fate, Mutant, Mutation, Objections, Repair, Repairing, Slip};
pub use query::Answers;
pub use syntax::Saving;
pub use typeset::Rule;

use crate::machine::Signal;
use crate::program::{Definitions, Goal, Property, Scope, Written};

/// The greatest bound of a check or a query.
pub const MAX_BOUND: u32 = 10_000;

#[non_exhaustive]
pub struct Input<'a> {
    /// Names and texts, which together are one program.
    pub files: &'a [(&'a str, &'a str)],
    /// Further parts of the program. Each is read after `files`, unless one of those or a `#use` has read it.
    pub others: &'a [(&'a str, &'a str)],
    /// A name and a text of goals and directives, as typed at the prompt. Its items replace those of the files.
    pub prompt: Option<(&'a str, &'a str)>,
    /// The folders in which `#use` looks first.
    pub libraries: &'a [String],
    pub read: Files<'a>,
    /// Whether to keep the clauses as they were written, which repairs, mutants and rules need.
    pub keeps_syntax: bool,
}

impl<'a> Input<'a> {
    pub fn new(files: &'a [(&'a str, &'a str)]) -> Self {
        Self { files, others: &[], prompt: None, libraries: &[], read: &|_| None, keeps_syntax: false }
    }
}

/// A program that has no errors.
pub struct Program {
    pub sources: Sources,
    /// What the program asks for, in order.
    pub items: Vec<Item>,
    /// Each variable that stands just once in its clause.
    pub singletons: Vec<Span>,
    definitions: Definitions,
    written: Written,
    built_in: Vec<FileId>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Rejected {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

impl Program {
    pub fn read(input: &Input<'_>) -> Result<Self, Rejected> {
        elaborate::load(input)
    }

    /// Whether a place is in the prelude or a built-in library.
    pub fn is_built_in(&self, span: Span) -> bool {
        self.built_in.contains(&span.file)
    }

    /// Whether the conclusion is `false` or `fail`, so that the check says that no case meets its hypotheses.
    pub fn denies_hypotheses(&self, check: &Check) -> bool {
        match &check.property.conclusion {
            Goal::Call(symbol, ..) => {
                self.definitions[*symbol].name == "fail" && self.definitions[*symbol].clauses.is_empty()
            }
            conclusion => conclusion.is_false(),
        }
    }
}

#[non_exhaustive]
pub struct Item {
    pub span: Span,
    pub action: Action,
}

pub enum Action {
    Query(Query),
    Check(Check),
    /// The answer to a `#type`.
    Type(String),
    Help,
}

pub struct Query {
    /// Of the goal.
    pub span: Span,
    pub saving: Option<Saving>,
    goal: Goal,
    scope: Scope,
    /// How many clauses came before it.
    clauses: usize,
    is_traced: bool,
}

pub struct Check {
    pub name: String,
    pub bound: Option<u32>,
    /// True for `#invalidate`, false for `#validate`.
    pub expects_counterexample: Option<bool>,
    /// Of the property.
    pub span: Span,
    pub saving: Option<Saving>,
    property: Property,
}

/// Why a search ended early.
#[derive(Debug)]
pub enum Halt {
    Stopped(Stop),
    /// A goal cannot be run, or a check cannot be made soundly.
    Refused(Diagnostic),
}

impl Halt {
    fn of(signal: Signal) -> Option<Self> {
        match signal {
            Signal::Stopped(stop) => Some(Self::Stopped(stop)),
            Signal::Fault(fault) => Some(Self::Refused(fault)),
            Signal::Spent | Signal::RanOut => None,
        }
    }
}

/// One row of a derivation. The rows that follow it at a greater depth are its premises.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    pub depth: u32,
    pub goal: String,
    pub holds: bool,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// This clause proves the goal, or fits it and then fails.
    Clause(Span),
    /// This clause proves the goal once one of its names is taken to be a name in the goal, which unification never does.
    Escape(Span),
    /// An equation, a freshness or the like.
    BuiltIn,
    /// No clause has a head that fits.
    NoClause,
    /// The failure is too long to show.
    NotShown,
}
