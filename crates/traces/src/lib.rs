//! Checks multi-traces against interaction models.
//!
//! The folders are the stages: `read` turns files into a `model`, `logs` turns programs' logs into events, and `sessions`
//! those into multi-traces. `semantics` makes a model an automaton, and `analysis` searches it. `generate` makes
//! multi-traces and drafts, `experiment` tabulates and plots many analyses, and `draw` makes sequence diagrams. [`verbs`]
//! offers all this to the front ends.

mod analysis;
pub mod draw;
pub mod experiment;
pub mod generate;
mod logs;
mod model;
mod read;
mod semantics;
mod sessions;
pub mod verbs;

pub use analysis::{Analyser, Class, Conflict, Doubt, Explanation, Gap, Judgement, Method, RunStep, Verdict};
pub use logs::{LogFormat, Mapping, read_mapping};
pub use model::{
    Analysis, Config, Event, Exploration, Generation, Kind, MAX_LIFELINES, Model, MultiTrace, Partition, Signature,
};
pub use read::{
    Diagrams, Recording, read_config, read_diagrams, read_model, read_multitrace, read_partition, read_signature,
};
pub use sessions::{Session, Sessions, read_logs};
