//! Repair by signals and waits: enforce each order that passing runs rely on, unless that adds a deadlock, then take
//! away each pair that turns out not to be needed.

use std::collections::BTreeSet;

use smallscope_core::{Edit, Span, apply_edits};

use super::blocks::block_of;
use super::judge::Ruling;
use super::rewrite::{Chunk, chunks, line_break, separator};
use super::{Cost, Fix, Outcome, Repairer, Round};
use crate::Properties;
use crate::analyse::{Assertions, Model};
use crate::code::SiteId;
use crate::syntax::FILE;
use crate::syntax::ast::{Bracket, StatementId, StatementKind};
use crate::verify::search::Halt;

/// A statement, as its block and its position there.
type Place = (StatementId, usize);
/// The signal goes after the first, and the wait before the second.
type Pair = (Place, Place);

impl Repairer<'_> {
    pub(super) fn place_semaphores(
        &mut self,
        model: &Model,
        unenforced: &BTreeSet<(SiteId, SiteId)>,
    ) -> Result<Outcome, Halt> {
        let places =
            unenforced.iter().filter_map(|&(first, second)| self.place(model, first).zip(self.place(model, second)));
        let wanted: BTreeSet<Pair> = places.filter(|(first, second)| first != second).collect();
        let mut pairs = Vec::new();
        for pair in wanted {
            pairs.push(pair);
            if !self.passes_with(&pairs, Assertions::Ignored)? {
                pairs.pop();
            }
        }
        if pairs.is_empty() {
            return Ok(Outcome::SemaphoresFail);
        }
        let (ruling, verdict) = self.judge_text(&self.with_pairs(&pairs), Assertions::Checked)?;
        let changes = self.describe_pairs(&pairs);
        let states = self.searcher.states;
        let properties = Properties { races: false, ..Properties::ALL };
        self.observer.round(Round { changes, verdict, properties, escapes: Vec::new(), states });
        if !matches!(ruling, Ruling::Passes) {
            return Ok(Outcome::SemaphoresFail);
        }
        for index in (0..pairs.len()).rev() {
            let pair = pairs.remove(index);
            if pairs.is_empty() || !self.passes_with(&pairs, Assertions::Checked)? {
                pairs.insert(index, pair);
            }
        }
        let source = self.with_pairs(&pairs);
        let changes = self.describe_pairs(&pairs);
        Ok(Outcome::Repaired(Fix {
            source,
            changes,
            cost: Cost::default(),
            mutex: None,
            is_cheapest: false,
            caveat: None,
        }))
    }

    fn passes_with(&mut self, pairs: &[Pair], assertions: Assertions) -> Result<bool, Halt> {
        Ok(matches!(self.judge_text(&self.with_pairs(pairs), assertions)?.0, Ruling::Passes))
    }

    /// The innermost statement around a site that is outside every atomic section and can have another put beside it.
    fn place(&self, model: &Model, site: SiteId) -> Option<Place> {
        let unit = &self.subject.unit;
        let code = &model.code;
        let is_atomic =
            |outer: &SiteId| matches!(unit[code[*outer].statement].kind, StatementKind::Block(_, Bracket::Atomic));
        let outside = code.ancestry(site).filter(is_atomic).last().unwrap_or(site);
        code.ancestry(outside).find_map(|site| {
            let id = block_of(unit, code, code[site].parent?)?;
            let block = self.blocks.editable.get(&id)?;
            let position = block.statements.iter().position(|&statement| statement == code[site].statement)?;
            block.fits_section[position].then_some((id, position))
        })
    }

    fn span(&self, (block, position): Place) -> Span {
        self.subject.unit[self.blocks.editable[&block].statements[position]].span
    }

    fn describe_pairs(&self, pairs: &[Pair]) -> Vec<String> {
        let named = |place| {
            format!(
                "`{}` ({})",
                self.subject.program.headline(self.span(place)),
                self.subject.program.line(self.span(place))
            )
        };
        pairs
            .iter()
            .map(|&(first, second)| {
                format!("Signal after {}, and wait for that before {}", named(first), named(second))
            })
            .collect()
    }

    fn with_pairs(&self, pairs: &[Pair]) -> String {
        let text = self.subject.text;
        let insert = |offset: usize, text: String| Edit { span: Span::new(FILE, offset..offset), text };
        let chunk = |(block, position): Place| -> Chunk { chunks(self.subject, block).swap_remove(position) };
        let names = (1..).map(|number| format!("signal{number}")).filter(|name| !text.contains(name));
        let edits = pairs.iter().zip(names).flat_map(|(&(first, second), name)| {
            let first = chunk(first);
            let second = chunk(second);
            [
                insert(self.subject.unit.start, format!("int {name} = 0;{}", line_break(text))),
                insert(first.text.end, format!("{}{name} = 1;", separator(text, &first))),
                insert(second.text.start, format!("assume({name});{}", separator(text, &second))),
            ]
        });
        apply_edits(text, &edits.collect::<Vec<_>>())
    }
}
