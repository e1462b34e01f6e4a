//! Explicit-state search that knows no language.
//!
//! A language implements [`System`]: it packs a state into words, and says where each thread can go from there.
//! Three searches look for a fault in it, and each answers with the [`Move`]s that lead there:
//!
//! - [`Exhaustive`] is depth first and complete. It alone sees threads that wait for ever while others spin.
//!   Other threads can [`survey`](Exhaustive::survey) states ahead of it.
//! - [`shortest`] is breadth first: for short schedules, and for shallow faults in infinite systems.
//! - [`walk`] follows one seeded random schedule and stores no states.
//!
//! A data race is no fault of a step but a property of a state. [`Exhaustive::watching_races`] notes the first and goes
//! on, and [`shortest_race`] looks for nothing else.
//!
//! [`replay`] and [`race_in`] check an answer with none of their machinery.

mod breadth;
mod crowd;
mod depth;
mod expand;
mod race;
mod scouting;
mod store;
mod system;
mod walk;

pub use breadth::{shortest, shortest_race};
pub use depth::Exhaustive;
pub use race::{Access, Race, race_in};
pub use scouting::Survey;
pub use system::{End, Expense, Finding, Move, Outcome, Reduction, Successors, System, Threads};
pub use walk::{Replayed, replay, walk};
