//! What an editor asks about an Alloy model, answered in files, lines and columns. The model may have faults.
//!
//! Nothing is kept from one question to the next: each reads the files anew, through the caller's lookup. The language
//! server calls the functions, and the playground reaches them through [`verbs`].

mod contents;
mod inspection;
mod meaning;
mod place;
mod references;
mod rename;
mod symbols;
pub mod verbs;

pub use contents::{Item, ItemKind, contents};
pub use inspection::{Inspection, Problem, inspect};
pub use place::{Cursor, Place};
pub use references::{Project, Reference, references};
pub use rename::{FileEdits, renamable, rename};
pub use symbols::{Symbol, Symbols, complete, describe};
