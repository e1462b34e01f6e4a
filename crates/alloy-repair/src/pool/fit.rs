//! Reading a value of one layout as a value of a wider one.

use smallscope_sat::Lit;

use super::layout::{LayoutId, Layouts, cells_of, select_rows};
use super::word::{Logic, Word};

/// Each literal is a constant, or `Lit::positive(n + 1)` for word `n` of the source.
pub(crate) struct Fit {
    /// One for each word of the target.
    pub cells: Vec<Lit>,
    /// The source's cells for tuples that the target lacks.
    pub spill: Vec<Lit>,
}

impl Fit {
    /// The target must have a word for each of its cells. `None` if the source is a number, or has other axes.
    pub fn new(layouts: &Layouts, source: LayoutId, target: LayoutId) -> Option<Self> {
        let source = &layouts[source];
        let target = &layouts[target];
        let own = cells_of(&layouts[source.shape].value)?;
        let wanted = cells_of(&layouts[target.shape].value)?;
        if !source.axes.iter().all(|axis| target.axes.contains(axis)) {
            return None;
        }
        let find = |cells: &[(u64, Lit)], tuple: u64| cells.binary_search_by_key(&tuple, |cell| cell.0).ok();
        let in_row = |row: usize| {
            move |&lit: &Lit| if lit.is_constant() { lit } else { Lit::positive(row * source.width + lit.variable()) }
        };
        let cells: Vec<Lit> = wanted.iter().map(|cell| find(&own, cell.0).map_or(Lit::FALSE, |at| own[at].1)).collect();
        let spill: Vec<Lit> = own.iter().filter(|cell| find(&wanted, cell.0).is_none()).map(|cell| cell.1).collect();
        let rows = select_rows(&target.axes, &source.axes);
        Some(Self {
            cells: rows.iter().flat_map(|&row| cells.iter().map(in_row(row as usize))).collect(),
            spill: (0..source.rows).flat_map(|row| spill.iter().map(in_row(row))).collect(),
        })
    }

    #[inline(always)]
    pub fn read<L: Logic>(source: &[L], cell: Lit) -> L {
        match cell.variable().checked_sub(1) {
            Some(word) => source[word],
            None => L::from(Word::ONES).negated_if(cell.is_negated()),
        }
    }
}
