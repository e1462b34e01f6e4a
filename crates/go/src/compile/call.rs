//! Calls, whether made now, deferred or in a new goroutine, and functions as values.

use smallscope_core::Span;

use super::Compiler;
use super::builder::Builder;
use super::names::Meaning;
use super::operand::Operand;
use crate::fault::{Fault, Result};
use crate::program::{Callee, FunctionId, FunctionKind, Op, Registers, Signature, Type, TypeId};
use crate::syntax::ast::Call;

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

    /// A function with no names of its own. `body` gives what it returns.
    pub(super) fn adapter(
        &mut self,
        name: String,
        span: Span,
        body: impl FnOnce(&mut Self) -> Result<Registers>,
    ) -> Result<FunctionId> {
        let inner = Builder::new(self.builder.id, FunctionKind::Adapter, span);
        let outer = std::mem::replace(&mut self.builder, inner);
        let results = body(self)?;
        self.emit(Op::Return(results));
        let function = std::mem::replace(&mut self.builder, outer).finish(name)?;
        self.functions.push(function);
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
                return self.conversion(operand, ty, span).map(Prepared::Done);
            }
            Meaning::Function(target) => target,
            other => {
                let function = self.as_value(other, call.callee.span)?;
                Target { receiver: Some(self.load(&function)?), ..Target::new(Callee::Value, function.ty) }
            }
        };
        self.prepare_target(target, call, span)
    }

    pub(super) fn prepare_target(&mut self, target: Target, call: &'a Call<'a>, span: Span) -> Result<Prepared> {
        let signature = self.signature_of(target.signature, call.callee.span)?;
        let mut operands = Vec::new();
        for argument in &call.arguments {
            let values = if call.arguments.len() == 1 { self.values(argument)? } else { self.operand(argument)? };
            for operand in self.unpack(values)? {
                operands.push((if operand.is_local() { operand } else { self.snapshot(operand)? }, argument.span));
            }
        }
        let packs = signature.is_variadic && !call.spreads;
        let fixed = signature.parameters.len() - usize::from(packs);
        if operands.len() < fixed || operands.len() > fixed && !packs {
            return Err(Fault::invalid(span, format!("expected {fixed} arguments, found {}", operands.len())));
        }
        let rest = operands.split_off(fixed);
        let mut parts = Vec::from_iter(target.receiver);
        for ((operand, span), ty) in operands.into_iter().zip(&signature.parameters) {
            parts.push(self.coerce(operand, *ty, span)?);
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
