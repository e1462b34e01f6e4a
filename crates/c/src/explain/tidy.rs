//! Cuts a schedule down to what its flaw depends on, and puts that in an order with few context switches.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Flaw, Turn, Witness, attempt};
use crate::code::Code;
use crate::machine::Machine;

/// With more threads than this, the order is left as it is.
const MOST_REORDERED_THREADS: usize = 64;

/// The earlier turns without which a turn could not be what it is, and those that it must merely stay after.
#[derive(Default)]
struct Causes {
    needed: Vec<usize>,
    earlier: Vec<usize>,
}

pub(super) fn tidied(code: &Code, witness: &Witness) -> Vec<Turn> {
    let attempts: Vec<&Turn> = match &witness.flaw {
        Flaw::Fault(turn, _) => vec![turn],
        Flaw::Race(race) => race.iter().map(|(turn, _)| turn).collect(),
        Flaw::Stuck(_) => Vec::new(),
    };
    let turns = &witness.turns;
    let causes = causes(code, witness, &attempts);
    let mut is_kept: Vec<bool> = (0..causes.len()).map(|turn| turn >= turns.len() || attempts.is_empty()).collect();
    for turn in (0..causes.len()).rev() {
        if is_kept[turn] {
            let is_race = turn >= turns.len() && witness.flaw.is_race();
            causes[turn]
                .needed
                .iter()
                .chain(causes[turn].earlier.iter().filter(|_| is_race))
                .for_each(|&cause| is_kept[cause] = true);
        }
    }
    let mut queues: Vec<VecDeque<usize>> = vec![VecDeque::new(); witness.names.threads.len()];
    let kept = (0..turns.len()).filter(|&turn| is_kept[turn]);
    kept.clone().for_each(|turn| queues[turns[turn].thread as usize].push_back(turn));
    queues.retain(|queue| !queue.is_empty());
    if queues.len() > MOST_REORDERED_THREADS {
        return kept.map(|turn| turns[turn].clone()).collect();
    }
    // The thread of the earliest turn that is left runs as long as it can.
    let mut is_waiting = is_kept.clone();
    let mut order = Vec::new();
    while let Some(queue) = queues.iter_mut().filter(|queue| !queue.is_empty()).min_by_key(|queue| queue[0]) {
        while let Some(&turn) = queue.front()
            && causes[turn].needed.iter().chain(&causes[turn].earlier).all(|&cause| !is_waiting[cause])
        {
            is_waiting[turn] = false;
            order.push(turns[turn].clone());
            queue.pop_front();
        }
    }
    order
}

/// Of each turn, and then of each attempt. Objects count as wholes.
fn causes(code: &Code, witness: &Witness, attempts: &[&Turn]) -> Vec<Causes> {
    let (mut machine, _) = Machine::new(code, witness.rules.clone(), witness.names.clone(), None);
    // For each thread, its last turn and those that have roused it since.
    let mut latest: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
    // For each object, its last writer and the readers since.
    let mut users: FxHashMap<u32, (Option<usize>, Vec<usize>)> = FxHashMap::default();
    let all = witness.turns.iter().chain(attempts.iter().copied()).enumerate();
    let causes = all.map(|(index, turn)| {
        attempt(&mut machine, turn, None);
        let is_taken = index < witness.turns.len();
        let mut causes =
            Causes { needed: latest.insert(turn.thread, vec![index]).unwrap_or_default(), ..Causes::default() };
        causes.needed.extend(machine.step.joined.and_then(|joined| latest.get(&joined)).into_iter().flatten());
        for access in &machine.footprint {
            let (writer, readers) = users.entry(access.object).or_default();
            causes.needed.extend(*writer);
            if access.writes {
                causes.earlier.extend(&*readers);
            }
            if is_taken && access.writes {
                *writer = Some(index);
                readers.clear();
            } else if is_taken {
                readers.push(index);
            }
        }
        machine.step.roused.iter().for_each(|&roused| latest.entry(roused).or_default().push(index));
        if is_taken {
            machine.keep()
        } else {
            machine.roll_back()
        }
        [&mut causes.needed, &mut causes.earlier].into_iter().for_each(|list| list.retain(|&cause| cause != index));
        causes
    });
    causes.collect()
}
