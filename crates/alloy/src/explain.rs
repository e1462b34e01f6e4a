//! Why a command has the verdict that it has. Each answer comes from solving variants of the command.

use smallscope_core::{Budget, Span, order_by};

use crate::load::library;
use crate::model::{Command, ExprId, Formula, Model, Op, Type};
use crate::{Analysis, Bounds, Halt, Instance, Options, satisfies};

const CALLS_ENTERED: u32 = 3;

/// Constraints that no instance within the scope satisfies together.
pub struct Conflict {
    pub constraints: Vec<Span>,
    /// Without any one of them there is an instance. False if the budget ended before that was shown.
    pub is_minimal: bool,
}

/// Whether the other treatment of overflow gives the other verdict. `found` is the command's instance, if it has one.
pub fn depends_on_overflow(
    model: &Model,
    command: &Command,
    found: Option<(&Bounds, &Instance)>,
    options: Options,
    budget: &Budget,
) -> Result<bool, Halt> {
    let options = Options { prevent_overflow: !options.prevent_overflow, ..options };
    if !model.has_numbers(command) {
        return Ok(false);
    }
    if let Some((bounds, instance)) = found
        && satisfies(model, command, bounds, instance, options, budget)?
    {
        return Ok(false);
    }
    Ok(Analysis::new(model, command, options, budget)?.next_instance()?.is_some() != found.is_some())
}

/// For a command without an instance. A check has a conflict only if its facts have no instance by themselves.
pub fn conflict(model: &Model, command: &Command, options: Options, budget: &Budget) -> Result<Option<Conflict>, Halt> {
    let mut trial = Trial::new(model, command, options, budget);
    let is_written = |formula: &Formula| !library::holds(&model.sources[model[formula.body].span.file].name);
    let goal = Formula { name: command.label.clone(), body: command.goal, invariant: false };
    let mut needed = Vec::new();
    for formula in model.facts.iter().chain((!command.is_check).then_some(&goal)) {
        if is_written(formula) {
            split(model, formula, formula.body, if options.unrolls.is_some() { 0 } else { CALLS_ENTERED }, &mut needed);
        } else {
            trial.background.push(formula.clone());
        }
    }
    if command.is_check && trial.has_instance(needed.iter())? {
        return Ok(None);
    }
    // Most constraints have no part in it, so they are dropped in runs that halve in length.
    let mut run = needed.len().next_power_of_two();
    let mut is_minimal = true;
    while run > 0 && is_minimal {
        let mut start = 0;
        while start < needed.len() {
            let end = needed.len().min(start + run);
            match trial.has_instance(needed[..start].iter().chain(&needed[end..])) {
                Ok(false) => drop(needed.drain(start..end)),
                Ok(true) => start = end,
                Err(_) => (start, is_minimal) = (end, false),
            }
        }
        run /= 2;
    }
    // A declaration's constraints are placed at the field's name.
    let whole = |span: Span| {
        model
            .fields
            .iter()
            .find(|field| field.span == span)
            .map_or(span, |field| Span { end: model[field.bound].span.end, ..span })
    };
    let mut constraints: Vec<Span> = needed.iter().map(|formula| whole(model[formula.body].span)).collect();
    order_by(&mut constraints, |span| (span.file, span.start, span.end));
    constraints.dedup();
    Ok(Some(Conflict { constraints, is_minimal }))
}

/// The conjuncts of a formula, through `calls` levels of predicates without parameters.
fn split(model: &Model, whole: &Formula, id: ExprId, calls: u32, parts: &mut Vec<Formula>) {
    match model[id].op {
        Op::And => model[id].operands.iter().for_each(|&operand| split(model, whole, operand, calls, parts)),
        Op::Call(function) if model[id].operands.is_empty() && calls > 0 => {
            split(model, whole, model[function].body, calls - 1, parts)
        }
        _ => parts.push(Formula { body: id, ..whole.clone() }),
    }
}

/// Solves a command with any formulas in place of its facts and its goal.
struct Trial<'a> {
    model: Model,
    command: Command,
    /// What every trial keeps.
    background: Vec<Formula>,
    options: Options,
    budget: &'a Budget,
}

impl<'a> Trial<'a> {
    fn new(original: &Model, command: &Command, options: Options, budget: &'a Budget) -> Self {
        let mut model = original.clone();
        let truth = model.push(Op::And, &[], Type::formula(), command.span);
        // The translator takes a field's multiplicity for granted, but here the fact that states it may be gone.
        model.fields.iter_mut().filter(|field| !field.defined).for_each(|field| field.bound = truth);
        // Still mentioning everything keeps the command's strings, and its being temporal.
        let all: Vec<ExprId> = original.facts.iter().map(|fact| fact.body).chain([command.goal]).collect();
        let all = model.push(Op::And, &all, Type::formula(), command.span);
        let goal = model.push(Op::Or, &[truth, all], Type::formula(), command.span);
        let command = Command { goal, expect: None, ..command.clone() };
        Self {
            model,
            command,
            background: Vec::new(),
            options: Options { keep_dimacs: false, certify: false, ..options },
            budget,
        }
    }

    fn has_instance<'f>(&mut self, formulas: impl Iterator<Item = &'f Formula>) -> Result<bool, Halt> {
        self.budget.poll()?;
        self.model.facts = self.background.iter().cloned().chain(formulas.cloned()).collect();
        Ok(Analysis::new(&self.model, &self.command, self.options, self.budget)?.next_instance()?.is_some())
    }
}
