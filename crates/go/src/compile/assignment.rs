//! Assignments and declarations of variables.

use smallscope_core::Span;

use super::Compiler;
use super::constant::Constant;
use super::operand::{Operand, Place};
use crate::fault::{Fault, Result};
use crate::program::{Op, Registers, Type, TypeId};
use crate::syntax::ast::{Assignment, Expr, ExprKind, Values};

struct Destination {
    /// `None` for the blank identifier.
    place: Option<Operand>,
    /// An index that is out of range panics only after the targets before it have been assigned to.
    indexing: Option<Op>,
}

impl<'a> Compiler<'a> {
    /// The right side of an assignment to `count` targets, all evaluated before any is assigned.
    pub(super) fn right_side(&mut self, values: &'a [Expr<'a>], count: usize, span: Span) -> Result<Vec<Operand>> {
        let operands = match (values, values.first().map(|first| &*first.kind), count) {
            ([only], Some(ExprKind::Unary("<-", channel)), 2) => self.receive(channel, only.span)?.into(),
            ([_], Some(ExprKind::Assertion(subject, Some(ty))), 2) => self.assertion(subject, ty, true)?.into(),
            ([only], ..) => match self.values(only)? {
                Operand { ty, place: Place::Entry { map, operands } } if count == 2 => {
                    let found = self.look_up_entry(map, operands, self.types.words(ty))?;
                    vec![Operand::temporary(ty, found.start), Operand::temporary(TypeId::UNTYPED_BOOL, found.end() - 1)]
                }
                operand => self.unpack(operand)?,
            },
            _ => {
                let operands = values.iter().map(|expr| self.operand(expr).and_then(|operand| self.snapshot(operand)));
                operands.collect::<Result<_>>()?
            }
        };
        if operands.len() != count {
            return Err(Fault::invalid(span, format!("expected {count} values, found {}", operands.len())));
        }
        Ok(operands)
    }

    pub(super) fn assignment(&mut self, assignment: &'a Assignment<'a>, span: Span) -> Result<()> {
        let Assignment { targets, values, defines } = assignment;
        if *defines {
            let operands = self.right_side(values, targets.len(), span)?;
            return self.define(targets, operands);
        }
        self.transient(|compiler| {
            let places = compiler.places(targets)?;
            let operands = compiler.right_side(values, targets.len(), span)?;
            compiler.assign_places(targets, places, operands)
        })
    }

    /// Assigns or defines, as the statement says, with values that come from elsewhere.
    pub(super) fn assign_values(&mut self, assignment: &'a Assignment<'a>, operands: Vec<Operand>) -> Result<()> {
        if let Some(extra) = assignment.targets.get(operands.len()) {
            return Err(Fault::invalid(extra.span, "there is no value for this"));
        }
        if assignment.defines {
            return self.define(&assignment.targets, operands);
        }
        let places = self.places(&assignment.targets)?;
        self.assign_places(&assignment.targets, places, operands)
    }

    fn places(&mut self, targets: &'a [Expr<'a>]) -> Result<Vec<Destination>> {
        let mut places = Vec::new();
        for target in targets {
            let mut place = if is_blank(target) { None } else { Some(self.operand(target)?) };
            let mut indexing = None;
            // An earlier target may be the variable that holds this pointer, slice or index.
            if let Some(Operand { place: Place::Memory { pointer, .. }, .. }) =
                place.as_mut().filter(|_| !places.is_empty())
            {
                if let Some((slice, index, words)) = self.builder.take_element(*pointer) {
                    let slice = self.gather(&[Registers { start: slice, len: 2 }])?.start;
                    let index = self.gather(&[Registers::one(index)])?.start;
                    indexing = Some(Op::Element { to: *pointer, slice, index, words });
                } else {
                    *pointer = self.gather(&[Registers::one(*pointer)])?.start;
                }
            }
            places.push(Destination { place, indexing });
        }
        Ok(places)
    }

    fn assign_places(
        &mut self,
        targets: &'a [Expr<'a>],
        places: Vec<Destination>,
        operands: Vec<Operand>,
    ) -> Result<()> {
        for ((target, Destination { place, indexing }), operand) in targets.iter().zip(places).zip(operands) {
            if let Some(op) = indexing {
                self.emit(op);
            }
            match place {
                Some(place) => self.assign(&place, operand, target.span)?,
                None => self.load(&operand).map(drop)?,
            }
        }
        Ok(())
    }

    pub(super) fn assign(&mut self, place: &Operand, operand: Operand, span: Span) -> Result<()> {
        let value = self.coerce(operand, place.ty, span)?;
        self.store(place, value, span)
    }

    fn define(&mut self, targets: &'a [Expr<'a>], operands: Vec<Operand>) -> Result<()> {
        for (target, operand) in targets.iter().zip(operands) {
            let name = target.as_name().ok_or_else(|| Fault::invalid(target.span, "expected a name before `:=`"))?;
            if self.is_in_block(name.text) {
                let place = self.operand(target)?;
                self.assign(&place, operand, name.span)?;
            } else {
                let operand = self.typed(operand, name.span)?;
                let value = self.load(&operand)?;
                self.bind_copy(name, operand.ty, value)?;
            }
        }
        Ok(())
    }

    pub(super) fn update(
        &mut self,
        target: &'a Expr<'a>,
        symbol: &str,
        amount: Option<&'a Expr<'a>>,
        span: Span,
    ) -> Result<()> {
        let place = self.operand(target)?;
        let one = Operand::constant(TypeId::UNTYPED_INT, Constant::Int(1));
        let amount = amount.map_or(Ok(one), |amount| self.operand(amount))?;
        let result = self.binary(symbol, place.clone(), amount, span)?;
        if !self.builder.is_counting && matches!(symbol, "+" | "-") {
            let value = self.load(&result)?;
            self.allow_forgetting(value, result.ty, span);
        }
        self.assign(&place, result, span)
    }

    /// The type and value of each variable of a `var` line. A zero value is `None`.
    pub(super) fn initial_values(&mut self, line: &'a Values<'a>) -> Result<Vec<(TypeId, Option<Registers>)>> {
        let declared = line.ty.as_ref().map(|ty| self.ty(ty)).transpose()?;
        let span = line.names[0].span;
        if let (Some(ty), []) = (declared, &line.values[..]) {
            return Ok(vec![(ty, None); line.names.len()]);
        }
        if let (Some(ty), [value], [_]) = (declared, &line.values[..], &line.names[..])
            && matches!(self.types[ty], Type::Function(_))
        {
            return Ok(vec![(ty, Some(self.value_as(value, ty)?))]);
        }
        let operands = self.right_side(&line.values, line.names.len(), span)?;
        let initial = operands.into_iter().zip(&line.names).map(|(operand, name)| {
            let operand = if declared.is_some() { operand } else { self.typed(operand, name.span)? };
            let ty = declared.unwrap_or(operand.ty);
            Ok((ty, Some(self.coerce(operand, ty, name.span)?)))
        });
        initial.collect()
    }

    pub(super) fn variables(&mut self, line: &'a Values<'a>) -> Result<()> {
        for ((ty, value), name) in self.initial_values(line)?.into_iter().zip(&line.names) {
            let value = value.map_or_else(|| self.zero(ty), Ok)?;
            self.bind_copy(*name, ty, value)?;
        }
        Ok(())
    }
}

pub(super) fn is_blank(expr: &Expr) -> bool {
    matches!(*expr.kind, ExprKind::Name("_"))
}
