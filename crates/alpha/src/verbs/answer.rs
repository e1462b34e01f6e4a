//! The answers to one query.

use smallscope_verb::{Status, Verdict, counted, locate};

use super::case::Case;
use super::{AlphaAnswers, AlphaDetails, AlphaItem, Report};
use crate::{Halt, Query};

pub(super) fn answer(case: &Case<'_>, item: AlphaItem, query: &Query, wanted: u32, bound: Option<u32>) -> Report {
    let wants_all = query.saving.as_ref().is_some_and(|saving| saving.all);
    let most = if wants_all { usize::MAX } else { wanted as usize };
    let found = case.program.answer(query, most, bound, &case.runner.budget());
    let count = counted(found.answers.len() as u64, "answer");
    let within = bound.filter(|_| found.reached_bound).map(|bound| counted(bound.into(), "clause"));
    let mut report = match (&found.halt, found.answers.is_empty(), within) {
        (Some(Halt::Refused(fault)), ..) => {
            Report::error(case.file, locate(&case.program.sources, std::slice::from_ref(fault)))
        }
        (Some(Halt::Stopped(stop)), true, _) => case.runner.stopped(case.file, *stop, "no answer so far."),
        (Some(Halt::Stopped(stop)), ..) => case.runner.stopped(case.file, *stop, &format!("{count} so far.")),
        (None, true, Some(within)) => {
            case.report(Verdict::Unknown, Status::Undecided, format!("No answer within {within}."))
        }
        (None, true, None) => case.report(Verdict::No, Status::Finding, "No answer.".to_owned()),
        (None, false, within) => {
            let rest = match within {
                _ if !found.is_exhausted => String::new(),
                Some(within) => format!(", and no more within {within}"),
                None => ", and no more".to_owned(),
            };
            case.report(Verdict::Yes, Status::Success, format!("Found {count}{rest}."))
        }
    };
    let saved = case.save(query.saving.as_ref().filter(|_| found.halt.is_none()), &found.answers, &mut report);
    let text = |lines: &Vec<String>| if lines.is_empty() { "true".to_owned() } else { lines.join("\n") };
    let answers = found.answers.iter().map(text).collect();
    let more = !found.is_exhausted && found.halt.is_none();
    let details = AlphaDetails::Query(Box::new(AlphaAnswers { item, answers, more, trace: found.trace, saved }));
    report.with(details)
}
