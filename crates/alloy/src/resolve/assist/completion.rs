//! The names that could stand at a site. After a dot, only those that can be joined to what is before it.

use std::ops::Range;

use smallscope_core::order_by;

use super::site::{Role, Site};
use super::{Scene, Symbol, SymbolKind};
use crate::load::library;
use crate::model::*;
use crate::resolve::names::{BUILTIN_SIGS, Declaration};

const PARAGRAPH_WORDS: &str =
    "abstract assert check enum fact fun let lone module one open pred private run sig some var";
const EXPRESSION_WORDS: &str = "after all always and before disj else eventually historically iden iff implies in let lone no \
                                not once one or releases seq set since some sum triggered until";

fn keywords(words: &str) -> impl Iterator<Item = Symbol> {
    words.split(' ').map(|word| Symbol::bare(word, SymbolKind::Keyword))
}

impl Scene<'_, '_> {
    /// `word` is the name that is being typed. Returns the part of it that a completion replaces, too.
    pub(super) fn completions(
        &self,
        site: Option<&Site<'_>>,
        text: &str,
        word: Range<usize>,
    ) -> (Range<usize>, Vec<Symbol>) {
        let Some(site) = site else {
            let is_at_margin = word.start == 0 || text[..word.start].ends_with('\n');
            return (word, keywords(PARAGRAPH_WORDS).filter(|_| is_at_margin).collect());
        };
        let subject = match site.role {
            Role::Declared | Role::Compound => return (word, Vec::new()),
            Role::Import(_) => {
                return (word, library::names().map(|name| Symbol::bare(name, SymbolKind::Module)).collect());
            }
            Role::Value { subject: Some(span) } => {
                let types = self.expressions_at(span).into_iter().map(|expr| &expr.ty);
                Some(types.fold(Type::default(), |all, ty| all.merge(self.model, ty))).filter(Type::has_tuples)
            }
            _ => None,
        };
        let (modules, last) = self.resolver.search_path(self.module, site.name);
        let entries = modules.iter().flat_map(|&module| {
            let entries = self.resolver.modules[module]
                .names
                .iter()
                .flat_map(|(name, all)| all.iter().map(move |one| (name, one)));
            entries.filter(move |(_, entry)| module == self.module || !entry.private)
        });
        let fitting = entries.filter(|(_, entry)| {
            site.role.admits(entry.declaration) && subject.as_ref().is_none_or(|ty| self.takes(ty, entry.declaration))
        });
        // A module's parameter has a name other than its argument's.
        let mut symbols: Vec<Symbol> =
            fitting.map(|(name, entry)| Symbol { name: name.to_string(), ..self.symbol(entry.declaration) }).collect();
        if last.len() == site.name.len() {
            symbols.extend(self.unqualified(site, subject.as_ref()));
        }
        order_by(&mut symbols, |symbol| {
            (symbol.library.is_some(), symbol.kind, symbol.name.clone(), symbol.declaration.clone())
        });
        (word.end - last.len()..word.end, symbols)
    }

    /// What no module declares.
    fn unqualified(&self, site: &Site<'_>, subject: Option<&Type>) -> Vec<Symbol> {
        let mut symbols = Vec::<Symbol>::new();
        let module = &self.resolver.modules[self.module];
        for local in site.locals.iter().rev() {
            let fits = subject.zip(self.type_of_local(local)).is_none_or(|(subject, ty)| self.joins(subject, ty));
            if fits && symbols.iter().all(|inner| inner.name != local.name) {
                symbols.push(self.local(local));
            }
        }
        let builtins = (0..BUILTIN_SIGS.len()).map(|index| Declaration::Sig(SigId::from_index(index)));
        let builtins = builtins.filter(|&sig| site.role.admits(sig) && subject.is_none_or(|ty| self.takes(ty, sig)));
        symbols.extend(builtins.map(|sig| self.symbol(sig)));
        let imports = module.imports.iter().filter(|import| subject.is_none() && !import.alias.contains('$'));
        symbols
            .extend(imports.map(|import| self.module_symbol(&import.alias, self.resolver.modules[import.module].file)));
        symbols.extend(keywords(EXPRESSION_WORDS).filter(|_| site.role == Role::Value { subject: None }));
        symbols
    }

    fn joins(&self, subject: &Type, ty: &Type) -> bool {
        subject.join(self.model, ty).has_tuples()
    }

    /// Whether `subject.name` can mean something.
    fn takes(&self, subject: &Type, declaration: Declaration<'_>) -> bool {
        let model = self.model;
        match declaration {
            Declaration::Sig(sig) => self.joins(subject, &model[sig].ty),
            Declaration::Field(field) => self.joins(subject, &model[field].ty),
            Declaration::Function(function) => match (model[function].parameters.first(), model[function].result) {
                (Some(&first), _) => subject.overlaps(model, &model[first].ty),
                (None, result) => result.is_some_and(|result| self.joins(subject, &model[result].ty)),
            },
            Declaration::Macro(..) => true,
            Declaration::Assertion(..) => false,
        }
    }
}
