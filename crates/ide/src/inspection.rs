//! What an editor shows as the user types.

use smallscope_alloy::Model;
use smallscope_alloy::assist::Reading;
use smallscope_alloy::model::ROOT_FILE;
use smallscope_alloy::verbs::{Command, commands_of, notes_on};
use smallscope_alloy_syntax::marks;
use smallscope_core::{Files, Span};
use smallscope_verb::{Range, ranges};

use crate::contents::{Item, items_of};
use crate::place::{Place, places};

/// Of errors, and of warnings. A file with more has one fault many times over.
const MOST_PROBLEMS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Inspection {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// Those that can be run, so none while there are errors.
    pub commands: Vec<Command>,
    /// The marked expressions, without the `#m#(..)` before them.
    pub marks: Vec<Range>,
    pub items: Vec<Item>,
    /// Remarks on how the files were read.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub place: Place,
    pub message: String,
    pub help: Option<String>,
    /// The fixed name of a warning, such as `unused-variable`.
    pub kind: Option<String>,
    /// If it is in another file than the main one: the path in the `open` that leads there.
    pub opened_at: Option<Range>,
}

/// Of the model whose main file has this name and text.
pub fn inspect(name: &str, text: &str, lookup: Files<'_>) -> Inspection {
    Reading::lend(name, text, lookup, |reading| {
        let model = reading.model();
        let errors = reading.errors().into_iter().map(|error| (error.span, error.message, error.help, None));
        let errors = problems(reading, errors);
        let warnings = reading.warnings().into_iter();
        let warnings = warnings.map(|warning| (warning.span, warning.message, None, Some(warning.kind.name())));
        Inspection {
            commands: if errors.is_empty() { commands_of(model) } else { Vec::new() },
            errors,
            warnings: problems(reading, warnings),
            marks: marks_of(model),
            items: items_of(&model.syntax, &model.sources),
            notes: notes_on(model),
        }
    })
}

/// Each is given as its place, message, help and kind.
fn problems(
    reading: &Reading<'_>,
    found: impl Iterator<Item = (Span, String, Option<String>, Option<&'static str>)>,
) -> Vec<Problem> {
    let sources = &reading.model().sources;
    let found: Vec<_> = found.take(MOST_PROBLEMS).collect();
    let spans: Vec<Span> = found.iter().map(|each| each.0).collect();
    let problems = found.into_iter().zip(places(sources, &spans)).map(|((span, message, help, kind), place)| {
        let opened_at = reading.open_leading_to(span.file).map(|path| ranges(sources, &[path])[0]);
        Problem { place, message, help, kind: kind.map(str::to_owned), opened_at }
    });
    problems.collect()
}

fn marks_of(model: &Model) -> Vec<Range> {
    let sites = marks(&model.syntax, &model.sources[ROOT_FILE].text);
    ranges(&model.sources, &sites.iter().map(|site| site.mark.extent).collect::<Vec<_>>())
}
