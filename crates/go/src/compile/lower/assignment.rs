//! Assignments.

use super::Lowerer;
use super::operand::{Operand, Place};
use crate::compile::tree::{Expr, Link, Operation, Target, Values};
use crate::fault::Result;
use crate::program::{Op, Operator, Registers};

struct Destination {
    place: Operand,
    /// An index that is out of range panics only after the targets before it have been assigned to.
    indexing: Option<Op>,
}

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn assignment(&mut self, targets: &[Target], values: &Values) -> Result<()> {
        targets.iter().filter_map(Target::declared).try_for_each(|variable| self.reserve(variable).map(drop))?;
        self.transient(|lowerer| {
            let destinations = lowerer.destinations(targets)?;
            let operands = lowerer.right_side(values)?;
            lowerer.assign_all(targets, destinations, &operands)
        })
    }

    /// All values are evaluated before any is assigned.
    fn right_side(&mut self, values: &Values) -> Result<Vec<Operand>> {
        self.unpack_source(values)?;
        let mut operands = Vec::with_capacity(values.list.len());
        for expr in &values.list {
            let operand = self.operand(expr)?;
            operands.push(if values.list.len() == 1 { operand } else { self.snapshot(operand)? });
        }
        Ok(operands)
    }

    /// One for each target that is a place.
    #[inline(never)]
    fn destinations(&mut self, targets: &[Target]) -> Result<Vec<Destination>> {
        let mut destinations = Vec::new();
        for (position, target) in targets.iter().enumerate() {
            let Target::Place(expr) = target else { continue };
            let mut place = self.operand(expr)?;
            let mut indexing = None;
            // An earlier target may be the variable that holds this pointer, slice or index.
            if let (Place::Memory { pointer, .. }, 1..) = (&mut place.place, position) {
                if let Some((slice, index, words)) = self.builder.take_element(*pointer) {
                    let slice = self.gather(&[Registers { start: slice, len: 2 }])?.start;
                    let index = self.gather(&[Registers::one(index)])?.start;
                    indexing = Some(Op::Element { to: *pointer, slice, index, words });
                } else {
                    *pointer = self.gather(&[Registers::one(*pointer)])?.start;
                }
            }
            destinations.push(Destination { place, indexing });
        }
        Ok(destinations)
    }

    #[inline(never)]
    fn assign_all(&mut self, targets: &[Target], destinations: Vec<Destination>, operands: &[Operand]) -> Result<()> {
        let mut destinations = destinations.into_iter();
        for (target, operand) in targets.iter().zip(operands) {
            if let Target::New(variable) = *target {
                let value = self.coerce(operand, self.variable(variable).ty)?;
                self.initialise(variable, value)?;
            } else if let Target::Place(_) = target
                && let Some(Destination { place, indexing }) = destinations.next()
            {
                indexing.into_iter().for_each(|op| self.emit(op));
                let value = self.coerce(operand, place.ty)?;
                self.store(&place, value)?;
            } else {
                self.load(operand)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn update(&mut self, target: &Expr, link: &Link) -> Result<()> {
        let place = self.operand(target)?;
        let amount = self.operand(&link.operand)?;
        let result = Registers { start: self.binary(link.operation, &place, &amount)?, len: self.words(place.ty) };
        if !self.builder.is_counting && matches!(link.operation, Operation::Compute(Operator::Add | Operator::Subtract))
        {
            self.allow_forgetting(result, place.ty, self.builder.span);
        }
        self.store(&place, result)
    }
}
