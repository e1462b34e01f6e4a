//! The candidates for one mark that the pool does not refute, waiting for the solver, the cheapest first.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use smallscope_alloy::model::Op;
use smallscope_alloy::{Halt, Model};

use super::effort::{self, MOST_DELAYS_OWED, MOST_WAITING, TIDYING};
use crate::cost::{Cost, DELAY, Price, Prices, UNPROMISING};
use crate::edits::{Operator, Positions, replacements};
use crate::oracle::{Focus, Latitude};
use crate::terms::{Digest, Saved, Term};
use crate::{Kind, Strategy, review, tidy};

struct Waiting {
    term: Saved,
    operators: Vec<Operator>,
    price: Price,
    stage: Stage,
}

/// What is known of a candidate. Each step is dearer than the last.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// What its text costs.
    Offered,
    /// And the behaviour that it loses.
    Estimated,
    /// Its cost.
    Priced,
    /// The judges pass it, and the better ways to write it are among the candidates. A `run` may have put it off.
    Judged { cost: Cost, delays: u32 },
}

/// A candidate that passes as far as its mark's focus can tell.
pub(crate) struct Found {
    /// With the candidate installed.
    pub model: Model,
    pub operators: Vec<Operator>,
    pub cost: Cost,
    /// It mends what the text itself shows to be amiss.
    pub is_oversight: bool,
    /// Why it is no repair all the same.
    pub objection: Option<String>,
}

pub(crate) struct Candidates {
    pub prices: Prices,
    /// For any change of this mark.
    pub surcharge: Cost,
    /// The parts of the given expression that keep a failing `run` from having an instance, if any are known to.
    culprits: Vec<Digest>,
    /// No candidate that costs this much is wanted any more.
    pub ceiling: Cost,
    best: Option<Cost>,
    /// By cost, and then in the order in which they came.
    waiting: BTreeMap<(Cost, usize), Waiting>,
    met: FxHashSet<Digest>,
    /// Those that have been taken as repairs.
    taken: Vec<Saved>,
    last_found: Option<Saved>,
}

impl Candidates {
    pub fn new(focus: &Focus<'_>, prices: Prices, culprits: Vec<Digest>) -> Self {
        Self {
            prices,
            surcharge: 0,
            culprits,
            ceiling: Cost::MAX,
            best: None,
            waiting: BTreeMap::new(),
            met: [focus.terms[focus.original].digest].into_iter().collect(),
            taken: Vec::new(),
            last_found: None,
        }
    }

    pub fn offer(&mut self, focus: &mut Focus<'_>, term: Term, operators: &[Operator]) {
        let may_be_tidied = if focus.latitude() == Latitude::Specified { TIDYING } else { 0 };
        self.offer_below(focus, term, operators, self.ceiling.saturating_add(may_be_tidied));
    }

    fn offer_below(&mut self, focus: &mut Focus<'_>, term: Term, operators: &[Operator], limit: Cost) {
        if self.met.contains(&focus.terms[term].digest) || focus.refutes(term) {
            return;
        }
        focus.charge(5000);
        let is_kept = |culprit: &Digest| focus.terms.any(term, &|node| node.digest == *culprit);
        let only_adds = operators.iter().all(|operator| operator.adds_conjunct());
        let keeps_culprits = self.culprits.iter().all(is_kept) && operators != [Operator::ReplaceConnective];
        let is_unpromising = !self.culprits.is_empty() && (only_adds || keeps_culprits);
        let surcharge = self.surcharge + if is_unpromising { UNPROMISING } else { 0 };
        let mut price = self.prices.of(focus, term, operators);
        price.fixed += surcharge;
        if price.fixed >= limit {
            return;
        }
        self.met.insert(focus.terms[term].digest);
        let waiting =
            Waiting { term: focus.terms.save(term), operators: operators.to_vec(), price, stage: Stage::Offered };
        self.waiting.insert((price.least(), self.met.len()), waiting);
        if self.waiting.len() > MOST_WAITING {
            self.waiting.pop_last();
        }
    }

