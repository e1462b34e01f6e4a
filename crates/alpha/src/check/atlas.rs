//! What the sampled cases have covered, and the cases that are worth varying.
//!
//! A *trait* of a case is a clause that proves a certain premise of another, or that is used again. A *pair* is two
//! clauses that are both in its derivations. Two stocks of cases are kept. For breadth, each pair keeps a small case
//! that has it, as in Lampropoulos, Hicks and Pierce, "Coverage guided, property based testing", OOPSLA 2019. For depth,
//! the *elite* are the cases with the most rare traits for their size: a deep bug needs many rules to work together.
//! Whatever the elite have becomes common as they are varied, so they keep giving way to others.

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::machine::Specimen;

/// Traits and pairs are hashed to this many bits, so a few may count as one.
const HASH_BITS: u32 = 16;
/// Of a case that has more clauses, only the pairs among the first count.
const MOST_PAIRED: usize = 96;
/// In pieces, of the largest term of a case that is kept.
const LARGEST_KEPT: usize = 120;
const ELITE: usize = 64;
const PERCENT_FROM_ELITE: u32 = 70;
/// Of so many niches, the one with the rarest pair is taken.
const NICHES_DRAWN: u32 = 4;
/// These are added to a trait's hits and to a case's size, so that neither one new trait nor mere smallness is a merit.
const HITS_OF_A_NEW_TRAIT: f32 = 20.0;
const SIZE_OF_ANY_CASE: usize = 10;

/// What one case has.
pub(super) struct Footprint {
    /// The rules that it uses, in order.
    pub rules: Vec<u32>,
    /// Twice each of those, and one more than that for each that it uses again.
    uses: Vec<u32>,
    traits: Vec<u16>,
    /// The clauses of its derivations.
    pub length: u32,
}

fn hash(first: u32, second: u32) -> u16 {
    let mixed = (u64::from(first) << 32 | u64::from(second)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> (64 - HASH_BITS)) as u16
}

impl Footprint {
    /// Of each call's place and the rule that proved it.
    pub fn of(path: impl Iterator<Item = (u32, u32)>) -> Self {
        let (mut traits, mut rules): (Vec<u16>, Vec<u32>) = path.map(|(site, rule)| (hash(site, rule), rule)).unzip();
        let length = rules.len() as u32;
        rules.sort_unstable();
        let runs = rules.chunk_by(|this, that| this == that);
        let uses = runs.flat_map(|run| (0..run.len().min(2) as u32).map(|again| 2 * run[0] + again));
        let uses: Vec<u32> = uses.take(MOST_PAIRED).collect();
        rules.dedup();
        traits.extend(uses.iter().map(|&used| hash(u32::MAX, used)));
        traits.sort_unstable();
        traits.dedup();
        Self { rules, uses, traits, length }
    }
}

struct Niche {
    pair: u16,
    specimen: Specimen,
    size: usize,
}

struct Member {
    specimen: Specimen,
    size: usize,
    traits: Vec<u16>,
    merit: f32,
}

pub(super) struct Atlas {
    /// How many cases had each pair and each trait.
    pair_hits: Vec<u32>,
    trait_hits: Vec<u32>,
    /// How many pairs some case had.
    pub pairs: u64,
    niches: Vec<Niche>,
    places: FxHashMap<u16, usize>,
    /// After [`Self::rank`], from the best on.
    elite: Vec<Member>,
}

impl Atlas {
    pub fn new() -> Self {
        Self {
            pair_hits: vec![0; 1 << HASH_BITS],
            trait_hits: vec![0; 1 << HASH_BITS],
            pairs: 0,
            niches: Vec::new(),
            places: FxHashMap::default(),
            elite: Vec::new(),
        }
    }

    pub fn add(&mut self, footprint: Footprint, specimen: Option<Specimen>) {
        for &it in &footprint.traits {
            self.trait_hits[usize::from(it)] = self.trait_hits[usize::from(it)].saturating_add(1);
        }
        let mut rarest = (u32::MAX, 0);
        for (at, &first) in footprint.uses.iter().enumerate() {
            for pair in footprint.uses[at..].iter().map(|&second| hash(first, second)) {
                let hits = &mut self.pair_hits[usize::from(pair)];
                self.pairs += u64::from(*hits == 0);
                rarest = rarest.min((*hits, pair));
                *hits = hits.saturating_add(1);
            }
        }
        let Some(specimen) = specimen else { return };
        let size = specimen.sizes().max().unwrap_or(0);
        if size == 0 || size > LARGEST_KEPT {
            return;
        }
        let niche = || Niche { pair: rarest.1, specimen: specimen.clone(), size };
        match self.places.get(&rarest.1) {
            None => {
                self.places.insert(rarest.1, self.niches.len());
                self.niches.push(niche());
            }
            Some(&place) if size <= self.niches[place].size => self.niches[place] = niche(),
            Some(_) => {}
        }
        self.elite.push(Member { specimen, size, traits: footprint.traits, merit: 0.0 });
    }

    /// Chooses the elite among the old ones and the cases added since.
    pub fn rank(&mut self) {
        for member in &mut self.elite {
            let rarity = |it: &u16| 1.0 / (self.trait_hits[usize::from(*it)] as f32 + HITS_OF_A_NEW_TRAIT).sqrt();
            member.merit = member.traits.iter().map(rarity).sum::<f32>() / (member.size + SIZE_OF_ANY_CASE) as f32;
        }
        // Of two that are alike the newer stays, so that the elite drift.
        self.elite.reverse();
        self.elite.sort_by(|this, that| that.merit.total_cmp(&this.merit));
        let mut seen = FxHashSet::default();
        self.elite.retain(|member| seen.len() < ELITE && seen.insert(member.traits.clone()));
    }

    /// A kept case.
    pub fn choose(&self, random: &mut Rng) -> Option<&Specimen> {
        if random.u32(..100) < PERCENT_FROM_ELITE {
            return self.elite.get(random.usize(..self.elite.len().max(1))).map(|member| &member.specimen);
        }
        let drawn = (0..NICHES_DRAWN).filter_map(|_| self.niches.get(random.usize(..self.niches.len().max(1))));
        drawn.min_by_key(|niche| self.pair_hits[usize::from(niche.pair)]).map(|niche| &niche.specimen)
    }

    /// The cases that are kept for their pairs, from the smallest on.
    pub fn into_specimens(mut self) -> Vec<Specimen> {
        self.niches.sort_by_key(|niche| niche.size);
        self.niches.into_iter().map(|niche| niche.specimen).collect()
    }
}
