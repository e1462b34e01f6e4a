//! `alloy locate`, `alloy mutants`, and BeAFix's CHECK and TESTS.

use smallscope_alloy::Halt;
use smallscope_alloy_repair as engine;

use super::Case;
use super::repair::{change, engine_options, labels, operator};
use crate::alloy::*;
use crate::runner::ranges;
use crate::{Details, Report, Status, Verdict};

const MOST_SUSPECTS: usize = 20;
/// Roughly what a mutant takes beside its text.
const BYTES_PER_MUTANT: usize = 1000;

impl Case<'_> {
    fn diagnose(
        &self,
        options: &RepairOptions,
        work: impl FnOnce(&engine::Options, &engine::Setting<'_>) -> Result<Report, Halt>,
    ) -> Report {
        match engine_options(self.model, options) {
            Ok(options) => self
                .with_setting(options.depth, |setting| work(&options, setting))
                .unwrap_or_else(|halt| self.halted(halt, "there is no answer yet.")),
            Err(message) => Report::unreadable(self.file, &message),
        }
    }

    fn judged(&self, failing: usize, details: Details) -> Report {
        let report = match failing {
            0 => self.report(Verdict::Correct, Status::Success, "Every command passes.".to_owned()),
            _ => self.report(
                Verdict::Faulty,
                Status::Finding,
                format!("{failing} of {} commands fail.", self.model.commands.len()),
            ),
        };
        Report { details, ..report }
    }
}

pub(super) fn check(case: &Case<'_>, options: &RepairOptions) -> Report {
    case.diagnose(options, |options, setting| {
        let failing = labels(case.model, &engine::failing_commands(case.model, options, setting)?);
        Ok(case
            .judged(failing.len(), Details::AlloyCheck(Check { failing, commands: case.model.commands.len() as u32 })))
    })
}

pub(super) fn locate(case: &Case<'_>, options: &RepairOptions) -> Report {
    case.diagnose(options, |options, setting| {
        let (model, (failing, suspects)) = (case.model, engine::locate(case.model, options, setting)?);
        let suspects = suspects.into_iter().take(MOST_SUSPECTS).map(|suspect| Suspect {
            file: model.sources[suspect.span.file].name.clone(),
            range: ranges(&model.sources, &[suspect.span])[0],
            text: model.sources.text(suspect.span).to_owned(),
            score: (suspect.score * 1000.0).round() / 1000.0,
            operator: operator(&suspect.operator),
            sufficient: suspect.is_sufficient,
            paragraph: suspect.paragraph,
        });
        let location = Location { failing: labels(model, &failing), suspects: suspects.collect() };
        Ok(case.judged(failing.len(), Details::AlloyLocation(location)))
    })
}

pub(super) fn tests(case: &Case<'_>, wanted: &TestOptions) -> Report {
    case.diagnose(&RepairOptions::of(Strategy::Beafix), |options, setting| {
        let tests =
            engine::tests(case.model, options, wanted.count, setting)?.into_iter().map(|test| CounterexampleTest {
                command: case.model.commands[test.command].label.clone(),
                predicate: test.predicate,
                run: test.run,
            });
        let tests: Vec<_> = tests.collect();
        let report =
            case.report(Verdict::Generated, Status::Success, format!("{} test(s) from counterexamples.", tests.len()));
        Ok(Report { details: Details::AlloyTests(CounterexampleTests { tests }), ..report })
    })
}

pub(super) fn mutants(case: &Case<'_>, wanted: &MutantOptions) -> Report {
    let MutantOptions { depth, oracle, no_overflow, .. } = wanted.clone();
    let options = RepairOptions { depth: Some(depth), oracle, no_overflow, ..RepairOptions::default() };
    let (mut mutation, mut bytes) = (Mutation::default(), 0);
    let report = case.diagnose(&options, |options, setting| {
        let outcome = engine::mutants(case.model, options, wanted.limit, setting, &mut |mutant| {
            let (fate, count) = match mutant.fate {
                engine::Fate::Killed => (Fate::Killed, &mut mutation.killed),
                engine::Fate::Survived => (Fate::Survived, &mut mutation.survived),
                engine::Fate::Equivalent => (Fate::Equivalent, &mut mutation.equivalent),
            };
            *count += 1;
            let source = wanted.sources.then_some(mutant.source);
            bytes += BYTES_PER_MUTANT + source.as_ref().map_or(0, String::len);
            let changes = mutant.changes.into_iter().map(|each| change(case.model, each)).collect();
            mutation.mutants.push(Mutant { fate, changes, source });
            setting.budget.hold(bytes).map_err(Halt::from)
        });
        let Mutation { killed, survived, equivalent, .. } = mutation;
        let counts = format!("{killed} killed, {survived} survived, {equivalent} equivalent");
        Ok(match outcome {
            Ok(()) => case.report(
                Verdict::Generated,
                Status::Success,
                format!("{} mutants: {counts}.", mutation.mutants.len()),
            ),
            Err(halt) => case.halted(halt, &format!("{counts} by then, and there are more mutants.")),
        })
    });
    if report.verdict == Verdict::Error {
        return report;
    }
    let distinct = mutation.killed + mutation.survived;
    mutation.score = (distinct > 0).then(|| f64::from(mutation.killed) / f64::from(distinct));
    Report { details: Details::AlloyMutation(mutation), ..report }
}
