//! Known instances, bit-sliced: one word for each tuple that may exist, one lane of the word for each instance.
//! A term is then evaluated on all of them at once, with the gates that the solver would have been given.

mod fit;
mod kernels;
mod layout;
mod machine;
mod program;
mod time;
mod word;

pub(crate) use fit::Fit;
pub(crate) use kernels::{Contexts, Kernels, MOST_WORDS};
pub(crate) use layout::{Axes, Axis, LayoutId, cells_of, row_count, select_rows, tuples_of};
pub(crate) use machine::Machine;
pub(crate) use program::{Gather, Program};
use smallscope_alloy::model::Op;
use smallvec::SmallVec;
pub(crate) use word::{LANES, Logic, Partial, Word};

use crate::terms::{HOLE, Term, Terms};

/// Of the values that a judge's pool keeps while other marks are searched, and while its own is.
pub(crate) const MOST_IDLE_BYTES: usize = 4 << 20;
pub(crate) const MOST_BUSY_BYTES: usize = 48 << 20;

/// The value of a term in every lane.
#[derive(Clone)]
pub(crate) struct Table<L> {
    pub layout: LayoutId,
    pub words: Vec<L>,
    /// The lanes in which a number overflowed, and which therefore give no verdict.
    pub doubt: Word,
}

struct Entry {
    /// The term's serial number, and how many instances the pool had been given.
    stamp: (u64, usize),
    has_value: bool,
    table: Table<Word>,
}

pub(crate) struct Pool {
    /// The words of the kernels' fixed nodes, as far as they have been simulated.
    fixed: Vec<Word>,
    inputs: usize,
    added: usize,
    /// Indexed by term.
    entries: Vec<Entry>,
    /// What their tables take.
    bytes: usize,
    machine: Machine<Word>,
    partial_machine: Machine<Partial>,
}

/// The term whose value this one has.
fn unwrapped(terms: &Terms, mut term: Term) -> Term {
    while let (Op::Let(_) | Op::Expansion | Op::Variable(_), Some(&inner)) =
        (terms[term].op, terms.operands(term).last())
    {
        term = inner;
    }
    term
}

#[inline]
fn is_higher_order(terms: &Terms, term: Term) -> bool {
    matches!(terms[term].op, Op::Bind(..))
        && !terms.operands(term).iter().rev().skip(1).all(|&bound| terms.binds_one_atom(bound))
}

impl Pool {
    /// Every lane starts as the instance in which no input holds.
    pub fn new(inputs: usize) -> Self {
        Self::of([Word::ONES].into_iter().chain(vec![Word::ZERO; inputs]).collect(), 0)
    }

    fn of(fixed: Vec<Word>, added: usize) -> Self {
        let machine = Default::default();
        let partial_machine = Default::default();
        Self { inputs: fixed.len() - 1, fixed, added, entries: Vec::new(), bytes: 0, machine, partial_machine }
    }

    /// A copy that later instances do not join, so that its values last.
    pub fn snapshot(&self) -> Self {
        Self::of(self.fixed[..=self.inputs].to_vec(), self.added)
    }

    pub fn instances_added(&self) -> usize {
        self.added
    }

    /// Once every lane is taken, the oldest instance gives way.
    pub fn add(&mut self, inputs: impl Iterator<Item = bool>) {
        self.fixed.truncate(1 + self.inputs);
        self.fixed[1..].iter_mut().zip(inputs).for_each(|(word, value)| word.set(self.added % LANES, value));
        self.added += 1;
    }

    /// Forgets the values of terms if they take more than `most_bytes`. They are computed again when they are needed.
    pub fn shed(&mut self, most_bytes: usize) {
        if self.bytes > most_bytes {
            self.entries = Vec::new();
            self.bytes = 0;
        }
    }

    /// The value of a term that [`Self::evaluate`] has given one.
    pub fn table(&self, terms: &Terms, term: Term) -> &Table<Word> {
        &self.entries[unwrapped(terms, term).index()].table
    }

    /// `None` if the term is too large for the pool, or needs the solver.
    pub fn evaluate(&mut self, kernels: &mut Kernels, terms: &Terms, term: Term) -> Option<&Table<Word>> {
        self.ensure(kernels, terms, term).map(|index| &self.entries[index].table)
    }

