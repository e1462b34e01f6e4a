//! What the front ends can ask of the analyser, one verb to a file. `smallscope-alloy-repair` has further ones.

mod case;
mod command;
mod eval;
mod explain;
mod export;
mod growth;
mod instance;
mod mark;
mod metamodel;
mod parts;
mod run;
mod show;
mod warnings;

pub use case::{Case, MODELS, notes_on, refuse_saved};
pub use command::*;
pub use eval::*;
pub use export::Format;
pub use instance::*;
pub use mark::*;
pub use metamodel::*;
pub use parts::RefutedPart;
pub use run::*;
pub use show::*;
pub use warnings::reported;

pub use crate::Move;
