//! The statements of the given file, as a repair needs to know them.

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::Span;

use crate::preprocess::FILE;
use crate::search::Subject;
use crate::syntax::ast::{Expr, ExprKind, Function, FunctionId, StatementId, StatementKind, Storage, Unit, VariableId};
use crate::syntax::types::TypeId;

pub(super) struct Shape<'s> {
    pub subject: &'s Subject<'s>,
    pub unit: &'s Unit,
    pub text: &'s str,
    /// Those of the functions in the given file, each before the ones inside it.
    pub statements: Vec<StatementId>,
    parents: FxHashMap<StatementId, StatementId>,
    /// A name that the program does not have.
    pub new_mutex: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Lock,
    Unlock,
    SemaphoreWait,
    SemaphorePost,
}

/// A statement that is one call on a mutex or a semaphore, be it through a wrapper.
#[derive(Clone, Copy)]
pub(super) struct Call<'s> {
    pub operation: Operation,
    pub name: &'s str,
    pub object: &'s str,
}

impl<'s> Shape<'s> {
    pub fn of(subject: &'s Subject<'s>) -> Self {
        let unit = &subject.unit;
        let own =
            unit.functions.iter().filter_map(|function| function.body).filter(|&body| unit[body].span.file == FILE);
        let mut statements: Vec<StatementId> = own.collect();
        let mut parents = FxHashMap::default();
        let mut next = 0;
        while let Some(&parent) = statements.get(next) {
            let children = unit[parent].children().into_iter().filter(|&child| unit[child].span.file == FILE);
            statements.extend(children.inspect(|&child| _ = parents.insert(child, parent)));
            next += 1;
        }
        let mut names =
            std::iter::once("section_mutex".to_owned()).chain((2..).map(|number| format!("section_mutex{number}")));
        let new_mutex = names
            .find(|name| subject.program.sources().iter().all(|source| !source.text.contains(name)))
            .unwrap_or_default();
        Self { subject, unit, text: subject.program.text(), statements, parents, new_mutex }
    }

    pub fn parent(&self, id: StatementId) -> Option<StatementId> {
        self.parents.get(&id).copied()
    }

    /// From the statement outwards, without the body of its function.
    pub fn ancestors(&self, id: StatementId) -> impl Iterator<Item = StatementId> {
        std::iter::successors(Some(id), |&inner| self.parent(inner)).filter(|&outer| self.parent(outer).is_some())
    }

