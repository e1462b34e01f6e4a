//! What the editor asks about a place in the text, and what it is told. The model may have faults.

use std::convert::Infallible;

use serde::{Deserialize, Serialize};
use smallscope_core::{Position, Span};
use smallscope_verb::{
    Context, OptionValue, Range, Report, ReportOf, Runner, Shape, Status, Usage, Verb, Verdict, ranges,
};

use crate::assist::{self, Assistance};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloyCursor"))]
#[non_exhaustive]
pub struct Cursor {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl OptionValue for Cursor {
    const SHAPE: Shape = Shape::Opaque;
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloySymbols"))]
#[non_exhaustive]
pub struct Symbols {
    /// The text that is described, or that a completion replaces.
    pub range: Range,
    pub symbols: Vec<Symbol>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloySymbol"))]
#[non_exhaustive]
pub struct Symbol {
    pub name: String,
    /// `variable`, `field`, `signature`, `function`, `macro`, `assertion`, `module`, `keyword` or `expression`.
    pub kind: String,
    pub declaration: String,
    /// Absent for a formula, and where a fault leaves it unknown.
    pub r#type: Option<String>,
    /// Absent for what is built in, and among completions.
    pub definition: Option<Definition>,
    /// The library module that declares it.
    pub library: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloyDefinition"))]
#[non_exhaustive]
pub struct Definition {
    pub file: String,
    #[serde(flatten)]
    pub range: Range,
}

/// What stands at a place.
pub struct DescribeVerb;

impl Verb for DescribeVerb {
    type Options = Cursor;
    type Result = Symbols;
    type Progress = Infallible;

    const USAGE: Usage = Usage::EDITOR;

    fn run(options: &Cursor, runner: &Runner<'_, Self::Result, Self::Progress>) {
        runner.report(look_up(options, runner, |cursor| Some(symbols(cursor.describe()?, true))));
    }
}

/// The names that could stand at a place.
pub struct CompleteVerb;

impl Verb for CompleteVerb {
    type Options = Cursor;
    type Result = Symbols;
    type Progress = Infallible;

    const USAGE: Usage = Usage::EDITOR;

    fn run(options: &Cursor, runner: &Runner<'_, Self::Result, Self::Progress>) {
        runner.report(look_up(options, runner, |cursor| Some(symbols(cursor.complete()?, false))));
    }
}

fn look_up(
    place: &Cursor,
    context: &Context<'_>,
    ask: fn(&assist::Cursor<'_>) -> Option<Symbols>,
) -> ReportOf<Symbols> {
    let position = Position { line: place.line, column: place.column };
    let lookup = &|path: &str| context.read(path);
    let details = ask(&assist::Cursor { root: &context.file().name, file: &place.file, position, lookup });
    Report { details, ..Report::new(&place.file, Verdict::Ok, Status::Success, "Looked up.".to_owned()) }
}

/// Locating takes a pass over a file, which is too much for each of many completions.
fn symbols(Assistance { sources, span, symbols, .. }: Assistance, locates: bool) -> Symbols {
    let located =
        |span: Span| Definition { file: sources[span.file].name.clone(), range: ranges(&sources, &[span])[0] };
    let symbols = symbols.into_iter().map(|symbol| Symbol {
        name: symbol.name,
        kind: format!("{:?}", symbol.kind).to_lowercase(),
        declaration: symbol.declaration,
        r#type: symbol.ty,
        definition: symbol.definition.filter(|_| locates).map(located),
        library: symbol.library,
    });
    Symbols { range: located(span).range, symbols: symbols.collect() }
}
