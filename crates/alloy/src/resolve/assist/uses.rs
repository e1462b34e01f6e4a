//! Which declaration a name refers to, and all the names that refer to one. A declaration is known by its name's span.

use smallscope_core::{FileId, Span, order_by};

use super::site::{Role, Site, site_at};
use super::{Reading, Scene, words};
use crate::load::library;
use crate::resolve::names::Declaration;

/// A name in the text, without its qualifier.
#[derive(Clone, Debug)]
pub struct Mention {
    pub span: Span,
    /// Several if a fault leaves the choice open, or if a macro does. None for what is built into the language.
    pub declarations: Vec<Span>,
    /// It is a variable or a module's parameter, which no other file can name.
    pub is_local: bool,
}

impl Reading<'_> {
    /// The name that `offset` is in, or at the end of.
    pub fn mention_at(&self, file: FileId, offset: usize) -> Option<Mention> {
        let text = &self.model().sources[file].text;
        let (start, word) = words(text).take_while(|&(start, _)| start <= offset).last()?;
        self.mention(Span::new(file, start..start + word.len())).filter(|found| offset <= found.span.range().end)
    }

    /// Every name in the user's files that may refer to a declaration, that declaration's own included.
    pub fn mentions_of(&self, declaration: Span) -> Vec<Mention> {
        let sources = &self.model().sources;
        let Some((_, first_word)) = words(sources.text(declaration)).next() else { return Vec::new() };
        let mut mentions = Vec::new();
        for (index, source) in sources.iter().enumerate().filter(|(_, source)| !library::holds(&source.name)) {
            let alike = words(&source.text).filter(|(_, word)| *word == first_word);
            let spans = alike.map(|(start, word)| Span::new(FileId::from_index(index), start..start + word.len()));
            let found = spans.filter_map(|span| self.mention(span));
            mentions.extend(found.filter(|mention| mention.declarations.contains(&declaration)));
        }
        mentions
    }

    /// Whether a file is one of the built-in `util` modules.
    pub fn is_library(&self, file: FileId) -> bool {
        library::holds(&self.model().sources[file].name)
    }

    /// The name whose last segment begins with `word`. In Alloy 4 and 5, primes may follow.
    fn mention(&self, word: Span) -> Option<Mention> {
        let syntax = &self.resolver.files[word.file.index()].syntax;
        let site = site_at(syntax, word)?;
        let last = site.name.rsplit('/').next()?;
        let span = Span { start: site.span.end.checked_sub(last.len() as u32)?, ..site.span };
        if span.start != word.start || last == "this" || matches!(site.role, Role::Compound | Role::Import(_)) {
            return None;
        }
        let variable = site.locals.iter().rev().find(|local| local.name == site.name).map(|local| local.span);
        let parameter = syntax.parameters.iter().map(|parameter| &parameter.name).find(|name| name.text == last);
        let parameter = parameter.map(|name| name.span);
        let mut declarations = match (variable, site.role) {
            (Some(variable), _) => vec![variable],
            (None, Role::Declared) => vec![span],
            // A file is a module once for each list of arguments that it is opened with.
            (None, _) => (0..self.resolver.modules.len())
                .filter(|&module| self.resolver.modules[module].file == word.file)
                .flat_map(|module| Scene::new(self, module).declarations(&site, parameter))
                .collect(),
        };
        declarations.retain(|declaration| declaration.end > 0);
        order_by(&mut declarations, |declaration| (declaration.file, declaration.start));
        declarations.dedup();
        let is_local = variable.is_some() || parameter.is_some_and(|parameter| declarations == [parameter]);
        Some(Mention { span, declarations, is_local })
    }
}

impl Scene<'_, '_> {
    /// `parameter` is that of the module, if it has one of the site's name.
    fn declarations(&self, site: &Site<'_>, parameter: Option<Span>) -> Vec<Span> {
        let mut candidates = self.candidates(site);
        if candidates.len() > 1
            && let Some((chosen, _)) = self.chosen(&candidates, site.span)
        {
            candidates = vec![chosen];
        }
        let is_own = self.resolver.search_path(self.module, site.name).0.contains(&self.module);
        let spans = candidates.into_iter().map(|candidate| match candidate {
            Declaration::Sig(sig) => parameter.filter(|_| is_own).unwrap_or(self.model[sig].span),
            Declaration::Field(field) => self.model[field].span,
            Declaration::Function(function) => self.model[function].span,
            Declaration::Macro(syntax, _) => syntax.name.span,
            Declaration::Assertion(_, name) => name.span,
        });
        spans.collect()
    }
}
