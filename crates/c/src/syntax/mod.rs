//! Tokens to a tree in which every name is resolved and every expression has its type.

pub(crate) mod ast;
pub(crate) mod constant;
pub(crate) mod literal;
mod parser;
pub(crate) mod types;

pub(crate) use parser::parse;

use smallscope_core::FileId;

use crate::integer::Operator;

/// The file of the spans in the library, which is none of the program's.
pub(crate) const LIBRARY: FileId = FileId::from_index(u32::MAX as usize);

pub(crate) enum Infix {
    And,
    Or,
    Operator(Operator),
}

/// With how tightly it binds.
pub(crate) fn infix(text: &str) -> Option<(u8, Infix)> {
    let (binding, operator) = match text {
        "||" => return Some((1, Infix::Or)),
        "&&" => return Some((2, Infix::And)),
        "|" => (3, Operator::BitOr),
        "^" => (4, Operator::BitXor),
        "&" => (5, Operator::BitAnd),
        "==" => (6, Operator::Equal),
        "!=" => (6, Operator::NotEqual),
        "<" => (7, Operator::Less),
        "<=" => (7, Operator::LessOrEqual),
        ">" => (7, Operator::Greater),
        ">=" => (7, Operator::GreaterOrEqual),
        "<<" => (8, Operator::ShiftLeft),
        ">>" => (8, Operator::ShiftRight),
        "+" => (9, Operator::Add),
        "-" => (9, Operator::Subtract),
        "*" => (10, Operator::Multiply),
        "/" => (10, Operator::Divide),
        "%" => (10, Operator::Remainder),
        _ => return None,
    };
    Some((binding, Infix::Operator(operator)))
}
