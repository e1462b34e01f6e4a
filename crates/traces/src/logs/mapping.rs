//! The mapping file, in TOML: how lines become events, and how those are to be checked.

use regex_lite::Regex;
use smallscope_core::{Diagnostic, FileId, Sources, Span};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::time;

const KEYS: [&str; 12] = [
    "line",
    "fields",
    "event",
    "roles",
    "deadline",
    "by",
    "clock",
    "whole",
    "ignore_unknown",
    "unlogged",
    "time_unit",
    "order",
];
const SPECIAL: [char; 14] = ['\\', '.', '+', '*', '?', '(', ')', '|', '[', ']', '{', '}', '^', '$'];

/// How logs are read. The default takes each row's columns as they are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mapping {
    /// The names of the lifeline, direction and message columns.
    pub columns: [String; 3],
    /// The field whose values tell sessions apart.
    pub by: Option<String>,
    /// Each lifeline has a clock of its own, whichever file it is in.
    pub has_own_clocks: bool,
    pub is_whole: bool,
    pub ignores_unknown: bool,
    pub(crate) unlogged: Vec<Written>,
    pub(crate) roles: Vec<(Written, Pattern)>,
    pub(crate) deadlines: Vec<Deadline>,
    /// The start of its file, if it has one.
    pub(crate) origin: Option<Span>,
    pub(super) line: Option<Pattern>,
    pub(super) fields: Vec<(String, Template)>,
    pub(super) rules: Vec<Rule>,
    /// The seconds in a time of 1.
    pub(super) time_unit: f64,
    pub(super) orders_by_time: bool,
}

/// A text, and where it stands unless an option gave it.
#[derive(Clone, Debug)]
pub(crate) struct Written {
    pub text: String,
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub(crate) struct Deadline {
    pub from: Written,
    pub to: Written,
    pub seconds: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub(super) regex: Regex,
    /// Text that every match has. Looking for it is far quicker than matching.
    literal: String,
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub span: Span,
    pub pattern: Option<Pattern>,
    pub conditions: Vec<(String, Pattern)>,
    pub fields: Vec<(String, Template)>,
    pub skips: bool,
}

/// Texts and the names of fields in turn, beginning and ending with a text.
pub(super) type Template = Vec<String>;

impl Default for Mapping {
    fn default() -> Self {
        Self {
            columns: ["lifeline", "direction", "message"].map(str::to_owned),
            by: None,
            has_own_clocks: false,
            is_whole: false,
            ignores_unknown: false,
            unlogged: Vec::new(),
            roles: Vec::new(),
            deadlines: Vec::new(),
            origin: None,
            line: None,
            fields: Vec::new(),
            rules: Vec::new(),
            time_unit: 1.0,
            orders_by_time: false,
        }
    }
}

impl Mapping {
    /// Says that a participant keeps no log, so that no class needs its events.
    pub fn add_unlogged(&mut self, participant: &str) {
        self.unlogged.push(Written { text: participant.to_owned(), span: None });
    }
}

impl Pattern {
    pub(super) fn may_match(&self, text: &str) -> bool {
        text.contains(&self.literal)
    }

    pub(crate) fn is_match(&self, text: &str) -> bool {
        self.may_match(text) && self.regex.is_match(text)
    }
}

/// The plain text that a pattern starts with.
fn leading_literal(pattern: &str) -> &str {
    let pattern = pattern.trim_start_matches('^');
    let (literal, rest) = pattern.split_at(pattern.find(SPECIAL).unwrap_or(pattern.len()));
    let mut characters = literal.chars();
    if rest.starts_with(['?', '*', '{']) {
        characters.next_back();
    }
    if pattern.contains('|') { "" } else { characters.as_str() }
}

type Value<'a> = Spanned<DeValue<'a>>;

struct Reader {
    file: FileId,
    /// The length of a byte-order mark.
    skipped: usize,
}

pub fn read_mapping(sources: &Sources, file: FileId) -> Result<Mapping, Diagnostic> {
    let source = &sources[file].text;
    let text = source.trim_start_matches('\u{feff}');
    let reader = Reader { file, skipped: source.len() - text.len() };
    let document = DeTable::parse(text).map_err(|error| {
        let fault = Diagnostic::new(reader.span(error.span().unwrap_or(0..0)), error.message().trim());
        fault.with_help("a mapping is TOML; a pattern goes in single quotes, which keep its backslashes")
    })?;
    let mut mapping = Mapping { origin: Some(Span::new(file, 0..0)), ..Mapping::default() };
    for (key, value) in document.get_ref() {
        match key.get_ref().as_ref() {
            "line" => mapping.line = Some(reader.pattern(value, false)?),
            "fields" => {
                for (name, value) in reader.members(value)? {
                    mapping.fields.extend(reader.fields(&name, value)?);
                }
            }
            "event" => mapping.rules = reader.list(value, Reader::rule)?,
            "deadline" => mapping.deadlines = reader.list(value, Reader::deadline)?,
            "unlogged" => mapping.unlogged = reader.list(value, Reader::written)?,
            "roles" => {
                for (text, value) in reader.members(value)? {
                    let role = Written { text, span: Some(reader.span(value.span())) };
                    mapping.roles.push((role, reader.pattern(value, true)?));
                }
            }
            "by" => mapping.by = Some(reader.text(value)?.to_owned()),
            "clock" => mapping.has_own_clocks = reader.is_second(value, ["file", "lifeline"])?,
            "order" => mapping.orders_by_time = reader.is_second(value, ["rows", "time"])?,
            "whole" => mapping.is_whole = reader.switch(value)?,
            "ignore_unknown" => mapping.ignores_unknown = reader.switch(value)?,
            "time_unit" => {
                let unit = time::unit(reader.text(value)?);
                mapping.time_unit = unit.ok_or_else(|| reader.expected(value, "`s`, `ms`, `us` or `ns`"))?;
            }
            other => {
                let fault = Diagnostic::new(reader.span(key.span()), format!("a mapping has no key `{other}`"));
                return Err(fault.with_help(format!("the keys are {}", KEYS.join(", "))).suggesting(other, KEYS));
            }
        }
    }
    Ok(mapping)
}

impl Reader {
    fn span(&self, range: std::ops::Range<usize>) -> Span {
        Span::new(self.file, range.start + self.skipped..range.end + self.skipped)
    }

