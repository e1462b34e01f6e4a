//! Property-directed reachability (Bradley, "SAT-based model checking without unrolling", 2011; Eén, Mishchenko and
//! Brayton, 2011).
//!
//! The first state is set apart by the input `first`, and a lemma speaks only of later ones. So no lemma need be
//! compared with the initial condition, which may be any circuit.
//!
//! Invariant: a cube blocked at level `i` holds no state that a path reaches in 1 to `i` steps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallscope_core::{Budget, Stop, order_by};

use super::system::{Latch, Machine};
use crate::{Backend, Circuit, CircuitSolver, Lit};

/// Each query leaves a dead variable behind. After this many, the solver is made anew.
const QUERIES_PER_SOLVER: usize = 1500;

/// Values of latches, in rising order. The variable of each literal is the latch's index.
type Cube = Vec<Lit>;

pub(super) enum Reached {
    /// Some path has a step that satisfies the target.
    Yes,
    /// None has: no later state has all the values of any of these lists, and that is inductive.
    Never(Vec<Vec<Latch>>),
}

/// The answer to whether a step can lead from a level into a cube.
enum Entry {
    FromFirst,
    From(Cube),
    /// No step can, even into this part of the cube.
    Blocked(Cube),
}

pub(super) struct Frames {
    machine: Machine,
    backend: Backend,
    solver: CircuitSolver,
    /// Entry `i` turns on the lemmas of level `i` and above. That of level 0 is `first`.
    switches: Vec<Lit>,
    /// By level: the cubes that are blocked there and not yet higher.
    blocked: Vec<Vec<Cube>>,
    /// The states that lead to the target, each with the level to block it at, lowest first and then newest first.
    obligations: BinaryHeap<(Reverse<usize>, usize, Cube)>,
    obligation_count: usize,
    /// While lemmas are being pushed: the level, and how many of its cubes must stay.
    pushing: Option<(usize, usize)>,
    /// Inputs that turn on a clause for one query, and how many of them this solver has used.
    guards: Vec<Lit>,
    used_guards: usize,
    /// By latch: how many recent lemmas mention it.
    activity: Vec<f32>,
}

fn subsumes(small: &[Lit], large: &[Lit]) -> bool {
    let mut rest = large.iter();
    small.len() <= large.len() && small.iter().all(|lit| rest.any(|other| other == lit))
}

