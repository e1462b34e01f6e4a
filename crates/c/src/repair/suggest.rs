//! From a counterexample to the changes that could end it.

use smallscope_core::Span;

use super::change::Change;
use super::orders;
use super::sections::{Section, WAITS, sibling_mutexes};
use super::shape::{Operation, Shape};
use crate::Verdict;
use crate::explain::Evidence;
use crate::machine::Row;
use crate::preprocess::FILE;
use crate::syntax::LIBRARY;
use crate::syntax::ast::{ExprKind, StatementId, StatementKind, Storage, VariableId};

const STARTS: [&str; 2] = ["pthread_create", "thrd_create"];
/// How many of the last context switches of a failing run may be to blame.
const MOST_SWITCHES: usize = 4;

struct Suggester<'s> {
    shape: &'s Shape<'s>,
    evidence: &'s Evidence,
    made: &'s [Change],
    /// Each is to be made as a whole. Of two that cost the same, the earlier is better.
    found: Vec<Vec<Change>>,
}

pub(super) fn suggestions(
    shape: &Shape<'_>,
    verdict: &Verdict,
    evidence: &Evidence,
    made: &[Change],
) -> Vec<Vec<Change>> {
    let mut suggester = Suggester { shape, evidence, made, found: Vec::new() };
    suggester.found.push(orders::strongest(shape));
    match verdict {
        Verdict::Race { .. } => {
            suggester.earlier_start();
            suggester.atomic_flag();
            suggester.locked_sides();
        }
        Verdict::Deadlock { .. } => {
            suggester.missing_unlocks();
            suggester.lock_orders();
            suggester.broadcasts();
        }
        _ => {
            suggester.earlier_start();
            suggester.undivided();
        }
    }
    suggester.waits_in_loops();
    suggester.found
}

