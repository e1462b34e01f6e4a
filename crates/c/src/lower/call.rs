//! Functions and calls. A record is passed as its address, for the callee to copy, and is returned through an address
//! that comes before the arguments. Those for a `...` are put in memory, 8 bytes each, and passed as one address.

use super::Lowerer;
use super::place::Place;
use crate::code::{Action, Failure, Intrinsic, Operand};
use crate::pointer;
use crate::syntax::LIBRARY;
use crate::syntax::ast::{Expr, ExprKind, FunctionId, VariableId};
use crate::syntax::types::TypeId;

/// Common functions of C and POSIX that the library lacks. They are no misspellings of those that it has.
const UNMODELLED: &str = "scanf fscanf getchar getc fgetc fgets gets getline fopen fclose fread fseek ftell feof open close \
    read pipe fork wait waitpid kill raise signal sigaction sigwait alarm system socket bind listen accept connect send recv \
    select poll mmap munmap mlock ctime localtime gmtime strftime sem_open sem_close sem_unlink pthread_cancel pthread_kill \
    pthread_sigmask";

impl Lowerer<'_> {
    pub(super) fn function(&mut self, id: FunctionId, is_main: bool) {
        let function = &self.unit[id];
        let signature = self.unit.types.signature(function.ty).expect("it is a function");
        let Some(body) = function.body else {
            self.span = smallscope_core::Span::new(LIBRARY, 0..0);
            self.unmodelled(&self.lacks(id));
            return;
        };
        self.span = function.span;
        self.frame.has_jumps = function.has_jumps;
        self.frame.is_main = is_main;
        self.frame.is_indivisible = function.name.starts_with("__VERIFIER_atomic_") && function.span.file != LIBRARY;
        self.frame.scopes.push((body, Vec::new()));
        if self.unit.types.record(signature.result).is_some() {
            self.register(None);
        }
        let arrivals: Vec<_> = function.parameters.iter().map(|_| self.register(None)).collect();
        self.frame.rest = signature.is_variadic.then(|| self.register(None));
        self.frame.routine.parameters = self.frame.routine.names.len() as u32;
        for (&parameter, arrival) in function.parameters.iter().zip(arrivals) {
            let ty = self.unit.types.plain(self.unit[parameter].ty);
            if self.is_in_memory(parameter) {
                let place = self.reserve(parameter, Operand::Constant(self.unit.types.size(ty).unwrap_or(0) as i64));
                self.write(place, ty, Operand::Register(arrival), false);
            } else {
                self.frame.routine.names[arrival as usize] = Some(parameter);
                self.frame.registers.insert(parameter, arrival);
            }
        }
        if self.frame.is_indivisible {
            self.intrinsic(Intrinsic::Enter, &[]);
        }
        for statement in self.unit[body].children() {
            self.statement(statement);
        }
        self.span = self.closing_brace(body);
        self.leave(None);
    }

    pub(super) fn leave(&mut self, value: Option<&Expr>) {
        let mut result = value.map(|value| self.value(value));
        if let (Some(value), Some(from)) = (value.filter(|value| self.unit.types.record(value.ty).is_some()), result) {
            result = Some(self.write(Place::at(Operand::Register(0)), value.ty, from, false));
        } else if let Some(from @ Operand::Register(_)) = result {
            // It may be the holder of a local, which is about to be cleared.
            result = Some(self.computed(|to| Action::Move { to, from }));
        }
        // The process ends with `main`, so no thread sees its locals go.
        if !self.frame.is_main {
            self.release(0);
        }
        if self.frame.is_indivisible {
            self.intrinsic(Intrinsic::Leave, &[]);
        }
        self.frame.departures += 1;
        self.emit(Action::Return { value: result });
    }

    /// What is said of a call of a function that has no body.
    fn lacks(&self, id: FunctionId) -> String {
        let name = &self.unit[id].name;
        if UNMODELLED.split(' ').any(|known| known == name) {
            return format!("calls `{name}`, which is not modelled");
        }
        let known = self.unit.functions.iter().filter(|other| other.body.is_some() && !other.name.starts_with("sys_"));
        let near = smallscope_core::nearest_name(name, known.map(|other| &*other.name));
        let hint = near.map(|near| format!(" (did you mean `{near}`?)")).unwrap_or_default();
        format!("calls `{name}`, which is neither defined in the program nor built in{hint}")
    }

    pub(super) fn call(&mut self, result: TypeId, callee: &Expr, arguments: &[Expr], is_used: bool) -> Operand {
        let unit = self.unit;
        let named = if let ExprKind::Function(id) = callee.kind { Some(unit.resolved(id)) } else { None };
        let mut operands = self.values(arguments);
        if let Some(value) = named.and_then(|id| self.special_call(id, arguments, &operands)) {
            return value;
        }
        let signature = unit.types.signature(named.map_or(callee.ty, |id| unit[id].ty)).expect("it is a function");
        // A call that comes before any prototype has not converted its arguments.
        for ((operand, argument), &ty) in operands.iter_mut().zip(arguments).zip(&signature.parameters) {
            *operand = self.converted(*operand, argument.ty, ty);
        }
        if signature.is_variadic && operands.len() >= signature.parameters.len() {
            let rest = operands.split_off(signature.parameters.len());
            operands.push(self.rest(&rest, &arguments[operands.len()..]));
        }
        if unit.types.record(result).is_some() {
            operands.insert(0, self.scratch(unit.types.size(result).unwrap_or(0)));
        }
        let callee = match named {
            Some(id) => Operand::Constant(pointer::to_routine(self.routine(id))),
            None => self.value(callee),
        };
        let to = is_used.then(|| self.temporary());
        self.emit(Action::Call { to, callee, arguments: operands.into() });
        to.map_or(Operand::Constant(0), |to| self.converted(Operand::Register(to), signature.result, result))
    }

    /// The value of a call that needs no frame.
    fn special_call(&mut self, id: FunctionId, arguments: &[Expr], operands: &[Operand]) -> Option<Operand> {
        let function = &self.unit[id];
        let count = self.unit.types.signature(function.ty).map_or(0, |signature| signature.parameters.len());
        match (&*function.name, function.span.file == LIBRARY) {
            ("reach_error" | "__VERIFIER_error", _) => {
                Some(self.intrinsic(Intrinsic::Fail(Failure::ErrorReached), &[]))
            }
            ("abort", true) if self.unit.follows_sv_comp => Some(self.intrinsic(Intrinsic::Discard, &[])),
            ("printf" | "fprintf", true) if operands.len() >= count => {
                let mask = self.printed_pointers(&arguments[count - 1..]);
                Some(self.intrinsic(Intrinsic::Print { mask }, &operands[count - 1..]))
            }
            (name @ ("pthread_exit" | "thrd_exit" | "exit"), true) => {
                self.frame.departures += usize::from(name != "exit" || operands == [Operand::Constant(0)]);
                None
            }
            _ if function.body.is_some() => None,
            (name, is_library) => {
                Some(match Intrinsic::named(name).filter(|_| is_library && operands.len() >= count) {
                    Some(which) => self.intrinsic(which, operands),
                    None => self.unmodelled(&self.lacks(id)),
                })
            }
        }
    }

    /// The arguments that decide what memory is read. They begin with the format.
    fn printed_pointers(&self, arguments: &[Expr]) -> u64 {
        let format = if let ExprKind::Address(text) = &arguments[0].bare().kind { text.root() } else { None };
        if format
            .map(|format| &self.unit[format].text)
            .is_none_or(|text| text.is_empty() || text.windows(2).any(|pair| pair == b".*"))
        {
            return u64::MAX;
        }
        let pointers = (0..64).zip(arguments).filter(|(_, argument)| self.unit.types.target(argument.ty).is_some());
        pointers.fold(0, |mask, (bit, _)| mask | 1 << bit)
    }

    /// Memory without a name, which lasts to the end of the block.
    pub(super) fn scratch(&mut self, size: u64) -> Operand {
        let holder = self.holder();
        self.emit(Action::Reserve { holder, variable: NAMELESS, size: Operand::Constant(size as i64) });
        Operand::Register(holder)
    }

    fn rest(&mut self, operands: &[Operand], arguments: &[Expr]) -> Operand {
        let address = self.scratch(8 * operands.len() as u64);
        for ((index, &operand), argument) in (0..).zip(operands).zip(arguments) {
            let ty = if argument.ty == TypeId::DOUBLE { TypeId::DOUBLE } else { TypeId::LONG };
            let slot = self.part(Place::at(address), 8 * index, None);
            self.write(slot, ty, operand, false);
        }
        address
    }
}

/// The library's first variable, which has no name.
const NAMELESS: VariableId = VariableId::from_index(0);
