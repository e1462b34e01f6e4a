//! Text to a tree in which every variable is resolved. Spans refer to the text as typed, before macros are expanded.

pub(crate) mod ast;
mod lexer;
mod parser;
mod preprocessor;
mod program;
pub mod survey;
mod system;

pub use program::{Program, folder_of};

use smallscope_core::{Diagnostic, FileId, MAX_SOURCE_BYTES, Span};

/// The file that was given. The others are its headers.
pub(crate) const FILE: FileId = FileId::from_index(0);

pub(crate) fn parse(program: &Program) -> Result<ast::Unit, Diagnostic> {
    if program.text().len() > MAX_SOURCE_BYTES {
        let message = format!("the file is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
        return Err(Diagnostic::new(Span::new(FILE, 0..0), message));
    }
    parser::parse_unit(preprocessor::preprocess(program)?)
}

/// From the start of one span to the end of the other. What runs on into another file is known by its start.
fn stretch(first: Span, last: Span) -> Span {
    if first.file == last.file { first.to(last) } else { first }
}

/// Where the last token before an offset ends, be it that of a directive.
pub(crate) fn end_of_token_before(text: &str, offset: usize) -> Option<usize> {
    let ends = lexer::tokens(FILE, text).into_iter().map(|token| token.span.range().end);
    ends.take_while(|&end| end <= offset).last()
}

pub(crate) fn unsupported(span: Span, what: &str) -> Diagnostic {
    Diagnostic::new(span, format!("unsupported C: {what}"))
}
