//! A data race in words.

use smallscope_core::Sources;
use smallscope_go::{Racer, Subject};

const MOST_EXPRESSION_CHARACTERS: usize = 40;

/// What a goroutine is about to do, as in "writes `n`".
pub(super) fn deed(racer: &Racer, sources: &Sources) -> String {
    let verb = if racer.writes { "writes" } else { "reads" };
    let manner = if racer.is_atomic { " atomically" } else { "" };
    match (racer.subject, &racer.call) {
        (Subject::IdleWaitGroup, _) if racer.writes => "waits for a WaitGroup that is at zero".to_owned(),
        (Subject::IdleWaitGroup, _) => "adds to it".to_owned(),
        (Subject::ClosingChannel, _) if racer.writes => "closes a channel".to_owned(),
        (Subject::ClosingChannel, _) => "sends on it".to_owned(),
        (Subject::EndOfTest, _) if racer.writes => "ends the test".to_owned(),
        (Subject::EndOfTest, _) => "still reports to it".to_owned(),
        (Subject::Expression(span), _) => format!("{verb} `{}`", shortened(sources.text(span))),
        (Subject::Map, _) => format!("{verb} a map"),
        (Subject::Elements, _) => format!("{verb} the elements of a slice"),
        (_, Some(call)) if !call.starts_with("builtin.") => format!("{verb}{manner} in `{call}`"),
        _ => verb.to_owned(),
    }
}

/// The end of a long expression says most: it has the field.
fn shortened(expression: &str) -> String {
    let end = expression.rsplit(['\n', '\r', '`']).next().unwrap_or_default().trim_start();
    let excess = end.chars().count().saturating_sub(MOST_EXPRESSION_CHARACTERS);
    let kept: String = end.chars().skip(excess).collect();
    if kept == expression { kept } else { format!("...{kept}") }
}
