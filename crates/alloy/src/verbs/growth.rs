//! Growing scopes, such as `2..5 A`, as the Alloy Analyzer has them. All ranges grow together, until one would pass
//! its end. A `check` stops at the first scope with a counterexample, and a `run` before the first without an instance.

use smallscope_core::{Budget, Diagnostic};

use crate::model::{Command, Model};
use crate::{Analysis, Halt, Options};

/// How many scopes are tried if no range has an end.
const MOST_ENDLESS_SCOPES: u32 = 30;

/// Finds the scope that decides a command.
pub(super) struct Growing<'a> {
    model: &'a Model,
    command: &'a Command,
    /// How many scopes have been found to let the growth go on.
    passed: u32,
}

impl<'a> Growing<'a> {
    pub fn new(model: &'a Model, command: &'a Command) -> Self {
        Self { model, command, passed: 0 }
    }

    /// The command in the fixed scope whose verdict and instances are the command's.
    pub fn settle(&mut self, options: Options, budget: &Budget) -> Result<Command, Halt> {
        if !self.command.scope.grows() {
            return Ok(self.command.clone());
        }
        let is_check = self.command.is_check;
        let count = self.scope_count();
        while self.passed < count.unwrap_or(MOST_ENDLESS_SCOPES) {
            let command = self.grown(self.passed);
            if is_check && Some(self.passed + 1) == count {
                return Ok(command);
            }
            budget.poll()?;
            let has_instance = Analysis::new(self.model, &command, options, budget)?.next_instance()?.is_some();
            match (is_check, has_instance) {
                (true, true) => return Ok(command),
                (false, false) => return Ok(self.grown(self.passed.saturating_sub(1))),
                _ => self.passed += 1,
            }
        }
        let last = self.grown(self.passed - 1);
        if !is_check {
            return Ok(last);
        }
        let message = format!("there is no counterexample up to `{}`, and this scope has no end", self.sizes(&last));
        Err(Halt::Unsupported(Diagnostic::new(self.command.span, message)))
    }

    /// How far the scope grew. `settled` is missing if the search was cut short before that was known.
    pub fn note(&self, settled: Option<&Command>) -> Option<String> {
        if !self.command.scope.grows() {
            return None;
        }
        let Some(settled) = settled else {
            let sizes = self.sizes(&self.grown(self.passed.checked_sub(1)?));
            let known = if self.command.is_check { "no counterexample" } else { "an instance" };
            return Some(format!("The scopes up to `{sizes}` have {known}."));
        };
        let sizes = self.sizes(settled);
        Some(match (self.command.is_check, self.passed) {
            (false, 0) => format!("A `run` grows only while it has instances, so only `{sizes}` was tried."),
            _ => format!("The scope grew as far as `{sizes}`."),
        })
    }

    /// `None` if no range has an end.
    fn scope_count(&self) -> Option<u32> {
        let counts = self.command.scope.sigs.iter().filter_map(|each| {
            let growth = each.growth.filter(|growth| growth.most != u32::MAX)?;
            Some((growth.most - each.size) / growth.increment + 1)
        });
        counts.min()
    }

    fn grown(&self, times: u32) -> Command {
        let mut command = self.command.clone();
        for each in &mut command.scope.sigs {
            if let Some(growth) = each.growth.take() {
                each.size = each.size.saturating_add(growth.increment.saturating_mul(times));
            }
        }
        command
    }

    /// What the ranges have come to, as in `4 A, exactly 3 B`.
    fn sizes(&self, grown: &Command) -> String {
        let pairs = self.command.scope.sigs.iter().zip(&grown.scope.sigs);
        let texts = pairs.filter(|(written, _)| written.growth.is_some()).map(|(_, each)| {
            format!("{}{} {}", if each.exact { "exactly " } else { "" }, each.size, self.model[each.sig].label())
        });
        texts.collect::<Vec<_>>().join(", ")
    }
}
