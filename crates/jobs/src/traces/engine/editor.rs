//! What the editor asks for as the user types.

use smallscope_core::Budget;
use smallscope_traces::{self as engine, Analyser, Explanation, Method, draw};

use super::inputs::Reader;
use super::{Outcome, analyze};
use crate::traces::{FileKind, Glance, Inputs, TracesDetails};
use crate::{Details, Report, Status, Verdict};

/// The work that a glance at one multi-trace may take: some tens of milliseconds.
const GLANCE_POLLS: u64 = 200;

/// Faults outside the model are reported with its diagram, which does not depend on them.
pub(super) fn outline(reader: &Reader<'_>) -> Outcome<Report> {
    let inputs = Inputs::default();
    let model = reader.model(&inputs)?;
    let (signature, mut analyser) = (model.signature(), Analyser::new(&model));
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
        let (verdict, status) = analyze::verdict(if is_untested { engine::Verdict::Inconc } else { judgement.verdict });
        let class = judgement.class.map(analyze::class);
        glances.push(Glance { file: source.name, verdict, status, class, conflict });
    }
    let first_conflict = glances.iter().find_map(|glance| glance.conflict.as_ref()?.stretches.first());
    let file = first_conflict.map_or(reader.model_name(&inputs), |stretch| &stretch.file);
    let report = Report::new(file, Verdict::Ok, Status::Success, "The model has no errors.".to_owned());
    let details = Details::Traces(TracesDetails::Outline { svg: draw::to_svg(&model), glances });
    Ok(Report { details, diagnostics: faults.into_iter().flat_map(|fault| fault.diagnostics).collect(), ..report })
}
