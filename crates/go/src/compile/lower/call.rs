//! Calls, whether made now, deferred or in a new goroutine, and functions as values.

use smallscope_core::Span;

use super::Lowerer;
use super::operand::Operand;
use crate::compile::tree::{self, Call, Expr, ExprKind, Postponed, Values};
use crate::fault::Result;
use crate::program::{Callee, FunctionId, FunctionKind, Op, Registers, Signature, Type, TypeId};

/// Something to call.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub callee: Callee,
    pub signature: TypeId,
    /// What goes before the arguments: a receiver, or a function value.
    pub receiver: Option<Registers>,
    /// What goes after them: the variables that a literal captures.
    pub captured: Registers,
}

impl Target {
    pub fn new(callee: Callee, signature: TypeId) -> Self {
        Self { callee, signature, receiver: None, captured: Registers::default() }
    }
}

/// A call whose arguments have been evaluated.
#[derive(Clone, Copy)]
pub(super) struct Prepared {
    pub callee: Callee,
    pub arguments: Registers,
    pub result: TypeId,
}

impl Lowerer<'_> {
    pub(super) fn signature_of(&self, ty: TypeId) -> Result<Signature> {
        self.types().signature(ty).cloned().ok_or_else(|| self.unfit(ty))
    }

    #[inline(never)]
    pub(super) fn call(&mut self, call: &Call, ty: TypeId, span: Span) -> Result<Operand> {
        if let tree::Callee::Predeclared(predeclared) = call.callee
            && let Some(value) = self.computed_builtin(predeclared, &call.arguments, ty)?
        {
            return Ok(value);
        }
        let Prepared { callee, arguments, result } = self.prepare(call, false)?;
        let results = self.registers_for(result)?;
        self.emit_at(span, Op::Call { callee, arguments, results });
        Ok(Operand::temporary(result, results.start))
    }

    /// For `go` and `defer`: a function of the user's, so that it has a place in their file, and its arguments.
    #[inline(never)]
    pub(super) fn postponed(&mut self, postponed: &Postponed, is_started: bool) -> Result<(FunctionId, Registers)> {
        let Prepared { callee, arguments, result } = self.prepare(&postponed.call, is_started)?;
        self.require_receiver(callee, arguments);
        if let Callee::Static(function) = callee
            && self.functions[function.index()].kind == FunctionKind::User
        {
            return Ok((function, arguments));
        }
        let name = postponed.name.as_deref().unwrap_or("func").to_owned();
        let adapter = self.adapter(name, self.builder.span, |lowerer| {
            let arguments = lowerer.registers(arguments.len)?;
            lowerer.invoke(callee, &[arguments], lowerer.words(result))
        })?;
        Ok((adapter, arguments))
    }

    /// Taking a method of a nil interface panics, even if it is called later.
    fn require_receiver(&mut self, callee: Callee, arguments: Registers) {
        if let Callee::Method(_) = callee {
            let end = self.label();
            self.emit(Op::JumpIf { condition: arguments.start, is: true, target: end });
            self.emit(Op::Load { to: Registers::default(), pointer: arguments.start, offset: 0 });
            self.place(end);
        }
    }

    /// A function with no variables of its own. `body` gives what it returns.
    pub(super) fn adapter(
        &mut self,
        name: String,
        span: Span,
        body: impl FnOnce(&mut Self) -> Result<Registers>,
    ) -> Result<FunctionId> {
        let lower = |lowerer: &mut Self| body(lowerer).map(|results| lowerer.emit(Op::Return(results)));
        let ((), builder) = self.with_builder(FunctionKind::Adapter, span, lower)?;
        Ok(self.add_function(builder.finish(name)?))
    }

    /// The function that an expression is.
    pub(super) fn target(&mut self, function: &Expr) -> Result<Target> {
        let ty = self.concrete(function.ty);
        match &*function.kind {
            ExprKind::Function(declared, arguments) => {
                let arguments = arguments.iter().map(|argument| self.concrete(*argument)).collect();
                Ok(Target::new(self.declared_callee(*declared, arguments, ty)?, ty))
            }
            ExprKind::Literal(literal) => self.function_literal(literal, ty),
            ExprKind::Method { receiver, name, .. } => {
                let receiver = self.operand(receiver)?;
                self.bound_method(receiver, name)
            }
            ExprKind::MethodExpression(owner, name) => {
                let owner = self.concrete(*owner);
                self.method_expression(owner, name, ty, function.span)
            }
            _ => Ok(Target { receiver: Some(self.value(function)?), ..Target::new(Callee::Value, ty) }),
        }
    }

    /// Evaluates the expression that gives several values, if there is one.
    pub(super) fn unpack_source(&mut self, values: &Values) -> Result<()> {
        let Some((source, variables)) = &values.source else { return Ok(()) };
        let mut start = self.value(source)?.start;
        for &variable in variables {
            let ty = self.type_of(variable);
            self.builder.variables.insert(variable, Operand::temporary(ty, start));
            start += self.words(ty);
        }
        Ok(())
    }

    pub(super) fn arguments(&mut self, values: &Values) -> Result<Vec<Operand>> {
        self.unpack_source(values)?;
        let mut operands = Vec::with_capacity(values.list.len());
        for expr in &values.list {
            let operand = self.operand(expr)?;
            operands.push(self.evaluated(operand)?);
        }
        Ok(operands)
    }

    fn prepare(&mut self, call: &Call, is_started: bool) -> Result<Prepared> {
        match &call.callee {
            tree::Callee::Predeclared(predeclared) => {
                let operands = self.arguments(&call.arguments)?;
                self.prepare_builtin(*predeclared, operands, call.spreads)
            }
            tree::Callee::Function(function) => {
                let target = self.target(function)?;
                let operands = self.arguments(&call.arguments)?;
                self.pass(target, operands, call, is_started)
            }
        }
    }

    #[inline(never)]
    fn pass(&mut self, target: Target, mut operands: Vec<Operand>, call: &Call, is_started: bool) -> Result<Prepared> {
        let signature = self.signature_of(target.signature)?;
        let packs = signature.is_variadic && !call.spreads;
        let fixed = signature.parameters.len() - usize::from(packs);
        let rest = operands.split_off(fixed.min(operands.len()));
        let mut parts = Vec::from_iter(target.receiver);
        for ((operand, ty), expr) in operands.into_iter().zip(&signature.parameters).zip(&call.arguments.list) {
            let mut value = self.coerce(&operand, *ty)?;
            if is_started {
                value = self.gather(&[value])?;
                self.allow_forgetting(value, *ty, expr.span);
            }
            parts.push(value);
        }
        if packs {
            parts.push(self.pack(&rest, signature.parameters[fixed])?);
        }
        parts.push(target.captured);
        parts.retain(|part| part.len > 0);
        let arguments = if let [only] = parts[..] { only } else { self.gather(&parts)? };
        Ok(Prepared { callee: target.callee, arguments, result: self.checker.types.tuple(&signature.results) })
    }

    /// The arguments of a variadic parameter, as a slice of type `ty`.
    pub(super) fn pack(&mut self, operands: &[Operand], ty: TypeId) -> Result<Registers> {
        let (&Type::Slice(element), false) = (&self.types()[ty], operands.is_empty()) else { return self.zero(ty) };
        let slice = self.new_slice(ty, operands.len() as u32)?;
        for (index, operand) in (0..).zip(operands) {
            let from = self.transient(|lowerer| lowerer.coerce(operand, element))?;
            self.emit(Op::Store { pointer: slice.start, offset: index * from.len, from });
        }
        Ok(slice)
    }

    #[inline(never)]
    pub(super) fn function_value(&mut self, target: Target, span: Span) -> Result<Operand> {
        let (function, captured) = match (target.callee, target.receiver) {
            (Callee::Static(function), None) => (function, target.captured),
            // A method value captures its receiver.
            (callee, receiver) => {
                let signature = self.signature_of(target.signature)?;
                let receiver = receiver.unwrap_or_default();
                self.require_receiver(callee, receiver);
                let adapter = self.adapter("func".to_owned(), span, |lowerer| {
                    let arguments = lowerer.registers(lowerer.types().total_words(&signature.parameters))?;
                    let receiver = lowerer.registers(receiver.len)?;
                    lowerer.invoke(callee, &[receiver, arguments], lowerer.types().total_words(&signature.results))
                })?;
                (adapter, receiver)
            }
        };
        let mut value = self.integer(function.index() as i64 + 1);
        if captured.len > 0 {
            let closure = self.gather(&[Registers::one(value), captured])?;
            value = self.spill(closure)?;
        }
        Ok(Operand::temporary(target.signature, value))
    }
}
