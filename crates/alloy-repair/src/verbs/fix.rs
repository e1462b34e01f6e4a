//! A repair as reports carry it, with places and labels in the place of spans and indices.

use serde::Serialize;
use smallscope_alloy::Model;
use smallscope_alloy::verbs::{Instance, instance};
use smallscope_verb::{Range, TextEdit, ranges, text_edits};

use super::RepairKind;

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Fix {
    /// The whole text of the main file, repaired or already correct, without marks.
    pub source: Option<String>,
    /// What turns the given text into `source`.
    pub edits: Vec<TextEdit>,
    /// The opened files that change too.
    pub modules: Vec<EditedModule>,
    /// One per mark that the repair changes.
    pub changes: Vec<Change>,
    /// Of the change that keeps least.
    pub kind: Option<RepairKind>,
    /// Of all changes together.
    pub distance: u32,
    /// What ranks it: behaviour lost, text changed and oddness, in tenths of a token.
    pub cost: u32,
    /// The labels of the held-out commands that it fails.
    pub spurious: Vec<String>,
    /// How the changed facts rule out too much, if they do.
    pub vacuous: Option<String>,
    pub larger_scope: LargerScope,
    pub difference: Option<Difference>,
    /// An instance that it allows.
    pub allowed: Option<Instance>,
}

/// An instance that some of the repairs allow and others do not.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "RepairQuestion"))]
#[non_exhaustive]
pub struct Question {
    /// Such as "Should this be allowed?".
    pub text: String,
    pub instance: Instance,
    /// The commands that state either answer.
    pub yes: String,
    pub no: String,
    /// What the best repair and each alternative would answer.
    pub allowed_by: Vec<bool>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct EditedModule {
    pub file: String,
    /// Its text as it was read.
    pub given: String,
    /// Its whole new text, without marks.
    pub source: String,
    /// What turns `given` into `source`.
    pub edits: Vec<TextEdit>,
}

/// How a repair fares when every scope is one greater.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "verdict", content = "command", rename_all = "lowercase")]
#[non_exhaustive]
pub enum LargerScope {
    Passes,
    /// Not tried, or not decided within a small budget.
    #[default]
    Unknown,
    Fails(String),
}

/// An instance of a command that only one of the given and the repaired model has.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Difference {
    pub command: String,
    /// It is a counterexample that the repair removes, and not an instance that it allows.
    pub of_given: bool,
    pub instance: Instance,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Change {
    pub paragraph: String,
    /// What it does, as a sentence without its full stop.
    pub summary: String,
    pub file: String,
    pub line: u32,
    pub range: Range,
    pub before: String,
    pub after: String,
    pub operators: Vec<Operator>,
    pub kind: RepairKind,
    /// The Levenshtein distance between `before` and `after` as tokens, brackets aside.
    pub distance: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Operator {
    /// BeAFix's name, such as `QTOR`.
    pub name: String,
    /// Such as "change a quantifier".
    pub description: String,
}

pub(super) fn labels(model: &Model, commands: &[usize]) -> Vec<String> {
    commands.iter().map(|&command| model.commands[command].label.clone()).collect()
}

pub(super) fn operator(operator: &crate::Operator) -> Operator {
    Operator { name: operator.name().to_owned(), description: operator.description().to_owned() }
}

pub(super) fn change(model: &Model, change: crate::Change) -> Change {
    let range = ranges(&model.sources, &[change.span])[0];
    let operators = change.operators.iter().map(operator).collect();
    let crate::Change { paragraph, summary, before, after, distance, .. } = change;
    let file = model.sources[change.span.file].name.clone();
    Change { paragraph, summary, file, line: range.line, range, before, after, operators, kind: change.kind, distance }
}

pub(super) fn question(question: crate::Question) -> Question {
    let noun = if question.instance.loop_start.is_some() { "trace" } else { "instance" };
    Question {
        text: match question.subject {
            Some(subject) => format!("Should `{subject}` hold in this {noun}?"),
            None => format!("Should this {noun} be allowed?"),
        },
        instance: instance(question.instance),
        yes: format!("{} expect 1", question.command),
        no: format!("{} expect 0", question.command),
        allowed_by: question.is_allowed,
    }
}

pub(super) fn fix(model: &Model, repair: crate::Repair) -> Fix {
    let label = |command: usize| model.commands[command].label.clone();
    let module = |edited: crate::EditedFile| EditedModule {
        file: model.sources[edited.file].name.clone(),
        given: model.sources[edited.file].text.to_string(),
        source: edited.source,
        edits: text_edits(&model.sources, edited.edits),
    };
    Fix {
        source: Some(repair.source),
        edits: text_edits(&model.sources, repair.edits),
        modules: repair.modules.into_iter().map(module).collect(),
        kind: repair.changes.iter().map(|change| change.kind).max(),
        distance: repair.changes.iter().map(|change| change.distance).sum(),
        changes: repair.changes.into_iter().map(|each| change(model, each)).collect(),
        spurious: labels(model, &repair.spurious),
        cost: repair.cost,
        vacuous: repair.vacuity,
        allowed: repair.allowed.map(instance),
        larger_scope: match repair.larger_scope {
            crate::LargerScope::Passes => LargerScope::Passes,
            crate::LargerScope::Unknown => LargerScope::Unknown,
            crate::LargerScope::Fails(command) => LargerScope::Fails(label(command)),
        },
        difference: repair.difference.map(|difference| Difference {
            command: label(difference.command),
            of_given: difference.is_of_given,
            instance: instance(difference.instance),
        }),
    }
}
