//! Macros, after C11 6.10.3. A replacement goes back in front of the input, so that it can take its arguments from
//! there.

use std::rc::Rc;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, FileId, MAX_NESTING, Source, Span};

use super::lexer::{Kind, Token, tokens};
use super::program::{line_at, line_starts};
use super::{stretch, system};

const MOST_TOKENS: usize = 2_000_000;
/// A token that `#` or `##` makes counts as one more for each so many bytes.
const BYTES_PER_TOKEN: usize = 16;

struct Macro<'s> {
    parameters: Option<Vec<&'s str>>,
    is_variadic: bool,
    body: Vec<Token<'s>>,
}

pub(super) struct Macros<'s> {
    arena: &'s Bump,
    definitions: FxHashMap<&'s str, Rc<Macro<'s>>>,
    /// The name and the line starts of each file.
    files: FxHashMap<FileId, (String, Vec<u32>)>,
    /// The macros being expanded, each with how much of its input is left when it ends.
    open: Vec<(&'s str, usize)>,
    depth: usize,
    counter: u32,
    spent: usize,
}

/// Tokens in reverse order.
struct Input<'s> {
    tokens: Vec<Token<'s>>,
    /// How many macros were open before.
    outer: usize,
}

impl<'s> Macros<'s> {
    pub fn new(arena: &'s Bump) -> Self {
        let definitions = FxHashMap::default();
        Self { arena, definitions, files: FxHashMap::default(), open: Vec::new(), depth: 0, counter: 0, spent: 0 }
    }

    pub fn learn_file(&mut self, file: FileId, source: &Source) {
        self.files.insert(file, (source.name.clone(), line_starts(&source.text)));
    }

    pub fn defines(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    pub fn forget(&mut self, name: &str) {
        self.definitions.remove(name);
    }

    pub fn spend(&mut self, tokens: usize, span: Span) -> Result<(), Diagnostic> {
        self.spent += tokens;
        if self.spent > MOST_TOKENS {
            return Err(Diagnostic::new(span, format!("macros expand to more than {MOST_TOKENS} tokens")));
        }
        Ok(())
    }

    pub fn define(&mut self, keyword: &Token<'s>, operands: &[Token<'s>]) -> Result<(), Diagnostic> {
        let name = macro_name(keyword, operands)?;
        let mut body = &operands[1..];
        let mut parameters = None;
        let mut is_variadic = false;
        if body.first().is_some_and(|open| open.text == "(" && !open.follows_space) {
            let close = body.iter().position(|token| token.text == ")");
            let close = close.ok_or_else(|| Diagnostic::new(name.span, "this macro's parameters have no `)`"))?;
            is_variadic = body[close - 1].text == "...";
            let names = body[1..close].split(|token| token.text == ",").filter_map(<[_]>::first);
            parameters = Some(names.map(|name| if name.text == "..." { "__VA_ARGS__" } else { name.text }).collect());
            body = &body[close + 1..];
        }
        if let Some(paste) = [body.first(), body.last()].into_iter().flatten().find(|token| token.text == "##") {
            return Err(Diagnostic::new(paste.span, "`##` needs a token on either side"));
        }
        self.definitions.insert(name.text, Rc::new(Macro { parameters, is_variadic, body: body.to_vec() }));
        Ok(())
    }

