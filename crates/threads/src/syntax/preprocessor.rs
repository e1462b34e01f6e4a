//! Headers, macros and conditionals. A token that comes from a macro takes the span of the macro's use.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{Diagnostic, FileId, MAX_NESTING, Span};

use super::lexer::{Kind, Token, tokens};
use super::program::HeaderName;
use super::{FILE, Program, parser, stretch, system, unsupported};

const MOST_EXPANDED_TOKENS: usize = 2_000_000;
const MOST_OPEN_FILES: usize = 200;
/// A header with guards may well come to include itself once.
const MOST_REENTRIES: usize = 4;

/// What the parser sees.
#[derive(Default)]
pub(super) struct Preprocessed<'s> {
    pub tokens: Vec<Token<'s>>,
    /// Those of the given file.
    pub directives: Vec<Span>,
    /// The offset in the given file from which on `pthread.h` is included.
    pub pthread_header: Option<usize>,
    /// Whether `assert` is the macro of `assert.h` at the end.
    pub has_standard_assert: bool,
}

#[derive(Clone)]
struct Macro<'s> {
    parameters: Option<Vec<&'s str>>,
    body: Rc<[Token<'s>]>,
}

/// An open `#if`.
struct Conditional {
    span: Span,
    is_active: bool,
    /// Whether no later branch can be taken.
    is_settled: bool,
}

struct Preprocessor<'t, 's> {
    program: &'s Program,
    /// The tokens of each file.
    files: &'t [Vec<Token<'s>>],
    /// The files being read, outermost first.
    open_files: Vec<FileId>,
    /// Those with `#pragma once`.
    closed_files: FxHashSet<FileId>,
    macros: FxHashMap<&'s str, Macro<'s>>,
    /// Those of the current file.
    conditionals: Vec<Conditional>,
    /// The macros being expanded, which do not expand again inside themselves.
    expanding: Vec<&'s str>,
    depth: usize,
    expanded_tokens: usize,
    output: Preprocessed<'s>,
}

pub(super) fn preprocess(program: &Program) -> Result<Preprocessed<'_>, Diagnostic> {
    let sources = program.sources().iter().enumerate();
    let files: Vec<_> = sources.map(|(index, source)| tokens(FileId::from_index(index), &source.text)).collect();
    let mut preprocessor = Preprocessor {
        program,
        files: &files,
        open_files: Vec::new(),
        closed_files: FxHashSet::default(),
        macros: FxHashMap::default(),
        conditionals: Vec::new(),
        expanding: Vec::new(),
        depth: 0,
        expanded_tokens: 0,
        output: Preprocessed::default(),
    };
    preprocessor.predefine(system::predefined_macros());
    preprocessor.file(FILE)?;
    preprocessor.output.tokens.extend(files[FILE.index()].last());
    Ok(preprocessor.output)
}

