//! The pointers, arrays and parameter lists around a name.

use smallscope_core::{Diagnostic, MAX_NESTING, Span};

use super::specifiers::{is_asm, is_qualifier};
use super::{Meaning, Parsed, Parser, too_deep};
use crate::integer::Int;
use crate::syntax::ast::{Item, Storage, VariableId};
use crate::syntax::constant::fold;
use crate::syntax::types::{Length, Signature, Type, TypeId};

pub(super) struct Declarator<'s> {
    /// Empty if it has none.
    pub name: &'s str,
    pub span: Span,
    pub ty: TypeId,
    /// Those of the parameter list that is nearest to the name.
    pub parameters: Vec<(&'s str, VariableId)>,
}

enum Derivation<'s> {
    Pointer,
    Atomic,
    Array(Length),
    Function { parameters: Vec<(&'s str, VariableId)>, has_prototype: bool, is_variadic: bool },
}

impl<'s> Parser<'s> {
    pub(super) fn type_name(&mut self) -> Parsed<TypeId> {
        self.nested(|parser| {
            let base = parser.specifiers()?.ty.unwrap_or(TypeId::INT);
            Ok(parser.declarator(base)?.ty)
        })
    }

    pub(super) fn declarator(&mut self, base: TypeId) -> Parsed<Declarator<'s>> {
        let mut declarator = Declarator { name: "", span: self.peek().span, ty: base, parameters: Vec::new() };
        let derivations = self.derivations(&mut declarator)?;
        if is_asm(self.peek().text) {
            self.advance();
            self.skip_parentheses();
        }
        self.attributes()?;
        if let (Some(bits), Some(int)) = (self.attributes.mode.take(), self.unit.types.integer(base)) {
            declarator.ty = self.unit.types.int(Int { bits, ..int });
        }
        for derivation in derivations {
            let inner = declarator.ty;
            declarator.ty = match derivation {
                Derivation::Pointer => self.unit.types.pointer(inner),
                Derivation::Atomic => self.atomic_type(inner),
                Derivation::Array(_) if matches!(self.unit.types[inner], Type::Void | Type::Function(_)) => {
                    return Err(Diagnostic::new(declarator.span, "an array cannot hold `void` or functions"));
                }
                Derivation::Array(length) => self.unit.types.of(Type::Array(inner, length)),
                Derivation::Function { parameters, has_prototype, is_variadic } => {
                    declarator.parameters = parameters;
                    let parameters = declarator.parameters.iter().map(|parameter| self.unit[parameter.1].ty).collect();
                    let result = self.unit.types.plain(inner);
                    self.unit.types.of(Type::Function(Signature { result, parameters, has_prototype, is_variadic }))
                }
            };
            if self.unit.types.depth(declarator.ty) > MAX_NESTING {
                return Err(too_deep(declarator.span));
            }
        }
        Ok(declarator)
    }

    /// In the order in which they apply to the base type.
    fn derivations(&mut self, declarator: &mut Declarator<'s>) -> Parsed<Vec<Derivation<'s>>> {
        let mut derivations = Vec::new();
        loop {
            self.attributes()?;
            match self.peek().text {
                "*" => derivations.push(Derivation::Pointer),
                "_Atomic" => derivations.push(Derivation::Atomic),
                word if is_qualifier(word) => {}
                _ => break,
            }
            self.advance();
        }
        let mut inner = Vec::new();
        let holds_parameters = |parser: &Self| {
            parser.ahead(1).text == ")" || (parser.is_type_at(1) && !parser.ahead(1).text.starts_with("__attribute"))
        };
        if self.sees_name() {
            declarator.span = self.peek().span;
            declarator.name = self.advance().text;
        } else if self.sees("(") && !holds_parameters(self) {
            inner = self.nested(|parser| parser.enclosed(|parser| parser.derivations(declarator)))?;
        }
        let pointers = derivations.len();
        loop {
            if self.eat("[") {
                derivations.push(Derivation::Array(self.length()?));
            } else if self.sees("(") {
                derivations.push(self.nested(|parser| parser.scoped(|parser| parser.enclosed(Self::parameters)))?);
            } else {
                break;
            }
        }
        derivations[pointers..].reverse();
        derivations.append(&mut inner);
        Ok(derivations)
    }

    fn length(&mut self) -> Parsed<Length> {
        while is_qualifier(self.peek().text) || self.sees("static") || (self.sees("*") && self.ahead(1).text == "]") {
            self.advance();
        }
        if self.eat("]") {
            return Ok(Length::Open);
        }
        let value = self.assignment().and_then(|value| self.integer(value))?;
        let value = self.convert(value, TypeId::LONG)?;
        self.expect("]")?;
        if let Some(length) = fold(&self.unit, &value) {
            let negative = |_| Diagnostic::new(value.span, "the length of an array cannot be negative");
            return u64::try_from(length).map(Length::Fixed).map_err(negative);
        }
        let holder = self.add_variable("", TypeId::LONG, value.span, Storage::Local);
        let definition = self.definition(holder, Some(vec![Item { offset: 0, bits: None, value }]))?;
        self.lengths.push(definition);
        Ok(Length::Variable(holder))
    }

    fn parameters(&mut self) -> Parsed<Derivation<'s>> {
        let outer = std::mem::take(&mut self.attributes);
        let mut parameters = Vec::new();
        let mut is_variadic = false;
        let mut has_prototype = self.sees("void") && self.ahead(1).text == ")" && self.eat("void");
        while !self.sees(")") {
            if self.eat("...") {
                is_variadic = true;
                break;
            }
            let base = self.specifiers()?.ty;
            has_prototype |= base.is_some();
            let declarator = self.declarator(base.unwrap_or(TypeId::INT))?;
            let ty = self.adjusted(declarator.ty);
            let variable = self.add_variable(declarator.name, ty, declarator.span, Storage::Local);
            self.scope().names.insert(declarator.name, Meaning::Variable(variable));
            parameters.push((declarator.name, variable));
            if !self.eat(",") {
                break;
            }
        }
        self.attributes = outer;
        Ok(Derivation::Function { parameters, has_prototype, is_variadic })
    }

    /// The type that a parameter has if it is declared with this one.
    pub(super) fn adjusted(&mut self, ty: TypeId) -> TypeId {
        match self.unit.types[ty] {
            Type::Array(element, _) => self.unit.types.pointer(element),
            Type::Function(_) => self.unit.types.pointer(ty),
            _ => ty,
        }
    }
}
