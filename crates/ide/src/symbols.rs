//! What stands at a place, and what could.

use serde::Serialize;
use smallscope_alloy::assist::{self, Assistance};
use smallscope_core::Files;
use smallscope_verb::{Range, ranges};

use crate::place::{Cursor, Place, places};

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
    pub definition: Option<Place>,
    /// The library module that declares it.
    pub library: Option<String>,
}

/// The meanings of the name at the cursor, or the type of the expression. `root` is the model's main file.
pub fn describe(root: &str, cursor: &Cursor, lookup: Files<'_>) -> Option<Symbols> {
    Some(located(within(root, cursor, lookup).describe()?))
}

/// The names that could stand at the cursor, the likeliest first.
pub fn complete(root: &str, cursor: &Cursor, lookup: Files<'_>) -> Option<Symbols> {
    let mut found = within(root, cursor, lookup).complete()?;
    // Locating takes a pass over a file, which is too much for each of many completions.
    found.symbols.iter_mut().for_each(|symbol| symbol.definition = None);
    Some(located(found))
}

fn within<'a>(root: &'a str, cursor: &'a Cursor, lookup: Files<'a>) -> assist::Cursor<'a> {
    assist::Cursor { root, file: &cursor.file, position: cursor.position(), lookup }
}

fn located(Assistance { sources, span, symbols, .. }: Assistance) -> Symbols {
    let symbols = symbols.into_iter().map(|symbol| Symbol {
        name: symbol.name,
        kind: format!("{:?}", symbol.kind).to_lowercase(),
        declaration: symbol.declaration,
        r#type: symbol.ty,
        definition: places(&sources, symbol.definition.as_slice()).pop(),
        library: symbol.library,
    });
    Symbols { range: ranges(&sources, &[span])[0], symbols: symbols.collect() }
}