impl Frames {
    pub fn new(circuit: &mut Circuit, machine: Machine, backend: Backend) -> Self {
        let mut frames = Self {
            backend,
            solver: CircuitSolver::new(backend),
            switches: vec![machine.first],
            blocked: vec![Vec::new()],
            obligations: BinaryHeap::new(),
            obligation_count: 0,
            pushing: None,
            guards: Vec::new(),
            used_guards: 0,
            activity: vec![0.0; machine.latches.len()],
            machine,
        };
        frames.add_level(circuit);
        frames.renew_solver(circuit);
        frames
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// Adds a latch that only watches: `rule` must leave every path possible. Lemmas stay true.
    pub fn add_monitor(&mut self, circuit: &mut Circuit, latch: Latch, rule: Lit) {
        self.machine.latches.push(latch);
        self.machine.step = circuit.and(self.machine.step, rule);
        self.activity.push(0.0);
        self.obligations.clear();
        self.solver.assert(rule);
        self.declare(circuit, latch);
    }

    /// Whether a step of some path satisfies `target`. After a stop it can be called again.
    pub fn reach(&mut self, circuit: &mut Circuit, target: Lit, budget: &Budget) -> Result<Reached, Stop> {
        loop {
            if let Some(invariant) = self.push_lemmas(circuit, budget)? {
                return Ok(Reached::Never(invariant));
            }
            if !self.meet_obligations(circuit, budget)? {
                return Ok(Reached::Yes);
            }
            let top = self.blocked.len() - 1;
            if !self.solver.solve(circuit, &[self.switches[top], target], budget)? {
                self.add_level(circuit);
                self.pushing = Some((1, 0));
            } else if self.solver.value(self.machine.first) {
                return Ok(Reached::Yes);
            } else {
                self.oblige(top, self.state());
            }
        }
    }

    fn add_level(&mut self, circuit: &mut Circuit) {
        self.switches.push(circuit.input());
        self.blocked.push(Vec::new());
        if let [_, .., below, top] = self.switches[..] {
            self.solver.assert_any(circuit, &[!below, top]);
        }
    }

    fn renew_solver(&mut self, circuit: &Circuit) {
        self.solver = CircuitSolver::new(self.backend);
        self.used_guards = 0;
        self.solver.assert(self.machine.step);
        self.solver.declare(circuit, self.machine.first);
        for index in 0..self.machine.latches.len() {
            self.declare(circuit, self.machine.latches[index]);
        }
        for pair in self.switches[1..].windows(2) {
            self.solver.assert_any(circuit, &[!pair[0], pair[1]]);
        }
        for (level, cubes) in self.blocked.iter().enumerate() {
            for cube in cubes {
                self.solver.assert_any(circuit, &self.exclusion(self.switches[level], cube));
            }
        }
    }

    /// A gate has its true value in a model only if the solver knows it both ways round.
    fn declare(&mut self, circuit: &Circuit, latch: Latch) {
        for lit in [latch.current, !latch.current, latch.next, !latch.next] {
            self.solver.declare(circuit, lit);
        }
    }

    fn latch(&self, value: Lit) -> Latch {
        self.machine.latches[value.variable()].negated_if(value.is_negated())
    }

    /// The clause that, under `switch`, a later state is not in the cube.
    fn exclusion(&self, switch: Lit, cube: &[Lit]) -> Vec<Lit> {
        cube.iter().map(|&value| !self.latch(value).current).chain([!switch, self.machine.first]).collect()
    }

    /// The current state of the solver's model.
    fn state(&self) -> Cube {
        let values = self.machine.latches.iter().map(|latch| self.solver.value(latch.current));
        values.enumerate().map(|(index, holds)| Lit::positive(index).negated_if(!holds)).collect()
    }

    fn oblige(&mut self, level: usize, cube: Cube) {
        self.obligation_count += 1;
        self.obligations.push((Reverse(level), self.obligation_count, cube));
    }

    /// Whether a step from a state of `level` that is not in the cube can lead into it.
    fn entry(&mut self, circuit: &mut Circuit, level: usize, cube: &[Lit], budget: &Budget) -> Result<Entry, Stop> {
        if self.used_guards == QUERIES_PER_SOLVER {
            self.renew_solver(circuit);
        }
        if self.used_guards == self.guards.len() {
            self.guards.push(circuit.input());
        }
        let guard = self.guards[self.used_guards];
        self.used_guards += 1;
        self.solver.assert_any(circuit, &self.exclusion(guard, cube));

        // The solver's core favours the assumptions that come first.
        let mut values = cube.to_vec();
        order_by(&mut values, |value| Reverse(self.activity[value.variable()].to_bits()));
        let assumptions: Vec<Lit> = [self.switches[level], guard]
            .into_iter()
            .chain(values.iter().map(|&value| self.latch(value).next))
            .collect();
        let entry = self.solver.solve(circuit, &assumptions, budget).map(|has_step| match has_step {
            true if self.solver.value(self.machine.first) => Entry::FromFirst,
            true => Entry::From(self.state()),
            false => {
                let core = self.solver.core(&assumptions);
                Entry::Blocked(cube.iter().copied().filter(|&value| core.contains(&self.latch(value).next)).collect())
            }
        });
        self.solver.assert_any(circuit, &[!guard]);
        entry
    }

    /// Returns false if an obligation is reachable.
    fn meet_obligations(&mut self, circuit: &mut Circuit, budget: &Budget) -> Result<bool, Stop> {
        let top = self.blocked.len() - 1;
        while let Some((Reverse(level), _, cube)) = self.obligations.peek().cloned() {
            let blocks = |level: &usize| self.blocked[*level].iter().any(|known| subsumes(known, &cube));
            let blocked_up_to = match (level..=top).rev().find(blocks) {
                Some(higher) => higher,
                None => match self.entry(circuit, level - 1, &cube, budget)? {
                    Entry::FromFirst => return Ok(false),
                    Entry::From(earlier) => {
                        self.oblige(level - 1, earlier);
                        continue;
                    }
                    Entry::Blocked(part) => self.learn(circuit, level, part, budget)?,
                },
            };
            self.obligations.pop();
            if blocked_up_to < top {
                self.oblige(blocked_up_to + 1, cube);
            }
        }
        Ok(true)
    }

    /// Shrinks a cube that is blocked at `level`, and records it as high as it goes. Returns that level.
    fn learn(
        &mut self,
        circuit: &mut Circuit,
        mut level: usize,
        mut cube: Cube,
        budget: &Budget,
    ) -> Result<usize, Stop> {
        let mut order = cube.clone();
        order.reverse();
        order_by(&mut order, |value| self.activity[value.variable()].to_bits());
        let mut needed = Vec::new();
        for value in order {
            if !cube.contains(&value) {
                continue;
            }
            let smaller = cube.iter().copied().filter(|&other| other != value).collect();
            match self.blocked_part(circuit, level, smaller, &needed, budget)? {
                Some(part) => cube = part,
                None => needed.push(value),
            }
        }
        while level + 1 < self.blocked.len()
            && let Entry::Blocked(part) = self.entry(circuit, level, &cube, budget)?
        {
            cube = part;
            level += 1;
        }
        self.activity.iter_mut().for_each(|activity| *activity *= 0.99);
        cube.iter().for_each(|value| self.activity[value.variable()] += 1.0);
        self.block(circuit, level, cube);
        Ok(level)
    }

    /// A part of `cube` that keeps all of `needed` and is blocked at `level`.
    fn blocked_part(
        &mut self,
        circuit: &mut Circuit,
        level: usize,
        mut cube: Cube,
        needed: &[Lit],
        budget: &Budget,
    ) -> Result<Option<Cube>, Stop> {
        loop {
            let earlier = match self.entry(circuit, level - 1, &cube, budget)? {
                Entry::Blocked(part) => return Ok(Some(part)),
                Entry::FromFirst => return Ok(None),
                Entry::From(earlier) => earlier,
            };
            // Any blocked part must hold that state too.
            let agrees = |value: &Lit| earlier[value.variable()] == *value;
            if cube.iter().any(|value| !agrees(value) && needed.contains(value)) {
                return Ok(None);
            }
            cube.retain(agrees);
        }
    }

    fn block(&mut self, circuit: &Circuit, level: usize, cube: Cube) {
        for cubes in &mut self.blocked[1..=level] {
            cubes.retain(|known| !subsumes(&cube, known));
        }
        self.solver.assert_any(circuit, &self.exclusion(self.switches[level], &cube));
        self.blocked[level].push(cube);
    }

    /// Moves each lemma as high as it goes. If that empties a level, those above it are an invariant.
    fn push_lemmas(&mut self, circuit: &mut Circuit, budget: &Budget) -> Result<Option<Vec<Vec<Latch>>>, Stop> {
        while let Some((level, staying)) = self.pushing {
            self.pushing = match self.blocked[level].get(staying).cloned() {
                _ if level + 1 == self.blocked.len() => None,
                None if self.blocked[level].is_empty() => {
                    let cubes = self.blocked[level..].iter().flatten();
                    return Ok(Some(cubes.map(|cube| cube.iter().map(|&value| self.latch(value)).collect()).collect()));
                }
                None => Some((level + 1, 0)),
                Some(cube) => match self.entry(circuit, level, &cube, budget)? {
                    Entry::Blocked(part) => {
                        let dropped =
                            self.blocked[level][..staying].iter().filter(|known| subsumes(&part, known)).count();
                        self.block(circuit, level + 1, part);
                        Some((level, staying - dropped))
                    }
                    _ => Some((level, staying + 1)),
                },
            };
        }
        Ok(None)
    }
}
