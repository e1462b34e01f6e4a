//! Checks multi-traces against interaction models.
//!
//! The folders are the stages: `read` turns files into a `model`, `semantics` makes that an automaton, and `analysis`
//! searches it. `generate` makes multi-traces to analyse, `experiment` tabulates and plots many analyses, and `draw`
//! makes sequence diagrams. [`verbs`] offers all this to the front ends.

mod analysis;
pub mod draw;
pub mod experiment;
pub mod generate;
mod model;
mod read;
mod semantics;
pub mod verbs;

pub use analysis::{Analyser, Class, Conflict, Doubt, Explanation, Judgement, Method, RunStep, Verdict};
pub use model::{
    Analysis, Config, Event, Exploration, Generation, Kind, MAX_LIFELINES, Model, MultiTrace, Partition, Signature,
};
pub use read::{
    Columns, LogFormat, Recording, lifelines_in, read_config, read_logs, read_model, read_multitrace, read_partition,
    read_signature,
};
