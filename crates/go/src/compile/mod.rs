//! Syntax trees to register code, in three stages.
//!
//! [`check`] resolves names and checks types. It gives a typed [`tree`] for each function, once, with its type
//! parameters still in it. [`escape`] says which variables of a tree must live in memory. [`lower`] makes code for what
//! the entries reach, once for each list of type arguments.

mod check;
mod constant;
mod escape;
mod lower;
pub mod survey;
mod tree;

use check::Checker;
use smallscope_core::{FileId, Files, Sources};
use smallscope_verb::File;

use crate::fault::Result;
use crate::load::{Arenas, Loader};
use crate::program::Program;
use crate::verbs::GoCheckOptions;

const FIRST_FILE: FileId = FileId::from_index(0);

/// The files of a package, with its tests.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub files: &'a [File],
    /// Whether only the first file's functions are started from.
    pub is_first_only: bool,
    /// Whether an unused name and a missing `return` are refused, as by Go.
    pub is_strict: bool,
}

/// Every file that is read is added to `sources`, those of the subject first.
pub(crate) fn compile(
    subject: Subject<'_>,
    read: Files<'_>,
    options: &GoCheckOptions,
    sources: &mut Sources,
) -> Result<Program> {
    let arenas = Arenas::default();
    let mut checker = Checker::new(Loader::new(&arenas, read, sources, &subject.files[0].name), options);
    let roots = checker.check(subject)?;
    lower::lower(checker, roots)
}

/// Checks all of a package of the library as if it were the user's.
#[cfg(test)]
pub(crate) fn check_model(path: &str, sources: &mut Sources) -> Result<()> {
    let arenas = Arenas::default();
    let options = GoCheckOptions::default();
    Checker::new(Loader::new(&arenas, &|_| None, sources, "-"), &options).check_model(path)
}
