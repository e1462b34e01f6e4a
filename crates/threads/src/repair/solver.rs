//! The cheapest arrangement that escapes every lesson so far, found with a SAT solver.
//!
//! Only blocks that some lesson speaks of get variables. That orders are transitive and sections contiguous is said
//! only of the triples of statements that some model has got wrong.

use std::collections::BTreeMap;

use smallscope_core::{Budget, Stop};
use smallscope_sat::{Backend, Lit, Solver};

use super::blocks::{Block, Blocks};
use super::lesson::{Fact, Lesson};
use crate::arrangement::{Arrangement, Layout};
use crate::syntax::ast::StatementId;

/// Counts above this are not told apart.
pub(super) const MOST_COUNTED: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    Sections,
    Moves,
    /// Statements inside new sections.
    Size,
    SectionsAndMoves,
}

const MEASURES: [Measure; 4] = [Measure::Sections, Measure::Moves, Measure::Size, Measure::SectionsAndMoves];

/// An order of preference, and how far the lessons have pushed up the least cost in it.
pub(super) struct Goal {
    pub measures: &'static [Measure],
    pub keeps_learnt_orders: bool,
    pub floor: Vec<usize>,
}

impl Goal {
    pub fn new(measures: &'static [Measure], keeps_learnt_orders: bool) -> Self {
        Self { measures, keeps_learnt_orders, floor: vec![0; measures.len()] }
    }
}

/// The variables of one block. The matrices are by position in the text.
struct Variables {
    before: Vec<Vec<Lit>>,
    /// On the diagonal: whether the statement is in a section at all.
    together: Vec<Vec<Lit>>,
}

pub(super) struct Proposer<'p> {
    blocks: &'p Blocks,
    /// Orders that passing runs rely on, each a [`Fact::Before`].
    learnt_orders: &'p [Fact],
    solver: Box<dyn Solver>,
    truth: Lit,
    variables: BTreeMap<StatementId, Variables>,
    /// Per measure, what it counts with what weight, and literals that are true when the count is above 0, 1, 2 and so on.
    counted: [Vec<(Lit, usize)>; 4],
    counters: [Option<Vec<Lit>>; 4],
    /// Per measure, assuming this makes it 0.
    nothing: [Lit; 4],
    /// Assuming these keeps the learnt orders, and keeps assertions in place.
    keeps_orders: Lit,
    keeps_assertions: Lit,
}

impl<'p> Proposer<'p> {
    pub fn new(blocks: &'p Blocks, learnt_orders: &'p [Fact]) -> Self {
        let mut solver = Backend::default().solver();
        let [truth, keeps_orders, keeps_assertions] = [(); 3].map(|()| solver.new_variable());
        let nothing = MEASURES.map(|_| solver.new_variable());
        solver.add_clause(&[truth]);
        let variables = Default::default();
        let counted = Default::default();
        let counters = Default::default();
        Self {
            blocks,
            learnt_orders,
            solver,
            truth,
            variables,
            counted,
            counters,
            nothing,
            keeps_orders,
            keeps_assertions,
        }
    }

    pub fn add(&mut self, lesson: &Lesson) {
        lesson.escapes.iter().for_each(|(fact, _)| self.open(fact.block()));
        let literal = |&(fact, value): &(Fact, bool)| if value { self.literal(fact) } else { !self.literal(fact) };
        let clause: Vec<Lit> = lesson.escapes.iter().map(literal).collect();
        self.solver.add_clause(&clause);
    }

    /// Raises the goal's floor to the cost of the arrangement returned.
    pub fn cheapest(&mut self, goal: &mut Goal, budget: &Budget) -> Result<Option<Arrangement>, Stop> {
        let mut assumed = vec![if goal.keeps_learnt_orders { self.keeps_orders } else { !self.keeps_orders }];
        let limits = goal.measures.iter().zip(&goal.floor).map(|(&measure, &most)| self.at_most(measure, most));
        let at_floor: Vec<Lit> = assumed.iter().copied().chain(limits).collect();
        if self.solve(&at_floor, budget)? {
            return self.plainest(at_floor, budget).map(Some);
        }
        if !self.solve(&assumed, budget)? {
            return Ok(None);
        }
        for (tier, &measure) in goal.measures.iter().enumerate() {
            assumed.push(self.at_most(measure, goal.floor[tier]));
            while !self.solve(&assumed, budget)? {
                goal.floor[tier] += 1;
                goal.floor[tier + 1..].fill(0);
                assumed[tier + 1] = self.at_most(measure, goal.floor[tier]);
            }
        }
        self.plainest(assumed, budget).map(Some)
    }

