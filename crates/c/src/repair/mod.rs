//! Repairs that a person would make. A counterexample suggests changes; each set of changes is written into the text,
//! which is read and searched afresh, and its counterexample suggests more. What passes is then pared down.

mod change;
mod orders;
mod sections;
mod shape;
mod suggest;
mod write;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use smallscope_core::{Budget, Diagnostic, Span, apply_edits};

use crate::explain::{Evidence, statement};
use crate::search::{Inquiry, Subject};
use crate::syntax::ast::{Storage, VariableId};
use crate::{Program, Question, Undecided, Verdict};
use change::Change;
use shape::Shape;

const MOST_CANDIDATES: usize = 300;
/// What a candidate costs more for each change on the way to it that left the flaw where it was.
const STALLING: u32 = 8;

pub enum Outcome {
    Correct,
    Repaired(Patch),
    /// Every change that was suggested has been tried.
    Exhausted,
    Undecided(Undecided),
}

pub struct Patch {
    /// The whole text.
    pub source: String,
    /// In words, with the lines of the given text.
    pub changes: Vec<String>,
    pub sections: usize,
    pub moves: usize,
    /// The one that the first section locks.
    pub mutex: Option<String>,
    /// Whether it is one change that locks at most one statement.
    pub is_least: bool,
    /// Why the search of the result left out some runs, if it did.
    pub caveat: Option<String>,
}

/// Is told of a repair as it goes.
pub struct Listener<'l> {
    /// How many states have been stored so far.
    pub on_progress: &'l dyn Fn(usize),
    /// A candidate in words, what came of it, and the states so far.
    pub on_round: &'l dyn Fn(Vec<String>, &Verdict, usize),
}

struct Repairer<'r> {
    shape: Shape<'r>,
    question: &'r Question,
    budget: &'r Budget,
    listener: Listener<'r>,
    states: usize,
}

/// Also gives the number of states that were stored.
pub fn repair(
    program: &Program,
    question: &Question,
    budget: &Budget,
    listener: Listener<'_>,
) -> Result<(Outcome, usize), Diagnostic> {
    let subject = Subject::read(program, question)?;
    let mut repairer = Repairer { shape: Shape::of(&subject), question, budget, listener, states: 0 };
    Ok((repairer.run(), repairer.states))
}

/// The changes, the flaw that the last of them was meant for, and how often one has stalled.
type Candidate = (Vec<Change>, Vec<(usize, u32, bool)>, u32);

