//! A result as a line of JSON.

use super::text::is_unsafe;

pub fn json_line(report: &impl serde::Serialize) -> String {
    let json = serde_json::to_string(report).expect("a report is plain data");
    if json.is_ascii() && !json.contains('\x7f') {
        return json + "\n";
    }
    let mut line = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        // JSON has to escape only the first 32 control characters, but a terminal obeys the others too.
        if is_unsafe(character) {
            line += &format!("\\u{:04x}", u32::from(character));
        } else {
            line.push(character);
        }
    }
    line + "\n"
}
