//! Ranging over a function. The body becomes a closure, which notes in a variable where it wants the loop to be left
//! for, and returns false. The function around it then goes there.

use smallscope_core::Span;

use super::Compiler;
use super::builder::{Exit, Label};
use super::function::Variable;
use super::names::Meaning;
use super::operand::Operand;
use crate::fault::{Fault, Result};
use crate::program::{Callee, Op, Operator, Registers, Scalar, TypeId};
use crate::syntax::ast::{Assignment, Block, Name};

/// No name of the user's starts so. It holds zero while the loop goes on, and then one more than an index into its
/// [destinations](Compiler::destinations).
const STATE: &str = "#state";

impl<'a> Compiler<'a> {
    pub(super) fn function_loop(
        &mut self,
        iterator: &Operand,
        clause: &'a Assignment<'a>,
        body: &'a Block<'a>,
        name: Option<&'a str>,
    ) -> Result<()> {
        let span = self.builder.span;
        let [yielder] = self.signature_of(iterator.ty, span)?.parameters[..] else {
            return Err(Fault::invalid(span, format!("a `{}` cannot be ranged over", self.types.show(iterator.ty))));
        };
        let yielded = self.signature_of(yielder, span)?.parameters;
        let iterator = self.load(iterator)?;
        let state_name = Name { text: STATE, span: Span { end: span.start, ..span } };
        let zero = self.zero(TypeId::INT)?;
        let state = self.bind(state_name, TypeId::INT, zero)?.operand();
        let outer_exits = self.builder.exits.clone();
        let outer_results = self.builder.outer_results.unwrap_or(self.builder.results.len());

        let target = self.closure(span, yielder, |compiler, captured| {
            compiler.builder.outer_results = Some(outer_results);
            compiler.builder.returns = compiler.label();
            for exit in outer_exits {
                let next_round = exit.next_round.map(|_| compiler.label());
                let end = compiler.label();
                compiler.builder.exits.push(Exit { end, next_round, next_clause: None, ..exit });
            }
            compiler.loop_body(&yielded, captured, state_name, (clause, body), name)
        })?;
        let yielder = self.function_value(target, span)?;
        let yielder = self.load(&yielder)?;
        self.invoke(Callee::Value, &[iterator, yielder], 0)?;

        let end = self.label();
        let wanted = self.snapshot(state.clone())?;
        let wanted = self.load(&wanted)?.start;
        let finished = Registers::one(self.integer(1));
        self.store(&state, finished, span)?;
        for (code, target) in (1..).zip(self.destinations(end)) {
            let code = self.integer(code);
            let condition = self.compute(Operator::Equal, Scalar::INT, wanted, code);
            self.emit(Op::JumpIf { condition, is: true, target });
        }
        self.place(end);
        Ok(())
    }

    /// All that a loop can be left for: its `end`, a return, and the exits of the statements around it.
    fn destinations(&self, end: Label) -> Vec<Label> {
        let outer = self.builder.exits.iter().flat_map(|exit| [exit.end].into_iter().chain(exit.next_round));
        [end, self.builder.returns].into_iter().chain(outer).collect()
    }

    fn loop_body(
        &mut self,
        yielded: &[TypeId],
        captured: &[(&'a str, Variable)],
        state: Name<'a>,
        (clause, body): (&'a Assignment<'a>, &'a Block<'a>),
        name: Option<&'a str>,
    ) -> Result<()> {
        let span = self.builder.span;
        let arguments = self.enter_body(yielded, captured)?;
        let Meaning::Value(state) = self.look_up(state)? else { unreachable!("the loop has declared it") };
        let has_ended = self.load(&state)?;
        let check = self.prelude_function("checkIteration")?.callee;
        self.invoke(check, &[has_ended], 0)?;
        let values = yielded.iter().zip(arguments).map(|(ty, argument)| Operand::temporary(*ty, argument.start));
        self.assign_values(clause, values.collect())?;
        let end = self.label();
        let next_round = self.label();
        self.body_with_exit(Exit { name, end, next_round: Some(next_round), next_clause: None }, body)?;
        if self.builder.unplaced_label().is_some() {
            return Err(Fault::unsupported(span, "a `goto` out of a loop over a function"));
        }
        self.place(next_round);
        let goes_on = Registers::one(self.integer(1));
        self.emit(Op::Return(goes_on));
        for (code, label) in (1..).zip(self.destinations(end)) {
            self.place(label);
            let code = Registers::one(self.integer(code));
            self.store(&state, code, span)?;
            let stops = self.zero(TypeId::BOOL)?;
            self.emit(Op::Return(stops));
        }
        Ok(())
    }
}
