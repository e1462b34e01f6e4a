//! A model that may have faults, resolved as far as they allow.

use std::cell::OnceCell;
use std::ops::Range;

use smallscope_alloy_syntax::parse_leniently;
use smallscope_core::{Diagnostic, FileId, Files, Source, Sources, Span, order_by};

use super::Losses;
use crate::load::load_leniently;
use crate::model::*;
use crate::resolve::Resolver;
use crate::warnings::{self, Kind, Warning};

pub struct Reading<'a> {
    pub(super) resolver: Resolver<'a>,
    losses: Losses,
    /// Of syntax, of modules that are missing, and that which ended the resolver's work.
    certain_errors: Vec<Diagnostic>,
    /// Whether the resolver got to the end, so that the hierarchy is a tree.
    is_finished: bool,
    kept: OnceCell<Vec<ExprId>>,
}

/// The word that is being typed, in the file of that name.
pub(super) type Hole<'a> = (&'a str, Range<usize>);

impl Reading<'_> {
    /// Reads the model in `text` and lends it to `work`. The files that it opens come from `lookup` or from the library.
    pub fn lend<T>(name: &str, text: &str, lookup: Files<'_>, work: impl FnOnce(&Reading<'_>) -> T) -> T {
        Self::lend_with(name, text, lookup, None, work)
    }

    pub(super) fn lend_with<T>(
        name: &str,
        text: &str,
        lookup: Files<'_>,
        hole: Option<Hole<'_>>,
        work: impl FnOnce(&Reading<'_>) -> T,
    ) -> T {
        let mut sources = Sources::default();
        sources.add(name, text.to_owned());
        let mut damage = Vec::new();
        let mut certain_errors = Vec::new();
        let mut parse = |file, source: &Source| {
            let hole = hole.clone().filter(|(name, _)| *name == source.name).map(|(_, word)| word);
            let (module, found) = parse_leniently(file, source, hole);
            damage.extend(found);
            Ok(module)
        };
        let files = load_leniently(&mut sources, lookup, &mut parse, &mut certain_errors).expect("it parses any text");
        let mut resolver = Resolver::new(&files, sources);
        resolver.losses = Some(Losses::of_reading(&files, &damage));
        let fatal = resolver.resolve().err();
        let is_finished = fatal.is_none();
        certain_errors.extend(damage.into_iter().map(|each| each.error).chain(fatal));
        let losses = resolver.losses.take().unwrap_or_default();
        work(&Reading { resolver, losses, certain_errors, is_finished, kept: OnceCell::new() })
    }

    /// It lacks what has faults, and must not be solved unless there are no [`errors`](Self::errors).
    pub fn model(&self) -> &Model {
        &self.resolver.model
    }

    pub fn file_named(&self, name: &str) -> Option<FileId> {
        self.model().sources.iter().position(|source| source.name == name).map(FileId::from_index)
    }

    /// In the order of the text. There are some if and only if [`Model::read`] refuses the model.
    pub fn errors(&self) -> Vec<Diagnostic> {
        let mut errors = self.certain_errors.clone();
        if !self.resolver.errors.is_empty() {
            let doubts = self.resolver.doubts(&self.losses);
            let stands = |span| self.losses.leave_standing(span, self.model().sources.text(span), &doubts);
            errors.extend(self.resolver.errors.iter().filter(|error| stands(error.span)).cloned());
        }
        order_by(&mut errors, |error| (error.span.file, error.span.start));
        errors.dedup();
        errors
    }

    /// Those that mending the errors will not take back, in the order of the text.
    pub fn warnings(&self) -> Vec<Warning> {
        if !self.is_finished {
            return Vec::new();
        }
        let model = self.model();
        let mut warnings = warnings::of_everything(model);
        if self.certain_errors.is_empty() && self.resolver.errors.is_empty() {
            return warnings;
        }
        let doubts = self.resolver.doubts(&self.losses);
        let unread = self.losses.unread();
        let commands = &model.syntax.commands;
        let knows_scopes = !commands.is_empty() && !commands.iter().any(|command| unread.touch(command.span));
        let knows_values = model.functions.iter().all(|each| each.result.is_none() || !model[each.body].ty.is_formula);
        warnings.retain(|warning| {
            let is_founded = match warning.kind {
                Kind::UnusedVariable | Kind::ImplicitConjunction => true,
                Kind::LiteralOverflow => knows_scopes,
                Kind::PrimedConstant => knows_values,
                _ => !self.losses.blur_types(),
            };
            is_founded && !doubts.touch(warning.span)
        });
        warnings
    }

    /// The path in the main file's first `open` that leads to `file`.
    pub fn open_leading_to(&self, file: FileId) -> Option<Span> {
        let files = self.resolver.files;
        let root = &files[ROOT_FILE.index()];
        let mut is_seen = vec![false; files.len()];
        root.syntax.opens.iter().zip(&root.opened).find_map(|(open, &opened)| {
            let mut pending = Vec::from_iter(opened);
            while let Some(next) = pending.pop() {
                if !std::mem::replace(&mut is_seen[next.index()], true) {
                    pending.extend(files[next.index()].opened.iter().flatten());
                }
            }
            is_seen[file.index()].then_some(open.path.span)
        })
    }

    /// The expressions that overloading has not discarded, in the bodies that have no fault.
    pub(super) fn kept(&self) -> impl Iterator<Item = &Expr> {
        let model = self.model();
        self.kept.get_or_init(|| model.reachable(model.roots())).iter().map(|&id| &model[id])
    }
}

impl Model {
    /// Every expression that a paragraph or a declaration stands for as a whole.
    pub fn roots(&self) -> impl Iterator<Item = ExprId> {
        let formulas = self.facts.iter().chain(&self.assertions).map(|formula| formula.body);
        let functions = self.functions.iter();
        let functions =
            functions.flat_map(|each| each.declarations.1.iter().copied().chain(each.result).chain([each.body]));
        let bounds = self.fields.iter().map(|field| field.bound);
        formulas.chain(functions).chain(bounds).chain(self.commands.iter().map(|command| command.goal))
    }
}
