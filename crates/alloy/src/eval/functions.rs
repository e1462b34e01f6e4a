//! The value of a function without parameters, all along a trace.

use smallscope_core::Budget;

use super::query::objection;
use super::{Evaluator, TOP};
use crate::model::{FunctionId, Model};
use crate::{Bounds, Instance, Options, Tuples};

/// More in one state would bury the instance.
const MOST_TUPLES: usize = 10_000;

/// A value for each position of an infinite word, as the shortest lasso that has the trace's period and at least its
/// states. Past operators can make it longer than the trace.
pub(crate) struct Course {
    values: Vec<Tuples>,
    period: usize,
}

impl Course {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn at(&self, position: usize) -> &Tuples {
        let start = self.values.len() - self.period;
        &self.values[position.checked_sub(start).map_or(position, |inside| start + inside % self.period)]
    }
}

/// Integers wrap around, as in a query. The error is why it has no value to show.
pub(crate) fn function_course(
    model: &Model,
    function: FunctionId,
    bounds: &Bounds,
    instance: &Instance,
    unrolls: Option<u32>,
    budget: &Budget,
) -> Result<Course, String> {
    let body = model[function].body;
    if let Some(diagnostic) = objection(model, bounds, body, unrolls) {
        return Err(diagnostic.message);
    }
    let options = Options { unrolls, ..Options::default() };
    let mut evaluator = Evaluator::new(model, bounds, instance, options, budget, [body].into_iter());
    evaluator.calls.push(function);
    let mut values = Vec::new();
    for position in evaluator.future() {
        let value = evaluator.at(position, body, TOP.exact()).map_err(|_| "evaluating it takes too long")?;
        values.push(Tuples::clone(&evaluator.set(&value)));
        if values[position].tuples.len() > MOST_TUPLES {
            return Err(format!("it has more than {MOST_TUPLES} tuples"));
        }
    }
    let period = evaluator.repetition.1;
    while values.len() > instance.state_count() && values[values.len() - 1] == values[values.len() - 1 - period] {
        values.pop();
    }
    Ok(Course { values, period })
}
