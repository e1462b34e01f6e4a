//! A thread's operations, specialised to a packing, and what its steps touch.

use std::ops::BitOrAssign;

use super::packing::{Field, Packing};
use crate::analyse::{Model, Role};
use crate::code::{Action, Expr, Fault, Place, SlotId, UNSET};
use smallscope_c::integer::{Int, Operator};

pub(super) const NO_STOP: u32 = u32::MAX;

pub(super) struct Node<'m> {
    pub instruction: Instruction<'m>,
    /// The next node that does something or is a stop.
    pub next: u32,
    /// The number of the stop that is here, or [`NO_STOP`].
    pub stop: u32,
}

pub(super) enum Instruction<'m> {
    Pass,
    Store {
        word: u32,
        keep: u64,
        bits: u64,
    },
    Unless(Test<'m>, u32),
    Wait(Test<'m>),
    Check(Test<'m>, Fault),
    /// A jump back within one step.
    Repeat,
    Other(&'m Action),
}

pub(super) enum Test<'m> {
    /// Compares a slot with a constant without unpacking it.
    Bits {
        word: u32,
        mask: u64,
        bits: u64,
        equal: bool,
    },
    Other(&'m Expr),
}

/// Contended slots, as bits. Slots that share a bit only make the reduction weaker.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Footprint {
    pub reads: u128,
    pub writes: u128,
}

impl BitOrAssign for Footprint {
    fn bitor_assign(&mut self, other: Self) {
        *self = Self { reads: self.reads | other.reads, writes: self.writes | other.writes };
    }
}

impl Footprint {
    pub fn clashes_with(self, other: Self) -> bool {
        (other.writes & (self.reads | self.writes)) | (other.reads & self.writes) != 0
    }
}

/// A footprint, and the threads whose futures clash with it, as far as that is known beforehand.
#[derive(Clone, Copy, Default)]
pub(super) struct Exposure {
    pub footprint: Footprint,
    /// Those that clash wherever they are, until they end.
    pub always: u64,
    /// Those for which it depends on where they are.
    pub sometimes: u64,
}

pub(super) struct Stop {
    pub at: usize,
    pub step: Exposure,
    /// If the step begins with a wait: its node, and what could end it.
    pub guard: Option<(usize, Exposure)>,
    /// Of this step and all that can follow it.
    pub future: Footprint,
    /// For some words, the bits to keep and to set on arrival: the position is set, and dead slots are cleared.
    pub arrival: Vec<(usize, u64, u64)>,
}

pub(super) struct Program<'m> {
    pub nodes: Vec<Node<'m>>,
    pub stops: Vec<Stop>,
}

impl<'m> Program<'m> {
    pub fn new(model: &'m Model, packing: &Packing, bits: &[u128], number: usize) -> Self {
        let thread = &model.code.threads[number];
        let plan = &model.plans[number];
        let mut nodes: Vec<Node<'m>> = (0..thread.ops.len()).map(|at| node(model, packing, number, at)).collect();
        let (steps, futures) = footprints(model, bits, number);
        let own: Vec<Field> = (0..model.roles.len())
            .filter(|&slot| model.roles[slot] == Role::Own(number))
            .map(|slot| packing.slots[slot])
            .filter(|field| field.mask != 0 && (field.word as usize) < packing.state_words)
            .chain([packing.positions[number]])
            .collect();
        let mut cleared = std::collections::BTreeMap::new();
        own.iter().for_each(|field| *cleared.entry(field.word).or_insert(0) |= field.place());

        let mut stops = Vec::new();
        for at in (0..nodes.len()).filter(|&at| plan.stops[at]) {
            nodes[at].stop = stops.len() as u32;
            let position = packing.positions[number];
            let arrival = cleared.iter().map(|(&word, &own_bits)| {
                let live = plan.live.get(&at).into_iter().flatten().map(|slot| packing.slots[slot.index()]);
                let keep = live.filter(|field| field.word == word).fold(!own_bits, |keep, field| keep | field.place());
                (word as usize, keep, if word == position.word { (stops.len() as u64) << position.shift } else { 0 })
            });
            let step = Exposure { footprint: steps[at], ..Exposure::default() };
            stops.push(Stop { at, step, guard: None, future: futures[at], arrival: arrival.collect() });
        }
        // From the end, so that most targets are threaded already.
        for at in (0..nodes.len()).rev() {
            let thread_through = |target: u32| match &nodes[target as usize] {
                Node { instruction: Instruction::Pass, stop: NO_STOP, next } => *next,
                _ => target,
            };
            let next = thread_through(nodes[at].next);
            if let Instruction::Unless(_, target) = nodes[at].instruction {
                let threaded = thread_through(target);
                if let Instruction::Unless(_, target) = &mut nodes[at].instruction {
                    *target = threaded;
                }
            }
            nodes[at].next = next;
        }
        for stop in &mut stops {
            let first = match nodes[stop.at] {
                Node { instruction: Instruction::Pass, next, .. } if nodes[next as usize].stop == NO_STOP => {
                    next as usize
                }
                _ => stop.at,
            };
            if matches!(nodes[first].instruction, Instruction::Wait(_)) {
                let mut footprint = Footprint::default();
                model
                    .accesses
                    .reads(&model.code, &thread.ops[first].action, |slot| footprint.reads |= bits[slot.index()]);
                stop.guard = Some((first, Exposure { footprint, ..Exposure::default() }));
            }
        }
        Self { nodes, stops }
    }

    /// Completes the exposures of every stop.
    pub fn acquaint(programs: &mut [Self]) {
        let futures = programs.iter().map(|program| {
            let running = &program.stops[..program.stops.len() - 1];
            let least = running
                .iter()
                .map(|stop| stop.future)
                .reduce(|one, other| Footprint { reads: one.reads & other.reads, writes: one.writes & other.writes });
            (least.unwrap_or_default(), program.stops[0].future)
        });
        let futures: Vec<(Footprint, Footprint)> = futures.collect();
        for stop in programs.iter_mut().flat_map(|program| &mut program.stops) {
            for exposure in stop.guard.iter_mut().map(|guard| &mut guard.1).chain([&mut stop.step]) {
                for (thread, &(least, most)) in futures.iter().enumerate() {
                    let set = if exposure.footprint.clashes_with(least) {
                        &mut exposure.always
                    } else {
                        &mut exposure.sometimes
                    };
                    *set |= u64::from(exposure.footprint.clashes_with(most)) << thread;
                }
            }
        }
    }
}

fn node<'m>(model: &'m Model, packing: &Packing, number: usize, at: usize) -> Node<'m> {
    let thread = &model.code.threads[number];
    let action = &thread.ops[at].action;
    let instruction = match action {
        _ if model.plans[number].is_idle[at] => Instruction::Pass,
        Action::Jump(head) if *head <= at && thread.ops[*head].continues => Instruction::Repeat,
        Action::Pass | Action::Call | Action::Iteration | Action::Output | Action::Jump(_) => Instruction::Pass,
        Action::Unless(condition, target) => Instruction::Unless(test(condition, packing), *target as u32),
        Action::Wait(condition) => Instruction::Wait(test(condition, packing)),
        Action::Check(condition, fault) => Instruction::Check(test(condition, packing), *fault),
        Action::Set(Place::Slot(slot), value) => {
            let field = packing.slots[slot.index()];
            let bits = value.constant().and_then(|value| field.bits(value));
            bits.map_or(Instruction::Other(action), |bits| Instruction::Store {
                word: field.word,
                keep: !field.place(),
                bits,
            })
        }
        _ => Instruction::Other(action),
    };
    let next = thread.successors(at).next().unwrap_or(at) as u32;
    Node { instruction, next, stop: NO_STOP }
}

