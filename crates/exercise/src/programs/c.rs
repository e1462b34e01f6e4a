//! What is particular to C.

use smallscope_core::{Edit, Span, apply_edits};
use smallscope_jobs::threads::{ThreadsTask, ThreadsVerifyOptions};
use smallscope_jobs::{File, Property, Report, Status, Task};
use smallscope_threads::{Build, Program, folder_of, survey};
use smallscope_verb::locate;

use super::probes::{Outline, Probes, Reached};
use crate::attempt::{Attempt, run_inner};
use crate::engine::Engine;
use crate::layout::Layout;
use crate::parts::Sheet;
use crate::{ExerciseGoal, Refusable, names, refusal};

const FAILING_EXIT: &str = "exit_of_the_answer";

/// Also gives the words that could take an answer past the judge.
fn read(attempt: &Attempt<'_>, name: &str) -> Refusable<(Program, Outline, Vec<Span>)> {
    let text = attempt.read(name).and_then(Result::ok).unwrap_or_default();
    let folders: Vec<String> = attempt.sheets.iter().map(|sheet| folder_of(&sheet.name).to_owned()).collect();
    let macros = if let Engine::Threads(options) = &attempt.exercise.engine {
        options.program.define.clone()
    } else {
        Vec::new()
    };
    let program =
        Program::load(name, &text, &Build { folders, macros, ..Build::default() }, &|header| attempt.read(header));
    let layout = Layout::new(&attempt.sheets, program.sources());
    let found = survey::survey(&program, &|span| !layout.is_open(span))
        .map_err(|fault| attempt.placed(Report::error(name, locate(program.sources(), &[fault]))))?;
    let tests = found.tests;
    let exits = found.exits;
    let entries = Vec::from_iter(found.main);
    let mut outline = Outline { layout, uses: Vec::new(), tests, entries, exits };
    for used in found.uses {
        outline.note(used.name, used.span, used.definition, used.is_function);
    }
    Ok((program, outline, found.loopholes))
}

pub(super) fn guard(attempt: &Attempt<'_>, sheet: &Sheet) -> Refusable<()> {
    let [(starter, given, allowed), (program, answer, loopholes)] =
        [read(&attempt.as_given(), &sheet.name)?, read(attempt, &sheet.name)?];
    names::check(attempt, &given.uses, &answer.uses)?;
    let is_allowed =
        |word: &str| allowed.iter().any(|&span| given.layout.is_open(span) && starter.sources().text(span) == word);
    for span in loopholes.into_iter().filter(|&span| answer.layout.is_open(span)) {
        let word = program.sources().text(span);
        if let Some(site) = answer.layout.site(span).filter(|_| !is_allowed(word)) {
            return Err(
                attempt.refusal_at(site, &format!("an answer may not use `{word}`, which the starter does not offer"))
            );
        }
    }
    if let (Ok(before), Ok(after)) = (smallscope_threads::outline(&starter), smallscope_threads::outline(&program))
        && before.threads.len() > 1
        && !before.uses_pthreads
        && (after.uses_pthreads || after.threads.len() == 1)
    {
        let cause = "this exercise starts its threads by calls, which `pthread_create` would turn into plain ones";
        let line = sheet.lines.iter().position(|line| line.text.contains("pthread_create"));
        return Err(refusal(&sheet.name, line.unwrap_or(0) + 1, cause));
    }
    Ok(())
}

/// To a program that is safe.
pub(super) fn objection(attempt: &Attempt<'_>, sheet: &Sheet, options: &ThreadsVerifyOptions) -> Option<ExerciseGoal> {
    let [(_, given, _), (program, answer, _)] =
        [read(&attempt.as_given(), &sheet.name).ok()?, read(attempt, &sheet.name).ok()?];
    let fails_with = |spans: &[Span], text: &str| -> Reached {
        let mut files: Vec<File> = Vec::new();
        for (index, source) in program.sources().iter().enumerate() {
            let here = spans.iter().filter(|span| span.file.index() == index);
            let edits: Vec<Edit> = here.map(|&span| Edit { span, text: text.to_owned() }).collect();
            files.push(File::new(&source.name, apply_edits(&source.text, &edits)));
        }
        files[0].text += &format!("\nvoid {FAILING_EXIT}(int status) {{ abort(); }}\n");
        let mut options = options.clone();
        options.property = Some(Property::Assertion);
        let report = run_inner(Task::Threads(ThreadsTask::Verify(options)), files, attempt.runner);
        match report.status {
            Status::Success | Status::Finding => Ok(report.status == Status::Finding),
            _ => Err(report.message),
        }
    };
    let probes = Probes { sheet, given: &given, answer: &answer };
    probes.exits(|exits| fails_with(exits, FAILING_EXIT)).or_else(|| {
        probes.tests(|test| {
            // The statement stays, for what it may declare of the dialect.
            let text = format!("{{ abort(); {} }}", program.sources().text(test));
            fails_with(&[test], &text)
        })
    })
}
