//! Includes and conditionals.

use std::rc::Rc;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{Diagnostic, FileId, Span};

use super::headers::{HeaderName, Headers};
use super::lexer::{Kind, Token, tokens};
use super::macros::{Macros, macro_name};
use super::{Translation, condition, stretch, system, unsupported};

const MOST_OPEN_FILES: usize = 200;
/// A header with guards may well come to include itself once.
const MOST_REENTRIES: usize = 4;

/// An open `#if`.
struct Conditional {
    span: Span,
    is_active: bool,
    /// Whether no later branch can be taken.
    is_settled: bool,
}

struct Preprocessor<'p, 'h, 's> {
    headers: &'p mut Headers<'h>,
    arena: &'s Bump,
    macros: Macros<'s>,
    lexed: FxHashMap<FileId, Rc<[Token<'s>]>>,
    /// The files being read, outermost first.
    open_files: Vec<FileId>,
    /// Those with `#pragma once`.
    closed_files: FxHashSet<FileId>,
    /// Those of the current file.
    conditionals: Vec<Conditional>,
    /// Text that is not yet expanded. It runs on across conditionals, as the arguments of a macro may.
    pending: Vec<Token<'s>>,
    output: Translation,
}

pub(super) fn translate(
    headers: &mut Headers<'_>,
    file: FileId,
    definitions: &[String],
    arena: &Bump,
) -> Result<Translation, Diagnostic> {
    let mut preprocessor = Preprocessor {
        headers,
        arena,
        macros: Macros::new(arena),
        lexed: FxHashMap::default(),
        open_files: Vec::new(),
        closed_files: FxHashSet::default(),
        conditionals: Vec::new(),
        pending: Vec::new(),
        output: Translation::default(),
    };
    let start = Span::new(file, 0..0);
    preprocessor.predefine(system::PREDEFINED, start)?;
    for definition in definitions {
        let (name, text) = definition.split_once('=').unwrap_or((definition, "1"));
        let line = arena.alloc_str(&format!("#define {name} {text}").replace(['\n', '\r'], " "));
        let blame = |fault: Diagnostic| Diagnostic::new(start, format!("in `-D{definition}`: {}", fault.message));
        preprocessor.predefine(line, start).map_err(blame)?;
    }
    preprocessor.file(file)?;
    let end = *preprocessor.lex(file).last().expect("a text has an end");
    preprocessor.output.push(end);
    Ok(preprocessor.output)
}

impl<'s> Preprocessor<'_, '_, 's> {
    fn lex(&mut self, file: FileId) -> Rc<[Token<'s>]> {
        let source = &self.headers.sources[file];
        let lexed = self.lexed.entry(file).or_insert_with(|| {
            self.macros.learn_file(file, source);
            tokens(file, self.arena.alloc_str(&source.text)).into()
        });
        Rc::clone(lexed)
    }

    fn file(&mut self, file: FileId) -> Result<(), Diagnostic> {
        let outer_conditionals = std::mem::take(&mut self.conditionals);
        self.open_files.push(file);
        let tokens = self.lex(file);
        for line in tokens[..tokens.len() - 1].chunk_by(|_, next| !next.starts_line) {
            if line[0].text == "#" {
                self.output.directives.extend((self.open_files.len() == 1).then_some(line[0].span));
                self.directive(&line[1..])?;
            } else if self.is_active() {
                self.pending.extend_from_slice(line);
            }
        }
        self.flush()?;
        self.open_files.pop();
        match std::mem::replace(&mut self.conditionals, outer_conditionals).last() {
            Some(open) => Err(Diagnostic::new(open.span, "this conditional has no `#endif`")),
            None => Ok(()),
        }
    }

    fn flush(&mut self) -> Result<(), Diagnostic> {
        for token in self.macros.expand(std::mem::take(&mut self.pending))? {
            self.output.push(token);
        }
        Ok(())
    }

