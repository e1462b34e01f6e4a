//! Instances that the Alloy Analyzer or smallscope has saved as XML. `reading` gives what can be shown without a model,
//! and `binding` makes of that and a model what the evaluator needs.

mod binding;
mod reading;

pub(crate) use binding::Unbound;
use smallscope_core::Span;

use crate::{Model, NamedInstance, NamedRelation, Rejected, Role};

pub(crate) struct Saved {
    /// As in `Check Private for 2`.
    pub command: String,
    /// Of the first `<instance>`.
    span: Span,
    bit_width: u32,
    longest_sequence: u32,
    state_count: usize,
    /// Of a trace.
    loop_start: Option<usize>,
    /// The string atoms.
    strings: Vec<String>,
    /// Each signature is followed by its fields. The skolems come last.
    relations: Vec<SavedRelation>,
    /// The names and texts of the model's files, the root first. Empty if the file embeds none.
    sources: Vec<(String, String)>,
}

struct SavedRelation {
    /// Without `this/`.
    name: String,
    role: Role,
    mutable: bool,
    is_hidden: bool,
    arity: usize,
    /// Products of signatures' names.
    types: Vec<Vec<String>>,
    /// The tuples of each state. A signature has the atoms of its children too.
    values: Vec<Vec<Vec<String>>>,
    span: Span,
}

/// Whether a file is meant as an instance, and not as a model.
pub(crate) fn is_saved(name: &str, text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    name.to_ascii_lowercase().ends_with(".xml") || text.starts_with("<alloy") || text.starts_with("<?xml")
}

/// The name that the Alloy Analyzer gives to the atom of a string literal, which is quoted but has no escapes.
pub(crate) fn string_atom_name(literal: &str) -> String {
    let mut name = String::new();
    let mut characters = literal.chars();
    while let Some(character) = characters.next() {
        name.extend(match character {
            '\\' => characters.next().map(|escaped| if escaped == 'n' { '\n' } else { escaped }),
            _ => Some(character),
        });
    }
    name
}

impl Saved {
    pub fn named(&self) -> NamedInstance {
        let state = |state: usize| {
            let shown = self.relations.iter().filter(|relation| !relation.is_hidden);
            let named = shown.map(|SavedRelation { name, role, mutable, arity, values, .. }| NamedRelation {
                name: name.clone(),
                role: role.clone(),
                mutable: *mutable,
                arity: *arity,
                tuples: values[state].clone(),
            });
            named.collect()
        };
        let states = (0..self.state_count).map(state).collect();
        NamedInstance { states, loop_start: self.loop_start, orders: Vec::new() }
    }

    /// The model that the file embeds. No other file is read for it.
    pub fn model(&self) -> Option<Result<Model, Rejected>> {
        let (name, text) = self.sources.first()?;
        let lookup =
            |path: &str| self.sources.iter().find(|source| source.0 == path).map(|source| Ok(source.1.clone()));
        Some(Model::read(name, text, &lookup))
    }
}
