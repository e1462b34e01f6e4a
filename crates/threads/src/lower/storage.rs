//! Variables: their slots, their first values, and how they are read and written.

use smallscope_core::{Diagnostic, Span};

use super::{Binding, Lowered, Lowerer, Value};
use crate::code::{Action, Choice, Expr, Object, ObjectId, Place, Slot, SlotId, Storage, UNSET};
use crate::syntax::ast::{Definition, Initializer, Type, VariableId};
use smallscope_c::integer::{Int, Operator};

const MOST_SLOTS: usize = 200_000;

/// Where a value of some type is kept.
#[derive(Clone)]
pub(super) struct Location {
    pub address: Expr,
    pub ty: Type,
}

impl Location {
    pub fn part(&self, offset: Expr, ty: Type) -> Self {
        Self { address: Expr::binary(Operator::Add, Int::LONG, self.address.clone(), offset), ty }
    }
}

impl Lowerer<'_> {
    pub(super) fn allocate(&mut self, name: &str, ty: &Type, storage: Storage) -> ObjectId {
        let object = ObjectId::from_index(self.code.objects.len());
        let first = self.code.slots.len();
        let slots = self.scalars(name, ty).into_iter().map(|(part, ty)| Slot {
            name: if name.is_empty() { String::new() } else { part },
            ty,
            object,
            initial: 0,
        });
        self.code.slots.extend(slots);
        self.code.objects.push(Object { slots: first..self.code.slots.len(), storage });
        object
    }

    pub(super) fn allocate_scalar(&mut self, ty: &Type, storage: Storage) -> SlotId {
        self.allocate("", ty, storage);
        SlotId::from_index(self.code.slots.len() - 1)
    }

    /// A new temporary that holds the value, unless it is a constant.
    pub(super) fn remember(&mut self, value: Value) -> Value {
        if value.expr.constant().is_some() {
            return value;
        }
        let slot = self
            .allocate_scalar(&value.ty.int().map_or(Type::Int(Int::LONG), |_| value.ty.clone()), Storage::Temporary);
        self.emit(Action::Set(Place::Slot(slot), value.expr));
        Value { expr: Expr::slot(slot), ty: value.ty }
    }

    pub(super) fn choose(&mut self, choice: Choice, int: Int) -> Value {
        let slot = self.allocate_scalar(&Type::Int(int), Storage::Temporary);
        self.emit(Action::Choose(slot, choice));
        Value { expr: Expr::slot(slot), ty: Type::Int(int) }
    }

    fn scalars(&self, name: &str, ty: &Type) -> Vec<(String, Type)> {
        match ty {
            Type::Array(element, length) => {
                (0..*length).flat_map(|index| self.scalars(&format!("{name}[{index}]"), element)).collect()
            }
            Type::Struct(id) => {
                let fields = self.unit.structs[id.index()].fields.iter();
                fields.flat_map(|(field, ty)| self.scalars(&format!("{name}.{field}"), ty)).collect()
            }
            _ => vec![(name.to_owned(), ty.clone())],
        }
    }

    fn allocate_variable(&mut self, id: VariableId, storage: Storage) -> Lowered<ObjectId> {
        let variable = &self.unit[id];
        if self.code.slots.len().saturating_add(self.unit.size(&variable.ty)) > MOST_SLOTS {
            return Err(Diagnostic::new(
                variable.span,
                format!("the variables hold more than {MOST_SLOTS} values in all"),
            ));
        }
        Ok(self.allocate(&variable.name, &variable.ty, storage))
    }

    pub(super) fn allocate_local(&mut self, id: VariableId) -> Lowered<Location> {
        let variable = &self.unit[id];
        let may_be_shared = variable.is_pointed_at || variable.ty.int().is_none();
        let object = self.allocate_variable(id, Storage::Local { thread: self.current_thread(), may_be_shared })?;
        self.frame().bindings.insert(id, Binding::Object(object));
        self.frame().exposed.extend(may_be_shared.then_some(object));
        Ok(Location { address: Expr::Address(object, 0), ty: variable.ty.clone() })
    }

    pub(super) fn define_statics(&mut self) -> Lowered<()> {
        for Definition { variable, value } in &self.unit.statics {
            if !self.statics.contains_key(variable) {
                let object = self.allocate_variable(*variable, Storage::Global)?;
                self.statics.insert(*variable, object);
            }
            let Some(value) = value else { continue };
            let address = Expr::Address(self.statics[variable], 0);
            self.initialise(&Location { address, ty: self.unit[*variable].ty.clone() }, Some(value))?;
            for op in std::mem::take(&mut self.ops) {
                let Action::Set(Place::Slot(slot), constant @ (Expr::Const(_) | Expr::Address(..))) = op.action else {
                    return Err(self.not_constant(self.unit[*variable].span));
                };
                self.code.slots[slot.index()].initial = constant.constant().unwrap_or_default();
            }
        }
        Ok(())
    }

    pub(super) fn not_constant(&self, span: Span) -> Diagnostic {
        Diagnostic::new(span, "the first value of a global must be a constant").with_help("assign it in `main` instead")
    }

    pub(super) fn define_local(&mut self, definition: &Definition) -> Lowered<()> {
        let location = self.allocate_local(definition.variable)?;
        let object = location.address.object().expect("a local has just been allocated");
        let is_chosen = matches!(location.ty, Type::Int(_)) && !self.unit[definition.variable].is_pointed_at;
        // A `switch` can jump past the definition.
        if (definition.value.is_none() && !is_chosen) || !self.frame().cases.is_empty() {
            let slots = self.code.objects[object.index()].slots.clone();
            self.code.slots[slots].iter_mut().for_each(|slot| slot.initial = UNSET);
        }
        match (&definition.value, self.place(&location), &location.ty) {
            (None, Place::Slot(slot), Type::Int(int)) if is_chosen => {
                self.emit(Action::Choose(slot, Choice::From(int.range().0)));
            }
            (None, ..) if self.open_loops > 0 => self.unset(object),
            (None, ..) => {}
            (Some(value), ..) => self.initialise(&location, Some(value))?,
        }
        Ok(())
    }

    pub(super) fn unset(&mut self, object: ObjectId) {
        for slot in self.code.objects[object.index()].slots.clone().map(SlotId::from_index) {
            self.emit(Action::Set(Place::Slot(slot), Expr::Const(UNSET)));
        }
    }

    /// Without an initializer, with zeros.
    fn initialise(&mut self, location: &Location, initializer: Option<&Initializer>) -> Lowered<()> {
        let (items, span) = match initializer {
            Some(Initializer::List(items, span)) => (&items[..], *span),
            Some(Initializer::Value(value)) if !matches!(location.ty, Type::Array(..)) => {
                let lowered = self.value(value)?;
                let converted = self.convert(lowered, &location.ty, value.span)?;
                return self.store(location, converted);
            }
            Some(Initializer::Value(value)) => {
                return Err(Diagnostic::new(value.span, "an array needs `{ }` of values"));
            }
            None => return self.zero(location),
        };
        let parts = self.parts(location);
        let mut values = vec![None; parts.len()];
        let mut next = 0;
        for (field, item) in items {
            let named = |field| parts.iter().position(|(name, _)| *name == Some(field)).unwrap_or(usize::MAX);
            next = field.as_deref().map_or(next, named);
            let fault = || Diagnostic::new(span, "this list has a value for which there is no place");
            // As in `int grid[2][2] = {0}`.
            let is_zero = matches!(item, Initializer::Value(value) if value.is_zero());
            *values.get_mut(next).ok_or_else(fault)? = (!is_zero).then_some(item);
            next += 1;
        }
        parts.iter().zip(values).try_for_each(|((_, part), value)| self.initialise(part, value))
    }

    fn zero(&mut self, location: &Location) -> Lowered<()> {
        if location.ty.int().is_some() {
            return self.store(location, Expr::Const(0));
        }
        self.parts(location).iter().try_for_each(|(_, part)| self.zero(part))
    }

    /// The elements, or the fields with their names. A scalar is its own only part.
    pub(super) fn parts<'u>(&self, whole: &Location) -> Vec<(Option<&'u str>, Location)>
    where
        Self: 'u,
    {
        let unit = self.unit;
        let types: Vec<(Option<&str>, &Type)> = match &whole.ty {
            Type::Array(element, length) => vec![(None, element); *length],
            Type::Struct(id) => unit.structs[id.index()].fields.iter().map(|(name, ty)| (Some(&**name), ty)).collect(),
            scalar => vec![(None, scalar)],
        };
        let mut offset = 0;
        let parts = types.into_iter().map(|(name, ty)| {
            let part = whole.part(Expr::Const(offset), ty.clone());
            offset += unit.size(ty) as i64;
            (name, part)
        });
        parts.collect()
    }

    pub(super) fn place(&self, location: &Location) -> Place {
        let fixed = location.address.base().and(location.address.constant()).and_then(|at| self.code.pointee(at));
        let used = location.ty.int().unwrap_or(Int::LONG);
        let fixed = fixed.filter(|&slot| self.code[slot].int() == used);
        fixed.map_or_else(|| Place::At(Box::new(location.address.clone()), used), Place::Slot)
    }

    pub(super) fn load(&mut self, location: Location) -> Value {
        match location.ty {
            Type::Array(element, _) => Value { expr: location.address, ty: Type::Pointer(element) },
            Type::Function(_) => Value { expr: location.address, ty: location.ty.pointer() },
            Type::Struct(_) | Type::Void => Value { expr: location.address, ty: location.ty },
            _ => self.access(&location, self.read(&location)),
        }
    }

    pub(super) fn read(&self, location: &Location) -> Expr {
        Expr::Load(self.place(location))
    }

    /// With fine steps, the load of a scalar that may be shared is an operation of its own.
    fn access(&mut self, location: &Location, load: Expr) -> Value {
        let storage = location.address.object().map(|object| self.code.objects[object.index()].storage);
        let is_private = matches!(storage, Some(Storage::Local { may_be_shared: false, .. }));
        let value = Value { expr: load, ty: location.ty.clone() };
        if self.reading.is_fine && self.open_sections == 0 && !is_private { self.remember(value) } else { value }
    }

    /// `value` has the location's type already.
    pub(super) fn store(&mut self, target: &Location, value: Expr) -> Lowered<()> {
        match &target.ty {
            Type::Struct(_) => {
                let source = Location { address: value, ty: target.ty.clone() };
                for (offset, (_, ty)) in self.scalars("", &target.ty).into_iter().enumerate() {
                    let offset = Expr::Const(offset as i64);
                    let part = source.part(offset.clone(), ty.clone());
                    let value = self.access(&part, self.read(&part).or_unset());
                    self.store(&target.part(offset, ty), value.expr.or_unset())?;
                }
            }
            ty if ty.int().is_some() => _ = self.emit(Action::Set(self.place(target), value)),
            _ => return Err(Diagnostic::new(self.span, "only integers, pointers and structs can be assigned")),
        }
        Ok(())
    }
}
