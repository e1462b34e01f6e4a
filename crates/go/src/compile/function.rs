//! Function bodies and their variables.
//!
//! A variable lives in registers unless its address is taken, or it is both captured and assigned to. So a closure
//! copies what never changes, and goroutines that run the same closure come out identical.

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::Span;

use super::Compiler;
use super::builder::Builder;
use super::call::Target;
use super::generics::Instance;
use super::names::{Binding, Declared};
use super::operand::{Operand, Place};
use crate::fault::{Fault, Result};
use crate::load::{Origin, library};
use crate::program::{
    Callee, Function, FunctionId, FunctionKind, Op, Register, Registers, Type, TypeId, UNWINDING_WORDS,
};
use crate::syntax::ast::{self, Block, Fields, Name};

/// Second names for a function's results, by which the body of a loop over a function finds them.
pub(super) const RESULTS: [&str; 8] = ["#0", "#1", "#2", "#3", "#4", "#5", "#6", "#7"];

#[derive(Clone, Copy)]
pub(super) struct Variable {
    ty: TypeId,
    /// Holds the value, or a pointer to it if it is in memory.
    pub register: Register,
    pub declaration: Span,
    pub is_in_memory: bool,
}

impl Variable {
    pub fn operand(self) -> Operand {
        if self.is_in_memory {
            return Operand::memory(self.ty, self.register);
        }
        Operand { ty: self.ty, place: Place::Local { register: self.register, declaration: self.declaration } }
    }
}

/// What passes over functions have learnt. Variables are known by the spans that declare them.
#[derive(Default)]
pub(super) struct Facts<'a> {
    in_memory: FxHashSet<Span>,
    assigned: FxHashSet<Span>,
    captured: FxHashSet<Span>,
    captures: FxHashMap<FunctionId, Vec<&'a str>>,
    /// Variables whose assignment does not count, as it is made to a fresh copy.
    pub renewed: Vec<Span>,
    /// Whether the current pass has made code that these facts outdate.
    pub are_new: bool,
}

impl Facts<'_> {
    pub fn move_to_memory(&mut self, declaration: Span) {
        self.are_new |= self.in_memory.insert(declaration);
    }

    pub fn assign(&mut self, declaration: Span) {
        if !self.renewed.contains(&declaration)
            && self.assigned.insert(declaration)
            && self.captured.contains(&declaration)
        {
            self.move_to_memory(declaration);
        }
    }

    fn capture(&mut self, declaration: Span) {
        self.are_new = true;
        if self.captured.insert(declaration) && self.assigned.contains(&declaration) {
            self.move_to_memory(declaration);
        }
    }
}

/// One name, or none, for each parameter.
fn names<'a>(groups: impl IntoIterator<Item = &'a Fields<'a>>) -> impl Iterator<Item = Name<'a>> {
    groups.into_iter().flat_map(|group| {
        let unnamed = group.names.is_empty().then_some(Name { text: "_", span: group.ty.span });
        group.names.iter().copied().chain(unnamed)
    })
}

impl<'a> Compiler<'a> {
    /// The id of the function at `span`, and whether it is new.
    pub(super) fn function_id(&mut self, span: Span, instance: Instance) -> (FunctionId, bool) {
        let next = FunctionId::from_index(self.functions.len());
        let id = *self.function_ids.entry((span, instance)).or_insert(next);
        let kind = match self.origin_of(span.file) {
            Origin::Checked | Origin::Dependency => FunctionKind::User,
            Origin::Model if library::is_atomic(self.files[&span.file].parsed.text) => FunctionKind::Primitive,
            _ => FunctionKind::Library,
        };
        self.functions.extend((id == next).then(|| Function { kind, ..Function::default() }));
        (id, id == next)
    }

