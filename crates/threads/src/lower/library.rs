//! The functions that a program need not define: ConRepair's, and parts of pthreads and of the standard library.

use smallscope_core::{Diagnostic, Span};

use super::storage::Location;
use super::{Lowered, Lowerer, Value};
use crate::code::{Action, Choice, Expr, Fault, Place, Storage};
use crate::syntax::ast::{self, ExprKind, Type};
use crate::syntax::unsupported;
use smallscope_c::integer::{Int, Operator};

const CHAR: Type = Type::Int(Int { bits: 8, signed: true });

/// Each with its number of arguments, if that is fixed.
#[rustfmt::skip]
const LIBRARY: [(&str, Option<usize>); 44] = [
    ("assert", Some(1)), ("asserta", Some(1)), ("assertd", Some(1)), ("assume", Some(1)), ("wait", Some(1)),
    ("lock", Some(1)), ("down", Some(1)), ("unlock", Some(1)), ("up", Some(1)), ("reset", Some(1)), ("notify", Some(1)),
    ("nondet_int", Some(0)), ("rand", Some(0)),
    ("pthread_exit", Some(1)), ("pthread_self", Some(0)),
    ("pthread_mutex_init", Some(2)), ("pthread_mutex_lock", Some(1)), ("pthread_mutex_trylock", Some(1)),
    ("pthread_mutex_unlock", Some(1)), ("pthread_cond_init", Some(2)), ("pthread_cond_wait", Some(2)),
    ("pthread_cond_signal", Some(1)), ("pthread_cond_broadcast", Some(1)),
    ("sem_init", Some(3)), ("sem_wait", Some(1)), ("sem_post", Some(1)), ("exit", Some(1)), ("abort", Some(0)),
    ("printf", None), ("fprintf", None), ("puts", Some(1)), ("putchar", Some(1)), ("perror", None), ("fflush", None),
    ("sleep", None), ("usleep", None), ("sched_yield", None), ("pthread_yield", None), ("srand", None),
    ("time", Some(1)), 
    ("pthread_mutex_destroy", Some(1)), ("pthread_cond_destroy", Some(1)), ("sem_destroy", Some(1)), ("getpid", None),
];