    pub fn expand(&mut self, mut tokens: Vec<Token<'s>>) -> Result<Vec<Token<'s>>, Diagnostic> {
        let mut output = Vec::with_capacity(tokens.len());
        tokens.reverse();
        let mut input = Input { tokens, outer: self.open.len() };
        while let Some(token) = self.next(&mut input) {
            let is_call = input.tokens.last().is_some_and(|next| next.text == "(");
            let definition = (token.kind == Kind::Name && token.may_expand).then(|| self.definitions.get(token.text));
            let Some(definition) = definition.flatten().filter(|found| found.parameters.is_none() || is_call) else {
                output.push(token);
                continue;
            };
            let definition = Rc::clone(definition);
            let (arguments, last) = self.arguments(&token, &definition, &mut input)?;
            let span = stretch(token.span, last);
            if self.depth + self.open.len() > MAX_NESTING {
                return Err(Diagnostic::new(span, format!("macros are nested more than {MAX_NESTING} deep")));
            }
            self.depth += 1;
            let mut replacement = match self.built_in(&token, &arguments)? {
                Some(replacement) => replacement,
                None => self.substitute(&definition, &definition.body, &arguments, span)?,
            };
            self.depth -= 1;
            if let Some(first) = replacement.first_mut() {
                first.follows_space = token.follows_space;
            }
            self.open.push((token.text, input.tokens.len()));
            input.tokens.extend(replacement.iter().rev().map(|made| Token { span, starts_line: false, ..*made }));
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Input<'s>) -> Option<Token<'s>> {
        while self.open[input.outer..].last().is_some_and(|&(_, left)| input.tokens.len() <= left) {
            self.open.pop();
        }
        let mut token = input.tokens.pop()?;
        token.may_expand &= token.kind != Kind::Name || self.open.iter().all(|&(name, _)| name != token.text);
        Some(token)
    }

    /// One for each parameter, and the span of the last token that is taken.
    fn arguments(
        &mut self,
        name: &Token<'s>,
        definition: &Macro<'s>,
        input: &mut Input<'s>,
    ) -> Result<(Vec<Vec<Token<'s>>>, Span), Diagnostic> {
        let Some(count) = definition.parameters.as_ref().map(Vec::len) else { return Ok((Vec::new(), name.span)) };
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut depth = 0;
        self.next(input);
        while let Some(token) = self.next(input) {
            match token.text {
                "," if depth == 0 && !(definition.is_variadic && arguments.len() + 1 == count) => {
                    arguments.push(std::mem::take(&mut current));
                }
                ")" if depth == 0 => {
                    if count > 0 || !current.is_empty() {
                        arguments.push(current);
                    }
                    if definition.is_variadic && arguments.len() + 1 == count {
                        arguments.push(Vec::new());
                    }
                    if arguments.len() != count {
                        let message = format!("wrong number of arguments: `{}` takes {count}", name.text);
                        return Err(Diagnostic::new(name.span, message));
                    }
                    self.spend(arguments.iter().map(Vec::len).sum(), name.span)?;
                    return Ok((arguments, token.span));
                }
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    current.push(token);
                }
            }
        }
        Err(Diagnostic::new(name.span, "this macro's arguments have no `)`"))
    }

    fn built_in(
        &mut self,
        name: &Token<'s>,
        arguments: &[Vec<Token<'s>>],
    ) -> Result<Option<Vec<Token<'s>>>, Diagnostic> {
        let (kind, text) = match name.text {
            "__LINE__" => (Kind::Number, line_at(&self.files[&name.span.file].1, name.span.start).to_string()),
            "__FILE__" => (Kind::Text, format!("\"{}\"", escaped(&self.files[&name.span.file].0))),
            "__COUNTER__" => {
                self.counter += 1;
                (Kind::Number, (self.counter - 1).to_string())
            }
            "_Pragma" => {
                let text = arguments.iter().flatten().next().map_or("", |first| first.text);
                let mut words = text.split(|next: char| !next.is_alphanumeric() && next != '_');
                system::check_pragma(words.find(|word| !word.is_empty()).unwrap_or_default(), name.span)?;
                return Ok(Some(Vec::new()));
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![Token { kind, text: self.arena.alloc_str(&text), ..*name }]))
    }

    fn substitute(
        &mut self,
        definition: &Macro<'s>,
        mut body: &[Token<'s>],
        arguments: &[Vec<Token<'s>>],
        span: Span,
    ) -> Result<Vec<Token<'s>>, Diagnostic> {
        let position = |token: &Token<'s>| definition.parameters.iter().flatten().position(|&name| name == token.text);
        let mut expanded: Vec<Option<Vec<Token<'s>>>> = vec![None; arguments.len()];
        let mut replacement: Vec<Token<'s>> = Vec::new();
        let mut pastes = false;
        // Whether the left operand of a `##` is an empty argument.
        let mut is_blank = true;
        while let [token, rest @ ..] = body {
            body = rest;
            let mut piece = match (token.text, position(token), rest.first().and_then(position)) {
                ("##", ..) => {
                    pastes = true;
                    continue;
                }
                ("#", _, Some(index)) => {
                    body = &rest[1..];
                    vec![self.made(&stringified(&arguments[index]), span)?]
                }
                ("__VA_OPT__", ..) if definition.is_variadic && !rest.is_empty() => {
                    let close = closing(rest).ok_or_else(|| Diagnostic::new(span, "`__VA_OPT__` has no `(…)`"))?;
                    body = &rest[close + 1..];
                    let inside = if arguments[arguments.len() - 1].is_empty() { &[] } else { &rest[1..close] };
                    if inside.iter().any(|inner| inner.text == token.text) {
                        return Err(Diagnostic::new(span, "`__VA_OPT__` cannot be nested"));
                    }
                    self.substitute(definition, inside, arguments, span)?
                }
                (_, Some(index), _) if pastes || rest.first().is_some_and(|next| next.text == "##") => {
                    // gcc's `, ## __VA_ARGS__` drops the comma if there are no arguments.
                    let is_last = definition.is_variadic && index + 1 == arguments.len();
                    if pastes && is_last && replacement.last().is_some_and(|last| last.text == ",") {
                        pastes = false;
                        replacement.truncate(replacement.len() - usize::from(arguments[index].is_empty()));
                    }
                    arguments[index].clone()
                }
                (_, Some(index), _) => match &expanded[index] {
                    Some(known) => known.clone(),
                    None => expanded[index].insert(self.expand(arguments[index].clone())?).clone(),
                },
                _ => vec![*token],
            };
            self.spend(1 + piece.len(), span)?;
            if let Some(first) = piece.first_mut() {
                first.follows_space = token.follows_space;
                if let Some(left) = replacement.pop_if(|_| pastes && !is_blank) {
                    let joined = self.made(&format!("{}{}", left.text, first.text), span)?;
                    *first = Token { follows_space: left.follows_space, ..joined };
                }
            }
            is_blank = piece.is_empty() && (is_blank || !pastes);
            pastes = false;
            replacement.append(&mut piece);
        }
        Ok(replacement)
    }

    fn made(&mut self, text: &str, span: Span) -> Result<Token<'s>, Diagnostic> {
        self.spend(text.len() / BYTES_PER_TOKEN, span)?;
        match tokens(span.file, self.arena.alloc_str(text))[..] {
            [token, _] => Ok(token),
            _ => Err(Diagnostic::new(span, format!("this macro makes `{text}`, which is not one token"))),
        }
    }
}

pub(super) fn macro_name<'s>(keyword: &Token<'s>, operands: &[Token<'s>]) -> Result<Token<'s>, Diagnostic> {
    let name = operands.first().filter(|name| name.kind == Kind::Name).copied();
    name.ok_or_else(|| Diagnostic::new(keyword.span, format!("`#{}` needs a name", keyword.text)))
}

/// Where the parenthesis closes that `tokens` begins with.
fn closing(tokens: &[Token<'_>]) -> Option<usize> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth == 0
    });
    close.filter(|&close| close > 0)
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

fn stringified(tokens: &[Token<'_>]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space && !text.is_empty() {
            text.push(' ');
        }
        match token.kind {
            Kind::Text | Kind::Character => text += &escaped(token.text),
            _ => text += token.text,
        }
    }
    format!("\"{text}\"")
}