    pub fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Whether a repair is known, or some candidate is waiting.
    pub fn has_any(&self) -> bool {
        self.ceiling < Cost::MAX || self.is_waiting()
    }

    /// The cost of the next candidate that is worth examining, unless it is more than that of a `rival`.
    pub fn cheapest(&mut self, focus: &mut Focus<'_>, rival: Cost) -> Result<Option<Cost>, Halt> {
        while let Some((key, waiting)) = self.waiting.pop_first() {
            let is_tidiable = !matches!(waiting.stage, Stage::Judged { .. }) && focus.latitude() == Latitude::Specified;
            if key.0 >= self.ceiling.saturating_add(if is_tidiable { TIDYING } else { 0 }) {
                continue;
            }
            if key.0 > rival {
                self.waiting.insert(key, waiting);
                break;
            }
            focus.poll()?;
            let checkpoint = focus.terms.checkpoint();
            let term = focus.terms.restore(&waiting.term);
            let is_refuted = focus.refutes(term);
            let is_ready = !is_refuted && waiting.stage != Stage::Offered;
            if is_ready {
                self.waiting.insert(key, waiting);
            } else if !is_refuted {
                let price = waiting.price.with_loss(focus, term)?;
                self.waiting.insert((price.least(), key.1), Waiting { price, stage: Stage::Estimated, ..waiting });
            }
            focus.terms.rollback(checkpoint);
            if is_ready {
                return Ok(Some(key.0));
            }
        }
        Ok(None)
    }

    /// Takes the cheapest candidate one step further. `failing` are the commands that the given model fails.
    pub fn examine(&mut self, focus: &mut Focus<'_>, failing: &[usize]) -> Result<Option<Found>, Halt> {
        let Some((key, waiting)) = self.waiting.pop_first() else { return Ok(None) };
        let checkpoint = focus.terms.checkpoint();
        let term = focus.terms.restore(&waiting.term);
        let (cost, arrival) = key;
        let mut found = None;
        match waiting.stage {
            Stage::Offered | Stage::Estimated => {
                let wants_more = failing.iter().any(|&command| focus.problem.obligations[command].wants_instance);
                let cost = waiting.price.total(focus.allows_more(term)?.unwrap_or(wants_more), wants_more);
                self.waiting.insert((cost, arrival), Waiting { stage: Stage::Priced, ..waiting });
            }
            Stage::Priced => {
                // A missing guard may make one of the user's redundant, and is what they would add all the same.
                let is_whole = waiting.price.is_oversight;
                if focus.judge(term)?.is_some() && (is_whole || !self.is_superseded(focus, term, &waiting.operators)?) {
                    self.offer_rephrasings(focus, term, &waiting.operators, waiting.price.fixed);
                    self.waiting.insert(key, Waiting { stage: Stage::Judged { cost, delays: 0 }, ..waiting });
                }
            }
            Stage::Judged { cost, delays } => {
                match focus.passes_unjudged(term, &[], Some(effort::polls_for_runs(cost, delays)))? {
                    None => {
                        let stage = Stage::Judged { cost, delays: delays + 1 };
                        self.waiting.insert((self.turn_of(cost, delays + 1), arrival), Waiting { stage, ..waiting });
                    }
                    Some(false) => {}
                    Some(true) => {
                        found = self.confirm(focus, term, &waiting, cost, failing)?;
                        self.last_found = Some(waiting.term);
                    }
                }
            }
        }
        focus.terms.rollback(checkpoint);
        Ok(found)
    }

    /// Where in the queue a candidate stands that has been put off.
    fn turn_of(&self, cost: Cost, delays: u32) -> Cost {
        let is_owed_a_hearing = self.best.is_some_and(|best| cost < best) && delays <= MOST_DELAYS_OWED;
        if is_owed_a_hearing { cost } else { cost + DELAY * delays }
    }

