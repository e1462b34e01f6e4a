//! The same questions as verbs, for the playground. A job's first file is the model's main one.

use std::convert::Infallible;

use serde::{Deserialize, Serialize};
use smallscope_alloy::verbs::{Command, refuse_saved};
use smallscope_verb::{
    Context, Diagnostic, OptionValue, Range, Report, ReportOf, Runner, Shape, Status, Usage, Verb, Verdict, Warning,
};

pub use crate::{Cursor, Symbols};
use crate::{FileEdits, Item, Problem, Project, Reference};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Outline {
    pub commands: Vec<Command>,
    /// The marked expressions, without the `#m#(..)` before them.
    pub marks: Vec<Range>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloyContents"))]
#[non_exhaustive]
pub struct Contents {
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloyReferences"))]
#[non_exhaustive]
pub struct References {
    pub references: Vec<Reference>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloyRenaming"))]
#[non_exhaustive]
pub struct Renaming {
    pub cursor: Cursor,
    pub name: String,
}

impl OptionValue for Renaming {
    const SHAPE: Shape = Shape::Opaque;
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloyRenamed"))]
#[non_exhaustive]
pub struct Renamed {
    pub files: Vec<FileEdits>,
}

/// Declares a verb that answers with one report.
macro_rules! question {
    ($(#[$doc:meta])* $Verb:ident: $Options:ty => $Result:ty, by $answer:ident) => {
        $(#[$doc])*
        pub struct $Verb;

        impl Verb for $Verb {
            type Options = $Options;
            type Result = $Result;
            type Progress = Infallible;

            const USAGE: Usage = Usage::EDITOR;

            fn run(options: &$Options, runner: &Runner<'_, $Result, Infallible>) {
                runner.report($answer(options, runner));
            }
        }
    };
}

question! {
    /// The errors and warnings; and if there are no errors, the commands and marks.
    OutlineVerb: () => Outline, by outline
}
question! {
    /// The paragraphs and fields of the first file.
    ContentsVerb: () => Contents, by contents
}
question! {
    /// What stands at a place.
    DescribeVerb: Cursor => Symbols, by describe
}
question! {
    /// The names that could stand at a place.
    CompleteVerb: Cursor => Symbols, by complete
}
question! {
    /// The uses of the name at a place, in all of the job's files.
    ReferencesVerb: Cursor => References, by references
}
question! {
    /// The edits that rename them.
    RenameVerb: Renaming => Renamed, by rename
}

fn outline(_: &(), context: &Context<'_>) -> ReportOf<Outline> {
    let file = context.file();
    if let Some(refusal) = refuse_saved(file) {
        return refusal;
    }
    let found = crate::inspect(&file.name, &file.text, &|path| context.read(path));
    let report = if found.errors.is_empty() {
        let report = Report::new(&file.name, Verdict::Ok, Status::Success, "No errors.".to_owned());
        Report { notes: found.notes, ..report }.with(Outline { commands: found.commands, marks: found.marks })
    } else {
        let diagnostic =
            |Problem { place, message, help, .. }| Diagnostic { file: place.file, range: place.range, message, help };
        Report::error(&file.name, found.errors.into_iter().map(diagnostic).collect())
    };
    let warning = |Problem { place, message, kind, .. }| {
        Warning::new(&kind.unwrap_or_default(), message, &place.file, place.range.line, place.range.column)
    };
    Report { warnings: found.warnings.into_iter().map(warning).collect(), ..report }
}

fn contents(_: &(), context: &Context<'_>) -> ReportOf<Contents> {
    let file = context.file();
    looked_up(&file.name, Some(Contents { items: crate::contents(&file.name, &file.text) }))
}

fn describe(cursor: &Cursor, context: &Context<'_>) -> ReportOf<Symbols> {
    looked_up(&cursor.file, crate::describe(&context.file().name, cursor, &|path| context.read(path)))
}

fn complete(cursor: &Cursor, context: &Context<'_>) -> ReportOf<Symbols> {
    looked_up(&cursor.file, crate::complete(&context.file().name, cursor, &|path| context.read(path)))
}

fn references(cursor: &Cursor, context: &Context<'_>) -> ReportOf<References> {
    let references = in_project(context, |project| crate::references(cursor, project));
    looked_up(&cursor.file, Some(References { references }))
}

fn rename(Renaming { cursor, name }: &Renaming, context: &Context<'_>) -> ReportOf<Renamed> {
    match in_project(context, |project| crate::rename(cursor, name, project)) {
        Ok(files) => looked_up(&cursor.file, Some(Renamed { files })),
        Err(refusal) => Report::new(&cursor.file, Verdict::Error, Status::Invalid, refusal),
    }
}

fn in_project<T>(context: &Context<'_>, ask: impl FnOnce(Project<'_>) -> T) -> T {
    let models = &|| context.files.iter().map(|file| file.name.clone()).collect();
    ask(Project { lookup: &|path| context.read(path), models })
}

fn looked_up<R>(file: &str, details: Option<R>) -> ReportOf<R> {
    Report { details, ..Report::new(file, Verdict::Ok, Status::Success, "Looked up.".to_owned()) }
}
