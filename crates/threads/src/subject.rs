//! A program that has been read, and how it is to be run.

use std::fmt;

use smallscope_core::{Diagnostic, Span};
use smallscope_explore::Reduction;

use crate::arrangement::Arrangement;
use crate::lower::{Bounds, Reading, lower};
use crate::syntax::ast::Unit;
use crate::syntax::{FILE, Program, parse};

/// Longer statements are cut short in schedules and messages.
const MOST_EXCERPT_CHARACTERS: usize = 100;

/// An option that is absent is on for programs that use pthreads, and off for the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Semantics {
    /// Each access to shared memory is a step, rather than each statement.
    pub fine: Option<bool>,
    /// A thread that can be left waiting is a deadlock, even if other runs finish.
    pub stuck: Option<bool>,
}

/// What an editor can say of a program without running it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outline {
    pub uses_pthreads: bool,
    /// The functions that run as threads, `main` first.
    pub threads: Vec<String>,
}

pub fn outline(program: &Program) -> Result<Outline, Diagnostic> {
    let unit = parse(program)?;
    let code = lower(&unit, &Arrangement::new(), &Bounds::default(), &Reading::default())?;
    Ok(Outline {
        uses_pthreads: unit.uses_pthreads,
        threads: code.threads.into_iter().map(|thread| thread.name).collect(),
    })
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

pub(crate) struct Subject<'t> {
    pub program: &'t Program,
    /// Of the file that was given.
    pub text: &'t str,
    pub unit: Unit,
    pub is_fine: bool,
    pub is_stuck_an_error: bool,
    pub reduction: Reduction,
    /// Per file, the offset of each line but the first.
    line_starts: Vec<Vec<u32>>,
}

impl<'t> Subject<'t> {
    pub fn read(program: &'t Program, semantics: Semantics) -> Result<Self, Diagnostic> {
        let unit = parse(program)?;
        let [is_fine, is_stuck_an_error] =
            [semantics.fine, semantics.stuck].map(|option| option.unwrap_or(unit.uses_pthreads));
        let line_starts = program.sources().iter().map(|source| line_starts(&source.text)).collect();
        let text = program.text();
        Ok(Self { program, text, unit, is_fine, is_stuck_an_error, reduction: Reduction::Stubborn, line_starts })
    }

    pub fn line(&self, span: Span) -> Line {
        let number = self.line_starts[span.file.index()].partition_point(|&start| start <= span.start) as u32 + 1;
        Line { number, header: (span.file != FILE).then(|| self.program.sources()[span.file].name.clone()) }
    }

    /// The first line of a statement.
    pub fn headline(&self, span: Span) -> String {
        let first = self
            .program
            .sources()
            .text(span)
            .find(['\n', '\r'])
            .map(|length| Span { end: span.start + length as u32, ..span });
        first.map_or_else(|| self.excerpt(span), |first| self.excerpt(first) + " …")
    }

    /// The text on one line.
    pub fn excerpt(&self, span: Span) -> String {
        let mut excerpt = String::new();
        for word in self.program.sources().text(span).split_whitespace() {
            if excerpt.chars().count() + word.chars().count() > MOST_EXCERPT_CHARACTERS {
                return excerpt + &word.chars().take(MOST_EXCERPT_CHARACTERS / 4).collect::<String>() + "…";
            }
            excerpt = excerpt + word + " ";
        }
        excerpt.pop();
        excerpt
    }
}

fn line_starts(text: &str) -> Vec<u32> {
    let breaks = text.match_indices(['\n', '\r']).filter(|&(offset, _)| !text[offset..].starts_with("\r\n"));
    breaks.map(|(offset, _)| offset as u32 + 1).collect()
}
