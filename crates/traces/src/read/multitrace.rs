//! The grammar of `.htf` files.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::combinator::{cut, opt, value};
use nom::multi::separated_list1;
use nom::sequence::delimited;
use smallscope_core::{Diagnostic, FileId, Sources, Span};

use super::tokens::{Parsed, between, event, expect, invalid, name, parse_file, resolve, space, span_of, symbol};
use crate::model::{Component, Lifelines, MultiTrace, Signature};

/// A multi-trace, and where its events are written.
#[derive(Clone, Debug)]
pub struct Recording {
    pub trace: MultiTrace,
    /// By component, then by event. Components that no file lists have no entry.
    pub(crate) spans: Vec<Vec<Span>>,
    /// What the files lack or the reader skipped, in sentences. A pass says nothing about it.
    pub remarks: Vec<String>,
}

impl Recording {
    pub fn span(&self, component: usize, event: usize) -> Span {
        self.spans[component][event]
    }
}

#[derive(Clone)]
enum Heading<'a> {
    All,
    Any,
    Listed(Vec<&'a str>),
}

struct Reader<'a> {
    file: FileId,
    source: &'a str,
    signature: &'a Signature,
    used: Lifelines,
    components: Vec<Component>,
    spans: Vec<Vec<Span>>,
}

pub fn read_multitrace(sources: &Sources, file: FileId, signature: &Signature) -> Result<Recording, Diagnostic> {
    let source = &sources[file].text;
    let mut reader =
        Reader { file, source, signature, used: Lifelines::NONE, components: Vec::new(), spans: Vec::new() };
    parse_file(file, source, |input| reader.multitrace(input))?;
    Ok(Recording {
        trace: MultiTrace::completed(reader.components, signature),
        spans: reader.spans,
        remarks: Vec::new(),
    })
}

impl<'a> Reader<'a> {
    fn multitrace(&mut self, input: &'a str) -> Parsed<'a, ()> {
        let (mut rest, brace) = opt(symbol("{")).parse(input)?;
        // A global trace may start with a brace too: that of a set of actions.
        if brace.is_none() || name(rest).is_ok() {
            let (rest, ()) = self.component(input, Heading::All)?;
            return expect("`.` or the end of the file", nom::combinator::eof).map(drop).parse(rest);
        }
        loop {
            let names = separated_list1(symbol(","), cut(name)).map(Heading::Listed);
            let names = alt((value(Heading::All, symbol("#all")), value(Heading::Any, symbol("#any")), names));
            let (after, heading) = opt(delimited(symbol("["), names, expect("`,` or `]`", tag("]")))).parse(rest)?;
            let Some(heading) = heading else {
                return (opt(symbol(";")), expect("`[` or `}`", tag("}"))).map(drop).parse(rest);
            };
            let (after, ()) = self.component(after, heading)?;
            let (after, end) = expect("`.`, `;` or `}`", alt((tag(";"), tag("}")))).parse(after)?;
            if end == "}" {
                return Ok((after, ()));
            }
            rest = after;
        }
    }

    fn component(&mut self, mut input: &'a str, heading: Heading<'a>) -> Parsed<'a, ()> {
        let signature = self.signature;
        let mut allowed = signature.all_lifelines() - self.used;
        if let Heading::Listed(names) = &heading {
            allowed = Lifelines::NONE;
            for &name in names {
                let lifeline = resolve("lifeline", name, &signature.lifelines)?;
                if self.used.contains(lifeline) {
                    return Err(invalid(name, format!("the lifeline `{name}` is in two components")));
                }
                allowed |= Lifelines::only(lifeline);
            }
        }
        let mut events = Vec::new();
        let mut spans = Vec::new();
        let mut mentioned = Lifelines::NONE;
        let mut has_more = !matches!(space(input)?.0.chars().next(), None | Some(';' | '}'));
        while has_more {
            let (start, ()) = space(input)?;
            let (rest, next) = cut(|input| event(input, signature)).parse(start)?;
            let text = between(start, rest);
            if let Some(stranger) = (next.lifelines() - allowed).iter().next() {
                let name = signature.lifelines.name(stranger);
                return Err(match heading {
                    Heading::Listed(_) => invalid(text, format!("the lifeline `{name}` is not in this component")),
                    _ => invalid(text, format!("the lifeline `{name}` is in two components")),
                });
            }
            mentioned |= next.lifelines();
            events.push(next);
            spans.push(span_of(self.file, self.source, text));
            (input, has_more) = opt(symbol(".")).map(|dot| dot.is_some()).parse(rest)?;
        }
        let lifelines = if matches!(heading, Heading::Any) { mentioned } else { allowed };
        if !lifelines.is_empty() {
            self.used |= lifelines;
            self.components.push(Component { lifelines, events });
            self.spans.push(spans);
        }
        Ok((input, ()))
    }
}
