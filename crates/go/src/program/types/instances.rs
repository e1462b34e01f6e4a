//! Declared types and their instances.
//!
//! A generic type is its own instance, with its parameters as the arguments. A type that is declared in a generic
//! function has that function's parameters before its own.

use rustc_hash::FxHashMap;

use super::{Entry, Type, TypeId, Types};

/// Code that instantiates itself with ever larger types is not Go, but would go on for ever.
const MOST_INSTANCES: usize = 20_000;
const LONGEST_ARGUMENTS: usize = 1000;

/// Type parameters, each with its argument.
pub(crate) type Bindings = Vec<(TypeId, TypeId)>;

#[derive(Default)]
pub(super) struct Instances {
    /// By generic type and arguments.
    ids: FxHashMap<(TypeId, Vec<TypeId>), TypeId>,
    /// The other way round.
    origins: FxHashMap<TypeId, (TypeId, Vec<TypeId>)>,
    /// Those without a definition yet.
    unexpanded: Vec<TypeId>,
}

impl Types {
    /// A new named type, to be [defined](Self::define).
    pub fn declare(&mut self, name: &str, parameters: &[TypeId]) -> TypeId {
        if parameters.is_empty() {
            return self.intern(Type::Named(name.to_owned(), self.entries.len()));
        }
        self.add_instance(name, TypeId::from_index(self.entries.len()), parameters)
    }

    /// Fails if a value of the type would contain itself.
    pub fn define(&mut self, named: TypeId, definition: TypeId) -> bool {
        let is_finite = self.set_definition(named, definition);
        self.expand();
        is_finite
    }

    pub fn declare_parameter(&mut self, name: &str) -> TypeId {
        self.intern(Type::Parameter(name.to_owned(), self.entries.len()))
    }

    pub fn is_parameter(&self, ty: TypeId) -> bool {
        matches!(self.written(ty), Type::Parameter(..))
    }

    /// The generic type of an instance; any other type itself.
    pub fn origin(&self, ty: TypeId) -> TypeId {
        self.instances.origins.get(&ty).map_or(ty, |origin| origin.0)
    }

    pub fn arguments(&self, ty: TypeId) -> &[TypeId] {
        self.instances.origins.get(&ty).map_or(&[], |origin| &origin.1)
    }

    pub fn bindings(&self, instance: TypeId) -> Bindings {
        let parameters = self.arguments(self.origin(instance));
        parameters.iter().copied().zip(self.arguments(instance).iter().copied()).collect()
    }

    /// Whether any of some type parameters is written in a type.
    pub fn mentions(&self, ty: TypeId, parameters: &[TypeId]) -> bool {
        let next = |part| [self.arguments(part), &self.written(part).parts()].concat();
        self.entries[ty.index()].is_generic && self.find(ty, next, |part| parameters.contains(&part)).is_some()
    }

    /// Whether there is room for an instance with these arguments, if there are `count` already.
    pub fn can_instantiate(&self, count: usize, arguments: &[TypeId]) -> bool {
        arguments.is_empty() || count < MOST_INSTANCES && self.show_all(arguments, ",").len() <= LONGEST_ARGUMENTS
    }

    pub fn substitute(&mut self, ty: TypeId, bindings: &[(TypeId, TypeId)]) -> TypeId {
        let replaced = self.replace(ty, bindings);
        if replaced != ty {
            self.expand();
        }
        replaced
    }

    fn replace(&mut self, ty: TypeId, bindings: &[(TypeId, TypeId)]) -> TypeId {
        match &self.entries[ty.index()] {
            Entry { is_generic: false, .. } => ty,
            Entry { ty: Type::Parameter(..), .. } => {
                bindings.iter().find(|(parameter, _)| *parameter == ty).map_or(ty, |binding| binding.1)
            }
            Entry { ty: Type::Named(..), .. } => {
                let (generic, arguments) = self.instances.origins[&ty].clone();
                let arguments = arguments.into_iter().map(|argument| self.replace(argument, bindings)).collect();
                self.instantiate(generic, arguments)
            }
            Entry { ty: literal, .. } => {
                let mut literal = literal.clone();
                for part in literal.parts_mut() {
                    *part = self.replace(*part, bindings);
                }
                self.intern(literal)
            }
        }
    }

    fn instantiate(&mut self, generic: TypeId, arguments: Vec<TypeId>) -> TypeId {
        let key = (generic, arguments);
        if let Some(&known) = self.instances.ids.get(&key) {
            return known;
        }
        if !self.can_instantiate(self.instances.ids.len(), &key.1) {
            return self.endless();
        }
        let name = self.show(generic);
        let instance = self.add_instance(name.split('[').next().unwrap_or_default(), generic, &key.1);
        self.instances.unexpanded.push(instance);
        instance
    }

    fn add_instance(&mut self, name: &str, generic: TypeId, arguments: &[TypeId]) -> TypeId {
        let instance = self.declare(&format!("{name}[{}]", self.show_all(arguments, ",")), &[]);
        self.entries[instance.index()].is_generic = arguments.iter().any(|ty| self.entries[ty.index()].is_generic);
        self.instances.ids.insert((generic, arguments.to_vec()), instance);
        self.instances.origins.insert(instance, (generic, arguments.to_vec()));
        instance
    }

    /// Defines the instances of the generic types that have their own definition by now.
    fn expand(&mut self) {
        let mut waiting = Vec::new();
        while let Some(instance) = self.instances.unexpanded.pop() {
            let generic = self.entries[self.origin(instance).index()].definition;
            if generic == TypeId::NIL {
                waiting.push(instance);
                continue;
            }
            let definition = self.replace(generic, &self.bindings(instance));
            if !self.set_definition(instance, definition) {
                let endless = self.endless();
                self.set_definition(instance, endless);
            }
        }
        self.instances.unexpanded = waiting;
    }

    fn endless(&mut self) -> TypeId {
        self.intern(Type::Opaque("a generic type with instances this many or this large is not supported".to_owned()))
    }
}
