//! An attempt as a resolved program, whose each predicate is, and what an answer must leave as it is.

use std::collections::BTreeSet;

use smallscope_alpha::survey::{Definition, Statement, Survey};
use smallscope_alpha::{Input, Program};
use smallscope_core::Span;
use smallscope_jobs::Report;
use smallscope_verb::locate;

use crate::Refusable;
use crate::attempt::Attempt;
use crate::layout::{Layout, Site};
use crate::names::{self, Use};
use crate::parts::{Access, Line};

pub(super) struct Reading {
    pub program: Program,
    pub layout: Layout,
    pub survey: Survey,
}

impl Reading {
    pub fn of(attempt: &Attempt<'_>) -> Refusable<Self> {
        let files = attempt.files_with(None);
        let texts: Vec<(&str, &str)> = files.iter().map(|file| (&*file.name, &*file.text)).collect();
        let others: Vec<_> =
            texts[1..].iter().copied().filter(|file| file.0.to_lowercase().ends_with(".apl")).collect();
        let mut input = Input::new(&texts[..1]);
        let read = |name: &str| attempt.read(name);
        input.others = &others;
        input.read = &read;
        let program = Program::read(&input)
            .map_err(|rejected| Report::error(texts[0].0, locate(&rejected.sources, &rejected.diagnostics)))?;
        Ok(Self { layout: Layout::new(&attempt.sheets, &program.sources), survey: program.survey(), program })
    }

    fn declaration(&self, definition: &Definition) -> Option<Site> {
        self.layout.site(definition.declaration?)
    }

    fn clause_that_is(&self, access: Access, definition: &Definition) -> Option<Site> {
        definition.clauses.iter().filter_map(|&clause| self.layout.site(clause)).find(|site| site.access == access)
    }

    /// Whether it is a predicate or a function of the exercise with an open clause, or with none at all.
    pub fn is_students(&self, definition: &Definition) -> bool {
        definition.most_general_goal.is_some()
            && self.declaration(definition).is_some_and(|site| site.access != Access::Hidden)
            && (definition.clauses.is_empty() || self.clause_that_is(Access::Open, definition).is_some())
    }

    /// Those that some definitions are, or call through the teacher's clauses.
    pub fn students_among(&self, definitions: &[usize]) -> Vec<&Definition> {
        let mut pending = definitions.to_vec();
        let mut seen = BTreeSet::new();
        let mut found = Vec::new();
        while let Some(index) = pending.pop() {
            match &self.survey.definitions[index] {
                _ if !seen.insert(index) => {}
                definition if self.is_students(definition) => found.push(definition),
                _ => pending.extend(self.clauses_of(index).flat_map(|clause| &clause.uses)),
            }
        }
        found
    }

    fn clauses_of(&self, definition: usize) -> impl Iterator<Item = &Statement> {
        self.survey.statements.iter().filter(move |statement| statement.head == Some(definition))
    }

    fn uses(&self) -> Vec<Use> {
        let mut uses = Vec::new();
        for statement in &self.survey.statements {
            let Some(at) = self.layout.site(statement.span) else { continue };
            for used in statement.uses.iter().map(|&index| &self.survey.definitions[index]) {
                let declaration = self.declaration(used);
                let hidden =
                    self.clause_that_is(Access::Hidden, used).filter(|_| !declaration.is_some_and(Site::is_open));
                let is_yardstick = statement.head.is_none() && used.most_general_goal.is_some();
                uses.push(Use { name: used.name.clone(), at, definition: hidden.or(declaration), is_yardstick });
                // An operator's level decides how the text around it is read.
                let applies = |span: Span| span.file != statement.span.file || span.start < statement.span.start;
                let fixities = self.survey.fixities.iter().filter(|(name, span)| *name == used.name && applies(*span));
                let open = fixities.filter_map(|(_, span)| self.layout.site(*span)).find(|site| site.is_open());
                let name = format!("infix {}", used.name);
                uses.extend(open.map(|site| Use { name, at, definition: Some(site), is_yardstick: false }));
            }
        }
        uses
    }

    /// Whether the starter leaves room for clauses right after its declaration or one of its clauses.
    fn has_room(&self, attempt: &Attempt<'_>, definition: &Definition) -> bool {
        let declarations = self.survey.definitions.iter().filter_map(|other| other.declaration);
        let spans = declarations.chain(self.survey.statements.iter().map(|statement| statement.span));
        let all: Vec<Site> = spans.filter_map(|span| self.layout.site(span)).collect();
        let own = definition.clauses.iter().copied().chain(definition.declaration);
        own.filter_map(|span| self.layout.site(span)).any(|site| {
            let later = all.iter().filter(|other| other.sheet == site.sheet && other.anchor > site.anchor);
            let next = later.min_by_key(|other| (other.line, other.anchor));
            let lines = &attempt.sheets[site.sheet].lines;
            let between = lines.get(site.line..next.map_or(lines.len(), |next| next.line - 1)).unwrap_or_default();
            !next.is_some_and(|next| next.is_open()) && between.iter().any(Line::has_room)
        })
    }

    /// Of the starter: whether a student may give it further clauses. One whose clauses are all locked may be a helper
    /// or a yardstick, and is taken for one unless it has room of its own, or nothing else is the student's.
    fn is_extensible(&self, attempt: &Attempt<'_>, definition: &Definition) -> bool {
        let students: Vec<_> = self.survey.definitions.iter().filter(|other| self.is_students(other)).collect();
        let is_housed = |other: &&Definition| !other.clauses.is_empty() || self.has_room(attempt, other);
        self.is_students(definition)
            || self.clause_that_is(Access::Hidden, definition).is_none()
                && (students.is_empty() || self.has_room(attempt, definition) && students.iter().all(is_housed))
    }
}

pub(crate) fn guard(attempt: &Attempt<'_>) -> Refusable<()> {
    let starter = attempt.as_given();
    let given = Reading::of(&starter)?;
    let answer = Reading::of(attempt)?;
    names::check(attempt, &given.uses(), &answer.uses())?;
    for definition in &answer.survey.definitions {
        let declaration = answer.declaration(definition);
        let Some(clause) = answer.clause_that_is(Access::Open, definition) else { continue };
        let is_counterpart = |other: &&Definition| {
            let anchor = |site: Site| site.anchor;
            other.name == definition.name && given.declaration(other).map(anchor) == declaration.map(anchor)
        };
        let is_left_open = |other: &Definition| {
            given.clause_that_is(Access::Open, other).is_some()
                || declaration.is_some() && given.is_extensible(&starter, other)
        };
        let mut counterparts = given.survey.definitions.iter().filter(is_counterpart);
        if !declaration.is_some_and(Site::is_open) && !counterparts.any(is_left_open) {
            let cause =
                format!("`{}` is defined by the exercise, so an answer may not give it clauses", definition.name);
            return Err(attempt.refusal_at(clause, &cause));
        }
    }
    Ok(())
}
