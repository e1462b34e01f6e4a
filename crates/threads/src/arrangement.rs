//! A candidate repair: new orders and new sections for some blocks, over the same tree.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::syntax::ast::StatementId;

/// Blocks that are absent stay as they are.
pub(crate) type Arrangement = BTreeMap<StatementId, Layout>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    /// The block's statements in their new order, each by its old position.
    pub order: Vec<usize>,
    /// Rising ranges of new positions.
    pub sections: Vec<Range<usize>>,
}
