//! Makes multi-traces: from a model, by cutting others, and by damaging others. All chance comes from a seed.

mod explore;
pub(crate) mod infer;
mod mutate;
mod slice;

pub use explore::{DEFAULT_LOOPS, Ending, Explored, explore};
pub use mutate::{Mutation, mutate};
pub use slice::{Cut, Ends, Slicing};

/// A generator for the thing that `path` names, so that things can be made in any order.
pub(crate) fn random(seed: u64, path: [usize; 2]) -> fastrand::Rng {
    let fork = |mut rng: fastrand::Rng, turn: usize| fastrand::Rng::with_seed(rng.u64(..) ^ turn as u64);
    path.into_iter().fold(fastrand::Rng::with_seed(seed), fork)
}

/// A number below `bound`. Drawing a `usize` would differ between 32-bit and 64-bit targets.
pub(crate) fn below(rng: &mut fastrand::Rng, bound: usize) -> usize {
    rng.u64(..bound as u64) as usize
}
