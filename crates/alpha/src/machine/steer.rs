//! Random derivations of about a given size.
//!
//! In steered code each call has one more argument, its *guide*: the place that made the call, and how many more
//! clauses its derivation should have. A clause that can go on without end, as a typing rule does on an unknown term,
//! is likely while that allowance lasts, and shares it among its recursive premises. A clause that takes a known
//! argument apart ends by itself, so checking a given term or evaluating it uses no allowance.
//!
//! In a bushy tree few variables are in scope, and most of a term is never run. So a derivation may also be *lanky*, as
//! programs are: one long spine, through binders where it can, with small operands that use what it has bound.

use rustc_hash::FxHashSet;

use super::Machine;
use super::code::{FIRST_ARGUMENT, Procedure, Slot};
use super::word::{CONSTANT, PAIR, STRUCTURE, VARIABLE, Word};
use crate::program::{Clause, ClauseId, Goal, Local, Symbol, Term};

/// A derivation may overdraw its allowance by this many levels, since not every goal has a fact.
const OVERDRAFT: i32 = 3;
const MOST_ALLOWANCE: i32 = 200;
const ALLOWANCE_BITS: u32 = 8;
/// The allowance of a premise beside the spine of a lanky derivation.
const LARGEST_OPERAND: i32 = 5;
const SITES: usize = 1 << 20;
/// In percent, how likely a clause that grows is, by the allowance.
const GROWTH: [u32; 5] = [3, 35, 60, 80, 92];
/// Each try weighs each clause by one of these, so that it uses a few clauses often and others hardly at all.
/// See Groce and others, "Swarm testing", ISSTA 2012.
const WEIGHTS: [u32; 8] = [1, 1, 8, 16, 16, 16, 32, 64];

/// An argument, and the way to a part of it through pairs.
#[derive(Clone)]
struct Place {
    slot: usize,
    path: Vec<u8>,
}

/// What steering knows of a clause.
#[derive(Clone)]
pub(super) struct Rule {
    pub clause: ClauseId,
    /// Its premises that can lead back to its own predicate.
    pub branches: u32,
    /// The places in which all those premises have something smaller than the head has.
    inputs: Vec<Place>,
    /// Whether its predicate is a plain loop, such as the closure of a step.
    is_loop: bool,
    /// Whether it draws on what is there already, as the rule for a variable does, and makes up nothing.
    is_lookup: bool,
    /// Which of its recursive premises is the chief one, and whether that is under a binder.
    pub chief: u32,
    binds: bool,
}

/// What a premise gets of its clause's allowance.
#[derive(Clone, Copy, Debug)]
pub(super) enum Share {
    Whole,
    /// It is one of `count` recursive premises. The chief one is the last under a binder, or else the last.
    OneOf {
        count: u16,
        is_chief: bool,
    },
    /// It is a side condition of a recursive predicate.
    Aside,
}

fn size(term: &Term) -> usize {
    let mut size = 0;
    term.visit(&mut |_| size += 1);
    size
}

fn part<'t>(term: &'t Term, path: &[u8]) -> Option<&'t Term> {
    match (term, path) {
        (_, []) => Some(term),
        (Term::Apply(Symbol::PAIR, parts), [side, rest @ ..]) => part(&parts[usize::from(*side) - 1], rest),
        _ => None,
    }
}

