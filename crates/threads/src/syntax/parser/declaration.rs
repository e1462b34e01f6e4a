//! Types, variables and functions.

use smallscope_core::{Diagnostic, MAX_NESTING, Span};

use super::prelude::{self, QUALIFIERS};
use super::{Meaning, Parsed, Parser};
use crate::syntax::ast::{Definition, Function, Initializer, Struct, StructId, Type, Variable, VariableId, hash_token};
use crate::syntax::unsupported;
use smallscope_c::integer::Int;
use smallscope_c::preprocess::{Kind, Token};

/// The most scalars in one array or struct.
const MOST_SCALARS: usize = 4096;

/// What precedes the names in a declaration.
struct Specifiers {
    base: Type,
    is_typedef: bool,
    is_static: bool,
    is_extern: bool,
    is_const: bool,
}

struct Declarator<'s> {
    name: Option<Token<'s>>,
    ty: Type,
    /// Of the function that is declared, if one is.
    parameters: Vec<(Option<Token<'s>>, Type)>,
}

/// One step from a base type to a declared one.
enum Derivation<'s> {
    Pointer,
    /// Zero if the length is left out.
    Array(usize),
    Function(Vec<(Option<Token<'s>>, Type)>),
}

impl<'s> Parser<'_, 's> {
    pub(super) fn starts_type(&self, token: Token<'_>) -> bool {
        prelude::is_type_word(token.text) || matches!(self.meaning(token.text), Some(Meaning::Type(_)))
    }

    /// A type by itself, as in a cast.
    pub(super) fn type_name(&mut self) -> Parsed<Type> {
        let base = self.specifiers()?.base;
        Ok(self.declarator(base)?.ty)
    }

    /// Returns the automatic variables that it defines; the others go to the unit.
    pub(super) fn declaration(&mut self) -> Parsed<Vec<Definition>> {
        let specifiers = self.specifiers()?;
        let is_global = self.scopes.len() == 1;
        let mut automatic = Vec::new();
        while !self.eat(";") {
            let Declarator { name, ty, parameters } = self.declarator(specifiers.base.clone())?;
            let name = name.ok_or_else(|| self.expected("a declaration"))?;
            match ty {
                ty if specifiers.is_typedef => self.declare(name.text, Meaning::Type(ty)),
                Type::Function(result) => {
                    self.declare(name.text, Meaning::Function);
                    if self.sees("{") && is_global {
                        self.function(name, *result, parameters)?;
                        break;
                    }
                    self.unit.prototypes.insert(name.text.to_owned());
                }
                ty => {
                    let definition = self.definition(name, ty, &specifiers)?;
                    let list = if is_global || specifiers.is_static { &mut self.unit.statics } else { &mut automatic };
                    list.push(definition);
                }
            }
            if !self.eat(",") {
                self.expect(";")?;
                break;
            }
        }
        Ok(automatic)
    }

    fn function(&mut self, name: Token<'s>, result: Type, parameters: Vec<(Option<Token<'s>>, Type)>) -> Parsed<()> {
        if !self.defined_functions.insert(name.text) {
            return Err(Diagnostic::new(name.span, format!("`{}` is defined twice", name.text)));
        }
        self.scoped(|parser| {
            let unnamed = Token { text: "", ..name };
            let declare = |(parameter, ty): (Option<_>, _)| parser.variable(parameter.unwrap_or(unnamed), ty);
            let parameters = parameters.into_iter().map(declare).collect::<Parsed<_>>()?;
            let body = parser.statement()?;
            // Its calls are uses of the macro.
            if name.text == "assert" && parser.has_standard_assert {
                return Ok(());
            }
            parser.unit.functions.push(Function {
                name: name.text.to_owned(),
                span: name.span,
                end: parser.tokens[parser.position - 1].span,
                result,
                parameters,
                body,
            });
            Ok(())
        })
    }

    fn definition(&mut self, name: Token<'s>, ty: Type, specifiers: &Specifiers) -> Parsed<Definition> {
        let variable = self.variable(name, ty)?;
        let value = if self.eat("=") { Some(self.initializer()?) } else { None };
        let constant = match (&value, &self.unit[variable].ty) {
            (Some(Initializer::Value(value)), Type::Int(int)) if specifiers.is_const => {
                self.fold(value).map(|(n, _)| int.wrap(n))
            }
            _ => None,
        };
        let declared = &mut self.unit.variables[variable.index()];
        declared.constant = constant.or(declared.constant);
        declared.is_defined |= !specifiers.is_extern || value.is_some();
        if let (Type::Array(_, length @ 0), Some(Initializer::List(items, _))) = (&mut declared.ty, &value) {
            *length = items.len();
        }
        self.check_size(&self.unit[variable].ty, name.span)?;
        Ok(Definition { variable, value })
    }

    fn variable(&mut self, name: Token<'s>, ty: Type) -> Parsed<VariableId> {
        let is_global = self.scopes.len() == 1;
        match self.scope().names.get(name.text).cloned() {
            Some(Meaning::Variable(known)) if is_global && self.unit[known].ty == ty => return Ok(known),
            Some(_) if !name.text.is_empty() => {
                return Err(Diagnostic::new(name.span, format!("`{}` is already declared", name.text)));
            }
            _ => {}
        }
        let id = VariableId::from_index(self.unit.variables.len());
        self.declare(name.text, Meaning::Variable(id));
        let (name, span) = (name.text.to_owned(), name.span);
        self.unit.variables.push(Variable {
            name,
            ty,
            span,
            is_assigned: false,
            is_pointed_at: false,
            is_defined: !is_global,
            constant: None,
        });
        Ok(id)
    }

    fn check_size(&self, ty: &Type, span: Span) -> Parsed<()> {
        match self.unit.size(ty) {
            _ if *ty == Type::Void => Err(Diagnostic::new(span, "a variable cannot be `void`")),
            _ if matches!(ty, Type::Function(_)) => Err(Diagnostic::new(span, "a field cannot be a function")),
            0 => Err(Diagnostic::new(span, "the size of this is not known")),
            1..=MOST_SCALARS => Ok(()),
            _ => Err(Diagnostic::new(span, format!("this holds more than the limit of {MOST_SCALARS} values"))),
        }
    }

    fn initializer(&mut self) -> Parsed<Initializer> {
        let start = self.peek().span;
        if !self.eat("{") {
            return Ok(Initializer::Value(self.assignment()?));
        }
        let mut items = Vec::new();
        while !self.sees("}") {
            let field = if self.eat(".") { Some(self.name()?.text.to_owned()) } else { None };
            if field.is_some() {
                self.expect("=")?;
            }
            items.push((field, self.nested(Self::initializer)?));
            if !self.eat(",") {
                break;
            }
        }
        self.expect("}")?;
        Ok(Initializer::List(items, self.since(start)))
    }

    fn specifiers(&mut self) -> Parsed<Specifiers> {
        let mut specifiers =
            Specifiers { base: Type::INT, is_typedef: false, is_static: false, is_extern: false, is_const: false };
        let mut int = Int::INT;
        let mut named = None;
        let mut has_type = false;
        loop {
            let token = self.peek();
            if !prelude::is_type_word(token.text) {
                match self.meaning(token.text) {
                    Some(Meaning::Type(ty)) if !has_type => named = Some(ty),
                    None if !has_type && self.sees_unknown_type() => return Err(self.unknown_type()),
                    _ => break,
                }
            }
            self.advance();
            match token.text {
                "typedef" => specifiers.is_typedef = true,
                "static" => specifiers.is_static = true,
                "extern" if self.scopes.len() > 1 => return Err(unsupported(token.span, "`extern` inside a function")),
                "extern" => specifiers.is_extern = true,
                "const" => specifiers.is_const = true,
                "void" => named = Some(Type::Void),
                "_Bool" => int = Int::BOOL,
                "char" => int.bits = 8,
                "short" => int.bits = 16,
                "long" => int.bits = 64,
                "unsigned" => int.signed = false,
                "struct" => named = Some(self.nested(Self::structure)?),
                "enum" => int = self.enumeration()?,
                _ => {}
            }
            has_type |= !QUALIFIERS.contains(&token.text) && !matches!(token.text, "typedef" | "static" | "extern");
        }
        specifiers.base = named.unwrap_or(Type::Int(int));
        Ok(specifiers)
    }

    /// Two names in a row can only be a declaration.
    pub(super) fn sees_unknown_type(&self) -> bool {
        let first = self.peek();
        let second = self.ahead(1);
        let declares = second.kind == Kind::Name || (second.text == "*" && self.ahead(2).kind == Kind::Name);
        self.sees_name() && self.meaning(first.text).is_none() && declares && !second.starts_line
    }

    fn unknown_type(&self) -> Diagnostic {
        let Token { text, span, .. } = self.peek();
        if text == "FILE" || text.starts_with("pthread_") || text.starts_with("atomic_") {
            return unsupported(span, &format!("the type `{text}`"));
        }
        let known = self.scopes.iter().flat_map(|scope| &scope.names);
        let types = known.filter(|(_, meaning)| matches!(meaning, Meaning::Type(_))).map(|(name, _)| *name);
        Diagnostic::new(span, format!("unknown type `{text}`")).suggesting(text, types.chain(["int", "void", "bool"]))
    }

    fn structure(&mut self) -> Parsed<Type> {
        let tag = if self.sees("{") { None } else { Some(self.name()?.text) };
        let visible = if self.sees("{") { &self.scopes[self.scopes.len() - 1..] } else { &self.scopes[..] };
        let known = tag.and_then(|tag| visible.iter().rev().find_map(|scope| scope.structs.get(tag).copied()));
        let id = known.unwrap_or(StructId::from_index(self.unit.structs.len()));
        if known.is_none() {
            self.unit.structs.push(Struct { fields: Vec::new(), size: 0, depth: 0 });
            self.declared.extend(tag.map(hash_token));
            self.scope().structs.extend(tag.map(|tag| (tag, id)));
        }
        let opening = self.peek().span;
        if self.eat("{") {
            let mut fields = Vec::new();
            while !self.eat("}") {
                self.fields(&mut fields)?;
            }
            // Asked only now, since the other definition may be among the fields.
            if self.unit.structs[id.index()].size > 0 {
                return Err(Diagnostic::new(opening, "this struct is defined twice"));
            }
            let depth = 1 + fields.iter().map(|(_, ty)| self.unit.depth(ty)).max().unwrap_or(0);
            let size = fields.iter().map(|(_, ty)| self.unit.size(ty)).sum();
            self.unit.structs[id.index()] = Struct { fields, size, depth };
        }
        Ok(Type::Struct(id))
    }

    fn fields(&mut self, fields: &mut Vec<(String, Type)>) -> Parsed<()> {
        let base = self.specifiers()?.base;
        loop {
            let Declarator { name, ty, .. } = self.declarator(base.clone())?;
            let name = name.ok_or_else(|| self.expected("a field"))?;
            if self.sees(":") {
                return Err(unsupported(name.span, "bit fields"));
            }
            self.check_size(&ty, name.span)?;
            fields.push((name.text.to_owned(), ty));
            if !self.eat(",") {
                return self.expect(";");
            }
        }
    }

    /// As with gcc, the type is unsigned unless a member is negative.
    fn enumeration(&mut self) -> Parsed<Int> {
        let tag = if self.sees("{") { None } else { Some(self.name()?.text) };
        let mut int = Int { signed: false, ..Int::INT };
        if !self.eat("{") {
            return Ok(self.scopes.iter().rev().find_map(|scope| scope.enums.get(tag?).copied()).unwrap_or(int));
        }
        let mut next = 0;
        while !self.sees("}") {
            let name = self.name()?;
            let value = Int::INT.wrap(if self.eat("=") { self.constant()? } else { next });
            self.declare(name.text, Meaning::Constant(value, Int::INT));
            int.signed |= value < 0;
            next = value + 1;
            if !self.eat(",") {
                break;
            }
        }
        self.scope().enums.extend(tag.map(|tag| (tag, int)));
        self.expect("}").map(|()| int)
    }

    fn declarator(&mut self, base: Type) -> Parsed<Declarator<'s>> {
        let start = self.peek().span;
        let (name, derivations) = self.nested(Self::derivations)?;
        let span = name.map_or(start, |name| name.span);
        // Typedefs and structs let a type grow deep without any nesting in the text.
        if self.unit.depth(&base) + derivations.len() > MAX_NESTING {
            return Err(Diagnostic::new(span, format!("this type is nested more than {MAX_NESTING} deep")));
        }
        let mut declarator = Declarator { name, ty: base, parameters: Vec::new() };
        for derivation in derivations {
            let inner = Box::new(declarator.ty);
            declarator.ty = match derivation {
                Derivation::Pointer => Type::Pointer(inner),
                Derivation::Array(_) if matches!(*inner, Type::Void | Type::Function(_)) => {
                    return Err(Diagnostic::new(span, "an array cannot hold `void` or functions"));
                }
                Derivation::Array(length) => Type::Array(inner, length),
                Derivation::Function(parameters) => {
                    declarator.parameters = parameters;
                    Type::Function(inner)
                }
            };
        }
        Ok(declarator)
    }

    /// In the order in which they apply to the base type.
    fn derivations(&mut self) -> Parsed<(Option<Token<'s>>, Vec<Derivation<'s>>)> {
        let mut derivations = Vec::new();
        while self.sees("*") || QUALIFIERS.contains(&self.peek().text) {
            self.link()?;
            derivations.extend((self.advance().text == "*").then_some(Derivation::Pointer));
        }
        let (name, inner) = if self.sees("(") && self.ahead(1).text == "*" {
            self.advance();
            let inner = self.nested(Self::derivations)?;
            self.expect(")")?;
            inner
        } else {
            (self.sees_name().then(|| self.advance()), Vec::new())
        };
        let mut suffixes = Vec::new();
        while self.sees("[") || self.sees("(") {
            self.link()?;
            suffixes.push(if self.advance().text == "[" { self.array_length()? } else { self.parameters()? });
        }
        derivations.extend(suffixes.into_iter().rev().chain(inner));
        Ok((name, derivations))
    }

    fn array_length(&mut self) -> Parsed<Derivation<'s>> {
        let length = if self.sees("]") { 0 } else { self.constant()? };
        self.expect("]")?;
        Ok(Derivation::Array(length.clamp(0, i32::MAX.into()) as usize))
    }

    fn parameters(&mut self) -> Parsed<Derivation<'s>> {
        let mut parameters = Vec::new();
        while !self.sees(")") && !self.eat("...") {
            let base = self.specifiers()?.base;
            let Declarator { name, ty, .. } = self.declarator(base)?;
            match ty {
                Type::Void => {}
                Type::Array(element, _) => parameters.push((name, Type::Pointer(element))),
                Type::Function(_) => parameters.push((name, ty.pointer())),
                ty => parameters.push((name, ty)),
            }
            if !self.eat(",") {
                break;
            }
        }
        self.expect(")")?;
        Ok(Derivation::Function(parameters))
    }
}
