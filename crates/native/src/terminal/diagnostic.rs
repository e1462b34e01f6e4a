//! Errors and warnings, with the line that they are about.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use smallscope_core::{Position, Source};
use smallscope_jobs::{Diagnostic, Range, Warning};

use super::text::{many_lines, one_line};

pub fn error(message: &str) -> String {
    Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title(one_line(message)))]) + "\n"
}

pub fn warning(warning: &Warning) -> String {
    let place = Origin::path(one_line(&warning.file)).line(warning.line as usize).char_column(warning.column as usize);
    Renderer::styled().render(&[Level::WARNING.primary_title(one_line(&warning.message)).element(place)]) + "\n"
}

pub fn render(diagnostic: &Diagnostic, source: Option<&str>) -> String {
    let file = one_line(&diagnostic.file);
    let range = diagnostic.range;
    let title = Level::ERROR.primary_title(one_line(&diagnostic.message));
    let mut group = match source {
        Some(source) => {
            let line = one_line(&line_of(source, range.line));
            let underline = AnnotationKind::Primary.span(bytes_on_first_line(&line, range));
            title.element(Snippet::source(line).path(file).line_start(range.line as usize).annotation(underline))
        }
        None => title.element(Origin::path(file).line(range.line as usize).char_column(range.column as usize)),
    };
    if let Some(help) = &diagnostic.help {
        group = group.element(Level::HELP.message(many_lines(help).trim_end().to_owned()));
    }
    Renderer::styled().render(&[group]) + "\n"
}

fn line_of(text: &str, line: u32) -> String {
    let source = Source { name: String::new(), text: text.to_owned().into() };
    let rest = &text[source.offset(Position { line, column: 1 })..];
    rest.split(['\n', '\r']).next().unwrap_or_default().to_owned()
}

fn bytes_on_first_line(line: &str, range: Range) -> std::ops::Range<usize> {
    let offset = |column: u32| line.char_indices().nth(column.saturating_sub(1) as usize).map_or(line.len(), |at| at.0);
    offset(range.column)..if range.end_line > range.line { line.len() } else { offset(range.end_column) }
}
