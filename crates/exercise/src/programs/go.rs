//! What is particular to Go.

use smallscope_core::{Edit, Sources, Span, apply_edits};
use smallscope_go::survey::{Survey, survey};
use smallscope_go::{Fault, Outcome as Searched, Properties};
use smallscope_jobs::go::GoCheckOptions;
use smallscope_jobs::{Property, Report, Status};
use smallscope_verb::locate;

use super::probes::{Outline, Probes, Reached};
use crate::attempt::Attempt;
use crate::layout::Layout;
use crate::parts::Sheet;
use crate::{ExerciseGoal, Refusable, names};

/// The name `panic` may be the student's.
const PANIC: &str = "{ var none *int; *none = 0 }";
/// No `recover` stops this.
const CRASH: &str = "go func() { var none *int; *none = 0 }(); select {}";

fn read(attempt: &Attempt<'_>, name: &str) -> Refusable<(Survey, Outline)> {
    let text = attempt.read(name).and_then(Result::ok).unwrap_or_default();
    let mut sources = Sources::default();
    sources.add(name, text.clone());
    let layout = Layout::new(&attempt.sheets, &sources);
    let mut found = survey(&text, &|span| !layout.is_open(span)).map_err(
        |(Fault::Invalid(fault) | Fault::Unsupported(fault))| Report::error(name, locate(&sources, &[fault])),
    )?;
    let exits = found.exits.iter().map(|(span, _)| *span).collect();
    let mut outline =
        Outline { layout, uses: Vec::new(), tests: found.tests.clone(), entries: found.entries.clone(), exits };
    for used in std::mem::take(&mut found.uses) {
        outline.note(used.name, used.span, used.definition, used.is_function);
    }
    Ok((found, outline))
}

pub(super) fn guard(attempt: &Attempt<'_>, sheet: &Sheet) -> Refusable<()> {
    names::check(attempt, &read(&attempt.as_given(), &sheet.name)?.1.uses, &read(attempt, &sheet.name)?.1.uses)
}

struct Searcher<'a> {
    attempt: &'a Attempt<'a>,
    text: String,
    options: &'a GoCheckOptions,
    properties: Properties,
}

impl Searcher<'_> {
    fn search(&self, edits: &[Edit]) -> Result<Searched, String> {
        let text = apply_edits(&self.text, edits);
        let budget = self.attempt.runner.budget();
        match smallscope_go::check(&text, self.options, self.properties, &budget, &|_| {}) {
            Ok(checked) if matches!(checked.outcome, Searched::Bug(_) | Searched::Safe { .. }) => Ok(checked.outcome),
            Ok(_) => Err("The search reached a limit.".to_owned()),
            Err(Fault::Invalid(fault) | Fault::Unsupported(fault)) => {
                Err(format!("The search failed: {}.", fault.message))
            }
        }
    }

    fn fails_with(&self, edits: &[Edit]) -> Reached {
        self.search(edits).map(|outcome| matches!(outcome, Searched::Bug(_)))
    }

    /// With a statement put before each of some others.
    fn fails_before(&self, statements: &[Span], inserted: &str) -> Reached {
        let edit = |span: &Span| Edit { span: Span { end: span.start, ..*span }, text: format!("{inserted}; ") };
        self.fails_with(&statements.iter().map(edit).collect::<Vec<_>>())
    }
}

/// To a program that is safe, with the report that says so.
pub(super) fn objection(
    attempt: &Attempt<'_>,
    sheet: &Sheet,
    options: &GoCheckOptions,
    report: &Report,
) -> Option<ExerciseGoal> {
    let [(starter, given), (found, answer)] =
        [read(&attempt.as_given(), &sheet.name).ok()?, read(attempt, &sheet.name).ok()?];
    let stuck = options.property.is_none_or(|property| property == Property::Deadlock);
    let properties = Properties { panics: true, stuck, races: false };
    let searcher = Searcher { attempt, text: sheet.to_file().text, options, properties };
    let probes = Probes { sheet, given: &given, answer: &answer };
    let crashing = |&(span, parameters): &(Span, &str)| {
        // The import must still be used.
        Edit { span, text: format!("func({parameters}) {{ _ = {}; {CRASH} }}", &searcher.text[span.range()]) }
    };
    let exits = probes.exits(|exits| {
        searcher
            .fails_with(&found.exits.iter().filter(|exit| exits.contains(&exit.0)).map(crashing).collect::<Vec<_>>())
    });
    // Unlike a crash, a panic also shows a test that is got to in vain, because the answer recovers from it.
    let failure = if given.teacher_uses("recover") { CRASH } else { PANIC };
    exits
        .or_else(|| probes.tests(|test| searcher.fails_before(&[test], failure)))
        .or_else(|| complaint(&probes, &searcher, &found))
        // A search that met a goroutine without end says so in a note.
        .or_else(|| (stuck && !report.notes.is_empty()).then(|| spin(&probes, &searcher, &starter, &found))?)
}

/// `log.Fatal` in a program, and a `t.Error` that needs a delay, are no bug to the engine. But they are how a teacher's
/// test fails.
fn complaint(probes: &Probes<'_>, searcher: &Searcher<'_>, found: &Survey) -> Option<ExerciseGoal> {
    let complaints = found.complaints.iter().copied().filter(|&span| !probes.answer.layout.is_open(span));
    // Some number of arguments is always the wrong one.
    let complaints: Vec<Span> = complaints.filter(|_| !probes.given.teacher_uses("os.Args")).collect();
    let reached = (!complaints.is_empty()).then(|| searcher.fails_before(&complaints, CRASH))?;
    if reached == Ok(true) && probes.given.teacher_uses("time") {
        let objection = "A test of the exercise fails in some schedule, which its timing may or may not rule out.";
        return Some(crate::goal::doubting(&probes.sheet.name, Status::Undecided, objection.to_owned()));
    }
    probes.objection(reached, false, "A test of the exercise fails in some schedule.")
}

/// A goroutine that spins is left behind as much as one that waits, unless the program is meant to run for ever.
fn spin(probes: &Probes<'_>, searcher: &Searcher<'_>, starter: &Survey, found: &Survey) -> Option<ExerciseGoal> {
    let is_meant = starter.endless_loops.iter().any(|&span| !probes.given.layout.is_open(span))
        || !starter.endless_loops.is_empty()
            && searcher.fails_before(&found.starts, &format!("defer func() {{ {CRASH} }}()")) == Ok(false);
    let spins = || searcher.search(&[]).map(|outcome| matches!(outcome, Searched::Safe { may_spin: true }));
    (!is_meant).then(|| probes.objection(spins(), false, "A goroutine keeps running for ever in some schedule."))?
}
