//! Alloy's concrete syntax, repair marks included. Trees hold syntax only: no name is resolved here.

pub mod ast;
mod lexer;
mod marks;
mod parser;
mod precedence;
mod printer;
mod token;

pub use lexer::{Dialect, comments, continues_name, has_model, name_around, significant_tokens};
pub use marks::{bodies, marks, toggle_mark, unmark};
pub use parser::{Damage, parse, parse_expression, parse_leniently};
