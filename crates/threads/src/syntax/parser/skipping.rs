//! A header serves many programs, so a function in it that cannot be read is an error only where it is used.

use super::{Parsed, Parser};
use crate::syntax::FILE;
use smallscope_c::preprocess::{Kind, Token};

/// A function at the top of a file, as far as its brackets tell.
struct Outer<'s> {
    name: &'s str,
    has_body: bool,
    /// In tokens.
    length: usize,
}

impl<'s> Outer<'s> {
    /// The function that the tokens begin with, if they do.
    fn at(tokens: &[Token<'s>]) -> Option<Self> {
        let open = tokens.iter().position(|token| token.kind != Kind::Name && token.text != "*")?;
        let name = tokens[..open].last().filter(|name| name.kind == Kind::Name && tokens[open].text == "(")?.text;
        let after = open + bracketed(&tokens[open..], "(", ")")?;
        match tokens.get(after)?.text {
            ";" => Some(Self { name, has_body: false, length: after + 1 }),
            "{" => Some(Self { name, has_body: true, length: after + bracketed(&tokens[after..], "{", "}")? }),
            _ => None,
        }
    }
}

/// The length of the brackets that `tokens` begins with.
fn bracketed(tokens: &[Token<'_>], open: &str, close: &str) -> Option<usize> {
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += i32::from(token.text == open) - i32::from(token.text == close);
        depth == 0
    });
    last.map(|last| last + 1)
}

impl Parser<'_, '_> {
    pub(super) fn outer_declaration(&mut self) -> Parsed<()> {
        let start = self.position;
        let statics = self.unit.statics.len();
        let Err(fault) = self.declaration() else { return Ok(()) };
        let tokens = &self.tokens[start..];
        let function = Outer::at(tokens).filter(|function| {
            tokens[0].span.file != FILE && tokens[0].text != "typedef" && !self.is_read(function.name)
        });
        let Some(function) = function else { return Err(fault) };
        self.position = start + function.length;
        self.unit.statics.truncate(statics);
        if function.has_body {
            self.unit.unreadable.insert(function.name.to_owned(), fault);
        } else {
            self.unit.prototypes.insert(function.name.to_owned());
        }
        Ok(())
    }

    fn is_read(&self, name: &str) -> bool {
        self.unit.functions.iter().any(|function| function.name == name)
    }
}
