//! Statements that are to run under a mutex. Where they lock or unlock that mutex themselves, its section is widened.

use rustc_hash::FxHashSet;

use super::shape::{Operation, Shape};
use crate::preprocess::FILE;
use crate::syntax::ast::{Expr, ExprKind, StatementId, StatementKind};

/// A section around one of these would change who runs at all, or hold a mutex while its thread waits.
const BARRED: [&str; 6] =
    ["pthread_create", "pthread_join", "thrd_create", "thrd_join", "sem_wait", "pthread_barrier_wait"];
pub(super) const WAITS: [&str; 2] = ["pthread_cond_wait", "pthread_cond_timedwait"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Section {
    /// Statements that follow each other in one block.
    pub run: Vec<StatementId>,
    /// As the argument of a lock.
    pub mutex: String,
}

impl Section {
    /// The least one around two statements of a block, if any is allowed.
    pub fn around(shape: &Shape<'_>, first: StatementId, last: StatementId, mutex: &str) -> Option<Self> {
        let siblings = shape.siblings(first);
        let mut start = siblings.iter().position(|&id| id == first)?;
        let mut end = siblings.iter().position(|&id| id == last)?;
        let updates = updates(shape, &siblings);
        while let Some(&(read, write)) =
            updates.iter().find(|&&(read, write)| read <= end && start <= write && (read < start || end < write))
        {
            start = start.min(read);
            end = end.max(write);
        }
        start -= usize::from(start > 0 && shape.does(siblings[start - 1], Operation::Unlock, mutex));
        end += usize::from(siblings.get(end + 1).is_some_and(|&next| shape.does(next, Operation::Lock, mutex)));
        let section = Self { run: siblings.get(start..=end)?.to_vec(), mutex: mutex.to_owned() };
        let is_barred = |&id: &StatementId| {
            shape.reaches(id, &BARRED)
                || (shape.reaches(id, &WAITS) && !shape.source(id).contains(mutex))
                || matches!(shape.unit[id].kind, StatementKind::Label(_))
        };
        (!section.run.iter().any(is_barred)).then_some(section)
    }

    fn all(&self, shape: &Shape<'_>) -> impl Iterator<Item = StatementId> {
        self.run.iter().flat_map(|&id| shape.unit.within(id))
    }

    /// Its own statements that lock or unlock its mutex, in order.
    pub fn own_calls(&self, shape: &Shape<'_>) -> Vec<(StatementId, Operation)> {
        let calls = self.all(shape).filter_map(|id| Some((id, shape.call(id)?)));
        calls.filter(|(_, call)| call.object == self.mutex).map(|(id, call)| (id, call.operation)).collect()
    }

    pub fn is_widening(&self, shape: &Shape<'_>) -> bool {
        !self.own_calls(shape).is_empty()
    }

    /// In statements.
    pub fn size(&self, shape: &Shape<'_>) -> usize {
        let counts = |&id: &StatementId| !matches!(shape.unit[id].kind, StatementKind::Block(_) | StatementKind::Empty);
        self.all(shape).filter(counts).count() - self.own_calls(shape).len()
    }

    pub fn cost(&self, shape: &Shape<'_>) -> u32 {
        let loops = self.all(shape).filter(|&id| matches!(shape.unit[id].kind, StatementKind::Loop(_))).count();
        let calls = self.run.iter().flat_map(|&id| shape.unit.expressions_within(id));
        let callees = calls.filter(|expr| shape.unit.library_call(expr).is_none()).filter_map(Expr::callee);
        // A section around a call holds all of the function, so one within the function is the smaller.
        let called: usize =
            callees.map(|callee| 3 + shape.unit[callee].body.map_or(0, |body| shape.unit.within(body).count())).sum();
        (3 + self.size(shape) + 6 * loops + called) as u32
    }

    pub fn merged(&self, shape: &Shape<'_>, other: &Self) -> Option<Self> {
        let holds = |outer: &Self, inner: &Self| {
            inner.run.iter().all(|&id| outer.run.iter().any(|&it| shape.unit.encloses(it, id)))
        };
        let touches = |id: &StatementId| {
            [-1, 0, 1].into_iter().filter_map(|step| shape.neighbour(*id, step)).any(|it| other.run.contains(&it))
        };
        if self.mutex != other.mutex {
            None
        } else if holds(self, other) {
            Some(self.clone())
        } else if holds(other, self) {
            Some(other.clone())
        } else if self.run.iter().any(touches) {
            let mut run = [&self.run[..], &other.run].concat();
            run.sort_unstable();
            run.dedup();
            Some(Self { run, mutex: self.mutex.clone() })
        } else {
            None
        }
    }
}

/// The pairs of a statement that reads a shared place and a later one that writes it on the strength of that. Locking
/// the two apart would end their race, and still lose the update.
fn updates(shape: &Shape<'_>, siblings: &[StatementId]) -> Vec<(usize, usize)> {
    let spelling =
        |place: &Expr| (place.span.file == FILE && shape.is_shared(place)).then(|| &shape.text[place.span.range()]);
    let locals = |id| {
        shape
            .written(id)
            .into_iter()
            .filter(|&variable| shape.unit[variable].storage == crate::syntax::ast::Storage::Local)
    };
    let mut pairs = Vec::new();
    for (early, &reader) in siblings.iter().enumerate() {
        let mut derived: FxHashSet<_> = locals(reader).collect();
        let read: FxHashSet<&str> = shape.unit.expressions_within(reader).filter_map(spelling).collect();
        if derived.is_empty() || read.is_empty() {
            continue;
        }
        for (late, &writer) in
            siblings.iter().enumerate().skip(early + 1).take_while(|&(_, &id)| !shape.reaches(id, &BARRED))
        {
            if !shape.mentioned(writer).is_disjoint(&derived) {
                derived.extend(locals(writer));
                pairs.extend(
                    shape
                        .targets(writer)
                        .filter_map(spelling)
                        .any(|target| read.contains(target))
                        .then_some((early, late)),
                );
            }
        }
    }
    pairs
}

/// The mutexes that are fields of the structs whose other fields a statement uses.
pub(super) fn sibling_mutexes(shape: &Shape<'_>, id: StatementId) -> Vec<String> {
    let members = shape.unit.expressions_within(id).filter_map(|expr| {
        let ExprKind::Member(whole, ..) = &expr.kind else { return None };
        let mutex = shape.unit.types.record(whole.ty)?.fields.iter().find(|field| shape.is_mutex(field.ty))?;
        let text = (expr.span.file == FILE).then(|| &shape.text[expr.span.range()])?;
        let owner = text.trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
        (owner.ends_with('.') || owner.ends_with("->")).then(|| format!("&{owner}{}", mutex.name))
    });
    members.collect()
}
