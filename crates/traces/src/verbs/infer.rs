//! `traces infer`.

use serde::{Deserialize, Serialize};
use smallscope_core::{Diagnostic, FileId, Sources};
use smallscope_verb::{File, Options, Usage, Verb};

use super::inputs::{Reader, rejected};
use super::{
    Format, Inputs, LogOptions, Refusable, Report, Runner, TracesDetails, TracesProgress, counted, generated, refusal,
};
use crate::generate::infer::{Draft, draft};
use crate::logs::Journal;
use crate::{Analyser, LogFormat, Mapping, Method, Sessions, Verdict, draw, read_diagrams};

const EXAMPLES: &str = "\
Examples:
  smallscope traces infer spans.json --out flow.mmd
  smallscope traces infer app.log --map app.toml --by id --format plantuml";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesInferOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct InferOptions {
    pub inputs: Inputs,
    pub logs: LogOptions,
    /// The form of the diagram. A file that ends in .puml gets plantuml, and one in .svg svg.
    #[option(value = "FORMAT", default = Format::Mermaid)]
    pub format: Format,
}

/// One report.
pub struct InferVerb;

impl Verb for InferVerb {
    type Options = InferOptions;
    type Result = TracesDetails;
    type Progress = TracesProgress;

    const USAGE: Usage = Usage {
        without: &["/inputs/diagram"],
        ..Usage::making("Draft a sequence diagram from the logs of sessions that went well", "", EXAMPLES)
    };

    fn run(options: &InferOptions, runner: &Runner<'_>) {
        Reader::lend(runner, |reader| infer(reader, options).map(|report| runner.report(report)));
    }

    fn operands(options: &InferOptions, files: &[File]) -> Option<Vec<String>> {
        Some(options.inputs.trace_operands(files)?.into_iter().chain(options.logs.operand(files)).collect())
    }
}

fn infer(reader: &Reader<'_>, options: &InferOptions) -> Refusable<Report> {
    let traces = reader.traces(&options.inputs)?;
    let source = match &traces[..] {
        [source] if !source.logs.is_empty() => source,
        _ => return Err(refusal(&traces[0].name, "a draft is made of one set of logs; --by tells its sessions apart")),
    };
    let name = &source.name;
    let mut sources = Sources::default();
    let mapping = reader.mapping(&options.logs, &options.inputs, &mut sources)?;
    let files = reader.load(source, &mut sources)?;
    let journal = Journal::read(&sources, &files, &mapping, &[], reader.runner.workers)
        .and_then(|journal| journal.blame_if_empty(&mapping));
    let journal = journal.map_err(|fault| rejected(name, &sources, fault))?;
    let draft = draft(&journal, &mapping);
    let draft = draft
        .ok_or_else(|| refusal(name, "the logs have too many hosts for a diagram; a mapping can give them roles"))?;
    if draft.model.interaction.arrows().is_empty() {
        return Err(refusal(name, "no session of the logs has an event"));
    }
    let checked = fitting(reader, &draft, mapping, &mut sources, &files);
    let (fitting, count, mut notes) = checked.map_err(|fault| rejected(name, &sources, fault))?;
    if !draft.unlogged.is_empty() {
        notes.push(format!("No log has an event of `{}`, so --whole needs --unlogged.", draft.unlogged.join("`, `")));
    }
    let message = format!("A draft that has {fitting} of {} as a complete run.", counted(count, "session"));
    let text = options.format.draw(&draft.model);
    Ok(Report { notes, ..generated(name, message, TracesDetails::Diagram { text }) })
}

/// Checks the logs against the draft as it is written. Returns how many sessions fit, how many there are, and the
/// reader's remarks.
fn fitting(
    reader: &Reader<'_>,
    draft: &Draft,
    mut mapping: Mapping,
    sources: &mut Sources,
    files: &[(FileId, LogFormat)],
) -> Result<(usize, usize, Vec<String>), Diagnostic> {
    let file = sources.add("draft.mmd", draw::to_mermaid(&draft.model));
    let model = read_diagrams(sources, file, None, &|_| None)?.model;
    mapping.deadlines.clear();
    mapping.roles.retain(|(role, _)| model.signature.lifelines.find(&role.text).is_some());
    mapping.unlogged.clear();
    draft.unlogged.iter().for_each(|participant| mapping.add_unlogged(participant));
    let sessions = Sessions::read(sources, files, &mapping, &model, reader.runner.workers)?;
    let mut analysers: Vec<Analyser<'_>> = sessions.models().map(Analyser::forgetful).collect();
    let budget = reader.runner.budget();
    let mut fitting = 0;
    let mut undecided = 0;
    for index in 0..sessions.count() {
        let session = sessions.get(index)?;
        let judged = analysers[session.model].judge(&session.recording.trace, Method::Whole, &budget);
        undecided += usize::from(judged.is_err());
        fitting += usize::from(judged.is_ok_and(|judgement| judgement.verdict == Verdict::Pass));
    }
    let mut remarks = sessions.remarks().to_vec();
    if undecided > 0 {
        remarks.push(format!("A limit ended the check of {}, which may fit too.", counted(undecided, "session")));
    }
    Ok((fitting, sessions.count(), remarks))
}