fn test<'m>(condition: &'m Expr, packing: &Packing) -> Test<'m> {
    let Some((slot, value, equal)) = comparison(condition) else { return Test::Other(condition) };
    let field = packing.slots[slot.index()];
    let bits = field.bits(value).filter(|_| field.zero != UNSET);
    bits.map_or(Test::Other(condition), |bits| Test::Bits { word: field.word, mask: field.place(), bits, equal })
}

/// The condition as "this slot has (or has not) this value".
fn comparison(condition: &Expr) -> Option<(SlotId, i64, bool)> {
    match condition {
        Expr::Load(Place::Slot(slot)) => Some((*slot, 0, false)),
        Expr::Cast(Int::BOOL, operand) => comparison(operand),
        Expr::Binary(operator @ (Operator::Equal | Operator::NotEqual), _, operands) => {
            let equal = *operator == Operator::Equal;
            match &**operands {
                [Expr::Load(Place::Slot(slot)), Expr::Const(value)] => Some((*slot, *value, equal)),
                [operand, Expr::Const(0)] => {
                    comparison(operand).map(|(slot, value, inner)| (slot, value, inner != equal))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// Per operation, the footprint up to the next stop, and that up to the thread's end.
fn footprints(model: &Model, bits: &[u128], number: usize) -> (Vec<Footprint>, Vec<Footprint>) {
    let thread = &model.code.threads[number];
    let plan = &model.plans[number];
    let mut steps = vec![Footprint::default(); thread.ops.len()];
    let counts = |at: usize| !plan.is_idle[at] && plan.has_company[at];
    for (at, own) in steps.iter_mut().enumerate().filter(|&(at, _)| counts(at)) {
        model.accesses.reads(&model.code, &thread.ops[at].action, |slot| own.reads |= bits[slot.index()]);
        model.accesses.writes(&model.code, &thread.ops[at].action, |slot| own.writes |= bits[slot.index()]);
    }
    let mut futures = steps.clone();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for at in (0..thread.end()).rev() {
            let mut step = steps[at];
            let mut future = futures[at];
            for next in thread.successors(at) {
                future |= futures[next];
                if !plan.stops[next] {
                    step |= steps[next];
                }
            }
            has_changed |= (step, future) != (steps[at], futures[at]);
            steps[at] = step;
            futures[at] = future;
        }
    }
    (steps, futures)
}
