//! Readers for HIBOU's four file types, for its older all-in-one file, and for PlantUML and Mermaid diagrams.

mod config;
mod diagram;
mod document;
mod interaction;
mod multitrace;
mod options;
mod tokens;

pub use config::read_partition;
pub(crate) use diagram::OUTSIDE;
pub use diagram::{Diagrams, has_diagram, read_diagrams};
pub use document::{read_config, read_model, read_signature};
pub use multitrace::{Recording, read_multitrace};
pub(crate) use tokens::{span_of, undeclared};
