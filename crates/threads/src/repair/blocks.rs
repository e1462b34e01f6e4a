//! The blocks that a repair may change, and the changes that leave each thread computing what it did.

use std::collections::BTreeMap;

use smallscope_core::Span;

use super::effects::Sites;
use crate::Subject;
use crate::analyse::Model;
use crate::code::{Code, SiteId};
use crate::syntax::FILE;
use crate::syntax::ast::{Bracket, StatementId, StatementKind, Unit};

/// Longer blocks are left alone.
pub(super) const MOST_STATEMENTS: usize = 200;

/// Statements go by their position in the text.
pub(super) struct Block {
    pub statements: Vec<StatementId>,
    /// For `early < late`, `keeps_order[early][late]` says whether the two have to stay that way.
    keeps_order: Vec<Vec<bool>>,
    pub fits_section: Vec<bool>,
    /// What it adds to the size of a section.
    pub sizes: Vec<usize>,
    /// Whether it only checks something. A repair that leaves such statements be is easier to believe.
    pub only_asserts: Vec<bool>,
}

impl Block {
    pub fn len(&self) -> usize {
        self.statements.len()
    }

    pub fn can_swap(&self, one: usize, other: usize) -> bool {
        !self.keeps_order[one.min(other)][one.max(other)]
    }

    pub fn pin(&mut self, position: usize) {
        self.keeps_order[position].fill(true);
        self.keeps_order.iter_mut().for_each(|row| row[position] = true);
    }

    fn close_transitively(&mut self) {
        for early in (0..self.len()).rev() {
            for middle in early + 1..self.len() {
                for late in middle + 1..self.len() {
                    self.keeps_order[early][late] |= self.keeps_order[early][middle] && self.keeps_order[middle][late];
                }
            }
        }
    }
}

pub(super) struct Blocks {
    pub editable: BTreeMap<StatementId, Block>,
    /// Those that are too long or in a header, or that a macro has made.
    pub untouchable: Vec<StatementId>,
}

/// The statement of a site, if the site's children are that statement's. A thread's outermost site only frames its body.
pub(super) fn block_of(unit: &Unit, code: &Code, site: SiteId) -> Option<StatementId> {
    let statement = code[site].statement;
    (code[site].parent.is_some() && matches!(unit[statement].kind, StatementKind::Block(..))).then_some(statement)
}

impl Blocks {
    /// `model` is that of the program as it is written.
    pub fn of(subject: &Subject<'_>, model: &Model) -> Self {
        let unit = &subject.unit;
        let code = &model.code;
        let sites = Sites::of(model);
        let mut blocks = Self { editable: BTreeMap::new(), untouchable: Vec::new() };
        for site in (0..code.sites.len()).map(SiteId::from_index) {
            let Some(id) = block_of(unit, code, site) else { continue };
            let StatementKind::Block(statements, Bracket::Braces | Bracket::NoReorder) = &unit[id].kind else {
                continue;
            };
            let has_own_text = is_written_out(subject, id, statements);
            if statements.len() > MOST_STATEMENTS || unit[id].span.file != FILE || !has_own_text {
                blocks.untouchable.push(id);
                continue;
            }
            let block = blocks.editable.entry(id).or_insert_with(|| by_syntax(unit, code, site, statements));
            let children = &sites.children[site.index()];
            for (early, &child) in children.iter().enumerate() {
                let effects = &sites.effects[child.index()];
                if code[child].is_barrier {
                    block.pin(early);
                }
                block.fits_section[early] &= !code[child].is_divisible_only;
                block.sizes[early] = block.sizes[early].max(effects.size);
                block.only_asserts[early] = effects.asserts && effects.writes.is_empty() && !effects.waits;
                for (late, other) in children.iter().enumerate().skip(early + 1) {
                    let keeps = &mut block.keeps_order[early][late];
                    *keeps = *keeps || effects.conflicts_with(&sites.effects[other.index()]);
                }
            }
        }
        blocks.editable.values_mut().for_each(Block::close_transitively);
        blocks
    }
}

/// Whether each statement has a stretch of text to itself.
fn is_written_out(subject: &Subject<'_>, block: StatementId, statements: &[StatementId]) -> bool {
    let unit = &subject.unit;
    let whole = subject.unit[block].span;
    let spans: Vec<Span> = statements.iter().map(|&statement| unit[statement].span).collect();
    spans.iter().all(|span| span.file == FILE && whole.start < span.start && span.end < whole.end)
        && spans.windows(2).all(|pair| pair[0].end <= pair[1].start)
}

/// What the text alone forbids.
fn by_syntax(unit: &Unit, code: &Code, site: SiteId, statements: &[StatementId]) -> Block {
    // A function that is called from a no-reorder section is not written in it, so the search stops at the call.
    let enclosing = code.ancestry(site).map(|outer| &unit[code[outer].statement]);
    let own_span = unit[code[site].statement].span;
    let is_frozen = enclosing
        .take_while(|statement| statement.span.contains(own_span))
        .any(|statement| matches!(statement.kind, StatementKind::Block(_, Bracket::NoReorder | Bracket::Atomic)));
    let count = statements.len();
    let mut block = Block {
        statements: statements.to_vec(),
        keeps_order: vec![vec![is_frozen; count]; count],
        fits_section: vec![true; count],
        sizes: vec![1; count],
        only_asserts: vec![false; count],
    };
    let mut previous_end = own_span.start;
    for (position, statement) in statements.iter().map(|&id| &unit[id]).enumerate() {
        let directives_before = |offset: u32| unit.directives.partition_point(|directive| directive.start < offset);
        if directives_before(previous_end) != directives_before(statement.span.end) {
            block.pin(position);
            block.fits_section[position] = false;
        }
        previous_end = statement.span.end;
        let StatementKind::Declaration { names, .. } = &statement.kind else { continue };
        for (other, &id) in statements.iter().enumerate() {
            let mentions = unit.tokens[unit[id].tokens.clone()].iter().any(|token| names.contains(token));
            block.keeps_order[position.min(other)][position.max(other)] |= mentions;
        }
    }
    block
}
