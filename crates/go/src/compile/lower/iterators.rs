//! Ranging over a function.
//!
//! The body becomes a closure. To jump out of the loop, it notes in a variable where it wants to go, and returns false.
//! The function around it then goes there. What the body defers is collected in a slice, and deferred by that function
//! when the loop has ended, or when a panic passes through.

use super::Lowerer;
use super::call::Target;
use crate::compile::tree::{LabelId, Postponed, Range, VariableId};
use crate::fault::Result;
use crate::program::{Builtin, Callee, Op, Operator, Registers, Scalar, Type, TypeId};

/// The state of a loop is zero while it goes on. After that it is this, or higher for each label that it can jump to.
const FINISHED: i64 = 1;

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn function_loop(&mut self, range: &Range, state: VariableId) -> Result<()> {
        let span = self.builder.span;
        let iterator = self.operand(&range.subject)?;
        let yielder = *self.signature_of(iterator.ty)?.parameters.first().ok_or_else(|| self.unfit(iterator.ty))?;
        let iterator = self.load(&iterator)?;
        self.declare_zero(state)?;
        let mut destinations = Vec::new();
        let body = self.closure(span, yielder, |lowerer, captured| {
            destinations = lowerer.loop_body(range, state, captured)?;
            Ok(())
        })?;
        self.run_iterator(iterator, body, state, &destinations)
    }

    /// Gives the labels that it leaves the loop for.
    fn loop_body(&mut self, range: &Range, state: VariableId, captured: &[VariableId]) -> Result<Vec<LabelId>> {
        self.enter_function(&range.variables, captured)?;
        let state = self.variable(state);
        let has_ended = self.load(&state)?;
        self.call_prelude("checkIteration", &[has_ended], 0)?;
        self.block(&range.body)?;
        let goes_on = Registers::one(self.integer(1));
        self.emit(Op::Return(goes_on));
        let destinations = self.builder.outer_labels();
        for (code, &destination) in (FINISHED + 1..).zip(&destinations) {
            let label = self.named_label(destination);
            self.place(label);
            let code = Registers::one(self.integer(code));
            self.store(&state, code)?;
            let stops = self.zero(TypeId::BOOL)?;
            self.emit(Op::Return(stops));
        }
        Ok(destinations)
    }

    #[inline(never)]
    fn run_iterator(
        &mut self,
        iterator: Registers,
        body: Target,
        state: VariableId,
        destinations: &[LabelId],
    ) -> Result<()> {
        let yielder = self.function_value(body, self.builder.span)?;
        let yielder = self.load(&yielder)?;
        self.invoke(Callee::Value, &[iterator, yielder], 0)?;
        self.defer_postponed()?;
        let state = self.variable(state);
        let wanted = self.load(&state)?.start;
        let finished = Registers::one(self.integer(FINISHED));
        self.store(&state, finished)?;
        for (code, &destination) in (FINISHED + 1..).zip(destinations) {
            let code = self.integer(code);
            let condition = self.compute(Operator::Equal, Scalar::INT, wanted, code);
            let target = self.named_label(destination);
            self.emit(Op::JumpIf { condition, is: true, target });
        }
        Ok(())
    }

    /// A `defer` in the body of a loop over a function.
    pub(super) fn postpone(&mut self, call: &Postponed, list: VariableId) -> Result<()> {
        let (function, arguments) = self.postponed(call, false)?;
        let list = self.variable(list);
        let Type::Slice(element) = self.types()[list.ty] else { unreachable!("the checker has made it a slice") };
        let bound = Target { receiver: Some(arguments), ..Target::new(Callee::Static(function), element) };
        let closure = self.function_value(bound, self.builder.span)?;
        let operands = [self.load(&list)?, self.pack(&[closure], list.ty)?];
        let longer = self.invoke(Callee::Builtin(Builtin::Append, list.ty), &operands, 3)?;
        self.store(&list, longer)
    }

    /// Defers the calls that the loops of this function have collected, if it has such loops.
    pub(super) fn defer_postponed(&mut self) -> Result<()> {
        let Some(list) = self.builder.postponed.map(|list| self.variable(list)) else { return Ok(()) };
        let function = self.adapter("func".to_owned(), self.builder.span, |lowerer| {
            let closure = lowerer.registers(1)?;
            lowerer.invoke(Callee::Value, &[closure], 0)
        })?;
        let calls = self.load(&list)?;
        let none = self.zero(list.ty)?;
        self.store(&list, none)?;
        let end = self.label();
        let (start, index, _) = self.count_up(calls.start + 1, Scalar::INT, end);
        let closure = self.element(calls.start, index, TypeId::INT);
        let arguments = self.load(&closure)?;
        self.emit(Op::Defer { function, arguments });
        self.emit(Op::Jump(start));
        self.place(end);
        Ok(())
    }
}