impl Rule {
    /// `recursive` has the arguments of each recursive premise, unless it calls another predicate.
    /// `looked_up` are the variables that only its other premises give values, if it has such premises.
    /// `bound` is the last recursive premise that is under a binder.
    pub fn new(
        clause: ClauseId,
        head: &[&Term],
        recursive: &[Option<Vec<&Term>>],
        looked_up: Option<&[Local]>,
        bound: Option<usize>,
    ) -> Self {
        let mut inputs = Vec::new();
        let mut is_lookup = looked_up.is_some() && recursive.is_empty();
        let mut pending: Vec<_> = head.iter().enumerate().map(|(at, term)| (at, Vec::new(), *term)).collect();
        while let Some((at, path, pattern)) = pending.pop() {
            if let Term::Apply(Symbol::PAIR, parts) = pattern {
                pending.extend((1..).zip(parts).map(|(side, part)| (at, [&path[..], &[side]].concat(), part)));
                continue;
            }
            let whole = size(pattern);
            let is_smaller = |arguments: &Vec<&Term>| part(arguments[at], &path).is_some_and(|term| size(term) < whole);
            if whole > 1 && recursive.iter().flatten().all(is_smaller) {
                let is_looked_up = |arguments: &Option<Vec<&Term>>| {
                    let term = arguments.as_ref().and_then(|arguments| part(arguments[at], &path));
                    matches!((term, looked_up), (Some(Term::Local(local)), Some(locals)) if locals.contains(local))
                };
                is_lookup |= looked_up.is_some() && recursive.iter().all(is_looked_up);
                inputs.push(Place { slot: FIRST_ARGUMENT as usize + at, path });
            }
        }
        Self {
            clause,
            branches: recursive.len() as u32,
            inputs,
            is_loop: false,
            is_lookup,
            chief: bound.unwrap_or(recursive.len().saturating_sub(1)) as u32,
            binds: bound.is_some(),
        }
    }

    /// Given all the rules of one predicate.
    pub fn find_loop(rules: &mut [Self]) {
        let is_loop = rules.iter().all(|rule| rule.branches == 0 || (rule.branches == 1 && rule.inputs.is_empty()));
        rules.iter_mut().for_each(|rule| rule.is_loop = is_loop);
    }
}

/// The calls in a goal whose predicates are among `cycle`.
pub(super) fn recursive_calls<'g>(body: &'g Goal, cycle: &FxHashSet<Symbol>) -> Vec<(Symbol, &'g [Term])> {
    let mut calls = Vec::new();
    body.visit(&mut |goal| match goal {
        Goal::Call(symbol, terms, _) if cycle.contains(symbol) => calls.push((*symbol, &terms[..])),
        _ => {}
    });
    calls
}

/// The last of a clause's recursive premises that has a name of the clause in its arguments.
pub(super) fn last_under_binder(clause: &Clause, calls: &[(Symbol, &[Term])]) -> Option<usize> {
    calls.iter().rposition(|(_, terms)| {
        let mut has_name = false;
        terms.iter().for_each(|term| term.each_local(&mut |local| has_name |= clause.scope.is_name(local)));
        has_name
    })
}

/// The variables that a clause first has in a call of a predicate outside `cycle`. Absent if it has no such call.
pub(super) fn looked_up(clause: &Clause, cycle: &FxHashSet<Symbol>) -> Option<Vec<Local>> {
    let mut seen = FxHashSet::default();
    let mut locals: Option<Vec<Local>> = None;
    clause.head.iter().for_each(|term| term.each_local(&mut |local| _ = seen.insert(local)));
    clause.body.visit(&mut |goal| {
        let mut new = Vec::new();
        goal.terms()
            .iter()
            .for_each(|term| term.each_local(&mut |local| new.extend(seen.insert(local).then_some(local))));
        if matches!(goal, Goal::Call(symbol, ..) if !cycle.contains(symbol)) {
            locals.get_or_insert_default().extend(new);
        }
    });
    locals
}

fn guide(site: usize, allowance: i32) -> Word {
    Word::new(
        CONSTANT,
        (site % SITES) << ALLOWANCE_BITS | (allowance.clamp(-OVERDRAFT, MOST_ALLOWANCE) + OVERDRAFT) as usize,
    )
}

fn allowance(guide: Word) -> i32 {
    (guide.payload() % (1 << ALLOWANCE_BITS)) as i32 - OVERDRAFT
}

