//! Every use of a declaration, in all the models that can see it.

use std::collections::BTreeMap;

use serde::Serialize;
use smallscope_alloy::assist::Reading;
use smallscope_alloy::model::ROOT_FILE;
use smallscope_core::{Files, Source, Sources, Span};
use smallscope_verb::{File, Range, ranges};

use crate::place::{Cursor, Place, places};

/// The files that an editor has.
#[derive(Clone, Copy)]
pub struct Project<'a> {
    pub lookup: Files<'a>,
    /// The names of those that may be Alloy. It is not called for a name that only one file can see.
    pub models: &'a dyn Fn() -> Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AlloyReference"))]
#[non_exhaustive]
pub struct Reference {
    #[serde(flatten)]
    pub place: Place,
    pub is_declaration: bool,
}

/// By file, and in the order of the text. A name whose meaning a fault leaves open is among them if it may be a use.
pub fn references(cursor: &Cursor, project: Project<'_>) -> Vec<Reference> {
    let Some(subject) = Subject::at(cursor, project.lookup) else { return Vec::new() };
    let mut references = Vec::new();
    for (file, mentions) in subject.search(project).mentions {
        let Some(Ok(text)) = (project.lookup)(&file) else { continue };
        let is_declaration = |start: &u32| subject.declarations.contains(&(file.clone(), *start));
        let located = subject.locate(&file, text, mentions.keys().copied()).into_iter().zip(mentions.keys());
        references.extend(located.map(|(place, start)| Reference { place, is_declaration: is_declaration(start) }));
    }
    references
}

/// The name at a cursor.
pub(crate) struct Subject {
    pub name: String,
    pub range: Range,
    /// The file of the cursor.
    file: File,
    /// The file and the offset of each that it may refer to.
    pub declarations: Vec<(String, u32)>,
    is_local: bool,
    pub is_in_library: bool,
}

#[derive(Default)]
pub(crate) struct Found {
    /// For each file, the offsets of the subject's name, and whether that is all it can mean there.
    pub mentions: BTreeMap<String, BTreeMap<u32, bool>>,
    /// The models that can see the subject, and whether each has errors.
    pub models: Vec<(File, bool)>,
}

impl Subject {
    pub fn at(cursor: &Cursor, lookup: Files<'_>) -> Option<Self> {
        let file = File::new(&cursor.file, lookup(&cursor.file)?.ok()?);
        Reading::lend(&file.name, &file.text, lookup, |reading| {
            let sources = &reading.model().sources;
            let mention = reading.mention_at(ROOT_FILE, sources[ROOT_FILE].offset(cursor.position()))?;
            let declarations = &mention.declarations;
            Some(Self {
                name: sources.text(mention.span).to_owned(),
                range: ranges(sources, &[mention.span])[0],
                file: file.clone(),
                declarations: declarations.iter().map(|span| (sources[span.file].name.clone(), span.start)).collect(),
                is_local: mention.is_local,
                is_in_library: declarations.iter().any(|span| reading.is_library(span.file)),
            })
        })
    }

    pub fn search(&self, project: Project<'_>) -> Found {
        let mut found = Found::default();
        for model in self.likely_models(project) {
            let has_errors = Reading::lend(&model.name, &model.text, project.lookup, |reading| {
                self.collect(reading, &mut found).then(|| !reading.errors().is_empty())
            });
            found.models.extend(has_errors.map(|has_errors| (model, has_errors)));
        }
        found
    }

    /// Returns whether the model has one of the declarations.
    fn collect(&self, reading: &Reading<'_>, found: &mut Found) -> bool {
        let mut has_declaration = false;
        for (name, start) in &self.declarations {
            let Some(file) = reading.file_named(name) else { continue };
            has_declaration = true;
            for mention in reading.mentions_of(Span { file, start: *start, end: start + self.name.len() as u32 }) {
                let Source { name, .. } = &reading.model().sources[mention.span.file];
                let in_file = found.mentions.entry(name.clone()).or_default();
                *in_file.entry(mention.span.start).or_default() |= mention.declarations.len() == 1;
            }
        }
        has_declaration
    }

    /// The cursor's file, the declarations' files, and all that seem to open one of those, however indirectly.
    fn likely_models(&self, project: Project<'_>) -> Vec<File> {
        let mut likely = vec![self.file.clone()];
        if self.is_local || self.is_in_library {
            return likely;
        }
        let mut names = (project.models)();
        names.extend(self.declarations.iter().map(|(file, _)| file.clone()));
        names.sort();
        names.dedup();
        let others = names.into_iter().filter(|name| *name != self.file.name);
        let mut others: Vec<File> =
            others.filter_map(|name| Some(File { text: (project.lookup)(&name)?.ok()?, name })).collect();
        likely.extend(others.extract_if(.., |other| self.declarations.iter().any(|(file, _)| *file == other.name)));
        let mut next = 0;
        while let Some(opened) = likely.get(next) {
            let base = opened.name.rsplit(['/', '\\']).next().unwrap_or_default();
            let stem = base.rsplit_once('.').map_or(base, |(stem, _)| stem).to_owned();
            likely.extend(others.extract_if(.., |other| other.text.contains("open") && other.text.contains(&stem)));
            next += 1;
        }
        likely
    }

    /// The places of the subject's name at these offsets of a file.
    pub fn locate(&self, file: &str, text: String, starts: impl Iterator<Item = u32>) -> Vec<Place> {
        let mut sources = Sources::default();
        let file = sources.add(file, text);
        let spans: Vec<Span> = starts.map(|start| Span { file, start, end: start + self.name.len() as u32 }).collect();
        places(&sources, &spans)
    }
}
