//! Fills holes with new expressions, smallest first. It learns of the oracle only which lanes a candidate fails.

mod bank;
mod cover;
mod needs;
mod observe;
mod sites;
mod twins;

use std::ops::ControlFlow;

use bank::{Bank, Mask, NAME};
pub(crate) use sites::Sketch;
use smallscope_alloy::Halt;
use smallscope_alloy::model::{Op, Type};

use crate::Progress;
use crate::edits::Operator;
use crate::oracle::Focus;
use crate::pool::Pool;
use crate::terms::{HOLE, Term, TypeId};

/// No run gets this far unless the model has next to nothing to build from.
const GREATEST_LEVEL: usize = 24 * NAME;
const MOST_VARIABLES_IN_A_TERM: u32 = 4;

/// Takes a candidate that the snapshot does not refute.
pub(crate) type Submit<'s, 'a> = dyn FnMut(&mut Focus<'a>, Term, &[Operator]) + 's;

enum Pause {
    OutOfWork,
    /// The bank may take no more memory.
    Full,
    Halted(Halt),
}

type Flow = ControlFlow<Pause>;

#[derive(Default)]
struct SiteState {
    mask: Mask,
    /// `None` until the site is first due, and for good if it is hopeless.
    needs: Option<needs::Needs>,
    /// Of conjunctions, then of disjunctions.
    members: [Vec<cover::Member>; 2],
}

/// A search of one sketch on one snapshot of the pool, which can be taken up where it paused.
pub(crate) struct Synthesis {
    pool: Pool,
    bank: Bank,
    most_bytes: usize,
    twins: twins::Twins,
    states: Vec<SiteState>,
    /// The variables that the sketch declares, by their bit in a mask.
    variables: Vec<Op>,
    /// The first terms, with their sizes.
    seeds: Vec<(Term, usize, Mask)>,
    level: usize,
    /// How many steps of the level are done.
    steps: usize,
}

struct Run<'r, 'a> {
    focus: &'r mut Focus<'a>,
    submit: &'r mut Submit<'r, 'a>,
    sites: &'r [sites::Site],
    kept: &'r mut Synthesis,
    /// How many steps of the level this run has taken or passed over.
    step: usize,
    work: std::ops::Range<u64>,
}

impl Synthesis {
    /// `None` if the pool cannot judge the mark.
    pub fn new(focus: &mut Focus<'_>, most_bytes: usize) -> Option<Self> {
        let mut pool = focus.judges.first()?.pool.snapshot();
        Some(Self {
            twins: twins::Twins::new(focus, &mut pool),
            pool,
            bank: Bank::default(),
            most_bytes,
            states: Vec::new(),
            variables: Vec::new(),
            seeds: Vec::new(),
            level: 1,
            steps: 0,
        })
    }

    /// Searches until `allowance` more work is done. The terms that it leaves must stay for as long as it does.
    pub fn advance<'r, 'a>(
        &'r mut self,
        focus: &'r mut Focus<'a>,
        sketch: &'r Sketch,
        allowance: u64,
        submit: &'r mut Submit<'r, 'a>,
    ) -> Result<(), Halt> {
        let work = focus.work()..focus.work().saturating_add(allowance);
        let mut run = Run { focus, submit, sites: &sketch.sites, kept: self, step: 0, work };
        if run.kept.states.is_empty() {
            run.prepare(sketch);
        }
        while !run.kept.is_spent() {
            match run.level(run.kept.level) {
                ControlFlow::Continue(()) => (run.kept.level, run.kept.steps, run.step) = (run.kept.level + 1, 0, 0),
                ControlFlow::Break(Pause::OutOfWork) => break,
                ControlFlow::Break(Pause::Full) => run.kept.level = usize::MAX,
                ControlFlow::Break(Pause::Halted(halt)) => return Err(halt),
            }
        }
        Ok(())
    }

    /// Whether more work would find nothing more.
    pub fn is_spent(&self) -> bool {
        self.level > GREATEST_LEVEL
    }
}

fn halting<T>(result: Result<T, Halt>) -> ControlFlow<Pause, T> {
    result.map_or_else(|halt| ControlFlow::Break(Pause::Halted(halt)), ControlFlow::Continue)
}

impl Run<'_, '_> {
    fn prepare(&mut self, sketch: &Sketch) {
        let Focus { terms, judges, leaves, original, .. } = &mut *self.focus;
        for site in self.sites {
            let mut mask = 0;
            for &variable in site.scope.iter().filter(|variable| !leaves.outer.contains(variable)) {
                let op @ Op::Variable(id) = terms[variable].op else { continue };
                if !self.kept.variables.contains(&op) && self.kept.variables.len() < Mask::BITS as usize {
                    self.kept.variables.push(op);
                    self.kept.bank.observer.declare(terms, &mut judges[0].kernels, &mut self.kept.pool, id);
                }
                mask |= self.kept.variables.iter().position(|&known| known == op).map_or(0, |bit| 1 << bit);
            }
            self.kept.states.push(SiteState { mask, ..SiteState::default() });
        }
        let types = || sketch.seeds.iter().map(|seed| seed.0).chain([*original]).map(|seed| terms.type_of(seed));
        self.kept.bank.greatest_arity = types().filter_map(Type::arity).fold(2, usize::max);
        let has_integers = |ty: &Type| ty.products().flatten().any(|&sig| sig == smallscope_alloy::model::SigId::INT);
        self.kept.bank.relation_types =
            leaves.declared.iter().chain([&*original]).map(|&leaf| terms[leaf].ty).collect();
        self.kept.bank.has_numbers = types().any(has_integers);
        self.kept.seeds =
            sketch.seeds.iter().filter_map(|&(seed, size)| Some((seed, size, self.mask_of(seed)?))).collect();
    }

    /// The variables that occur free in a term, or `None` if the run has no bit for one.
    fn mask_of(&self, term: Term) -> Option<Mask> {
        let terms = &self.focus.terms;
        let inner =
            terms.free_variables(term).into_iter().filter(|each| !terms.model[self.focus.mark].scope.contains(each));
        inner
            .map(|each| self.kept.variables.iter().position(|&known| known == Op::Variable(each)).map(|bit| 1 << bit))
            .sum()
    }

    /// What it costs to have these variables in scope, if any site has them.
    fn cost_of(&self, mask: Mask) -> Option<usize> {
        let sites = self.sites.iter().zip(&self.kept.states).filter(|(_, state)| mask & !state.mask == 0);
        sites.map(|(site, _)| site.cost).min().filter(|_| mask.count_ones() <= MOST_VARIABLES_IN_A_TERM)
    }

    /// Whether the next step of the level is still to be taken. A level's steps are the same each time it is entered.
    fn take_step(&mut self) -> ControlFlow<Pause, bool> {
        self.step += 1;
        if self.step <= self.kept.steps {
            return ControlFlow::Continue(false);
        }
        if self.focus.work() >= self.work.end {
            return ControlFlow::Break(Pause::OutOfWork);
        }
        self.kept.steps = self.step;
        ControlFlow::Continue(true)
    }

    fn tick(&mut self, shown: Term) -> Flow {
        if halting(self.focus.count())? {
            let problem = self.focus.problem;
            let work = self.focus.work();
            let fraction = (work - self.work.start) as f64 / (self.work.end - self.work.start) as f64;
            let fraction = fraction.min(1.0);
            problem.show_progress(|candidates| {
                Progress::of(self.focus, shown, &self.sites[0].operators, fraction, candidates)
            });
        }
        ControlFlow::Continue(())
    }

    /// Tries every filling whose size and whose site's cost come to `level`.
    fn level(&mut self, level: usize) -> Flow {
        for (seed, size, mask) in self.kept.seeds.clone() {
            if self.cost_of(mask).is_some_and(|cost| size + cost == level) && self.take_step()? {
                self.shelve(seed, size, mask);
            }
        }
        self.grow(level, true)?;
        self.visit_sites(level, true)?;
        self.grow(level, false)?;
        self.visit_sites(level, false)
    }

    fn visit_sites(&mut self, level: usize, formulas: bool) -> Flow {
        for (index, site) in self.sites.iter().enumerate() {
            if (site.ty == TypeId::FORMULA) != formulas || site.cost >= level {
                continue;
            }
            let size = level - site.cost;
            if size == NAME && self.take_step()? {
                self.kept.states[index].needs = self.needs_of(site);
            }
            if self.kept.states[index].needs.is_none() {
                continue;
            }
            self.each_filling(index, size, |run, filling| {
                if formulas { run.try_formula(index, filling) } else { run.try_filling(index, site.template, filling) }
            })?;
            if formulas && size > 2 * NAME {
                self.each_filling(index, size - NAME, |run, member| {
                    run.enlist(index, member, size - NAME);
                    ControlFlow::Continue(())
                })?;
                if size.is_multiple_of(NAME) && self.take_step()? {
                    self.cover(index)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Visits the terms of one size that suit a site.
    fn each_filling(&mut self, site: usize, size: usize, mut visit: impl FnMut(&mut Self, Term) -> Flow) -> Flow {
        let wanted = self.sites[site].ty;
        let mask = self.kept.states[site].mask;
        for index in 0..self.kept.bank.shelves.get(size).map_or(0, Vec::len) {
            let shelf = &self.kept.bank.shelves[size][index];
            let ty = shelf.ty;
            let count = shelf.terms.len();
            if shelf.mask & !mask != 0
                || (ty != wanted && !self.focus.terms.overlap(ty, wanted))
                || !self.take_step()?
            {
                continue;
            }
            self.focus.judges[0].kernels.work += 25 * count as u64;
            for at in 0..count {
                visit(self, self.kept.bank.shelves[size][index].terms[at])?;
            }
            self.tick(self.kept.bank.shelves[size][index].terms[0])?;
        }
        ControlFlow::Continue(())
    }

    fn try_formula(&mut self, index: usize, formula: Term) -> Flow {
        let Some(needs) = &mut self.kept.states[index].needs else { return ControlFlow::Continue(()) };
        let table = self.kept.pool.table(&self.focus.terms, formula);
        let reading = needs.reading(&self.focus.judges[0].kernels, table.layout);
        let site = &self.sites[index];
        let is_met = [false, true].map(|negated| reading.is_met(&table.words, negated));
        for negated in [false, true].into_iter().filter(|&negated| is_met[usize::from(negated)]) {
            let checkpoint = self.focus.terms.checkpoint();
            let opposite = site.opposite.filter(|_| negated);
            if let Some(filling) = self.focus.terms.negated_if(formula, negated && opposite.is_none()) {
                self.try_filling(index, opposite.unwrap_or(site.template), filling)?;
            }
            self.focus.terms.rollback(checkpoint);
        }
        ControlFlow::Continue(())
    }

    fn try_filling(&mut self, site: usize, template: Term, filling: Term) -> Flow {
        let checkpoint = self.focus.terms.checkpoint();
        if let Some(candidate) = self.focus.terms.substituted(template, HOLE, filling) {
            let lanes = self.focus.judges[0].refuting_lanes(Some(&mut self.kept.pool), &self.focus.terms, candidate);
            if lanes.is_some_and(|lanes| lanes.is_zero()) {
                (self.submit)(self.focus, candidate, &self.sites[site].operators);
            }
        }
        self.focus.terms.rollback(checkpoint);
        self.tick(filling)
    }
}