    pub fn function_of(&self, id: StatementId) -> &'s Function {
        let has_it = |function: &&Function| function.body.is_some_and(|body| self.unit.encloses(body, id));
        self.unit.functions.iter().find(has_it).expect("a statement is in a function")
    }

    /// Whether it is the body of an `if` or a loop, without braces.
    pub fn is_bare(&self, id: StatementId) -> bool {
        self.parent(id).is_some_and(|parent| !matches!(self.unit[parent].kind, StatementKind::Block(_)))
    }

    /// With itself, and without empty ones.
    pub fn siblings(&self, id: StatementId) -> Vec<StatementId> {
        let mut all =
            self.parent(id).filter(|_| !self.is_bare(id)).map_or(vec![id], |parent| self.unit[parent].children());
        all.retain(|&other| {
            other == id
                || (!matches!(self.unit[other].kind, StatementKind::Empty) && self.unit[other].span.file == FILE)
        });
        all
    }

    pub fn neighbour(&self, id: StatementId, step: isize) -> Option<StatementId> {
        let siblings = self.siblings(id);
        siblings.get(siblings.iter().position(|&other| other == id)?.checked_add_signed(step)?).copied()
    }

    /// The statement that is written around a span. What a macro expands to counts as one, and so does a `for` with its
    /// start.
    pub fn statement_at(&self, span: Span) -> Option<StatementId> {
        let holds =
            |&id: &StatementId| span.file == FILE && self.unit[id].span.range().contains(&(span.start as usize));
        let innermost = self.statements.iter().copied().rfind(holds)?;
        self.ancestors(innermost).find(|&id| {
            let parent = &self.unit[self.parents[&id]];
            let is_start = matches!(&parent.kind, StatementKind::Loop(repetition) if repetition.start == Some(id));
            parent.span.start != self.unit[id].span.start && !is_start
        })
    }

    /// With the `;` after a macro that has its own.
    pub fn extent(&self, id: StatementId) -> Span {
        let span = self.unit[id].span;
        let lacks_end =
            !self.text[span.range()].ends_with([';', '}']) && self.text[span.end as usize..].starts_with(';');
        Span { end: span.end + u32::from(lacks_end), ..span }
    }

    pub fn source(&self, id: StatementId) -> &'s str {
        &self.text[self.extent(id).range()]
    }

    pub fn call(&self, id: StatementId) -> Option<Call<'s>> {
        let is_written = self.unit[id].span.file == FILE
            && self.parent(id).is_some_and(|it| self.unit[it].span != self.unit[id].span);
        let (name, rest) = is_written.then(|| self.source(id))?.split_once('(')?;
        let object = rest.strip_suffix(';')?.trim_end().strip_suffix(')')?.trim();
        let name = name.trim_end();
        let operations = [
            ("mutex_lock", Operation::Lock),
            ("mutex_unlock", Operation::Unlock),
            ("sem_wait", Operation::SemaphoreWait),
            ("sem_post", Operation::SemaphorePost),
        ];
        let (_, operation) = operations.into_iter().find(|(ending, _)| name.to_lowercase().ends_with(ending))?;
        name.chars().all(|letter| letter.is_alphanumeric() || letter == '_').then_some(Call { operation, name, object })
    }

    pub fn does(&self, id: StatementId, operation: Operation, object: &str) -> bool {
        self.call(id).is_some_and(|call| call.operation == operation && call.object == object)
    }

    /// A statement that locks or unlocks, spelt as the file does.
    pub fn spelt(&self, operation: Operation, mutex: &str) -> String {
        let usual = if operation == Operation::Lock { "pthread_mutex_lock" } else { "pthread_mutex_unlock" };
        let mut calls = self.statements.iter().filter_map(|&id| self.call(id));
        let wraps = |name: &str| {
            name.to_lowercase().trim_start_matches("pthread_") == &usual["pthread_".len()..] && !name.starts_with('m')
        };
        format!(
            "{}({mutex});",
            calls.find(|call| call.operation == operation && wraps(call.name)).map_or(usual, |call| call.name)
        )
    }

    /// Whether a statement calls one of some functions of the library's, itself or through the program's.
    pub fn reaches(&self, id: StatementId, names: &[&str]) -> bool {
        let mut pending = vec![id];
        let mut seen: FxHashSet<FunctionId> = FxHashSet::default();
        while let Some(id) = pending.pop() {
            for expr in self.unit.expressions_within(id) {
                match (self.unit.library_call(expr), expr.callee()) {
                    (Some((name, _)), _) if names.contains(&name) => return true,
                    (None, Some(callee)) if seen.insert(callee) => pending.extend(self.unit[callee].body),
                    _ => {}
                }
            }
        }
        false
    }

    /// The statements inside some that leave them.
    pub fn jumps_out(&self, run: &[StatementId]) -> Vec<StatementId> {
        let is_inside = |id: StatementId| run.iter().any(|&outer| self.unit.encloses(outer, id));
        let leaves = |&id: &StatementId| {
            let target = |takes_switch: bool| {
                self.ancestors(id).find(|&outer| match self.unit[outer].kind {
                    StatementKind::Loop(_) => true,
                    StatementKind::Switch(..) => takes_switch,
                    _ => false,
                })
            };
            match &self.unit[id].kind {
                StatementKind::Return(_) => true,
                StatementKind::Break => !target(true).is_some_and(is_inside),
                StatementKind::Continue => !target(false).is_some_and(is_inside),
                StatementKind::Goto(label) => !self.unit.labels[label.index()].is_some_and(is_inside),
                StatementKind::Expression(expr) => matches!(self.unit.library_call(expr), Some(("pthread_exit", _))),
                _ => false,
            }
        };
        run.iter().flat_map(|&outer| self.unit.within(outer)).filter(leaves).collect()
    }

    /// Whether a place is one that other threads could use.
    pub fn is_shared(&self, place: &Expr) -> bool {
        place.is_place()
            && place.root().is_none_or(|id| self.unit[id].storage == Storage::Static || self.unit[id].is_pointed_at)
    }

    /// The places that a statement assigns to.
    pub fn targets(&self, id: StatementId) -> impl Iterator<Item = &'s Expr> {
        self.unit.expressions_within(id).filter_map(|expr| match &expr.kind {
            ExprKind::Assign(target, _) | ExprKind::Update { target, .. } => Some(&**target),
            _ => None,
        })
    }

    /// The variables that a statement declares or assigns to, or to a part of.
    pub fn written(&self, id: StatementId) -> FxHashSet<VariableId> {
        let declared = self.unit.within(id).flat_map(|inner| match &self.unit[inner].kind {
            StatementKind::Declaration(definitions) => &definitions[..],
            _ => &[],
        });
        declared.map(|definition| definition.variable).chain(self.targets(id).filter_map(Expr::root)).collect()
    }

    pub fn mentioned(&self, id: StatementId) -> FxHashSet<VariableId> {
        self.unit.expressions_within(id).filter_map(Expr::root).collect()
    }

    pub fn is_mutex(&self, ty: TypeId) -> bool {
        self.unit.types.record(ty).is_some_and(|record| record.name == "pthread_mutex_t")
    }

    pub fn global_named(&self, name: &str) -> Option<VariableId> {
        let position = self
            .unit
            .variables
            .iter()
            .rposition(|variable| variable.name == name && variable.storage == Storage::Static);
        position.map(VariableId::from_index)
    }
}
