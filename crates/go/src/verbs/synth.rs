//! `go synth`.

use serde::{Deserialize, Serialize};
use smallscope_core::{Sources, Span};
use smallscope_verb::{Diagnostic, File, Options, Status, Usage, Verb, Verdict, locate};

use super::{GoDetails, GoProgress, Report, Runner};
use crate::synth::{self, Context, Snippet, Synthesised};

const EXAMPLES: &str = "\
Examples:
  smallscope go synth --out suite                     Make the programs of the built-in contexts and snippets
  smallscope go synth contexts snippets --out suite   Make those of your own
  smallscope go synth --templates mine                Copy the built-in contexts and snippets, to edit them";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct GoSynthOptions {
    /// How many of the first files are contexts. Without it, the contexts are those with a package clause.
    #[option(operand)]
    pub contexts: Option<u32>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GoProgram {
    pub snippet: String,
    pub context: String,
    pub bound: Option<String>,
    /// Unique, and safe as the name of a file.
    pub name: String,
    pub source: String,
}

/// The files are contexts and snippets. One report per program, or one for all that is wrong with them.
pub struct SynthVerb;

impl Verb for SynthVerb {
    type Options = GoSynthOptions;
    type Result = GoDetails;
    type Progress = GoProgress;

    const USAGE: Usage = Usage::making("Make benchmark programs by putting each snippet in each context", "", EXAMPLES);

    fn run(options: &GoSynthOptions, runner: &Runner<'_>) {
        run(runner.files, options, runner);
    }

    fn operands(_: &GoSynthOptions, _: &[File]) -> Option<Vec<String>> {
        // The command line takes folders.
        None
    }
}

fn files_of(folder: &str, files: &[(&str, &str)]) -> Vec<File> {
    files.iter().map(|(name, text)| File { name: format!("{folder}/{name}"), text: (*text).to_owned() }).collect()
}

pub fn default_contexts() -> Vec<File> {
    files_of("contexts", synth::CONTEXTS)
}

pub fn default_snippets() -> Vec<File> {
    files_of("snippets", synth::SNIPPETS)
}

pub(super) fn template_name(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    name.strip_suffix(".go").unwrap_or(name)
}

pub(super) fn read(files: &[File], options: &GoSynthOptions) -> Result<(Vec<Context>, Vec<Snippet>), Vec<Diagnostic>> {
    let mut sources = Sources::default();
    let mut faults = Vec::new();
    let mut names = Vec::new();
    let mut contexts = Vec::new();
    let mut snippets = Vec::new();
    for (index, File { name, text }) in files.iter().enumerate() {
        let id = sources.add(name, text.clone());
        let name = template_name(name);
        let is_context = options.contexts.map_or_else(|| synth::is_context(text), |count| index < count as usize);
        let outcome = if names.contains(&(is_context, name)) {
            Err(smallscope_core::Diagnostic::new(Span::new(id, 0..0), format!("another file is named `{name}` too")))
        } else if is_context {
            Context::read(id, name, text).map(|context| contexts.push(context))
        } else {
            Snippet::read(id, name, text).map(|snippet| snippets.push(snippet))
        };
        names.push((is_context, name));
        faults.extend(outcome.err());
    }
    match faults[..] {
        [] if contexts.is_empty() => {
            Err(Report::unreadable(&files[0].name, "there is no context to put the snippets in").diagnostics)
        }
        [] => Ok((contexts, snippets)),
        _ => Err(locate(&sources, &faults)),
    }
}

fn run(files: &[File], options: &GoSynthOptions, runner: &Runner<'_>) {
    let (contexts, snippets) = match read(files, options) {
        Ok(templates) => templates,
        Err(diagnostics) => return runner.report(Report::error(&diagnostics[0].file.clone(), diagnostics)),
    };
    for Synthesised { snippet, context, bound, name, source, .. } in synth::synthesise(&contexts, &snippets) {
        let message =
            format!("{snippet} in {context}{}", bound.as_ref().map(|bound| format!("({bound})")).unwrap_or_default());
        let report = Report::new(&format!("{name}/main.go"), Verdict::Generated, Status::Success, message);
        let details = Some(GoDetails::Program(GoProgram { snippet, context, bound, name, source }));
        runner.report(Report { details, ..report });
    }
}
