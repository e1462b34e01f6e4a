//! What can be known of the code before it runs: which operations matter, where a thread has to let others in,
//! and which values stand for all those of a `nondet`.

mod access;
mod liveness;
mod sampling;
mod steps;

pub(crate) use access::Accesses;
pub(crate) use sampling::Sample;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::code::{Action, Choice, Code, Expr, Fault, Memory, SlotId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Assertions {
    Checked,
    /// One that fails ends its run, and is no finding.
    Final,
    Ignored,
}

pub(crate) struct Model {
    pub code: Code,
    pub accesses: Accesses,
    pub plans: Vec<Plan>,
    pub roles: Vec<Role>,
    /// Per slot, whether it may hold [`crate::code::UNSET`].
    pub may_be_unset: Vec<bool>,
}

/// Per operation of one thread.
#[derive(Default)]
pub(crate) struct Plan {
    /// Whether it can be skipped without changing any verdict.
    pub is_idle: Vec<bool>,
    /// Whether another thread may have started by then.
    pub has_company: Vec<bool>,
    /// Whether a step ends before it.
    pub stops: Vec<bool>,
    /// Wherever a state is stored or copied, the thread's own slots that will be read again.
    pub live: FxHashMap<usize, Vec<SlotId>>,
    /// For each of its own slots, the first and the last operation at which it is written or live.
    pub lifetimes: BTreeMap<SlotId, (usize, usize)>,
    pub samples: FxHashMap<usize, Sample>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// No verdict depends on it.
    Irrelevant,
    /// This thread alone uses it, and only by name, so its value can be forgotten when it is dead.
    Own(usize),
    /// It is never written while another thread may use it.
    Uncontended,
    Contended,
}

impl Model {
    pub fn new(code: Code, assertions: Assertions) -> Self {
        let accesses = Accesses::of(&code);
        let plans = code
            .threads
            .iter()
            .enumerate()
            .map(|(number, thread)| Plan { has_company: steps::company(number, thread), ..Plan::default() });
        let plans = plans.collect();
        let may_be_unset = steps::unsettable_slots(&code, &accesses);
        let mut model = Self { code, accesses, plans, roles: Vec::new(), may_be_unset };
        let is_relevant = steps::find_idle_ops(&mut model, assertions);
        steps::find_roles(&mut model, &is_relevant);
        steps::find_stops(&mut model, assertions);
        liveness::find_live_slots(&mut model);
        sampling::find_samples(&mut model);
        model
    }

    /// The operations that are not idle, each with its thread and position.
    pub fn busy_ops(&self) -> impl Iterator<Item = (usize, usize, &Action)> {
        self.code.threads.iter().zip(&self.plans).enumerate().flat_map(|(number, (thread, plan))| {
            let busy = thread.ops.iter().enumerate().filter(|&(at, _)| !plan.is_idle[at]);
            busy.map(move |(at, op)| (number, at, &op.action))
        })
    }

    /// Appends the values that a choice can take.
    pub fn options(
        &self,
        thread: usize,
        at: usize,
        memory: &mut impl Memory,
        options: &mut Vec<i64>,
    ) -> Result<(), Fault> {
        match &self.code.threads[thread].ops[at].action {
            Action::Choose(_, Choice::BitOf(set)) => {
                let set = Expr::evaluate(set, memory)?;
                options.extend((0..63).map(|bit| 1 << bit).filter(|bit| set & bit != 0).chain((set == 0).then_some(0)));
            }
            _ => options.extend(&self.plans[thread].samples[&at].values),
        }
        Ok(())
    }

    pub fn has_endless_loops(&self) -> bool {
        self.code.ops().any(|op| matches!(op.action, Action::Iteration))
    }
}
