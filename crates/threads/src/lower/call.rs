//! Calls of the user's functions, and the start and end of threads.

use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, Span};

use super::storage::Location;
use super::{Binding, Birth, Exit, Frame, Lowered, Lowerer, Value};
use crate::code::{Action, Bound, Choice, Expr, Fault, MOST_THREADS, ObjectId, Place, Storage, UNSET};
use crate::syntax::ast::{self, ExprKind, Function, Type};
use crate::syntax::unsupported;
use smallscope_c::integer::Int;

impl<'u> Lowerer<'u> {
    pub(super) fn call(&mut self, callee: &ast::Expr, arguments: &[ast::Expr], span: Span) -> Lowered<Value> {
        if self.frames.is_empty() {
            return Err(self.not_constant(span));
        }
        let ExprKind::Name(name) = &callee.kind else { return self.call_through_pointer(callee, arguments, span) };
        self.refuse_unreadable(name)?;
        let Some(function) = self.function_named(name) else {
            return self.library(name, arguments, span);
        };
        let arguments = self.arguments(function, arguments, span)?;
        if !name.contains("thread") {
            return self.inline(function, arguments);
        }
        if self.frames.len() > 1 || self.current_thread() != 0 {
            let help =
                "calling a function with `thread` in its name starts a thread: call it from `main`, or rename it";
            return Err(Diagnostic::new(span, format!("only `main` can start the thread `{name}`")).with_help(help));
        }
        self.start(function, arguments)?;
        Ok(Value { expr: Expr::Const(0), ty: Type::Void })
    }

    pub(super) fn arguments(&mut self, function: &Function, given: &[ast::Expr], span: Span) -> Lowered<Vec<Expr>> {
        if given.len() != function.parameters.len() {
            let message = format!("wrong number of arguments: `{}` takes {}", function.name, function.parameters.len());
            return Err(Diagnostic::new(span, message));
        }
        let converted = given.iter().zip(&function.parameters).map(|(argument, &parameter)| {
            let value = self.value(argument)?;
            self.convert(value, &self.unit[parameter].ty, argument.span)
        });
        converted.collect()
    }

    pub(super) fn inline(&mut self, function: &'u Function, arguments: Vec<Expr>) -> Lowered<Value> {
        if matches!(function.result, Type::Struct(_)) {
            return Err(unsupported(function.span, "a function that returns a struct"));
        }
        let result = function.result.int().map(|_| self.allocate_scalar(&function.result, Storage::Temporary));
        let value = Value { expr: result.map_or(Expr::Const(0), Expr::slot), ty: function.result.clone() };
        self.in_step = false;
        if self.frames.iter().filter(|frame| std::ptr::eq(frame.function, function)).count() >= self.bounds.recursion {
            self.emit(Action::Outgrown(Bound::Recursion));
            return Ok(value);
        }
        self.emit(if self.frames.is_empty() { Action::Pass } else { Action::Call });
        let returns = Exit { site: self.site, jumps: Vec::new() };
        let bindings = FxHashMap::default();
        self.frames.push(Frame {
            function,
            bindings,
            exposed: Vec::new(),
            result,
            returns,
            breaks: vec![],
            continues: vec![],
            cases: vec![],
        });
        for (&id, argument) in function.parameters.iter().zip(arguments) {
            let parameter = &self.unit[id];
            let is_fixed = !parameter.is_assigned && !parameter.is_pointed_at && parameter.ty.int().is_some();
            if is_fixed && argument.constant().is_some() {
                self.frame().bindings.insert(id, Binding::Constant(argument));
            } else {
                let location = self.allocate_local(id)?;
                self.in_step = false;
                self.store(&location, argument)?;
            }
        }
        self.statement(function.body)?;
        self.in_step = false;
        self.return_nothing();
        std::mem::take(&mut self.frame().returns.jumps).into_iter().for_each(|jump| self.land(jump));
        // When `main` returns, the other threads go on as if it had not yet.
        if self.current_thread() != 0 || self.frames.len() > 1 {
            let outer = std::mem::replace(&mut self.span, function.end);
            self.end_lives(self.frames.len() - 1);
            self.span = outer;
        }
        self.frames.pop();
        self.in_step = false;
        Ok(value)
    }

    /// Leaves the result of the current function open.
    pub(super) fn return_nothing(&mut self) {
        let Some(result) = self.frame().result else { return };
        self.emit(match self.code[result].ty {
            Type::Int(int) => Action::Choose(result, Choice::From(int.range().0)),
            _ => Action::Set(Place::Slot(result), Expr::Const(UNSET)),
        });
        // Other paths give the result too, so the caller must not take it for a fresh choice that it can narrow.
        self.emit(Action::Pass);
    }

    /// Of the variables of the open calls from this one on.
    pub(super) fn end_lives(&mut self, outermost: usize) {
        let exposed: Vec<ObjectId> =
            self.frames[outermost..].iter().flat_map(|frame| &frame.exposed).copied().collect();
        self.in_step = false;
        exposed.into_iter().for_each(|object| self.unset(object));
    }

