//! A transition system as one step of a circuit, and linear temporal logic on it by the symbolic tableau (Clarke,
//! Grumberg and Hamaguchi, 1994; Kesten, Pnueli and Raviv, 1998).
//!
//! A step is a circuit over the latches' current values, their next values, and any other inputs, which each step
//! chooses afresh. A path is *fair* if it is infinite and meets each fairness condition again and again.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Circuit, Lit};

/// A part of the state. One that never changes has the same literal twice.
#[derive(Clone, Copy)]
pub(super) struct Latch {
    pub current: Lit,
    pub next: Lit,
}

/// A latch that holds the truth of a temporal formula.
struct Definition {
    next: Lit,
    /// What ties it to its operands in every step.
    rule: Lit,
    /// Of `p until q`: `q`, and whether `p` is true.
    awaited: Option<(Lit, bool)>,
    /// Its being true is relied on, so the wait must end.
    must_end: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Formula {
    After(Lit),
    Before(Lit),
    Until(Lit, Lit),
    Since(Lit, Lit),
}

impl Formula {
    fn operands(self) -> [Lit; 2] {
        match self {
            Self::After(only) | Self::Before(only) => [only, only],
            Self::Until(left, right) | Self::Since(left, right) => [left, right],
        }
    }
}

/// A system that is being described.
pub struct System {
    first: Lit,
    latches: Vec<Latch>,
    initial: Vec<Lit>,
    always: Vec<Lit>,
    known: FxHashMap<Formula, Lit>,
    /// By the latch's current value.
    definitions: FxHashMap<Lit, Definition>,
}

/// A system as the prover reads it.
#[derive(Clone)]
pub(super) struct Machine {
    /// An input that is true in the first step alone.
    pub first: Lit,
    pub latches: Vec<Latch>,
    /// What every step satisfies.
    pub step: Lit,
    pub fairness: Vec<Lit>,
}

/// What the value of a node depends on, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reads {
    Constants,
    State,
    Step,
}

impl System {
    pub fn new(circuit: &mut Circuit) -> Self {
        Self {
            first: circuit.input(),
            latches: Vec::new(),
            initial: Vec::new(),
            always: Vec::new(),
            known: FxHashMap::default(),
            definitions: FxHashMap::default(),
        }
    }

    /// Says that what the input `next` is in one step, the input `current` is in the following one.
    pub fn add_latch(&mut self, current: Lit, next: Lit) {
        self.latches.push(Latch { current, next });
    }

    /// Says that an input has one value all along a path.
    pub fn add_constant(&mut self, input: Lit) {
        self.add_latch(input, input);
    }

    pub fn require_initially(&mut self, lit: Lit) {
        self.initial.push(lit);
    }

    pub fn require_always(&mut self, lit: Lit) {
        self.always.push(lit);
    }

    /// Holds where `lit` does in the next step.
    pub fn after(&mut self, circuit: &mut Circuit, lit: Lit) -> Lit {
        if lit.is_constant() {
            return lit;
        }
        let latch = self.define(circuit, Formula::After(lit), |circuit, latch| circuit.iff(latch.current, lit));
        latch.next
    }

    /// Holds where `lit` did in the step before, and so not in the first.
    pub fn before(&mut self, circuit: &mut Circuit, lit: Lit) -> Lit {
        self.remember(circuit, Formula::Before(lit), |_, _| lit)
    }

    pub fn since(&mut self, circuit: &mut Circuit, meanwhile: Lit, origin: Lit) -> Lit {
        let now = |circuit: &mut Circuit, before: Lit| {
            let continues = circuit.and(meanwhile, before);
            circuit.or(origin, continues)
        };
        let before = self.remember(circuit, Formula::Since(meanwhile, origin), now);
        now(circuit, before)
    }

    /// Unless `is_relied_on`, the result may also be true where `meanwhile` holds for ever. That does no harm under a
    /// negation, and saves a fairness condition.
    pub fn until(&mut self, circuit: &mut Circuit, meanwhile: Lit, goal: Lit, is_relied_on: bool) -> Lit {
        if goal.is_constant() {
            return goal;
        }
        let latch = self.define(circuit, Formula::Until(meanwhile, goal), |circuit, latch| {
            let continues = circuit.and(meanwhile, latch.next);
            let holds = circuit.or(goal, continues);
            circuit.iff(latch.current, holds)
        });
        if let Some(definition) = self.definitions.get_mut(&latch.current) {
            definition.awaited = Some((goal, meanwhile == Lit::TRUE));
            definition.must_end |= is_relied_on;
        }
        latch.current
    }

    /// A latch that starts false, and then takes the value that `update` makes of its own.
    fn remember(&mut self, circuit: &mut Circuit, formula: Formula, update: impl Fn(&mut Circuit, Lit) -> Lit) -> Lit {
        let first = self.first;
        let latch = self.define(circuit, formula, |circuit, latch| {
            let updated = update(circuit, latch.current);
            let parts = [circuit.implies(first, !latch.current), circuit.iff(latch.next, updated)];
            circuit.all(parts)
        });
        latch.current
    }

    fn define(&mut self, circuit: &mut Circuit, formula: Formula, rule: impl Fn(&mut Circuit, Latch) -> Lit) -> Latch {
        let current = *self.known.entry(formula).or_insert_with(|| circuit.input());
        let definition = self.definitions.entry(current).or_insert_with(|| {
            let next = circuit.input();
            Definition { next, rule: rule(circuit, Latch { current, next }), awaited: None, must_end: false }
        });
        Latch { current, next: definition.next }
    }

