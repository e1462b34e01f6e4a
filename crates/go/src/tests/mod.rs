//! Tests of the whole engine. Those that need Go's toolchain fail without it if `CI` is set, and else say that they
//! were skipped.

mod clocks;
mod inputs;
mod races;
mod reference;
mod refusals;
mod synthesis;
mod toolchain;
mod verdicts;

use smallscope_core::Budget;

use crate::Outcome;
use crate::verbs::{GoBugKind, GoCheckOptions};

/// A file with the imports that `text` needs. Without a `func main` of its own, `text` is the body of one.
fn program(text: &str) -> String {
    let packages = [
        "bytes",
        "context",
        "errors",
        "fmt",
        "math/rand",
        "os",
        "runtime",
        "sort",
        "strings",
        "sync",
        "sync/atomic",
        "testing",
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

fn outcome_with(text: &str, options: &GoCheckOptions) -> Outcome {
    crate::check(text, options, options.properties(), &Budget::unlimited(), &|_| {})
        .unwrap_or_else(|fault| panic!("{fault:?} in\n{text}"))
        .outcome
}

fn name_of(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Safe { .. } => "safe",
        Outcome::Bug(bug) if bug.kind == GoBugKind::Deadlock => "deadlock",
        Outcome::Bug(bug) if bug.kind == GoBugKind::Leak => "leak",
        Outcome::Bug(bug) if bug.kind == GoBugKind::Race => "race",
        Outcome::Bug(_) => "panic",
        Outcome::TooLarge | Outcome::Beyond(..) | Outcome::Sampled(..) => "unknown",
        other => panic!("{other:?}"),
    }
}

fn verdict(text: &str) -> &'static str {
    name_of(&outcome_with(text, &GoCheckOptions { max_states: 20_000, ..GoCheckOptions::default() }))
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let wrong =
        cases.iter().map(|(expected, text)| (expected, verdict(&program(text)), text)).filter(|case| *case.0 != case.1);
    let wrong: Vec<_> =
        wrong.map(|(expected, found, text)| format!("expected {expected}, found {found}: {text}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
