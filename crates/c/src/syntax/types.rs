//! C's types, laid out as gcc does on x86-64. Qualifiers other than `_Atomic` are dropped.

use std::ops::Index;

use rustc_hash::FxHashMap;
use smallscope_core::id_type;

use super::ast::VariableId;
use crate::integer::Int;
use crate::scalar::Scalar;

id_type!(pub(crate) TypeId);
id_type!(pub(crate) RecordId);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    Number(Scalar),
    Pointer(TypeId),
    Array(TypeId, Length),
    Function(Signature),
    Record(RecordId),
    Atomic(TypeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Length {
    Fixed(u64),
    Open,
    /// A local without a name holds it.
    Variable(VariableId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub result: TypeId,
    pub parameters: Vec<TypeId>,
    /// Not if it is declared with `()`.
    pub has_prototype: bool,
    pub is_variadic: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Record {
    /// Its tag, or else its first `typedef` name.
    pub name: String,
    pub is_union: bool,
    pub fields: Vec<Field>,
    /// Absent until it is defined.
    pub size: Option<u64>,
    pub alignment: u64,
    /// How many types lie one inside the other.
    pub depth: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    /// Empty for a struct or a union whose fields count as the outer one's.
    pub name: String,
    pub ty: TypeId,
    pub offset: u64,
    pub bits: Option<Bits>,
}

/// Where a bit-field lies in the unit of its type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bits {
    pub shift: u8,
    pub width: u8,
}

#[derive(Debug)]
pub(crate) struct Types {
    /// Each with its depth.
    types: Vec<(Type, usize)>,
    ids: FxHashMap<Type, TypeId>,
    pub records: Vec<Record>,
}

impl TypeId {
    pub const VOID: Self = Self::from_index(0);
    pub const BOOL: Self = Self::from_index(1);
    pub const CHAR: Self = Self::from_index(2);
    pub const INT: Self = Self::from_index(3);
    pub const LONG: Self = Self::from_index(4);
    pub const SIZE: Self = Self::from_index(5);
    pub const DOUBLE: Self = Self::from_index(6);
    pub const VOID_POINTER: Self = Self::from_index(7);
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { types: Vec::new(), ids: FxHashMap::default(), records: Vec::new() };
        types.of(Type::Void);
        for int in [Int::BOOL, Int { bits: 8, signed: true }, Int::INT, Int::LONG, Int::SIZE] {
            types.int(int);
        }
        types.of(Type::Number(Scalar::Double));
        types.pointer(TypeId::VOID);
        types
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.index()].0
    }
}

impl Types {
    pub fn of(&mut self, ty: Type) -> TypeId {
        if let Some(&id) = self.ids.get(&ty) {
            return id;
        }
        let depth = match ty {
            Type::Pointer(inner) | Type::Array(inner, _) | Type::Atomic(inner) => 1 + self.depth(inner),
            _ => 0,
        };
        let id = TypeId::from_index(self.types.len());
        self.types.push((ty.clone(), depth));
        self.ids.insert(ty, id);
        id
    }

    pub fn int(&mut self, int: Int) -> TypeId {
        self.of(Type::Number(Scalar::Int(int)))
    }

    pub fn pointer(&mut self, target: TypeId) -> TypeId {
        self.of(Type::Pointer(target))
    }

    pub fn depth(&self, id: TypeId) -> usize {
        self.record(id).map_or(self.types[id.index()].1, |record| record.depth)
    }

    /// Without `_Atomic`.
    pub fn plain(&self, id: TypeId) -> TypeId {
        if let Type::Atomic(inner) = self[id] { inner } else { id }
    }

    pub fn scalar(&self, id: TypeId) -> Option<Scalar> {
        match self[self.plain(id)] {
            Type::Number(scalar) => Some(scalar),
            Type::Pointer(_) => Some(Scalar::POINTER),
            _ => None,
        }
    }

    pub fn integer(&self, id: TypeId) -> Option<Int> {
        if let Type::Number(Scalar::Int(int)) = self[self.plain(id)] { Some(int) } else { None }
    }

    pub fn target(&self, id: TypeId) -> Option<TypeId> {
        if let Type::Pointer(target) = self[self.plain(id)] { Some(target) } else { None }
    }

    pub fn record(&self, id: TypeId) -> Option<&Record> {
        if let Type::Record(record) = self[self.plain(id)] { Some(&self.records[record.index()]) } else { None }
    }

    pub fn signature(&self, id: TypeId) -> Option<&Signature> {
        if let Type::Function(signature) = &self[self.target(id).unwrap_or(id)] { Some(signature) } else { None }
    }

    /// Absent if it is incomplete, or known only at run time.
    pub fn size(&self, id: TypeId) -> Option<u64> {
        match self[id] {
            Type::Void | Type::Function(_) => Some(1),
            Type::Number(Scalar::Extended) => Some(16),
            Type::Number(scalar) => Some(scalar.size().into()),
            Type::Pointer(_) => Some(8),
            Type::Array(element, Length::Fixed(length)) => Some(self.size(element)?.saturating_mul(length)),
            Type::Array(..) => None,
            Type::Record(record) => self.records[record.index()].size,
            Type::Atomic(inner) => self.size(inner),
        }
    }

    pub fn alignment(&self, id: TypeId) -> u64 {
        match self[id] {
            Type::Array(inner, _) | Type::Atomic(inner) => self.alignment(inner),
            Type::Record(record) => self.records[record.index()].alignment.max(1),
            _ => self.size(id).unwrap_or(1),
        }
    }

    /// The positions of the fields that lead to one with this name.
    pub fn path_to(&self, id: TypeId, name: &str) -> Option<Vec<usize>> {
        self.record(id)?.fields.iter().enumerate().find_map(|(position, field)| {
            let inner =
                if field.name.is_empty() { self.path_to(field.ty, name) } else { (field.name == name).then(Vec::new) };
            Some([vec![position], inner?].concat())
        })
    }
}

/// Places the fields of a record, one after the other.
pub(crate) struct Layout {
    pub record: Record,
    pub is_packed: bool,
    /// In bits.
    pub end: u64,
}

impl Layout {
    /// A bit-field without a name only takes room.
    pub fn add(&mut self, types: &Types, name: &str, ty: TypeId, width: Option<u8>, least_alignment: u64) {
        let size = types.size(ty).unwrap_or(0).min(1 << 40);
        let alignment = least_alignment.max(if self.is_packed { 1 } else { types.alignment(ty) });
        let free = if self.record.is_union { 0 } else { self.end };
        let unit = size.max(1) * 8;
        let (start, length) = match width.map(u64::from) {
            Some(width) if width > 0 && free / unit == (free + width - 1) / unit => (free, width),
            Some(width) => (free.next_multiple_of(unit), width),
            None => (free.next_multiple_of(alignment * 8), size * 8),
        };
        self.end = self.end.max(start + length).min(1 << 50);
        if width.is_some() && name.is_empty() {
            return;
        }
        let bits = width.map(|width| Bits { shift: (start % unit) as u8, width });
        let offset = (start - bits.map_or(0, |bits| bits.shift.into())) / 8;
        self.record.alignment = self.record.alignment.max(alignment);
        self.record.depth = self.record.depth.max(1 + types.depth(ty));
        self.record.fields.push(Field { name: name.to_owned(), ty, offset, bits });
    }

    pub fn finish(self) -> Record {
        Record { size: Some(self.end.div_ceil(8).next_multiple_of(self.record.alignment.max(1))), ..self.record }
    }
}
