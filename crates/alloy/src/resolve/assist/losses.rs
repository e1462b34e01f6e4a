//! What faults have cost a model, so that what merely follows from them is not reported.
//!
//! A declaration with a fault is lost, and so is one that uses a lost name. Nothing is said of a formula that uses one.

use std::cell::Cell;

use rustc_hash::FxHashSet;
use smallscope_alloy_syntax::ast::{self, ExprKind, List, Name};
use smallscope_alloy_syntax::{Damage, bodies};
use smallscope_core::{FileId, Span, order_by};

use super::words;
use crate::load::{File, library};
use crate::model::SigId;
use crate::resolve::{Resolved, Resolver};

/// Each takes a pass over all names, and one keystroke in a declaration can make hundreds of errors.
const MOST_SUGGESTIONS: usize = 10;

pub(in crate::resolve) enum Loss<'n> {
    Name(&'n Name),
    Fields(&'n [Name]),
    /// The signature stays, at the top level.
    Parent(SigId),
    Module,
}

#[derive(Default)]
pub(in crate::resolve) struct Losses {
    names: FxHashSet<String>,
    has_module: bool,
    orphans: Vec<SigId>,
    /// The text that the parser could not read.
    unread: Vec<Span>,
    /// The places of the errors that lost something, and do not follow from an earlier loss.
    causes: FxHashSet<Span>,
    suggestions: Cell<usize>,
}

/// Stretches of text, in order and apart.
pub(super) struct Stretches(Vec<Span>);

impl Stretches {
    fn new(mut spans: Vec<Span>) -> Self {
        order_by(&mut spans, |span| (span.file, span.start));
        spans.dedup_by(|next, last| {
            let is_joined = last.file == next.file && next.start <= last.end;
            if is_joined {
                *last = last.to(*next);
            }
            is_joined
        });
        Self(spans)
    }

    pub fn touch(&self, span: Span) -> bool {
        let first = self.0.partition_point(|each| (each.file, each.end) < (span.file, span.start));
        self.0.get(first).is_some_and(|each| each.file == span.file && each.start <= span.end)
    }
}

impl Losses {
    pub(super) fn of_reading(files: &[File], damage: &[Damage]) -> Self {
        // Unread text mentions the types of its fields too, and those are not declared a second time.
        let sigs = files.iter().flat_map(|file| &file.syntax.sigs).map(|sig| &sig.name.text);
        let sigs: FxHashSet<&String> = sigs.collect();
        let names = damage.iter().flat_map(|each| &each.names).filter(|name| !sigs.contains(name));
        Self {
            names: names.cloned().collect(),
            has_module: damage.iter().any(|each| each.is_open) || files.iter().any(|file| file.opened.contains(&None)),
            unread: damage.iter().map(|each| each.unread).collect(),
            ..Self::default()
        }
    }

    /// Whether a name that cannot be found gets a "did you mean".
    pub(in crate::resolve) fn take_suggestion(&self, name: &str) -> bool {
        !self.names.contains(name) && self.suggestions.replace(self.suggestions.get() + 1) < MOST_SUGGESTIONS
    }

    /// Whether types that seem to have no atom in common may have one.
    pub(super) fn blur_types(&self) -> bool {
        self.has_module || !self.orphans.is_empty()
    }

    pub(super) fn unread(&self) -> Stretches {
        Stretches::new(self.unread.clone())
    }

    /// Whether an error stands, given its text and the [`Resolver::doubts`].
    pub(super) fn leave_standing(&self, span: Span, text: &str, doubts: &Stretches) -> bool {
        self.causes.contains(&span) || !(doubts.touch(span) || self.explain(text))
    }

    /// Whether an error in this text may follow from a loss.
    fn explain(&self, text: &str) -> bool {
        let is_name = || text.split('/').all(|part| words(part).next().is_some_and(|(_, word)| word == part));
        (self.has_module && is_name()) || words(text).any(|(_, word)| self.names.contains(word))
    }
}

impl Resolver<'_> {
    /// For an editor, notes the fault of a declaration and goes on without it. For anyone else the fault is the end.
    pub(in crate::resolve) fn tolerate<T>(&mut self, outcome: Resolved<T>, loss: Loss<'_>) -> Resolved<Option<T>> {
        let (Err(error), Some(losses)) = (&outcome, &mut self.losses) else { return outcome.map(Some) };
        let may_be_inherited = !losses.orphans.is_empty() && matches!(loss, Loss::Fields(_));
        if !may_be_inherited && !losses.explain(self.model.sources.text(error.span)) {
            losses.causes.insert(error.span);
        }
        match loss {
            Loss::Name(name) => losses.names.extend([name.text.clone()]),
            Loss::Fields(names) => losses.names.extend(names.iter().map(|name| name.text.clone())),
            Loss::Parent(sig) => losses.orphans.push(sig),
            Loss::Module => losses.has_module = true,
        }
        self.errors.push(error.clone());
        Ok(None)
    }

    /// The text whose meaning the losses may have changed.
    pub(super) fn doubts(&self, losses: &Losses) -> Stretches {
        let own = self.model.sources.iter().enumerate().filter(|(_, source)| !library::holds(&source.name));
        let mut spans = losses.unread.clone();
        for (index, source) in own.filter(|_| !losses.names.is_empty()) {
            let lost = words(&source.text).filter(|(_, word)| losses.names.contains(*word));
            spans.extend(lost.map(|(start, word)| Span::new(FileId::from_index(index), start..start + word.len())));
        }
        let seeds = Stretches::new(spans);
        let formulas = self.files.iter().flat_map(|file| bodies(&file.syntax)).flat_map(formulas_of);
        let mut spans: Vec<Span> = formulas.filter(|&formula| seeds.touch(formula)).collect();
        for &(sig, _, syntax) in &self.sigs {
            if losses.orphans.iter().any(|&orphan| self.model.is_within(sig, orphan)) {
                spans.extend(syntax.fields.iter().map(|decl| &decl.bound).chain(&syntax.fact).map(|part| part.span));
            }
        }
        spans.extend(seeds.0);
        Stretches::new(spans)
    }
}

/// The formulas of a body. The last one reaches to its end, where a damaged paragraph was cut.
fn formulas_of(body: &ast::Expr) -> Vec<Span> {
    let ExprKind::List(List::Block, items) = &body.kind else { return vec![body.span] };
    let mut spans: Vec<Span> = items.iter().map(|item| item.span).collect();
    if let Some(last) = spans.last_mut() {
        last.end = body.span.end;
    }
    spans
}
