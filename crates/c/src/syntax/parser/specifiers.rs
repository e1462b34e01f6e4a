//! The words that a declaration begins with, and the structs, unions and enums that they define.

use smallscope_core::{Diagnostic, MAX_NESTING};

use super::{Meaning, Parsed, Parser, too_deep};
use crate::integer::Int;
use crate::preprocess::{Kind, unsupported};
use crate::scalar::Scalar;
use crate::syntax::types::{Layout, Length, Record, RecordId, Type, TypeId};

#[derive(Clone, Copy, Default)]
pub(super) struct Attributes {
    pub is_packed: bool,
    pub alignment: u64,
    /// The bits that an integer type is to have.
    pub mode: Option<u8>,
    pub is_constructor: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Specifiers {
    /// Absent for an implicit `int`.
    pub ty: Option<TypeId>,
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_inline: bool,
    pub is_per_thread: bool,
    pub is_const: bool,
    /// Whether the type is that of the initialiser.
    pub is_inferred: bool,
}

pub(super) fn is_qualifier(word: &str) -> bool {
    matches!(word.trim_matches('_'), "const" | "volatile" | "restrict")
}

fn is_specifier(word: &str) -> bool {
    matches!(
        word,
        "void"
            | "char"
            | "short"
            | "int"
            | "long"
            | "float"
            | "double"
            | "signed"
            | "unsigned"
            | "_Bool"
            | "struct"
            | "union"
            | "enum"
            | "typedef"
            | "static"
            | "extern"
            | "auto"
            | "register"
            | "inline"
            | "const"
            | "volatile"
            | "restrict"
            | "_Atomic"
            | "_Alignas"
            | "_Noreturn"
            | "_Thread_local"
            | "_Complex"
            | "typeof"
            | "__typeof"
            | "__typeof__"
            | "__thread"
            | "__inline"
            | "__inline__"
            | "__signed__"
            | "__const"
            | "__const__"
            | "__volatile"
            | "__volatile__"
            | "__restrict"
            | "__restrict__"
            | "__attribute"
            | "__attribute__"
            | "__auto_type"
            | "__int128"
            | "__int128_t"
            | "__uint128_t"
            | "_Float128"
    )
}

pub(super) fn is_asm(word: &str) -> bool {
    matches!(word, "asm" | "__asm" | "__asm__")
}

pub(super) fn is_keyword(word: &str) -> bool {
    is_specifier(word)
        || is_asm(word)
        || matches!(
            word,
            "if" | "else"
                | "while"
                | "for"
                | "do"
                | "switch"
                | "case"
                | "default"
                | "break"
                | "continue"
                | "return"
                | "goto"
                | "sizeof"
        )
}

impl<'s> Parser<'s> {
    pub(super) fn is_type_at(&self, ahead: usize) -> bool {
        let token = self.ahead(ahead);
        token.kind == Kind::Name
            && (is_specifier(token.text) || matches!(self.meaning(token.text), Some(Meaning::Type(_))))
    }

    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let mut found = Specifiers::default();
        let mut words = Vec::new();
        let mut is_atomic = false;
        loop {
            self.attributes()?;
            let token = self.peek();
            if !is_specifier(token.text) {
                if token.kind != Kind::Name || found.ty.is_some() || !words.is_empty() {
                    break;
                }
                match self.meaning(token.text) {
                    Some(Meaning::Type(ty)) => found.ty = Some(ty),
                    None if self.sees_unknown_type() => {
                        let message = format!("the type `{}` is not declared", token.text);
                        return Err(self.missing_name(token.text, token.span, message));
                    }
                    _ => break,
                }
            }
            self.advance();
            match token.text {
                "typedef" => found.is_typedef = true,
                "static" => found.is_static = true,
                "extern" => found.is_extern = true,
                "inline" | "__inline" | "__inline__" => found.is_inline = true,
                "_Thread_local" | "__thread" => found.is_per_thread = true,
                "const" => found.is_const = true,
                "__auto_type" => found.is_inferred = true,
                "struct" | "union" => found.ty = Some(self.nested(|parser| parser.record(token.text == "union"))?),
                "enum" => found.ty = Some(self.enumeration()?),
                "typeof" | "__typeof" | "__typeof__" => found.ty = Some(self.enclosed(Self::type_or_expression)?),
                "_Alignas" => {
                    let alignment = self.enclosed(Self::alignment)?;
                    self.attributes.alignment = self.attributes.alignment.max(alignment);
                }
                "_Atomic" => {
                    is_atomic = true;
                    if self.sees("(") {
                        found.ty = Some(self.enclosed(Self::type_name)?);
                    }
                }
                "_Complex" | "__int128" | "__int128_t" | "__uint128_t" | "_Float128" => {
                    return Err(self.unsupported(token.span, &format!("the type `{}`", token.text)));
                }
                "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "__signed__"
                | "unsigned" | "_Bool" => words.push(token.text),
                _ => {}
            }
        }
        if !words.is_empty() {
            found.ty = Some(self.unit.types.of(arithmetic_type(&words)));
        }
        if is_atomic {
            found.ty = Some(self.atomic_type(found.ty.unwrap_or(TypeId::INT)));
        }
        Ok(found)
    }

