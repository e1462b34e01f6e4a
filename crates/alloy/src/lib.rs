//! An analyser for Alloy. A model passes through `load` and `resolve` into a typed [`Model`]; a command's scope becomes
//! [`Bounds`]; `translate` turns both into a circuit; and `eval`, which shares no code with it, re-checks each
//! [`Instance`] that the solver finds. [`verbs`] offers this to the front ends.

pub mod abilities;
mod analysis;
mod bounds;
mod eval;
pub mod explain;
mod instance;
mod load;
pub mod model;
mod resolve;
mod saved;
mod scene;
pub mod translate;
pub mod verbs;
pub mod warnings;

pub use analysis::{Analysis, Halt, Move, Options, admit, is_temporal, prover};
pub use bounds::{Atom, Bounds};
pub use eval::{Answer, Unanswered, answer, satisfies};
pub use instance::{Instance, Lasso, NamedInstance, NamedRelation, Order, Role, State, Tuples, Witness};
pub use model::Model;
pub use resolve::{Rejected, assist};
pub use scene::{Derived, Scene};
