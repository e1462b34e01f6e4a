//! Expressions without side effects, and their values.

use super::{Code, Fault, ObjectId, SlotId, TEXT, UNSET};
use smallscope_c::integer::{Int, Operator};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Place {
    Slot(SlotId),
    /// With the type that it is used as.
    At(Box<Expr>, Int),
}

/// Has no side effects.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Const(i64),
    Address(ObjectId, i64),
    Load(Place),
    Binary(Operator, Int, Box<[Expr; 2]>),
    Cast(Int, Box<Expr>),
    Select(Box<[Expr; 3]>),
    /// An index, which must be below this length.
    Bounded(Box<Expr>, i64),
    /// A load that only copies, and so may give [`UNSET`].
    OrUnset(Box<Expr>),
    /// A pointer, for a use that is modelled only if it points at nothing or at a scalar of this many bits.
    Pointing(Box<Expr>, u8),
    /// What depends on the characters of a string.
    OfText,
}

/// Where an expression gets its values.
pub(crate) trait Memory {
    fn load(&mut self, slot: SlotId) -> i64;
    fn code(&self) -> &Code;
}

impl Expr {
    pub fn slot(slot: SlotId) -> Self {
        Self::Load(Place::Slot(slot))
    }

    /// Folds constants, and constant offsets into addresses.
    pub fn binary(operator: Operator, int: Int, left: Self, right: Self) -> Self {
        let folded = match (operator, &left, &right) {
            (_, Self::Const(left), Self::Const(right)) => operator.apply(int, *left, *right).map(Self::Const),
            (Operator::Add, Self::Address(object, offset), Self::Const(more)) => {
                Some(Self::Address(*object, offset.wrapping_add(*more)))
            }
            (Operator::Add, _, Self::Const(0)) | (Operator::Multiply, _, Self::Const(1)) => return left,
            _ => None,
        };
        folded.unwrap_or_else(|| Self::Binary(operator, int, Box::new([left, right])))
    }

    pub fn equals(self, value: i64) -> Self {
        Self::binary(Operator::Equal, Int::LONG, self, Self::Const(value))
    }

    pub fn or_unset(self) -> Self {
        if matches!(self, Self::Load(_)) { Self::OrUnset(Box::new(self)) } else { self }
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Const(_) | Self::Address(..) | Self::Load(Place::Slot(_)) | Self::OfText => &[],
            Self::Load(Place::At(child, _))
            | Self::Cast(_, child)
            | Self::Bounded(child, _)
            | Self::OrUnset(child)
            | Self::Pointing(child, _) => std::slice::from_ref(child),
            Self::Binary(_, _, children) => &children[..],
            Self::Select(children) => &children[..],
        }
    }

    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.children().iter().for_each(|child| child.visit(visit));
    }

    /// The value of a number or of a fixed address.
    pub fn constant(&self) -> Option<i64> {
        match *self {
            Self::Const(value) => Some(value),
            Self::Address(object, offset) => Some(Code::pointer(object, offset)),
            _ => None,
        }
    }

    /// The fixed address that this address is an offset from.
    pub fn base(&self) -> Option<&Self> {
        match self {
            Self::Address(..) => Some(self),
            Self::Binary(Operator::Add, _, operands) => operands[0].base(),
            _ => None,
        }
    }

    /// The object that this address lies in, if that is plain from its form.
    pub fn object(&self) -> Option<ObjectId> {
        if let Some(&Self::Address(object, _)) = self.base() { Some(object) } else { None }
    }

    #[inline]
    pub fn evaluate(&self, memory: &mut impl Memory) -> Result<i64, Fault> {
        // Leaves are most of the nodes, and this keeps them out of the recursion.
        match *self {
            Self::Const(value) => Ok(value),
            Self::Load(Place::Slot(slot)) => set_value(memory.load(slot)),
            _ => self.evaluate_operator(memory),
        }
    }

    fn evaluate_operator(&self, memory: &mut impl Memory) -> Result<i64, Fault> {
        match self {
            Self::Const(value) => Ok(*value),
            Self::Address(object, offset) => Ok(Code::pointer(*object, *offset)),
            Self::Load(place) => place.load(memory),
            Self::Binary(operator, int, operands) => {
                let left = operands[0].evaluate(memory)?;
                let right = operands[1].evaluate(memory)?;
                operator.apply(*int, left, right).ok_or(match right {
                    _ if operator.shifts() => Fault::BadShift,
                    0 => Fault::DivisionByZero,
                    _ => Fault::DivisionOverflow,
                })
            }
            Self::Cast(int, operand) => Ok(int.wrap(operand.evaluate(memory)?)),
            Self::Select(parts) => parts[if parts[0].evaluate(memory)? != 0 { 1 } else { 2 }].evaluate(memory),
            Self::Bounded(index, length) => Some(index.evaluate(memory)?)
                .filter(|index| (0..*length).contains(index))
                .ok_or(Fault::IndexOutOfBounds),
            Self::OrUnset(load) => {
                // Its address is no copy.
                load.children().iter().try_for_each(|address| address.evaluate(memory).map(drop))?;
                load.evaluate(memory).or_else(|fault| if fault == Fault::Unset { Ok(UNSET) } else { Err(fault) })
            }
            Self::Pointing(pointer, bits) => {
                let pointer = pointer.evaluate(memory)?;
                let code = memory.code();
                let fits = code.pointee(pointer).is_none_or(|slot| code[slot].int().width() == *bits);
                if fits { Ok(pointer) } else { Err(Fault::Reinterprets) }
            }
            Self::OfText => Err(Fault::ReadsText),
        }
    }
}

#[inline]
fn set_value(value: i64) -> Result<i64, Fault> {
    if value == UNSET { Err(Fault::Unset) } else { Ok(value) }
}

impl Place {
    /// A narrower type sees the low bytes, which come first.
    fn load(&self, memory: &mut impl Memory) -> Result<i64, Fault> {
        let (slot, used) = self.resolve(memory)?;
        if used.width() > memory.code()[slot].int().width() {
            return Err(Fault::Reinterprets);
        }
        set_value(memory.load(slot)).map(|value| used.wrap(value))
    }

    /// The slot that storing a value here changes, and what it then holds.
    #[inline]
    pub fn target(&self, value: i64, memory: &mut impl Memory) -> Result<(SlotId, i64), Fault> {
        if let Self::Slot(slot) = *self {
            return Ok((slot, value));
        }
        let (slot, used) = self.resolve(memory)?;
        let stored = memory.code()[slot].int();
        if used.width() != stored.width() {
            return Err(Fault::Reinterprets);
        }
        Ok((slot, if value == UNSET { value } else { stored.wrap(value) }))
    }

    fn resolve(&self, memory: &mut impl Memory) -> Result<(SlotId, Int), Fault> {
        match self {
            Self::Slot(slot) => Ok((*slot, memory.code()[*slot].int())),
            Self::At(address, used) => {
                let pointer = address.evaluate(memory)?;
                let fault = if (TEXT..TEXT / 2).contains(&pointer) { Fault::ReadsText } else { Fault::BadPointer };
                memory.code().pointee(pointer).map(|slot| (slot, *used)).ok_or(fault)
            }
        }
    }
}
