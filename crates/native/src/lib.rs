//! What jobs need on a real machine: files, threads, signals and a terminal. It knows no verb.

pub mod args;
pub mod bundle;
pub mod case;
pub mod input;
pub mod save;
pub mod signals;
pub mod terminal;
pub mod warnings;
pub mod work;
pub mod workers;
