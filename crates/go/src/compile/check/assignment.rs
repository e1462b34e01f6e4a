//! Assignments and declarations of variables.

use rustc_hash::FxHashSet;
use smallscope_core::Span;

use super::Checker;
use super::statement::add;
use crate::compile::constant::Constant;
use crate::compile::tree::{Block, Expr, ExprKind, StmtKind, Target, Values};
use crate::fault::{Fault, Result};
use crate::program::{Type, TypeId};
use crate::syntax::ast::{self, Assignment};

pub(super) fn is_blank(expr: &ast::Expr) -> bool {
    matches!(*expr.kind, ast::ExprKind::Name("_"))
}

impl<'a> Checker<'a> {
    /// The right side of an assignment to `count` targets.
    fn right_side(&mut self, written: &'a [ast::Expr<'a>], count: usize, span: Span) -> Result<Values> {
        let mut values = self.value_list(written)?;
        let has_success = |value: &mut Expr| {
            matches!(*value.kind, ExprKind::Receive(_) | ExprKind::Assertion(_)) || self.is_map_entry(value)
        };
        if (count, values.list.len()) == (2, 1)
            && let Some(value) = values.list.pop_if(has_success)
        {
            let ty = self.types.tuple(&[value.ty, TypeId::UNTYPED_BOOL]);
            let span = value.span;
            values = self.split(Expr::new(ExprKind::WithSuccess(value), ty, span))?;
        }
        if values.list.len() != count {
            return Err(Fault::invalid(span, format!("expected {count} values, found {}", values.list.len())));
        }
        Ok(values)
    }

    #[inline(never)]
    pub(super) fn assignment(&mut self, assignment: &'a Assignment<'a>, span: Span) -> Result<StmtKind> {
        let mut values = self.right_side(&assignment.values, assignment.targets.len(), span)?;
        let targets = self.targets(&assignment.targets, assignment.defines, &mut values.list)?;
        Ok(StmtKind::Assign(targets, values))
    }

    /// Checks the left side of an assignment, and makes the values fit it.
    #[inline(never)]
    pub(super) fn targets(
        &mut self,
        written: &'a [ast::Expr<'a>],
        defines: bool,
        values: &mut Vec<Expr>,
    ) -> Result<Vec<Target>> {
        if let Some(extra) = written.get(values.len()) {
            return Err(Fault::invalid(extra.span, "there is no value for this"));
        }
        let mut targets = Vec::new();
        let mut names = FxHashSet::default();
        for (expr, value) in written.iter().zip(std::mem::take(values)) {
            let is_repeated = expr.as_name().is_some_and(|name| !names.insert(name.text));
            let (target, value) = match expr.as_name() {
                _ if is_blank(expr) => (Target::Blank, self.typed(value)?),
                None if defines => return Err(Fault::invalid(expr.span, "expected a name before `:=`")),
                Some(name) if defines && (is_repeated || !self.scope.names.is_in_block(name.text)) => {
                    let value = self.typed(value)?;
                    (Target::New(self.declare_variable(name, value.ty)?), value)
                }
                _ => {
                    let place = self.place(expr)?;
                    let value = self.assign(value, place.ty)?;
                    (Target::Place(place), value)
                }
            };
            targets.push(target);
            values.push(value);
        }
        if defines && !targets.iter().any(|target| matches!(target, Target::New(_))) {
            return Err(Fault::invalid(written[0].span, "this `:=` declares no new variable"));
        }
        Ok(targets)
    }

    fn place(&mut self, written: &'a ast::Expr<'a>) -> Result<Expr> {
        let place = self.operand(written)?;
        if !self.is_addressable(&place) && !self.is_map_entry(&place) {
            return Err(Fault::invalid(written.span, "this cannot be assigned to"));
        }
        Ok(place)
    }

    #[inline(never)]
    pub(super) fn update(
        &mut self,
        target: &'a ast::Expr<'a>,
        symbol: &str,
        amount: Option<&'a ast::Expr<'a>>,
        span: Span,
    ) -> Result<StmtKind> {
        let mut place = self.place(target)?;
        let amount = match amount {
            Some(amount) => self.operand(amount)?,
            None if self.types.all(place.ty, Type::is_number) => {
                Expr::new(ExprKind::Constant(Constant::integer(1)), TypeId::UNTYPED_INT, span)
            }
            None => return Err(self.reject_use(span, place.ty, "is not a number")),
        };
        let link = self.link(&mut place, symbol, amount, span)?;
        Ok(StmtKind::Update(place, link))
    }

    /// The types of the `count` variables of a `var` line, and their values unless those are zero.
    pub(super) fn initial_values(
        &mut self,
        count: usize,
        declared: Option<TypeId>,
        written: &'a [ast::Expr<'a>],
        span: Span,
    ) -> Result<(Vec<TypeId>, Option<Values>)> {
        if let (Some(ty), []) = (declared, written) {
            return Ok((vec![ty; count], None));
        }
        let mut values = self.right_side(written, count, span)?;
        let fitted = values.list.into_iter().map(|value| match declared {
            Some(ty) => self.assign(value, ty),
            None => self.typed(value),
        });
        values.list = fitted.collect::<Result<_>>()?;
        Ok((values.list.iter().map(|value| declared.unwrap_or(value.ty)).collect(), Some(values)))
    }

    pub(super) fn variables(&mut self, line: &'a ast::Values<'a>, span: Span, out: &mut Block) -> Result<()> {
        let declared = line.ty.as_ref().map(|ty| self.ty(ty)).transpose()?;
        let (types, values) = self.initial_values(line.names.len(), declared, &line.values, line.names[0].span)?;
        let variables = line.names.iter().zip(types).map(|(name, ty)| self.declare_variable(*name, ty));
        let variables = variables.collect::<Result<Vec<_>>>()?.into_iter();
        match values {
            Some(values) => add(out, StmtKind::Assign(variables.map(Target::New).collect(), values), span),
            None => variables.for_each(|variable| add(out, StmtKind::Declare(variable), span)),
        }
        Ok(())
    }
}
