//! Cuts a log, which is CSV or JSON lines, into rows of fields. No line that may be an event is passed over unsaid.

use std::collections::BTreeSet;

use nom::Offset;
use serde_json::{Map, Value};
use smallscope_core::{Diagnostic, FileId};

use super::tokens::span_of;

pub(super) const EMISSIONS: [&str; 8] = ["!", "send", "sent", "emit", "emission", "out", "tx", "snd"];
pub(super) const RECEPTIONS: [&str; 8] = ["?", "receive", "received", "recv", "reception", "in", "rx", "rcv"];
/// Rows in a row with the same value in this optional column are one event.
const SIMULTANEOUS: &str = "simultaneous";
/// How many lines of titles and comments may come before a CSV header.
const PREAMBLE_LINES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LogFormat {
    Csv,
    JsonLines,
    /// JSON lines if the text starts with a brace, and else CSV.
    Either,
}

impl LogFormat {
    /// The format that a file's name stands for. A rotated log, such as `a.log.1`, has its ending further in.
    pub fn of_file(name: &str) -> Option<Self> {
        let name = name.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
        let mut endings = name.rsplit('.').take(name.matches('.').count());
        match endings.find(|ending| !ending.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'))? {
            "csv" | "tsv" => Some(Self::Csv),
            "jsonl" | "ndjson" | "json" => Some(Self::JsonLines),
            "log" => Some(Self::Either),
            _ => None,
        }
    }
}

/// The names of the lifeline, direction and message columns. Case does not matter.
#[derive(Clone, Copy, Debug)]
pub struct Columns<'a>(pub [&'a str; 3]);

impl Default for Columns<'_> {
    fn default() -> Self {
        Self(["lifeline", "direction", "message"])
    }
}

/// The lifelines that a log mentions. Absent if it cannot be cut into rows.
pub fn lifelines_in(text: &str, format: LogFormat, columns: Columns<'_>) -> Option<BTreeSet<String>> {
    let mut lifelines = BTreeSet::new();
    let mut note = |_: &str, [lifeline, ..]: [&str; 4]| {
        if !lifelines.contains(lifeline) {
            lifelines.insert(lifeline.to_owned());
        }
        Ok(())
    };
    Rows { file: FileId::from_index(0), source: text, columns }.read(format, &mut note).ok()?;
    Some(lifelines)
}

/// Is given the text of a row, and its lifeline, direction, message and `simultaneous`.
type Visit<'v> = &'v mut dyn FnMut(&str, [&str; 4]) -> Result<(), Diagnostic>;

#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub file: FileId,
    pub source: &'a str,
    pub columns: Columns<'a>,
}

struct Header<'t> {
    line: &'t str,
    delimiter: u8,
    names: csv::StringRecord,
}

pub(super) fn is_among(words: [&str; 8], direction: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(direction))
}

fn is_direction(field: &str) -> bool {
    is_among(EMISSIONS, unquoted(field)) || is_among(RECEPTIONS, unquoted(field))
}

fn same_name(first: &str, second: &str) -> bool {
    first.trim().chars().flat_map(char::to_lowercase).eq(second.chars().flat_map(char::to_lowercase))
}

fn csv_reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// A field after `, ` keeps its quotes, and no name has one.
fn unquoted(field: &str) -> &str {
    field.trim().trim_matches('"')
}

