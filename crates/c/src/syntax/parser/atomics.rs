//! The generic functions of stdatomic.h, and gcc's `__atomic` and `__sync` built-ins.

use smallscope_core::Diagnostic;

use super::expression::sequence;
use super::{Parsed, Parser};
use crate::code::{Atomic, Intrinsic, Modification, Order};
use crate::integer::Operator;
use crate::preprocess::Token;
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::types::TypeId;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Init,
    Load,
    Store,
    Clear,
    TestAndSet,
    Modify {
        how: Modification,
        gives_old_value: bool,
    },
    /// Takes the address of what it expects, and tells whether it was there.
    CompareExchange {
        is_weak: bool,
    },
    CompareAndSwap {
        gives_old_value: bool,
    },
    Fence,
    SignalFence,
}

const EXCHANGE: Form = Form::Modify { how: Modification::Replace, gives_old_value: true };

impl Form {
    /// Of C11's name and gcc's, without prefix or suffix.
    fn named(stem: &str) -> Option<Self> {
        let modify = |word, gives_old_value| {
            let how = match word {
                "add" => Modification::Apply(Operator::Add),
                "sub" => Modification::Apply(Operator::Subtract),
                "and" => Modification::Apply(Operator::BitAnd),
                "or" => Modification::Apply(Operator::BitOr),
                "xor" => Modification::Apply(Operator::BitXor),
                "nand" => Modification::Nand,
                _ => return None,
            };
            Some(Self::Modify { how, gives_old_value })
        };
        Some(match stem {
            "init" => Self::Init,
            "load" => Self::Load,
            "store" => Self::Store,
            "clear" | "flag_clear" | "lock_release" => Self::Clear,
            "test_and_set" | "flag_test_and_set" => Self::TestAndSet,
            "exchange" | "lock_test_and_set" => EXCHANGE,
            "compare_exchange" | "compare_exchange_strong" => Self::CompareExchange { is_weak: false },
            "compare_exchange_weak" => Self::CompareExchange { is_weak: true },
            "val_compare_and_swap" => Self::CompareAndSwap { gives_old_value: true },
            "bool_compare_and_swap" => Self::CompareAndSwap { gives_old_value: false },
            "thread_fence" | "synchronize" => Self::Fence,
            "signal_fence" => Self::SignalFence,
            _ => match stem.strip_prefix("fetch_") {
                Some(word) => modify(word.trim_start_matches("and_"), true)?,
                None => modify(stem.strip_suffix("_and_fetch").or(stem.strip_suffix("_fetch"))?, false)?,
            },
        })
    }

    /// How many operands it has that are no orders, and how many that are.
    fn counts(self) -> (usize, usize) {
        match self {
            Self::Fence | Self::SignalFence => (0, 1),
            Self::Load | Self::Clear | Self::TestAndSet => (1, 1),
            Self::Init => (2, 0),
            Self::Store | Self::Modify { .. } => (2, 1),
            Self::CompareExchange { .. } | Self::CompareAndSwap { .. } => (3, 2),
        }
    }
}

