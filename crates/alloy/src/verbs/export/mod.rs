//! An instance in the forms that other tools read.

mod dot;
mod json;
mod table;
mod text;
mod xml;

pub(super) use dot::dot;
pub(super) use json::json;
use serde::{Deserialize, Serialize};
use smallscope_verb::Choice;
pub(super) use table::table;

use crate::Scene;
use crate::model::{Command, Model, SigId};
use crate::verbs::{Instance, Relation, RelationKind};

/// All but DOT are forms of the Alloy Analyzer's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    Text,
    Table,
    Json,
    Xml,
    Dot,
}

pub(super) struct Solution<'a> {
    pub model: &'a Model,
    pub command: &'a Command,
    pub scene: &'a Scene,
    pub shown: &'a Instance,
    /// Among the command's solutions.
    pub index: usize,
}

impl Solution<'_> {
    pub fn written_as(&self, format: Format) -> String {
        match format {
            Format::Text => text::text(self),
            Format::Table => table(&self.command.label, self.index, self.shown),
            Format::Json => json(self.shown),
            Format::Xml => xml::xml(self),
            Format::Dot => dot(&self.command.label, self.shown),
        }
    }

    fn loop_start(&self) -> usize {
        self.scene.instance.lasso.as_ref().map_or(0, |lasso| lasso.loop_start)
    }

    /// As the Alloy Analyzer names it.
    fn label(&self, sig: SigId) -> String {
        let is_in_root = !sig.is_builtin() && self.model[sig].path.is_empty();
        format!("{}{}", if is_in_root { "this/" } else { "" }, self.model[sig].label())
    }
}

/// Each signature of a state, with its fields.
fn signatures(state: &[Relation]) -> impl Iterator<Item = (&Relation, &[Relation])> {
    let groups = state.chunk_by(|_, next| next.kind == RelationKind::Field).filter_map(<[_]>::split_first);
    groups.filter(|(sig, _)| !is_skolem(sig))
}

/// The Alloy Analyzer's word for both witnesses and functions.
fn is_skolem(relation: &Relation) -> bool {
    matches!(relation.kind, RelationKind::Witness | RelationKind::Function)
}

fn skolems(state: &[Relation]) -> impl Iterator<Item = &Relation> {
    state.iter().filter(|relation| is_skolem(relation))
}

/// `atom.field`
fn image<'a>(field: &'a Relation, atom: &str) -> Vec<&'a [String]> {
    field.tuples.iter().filter(|tuple| tuple[0] == atom).map(|tuple| &tuple[1..]).collect()
}
