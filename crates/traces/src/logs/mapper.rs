//! Makes the fields of an event from those of a row.

use std::borrow::Cow;

use smallscope_core::{FileId, Sources};
use smallvec::SmallVec;

use super::json::same_name;
use super::mapping::{Pattern, Rule, Template};
use super::records::is_export;
use super::{LogFormat, Mapping, Row};

pub(super) const EMISSIONS: [&str; 8] = ["!", "send", "sent", "emit", "emission", "out", "tx", "snd"];
pub(super) const RECEPTIONS: [&str; 8] = ["?", "receive", "received", "recv", "reception", "in", "rx", "rcv"];

/// Whether a word says that a message was sent, or else received.
pub(crate) fn direction_of(word: &str) -> Option<bool> {
    let is_among = |words: [&str; 8]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    if is_among(EMISSIONS) { Some(true) } else { is_among(RECEPTIONS).then_some(false) }
}

/// The places of an event's fields. The parameters follow these.
#[derive(Clone, Copy)]
pub(crate) enum Output {
    Lifeline,
    Direction,
    Message,
    /// Neighbouring rows with the same value are one event.
    Simultaneous,
    Peer,
    Session,
    Time,
    FirstParameter,
}

#[expect(clippy::large_enum_variant, reason = "a box would be an allocation for each row")]
pub(crate) enum Mapped<'a> {
    Event(SmallVec<[Cow<'a, str>; 9]>),
    Skipped,
    Unmatched,
}

#[derive(Clone)]
enum Fragment<'m> {
    Text(&'m str),
    /// By its place among the row's values.
    Field(usize),
}

/// A pattern, and the field that each of its named groups sets.
#[derive(Clone)]
struct Matcher {
    pattern: Pattern,
    /// The field to match, or else the row's text.
    subject: Option<usize>,
    groups: Vec<(usize, usize)>,
}

#[derive(Clone)]
struct Recipe<'m> {
    matchers: Vec<Matcher>,
    /// Absent if the row is skipped.
    outputs: Option<Vec<Vec<Fragment<'m>>>>,
}

/// Each thread should have a clone, as those that share a pattern wait for each other.
#[derive(Clone)]
pub(crate) struct Mapper<'m> {
    mapping: &'m Mapping,
    /// Those that are read of a row. The first three are the lifeline, the direction and the message.
    pub fields: Vec<String>,
    /// Those of them that the mapping names.
    pub(super) named: Vec<usize>,
    /// The field that tells sessions apart.
    pub by: Option<&'m str>,
    line: Option<Matcher>,
    recipes: Vec<Recipe<'m>>,
}

/// What the rows so far have made use of.
pub(crate) struct Usage {
    pub(super) rules: Vec<bool>,
    pub(super) fields: Vec<bool>,
}

impl Usage {
    pub(super) fn add(&mut self, other: &Self) {
        let own = self.rules.iter_mut().chain(&mut self.fields);
        own.zip(other.rules.iter().chain(&other.fields)).for_each(|(own, other)| *own |= other);
    }
}

impl<'m> Mapper<'m> {
    pub fn new(mapping: &'m Mapping, sources: &Sources, files: &[(FileId, LogFormat)], parameters: &[&str]) -> Self {
        let has_spans = files.iter().any(|&file| is_export(sources, file));
        let by = mapping.by.as_deref().or(has_spans.then_some("trace")).filter(|by| !by.is_empty());
        let fields = mapping.columns.to_vec();
        let mut mapper = Self { mapping, fields, named: Vec::new(), by, line: None, recipes: Vec::new() };
        // Without a mapping, a column that is called `peer` may well hold addresses.
        let peer = (has_spans || mapper.is_mapped()).then_some("peer");
        let time = (mapping.orders_by_time || !mapping.deadlines.is_empty()).then_some("time");
        let usual = ["lifeline", "direction", "message", "simultaneous"].map(Some).into_iter().chain([peer, by, time]);
        let outputs: Vec<Option<&str>> = usual.chain(parameters.iter().copied().map(Some)).collect();
        mapper.line = mapping.line.as_ref().map(|pattern| mapper.matcher(pattern, None));
        mapper.recipes = mapping.rules.iter().map(|rule| mapper.recipe(rule, &outputs)).collect();
        if mapping.rules.iter().all(|rule| rule.skips) {
            let outputs = Some(mapper.outputs(&[], &outputs));
            mapper.recipes.push(Recipe { matchers: Vec::new(), outputs });
        }
        mapper
    }

    pub fn is_mapped(&self) -> bool {
        self.mapping.origin.is_some()
    }

    pub(super) fn has_line_pattern(&self) -> bool {
        self.line.is_some()
    }

    pub(super) fn has_patterns(&self) -> bool {
        self.has_line_pattern() || self.mapping.rules.iter().any(|rule| rule.pattern.is_some())
    }

    pub fn usage(&self) -> Usage {
        Usage { rules: vec![false; self.recipes.len()], fields: vec![false; self.fields.len()] }
    }

