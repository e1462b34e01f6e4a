//! PlantUML and Mermaid sequence diagrams as models.
//!
//! `blocks` finds the diagrams in a file. `plantuml`, after `preprocess`, and `mermaid` turn their lines into the same
//! statements, of which `assemble` makes an interaction.

mod assemble;
mod blocks;
mod label;
mod mermaid;
mod plantuml;
mod preprocess;

use smallscope_core::{Diagnostic, FileId, Files, Sources, Span};

use self::blocks::{Block, Language};
use crate::model::{Interaction, Model, Operator, Signature};

/// The participant that stands for the environment, as Mermaid has no arrow with a loose end.
pub(crate) const OUTSIDE: &str = "(outside)";

/// The sequence diagrams of a file, as one model.
#[derive(Clone, Debug)]
pub struct Diagrams {
    pub model: Model,
    /// What a diagram says, and the model does not.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone)]
struct Line {
    /// Without white space at its ends.
    text: String,
    span: Span,
}

enum Statement {
    Participant {
        id: String,
        label: Option<String>,
    },
    Arrow(Arrow),
    Open(Frame, String),
    Else,
    End,
    /// It bears on behaviour, but has no meaning in a model. The text says so.
    Ignored(String),
}

#[derive(Clone, Default)]
struct Arrow {
    /// Absent for the environment.
    from: Option<String>,
    to: Option<String>,
    /// As it is written, with any markup.
    label: String,
    is_dashed: bool,
    may_be_lost: bool,
    /// It is drawn level with the one before it.
    is_beside_previous: bool,
}

impl Arrow {
    fn reversed(&self) -> Self {
        Self { from: self.to.clone(), to: self.from.clone(), ..self.clone() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Frame {
    Alt,
    Opt,
    Loop,
    Par,
    Break,
    /// Mermaid's, which may be followed by one of its options.
    Critical,
    Group,
}

type Statements = Vec<(Span, Statement)>;

/// The first word in small letters, and the rest.
fn keyword(text: &str) -> (String, &str) {
    let end = text.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(text.len());
    (text[..end].to_lowercase(), text[end..].trim_start())
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// Whether a text has what may be a sequence diagram.
pub fn has_diagram(text: &str) -> bool {
    !blocks::find(FileId::from_index(0), text).is_empty()
}

/// A file with several diagrams allows the runs of each, unless one is `chosen` by its number. Included files are added
/// to `sources`.
pub fn read_diagrams(
    sources: &mut Sources,
    file: FileId,
    chosen: Option<usize>,
    files: Files<'_>,
) -> Result<Diagrams, Diagnostic> {
    let start = Span::new(file, 0..0);
    let mut blocks = blocks::find(file, &sources[file].text);
    if blocks.is_empty() && blocks::is_named_for_plantuml(&sources[file].name) {
        let lines = blocks::lines(file, &sources[file].text).collect();
        blocks.push(Block { language: Language::PlantUml, start, lines });
    }
    let mut signature = Signature { is_free_text: true, ..Signature::default() };
    let mut warnings = Vec::new();
    let mut interactions = Vec::new();
    let mut count = 0;
    for Block { language, start, lines } in blocks {
        if language == Language::PlantUml && plantuml::is_of_another_kind(&lines) {
            warnings.push(Diagnostic::new(start, "this is no sequence diagram, and was left out"));
            continue;
        }
        count += 1;
        if chosen.is_some_and(|chosen| chosen != count) {
            continue;
        }
        if interactions.len() == 1 {
            let message = "the file has several diagrams, and logs may fit any one of them; --diagram N chooses one";
            warnings.push(Diagnostic::new(start, message));
        }
        let statements = match language {
            Language::Mermaid => mermaid::statements(&lines)?,
            Language::PlantUml => plantuml::statements(&preprocess::expand(lines, sources, files, &mut warnings)?)?,
        };
        interactions.push(assemble::interaction(statements, &mut signature, &mut warnings)?);
    }
    if interactions.is_empty() && count > 0 {
        let message = format!("there is no diagram {}: the file has {count}", chosen.unwrap_or_default());
        return Err(Diagnostic::new(start, message));
    }
    if signature.messages.len() == 0 {
        let fault = Diagnostic::new(start, "this file has no sequence diagram with a message");
        return Err(fault.with_help("one starts with `sequenceDiagram` in Mermaid, and with `@startuml` in PlantUML"));
    }
    Ok(Diagrams { model: Model { signature, interaction: Interaction::of(Operator::Alt, interactions) }, warnings })
}
