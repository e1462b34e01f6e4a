//! How the value of each expression depends on time.

use smallscope_alloy_syntax::ast::{Binary, TemporalBinary, TemporalUnary, Unary};

use super::{ExprId, Model, Op, SigId};

/// What must be known to give an expression its value, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    #[default]
    Constant,
    /// The present state and a fixed number after it.
    State,
    /// The whole lasso.
    Trace,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub reach: Reach,
    /// At least how deep past operators are nested in it.
    pub past: u32,
    /// It has a temporal operator, so it may read its variables at other times than the present.
    pub shifts: bool,
}

impl Timing {
    pub fn beside(self, other: Self) -> Self {
        Self {
            reach: self.reach.max(other.reach),
            past: self.past.max(other.past),
            shifts: self.shifts || other.shifts,
        }
    }

    /// With `inner` in place of its variables.
    pub fn around(self, inner: Self) -> Self {
        Self { past: self.past.saturating_add(inner.past), ..self.beside(inner) }
    }
}

impl Op {
    pub fn is_past(self) -> bool {
        use {TemporalBinary::*, TemporalUnary::*};
        matches!(
            self,
            Self::Unary(Unary::Temporal(Before | Once | Historically))
                | Self::Binary(Binary::Temporal(Since | Triggered))
        )
    }
}

impl Model {
    pub fn has_mutable_declarations(&self) -> bool {
        self.sigs.iter().any(|sig| sig.qualifiers.mutable) || self.fields.iter().any(|field| field.mutable)
    }

    /// Indexed by expression, and known for those that `roots` reach. A variable counts as constant.
    /// If `marks_are_open`, any expression may stand at a mark.
    pub(crate) fn timings(&self, roots: &[ExprId], marks_are_open: bool) -> Vec<Timing> {
        let mut timings = vec![Timing::default(); self.exprs.len()];
        let mut entered = vec![false; self.exprs.len()];
        let mut pending: Vec<(ExprId, bool)> = roots.iter().map(|&root| (root, false)).collect();
        while let Some((id, is_leaving)) = pending.pop() {
            if is_leaving {
                let is_open = marks_are_open && matches!(self[id].op, Op::Mark(_));
                let open =
                    if is_open { Timing { reach: Reach::Trace, past: 0, shifts: true } } else { Timing::default() };
                timings[id.index()] = self.timing(self[id].op, &self[id].operands, &timings).beside(open);
            } else if !std::mem::replace(&mut entered[id.index()], true) {
                pending.push((id, true));
                pending.extend(
                    self[id].operands.iter().copied().chain(self.definition(self[id].op)).map(|next| (next, false)),
                );
            }
        }
        timings
    }

    /// That of an operator on constants.
    pub fn timing_of(&self, op: Op) -> Timing {
        self.timing(op, &[], &self.definition(op).map(|body| self.timings(&[body], false)).unwrap_or_default())
    }

    fn timing(&self, op: Op, operands: &[ExprId], known: &[Timing]) -> Timing {
        let is_mutable = |sig: SigId| self[sig].qualifiers.mutable;
        let reads_state = match op {
            Op::Sig(SigId::UNIV) | Op::Iden | Op::Unary(Unary::ReflexiveClosure) => {
                self[SigId::UNIV].children.iter().any(|&sig| is_mutable(sig))
            }
            Op::Sig(sig) => is_mutable(sig),
            Op::Field(field) => self[field].mutable || (self[field].defined && is_mutable(self[field].sig)),
            _ => false,
        };
        let reach = match op {
            Op::Then | Op::Unary(Unary::Prime | Unary::Temporal(TemporalUnary::After)) => Reach::Constant,
            _ if op.is_temporal() => Reach::Trace,
            _ if reads_state => Reach::State,
            _ => Reach::Constant,
        };
        let own = Timing { reach, past: op.is_past().into(), shifts: op.is_temporal() };
        let parts = operands.iter().map(|operand| known[operand.index()]);
        let inner =
            parts.fold(Timing::default(), if matches!(op, Op::Let(_)) { Timing::around } else { Timing::beside });
        self.definition(op).map_or(own, |body| own.beside(known[body.index()])).around(inner)
    }
}
