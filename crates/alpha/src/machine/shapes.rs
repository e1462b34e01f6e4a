//! Types as the machine needs them to split a variable into cases and to measure a term.

use rustc_hash::FxHashMap;
use smallscope_core::id_type;

use crate::program::{Definitions, Symbol, Type, TypeId};

id_type!(pub(crate) ShapeId);

/// The size of the smallest term of a type that has none.
pub(super) const EMPTY: u32 = 1 << 20;
/// A type that nests ever deeper in itself has instances without end. Those beyond these limits are left open.
const LARGEST_TYPE: usize = 200;
const MOST_SHAPES: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// Its terms are built from its constructors.
    Data,
    Name,
    Int,
    Char,
    /// A type that nothing constrains. It may be one of names, so names are its values.
    Any,
    /// A type parameter, or a type beyond the limits.
    Unknown,
}

pub(super) struct Shape {
    pub class: Class,
    pub constructors: Vec<(Symbol, Vec<ShapeId>)>,
    /// What each of its constructors adds to the size of a term.
    pub cost: u32,
    /// The size of its smallest term, and the constructor of that term.
    pub least: (u32, usize),
    pub has_names: bool,
}

impl Shape {
    /// The types of a constructor's arguments.
    #[inline(always)]
    pub fn parts(&self, symbol: Symbol) -> &[ShapeId] {
        self.constructors.iter().find(|(known, _)| *known == symbol).map_or(&[], |(_, parts)| parts)
    }
}

#[derive(Default)]
pub(super) struct Shapes {
    shapes: Vec<Shape>,
    known: FxHashMap<Type, ShapeId>,
}

impl std::ops::Index<ShapeId> for Shapes {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.index()]
    }
}

impl Shapes {
    pub fn of(&mut self, ty: &Type, definitions: &Definitions) -> ShapeId {
        let first_new = self.shapes.len();
        let mut pending = Vec::new();
        let id = self.declare(ty, definitions, &mut pending);
        while let Some((id, ty)) = pending.pop() {
            for (symbol, types) in definitions.constructors(&ty) {
                let parts = types.iter().map(|ty| self.declare(ty, definitions, &mut pending)).collect();
                self.shapes[id.index()].constructors.push((symbol, parts));
            }
        }
        while self.lower_sizes(first_new) {}
        id
    }

    fn declare(&mut self, ty: &Type, definitions: &Definitions, pending: &mut Vec<(ShapeId, Type)>) -> ShapeId {
        if let Some(&id) = self.known.get(ty) {
            return id;
        }
        let id = ShapeId::from_index(self.shapes.len());
        let class = match ty.id() {
            _ if definitions.is_name_type(ty) => Class::Name,
            _ if matches!(ty, Type::Unknown(_)) => Class::Any,
            Some(TypeId::INT) => Class::Int,
            Some(TypeId::CHAR) => Class::Char,
            Some(_) if ty.is_within(LARGEST_TYPE) && id.index() < MOST_SHAPES => Class::Data,
            _ => Class::Unknown,
        };
        if class == Class::Data {
            pending.push((id, ty.clone()));
        }
        let cost = u32::from(ty.id().is_some_and(TypeId::is_counted));
        let least = (if class == Class::Data { EMPTY } else { 0 }, 0);
        self.shapes.push(Shape {
            class,
            constructors: Vec::new(),
            cost,
            least,
            has_names: definitions.may_hold_names(ty),
        });
        self.known.insert(ty.clone(), id);
        id
    }

    fn lower_sizes(&mut self, first: usize) -> bool {
        let mut has_changed = false;
        for index in (first..self.shapes.len()).rev() {
            let shape = &self.shapes[index];
            let size = |parts: &[ShapeId]| shape.cost + parts.iter().map(|&part| self[part].least.0).sum::<u32>();
            let least = shape.constructors.iter().enumerate().map(|(number, (_, parts))| (size(parts), number)).min();
            if let Some(least) = least.filter(|least| least.0 < shape.least.0) {
                self.shapes[index].least = least;
                has_changed = true;
            }
        }
        has_changed
    }
}
