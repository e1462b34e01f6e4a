//! Help for an editor: what stands at a place, and what could. It works on as much of a faulty model as can be resolved.

mod completion;
mod site;
mod symbols;

use std::ops::Range;

use smallscope_alloy_syntax::{name_around, parse_leniently};
use smallscope_core::{FileId, Files, Position, Source, Sources, Span};

use self::site::{Role, Site, site_at};
use super::Resolver;
use super::names::Declaration;
use crate::load::load_leniently;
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
    resolver: &'r Resolver<'a>,
    model: &'r Model,
    module: usize,
}

impl Cursor<'_> {
    /// The meanings of the name here, which is one unless a fault leaves it open; or the type of the expression.
    pub fn describe(self) -> Option<Assistance> {
        let source = self.source()?;
        let offset = source.offset(self.position);
        self.assist(&source, offset..offset + 1, false, |scene, site| {
            let site = site?;
            Some((site.span.range(), scene.meanings(site)))
        })
    }

    /// The names that could stand here, whatever has been typed of one.
    pub fn complete(self) -> Option<Assistance> {
        let source = self.source()?;
        let word = name_around(&source.text, source.offset(self.position));
        self.assist(&source, word.clone(), true, |scene, site| {
            Some(scene.completions(site, &source.text, word.clone()))
        })
    }

    fn source(self) -> Option<Source> {
        Some(Source { name: self.file.to_owned(), text: (self.lookup)(self.file)?.ok()?.into() })
    }

    fn assist(
        self,
        source: &Source,
        place: Range<usize>,
        is_hole: bool,
        answer: impl Fn(&Scene<'_, '_>, Option<&Site<'_>>) -> Option<(Range<usize>, Vec<Symbol>)>,
    ) -> Option<Assistance> {
        let (sources, files, file) = [self.root, self.file].into_iter().find_map(|root| {
            let mut sources = Sources::default();
            sources.add(root, (self.lookup)(root)?.ok()?);
            let files = load_leniently(&mut sources, self.lookup, &|file, each| {
                Ok(parse_leniently(file, each, (is_hole && each.name == source.name).then(|| place.clone())))
            });
            let file = FileId::from_index(sources.iter().position(|each| each.name == source.name)?);
            Some((sources, files.ok()?, file))
        })?;
        let mut resolver = Resolver::new(&files, sources);
        // What was resolved before a fault is still of use.
        let _ = resolver.resolve();
        let Some(module) = resolver.modules.iter().position(|module| module.file == file) else {
            return (self.root != self.file)
                .then(|| Self { root: self.file, ..self }.assist(source, place, is_hole, answer))?;
        };
        let site = site_at(&files[file.index()].syntax, Span::new(file, place));
        let (range, symbols) = answer(&Scene { resolver: &resolver, model: &resolver.model, module }, site.as_ref())?;
        let assistance = Assistance { sources: resolver.model.sources, span: Span::new(file, range), symbols };
        Some(assistance).filter(|assistance| !assistance.symbols.is_empty())
    }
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

impl Scene<'_, '_> {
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
                let mut found = self.resolver.find(self.module, site.name).into_vec();
                found.retain(|&each| role.admits(each));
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

    /// The expressions around `span` that overloading has not discarded, in the bodies that have no fault.
    fn expressions_around(&self, span: Span) -> impl Iterator<Item = &Expr> {
        let model = self.model;
        let formulas = model.facts.iter().chain(&model.assertions).map(|formula| formula.body);
        let functions = model
            .functions
            .iter()
            .flat_map(|each| each.declarations.1.iter().copied().chain(each.result).chain([each.body]));
        let others =
            model.fields.iter().map(|field| field.bound).chain(model.commands.iter().map(|command| command.goal));
        let reached = model.reachable(formulas.chain(functions).chain(others));
        reached.into_iter().map(|id| &model[id]).filter(move |expr| expr.span.contains(span))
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
