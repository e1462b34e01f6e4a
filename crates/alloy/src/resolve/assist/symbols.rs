//! Describes declarations.

use smallscope_alloy_syntax::ast::Multiplicity;
use smallscope_core::{FileId, Span};

use super::site::Local;
use super::{Scene, Symbol, SymbolKind};
use crate::load::library;
use crate::model::*;
use crate::resolve::names::Declaration;

const LONGEST_DECLARATION: usize = 160;

impl Symbol {
    pub(super) fn bare(name: &str, kind: SymbolKind) -> Self {
        Self { name: name.to_owned(), kind, declaration: name.to_owned(), ty: None, definition: None, library: None }
    }
}

impl Scene<'_, '_> {
    /// `None` for a formula.
    pub(super) fn spelt(&self, ty: &Type) -> Option<String> {
        ty.is_relation().then(|| ty.describe(self.model).trim_matches('`').to_owned())
    }

    pub(super) fn text(&self, span: Span) -> &str {
        self.model.sources.text(span)
    }

    fn declared(&self, name: &str, kind: SymbolKind, declaration: &str, span: Span, ty: &Type) -> Symbol {
        let mut declaration = declaration.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some((cut, _)) = declaration.char_indices().nth(LONGEST_DECLARATION) {
            declaration.replace_range(cut.., "…");
        }
        let library = library::module_of(&self.model.sources[span.file].name).map(str::to_owned);
        let definition = Some(span).filter(|span| library.is_none() && (span.end > 0 || kind == SymbolKind::Module));
        Symbol { declaration, ty: self.spelt(ty), definition, library, ..Symbol::bare(name, kind) }
    }

    pub(super) fn expression(&self, expr: &Expr) -> Symbol {
        Symbol {
            definition: None,
            ..self.declared("", SymbolKind::Expression, self.text(expr.span), expr.span, &expr.ty)
        }
    }

    pub(super) fn module_symbol(&self, name: &str, file: FileId) -> Symbol {
        let syntax = &self.resolver.files[file.index()].syntax;
        let parameters: Vec<&str> = syntax.parameters.iter().map(|parameter| parameter.name.text.as_str()).collect();
        let parameters = if parameters.is_empty() { String::new() } else { format!("[{}]", parameters.join(", ")) };
        let (written, span) = syntax.name.as_ref().map_or((name, Span::new(file, 0..0)), |own| (&own.text, own.span));
        self.declared(name, SymbolKind::Module, &format!("module {written}{parameters}"), span, &Type::default())
    }

    pub(super) fn type_of_local(&self, local: &Local<'_>) -> Option<&Type> {
        let variable =
            self.model.variables.iter().find(|variable| variable.span == local.span && variable.name == local.name);
        variable.map(|variable| &variable.ty)
    }

    pub(super) fn local(&self, local: &Local<'_>) -> Symbol {
        let bound = local.bound.map(|bound| format!(": {}", self.text(bound))).unwrap_or_default();
        let span = local.bound.filter(|_| local.name == "this").unwrap_or(local.span);
        let ty = self.type_of_local(local).cloned().unwrap_or_default();
        self.declared(local.name, SymbolKind::Variable, &format!("{}{bound}", local.name), span, &ty)
    }

    pub(super) fn symbol(&self, declaration: Declaration<'_>) -> Symbol {
        let model = self.model;
        let untyped = &Type::default();
        match declaration {
            Declaration::Sig(sig) => {
                let Sig { name, span, ty, .. } = &model[sig];
                self.declared(name, SymbolKind::Signature, &self.heading(sig), *span, ty)
            }
            Declaration::Field(field) => {
                let Field { name, span, sig, ty, mutable, bound, defined, .. } = &model[field];
                let mutable = if *mutable { "var " } else { "" };
                let sign = if *defined { " =" } else { ":" };
                let text =
                    format!("sig {} {{ {mutable}{name}{sign} {} }}", model[*sig].name, self.text(model[*bound].span));
                self.declared(name, SymbolKind::Field, &text, *span, ty)
            }
            Declaration::Function(function) => {
                let Function { name, span, result, .. } = &model[function];
                let syntax =
                    self.resolver.files[span.file.index()].syntax.functions.iter().find(|each| each.name.span == *span);
                let heading = syntax.map_or(*span, |syntax| {
                    let receiver = syntax.parameters.first().map_or(*span, |first| first.names[0].span);
                    Span { end: syntax.body.span.start, ..span.to(receiver) }
                });
                let text = format!("{} {}", if result.is_some() { "fun" } else { "pred" }, self.text(heading));
                self.declared(
                    name,
                    SymbolKind::Function,
                    &text,
                    *span,
                    result.map_or(untyped, |result| &model[result].ty),
                )
            }
            Declaration::Macro(syntax, _) => {
                let text = format!("let {}", self.text(syntax.name.span.to(syntax.body.span)));
                self.declared(&syntax.name.text, SymbolKind::Macro, &text, syntax.name.span, untyped)
            }
            Declaration::Assertion(_, name) => {
                self.declared(&name.text, SymbolKind::Assertion, &format!("assert {name}"), name.span, untyped)
            }
        }
    }

    fn heading(&self, id: SigId) -> String {
        let Sig { name, qualifiers, kind, .. } = &self.model[id];
        if qualifiers.is_enum {
            return format!("enum {name}");
        }
        let words = [
            (qualifiers.mutable, "var "),
            (qualifiers.is_abstract, "abstract "),
            (qualifiers.multiplicity == Multiplicity::One, "one "),
            (qualifiers.multiplicity == Multiplicity::Lone, "lone "),
            (qualifiers.multiplicity == Multiplicity::Some, "some "),
        ];
        let words: String = words.into_iter().filter_map(|(holds, word)| holds.then_some(word)).collect();
        let parents = match kind {
            SigKind::Extreme | SigKind::Extends(SigId::UNIV) => String::new(),
            SigKind::Extends(parent) => format!(" extends {}", self.model[*parent].label()),
            SigKind::Subset { parents, whole } => {
                let parents: Vec<String> = parents.iter().map(|&parent| self.model[parent].label()).collect();
                format!(" {} {}", if *whole { "=" } else { "in" }, parents.join(" + "))
            }
        };
        format!("{words}sig {name}{parents}")
    }
}
