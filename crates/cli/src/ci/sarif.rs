//! SARIF 2.1.0 (OASIS, 2020). It lists what needs attention, so a success is not in it.

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use smallscope_jobs::Status;
use smallscope_native::terminal::Record;

pub const OPENING: &str = r#"{"version":"2.1.0","properties":{"writer":"smallscope"},"#;

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn render(records: &[Record]) -> String {
    let mut results = Vec::new();
    for record in records {
        for fault in &record.diagnostics {
            let range = fault.range;
            let region = json!({
                "startLine": range.line, "startColumn": range.column, "endLine": range.end_line, "endColumn": range.end_column
            });
            results.push(result(&record.kind, level(record.status), &fault.message, &fault.file, region));
        }
        if record.status != Status::Success && record.diagnostics.is_empty() {
            let subject = record.subject.as_ref().map(|subject| format!("{subject}: ")).unwrap_or_default();
            let (file, line) = record.place.clone().unwrap_or((record.file.clone(), 1));
            let message = subject + &record.message;
            results.push(result(&record.kind, level(record.status), &message, &file, json!({ "startLine": line })));
        }
        for warning in &record.warnings {
            let region = json!({ "startLine": warning.line, "startColumn": warning.column });
            let warning = result(&warning.kind, "warning", &warning.message, &warning.file, region);
            if !results.contains(&warning) {
                results.push(warning);
            }
        }
    }
    let rules: BTreeSet<&str> = results.iter().filter_map(|result| result["ruleId"].as_str()).collect();
    let rules: Vec<Value> = rules.into_iter().map(|id| json!({ "id": id })).collect();
    let driver = json!({ "name": "smallscope", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    let run = json!({ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results });
    format!("{OPENING}\"runs\":[{run}]}}\n")
}

fn level(status: Status) -> &'static str {
    if matches!(status, Status::Finding | Status::Invalid) { "error" } else { "warning" }
}

fn result(rule: &str, level: &str, message: &str, file: &str, region: Value) -> Value {
    let location = json!({ "physicalLocation": { "artifactLocation": { "uri": uri(file) }, "region": region } });
    // Square brackets would start a link.
    let text = message.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({ "ruleId": rule, "level": level, "message": { "text": text }, "locations": [location] })
}

fn uri(file: &str) -> String {
    let path = utf8_percent_encode(&file.replace(std::path::MAIN_SEPARATOR, "/"), ESCAPED_IN_PATHS).to_string();
    if Path::new(file).is_absolute() { format!("file:///{}", path.trim_start_matches('/')) } else { path }
}
