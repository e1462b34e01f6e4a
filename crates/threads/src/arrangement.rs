//! A candidate repair: new orders and new sections for some blocks, over the same tree.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::syntax::ast::{StatementId, Unit, VariableId};

/// Blocks that are absent stay as they are.
pub(crate) type Arrangement = BTreeMap<StatementId, Layout>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    /// The block's statements in their new order, each by its old position.
    pub order: Vec<usize>,
    /// Rising ranges of new positions.
    pub sections: Vec<Range<usize>>,
}

/// What keeps other threads out of the new sections.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Guard {
    /// Each is one step, as in ConRepair's dialect.
    #[default]
    Atomic,
    /// All lock one mutex, which the repair declares under this name.
    New(String),
    /// All lock this mutex of the program's.
    Existing(VariableId),
}

impl Guard {
    pub fn mutex<'g>(&'g self, unit: &'g Unit) -> Option<&'g str> {
        match self {
            Self::Atomic => None,
            Self::New(name) => Some(name),
            Self::Existing(variable) => Some(&unit[*variable].name),
        }
    }
}
