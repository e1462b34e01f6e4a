//! An instance in the forms that other tools read.

mod dot;
mod json;
mod table;
mod text;
mod xml;

use serde::{Deserialize, Serialize};
use smallscope_verb::Choice;

use crate::Bounds;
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
    pub bounds: &'a Bounds,
    pub instance: &'a crate::Instance,
    pub shown: &'a Instance,
    /// Among the command's solutions.
    pub index: usize,
}

impl Solution<'_> {
    pub fn written_as(&self, format: Format) -> String {
        match format {
            Format::Text => text::text(self),
            Format::Table => table::table(self),
            Format::Json => json::json(self.shown),
            Format::Xml => xml::xml(self),
            Format::Dot => dot::dot(&self.command.label, self.shown),
        }
    }

    fn loop_start(&self) -> usize {
        self.instance.lasso.as_ref().map_or(0, |lasso| lasso.loop_start)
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
    groups.filter(|(sig, _)| sig.kind != RelationKind::Witness)
}

fn witnesses(state: &[Relation]) -> impl Iterator<Item = &Relation> {
    state.iter().filter(|relation| relation.kind == RelationKind::Witness)
}

/// `atom.field`
fn image<'a>(field: &'a Relation, atom: &str) -> Vec<&'a [String]> {
    field.tuples.iter().filter(|tuple| tuple[0] == atom).map(|tuple| &tuple[1..]).collect()
}
