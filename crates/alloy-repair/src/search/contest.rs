//! Several searches side by side. Whichever has the cheapest candidate has it examined next.

use smallscope_alloy::Halt;
use smallscope_core::in_parallel;

use super::candidates::Found;
use super::effort::{self, ALTERNATIVES, MARGIN, MOST_REJECTIONS, ROUNDS_IN_LARGER_SCOPE};
use super::jury::Jury;
use super::mark::MarkSearch;
use crate::LargerScope;
use crate::cost::{Cost, FAILS_IN_LARGER_SCOPE};
use crate::oracle::Latitude;
use crate::pool::MOST_IDLE_BYTES;
use crate::splice::{Patch, Step};

/// The best repairs so far, the cheapest first.
#[derive(Default)]
pub(super) struct Shortlist {
    pub patches: Vec<Patch>,
}

impl Shortlist {
    /// What a repair must cost less than to be listed.
    pub fn ceiling(&self) -> Cost {
        // Of those that fail in a larger scope, one is enough.
        let Some(best) = self.patches.first().filter(|best| best.cost < FAILS_IN_LARGER_SCOPE) else {
            return Cost::MAX;
        };
        self.patches.get(ALTERNATIVES - 1).map_or(Cost::MAX, |last| last.cost).min(best.cost + MARGIN + 1)
    }

    /// Adds a repair once it has been tried in a larger scope.
    pub fn admit(&mut self, patch: Patch, jury: &Jury<'_>) -> Result<(), Halt> {
        // The search may be stopped at any point, and a repair in hand is then worth having.
        let tried = jury.in_larger_scope(patch.clone());
        self.add(tried.clone().unwrap_or(patch));
        tried.map(drop)
    }

    fn add(&mut self, patch: Patch) {
        if self.patches.iter().all(|known| known.edits != patch.edits) {
            self.patches.insert(self.patches.partition_point(|known| known.cost <= patch.cost), patch);
            let most = self.patches[0].cost + MARGIN;
            self.patches.retain(|patch| patch.cost <= most);
            self.patches.truncate(ALTERNATIVES);
        }
    }
}

pub(super) struct Contest<'a> {
    pub searches: Vec<MarkSearch<'a>>,
    /// Changes of declarations that are yet to be tried, the cheapest last.
    pub declarations: Vec<Patch>,
    /// How other marks have been changed already.
    pub settled: Vec<Step>,
    pub failing: &'a [usize],
    /// The round in which the first repair came.
    pub first_found: Option<u32>,
}

impl Contest<'_> {
    pub fn is_open(&self) -> bool {
        !self.declarations.is_empty()
            || self.searches.iter().any(|search| search.is_open || search.candidates.is_waiting())
    }

    /// Plays one round, and returns whether the shortlist is good enough to stop at.
    pub fn play(&mut self, round: u32, jury: &mut Jury<'_>, shortlist: &mut Shortlist) -> Result<bool, Halt> {
        self.generate(round, shortlist)?;
        self.examine_cheapest(round, jury, shortlist)?;
        let Some(best) = shortlist.patches.first() else { return Ok(false) };
        let since = *self.first_found.get_or_insert(round);
        Ok(match best.larger_scope {
            Some(LargerScope::Fails(_)) if best.cost >= FAILS_IN_LARGER_SCOPE => {
                round >= since + ROUNDS_IN_LARGER_SCOPE
            }
            _ => effort::is_cheap_enough(best.cost, round),
        })
    }

    fn examine_cheapest(&mut self, round: u32, jury: &mut Jury<'_>, shortlist: &mut Shortlist) -> Result<(), Halt> {
        let dearest = effort::dearest_examined(round);
        let most_rejections = jury.rejections + MOST_REJECTIONS / 4;
        for _ in 0..effort::examinations(round) {
            if jury.rejections >= most_rejections {
                break;
            }
            let ceiling = shortlist.ceiling();
            let declaration =
                self.declarations.last().map(|patch| patch.cost).filter(|&cost| cost < ceiling && cost <= dearest);
            let most = dearest.min(declaration.unwrap_or(Cost::MAX));
            let patch = match (self.cheapest(ceiling, most)?, declaration) {
                (Some(index), _) => self.examine(index, jury)?,
                (None, Some(_)) => {
                    self.declarations.pop().map(|patch| jury.try_declaration(patch)).transpose()?.flatten()
                }
                _ => break,
            };
            if let Some(patch) = patch {
                shortlist.admit(patch, jury)?;
                self.searches.iter_mut().for_each(|search| search.candidates.compete_with(shortlist.patches[0].cost));
            }
        }
        Ok(())
    }

    /// Plays one round at a mark after which others are yet to be changed, and adds what may lead to a repair.
    pub fn play_opening(&mut self, round: u32, most: usize, openings: &mut Vec<Found>) -> Result<(), Halt> {
        self.generate(round, &Shortlist::default())?;
        for _ in 0..effort::examinations(round) {
            let next = self.cheapest(Cost::MAX, effort::dearest_examined(round))?;
            let Some(index) = next.filter(|_| openings.len() < most) else { break };
            let MarkSearch { focus, candidates, .. } = &mut self.searches[index];
            if let Some(found) = candidates.examine(focus, self.failing)?.filter(|found| found.objection.is_none()) {
                candidates.take_last();
                openings.push(found);
            }
        }
        Ok(())
    }

    fn generate(&mut self, round: u32, shortlist: &Shortlist) -> Result<(), Halt> {
        let marks = self.searches.len();
        let Some(workers) = self.searches.first().map(|search| search.focus.problem.workers) else { return Ok(()) };
        let outcomes = in_parallel(workers, &mut self.searches, |search| {
            search.candidates.ceiling = shortlist.ceiling();
            if let Some(LargerScope::Fails(command)) = shortlist.patches.first().and_then(|best| best.larger_scope) {
                search.enlarge(command)?;
            }
            if search.candidates.surcharge < search.candidates.ceiling.min(effort::dearest_examined(round)) {
                search.generate(round, marks)?;
                search.focus.judges.iter_mut().for_each(|judge| judge.pool.shed(MOST_IDLE_BYTES));
            }
            Ok(())
        });
        outcomes.into_iter().collect()
    }

    /// Which search has the cheapest candidate, if one costs at most `most`.
    fn cheapest(&mut self, ceiling: Cost, mut most: Cost) -> Result<Option<usize>, Halt> {
        let mut cheapest = None;
        for (index, search) in self.searches.iter_mut().enumerate().rev() {
            search.candidates.ceiling = ceiling;
            if let Some(cost) = search.candidates.cheapest(&mut search.focus, most)? {
                most = cost;
                cheapest = Some(index);
            }
        }
        Ok(cheapest)
    }

    fn examine(&mut self, index: usize, jury: &mut Jury<'_>) -> Result<Option<Patch>, Halt> {
        let MarkSearch { focus, candidates, .. } = &mut self.searches[index];
        let Some(found) = candidates.examine(focus, self.failing)? else { return Ok(None) };
        let steps = [&self.settled[..], &[Step { mark: focus.mark, operators: found.operators.clone() }]].concat();
        let patch = jury.try_marks(&found, &steps, focus.latitude() == Latitude::Specified)?;
        if patch.is_some() {
            candidates.take_last();
        }
        Ok(patch)
    }
}
