//! Marks and unmarks an expression for repair, in the editor.

use std::convert::Infallible;

use smallscope_alloy_syntax::parse;
use smallscope_core::{Position, Sources, Span};
use smallscope_verb::{
    File, Range, Report, ReportOf, Runner, Status, TextEdit, Usage, Verb, Verdict, locate, text_edits,
};

/// The edits that remove the marks that the selection touches, or else mark the smallest expression around it.
pub struct MarkVerb;

impl Verb for MarkVerb {
    type Options = Range;
    type Result = Vec<TextEdit>;
    type Progress = Infallible;

    const USAGE: Usage = Usage::EDITOR;

    fn run(options: &Range, runner: &Runner<'_, Self::Result, Self::Progress>) {
        runner.report(toggle_mark(runner.file(), *options));
    }
}

fn toggle_mark(file: &File, selection: Range) -> ReportOf<Vec<TextEdit>> {
    let mut sources = Sources::default();
    let id = sources.add(file.name.clone(), file.text.clone());
    let start = sources[id].offset(Position { line: selection.line, column: selection.column });
    let end = sources[id].offset(Position { line: selection.end_line, column: selection.end_column });
    let selection = Span::new(id, start.min(end)..start.max(end));
    match parse(id, &sources[id])
        .and_then(|module| smallscope_alloy_syntax::toggle_mark(&module, &file.text, selection))
    {
        Ok(edits) => Report::new(&file.name, Verdict::Ok, Status::Success, "Marks changed.".to_owned())
            .with(text_edits(&sources, edits)),
        Err(diagnostic) => Report::error(&file.name, locate(&sources, &[diagnostic])),
    }
}
