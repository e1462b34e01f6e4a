//! The slots that an operation may read and write.

use std::ops::Range;

use crate::code::{Action, Code, Expr, ObjectId, Place, SlotId};
use smallscope_c::integer::Operator;

pub(crate) struct Accesses {
    /// The objects whose address is kept or passed on. A pointer of unknown origin can reach no others.
    escaped: Vec<Range<usize>>,
}

impl Accesses {
    pub fn of(code: &Code) -> Self {
        // An address escapes unless it is the base of an access.
        let mut uses = vec![0; code.objects.len()];
        let mut count = |object: Option<ObjectId>, change: i32| object.map(|object| uses[object.index()] += change);
        for op in code.ops() {
            count(op.action.target_address().and_then(Expr::object), -1);
            op.action.visit(&mut |expr| match expr {
                Expr::Address(object, _) => _ = count(Some(*object), 1),
                Expr::Load(Place::At(address, _)) => _ = count(address.object(), -1),
                _ => {}
            });
        }
        for pointee in code.slots.iter().filter_map(|slot| code.pointee(slot.initial)) {
            count(Some(code[pointee].object), 1);
        }
        let escaped = code.objects.iter().zip(uses).filter(|(_, uses)| *uses > 0);
        Self { escaped: escaped.map(|(object, _)| object.slots.clone()).collect() }
    }

    pub fn reads(&self, code: &Code, action: &Action, mut read: impl FnMut(SlotId)) {
        action.visit(&mut |expr| {
            if let Expr::Load(place) = expr {
                self.slots(code, place, &mut read);
            }
        });
    }

    pub fn writes(&self, code: &Code, action: &Action, mut write: impl FnMut(SlotId)) {
        match action {
            Action::Set(place, _) => self.slots(code, place, &mut write),
            Action::Choose(slot, _) => write(*slot),
            _ => {}
        }
    }

    /// The slots that it may reach through a computed address.
    pub fn computed(&self, code: &Code, action: &Action, mut reach: impl FnMut(SlotId)) {
        if let Action::Set(place @ Place::At(..), _) = action {
            self.slots(code, place, &mut reach);
        }
        action.visit(&mut |expr| {
            if let Expr::Load(place @ Place::At(..)) = expr {
                self.slots(code, place, &mut reach);
            }
        });
    }

    fn slots(&self, code: &Code, place: &Place, visit: &mut impl FnMut(SlotId)) {
        let address = match place {
            Place::Slot(slot) => return visit(*slot),
            Place::At(address, _) => address,
        };
        let Some(object) = address.object() else {
            return self.escaped.iter().cloned().flatten().map(SlotId::from_index).for_each(visit);
        };
        let (least, most) = offsets(address).unwrap_or((0, usize::MAX));
        let slots = code.objects[object.index()].slots.clone();
        slots.take(most.saturating_add(1)).skip(least).map(SlotId::from_index).for_each(visit);
    }
}

/// Bounds on the offset of an address in its object, so that an array in a struct does not stand for all the fields.
fn offsets(expr: &Expr) -> Option<(usize, usize)> {
    match expr {
        Expr::Const(offset) | Expr::Address(_, offset) => usize::try_from(*offset).ok().map(|offset| (offset, offset)),
        Expr::Bounded(_, length) => Some((0, usize::try_from(length - 1).ok()?)),
        Expr::Binary(operator @ (Operator::Add | Operator::Multiply), _, operands) => {
            let combine = if *operator == Operator::Add { usize::checked_add } else { usize::checked_mul };
            let left = offsets(&operands[0])?;
            let right = offsets(&operands[1])?;
            combine(left.0, right.0).zip(combine(left.1, right.1))
        }
        _ => None,
    }
}
