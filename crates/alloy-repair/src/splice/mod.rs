//! Puts a repair into the user's text, and checks that text afresh.

mod brackets;
mod diff;
mod syntax;

pub(crate) use brackets::bracket;
use smallscope_alloy::model::{ExprId, MarkId, Module, ROOT_FILE};
use smallscope_alloy::{Halt, Model};
use smallscope_alloy_syntax::{Dialect, marks, significant_tokens, unmark};
use smallscope_core::{Edit, Span, apply_edits};
use syntax::{Care, Writer};

use crate::problem::Problem;
use crate::{Change, EditedFile, Kind, LargerScope, Operator};

/// How one mark's expression came about.
#[derive(Clone)]
pub(crate) struct Step {
    pub mark: MarkId,
    pub operators: Vec<Operator>,
}

/// Changes to some marks, as edits of the given text that leave the marks in place.
#[derive(Clone, Default)]
pub(crate) struct Patch {
    pub edits: Vec<Edit>,
    pub changes: Vec<Change>,
    pub larger_scope: Option<LargerScope>,
    /// The expressions that were replaced as a whole, and so may need brackets that the old ones did not.
    replaced: Vec<Span>,
}

impl Patch {
    pub fn merge(&mut self, other: Self) {
        self.larger_scope = self.larger_scope.max(other.larger_scope);
        self.edits.extend(other.edits);
        self.changes.extend(other.changes);
        self.replaced.extend(other.replaced);
    }

    /// The root file, and then each other that changes, with the patch applied and every mark taken away.
    pub fn applied(&self, given: &Model) -> Vec<EditedFile> {
        let mut files: Vec<EditedFile> = Vec::new();
        for module in &given.modules {
            let file = module.file;
            let edits = self.without_marks(given, module);
            if (file == ROOT_FILE || !edits.is_empty()) && files.iter().all(|known| known.file != file) {
                files.push(EditedFile { file, source: apply_edits(&given.sources[file].text, &edits), edits });
            }
        }
        files
    }

    fn without_marks(&self, given: &Model, module: &Module) -> Vec<Edit> {
        let text = &given.sources[module.file].text;
        let mut edits = Vec::new();
        for site in marks(&module.syntax, text) {
            let is_replaced = self.replaced.contains(&site.mark.body.span);
            let is_bare = if is_replaced { site.is_delimited } else { site.stands_alone };
            let own = unmark(&site, text, !is_bare && site.mark.extent == site.mark.body.span);
            // A mark inside a replaced stretch goes with it.
            edits.extend(
                own.into_iter().filter(|edit| !self.edits.iter().any(|outer| is_inside(edit.span, outer.span))),
            );
        }
        edits.extend(self.edits.iter().filter(|edit| edit.span.file == module.file).cloned());
        edits.retain(|edit| edit.text != text[edit.span.range()]);
        edits
    }

    pub fn with_larger_scope(self, verdict: LargerScope) -> Self {
        Self { larger_scope: Some(verdict), ..self }
    }

    /// Lower is better: one that fails in a larger scope comes last, and otherwise the closest comes first.
    /// Of two as close, the one that leaves the opened files alone is better.
    pub fn rank(&self) -> (bool, u32, bool) {
        (
            matches!(self.larger_scope, Some(LargerScope::Fails(_))),
            self.changes.iter().map(|change| change.distance).sum(),
            self.changes.iter().any(|change| change.span.file != ROOT_FILE),
        )
    }
}

fn is_inside(inner: Span, outer: Span) -> bool {
    outer.contains(inner) && inner.start < outer.end && outer.start < inner.end
}

/// An expression as text, to stand at a mark or else outside all signatures.
pub(crate) fn print(model: &Model, mark: Option<MarkId>, id: ExprId) -> String {
    Writer::new(model, mark, id, Care::Reprinted).syntax(id).to_string()
}

