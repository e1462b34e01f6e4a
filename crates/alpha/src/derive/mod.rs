//! Predicates that follow from a program's types and clauses: generators, inequality, non-freshness, complements and
//! substitution.
//!
//! They are ordinary clauses, so both engines run them. See Cheney and Momigliano, "αCheck: a mechanized metatheory
//! model-checker", TPLP 17(3), 2017.

mod complement;
mod listing;
mod patterns;
mod per_type;
mod relax;
mod substitution;

use rustc_hash::FxHashSet;
use smallscope_core::{Diagnostic, Span};

pub(crate) use listing::listing;

use self::substitution::Substitution;
use crate::program::{Clause, Definitions, Goal, Role, Scope, Symbol, SymbolInfo, Term, Type, TypeId};

/// A type that nests ever deeper in itself would ask for predicates without end.
const LARGEST_TYPE: usize = 200;
const MOST_REQUESTS: usize = 10_000;
/// Clauses for pairs of constructors, or for a clause and a constructor. No budget is polled while they are made.
const MOST_CASES: usize = 250_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Request {
    Generator(Type),
    Equal(Type),
    Unequal(Type),
    /// A name of the first type is free in a term of the second.
    Occurs(Type, Type),
    /// Of a predicate, at these types for its parameters.
    Complement(Symbol, Vec<Type>),
    /// A predicate or function that commits to nothing.
    Relaxed(Symbol),
    Substitution(Substitution),
    /// A copy of a polymorphic predicate or function that substitutes, for these types.
    Specialised(Symbol, Vec<Type>),
}

pub(crate) struct Deriver<'a> {
    definitions: &'a mut Definitions,
    /// Merge the complements of a predicate's clauses into clauses of one predicate.
    simplify: bool,
    /// What to blame if no one clause is at fault.
    span: Span,
    pending: Vec<(Request, Symbol)>,
    /// The symbols whose calls [`Self::specialise`] replaces.
    schematic: FxHashSet<Symbol>,
    cases: usize,
    fault: Option<Diagnostic>,
}

impl<'a> Deriver<'a> {
    pub fn new(definitions: &'a mut Definitions, simplify: bool, span: Span) -> Self {
        Self {
            definitions,
            simplify,
            span,
            pending: Vec::new(),
            schematic: FxHashSet::default(),
            cases: 0,
            fault: None,
        }
    }

    pub fn with_schematic(self, schematic: &FxHashSet<Symbol>) -> Self {
        Self { schematic: schematic.clone(), ..self }
    }

    /// Declares the predicate. It has no clauses until [`Self::finish`].
    pub fn request(&mut self, request: Request) -> Symbol {
        if let Some(&known) = self.definitions.derived.get(&request) {
            return known;
        }
        let pair = |first: &Type, second: &Type| vec![Type::pair(first.clone(), second.clone())];
        let original = match &request {
            Request::Substitution(Substitution { form, types }) => Some((*form, &types[..])),
            Request::Specialised(symbol, types) => Some((*symbol, &types[..])),
            _ => None,
        };
        let copy = original.map(|(symbol, types)| {
            let info = &self.definitions[symbol];
            let arguments = info.arguments.iter().map(|ty| ty.instantiate(types)).collect();
            let name = if symbol <= Symbol::INSTANTIATE { info.name.trim_matches(['<', '>']) } else { &info.name };
            SymbolInfo::new(name.to_owned(), info.role, arguments, info.result.instantiate(types))
        });
        let (name, arguments) = match &request {
            Request::Substitution(_) | Request::Specialised(..) => {
                (String::new(), copy.iter().flat_map(|copy| copy.arguments.clone()).collect())
            }
            Request::Generator(ty) => (self.label("gen", [ty]), vec![ty.clone()]),
            Request::Equal(ty) => (self.label("eq", [ty]), pair(ty, ty)),
            Request::Unequal(ty) => (self.label("neq", [ty]), pair(ty, ty)),
            Request::Occurs(name, ty) => (self.label("nfresh", [name, ty]), pair(name, ty)),
            Request::Complement(symbol, types) => {
                let info = &self.definitions[*symbol];
                let arguments = info.arguments.iter().map(|ty| ty.instantiate(types)).collect();
                (self.label(&format!("not_{}", info.name), types), arguments)
            }
            Request::Relaxed(symbol) => {
                let info = &self.definitions[*symbol];
                (format!("relaxed_{}", info.name), info.arguments.clone())
            }
        };
        if self.definitions.derived.len() > MOST_REQUESTS || !arguments.iter().all(|ty| ty.is_within(LARGEST_TYPE)) {
            self.refuse(self.span, "the types involved grow without end, so nothing can be derived from them");
        }
        let symbol = match copy {
            Some(copy) => self.definitions.add_symbol(copy),
            None => self.declare(name, arguments, 1),
        };
        self.definitions.derived.insert(request.clone(), symbol);
        self.pending.push((request, symbol));
        symbol
    }

    pub fn finish(mut self) -> Result<(), Diagnostic> {
        while self.fault.is_none()
            && let Some((request, symbol)) = self.pending.pop()
        {
            match request {
                Request::Generator(ty) => self.define_generator(symbol, &ty),
                Request::Equal(ty) => self.define_equal(symbol, &ty),
                Request::Unequal(ty) => self.define_unequal(symbol, &ty),
                Request::Occurs(name, ty) => self.define_occurs(symbol, &name, &ty),
                Request::Complement(of, types) => self.define_complement(symbol, of, &types),
                Request::Relaxed(of) => self.define_relaxed(symbol, of),
                Request::Substitution(of) => self.define_substitution(symbol, &of),
                Request::Specialised(of, types) => self.define_specialised(symbol, of, &types),
            }
        }
        self.fault.map_or(Ok(()), Err)
    }

    fn refuse(&mut self, span: Span, message: &str) {
        self.fault.get_or_insert_with(|| Diagnostic::new(span, message));
    }

    fn has_room_for(&mut self, cases: usize) -> bool {
        self.cases = self.cases.saturating_add(cases);
        if self.cases > MOST_CASES {
            self.refuse(self.span, &format!("negation elimination would derive more than {MOST_CASES} clauses"));
        }
        self.cases <= MOST_CASES
    }

    /// As in `gen_list_tm`.
    fn label<'t>(&self, prefix: &str, types: impl IntoIterator<Item = &'t Type>) -> String {
        let label = types.into_iter().fold(prefix.to_owned(), |label, ty| match ty {
            Type::Apply(id, arguments) => {
                self.label(&format!("{label}_{}", self.definitions.types[id.index()].name), arguments.iter())
            }
            _ => label + "_any",
        });
        label.replace('.', "_")
    }

    fn declare(&mut self, name: String, arguments: Vec<Type>, cost: u32) -> Symbol {
        let info = SymbolInfo::new(name, Role::Predicate, arguments, Type::simple(TypeId::PROP));
        self.definitions.add_symbol(SymbolInfo { cost, ..info })
    }

    fn add(&mut self, symbol: Symbol, head: Vec<Term>, body: Goal, scope: Scope) {
        if !body.is_false() {
            self.definitions.add_clause(Clause { symbol, head, body, scope, span: None });
        }
    }

    fn call(&mut self, request: Request, argument: Term) -> Goal {
        Goal::Call(self.request(request), vec![argument], Vec::new())
    }
}
