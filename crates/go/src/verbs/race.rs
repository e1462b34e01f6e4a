//! One side of a data race, in a schedule and in a sentence.

use smallscope_core::Sources;
use smallscope_verb::schedule::{AccessKind, Event};

use crate::{Racer, Subject};

const MOST_EXPRESSION_CHARACTERS: usize = 40;

pub(super) fn racing_event(racer: &Racer, sources: &Sources) -> Event {
    event(racer, sources, "")
}

/// What a goroutine is about to do, as in "writes `n`".
pub(super) fn deed(racer: &Racer, sources: &Sources) -> String {
    event(racer, sources, "`").to_string()
}

/// `quote` stands around code.
fn event(racer: &Racer, sources: &Sources, quote: &str) -> Event {
    let either =
        |writer: &str, reader: &str| Event::Says { text: if racer.writes { writer } else { reader }.to_owned() };
    let manner = if racer.is_atomic { "atomically " } else { "" };
    let object = match (racer.subject, &racer.call) {
        (Subject::IdleWaitGroup, _) => return either("waits for a WaitGroup that is at zero", "adds to it"),
        (Subject::ClosingChannel, _) => return either("closes a channel", "sends on it"),
        (Subject::EndOfTest, _) => return either("ends the test", "still reports to it"),
        (Subject::Expression(span), _) => Some(format!("{quote}{}{quote}", shortened(sources.text(span)))),
        (Subject::Map, _) => Some("a map".to_owned()),
        (Subject::Elements, _) => Some("the elements of a slice".to_owned()),
        (_, Some(call)) if !call.starts_with("builtin.") => Some(format!("{manner}in {quote}{call}{quote}")),
        _ => None,
    };
    Event::Accesses { access: AccessKind::of(racer.writes), object }
}

/// The end of a long expression says most: it has the field.
fn shortened(expression: &str) -> String {
    let end = expression.rsplit(['\n', '\r', '`']).next().unwrap_or_default().trim_start();
    let excess = end.chars().count().saturating_sub(MOST_EXPRESSION_CHARACTERS);
    let kept: String = end.chars().skip(excess).collect();
    if kept == expression { kept } else { format!("...{kept}") }
}