/// The Levenshtein distance between two texts as sequences of tokens.
fn distance(dialect: Dialect, before: &str, after: &str) -> u32 {
    let tokens = |text| significant_tokens(text, dialect);
    strsim::generic_levenshtein(&tokens(before), &tokens(after)) as u32
}

/// The part of `span` that is on the same lines as the edits.
fn lines_touched(model: &Model, span: Span, edits: &[Edit]) -> Span {
    let text = &model.sources[span.file].text;
    let whole = span.range();
    let start = edits.iter().map(|edit| edit.span.range().start).min().unwrap_or(whole.start);
    let end = edits.iter().map(|edit| edit.span.range().end).max().unwrap_or(whole.end);
    let line_start = text[whole.start..start].rfind('\n').map_or(whole.start, |at| whole.start + at);
    let line_end = text[end..whole.end].find(['\r', '\n']).map_or(whole.end, |at| end + at);
    Span::new(span.file, start - text[line_start..start].trim_start().len()..line_end)
}

fn patch(given: &Model, repaired: &Model, steps: &[Step], care: Care) -> Patch {
    let mut patch = Patch::default();
    for Step { mark, operators } in steps {
        let (old, new, mut edits) = (given[*mark].body, repaired[*mark].body, Vec::new());
        let writer = Writer::new(repaired, Some(*mark), old, care);
        writer.diff(old, new, None, &mut edits);
        if edits.is_empty() {
            continue;
        }
        let span = given[old].span;
        let is_implicit = given[*mark].header.range().is_empty();
        if let [whole] = &mut edits[..]
            && whole.span == span
        {
            // Without a mark, the braces may be the paragraph's own.
            if is_implicit && given.sources.text(span).starts_with('{') {
                whole.text = format!("{{ {} }}", whole.text);
            }
            patch.replaced.push(span);
        }
        // Of a whole paragraph, only the lines that changed are worth showing.
        let span = if is_implicit { lines_touched(given, span, &edits) } else { span };
        let within = |edit: &Edit| Edit {
            span: Span { start: edit.span.start - span.start, end: edit.span.end - span.start, ..span },
            text: edit.text.clone(),
        };
        let before = given.sources.text(span).to_owned();
        let after = apply_edits(&before, &edits.iter().map(within).collect::<Vec<_>>());
        let paragraph = given[*mark].paragraph.clone();
        let distance = distance(writer.module.syntax.dialect, &before, &after);
        patch.changes.push(Change {
            paragraph,
            span,
            before,
            after,
            kind: Kind::of(operators),
            operators: operators.clone(),
            distance,
        });
        patch.edits.extend(edits);
    }
    patch
}

/// The patch for what `repaired` has at the marks, provided that the patched text, read anew, passes `commands`.
pub(crate) fn checked(
    problem: &Problem<'_>,
    repaired: &Model,
    steps: &[Step],
    commands: &[usize],
) -> Result<Option<Patch>, Halt> {
    let mut tried = Vec::new();
    for care in [Care::Plain, Care::Qualified, Care::Grouped, Care::Reprinted] {
        let patch = patch(problem.given, repaired, steps, care);
        let files = patch.applied(problem.given);
        if !tried.contains(&files) && read_passing(problem, &files, commands)?.is_some() {
            return Ok(Some(patch));
        }
        tried.push(files);
    }
    Ok(None)
}

/// The model with these texts, if it has no marks and passes `commands`.
pub(crate) fn read_passing(
    problem: &Problem<'_>,
    files: &[EditedFile],
    commands: &[usize],
) -> Result<Option<Model>, Halt> {
    let Some(model) = problem.read(files).filter(|model| model.marks.is_empty()) else { return Ok(None) };
    for &command in commands {
        match problem.passes(&model, command) {
            Ok(true) => {}
            Ok(false) | Err(Halt::Invalid(_)) => return Ok(None),
            Err(halt) => return Err(halt),
        }
    }
    Ok(Some(model))
}
