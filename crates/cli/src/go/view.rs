//! The results of `go check`, for people.

use smallscope_jobs::go::{GoDetails, GoProgress, GoTest};
use smallscope_jobs::{Details, Progress, Report, Status, Verdict};
use smallscope_native::terminal::Activity;
use smallscope_native::terminal::style::{self, DIM};
use smallscope_native::terminal::text::{counted, one_line, pad};
use smallscope_verb::name_of;

use crate::present::{Program, View};
use crate::schedule;

pub struct GoView;

impl View for GoView {
    fn subject(&self, _report: &Report) -> Option<String> {
        None
    }

    fn place(&self, report: &Report) -> Option<(String, u32)> {
        let Details::Go(GoDetails::Check(check)) = &report.details else { return None };
        Some((check.in_file.as_ref().unwrap_or(&report.file).clone(), check.line?))
    }

    fn kind(&self, report: &Report) -> Option<String> {
        let Details::Go(GoDetails::Check(check)) = &report.details else { return None };
        check.kind.as_ref().map(name_of)
    }

    fn details(&self, report: &Report) -> Vec<String> {
        let Details::Go(GoDetails::Check(check)) = &report.details else { return Vec::new() };
        let tests = if check.tests.len() > 1 { test_rows(&check.tests) } else { Vec::new() };
        let Some(schedule) = &check.schedule else { return tests };
        let inputs = schedule.initial.iter().map(|input| format!("{DIM}with {} = {}{DIM:#}", input.name, input.value));
        let output = check.output.lines().map(|line| format!("{DIM}prints:{DIM:#} {}", one_line(line)));
        inputs.chain(schedule::render(schedule)).chain(output).chain(tests).collect()
    }

    fn program<'a>(&self, _report: &'a Report) -> Option<Program<'a>> {
        None
    }

    fn activity(&self, progress: &Progress) -> Activity {
        let Progress::Go(GoProgress::Check { states }) = progress else { return Activity::default() };
        Activity { text: counted(*states, "state"), fraction: None }
    }
}

fn test_rows(tests: &[GoTest]) -> Vec<String> {
    let verdict_width = tests.iter().map(|test| name_of(&test.verdict).len()).max().unwrap_or(0);
    let name_width = tests.iter().map(|test| test.name.chars().count()).max().unwrap_or(0);
    let rows = tests.iter().map(|test| {
        let colour = style::of_status(match test.verdict {
            Verdict::Safe => Status::Success,
            Verdict::Bug => Status::Finding,
            _ => Status::Undecided,
        });
        let text = match test.verdict {
            Verdict::Safe => test.name.clone(),
            _ => format!("{}  {}", pad(&test.name, name_width), one_line(&test.message)),
        };
        format!("{colour}{}{colour:#}  {text}", pad(&name_of(&test.verdict), verdict_width))
    });
    rows.collect()
}
