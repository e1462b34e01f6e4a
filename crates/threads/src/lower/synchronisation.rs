//! Mutexes, condition variables, semaphores, and ConRepair's lock variables.

use smallscope_core::Diagnostic;

use super::storage::Location;
use super::{Lowered, Lowerer, Value};
use crate::code::{Action, Choice, Expr, Fault, Place, Storage, UNSET};
use crate::syntax::ast::{self, ExprKind, Type};
use crate::syntax::unsupported;
use smallscope_c::integer::{Int, Operator};

const EBUSY: i64 = 16;

impl Lowerer<'_> {
    /// ConRepair's `lock`, `unlock`, `notify` and their kin.
    pub(super) fn use_flag(&mut self, name: &str, flag: &ast::Expr) -> Lowered<()> {
        let flag = &self.flag(flag)?;
        if matches!(name, "lock" | "down") {
            return self.acquiring(|inner| inner.acquire(flag, 1));
        }
        self.atomically(|inner| inner.store(flag, Expr::Const((name == "notify").into())))
    }

    /// The variable in `lock(v)` or `lock(&v)`.
    fn flag(&mut self, argument: &ast::Expr) -> Lowered<Location> {
        let variable = if let ExprKind::AddressOf(variable) = &argument.kind { variable } else { argument };
        if let ExprKind::Variable(id) = argument.kind
            && matches!(self.unit[id].ty, Type::Pointer(_))
        {
            return self.primitive(argument, None);
        }
        let location = self.location(variable)?;
        match location.ty {
            Type::Int(_) => Ok(location),
            _ => Err(Diagnostic::new(argument.span, "a lock must be an integer variable")),
        }
    }

    /// What `pointer` points at: a mutex or a condition as given, or else an integer.
    pub(super) fn primitive(&mut self, pointer: &ast::Expr, expected: Option<Type>) -> Lowered<Location> {
        let value = self.value(pointer)?;
        let name = match (&value.ty, &expected) {
            (Type::Pointer(ty), _)
                if expected.as_ref().map_or(matches!(**ty, Type::Int(_)), |wanted| *wanted == **ty) =>
            {
                return Ok(Location { ty: (**ty).clone(), address: value.expr });
            }
            (Type::Pointer(ty), Some(wanted)) if **ty == Type::Void => {
                return Ok(Location { ty: wanted.clone(), address: value.expr });
            }
            (_, Some(Type::Mutex)) => "a `pthread_mutex_t`",
            (_, Some(_)) => "a `pthread_cond_t`",
            (_, None) => "a `sem_t` or another integer",
        };
        Err(Diagnostic::new(pointer.span, format!("this must be the address of {name}")))
    }

    fn acquire(&mut self, lock: &Location, owner: i64) -> Lowered<()> {
        self.emit(Action::Wait(self.read(lock).equals(0)));
        self.store(lock, Expr::Const(owner))
    }

    fn release(&mut self, mutex: &Location) -> Lowered<()> {
        self.emit(Action::Check(self.read(mutex).equals(self.handle()), Fault::MutexNotHeld));
        self.store(mutex, Expr::Const(0))
    }

    fn update(&mut self, location: &Location, operator: Operator, operand: Expr) -> Lowered<()> {
        self.store(location, Expr::binary(operator, Int::LONG, self.read(location), operand))
    }

    /// Mutexes, condition variables and semaphores.
    pub(super) fn synchronise(&mut self, name: &str, arguments: &[ast::Expr]) -> Lowered<Value> {
        let kind = [("pthread_mutex", Type::Mutex), ("pthread_cond", Type::Condition)];
        let subject = &self
            .primitive(&arguments[0], kind.into_iter().find(|kind| name.starts_with(kind.0)).map(|kind| kind.1))?;
        match name {
            "pthread_mutex_init" if self.scalar(&arguments[1])? != Expr::Const(0) => {
                return Err(unsupported(arguments[1].span, "mutex attributes"));
            }
            "pthread_mutex_init" => self.store(subject, Expr::Const(0))?,
            "pthread_mutex_lock" => self.acquiring(|inner| inner.acquire(subject, inner.handle()))?,
            "pthread_mutex_unlock" => self.atomically(|inner| inner.release(subject))?,
            "pthread_mutex_trylock" => {
                return self.acquiring(|inner| {
                    let held = Expr::Select(Box::new([inner.read(subject), Expr::Const(EBUSY), Expr::Const(0)]));
                    let result = inner.remember(Value::int(held));
                    let skip = inner.emit(Action::Unless(result.expr.clone().equals(0), 0));
                    inner.store(subject, Expr::Const(inner.handle()))?;
                    inner.land(skip);
                    Ok(result)
                });
            }
            "pthread_cond_init" => self.effect(&arguments[1]).and_then(|()| self.store(subject, Expr::Const(0)))?,
            "pthread_cond_wait" => {
                self.primitive(&arguments[1], Some(Type::Mutex)).and_then(|mutex| self.await_signal(subject, &mutex))?
            }
            "pthread_cond_signal" => self.atomically(|inner| {
                let woken = inner.choose(Choice::BitOf(inner.read(subject)), Int::LONG);
                inner.update(subject, Operator::BitXor, woken.expr)
            })?,
            "pthread_cond_broadcast" => {
                self.atomically(|inner| inner.update(subject, Operator::BitAnd, Expr::Const(0)))?
            }
            "sem_init" => {
                self.effect(&arguments[1])?;
                self.scalar(&arguments[2]).and_then(|count| self.store(subject, count))?;
            }
            "sem_wait" => self.acquiring(|inner| {
                inner.emit(Action::Wait(inner.read(subject)));
                inner.update(subject, Operator::Subtract, Expr::Const(1))
            })?,
            "sem_post" => self.atomically(|inner| inner.update(subject, Operator::Add, Expr::Const(1)))?,
            // The three that destroy.
            _ => self.store(subject, Expr::Const(UNSET))?,
        }
        Ok(Value::int(Expr::Const(0)))
    }

    /// A spurious wake-up is chosen beforehand, by not joining the waiters, so that it never hides a lost signal.
    fn await_signal(&mut self, condition: &Location, mutex: &Location) -> Lowered<()> {
        let own_bit = Expr::Const(1 << self.current_thread());
        self.atomically(|inner| {
            inner.release(mutex)?;
            inner.check_partner(condition, mutex);
            let skip = inner.reading.wakes_spuriously.then(|| {
                let is_spurious = inner.choose(Choice::Spurious, Int::BOOL);
                inner.emit(Action::Unless(is_spurious.expr.equals(0), 0))
            });
            inner.update(condition, Operator::BitOr, own_bit.clone())?;
            skip.into_iter().for_each(|skip| inner.land(skip));
            Ok(())
        })?;
        self.in_step = false;
        self.atomically(|inner| {
            // It may be destroyed as soon as its waiters have been woken.
            let is_destroyed = inner.read(condition).or_unset().equals(UNSET);
            let is_listed = Expr::binary(Operator::BitAnd, Int::LONG, inner.read(condition), own_bit);
            inner.emit(Action::Wait(Expr::Select(Box::new([is_destroyed, Expr::Const(1), is_listed.equals(0)]))));
            inner.acquire(mutex, inner.handle())
        })?;
        self.mark_sites(None, |site| site.is_divisible_only = true);
        Ok(())
    }

    /// All who wait at one time must use one mutex. This is checked where the condition variable is known by name.
    fn check_partner(&mut self, condition: &Location, mutex: &Location) {
        let Place::Slot(slot) = self.place(condition) else { return };
        let partner = self.partners.get(&slot).copied().unwrap_or_else(|| {
            let partner = self.allocate_scalar(&Type::Mutex.pointer(), Storage::Global);
            self.code.slots[partner.index()].initial = mutex.address.constant().unwrap_or_default();
            partner
        });
        self.partners.insert(slot, partner);
        let is_same = Expr::binary(Operator::Equal, Int::LONG, Expr::slot(partner), mutex.address.clone());
        let is_allowed = Expr::Select(Box::new([Expr::slot(slot), is_same, Expr::Const(1)]));
        self.emit(Action::Check(is_allowed, Fault::MixedMutexes));
        self.emit(Action::Set(Place::Slot(partner), mutex.address.clone()));
    }
}
