//! Logs with columns, as CSV files and spreadsheets have them.

use nom::Offset;
use smallscope_core::{Diagnostic, FileId};
use smallvec::SmallVec;

use super::json::same_name;
use super::records::{Row, Visit};
use super::{LogFormat, direction_of};
use crate::read::span_of;

/// How many lines of titles and comments may come before a header.
const PREAMBLE_LINES: usize = 20;

pub(super) struct Table<'a> {
    pub file: FileId,
    pub source: &'a str,
    /// The columns to read. The first three are the lifeline, the direction and the message.
    pub fields: &'a [String],
    /// A mapping may make those three of other columns.
    pub is_mapped: bool,
}

struct Header<'t> {
    line: &'t str,
    delimiter: u8,
    names: csv::StringRecord,
}

fn is_direction(field: &str) -> bool {
    direction_of(unquoted(field)).is_some()
}

fn csv_reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// A field after `, ` keeps its quotes, and no name has one.
fn unquoted(field: &str) -> &str {
    let is_bare = |edge: Option<&u8>| edge.is_some_and(u8::is_ascii_alphanumeric);
    if is_bare(field.as_bytes().first()) && is_bare(field.as_bytes().last()) {
        field
    } else {
        field.trim().trim_matches('"')
    }
}

impl Table<'_> {
    fn fault(&self, text: &str, message: String) -> Diagnostic {
        Diagnostic::new(span_of(self.file, self.source, text), message)
    }

    /// Returns how many rows were comments that look like events.
    pub fn read(&self, format: LogFormat, visit: Visit<'_>) -> Result<usize, Diagnostic> {
        let text = self.source.trim_start_matches('\u{feff}');
        let header = self.find_header(text).ok_or_else(|| self.lack_of_header(text, format))?;
        self.read_csv(text, &header, visit)
    }

    /// The header is the first line that names the three columns, or most of a mapping's. It shows what separates them.
    fn find_header<'t>(&self, text: &'t str) -> Option<Header<'t>> {
        let sought = if self.is_mapped { self.fields } else { &self.fields[..3] };
        let least = if self.is_mapped { 1 } else { sought.len() };
        let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(PREAMBLE_LINES);
        let headers = lines.flat_map(|line| {
            b",;\t|".iter().filter_map(move |&delimiter| {
                let names = csv_reader(line, delimiter).records().next()?.ok()?;
                let has = |column: &&String| names.iter().any(|name| same_name(unquoted(name), column));
                Some((sought.iter().filter(has).count(), Header { line, delimiter, names }))
            })
        });
        let mut best: Option<(usize, Header<'t>)> = None;
        for (count, header) in headers.filter(|(count, _)| *count >= least) {
            if count == sought.len() {
                return Some(header);
            }
            best = best.filter(|(most, _)| *most >= count).or(Some((count, header)));
        }
        best.map(|(_, header)| header)
    }

    fn lack_of_header(&self, text: &str, format: LogFormat) -> Diagnostic {
        let lack = match self.fields {
            [lifeline, direction, message, ..] if !self.is_mapped => {
                format!("no header names the columns `{lifeline}`, `{direction}` and `{message}`")
            }
            _ => "no header names a column that the mapping uses".to_owned(),
        };
        let first_line = text.trim_start().split(['\n', '\r']).next().unwrap_or(text);
        if format == LogFormat::Csv {
            return self.fault(first_line, lack).with_help("give other names with --columns");
        }
        let fault = self.fault(first_line, format!("this file may be a log, but it is not JSON lines, and {lack}"));
        fault
            .with_help("give patterns with --map or other names with --columns, or unpack it; if it is no log, move it")
    }

    fn read_csv(&self, text: &str, header: &Header<'_>, visit: Visit<'_>) -> Result<usize, Diagnostic> {
        let places =
            |column| header.names.iter().enumerate().filter(move |(_, name)| same_name(unquoted(name), column));
        if let Some(twice) = self.fields[..3].iter().find(|column| places(column).count() > 1) {
            return Err(self.fault(header.line, format!("two columns are named `{twice}`")));
        }
        let places: Vec<Option<usize>> = self.fields.iter().map(|column| Some(places(column).next()?.0)).collect();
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
            if row.bytes().any(|byte| byte == b'\n' || byte == b'\r')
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
                commented += usize::from(self.is_mapped || is_event(&row));
            } else if record.iter().any(|field| !field.trim().is_empty()) && row != header.line.trim() {
                if record.iter().skip(header.names.len()).any(is_direction) {
                    return Err(self.fault(row, "this line seems to hold two rows".to_owned()));
                }
                let value = |place: &Option<usize>| place.and_then(|place| record.get(place)).map_or("", unquoted);
                let values: SmallVec<[&str; 8]> = places.iter().map(value).collect();
                let span = span_of(self.file, self.source, row);
                visit(&Row { span, text: row, values: &values, is_plain_text: false, is_reply: false })?;
            }
        }
        Ok(commented)
    }
}
