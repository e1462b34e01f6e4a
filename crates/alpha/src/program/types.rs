use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallscope_core::id_type;

use super::{Definitions, Symbol};

id_type!(pub(crate) TypeId);

impl TypeId {
    pub const UNIT: Self = Self::from_index(0);
    pub const PAIR: Self = Self::from_index(1);
    pub const ABSTRACTION: Self = Self::from_index(2);
    pub const BOOL: Self = Self::from_index(3);
    pub const INT: Self = Self::from_index(4);
    pub const CHAR: Self = Self::from_index(5);
    pub const PROP: Self = Self::from_index(6);
    pub const LIST: Self = Self::from_index(7);

    /// Whether its constructors count towards the bound: those of lists and of declared types do.
    pub fn is_counted(self) -> bool {
        self >= Self::LIST
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Apply(TypeId, Arc<[Type]>),
    /// A type parameter of the symbol being declared or defined.
    Parameter(u32),
    /// Still to be inferred or, after inference, unconstrained.
    Unknown(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct TypeInfo {
    pub name: String,
    pub is_name: bool,
    pub constructors: Vec<Symbol>,
}

impl TypeInfo {
    /// In the order of the constants of [`TypeId`].
    pub(super) fn built_in() -> Vec<Self> {
        let names = ["unit", "pair", "abs", "bool", "int", "char", "prop", "list"];
        names.map(|name| Self { name: name.to_owned(), is_name: false, constructors: Vec::new() }).into()
    }
}

impl Type {
    pub fn simple(id: TypeId) -> Self {
        Self::Apply(id, Arc::default())
    }

    pub fn list(element: Self) -> Self {
        Self::Apply(TypeId::LIST, Arc::new([element]))
    }

    pub fn pair(first: Self, second: Self) -> Self {
        Self::Apply(TypeId::PAIR, Arc::new([first, second]))
    }

    pub fn abstraction(name: Self, body: Self) -> Self {
        Self::Apply(TypeId::ABSTRACTION, Arc::new([name, body]))
    }

    pub fn id(&self) -> Option<TypeId> {
        if let Self::Apply(id, _) = self { Some(*id) } else { None }
    }

    pub fn instantiate(&self, parameters: &[Type]) -> Self {
        match self {
            Self::Apply(id, arguments) if !arguments.is_empty() => {
                Self::Apply(*id, arguments.iter().map(|argument| argument.instantiate(parameters)).collect())
            }
            Self::Parameter(index) => parameters.get(*index as usize).unwrap_or(self).clone(),
            _ => self.clone(),
        }
    }

    /// Whether it is written with at most `most` identifiers. Takes no more steps than that.
    pub fn is_within(&self, most: usize) -> bool {
        let mut pending = vec![self];
        for _ in 0..most {
            if let Some(Self::Apply(_, arguments)) = pending.pop() {
                pending.extend(arguments.iter());
            } else if pending.is_empty() {
                break;
            }
        }
        pending.is_empty()
    }
}

impl Definitions {
    pub fn is_name_type(&self, ty: &Type) -> bool {
        ty.id().is_some_and(|id| self.types[id.index()].is_name)
    }

    /// The constructors of a type, each with the types of its arguments.
    pub fn constructors(&self, ty: &Type) -> Vec<(Symbol, Vec<Type>)> {
        let Type::Apply(id, parameters) = ty else { return Vec::new() };
        let instance = |&symbol: &Symbol| {
            (symbol, self[symbol].arguments.iter().map(|argument| argument.instantiate(parameters)).collect())
        };
        self.types[id.index()].constructors.iter().map(instance).collect()
    }

    /// False only if no term of the type has a name in it.
    pub fn may_hold_names(&self, ty: &Type) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![(ty, true)];
        while let Some((ty, is_outer)) = pending.pop() {
            match ty {
                Type::Apply(id, _) if self.types[id.index()].is_name => return true,
                Type::Apply(id, arguments) => {
                    pending.extend(arguments.iter().map(|argument| (argument, is_outer)));
                    if seen.insert(*id) {
                        let constructors = self.types[id.index()].constructors.iter();
                        pending.extend(constructors.flat_map(|&symbol| &self[symbol].arguments).map(|ty| (ty, false)));
                    }
                }
                // A parameter inside a constructor stands for an argument, which is looked at by itself.
                _ if is_outer => return true,
                _ => {}
            }
        }
        false
    }

    pub fn show_type(&self, ty: &Type, parameters: &[String]) -> String {
        let show = |ty: &Type| self.show_type(ty, parameters);
        let tight = |ty: &Type| match ty {
            Type::Apply(id, arguments) if !arguments.is_empty() && !matches!(*id, TypeId::LIST | TypeId::PAIR) => {
                format!("({})", show(ty))
            }
            _ => show(ty),
        };
        match ty {
            Type::Parameter(index) => parameters.get(*index as usize).map_or("_", String::as_str).to_owned(),
            Type::Unknown(_) => "_".to_owned(),
            Type::Apply(id, arguments) => match (*id, &arguments[..]) {
                (TypeId::LIST, [element]) => format!("[{}]", show(element)),
                (TypeId::PAIR, [first, rest]) if rest.id() == Some(TypeId::PAIR) => {
                    format!("({},{}", show(first), &show(rest)[1..])
                }
                (TypeId::PAIR, [first, second]) => format!("({},{})", show(first), show(second)),
                (TypeId::ABSTRACTION, [name, body]) => format!("{}\\{}", show(name), show(body)),
                _ => arguments.iter().fold(self.types[id.index()].name.clone(), |text, ty| text + " " + &tight(ty)),
            },
        }
    }
}
