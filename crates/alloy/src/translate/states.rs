//! The states of a trace. Each has inputs of its own for what is `var`, and shares the rest with the first.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallscope_alloy_syntax::ast::Quantifier;
use smallscope_core::Stop;
use smallscope_sat::Lit;

use super::{Algebra, Matrix};
use crate::model::Model;

/// The signatures and fields at one position.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub sigs: Vec<Arc<Matrix>>,
    /// A defined field has no inputs, and is absent here.
    pub fields: Vec<Option<Arc<Matrix>>>,
}

/// What sets a state apart from the others.
#[derive(Clone)]
pub(crate) struct Frame {
    /// The inputs of what is `var`, in the same order in every state.
    pub inputs: Vec<Lit>,
    /// What the hierarchy of signatures and the scope demand of it.
    pub structure: Lit,
}

impl Algebra {
    /// Makes signatures and fields stand for their values in a state, which is created if need be.
    #[inline]
    pub fn enter(&mut self, model: &Model, state: usize) -> Result<(), Stop> {
        while self.frames.len() <= state {
            self.states.push(self.present.clone());
            self.switch(self.frames.len());
            self.declare_state(model)?;
        }
        self.switch(state);
        Ok(())
    }

    pub(super) fn switch(&mut self, state: usize) {
        if state != self.position {
            std::mem::swap(&mut self.present, &mut self.states[self.position]);
            std::mem::swap(&mut self.present, &mut self.states[state]);
            self.position = state;
        }
    }

    /// The state that signatures and fields now stand for.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Makes an instance a lasso of exactly this many states. Returns, for each, an input that says that the loop starts there.
    pub fn declare_lasso(&mut self, model: &Model, states: usize) -> Result<Vec<Lit>, Stop> {
        self.enter(model, states - 1)?;
        self.switch(0);
        let loops: Vec<Lit> = (0..states).map(|_| self.circuit.input()).collect();
        self.primaries.extend(&loops);
        let has_loop = self.counted(Quantifier::One, &loops);
        self.structure = self.circuit.all(self.frames.iter().map(|frame| frame.structure).chain([has_loop]));
        Ok(loops)
    }

    pub(crate) fn state(&self, state: usize) -> &State {
        if state == self.position { &self.present } else { &self.states[state] }
    }

    /// The signatures and declared fields of a state that are `var`, or those that are not.
    pub(crate) fn relations(&self, model: &Model, state: usize, mutable: bool) -> Vec<Arc<Matrix>> {
        let state = self.state(state);
        let sigs = model.sigs.iter().zip(&state.sigs).skip(1).filter(|each| each.0.qualifiers.mutable == mutable);
        let fields = model.fields.iter().zip(&state.fields).filter(|each| each.0.mutable == mutable);
        sigs.map(|each| each.1).chain(fields.flat_map(|each| each.1)).cloned().collect()
    }

    /// The inputs of what is not `var`.
    pub(crate) fn configuration(&self) -> Vec<Lit> {
        let mutable: FxHashSet<&Lit> = self.frames.iter().flat_map(|frame| &frame.inputs).collect();
        self.primaries.iter().copied().filter(|input| !mutable.contains(input)).collect()
    }

    pub(crate) fn states_are_equal(&mut self, a: usize, b: usize) -> Lit {
        let pairs = self.frames[a].inputs.iter().zip(&self.frames[b].inputs);
        let same: Vec<Lit> = pairs.map(|(&a, &b)| self.circuit.iff(a, b)).collect();
        self.circuit.all(same)
    }
}
