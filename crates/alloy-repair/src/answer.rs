//! What a search gives back.

use smallscope_alloy::{Halt, NamedInstance};
use smallscope_core::{Edit, FileId, Span};

use crate::Operator;
use crate::oracle::Focus;
use crate::terms::Term;

#[derive(Debug)]
#[non_exhaustive]
pub struct RepairSearch {
    pub answer: Result<Answer, Halt>,
    /// The commands that the given model fails, by index.
    pub failing: Vec<usize>,
    /// Those of them that fail only because integers wrap around.
    pub wrapping: Vec<usize>,
    pub candidates: u64,
    pub solver_calls: u64,
}

#[derive(Debug)]
pub enum Answer {
    /// The model passes as it is. The repair only takes the marks away.
    Correct(Repair),
    /// The best first.
    Repaired(Vec<Repair>),
    /// All that passes is no repair. This is the best of it, with the reason.
    Rejected(Repair, String),
    /// The strategy's whole space holds no repair.
    Exhausted,
    /// Whatever stands at the marks, these commands cannot all pass.
    Impossible(Vec<usize>),
}

/// A text that has been read anew and has passed every command.
#[derive(Debug)]
#[non_exhaustive]
pub struct Repair {
    /// Of the root file.
    pub source: String,
    /// What turns the given text into `source`.
    pub edits: Vec<Edit>,
    /// The opened files that change.
    pub modules: Vec<EditedFile>,
    pub changes: Vec<Change>,
    /// What ranks it, in tenths of a changed token. BeAFix's strategy has none.
    pub cost: u32,
    /// The held-out commands that it fails.
    pub spurious: Vec<usize>,
    /// How the changed facts rule out too much, if they do.
    pub vacuity: Option<String>,
    pub larger_scope: LargerScope,
    pub difference: Option<Difference>,
    /// An instance that it allows.
    pub allowed: Option<NamedInstance>,
    /// Of the best repair: what tells it from one of the others.
    pub question: Option<Question>,
}

/// An instance that some repairs allow and others do not.
#[derive(Debug)]
#[non_exhaustive]
pub struct Question {
    pub instance: NamedInstance,
    /// The formula whose truth in the instance is in question, unless the instance itself is.
    pub subject: Option<String>,
    /// A `run` of just this case. With `expect 1` or `expect 0` after it, it states the answer.
    pub command: String,
    /// For each repair.
    pub is_allowed: Vec<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EditedFile {
    pub file: FileId,
    pub source: String,
    /// What turns the given text into `source`.
    pub edits: Vec<Edit>,
}

/// How a repair fares when every scope is one greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LargerScope {
    Passes,
    /// Not tried, or not decided within a small budget.
    Unknown,
    /// The command with this index fails.
    Fails(usize),
}

/// An instance of a command that only one of the given and the repaired model has.
#[derive(Debug)]
#[non_exhaustive]
pub struct Difference {
    pub command: usize,
    pub is_of_given: bool,
    pub instance: NamedInstance,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    pub paragraph: String,
    /// What it does, as a sentence without its full stop.
    pub summary: String,
    /// Where `before` stands in the given text.
    pub span: Span,
    pub before: String,
    pub after: String,
    pub operators: Vec<Operator>,
    pub kind: Kind,
    /// The Levenshtein distance between the two as tokens, brackets aside.
    pub distance: u32,
}

/// How much of the user's expression a change keeps, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "RepairKind"))]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A few local edits.
    Edit,
    /// One part is replaced by a new expression, or joined with one.
    Hole,
    /// Nothing.
    Rewrite,
}

impl Kind {
    pub(crate) fn of(operators: &[Operator]) -> Self {
        let kind = |operator: &Operator| match operator {
            Operator::Rewrite => Self::Rewrite,
            Operator::FillHole | Operator::AddDisjunct => Self::Hole,
            _ if operator.adds_conjunct() => Self::Hole,
            _ => Self::Edit,
        };
        operators.iter().map(kind).max().unwrap_or(Self::Edit)
    }
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Progress {
    pub candidates: u64,
    /// What made the current candidate.
    pub operators: Vec<Operator>,
    pub candidate: String,
    /// How much of the current stage is done.
    pub fraction: f64,
}

impl Progress {
    pub(crate) fn of(
        focus: &mut Focus<'_>,
        candidate: Term,
        operators: &[Operator],
        fraction: f64,
        candidates: u64,
    ) -> Self {
        let mark = focus.mark;
        let model = focus.install(candidate);
        let candidate = crate::splice::print(model, Some(mark), model[mark].body);
        Self { candidates, operators: operators.to_vec(), candidate, fraction }
    }
}