    /// The innermost local of that name. One of an enclosing function is captured from the next pass on.
    pub(super) fn local(&mut self, name: &'a str) -> Result<Option<Binding>> {
        let find =
            |builder: &Builder| builder.names.iter().rfind(|(known, _)| *known == name).map(|found| found.1.clone());
        if let Some(binding) = find(&self.builder) {
            return Ok(Some(binding));
        }
        let outer = self.enclosing.iter().enumerate().rev().find_map(|(depth, builder)| Some((depth, find(builder)?)));
        let Some((depth, Binding::Local(variable))) = outer else { return Ok(outer.map(|(_, binding)| binding)) };
        self.facts.capture(variable.declaration);
        for id in self.enclosing[depth + 1..].iter().chain([&self.builder]).filter_map(|builder| builder.id) {
            let captures = self.facts.captures.entry(id).or_default();
            captures.extend((!captures.contains(&name)).then_some(name));
        }
        let register = self.registers(self.stored_words(variable))?.start;
        Ok(Some(Binding::Local(Variable { register, ..variable })))
    }

    fn stored_words(&self, variable: Variable) -> u32 {
        if variable.is_in_memory { 1 } else { self.types.words(variable.ty) }
    }

    /// Declares a variable with the value in `value`, which are registers that nothing else uses.
    pub(super) fn bind(&mut self, name: Name<'a>, ty: TypeId, value: Registers) -> Result<Variable> {
        let is_in_memory = self.facts.in_memory.contains(&name.span);
        let register = if is_in_memory { self.spill(value)? } else { value.start };
        let variable = Variable { ty, register, declaration: name.span, is_in_memory };
        self.declare(name, Binding::Local(variable))?;
        Ok(variable)
    }

    pub(super) fn bind_copy(&mut self, name: Name<'a>, ty: TypeId, value: Registers) -> Result<Variable> {
        let copy = self.gather(&[value])?;
        self.bind(name, ty, copy)
    }

