//! Help for an editor: what stands at a place, and what could. It works on as much of a faulty model as can be resolved.

mod completion;
mod losses;
mod reading;
mod site;
mod symbols;
mod uses;

use std::ops::Range;

use smallscope_alloy_syntax::{Dialect, comments, continues_name, name_around};
use smallscope_core::{Files, Position, Source, Sources, Span};

pub(super) use self::losses::{Loss, Losses};
pub use self::reading::Reading;
use self::site::{Role, Site, site_at};
pub use self::uses::Mention;
use super::Resolver;
use super::names::Declaration;
use crate::model::*;

/// A place in one of a model's files.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    /// The model's main file. If it does not open `file`, that is read on its own.
    pub root: &'a str,
    pub file: &'a str,
    pub position: Position,
    pub lookup: Files<'a>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Assistance {
    pub sources: Sources,
    /// The text that is described, or that a completion replaces.
    pub span: Span,
    pub symbols: Vec<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// As it would be written, on one line and without a body.
    pub declaration: String,
    pub ty: Option<String>,
    /// Where it is declared, unless that is in the library or nowhere.
    pub definition: Option<Span>,
    /// The library module that declares it.
    pub library: Option<String>,
}

/// In the order in which completions are offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SymbolKind {
    Variable,
    Field,
    Signature,
    Function,
    Macro,
    Assertion,
    Module,
    Keyword,
    Expression,
}

/// What is known around a site.
struct Scene<'r, 'a> {
    reading: &'r Reading<'a>,
    resolver: &'r Resolver<'a>,
    model: &'r Model,
    module: usize,
}

impl Cursor<'_> {
    /// The meanings of the name here, which is one unless a fault leaves it open; or the type of the expression.
    pub fn describe(self) -> Option<Assistance> {
        let source = self.source()?;
        let offset = source.offset(self.position);
        if source.text[offset..].starts_with(char::is_whitespace) || is_in_comment(&source.text, offset) {
            return None;
        }
        self.assist(offset..offset + 1, false, |scene, site| {
            let site = site?;
            Some((site.span.range(), scene.meanings(site)))
        })
    }

    /// The names that could stand here, whatever has been typed of one.
    pub fn complete(self) -> Option<Assistance> {
        let source = self.source()?;
        let word = name_around(&source.text, source.offset(self.position));
        // A slash that follows no name is the beginning of a comment.
        if source.text[..word.start].ends_with('/') || is_in_comment(&source.text, word.start.saturating_sub(1)) {
            return None;
        }
        self.assist(word.clone(), true, |scene, site| Some(scene.completions(site, &source.text, word.clone())))
    }

    fn source(self) -> Option<Source> {
        Some(Source { name: self.file.to_owned(), text: (self.lookup)(self.file)?.ok()?.into() })
    }

    fn assist(
        self,
        place: Range<usize>,
        is_hole: bool,
        answer: impl Fn(&Scene<'_, '_>, Option<&Site<'_>>) -> Option<(Range<usize>, Vec<Symbol>)>,
    ) -> Option<Assistance> {
        let hole = is_hole.then(|| (self.file, place.clone()));
        // The outer `None` is for a model that does not open the file.
        let within = |root: &str| {
            Reading::lend_with(root, &(self.lookup)(root)?.ok()?, self.lookup, hole.clone(), |reading| {
                let file = reading.file_named(self.file)?;
                let module = reading.resolver.modules.iter().position(|module| module.file == file)?;
                let site = site_at(&reading.resolver.files[file.index()].syntax, Span::new(file, place.clone()));
                let found = answer(&Scene::new(reading, module), site.as_ref()).filter(|found| !found.1.is_empty());
                let sources = reading.model().sources.clone();
                Some(found.map(|(range, symbols)| Assistance { sources, span: Span::new(file, range), symbols }))
            })
        };
        within(self.root).or_else(|| within(self.file))?
    }
}

fn is_in_comment(text: &str, offset: usize) -> bool {
    let address = text.as_ptr().wrapping_add(offset);
    comments(text, Dialect::Alloy6).iter().any(|comment| comment.as_bytes().as_ptr_range().contains(&address))
}

/// Each run of the characters that names are made of, with its offset. Primes are none of them.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let pieces = text.split(|character| !continues_name(character, Dialect::Alloy6));
    pieces.filter(|piece| !piece.is_empty()).map(|piece| (piece.as_ptr().addr() - text.as_ptr().addr(), piece))
}

