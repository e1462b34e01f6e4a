//! PlantUML's preprocessor: comments, includes, variables, macros and conditions. It fetches nothing.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{Diagnostic, Files, MAX_SOURCE_BYTES, Sources};

use super::{Line, blocks, is_among, keyword};

/// How deep includes and macros may nest.
const MOST_DEPTH: usize = 32;
/// What a line counts for besides its text, so that empty expansions end too.
const LINE_COST: usize = 16;

#[derive(Default)]
struct Macro {
    /// Each with its default.
    parameters: Vec<(String, String)>,
    body: Vec<String>,
}

/// An `!if` that is open.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    Sought,
    Passed,
}

struct Preprocessor<'a> {
    sources: &'a mut Sources,
    files: Files<'a>,
    warnings: &'a mut Vec<Diagnostic>,
    variables: FxHashMap<String, String>,
    macros: FxHashMap<String, Rc<Macro>>,
    included: FxHashSet<String>,
    /// The bytes that have been gone through.
    work: usize,
    output: Vec<Line>,
}

pub(super) fn expand(
    lines: Vec<Line>,
    sources: &mut Sources,
    files: Files<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Line>, Diagnostic> {
    let mut preprocessor = Preprocessor {
        sources,
        files,
        warnings,
        variables: FxHashMap::default(),
        macros: FxHashMap::default(),
        included: FxHashSet::default(),
        work: 0,
        output: Vec::new(),
    };
    preprocessor.run(without_comments(lines), 0)?;
    Ok(preprocessor.output)
}

/// Also joins a line that ends in a backslash to the next.
fn without_comments(lines: Vec<Line>) -> Vec<Line> {
    let mut kept: Vec<Line> = Vec::new();
    let mut is_in_comment = false;
    for Line { text, span } in lines {
        let mut text = text.as_str();
        if is_in_comment || text.starts_with("/'") {
            let rest = text.split_once("'/").map(|(_, rest)| rest.trim());
            is_in_comment = rest.is_none();
            text = rest.unwrap_or_default();
        }
        if let Some((before, _)) = text.rsplit_once("/'").filter(|_| text.ends_with("'/")) {
            text = before.trim();
        }
        match kept.last_mut() {
            Some(last) if last.text.ends_with('\\') && !last.text.ends_with("\\\\") => {
                last.text.pop();
                last.text += text;
            }
            _ if text.is_empty() || text.starts_with('\'') => {}
            _ => kept.push(Line { text: text.to_owned(), span }),
        }
    }
    kept
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|next| !is_in_name(next)).unwrap_or(text.len()))
}

/// The pieces between the separators that are outside quotes and parentheses.
fn split_outside<'t>(text: &'t str, separator: &str) -> Vec<&'t str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut is_quoted = false;
    for (place, character) in text.char_indices() {
        match character {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted || place < start => {}
            _ if depth == 0 && text[place..].starts_with(separator) => {
                pieces.push(&text[start..place]);
                start = place + separator.len();
            }
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
    }
    pieces.push(&text[start..]);
    pieces
}

/// The items of a list in parentheses at the start of `text`, and what follows it.
fn arguments(text: &str) -> Option<(Vec<&str>, &str)> {
    let inside = text.strip_prefix('(')?;
    let list = split_outside(inside, ")")[0];
    let items = split_outside(list, ",").into_iter().map(str::trim).filter(|_| !list.trim().is_empty());
    Some((items.collect(), inside.get(list.len() + 1..)?))
}

fn unquoted(text: &str) -> &str {
    let text = text.trim();
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}

/// Puts values in the place of names. The result may be cut off past the limit on a source's size.
fn substituted(mut text: &str, values: &FxHashMap<String, String>) -> String {
    let mut result = String::new();
    while let Some(start) = text.find(is_in_name).filter(|_| result.len() <= MAX_SOURCE_BYTES) {
        // A variable may follow a word at once, as it does in `\n$name`.
        let (word, _) = split_name(&text[start..]);
        let word = word.char_indices().skip(1).find(|&(_, next)| next == '$').map_or(word, |(end, _)| &word[..end]);
        result.extend([&text[..start], values.get(word).map_or(word, String::as_str)]);
        text = &text[start + word.len()..];
    }
    result + text
}

/// The path of a file that `includer` names.
fn beside(includer: &str, path: &str) -> String {
    let folder = includer.rfind(['/', '\\']).filter(|_| !path.starts_with('/')).map_or("", |end| &includer[..=end]);
    format!("{folder}{}", path.trim_start_matches("./"))
}

