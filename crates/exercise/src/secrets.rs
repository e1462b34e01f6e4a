//! Alloy4Fun's way to hide: `//SECRET` before a paragraph.

use std::ops::Range;

use super::parts::is_in_word;

const HEADS: [&str; 9] = ["sig", "enum", "fact", "assert", "pred", "fun", "let", "check", "run"];
const QUALIFIERS: [&str; 6] = ["abstract", "private", "var", "one", "lone", "some"];
const MARKER: &str = "//SECRET";

/// The text without its secret paragraphs, and those paragraphs.
pub(super) fn take_secrets(text: &str) -> (String, String) {
    let tokens = outer_tokens(text);
    let spelling = |index: usize| &text[tokens[index].clone()];
    let is_marker = |index: usize| spelling(index).starts_with("//");
    let next_head = |from: usize| (from..tokens.len()).find(|&index| HEADS.contains(&spelling(index)));
    let mut public = String::new();
    let mut secret = String::new();
    let mut copied = 0;
    for marker in (0..tokens.len()).filter(|&index| is_marker(index)) {
        let Some(head) = next_head(marker).filter(|_| tokens[marker].start >= copied) else { continue };
        let mut next = next_head(head + 1).unwrap_or(tokens.len());
        if spelling(next - 1) == ":" {
            next = (next - 2).max(head + 1);
        }
        while is_marker(next - 1) || QUALIFIERS.contains(&spelling(next - 1)) {
            next -= 1;
        }
        let mut end = tokens[next - 1].end;
        let rest_of_line = text[end..].split_inclusive('\n').next().unwrap_or_default();
        let remark = rest_of_line.trim();
        if remark.is_empty() || (remark.starts_with("//") || remark.starts_with("--")) && !says_secret(remark) {
            end += rest_of_line.len();
        }
        public += &text[copied..tokens[marker].start];
        secret = secret + &text[tokens[marker].end..end] + "\n";
        // The blank lines on both sides of it would add up.
        let blank = text[end..].len() - text[end..].trim_start_matches('\n').len();
        copied = end + if public.ends_with("\n\n") { blank } else { 0 };
    }
    (public + &text[copied..], secret)
}

fn says_secret(comment: &str) -> bool {
    comment.strip_prefix("//").is_some_and(|rest| rest.trim() == &MARKER[2..])
}

/// The markers, words and signs that are outside all brackets, with the outermost brackets themselves.
fn outer_tokens(text: &str) -> Vec<Range<usize>> {
    let mut tokens = Vec::new();
    let mut depth = 0usize;
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let through = |opener: usize, closer: &str| rest[opener..].find(closer).map(|at| opener + at + closer.len());
        let (length, counts) = if rest.starts_with("//") || rest.starts_with("--") {
            let length = rest.find('\n').unwrap_or(rest.len());
            (length, says_secret(&rest[..length]))
        } else if rest.starts_with("/*") {
            (through(2, "*/").unwrap_or(rest.len()), false)
        } else if is_in_word(first) {
            (rest.find(|next| !is_in_word(next) && !"'\"".contains(next)).unwrap_or(rest.len()), true)
        } else if first == '"' {
            (through(1, "\"").unwrap_or(rest.len()), true)
        } else {
            (first.len_utf8(), !first.is_whitespace())
        };
        depth = depth.saturating_sub(usize::from("}])".contains(first)));
        tokens.extend((counts && depth == 0).then_some(start..start + length));
        depth += usize::from("{[(".contains(first));
        start += length;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::take_secrets;

    #[test]
    fn a_secret_ends_where_the_next_paragraph_begins() {
        let secrets = [
            "pred o[a: A] { let b = a | some b } // as in the notes",
            "abstract sig S {} { no A }",
            "named: check { \"}\" = \"}\" /* } */ } for 3 but 2 A",
            "check claim for 3",
        ];
        for secret in secrets {
            for after in ["", "// Next\npred p {}", "lone sig B {}", "label: run {}", "private var sig C {}"] {
                let (public, hidden) = take_secrets(&format!("sig A {{}}\n//SECRET\n{secret}\n{after}"));
                assert_eq!((public, hidden.trim()), (format!("sig A {{}}\n{after}"), secret));
            }
        }
    }

    #[test]
    fn secrets_can_follow_each_other_or_nothing() {
        let (public, hidden) =
            take_secrets("//SECRET\nsig A {} //SECRET\n// SECRET\none sig B {}\n/* //SECRET */ sig C {}");
        assert_eq!(public.trim(), "/* //SECRET */ sig C {}");
        assert!(hidden.contains("sig A {}") && hidden.contains("one sig B {}"), "{hidden}");
        assert_eq!(take_secrets("sig A {}\n//SECRET\n").1, "");
    }
}
