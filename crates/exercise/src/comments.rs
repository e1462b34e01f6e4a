//! Tells code from comments, as far as comparing two texts needs. What is code in an answer is asked of its engine.

use super::engine::Engine;

/// How a language writes comments and literals.
#[derive(Clone, Copy)]
pub(super) struct Style {
    line: &'static [&'static str],
    block: &'static [(&'static str, &'static str)],
    quotes: &'static str,
    /// Whether a name may end in `'`.
    has_primes: bool,
}

impl Style {
    pub fn of(engine: &Engine) -> Self {
        const STARRED: (&str, &str) = ("/*", "*/");
        match engine.name() {
            "alloy" => Self { line: &["//", "--"], block: &[STARRED], quotes: "\"", has_primes: true },
            // `//` is no comment to HIBOU, but a student who takes it for one has changed nothing.
            "traces" => Self { line: &["//"], block: &[STARRED], quotes: "", has_primes: false },
            "threads" | "go" => Self { line: &["//"], block: &[STARRED], quotes: "\"'`", has_primes: false },
            _ => Self { line: &["%"], block: &[STARRED, ("(*", "*)")], quotes: "\"'", has_primes: true },
        }
    }

    /// The code of a text, and its comments. Each has a space where the other stood.
    pub fn split(self, text: &str) -> (String, String) {
        let mut code = String::new();
        let mut comments = String::new();
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let length = if let Some(length) = self.comment_length(rest) {
                comments = comments + &rest[..length] + " ";
                code.push(' ');
                length
            } else {
                let follows_name =
                    code.trim_end_matches('\'').ends_with(|last: char| last.is_alphanumeric() || last == '_');
                let is_prime = self.has_primes && first == '\'' && follows_name;
                let literal = if self.quotes.contains(first) && !is_prime { literal_length(rest, first) } else { None };
                let length = literal.unwrap_or(first.len_utf8());
                code += &rest[..length];
                length
            };
            rest = &rest[length..];
        }
        (code, comments)
    }

    /// Two texts are the same to the judge if they differ only in white space and comments.
    pub fn essence(self, text: &str) -> String {
        self.split(text).0.split_whitespace().collect()
    }

    /// The code of a text, without blank lines or the indentation that all its lines share.
    pub fn tidied(self, text: &str) -> String {
        let code = self.split(text).0.replace('\t', "  ");
        let lines: Vec<&str> = code.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
        let shared = lines.iter().map(|line| line.len() - line.trim_start_matches(' ').len()).min().unwrap_or(0);
        lines.iter().map(|line| &line[shared..]).collect::<Vec<_>>().join("\n")
    }

    /// A comment that is not closed runs to the end.
    fn comment_length(self, text: &str) -> Option<usize> {
        if self.line.iter().any(|opener| text.starts_with(opener)) {
            return Some(text.find('\n').unwrap_or(text.len()));
        }
        // `(*)` names an operator.
        let (opener, closer) = self.block.iter().find(|pair| text.starts_with(pair.0) && !text.starts_with("(*)"))?;
        Some(text[opener.len()..].find(closer).map_or(text.len(), |at| opener.len() + at + closer.len()))
    }
}

/// `None` for a quote that opens nothing.
fn literal_length(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    for (count, (offset, character)) in text.char_indices().skip(1).enumerate() {
        match character {
            '\n' if quote != '`' => return None,
            _ if is_escaped => is_escaped = false,
            _ if character == quote => return Some(offset + 1),
            '\\' => is_escaped = quote != '`',
            _ if quote == '\'' && count > 0 && !text.starts_with("'\\") => return None,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_is_one_only_outside_literals() {
        let go = Engine::Go(Default::default());
        let alpha = Engine::Alpha(Default::default());
        for (engine, text, expected) in [
            (&go, "f(\"//\\\"\", '\"') // it's\ng(`/*\n`) /* é */", "f(\"//\\\"\",'\"')g(`/*`)"),
            (&go, "x-- /* never closed", "x--"),
            (&alpha, "p(X',Y','%') (* a *) % b'\n(*)", "p(X',Y','%')(*)"),
            (&Engine::Alloy(Default::default()), "r' = r -- a's\nx", "r'=rx"),
        ] {
            assert_eq!(Style::of(engine).essence(text), expected);
        }
    }
}
