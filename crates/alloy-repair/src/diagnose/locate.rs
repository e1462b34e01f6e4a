//! Ranks expressions by how far a single edit of each goes towards a repair
//! (mutation-based localisation: Papadakis and Le Traon, "Metallaxis-FL", 2015).

use smallscope_alloy::model::MarkId;
use smallscope_alloy::{Halt, Model};
use smallscope_core::{Span, order_by};

use super::with_implicit_marks;
use crate::cost::{Cost, Prices, TOKEN, of_place};
use crate::edits::{Operator, Positions, replacements};
use crate::oracle::{Focus, Latitude};
use crate::pool::LANES;
use crate::problem::{Counters, Problem, all_marks};
use crate::search::{Candidates, Jury, likely_slips};
use crate::splice::Step;
use crate::terms::Term;
use crate::{Change, Options, Setting, Strategy, declarations};

/// The most that an expression scores if no edit of it is a repair.
const PARTIAL_SCORE: f64 = 0.8;
/// A repair's score loses a hundredth for each token of its cost, up to this cost.
const DEAREST: Cost = 15 * TOKEN;
/// How many steps the examination of one expression's edits may take.
const MOST_EXAMINED: usize = 36;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suspect {
    pub span: Span,
    pub paragraph: String,
    /// From 0 to 1.
    pub score: f64,
    /// The most helpful kind of edit here.
    pub operator: Operator,
    /// Whether that edit alone makes every command that depends on the paragraph pass.
    pub is_sufficient: bool,
}

/// The failing commands, and the suspects, the likeliest first. If the model has marks, only they are suspected.
pub fn locate(model: &Model, options: &Options, setting: &Setting<'_>) -> Result<(Vec<usize>, Vec<Suspect>), Halt> {
    let counters = Counters::default();
    let mut given = Problem::new(model, options, setting, &counters)?;
    let failing = given.failing_commands()?;
    let marked = if declarations::written_marks(model).is_empty() {
        with_implicit_marks(model, &model.modules, &failing, &options.oracle)
    } else {
        model.clone()
    };
    let problem = given.with_marks_of(&marked)?;
    let mut suspects = Vec::new();
    let mut has_specified = false;
    for mark in all_marks(&marked) {
        let reaching: Vec<usize> = problem.commands_reaching(mark).collect();
        let own: Vec<usize> = failing.iter().copied().filter(|command| reaching.contains(command)).collect();
        if !own.is_empty() {
            let mut ranking = Ranking::new(&problem, mark, &reaching, &own)?;
            let share = own.len() as f64 / failing.len() as f64;
            suspects.extend(
                ranking.suspects()?.into_iter().map(|suspect| Suspect { score: suspect.score * share, ..suspect }),
            );
            has_specified |= ranking.focus.latitude() == Latitude::Specified;
        }
    }
    if !failing.is_empty() && (!has_specified || options.oracle.is_empty()) {
        let mut jury = Jury::new(&problem, &problem.commands(false), &failing);
        for patch in declarations::changes(&problem, &failing) {
            let Some(mut patch) = jury.try_declaration(patch)? else { continue };
            let Change { span, paragraph, .. } = patch.changes.remove(0);
            let operator = Operator::ChangeDeclaration;
            suspects.push(Suspect { span, paragraph, score: score_of(patch.cost), operator, is_sufficient: true });
        }
    }
    // Scores are positive, so their bits are in their order.
    order_by(&mut suspects, |suspect| (std::cmp::Reverse(suspect.score.to_bits()), suspect.span.range().len()));
    let mut seen = rustc_hash::FxHashSet::default();
    suspects.retain(|suspect| seen.insert(suspect.span));
    Ok((failing, suspects))
}

/// How many lanes refute a candidate, or `None` if the pool cannot tell.
fn failing_lanes(focus: &mut Focus<'_>, candidate: Term) -> Option<u32> {
    focus.judges.iter_mut().map(|judge| Some(judge.refuting_lanes(None, &focus.terms, candidate)?.count())).sum()
}

fn score_of(cost: Cost) -> f64 {
    1.0 - f64::from(cost.min(DEAREST)) / f64::from(100 * TOKEN)
}

struct Ranking<'a> {
    focus: Focus<'a>,
    jury: Jury<'a>,
    /// The failing commands that depend on the mark.
    failing: &'a [usize],
}

