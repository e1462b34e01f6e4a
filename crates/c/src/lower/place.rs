//! Where values are kept. A scalar local whose address is never taken is a register, and all else is in memory.

use super::Lowerer;
use crate::code::{Action, Atomic, Cell, Intrinsic, Operand, Order, Register};
use crate::integer::{Int, Operator};
use crate::pointer;
use crate::scalar::Scalar;
use crate::syntax::ast::{Definition, Expr, ExprKind, Item, Storage, VariableId};
use crate::syntax::types::{Bits, Type, TypeId};

pub(super) const SEQUENTIAL: Operand = Operand::Constant(Order::Sequential as i64);

#[derive(Clone, Copy)]
pub(super) enum Place {
    Register(Register, VariableId),
    Memory { address: Operand, root: Option<u32>, bits: Option<Bits> },
}

impl Place {
    pub fn at(address: Operand) -> Self {
        Self::Memory { address, root: None, bits: None }
    }
}

impl Lowerer<'_> {
    pub(super) fn is_in_memory(&self, variable: VariableId) -> bool {
        self.unit[variable].is_pointed_at || self.unit.types.scalar(self.unit[variable].ty).is_none()
    }

    pub(super) fn is_atomic(&self, ty: TypeId) -> bool {
        matches!(self.unit.types[ty], Type::Atomic(_))
    }

    /// The register that a local is, or its holder.
    fn local(&mut self, variable: VariableId) -> Register {
        if let Some(&known) = self.frame.registers.get(&variable) {
            return known;
        }
        let register = if self.is_in_memory(variable) { self.holder() } else { self.register(Some(variable)) };
        self.frame.registers.insert(variable, register);
        register
    }

    pub(super) fn holder(&mut self) -> Register {
        let holder = self.register(None);
        self.frame.routine.holders.push(holder);
        self.frame.scopes.last_mut().expect("a function is a scope").1.push(holder);
        holder
    }

    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        match &expr.kind {
            ExprKind::Variable(variable) => self.variable(*variable),
            ExprKind::Dereference(pointer) => Place::at(self.value(pointer)),
            ExprKind::Member(whole, offset, bits) => {
                let whole = self.place(whole);
                self.part(whole, *offset, *bits)
            }
            ExprKind::Element(array, index, bound) => {
                let Place::Memory { address: pointer, root, .. } = self.place(array) else {
                    unreachable!("it is an array")
                };
                let index = self.value(index);
                let stride = self.unit.types.size(expr.ty).unwrap_or(0) as i64;
                let bound = bound.unwrap_or(0);
                let address = self.computed(|to| Action::Offset { to, pointer, index, stride, bound });
                Place::Memory { address, root, bits: None }
            }
            ExprKind::Literal(definition) => {
                self.define(definition);
                self.variable(definition.variable)
            }
            _ => Place::at(self.value(expr)),
        }
    }

    pub(super) fn variable(&mut self, variable: VariableId) -> Place {
        let storage = self.unit[variable].storage;
        if storage == Storage::Local {
            let register = self.local(variable);
            if !self.is_in_memory(variable) {
                return Place::Register(register, variable);
            }
            if let Some(size) = self.unit.types.size(self.unit[variable].ty).filter(|_| self.frame.has_jumps) {
                self.emit(Action::Reserve { holder: register, variable, size: Operand::Constant(size as i64) });
            }
            return Place::at(Operand::Register(register));
        }
        match self.static_object(variable) {
            Ok(template) if storage == Storage::PerThread => {
                Place::at(self.computed(|to| Action::PerThread { to, template }))
            }
            Ok(object) => {
                Place::Memory { address: Operand::Constant(pointer::to(object)), root: Some(object), bits: None }
            }
            Err(what) => Place::at(self.unmodelled(&what)),
        }
    }

    pub(super) fn part(&mut self, whole: Place, offset: u64, bits: Option<Bits>) -> Place {
        let Place::Memory { address, root, .. } = whole else { return whole };
        Place::Memory { address: self.offset(address, Operand::Constant(offset as i64)), root, bits }
    }

    pub(super) fn offset(&mut self, pointer: Operand, index: Operand) -> Operand {
        match (pointer, index) {
            (_, Operand::Constant(0)) => pointer,
            (Operand::Constant(address), Operand::Constant(bytes)) => Operand::Constant(pointer::moved(address, bytes)),
            _ => self.computed(|to| Action::Offset { to, pointer, index, stride: 1, bound: 0 }),
        }
    }

    pub(super) fn address(&mut self, place: Place) -> Operand {
        let Place::Memory { address, root, .. } = place else { unreachable!("what is pointed at is in memory") };
        self.exposed.extend(root);
        address
    }

    pub(super) fn read(&mut self, place: Place, ty: TypeId, is_sum: bool) -> Operand {
        let Some(scalar) = self.unit.types.scalar(ty) else {
            return if self.is_atomic(ty) {
                self.unmodelled("uses an atomic struct, which is not modelled")
            } else {
                self.address(place)
            };
        };
        match place {
            Place::Register(value, variable) => {
                if let Some(&flag) = self.frame.flags.get(&variable) {
                    self.emit(Action::Check { flag, value, scalar });
                }
                Operand::Register(value)
            }
            Place::Memory { .. } if self.is_atomic(ty) => {
                let address = self.address(place);
                self.atomic(Atomic::Load, scalar, &[address, SEQUENTIAL])
            }
            Place::Memory { address, root, bits } => {
                let unit = self.computed(|to| Action::Load { to, cell: Cell { address, scalar, root, is_sum } });
                bits.map_or(unit, |bits| self.extracted(unit, bits, scalar))
            }
        }
    }

    fn extracted(&mut self, unit: Operand, bits: Bits, scalar: Scalar) -> Operand {
        let wide = Scalar::Int(Int { bits: 64, signed: matches!(scalar, Scalar::Int(Int { signed: true, .. })) });
        let raised =
            self.binary(Operator::ShiftLeft, wide, unit, Operand::Constant((64 - bits.shift - bits.width).into()));
        self.binary(Operator::ShiftRight, wide, raised, Operand::Constant((64 - bits.width).into()))
    }

    /// Gives the value that the place then has.
    pub(super) fn write(&mut self, place: Place, ty: TypeId, from: Operand, is_sum: bool) -> Operand {
        let Some(scalar) = self.unit.types.scalar(ty) else {
            if self.is_atomic(ty) {
                return self.unmodelled("uses an atomic struct, which is not modelled");
            }
            let to = self.address(place);
            self.intrinsic(
                Intrinsic::Copy,
                &[to, from, Operand::Constant(self.unit.types.size(ty).unwrap_or(0) as i64)],
            );
            return to;
        };
        match place {
            Place::Register(to, variable) => {
                self.emit(Action::Move { to, from });
                if let Some(&to) = self.frame.flags.get(&variable) {
                    self.emit(Action::Move { to, from: Operand::Constant(1) });
                }
            }
            Place::Memory { .. } if self.is_atomic(ty) => {
                let address = self.address(place);
                self.atomic(Atomic::Store, scalar, &[address, from, SEQUENTIAL]);
            }
            Place::Memory { address, root, bits: None } => {
                self.emit(Action::Store { from, cell: Cell { address, scalar, root, is_sum } });
            }
            Place::Memory { bits: Some(bits), .. } => return self.insert(place, bits, scalar, from),
        }
        from
    }

    /// The other bits of a unit that was never set become 0.
    fn insert(&mut self, place: Place, bits: Bits, scalar: Scalar, value: Operand) -> Operand {
        let address = self.address(place);
        let size = Operand::Constant(scalar.size().into());
        let scalar_of_unit = Scalar::Int(Int { bits: scalar.size() as u8 * 8, signed: false });
        let cell = Cell { address, scalar: scalar_of_unit, root: None, is_sum: false };
        self.intrinsic(Intrinsic::Fill, &[address, Operand::Constant(-1), size]);
        let mask = (u64::MAX >> (64 - bits.width) << bits.shift) as i64;
        let old = self.computed(|to| Action::Load { to, cell });
        let kept = self.binary(Operator::BitAnd, Scalar::POINTER, old, Operand::Constant(!mask));
        let shifted = self.binary(Operator::ShiftLeft, Scalar::POINTER, value, Operand::Constant(bits.shift.into()));
        let new = self.binary(Operator::BitAnd, Scalar::POINTER, shifted, Operand::Constant(mask));
        let from = self.binary(Operator::BitOr, Scalar::POINTER, kept, new);
        self.emit(Action::Store { from, cell });
        self.extracted(from, bits, scalar)
    }

    pub(super) fn reserve(&mut self, variable: VariableId, size: Operand) -> Place {
        let holder = self.local(variable);
        self.emit(Action::Reserve { holder, variable, size });
        Place::at(Operand::Register(holder))
    }

    pub(super) fn define(&mut self, Definition { variable, items, size }: &Definition) {
        let variable = *variable;
        let ty = self.unit[variable].ty;
        let is_scalar = self.unit.types.scalar(ty).is_some();
        let whole = if self.is_in_memory(variable) {
            let size = self.value(size);
            let whole = self.reserve(variable, size);
            let is_covered = |items: &[Item]| matches!(items, [Item { value, .. }] if is_scalar || value.ty == ty);
            if items.as_deref().is_some_and(|items| !is_covered(items)) {
                let address = self.address(whole);
                self.intrinsic(Intrinsic::Fill, &[address, Operand::Constant(0), size]);
            }
            whole
        } else {
            if (items.is_none() || self.frame.has_jumps) && !self.unit[variable].name.is_empty() {
                let to = self.register(None);
                self.frame.flags.insert(variable, to);
                self.emit(Action::Move { to, from: Operand::Constant(0) });
            }
            let whole = self.variable(variable);
            if items.as_ref().is_some_and(Vec::is_empty) {
                self.write(whole, self.unit[variable].ty, Operand::Constant(0), false);
            }
            whole
        };
        for item in items.iter().flatten() {
            let temporaries = self.frame.temporaries.len();
            let value = self.value(&item.value);
            let part = self.part(whole, item.offset, item.bits);
            self.write(part, item.value.ty, value, false);
            self.free_temporaries(temporaries);
        }
    }

    pub(super) fn free_temporaries(&mut self, kept: usize) {
        self.frame.spare.extend(self.frame.temporaries.drain(kept..));
    }
}
