//! JUnit's XML, as Jenkins and GitLab read it: a suite for each file, and a case for each result.

use smallscope_jobs::Status;
use smallscope_native::terminal::Record;
use smallscope_native::terminal::text::one_line;

pub const OPENING: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"smallscope\"";

pub fn render(records: &[Record]) -> String {
    let mut xml = format!("{OPENING} {}>\n", counts(records));
    for suite in records.chunk_by(|first, second| first.file == second.file) {
        xml += &format!("  <testsuite name=\"{}\" {}>\n", escaped(&suite[0].file), counts(suite));
        xml.extend(suite.iter().map(case));
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

/// What was not decided has not passed, so it is an error and not a skipped test.
fn element(status: Status) -> Option<&'static str> {
    match status {
        Status::Success => None,
        Status::Finding => Some("failure"),
        Status::Undecided | Status::Invalid => Some("error"),
    }
}

fn counts(records: &[Record]) -> String {
    let count = |name| records.iter().filter(|record| element(record.status) == Some(name)).count();
    let seconds = records.iter().fold(0.0, |sum, record| sum + record.ms) / 1000.0;
    format!(
        r#"tests="{}" failures="{}" errors="{}" time="{seconds:.3}""#,
        records.len(),
        count("failure"),
        count("error")
    )
}

fn case(record: &Record) -> String {
    let name = escaped(record.subject.as_ref().unwrap_or(&record.file));
    let seconds = record.ms / 1000.0;
    let start = format!(r#"    <testcase classname="{}" name="{name}" time="{seconds:.3}""#, escaped(&record.file));
    let Some(element) = element(record.status) else { return start + "/>\n" };
    let faults = record
        .diagnostics
        .iter()
        .map(|fault| format!("{}:{}:{}: {}\n", fault.file, fault.range.line, fault.range.column, fault.message));
    let text = escaped(&faults.chain([record.text.clone()]).collect::<String>());
    let attributes = format!(r#"type="{}" message="{}""#, record.kind, escaped(&record.message));
    format!("{start}>\n      <{element} {attributes}>{text}</{element}>\n    </testcase>\n")
}

/// XML has no way to write most control characters, nor the last two of the first plane.
fn escaped(text: &str) -> String {
    let text =
        text.split('\n').map(one_line).collect::<Vec<_>>().join("\n").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    html_escape::encode_double_quoted_attribute(&text).into_owned()
}
