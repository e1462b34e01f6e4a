//! A program in the dialect that has been read, and how it is to be run.

use smallscope_core::Diagnostic;
use smallscope_explore::Reduction;

use crate::syntax::ast::Unit;
use crate::syntax::parse;
use crate::{Program, Semantics};

pub(crate) struct Subject<'t> {
    pub program: &'t Program,
    /// Of the file that was given.
    pub text: &'t str,
    pub unit: Unit,
    pub is_fine: bool,
    pub is_stuck_an_error: bool,
    pub reduction: Reduction,
}

impl<'t> Subject<'t> {
    pub fn read(program: &'t Program, semantics: &Semantics) -> Result<Self, Diagnostic> {
        Ok(Self {
            program,
            text: program.text(),
            unit: parse(program)?,
            is_fine: semantics.fine == Some(true),
            is_stuck_an_error: semantics.stuck == Some(true),
            reduction: Reduction::Stubborn,
        })
    }
}
