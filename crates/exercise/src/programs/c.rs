//! What is particular to C.

use smallscope_core::{Edit, Span, apply_edits};
use smallscope_jobs::threads::{ThreadsTask, ThreadsVerifyOptions};
use smallscope_jobs::{File, Property, Report, Status, Task};
use smallscope_threads::{Program, folder_of, survey};
use smallscope_verb::locate;

use super::probes::{Outline, Probes, Reached};
use crate::attempt::{Attempt, run_inner};
use crate::layout::Layout;
use crate::parts::Sheet;
use crate::{ExerciseGoal, Refusable, names, refusal};

const FAILING_EXIT: &str = "exit_of_the_answer";

fn read(attempt: &Attempt<'_>, name: &str) -> Refusable<(Program, Outline)> {
    let text = attempt.read(name).and_then(Result::ok).unwrap_or_default();
    let folders: Vec<String> = attempt.sheets.iter().map(|sheet| folder_of(&sheet.name).to_owned()).collect();
    let program = Program::load(name, &text, &folders, &|header| attempt.read(header));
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
    Ok((program, outline))
}

pub(super) fn guard(attempt: &Attempt<'_>, sheet: &Sheet) -> Refusable<()> {
    let [(starter, given), (program, answer)] = [read(&attempt.as_given(), &sheet.name)?, read(attempt, &sheet.name)?];
    names::check(attempt, &given.uses, &answer.uses)?;
    if let (Ok(before), Ok(after)) = (smallscope_threads::outline(&starter), smallscope_threads::outline(&program))
        && before.threads.len() > 1
        && !before.uses_pthreads
        && after.uses_pthreads
    {
        let cause = "this exercise starts its threads by calls, which `pthread_create` would turn into plain ones";
        let line = sheet.lines.iter().position(|line| line.text.contains("pthread_create"));
        return Err(refusal(&sheet.name, line.unwrap_or(0) + 1, cause));
    }
    Ok(())
}

/// To a program that is safe.
pub(super) fn objection(attempt: &Attempt<'_>, sheet: &Sheet, options: &ThreadsVerifyOptions) -> Option<ExerciseGoal> {
    let [(_, given), (program, answer)] =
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