    #[inline(always)]
    fn ensure(&mut self, kernels: &mut Kernels, terms: &Terms, term: Term) -> Option<usize> {
        let term = unwrapped(terms, term);
        let index = term.index();
        let stamp = (terms[term].serial, self.added);
        if self.entries.get(index).is_none_or(|entry| entry.stamp != stamp) {
            self.refresh(kernels, terms, term);
        }
        self.entries[index].has_value.then_some(index)
    }

    fn refresh(&mut self, kernels: &mut Kernels, terms: &Terms, term: Term) {
        while self.entries.len() <= term.index() {
            let table = Table { layout: LayoutId::from_index(0), words: Vec::new(), doubt: Word::ZERO };
            self.entries.push(Entry { stamp: (0, 0), has_value: false, table });
        }
        let has_value = self.compute(kernels, terms, term).is_some();
        let entry = &mut self.entries[term.index()];
        entry.has_value = has_value;
        entry.stamp = (terms[term].serial, self.added);
    }

    #[inline(always)]
    fn compute(&mut self, kernels: &mut Kernels, terms: &Terms, term: Term) -> Option<()> {
        if is_higher_order(terms, term) {
            return None;
        }
        let mut operands: SmallVec<[usize; 4]> = SmallVec::new();
        for &operand in terms.operands(term) {
            operands.push(self.ensure(kernels, terms, operand)?);
        }
        // Operands are older than the terms that use them.
        let (older, rest) = self.entries.split_at_mut(term.index());
        let tables = || operands.iter().map(|&operand| &older[operand].table);
        let id = kernels.get(&terms.model, &terms[term], tables().map(|table| table.layout))?;
        kernels.fixed.simulate(&mut self.fixed);
        let kernel = &kernels[id];
        let result = &mut rest[0].table;
        let sources = kernel.gathers.iter().zip(tables().map(|table| &table.words[..]));
        let room = result.words.capacity();
        let doubt = self.machine.run(&kernel.program, kernel.runs, sources, &self.fixed, &mut result.words);
        self.bytes += (result.words.capacity() - room) * size_of::<Word>();
        result.layout = kernel.layout;
        result.doubt = tables().fold(doubt, |doubt, table| doubt | table.doubt);
        kernels.work += (80 + kernel.runs * kernel.program.cost()) as u64;
        Some(())
    }

    /// Evaluates a term that has a hole, given what is known of the hole's value.
    pub fn evaluate_around(
        &mut self,
        kernels: &mut Kernels,
        terms: &Terms,
        term: Term,
        hole: &Table<Partial>,
    ) -> Option<Table<Partial>> {
        let term = unwrapped(terms, term);
        if matches!(terms[term].op, HOLE) {
            return Some(hole.clone());
        }
        if !terms[term].has_hole {
            let Table { layout, words, doubt } = self.evaluate(kernels, terms, term)?;
            return Some(Table {
                layout: *layout,
                words: words.iter().map(|&word| word.into()).collect(),
                doubt: *doubt,
            });
        }
        if is_higher_order(terms, term) {
            return None;
        }
        let tables = terms.operands(term).iter().map(|&operand| self.evaluate_around(kernels, terms, operand, hole));
        let tables = tables.collect::<Option<Vec<_>>>()?;
        let id = kernels.get(&terms.model, &terms[term], tables.iter().map(|table| table.layout))?;
        kernels.fixed.simulate(&mut self.fixed);
        let kernel = &kernels[id];
        let mut words = Vec::new();
        let sources = kernel.gathers.iter().zip(tables.iter().map(|table| &table.words[..]));
        let doubt = self.partial_machine.run(&kernel.program, kernel.runs, sources, &self.fixed, &mut words);
        let table =
            Table { layout: kernel.layout, words, doubt: tables.iter().fold(doubt, |all, each| all | each.doubt) };
        kernels.work += (300 + 2 * kernel.runs * kernel.program.cost()) as u64;
        Some(table)
    }

    /// The words of the fixed nodes, for running a program that is no kernel.
    pub fn fixed(&mut self, kernels: &Kernels) -> &[Word] {
        kernels.fixed.simulate(&mut self.fixed);
        &self.fixed
    }
}
