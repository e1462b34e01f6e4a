//! The search for one slip whose correction makes every check pass.
//!
//! Nearly every change fails on a counterexample that is known already. The rest are ranked by their cost and by the
//! sound cases that they would take away. They are then checked from the best on, first briefly and then in full.

use rustc_hash::FxHashSet;
use smallscope_core::{Budget, Edit, OneWorker, Span, Stop, Workers, in_parallel};

use super::{Change, Original, Slip, Standing, lost_query, slips};
use crate::check::Corpus;
use crate::machine::Specimen;
use crate::program::{Clause, ClauseId, Reach, Symbol, Term};
use crate::{Check, Counterexample, Input, Options, Outcome, Program, Reason, Sampling};

/// The tries that gather sound cases for each check, how many are kept, and how many of those a change is tried on.
const TRIES_FOR_CASES: u64 = 2000;
const MOST_CASES: usize = 200;
const CASES_PER_CHANGE: usize = 30;
const MOST_COUNTEREXAMPLES: usize = 24;
const BRIEF_WORK: u64 = 50_000;
const BRIEF_TRIES: u64 = 1000;
/// A written bound may be out of reach.
const FULL_WORK: u64 = 10_000_000;
/// What is added to the cost of a change if it loses all sound cases, for each variable that it leaves alone, and for
/// each query whose answer it alters. A variable that stands alone says the less, the more of them a program has.
const COST_OF_ALL_CASES: u32 = 200;
const COST_OF_A_SINGLETON: u32 = 120;
const COST_OF_AN_ANSWER: u32 = 3;
const BOUND_FOR_A_BODY: u32 = 40;
const MOST_SUSPECTS: usize = 5;

#[derive(Debug)]
#[non_exhaustive]
pub enum Repair {
    /// No check fails. It has the checks that are undecided.
    Needless(Vec<String>),
    /// With the least depth to which a check was then searched, where that is less than its bound.
    Found(Change, Option<u32>),
    Exhausted,
    Stopped(Stop),
}

/// How many changes passed the known counterexamples and were rejected, by the reason.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Objections {
    pub disables_a_clause: u32,
    pub loses_an_answer: u32,
    pub leaves_undecided: u32,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Repairing {
    pub repair: Repair,
    /// The names of the checks that fail.
    pub failing: Vec<String>,
    /// Clauses in the counterexamples' derivations, from the one that the fewest sound cases use.
    pub suspects: Vec<Span>,
    /// The predicates that the failing checks reach, and that were left alone as they only say what is claimed.
    pub spared: Vec<String>,
    pub candidates: usize,
    pub objections: Objections,
}

/// What is known of one check of the original program.
struct Evidence {
    standing: Standing,
    /// Of the original program and of rejected changes.
    counterexamples: Vec<Specimen>,
    /// Each with the clauses that it uses, by index.
    sound: Vec<(Specimen, Vec<usize>)>,
    /// What the hypotheses of one case may take.
    work: u64,
    /// The clauses, by index, that a changed program must still use.
    required: Vec<usize>,
}

struct Candidate {
    change: Change,
    score: u32,
    loses_an_answer: bool,
}

struct Repairer<'a> {
    original: Original<'a>,
    only: &'a [String],
    seed: u64,
    budget: &'a Budget,
    workers: &'a dyn Workers,
    evidence: Vec<Evidence>,
    answers: Vec<Option<Vec<String>>>,
    result: Repairing,
}