impl Machine<'_> {
    fn is_known(&self, place: &Place, frame: usize) -> bool {
        let mut term = self.store.base(self.store.heap[frame + place.slot]);
        for &side in &place.path {
            if term.tag() != STRUCTURE || self.store.heap[term.payload()] != PAIR {
                return false;
            }
            term = self.store.base(self.store.at(term.payload() + usize::from(side)));
        }
        term.tag() != VARIABLE
    }

    fn grows(&self, rule: &Rule, frame: usize) -> bool {
        rule.branches > 0
            && !rule.is_loop
            && !rule.is_lookup
            && !rule.inputs.iter().any(|place| self.is_known(place, frame))
    }

    /// `left` is the allowance of the call.
    fn weight(&self, rule: &Rule, left: i32, frame: usize) -> u32 {
        let mixed = (self.swarm ^ rule.clause.index() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let weight = if self.swarm == 0 { WEIGHTS[3] } else { WEIGHTS[(mixed >> 61) as usize] };
        let factor = match self.is_lanky {
            _ if rule.is_loop && rule.branches > 0 => 8,
            true if rule.is_lookup => 12,
            false if rule.is_lookup => 4,
            true if left > LARGEST_OPERAND && rule.binds => 3,
            // It builds a term and its type alike, and so gives later operands something to take apart.
            true if left <= LARGEST_OPERAND && rule.inputs.len() > 1 && self.grows(rule, frame) => 6,
            _ => 1,
        };
        factor * weight
    }

    /// One of several clauses.
    #[inline(never)]
    pub(super) fn pick_at_random(&mut self, procedure: &Procedure, clauses: u64, frame: usize) -> u32 {
        let rules = &self.code.rules[procedure.rules.clone()];
        let left = allowance(self.store.heap[frame + (FIRST_ARGUMENT + procedure.arity) as usize - 1]);
        let is_large = self.random.u32(..100) < GROWTH[left.clamp(0, GROWTH.len() as i32 - 1) as usize];
        let is_spine = self.is_lanky && left > LARGEST_OPERAND && rules.iter().any(|rule| rule.branches > 1);
        let mut chosen = 0;
        let mut total = 0;
        let mut has_fitting = false;
        let mut rest = clauses;
        while rest != 0 {
            let entry = rest.trailing_zeros();
            rest &= rest - 1;
            // The entry that leads to further clauses has no rule, and stands for as many as there are here.
            let (fits, weight) = rules.get(entry as usize).map_or((true, WEIGHTS[3] * clauses.count_ones()), |rule| {
                let fits = match is_large {
                    _ if is_spine => rule.branches > 1 || rule.is_loop,
                    true => rule.branches > 0 || rule.is_loop || rule.is_lookup,
                    false => !self.grows(rule, frame),
                };
                (fits, self.weight(rule, left, frame))
            });
            if fits && !has_fitting {
                has_fitting = true;
                total = 0;
            }
            if fits == has_fitting {
                total += weight;
                if self.random.u32(..total) < weight {
                    chosen = entry;
                }
            }
        }
        chosen
    }

    /// Begins a clause: notes it, and fills two slots with the allowance of its premises and whether they share it.
    pub(super) fn steer(&mut self, rule: u32, from: Slot, into: Slot, frame: usize) -> bool {
        let given = self.store.heap[frame + from as usize];
        let grows = self.shuffles && self.grows(&self.code.rules[rule as usize], frame);
        if grows && allowance(given) <= -OVERDRAFT {
            return false;
        }
        self.used.extend([(given.payload() >> ALLOWANCE_BITS) as u32, rule]);
        self.store.heap[frame + into as usize] = guide(0, allowance(given) - i32::from(grows));
        self.store.heap[frame + into as usize + 1] = Word(u32::from(grows));
        true
    }

    /// The guide of a call. Without `from`, the call is in no clause.
    pub(super) fn guide_call(&mut self, site: u32, from: Option<Slot>, share: Share, frame: usize) -> Word {
        let Some(from) = from.map(|slot| frame + slot as usize) else { return guide(site as usize, self.allowance) };
        let left = allowance(self.store.heap[from]);
        let given = match share {
            Share::OneOf { count: count @ 2.., is_chief } if left > 0 && self.store.heap[from + 1] != Word(0) => {
                match (self.is_lanky && left > LARGEST_OPERAND, is_chief) {
                    (true, true) => left - 2 * i32::from(count - 1),
                    (true, false) => self.random.i32(1..=LARGEST_OPERAND),
                    (false, _) => self.random.i32(0..=2 * left / i32::from(count)),
                }
            }
            Share::Aside if self.shuffles => self.random.i32(0..=left.max(2)),
            _ => left,
        };
        guide(site as usize, given)
    }

    /// The clauses of the longest derivation since this was last asked: each is a call's place, and a rule's number.
    pub fn take_path(&mut self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let path = std::mem::take(&mut self.path);
        (0..path.len() / 2).map(move |step| (path[2 * step], path[2 * step + 1]))
    }
}
