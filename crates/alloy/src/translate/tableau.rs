//! Temporal operators with no bound on the steps: a command becomes one step of a transition system.
//!
//! Every formula is translated at the first of two states. A prime reads the second state, unless its operand looks
//! ahead itself; then, as for the other operators, the system has a latch for it.

use std::sync::Arc;

use smallscope_alloy_syntax::ast::{Binary, TemporalBinary, TemporalUnary, Unary};
use smallscope_core::Diagnostic;
use smallscope_sat::{Circuit, Lit, System};

use super::time::Moment;
use super::{Algebra, Freedom, Marks, Matrix, Place, Translator, Value, conjuncts};
use crate::Halt;
use crate::model::{Command, ExprId, Model, Op, Reach};

pub(super) struct Tableau {
    system: System,
    /// How many temporal operators have been given to the system.
    uses: usize,
    /// The witnesses that last for the whole trace, and that every instance has.
    witnesses: Vec<Arc<Matrix>>,
}

/// The system whose fair paths are the traces of a command. `symmetry` is the length of the predicates that break it.
pub(crate) fn transition_system(
    model: &Model,
    command: &Command,
    mut algebra: Algebra,
    symmetry: usize,
) -> Result<(Circuit, System), Halt> {
    let timings = model.timings(&model.reachable_from(command), false);
    let mut lasting = Vec::new();
    let mut initial = Vec::new();
    for fact in &model.facts {
        conjuncts(model, fact.body, if fact.invariant { &mut lasting } else { &mut initial });
    }
    conjuncts(model, command.goal, &mut initial);
    let is_timeless = |formula: &mut ExprId| timings[formula.index()].reach == Reach::Constant;
    let timeless: Vec<ExprId> =
        initial.extract_if(.., is_timeless).chain(lasting.extract_if(.., is_timeless)).collect();
    let (comparisons, timeless): (Vec<_>, Vec<_>) = timeless.into_iter().partition(|&formula| {
        matches!(model[formula].op, Op::IN | Op::EQUAL | Op::Counted(_)) && !timings[formula.index()].shifts
    });
    let given = Translator::new(model, &mut algebra, Marks::Original, None).require(&comparisons)?;
    algebra.assume(given);
    algebra.enter(model, 1)?;
    algebra.enter(model, 0)?;

    let system = System::new(&mut algebra.circuit);
    let mut translator = Translator::new(model, &mut algebra, Marks::Original, None);
    translator.memory.timings = timings;
    translator.tableau = Some(Tableau { system, uses: 0, witnesses: Vec::new() });
    let always = [given, translator.require(&timeless)?, translator.require_expanded(&lasting)?];
    let initially = translator.require(&initial)?;
    let Tableau { mut system, witnesses, .. } = translator.tableau.take().expect("it was just given");
    drop(translator);

    system.require_initially(initially);
    always.into_iter().chain([algebra.structure]).for_each(|lit| system.require_always(lit));
    let fixed = algebra.relations(model, 0, false).into_iter().chain(witnesses).collect();
    system.require_always(algebra.compare_further(&mut algebra.lex_leader(), fixed, symmetry)?);
    for (&current, &next) in algebra.frames[0].inputs.iter().zip(&algebra.frames[1].inputs) {
        system.add_latch(current, next);
    }
    let homes = model.declared_sigs().filter_map(|sig| algebra.homes.get(&sig)).flat_map(|home| home.lits());
    algebra.configuration().into_iter().chain(homes).for_each(|input| system.add_constant(input));
    Ok((algebra.circuit, system))
}

impl Translator<'_> {
    fn in_system(&mut self, add: impl FnOnce(&mut System, &mut Circuit) -> Lit) -> Lit {
        let tableau = self.tableau.as_mut().expect("only a tableau's operators are put in a system");
        tableau.uses += 1;
        add(&mut tableau.system, &mut self.algebra.circuit)
    }

    pub(super) fn tableau_uses(&self) -> usize {
        self.tableau.as_ref().map_or(0, |tableau| tableau.uses)
    }

    /// Makes the witnesses of a binder last, since its body reads them at other times.
    pub(super) fn keep_witnesses(
        &mut self,
        binder: ExprId,
        witnesses: &[Arc<Matrix>],
        place: Place,
    ) -> Result<(), Halt> {
        if place.freedom == Freedom::Repeated {
            let message =
                "with no bound on the steps, this quantifier over sets or relations cannot have a temporal formula";
            return Err(Halt::Unsupported(Diagnostic::new(self.model[binder].span, message)));
        }
        let Some(tableau) = &mut self.tableau else { return Ok(()) };
        for witness in witnesses {
            let inputs: Vec<Lit> = witness.lits().collect();
            inputs.iter().for_each(|&input| tableau.system.add_constant(input));
            if witness.functional {
                tableau.system.require_always(self.algebra.circuit.at_most_one(&inputs));
            }
            tableau.witnesses.extend((place.freedom == Freedom::Required).then(|| witness.clone()));
        }
        Ok(())
    }

    fn one_step_on(&mut self, id: ExprId, place: Place) -> Result<Value, Halt> {
        if !self.timing(id).shifts {
            return self.at(Moment { state: 1, lap: 0 }, id, place);
        }
        let now = self.value(id, place, usize::MAX)?;
        let mut after = |lit: Lit| self.in_system(|system, circuit| system.after(circuit, lit));
        Ok(Value { overflow: after(now.overflow), integer_variable: now.integer_variable, ..now.map(after) })
    }

    pub(super) fn symbolic(&mut self, id: ExprId, place: Place) -> Result<Value, Halt> {
        use {TemporalBinary::*, TemporalUnary::*};
        let model = self.model;
        let op = model[id].op;
        let operands = &model[id].operands;
        let repeated = place.at_most(Freedom::Repeated);
        match op {
            Op::Unary(Unary::Prime) => return self.one_step_on(operands[0], self.exactly(place)),
            Op::Unary(Unary::Temporal(After)) => return self.one_step_on(operands[0], repeated),
            _ => {}
        }
        let truths = operands.iter().map(|&operand| Ok(self.value(operand, repeated, usize::MAX)?.truth()));
        let truths = truths.collect::<Result<Vec<Lit>, Halt>>()?;
        let is_dual = matches!(
            op,
            Op::Unary(Unary::Temporal(Always | Historically)) | Op::Binary(Binary::Temporal(Releases | Triggered))
        );
        let goal = truths[truths.len() - 1].negated_if(is_dual);
        let meanwhile = if truths.len() > 1 { truths[0].negated_if(is_dual) } else { Lit::TRUE };
        let is_relied_on = place.freedom == Freedom::Exact || place.positive != is_dual;
        let holds = self.in_system(|system, circuit| match op {
            Op::Then => truths.iter().rfold(Lit::TRUE, |rest, &member| {
                let follows = system.after(circuit, rest);
                circuit.and(member, follows)
            }),
            Op::Unary(Unary::Temporal(Before)) => system.before(circuit, goal),
            _ if op.is_past() => system.since(circuit, meanwhile, goal),
            _ => system.until(circuit, meanwhile, goal, is_relied_on),
        });
        Ok(holds.negated_if(is_dual).into())
    }
}