    /// Compiles a function that is in no other, as many times as it takes.
    pub(super) fn outermost(
        &mut self,
        id: FunctionId,
        name: &str,
        body: impl Fn(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let kind = self.functions[id.index()].kind;
        let span = self.builder.span;
        loop {
            self.builder = Builder::new(Some(id), kind, span);
            self.facts.are_new = false;
            body(self)?;
            if !self.facts.are_new {
                self.functions[id.index()] =
                    std::mem::replace(&mut self.builder, Builder::outside()).finish(name.to_owned())?;
                return Ok(());
            }
        }
    }

    pub(super) fn declared_function(&mut self, id: FunctionId, declared: Declared<'a>) -> Result<()> {
        let ast::Function { name, receiver, signature, body, .. } = declared.function;
        let owner = receiver.as_ref().and_then(|receiver| receiver.ty.type_name()).map(|owner| owner.text);
        let package = &self.packages[self.files[&name.span.file].package];
        let package = (package.origin != Origin::Checked).then_some(package.name);
        let full_name = package.into_iter().chain(owner).chain([name.text]).collect::<Vec<_>>().join(".");
        let compiled = self.at_top_level(name.span, declared.instance, |compiler| {
            let absent = || Fault::unsupported(name.span, &format!("`{full_name}`, a function without a body,"));
            let body = body.as_deref().ok_or_else(absent)?;
            let receiver_type = match declared.owner {
                Some(owner) if declared.takes_pointer() => Some(compiler.types.intern(Type::Pointer(owner))),
                Some(owner) => Some(owner),
                None => receiver.as_ref().map(|receiver| compiler.ty(&receiver.ty)).transpose()?,
            };
            let receiver = receiver.as_ref().zip(receiver_type);
            compiler.outermost(id, &full_name, |compiler| compiler.body(receiver, signature, &[], body))
        });
        let Err(Fault::Unsupported(refusal)) = compiled else { return compiled };
        self.at_top_level(name.span, declared.instance, |compiler| {
            compiler.outermost(id, &full_name, |compiler| {
                compiler.refuse(refusal.clone());
                Ok(())
            })
        })
    }

    pub(super) fn function_literal(
        &mut self,
        signature: &'a ast::Signature<'a>,
        body: &'a Block<'a>,
        span: Span,
    ) -> Result<Target> {
        let ty = Type::Function(self.signature(signature)?);
        let ty = self.types.intern(ty);
        self.closure(span, ty, |compiler, captured| compiler.body(None, signature, captured, body))
    }

    /// A function inside the one being compiled. `body` gets the variables that it captures.
    pub(super) fn closure(
        &mut self,
        span: Span,
        ty: TypeId,
        body: impl FnOnce(&mut Self, &[(&'a str, Variable)]) -> Result<()>,
    ) -> Result<Target> {
        let id = self.function_id(span, self.scope.instance).0;
        let mut captured = Vec::new();
        for name in self.facts.captures.get(&id).cloned().unwrap_or_default() {
            if let Some(Binding::Local(variable)) = self.local(name)? {
                captured.push((name, variable));
            }
        }
        let inner = Builder::new(Some(id), self.functions[id.index()].kind, span);
        self.enclosing.push(std::mem::replace(&mut self.builder, inner));
        let renewed = std::mem::take(&mut self.facts.renewed);
        body(self, &captured)?;
        self.facts.renewed = renewed;
        let outermost = self.outermost_function();
        let outer = self.enclosing.pop().expect("it was pushed above");
        let function = std::mem::replace(&mut self.builder, outer).finish("func".to_owned())?;
        self.functions[id.index()] = Function { outermost, ..function };

        let start = self.builder.next;
        for (_, variable) in captured {
            let copy = self.gather(&[Registers { start: variable.register, len: self.stored_words(variable) }])?;
            if !variable.is_in_memory {
                self.allow_forgetting(copy, variable.ty, variable.declaration);
            }
        }
        let captured = Registers { start, len: self.builder.next - start };
        Ok(Target { captured, ..Target::new(Callee::Static(id), ty) })
    }

    /// Lays out a function's first registers, and gives those of each argument.
    pub(super) fn enter_body(
        &mut self,
        parameters: &[TypeId],
        captured: &[(&'a str, Variable)],
    ) -> Result<Vec<Registers>> {
        self.builder.next = 0;
        let arguments = parameters.iter().map(|ty| self.registers_for(*ty)).collect::<Result<Vec<_>>>()?;
        for &(name, variable) in captured {
            let register = self.registers(self.stored_words(variable))?.start;
            self.builder.names.push((name, Binding::Local(Variable { register, ..variable })));
        }
        self.builder.block_start = self.builder.names.len();
        Ok(arguments)
    }

    fn body(
        &mut self,
        receiver: Option<(&'a Fields<'a>, TypeId)>,
        signature: &'a ast::Signature<'a>,
        captured: &[(&'a str, Variable)],
        statements: &'a [ast::Stmt<'a>],
    ) -> Result<()> {
        let types = self.signature(signature)?;
        let span = self.builder.span;
        let (receiver, receiver_type) = receiver.unzip();
        let parameter_types: Vec<TypeId> = receiver_type.into_iter().chain(types.parameters).collect();
        let arguments = self.enter_body(&parameter_types, captured)?;
        for ((name, ty), value) in
            names(receiver.into_iter().chain(&signature.parameters)).zip(parameter_types).zip(arguments)
        {
            self.bind(name, ty, value)?;
        }
        let start = self.builder.next;
        for (name, ty) in names(&signature.results).zip(types.results) {
            let zero = self.zero(ty)?;
            let result = self.bind(name, ty, zero)?;
            let second_name = RESULTS.get(self.builder.results.len());
            self.builder.names.extend(second_name.map(|name| (*name, Binding::Local(result))));
            self.builder.results.push(result.operand());
        }
        let kept = Registers { start, len: self.builder.next - start };
        self.statement_list(statements)?;
        if let Some(name) = self.builder.unplaced_label() {
            return Err(Fault::invalid(name.span, format!("there is no label `{}`", name.text)));
        }
        self.builder.span = span;
        self.epilogue(kept)
    }

    fn epilogue(&mut self, kept: Registers) -> Result<()> {
        self.place(self.builder.epilogue);
        if self.builder.defers {
            self.builder.next = self.builder.registers;
            let unwinding = self.registers(UNWINDING_WORDS)?.start;
            self.emit(Op::RunDeferred { unwinding, kept });
        }
        let results = std::mem::take(&mut self.builder.results);
        let values = results.iter().map(|result| self.load(result)).collect::<Result<Vec<_>>>()?;
        let values = if let [only] = values[..] { only } else { self.gather(&values)? };
        self.emit(Op::Return(values));
        Ok(())
    }
}
