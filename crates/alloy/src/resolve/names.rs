//! Which declarations a name may refer to.

use std::borrow::Cow;

use smallscope_alloy_syntax::ast::{self, Name};
use smallscope_core::{Diagnostic, Span};
use smallvec::SmallVec;

use super::{Resolved, Resolver};
use crate::model::{FieldId, FunctionId, SigId};

#[derive(Clone, Copy)]
pub(super) enum Declaration<'a> {
    Sig(SigId),
    Field(FieldId),
    Function(FunctionId),
    /// With the module that defines it.
    Macro(&'a ast::Macro, usize),
    Assertion(usize, &'a Name),
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub declaration: Declaration<'a>,
    pub private: bool,
}

pub(super) const BUILTIN_SIGS: [&str; 5] = ["univ", "Int", "seq/Int", "String", "none"];

impl<'a> Resolver<'a> {
    pub(super) fn declare(
        &mut self,
        module: usize,
        name: impl Into<Cow<'a, str>>,
        declaration: Declaration<'a>,
        private: bool,
    ) {
        self.modules[module].names.entry(name.into()).or_default().push(Entry { declaration, private });
    }

    /// Declares a name that cannot be overloaded by another of its kind.
    pub(super) fn declare_once(
        &mut self,
        module: usize,
        name: &'a Name,
        declaration: Declaration<'a>,
        private: bool,
    ) -> Resolved<()> {
        let mut known = self.modules[module].names.get(name.text.as_str()).into_iter().flatten();
        if known.any(|entry| std::mem::discriminant(&entry.declaration) == std::mem::discriminant(&declaration)) {
            return Err(Diagnostic::new(name.span, format!("`{name}` is already declared in this module")));
        }
        self.declare(module, name.text.as_str(), declaration, private);
        Ok(())
    }

    /// The modules in which to look for the last segment of a name, and that segment.
    pub(super) fn search_path<'n>(&self, from: usize, name: &'n str) -> (Cow<'_, [usize]>, &'n str) {
        let Some((qualifier, last)) = name.rsplit_once('/') else {
            return (Cow::from(&self.modules[from].visible), name);
        };
        let module = qualifier.split('/').filter(|&alias| alias != "this").try_fold(from, |module, alias| {
            let mut imports = self.modules[module].imports.iter();
            imports
                .find(|import| import.alias == alias && (module == from || !import.private))
                .map(|found| found.module)
        });
        match module {
            // As in the Analyzer, a name that a module does not declare may be one that it can use.
            Some(module) if !self.modules[module].names.contains_key(last) => {
                (Cow::from(&self.modules[module].visible), last)
            }
            _ => (module.into_iter().collect(), last),
        }
    }

    pub(super) fn find(&self, from: usize, name: &str) -> SmallVec<[Declaration<'a>; 4]> {
        if let Some(index) = BUILTIN_SIGS.iter().position(|&builtin| builtin == name) {
            return smallvec::smallvec![Declaration::Sig(SigId::from_index(index))];
        }
        let (modules, last) = self.search_path(from, name);
        let mut found = SmallVec::new();
        for &module in modules.iter() {
            for entry in self.modules[module].names.get(last).into_iter().flatten() {
                // A parameter and its argument may have one name.
                let repeated = found.iter().any(|known| match (known, entry.declaration) {
                    (&Declaration::Sig(known), Declaration::Sig(sig)) => known == sig,
                    _ => false,
                });
                if (module == from || !entry.private) && !repeated {
                    found.push(entry.declaration);
                }
            }
        }
        found
    }

    pub(super) fn find_sig(&self, from: usize, name: &Name) -> Resolved<SigId> {
        let mut sigs = self.find(from, &name.text).into_iter().filter_map(|declaration| match declaration {
            Declaration::Sig(sig) => Some(sig),
            _ => None,
        });
        match (sigs.next(), sigs.next()) {
            (Some(sig), None) => Ok(sig),
            (Some(first), Some(second)) => {
                let first = self.model[first].label();
                let second = self.model[second].label();
                Err(Diagnostic::new(name.span, format!("`{name}` is ambiguous: it could be `{first}` or `{second}`")))
            }
            _ => {
                Err(self
                    .not_found(from, "signature", &name.text, name.span, |each| matches!(each, Declaration::Sig(_))))
            }
        }
    }

    pub(super) fn not_found(
        &self,
        from: usize,
        what: &str,
        name: &str,
        span: Span,
        fits: fn(Declaration<'_>) -> bool,
    ) -> Diagnostic {
        let error = Diagnostic::new(span, format!("cannot find the {what} `{name}`"));
        let (modules, last) = self.search_path(from, name);
        if self.losses.as_ref().is_some_and(|losses| !losses.take_suggestion(last)) {
            return error;
        }
        let entries = || {
            modules.iter().flat_map(|&module| {
                let names = self.modules[module].names.iter();
                names.flat_map(move |(name, entries)| entries.iter().map(move |entry| (module, name.as_ref(), entry)))
            })
        };
        if entries().any(|(module, known, entry)| known == last && entry.private && module != from) {
            return error.with_help("it is private to its module");
        }
        let usable =
            entries().filter(|(module, _, entry)| fits(entry.declaration) && (*module == from || !entry.private));
        let locals = self.context.locals.iter().map(|(name, _)| *name);
        error.suggesting(last, usable.map(|(_, name, _)| name).chain(locals).chain(BUILTIN_SIGS).chain(["iden"]))
    }
}
