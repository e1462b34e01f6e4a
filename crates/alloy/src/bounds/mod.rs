//! The universe of a command, and the atoms that each signature must and may have.
//!
//! Atoms are numbered from zero: those of signatures, then the integers in rising order, then the strings.

mod scope;

use std::ops::Range;

use smallscope_core::{Budget, Diagnostic, Stop, order_by};

use crate::Halt;
use crate::model::{Command, Model, Op, SigId, TextId};

pub type Atom = u32;

const DEFAULT_BIT_WIDTH: u32 = 4;
const DEFAULT_LONGEST_SEQUENCE: u32 = 4;
/// What one atom costs at the least once it is in `univ`, `iden` and a solver.
const BYTES_PER_ATOM: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SigBounds {
    /// Both in rising order.
    pub lower: Vec<Atom>,
    pub upper: Vec<Atom>,
    /// The most atoms that it may have at once.
    pub most: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    sigs: Vec<SigBounds>,
    /// Runs of atoms that no bound tells apart.
    pub(crate) classes: Vec<Range<Atom>>,
    pub(crate) integers: Range<Atom>,
    /// The width of the integer atoms. With `0 Int` it is just enough to count the atoms.
    bit_width: u32,
    /// How much wider the numbers are that arithmetic works with.
    pub(crate) spare_bits: u32,
    /// The string atoms: literals of the model, or `None` for padding.
    pub(crate) strings: Vec<Option<TextId>>,
    /// A tuple is a `u64` with this many bits for each column, the first column highest.
    pub column_bits: u32,
}

impl std::ops::Index<SigId> for Bounds {
    type Output = SigBounds;

    fn index(&self, sig: SigId) -> &SigBounds {
        &self.sigs[sig.index()]
    }
}

fn integer_count(width: u32) -> u32 {
    if width == 0 { 0 } else { 1 << width }
}

impl Bounds {
    pub fn new(model: &Model, command: &Command, budget: &Budget) -> Result<Self, Halt> {
        let invalid = |message: String| Halt::Invalid(Diagnostic::new(command.span, message));
        let sizes = scope::sizes(model, command).map_err(Halt::Invalid)?;
        let top_level: Vec<SigId> = model.declared_sigs().filter(|&sig| model[sig].is_top_level()).collect();
        let stated_width = command.scope.bit_width.unwrap_or(DEFAULT_BIT_WIDTH);
        let integer_count = integer_count(stated_width);
        let padded = command.scope.strings.unwrap_or(0);
        let counts = top_level.iter().map(|sig| sizes[sig.index()].atoms).chain([integer_count, padded]);
        let atom_count = counts.fold(0, u32::saturating_add);
        budget.hold((atom_count as usize).saturating_mul(BYTES_PER_ATOM))?;
        if atom_count > i32::MAX as u32 {
            return Err(Stop::Memory.into());
        }

        let greatest = (integer_count / 2).saturating_sub(1);
        let longest = match command.scope.longest_sequence {
            Some(longest) if longest > greatest => {
                return Err(invalid(format!(
                    "with {stated_width}-bit integers a sequence has at most {greatest} elements"
                )));
            }
            stated => stated.or(command.scope.overall).unwrap_or(DEFAULT_LONGEST_SEQUENCE).min(greatest),
        };

        let reachable = model.reachable_from(command);
        let mut strings: Vec<Option<TextId>> = reachable
            .iter()
            .filter_map(|&id| if let Op::Text(text) = model[id].op { Some(Some(text)) } else { None })
            .collect();
        order_by(&mut strings, |&text| text);
        strings.dedup();
        strings.resize(strings.len().max(padded as usize), None);

        let mut bounds = Self::empty(model, stated_width, strings);
        for &sig in &top_level {
            bounds.allocate(model, sig, &sizes);
            bounds.share_with_children(model, sig);
        }
        bounds.place_builtins(bounds.classes.last().map_or(0, |class| class.end), longest);

        let types = reachable.iter().map(|&id| &model[id].ty).chain(model.fields.iter().map(|field| &field.ty));
        let widest = types.filter_map(|ty| ty.arity()).max().unwrap_or(1);
        if widest > bounds.greatest_arity() {
            let atoms = bounds.atom_count();
            return Err(invalid(format!("relations of arity {widest} over {atoms} atoms are too large to analyse")));
        }
        Ok(bounds)
    }

    /// The universe of a saved instance. `members` has the atoms of each declared signature, which are the first `named`.
    pub(crate) fn of_atoms(
        model: &Model,
        (named, members): (Atom, Vec<(SigId, Vec<Atom>)>),
        (bit_width, longest_sequence): (u32, u32),
        strings: Vec<Option<TextId>>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        budget.hold((integer_count(bit_width) as usize).saturating_mul(BYTES_PER_ATOM))?;
        let mut bounds = Self::empty(model, bit_width, strings);
        for (sig, upper) in members {
            bounds.sigs[sig.index()] = SigBounds { lower: Vec::new(), most: upper.len() as u32, upper };
        }
        bounds.place_builtins(named, longest_sequence.min(integer_count(bit_width) / 2));
        Ok(bounds)
    }

