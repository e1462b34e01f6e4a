//! The words that need no declaration: keywords, and the types and constants of the standard headers.

use smallscope_core::Diagnostic;

use super::Meaning;
use crate::syntax::ast::Type;
use crate::syntax::unsupported;
use smallscope_c::integer::Int;
use smallscope_c::preprocess::Token;

pub(super) const QUALIFIERS: [&str; 6] = ["const", "volatile", "restrict", "register", "auto", "inline"];
const TYPE_WORDS: [&str; 13] = [
    "void", "char", "short", "int", "long", "signed", "unsigned", "_Bool", "struct", "enum", "typedef", "static",
    "extern",
];
const STATEMENT_WORDS: [&str; 12] =
    ["if", "else", "while", "for", "do", "switch", "case", "default", "break", "continue", "return", "sizeof"];

pub(super) fn is_type_word(word: &str) -> bool {
    TYPE_WORDS.contains(&word) || QUALIFIERS.contains(&word)
}

pub(super) fn is_keyword(word: &str) -> bool {
    is_type_word(word) || STATEMENT_WORDS.contains(&word) || refused_construct(word).is_some()
}

pub(super) fn refusal(token: Token<'_>) -> Option<Diagnostic> {
    refused_construct(token.text).map(|construct| unsupported(token.span, construct))
}

fn refused_construct(word: &str) -> Option<&'static str> {
    Some(match word {
        "float" | "double" | "_Complex" => "floating point",
        "union" => "unions",
        "goto" => "`goto`",
        "asm" | "__asm__" => "inline assembly",
        "_Atomic" => "`_Atomic`; put the accesses in an atomic section",
        "_Thread_local" | "__thread" => "thread-local storage",
        "__attribute__" => "`__attribute__`",
        _ => return None,
    })
}

pub(super) fn meaning(name: &str) -> Option<Meaning> {
    let int = |bits, signed| Some(Meaning::Type(Type::Int(Int { bits, signed })));
    let constant = |value| Some(Meaning::Constant(value, Int::INT));
    match name {
        "bool" => int(1, false),
        "int8_t" => int(8, true),
        "uint8_t" => int(8, false),
        "int16_t" => int(16, true),
        "uint16_t" => int(16, false),
        "int32_t" | "sem_t" | "pthread_attr_t" => int(32, true),
        "uint32_t" => int(32, false),
        "int64_t" | "intptr_t" | "ssize_t" | "ptrdiff_t" => int(64, true),
        "uint64_t" | "uintptr_t" | "size_t" | "pthread_t" => int(64, false),
        "pthread_mutex_t" => Some(Meaning::Type(Type::Mutex)),
        "pthread_cond_t" => Some(Meaning::Type(Type::Condition)),
        "false" | "NULL" | "EXIT_SUCCESS" | "PTHREAD_MUTEX_INITIALIZER" | "PTHREAD_COND_INITIALIZER" => constant(0),
        "true" | "EXIT_FAILURE" | "stdout" => constant(1),
        "stderr" => constant(2),
        "EBUSY" => constant(16),
        "INT_MAX" | "RAND_MAX" => constant(i32::MAX.into()),
        "INT_MIN" => constant(i32::MIN.into()),
        _ => None,
    }
}