    /// A name that is not followed by `(` somewhere may be stored in a pointer.
    pub(super) fn find_pointed_functions(&mut self) {
        let tokens = &self.unit.tokens;
        let parenthesis = ast::hash_token("(");
        let uncalled: rustc_hash::FxHashSet<u64> =
            tokens.windows(2).filter(|pair| pair[1] != parenthesis).map(|pair| pair[0]).collect();
        let is_pointed = |&index: &usize| uncalled.contains(&ast::hash_token(&self.unit.functions[index].name));
        self.pointed_functions = (0..self.unit.functions.len()).filter(is_pointed).collect();
    }

    fn call_through_pointer(&mut self, callee: &ast::Expr, arguments: &[ast::Expr], span: Span) -> Lowered<Value> {
        let pointer = self.value(callee)?;
        let Type::Pointer(pointee) = pointer.ty.clone() else {
            return Err(Diagnostic::new(span, "this is not a function"));
        };
        let Type::Function(ty) = *pointee else { return Err(Diagnostic::new(span, "this is not a function")) };
        let pointer = self.remember(pointer).expr;
        let result = ty.int().map(|_| self.allocate_scalar(&ty, Storage::Temporary));
        let mut ends = Vec::new();
        for index in self.pointed_functions.clone() {
            let function = &self.unit.functions[index];
            if function.result != *ty || function.parameters.len() != arguments.len() {
                continue;
            }
            let skip = self.emit(Action::Unless(pointer.clone().equals(index as i64 + 1), 0));
            let arguments = self.arguments(function, arguments, span)?;
            let value = self.inline(function, arguments)?;
            result
                .into_iter()
                .for_each(|result| _ = self.emit(Action::Set(Place::Slot(result), value.expr.clone().or_unset())));
            ends.push(self.jump(0));
            self.land(skip);
        }
        self.emit(Action::Check(Expr::Const(0), Fault::BadPointer));
        ends.into_iter().for_each(|end| self.land(end));
        self.in_step = false;
        Ok(Value { expr: result.map_or(Expr::Const(0), Expr::slot), ty: *ty })
    }

    /// In a loop, a counter picks the next of several copies of the thread.
    pub(super) fn start(&mut self, function: &'u Function, arguments: Vec<Expr>) -> Lowered<()> {
        if self.open_loops == 0 {
            return self.start_one(function, &arguments);
        }
        let statement = self.site.map_or(function.body, |site| self.code[site].statement);
        let started = self.allocate_scalar(&Type::INT, Storage::Temporary);
        let mut ends = Vec::new();
        for copy in 0..self.bounds.starts.get(&statement).copied().unwrap_or(1) as i64 {
            let skip = self.emit(Action::Unless(Expr::slot(started).equals(copy), 0));
            self.emit(Action::Set(Place::Slot(started), Expr::Const(copy + 1)));
            self.start_one(function, &arguments)?;
            ends.push(self.jump(0));
            self.land(skip);
        }
        self.in_step = false;
        self.emit(Action::Outgrown(Bound::Starts(statement)));
        ends.into_iter().for_each(|end| self.land(end));
        self.in_step = false;
        Ok(())
    }

    fn start_one(&mut self, function: &'u Function, arguments: &[Expr]) -> Lowered<()> {
        let number = self.births.len();
        if number == MOST_THREADS {
            return Err(Diagnostic::new(self.span, format!("this passes the limit of {MOST_THREADS} threads")));
        }
        let mut handed = Vec::new();
        for (argument, &parameter) in arguments.iter().zip(&function.parameters) {
            let ty = self.unit[parameter].ty.clone();
            if argument.constant().is_some() && ty.int().is_some() {
                handed.push(argument.clone());
                continue;
            }
            let location = Location { address: Expr::Address(self.allocate("", &ty, Storage::Argument), 0), ty };
            self.store(&location, argument.clone())?;
            handed.push(if location.ty.int().is_some() { Expr::Load(self.place(&location)) } else { location.address });
        }
        self.births.push(Birth { function, arguments: handed });
        self.emit(Action::Start(number));
        Ok(())
    }

    pub(super) fn finish_thread(&mut self) {
        std::mem::take(&mut self.thread_exits).into_iter().for_each(|jump| self.land(jump));
        self.in_step = false;
        self.emit(Action::End);
    }

    pub(super) fn exit_process(&mut self) {
        let exited = self.code.exited.unwrap_or_else(|| self.allocate_scalar(&Type::Int(Int::BOOL), Storage::Argument));
        self.code.exited = Some(exited);
        self.emit(Action::Set(Place::Slot(exited), Expr::Const(1)));
    }

    pub(super) fn exit_thread(&mut self) {
        let jump = self.jump(0);
        self.thread_exits.push(jump);
        self.mark_sites(None, |site| site.is_barrier = true);
    }
}
