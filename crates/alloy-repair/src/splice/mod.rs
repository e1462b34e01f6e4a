//! Puts a repair into the user's text, and checks that text afresh.

mod brackets;
mod diff;
mod syntax;
mod words;

pub(crate) use brackets::bracket;
use smallscope_alloy::model::{ExprId, MarkId, Module, ROOT_FILE};
use smallscope_alloy::{Halt, Model};
use smallscope_alloy_syntax::{Dialect, marks, significant_tokens, unmark};
use smallscope_core::{Edit, Span, apply_edits};
use syntax::{Care, Writer};

use crate::cost::Cost;
use crate::problem::{Problem, is_implicit};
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
    pub cost: Cost,
    /// The commands say what its marks must mean.
    pub is_specified: bool,
    /// It mends what the text itself shows to be amiss.
    pub is_oversight: bool,
    /// The expressions that were replaced as a whole, and so may need brackets that the old ones did not.
    pub replaced: Vec<Span>,
}

impl Patch {
    pub fn merge(&mut self, other: Self) {
        self.larger_scope = self.larger_scope.max(other.larger_scope);
        self.cost += other.cost;
        self.is_specified &= other.is_specified;
        self.is_oversight &= other.is_oversight;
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

/// A stretch of the given text, without and with the edits in it.
fn before_and_after(given: &Model, span: Span, edits: &[Edit]) -> (String, String) {
    let within = |edit: &Edit| Edit {
        span: Span { start: edit.span.start - span.start, end: edit.span.end - span.start, ..span },
        text: edit.text.clone(),
    };
    let before = given.sources.text(span).to_owned();
    let after = apply_edits(&before, &edits.iter().map(within).collect::<Vec<_>>());
    (before, after)
}

/// One edit within `span`, which is a declaration in the signature called `paragraph`.
pub(crate) fn of_declaration(given: &Model, paragraph: &str, span: Span, edit: Edit, cost: Cost) -> Patch {
    let edits = vec![edit];
    let (before, after) = before_and_after(given, span, &edits);
    let change = Change {
        paragraph: paragraph.to_owned(),
        summary: words::of_declaration(&before, &after),
        span,
        distance: distance(given.syntax.dialect, &before, &after),
        before,
        after,
        kind: Kind::Edit,
        operators: vec![Operator::ChangeDeclaration],
    };
    Patch { edits, changes: vec![change], cost, ..Patch::default() }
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
        let summary = words::summary(given, old, &edits, operators);
        let is_implicit = is_implicit(given, *mark);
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
        let (before, after) = before_and_after(given, span, &edits);
        let paragraph = given[*mark].paragraph.clone();
        let distance = distance(writer.module.syntax.dialect, &before, &after);
        patch.changes.push(Change {
            paragraph,
            summary,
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

const CARES: [Care; 4] = [Care::Plain, Care::Qualified, Care::Grouped, Care::Reprinted];

/// The plainest patch for what `repaired` has at the marks whose text can be read, and the model of that text.
pub(crate) fn readable(problem: &Problem<'_>, repaired: &Model, steps: &[Step]) -> Option<(Patch, Model)> {
    CARES.into_iter().find_map(|care| {
        let patch = patch(problem.given, repaired, steps, care);
        problem.read(&patch.applied(problem.given)).map(|model| (patch, model))
    })
}

/// The patch for what `repaired` has at the marks, provided that the patched text, read anew, passes `commands`.
pub(crate) fn checked(
    problem: &Problem<'_>,
    repaired: &Model,
    steps: &[Step],
    commands: &[usize],
) -> Result<Option<Patch>, Halt> {
    let mut tried = Vec::new();
    for care in CARES {
        let patch = patch(problem.given, repaired, steps, care);
        let files = patch.applied(problem.given);
        if tried.contains(&files) {
            continue;
        }
        // More care helps only if the fault was in the writing.
        if tried.len() == 1 && !commands.iter().all(|&command| problem.passes(repaired, command) == Ok(true)) {
            break;
        }
        if read_passing(problem, &files, commands)?.is_some() {
            return Ok(Some(patch));
        }
        tried.push(files);
    }
    problem.budget.poll()?;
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
        match problem.passes_as_read(&model, files, command) {
            Ok(true) => {}
            Ok(false) | Err(Halt::Invalid(_)) => return Ok(None),
            Err(halt) => return Err(halt),
        }
    }
    Ok(Some(model))
}
