//! Calls, whether made now, deferred or in a new goroutine, and functions as values.

use smallscope_core::Span;

use super::Compiler;
use super::builder::Builder;
use super::names::Meaning;
use super::operand::Operand;
use crate::fault::{Fault, Result};
use crate::program::{Callee, FunctionId, FunctionKind, Op, Registers, Signature, Type, TypeId};
use crate::syntax::ast::{self, Call};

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

enum Argument<'a> {
    Value(Operand),
    /// Its instance depends on the parameter that it is for.
    Generic(&'a ast::Function<'a>, Vec<TypeId>),
}

/// A call whose arguments have been evaluated.
pub(super) enum Prepared {
    Call {
        callee: Callee,
        arguments: Registers,
        result: TypeId,
    },
    /// A conversion, or a builtin that needs no call.
    Done(Operand),
}

impl<'a> Compiler<'a> {
    pub(super) fn signature_of(&self, ty: TypeId, span: Span) -> Result<Signature> {
        match &self.types[ty] {
            Type::Function(signature) => Ok(signature.clone()),
            _ => Err(Fault::invalid(span, format!("a `{}` cannot be called", self.types.show(ty)))),
        }
    }

    pub(super) fn call(&mut self, call: &'a Call<'a>, span: Span) -> Result<Operand> {
        match self.prepare(call, span)? {
            Prepared::Done(operand) => Ok(operand),
            Prepared::Call { callee, arguments, result } => {
                let results = self.registers_for(result)?;
                self.emit_at(span, Op::Call { callee, arguments, results });
                Ok(Operand::temporary(result, results.start))
            }
        }
    }

