//! The results of `go check`, for people.

use smallscope_jobs::go::{GoDetails, GoProgress};
use smallscope_jobs::{Details, Progress, Report};
use smallscope_native::terminal::Activity;
use smallscope_native::terminal::style::DIM;
use smallscope_native::terminal::text::{counted, one_line};

use crate::present::{Program, View};
use crate::schedule;

pub struct GoView;

impl View for GoView {
    fn subject(&self, _report: &Report) -> Option<String> {
        None
    }

    fn place(&self, report: &Report) -> Option<(String, u32)> {
        let Details::Go(GoDetails::Check(check)) = &report.details else { return None };
        Some((report.file.clone(), check.line?))
    }

    fn kind(&self, report: &Report) -> Option<String> {
        let Details::Go(GoDetails::Check(check)) = &report.details else { return None };
        check.kind.as_ref().map(smallscope_verb::name_of)
    }

    fn details(&self, report: &Report) -> Vec<String> {
        let Details::Go(GoDetails::Check(check)) = &report.details else { return Vec::new() };
        let Some(schedule) = &check.schedule else { return Vec::new() };
        let inputs = schedule.initial.iter().map(|input| format!("{DIM}with {} = {}{DIM:#}", input.name, input.value));
        let output = check.output.lines().map(|line| format!("{DIM}prints:{DIM:#} {}", one_line(line)));
        inputs.chain(schedule::render(schedule)).chain(output).collect()
    }

    fn program<'a>(&self, _report: &'a Report) -> Option<Program<'a>> {
        None
    }

    fn activity(&self, progress: &Progress) -> Activity {
        let Progress::Go(GoProgress::Check { states }) = progress else { return Activity::default() };
        Activity { text: counted(*states, "state"), fraction: None }
    }
}