    /// Of the arrangements that the assumptions allow, one that leaves assertions be if it can, and moves nothing
    /// further than it must.
    fn plainest(&mut self, mut assumed: Vec<Lit>, budget: &Budget) -> Result<Arrangement, Stop> {
        let mut best = self.arrangement();
        assumed.push(self.keeps_assertions);
        if self.solve(&assumed, budget)? {
            best = self.arrangement();
        } else {
            assumed.pop();
        }
        let pairs = self.variables.iter().flat_map(|(&id, variables)| {
            let count = variables.before.len();
            (0..count).flat_map(move |early| (early + 1..count).map(move |late| Fact::Before(id, early, late)))
        });
        let (kept, mut swapped): (Vec<Fact>, Vec<Fact>) = pairs.partition(|fact| fact.holds_in(&best));
        assumed.extend(kept.into_iter().map(|fact| self.literal(fact)).filter(|&literal| literal != self.truth));
        while let Some(fact) = swapped.pop() {
            assumed.push(self.literal(fact));
            if fact.holds_in(&best) {
                continue;
            } else if self.solve(&assumed, budget)? {
                best = self.arrangement();
            } else {
                assumed.pop();
            }
        }
        Ok(best)
    }

    fn literal(&self, fact: Fact) -> Lit {
        let variables = &self.variables[&fact.block()];
        match fact {
            Fact::Before(_, early, late) => variables.before[early][late],
            Fact::Together(_, one, other) => variables.together[one][other],
            Fact::Inside(_, statement) => variables.together[statement][statement],
        }
    }

    /// A new variable that the solver leans to making true.
    fn likely(&mut self) -> Lit {
        let literal = !self.solver.new_variable();
        self.solver.prefer(literal);
        literal
    }

    fn open(&mut self, id: StatementId) {
        if self.variables.contains_key(&id) {
            return;
        }
        let block: &Block = &self.blocks.editable[&id];
        let count = block.len();
        let mut before = vec![vec![!self.truth; count]; count];
        let mut together = vec![vec![!self.truth; count]; count];
        let mut moved = Vec::new();
        for late in 0..count {
            moved.push(!self.likely());
            together[late][late] = if block.fits_section[late] { !self.likely() } else { !self.truth };
            for early in 0..late {
                before[early][late] = if block.can_swap(early, late) { self.likely() } else { self.truth };
                before[late][early] = !before[early][late];
                let joint =
                    if block.fits_section[early] && block.fits_section[late] { !self.likely() } else { !self.truth };
                together[early][late] = joint;
                together[late][early] = joint;
                self.solver.add_clause(&[before[early][late], moved[early], moved[late]]);
                [early, late]
                    .into_iter()
                    .for_each(|member| self.solver.add_clause(&[!joint, together[member][member]]));
                if block.only_asserts[early] || block.only_asserts[late] {
                    self.solver.add_clause(&[!self.keeps_assertions, before[early][late]]);
                }
            }
            // A section is counted at the member that comes first in the text.
            let leads = !self.likely();
            self.solver.add_clause(&[&together[late][..late], &[!together[late][late], leads]].concat());
            let section = (leads, 1);
            let movement = (moved[late], 1);
            let counted =
                [&[section][..], &[movement], &[(together[late][late], block.sizes[late])], &[section, movement]];
            for (index, terms) in counted.into_iter().enumerate() {
                terms.iter().for_each(|&(literal, _)| self.solver.add_clause(&[!self.nothing[index], !literal]));
                self.counted[index].extend(terms);
            }
        }
        for &order in self.learnt_orders {
            if let Fact::Before(block, early, late) = order
                && block == id
            {
                self.solver.add_clause(&[!self.keeps_orders, before[early][late], together[early][late]]);
            }
        }
        self.variables.insert(id, Variables { before, together });
        self.counters = Default::default();
    }

