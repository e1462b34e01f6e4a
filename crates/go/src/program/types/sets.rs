//! Interfaces as sets of types, and what follows from that for a type parameter.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Method, Type, TypeId, Types};
use crate::syntax::ast::Direction;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub ty: TypeId,
    /// `~T`
    pub is_underlying: bool,
}

impl Types {
    pub fn constrain(&mut self, parameter: TypeId, constraint: TypeId) {
        self.constraints.insert(parameter, constraint);
    }

    /// That of `nil` while it is being resolved.
    pub fn constraint(&self, parameter: TypeId) -> TypeId {
        self.constraints.get(&parameter).copied().unwrap_or(TypeId::NIL)
    }

    /// An interface and those that it embeds.
    fn with_embedded_interfaces(&self, interface: TypeId) -> Vec<TypeId> {
        let mut all = vec![interface];
        let mut done = 0;
        while let Some(&next) = all.get(done) {
            done += 1;
            let inner = match (self.written(next), self.entries[next.index()].definition) {
                (Type::Named(..), definition) => &[definition][..],
                (Type::Interface { embedded, .. }, _) => embedded,
                _ => &[],
            };
            for part in inner {
                all.extend((!all.contains(part)).then_some(*part));
            }
        }
        all
    }

    /// The methods of an interface, the embedded ones too, in order of name.
    pub fn interface_methods(&self, interface: TypeId) -> Vec<Method> {
        let mut all = Vec::new();
        for part in self.with_embedded_interfaces(interface) {
            if let Type::Interface { methods, .. } = self.written(part) {
                all.extend_from_slice(methods);
            }
        }
        all.sort();
        all.dedup();
        all
    }

    /// Whether Go may take another type for the same one. That is so where an interface literal is written that embeds
    /// one whose methods it could not take in.
    pub fn may_have_twin(&self, ty: TypeId) -> bool {
        let embeds_methods = |part| match self.written(part) {
            Type::Interface { embedded, .. } => embedded.iter().any(|inner| !self.interface_methods(*inner).is_empty()),
            _ => false,
        };
        self.find(ty, |part| self.written(part).parts(), embeds_methods).is_some()
    }

    pub fn embeds_comparable(&self, constraint: TypeId) -> bool {
        let parts = self.with_embedded_interfaces(constraint);
        parts.into_iter().any(|part| matches!(self.written(part), Type::Named(name, _) if name == "comparable"))
    }

    /// The types that a constraint admits, its methods aside. `None` stands for all.
    pub fn terms(&self, constraint: TypeId) -> Option<Vec<Term>> {
        self.terms_once(constraint, &mut FxHashMap::default())
    }

    /// `known` has those of the interfaces met so far, as there may be very many ways to one.
    fn terms_once(&self, constraint: TypeId, known: &mut FxHashMap<TypeId, Option<Vec<Term>>>) -> Option<Vec<Term>> {
        match &self[constraint] {
            Type::Interface { embedded, .. } if embedded.is_empty() => None,
            Type::Interface { embedded, .. } => {
                if !known.contains_key(&constraint) {
                    let sets = embedded.iter().filter_map(|element| self.terms_once(*element, known));
                    let common = sets.reduce(|first, second| self.intersection(&first, &second));
                    known.insert(constraint, common);
                }
                known[&constraint].clone()
            }
            Type::Union(terms) => {
                let mut all = Vec::new();
                for &term in terms {
                    let set = if term.is_underlying { vec![term] } else { self.terms_once(term.ty, known)? };
                    set.into_iter().for_each(|term| all.extend((!all.contains(&term)).then_some(term)));
                }
                Some(all)
            }
            Type::Nil | Type::Opaque(_) => None,
            _ => Some(vec![Term { ty: constraint, is_underlying: false }]),
        }
    }

    fn intersection(&self, first: &[Term], second: &[Term]) -> Vec<Term> {
        let is_within = |set: &[Term], term: Term| set.iter().any(|other| self.includes(*other, term));
        let mut common: Vec<Term> = first.iter().copied().filter(|term| is_within(second, *term)).collect();
        common.extend(second.iter().filter(|term| is_within(first, **term) && !first.contains(term)));
        common
    }

    pub fn includes(&self, outer: Term, inner: Term) -> bool {
        outer == inner || outer.is_underlying && self.underlying(inner.ty) == self.underlying(outer.ty)
    }

    /// The types that a type parameter is limited to, which are none if it is not limited. Any other type itself.
    pub fn specific(&self, ty: TypeId) -> SmallVec<[TypeId; 1]> {
        if !self.is_parameter(ty) {
            return smallvec![ty];
        }
        self.terms(self.constraint(ty)).unwrap_or_default().iter().map(|term| term.ty).collect()
    }

    /// Whether a type has specific types, and the underlying type of each passes a test.
    pub fn all(&self, ty: TypeId, test: impl Fn(&Type) -> bool) -> bool {
        let specific = self.specific(ty);
        !specific.is_empty() && specific.iter().all(|one| test(&self[*one]))
    }

    /// The underlying type that all its specific types have. A type parameter without one is given back.
    pub fn core(&self, ty: TypeId) -> TypeId {
        let mut core = None;
        for next in self.specific(ty).into_iter().map(|one| self.underlying(one)) {
            let known = *core.get_or_insert(next);
            match (&self[known], &self[next]) {
                _ if known == next => {}
                (Type::Channel(Direction::Both, first), Type::Channel(_, second)) if first == second => {
                    core = Some(next)
                }
                (Type::Channel(_, first), Type::Channel(Direction::Both, second)) if first == second => {}
                _ => return ty,
            }
        }
        core.unwrap_or(ty)
    }

    pub fn is_comparable(&self, ty: TypeId) -> bool {
        let is_free = |part| self.is_parameter(part) && !self.embeds_comparable(self.constraint(part));
        let next = |part| match self[part] {
            Type::Parameter(..) if is_free(part) => self.specific(part).to_vec(),
            Type::Interface { .. } => Vec::new(),
            _ => self.held(part),
        };
        let is_obstacle = |part| match self[part] {
            Type::Slice(_) | Type::Map(..) | Type::Function(_) => true,
            _ => is_free(part) && self.specific(part).is_empty(),
        };
        self.find(ty, next, is_obstacle).is_none()
    }
}