    fn slot(&mut self, name: &str) -> usize {
        self.fields.iter().position(|known| same_name(known, name)).unwrap_or_else(|| {
            self.fields.push(name.to_owned());
            self.fields.len() - 1
        })
    }

    fn named_slot(&mut self, name: &str) -> usize {
        let slot = self.slot(name);
        if !self.named.contains(&slot) {
            self.named.push(slot);
        }
        slot
    }

    fn matcher(&mut self, pattern: &Pattern, subject: Option<&str>) -> Matcher {
        let names = pattern.regex.capture_names().enumerate();
        let groups = names.filter_map(|(group, name)| Some((group, self.slot(name?)))).collect();
        Matcher { pattern: pattern.clone(), subject: subject.map(|name| self.named_slot(name)), groups }
    }

    fn recipe(&mut self, rule: &'m Rule, outputs: &[Option<&str>]) -> Recipe<'m> {
        let conditions = rule.conditions.iter().map(|(field, pattern)| (pattern, Some(field.as_str())));
        let patterns = rule.pattern.iter().map(|pattern| (pattern, None)).chain(conditions);
        let matchers = patterns.map(|(pattern, subject)| self.matcher(pattern, subject)).collect();
        Recipe { matchers, outputs: (!rule.skips).then(|| self.outputs(&rule.fields, outputs)) }
    }

    fn outputs(&mut self, own: &'m [(String, Template)], names: &[Option<&str>]) -> Vec<Vec<Fragment<'m>>> {
        let mapping = self.mapping;
        let mut outputs = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let template =
                own.iter().chain(&mapping.fields).find(|(key, _)| name.is_some_and(|name| same_name(key, name)));
            outputs.push(match (template, name) {
                (Some((_, template)), _) => self.fragments(template),
                (None, Some(_)) if index <= Output::Message as usize => vec![Fragment::Field(index)],
                (None, Some(name)) => vec![Fragment::Field(self.slot(name))],
                (None, None) => Vec::new(),
            });
        }
        outputs
    }

    fn fragments(&mut self, template: &'m Template) -> Vec<Fragment<'m>> {
        let texts = template.iter().enumerate().filter(|(_, text)| !text.is_empty());
        texts
            .map(
                |(index, text)| {
                    if index % 2 == 0 { Fragment::Text(text) } else { Fragment::Field(self.named_slot(text)) }
                },
            )
            .collect()
    }

    /// The first rule that matches decides.
    pub fn map<'a>(&'a self, row: &Row<'a>, usage: &mut Usage) -> Mapped<'a> {
        let mut values = SmallVec::<[&str; 12]>::from_slice(row.values);
        if row.is_plain_text && self.line.as_ref().is_some_and(|line| !line.apply(row.text, &mut values)) {
            // Only a rule that skips may take a line of another shape, such as one of a stack trace.
            let skips = |recipe: &Recipe<'_>| recipe.outputs.is_none() && recipe.apply(row.text, &mut values.clone());
            let rule = self.recipes.iter().position(skips);
            rule.into_iter().for_each(|rule| usage.rules[rule] = true);
            return if rule.is_some() { Mapped::Skipped } else { Mapped::Unmatched };
        }
        for (rule, recipe) in self.recipes.iter().enumerate() {
            let mut own = SmallVec::<[&str; 12]>::from_slice(&values);
            let is_match = recipe.apply(row.text, &mut own);
            self.named.iter().for_each(|&slot| usage.fields[slot] |= !own[slot].is_empty());
            if !is_match {
                continue;
            }
            usage.rules[rule] = true;
            let Some(outputs) = &recipe.outputs else { return Mapped::Skipped };
            let text = |fragment: &Fragment<'a>| match *fragment {
                Fragment::Text(text) => text,
                Fragment::Field(slot) => own[slot],
            };
            let output = |fragments: &Vec<Fragment<'a>>| match &fragments[..] {
                [] => Cow::Borrowed(""),
                [fragment] => Cow::Borrowed(text(fragment)),
                fragments => Cow::Owned(fragments.iter().map(text).collect()),
            };
            let mut fields: SmallVec<_> = outputs.iter().map(output).collect();
            if row.is_reply {
                fields[Output::Message as usize] += " reply";
            }
            return Mapped::Event(fields);
        }
        Mapped::Unmatched
    }
}

impl Recipe<'_> {
    fn apply<'a>(&self, text: &'a str, values: &mut [&'a str]) -> bool {
        self.matchers.iter().all(|matcher| matcher.apply(text, values))
    }
}

impl Matcher {
    /// Whether it matches. If so, its groups have set their fields.
    fn apply<'a>(&self, text: &'a str, values: &mut [&'a str]) -> bool {
        let text = self.subject.map_or(text, |slot| values[slot]);
        if self.groups.is_empty() || !self.pattern.may_match(text) {
            return self.pattern.is_match(text);
        }
        let Some(captures) = self.pattern.regex.captures(text) else { return false };
        for &(group, slot) in &self.groups {
            values[slot] = captures.get(group).map_or(values[slot], |found| found.as_str().trim());
        }
        true
    }
}
