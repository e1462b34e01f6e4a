use std::sync::{Mutex, PoisonError};

use crate::{Analyser, Model};

/// One analyser for each thread at work, so that each multi-trace finds the automaton that earlier ones have built.
pub(super) struct Analysers<'a> {
    model: &'a Model,
    idle: Mutex<Vec<Analyser<'a>>>,
}

impl<'a> Analysers<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, idle: Mutex::default() }
    }

    pub fn lend<T>(&self, work: impl FnOnce(&mut Analyser<'a>) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = idle().pop();
        let mut analyser = waiting.unwrap_or_else(|| Analyser::new(self.model));
        let result = work(&mut analyser);
        idle().push(analyser);
        result
    }
}