impl Program {
    /// `input` is what the program was read from, and keeps the syntax. `only` names the predicates that may change, unless
    /// it is empty. `progress` is told how many changes there are to try, and how many of them have been.
    pub fn repair(
        &self,
        input: &Input<'_>,
        (only, seed): (&[String], u64),
        budget: &Budget,
        workers: &dyn Workers,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Repairing {
        let result = Repairing {
            repair: Repair::Exhausted,
            failing: Vec::new(),
            suspects: Vec::new(),
            spared: Vec::new(),
            candidates: 0,
            objections: Objections::default(),
        };
        let original = Original::new(self, input);
        let answers = self.first_answers(budget);
        let mut repairer = Repairer { original, only, seed, budget, workers, evidence: Vec::new(), answers, result };
        let repair = repairer.search(progress).unwrap_or_else(Repair::Stopped);
        Repairing { repair, ..repairer.result }
    }

    /// Whether a predicate or a function of this name has clauses.
    pub fn defines(&self, name: &str) -> bool {
        self.definitions.symbols.iter().any(|symbol| symbol.name == name && !symbol.clauses.is_empty())
    }

    fn clauses_at(&self, spans: &FxHashSet<Span>) -> impl Iterator<Item = usize> {
        let clauses = self.definitions.clauses.iter().enumerate();
        clauses.filter(|(_, clause)| clause.span.is_some_and(|span| spans.contains(&span))).map(|(index, _)| index)
    }

    /// Whether its specimens and the numbers of its clauses mean the same in another program.
    fn is_like(&self, other: &Self) -> bool {
        let [these, those] = [self, other].map(|it| it.definitions.types.iter().map(|ty| &ty.constructors));
        let [this, that] = [self, other].map(|it| it.definitions.clauses.iter().rposition(|it| it.span.is_some()));
        these.eq(those) && this == that
    }
}

fn clauses_of<'s>(steps: impl IntoIterator<Item = &'s crate::Step>) -> FxHashSet<Span> {
    let span = |step: &crate::Step| match step.reason {
        Reason::Clause(span) | Reason::Escape(span) => Some(span),
        _ => None,
    };
    steps.into_iter().filter_map(span).collect()
}

/// As `p(_,X).` does, which leaves its predicate nothing to say.
fn holds_of_everything(clause: &Clause) -> bool {
    let mut seen = FxHashSet::default();
    let mut is_open = true;
    for argument in &clause.head {
        argument.visit(&mut |term| {
            is_open &= match term {
                Term::Local(local) => seen.insert(*local),
                term => matches!(term, Term::Apply(Symbol::PAIR, _)),
            };
        });
    }
    is_open && clause.body.is_true()
}