impl Parser<'_> {
    /// Reads the call, if the name is that of one.
    pub(super) fn atomic_operation(&mut self, name: Token<'_>) -> Parsed<Option<Expr>> {
        let families = ["atomic_", "__atomic_", "__sync_"].into_iter();
        let Some((family, rest)) = families.filter_map(|family| Some((family, name.text.strip_prefix(family)?))).next()
        else {
            return Ok(None);
        };
        let stem = rest.trim_end_matches("_explicit").trim_end_matches("_n");
        let Some(mut form) = Form::named(stem) else { return Ok(None) };
        let span = name.span;
        self.expect("(")?;
        let mut arguments = self.arguments()?;
        let is_gcc = family == "__atomic_";
        if is_gcc && stem == "compare_exchange" && arguments.len() > 3 {
            let is_strong = crate::syntax::constant::fold(&self.unit, &arguments.remove(3)) == Some(0);
            form = Form::CompareExchange { is_weak: !is_strong };
        }
        // Without `_n`, gcc's take and give values through pointers.
        let is_indirect = is_gcc && stem == rest && matches!(stem, "load" | "store" | "exchange" | "compare_exchange");
        let (operands, orders) = form.counts();
        let has_result = is_indirect && (form == Form::Load || form == EXCHANGE) && arguments.len() > operands;
        let result = has_result.then(|| arguments.remove(operands));
        if !is_gcc && stem == rest && !stem.ends_with("_fence") {
            let order = match stem {
                "lock_test_and_set" => Order::Acquire,
                "lock_release" => Order::Release,
                _ => Order::Sequential,
            };
            arguments.extend(vec![self.number(order as i64, span); orders]);
        }
        if arguments.len() != operands + orders {
            return Err(Diagnostic::new(span, format!("wrong number of arguments for `{}`", name.text)));
        }
        if is_indirect && operands > 1 {
            arguments[operands - 1] = self.dereference(arguments[operands - 1].clone())?;
        }
        let orders = arguments.split_off(operands).into_iter().map(|order| self.convert(order, TypeId::INT));
        let orders = orders.collect::<Parsed<_>>()?;
        let value = self.atomic(form, arguments, orders, family == "atomic_", name)?;
        match result {
            Some(pointer) => self.dereference(pointer).and_then(|place| self.assign(place, value)).map(Some),
            None => Ok(Some(value)),
        }
    }

    /// C11's functions count in elements when they add to a pointer, and gcc's in bytes.
    fn atomic(
        &mut self,
        form: Form,
        arguments: Vec<Expr>,
        orders: Vec<Expr>,
        scales: bool,
        name: Token<'_>,
    ) -> Parsed<Expr> {
        let span = name.span;
        let make = |atomic, ty, operands: Vec<Expr>, orders: &[Expr]| {
            let result = if matches!(atomic, Atomic::Store | Atomic::Init | Atomic::Fence) { TypeId::VOID } else { ty };
            Expr { kind: ExprKind::Atomic(atomic, ty, [&operands, orders].concat()), ty: result, span }
        };
        let mut arguments = arguments.into_iter();
        let Some(pointer) = arguments.next().map(|pointer| self.value(pointer)) else {
            let fence = make(Atomic::Fence, TypeId::INT, Vec::new(), &orders);
            return Ok(if form == Form::Fence { fence } else { self.number(0, span) });
        };
        let target =
            self.unit.types.target(pointer.ty).ok_or_else(|| Diagnostic::new(pointer.span, "this is not a pointer"))?;
        let is_byte = form == Form::TestAndSet || (form == Form::Clear && !name.text.starts_with("__sync"));
        let ty = if is_byte { TypeId::BOOL } else { self.unit.types.plain(target) };
        if self.unit.types.scalar(ty).is_none() {
            return Err(self.unsupported(span, "an atomic struct"));
        }
        let flag = self.number((form == Form::TestAndSet).into(), span);
        let mut operand = arguments.next_back().unwrap_or(flag);
        if let (Form::Modify { how: Modification::Apply(_), .. }, true, Some(element)) =
            (form, scales, self.unit.types.target(ty))
        {
            operand = self.in_bytes(Operator::Add, operand, element)?;
        }
        let operand = self.convert(operand, ty)?;
        let expected = match (form, arguments.next()) {
            (_, Some(expected)) => expected,
            (Form::Init, _) => return Ok(make(Atomic::Init, ty, vec![pointer, operand], &[])),
            (Form::Load, _) => return Ok(make(Atomic::Load, ty, vec![pointer], &orders)),
            (Form::Store | Form::Clear, _) => return Ok(make(Atomic::Store, ty, vec![pointer, operand], &orders)),
            (Form::Modify { how, gives_old_value }, _) => {
                return Ok(make(Atomic::Modify { how, gives_old_value }, ty, vec![pointer, operand], &orders));
            }
            _ => {
                return Ok(make(
                    Atomic::Modify { how: Modification::Replace, gives_old_value: true },
                    ty,
                    vec![pointer, operand],
                    &orders,
                ));
            }
        };
        let mut steps = Vec::new();
        let mut keep = |parser: &mut Self, value| parser.kept(value).map(|(step, again)| (steps.push(step), again).1);
        let pointer = keep(self, pointer)?;
        let mut expected = keep(self, expected)?;
        let operand = keep(self, operand)?;
        if matches!(form, Form::CompareExchange { .. }) {
            expected = self.dereference(expected)?;
        }
        let wanted = self.convert(expected.clone(), ty).and_then(|wanted| keep(self, wanted))?;
        let mut swap = make(Atomic::CompareAndSwap, ty, vec![pointer.clone(), wanted.clone(), operand], &orders);
        // A weak one may fail although it finds what it expects.
        let mut gives_up = self.number(0, span);
        if form == (Form::CompareExchange { is_weak: true }) {
            let choice = ExprKind::Intrinsic(Intrinsic::Choose, vec![self.number(2, span)]);
            gives_up = keep(self, Expr { kind: choice, ty: TypeId::INT, span })?;
            swap = self.select(gives_up.clone(), make(Atomic::Load, ty, vec![pointer], &orders[1..]), swap)?;
        }
        let found = keep(self, swap)?;
        let is_equal = self.binary(Operator::Equal, found.clone(), wanted)?;
        let last = match form {
            Form::CompareAndSwap { gives_old_value: true } => found,
            Form::CompareAndSwap { .. } => is_equal,
            _ => {
                let succeeds = self.select(gives_up, self.number(0, span), is_equal)?;
                let failure = sequence(self.assign(expected, found)?, self.number(0, span));
                self.select(succeeds, self.number(1, span), failure)?
            }
        };
        Ok(steps.into_iter().rev().fold(last, |rest, step| sequence(step, rest)))
    }
}
