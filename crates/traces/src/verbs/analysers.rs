use std::sync::{Mutex, PoisonError};

use crate::{Analyser, Model};

/// One analyser for each thread at work, so that each multi-trace finds the automaton that earlier ones have built.
pub(super) struct Analysers<'a> {
    model: &'a Model,
    make: fn(&'a Model) -> Analyser<'a>,
    idle: Mutex<Vec<Analyser<'a>>>,
}

impl<'a> Analysers<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, make: Analyser::new, idle: Mutex::default() }
    }

    pub fn forgetful(model: &'a Model) -> Self {
        Self { make: Analyser::forgetful, ..Self::new(model) }
    }

    pub fn lend<T>(&self, work: impl FnOnce(&mut Analyser<'a>) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = idle().pop();
        let mut analyser = waiting.unwrap_or_else(|| (self.make)(self.model));
        let result = work(&mut analyser);
        idle().push(analyser);
        result
    }
}