    fn empty(model: &Model, bit_width: u32, strings: Vec<Option<TextId>>) -> Self {
        let sigs = vec![SigBounds::default(); model.sigs.len()];
        Self { sigs, classes: Vec::new(), integers: 0..0, bit_width, spare_bits: 0, strings, column_bits: 0 }
    }

    /// Puts the integers and the strings after the atoms of the declared signatures.
    fn place_builtins(&mut self, first_integer: Atom, longest_sequence: u32) {
        let integer_count = integer_count(self.bit_width);
        self.integers = first_integer..first_integer + integer_count;
        if integer_count == 0 {
            self.bit_width = u32::BITS - self.atom_count().leading_zeros() + 1;
        }
        self.column_bits = self.atom_count().max(2).next_power_of_two().ilog2();
        let zero = first_integer + integer_count / 2;
        self.fix(SigId::INT, self.integers.clone());
        self.fix(SigId::SEQ_INT, zero..zero + longest_sequence);
        self.fix(SigId::STRING, self.integers.end..self.atom_count());
        self.sigs[SigId::UNIV.index()].upper = (0..self.atom_count()).collect();
    }

    fn fix(&mut self, sig: SigId, atoms: Range<Atom>) {
        self.sigs[sig.index()] =
            SigBounds { lower: atoms.clone().collect(), most: atoms.len() as u32, upper: atoms.collect() };
    }

    /// Children before parents: an exact signature takes atoms of its own, a top-level one a pool of optional atoms.
    fn allocate(&mut self, model: &Model, sig: SigId, sizes: &[scope::Size]) {
        let mut lower = Vec::new();
        for &child in &model[sig].children {
            self.allocate(model, child, sizes);
            lower.extend_from_slice(&self[child].lower);
        }
        let size = sizes[sig.index()];
        let mut upper = lower.clone();
        if size.exact || model[sig].is_top_level() {
            let first = self.classes.last().map_or(0, |class| class.end);
            let fresh = first..first + size.atoms - lower.len() as u32;
            upper.extend(fresh.clone());
            self.classes.push(fresh);
        }
        self.sigs[sig.index()] =
            SigBounds { lower: if size.exact { upper.clone() } else { lower }, upper, most: size.atoms };
    }

    /// A child with room left may use any atom of its parent that no child has reserved.
    fn share_with_children(&mut self, model: &Model, sig: SigId) {
        let children = &model[sig].children;
        let reserved: rustc_hash::FxHashSet<Atom> =
            children.iter().flat_map(|&child| &self[child].lower).copied().collect();
        let free: Vec<Atom> = self[sig].upper.iter().copied().filter(|atom| !reserved.contains(atom)).collect();
        for &child in children {
            let bounds = &mut self.sigs[child.index()];
            if bounds.most as usize > bounds.lower.len() {
                bounds.upper.extend_from_slice(&free);
                bounds.upper.sort_unstable();
            }
            self.share_with_children(model, child);
        }
    }

    pub fn atom_count(&self) -> u32 {
        self.integers.end + self.strings.len() as u32
    }

    pub fn greatest_arity(&self) -> usize {
        ((u64::BITS - 1) / self.column_bits) as usize
    }

    pub(crate) fn number_width(&self) -> u32 {
        (self.bit_width + self.spare_bits).min(i64::BITS - 2)
    }

    pub(crate) fn least_integer(&self) -> i64 {
        -(1 << (self.bit_width - 1))
    }

    /// The number that an atom stands for.
    pub fn integer(&self, atom: Atom) -> Option<i64> {
        self.integers.contains(&atom).then(|| i64::from(atom - self.integers.start) + self.least_integer())
    }

    pub(crate) fn integer_atom(&self, value: i64) -> Option<Atom> {
        let offset = Atom::try_from(value - self.least_integer()).ok()?;
        Some(self.integers.start + offset).filter(|atom| self.integers.contains(atom))
    }

    pub(crate) fn string_atom(&self, text: TextId) -> Option<Atom> {
        self.strings.iter().position(|&each| each == Some(text)).map(|index| self.integers.end + index as Atom)
    }

    /// The atoms of a tuple, first column first.
    pub fn columns(&self, tuple: u64, arity: usize) -> impl Iterator<Item = Atom> + use<> {
        let bits = self.column_bits;
        (0..arity as u32).rev().map(move |column| ((tuple >> (column * bits)) & ((1 << bits) - 1)) as Atom)
    }

    /// `names` has one for each atom.
    pub fn named(&self, tuple: u64, arity: usize, names: &[String]) -> Vec<String> {
        self.columns(tuple, arity).map(|atom| names[atom as usize].clone()).collect()
    }

    pub fn tuple(&self, atoms: impl IntoIterator<Item = Atom>) -> u64 {
        atoms.into_iter().fold(0, |tuple, atom| tuple << self.column_bits | u64::from(atom))
    }
}
