//! Logs as programs write them: one row per action, one file per component.

use smallscope_core::{Diagnostic, FileId, Sources, Span};

use super::Recording;
use super::rows::{Columns, EMISSIONS, LogFormat, RECEPTIONS, Rows, is_among};
use super::tokens::{span_of, undeclared};
use crate::model::{Action, Component, Event, Lifelines, MultiTrace, Names, Signature};

/// Each file is the log of the lifelines that it mentions.
pub fn read_logs(
    sources: &Sources,
    files: &[(FileId, LogFormat)],
    columns: Columns<'_>,
    signature: &Signature,
) -> Result<Recording, Diagnostic> {
    let mut logs: Vec<Log<'_>> = Vec::new();
    let mut remarks = Vec::new();
    for &(file, format) in files {
        let owners = logs.iter().map(|log| (log.component.lifelines, sources[log.rows.file].name.as_str())).collect();
        let component = Component { lifelines: Lifelines::NONE, events: Vec::new() };
        let rows = Rows { file, source: &sources[file].text, columns };
        let mut log = Log { rows, signature, owners, component, spans: Vec::new(), group: String::new() };
        let name = &sources[file].name;
        match rows.read(format, &mut |row, fields| log.add(row, fields))? {
            0 if log.spans.is_empty() => remarks.push(format!("`{name}` has no events.")),
            0 => {}
            1 => remarks.push(format!("A row of `{name}` starts with `#`, and was skipped as a comment.")),
            count => remarks.push(format!("{count} rows of `{name}` start with `#`, and were skipped as comments.")),
        }
        logs.push(log);
    }
    let logged = logs.iter().fold(Lifelines::NONE, |logged, log| logged | log.component.lifelines);
    let unlogged = (signature.all_lifelines() - logged).iter().map(|lifeline| signature.lifelines.name(lifeline));
    let unlogged: Vec<_> = unlogged.collect();
    if !unlogged.is_empty() && !logged.is_empty() {
        remarks.push(format!("No log has an event of `{}`.", unlogged.join("`, `")));
    }
    let logs = logs.into_iter().filter(|log| !log.spans.is_empty());
    let (components, spans) = logs.map(|log| (log.component, log.spans)).unzip();
    Ok(Recording { trace: MultiTrace::completed(components, signature), spans, remarks })
}

struct Log<'a> {
    rows: Rows<'a>,
    signature: &'a Signature,
    /// The lifelines of the files before this one.
    owners: Vec<(Lifelines, &'a str)>,
    component: Component,
    spans: Vec<Span>,
    /// The last row's value in the `simultaneous` column.
    group: String,
}

impl Log<'_> {
    fn add(&mut self, row: &str, fields: [&str; 4]) -> Result<(), Diagnostic> {
        let action = self.action(row, fields)?;
        let event = Event::single(action);
        let span = span_of(self.rows.file, self.rows.source, row);
        self.component.lifelines |= Lifelines::only(action.lifeline());
        match (self.component.events.last_mut(), self.spans.last_mut()) {
            (Some(last), Some(extent)) if !fields[3].is_empty() && fields[3] == self.group => {
                if last.actions().contains(&action) {
                    return Err(self
                        .rows
                        .fault(row, "this action is twice among rows that are simultaneous".to_owned()));
                }
                *last = last.with(&event);
                *extent = extent.to(span);
            }
            _ => {
                self.component.events.push(event);
                self.spans.push(span);
            }
        }
        fields[3].clone_into(&mut self.group);
        Ok(())
    }

    fn action(&self, row: &str, fields: [&str; 4]) -> Result<Action, Diagnostic> {
        if let Some((column, _)) = self.rows.columns.0.iter().zip(fields).find(|(_, field)| field.is_empty()) {
            return Err(self.rows.fault(row, format!("this row has no `{column}`")));
        }
        let at = |field: &str| row.find(field).map_or(row, |start| &row[start..start + field.len()]);
        let resolve = |sort, name, names: &Names| {
            names.find(name).ok_or_else(|| {
                let (message, help) = undeclared(sort, name, names);
                Diagnostic { help, ..self.rows.fault(at(name), message) }
            })
        };
        let [name, direction, message, _] = fields;
        let lifeline = resolve("lifeline", name, &self.signature.lifelines)?;
        if let Some((_, owner)) = self.owners.iter().find(|(lifelines, _)| lifelines.contains(lifeline)) {
            let fault =
                self.rows.fault(at(name), format!("the lifeline `{name}` is in two components: {owner} has it too"));
            return Err(fault.with_help("logs given together are one run; put each run's logs in a folder of its own"));
        }
        let is_emission = is_among(EMISSIONS, direction);
        if !is_emission && !is_among(RECEPTIONS, direction) {
            let fault = self.rows.fault(at(direction), format!("`{direction}` is not a direction"));
            return Err(fault.with_help(format!("use {}, or {}", EMISSIONS.join(" "), RECEPTIONS.join(" "))));
        }
        Ok(Action::new(lifeline, is_emission, resolve("message", message, &self.signature.messages)?))
    }
}
