//! BeAFix's TESTS.

use serde::{Deserialize, Serialize};
use smallscope_alloy::verbs::Case;
use smallscope_verb::{Options, ReportOf, Status, Usage, Verb, Verdict};

use super::setting::diagnose;
use super::{RepairOptions, RepairProgress, Runner, Strategy};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct TestOptions {
    /// Tests per command.
    #[option(default = 4)]
    pub count: u32,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct CounterexampleTests {
    pub tests: Vec<CounterexampleTest>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct CounterexampleTest {
    /// The label of the command whose counterexample it is.
    pub command: String,
    /// Holds just of that instance, and only if the violated property does.
    pub predicate: String,
    /// The command that runs it.
    pub run: String,
}

/// One report with tests made from counterexamples.
pub struct TestsVerb;

impl Verb for TestsVerb {
    type Options = TestOptions;
    type Result = CounterexampleTests;
    type Progress = RepairProgress;

    const USAGE: Usage = Usage::EDITOR;

    fn run(options: &TestOptions, runner: &Runner<'_, Self::Result>) {
        Case::open(runner, |case| runner.report(tests(case, options, runner)));
    }
}

fn tests(
    case: &Case<'_>,
    wanted: &TestOptions,
    runner: &Runner<'_, CounterexampleTests>,
) -> ReportOf<CounterexampleTests> {
    diagnose(
        case,
        &RepairOptions { strategy: Strategy::Beafix, ..RepairOptions::default() },
        runner,
        |options, setting| {
            let tests =
                crate::tests(case.model, options, wanted.count, setting)?.into_iter().map(|test| CounterexampleTest {
                    command: case.model.commands[test.command].label.clone(),
                    predicate: test.predicate,
                    run: test.run,
                });
            let tests: Vec<_> = tests.collect();
            let report = case.report(
                Verdict::Generated,
                Status::Success,
                format!("{} test(s) from counterexamples.", tests.len()),
            );
            Ok(report.with(CounterexampleTests { tests }))
        },
    )
}
