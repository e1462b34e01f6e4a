//! What interactions can do, as an automaton that is built as it is used.
//!
//! Its states are hash-consed [`Terms`]. `steps` is the operational semantics of Mahe, Gaston and Le Gall. `unobserved`
//! takes a step together with all the unobserved steps that must come before it, which is what makes slices decidable.

mod balance;
mod dependence;
mod ghosts;
mod lower;
mod normal;
mod parts;
mod rewrite;
mod steps;
mod terms;
mod unobserved;
mod wide;

pub(crate) use ghosts::Calendar;
pub(crate) use lower::Lowered;
pub(crate) use rewrite::Rewrite;
pub(crate) use steps::Transition;
pub(crate) use terms::{Step, Term, Terms};
pub(crate) use unobserved::Cover;
