//! How tightly operators bind, for the parser and the printer alike. A higher level binds tighter.

use crate::ast::{Arithmetic, Binary, List, Unary};

pub(crate) const LOOSEST: u8 = 0;
pub(crate) const BINDER: u8 = 1;
pub(crate) const IMPLIES: u8 = 4;
pub(crate) const COMPARISON: u8 = 8;
pub(crate) const JOIN: u8 = 18;
pub(crate) const PRIME: u8 = 19;
pub(crate) const PRIMARY: u8 = 21;

/// What the Alloy Analyzer lets the last operand of an operator be without parentheses. It reads `a or all x: A | b`
/// and `a implies b and all x: A | c`, but not `a or b and all x: A | c`.
#[derive(Clone, Copy)]
pub(crate) struct Ending {
    pub may_be_binder: bool,
    /// It may be another operator, whose text ends in a binder.
    pub may_end_in_binder: bool,
}

impl Ending {
    pub const ANY: Self = Self { may_be_binder: true, may_end_in_binder: true };
    pub const CLOSED: Self = Self { may_be_binder: false, may_end_in_binder: false };
    pub const BINDER: Self = Self { may_be_binder: true, may_end_in_binder: false };
    pub const OPERATOR: Self = Self { may_be_binder: false, may_end_in_binder: true };
}

impl List {
    pub(crate) fn ending(self) -> Ending {
        if matches!(self, Self::And | Self::Or) { Ending::BINDER } else { Ending::ANY }
    }

    pub(crate) fn level(self) -> u8 {
        match self {
            Self::Then => LOOSEST,
            Self::Or => 2,
            Self::And => 5,
            Self::Block => PRIMARY,
        }
    }
}

impl Unary {
    pub(crate) fn level(self) -> u8 {
        match self {
            Self::Not | Self::Temporal(_) => 7,
            Self::SetOf | Self::SeqOf => COMPARISON,
            Self::Cardinality | Self::Sum => 12,
            Self::Prime => PRIME,
            Self::Transpose | Self::Closure | Self::ReflexiveClosure => 20,
        }
    }

    pub(crate) fn ending(self) -> Ending {
        if self.level() == COMPARISON { Ending::OPERATOR } else { Ending::ANY }
    }

    pub(crate) fn operand_level(self) -> u8 {
        self.level() + u8::from(self.level() == COMPARISON)
    }
}

impl Binary {
    pub(crate) fn level(self) -> u8 {
        use Arithmetic::*;
        match self {
            Self::Iff => 3,
            Self::Implies => IMPLIES,
            Self::Temporal(_) => 6,
            Self::Compare { .. } => COMPARISON,
            Self::Arithmetic(ShiftLeft | ShiftRightSigned | ShiftRightUnsigned) => 9,
            Self::Union | Self::Difference | Self::Arithmetic(Add | Subtract) => 10,
            Self::Arithmetic(Multiply | Divide | Remainder) => 11,
            Self::Override => 13,
            Self::Intersection => 14,
            Self::Product(..) => 15,
            Self::DomainRestriction => 16,
            Self::RangeRestriction => 17,
            Self::Join => JOIN,
        }
    }

    pub(crate) fn ending(self) -> Ending {
        match self {
            Self::Implies => Ending::ANY,
            Self::Compare { .. } => Ending::OPERATOR,
            _ => Ending::BINDER,
        }
    }

    /// The loosest levels that the left and the right operand may have without parentheses.
    pub(crate) fn operand_levels(self) -> (u8, u8) {
        let level = self.level();
        if matches!(self, Self::Implies | Self::Product(..)) { (level + 1, level) } else { (level, level + 1) }
    }
}
