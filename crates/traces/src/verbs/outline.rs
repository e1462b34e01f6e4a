//! What the editor asks for as the user types.

use smallscope_core::Budget;
use smallscope_verb::{Status, Usage, Verb, Verdict};

use super::inputs::Reader;
use super::{FileKind, Glance, Inputs, Refusable, Report, Runner, TracesDetails, TracesProgress, analyze};
use crate::{Analyser, Explanation, Method, draw};

/// The work that a glance at one multi-trace may take: some tens of milliseconds.
const GLANCE_POLLS: u64 = 200;

/// One report with the diagram, the faults of all files, and a quick verdict on each multi-trace.
pub struct OutlineVerb;

impl Verb for OutlineVerb {
    type Options = ();
    type Result = TracesDetails;
    type Progress = TracesProgress;

    const USAGE: Usage = Usage::EDITOR;

    fn run(_: &(), runner: &Runner<'_>) {
        Reader::lend(runner, |reader| outline(reader).map(|report| runner.report(report)));
    }
}

/// Faults outside the model are reported with its diagram, which does not depend on them.
fn outline(reader: &Reader<'_>) -> Refusable<Report> {
    let inputs = Inputs::default();
    let model = reader.model(&inputs)?;
    let signature = model.signature();
    let mut analyser = Analyser::new(&model);
    let mut faults: Vec<_> =
        reader.carried(FileKind::Configuration).filter_map(|name| reader.config(name, signature).err()).collect();
    let mut glances = Vec::new();
    for source in reader.carried_traces(&inputs) {
        let Ok(loaded) = reader.trace(&source, &inputs, signature).map_err(|fault| faults.push(fault)) else {
            continue;
        };
        let judged = analyser.explain(&loaded.recording.trace, Method::default(), &Budget::of_polls(GLANCE_POLLS));
        let Ok(judgement) = judged else { continue };
        let conflict = match &judgement.explanation {
            Explanation::Conflict(found) => Some(analyze::conflict(found, &loaded, signature)),
            Explanation::Unconfirmed => continue,
            _ => None,
        };
        let is_untested = analyze::is_untested(&source, &loaded, judgement.verdict);
        let (verdict, status) = analyze::verdict(if is_untested { crate::Verdict::Inconc } else { judgement.verdict });
        glances.push(Glance { file: source.name, verdict, status, class: judgement.class, conflict });
    }
    let first_conflict = glances.iter().find_map(|glance| glance.conflict.as_ref()?.stretches.first());
    let file = first_conflict.map_or(reader.model_name(&inputs), |stretch| &stretch.file);
    let report = Report::new(file, Verdict::Ok, Status::Success, "The model has no errors.".to_owned());
    let details = Some(TracesDetails::Outline { svg: draw::to_svg(&model), glances });
    Ok(Report { details, diagnostics: faults.into_iter().flat_map(|fault| fault.diagnostics).collect(), ..report })
}
