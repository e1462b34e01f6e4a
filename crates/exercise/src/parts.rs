//! Which lines are open, locked and hidden.
//!
//! A comment that stands alone on its line and says `LOCKED`, `HIDDEN` or `OPEN` holds up to the next such comment. The
//! student's text keeps these markers, and has a blank line for each hidden one, so a line has one number for everyone.
//! `MARKING ONLY` hides lines too, and they are in no part of what a student is given.

use std::ops::Range;

use smallscope_jobs::File;

use super::comments::Style;
use super::{Refusable, refusal};

const MARKING_ONLY: &str = "MARKING ONLY";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Open,
    Locked,
    Hidden,
    /// The comment that starts one of the others.
    Marker,
}

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub access: Access,
    pub text: String,
}

impl Line {
    /// Whether a student can write on it, or right after it.
    pub fn has_room(&self) -> bool {
        self.access == Access::Open || comment(&self.text) == Some("OPEN")
    }
}

#[derive(Clone, Debug)]
pub(super) struct Sheet {
    pub name: String,
    pub lines: Vec<Line>,
}

/// What a line says, if it is one comment in the style of any engine.
pub(super) fn comment(line: &str) -> Option<&str> {
    let styles = [("//", ""), ("--", ""), ("%", ""), ("/*", "*/"), ("(*", "*)")];
    styles.iter().find_map(|(open, close)| line.trim().strip_prefix(open)?.strip_suffix(close)).map(str::trim)
}

/// As the editor holds it: no byte-order mark, and one kind of line break.
pub(super) fn normalised(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

pub(super) fn text_of(lines: &[Line]) -> String {
    lines.iter().map(|line| &*line.text).collect::<Vec<_>>().join("\n")
}

impl Sheet {
    /// `text` is normalised.
    pub fn new(name: &str, text: &str) -> Self {
        let mut current = Access::Open;
        let lines = text.split('\n').map(|text| {
            let switch = match comment(text) {
                Some("OPEN") => Some(Access::Open),
                Some("LOCKED") => Some(Access::Locked),
                Some("HIDDEN" | MARKING_ONLY) => Some(Access::Hidden),
                _ => None,
            };
            current = switch.unwrap_or(current);
            Line { access: switch.map_or(current, |_| Access::Marker), text: text.to_owned() }
        });
        Self { name: name.to_owned(), lines: lines.collect() }
    }

    pub fn to_file(&self) -> File {
        self.rewritten(|_, line| line.text.clone())
    }

    /// With each line, given its index, made anew.
    pub fn rewritten(&self, rewrite: impl Fn(usize, &Line) -> String) -> File {
        let lines: Vec<String> = self.lines.iter().enumerate().map(|(index, line)| rewrite(index, line)).collect();
        File { name: self.name.clone(), text: lines.join("\n") }
    }

    /// What a student is given of it, unless that is nothing.
    pub fn concealed(&self) -> Option<Self> {
        let mut sheet = self.clone();
        sheet.lines.iter_mut().filter(|line| line.access == Access::Hidden).for_each(|line| line.text.clear());
        let shows_text = |line: &Line| line.access != Access::Marker && !line.text.trim().is_empty();
        (!self.has(Access::Hidden) || sheet.lines.iter().any(shows_text)).then_some(sheet)
    }

    pub fn has_marking(&self) -> bool {
        self.lines.iter().any(|line| comment(&line.text) == Some(MARKING_ONLY))
    }

    /// With blank hidden lines in the place of those for marking only. A file that has nothing else is left out.
    pub fn without_marking(&self) -> Option<File> {
        let mut sheet = self.clone();
        let mut is_marking = false;
        for line in &mut sheet.lines {
            if line.access == Access::Marker {
                is_marking = comment(&line.text) == Some(MARKING_ONLY);
                line.text = line.text.replacen(MARKING_ONLY, "HIDDEN", 1);
            } else if is_marking {
                line.text.clear();
            }
        }
        let is_left = |line: &Line| line.access != Access::Marker && !line.text.trim().is_empty();
        (!self.has_marking() || sheet.lines.iter().any(is_left)).then(|| sheet.to_file())
    }

    /// The lines that a student may write, without comments and blank lines.
    pub fn open_code(&self, style: Style) -> String {
        let open: Vec<Line> = self.lines.iter().filter(|line| line.access == Access::Open).cloned().collect();
        style.tidied(&text_of(&open))
    }

    pub fn has(&self, access: Access) -> bool {
        self.lines.iter().any(|line| line.access == access)
    }

    /// Of the line with that number, from 1.
    pub fn access(&self, number: u32) -> Option<Access> {
        self.lines.get((number as usize).checked_sub(1)?).map(|line| line.access)
    }

    /// The stretches between open lines. One ends at an `OPEN` marker even if no open line follows.
    pub fn fixed_parts(&self) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        let mut start = 0;
        for run in self.lines.chunk_by(|line, _| !line.has_room()) {
            parts.extend((run[0].access != Access::Open).then_some(start..start + run.len()));
            start += run.len();
        }
        parts
    }

    /// The open lines of `answer` around the fixed parts of this sheet, whose code the answer must have left alone.
    pub fn filled_with(&self, answer: &Self, style: Style) -> Refusable<Self> {
        self.filled(answer, style).or_else(|refusal| self.filled(&self.mended(answer), style).map_err(|_| refusal))
    }

    /// The answer without the remarks that it has added to markers, as in `// OPEN // my answer`.
    fn mended(&self, answer: &Self) -> Self {
        let markers = || self.lines.iter().filter(|line| line.access == Access::Marker).map(|line| line.text.trim());
        let mended = answer.rewritten(|_, line| {
            let text = line.text.trim();
            let is_start = |marker: &&str| text.strip_prefix(marker).is_some_and(|rest| !rest.starts_with(is_in_word));
            let is_teachers = || self.lines.iter().any(|own| own.text.trim() == text);
            markers().find(is_start).filter(|_| !is_teachers()).unwrap_or(&line.text).to_owned()
        });
        Self::new(&mended.name, &mended.text)
    }

    fn filled(&self, answer: &Self, style: Style) -> Refusable<Self> {
        let essence = |lines: &[Line]| style.essence(&text_of(lines));
        let Some(given) = self.concealed() else { return Ok(self.clone()) };
        let ours = self.fixed_parts();
        let theirs = answer.fixed_parts();
        let mut lines = Vec::new();
        let mut copied = 0;
        for (index, part) in theirs.iter().enumerate() {
            let found = essence(&answer.lines[part.clone()]);
            let is_kept = |ours: &&Range<usize>| {
                [&given, self].iter().any(|sheet| essence(&sheet.lines[(*ours).clone()]) == found)
            };
            let Some(own) = ours.get(index).filter(is_kept) else {
                return Err(refusal(&self.name, part.start + 1, "this locked part is not as the exercise has it"));
            };
            lines.extend_from_slice(&answer.lines[copied..part.start]);
            lines.extend_from_slice(&self.lines[own.clone()]);
            copied = part.end;
        }
        if let Some(missing) = ours.get(theirs.len()) {
            let cause = format!("the locked part from line {} of the exercise is missing", missing.start + 1);
            return Err(refusal(&self.name, answer.lines.len(), &cause));
        }
        lines.extend_from_slice(&answer.lines[copied..]);
        Ok(Self { name: self.name.clone(), lines })
    }
}

pub(super) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_in_word(character)).filter(|word| !word.is_empty())
}