    fn include(&mut self, keyword: &Token<'s>, operands: &[Token<'s>]) -> Result<(), Diagnostic> {
        let name = match HeaderName::read(operands) {
            Some(name) => Some(name),
            None => HeaderName::read(&self.macros.expand(operands.to_vec())?),
        };
        let name = name.ok_or_else(|| Diagnostic::new(keyword.span, "`#include` needs \"FILE\" or <FILE>"))?;
        let span = stretch(operands[0].span, operands[operands.len() - 1].span);
        let fault = |what: &str| Diagnostic::new(span, format!("the header `{}` {what}", name.path));
        let own = (keyword.text == "include").then(|| self.headers.find(span.file, &name)).flatten();
        let header = match own {
            Some(Ok(header)) => header,
            Some(Err(cause)) => return Err(fault(&format!("cannot be included: {cause}"))),
            None if system::is_header(&name.path) => return self.include_built_in(&name.path, span),
            None if name.is_quoted => {
                return Err(fault("was not found").with_help("put it beside this file, or give its folder with `-I`"));
            }
            None => return Err(fault("is not one of C or POSIX").with_help("give its folder with `-I`")),
        };
        if self.closed_files.contains(&header) {
            return Ok(());
        }
        if self.open_files.iter().filter(|&&open| open == header).count() > MOST_REENTRIES {
            return Err(fault("includes itself without end").with_help("begin it with `#pragma once`"));
        }
        let length = self.lex(header).len();
        if self.open_files.len() > MOST_OPEN_FILES || self.macros.spend(length, span).is_err() {
            return Err(fault(&format!("passes the limit of {MOST_OPEN_FILES} open headers, or that of tokens")));
        }
        self.file(header)
    }

    fn include_built_in(&mut self, header: &str, span: Span) -> Result<(), Diagnostic> {
        self.output.has_standard_assert |= header == "assert.h";
        self.output.has_partial_header |= system::is_partial(header);
        if header == "pthread.h" && self.output.pthread_header.is_none() {
            self.output.pthread_header = self.output.directives.last().map(|directive| directive.range().start);
        }
        system::texts_of(header).try_for_each(|text| self.predefine(text, span))
    }

    /// Reads a text that has nothing but `#define` lines.
    fn predefine(&mut self, text: &'s str, span: Span) -> Result<(), Diagnostic> {
        let mut tokens = tokens(span.file, text);
        tokens.pop();
        self.macros.spend(tokens.len(), span)?;
        tokens.chunk_by(|_, next| !next.starts_line).try_for_each(|line| self.macros.define(&line[1], &line[2..]))
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|innermost| innermost.is_active)
    }

    fn directive(&mut self, line: &[Token<'s>]) -> Result<(), Diagnostic> {
        let [keyword, operands @ ..] = line else { return Ok(()) };
        if let Some(open) = operands.last().filter(|last| last.text == "/*") {
            return Err(Diagnostic::new(open.span, "this comment is never closed"));
        }
        let stray = || Diagnostic::new(keyword.span, format!("this `#{}` has no `#if`", keyword.text));
        match keyword.text {
            "if" | "ifdef" | "ifndef" => {
                let is_active = self.is_active() && self.condition(keyword, operands)?;
                let is_settled = is_active || !self.is_active();
                self.conditionals.push(Conditional { span: keyword.span, is_active, is_settled });
            }
            "elif" | "elifdef" | "elifndef" | "else" => {
                let open = self.conditionals.pop().ok_or_else(stray)?;
                let is_active = !open.is_settled && (keyword.text == "else" || self.condition(keyword, operands)?);
                self.conditionals.push(Conditional { is_active, is_settled: open.is_settled || is_active, ..open });
            }
            "endif" => _ = self.conditionals.pop().ok_or_else(stray)?,
            _ if !self.is_active() || keyword.kind == Kind::Number => {}
            "line" | "warning" | "ident" => {}
            _ => {
                self.flush()?;
                self.command(keyword, operands)?;
            }
        }
        Ok(())
    }

    fn command(&mut self, keyword: &Token<'s>, operands: &[Token<'s>]) -> Result<(), Diagnostic> {
        match keyword.text {
            "define" => self.macros.define(keyword, operands)?,
            "undef" => {
                let name = macro_name(keyword, operands)?.text;
                self.macros.forget(name);
                self.output.has_standard_assert &= name != "assert";
            }
            "include" | "include_next" => self.include(keyword, operands)?,
            "pragma" => match operands.first().map(|first| first.text) {
                Some("once") => _ = self.closed_files.insert(keyword.span.file),
                name => system::check_pragma(name.unwrap_or_default(), keyword.span)?,
            },
            "error" => return Err(Diagnostic::new(keyword.span, "the file stops itself here with `#error`")),
            other => return Err(unsupported(keyword.span, &format!("the directive `#{other}`"))),
        }
        Ok(())
    }

    fn condition(&mut self, keyword: &Token<'s>, operands: &[Token<'s>]) -> Result<bool, Diagnostic> {
        let is_in_doubt = |token: &&Token<'s>| system::may_define(token.text) && !self.macros.defines(token.text);
        if let Some(name) = operands.iter().find(is_in_doubt) {
            let what = format!("a test of `{}`, which a compiler or its headers may define", name.text);
            return Err(unsupported(name.span, &what));
        }
        if keyword.text.ends_with("def") {
            return Ok(self.macros.defines(macro_name(keyword, operands)?.text) != keyword.text.ends_with("ndef"));
        }
        let mut decided = Vec::new();
        let mut rest = operands;
        while let [first, others @ ..] = rest {
            rest = others;
            let close = || others.iter().position(|token| token.text == ")");
            let (holds, length) = match (first.text, others) {
                ("defined", [open, name, _, ..]) if open.text == "(" => (self.macros.defines(name.text), 3),
                ("defined", [name, ..]) => (self.macros.defines(name.text), 1),
                ("__has_include", [_, inside @ ..]) => {
                    let exists = |name: HeaderName| {
                        system::is_header(&name.path) || self.headers.find(first.span.file, &name).is_some()
                    };
                    (HeaderName::read(inside).is_some_and(exists), close().map_or(0, |close| close + 1))
                }
                _ => {
                    decided.push(*first);
                    continue;
                }
            };
            decided.push(Token { kind: Kind::Number, text: if holds { "1" } else { "0" }, ..*first });
            rest = &others[length..];
        }
        condition::holds(&self.macros.expand(decided)?, keyword.span)
    }
}