    fn expected(&self, value: &Value<'_>, what: &str) -> Diagnostic {
        Diagnostic::new(self.span(value.span()), format!("expected {what}"))
    }

    fn text<'v>(&self, value: &'v Value<'_>) -> Result<&'v str, Diagnostic> {
        value.get_ref().as_str().ok_or_else(|| self.expected(value, "a text in quotes"))
    }

    fn written(&self, value: &Value<'_>) -> Result<Written, Diagnostic> {
        Ok(Written { text: self.text(value)?.to_owned(), span: Some(self.span(value.span())) })
    }

    fn switch(&self, value: &Value<'_>) -> Result<bool, Diagnostic> {
        value.get_ref().as_bool().ok_or_else(|| self.expected(value, "`true` or `false`"))
    }

    fn is_second(&self, value: &Value<'_>, [first, second]: [&str; 2]) -> Result<bool, Diagnostic> {
        let text = self.text(value)?;
        if text == first || text == second {
            Ok(text == second)
        } else {
            Err(self.expected(value, &format!("`{first}` or `{second}`")))
        }
    }

    /// One item stands for a list of it.
    fn list<T>(
        &self,
        value: &Value<'_>,
        read: fn(&Self, &Value<'_>) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        match value.get_ref().as_array() {
            Some(items) => items.iter().map(|item| read(self, item)).collect(),
            None => Ok(vec![read(self, value)?]),
        }
    }

    /// Those of inner tables have dots in their names.
    fn members<'v, 'a>(&self, value: &'v Value<'a>) -> Result<Vec<(String, &'v Value<'a>)>, Diagnostic> {
        let mut members = Vec::new();
        for (key, inner) in value.get_ref().as_table().ok_or_else(|| self.expected(value, "a table"))? {
            let key = key.get_ref();
            if inner.get_ref().is_table() {
                members.extend(self.members(inner)?.into_iter().map(|(name, own)| (format!("{key}.{name}"), own)));
            } else {
                members.push((key.to_string(), inner));
            }
        }
        Ok(members)
    }

    fn pattern(&self, value: &Value<'_>, is_whole: bool) -> Result<Pattern, Diagnostic> {
        let text = self.text(value)?;
        let fault = |error| Diagnostic::new(self.span(value.span()), format!("this is no regular expression: {error}"));
        let regex = Regex::new(text).map_err(fault)?;
        let regex = if is_whole { Regex::new(&format!("^(?:{text})$")).map_err(fault)? } else { regex };
        Ok(Pattern { regex, literal: leading_literal(text).to_owned() })
    }

    /// `send` and `receive` each set two fields.
    fn fields(&self, name: &str, value: &Value<'_>) -> Result<Vec<(String, Template)>, Diagnostic> {
        if ["unlogged", "whole", "ignore_unknown", "time_unit", "clock", "by"].contains(&name) {
            let fault = Diagnostic::new(self.span(value.span()), format!("`{name}` has no meaning inside a table"));
            return Err(fault.with_help("move it above the first `[...]` of the file"));
        }
        let mut pieces = self.text(value)?.split('{');
        let mut template = Vec::from_iter(pieces.next().map(str::to_owned));
        for piece in pieces {
            let (field, text) = piece.split_once('}').ok_or_else(|| self.expected(value, "a `}` after each `{`"))?;
            template.extend([field.trim().to_owned(), text.to_owned()]);
        }
        Ok(match name {
            "send" | "receive" => {
                vec![("direction".to_owned(), vec![name.to_owned()]), ("message".to_owned(), template)]
            }
            _ => vec![(name.to_owned(), template)],
        })
    }

    fn rule(&self, table: &Value<'_>) -> Result<Rule, Diagnostic> {
        let span = self.span(table.span());
        let mut rule = Rule { span, pattern: None, conditions: Vec::new(), fields: Vec::new(), skips: false };
        for (name, value) in self.members(table)? {
            match (name.as_str(), name.strip_prefix("when.")) {
                ("match", _) => rule.pattern = Some(self.pattern(value, false)?),
                ("skip", _) => rule.skips = self.switch(value)?,
                ("when", _) => return Err(self.expected(value, "a field and a pattern, as in `when.level = \"info\"`")),
                (_, Some(field)) => rule.conditions.push((field.to_owned(), self.pattern(value, true)?)),
                _ => rule.fields.extend(self.fields(&name, value)?),
            }
        }
        Ok(rule)
    }

    fn deadline(&self, table: &Value<'_>) -> Result<Deadline, Diagnostic> {
        let members = self.members(table)?;
        let member = |name: &str| {
            let found = members.iter().find(|(own, _)| own == name && members.len() == 3);
            found
                .map(|&(_, value)| value)
                .ok_or_else(|| self.expected(table, "the three keys `from`, `to` and `within`"))
        };
        let within = member("within")?;
        let seconds =
            time::duration(self.text(within)?).ok_or_else(|| self.expected(within, "a duration, such as `250ms`"))?;
        Ok(Deadline { from: self.written(member("from")?)?, to: self.written(member("to")?)?, seconds })
    }
}
