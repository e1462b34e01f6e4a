//! Types, interned so that identical ones have one id.

use std::ops::Index;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::ast::Direction;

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
    /// The qualified name, and a number that tells it from others of that name.
    Named(String, usize),
    Pointer(TypeId),
    Slice(TypeId),
    Array(u32, TypeId),
    Map(TypeId, TypeId),
    Channel(Direction, TypeId),
    Function(Signature),
    Struct(Vec<Field>),
    Interface {
        methods: Vec<Method>,
        /// In a constraint, also the one type that it admits.
        embedded: Vec<TypeId>,
    },
    /// The results of a call, unless there is just one.
    Tuple(Vec<TypeId>),
    /// A type that is not modelled, with the sentence that says so. It has its zero value, and no operations.
    Opaque(String),
}

impl Type {
    /// The types that are written in it.
    pub fn mentioned(&self) -> Vec<TypeId> {
        match self {
            Self::Pointer(part) | Self::Slice(part) | Self::Channel(_, part) => vec![*part],
            Self::Map(key, value) => vec![*key, *value],
            Self::Function(signature) => [&signature.parameters[..], &signature.results].concat(),
            Self::Interface { methods, .. } => {
                methods.iter().map(|method| method.signature).chain(self.held()).collect()
            }
            _ => self.held(),
        }
    }

    /// The types that it holds directly, with no pointer between.
    fn held(&self) -> Vec<TypeId> {
        match self {
            Self::Array(_, element) => vec![*element],
            Self::Struct(fields) => fields.iter().map(|field| field.ty).collect(),
            Self::Interface { embedded, .. } => embedded.clone(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub parameters: Vec<TypeId>,
    pub results: Vec<TypeId>,
    pub is_variadic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    pub name: String,
    pub ty: TypeId,
    pub is_embedded: bool,
    /// The package that declares it, unless it is exported.
    pub package: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Method {
    pub name: String,
    pub signature: TypeId,
}

/// In the order of their ids, from 1.
const BASIC: [(&str, Scalar); 20] = [
    ("untyped bool", Scalar::Bool),
    ("untyped string", Scalar::String),
    ("untyped int", Scalar::INT),
    ("untyped rune", Scalar::Signed(32)),
    ("untyped float", Scalar::Float(64)),
    ("bool", Scalar::Bool),
    ("string", Scalar::String),
    ("int", Scalar::INT),
    ("int32", Scalar::Signed(32)),
    ("float64", Scalar::Float(64)),
    ("uint8", Scalar::Unsigned(8)),
    ("int8", Scalar::Signed(8)),
    ("int16", Scalar::Signed(16)),
    ("int64", Scalar::INT),
    ("uint", Scalar::Unsigned(64)),
    ("uint16", Scalar::Unsigned(16)),
    ("uint32", Scalar::Unsigned(32)),
    ("uint64", Scalar::Unsigned(64)),
    ("uintptr", Scalar::Unsigned(64)),
    ("float32", Scalar::Float(32)),
];

impl TypeId {
    pub const NIL: Self = Self(0);
    pub const UNTYPED_BOOL: Self = Self(1);
    pub const UNTYPED_STRING: Self = Self(2);
    pub const UNTYPED_INT: Self = Self(3);
    pub const UNTYPED_RUNE: Self = Self(4);
    pub const UNTYPED_FLOAT: Self = Self(5);
    pub const BOOL: Self = Self(6);
    pub const STRING: Self = Self(7);
    pub const INT: Self = Self(8);
    pub const RUNE: Self = Self(9);
    pub const BYTE: Self = Self(11);

    pub fn predeclared(name: &str) -> Option<Self> {
        match name {
            "byte" => Some(Self::BYTE),
            "rune" => Some(Self::RUNE),
            _ => BASIC.iter().position(|basic| basic.0 == name).map(|index| Self::from_index(index + 1)),
        }
    }

    pub fn is_untyped(self) -> bool {
        self < Self::BOOL
    }

    /// The type that an untyped value takes where nothing asks for another.
    pub fn or_default(self) -> Self {
        if self.is_untyped() && self != Self::NIL { Self(self.0 + 5) } else { self }
    }
}

struct Entry {
    ty: Type,
    /// What a named type is declared as; any other type itself.
    definition: TypeId,
    words: OnceLock<u32>,
    /// How many named types lie one inside the other in a value, as far as they were defined when this one was.
    depth: usize,
}

pub(crate) struct Types {
    entries: Vec<Entry>,
    ids: FxHashMap<Type, TypeId>,
}

/// Gives the underlying type.
impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, ty: TypeId) -> &Type {
        &self.entries[self.underlying(ty).index()].ty
    }
}

impl Types {
    pub fn new() -> Self {
        let mut types = Self { entries: Vec::new(), ids: FxHashMap::default() };
        for ty in [Type::Nil].into_iter().chain(BASIC.map(|(name, scalar)| Type::Basic(name, scalar))) {
            types.intern(ty);
        }
        types
    }

    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with_key(|ty| {
            let id = TypeId::from_index(self.entries.len());
            let definition = if matches!(ty, Type::Named(..)) { TypeId::NIL } else { id };
            let depth = ty.held().iter().map(|part| self.entries[part.index()].depth).max().unwrap_or(0);
            self.entries.push(Entry { ty: ty.clone(), definition, words: OnceLock::new(), depth });
            id
        })
    }

    pub fn declare(&mut self, name: String) -> TypeId {
        self.intern(Type::Named(name, self.entries.len()))
    }

    /// Fails if a value of the type would contain itself.
    pub fn define(&mut self, named: TypeId, definition: TypeId) -> bool {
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
        let mut open = vec![ty];
        let mut seen = FxHashSet::default();
        while let Some(part) = open.pop() {
            if test(part) {
                return true;
            }
            match &self.entries[part.index()].ty {
                Type::Basic(..) => {}
                _ if !seen.insert(part) => {}
                Type::Named(..) => open.push(self.entries[part.index()].definition),
                other => open.extend(other.held()),
            }
        }
        false
    }

    pub fn underlying(&self, mut ty: TypeId) -> TypeId {
        while self.entries[ty.index()].definition != ty {
            ty = self.entries[ty.index()].definition;
        }
        ty
    }

    pub fn declared_name(&self, ty: TypeId) -> Option<&str> {
        match &self.entries[ty.index()].ty {
            Type::Named(name, _) => Some(name),
            Type::Basic(name, _) => Some(name),
            _ => None,
        }
    }

    pub fn scalar(&self, ty: TypeId) -> Option<Scalar> {
        if let Type::Basic(_, scalar) = self[ty] { Some(scalar) } else { None }
    }

    pub fn is_interface(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Interface { .. })
    }