    /// Whether the name that comes next can only be that of a type.
    pub(super) fn sees_unknown_type(&self) -> bool {
        let next = self.ahead(1);
        (next.kind == Kind::Name && !is_asm(next.text) && !next.text.starts_with("__attribute")) || next.text == "*"
    }

    pub(super) fn atomic_type(&mut self, ty: TypeId) -> TypeId {
        self.unit.types.of(Type::Atomic(self.unit.types.plain(ty)))
    }

    pub(super) fn type_or_expression(&mut self) -> Parsed<TypeId> {
        if self.is_type_at(0) { self.type_name() } else { Ok(self.expression()?.ty) }
    }

    fn alignment(&mut self) -> Parsed<u64> {
        if self.is_type_at(0) {
            return self.type_name().map(|ty| self.unit.types.alignment(ty));
        }
        Ok(self.constant()?.clamp(0, 1 << 20) as u64)
    }

    /// Reads any that come next.
    pub(super) fn attributes(&mut self) -> Parsed<()> {
        while matches!(self.peek().text, "__attribute__" | "__attribute") {
            self.advance();
            self.enclosed(|parser| parser.enclosed(Self::attribute_list))?;
        }
        Ok(())
    }

    fn attribute_list(&mut self) -> Parsed<()> {
        while !self.sees(")") && self.peek().kind != Kind::End {
            let name = self.advance();
            match name.text.trim_matches('_') {
                "packed" => self.attributes.is_packed = true,
                "aligned" if self.sees("(") => self.attributes.alignment = self.enclosed(Self::alignment)?,
                "aligned" => self.attributes.alignment = 16,
                "constructor" => self.attributes.is_constructor = true,
                "mode" => {
                    let modes = [("QI", 8), ("HI", 16), ("SI", 32), ("DI", 64), ("word", 64)];
                    let mode = modes.into_iter().find(|mode| mode.0 == self.ahead(1).text.trim_matches('_'));
                    self.attributes.mode = Some(mode.ok_or_else(|| self.unsupported(name.span, "this `mode`"))?.1);
                }
                word @ ("cleanup" | "vector_size") => {
                    return Err(self.unsupported(name.span, &format!("the attribute `{word}`")));
                }
                "destructor" => return Err(unsupported(name.span, "the attribute `destructor`")),
                _ => {}
            }
            self.skip_parentheses();
        }
        Ok(())
    }

    /// Skips those that come next, if any do.
    pub(super) fn skip_parentheses(&mut self) {
        let mut depth = 0;
        while (depth > 0 || self.sees("(")) && self.peek().kind != Kind::End {
            depth += i32::from(self.sees("(")) - i32::from(self.sees(")"));
            self.advance();
            if depth == 0 {
                break;
            }
        }
    }

    fn tagged(&self, tag: &str) -> Option<TypeId> {
        self.scopes.iter().rev().find_map(|scope| scope.tags.get(tag).copied())
    }

    fn record(&mut self, is_union: bool) -> Parsed<TypeId> {
        let outer = std::mem::take(&mut self.attributes);
        self.attributes()?;
        let tag = if self.sees("{") { "" } else { self.name()?.text };
        let is_own = self.sees("{") || self.sees(";");
        let known = if is_own { self.scope().tags.get(tag).copied() } else { self.tagged(tag) };
        let ty = known.unwrap_or_else(|| {
            self.unit.types.records.push(Record { name: tag.to_owned(), is_union, ..Record::default() });
            self.unit.types.of(Type::Record(RecordId::from_index(self.unit.types.records.len() - 1)))
        });
        if known.is_none() && !tag.is_empty() {
            self.scope().tags.insert(tag, ty);
        }
        let open = self.peek().span;
        if self.eat("{") {
            let record = self.fields(Record { name: tag.to_owned(), is_union, ..Record::default() })?;
            match self.unit.types[ty] {
                _ if record.depth > MAX_NESTING => return Err(too_deep(open)),
                Type::Record(id) if self.unit.types.size(ty).is_none() => self.unit.types.records[id.index()] = record,
                _ => return Err(Diagnostic::new(open, format!("`{tag}` is defined twice"))),
            }
        }
        self.attributes = outer;
        Ok(ty)
    }

