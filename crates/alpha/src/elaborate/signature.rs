//! Declarations of types and symbols.

use smallscope_core::{Diagnostic, MAX_NESTING, Span};

use super::namespaces::{Table, qualify};
use crate::program::{Definitions, Role, Symbol, SymbolInfo, Type, TypeId, TypeInfo};
use crate::syntax::{Associativity, Identifier, TypeExpression, TypeKind};
use crate::value::Builtin;

/// The compiled engine packs a symbol and its arity into one word.
const MOST_SYMBOLS: usize = 500_000;
/// In identifiers, with abbreviations written out.
pub(super) const LARGEST_TYPE: usize = 4 * MAX_NESTING;

pub(super) struct Signature {
    pub definitions: Definitions,
    /// The namespaces that are open, outermost first.
    pub path: Vec<String>,
    /// Whether `subst` or `instantiate` was used without a declaration.
    pub has_substitutions: bool,
    /// A type is an abbreviation of its own application; each has its number of parameters.
    types: Table<(usize, Type)>,
    symbols: Table<Symbol>,
    namespaces: Table<String>,
}

pub(super) fn is_variable(text: &str) -> bool {
    text.starts_with(|first: char| first.is_uppercase() || first == '_') && !text.contains('.')
}

pub(super) fn too_large(span: Span) -> Diagnostic {
    Diagnostic::new(span, format!("a type here has more than {LARGEST_TYPE} parts"))
}

impl Signature {
    /// With the built-in types and operations declared, and the namespace `Prelude` entered.
    pub fn new() -> Self {
        let mut new = Self {
            definitions: Definitions::new(),
            path: Vec::new(),
            has_substitutions: false,
            types: Table::default(),
            symbols: Table::default(),
            namespaces: Table::default(),
        };
        for namespace in ["Name", "Prelude"] {
            new.path.clear();
            new.enter(namespace);
            for (name, builtin, arguments, result) in Builtin::declared_in(namespace) {
                let info = SymbolInfo::new(new.shown(name), Role::Builtin(builtin), arguments, result);
                new.add_symbol(name, SymbolInfo { parameters: vec!["A".to_owned(), "B".to_owned()], ..info });
            }
        }
        for id in [TypeId::UNIT, TypeId::BOOL, TypeId::INT, TypeId::CHAR] {
            new.types.declare(&new.path, &new.definitions.types[id.index()].name, (0, Type::simple(id)));
        }
        for (operators, level) in [("&& ||", 4), ("< <= > >=", 5), ("+ -", 6), ("*", 7)] {
            let declared = operators.split(' ').map(|operator| (operator.to_owned(), (level, Associativity::Right)));
            new.definitions.notation.infix.extend(declared);
        }
        new
    }

    pub fn enter(&mut self, namespace: &str) {
        self.namespaces.declare(&self.path, namespace, qualify(&self.path, namespace));
        self.definitions.notation.namespaces.insert(namespace.to_owned());
        self.path.push(namespace.to_owned());
    }