impl<'s> Preprocessor<'_, 's> {
    fn file(&mut self, file: FileId) -> Result<(), Diagnostic> {
        let is_directive = |token: &Token<'_>| token.starts_line && token.text == "#";
        let outer_conditionals = std::mem::take(&mut self.conditionals);
        self.open_files.push(file);
        let tokens = &self.files[file.index()];
        let mut rest = &tokens[..tokens.len() - 1];
        while let [first, others @ ..] = rest {
            let ends = |token: &Token<'_>| if is_directive(first) { token.starts_line } else { is_directive(token) };
            let piece;
            (piece, rest) = rest.split_at(1 + others.iter().position(ends).unwrap_or(others.len()));
            if is_directive(first) {
                self.output.directives.extend((self.open_files.len() == 1).then_some(first.span));
                self.directive(&piece[1..])?;
            } else if self.is_active() {
                let mut tokens = std::mem::take(&mut self.output.tokens);
                self.expand(piece, &mut tokens)?;
                self.output.tokens = tokens;
            }
        }
        self.open_files.pop();
        match std::mem::replace(&mut self.conditionals, outer_conditionals).last() {
            Some(open) => Err(Diagnostic::new(open.span, "this conditional has no `#endif`")),
            None => Ok(()),
        }
    }

    fn include(&mut self, keyword: &Token<'s>, operands: &[Token<'s>]) -> Result<(), Diagnostic> {
        let name = HeaderName::read(operands);
        let name = name.ok_or_else(|| unsupported(keyword.span, "an `#include` of anything but \"FILE\" or <FILE>"))?;
        let fault = |what: &str| {
            let span = stretch(operands[0].span, operands[operands.len() - 1].span);
            Diagnostic::new(span, format!("the header `{}` {what}", name.path))
        };
        let header = match self.program.header(keyword.span.file, &name) {
            Some(Ok(header)) => *header,
            Some(Err(cause)) => return Err(fault(&format!("cannot be included: {cause}"))),
            None if system::is_header(&name.path) => {
                self.include_built_in(&name.path);
                return Ok(());
            }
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
        self.expanded_tokens += self.files[header.index()].len();
        if self.open_files.len() > MOST_OPEN_FILES || self.expanded_tokens > MOST_EXPANDED_TOKENS {
            let limits = format!("{MOST_OPEN_FILES} open headers or {MOST_EXPANDED_TOKENS} tokens");
            return Err(fault(&format!("passes the limit of {limits}")));
        }
        self.file(header)
    }

    fn include_built_in(&mut self, header: &str) {
        self.predefine(system::macros_of(header));
        self.output.has_standard_assert |= header == "assert.h";
        if header == "pthread.h" && self.output.pthread_header.is_none() {
            self.output.pthread_header = self.output.directives.last().map(|directive| directive.range().start);
        }
    }

    fn predefine(&mut self, macros: impl Iterator<Item = (&'static str, &'static str)>) {
        for (name, text) in macros {
            let body = tokens(FILE, text).into_iter().filter(|token| token.kind != Kind::End).collect();
            self.macros.insert(name, Macro { parameters: None, body });
        }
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
            "elif" | "else" => {
                let open = self.conditionals.pop().ok_or_else(stray)?;
                let is_active = !open.is_settled && (keyword.text == "else" || self.condition(keyword, operands)?);
                self.conditionals.push(Conditional { is_active, is_settled: open.is_settled || is_active, ..open });
            }
            "endif" => _ = self.conditionals.pop().ok_or_else(stray)?,
            _ if !self.is_active() => {}
            "define" => self.define(keyword, operands)?,
            "undef" => {
                let name = macro_name(keyword, operands)?.text;
                self.macros.remove(name);
                self.output.has_standard_assert &= name != "assert";
            }
            "include" => self.include(keyword, operands)?,
            "pragma" => match operands.first().map(|first| first.text) {
                Some("once") => _ = self.closed_files.insert(keyword.span.file),
                Some("omp" | "acc") => return Err(unsupported(keyword.span, "OpenMP and OpenACC")),
                Some(name @ ("pack" | "push_macro" | "pop_macro")) => {
                    return Err(unsupported(keyword.span, &format!("`#pragma {name}`")));
                }
                _ => {}
            },
            "line" | "warning" => {}
            "error" => return Err(Diagnostic::new(keyword.span, "the file stops itself here with `#error`")),
            other => return Err(unsupported(keyword.span, &format!("the directive `#{other}`"))),
        }
        Ok(())
    }

    fn define(&mut self, keyword: &Token<'s>, operands: &[Token<'s>]) -> Result<(), Diagnostic> {
        let name = macro_name(keyword, operands)?;
        let mut body = &operands[1..];
        let mut parameters = None;
        if body.first().is_some_and(|open| open.text == "(" && open.span.start == name.span.end) {
            let close = body.iter().position(|token| token.text == ")");
            let close = close.ok_or_else(|| Diagnostic::new(name.span, "this macro's parameters have no `)`"))?;
            let names = body[1..close].iter().map(|token| token.text).filter(|&text| text != ",");
            parameters = Some(names.map(|text| if text == "..." { "__VA_ARGS__" } else { text }).collect());
            body = &body[close + 1..];
        }
        self.macros.insert(name.text, Macro { parameters, body: body.into() });
        Ok(())
    }

    fn condition(&mut self, keyword: &Token<'s>, operands: &[Token<'s>]) -> Result<bool, Diagnostic> {
        let is_in_doubt = |token: &&Token<'s>| system::may_define(token.text) && !self.macros.contains_key(token.text);
        if let Some(name) = operands.iter().find(is_in_doubt) {
            let what = format!("a test of `{}`, which a compiler or its headers may define", name.text);
            return Err(unsupported(name.span, &what));
        }
        if matches!(keyword.text, "ifdef" | "ifndef") {
            return Ok(self.macros.contains_key(macro_name(keyword, operands)?.text) == (keyword.text == "ifdef"));
        }
        let truth =
            |token: &Token<'s>, holds| Token { kind: Kind::Number, text: if holds { "1" } else { "0" }, ..*token };
        let mut tests_definition = false;
        let decided = operands.iter().filter_map(|token| match token.kind {
            Kind::Name if token.text == "defined" => {
                tests_definition = true;
                None
            }
            Kind::Name if std::mem::take(&mut tests_definition) => {
                Some(truth(token, self.macros.contains_key(token.text)))
            }
            _ => Some(*token),
        });
        let decided = decided.collect::<Vec<_>>();
        let mut expanded = Vec::new();
        self.expand(&decided, &mut expanded)?;
        expanded.iter_mut().filter(|token| token.kind == Kind::Name).for_each(|token| *token = truth(token, false));
        expanded.push(Token { kind: Kind::End, text: "", ..*keyword });
        Ok(parser::parse_constant(&expanded)? != 0)
    }

    fn expand(&mut self, mut tokens: &[Token<'s>], output: &mut Vec<Token<'s>>) -> Result<(), Diagnostic> {
        while let [first, rest @ ..] = tokens {
            let is_call = rest.first().is_some_and(|next| next.text == "(");
            let definition = self.macros.get(first.text).filter(|definition| {
                (definition.parameters.is_none() || is_call) && !self.expanding.contains(&first.text)
            });
            let Some(definition) = definition.cloned() else {
                output.push(*first);
                tokens = rest;
                continue;
            };
            self.depth += 1;
            let (arguments, used) = match &definition.parameters {
                Some(parameters) => split_arguments(first, rest, parameters)?,
                None => (Vec::new(), 0),
            };
            let span = stretch(first.span, tokens[used].span);
            let replacement = self.substitute(&definition, &arguments, span)?;
            self.expanding.push(first.text);
            self.expand(&replacement, output)?;
            self.expanding.pop();
            self.depth -= 1;
            tokens = &rest[used..];
        }
        Ok(())
    }

    fn substitute(
        &mut self,
        definition: &Macro<'s>,
        arguments: &[&[Token<'s>]],
        span: Span,
    ) -> Result<Vec<Token<'s>>, Diagnostic> {
        if self.depth > MAX_NESTING {
            return Err(Diagnostic::new(span, format!("macros are nested more than {MAX_NESTING} deep")));
        }
        let mut replacement = Vec::new();
        for token in definition.body.iter() {
            let before = replacement.len();
            match definition.parameters.iter().flatten().position(|&parameter| parameter == token.text) {
                Some(index) => self.expand(arguments.get(index).copied().unwrap_or_default(), &mut replacement)?,
                None if matches!(token.text, "#" | "##") => {
                    return Err(unsupported(span, &format!("`{}` in a macro", token.text)));
                }
                None => replacement.push(*token),
            }
            self.expanded_tokens += 1 + replacement.len() - before;
            if self.expanded_tokens > MOST_EXPANDED_TOKENS {
                return Err(Diagnostic::new(span, format!("macros expand to more than {MOST_EXPANDED_TOKENS} tokens")));
            }
        }
        replacement.iter_mut().for_each(|token| token.span = span);
        Ok(replacement)
    }
}

fn macro_name<'s>(keyword: &Token<'s>, operands: &[Token<'s>]) -> Result<Token<'s>, Diagnostic> {
    let name = operands.first().filter(|name| name.kind == Kind::Name).copied();
    name.ok_or_else(|| Diagnostic::new(keyword.span, format!("`#{}` needs a name", keyword.text)))
}

/// The arguments in the parentheses that `tokens` starts with, and how many tokens those take.
fn split_arguments<'t, 's>(
    name: &Token<'s>,
    tokens: &'t [Token<'s>],
    parameters: &[&str],
) -> Result<(Vec<&'t [Token<'s>]>, usize), Diagnostic> {
    let is_variadic = parameters.last() == Some(&"__VA_ARGS__");
    let mut arguments = Vec::new();
    let mut start = 1;
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" => depth += 1,
            ")" if depth > 1 => depth -= 1,
            "," if depth == 1 && !(is_variadic && arguments.len() + 1 == parameters.len()) => {
                arguments.push(&tokens[start..index]);
                start = index + 1;
            }
            ")" => {
                arguments.extend((index > 1 || !parameters.is_empty()).then(|| &tokens[start..index]));
                if arguments.len() == parameters.len() || (is_variadic && arguments.len() + 1 == parameters.len()) {
                    return Ok((arguments, index + 1));
                }
                let message = format!("wrong number of arguments: `{}` takes {}", name.text, parameters.len());
                return Err(Diagnostic::new(name.span, message));
            }
            _ => {}
        }
    }
    Err(Diagnostic::new(name.span, "this macro's arguments have no `)`"))
}