    pub(super) fn into_machine(mut self, circuit: &mut Circuit) -> Machine {
        let mut always = std::mem::take(&mut self.always);
        let initial = self.conjuncts(circuit, self.initial.clone(), &mut always);
        let mut lasting = Vec::new();
        while !always.is_empty() {
            let roots = std::mem::take(&mut always);
            lasting.extend(self.conjuncts(circuit, roots, &mut always));
        }
        let (rules, fairness) = self.take_definitions(circuit, &[&initial[..], &lasting].concat());
        let nodes = circuit.cone([&initial[..], &lasting, &rules, &fairness].concat(), |_| false);
        let reads = self.classify(circuit, &nodes);
        let of = |lit: &Lit| reads[&lit.variable()];

        let (timeless, initial): (Vec<Lit>, Vec<Lit>) = initial.iter().partition(|lit| of(lit) == Reads::Constants);
        let initial = circuit.all(initial);
        let initial = circuit.implies(self.first, initial);
        self.latches.retain(|latch| [latch.current, latch.next].iter().any(|lit| reads.contains_key(&lit.variable())));

        // Without these, lemmas would have to say which next states break the declarations.
        let of_states: Vec<Lit> = lasting.iter().copied().filter(|lit| of(lit) == Reads::State).collect();
        // One lemma about a whole condition does the work of many about its inputs.
        let operands =
            self.known.keys().flat_map(|formula| formula.operands()).filter(|lit| reads.contains_key(&lit.variable()));
        let conditions = circuit.cone(fairness.iter().copied().chain(operands), |node| of(&node) != Reads::Step);
        let is_signal = |node: &Lit| of(node) == Reads::State && !circuit.operands(*node).is_empty();
        let signals: Vec<Lit> = conditions.into_iter().filter(is_signal).collect();
        let next_of: FxHashMap<Lit, Lit> = self.latches.iter().map(|latch| (latch.current, latch.next)).collect();
        let shifted =
            circuit.all_substituted(&[&signals[..], &of_states].concat(), |input| next_of.get(&input).copied());
        let (next_signals, of_next_states) = shifted.split_at(signals.len());

        let mut latches: Vec<Latch> =
            signals.iter().zip(next_signals).map(|(&current, &next)| Latch { current, next }).collect();
        latches.append(&mut self.latches);
        let step = circuit.all([&[initial][..], &timeless, &lasting, &rules, of_next_states].concat());
        Machine { first: self.first, latches, step, fairness }
    }

    /// The conjuncts of `roots`. One that says `always p` is left out, and `p` is added to `always`.
    fn conjuncts(&self, circuit: &Circuit, mut roots: Vec<Lit>, always: &mut Vec<Lit>) -> Vec<Lit> {
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        while let Some(lit) = roots.pop() {
            if !seen.insert(lit) {
                continue;
            }
            match self.definitions.get(&!lit).and_then(|definition| definition.awaited) {
                Some((goal, true)) => always.push(!goal),
                _ if !lit.is_negated() && !circuit.operands(lit).is_empty() => roots.extend(circuit.operands(lit)),
                _ => found.push(lit),
            }
        }
        found
    }

    /// Makes latches of the temporal formulas that `roots` depend on. Returns their rules and fairness conditions.
    fn take_definitions(&mut self, circuit: &mut Circuit, roots: &[Lit]) -> (Vec<Lit>, Vec<Lit>) {
        let owners: FxHashMap<Lit, Lit> = self
            .definitions
            .iter()
            .flat_map(|(&current, definition)| [(current, current), (definition.next, current)])
            .collect();
        let mut rules = Vec::new();
        let mut fairness = Vec::new();
        let mut pending = roots.to_vec();
        while !pending.is_empty() {
            for node in circuit.cone(std::mem::take(&mut pending), |_| false) {
                let Some((current, definition)) =
                    owners.get(&node).and_then(|owner| self.definitions.remove_entry(owner))
                else {
                    continue;
                };
                self.add_latch(current, definition.next);
                rules.push(definition.rule);
                pending.push(definition.rule);
                let awaited = definition.awaited.filter(|_| definition.must_end);
                fairness.extend(awaited.map(|(goal, _)| circuit.implies(current, goal)));
            }
        }
        (rules, fairness)
    }

    /// `nodes` are in rising order, with all their operands. The result is indexed by variable.
    fn classify(&self, circuit: &Circuit, nodes: &[Lit]) -> FxHashMap<usize, Reads> {
        let of_latch = |latch: &Latch| if latch.current == latch.next { Reads::Constants } else { Reads::State };
        let inputs: FxHashMap<Lit, Reads> = self
            .latches
            .iter()
            .map(|latch| (latch.current, of_latch(latch)))
            .chain([(Lit::TRUE, Reads::Constants)])
            .collect();
        let mut reads = FxHashMap::default();
        for node in nodes {
            let most = circuit.operands(*node).iter().map(|operand| reads[&operand.variable()]).max();
            reads.insert(node.variable(), most.or(inputs.get(node).copied()).unwrap_or(Reads::Step));
        }
        reads
    }
}

impl Latch {
    /// The same latch with both values negated, if `negated`.
    pub fn negated_if(self, negated: bool) -> Self {
        Self { current: self.current.negated_if(negated), next: self.next.negated_if(negated) }
    }
}