    /// Notes the cost of the best repair. The right one often needs the longest trace, so those that are cheaper and
    /// were put off come first again.
    pub fn compete_with(&mut self, best: Cost) {
        self.best = Some(best);
        let queue = std::mem::take(&mut self.waiting);
        let requeued = |((turn, arrival), waiting): ((Cost, usize), Waiting)| match waiting.stage {
            Stage::Judged { cost, delays } => ((self.turn_of(cost, delays), arrival), waiting),
            _ => ((turn, arrival), waiting),
        };
        self.waiting = queue.into_iter().map(requeued).collect();
    }

    /// Notes that what was last found is a repair, so that nothing else with its meaning is wanted.
    pub fn take_last(&mut self) {
        self.taken.extend(self.last_found.take());
    }

    /// A candidate with a part that is constant or redundant gives way to the one without it.
    fn is_superseded(&mut self, focus: &mut Focus<'_>, term: Term, operators: &[Operator]) -> Result<bool, Halt> {
        for omission in tidy::omissions(&mut focus.terms, term, &focus.leaves.outer) {
            if focus.are_equivalent(omission.with, omission.without)? {
                self.offer(focus, omission.simpler, operators);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Offers the cheaper terms with the same values that are two rephrasings away, or one edit if much is new anyway.
    fn offer_rephrasings(&mut self, focus: &mut Focus<'_>, term: Term, operators: &[Operator], cost: Cost) {
        let mut near = tidy::rephrasings(&mut focus.terms, term, focus.original, &focus.leaves.outer);
        near.retain(|&other| focus.seem_alike(term, other));
        for other in near.clone() {
            near.extend(tidy::rephrasings(&mut focus.terms, other, focus.original, &focus.leaves.outer));
        }
        if Kind::of(operators) != Kind::Edit && focus.latitude() == Latitude::Specified {
            let positions = Positions::new(&mut focus.terms, term, &focus.leaves.outer);
            for at in 0..positions.len() {
                for (_, part) in replacements(&mut focus.terms, &mut focus.leaves, Strategy::Best, &positions, at) {
                    near.extend(positions.edited(&mut focus.terms, at, part, Strategy::Best));
                }
            }
        }
        for other in near {
            if !focus.refutes(other) && focus.seem_alike(term, other) {
                self.offer_below(focus, other, operators, cost);
            }
        }
    }

    fn confirm(
        &mut self,
        focus: &mut Focus<'_>,
        term: Term,
        Waiting { operators, price, .. }: &Waiting,
        cost: Cost,
        failing: &[usize],
    ) -> Result<Option<Found>, Halt> {
        let is_specified = focus.latitude() == Latitude::Specified;
        for taken in self.taken.iter().filter(|_| !is_specified) {
            let taken = focus.terms.restore(taken);
            if focus.are_equivalent(term, taken)? {
                return Ok(None);
            }
        }
        // What the judges cannot decide is left to the check of the repaired text, which must be made anyway.
        if (focus.has_unknown_marks() && !focus.confirms(term)?) || !focus.is_clear_of_overflow(term, operators)? {
            return Ok(None);
        }
        let truth = focus.terms.leaf(Op::And);
        let objection = if is_specified || focus.has_unknown_marks() {
            review::mixed_types(focus, term)
        } else if focus.terms.is_formula(term) && focus.are_equivalent(term, truth)? {
            Some("it always holds, and so says nothing".to_owned())
        } else {
            let habit = if price.is_oversight { None } else { review::implausibility(focus, term, operators)? };
            review::mixed_types(focus, term).or(review::evasion(focus, term, operators, failing)?).or(habit)
        };
        let model = focus.install(term).clone();
        Ok(Some(Found { model, operators: operators.clone(), cost, is_oversight: price.is_oversight, objection }))
    }
}