    fn fields(&mut self, record: Record) -> Parsed<Record> {
        let before = std::mem::take(&mut self.attributes);
        let mut fields = Vec::new();
        while !self.eat("}") {
            if self.eat(";") || self.static_assertion()? {
                continue;
            }
            let Some(base) = self.specifiers()?.ty else {
                let fault = self.expected("a type");
                return Err(if self.sees_name() { self.missing(fault.span, fault.message) } else { fault });
            };
            let shared = self.attributes;
            loop {
                let declarator = self.declarator(base)?;
                let width = self.eat(":").then(|| self.constant()).transpose()?;
                self.attributes()?;
                let types = &self.unit.types;
                let is_flexible = matches!(types[declarator.ty], Type::Array(_, Length::Open));
                if matches!(types[declarator.ty], Type::Void | Type::Function(_)) {
                    return Err(Diagnostic::new(declarator.span, "a field cannot be a function or `void`"));
                }
                if width.is_some_and(|width| {
                    types.integer(declarator.ty).is_none_or(|int| !(0..=int.bits.into()).contains(&width))
                }) {
                    return Err(Diagnostic::new(
                        declarator.span,
                        "a bit-field must be an integer with at least its bits",
                    ));
                }
                if types.size(declarator.ty).is_none() && !is_flexible {
                    return Err(
                        self.missing(declarator.span, format!("the size of `{}` is not known", declarator.name))
                    );
                }
                let alignment = std::mem::replace(&mut self.attributes, shared).alignment;
                fields.push((declarator.name, declarator.ty, width.map(|width| width as u8), alignment));
                if !self.eat(",") {
                    break;
                }
            }
            self.attributes = Attributes::default();
            if !self.sees("}") {
                self.expect(";")?;
            }
        }
        self.attributes = before;
        self.attributes()?;
        let record = Record { alignment: self.attributes.alignment, ..record };
        let mut layout = Layout { record, is_packed: self.attributes.is_packed, end: 0 };
        for (name, ty, width, alignment) in fields {
            layout.add(&self.unit.types, name, ty, width, alignment);
        }
        Ok(layout.finish())
    }

    fn enumeration(&mut self) -> Parsed<TypeId> {
        self.attributes()?;
        let tag = if self.sees("{") { "" } else { self.name()?.text };
        if !self.eat("{") {
            return Ok(self.tagged(tag).unwrap_or(TypeId::INT));
        }
        let mut int = Int { bits: 32, signed: false };
        let mut value = 0;
        while !self.eat("}") {
            let name = self.name()?;
            self.attributes()?;
            if self.eat("=") {
                value = self.constant()?;
            }
            int.signed |= value < 0;
            int.bits = if int.wrap(value) == value { int.bits } else { 64 };
            let ty = if i32::try_from(value).is_ok() { TypeId::INT } else { self.unit.types.int(int) };
            self.scope().names.insert(name.text, Meaning::Constant(value, ty));
            value = value.wrapping_add(1);
            if !self.sees("}") {
                self.expect(",")?;
            }
        }
        let ty = self.unit.types.int(int);
        if !tag.is_empty() {
            self.scope().tags.insert(tag, ty);
        }
        Ok(ty)
    }
}

fn arithmetic_type(words: &[&str]) -> Type {
    let has = |word| words.contains(&word);
    let sizes = [("char", 8), ("short", 16), ("long", 64)];
    let bits = sizes.into_iter().find(|size| has(size.0)).map_or(32, |size| size.1);
    Type::Number(match () {
        () if has("void") => return Type::Void,
        () if has("_Bool") => Scalar::Int(Int::BOOL),
        () if has("float") => Scalar::Float,
        () if has("double") && has("long") => Scalar::Extended,
        () if has("double") => Scalar::Double,
        () => Scalar::Int(Int { bits, signed: !has("unsigned") }),
    })
}
