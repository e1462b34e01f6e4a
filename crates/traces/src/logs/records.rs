//! Cuts logs of any format into rows.

use std::borrow::Cow;

use smallscope_core::{Diagnostic, FileId, Sources, Span};
use smallvec::SmallVec;

use super::format::rotation;
use super::json::{self, Json};
use super::table::Table;
use super::{LogFormat, Mapper, spans};
use crate::read::span_of;

pub(crate) struct Row<'a> {
    pub span: Span,
    /// What a pattern is matched against.
    pub text: &'a str,
    /// One for each of the mapper's fields. It is empty where the row has none.
    pub values: &'a [&'a str],
    pub is_plain_text: bool,
    /// It is the end of a span.
    pub is_reply: bool,
}

pub(super) type Visit<'v> = &'v mut dyn FnMut(&Row<'_>) -> Result<(), Diagnostic>;

/// Counts what gives no event, or lacks something. Each kind has its words for one and for many, and its first place.
#[derive(Default)]
pub(crate) struct Skips(Vec<([String; 2], usize, Span)>);

impl Skips {
    pub fn note(&mut self, words: [&str; 2], place: Span) {
        match self.0.iter_mut().find(|(own, ..)| own[0] == words[0]) {
            Some((_, count, _)) => *count += 1,
            None => self.0.push((words.map(str::to_owned), 1, place)),
        }
    }

    pub fn sentences<'a>(&'a self, sources: &'a Sources) -> impl Iterator<Item = String> + 'a {
        self.0.iter().map(|([one, many], count, place)| {
            let source = &sources[place.file];
            let at = format!("{}:{}", source.name, source.locate(&[place.start])[0].line);
            if *count == 1 { format!("1 {one}, at {at}.") } else { format!("{count} {many}, the first at {at}.") }
        })
    }
}

/// What reading found besides the rows.
#[derive(Default)]
pub(crate) struct Findings {
    pub skips: Skips,
    /// By file, how many rows were comments that look like events.
    pub commented: Vec<(FileId, usize)>,
}

pub(super) fn is_export(sources: &Sources, (file, format): (FileId, LogFormat)) -> bool {
    format != LogFormat::Csv && spans::is_export(&sources[file].text)
}

/// Visits the rows of all files. Rotated files come oldest first, and the spans of all exports last.
pub(crate) fn read_rows(
    sources: &Sources,
    files: &[(FileId, LogFormat)],
    mapper: &Mapper<'_>,
    visit: Visit<'_>,
) -> Result<Findings, Diagnostic> {
    let (exports, logs): (Vec<_>, Vec<_>) = files.iter().partition(|&&file| is_export(sources, file));
    let rotations: Vec<_> = logs.iter().map(|&(file, _)| rotation(&sources[file].name)).collect();
    let mut order: Vec<usize> = (0..logs.len()).collect();
    order
        .sort_by_cached_key(|&own| (rotations.iter().position(|other| other.0 == rotations[own].0), &rotations[own].1));
    let mut findings = Findings::default();
    for (file, format) in order.into_iter().map(|index| logs[index]) {
        let source = &*sources[file].text;
        let text = source.trim_start_matches('\u{feff}');
        let starts_as_json = text.trim_start().starts_with('{') && !mapper.has_line_pattern();
        match format {
            _ if text.trim().is_empty() => {}
            LogFormat::Either if !starts_as_json && mapper.has_patterns() => {
                let values = vec![""; mapper.fields.len()];
                let mut lines = text.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty());
                lines.try_for_each(|text| {
                    let span = span_of(file, source, text);
                    visit(&Row { span, text, values: &values, is_plain_text: true, is_reply: false })
                })?;
            }
            LogFormat::Csv | LogFormat::Either if format == LogFormat::Csv || !starts_as_json => {
                let table = Table { file, source, fields: &mapper.fields, is_mapped: mapper.is_mapped() };
                findings.commented.push((file, table.read(format, visit)?));
            }
            _ => read_json_lines(file, source, &mapper.fields, visit)?,
        }
    }
    let exports: Vec<FileId> = exports.into_iter().map(|(file, _)| file).collect();
    spans::read(sources, &exports, &mapper.fields, &mut findings.skips, visit)?;
    Ok(findings)
}

fn read_json_lines(file: FileId, source: &str, fields: &[String], visit: Visit<'_>) -> Result<(), Diagnostic> {
    for (text, value) in json::values(source.trim_start_matches('\u{feff}')) {
        let fault = |cause: String| {
            let line = span_of(file, source, text.lines().next().unwrap_or(text));
            let fault = Diagnostic::new(line, format!("this is not a JSON object{cause}"));
            fault.with_help("a log has one object on each line, with no brackets or commas around them")
        };
        let object = value.map_err(|error| fault(format!(": {error}")))?;
        if !matches!(object, Json::Object(_)) {
            return Err(fault(String::new()));
        }
        let values: SmallVec<[Cow<'_, str>; 8]> = fields.iter().map(|name| object.at(name).field()).collect();
        let values: SmallVec<[&str; 8]> = values.iter().map(|value| &**value).collect();
        visit(&Row {
            span: span_of(file, source, text),
            text,
            values: &values,
            is_plain_text: false,
            is_reply: false,
        })?;
    }
    Ok(())
}
