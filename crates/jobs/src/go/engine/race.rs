//! A data race in words.

use smallscope_core::Sources;
use smallscope_go::{Racer, Subject};

const MOST_EXPRESSION_CHARACTERS: usize = 60;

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
        (Subject::Expression(span), _) if is_short(sources.text(span)) => format!("{verb} `{}`", sources.text(span)),
        (Subject::Map, _) => format!("{verb} a map"),
        (Subject::Elements, _) => format!("{verb} the elements of a slice"),
        (_, Some(call)) if !call.starts_with("builtin.") => format!("{verb}{manner} in `{call}`"),
        _ => verb.to_owned(),
    }
}

fn is_short(expression: &str) -> bool {
    expression.chars().count() <= MOST_EXPRESSION_CHARACTERS && !expression.contains(['\n', '\r', '`'])
}