impl Rows<'_> {
    pub fn fault(&self, text: &str, message: String) -> Diagnostic {
        Diagnostic::new(span_of(self.file, self.source, text), message)
    }

    /// Returns how many rows were comments that look like events.
    pub fn read(&self, format: LogFormat, visit: Visit<'_>) -> Result<usize, Diagnostic> {
        let text = self.source.trim_start_matches('\u{feff}');
        let is_json =
            format == LogFormat::JsonLines || format == LogFormat::Either && text.trim_start().starts_with('{');
        if text.trim().is_empty() {
            Ok(0)
        } else if is_json {
            self.read_json_lines(text, visit).map(|()| 0)
        } else {
            let header = self.find_header(text).ok_or_else(|| self.lack_of_header(text, format))?;
            self.read_csv(text, &header, visit)
        }
    }

    /// The header is the first line that names the three columns, and shows what separates them.
    fn find_header<'t>(&self, text: &'t str) -> Option<Header<'t>> {
        let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
        lines.take(PREAMBLE_LINES).find_map(|line| {
            b",;\t|".iter().find_map(|&delimiter| {
                let names = csv_reader(line, delimiter).records().next()?.ok()?;
                let has = |column: &&str| names.iter().any(|name| same_name(unquoted(name), column));
                self.columns.0.iter().all(has).then_some(Header { line, delimiter, names })
            })
        })
    }

    fn lack_of_header(&self, text: &str, format: LogFormat) -> Diagnostic {
        let [lifeline, direction, message] = self.columns.0;
        let lack = format!("no header names the columns `{lifeline}`, `{direction}` and `{message}`");
        let first_line = text.trim_start().split(['\n', '\r']).next().unwrap_or(text);
        if format == LogFormat::Csv {
            return self.fault(first_line, lack).with_help("give other names with --columns");
        }
        let fault = self.fault(first_line, format!("this file may be a log, but it is not JSON lines, and {lack}"));
        fault.with_help("convert or unpack it, or give other names with --columns; if it is no log, keep it elsewhere")
    }

    fn read_csv(&self, text: &str, header: &Header<'_>, visit: Visit<'_>) -> Result<usize, Diagnostic> {
        let places =
            |column| header.names.iter().enumerate().filter(move |(_, name)| same_name(unquoted(name), column));
        if let Some(twice) = self.columns.0.iter().find(|column| places(column).count() > 1) {
            return Err(self.fault(header.line, format!("two columns are named `{twice}`")));
        }
        let [lifeline, direction, message] = self.columns.0;
        let places = [lifeline, direction, message, SIMULTANEOUS].map(|column| Some(places(column).next()?.0));
        let is_event = |line: &&str| {
            let fields = csv_reader(line, header.delimiter).records().next().and_then(Result::ok).unwrap_or_default();
            let field = |column: usize| places[column].and_then(|place| fields.get(place));
            field(1).is_some_and(is_direction) && field(0).and(field(2)).is_some()
        };
        let (preamble, rest) = text.split_at(text.offset(header.line));
        let mut titles = preamble.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with('#'));
        if let Some(early) = titles.find(is_event) {
            return Err(self.fault(early, "this row comes before the header".to_owned()));
        }

        let body = &rest[header.line.len()..];
        let mut reader = csv_reader(body, header.delimiter);
        let mut record = csv::StringRecord::new();
        let mut start = 0;
        let mut commented = 0;
        while reader.read_record(&mut record).map_err(|error| self.fault(&body[start..start], error.to_string()))? {
            let end = reader.position().byte() as usize;
            let row = body[std::mem::replace(&mut start, end)..end].trim();
            // An open quote swallows the rows after it, as far as the next stray one.
            if row.contains(['\n', '\r'])
                && (row.matches('"').count() % 2 == 1 || row.split(['\n', '\r']).skip(1).any(|line| is_event(&line)))
            {
                return Err(self.fault(&row[..0], "a quote in this row is never closed".to_owned()));
            }
            if row.starts_with('#') {
                // A spreadsheet's `#N/A`, or a number such as `#12`, may stand in a column that is not read.
                if is_event(&row) && !row.starts_with("# ") && !places[..3].contains(&Some(0)) {
                    let fault = self.fault(row, "this row starts with `#`, but may be an event".to_owned());
                    return Err(fault.with_help("put a space after the `#` of a comment, and quotes around a value"));
                }
                commented += usize::from(is_event(&row));
            } else if record.iter().any(|field| !field.trim().is_empty()) && row != header.line.trim() {
                if record.iter().skip(header.names.len()).any(is_direction) {
                    return Err(self.fault(row, "this line seems to hold two rows".to_owned()));
                }
                visit(row, places.map(|place| place.and_then(|place| record.get(place)).map_or("", unquoted)))?;
            }
        }
        Ok(commented)
    }

    fn read_json_lines(&self, text: &str, visit: Visit<'_>) -> Result<(), Diagnostic> {
        let mut objects = serde_json::Deserializer::from_str(text).into_iter::<Map<String, Value>>();
        let mut start = 0;
        while let Some(object) = objects.next() {
            let rest = text[start..].trim_start();
            let object = object.map_err(|error| {
                let line = rest.lines().next().unwrap_or(rest);
                let fault = self.fault(line, format!("this is not a JSON object: {error}"));
                fault.with_help("a log has one object on each line, with no brackets or commas around them")
            })?;
            start = objects.byte_offset();
            let field = |column| match object.iter().find(|(key, _)| same_name(key, column)) {
                Some((_, Value::String(text))) => text.trim().to_owned(),
                Some((_, Value::Null)) | None => String::new(),
                Some((_, other)) => other.to_string(),
            };
            let [lifeline, direction, message] = self.columns.0;
            let fields = [lifeline, direction, message, SIMULTANEOUS].map(field);
            visit(&text[text.offset(rest)..start], fields.each_ref().map(String::as_str))?;
        }
        Ok(())
    }
}
