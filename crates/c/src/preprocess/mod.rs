//! Files to tokens. A token that comes from a macro takes the span of the macro's use.

mod condition;
mod directives;
mod headers;
mod lexer;
mod macros;
mod program;
mod system;

pub use headers::folder_of;
pub use lexer::{Kind, Token, tokens};
pub use program::{Build, Line, Program, Translation};
pub(crate) use system::lacks as system_lacks;

use smallscope_core::{Diagnostic, FileId, Span};

/// The file that was given.
pub const FILE: FileId = FileId::from_index(0);

/// From the start of one span to the end of the other. What runs on into another file is known by its start.
pub fn stretch(first: Span, last: Span) -> Span {
    if first.file == last.file { first.to(last) } else { first }
}

pub fn unsupported(span: Span, what: &str) -> Diagnostic {
    Diagnostic::new(span, format!("unsupported C: {what}"))
}
