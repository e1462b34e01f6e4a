//! A unified diff that `patch` can apply.

use similar::{ChangeTag, TextDiff};
use smallscope_native::terminal::style::{ACCENT, ADDED, NAME, REMOVED};
use smallscope_native::terminal::text::one_line;

pub fn render(file: &str, before: &str, after: &str) -> String {
    let file = one_line(file);
    let mut text = format!("{NAME}--- {file}{NAME:#}\n{NAME}+++ {file}{NAME:#}\n");
    for hunk in TextDiff::from_lines(before, after).unified_diff().iter_hunks() {
        text += &format!("{ACCENT}{}{ACCENT:#}\n", hunk.header());
        for change in hunk.iter_changes() {
            let colour = match change.tag() {
                ChangeTag::Delete => REMOVED,
                ChangeTag::Insert => ADDED,
                ChangeTag::Equal => anstyle::Style::new(),
            };
            let line = one_line(change.value().trim_end_matches(['\r', '\n']));
            let ending = if change.value().ends_with("\r\n") { "\r\n" } else { "\n" };
            text += &format!("{colour}{}{line}{colour:#}{ending}", change.tag());
            if change.missing_newline() {
                text += "\\ No newline at end of file\n";
            }
        }
    }
    text
}
