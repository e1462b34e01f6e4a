//! C files with their headers, preprocessed, so that the later stages need no lookup.

use std::fmt;
use std::ops::Range;

use bumpalo::Bump;
use smallscope_core::{Diagnostic, FileId, Files, MAX_SOURCE_BYTES, Sources, Span};

use super::headers::Headers;
use super::lexer::Token;
use super::{FILE, directives};

/// Longer statements are cut short in schedules and messages.
const MOST_EXCERPT_CHARACTERS: usize = 100;

/// What a compiler would be told besides the first file.
#[derive(Clone, Debug, Default)]
pub struct Build {
    /// Where headers are looked for.
    pub folders: Vec<String>,
    /// Each as `NAME` or `NAME=TEXT`.
    pub macros: Vec<String>,
    /// The paths of further C files. One that an earlier file includes is not read again.
    pub others: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Program {
    sources: Sources,
    build: Build,
    translations: Result<Vec<Translation>, Diagnostic>,
    /// Per file, the offset of each line but the first.
    line_starts: Vec<Vec<u32>>,
}

/// One C file as the parser sees it.
#[derive(Clone, Debug, Default)]
pub struct Translation {
    /// Each without its text, and where that is in `spelling`.
    tokens: Vec<(Token<'static>, Range<u32>)>,
    spelling: String,
    /// Those of the file itself.
    pub directives: Vec<Span>,
    /// The offset in the file from which on `pthread.h` is included.
    pub pthread_header: Option<usize>,
    /// Whether `assert` is the macro of `assert.h` at the end.
    pub has_standard_assert: bool,
    /// Whether it includes a header of the system's that may declare more than is built in.
    pub has_partial_header: bool,
}

impl Translation {
    /// The last is the end of the file.
    pub fn tokens(&self) -> Vec<Token<'_>> {
        let text = |range: &Range<u32>| &self.spelling[range.start as usize..range.end as usize];
        self.tokens.iter().map(|(token, range)| Token { text: text(range), ..*token }).collect()
    }

    pub(super) fn push(&mut self, token: Token<'_>) {
        let start = self.spelling.len() as u32;
        self.spelling += token.text;
        let Token { kind, span, starts_line, follows_space, may_expand, .. } = token;
        let bare = Token { kind, text: "", span, starts_line, follows_space, may_expand };
        self.tokens.push((bare, start..self.spelling.len() as u32));
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub number: u32,
    /// Absent in the file that was given.
    pub header: Option<String>,
}

impl fmt::Display for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "line {}", self.number)?;
        self.header.iter().try_for_each(|header| write!(formatter, " of {header}"))
    }
}

impl Program {
    pub fn load(name: &str, text: &str, build: &Build, lookup: Files<'_>) -> Self {
        let mut headers = Headers::new(name, text, &build.folders, lookup);
        let translations = translate(&mut headers, build);
        headers.read_all();
        let line_starts = headers.sources.iter().map(|source| line_starts(&source.text)).collect();
        Self { sources: headers.sources, build: build.clone(), translations, line_starts }
    }

    /// The file that was given, then the others.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn text(&self) -> &str {
        &self.sources[FILE].text
    }

    /// That of the file that was given comes first.
    pub fn translations(&self) -> Result<&[Translation], Diagnostic> {
        self.translations.as_deref().map_err(Clone::clone)
    }

    /// The same files around another text.
    pub fn with_text(&self, text: &str) -> Self {
        let lookup = |path: &str| {
            let source = self.sources.iter().find(|source| source.name == path)?;
            Some(Ok(source.text.to_string()))
        };
        Self::load(&self.sources[FILE].name, text, &self.build, &lookup)
    }

    pub fn line(&self, span: Span) -> Line {
        let number = line_at(&self.line_starts[span.file.index()], span.start);
        Line { number, header: (span.file != FILE).then(|| self.sources[span.file].name.clone()) }
    }

    /// The first line of a statement.
    pub fn headline(&self, span: Span) -> String {
        match self.sources.text(span).find(['\n', '\r']) {
            Some(length) => self.excerpt(Span { end: span.start + length as u32, ..span }) + " …",
            None => self.excerpt(span),
        }
    }

    /// The text on one line.
    pub fn excerpt(&self, span: Span) -> String {
        let mut excerpt = String::new();
        for word in self.sources.text(span).split_whitespace() {
            if excerpt.chars().count() + word.chars().count() > MOST_EXCERPT_CHARACTERS {
                return excerpt + &word.chars().take(MOST_EXCERPT_CHARACTERS / 4).collect::<String>() + "…";
            }
            excerpt = excerpt + word + " ";
        }
        excerpt.pop();
        excerpt
    }
}

/// A text that has no headers of its own.
impl From<&str> for Program {
    fn from(text: &str) -> Self {
        Self::load("", text, &Build::default(), &|_| None)
    }
}

fn translate(headers: &mut Headers<'_>, build: &Build) -> Result<Vec<Translation>, Diagnostic> {
    let at_start = |message: String| Diagnostic::new(Span::new(FILE, 0..0), message);
    if headers.sources[FILE].text.len() > MAX_SOURCE_BYTES {
        return Err(at_start(format!("the file is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)));
    }
    let mut translations = vec![directives::translate(headers, FILE, &build.macros, &Bump::new())?];
    for path in &build.others {
        let unread = FileId::from_index(headers.sources.iter().count());
        let file = headers.open(path).unwrap_or_else(|| Err("there is no such file".to_owned()));
        let file = file.map_err(|cause| at_start(format!("`{path}` cannot be read: {cause}")))?;
        if file == unread {
            translations.push(directives::translate(headers, file, &build.macros, &Bump::new())?);
        }
    }
    Ok(translations)
}

pub(super) fn line_starts(text: &str) -> Vec<u32> {
    let breaks = text.match_indices(['\n', '\r']).filter(|&(offset, _)| !text[offset..].starts_with("\r\n"));
    breaks.map(|(offset, _)| offset as u32 + 1).collect()
}

pub(super) fn line_at(starts: &[u32], offset: u32) -> u32 {
    starts.partition_point(|&start| start <= offset) as u32 + 1
}
