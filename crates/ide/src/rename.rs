//! Renames a declaration and its uses. Every model that sees it is read again, and must mean what it did.

use serde::Serialize;
use smallscope_alloy::model::ROOT_FILE;
use smallscope_alloy::{Model, Rejected};
use smallscope_alloy_syntax::{Dialect, continues_name};
use smallscope_core::{Edit, Files, Span, apply_edits};
use smallscope_verb::{File, Range, TextEdit};

use crate::meaning;
use crate::place::Cursor;
use crate::references::{Found, Project, Subject};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloyFileEdits"))]
#[non_exhaustive]
pub struct FileEdits {
    pub file: String,
    pub edits: Vec<TextEdit>,
}

/// The range of the name at the cursor, or why it cannot be renamed, as a sentence.
pub fn renamable(cursor: &Cursor, lookup: Files<'_>) -> Result<Range, String> {
    subject(cursor, lookup).map(|subject| subject.range)
}

/// The edits that give the name at the cursor a new one, or why there are none, as a sentence.
pub fn rename(cursor: &Cursor, new_name: &str, project: Project<'_>) -> Result<Vec<FileEdits>, String> {
    let subject = subject(cursor, project.lookup)?;
    if new_name.is_empty() || !new_name.chars().all(|character| continues_name(character, Dialect::Legacy)) {
        return Err(format!("`{new_name}` is not a name."));
    }
    let mut found = subject.search(project);
    let is_concerned = |model: &File| model.text.contains(&subject.name) || model.text.contains(new_name);
    if let Some((model, _)) = found.models.iter().find(|(model, has_errors)| *has_errors && is_concerned(model)) {
        return Err(format!("Mend the errors of {} first: they may hide a use of `{}`.", model.name, subject.name));
    }
    found.models.retain(|(_, has_errors)| !has_errors);
    let renaming = Renaming { subject: &subject, found: &found, new_name, lookup: project.lookup };
    // Nothing records which meaning a name has as a macro's argument, so there both are tried.
    renaming.attempt(|is_certain| is_certain).or_else(|refusal| renaming.attempt(|_| true).map_err(|_| refusal))
}

fn subject(cursor: &Cursor, lookup: Files<'_>) -> Result<Subject, String> {
    let subject = Subject::at(cursor, lookup).ok_or("There is no name here that can be renamed.")?;
    let name = &subject.name;
    match subject.declarations.len() {
        _ if subject.is_in_library => Err(format!("`{name}` is declared in the built-in library.")),
        0 => Err(format!("`{name}` is not declared in this model.")),
        1 => Ok(subject),
        _ => Err(format!("`{name}` may have several meanings here. Rename it where it is declared.")),
    }
}

struct Renaming<'a> {
    subject: &'a Subject,
    found: &'a Found,
    new_name: &'a str,
    lookup: Files<'a>,
}

impl Renaming<'_> {
    /// `is_wanted` chooses among the mentions, by whether they certainly refer to the subject.
    fn attempt(&self, is_wanted: fn(bool) -> bool) -> Result<Vec<FileEdits>, String> {
        let mut renamed = Vec::new();
        let mut all_edits = Vec::new();
        for (file, mentions) in &self.found.mentions {
            let text = (self.lookup)(file).and_then(Result::ok).ok_or_else(|| format!("{file} cannot be read."))?;
            let starts = mentions.iter().filter(|mention| is_wanted(*mention.1)).map(|mention| *mention.0);
            let length = self.subject.name.len() as u32;
            let spans = starts.clone().map(|start| Span { file: ROOT_FILE, start, end: start + length });
            let edits: Vec<Edit> = spans.map(|span| Edit { span, text: self.new_name.to_owned() }).collect();
            renamed.push(File::new(file, apply_edits(&text, &edits)));
            let places = self.subject.locate(file, text, starts).into_iter();
            let edits = places.map(|place| TextEdit { range: place.range, text: self.new_name.to_owned() });
            all_edits.push(FileEdits { file: file.clone(), edits: edits.collect() });
        }
        self.found.models.iter().try_for_each(|(model, _)| self.confirm(model, &renamed))?;
        all_edits.retain(|file| !file.edits.is_empty());
        Ok(all_edits)
    }

    fn confirm(&self, model: &File, renamed: &[File]) -> Result<(), String> {
        let text_of = |name: &str| renamed.iter().find(|file| file.name == name).map(|file| file.text.clone());
        let lookup = |name: &str| text_of(name).map(Ok).or_else(|| (self.lookup)(name));
        let before = Model::read(&model.name, &model.text, self.lookup);
        let after = Model::read(&model.name, text_of(&model.name).as_ref().unwrap_or(&model.text), &lookup);
        let new_name = self.new_name;
        match (before, after) {
            (Ok(before), Ok(after)) if meaning::is_same(&before, &after) => Ok(()),
            (_, Ok(_)) => {
                Err(format!("`{new_name}` has a meaning already, so {} would say something else.", model.name))
            }
            (_, Err(Rejected { sources, diagnostics })) => {
                let error = &diagnostics[0];
                let source = &sources[error.span.file];
                let line = source.locate(&[error.span.start])[0].line;
                Err(format!("`{new_name}` would make an error at {}:{line}: {}.", source.name, error.message))
            }
        }
    }
}