impl Repairer<'_> {
    fn run(&mut self) -> Outcome {
        let mut queue: BinaryHeap<Reverse<(u32, usize, Candidate)>> = [Reverse((0, 0, Candidate::default()))].into();
        let mut known = BTreeSet::new();
        // The first that was not seen to fail, though its search left out some runs.
        let mut unproved: Option<(Vec<Change>, String)> = None;
        let mut tried = 0;
        while let Some(Reverse((_, _, (changes, earlier_flaw, stalls)))) = queue.pop() {
            tried += 1;
            let Some((verdict, evidence)) = self.judge(&changes) else { continue };
            let evidence = match (&verdict, evidence) {
                (Verdict::Safe(_), _) if changes.is_empty() => return Outcome::Correct,
                (Verdict::Safe(_), _) => {
                    let pared = self.pared(changes);
                    return Outcome::Repaired(self.patch(&pared, None));
                }
                (Verdict::Undecided(Undecided::Incomplete(reason)), _) if !changes.is_empty() => {
                    unproved.get_or_insert((changes, reason.clone()));
                    continue;
                }
                (Verdict::Undecided(cause), _) => return Outcome::Undecided(cause.clone()),
                (_, evidence) => evidence.expect("a flaw has evidence"),
            };
            if tried >= MOST_CANDIDATES {
                return Outcome::Undecided(Undecided::Incomplete(format!(
                    "none of the first {MOST_CANDIDATES} candidates is a repair"
                )));
            }
            let is_deadlock = matches!(verdict, Verdict::Deadlock { .. });
            let mut flaw: Vec<_> = evidence
                .finals
                .iter()
                .map(statement)
                .map(|span| (span.file.index(), span.start, is_deadlock))
                .collect();
            flaw.sort_unstable();
            let stalls = stalls + u32::from(flaw == earlier_flaw);
            for more in suggest::suggestions(&self.shape, &verdict, &evidence, &changes) {
                let cost: u32 = more.iter().map(|change| change.cost(&self.shape)).sum();
                let next = more
                    .into_iter()
                    .fold(changes.clone(), |changes, change| change::with(&self.shape, changes, change));
                if next != changes && known.insert(next.clone()) {
                    queue.push(Reverse((
                        cost + STALLING * stalls + next.len() as u32,
                        known.len(),
                        (next, flaw.clone(), stalls),
                    )));
                }
            }
        }
        unproved.map_or(Outcome::Exhausted, |(changes, reason)| Outcome::Repaired(self.patch(&changes, Some(reason))))
    }

    /// `None` if the changes cannot be made together, or do not give C. The evidence speaks of the given text.
    fn judge(&mut self, changes: &[Change]) -> Option<(Verdict, Option<Evidence>)> {
        let given = self.shape.subject.program;
        let edits = write::edits(&self.shape, changes)?;
        let program = given.with_text(&apply_edits(given.text(), &edits));
        let subject = Subject::read(&program, self.question).ok()?;
        let before = self.states;
        let on_progress = |states| (self.listener.on_progress)(before + states);
        let mut inquiry = Inquiry::new(&subject, self.question, self.budget, &on_progress);
        let (verdict, mut evidence) = inquiry.clearest();
        self.states += inquiry.states();
        if !matches!(verdict, Verdict::Undecided(Undecided::Stopped(..))) {
            (self.listener.on_round)(
                changes.iter().map(|change| change.describe(&self.shape)).collect(),
                &verdict,
                self.states,
            );
        }
        if let Some(evidence) = &mut evidence {
            let spans = evidence.rows.iter_mut().chain(&mut evidence.finals).flat_map(|row| &mut row.stack);
            spans.for_each(|span: &mut Span| *span = write::before(&edits, *span));
            let same = |id: VariableId| self.shape.global_named(&subject.unit[id].name);
            evidence.held = evidence.held.iter().copied().filter_map(same).collect();
            evidence.variable =
                evidence.variable.filter(|&id| subject.unit[id].storage == Storage::Static).and_then(same);
        }
        Some((verdict, evidence))
    }

    /// Leaves out or weakens each change that the others do not need as it is.
    fn pared(&mut self, mut changes: Vec<Change>) -> Vec<Change> {
        for position in (0..changes.len()).rev() {
            let lesser = changes[position].weaker().into_iter().map(Some);
            for replacement in [None].into_iter().chain(lesser) {
                let mut fewer = changes.clone();
                fewer.splice(position..=position, replacement);
                if !fewer.is_empty() && matches!(self.judge(&fewer), Some((Verdict::Safe(_), _))) {
                    changes = fewer;
                    break;
                }
            }
        }
        changes
    }

    fn patch(&self, changes: &[Change], caveat: Option<String>) -> Patch {
        let shape = &self.shape;
        let edits = write::edits(shape, changes).expect("they were written before");
        let sections =
            changes.iter().filter_map(|change| if let Change::Lock(section) = change { Some(section) } else { None });
        Patch {
            source: apply_edits(shape.text, &edits),
            changes: changes.iter().map(|change| change.describe(shape)).collect(),
            sections: sections.clone().count(),
            moves: changes.iter().filter(|change| matches!(change, Change::Move { .. })).count(),
            mutex: sections.clone().next().map(|section| section.mutex.trim_start_matches('&').to_owned()),
            is_least: changes.len() == 1
                && caveat.is_none()
                && sections.clone().all(|section| section.size(shape) == 1),
            caveat,
        }
    }
}
