//! Functions, closures and their variables.

use smallscope_core::Span;

use super::builder::Builder;
use super::call::Target;
use super::intrinsics::intrinsic;
use super::operand::{Operand, Place};
use super::{Instance, Lowerer};
use crate::compile::escape::Escapes;
use crate::compile::tree::{self, Body, DeclaredId, Item, VariableId};
use crate::fault::{Fault, Result};
use crate::load::{Origin, library};
use crate::program::{Callee, Epilogue, Function, FunctionId, FunctionKind, Op, Registers, TypeId, UNWINDING_WORDS};

impl Lowerer<'_> {
    pub(super) fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        FunctionId::from_index(self.functions.len() - 1)
    }

    /// Gives an item at `span` its id, and has it lowered later.
    pub(super) fn enqueue(&mut self, item: Item, arguments: Vec<TypeId>, span: Span) -> FunctionId {
        let kind = match self.checker.origin_of(span.file) {
            origin if origin.is_users() => FunctionKind::User,
            _ if self.checker.is_atomic(span.file) => FunctionKind::Primitive,
            _ => FunctionKind::Library,
        };
        let id = self.add_function(Function { kind, ..Function::default() });
        self.queue.push_back((id, item, arguments));
        id
    }

    pub(super) fn function_id(&mut self, declared: DeclaredId, arguments: Vec<TypeId>) -> Result<FunctionId> {
        let key = (declared, arguments);
        if let Some(&known) = self.function_ids.get(&key) {
            return Ok(known);
        }
        if !self.types().can_instantiate(self.function_ids.len(), &key.1) {
            return Err(Fault::unsupported(self.builder.span, "generic code with instances this many or this large"));
        }
        let id = self.enqueue(Item::Function(declared), key.1.clone(), self.checker.function(declared).written.span);
        self.function_ids.insert(key, id);
        Ok(id)
    }

    /// `signature` is that of the instance.
    pub(super) fn declared_callee(
        &mut self,
        declared: DeclaredId,
        arguments: Vec<TypeId>,
        signature: TypeId,
    ) -> Result<Callee> {
        let written = self.checker.function(declared).written;
        if written.body.is_none() && self.checker.origin_of(written.span.file) == Origin::Model {
            let intrinsic = intrinsic(written.name.text).expect("the library declares only what the machine has");
            return Ok(Callee::Builtin(intrinsic, signature));
        }
        self.function_id(declared, arguments).map(Callee::Static)
    }

    /// A function of the library that lowered code calls.
    pub(super) fn library_function(&mut self, path: &str, name: &str) -> Result<Callee> {
        let declared = self.checker.library_function(path, name, self.builder.span)?;
        self.declared_callee(declared, Vec::new(), self.checker.function(declared).signature)
    }

    pub(super) fn call_prelude(&mut self, name: &str, arguments: &[Registers], result_words: u32) -> Result<Registers> {
        let callee = self.library_function(library::BUILTIN, name)?;
        self.invoke(callee, arguments, result_words)
    }

    pub(super) fn declared_function(
        &mut self,
        id: FunctionId,
        declared: DeclaredId,
        arguments: Vec<TypeId>,
    ) -> Result<()> {
        let name = self.checker.full_name(declared);
        let body = self.checker.body(declared);
        let function = self.checker.function(declared);
        let span = function.written.name.span;
        self.instance.bindings = function.type_parameters.iter().copied().zip(arguments).collect();
        self.item(id, name, span, |lowerer| {
            let body = body?;
            lowerer.enter_body(&body);
            lowerer.function_body(&body.function, &[])
        })
    }

    /// Makes a function that is in no other. If that cannot be done, calling it is refused.
    pub(super) fn item(
        &mut self,
        id: FunctionId,
        name: String,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let kind = self.functions[id.index()].kind;
        self.instance.id = Some(id);
        self.instance.origin = self.checker.origin_of(span.file);
        let lowered = self.with_builder(kind, span, lower).and_then(|((), builder)| builder.finish(name.clone()));
        self.functions[id.index()] = match lowered {
            Err(Fault::Unsupported(refusal)) => {
                self.builder = Builder::new(kind, span);
                self.refuse(refusal);
                std::mem::replace(&mut self.builder, Builder::outside()).finish(name)?
            }
            other => other?,
        };
        self.instance = Instance::outside();
        Ok(())
    }

    pub(super) fn enter_body(&mut self, body: &Body) {
        self.instance.escapes = Escapes::of(body, self.types());
        self.instance.variables.clone_from(&body.variables);
    }

    pub(super) fn type_of(&mut self, variable: VariableId) -> TypeId {
        self.concrete(self.instance.variables[variable.index()].ty)
    }

    pub(super) fn variable(&self, variable: VariableId) -> Operand {
        self.builder.variables[&variable].clone()
    }

    /// Takes registers for a variable: for its value, or for a pointer to that if it is in memory.
    pub(super) fn reserve(&mut self, variable: VariableId) -> Result<Registers> {
        let ty = self.type_of(variable);
        let is_in_memory = self.instance.escapes.is_in_memory(variable);
        let registers = self.registers(if is_in_memory { 1 } else { self.words(ty) })?;
        let local = Operand { ty, place: Place::Local(registers.start) };
        self.builder
            .variables
            .insert(variable, if is_in_memory { Operand::memory(ty, registers.start) } else { local });
        Ok(registers)
    }

    /// Those that [`Self::reserve`] took.
    pub(super) fn registers_of(&self, variable: VariableId) -> Registers {
        match self.variable(variable) {
            Operand { place: Place::Memory { pointer, .. }, .. } => Registers::one(pointer),
            Operand { place: Place::Local(start) | Place::Temporary(start), ty } => {
                Registers { start, len: self.words(ty) }
            }
            _ => unreachable!("a variable is in registers, or behind one"),
        }
    }

    /// Starts the life of a variable that has its registers.
    pub(super) fn initialise(&mut self, variable: VariableId, mut value: Registers) -> Result<()> {
        if self.instance.escapes.is_in_memory(variable) {
            value = Registers::one(self.spill(value)?);
        }
        self.copy(self.registers_of(variable).start, value);
        Ok(())
    }

    pub(super) fn declare_zero(&mut self, variable: VariableId) -> Result<()> {
        let to = self.reserve(variable)?;
        let Operand { ty, place } = self.variable(variable);
        if let Place::Local(_) = place {
            self.emit(Op::Fill { to, value: 0 });
            return Ok(());
        }
        self.transient(|lowerer| lowerer.zero(ty).and_then(|zero| lowerer.initialise(variable, zero)))
    }

    /// Lays out a function's first registers: its arguments, then what it captures.
    pub(super) fn enter_function(&mut self, parameters: &[VariableId], captured: &[VariableId]) -> Result<()> {
        let mut arguments = Vec::new();
        for &parameter in parameters {
            let ty = self.type_of(parameter);
            let argument = self.registers_for(ty)?;
            self.builder.variables.insert(parameter, Operand { ty, place: Place::Local(argument.start) });
            arguments.push(argument);
        }
        captured.iter().try_for_each(|variable| self.reserve(*variable).map(drop))?;
        for (&parameter, argument) in parameters.iter().zip(arguments) {
            if self.instance.escapes.is_in_memory(parameter) {
                let moved = Operand::memory(self.type_of(parameter), self.spill(argument)?);
                self.builder.variables.insert(parameter, moved);
            }
        }
        Ok(())
    }

    fn function_body(&mut self, function: &tree::Function, captured: &[VariableId]) -> Result<()> {
        self.enter_function(&function.parameters, captured)?;
        let start = self.builder.next;
        function.results.iter().chain(&function.postponed).try_for_each(|variable| self.declare_zero(*variable))?;
        let kept = Registers { start, len: self.builder.next - start };
        self.builder.postponed = function.postponed;
        self.block(&function.statements)?;
        self.builder.span = function.span;
        self.epilogue(&function.results, kept)
    }

    #[inline(never)]
    fn epilogue(&mut self, results: &[VariableId], kept: Registers) -> Result<()> {
        if self.builder.defers || self.builder.postponed.is_some() {
            self.builder.next = self.builder.registers;
            let unwinding = self.registers(UNWINDING_WORDS)?.start;
            self.builder.epilogue = Some(Epilogue { start: self.builder.code.len() as u32, unwinding });
            self.defer_postponed()?;
            self.emit(Op::RunDeferred { unwinding, kept });
        }
        let values = results.iter().map(|result| self.load(&self.variable(*result))).collect::<Result<Vec<_>>>()?;
        let values = if let [only] = values[..] { only } else { self.gather(&values)? };
        self.emit(Op::Return(values));
        Ok(())
    }

    #[inline(never)]
    pub(super) fn function_literal(&mut self, function: &tree::Function, ty: TypeId) -> Result<Target> {
        self.closure(function.span, ty, |lowerer, captured| lowerer.function_body(function, captured))
    }

    /// A function inside the one being lowered. `body` gets the variables that it captures.
    pub(super) fn closure(
        &mut self,
        span: Span,
        ty: TypeId,
        body: impl FnOnce(&mut Self, &[VariableId]) -> Result<()>,
    ) -> Result<Target> {
        let captured = self.instance.escapes.captured_by(span).to_vec();
        let ((), builder) = self.with_builder(self.builder.kind, span, |lowerer| body(lowerer, &captured))?;
        self.finish_closure(builder, &captured, ty)
    }

    #[inline(never)]
    fn finish_closure(&mut self, builder: Box<Builder>, captured: &[VariableId], ty: TypeId) -> Result<Target> {
        let id = self.add_function(Function { outermost: self.instance.id, ..builder.finish("func".to_owned())? });
        let start = self.builder.next;
        for &variable in captured {
            let copy = self.gather(&[self.registers_of(variable)])?;
            if !self.instance.escapes.is_in_memory(variable) {
                self.allow_forgetting(
                    copy,
                    self.variable(variable).ty,
                    self.instance.variables[variable.index()].declaration,
                );
            }
        }
        let captured = Registers { start, len: self.builder.next - start };
        Ok(Target { captured, ..Target::new(Callee::Static(id), ty) })
    }
}
