//! What the editor asks for as the user types.

use smallscope_verb::{Diagnostic, File, Range, Status, Usage, Verb, Verdict};

use super::units::units_to_check;
use super::{GoCheckOptions, GoDetails, GoProgress, GoSynthOptions, Report, Runner, check, synth};
use crate::synth::{Synthesised, is_template, synthesise};

/// One report with the diagnostics of all files, be they programs or contexts and snippets.
pub struct InspectVerb;

impl Verb for InspectVerb {
    type Options = ();
    type Result = GoDetails;
    type Progress = GoProgress;

    const USAGE: Usage = Usage::EDITOR;

    fn run(_: &(), runner: &Runner<'_>) {
        runner.report(inspect(runner));
    }
}

fn inspect(runner: &Runner<'_>) -> Report {
    let first = runner.file();
    let files = runner.files;
    let is_suite = files.iter().any(|file| is_template(&file.text));
    let diagnostics = if is_suite { faults_of_suite(runner) } else { faults_of_programs(files, runner) };
    if diagnostics.is_empty() {
        Report::new(&first.name, Verdict::Ok, Status::Success, String::new())
    } else {
        Report::error(&first.name, diagnostics)
    }
}

fn faults_of_programs(files: &[File], runner: &Runner<'_>) -> Vec<Diagnostic> {
    let units = units_to_check(files, &GoCheckOptions::default());
    units.iter().flat_map(|unit| check::diagnostics(unit, runner)).collect()
}

/// A snippet is no program by itself, so it is compiled in the first context that it fits.
fn faults_of_suite(runner: &Runner<'_>) -> Vec<Diagnostic> {
    let mut programs = match synth::read(runner.files, &GoSynthOptions::default()) {
        Ok((contexts, snippets)) => synthesise(&contexts, &snippets),
        Err(faults) => return faults,
    };
    programs.dedup_by(|later, first| later.snippet == first.snippet);
    let mut faults = Vec::new();
    for program in programs {
        let made = [File::new(format!("{}/main.go", program.name), program.source.clone())];
        let Some(fault) = faults_of_programs(&made, runner).into_iter().next() else { continue };
        let fault = in_its_template(fault, &program, runner.files);
        if !faults.contains(&fault) {
            faults.push(fault);
        }
    }
    faults
}

/// Moves a program's fault to the line of its snippet or context that reads the same, or else to the start of the first.
fn in_its_template(mut fault: Diagnostic, program: &Synthesised, files: &[File]) -> Diagnostic {
    let named = |name: &String| files.iter().find(|file| synth::template_name(&file.name) == name);
    let templates = Vec::from_iter([&program.snippet, &program.context].into_iter().filter_map(named));
    let faulty = program.source.lines().nth(fault.range.line.saturating_sub(1) as usize).map(str::trim);
    let lines = || templates.iter().flat_map(|file| (1..).zip(file.text.lines()).map(move |line| (&file.name, line)));
    if let Some((name, (line, text))) = lines().find(|(_, (_, text))| Some(text.trim()) == faulty).or(lines().next()) {
        fault.file.clone_from(name);
        fault.range = Range { line, column: 1, end_line: line, end_column: text.chars().count() as u32 + 1 };
    }
    fault
}