    /// For `go` and `defer`: a function of the user's, so that it has a place in their file, and its arguments.
    pub(super) fn postponed(&mut self, call: &'a Call<'a>, span: Span) -> Result<(FunctionId, Registers)> {
        let Prepared::Call { callee, arguments, result } = self.prepare(call, span)? else {
            return Err(Fault::invalid(span, "this needs a call whose result can be ignored"));
        };
        self.require_receiver(callee, arguments);
        if let Callee::Static(function) = callee
            && self.functions[function.index()].kind == FunctionKind::User
        {
            return Ok((function, arguments));
        }
        let name = call.callee.type_name().map_or("func", |name| name.text).to_owned();
        let adapter = self.adapter(name, span, |compiler| {
            let arguments = compiler.registers(arguments.len)?;
            compiler.invoke(callee, &[arguments], compiler.types.words(result))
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

    /// A function with no names of its own. `body` gives what it returns.
    pub(super) fn adapter(
        &mut self,
        name: String,
        span: Span,
        body: impl FnOnce(&mut Self) -> Result<Registers>,
    ) -> Result<FunctionId> {
        let inner = Builder::new(self.builder.id, FunctionKind::Adapter, span);
        let outer = std::mem::replace(&mut self.builder, inner);
        let compiled = body(self).map(|results| self.emit(Op::Return(results)));
        let inner = std::mem::replace(&mut self.builder, outer);
        self.functions.push(compiled.and_then(|()| inner.finish(name))?);
        Ok(FunctionId::from_index(self.functions.len() - 1))
    }

    fn prepare(&mut self, call: &'a Call<'a>, span: Span) -> Result<Prepared> {
        let target = match self.meaning(&call.callee)? {
            Meaning::Builtin(name) => return self.builtin(name, call, span),
            Meaning::Type(ty) => {
                let [argument] = &call.arguments[..] else {
                    return Err(Fault::invalid(span, "a conversion takes one value"));
                };
                let operand = self.operand(argument)?;
                let converted = self.conversion(operand, ty, span)?;
                // A value of a type parameter is never a constant.
                if call.callee.as_name().is_some_and(|name| self.type_argument(name.text).is_some()) {
                    return Ok(Prepared::Done(Operand::temporary(ty, self.load(&converted)?.start)));
                }
                return Ok(Prepared::Done(converted));
            }
            Meaning::GenericFunction(function, written) => return self.prepare_generic(function, &written, call, span),
            Meaning::Function(target) => target,
            other => {
                let function = self.as_value(other, call.callee.span)?;
                Target { receiver: Some(self.load(&function)?), ..Target::new(Callee::Value, function.ty) }
            }
        };
        self.prepare_target(target, call, span)
    }

    fn arguments(&mut self, call: &'a Call<'a>) -> Result<Vec<(Argument<'a>, Span)>> {
        let mut arguments = Vec::new();
        for expr in &call.arguments {
            let values = match self.meaning(expr)? {
                Meaning::GenericFunction(function, written) => {
                    arguments.push((Argument::Generic(function, written), expr.span));
                    continue;
                }
                other => self.as_value(other, expr.span)?,
            };
            let values = self.unpack(values)?;
            if values.len() != 1 && (call.arguments.len() > 1 || values.is_empty()) {
                return Err(Fault::invalid(expr.span, format!("expected one value, found {}", values.len())));
            }
            for operand in values {
                let operand = if operand.is_local() { operand } else { self.snapshot(operand)? };
                arguments.push((Argument::Value(operand), expr.span));
            }
        }
        Ok(arguments)
    }

    /// The type that the argument at an index is assigned to.
    fn parameter_type(&self, signature: &Signature, index: usize, call: &Call) -> TypeId {
        match signature.parameters.last().map(|last| &self.types[*last]) {
            Some(Type::Slice(element))
                if signature.is_variadic && !call.spreads && index + 1 >= signature.parameters.len() =>
            {
                *element
            }
            _ => signature.parameters.get(index).copied().unwrap_or(TypeId::NIL),
        }
    }

    fn prepare_generic(
        &mut self,
        function: &'a ast::Function<'a>,
        written: &[TypeId],
        call: &'a Call<'a>,
        span: Span,
    ) -> Result<Prepared> {
        let arguments = self.arguments(call)?;
        let mut inference = self.begin_inference(function, written)?;
        let signature = self.signature_of(inference.signature, span)?;
        let mut typed = Vec::new();
        for (index, (argument, _)) in arguments.iter().enumerate() {
            if let Argument::Value(operand) = argument {
                let pattern = self.parameter_type(&signature, index, call);
                self.unify_types(&mut inference, pattern, operand.ty)?;
                typed.push((pattern, operand.ty));
            }
        }
        self.infer_from_constraints(&mut inference)?;
        self.infer_from_constants(&mut inference, &typed);
        for (index, (argument, span)) in arguments.iter().enumerate() {
            if let Argument::Generic(function, written) = argument {
                let pattern = self.parameter_type(&signature, index, call);
                let known = self.known_parts(pattern, Some(&inference));
                let actual = self.instance_as(function, written, &known, *span)?.signature;
                self.unify_types(&mut inference, pattern, actual)?;
            }
        }
        let target = self.finish_inference(inference, call.callee.span)?;
        self.pass(target, arguments, call, span)
    }

    pub(super) fn prepare_target(&mut self, target: Target, call: &'a Call<'a>, span: Span) -> Result<Prepared> {
        let arguments = self.arguments(call)?;
        self.pass(target, arguments, call, span)
    }

    /// A generic function as a value of the type `ty`.
    pub(super) fn generic_value(
        &mut self,
        function: &'a ast::Function<'a>,
        written: &[TypeId],
        ty: TypeId,
        span: Span,
    ) -> Result<Operand> {
        let known = self.known_parts(ty, None);
        let target = self.instance_as(function, written, &known, span)?;
        self.function_value(target, span)
    }

    fn pass(
        &mut self,
        target: Target,
        arguments: Vec<(Argument<'a>, Span)>,
        call: &'a Call<'a>,
        span: Span,
    ) -> Result<Prepared> {
        let signature = self.signature_of(target.signature, call.callee.span)?;
        let mut operands = Vec::new();
        for (index, (argument, span)) in arguments.into_iter().enumerate() {
            let operand = match argument {
                Argument::Value(operand) => operand,
                Argument::Generic(function, written) => {
                    self.generic_value(function, &written, self.parameter_type(&signature, index, call), span)?
                }
            };
            operands.push((operand, span));
        }
        let packs = signature.is_variadic && !call.spreads;
        let fixed = signature.parameters.len() - usize::from(packs);
        if operands.len() < fixed || operands.len() > fixed && !packs {
            return Err(Fault::invalid(span, format!("expected {fixed} arguments, found {}", operands.len())));
        }
        let rest = operands.split_off(fixed);
        let mut parts = Vec::from_iter(target.receiver);
        for ((operand, span), ty) in operands.into_iter().zip(&signature.parameters) {
            let mut value = self.coerce(operand, *ty, span)?;
            if self.builder.started_call == Some(call.callee.span) {
                value = self.gather(&[value])?;
                self.allow_forgetting(value, *ty, span);
            }
            parts.push(value);
        }
        if packs {
            parts.push(self.pack(rest, signature.parameters[fixed])?);
        }
        parts.push(target.captured);
        parts.retain(|part| part.len > 0);
        let arguments = if let [only] = parts[..] { only } else { self.gather(&parts)? };
        Ok(Prepared::Call { callee: target.callee, arguments, result: self.types.tuple(&signature.results) })
    }

    /// The arguments of a variadic parameter, as a slice of type `ty`.
    pub(super) fn pack(&mut self, operands: Vec<(Operand, Span)>, ty: TypeId) -> Result<Registers> {
        let (Type::Slice(element), false) = (self.types[ty].clone(), operands.is_empty()) else { return self.zero(ty) };
        let slice = self.new_slice(ty, operands.len() as u32)?;
        for (index, (operand, span)) in (0..).zip(operands) {
            let from = self.transient(|compiler| compiler.coerce(operand, element, span))?;
            self.emit(Op::Store { pointer: slice.start, offset: index * from.len, from });
        }
        Ok(slice)
    }

    pub(super) fn function_value(&mut self, target: Target, span: Span) -> Result<Operand> {
        let (function, captured) = match (target.callee, target.receiver) {
            (Callee::Static(function), None) => (function, target.captured),
            // A method value captures its receiver.
            (callee, receiver) => {
                let signature = self.signature_of(target.signature, span)?;
                let receiver = receiver.unwrap_or_default();
                self.require_receiver(callee, receiver);
                let adapter = self.adapter("func".to_owned(), span, |compiler| {
                    let arguments = compiler.registers(compiler.types.total_words(&signature.parameters))?;
                    let receiver = compiler.registers(receiver.len)?;
                    compiler.invoke(callee, &[receiver, arguments], compiler.types.total_words(&signature.results))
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