    pub fn open(&mut self, name: &Identifier) -> Result<(), Diagnostic> {
        let Some(opened) = self.namespaces.find(&self.path, &name.text) else {
            let fault = Diagnostic::new(name.span, format!("there is no namespace `{}`", name.text));
            return Err(with_library_hint(fault.suggesting(&name.text, self.namespaces.names()), &name.text));
        };
        self.types.open(&self.path, opened);
        self.symbols.open(&self.path, opened);
        Ok(())
    }

    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.symbols.find(&self.path, name).copied()
    }

    pub fn suggest_symbol(&self, fault: Diagnostic, name: &str) -> Diagnostic {
        let fault = fault.suggesting(name, self.symbols.names());
        match name.split_once('.') {
            Some((namespace, _)) if self.namespaces.find(&self.path, namespace).is_none() => {
                with_library_hint(fault, namespace)
            }
            _ => fault,
        }
    }

    /// The type of that name, if it has no parameters.
    pub fn simple_type(&self, name: &str) -> Option<Type> {
        self.types.find(&self.path, name).filter(|(arity, _)| *arity == 0).map(|(_, ty)| ty.clone())
    }

    /// How output names a declaration made here.
    pub fn shown(&self, name: &str) -> String {
        qualify(if self.path == ["Prelude"] { &[] } else { &self.path }, name)
    }

    pub fn add_symbol(&mut self, name: &str, info: SymbolInfo) {
        let symbol = self.definitions.add_symbol(info);
        self.symbols.declare(&self.path, name, symbol);
    }

    /// `variable` gives the meaning of a type variable, or with `None` of a `_`.
    pub fn resolve(
        &self,
        written: &TypeExpression,
        variable: &mut dyn FnMut(Option<&str>) -> Type,
    ) -> Result<Type, Diagnostic> {
        let fault = |message: &str| Err(Diagnostic::new(written.span, message));
        let ty = match &written.kind {
            TypeKind::Wildcard => variable(None),
            TypeKind::Unit => Type::simple(TypeId::UNIT),
            TypeKind::List(element) => Type::list(self.resolve(element, variable)?),
            TypeKind::Pair(sides) => Type::pair(self.resolve(&sides[0], variable)?, self.resolve(&sides[1], variable)?),
            TypeKind::Abstraction(sides) => {
                let name = self.resolve(&sides[0], variable)?;
                if name.id().is_some() && !self.definitions.is_name_type(&name) {
                    let shown = self.definitions.show_type(&name, &[]);
                    return Err(Diagnostic::new(sides[0].span, format!("expected a name type, found `{shown}`")));
                }
                Type::abstraction(name, self.resolve(&sides[1], variable)?)
            }
            TypeKind::Apply(name, arguments) => match self.types.find(&self.path, &name.text) {
                Some((arity, meaning)) if *arity == arguments.len() => {
                    let arguments = arguments.iter().map(|argument| self.resolve(argument, variable));
                    meaning.instantiate(&arguments.collect::<Result<Vec<_>, _>>()?)
                }
                Some((arity, _)) => {
                    return fault(&format!("`{}` takes {arity} type argument(s), not {}", name.text, arguments.len()));
                }
                None if is_variable(&name.text) && arguments.is_empty() => variable(Some(&name.text)),
                None => {
                    let fault = Diagnostic::new(name.span, format!("there is no type `{}`", name.text));
                    return Err(fault.suggesting(&name.text, self.types.names()));
                }
            },
            TypeKind::Prop | TypeKind::Arrow(_) => return fault("higher-order types are not supported"),
            TypeKind::Type | TypeKind::NameType => return fault("expected a type, found a kind"),
        };
        if ty.is_within(LARGEST_TYPE) { Ok(ty) } else { Err(too_large(written.span)) }
    }

    /// Resolves a type in which each new variable is one more parameter.
    fn generic(&self, written: &TypeExpression, parameters: &mut Vec<String>) -> Result<Type, Diagnostic> {
        self.resolve(written, &mut |name| {
            let known = name.and_then(|name| parameters.iter().position(|known| known == name));
            Type::Parameter(known.unwrap_or_else(|| {
                parameters.push(name.unwrap_or("_").to_owned());
                parameters.len() - 1
            }) as u32)
        })
    }

    pub fn constant(&mut self, name: &Identifier, written: TypeExpression) -> Result<(), Diagnostic> {
        let (arguments, result) = written.uncurry();
        match result.kind {
            TypeKind::Type | TypeKind::NameType => self.data_type(name, &arguments, &result),
            TypeKind::Prop => self.symbol_with(name, Role::Predicate, &arguments, None),
            _ => self.symbol_with(name, Role::Constructor, &arguments, Some(&result)),
        }
    }

    fn data_type(
        &mut self,
        name: &Identifier,
        kinds: &[TypeExpression],
        of: &TypeExpression,
    ) -> Result<(), Diagnostic> {
        if let Some(other) = kinds.iter().find(|kind| !matches!(kind.kind, TypeKind::Type | TypeKind::NameType)) {
            return Err(Diagnostic::new(other.span, "expected `type` or `name_type`"));
        }
        let is_name = matches!(of.kind, TypeKind::NameType);
        let arity = kinds.len();
        let id = TypeId::from_index(self.definitions.types.len());
        self.definitions.types.push(TypeInfo { name: self.shown(&name.text), is_name, constructors: Vec::new() });
        let applied = Type::Apply(id, (0..arity as u32).map(Type::Parameter).collect());
        self.types.declare(&self.path, &name.text, (arity, applied));
        Ok(())
    }

    pub fn abbreviation(
        &mut self,
        name: &Identifier,
        declared: &[Identifier],
        written: &TypeExpression,
    ) -> Result<(), Diagnostic> {
        let mut parameters: Vec<String> = declared.iter().map(|parameter| parameter.text.clone()).collect();
        let meaning = self.generic(written, &mut parameters)?;
        if let Some(extra) = parameters.get(declared.len()) {
            return Err(Diagnostic::new(written.span, format!("`{extra}` is not a parameter of `{}`", name.text)));
        }
        self.types.declare(&self.path, &name.text, (declared.len(), meaning));
        Ok(())
    }

    pub fn symbol_with(
        &mut self,
        name: &Identifier,
        role: Role,
        arguments: &[TypeExpression],
        written_result: Option<&TypeExpression>,
    ) -> Result<(), Diagnostic> {
        if self.definitions.symbols.len() >= MOST_SYMBOLS {
            return Err(Diagnostic::new(name.span, format!("there are more than {MOST_SYMBOLS} declarations")));
        }
        // The result first, so that a constructor's parameters are numbered as those of its type.
        let mut parameters = Vec::new();
        let result = written_result.map_or(Ok(Type::simple(TypeId::PROP)), |ty| self.generic(ty, &mut parameters))?;
        if let (Role::Constructor, Some(written)) = (role, written_result) {
            let is_general = matches!(&result, Type::Apply(id, applied)
                if *id > TypeId::LIST && applied.iter().cloned().eq((0..applied.len() as u32).map(Type::Parameter)));
            if !is_general || self.definitions.is_name_type(&result) {
                let message = "a constructor must build a declared data type, applied to distinct type variables";
                return Err(Diagnostic::new(written.span, message));
            }
        }
        let width = if let [only] = arguments { only.width() } else { 0 };
        let arguments = arguments.iter().map(|ty| self.generic(ty, &mut parameters)).collect::<Result<_, _>>()?;
        let info = SymbolInfo::new(self.shown(&name.text), role, arguments, result);
        self.add_symbol(&name.text, SymbolInfo { parameters, width, ..info });
        Ok(())
    }
}

fn with_library_hint(fault: Diagnostic, namespace: &str) -> Diagnostic {
    match namespace {
        "List" | "Option" => fault.with_help(format!("add `#use \"{}.apl\".`", namespace.to_lowercase())),
        _ => fault,
    }
}
