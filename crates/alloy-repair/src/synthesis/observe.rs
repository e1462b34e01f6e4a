//! Tells terms apart by their values on the pool (Albarghouthi, Gulwani and Kincaid, 2013; Udupa and others, 2013).

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_alloy::model::{Op, VariableId};

use crate::pool::{Axis, Fit, Kernels, LayoutId, Logic, Pool, Table, Word, cells_of, row_count, select_rows};
use crate::terms::Terms;

/// What comparing the values of one layout takes.
struct Outline {
    /// For each word: a number for its row and tuple, and the lanes in which the row's variables exist.
    words: Vec<(u64, Word)>,
    /// Stands for the axes and for the cells that are always true.
    base: u64,
    /// For each variable that has a choice of atoms: the length of its axis, and the words from one step to the next.
    strides: Vec<(usize, usize)>,
}

#[derive(Default)]
pub(super) struct Observer {
    outlines: FxHashMap<LayoutId, Outline>,
    /// For each atom that a variable may stand for, the lanes in which it has the variable's type.
    existence: FxHashMap<VariableId, Vec<Word>>,
    seen: FxHashSet<u64>,
}

fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd1b5_4a32_d192_ed03);
    product as u64 ^ (product >> 64) as u64
}

impl Observer {
    pub fn declare(&mut self, terms: &mut Terms, kernels: &mut Kernels, pool: &mut Pool, variable: VariableId) {
        let atoms = kernels.domain(&terms.model, variable).unwrap_or_default();
        let mut lanes = vec![Word::ZERO; atoms.len()];
        for sig in terms.model[variable].ty.products().map(|product| product[0]).collect::<Vec<_>>() {
            let sig = terms.leaf(Op::Sig(sig));
            let Some(table) = pool.evaluate(kernels, terms, sig) else { continue };
            for (atom, cell) in
                cells_of(&kernels.layouts[kernels.layouts[table.layout].shape].value).unwrap_or_default()
            {
                let Ok(at) = atoms.binary_search(&atom) else { continue };
                let layout = &kernels.layouts[table.layout];
                (0..layout.rows).for_each(|state| lanes[at] |= Fit::read(&table.words[state * layout.width..], cell));
            }
        }
        self.existence.insert(variable, lanes);
    }

    fn outline(&self, kernels: &Kernels, id: LayoutId) -> Outline {
        let layout = &kernels.layouts[id];
        let numbered = || (0..layout.width as u64).map(|word| (!word, smallscope_sat::Lit::positive(1))).collect();
        let cells: Vec<_> = cells_of(&kernels.layouts[layout.shape].value).unwrap_or_else(numbered);
        let mut exists = vec![Word::ONES; layout.rows];
        let mut strides = Vec::new();
        let mut base = 0;
        for (index, &(axis, length)) in layout.axes.iter().enumerate() {
            let Axis::Variable(variable) = axis else {
                base = mix(base, (axis == Axis::Time).into());
                continue;
            };
            base = mix(base, variable.index() as u64);
            if let Some(lanes) = self.existence.get(&variable) {
                let atoms = select_rows(&layout.axes, &[(axis, length)]);
                exists.iter_mut().zip(atoms).for_each(|(row, atom)| *row &= lanes[atom as usize]);
            }
            strides.extend((length > 1).then(|| (length, row_count(&layout.axes[index + 1..]) * layout.width)));
        }
        let (constant, varying): (Vec<_>, Vec<_>) = cells.into_iter().partition(|cell| cell.1.is_constant());
        let words =
            (0..).zip(exists).flat_map(|(row, exists)| varying.iter().map(move |cell| (mix(row, cell.0), exists)));
        Outline { words: words.collect(), base: constant.iter().fold(base, |base, cell| mix(base, cell.0)), strides }
    }

    /// Equal for values that are the same in these lanes, or opposite if one has `is_negated`. The layout must have been
    /// seen by [`Self::is_new`]. `None` if the value is empty there.
    pub fn digest(&self, table: &Table<Word>, arity: usize, lanes: Word, is_negated: bool) -> Option<u64> {
        let outline = &self.outlines[&table.layout];
        let digests = outline.words.iter().zip(&table.words).map(|(&(place, exists), &word)| {
            let word = word.negated_if(is_negated) & exists & lanes;
            let [a, b, c, d] = word.0;
            if word.is_zero() { 0 } else { mix(mix(a, b ^ place), mix(c ^ place, d)) }
        });
        let sum = digests.fold(0, u64::wrapping_add);
        (sum != 0).then(|| sum.wrapping_add(mix(outline.base, arity as u64)))
    }

    /// Whether a value is unlike all before it, and depends on each of its variables. A formula counts for its negation.
    pub fn is_new(&mut self, kernels: &Kernels, table: &Table<Word>, arity: usize) -> bool {
        if !self.outlines.contains_key(&table.layout) {
            self.outlines.insert(table.layout, self.outline(kernels, table.layout));
        }
        let outline = &self.outlines[&table.layout];
        let digest = |is_negated: bool| {
            self.digest(table, arity, Word::ONES, is_negated).unwrap_or(mix(outline.base, arity as u64))
        };
        let digest = if arity == 0 { digest(false).min(digest(true)) } else { digest(false) };
        let varies = |&(length, stride): &(usize, usize)| {
            (0..table.words.len()).step_by(stride * length).flat_map(|start| start..start + stride).any(|first| {
                let mut holds = Word::ZERO;
                let mut fails = Word::ZERO;
                for at in (first..).step_by(stride).take(length) {
                    holds |= table.words[at] & outline.words[at].1;
                    fails |= !table.words[at] & outline.words[at].1;
                }
                !(holds & fails).is_zero()
            })
        };
        self.seen.insert(digest) && outline.strides.iter().all(|stride| stride.1 > 0 && varies(stride))
    }
}
