//! Boolean circuits, their clauses, and the solvers that decide them. Knows nothing of any modelling language.

mod backend;
mod batsat;
mod cdcl;
mod certify;
mod circuit;
mod cnf;
mod lit;
mod part;
mod paths;
#[cfg(feature = "cadical")]
mod relay;
mod solver;
mod team;
mod varisat;

pub use backend::Backend;
pub use circuit::Circuit;
pub use cnf::CircuitSolver;
pub use lit::Lit;
pub use part::{Part, are_exhaustive};
pub use paths::{Proof, Prover, System};
pub use solver::{Effort, Solver};
