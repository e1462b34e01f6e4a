//! Tokens to a tree in which every variable is resolved. Spans refer to the text as typed, before macros are expanded.

pub(crate) mod ast;
mod parser;

pub(crate) use smallscope_c::preprocess::{FILE, stretch, unsupported};

use smallscope_core::Diagnostic;

use crate::Program;

pub(crate) fn parse(program: &Program) -> Result<ast::Unit, Diagnostic> {
    let (first, others) = program.translations()?.split_first().expect("a program has a file");
    if let Some(second) = others.iter().map(|other| other.tokens()).find(|tokens| tokens.len() > 1) {
        let message = "this is a second C file, and a program in ConRepair's dialect is one C file with its headers";
        return Err(
            Diagnostic::new(second[0].span, message).with_help("`#include` it, or move it to a document of its own")
        );
    }
    parser::parse_unit(first)
}
