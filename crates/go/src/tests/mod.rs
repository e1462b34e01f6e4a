//! Tests of the whole engine. Those that need Go's toolchain fail without it if `CI` is set, and else say that they
//! were skipped.

mod clocks;
mod inputs;
mod library;
mod packages;
mod races;
pub(crate) mod reference;
mod refusals;
mod synthesis;
mod testing;
mod time;
mod toolchain;
mod typing;
mod verdicts;

use smallscope_core::Budget;

use crate::machine::{Machine, Setup, Timing};
use crate::program::Program;
use crate::verbs::{GoBugKind, GoCheckOptions};
use crate::{Checked, Outcome};

/// A file with the imports that `text` needs. Without a `func main` of its own, `text` is the body of one.
pub(crate) fn program(text: &str) -> String {
    let packages = [
        "bytes",
        "context",
        "container/list",
        "errors",
        "fmt",
        "github.com/stretchr/testify/assert",
        "github.com/stretchr/testify/require",
        "math/rand",
        "os",
        "runtime",
        "sort",
        "strings",
        "sync",
        "sync/atomic",
        "testing",
        "testing/synctest",
        "time",
    ];
    let used = packages.iter().filter(|path| text.contains(&format!("{}.", path.rsplit('/').next().unwrap())));
    let imports: String = used.map(|path| format!("import \"{path}\"; ")).collect();
    if text.contains("func main") || text.contains("func Test") {
        format!("package main; {imports}{text}")
    } else {
        format!("package main; {imports}func main() {{ {text}\n}}")
    }
}

pub(crate) fn machine(program: &Program, timing: Timing) -> Machine<'_> {
    Machine::new(
        program,
        Setup { selection: vec![0], timing, most_arguments: 1, seeks_races: true, background: vec![] },
    )
}

fn outcome_with(text: &str, options: &GoCheckOptions) -> Outcome {
    checked_with(text, options).outcome
}

fn checked_with(text: &str, options: &GoCheckOptions) -> Checked {
    crate::check(text, options, options.properties(), &Budget::unlimited(), &|_| {})
        .unwrap_or_else(|fault| panic!("{fault:?} in\n{text}"))
}

fn name_of(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Safe { .. } => "safe",
        Outcome::Bug(bug) if bug.kind == GoBugKind::Deadlock => "deadlock",
        Outcome::Bug(bug) if bug.kind == GoBugKind::Leak => "leak",
        Outcome::Bug(bug) if bug.kind == GoBugKind::Race => "race",
        Outcome::Bug(bug) if bug.kind == GoBugKind::Test => "test",
        Outcome::Bug(_) => "panic",
        Outcome::Unsupported(_) => "unsupported",
        Outcome::TooLarge | Outcome::Beyond(..) | Outcome::Sampled(..) => "unknown",
        other => panic!("{other:?}"),
    }
}

fn verdict(text: &str) -> &'static str {
    let checked = checked_with(text, &GoCheckOptions { max_states: 20_000, ..GoCheckOptions::default() });
    match name_of(&checked.outcome) {
        "safe" if checked.flaky.is_some() => "flaky",
        name => name,
    }
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let wrong =
        cases.iter().map(|(expected, text)| (expected, verdict(&program(text)), text)).filter(|case| *case.0 != case.1);
    let wrong: Vec<_> =
        wrong.map(|(expected, found, text)| format!("expected {expected}, found {found}: {text}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
