//! Readers for HIBOU's four file types, for its older all-in-one file, and for logs.

mod config;
mod document;
mod interaction;
mod log;
mod multitrace;
mod options;
mod rows;
mod tokens;

pub use config::read_partition;
pub use document::{read_config, read_model, read_signature};
pub use log::read_logs;
pub use multitrace::{Recording, read_multitrace};
pub use rows::{Columns, LogFormat, lifelines_in};
