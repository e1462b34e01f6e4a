//! Traces, shortest first, on one solver. What every lasso must satisfy is asserted for good, and only what closes
//! the loop at one length is assumed.
//!
//! Where some state must eventually be reached, as in the check of an invariant, loops are left aside for as long as
//! no path gets there at all.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;
use smallscope_alloy_syntax::ast::Quantifier;
use smallscope_sat::Lit;

use super::induction::Induction;
use super::proving::Proving;
use super::{Analysis, Halt, Move};
use crate::model::ExprId;
use crate::translate::{LexLeader, Necessities};

/// How many lengths are tried for `n.. steps` when no proof can end the search.
const MOST_UNBOUNDED_LENGTHS: usize = 30;

pub(super) struct Lengths {
    range: RangeInclusive<usize>,
    is_unbounded: bool,
    /// The facts and the goal that hold at the first position, and that are not yet asserted.
    formulas: Vec<ExprId>,
    length: usize,
    /// The loop's selectors at this length, and the literal that says that the lasso is an instance.
    prepared: Option<(Vec<Lit>, Lit)>,
    asserted: FxHashSet<Lit>,
    leader: Option<LexLeader>,
    /// How many states' structure and symmetry are asserted.
    framed: usize,
    /// No path reaches the target in fewer states. `None` once one does.
    unreached: Option<usize>,
    induction: Option<Induction>,
    proving: Proving,
    /// The traces returned: each state's inputs, and the start of the loop.
    found: Vec<Word>,
    /// What the next trace must share with the last.
    kept: Lit,
}

struct Word {
    configuration: Vec<Lit>,
    states: Vec<Vec<bool>>,
    loop_start: usize,
}

impl Word {
    fn state(&self, position: usize) -> &[bool] {
        let period = self.states.len() - self.loop_start;
        &self.states[position.checked_sub(self.loop_start).map_or(position, |inside| self.loop_start + inside % period)]
    }
}

impl Lengths {
    pub fn new((least, most): (u32, u32), formulas: Vec<ExprId>, given: Lit) -> Self {
        let least = least.max(1) as usize;
        let is_unbounded = most == u32::MAX;
        Self {
            range: least..=most as usize,
            is_unbounded,
            formulas,
            length: least,
            prepared: None,
            asserted: FxHashSet::default(),
            leader: None,
            framed: 0,
            unreached: Some(0),
            induction: Some(Induction::new(given)),
            proving: Proving::new(is_unbounded),
            found: Vec::new(),
            kept: Lit::TRUE,
        }
    }

    /// No lasso with fewer states than this is an instance.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The most states that a fork can ask for.
    fn last_fork(&self) -> usize {
        1 + if self.is_unbounded { self.length + MOST_UNBOUNDED_LENGTHS } else { *self.range.end() }
    }

    /// Ends a search that has no bound, has gone far, and has no proof to hope for.
    fn check_horizon(&self) -> Result<(), Halt> {
        let longest = self.found.iter().map(|word| word.states.len()).max().unwrap_or(*self.range.start() - 1);
        if self.proving.is_abandoned() && self.is_unbounded && self.length > longest + MOST_UNBOUNDED_LENGTHS {
            return Err(self.proving.obstacle().cloned().unwrap_or(Halt::Unproved(self.length - 1)));
        }
        Ok(())
    }
}

