//! Small changes to a program's text: those that mend a failing check, and those that should make one fail.
//!
//! `slips` proposes the changes. Each is applied to the text, which is then read anew, so whatever is reported has been
//! through the same parser and the same search as the user's own program.

mod clause;
mod mutants;
mod repair;
mod slips;
mod statement;

use serde::Serialize;
use smallscope_core::{Budget, Edit, FileId, Span, Stop, Workers, apply_edits};

pub use self::mutants::{Fate, Mutant, Mutation};
pub use self::repair::{Objections, Repair, Repairing};
use crate::{Action, Check, Halt, Input, Options, Outcome, Program};

/// What a query may take to give its first answer.
const POLLS_PER_QUERY: u64 = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlphaSlip"))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Slip {
    Variable,
    Swap,
    Constructor,
    /// A constructor or a call is put around a term, or taken away.
    Wrapping,
    AddedPremise,
    AddedFreshness,
    DroppedPremise,
    DroppedClause,
}

/// One slip, made or undone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    pub slip: Slip,
    /// The clause or frame that it changes.
    pub clause: Span,
    pub edits: Vec<Edit>,
    /// The less, the likelier it is that someone would slip so.
    cost: u32,
}

/// What is needed to read a program again.
#[derive(Clone, Copy)]
struct Original<'a> {
    program: &'a Program,
    files: &'a [(&'a str, &'a str)],
    others: &'a [(&'a str, &'a str)],
    libraries: &'a [String],
}

impl<'a> Original<'a> {
    fn new(program: &'a Program, input: &Input<'a>) -> Self {
        debug_assert!(input.keeps_syntax);
        Self { program, files: input.files, others: input.others, libraries: input.libraries }
    }

    /// Absent if the changed text has an error.
    fn with(&self, change: &Change) -> Option<Program> {
        let sources = &self.program.sources;
        let changed = &sources[change.clause.file];
        let text = apply_edits(&changed.text, &change.edits);
        let [files, others] = [self.files, self.others].map(|files| {
            let current = files.iter().map(|&(name, old)| (name, if name == changed.name { &text[..] } else { old }));
            current.collect::<Vec<_>>()
        });
        let read = |name: &str| {
            let mut files = (0..sources.iter().count()).map(FileId::from_index);
            let file = files.find(|file| sources[*file].name == name && !self.program.built_in.contains(file))?;
            Some(Ok(if name == changed.name { text.clone() } else { sources[file].text.to_string() }))
        };
        Program::read(&Input { others: &others, libraries: self.libraries, read: &read, ..Input::new(&files) }).ok()
    }
}

/// What a search says of a check.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Passes,
    Fails,
    /// It has no case, or one that was left open.
    Undecided,
}

impl Program {
    fn checks(&self) -> impl Iterator<Item = &Check> {
        self.items.iter().filter_map(|item| if let Action::Check(check) = &item.action { Some(check) } else { None })
    }

    fn examine(
        &self,
        check: &Check,
        options: &Options,
        budget: &Budget,
        workers: &dyn Workers,
    ) -> Result<(Standing, Outcome), Stop> {
        let outcome = self.check(check, options, budget, workers, &|_, _| {});
        budget.poll()?;
        let is_refuted = !outcome.counterexamples.is_empty();
        let has_cases = outcome.tally.proved + outcome.sampled.cases > 0 || self.denies_hypotheses(check);
        let is_settled = outcome.halt.is_none() && outcome.tally.is_settled() && outcome.unconfirmed_samples == 0;
        let standing = match (&outcome.halt, check.expects_counterexample == Some(true)) {
            (Some(Halt::Stopped(stop)), _) => return Err(*stop),
            (_, true) if is_refuted => Standing::Passes,
            (_, false) if is_refuted => Standing::Fails,
            (_, true) if is_settled => Standing::Fails,
            (_, false) if is_settled && has_cases => Standing::Passes,
            _ => Standing::Undecided,
        };
        Ok((standing, outcome))
    }

    /// For each query, its first answer if that comes soon.
    fn first_answers(&self, budget: &Budget) -> Vec<Option<Vec<String>>> {
        let answers = self.items.iter().filter_map(|item| match &item.action {
            Action::Query(query) => Some(self.answer(query, 1, None, &budget.at_most(POLLS_PER_QUERY)).answers.pop()),
            _ => None,
        });
        answers.collect()
    }
}

/// The first query that had an answer and has none.
fn lost_query(before: &[Option<Vec<String>>], after: &[Option<Vec<String>>]) -> Option<usize> {
    before.iter().zip(after).position(|(before, after)| before.is_some() && after.is_none())
}