    pub fn is_comparable(&self, ty: TypeId) -> bool {
        !self.contains(ty, |part| matches!(self[part], Type::Slice(_) | Type::Map(..) | Type::Function(_)))
    }

    /// The size of a value. It saturates.
    pub fn words(&self, ty: TypeId) -> u32 {
        let known = &self.entries[ty.index()].words;
        known.get().copied().unwrap_or_else(|| {
            let words = match &self[ty] {
                Type::Nil => return 1,
                Type::Slice(_) => 3,
                Type::Interface { .. } => 2,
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

    /// The methods of an interface, the embedded ones too, in order of name.
    pub fn interface_methods(&self, ty: TypeId) -> Vec<Method> {
        let Type::Interface { methods, embedded } = &self[ty] else { return Vec::new() };
        let inherited = embedded.iter().flat_map(|inner| self.interface_methods(*inner));
        let mut all: Vec<Method> = inherited.chain(methods.iter().cloned()).collect();
        all.sort();
        all.dedup();
        all
    }

    /// As Go writes it.
    pub fn show(&self, ty: TypeId) -> String {
        let list = |parts: &[TypeId]| parts.iter().map(|part| self.show(*part)).collect::<Vec<_>>().join(", ");
        match &self.entries[ty.index()].ty {
            Type::Nil => "nil".to_owned(),
            Type::Basic(name, _) => (*name).to_owned(),
            Type::Named(name, _) => name.clone(),
            Type::Pointer(target) => format!("*{}", self.show(*target)),
            Type::Slice(element) => format!("[]{}", self.show(*element)),
            Type::Array(length, element) => format!("[{length}]{}", self.show(*element)),
            Type::Map(key, value) => format!("map[{}]{}", self.show(*key), self.show(*value)),
            Type::Channel(Direction::Both, element) => format!("chan {}", self.show(*element)),
            Type::Channel(Direction::Send, element) => format!("chan<- {}", self.show(*element)),
            Type::Channel(Direction::Receive, element) => format!("<-chan {}", self.show(*element)),
            Type::Function(Signature { parameters, results, .. }) => match results.len() {
                0 => format!("func({})", list(parameters)),
                1 => format!("func({}) {}", list(parameters), list(results)),
                _ => format!("func({}) ({})", list(parameters), list(results)),
            },
            Type::Struct(fields) if fields.is_empty() => "struct {}".to_owned(),
            Type::Struct(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|field| format!("{} {}", field.name, self.show(field.ty))).collect();
                format!("struct {{ {} }}", fields.join("; "))
            }
            Type::Interface { methods, embedded } if methods.len() + embedded.len() == 0 => "interface {}".to_owned(),
            Type::Interface { .. } => "interface { ... }".to_owned(),
            Type::Tuple(parts) => format!("({})", list(parts)),
            Type::Opaque(_) => "?".to_owned(),
        }
    }
}