impl Lowerer<'_> {
    pub(super) fn library(&mut self, name: &str, arguments: &[ast::Expr], span: Span) -> Lowered<Value> {
        let &(_, count) = LIBRARY.iter().find(|entry| entry.0 == name).ok_or_else(|| self.undefined(name, span))?;
        if let Some(count) = count.filter(|&count| count != arguments.len()) {
            return Err(Diagnostic::new(span, format!("wrong number of arguments: `{name}` takes {count}")));
        }
        match (name, arguments) {
            ("assert" | "asserta" | "assertd", [condition]) => {
                let fault = if name == "assertd" { Fault::DeadlockAssertion } else { Fault::Assertion };
                let condition = self.scalar(condition)?;
                self.emit(Action::Check(condition, fault));
            }
            ("assume" | "wait", [condition]) => self
                .atomically(|inner| inner.scalar(condition).map(|condition| _ = inner.emit(Action::Wait(condition))))?,
            ("lock" | "down" | "unlock" | "up" | "reset" | "notify", [flag]) => self.use_flag(name, flag)?,
            ("nondet_int", _) => return Ok(self.choose(Choice::From(i32::MIN.into()), Int::INT)),
            ("rand" | "getpid", _) => return Ok(self.choose(Choice::From(0), Int::INT)),
            ("time", [target]) => {
                let target = self.scalar(target)?;
                let now = self.choose(Choice::From(0), Int::INT);
                self.store_if_asked(target, now.expr.clone())?;
                return Ok(now);
            }
            ("pthread_self", _) => return Ok(Value { expr: Expr::Const(self.handle()), ty: Type::Int(Int::SIZE) }),
            ("pthread_exit", [result]) => {
                self.effect(result)?;
                self.end_lives(0);
                self.exit_thread();
            }
            ("exit", [status]) => self.effect(status).and_then(|()| self.exit(span))?,
            ("abort", _) => _ = self.emit(Action::Check(Expr::Const(0), Fault::Abort)),
            ("putchar", [character]) => {
                let character = self.value(character).map(|value| self.remember(value))?;
                self.emit(Action::Output);
                return Ok(character);
            }
            ("printf" | "fprintf" | "puts" | "perror", _) => {
                self.print(name, arguments)?;
                return Ok(Value::int(Expr::OfText));
            }
            _ if count.is_none() => arguments.iter().try_for_each(|argument| self.effect(argument))?,
            _ => return self.synchronise(name, arguments),
        }
        Ok(Value::int(Expr::Const(0)))
    }

    /// Of the current thread, as a `pthread_t` and in a mutex that it holds. None is 0.
    pub(super) fn handle(&self) -> i64 {
        self.current_thread() as i64 + 1
    }

    fn print(&mut self, name: &str, arguments: &[ast::Expr]) -> Lowered<()> {
        let is_format = |argument: &ast::Expr| matches!(argument.kind, ExprKind::Text(true));
        let prints_strings = name == "puts" || arguments.iter().any(is_format);
        for argument in arguments {
            let value = self.value(argument).map(|value| self.remember(value))?;
            if prints_strings && value.ty == CHAR.pointer() && !matches!(value.expr, Expr::Const(_)) {
                self.read_string(value.expr);
            }
        }
        self.emit(Action::Output);
        Ok(())
    }

    /// Reads a string that is kept in a variable, since that may race or fail. Literals have negative addresses.
    fn read_string(&mut self, start: Expr) {
        let cursor = self.allocate_scalar(&CHAR.pointer(), Storage::Temporary);
        self.emit(Action::Set(Place::Slot(cursor), start));
        let is_variable = Expr::binary(Operator::Greater, Int::LONG, Expr::slot(cursor), Expr::Const(0));
        let head = self.emit(Action::Unless(is_variable, 0));
        let character = self.load(Location { address: Expr::slot(cursor), ty: CHAR });
        let end = self.emit(Action::Unless(character.expr, 0));
        let next = Expr::binary(Operator::Add, Int::LONG, Expr::slot(cursor), Expr::Const(1));
        self.emit(Action::Set(Place::Slot(cursor), next));
        self.emit(Action::Jump(head));
        [head, end].into_iter().for_each(|exit| self.land(exit));
    }

    /// The thread never gets to its end, so that nothing can join it. The others may go on, as if the call came later.
    fn exit(&mut self, span: Span) -> Lowered<()> {
        if self.open_sections > 0 {
            return Err(unsupported(span, "`exit` inside an atomic section"));
        }
        self.exit_process();
        self.in_step = false;
        self.emit(Action::Wait(Expr::Const(0)));
        self.mark_sites(None, |site| site.is_divisible_only = true);
        self.exit_thread();
        Ok(())
    }

    fn undefined(&self, name: &str, span: Span) -> Diagnostic {
        if matches!(name, "malloc" | "calloc" | "realloc" | "free" | "alloca") {
            return unsupported(span, &format!("the heap (`{name}`)"))
                .with_help("start the threads with `pthread_create`, and not by their names");
        }
        let known = self.functions.keys().copied().chain(LIBRARY.map(|entry| entry.0));
        let message =
            format!("unsupported C: `{name}` is neither defined in the program nor a function that is built in");
        Diagnostic::new(span, message).suggesting(name, known)
    }

    /// Stores 64 bits through a pointer, unless that is null.
    fn store_if_asked(&mut self, target: Expr, value: Expr) -> Lowered<()> {
        if target == Expr::Const(0) {
            return Ok(());
        }
        let skip = self.emit(Action::Unless(target.clone(), 0));
        self.store(&Location { address: target, ty: Type::Int(Int::LONG) }, value)?;
        self.land(skip);
        Ok(())
    }
}
