//! Answers to a query.

use rustc_hash::FxHashSet;
use smallscope_core::Budget;

use crate::machine::{Compiler, Event, Machine, Metering, Root, Settings, Signal, Stage};
use crate::program::{LocalInfo, Sort};
use crate::value::{Printer, Value, has_free_new_name};
use crate::{Halt, MAX_BOUND, Program, Query};

/// What a query has given, and why it gave no more.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Answers {
    /// Each is a list of equations and freshness constraints, which is empty for a plain yes.
    pub answers: Vec<Vec<String>>,
    /// Whether the search reached its end, so that there are no further answers within the bound.
    pub is_exhausted: bool,
    /// Whether the bound cut off some branch.
    pub reached_bound: bool,
    /// The first calls made, if `#trace` is on.
    pub trace: Vec<String>,
    pub halt: Option<Halt>,
}

impl Program {
    /// Up to `most` answers, in order. With a bound, only those whose derivations use no more clauses.
    pub fn answer(&self, query: &Query, most: usize, bound: Option<u32>, budget: &Budget) -> Answers {
        let settings = Settings {
            visible_clauses: query.clauses,
            splits_cases: bound.is_some(),
            is_traced: query.is_traced,
            generates: false,
            steers: false,
        };
        let metering = if bound.is_some() { Metering::Exact } else { Metering::Unbounded };
        let compiled = Compiler::compile(
            &self.definitions,
            settings,
            &query.scope,
            &[vec![Stage::Bounded(&query.goal, metering)]],
        );
        let watch = |bytes| budget.poll().and(budget.hold(bytes));
        let mut machine = Machine::new(&self.definitions, &compiled, &watch);
        machine.keeps_spellings = true;
        machine.bound = bound.unwrap_or(0).min(MAX_BOUND) as i32;
        let shown = compiled.roots.iter().map(|&(local, root)| (&query.scope[local], root));
        let shown: Vec<_> = shown.filter(|(local, _)| local.sort == Sort::Variable).collect();
        let printer = Printer::new(&self.definitions, query.scope.0.iter().map(|local| local.text.clone()));

        let mut found = Answers::default();
        let mut bytes = 0;
        let mut search = || -> Result<(), Signal> {
            let mut event = machine.run(machine.start(compiled.starts[0]), 0)?;
            while let Event::Solved = event {
                let answer = describe(&mut machine, &shown, printer.clone())?;
                bytes +=
                    answer.iter().map(|line| line.len() + size_of::<String>()).sum::<usize>() + size_of::<String>();
                found.answers.push(answer);
                if found.answers.len() >= most && machine.height() > 0 {
                    return Ok(());
                }
                watch(bytes).map_err(Signal::Stopped)?;
                event = machine.retry(0)?;
            }
            found.is_exhausted = true;
            Ok(())
        };
        found.halt = search().err().and_then(Halt::of);
        found.reached_bound = machine.ran_out > 0;
        let mut printer = printer;
        let calls = machine.trace.iter().filter_map(Value::parts);
        found.trace = calls.map(|(symbol, arguments)| printer.call(symbol, arguments.to_vec())).collect();
        found
    }
}

fn describe(
    machine: &mut Machine<'_>,
    shown: &[(&LocalInfo, Root)],
    mut printer: Printer<'_>,
) -> Result<Vec<String>, Signal> {
    let mut values = machine.values_of(shown.iter().map(|&(_, root)| root))?;
    // A free name that a clause made must not look like one of the query's.
    if values.iter().all(Value::is_ground) && !has_free_new_name(&values) {
        values = printer.respelt(values, |name| Some(name.text.clone()));
    }
    for ((local, _), value) in shown.iter().zip(&values) {
        if let Value::Variable(variable) = value {
            printer.call_variable(*variable, &local.text);
        }
    }
    let mut lines = Vec::new();
    for ((local, _), value) in shown.iter().zip(&values) {
        let text = printer.value(value);
        lines.extend((text != *local.text).then(|| format!("{} = {text}", local.text)));
    }
    let mut seen = FxHashSet::default();
    for sides in machine.constraints_among(&values)? {
        let [name, term] = sides.map(|side| printer.value(&side));
        // Between two names, freshness is the same either way round.
        if !seen.contains(&[term.clone(), name.clone()]) && seen.insert([name.clone(), term.clone()]) {
            lines.push(format!("{name} # {term}"));
        }
    }
    Ok(lines)
}
