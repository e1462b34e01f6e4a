//! What a repair may not do with pthreads, where a program can be made to pass by no longer doing its job.

use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::Block;
use super::effects::Effects;
use crate::Subject;
use crate::analyse::{Model, loops};
use crate::arrangement::Guard;
use crate::code::{Action, Code, Expr, Place, Purpose, SlotId};
use crate::syntax::FILE;
use crate::syntax::ast::{Type, VariableId};

/// Of the program's own mutexes, the first few are tried for the new sections.
const MOST_OWN_GUARDS: usize = 8;

/// The guards to try, of which an earlier one wins a tie. A mutex that the program never locks was meant for this, and
/// one that it does lock may be for other data.
pub(super) fn guards(subject: &Subject<'_>, model: &Model) -> Vec<Guard> {
    let unit = &subject.unit;
    if !unit.uses_pthreads {
        return vec![Guard::Atomic];
    }
    let numbered = (2..).map(|number| format!("section_mutex{number}"));
    let mut names = std::iter::once("section_mutex".to_owned()).chain(numbered);
    let name = names.find(|name| subject.program.sources().iter().all(|source| !source.text.contains(name)));
    let functions = unit.functions.iter().filter(|function| function.start.file == FILE);
    let first_function = functions.map(|function| function.start.start).min().unwrap_or(0);
    let is_visible_everywhere = |&id: &VariableId| {
        let variable = &unit[id];
        variable.ty == Type::Mutex
            && variable.is_defined
            && variable.span.file == FILE
            && variable.span.start < first_function
            && unit.variables.iter().filter(|other| other.name == variable.name).count() == 1
    };
    let own = unit.statics.iter().map(|definition| definition.variable).filter(is_visible_everywhere);
    let code = &model.code;
    let mut locked = FxHashSet::default();
    for op in code.ops().filter(|op| op.purpose == Purpose::Acquire) {
        model.accesses.writes(code, &op.action, |slot| _ = locked.insert(&code[slot].name));
    }
    let (used, unused): (Vec<_>, Vec<_>) = own.take(MOST_OWN_GUARDS).partition(|&id| locked.contains(&unit[id].name));
    let existing = |ids: Vec<VariableId>| ids.into_iter().map(Guard::Existing);
    existing(unused).chain(name.map(Guard::New)).chain(existing(used)).collect()
}

/// What the started threads do with shared variables.
pub(super) struct Workers {
    written: FxHashSet<SlotId>,
    /// Those that a loop tests all by themselves. Setting one is a message, not an initialisation.
    polled: FxHashSet<SlotId>,
}

impl Workers {
    pub fn of(model: &Model) -> Self {
        let code = &model.code;
        let mut workers = Self { written: FxHashSet::default(), polled: FxHashSet::default() };
        for thread in &code.threads[1..] {
            for op in &thread.ops {
                model.accesses.writes(code, &op.action, |slot| _ = workers.written.insert(slot));
            }
            for (head, back) in loops(thread) {
                // For each copy, the slots that it may be a copy of.
                let mut origins: FxHashMap<SlotId, Vec<SlotId>> = FxHashMap::default();
                for op in &thread.ops[head..=back] {
                    let mut loads = Vec::new();
                    op.action
                        .visit(&mut |expr| loads.extend(if let Expr::Load(place) = expr { Some(place) } else { None }));
                    let mut read = Vec::new();
                    match loads[..] {
                        [Place::Slot(slot)] => read = origins.get(slot).cloned().unwrap_or_else(|| vec![*slot]),
                        [Place::At(..), ..] => model.accesses.computed(code, &op.action, |slot| read.push(slot)),
                        _ => {}
                    }
                    match op.action {
                        Action::Set(Place::Slot(copy), _) if !code.is_shareable(copy) => _ = origins.insert(copy, read),
                        Action::Unless(..) | Action::Wait(_) => workers.polled.extend(read),
                        _ => {}
                    }
                }
            }
        }
        workers
    }

    /// Whether a statement only prepares data, so that it may as well come before a thread starts.
    fn are_prepared_by(&self, statement: &Effects) -> bool {
        let does_more = statement.synchronises() || statement.prints || statement.starts;
        let communicates = statement.reads.iter().any(|slot| self.written.contains(slot))
            || statement.writes.iter().any(|slot| self.polled.contains(slot));
        !(statement.writes.is_empty() || does_more || communicates)
    }
}

/// Restricts a block by what one inlined copy of its statements does.
pub(super) fn restrict(block: &mut Block, statements: &[&Effects], code: &Code, workers: &Workers) {
    for (position, statement) in statements.iter().enumerate() {
        if statement.checks || statement.joins || statement.awaits {
            block.pin(position);
        }
        block.fits_section[position] &= !statement.starts && !statement.joins;
        block.updates.extend(write_backs(&statements[position..], code).map(|offset| (position, position + offset)));
        if statement.starts {
            let later = (position + 1..statements.len()).filter(|&late| !workers.are_prepared_by(statements[late]));
            (0..position).chain(later).for_each(|other| block.keep_order(position, other));
        }
        if !statement.opens().is_empty() {
            keep_inside(block, statements, position, position + 1..statements.len(), Effects::opens, Effects::closes);
        }
        if !statement.closes().is_empty() {
            keep_inside(block, statements, position, (0..position).rev(), Effects::closes, Effects::opens);
        }
    }
}

/// The statements that write a shared variable on the strength of what the first one read from it. Locking the read
/// and the write apart would end their race, and still lose the update.
fn write_backs<'s>(statements: &'s [&Effects], code: &'s Code) -> impl Iterator<Item = usize> + 's {
    let private = |slots: &'s [SlotId]| slots.iter().copied().filter(|&slot| !code.is_shareable(slot));
    let reader = statements[0];
    let mut derived: FxHashSet<SlotId> = private(&reader.writes).collect();
    (1..statements.len()).take_while(|&next| !statements[next].joins).filter(move |&next| {
        let statement = statements[next];
        let depends = statement.reads.iter().any(|slot| derived.contains(slot));
        derived.extend(private(&statement.writes).filter(|_| depends));
        let is_data =
            |slot: &SlotId| code.is_shareable(*slot) && !matches!(code[*slot].ty, Type::Mutex | Type::Condition);
        depends && statement.writes.iter().any(|slot| is_data(slot) && reader.reads.contains(slot))
    })
}

/// Keeps a critical section's statements on their side of one of its ends. `inwards` leads from that end to the other.
/// Only locks that are taken or released side by side may change places, and not if that leaves nothing inside.
fn keep_inside(
    block: &mut Block,
    statements: &[&Effects],
    end: usize,
    inwards: impl Iterator<Item = usize>,
    this_end: fn(&Effects) -> &[SlotId],
    other_end: fn(&Effects) -> &[SlotId],
) {
    let locks = this_end(statements[end]);
    let mut section = Vec::new();
    for position in inwards {
        section.push(position);
        if locks.len() == 1 && other_end(statements[position]) == locks {
            break;
        }
    }
    let has_work = section.iter().any(|&position| statements[position].works);
    for position in section {
        let statement = statements[position];
        let is_bare = !statement.works && !this_end(statement).is_empty() && other_end(statement).is_empty();
        let is_nested_lock = statements.iter().any(|other| other_end(other) == this_end(statement));
        if !(is_bare && (has_work || is_nested_lock)) {
            block.keep_order(end, position);
        }
    }
}
