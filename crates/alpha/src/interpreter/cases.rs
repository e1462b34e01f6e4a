//! Case analysis: for `forall`, and for arithmetic on a variable.

use super::{Context, Interpreter, State, Step, Task};
use crate::program::{Goal, Role, Symbol, Type, TypeId};
use crate::value::Value;

impl<'a> Interpreter<'a> {
    /// Either leaves the first open variable as it is, or splits it.
    pub(super) fn cases(
        &self,
        goal: &'a Goal,
        context: Context<'a>,
        term: Value,
        open: Vec<(Value, Type)>,
        state: &mut State<'a>,
        others: &mut Vec<State<'a>>,
    ) -> Step {
        let (Goal::Forall(local, body) | Goal::Cases(local, body)) = goal else { return Step::Failed };
        let Some(((variable, ty), rest)) = open.split_first() else {
            state.tasks.push(Task::Prove(body, Context { barrier: others.len(), ..context.with(*local, term) }));
            return Step::Done;
        };
        let has_cases =
            !matches!(ty.id(), None | Some(TypeId::INT | TypeId::CHAR)) && !self.definitions.is_name_type(ty);
        let fuel = state.fuel.checked_sub(ty.id().is_some_and(TypeId::is_counted).into());
        if let Some(fuel) = fuel.filter(|_| has_cases) {
            let mut split = State { fuel, ..state.clone() };
            let mut is_possible = true;
            for (symbol, types) in self.definitions.constructors(ty).into_iter().rev() {
                let bound = (symbol == Symbol::ABSTRACT).then(|| split.constraints.name(""));
                let outer = context.free_values(goal);
                is_possible &= bound.iter().all(|name| outer.iter().all(|value| split.constraints.fresh(name, value)));
                let parts = types.into_iter().skip(bound.iter().len()).map(|ty| (split.constraints.universal(), ty));
                let parts: Vec<_> = parts.collect();
                let case =
                    Value::node(symbol, bound.into_iter().chain(parts.iter().map(|part| part.0.clone())).collect());
                let term = replace(&term, variable, &case);
                let open = [&parts, rest].concat();
                split.tasks.push(Task::Cases(goal, context.clone(), term, open));
            }
            others.extend(is_possible.then_some(split));
        }
        state.tasks.push(Task::Cases(goal, context, term, rest.to_vec()));
        Step::Done
    }

    /// Leaves an alternative for each of `numbers` as the first operand of an `is` that has no value.
    pub(super) fn try_numbers(
        &self,
        goal: &'a Goal,
        context: &Context<'a>,
        state: &State<'a>,
        others: &mut Vec<State<'a>>,
    ) {
        let (Goal::Is([_, expression], ..), false) = (goal, state.constraints.is_too_deep) else { return };
        let expression = state.constraints.apply(&Value::of_term(expression, &context.locals));
        let is_arithmetic = |symbol: Symbol| {
            let info = &self.definitions[symbol];
            matches!(info.role, Role::Builtin(_)) && info.arguments.first().and_then(Type::id) == Some(TypeId::INT)
        };
        let operations = expression.walk().filter_map(Value::parts).filter(|(symbol, _)| is_arithmetic(*symbol));
        let mut operands = operations.flat_map(|(_, operands)| operands);
        let Some(open) = operands.find(|operand| operand.variable().is_some()) else { return };
        for &number in self.numbers.iter().rev() {
            let mut case = state.clone();
            case.tasks.push(Task::Prove(goal, context.clone()));
            others.extend(case.constraints.unify(open, &Value::Int(number)).then_some(case));
        }
    }
}

fn replace(term: &Value, variable: &Value, replacement: &Value) -> Value {
    if term == variable { replacement.clone() } else { term.map(|part| replace(part, variable, replacement)) }
}
