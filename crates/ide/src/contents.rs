//! The paragraphs of one file, for finding one's way in it.

use serde::Serialize;
use smallscope_alloy_syntax::ast::{Command, Formula, Module, Name, Sig, Target};
use smallscope_alloy_syntax::parse_leniently;
use smallscope_core::{Sources, Span, order_by};
use smallscope_verb::{Range, ranges};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloyItem"))]
#[non_exhaustive]
pub struct Item {
    pub name: String,
    pub kind: ItemKind,
    /// That of its name, or else of how it begins.
    pub heading: Range,
    /// From its name to the end of its last part.
    pub range: Range,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloyItemKind"))]
#[serde(rename_all = "lowercase")]
pub enum ItemKind {
    Sig,
    Enum,
    /// It belongs to the signature before it.
    Field,
    Fact,
    Assert,
    Pred,
    Fun,
    Let,
    Run,
    Check,
}

/// In the order of the text. A paragraph with a fault in its heading is left out.
pub fn contents(name: &str, text: &str) -> Vec<Item> {
    let mut sources = Sources::default();
    let file = sources.add(name, text.to_owned());
    items_of(&parse_leniently(file, &sources[file], None).0, &sources)
}

/// An [`Item`] that has not been located.
struct Entry {
    name: String,
    kind: ItemKind,
    heading: Span,
    whole: Span,
}

impl Entry {
    fn named(name: &Name, kind: ItemKind, last: Span) -> Self {
        Self { name: name.text.clone(), kind, heading: name.span, whole: name.span.to(last) }
    }

    fn of_formula(formula: &Formula, kind: ItemKind, unnamed: &str) -> Self {
        let body = formula.body.span;
        let brace = Name { text: unnamed.to_owned(), span: Span { end: body.start + 1, ..body } };
        Self::named(formula.name.as_ref().unwrap_or(&brace), kind, body)
    }

    fn of_command(command: &Command, index: usize) -> Self {
        let (kind, word) = if command.is_check { (ItemKind::Check, "check") } else { (ItemKind::Run, "run") };
        let (name, heading) = match (&command.label, &command.target) {
            (Some(name), _) | (None, Target::Named(name)) => (name.text.clone(), name.span),
            (None, Target::Block(_)) => {
                (format!("{word}${}", index + 1), Span { end: command.span.start + word.len() as u32, ..command.span })
            }
        };
        Self { name, kind, heading, whole: command.span }
    }

    fn of_sig(sig: &Sig) -> Self {
        let kind = if sig.qualifiers.is_enum { ItemKind::Enum } else { ItemKind::Sig };
        let last = sig.fact.as_ref().or(sig.fields.last().map(|decl| &decl.bound));
        Self::named(&sig.name, kind, last.map_or(sig.name.span, |last| last.span))
    }
}

pub(crate) fn items_of(module: &Module, sources: &Sources) -> Vec<Item> {
    let mut entries = Vec::new();
    for sig in &module.sigs {
        entries.push(Entry::of_sig(sig));
        for decl in &sig.fields {
            entries.extend(decl.names.iter().map(|name| Entry::named(name, ItemKind::Field, decl.bound.span)));
        }
    }
    entries.extend(module.facts.iter().map(|fact| Entry::of_formula(fact, ItemKind::Fact, "fact")));
    entries.extend(module.assertions.iter().map(|each| Entry::of_formula(each, ItemKind::Assert, "assert")));
    for function in &module.functions {
        let kind = if function.result.is_some() { ItemKind::Fun } else { ItemKind::Pred };
        entries.push(Entry::named(&function.name, kind, function.body.span));
    }
    entries.extend(module.macros.iter().map(|each| Entry::named(&each.name, ItemKind::Let, each.body.span)));
    entries.extend(module.commands.iter().enumerate().map(|(index, command)| Entry::of_command(command, index)));
    order_by(&mut entries, |entry| entry.heading.start);
    // `sig A, B { f: C }` has its field twice.
    entries.dedup_by_key(|entry| entry.heading);

    let spans: Vec<Span> = entries.iter().flat_map(|entry| [entry.heading, entry.whole]).collect();
    let located = ranges(sources, &spans);
    let items = entries.into_iter().zip(located.chunks_exact(2));
    items.map(|(Entry { name, kind, .. }, pair)| Item { name, kind, heading: pair[0], range: pair[1] }).collect()
}