impl Analysis<'_> {
    /// Leaves the solver with the next trace, and returns the selectors of its loop.
    pub(super) fn next_lasso(&mut self, lengths: &mut Lengths) -> Result<Option<Vec<Lit>>, Halt> {
        while lengths.range.contains(&lengths.length) {
            self.budget.poll()?;
            lengths.check_horizon()?;
            if lengths.prepared.is_none() {
                let necessities = self.prepare(lengths)?;
                if let Some(target) = necessities.eventually.first()
                    && self.is_unreached(lengths, target)?
                {
                    lengths.prepared = None;
                    if let Some(induction) = &mut lengths.induction
                        && induction.closes(self, &necessities)?
                    {
                        self.is_proved_for_every_length = true;
                    }
                }
            }
            if let Some((loops, root)) = lengths.prepared.clone()
                && self.solve_or_prove(&mut lengths.proving, lengths.length, &[root, lengths.kept])?
            {
                self.remember(lengths, &loops);
                return Ok(Some(loops));
            }
            self.end_length(&mut lengths.proving, lengths.length)?;
            if self.is_proved_for_every_length {
                break;
            }
            lengths.length += 1;
            lengths.prepared = None;
        }
        Ok(None)
    }

    fn is_unreached(&mut self, lengths: &mut Lengths, target: &[Lit]) -> Result<bool, Halt> {
        while let Some(state) = lengths.unreached.filter(|&state| state < target.len()) {
            let is_reached = self.solve_or_prove(&mut lengths.proving, lengths.length, &[target[state]])?;
            lengths.unreached = (!is_reached).then_some(state + 1);
            if !is_reached {
                self.solver.assert(!target[state]);
            }
        }
        Ok(lengths.unreached.is_some())
    }

    /// Translates the command for the current length.
    fn prepare(&mut self, lengths: &mut Lengths) -> Result<Necessities, Halt> {
        let model = self.model;
        let length = lengths.length;
        self.algebra.enter(model, length - 1)?;
        self.algebra.enter(model, 0)?;
        let loops: Vec<Lit> = (0..length).map(|_| self.algebra.circuit.input()).collect();
        let mut parts = vec![self.algebra.counted(Quantifier::One, &loops)];
        let mut fields = Vec::new();
        let necessities = self.translating(|translator| {
            translator.set_lasso(loops.clone());
            for fact in model.facts.iter().filter(|fact| fact.invariant) {
                parts.push(translator.require_always(fact.body)?);
            }
            parts.push(translator.require(&lengths.formulas)?);
            for state in 0..length {
                fields.push(translator.fields_in(state)?);
            }
            Ok(std::mem::take(&mut translator.necessities))
        })?;
        self.fields = fields;
        for beyond in length..self.algebra.frames.len() {
            for (start, &starts_loop) in loops.iter().enumerate() {
                let repeats = self.algebra.states_are_equal(beyond, start + beyond - length);
                parts.push(self.algebra.circuit.implies(starts_loop, repeats));
            }
        }
        let lasting = necessities.always.iter().flatten().chain(&necessities.constant).chain(&necessities.initial);
        lasting.filter(|&&lit| lengths.asserted.insert(lit)).for_each(|&lit| self.solver.assert(lit));
        self.assert_frames(lengths)?;
        parts.extend(lengths.found.iter().map(|word| !self.repeats(word, &loops)));
        lengths.prepared = Some((loops, self.algebra.circuit.all(parts)));
        Ok(necessities)
    }

    /// Asserts what each new state's declarations demand, and carries the breaking of symmetry on to it.
    fn assert_frames(&mut self, lengths: &mut Lengths) -> Result<(), Halt> {
        let model = self.model;
        let limit = self.options.symmetry_per_state(self.command);
        let mut batches = Vec::new();
        if lengths.leader.is_none() {
            batches.push(self.algebra.relations(model, 0, false).into_iter().chain(self.shown_witnesses()).collect());
        }
        for state in lengths.framed..self.algebra.frames.len() {
            self.solver.assert(self.algebra.frames[state].structure);
            batches.push(self.algebra.relations(model, state, true));
        }
        lengths.framed = self.algebra.frames.len();
        let leader = lengths.leader.get_or_insert_with(|| self.algebra.lex_leader());
        for batch in batches {
            self.solver.assert(self.algebra.compare_further(leader, batch, limit)?);
        }
        Ok(())
    }

    /// The configuration is the word's, and so are the first `count` states.
    fn agrees(&mut self, word: &Word, count: usize) -> Lit {
        let frames = self.algebra.frames.iter().take(count).enumerate();
        let states = frames.flat_map(|(state, frame)| {
            frame.inputs.iter().zip(word.state(state)).map(|(input, &holds)| input.negated_if(!holds))
        });
        let same: Vec<Lit> = states.chain(word.configuration.iter().copied()).collect();
        self.algebra.circuit.all(same)
    }

    /// The lasso is the same infinite word, perhaps with its loop unrolled.
    fn repeats(&mut self, word: &Word, loops: &[Lit]) -> Lit {
        let length = loops.len();
        let horizon = word.states.len();
        let is_period = |start: usize| {
            (start..start + horizon).all(|position| word.state(position) == word.state(position + length - start))
        };
        let loops_alike =
            self.algebra.circuit.any((0..length).filter(|&start| is_period(start)).map(|start| loops[start]));
        let same = self.agrees(word, length);
        self.algebra.circuit.and(same, loops_alike)
    }

    fn remember(&mut self, lengths: &mut Lengths, loops: &[Lit]) {
        let frames = &self.algebra.frames;
        let constant = self.algebra.configuration().into_iter();
        let word = Word {
            configuration: constant.map(|input| input.negated_if(!self.solver.value(input))).collect(),
            states: frames[..loops.len()]
                .iter()
                .map(|frame| frame.inputs.iter().map(|&input| self.solver.value(input)).collect())
                .collect(),
            loop_start: loops.iter().position(|&starts| self.solver.value(starts)).unwrap_or(0),
        };
        let repeats = self.repeats(&word, loops);
        lengths.prepared.iter_mut().for_each(|(_, root)| *root = self.algebra.circuit.and(*root, !repeats));
        lengths.found.push(word);
        // Its argument needs every path, and some are now left out.
        lengths.induction = None;
        lengths.proving.abandon();
    }

    /// Says how the next trace must differ from the last.
    pub(super) fn steer(&mut self, lengths: &mut Lengths, towards: Move) -> Result<(), Halt> {
        let Some(word) = lengths.found.last() else { return Ok(()) };
        let (kept, changed) = match towards {
            Move::Next => (None, None),
            Move::Trace => (Some(0), None),
            Move::Configuration => (None, Some(0)),
            Move::Fork(state) => (Some(state as usize), Some(state as usize + 1)),
        };
        if changed > Some(lengths.last_fork()) {
            lengths.kept = Lit::FALSE;
            return Ok(());
        }
        self.algebra.enter(self.model, changed.unwrap_or(0).saturating_sub(1))?;
        let was_free =
            std::mem::replace(&mut lengths.kept, kept.map_or(Lit::TRUE, |count| self.agrees(word, count))) == Lit::TRUE;
        if let Some(count) = changed {
            let same = self.agrees(word, count);
            self.solver.assert(!same);
        }
        // A shorter trace may have been passed over for not having what was kept.
        if changed.is_some() || !was_free {
            lengths.length = *lengths.range.start();
            lengths.prepared = None;
        }
        Ok(())
    }
}
