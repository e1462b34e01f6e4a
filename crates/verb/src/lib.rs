//! What stands between an engine and the front ends. It knows no language, no file system and no terminal.
//!
//! A [`Verb`] has options, a result and `run`. Its options describe themselves, so that flags, shell lines, TypeScript
//! and the manual's tables are all made from one declaration:
//!
//! ```
//! #[derive(serde::Serialize, smallscope_verb::Options)]
//! struct SearchOptions {
//!     /// Give up at this depth.
//!     #[option(default = 8, short = 'd', positive)]
//!     depth: u32,
//! }
//! assert_eq!(SearchOptions::default().depth, 8);
//! ```
//!
//! The keys of `#[option]` are `default` and the methods of [`Field`].

extern crate self as smallscope_verb;

mod event;
mod flag;
mod input;
mod options;
mod place;
mod portion;
mod property;
mod report;
mod runner;
pub mod schedule;
mod verb;
mod words;

pub use flag::Flag;
pub use input::{File, Limits};
pub use options::{Field, OptionValue, Origin, PathKind, Shape, name_of};
pub use place::{Diagnostic, Range, TextEdit, Warning, locate, ranges, text_edits};
pub use portion::Portion;
pub use property::Property;
pub use report::{Report, ReportOf, Status, Verdict};
pub use runner::{Context, Imports, Runner, Stopwatch};
pub use smallscope_verb_derive::{Choice, Options};
pub use verb::{Description, Usage, Verb};
pub use words::counted;