impl Suggester<'_> {
    /// The statements of the given file that a row is in, innermost first.
    fn statements(&self, row: &Row) -> Vec<StatementId> {
        row.stack.iter().rev().filter_map(|&span| self.shape.statement_at(span)).collect()
    }

    fn each(&mut self, changes: impl IntoIterator<Item = Change>) {
        self.found.extend(changes.into_iter().map(|change| vec![change]));
    }

    fn waits_in_loops(&mut self) {
        let shape = self.shape;
        let is_control =
            |id: StatementId| matches!(shape.unit[id].kind, StatementKind::If(..) | StatementKind::Loop(_));
        let guards_wait = |&id: &StatementId| {
            matches!(&shape.unit[id].kind, StatementKind::If(arms, None) if arms.len() == 1)
                && shape.source(id).starts_with("if")
                && shape.unit.expressions_within(id).any(|expr| {
                    expr.callee().is_some_and(|it| shape.unit[it].name.to_lowercase().ends_with("cond_wait"))
                })
                && shape.jumps_out(&[id]).is_empty()
                && shape.unit.within(id).all(|inner| inner == id || !is_control(inner) || !shape.reaches(inner, &WAITS))
        };
        self.each(shape.statements.iter().copied().filter(guards_wait).map(Change::Loop));
    }

    fn broadcasts(&mut self) {
        let shape = self.shape;
        let signals = shape.statements.iter().filter(|&&id| shape.source(id).starts_with("pthread_cond_signal"));
        self.found.push(signals.copied().map(Change::Broadcast).collect());
    }

    fn missing_unlocks(&mut self) {
        let shape = self.shape;
        for &lock in &shape.statements {
            let Some(call) = shape.call(lock).filter(|call| call.operation == Operation::Lock) else { continue };
            let unlocks = |id: StatementId| shape.does(id, Operation::Unlock, call.object);
            let later: Vec<StatementId> = shape.siblings(lock).into_iter().filter(|&id| id > lock).collect();
            let held: Vec<StatementId> = later.iter().copied().take_while(|&id| !unlocks(id)).collect();
            let is_unlocked = |&jump: &StatementId| {
                let mut levels = shape.ancestors(jump).take_while(|&outer| !shape.unit.encloses(outer, lock));
                levels.any(|outer| shape.siblings(outer).into_iter().any(|id| lock < id && id < outer && unlocks(id)))
            };
            let mut places = shape.jumps_out(&held);
            let falls_out = held.len() == later.len() && held.last().is_some_and(|last| !places.contains(last));
            places.retain(|jump| !is_unlocked(jump));
            places.extend(held.last().filter(|_| falls_out));
            self.found
                .push(places.into_iter().map(|at| Change::Unlock { at, mutex: call.object.to_owned() }).collect());
        }
    }

    fn lock_orders(&mut self) {
        let shape = self.shape;
        let acquires =
            |id| shape.call(id).filter(|call| matches!(call.operation, Operation::Lock | Operation::SemaphoreWait));
        for second in self.evidence.finals.iter().flat_map(|row| self.statements(row)).collect::<Vec<_>>() {
            let Some(inner) = acquires(second) else { continue };
            let earlier: Vec<StatementId> = shape.siblings(second).into_iter().filter(|&id| id < second).collect();
            let Some(position) = earlier.iter().rposition(|&id| acquires(id).is_some()) else { continue };
            let first = earlier[position];
            let between = &earlier[position + 1..];
            let outer = acquires(first).expect("it was found by that");
            let are_mutexes = inner.operation == Operation::Lock && outer.operation == Operation::Lock;
            let is_independent =
                |&id: &StatementId| shape.call(id).is_none() && shape.written(id).is_disjoint(&shape.mentioned(second));
            let releases_first = |id| shape.call(id).is_some_and(|call| call.object == outer.object);
            let empties_section = !are_mutexes && shape.neighbour(second, 1).is_some_and(releases_first);
            if (are_mutexes || between.is_empty())
                && between.iter().all(is_independent)
                && shape.jumps_out(between).is_empty()
                && !empties_section
            {
                self.each([Change::Move { statement: second, before: first }]);
                let is_computed =
                    |id| shape.mentioned(id).iter().any(|&variable| shape.unit[variable].storage == Storage::Local);
                self.each(
                    (are_mutexes && (is_computed(first) || is_computed(second)))
                        .then_some(Change::ByAddress(first, second)),
                );
            }
        }
    }

    /// Moves what only prepares data to before the threads are started.
    fn earlier_start(&mut self) {
        let shape = self.shape;
        for statement in self.evidence.finals.iter().filter_map(|row| self.statements(row).pop()).collect::<Vec<_>>() {
            let earlier: Vec<StatementId> =
                shape.siblings(statement).into_iter().filter(|&id| id < statement).collect();
            let Some(position) = earlier.iter().position(|&id| shape.reaches(id, &STARTS)) else { continue };
            let StatementKind::Expression(expr) = &shape.unit[statement].kind else { continue };
            let calls =
                || shape.unit.expressions_within(statement).filter(|expr| matches!(expr.kind, ExprKind::Call(..)));
            let prepares = |name: &str| name.ends_with("_init") || name.ends_with("alloc");
            let is_assignment = matches!(&expr.kind, ExprKind::Assign(target, _) if target.root().is_some());
            let is_preparation = (is_assignment || calls().next().is_some())
                && calls().all(|call| shape.unit.library_call(call).is_some_and(|(name, _)| prepares(name)));
            let own = shape.mentioned(statement);
            let passed = &earlier[position..];
            let is_apart = |&id: &StatementId| {
                let uses_result =
                    !shape.reaches(id, &STARTS) && !shape.mentioned(id).is_disjoint(&shape.written(statement));
                !uses_result
                    && shape.written(id).is_disjoint(&own)
                    && shape.call(id).is_none()
                    && !shape.reaches(id, &["pthread_join"])
            };
            let is_local = |&variable: &VariableId| shape.unit[variable].storage == Storage::Local;
            let reuses_argument = own.iter().filter(|it| is_local(it)).any(|it| shape.written(statement).contains(it));
            if is_preparation
                && !reuses_argument
                && passed.iter().all(is_apart)
                && own.iter().all(|&it| !self.is_message(it, statement))
            {
                self.each([Change::Move { statement, before: passed[0] }]);
            }
        }
    }

    /// Whether another function changes a variable, or polls it. Setting it is then no preparation.
    fn is_message(&self, variable: VariableId, setter: StatementId) -> bool {
        let shape = self.shape;
        let own = shape.function_of(setter).body;
        let all = (0..shape.unit.statements.len()).map(StatementId::from_index);
        let is_other = |&id: &StatementId| {
            shape.unit[id].span.file != LIBRARY && !own.is_some_and(|body| shape.unit.encloses(body, id))
        };
        all.filter(is_other).any(|id| {
            let polls = matches!(&shape.unit[id].kind, StatementKind::Loop(repetition) if repetition.advance.is_none());
            shape.written(id).contains(&variable) || (polls && shape.mentioned(id).contains(&variable))
        })
    }

    /// No lock can go around the condition of a loop that spins.
    fn atomic_flag(&mut self) {
        let shape = self.shape;
        let sides = self.evidence.finals.iter().filter_map(|row| self.statements(row).first().copied());
        let polls = sides.clone().any(|id| matches!(shape.unit[id].kind, StatementKind::Loop(_)));
        let Some(flag) = self.evidence.variable.filter(|_| polls) else { return };
        let variable = &shape.unit[flag];
        // `n = n + 1` would still be two steps.
        let is_updated =
            shape.statements.iter().flat_map(|&id| shape.unit[id].subexpressions()).any(|expr| match &expr.kind {
                ExprKind::Assign(target, value) => target.root() == Some(flag) && mentions(value, flag),
                _ => false,
            });
        if variable.span.file == FILE
            && shape.unit.types.integer(variable.ty).is_some()
            && !variable.is_pointed_at
            && !is_updated
        {
            self.each([Change::Atomic(flag)]);
        }
    }

    /// The mutexes that could guard some statements, the likeliest first.
    fn mutexes(&self) -> Vec<String> {
        let shape = self.shape;
        let address = |id: &VariableId| format!("&{}", shape.unit[*id].name);
        let mut mutexes: Vec<String> = self.evidence.held.iter().map(address).collect();
        mutexes.extend(
            self.made.iter().filter_map(|change| {
                if let Change::Lock(section) = change { Some(section.mutex.clone()) } else { None }
            }),
        );
        let globals = (0..shape.unit.variables.len()).map(VariableId::from_index);
        let globals =
            globals.filter(|&id| shape.unit[id].storage == Storage::Static && shape.is_mutex(shape.unit[id].ty));
        let locked: Vec<&str> =
            shape.statements.iter().filter_map(|&id| shape.call(id)).map(|call| call.object).collect();
        let (used, unused): (Vec<String>, Vec<String>) =
            globals.map(|id| address(&id)).partition(|mutex| locked.contains(&&**mutex));
        mutexes.extend(unused);
        mutexes.push(format!("&{}", shape.new_mutex));
        mutexes.extend(used);
        mutexes
    }

    fn locked_sides(&mut self) {
        let shape = self.shape;
        let sides: Vec<Vec<StatementId>> = self.evidence.finals.iter().map(|row| self.statements(row)).collect();
        let fields = |side: &Vec<StatementId>| side.first().map(|&id| sibling_mutexes(shape, id)).unwrap_or_default();
        let lock = |id: StatementId, mutex: &str| Section::around(shape, id, id, mutex).map(Change::Lock);
        let by_field: Vec<Option<Change>> =
            sides.iter().map(|side| lock(*side.first()?, fields(side).first()?)).collect();
        self.each(by_field.iter().flatten().cloned());
        self.found.extend(by_field.into_iter().collect::<Option<Vec<Change>>>().map(distinct));
        let held: Vec<String> = self.evidence.held.iter().map(|&id| format!("&{}", shape.unit[id].name)).collect();
        let is_taken = |mutex: &String| {
            held.contains(mutex)
                || self.made.iter().any(|change| matches!(change, Change::Lock(it) if it.mutex == *mutex))
        };
        for mutex in self.mutexes() {
            let [one, other] =
                [0, 1].map(|side| sides[side].iter().take(2).filter_map(|&id| lock(id, &mutex)).collect::<Vec<_>>());
            if is_taken(&mutex) {
                self.found.extend(one.iter().chain(&other).map(|change| vec![change.clone()]));
            }
            self.found.extend(
                one.iter().flat_map(|one| other.iter().map(|other| distinct(vec![one.clone(), other.clone()]))),
            );
        }
    }

    /// Where a thread was interrupted between two accesses, locks both in one section, with what came between them.
    fn undivided(&mut self) {
        let rows: Vec<&Row> =
            self.evidence.rows.iter().chain(&self.evidence.finals).filter(|row| !row.accesses.is_empty()).collect();
        let resumptions = (1..rows.len()).rev().filter(|&late| rows[late].thread != rows[late - 1].thread);
        let interruptions = resumptions
            .filter_map(|late| Some((rows[..late].iter().rposition(|row| row.thread == rows[late].thread)?, late)));
        for (early, late) in interruptions.take(MOST_SWITCHES).collect::<Vec<_>>() {
            let Some((first, last)) = self.common_run(&rows[early].stack, &rows[late].stack) else { continue };
            let intruders = rows[early + 1..late].iter().filter(|row| row.accesses.iter().any(|access| access.writes));
            let intruders: Vec<StatementId> =
                intruders.filter_map(|row| self.statements(row).first().copied()).collect();
            let inner = (self.shape.unit[first].first.index()..=last.index())
                .filter_map(|id| self.shape.call(StatementId::from_index(id)));
            let own: Vec<String> =
                inner.filter(|call| call.operation == Operation::Lock).map(|call| call.object.to_owned()).collect();
            for mutex in own.into_iter().chain(self.mutexes()) {
                let Some(section) = Section::around(self.shape, first, last, &mutex).map(Change::Lock) else {
                    continue;
                };
                self.each([section.clone()]);
                let others = intruders
                    .iter()
                    .filter(|&&id| self.shape.call(id).is_none())
                    .filter_map(|&id| Section::around(self.shape, id, id, &mutex));
                self.found.extend(others.take(2).map(|other| distinct(vec![section.clone(), Change::Lock(other)])));
            }
        }
    }

    /// The statements of the innermost block that two stacks are both in.
    fn common_run(&self, early: &[Span], late: &[Span]) -> Option<(StatementId, StatementId)> {
        let depth = early
            .iter()
            .zip(late)
            .take_while(|(one, other)| one == other)
            .count()
            .min(early.len() - 1)
            .min(late.len() - 1);
        let first = self.shape.statement_at(early[depth])?;
        let last = self.shape.statement_at(late[depth])?;
        self.shape.ancestors(first).find_map(|first| {
            let siblings = self.shape.siblings(first);
            self.shape.ancestors(last).find(|last| siblings.contains(last) && *last >= first).map(|last| (first, last))
        })
    }
}

fn distinct(mut changes: Vec<Change>) -> Vec<Change> {
    changes.dedup();
    changes
}

fn mentions(expr: &crate::syntax::ast::Expr, variable: VariableId) -> bool {
    let mut found = expr.root() == Some(variable);
    expr.operands(|operand| found |= mentions(operand, variable));
    found
}
