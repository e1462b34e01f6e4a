//! Finds instances of one goal after another. One instance usually shows many abilities, so the known ones are tried first.

use smallscope_core::Budget;

use crate::model::{Command, ExprId};
use crate::{Analysis, Bounds, Halt, Instance, Model, Options, is_temporal, satisfies};

const MOST_KNOWN: usize = 16;

/// All models that it is given must declare the same signatures and fields.
pub struct Prober {
    /// Gives the scope.
    command: Command,
    options: Options,
    /// The last to have served comes last.
    known: Vec<(Instance, Bounds)>,
}

impl Prober {
    pub fn new(command: &Command, options: Options) -> Self {
        Self { command: Command { expect: None, ..command.clone() }, options, known: Vec::new() }
    }

    /// One with the same scope that knows no instance.
    pub fn afresh(&self) -> Self {
        Self::new(&self.command, self.options)
    }

    pub fn instance(
        &mut self,
        model: &Model,
        goal: ExprId,
        budget: &Budget,
    ) -> Result<Option<&(Instance, Bounds)>, Halt> {
        self.command.goal = goal;
        let command = &self.command;
        let is_trace = is_temporal(model, command);
        // The universe has the strings that a goal mentions, so an instance of one goal is none of another.
        self.known.retain(|known| model.texts.is_empty() && known.0.lasso.is_some() == is_trace);
        for index in (0..self.known.len()).rev() {
            let (instance, bounds) = &self.known[index];
            if satisfies(model, command, bounds, instance, self.options, budget)? {
                self.known[index..].rotate_left(1);
                return Ok(self.known.last());
            }
        }
        budget.poll()?;
        let mut analysis = Analysis::new(model, command, self.options, budget)?;
        let Some(instance) = analysis.next_instance()? else { return Ok(None) };
        if self.known.len() == MOST_KNOWN {
            self.known.remove(0);
        }
        // Witnesses belong to the quantifiers of one goal.
        self.known.push((Instance { witnesses: Vec::new(), ..instance }, analysis.bounds().clone()));
        Ok(self.known.last())
    }
}
