//! The table of results, in the form that the experiment's own scripts write and read, with one more column.

use smallscope_core::{Diagnostic, FileId, Sources, Span};

use super::{Case, Origin, median};
use crate::analysis::{Class, Verdict};

pub const TABLE_HEADER: &str =
    "name;kind;verdict;trace_length;hibou_time_tries;hibou_tries_quickest;hibou_time_median;class\n";
const TIMEOUT: &str = "TIMEOUT";

/// The timed analyses of one case by one method.
#[derive(Clone, Debug)]
pub struct Measurement {
    pub verdict: Verdict,
    pub class: Option<Class>,
    /// The time of each try.
    pub seconds: Vec<f64>,
}

impl Case {
    /// A line of the table. Without a measurement, a limit was reached. `quickest` names the fastest method of each try.
    pub fn to_line(&self, measurement: Option<&Measurement>, quickest: &[&str]) -> String {
        let name = &self.name;
        let kind = self.origin.code();
        let length = self.trace.len();
        let Some(Measurement { verdict, class, seconds }) = measurement else {
            return format!("{name};{kind};{TIMEOUT};{length};[];[];None;None\n");
        };
        let tries: Vec<String> = seconds.iter().map(|seconds| format!("{seconds:.9}")).collect();
        let quickest: Vec<String> = quickest.iter().map(|method| format!("'{method}'")).collect();
        let verdict = verdict.name();
        let class = class.map_or("None", Class::name);
        let median = median(seconds);
        format!(
            "{name};{kind};{verdict};{length};[{}];[{}];{median:.9};{class}\n",
            tries.join(", "),
            quickest.join(", ")
        )
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Table {
    pub title: String,
    pub rows: Vec<Row>,
    /// The origins of the cases that reached a limit.
    pub timeouts: Vec<Origin>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    pub name: String,
    pub origin: Origin,
    pub verdict: Verdict,
    pub length: u32,
    pub seconds: f64,
}

impl Table {
    /// Tells a table from a log, which is a CSV file too.
    pub fn is_table(text: &str) -> bool {
        text.trim_start_matches('\u{feff}').splitn(4, [';', ',']).take(3).eq(["name", "kind", "verdict"])
    }

    /// Reads a table of ours or of HIBOU's experiment, separated by `;` as written or by `,` as a spreadsheet saves it.
    pub fn read(sources: &Sources, file: FileId, title: &str) -> Result<Self, Diagnostic> {
        let text = &sources[file].text;
        let delimiter = text.bytes().find(|byte| b";,\t".contains(byte)).unwrap_or(b';');
        let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(text.as_bytes());
        let fault = |start: u64, message: String| {
            let start = text.len() - text[start as usize..].trim_start().len();
            Diagnostic::new(Span::new(file, start..start), message)
        };
        let header = reader.headers().map_err(|error| fault(0, error.to_string()))?;
        let mut places = [0; 5];
        for (place, column) in places.iter_mut().zip(["name", "kind", "verdict", "trace_length", "hibou_time_median"]) {
            let found = header.iter().position(|name| name.trim() == column);
            *place =
                found.ok_or_else(|| fault(0, format!("this is no table of an experiment: it has no `{column}`")))?;
        }
        let mut table = Self { title: title.to_owned(), rows: Vec::new(), timeouts: Vec::new() };
        let mut record = csv::StringRecord::new();
        while reader.read_record(&mut record).map_err(|error| fault(0, error.to_string()))? {
            let fields = places.map(|place| record.get(place).unwrap_or_default().trim());
            let start = record.position().map_or(0, csv::Position::byte);
            table.add(fields).map_err(|message| fault(start, message))?;
        }
        Ok(table)
    }

    fn add(&mut self, fields: [&str; 5]) -> Result<(), String> {
        if fields.iter().all(|field| field.is_empty()) {
            return Ok(());
        }
        let [name, kind, verdict, length, seconds] = fields;
        let origin = Origin::ALL.into_iter().find(|origin| origin.code() == kind);
        let origin =
            origin.ok_or_else(|| format!("`{kind}` is not one of {}", Origin::ALL.map(Origin::code).join(", ")))?;
        if verdict == TIMEOUT {
            self.timeouts.push(origin);
            return Ok(());
        }
        let known = Verdict::ALL.into_iter().find(|known| known.name() == verdict);
        let time = seconds.parse().ok().filter(|time: &f64| time.is_finite() && *time >= 0.0);
        self.rows.push(Row {
            name: name.to_owned(),
            origin,
            verdict: known.ok_or_else(|| format!("`{verdict}` is not a verdict"))?,
            length: length.parse().map_err(|_| format!("`{length}` is not a length"))?,
            seconds: time.ok_or_else(|| format!("`{seconds}` is not a number of seconds, such as 0.25"))?,
        });
        Ok(())
    }
}