impl Repairer<'_> {
    fn full(&self) -> Options {
        Options { sampling: Sampling::InProportion, most_work: FULL_WORK, seed: self.seed, ..Options::default() }
    }

    fn brief(&self) -> Options {
        Options {
            sampling: Sampling::Tries(BRIEF_TRIES),
            most_work: BRIEF_WORK,
            shrink: false,
            explain: false,
            ..self.full()
        }
    }

    fn search(&mut self, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<Repair, Stop> {
        let program = self.original.program;
        let examine = |options: &Options| -> Result<Vec<_>, Stop> {
            program.checks().map(|check| program.examine(check, options, self.budget, self.workers)).collect()
        };
        let mut examined = examine(&Options { shrink: true, explain: true, ..self.brief() })?;
        let is_refuted = |(standing, outcome): &(Standing, Outcome)| {
            *standing == Standing::Fails && !outcome.counterexamples.is_empty()
        };
        if !examined.iter().any(is_refuted) {
            examined = examine(&self.full())?;
        }
        let named = |wanted: Standing| {
            let checks = program.checks().zip(&examined).filter(|(_, (standing, _))| *standing == wanted);
            checks.map(|(check, _)| check.name.clone()).collect::<Vec<_>>()
        };
        self.result.failing = named(Standing::Fails);
        if self.result.failing.is_empty() {
            return Ok(Repair::Needless(named(Standing::Undecided)));
        }
        let changes = self.blame(&examined)?;
        self.result.candidates = changes.len();
        let screened = in_parallel(self.workers, 0..changes.len(), |index| {
            progress(changes.len(), index);
            self.screen(&changes[index])
        });
        let mut candidates: Vec<Candidate> =
            screened.into_iter().filter_map(Result::transpose).collect::<Result<_, _>>()?;
        candidates.sort_by_key(|candidate| candidate.score);
        for candidate in candidates {
            if let Some(repair) = self.verify(candidate)? {
                return Ok(repair);
            }
        }
        Ok(Repair::Exhausted)
    }

    /// Also returns how many sampled cases used each clause.
    fn gather(
        &self,
        check: &Check,
        standing: Standing,
        found: Option<&Counterexample>,
    ) -> Result<(Evidence, Vec<u64>), Stop> {
        let program = self.original.program;
        let tries = if check.expects_counterexample == Some(true) { 0 } else { TRIES_FOR_CASES };
        let Corpus { sound, failing, work, uses } = program.gather(check, tries, self.budget, self.workers)?;
        let mut evidence =
            Evidence { standing, counterexamples: Vec::new(), sound: Vec::new(), work, required: Vec::new() };
        // Only a case that fares the same a second time says something of a changed program.
        let step = sound.len().div_ceil(MOST_CASES).max(1);
        for specimen in sound.into_iter().step_by(step) {
            let mut recalled = program.recall(check, [&specimen], work, self.budget)?;
            if !recalled.fails && recalled.lost + recalled.altered == 0 {
                recalled.used.sort_unstable();
                recalled.used.dedup();
                evidence.required.extend(&recalled.used);
                evidence.sound.push((specimen, recalled.used));
            }
        }
        if let Some(found) = found {
            evidence.required.extend(program.clauses_at(&clauses_of(&found.hypotheses)));
            evidence.counterexamples.extend(found.specimen.clone());
            let step = failing.len().div_ceil(2 * MOST_COUNTEREXAMPLES).max(1);
            for specimen in failing.into_iter().step_by(step).take(MOST_COUNTEREXAMPLES) {
                if program.recall(check, [&specimen], work, self.budget)?.fails {
                    evidence.counterexamples.push(specimen);
                }
            }
        }
        let is_users = |clause: &Clause| clause.span.is_some_and(|span| !program.is_built_in(span));
        evidence.required.retain(|&clause| program.definitions.clauses.get(clause).is_some_and(is_users));
        evidence.required.sort_unstable();
        evidence.required.dedup();
        Ok((evidence, uses))
    }

    /// Gathers the evidence, and returns the changes to try, those of the most suspect clause first.
    fn blame(&mut self, examined: &[(Standing, Outcome)]) -> Result<Vec<Change>, Stop> {
        let program = self.original.program;
        let definitions = &program.definitions;
        let mut uses = vec![0; definitions.clauses.len()];
        let mut in_derivations = FxHashSet::default();
        let mut reachable = FxHashSet::default();
        for (check, (standing, outcome)) in program.checks().zip(examined) {
            let found = outcome.counterexamples.first().filter(|_| *standing == Standing::Fails);
            let (evidence, own) = self.gather(check, *standing, found)?;
            self.evidence.push(evidence);
            uses.iter_mut().zip(&own).for_each(|(all, own)| *all += own);
            if *standing == Standing::Fails {
                let goals = check.property.hypotheses.iter().chain([&check.property.conclusion]);
                let clauses = Reach::of(definitions, goals).clauses(definitions);
                let spans = clauses.into_iter().filter_map(|clause| definitions[clause].span);
                let steps = found.iter().flat_map(|found| found.hypotheses.iter().chain(&found.conclusion));
                in_derivations.extend(clauses_of(steps.clone()));
                // A derivation shows nothing of what happens under `not`, nor of a failure that is long.
                let is_opaque = |step: &crate::Step| step.reason == Reason::NotShown || step.goal.starts_with("not(");
                let is_shown = found.is_some() && !steps.clone().any(is_opaque);
                if is_shown { &mut reachable } else { &mut in_derivations }.extend(spans);
            }
        }
        self.spare(&mut [&mut in_derivations, &mut reachable]);
        let mut suspects: Vec<usize> = program.clauses_at(&in_derivations).collect();
        suspects.sort_by_key(|&clause| uses[clause]);
        let mut spans: Vec<Span> = suspects.iter().filter_map(|&clause| definitions.clauses[clause].span).collect();
        spans.retain(|span| !program.is_built_in(*span));
        spans.dedup();
        self.result.suspects = spans.iter().copied().take(MOST_SUSPECTS).collect();

        let written = program.written.clauses.iter();
        let mut written: Vec<_> =
            written.filter(|it| in_derivations.contains(&it.span) || reachable.contains(&it.span)).collect();
        written.sort_by_key(|clause| spans.iter().position(|span| *span == clause.span).unwrap_or(usize::MAX));
        let mut changes = Vec::new();
        for clause in written {
            self.budget.poll()?;
            self.budget.hold(changes.len() * 4 * size_of::<Change>())?;
            let text = &program.sources[clause.span.file].text;
            changes.extend(slips::corrections(definitions, clause, text, !in_derivations.contains(&clause.span)));
        }
        Ok(changes)
    }

    /// Takes out the clauses that may not change.
    fn spare(&mut self, suspects: &mut [&mut FxHashSet<Span>]) {
        let definitions = &self.original.program.definitions;
        let statements = self.original.program.statements();
        let is_spared = |symbol: Symbol| match self.only {
            [] => statements.contains(&symbol),
            only => !only.contains(&definitions[symbol].name),
        };
        for clause in definitions.clauses.iter().filter(|clause| is_spared(clause.symbol)) {
            let name = &definitions[clause.symbol].name;
            for spans in suspects.iter_mut() {
                let was_suspect = clause.span.is_some_and(|span| spans.remove(&span));
                if was_suspect && self.only.is_empty() && !self.result.spared.contains(name) {
                    self.result.spared.push(name.clone());
                }
            }
        }
    }

    fn fails_again(&self, changed: &Program) -> Result<bool, Stop> {
        for (check, evidence) in changed.checks().zip(&self.evidence) {
            if !evidence.counterexamples.is_empty()
                && changed.recall(check, &evidence.counterexamples, evidence.work, self.budget)?.fails
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a few tries find a failure, which then joins the evidence. It is never shown, and so is not replayed.
    fn fails_anew(&mut self, changed: &Program) -> Result<bool, Stop> {
        for (check, evidence) in changed.checks().zip(&mut self.evidence) {
            let tries = if check.expects_counterexample == Some(true) { 0 } else { BRIEF_TRIES };
            let failing = changed.gather(check, tries, self.budget, self.workers)?.failing;
            if let Some(smallest) = failing.into_iter().next()
                && changed.recall(check, [&smallest], evidence.work, self.budget)?.fails
            {
                evidence.counterexamples.push(smallest);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn screen(&self, change: &Change) -> Result<Option<Candidate>, Stop> {
        self.budget.poll()?;
        let program = self.original.program;
        let Some(changed) = self.original.with(change).filter(|changed| changed.is_like(program)) else {
            return Ok(None);
        };
        if self.fails_again(&changed)? {
            return Ok(None);
        }
        let own: Vec<usize> = program.clauses_at(&FxHashSet::from_iter([change.clause])).collect();
        if own.iter().any(|&clause| holds_of_everything(&changed.definitions.clauses[clause])) {
            return Ok(None);
        }
        let mut lost = 0;
        for (check, evidence) in changed.checks().zip(&self.evidence) {
            // Only a case that uses the clause can be lost.
            let at_risk = evidence.sound.iter().filter(|(_, used)| own.iter().any(|clause| used.contains(clause)));
            let at_risk: Vec<&Specimen> = at_risk.map(|(specimen, _)| specimen).collect();
            if at_risk.is_empty() {
                continue;
            }
            let step = at_risk.len().div_ceil(CASES_PER_CHANGE);
            let tried = at_risk.len().div_ceil(step);
            let risks_all = at_risk.len() == evidence.sound.len() && tried >= CASES_PER_CHANGE / 2;
            let recalled = changed.recall(check, at_risk.into_iter().step_by(step), evidence.work, self.budget)?;
            // A slip spoils some cases. What leaves none of the sound ones as it was is another calculus.
            if recalled.fails || (risks_all && recalled.lost + recalled.altered == tried) {
                return Ok(None);
            }
            // A case whose term gets another type or result is half lost.
            lost += (2 * recalled.lost + recalled.altered) * step;
        }
        let cases = self.evidence.iter().map(|evidence| evidence.sound.len()).sum::<usize>().max(1);
        let answers = changed.first_answers(self.budget);
        let altered = self.answers.iter().zip(&answers).filter(|(before, after)| before.is_some() && before != after);
        let score = change.cost
            + COST_OF_ALL_CASES * lost as u32 / (2 * cases as u32)
            + COST_OF_A_SINGLETON * changed.singletons.len() as u32 / (1 + program.singletons.len() as u32)
            + COST_OF_AN_ANSWER * altered.count() as u32;
        Ok(Some(Candidate {
            change: change.clone(),
            score,
            loses_an_answer: lost_query(&self.answers, &answers).is_some(),
        }))
    }

    fn verify(&mut self, candidate: Candidate) -> Result<Option<Repair>, Stop> {
        let Some(changed) = self.original.with(&candidate.change) else { return Ok(None) };
        if self.fails_again(&changed)? || self.fails_anew(&changed)? {
            return Ok(None);
        }
        let Some(outcomes) = self.passes(&changed, &self.brief(), false)? else { return Ok(None) };
        if candidate.loses_an_answer {
            self.result.objections.loses_an_answer += 1;
            return Ok(None);
        }
        if self.disables_a_clause(&changed, &candidate.change, &outcomes)? {
            self.result.objections.disables_a_clause += 1;
            return Ok(None);
        }
        let Some(outcomes) = self.passes(&changed, &Options { explain: false, ..self.full() }, true)? else {
            return Ok(None);
        };
        let reached = changed.checks().zip(&outcomes).filter_map(|(check, outcome)| {
            let depth = outcome.depths.len() as u32;
            (outcome.counterexamples.is_empty() && depth < Options::default().bound_of(check)).then_some(depth)
        });
        Ok(Some(Repair::Found(candidate.change, reached.min())))
    }

    /// The searches of all checks, unless one stands worse than it should. A new counterexample joins the evidence.
    /// Only a search that `is_final` need find the counterexamples that are expected.
    fn passes(&mut self, changed: &Program, options: &Options, is_final: bool) -> Result<Option<Vec<Outcome>>, Stop> {
        let mut outcomes = Vec::new();
        let mut is_decided = true;
        for (check, evidence) in changed.checks().zip(&mut self.evidence) {
            let (standing, outcome) = changed.examine(check, options, self.budget, self.workers)?;
            let must_hold = check.expects_counterexample != Some(true);
            let is_tolerated = standing == Standing::Undecided && evidence.standing == Standing::Undecided;
            let is_worse = standing != Standing::Passes && !is_tolerated && (must_hold || is_final);
            is_decided &= !is_worse;
            if is_worse && standing != Standing::Undecided {
                evidence.counterexamples.extend(outcome.counterexamples.into_iter().filter_map(|found| found.specimen));
                return Ok(None);
            }
            outcomes.push(outcome);
        }
        self.result.objections.leaves_undecided += u32::from(!is_decided);
        Ok(is_decided.then_some(outcomes))
    }

    /// Whether some check no longer uses a clause that it used, or the changed clause derives nothing of its own.
    fn disables_a_clause(&self, changed: &Program, change: &Change, outcomes: &[Outcome]) -> Result<bool, Stop> {
        let mut all_used = FxHashSet::default();
        for ((check, evidence), outcome) in changed.checks().zip(&self.evidence).zip(outcomes) {
            let covered = outcome.coverage.iter().filter(|(_, is_used)| *is_used).map(|(span, _)| *span).collect();
            let mut used: FxHashSet<usize> = changed.clauses_at(&covered).collect();
            let sound = evidence.sound.iter().map(|(specimen, _)| specimen);
            used.extend(changed.recall(check, sound, evidence.work, self.budget)?.used);
            // A check that denies its hypotheses has no cases once it passes.
            let is_alive = |&clause: &usize| {
                used.contains(&clause)
                    || (changed.denies_hypotheses(check)
                        && self.derives_something(changed, ClauseId::from_index(clause)))
            };
            if !evidence.required.iter().all(is_alive) {
                return Ok(true);
            }
            all_used.extend(used);
        }
        let own = FxHashSet::from_iter([change.clause]);
        let own: Vec<usize> = self.original.program.clauses_at(&own).collect();
        if !own.iter().all(|clause| all_used.contains(clause)) {
            return Ok(!own.iter().all(|&clause| self.derives_something(changed, ClauseId::from_index(clause))));
        }
        // A clause that only gets a side condition says what it said, though other clauses may mostly cover for it.
        Ok(!matches!(change.slip, Slip::AddedPremise | Slip::AddedFreshness) && self.is_redundant(changed, change)?)
    }

    /// Whether the changed program seems to do the same without the changed clause, as it would with `p(X) :- p(X).`
    fn is_redundant(&self, changed: &Program, change: &Change) -> Result<bool, Stop> {
        let edits = vec![Edit { span: change.clause, text: String::new() }];
        let Some(without) = self.original.with(&Change { edits, ..change.clone() }) else { return Ok(false) };
        for (check, same) in changed.checks().zip(without.checks()) {
            let Corpus { sound, work, .. } = changed.gather(check, BRIEF_TRIES, self.budget, self.workers)?;
            let with = changed.recall(check, &sound, work, self.budget)?;
            let less = without.recall(same, &sound, work, self.budget)?;
            if (with.fails, with.lost, with.altered) != (less.fails, less.lost, less.altered)
                || without.examine(same, &self.brief(), self.budget, self.workers)?.0 != Standing::Passes
            {
                return Ok(false);
            }
        }
        Ok(changed.first_answers(self.budget) == without.first_answers(self.budget))
    }

    fn derives_something(&self, changed: &Program, clause: ClauseId) -> bool {
        let Clause { body, scope, span: Some(span), .. } = &changed.definitions[clause] else { return true };
        let options = Options { bound: Some(BOUND_FOR_A_BODY), ..self.brief() };
        changed.is_satisfiable((std::slice::from_ref(body), scope, *span), &options, self.budget, &OneWorker)
            == Some(true)
    }
}