impl Preprocessor<'_> {
    fn run(&mut self, lines: Vec<Line>, depth: usize) -> Result<(), Diagnostic> {
        let mut branches = Vec::new();
        let mut lines = lines.into_iter();
        while let Some(line) = lines.next() {
            self.work += line.text.len() + LINE_COST;
            if depth > MOST_DEPTH || self.work > 4 * MAX_SOURCE_BYTES {
                return Err(Diagnostic::new(
                    line.span,
                    "includes and macros nest too deep here, or make too much text",
                ));
            }
            let is_active = branches.last().is_none_or(|&branch| branch == Branch::Taken);
            let Some(directive) = line.text.strip_prefix('!') else {
                if is_active {
                    self.emit(&line, depth)?;
                }
                continue;
            };
            let (word, rest) = keyword(directive);
            let holds = || self.holds(&word, rest).ok_or_else(|| unsupported(&line, "this condition"));
            let branch = |holds| if holds { Branch::Taken } else { Branch::Sought };
            match (word.as_str(), branches.last_mut()) {
                ("if" | "ifdef" | "ifndef", _) => {
                    branches.push(if is_active { branch(holds()?) } else { Branch::Passed })
                }
                ("else" | "elseif" | "endif", None) => return Err(Diagnostic::new(line.span, "this has no `!if`")),
                ("endif", _) => drop(branches.pop()),
                ("else" | "elseif", Some(last @ Branch::Sought)) => *last = branch(holds()?),
                ("else" | "elseif", Some(last)) => *last = Branch::Passed,
                _ if is_active => self.obey(&line, &mut lines, depth)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn emit(&mut self, line: &Line, depth: usize) -> Result<(), Diagnostic> {
        let text = substituted(&line.text, &self.variables);
        self.work += text.len();
        let (name, rest) = split_name(&text);
        let call = arguments(rest).or(rest.is_empty().then_some((Vec::new(), "")));
        let Some((called, (given, rest))) = self.macros.get(name).cloned().zip(call) else {
            self.output.push(Line { text, span: line.span });
            return Ok(());
        };
        let mut values: FxHashMap<String, String> = called.parameters.iter().cloned().collect();
        for (argument, (parameter, _)) in given.into_iter().zip(&called.parameters) {
            let by_name = argument.split_once('=').filter(|(name, _)| values.contains_key(name.trim()));
            let (parameter, argument) = by_name.unwrap_or((parameter, argument));
            values.insert(parameter.trim().to_owned(), unquoted(argument).to_owned());
        }
        let mut body = Vec::new();
        for text in called.body.iter().map(|text| substituted(text, &values)) {
            self.work += text.len();
            body.push(Line { text, span: line.span });
            if self.work > 4 * MAX_SOURCE_BYTES {
                break;
            }
        }
        body.last_mut().into_iter().for_each(|last| last.text += rest);
        self.run(body, depth + 1)
    }

    fn obey(&mut self, line: &Line, lines: &mut impl Iterator<Item = Line>, depth: usize) -> Result<(), Diagnostic> {
        let directive = line.text[1..].trim_start();
        let (word, rest) = keyword(directive);
        let (word, rest) = if is_among("unquoted final", &word) { keyword(rest) } else { (word, rest) };
        let (name, after_name) = split_name(rest);
        match word.as_str() {
            "include" | "include_once" | "include_many" | "includesub" | "includeurl" | "import" => {
                return self.include(line, &word, &substituted(rest, &self.variables), depth);
            }
            "define" if !after_name.starts_with('(') => {
                self.assign(name, substituted(after_name.trim(), &self.variables))
            }
            "define" | "definelong" | "procedure" | "function" => {
                let (parameters, rest) = arguments(after_name).unwrap_or_default();
                let parameters = parameters.into_iter().map(|parameter| {
                    let (name, default) = parameter.split_once('=').unwrap_or((parameter, ""));
                    (name.trim().to_owned(), unquoted(default).to_owned())
                });
                let is_end = |text: &String| text.replace(' ', "") == format!("!end{word}");
                let body = match rest.trim() {
                    "" if word != "define" => lines.map(|line| line.text).take_while(|text| !is_end(text)).collect(),
                    rest => vec![rest.to_owned()],
                };
                self.macros.insert(name.to_owned(), Rc::new(Macro { parameters: parameters.collect(), body }));
            }
            "undef" => drop(self.variables.remove(name)),
            "pragma" | "theme" | "log" | "assert" | "startsub" | "endsub" | "option" => {}
            _ => {
                let assignment = if is_among("global local", &word) { rest } else { directive };
                let (name, rest) = split_name(assignment);
                let Some((operator @ ("" | "?"), value)) = rest.trim_start().split_once('=') else {
                    return Err(unsupported(line, &format!("`!{word}`")));
                };
                if operator.is_empty() || !self.variables.contains_key(name) {
                    self.assign(name, self.value(value));
                }
            }
        }
        Ok(())
    }

    fn assign(&mut self, name: &str, value: String) {
        self.work += value.len();
        self.variables.insert(name.to_owned(), value);
    }

    /// Of texts and variables, joined by `+`.
    fn value(&self, expression: &str) -> String {
        let mut value = String::new();
        for term in split_outside(expression, "+").into_iter().map(str::trim) {
            value += match term {
                _ if value.len() > MAX_SOURCE_BYTES => break,
                "%true()" => "1",
                "%false()" => "0",
                _ => self.variables.get(term).map_or(unquoted(term), String::as_str),
            };
        }
        value
    }

    /// `None` if the condition is beyond this reader.
    fn holds(&self, directive: &str, condition: &str) -> Option<bool> {
        match directive {
            "else" => Some(true),
            "ifdef" | "ifndef" => Some(self.is_defined(condition)? == (directive == "ifdef")),
            _ => self.evaluate(condition, 0),
        }
    }

    fn is_defined(&self, name: &str) -> Option<bool> {
        name.chars().all(is_in_name).then(|| self.variables.contains_key(name) || self.macros.contains_key(name))
    }

    fn evaluate(&self, condition: &str, depth: usize) -> Option<bool> {
        let condition = condition.trim();
        if depth > MOST_DEPTH {
            return None;
        }
        for operator in ["||", "&&", "==", "!="] {
            let operands = split_outside(condition, operator);
            let truths =
                || operands.iter().map(|operand| self.evaluate(operand, depth + 1)).collect::<Option<Vec<_>>>();
            match (operator, &operands[..]) {
                (_, [_]) => {}
                ("||", _) => return Some(truths()?.contains(&true)),
                ("&&", _) => return Some(!truths()?.contains(&false)),
                (_, [left, right]) => return Some((self.operand(left)? == self.operand(right)?) == (operator == "==")),
                _ => return None,
            }
        }
        let (function, call) = condition.split_at(condition.find('(').unwrap_or(0));
        match (function, arguments(call)) {
            ("", Some((inner, ""))) => self.evaluate(inner.first()?, depth + 1),
            ("%not", Some((inner, ""))) => Some(!self.evaluate(inner.first()?, depth + 1)?),
            ("%variable_exists", Some((inner, ""))) => self.is_defined(unquoted(inner.first()?)),
            _ => Some(!["", "0", "false"].contains(&self.operand(condition)?.as_str())),
        }
    }

    fn operand(&self, text: &str) -> Option<String> {
        let text = text.trim();
        let is_simple = text.chars().all(is_in_name) || unquoted(text) != text || is_among("%true() %false()", text);
        is_simple.then(|| self.value(text))
    }

    fn include(&mut self, line: &Line, directive: &str, target: &str, depth: usize) -> Result<(), Diagnostic> {
        if target.starts_with('<') || target.contains("://") || directive == "import" {
            self.warnings.push(Diagnostic::new(line.span, format!("`{target}` is no local file, and was not read")));
            return Ok(());
        }
        let (path, part) = unquoted(target).split_once('!').unwrap_or((unquoted(target), ""));
        let path = beside(&self.sources[line.span.file].name, path);
        if !self.included.insert(format!("{path}!{part}")) && !is_among("include_many includesub", directive) {
            return Ok(());
        }
        let fault = |cause: &str| Diagnostic::new(line.span, format!("`{path}` cannot be included: {cause}"));
        let text = (self.files)(&path).ok_or_else(|| fault("there is no such file"))?.map_err(|cause| fault(&cause))?;
        self.work += text.len();
        let file = self.sources.add(path.as_str(), text);
        let text = &self.sources[file].text;
        let mut blocks = blocks::find(file, text);
        let chosen = match part.parse::<usize>() {
            _ if directive == "includesub" => {
                Some(sub_part(blocks::lines(file, text), part)).filter(|own| !own.is_empty())
            }
            _ if blocks.is_empty() => Some(blocks::lines(file, text).collect()),
            Ok(number) => blocks.into_iter().nth(number).map(|block| block.lines),
            Err(_) => {
                blocks
                    .retain(|block| part.is_empty() || self.sources.text(block.start).contains(&format!("id={part})")));
                blocks.into_iter().next().map(|block| block.lines)
            }
        };
        self.run(without_comments(chosen.ok_or_else(|| fault(&format!("it has no part `{part}`")))?), depth + 1)
    }
}

/// The lines between each `!startsub NAME` and its `!endsub`.
fn sub_part(lines: impl Iterator<Item = Line>, name: &str) -> Vec<Line> {
    let mut is_inside = false;
    let is_kept = |line: &Line| {
        is_inside |= line.text.strip_prefix("!startsub").is_some_and(|own| own.trim() == name);
        is_inside &= line.text != "!endsub";
        is_inside
    };
    lines.filter(is_kept).collect()
}

fn unsupported(line: &Line, what: &str) -> Diagnostic {
    let fault = Diagnostic::new(line.span, format!("{what} is beyond what is read of PlantUML's preprocessor"));
    fault.with_help("`plantuml -preproc` writes the diagram out in full")
}
