//! Types, interned so that identical ones have one id.

mod instances;
mod sets;
mod show;

use std::ops::Index;
use std::sync::OnceLock;

pub(crate) use instances::Bindings;
use instances::Instances;
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use sets::Term;

use crate::syntax::ast::Direction;

/// Aliases can double the size of a type with each line.
const MOST_WRITTEN_PARTS: usize = 100_000;

smallscope_core::id_type!(pub(crate) TypeId);

/// How a one-word value is computed with. Integers are kept sign- or zero-extended; floats as the bits of an `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Bool,
    Signed(u8),
    Unsigned(u8),
    Float(u8),
    String,
}

impl Scalar {
    pub const INT: Self = Self::Signed(64);

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Signed(_) | Self::Unsigned(_))
    }

    pub fn is_number(self) -> bool {
        !matches!(self, Self::Bool | Self::String)
    }

    pub fn wrap(self, value: i64) -> i64 {
        match self {
            Self::Signed(bits) => value << (64 - bits) >> (64 - bits),
            Self::Unsigned(bits) => value & (u64::MAX >> (64 - bits)) as i64,
            _ => value,
        }
    }

    pub fn float_bits(self, value: f64) -> i64 {
        (if self == Self::Float(32) { f64::from(value as f32) } else { value }).to_bits() as i64
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    /// Of `nil`, and what a declared type stands for until it is defined.
    Nil,
    Basic(&'static str, Scalar),
    /// With the kind of its two parts.
    Complex(&'static str, Scalar),
    /// The qualified name, and a number that tells it from others of that name.
    Named(String, usize),
    /// Likewise. Only code that has not been lowered has any.
    Parameter(String, usize),
    Pointer(TypeId),
    Slice(TypeId),
    Array(u32, TypeId),
    Map(TypeId, TypeId),
    Channel(Direction, TypeId),
    Function(Signature),
    Struct(Vec<Field>),
    Interface {
        methods: Vec<Method>,
        /// Its other elements, as far as they are not part of `methods`.
        embedded: Vec<TypeId>,
    },
    /// An element of a constraint.
    Union(Vec<Term>),
    /// The results of a call, unless there is just one.
    Tuple(Vec<TypeId>),
    /// A type that is not modelled, with the sentence that says so. It has its zero value, and no operations.
    Opaque(String),
}

impl Type {
    /// The places of the types that are written in it.
    fn parts_mut(&mut self) -> Vec<&mut TypeId> {
        match self {
            Self::Pointer(part) | Self::Slice(part) | Self::Array(_, part) | Self::Channel(_, part) => vec![part],
            Self::Map(key, value) => vec![key, value],
            Self::Function(signature) => signature.parameters.iter_mut().chain(&mut signature.results).collect(),
            Self::Struct(fields) => fields.iter_mut().map(|field| &mut field.ty).collect(),
            Self::Interface { methods, embedded } => {
                methods.iter_mut().map(|method| &mut method.signature).chain(embedded).collect()
            }
            Self::Union(terms) => terms.iter_mut().map(|term| &mut term.ty).collect(),
            Self::Tuple(parts) => parts.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    pub fn parts(&self) -> Vec<TypeId> {
        self.clone().parts_mut().into_iter().map(|part| *part).collect()
    }

    /// The types that it holds directly, with no pointer between.
    fn held(&self) -> Vec<TypeId> {
        match self {
            Self::Array(_, element) => vec![*element],
            Self::Struct(fields) => fields.iter().map(|field| field.ty).collect(),
            Self::Interface { embedded, .. } => embedded.clone(),
            Self::Union(terms) => terms.iter().map(|term| term.ty).collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_boolean(&self) -> bool {
        matches!(self, Self::Basic(_, Scalar::Bool))
    }

    pub fn is_string(&self) -> bool {
        matches!(self, Self::Basic(_, Scalar::String))
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Basic(_, scalar) if scalar.is_integer())
    }

    pub fn is_real(&self) -> bool {
        matches!(self, Self::Basic(_, scalar) if scalar.is_number())
    }

    pub fn is_complex(&self) -> bool {
        matches!(self, Self::Complex(..))
    }

    pub fn is_number(&self) -> bool {
        self.is_real() || self.is_complex()
    }

    pub fn is_ordered(&self) -> bool {
        self.is_real() || self.is_string()
    }

    pub fn has_constants(&self) -> bool {
        matches!(self, Self::Basic(..) | Self::Complex(..))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub parameters: Vec<TypeId>,
    pub results: Vec<TypeId>,
    pub is_variadic: bool,
}

/// Of a field or a method.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MemberName {
    pub text: String,
    /// The package that it belongs to, unless it is exported.
    pub package: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    pub name: MemberName,
    pub ty: TypeId,
    pub is_embedded: bool,
    pub tag: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Method {
    pub name: MemberName,
    pub signature: TypeId,
}

/// In the order of their ids, from 1. The default types of the untyped ones follow those, in the same order.
const PREDECLARED: [Type; 23] = [
    Type::Basic("untyped bool", Scalar::Bool),
    Type::Basic("untyped string", Scalar::String),
    Type::Basic("untyped int", Scalar::INT),
    Type::Basic("untyped rune", Scalar::Signed(32)),
    Type::Basic("untyped float", Scalar::Float(64)),
    Type::Complex("untyped complex", Scalar::Float(64)),
    Type::Basic("bool", Scalar::Bool),
    Type::Basic("string", Scalar::String),
    Type::Basic("int", Scalar::INT),
    Type::Basic("int32", Scalar::Signed(32)),
    Type::Basic("float64", Scalar::Float(64)),
    Type::Complex("complex128", Scalar::Float(64)),
    Type::Basic("float32", Scalar::Float(32)),
    Type::Complex("complex64", Scalar::Float(32)),
    Type::Basic("uint8", Scalar::Unsigned(8)),
    Type::Basic("uint", Scalar::Unsigned(64)),
    Type::Basic("int8", Scalar::Signed(8)),
    Type::Basic("int16", Scalar::Signed(16)),
    Type::Basic("int64", Scalar::INT),
    Type::Basic("uint16", Scalar::Unsigned(16)),
    Type::Basic("uint32", Scalar::Unsigned(32)),
    Type::Basic("uint64", Scalar::Unsigned(64)),
    Type::Basic("uintptr", Scalar::Unsigned(64)),
];

impl TypeId {
    pub const NIL: Self = Self(0);
    pub const UNTYPED_BOOL: Self = Self(1);
    pub const UNTYPED_STRING: Self = Self(2);
    pub const UNTYPED_INT: Self = Self(3);
    pub const UNTYPED_RUNE: Self = Self(4);
    pub const UNTYPED_FLOAT: Self = Self(5);
    pub const UNTYPED_COMPLEX: Self = Self(6);
    pub const BOOL: Self = Self(7);
    pub const STRING: Self = Self(8);
    pub const INT: Self = Self(9);
    pub const RUNE: Self = Self(10);
    pub const FLOAT64: Self = Self(11);
    pub const COMPLEX128: Self = Self(12);
    pub const FLOAT32: Self = Self(13);
    pub const COMPLEX64: Self = Self(14);
    pub const BYTE: Self = Self(15);
    pub const UINT: Self = Self(16);

    pub fn predeclared(name: &str) -> Option<Self> {
        let is_it = |ty: &Type| matches!(ty, Type::Basic(known, _) | Type::Complex(known, _) if *known == name);
        match name {
            "byte" => Some(Self::BYTE),
            "rune" => Some(Self::RUNE),
            _ => PREDECLARED.iter().position(is_it).map(|index| Self::from_index(index + 1)),
        }
    }

    pub fn is_untyped(self) -> bool {
        self < Self::BOOL
    }

    /// The type that an untyped value takes where nothing asks for another.
    pub fn or_default(self) -> Self {
        if self.is_untyped() && self != Self::NIL { Self(self.0 + Self::UNTYPED_COMPLEX.0) } else { self }
    }
}

struct Entry {
    ty: Type,
    /// What a named type is declared as; any other type itself.
    definition: TypeId,
    words: OnceLock<u32>,
    /// How many named types lie one inside the other in a value, as far as they were defined when this one was.
    depth: usize,
    /// How many types are written in it, if aliases are written out.
    size: usize,
    /// Whether a type parameter is written in it, or in its type arguments.
    is_generic: bool,
}

pub(crate) struct Types {
    entries: Vec<Entry>,
    ids: FxHashMap<Type, TypeId>,
    instances: Instances,
    /// By type parameter.
    constraints: FxHashMap<TypeId, TypeId>,
}

/// Gives the underlying type.
impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, ty: TypeId) -> &Type {
        self.written(self.underlying(ty))
    }
}

impl Types {
    pub fn new() -> Self {
        let mut types = Self {
            entries: Vec::new(),
            ids: FxHashMap::default(),
            instances: Instances::default(),
            constraints: FxHashMap::default(),
        };
        for ty in [Type::Nil].into_iter().chain(PREDECLARED) {
            types.intern(ty);
        }
        types
    }

    pub fn intern(&mut self, ty: Type) -> TypeId {
        if let Some(&known) = self.ids.get(&ty) {
            return known;
        }
        let parts = ty.parts();
        let size = 1 + parts.iter().map(|part| self.entries[part.index()].size).sum::<usize>();
        if size > MOST_WRITTEN_PARTS {
            return self.intern(Type::Opaque("a type this large is not supported".to_owned()));
        }
        let id = TypeId::from_index(self.entries.len());
        self.entries.push(Entry {
            definition: if matches!(ty, Type::Named(..)) { TypeId::NIL } else { id },
            words: OnceLock::new(),
            depth: ty.held().iter().map(|part| self.depth(*part)).max().unwrap_or(0),
            size,
            is_generic: matches!(ty, Type::Parameter(..))
                || parts.iter().any(|part| self.entries[part.index()].is_generic),
            ty: ty.clone(),
        });
        self.ids.insert(ty, id);
        id
    }

    /// Unlike indexing, this does not look behind a name.
    pub fn written(&self, ty: TypeId) -> &Type {
        &self.entries[ty.index()].ty
    }

    /// Fails if a value of the type would contain itself.
    fn set_definition(&mut self, named: TypeId, definition: TypeId) -> bool {
        let is_finite = !self.contains(definition, |part| part == named);
        if is_finite {
            self.entries[named.index()].definition = definition;
            self.entries[named.index()].depth = 1 + self.depth(definition);
        }
        is_finite
    }

    pub fn depth(&self, ty: TypeId) -> usize {
        self.entries[ty.index()].depth
    }

    /// Whether `ty`, or a part that its values hold directly, passes a test.
    pub fn contains(&self, ty: TypeId, test: impl Fn(TypeId) -> bool) -> bool {
        self.find(ty, |part| self.held(part), test).is_some()
    }

    fn held(&self, ty: TypeId) -> Vec<TypeId> {
        match self.written(ty) {
            Type::Named(..) => vec![self.entries[ty.index()].definition],
            other => other.held(),
        }
    }

    /// A type that passes a test, among `ty` and those that `next` leads to.
    fn find(&self, ty: TypeId, next: impl Fn(TypeId) -> Vec<TypeId>, test: impl Fn(TypeId) -> bool) -> Option<TypeId> {
        let mut open = vec![ty];
        let mut seen = FxHashSet::default();
        while let Some(part) = open.pop() {
            if test(part) {
                return Some(part);
            }
            if !self.written(part).has_constants() && seen.insert(part) {
                open.extend(next(part));
            }
        }
        None
    }

    /// A type that is not modelled, and that `ty` is made of in any way.
    pub fn opaque_part(&self, ty: TypeId) -> Option<TypeId> {
        let next = |part| match self.written(part) {
            Type::Named(..) => [self.arguments(part), &self.held(part)].concat(),
            Type::Parameter(..) => vec![self.constraint(part)],
            other => other.parts(),
        };
        self.find(ty, next, |part| matches!(self[part], Type::Opaque(_)))
    }

    /// What a named type is declared as; any other type itself.
    pub fn definition(&self, ty: TypeId) -> TypeId {
        self.entries[ty.index()].definition
    }

    pub fn underlying(&self, mut ty: TypeId) -> TypeId {
        while self.entries[ty.index()].definition != ty {
            ty = self.entries[ty.index()].definition;
        }
        ty
    }

    pub fn declared_name(&self, ty: TypeId) -> Option<&str> {
        match self.written(ty) {
            Type::Named(name, _) | Type::Parameter(name, _) => Some(name),
            Type::Basic(name, _) | Type::Complex(name, _) => Some(name),
            _ => None,
        }
    }

    pub fn scalar(&self, ty: TypeId) -> Option<Scalar> {
        if let Type::Basic(_, scalar) = self[ty] { Some(scalar) } else { None }
    }

    pub fn is_interface(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Interface { .. })
    }

    /// What a pointer points to; any other type as it is.
    pub fn referent(&self, ty: TypeId) -> TypeId {
        if let Type::Pointer(target) = self[ty] { target } else { ty }
    }

    pub fn signature(&self, ty: TypeId) -> Option<&Signature> {
        if let Type::Function(signature) = &self[ty] { Some(signature) } else { None }
    }

    /// The size of a value. It saturates.
    pub fn words(&self, ty: TypeId) -> u32 {
        let known = &self.entries[ty.index()].words;
        known.get().copied().unwrap_or_else(|| {
            let words = match &self[ty] {
                Type::Nil => return 1,
                Type::Slice(_) => 3,
                Type::Interface { .. } | Type::Complex(..) => 2,
                Type::Array(length, element) => length.saturating_mul(self.words(*element)),
                Type::Struct(fields) => self.total_words(fields.iter().map(|field| &field.ty)),
                Type::Tuple(parts) => self.total_words(parts),
                _ => 1,
            };
            *known.get_or_init(|| words)
        })
    }

    pub fn total_words<'a>(&self, parts: impl IntoIterator<Item = &'a TypeId>) -> u32 {
        parts.into_iter().fold(0, |sum, part| sum.saturating_add(self.words(*part)))
    }

    pub fn tuple(&mut self, parts: &[TypeId]) -> TypeId {
        if let [only] = parts { *only } else { self.intern(Type::Tuple(parts.to_vec())) }
    }

    /// The type as a conversion sees it.
    pub fn without_tags(&mut self, ty: TypeId) -> TypeId {
        let mut plain = self.written(ty).clone();
        if let Type::Struct(fields) = &mut plain {
            fields.iter_mut().for_each(|field| field.tag.clear());
        }
        for part in plain.parts_mut() {
            *part = self.without_tags(*part);
        }
        self.intern(plain)
    }
}
