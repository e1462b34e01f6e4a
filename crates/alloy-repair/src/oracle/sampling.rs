//! Random instances to steer the solver towards. Empty and one-atom signatures, where many faults show, are common.

use fastrand::Rng;
use rustc_hash::FxHashSet;
use smallscope_alloy::model::{Op, SigId};
use smallscope_alloy::translate::{Algebra, Data};
use smallscope_alloy::{Atom, Model};
use smallscope_core::Stop;
use smallscope_sat::Lit;

const SEED: u64 = 1;
const ATOM_DENSITIES: [f32; 6] = [0.3, 0.6, 0.8, 1.0, 1.0, 1.0];
const TUPLE_DENSITIES: [f32; 8] = [0.05, 0.15, 0.25, 0.3, 0.4, 0.5, 0.7, 0.95];
/// The share of a relation's tuples that are drawn anew from one state to the next.
const CHANGE_RATES: [f32; 5] = [0.0, 0.0, 0.2, 0.5, 1.0];

/// The inputs of one signature or field, each with the atoms of its tuple.
struct Relation {
    is_top_level: bool,
    is_sig: bool,
    cells: Vec<(Lit, Vec<Atom>)>,
    /// Which relation it is one state earlier.
    earlier: Option<usize>,
}

pub(super) struct Sampler {
    relations: Vec<Relation>,
    loops: Vec<Lit>,
    atom_count: usize,
    random: Rng,
    /// Signatures are to have most of their atoms.
    pub is_crowded: bool,
}

impl Sampler {
    pub fn new(model: &Model, algebra: &mut Algebra, inputs: &[Lit], loops: &[Lit]) -> Result<Self, Stop> {
        let mut unplaced: FxHashSet<Lit> = inputs.iter().copied().collect();
        let (top, other): (Vec<SigId>, Vec<SigId>) = model.declared_sigs().partition(|&sig| model[sig].is_top_level());
        let ops: Vec<Op> =
            top.iter().chain(&other).map(|&sig| Op::Sig(sig)).chain(model.field_ids().map(Op::Field)).collect();
        let mut relations = Vec::new();
        let mut latest = vec![None; ops.len()];
        for state in 0..loops.len().max(1) {
            algebra.enter(model, state)?;
            for (index, &op) in ops.iter().enumerate() {
                let Data::Relation(matrix) = algebra.apply(op, &[], true)?.data else { continue };
                let cells = matrix.cells.iter().filter(|cell| unplaced.remove(&cell.1));
                let cells =
                    cells.map(|&(tuple, lit)| (lit, algebra.bounds.columns(tuple, matrix.arity).collect())).collect();
                let earlier = latest[index].replace(relations.len());
                relations.push(Relation {
                    is_top_level: index < top.len(),
                    is_sig: matches!(op, Op::Sig(_)),
                    cells,
                    earlier,
                });
            }
        }
        algebra.enter(model, 0)?;
        let witnesses = inputs[algebra.primaries.len()..].iter().map(|&input| (input, Vec::new()));
        relations.push(Relation { is_top_level: false, is_sig: true, cells: witnesses.collect(), earlier: None });
        Ok(Self {
            relations,
            loops: loops.to_vec(),
            atom_count: algebra.bounds.atom_count() as usize,
            random: Rng::with_seed(SEED),
            is_crowded: false,
        })
    }

    /// A value for each input, the most important last. They need not satisfy the facts.
    pub fn draw(&mut self) -> impl Iterator<Item = Lit> + use<> {
        let mut exists = vec![true; self.atom_count];
        let mut first = Vec::new();
        let mut rest = Vec::new();
        let mut drawn: Vec<Vec<bool>> = Vec::new();
        for relation in &self.relations {
            let densities: &[f32] = match relation {
                Relation { is_top_level: true, .. } if self.is_crowded => &ATOM_DENSITIES[2..],
                Relation { is_top_level: true, .. } => &ATOM_DENSITIES,
                Relation { is_sig: true, .. } => &TUPLE_DENSITIES[3..],
                _ => &TUPLE_DENSITIES,
            };
            // Drawn as a `u32`, so that wasm draws the same.
            let density = densities[self.random.u32(..densities.len() as u32) as usize];
            let earlier = relation
                .earlier
                .map(|earlier| (earlier, CHANGE_RATES[self.random.u32(..CHANGE_RATES.len() as u32) as usize]));
            let mut values = Vec::new();
            for (index, (input, atoms)) in relation.cells.iter().enumerate() {
                let kept = earlier
                    .filter(|&(_, rate)| self.random.f32() >= rate)
                    .and_then(|(earlier, _)| drawn[earlier].get(index).copied());
                let can_hold = relation.is_top_level || atoms.iter().all(|&atom| exists[atom as usize]);
                let holds = can_hold && kept.unwrap_or_else(|| self.random.f32() < density);
                values.push(holds);
                if relation.is_top_level {
                    exists[atoms[0] as usize] = holds;
                    first.push(input.negated_if(!holds));
                } else {
                    rest.push((self.random.u32(..), input.negated_if(!holds)));
                }
            }
            drawn.push(values);
        }
        if let Some(last) = self.loops.len().checked_sub(1) {
            // A short loop is the more likely to look the same to past operators on every lap.
            let start = last.min(self.random.u32(..2 * self.loops.len() as u32) as usize);
            first.extend(self.loops.iter().enumerate().map(|(state, starts)| starts.negated_if(state != start)));
        }
        rest.sort_unstable();
        rest.into_iter().map(|(_, lit)| lit).chain(first)
    }
}
