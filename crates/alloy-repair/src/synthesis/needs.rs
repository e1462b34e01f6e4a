//! What the pool demands of the formula in a hole, binding by binding. Most formulas fail within a word or two.

use rustc_hash::FxHashMap;
use smallscope_alloy::model::Op;
use smallscope_alloy::translate::{Matrix, Value};
use smallscope_core::order_by;
use smallscope_sat::Lit;

use super::Run;
use super::sites::Site;
use crate::pool::{
    Axes, Axis, Kernels, LayoutId, Logic, MOST_WORDS, Partial, Table, Word, row_count, select_rows, tuples_of,
};
use crate::terms::TypeId;

/// With more bindings than this, finding the needs costs more than it saves.
const MOST_ROWS: usize = 300;

#[derive(Default)]
pub(super) struct Needs {
    axes: Axes,
    /// Rows of the hole, each with the lanes in which it must be false, then those in which it must be true.
    rows: Vec<(usize, [Word; 2])>,
    /// For each layout of a formula, the word that it has for each of `rows`.
    sources: FxHashMap<LayoutId, Vec<u32>>,
    /// The lanes that fail if the hole is always false, then those that fail if it is always true.
    pub failing: [Word; 2],
}

/// The needs as they bear on the words of one formula.
pub(super) struct Reading<'a> {
    rows: &'a [(usize, [Word; 2])],
    sources: &'a [u32],
}

impl Reading<'_> {
    /// For each row, the lanes in which the formula or its negation lacks a needed `value`.
    pub fn lacks<'a>(&'a self, words: &'a [Word], negated: bool, value: bool) -> impl Iterator<Item = Word> + 'a {
        let pairs = self.rows.iter().zip(self.sources);
        pairs.map(move |(row, &source)| row.1[usize::from(value)] & words[source as usize].negated_if(negated != value))
    }

    pub fn is_met(&self, words: &[Word], negated: bool) -> bool {
        self.rows.iter().zip(self.sources).all(|((_, [must_fail, must_hold]), &source)| {
            let holds = words[source as usize].negated_if(negated);
            (*must_fail & holds | *must_hold & !holds).is_zero()
        })
    }
}

impl Needs {
    pub fn reading(&mut self, kernels: &Kernels, layout: LayoutId) -> Reading<'_> {
        let sources = self.sources.entry(layout).or_insert_with(|| {
            let selected = select_rows(&self.axes, &kernels.layouts[layout].axes);
            self.rows.iter().map(|row| selected[row.0]).collect()
        });
        Reading { rows: &self.rows, sources }
    }

    /// Whether single rows account for every lane that needs the hole to be true, as they do under `all`.
    pub fn is_universal(&self) -> bool {
        self.rows.iter().fold(Word::ZERO, |lanes, row| lanes | row.1[1]) == self.failing[0]
    }
}

impl Run<'_, '_> {
    /// `None` if no filling of the hole can pass.
    pub(super) fn needs_of(&mut self, site: &Site) -> Option<Needs> {
        let terms = &self.focus.terms;
        let judge = &mut self.focus.judges[0];
        let row: Value = if site.ty == TypeId::FORMULA {
            Lit::TRUE.into()
        } else {
            let tuples = tuples_of(&judge.kernels.algebra.bounds, &terms[site.ty], MOST_WORDS)?;
            Matrix::new(terms[site.ty].arity()?, tuples.into_iter().map(|tuple| (tuple, Lit::positive(1)))).into()
        };
        let shape = judge.kernels.layouts.shape_of(&row).0;
        let mut axes: Axes =
            [(Axis::Context, judge.kernels.contexts.values.len())].into_iter().chain(judge.kernels.time()).collect();
        for &variable in &site.scope {
            if let (Op::Variable(variable), []) = (terms[variable].op, terms.operands(variable)) {
                axes.push(judge.kernels.axis(&terms.model, variable)?);
            }
        }
        axes.sort_unstable();
        axes.dedup();
        let closed = judge.kernels.layouts.layout(Axes::new(), shape);
        let open = judge.kernels.layouts.layout(axes.clone(), shape);
        let width = judge.kernels.layouts[closed].width;
        let mut refuting = |layout: LayoutId, words: Vec<Partial>| {
            judge.surely_refuting_lanes(
                Some(&mut self.kept.pool),
                terms,
                site.template,
                &Table { layout, words, doubt: Word::ZERO },
            )
        };
        let is_hopeless = !refuting(closed, vec![Partial::UNKNOWN; width])?.is_zero();
        // A relation of another type may still do.
        if site.ty != TypeId::FORMULA {
            return (!is_hopeless || terms.written_operands(site.template).is_empty()).then(Needs::default);
        }
        if is_hopeless {
            return None;
        }
        let failing = [refuting(closed, vec![Word::ZERO.into()])?, refuting(closed, vec![Word::ONES.into()])?];
        let count = row_count(&axes);
        let mut rows = Vec::new();
        for row in (0..count).filter(|_| count <= MOST_ROWS) {
            let mut with = |value: Word| {
                let mut words = vec![Partial::UNKNOWN; count];
                words[row] = value.into();
                refuting(open, words)
            };
            rows.push((row, [with(Word::ONES)?, with(Word::ZERO)?]));
        }
        rows.retain(|(_, [must_fail, must_hold])| !(*must_fail | *must_hold).is_zero());
        order_by(&mut rows, |(_, [must_fail, must_hold])| std::cmp::Reverse((*must_fail | *must_hold).count()));
        Some(Needs { axes, rows, sources: FxHashMap::default(), failing })
    }
}