impl Role {
    fn admits(self, declaration: Declaration<'_>) -> bool {
        match (self, declaration) {
            (Self::Declared, _) | (Self::Sig, Declaration::Sig(_)) => true,
            (Self::Target { is_check }, Declaration::Assertion(..)) => is_check,
            (Self::Target { is_check }, Declaration::Function(_)) => !is_check,
            (Self::Value { .. }, _) => !matches!(declaration, Declaration::Assertion(..)),
            _ => false,
        }
    }
}

impl<'r, 'a> Scene<'r, 'a> {
    fn new(reading: &'r Reading<'a>, module: usize) -> Self {
        Self { reading, resolver: &reading.resolver, model: reading.model(), module }
    }

    fn meanings(&self, site: &Site<'_>) -> Vec<Symbol> {
        let local = site.locals.iter().rev().find(|local| local.name == site.name);
        match (site.role, local) {
            (Role::Compound, _) => {
                let whole = self.expressions_at(site.span).into_iter().max_by_key(|expr| expr.height);
                Vec::from_iter(whole.filter(|expr| !expr.ty.is_formula).map(|expr| self.expression(expr)))
            }
            (Role::Import(index), _) => {
                let file = &self.resolver.files[self.resolver.modules[self.module].file.index()];
                Vec::from_iter(file.opened[index].map(|opened| self.module_symbol(site.name, opened)))
            }
            (_, Some(local)) => vec![self.local(local)],
            (role, None) => {
                let found = self.candidates(site);
                let (chosen, ty) = self.chosen(&found, site.span).unzip();
                let mut symbols: Vec<Symbol> =
                    chosen.map_or(found, |one| vec![one]).into_iter().map(|each| self.symbol(each)).collect();
                symbols.retain(|symbol| role != Role::Declared || symbol.definition == Some(site.span));
                if let ([symbol], Some(ty)) = (&mut symbols[..], ty) {
                    symbol.ty = self.spelt(ty);
                }
                symbols
            }
        }
    }

    /// All that a name which is no variable could mean, before types are considered.
    fn candidates(&self, site: &Site<'_>) -> Vec<Declaration<'a>> {
        let find = |name: &str| {
            let found = self.resolver.find(self.module, name).into_iter();
            found.filter(|&each| site.role.admits(each)).collect::<Vec<_>>()
        };
        let all = find(site.name);
        let is_macro = |each: &Declaration<'_>| matches!(each, Declaration::Macro(..));
        let preferred = match site.role {
            Role::Target { .. } => find(&format!("this/{}", site.name)),
            Role::Value { .. } if !self.text(site.span).starts_with('@') => {
                all.iter().copied().filter(is_macro).collect()
            }
            _ => Vec::new(),
        };
        if preferred.is_empty() { all } else { preferred }
    }

    fn expressions_around(&self, span: Span) -> impl Iterator<Item = &Expr> {
        self.reading.kept().filter(move |expr| expr.span.contains(span))
    }

    /// What the text in `span` stands for. Where a fault has left that open, all that it might.
    fn expressions_at(&self, span: Span) -> Vec<&Expr> {
        let kept: Vec<&Expr> = self.expressions_around(span).filter(|expr| expr.span == span).collect();
        if kept.is_empty() { self.model.exprs.iter().filter(|expr| expr.span == span).collect() } else { kept }
    }

    /// Which of its `candidates` the name in `span` means, and its type there. A call's span takes in its arguments.
    fn chosen<'d>(&self, candidates: &[Declaration<'d>], span: Span) -> Option<(Declaration<'d>, &Type)> {
        let uses = self.expressions_around(span).filter_map(|expr| {
            let meant = candidates.iter().find(|&&candidate| match (candidate, expr.op) {
                (Declaration::Sig(sig), Op::Sig(used)) => sig == used && expr.span == span,
                (Declaration::Field(field), Op::Field(used)) => field == used && expr.span == span,
                (Declaration::Function(function), Op::Call(used)) => function == used,
                _ => false,
            })?;
            Some((*meant, expr))
        });
        uses.min_by_key(|(_, expr)| expr.span.range().len()).map(|(meant, expr)| (meant, &expr.ty))
    }
}