impl<'a> Ranking<'a> {
    fn new(problem: &'a Problem<'a>, mark: MarkId, commands: &[usize], failing: &'a [usize]) -> Result<Self, Halt> {
        let mut focus = Focus::new(problem, problem.given, mark, &[])?;
        focus.seed(LANES * 3 / 4)?;
        // The faulty expression's own counterexamples matter most, however rare they are.
        for _ in 0..LANES / 8 {
            focus.judge(focus.original)?;
        }
        Ok(Self { focus, jury: Jury::new(problem, commands, failing), failing })
    }

    fn suspects(&mut self) -> Result<Vec<Suspect>, Halt> {
        let focus = &mut self.focus;
        let given = focus.problem.given;
        let paragraph = &given[focus.mark].paragraph;
        let positions = Positions::new(&mut focus.terms, focus.original, &focus.leaves.outer);
        let slips = likely_slips(focus, &positions);
        let prices = Prices::new(&mut focus.terms, focus.original, &focus.leaves.outer, &slips);
        let mut suspects = Vec::new();
        for (at, position) in positions.iter().enumerate() {
            let Focus { terms, leaves, .. } = &mut self.focus;
            let checkpoint = terms.checkpoint();
            let span = given[terms.lower(position.term)].span;
            let mut mutants: Vec<(Operator, Term)> =
                slips.iter().filter(|slip| slip.at == at).map(|slip| (slip.operator, slip.candidate)).collect();
            for (operator, replacement) in replacements(terms, leaves, Strategy::Best, &positions, at) {
                mutants
                    .extend(positions.edited(terms, at, replacement, Strategy::Best).map(|mutant| (operator, mutant)));
            }
            let repair = self.cheapest_repair(&mutants, &prices)?;
            let best = if repair.is_some() { repair } else { self.most_helpful(&mutants, &prices)? };
            let is_sufficient = repair.is_some();
            suspects.extend(best.map(|(score, operator)| Suspect {
                span,
                paragraph: paragraph.clone(),
                score,
                operator,
                is_sufficient,
            }));
            self.focus.terms.rollback(checkpoint);
        }
        Ok(suspects)
    }

    fn cheapest_repair(
        &mut self,
        mutants: &[(Operator, Term)],
        prices: &Prices,
    ) -> Result<Option<(f64, Operator)>, Halt> {
        let focus = &mut self.focus;
        let mut candidates = Candidates::new(focus, prices.clone(), Vec::new());
        candidates.surcharge = of_place(focus.problem.given, focus.mark);
        let is_specified = focus.latitude() == Latitude::Specified;
        // Without an oracle, what is dear is an accident.
        candidates.ceiling = if is_specified { Cost::MAX } else { DEAREST / 3 };
        for &(operator, mutant) in mutants {
            focus.count()?;
            candidates.offer(focus, mutant, &[operator]);
        }
        for _ in 0..MOST_EXAMINED {
            if candidates.cheapest(focus, Cost::MAX)?.is_none() {
                break;
            }
            let Some(found) = candidates.examine(focus, self.failing)? else { continue };
            let steps = [Step { mark: focus.mark, operators: found.operators.clone() }];
            if self.jury.try_marks(&found, &steps, is_specified)?.is_some() {
                return Ok(Some((score_of(found.cost), found.operators[0])));
            }
        }
        Ok(None)
    }

    /// The edit that mends the most failing instances for its cost, though not all.
    fn most_helpful(&mut self, mutants: &[(Operator, Term)], prices: &Prices) -> Result<Option<(f64, Operator)>, Halt> {
        let focus = &mut self.focus;
        let before = failing_lanes(focus, focus.original).unwrap_or(0);
        let mut best: Option<(f64, Operator)> = None;
        for &(operator, mutant) in mutants {
            let Some(after) = failing_lanes(focus, mutant).filter(|after| (1..before).contains(after)) else {
                continue;
            };
            let cost = prices.of(focus, mutant, &[operator]).with_loss(focus, mutant)?.least();
            let score = PARTIAL_SCORE * score_of(cost) * (1.0 - f64::from(after) / f64::from(before));
            if best.is_none_or(|best| score > best.0) {
                best = Some((score, operator));
            }
        }
        Ok(best)
    }
}
