//! Instances as reports carry them.

use serde::Serialize;

use crate::{NamedInstance, NamedRelation, Role};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Instance {
    /// Each signature followed by its fields, then witnesses and functions. Private names of libraries are left out.
    pub relations: Vec<Relation>,
    /// The rest of a trace, whose first state is `relations`.
    pub trace: Option<Lasso>,
}

impl Instance {
    /// Each has the same relations, in the same order.
    pub fn states(&self) -> impl Iterator<Item = &[Relation]> {
        [&self.relations].into_iter().chain(self.trace.iter().flat_map(|trace| &trace.later)).map(Vec::as_slice)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Lasso {
    pub later: Vec<Vec<Relation>>,
    /// The state that follows the last. The first is 0.
    pub loop_start: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Relation {
    /// As in `Person`, `parent` or `$check_x`.
    pub name: String,
    pub kind: RelationKind,
    /// The signature that declares a field.
    pub owner: Option<String>,
    /// It is declared `var`, or is a witness or a function whose value changes.
    pub mutable: bool,
    pub arity: u32,
    /// Atoms are named as in `Person$0`, `-3` or `"text"`.
    pub tuples: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RelationKind {
    Sig,
    /// A signature declared with `in` or `=`, whose atoms are named after other signatures.
    Subset,
    Field,
    /// The value found for a quantified variable or a parameter.
    Witness,
    /// A function without parameters.
    Function,
}

pub fn instance(NamedInstance { states, loop_start, .. }: NamedInstance) -> Instance {
    let mut states = states.into_iter().map(|state| state.into_iter().map(relation).collect());
    let relations = states.next().unwrap_or_default();
    Instance { relations, trace: loop_start.map(|start| Lasso { later: states.collect(), loop_start: start as u32 }) }
}

fn relation(NamedRelation { name, role, mutable, arity, tuples }: NamedRelation) -> Relation {
    let (kind, owner) = match role {
        Role::Sig => (RelationKind::Sig, None),
        Role::Subset => (RelationKind::Subset, None),
        Role::Field(owner) => (RelationKind::Field, Some(owner)),
        Role::Witness => (RelationKind::Witness, None),
        Role::Function => (RelationKind::Function, None),
    };
    Relation { name, kind, owner, mutable, arity: arity as u32, tuples }
}

/// A relation's value as the Alloy Analyzer writes it.
pub(super) fn in_braces(tuples: &[Vec<String>]) -> String {
    format!("{{{}}}", tuples.iter().map(|tuple| tuple.join("->")).collect::<Vec<_>>().join(", "))
}