    fn at_most(&mut self, measure: Measure, most: usize) -> Lit {
        let index = MEASURES.iter().position(|&other| other == measure).unwrap_or_default();
        if most == 0 {
            // Most searches never allow a section, and need not pay for counting them.
            return self.nothing[index];
        }
        let above = self.counters[index].take().unwrap_or_else(|| self.count(&self.counted[index].clone()));
        let literal = above.get(most).map_or(self.truth, |&above| !above);
        self.counters[index] = Some(above);
        literal
    }

    /// A totalizer (Bailleux and Boufkhad, 2003): output `n` is true if the true inputs weigh more than `n`.
    fn count(&mut self, inputs: &[(Lit, usize)]) -> Vec<Lit> {
        if inputs.len() <= 1 {
            return inputs.iter().flat_map(|&(input, weight)| vec![input; weight.min(MOST_COUNTED)]).collect();
        }
        let (left, right) = inputs.split_at(inputs.len() / 2);
        let left = self.count(left);
        let right = self.count(right);
        let outputs: Vec<Lit> = (0..(left.len() + right.len()).min(MOST_COUNTED)).map(|_| !self.likely()).collect();
        for from_left in 0..=left.len() {
            for from_right in
                usize::from(from_left == 0)..=right.len().min(outputs.len() - from_left.min(outputs.len()))
            {
                let premises = [(&left, from_left), (&right, from_right)]
                    .map(|(side, count)| count.checked_sub(1).map(|at| !side[at]));
                let clause: Vec<Lit> =
                    premises.into_iter().flatten().chain([outputs[from_left + from_right - 1]]).collect();
                self.solver.add_clause(&clause);
            }
        }
        outputs
    }

    fn solve(&mut self, assumed: &[Lit], budget: &Budget) -> Result<bool, Stop> {
        while self.solver.solve(assumed, budget)? {
            budget.poll()?;
            let broken: Vec<Vec<Lit>> = self.variables.values().flat_map(|block| self.broken_rules(block)).collect();
            if broken.is_empty() {
                return Ok(true);
            }
            broken.iter().for_each(|clause| self.solver.add_clause(clause));
        }
        Ok(false)
    }

    /// Every broken rule involves a pair that is swapped or in one section.
    fn broken_rules(&self, Variables { before, together }: &Variables) -> Vec<Vec<Lit>> {
        let count = before.len();
        let holds = |literal: Lit| self.solver.value(literal);
        let mut broken = Vec::new();
        for (a, c) in (0..count).flat_map(|a| (0..count).map(move |c| (a, c))) {
            if a == c || !((a > c && holds(before[a][c])) || holds(together[a][c])) {
                continue;
            }
            for b in (0..count).filter(|&b| b != a && b != c) {
                let rules = [
                    &[!before[a][c], !before[c][b], !before[b][a]][..],
                    &[!together[a][c], !together[c][b], together[a][b]],
                    &[!together[a][c], !before[a][b], !before[b][c], together[a][b]],
                ];
                broken.extend(rules.into_iter().filter(|rule| !rule.iter().copied().any(holds)).map(<[Lit]>::to_vec));
            }
        }
        broken
    }

    /// Of the last model.
    fn arrangement(&self) -> Arrangement {
        let holds = |literal: Lit| self.solver.value(literal);
        let layouts = self.variables.iter().map(|(&id, Variables { before, together })| {
            let mut order: Vec<usize> = (0..before.len()).collect();
            order.sort_by_cached_key(|&late| before.iter().filter(|row| holds(row[late])).count());
            let mut sections = Vec::new();
            let mut start = 0;
            for run in order.chunk_by(|&one, &other| holds(together[one][other])) {
                sections.extend(holds(together[run[0]][run[0]]).then_some(start..start + run.len()));
                start += run.len();
            }
            (id, Layout { order, sections })
        });
        layouts.filter(|(_, layout)| !layout.sections.is_empty() || !layout.order.is_sorted()).collect()
    }
}
