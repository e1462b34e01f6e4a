//! Keeps users' text text in LaTeX and in spreadsheets.

use smallscope_class::inert;
use smallscope_native::terminal::text::one_line;

pub fn latex_text(text: &str) -> String {
    let escaped = one_line(text)
        .chars()
        .map(|character| match character {
            '_' | '%' | '&' | '#' | '$' | '{' | '}' => format!("\\{character}"),
            '<' => "\\textless{}".to_owned(),
            '>' => "\\textgreater{}".to_owned(),
            '|' => "\\textbar{}".to_owned(),
            '\\' => "\\textbackslash{}".to_owned(),
            '~' => "\\textasciitilde{}".to_owned(),
            '^' => "\\textasciicircum{}".to_owned(),
            _ => character.to_string(),
        })
        .collect::<Vec<_>>();
    escaped.concat()
}

pub fn csv(records: impl Iterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in records {
        writer.write_record(record.iter().map(|field| inert(field))).expect("records are of one length");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("a vector takes any write")).into_owned()
}
