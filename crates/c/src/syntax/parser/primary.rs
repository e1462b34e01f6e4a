//! Literals, names, and the built-in forms that look like calls.

use smallscope_core::{Diagnostic, Span};

use super::declarator::Declarator;
use super::expression::sequence;
use super::specifiers::Specifiers;
use super::{FILE_SCOPE, Meaning, Parsed, Parser};
use crate::code::{Failure, Intrinsic};
use crate::integer::Operator;
use crate::preprocess::{Kind, Token};
use crate::syntax::LIBRARY;
use crate::syntax::ast::{Expr, ExprKind, StatementKind, Storage};
use crate::syntax::constant::fold;
use crate::syntax::literal::{self, Number};
use crate::syntax::types::{Length, Signature, Type, TypeId};

impl<'s> Parser<'s> {
    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        let made = match token.kind {
            Kind::Number => self.numeral()?,
            Kind::Character => {
                self.advance();
                self.number(literal::character(token.text), token.span)
            }
            Kind::Text => self.string()?,
            Kind::Name if self.sees_name() => self.named()?,
            _ if self.sees("(") && self.ahead(1).text == "{" && self.body.is_some() => {
                self.enclosed(Self::statements)?
            }
            _ if self.sees("(") => self.enclosed(Self::expression)?,
            _ => return Err(self.expected("an expression")),
        };
        // The span of a name is that of the name alone.
        Ok(if matches!(made.kind, ExprKind::Variable(_) | ExprKind::Function(_)) {
            made
        } else {
            Expr { span: self.since(token.span), ..made }
        })
    }

    fn numeral(&mut self) -> Parsed<Expr> {
        let Token { text, span, .. } = self.advance();
        match literal::number(text).ok_or_else(|| Diagnostic::new(span, format!("`{text}` is not a number")))? {
            Number::Integer(value, int) => Ok(self.constant_of(value, int, span)),
            Number::Real(value, scalar) => Ok(Expr {
                kind: ExprKind::Constant(scalar.of_real(value)),
                ty: self.unit.types.of(Type::Number(scalar)),
                span,
            }),
        }
    }

    fn string(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let mut bytes = Vec::new();
        while self.peek().kind == Kind::Text {
            let token = self.advance();
            if !token.text.starts_with('"') && !token.text.starts_with("u8") {
                return Err(self.unsupported(token.span, "a wide string"));
            }
            bytes.extend(literal::bytes(token.text));
        }
        Ok(self.text(bytes, self.since(start)))
    }

    fn text(&mut self, mut bytes: Vec<u8>, span: Span) -> Expr {
        bytes.push(0);
        let ty = self.unit.types.of(Type::Array(TypeId::CHAR, Length::Fixed(bytes.len() as u64)));
        let variable = self.add_variable("", ty, span, Storage::Text);
        self.variable_mut(variable).text = bytes;
        Expr { kind: ExprKind::Variable(variable), ty, span }
    }

    fn statements(&mut self) -> Parsed<Expr> {
        let block = self.statement()?;
        let last = self.unit[block].children().pop();
        let mut ty = TypeId::VOID;
        if let Some(last) = last
            && let StatementKind::Expression(value) = &self.unit[last].kind
        {
            let value = self.value(value.clone());
            self.refuse_trap(&value)?;
            ty = value.ty;
            self.unit.statements[last.index()].kind = StatementKind::Expression(value);
        }
        Ok(Expr { kind: ExprKind::Statements(block), ty, span: self.unit[block].span })
    }

    fn named(&mut self) -> Parsed<Expr> {
        let name = self.advance();
        let span = name.span;
        let is_call = self.sees("(");
        let is_own = self.defined.contains(name.text);
        let mut meaning = self.meaning(name.text);
        if let Some(Meaning::Function(id)) = meaning
            && is_own
            && self.unit[id].span.file != span.file
            && self.unit[id].span.file == LIBRARY
        {
            meaning = None;
        }
        let is_prototype = matches!(meaning, Some(Meaning::Function(id)) if self.unit[id].body.is_none());
        let is_free = meaning.is_none() || (is_prototype && (name.text.starts_with("assert") || name.text == "assume"));
        if is_call
            && ((is_free && !is_own) || (name.text == "assert" && self.has_standard_assert))
            && let Some(made) = self.built_in(name)?
        {
            return Ok(made);
        }
        match meaning {
            Some(Meaning::Variable(id)) => Ok(Expr { kind: ExprKind::Variable(id), ty: self.unit[id].ty, span }),
            Some(Meaning::Function(id)) => Ok(Expr { kind: ExprKind::Function(id), ty: self.unit[id].ty, span }),
            Some(Meaning::Constant(value, ty)) => Ok(Expr { kind: ExprKind::Constant(value), ty, span }),
            Some(Meaning::Type(_)) => Err(Diagnostic::new(span, format!("`{}` is a type, and not a value", name.text))),
            None => self.undeclared(name),
        }
    }

    fn undeclared(&mut self, name: Token<'s>) -> Parsed<Expr> {
        let span = name.span;
        match (name.text, &self.body) {
            ("NULL", _) => Ok(Expr { kind: ExprKind::Constant(0), ty: TypeId::VOID_POINTER, span }),
            ("nondet", _) => self.call_library("nondet_int", Vec::new(), span),
            ("__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__", Some(body)) => {
                Ok(self.text(self.unit[body.function].name.clone().into_bytes(), span))
            }
            _ if self.sees("(") || self.defined.contains(name.text) => {
                let signature =
                    Signature { result: TypeId::INT, parameters: Vec::new(), has_prototype: false, is_variadic: false };
                let ty = self.unit.types.of(Type::Function(signature));
                let declarator = Declarator { name: name.text, span, ty, parameters: Vec::new() };
                let id = self.declare_function(&declarator, Specifiers::default())?;
                // So that a later `static` definition is of the same function.
                let outermost = FILE_SCOPE.min(self.scopes.len() - 1);
                self.scopes[outermost].names.insert(name.text, Meaning::Function(id));
                Ok(Expr { kind: ExprKind::Function(id), ty, span })
            }
            _ => {
                let fault = self.missing_name(name.text, span, format!("`{}` is not declared", name.text));
                Err(fault.suggesting(name.text, self.scopes.iter().flat_map(|scope| scope.names.keys().copied())))
            }
        }
    }

    fn call_library(&mut self, name: &str, arguments: Vec<Expr>, span: Span) -> Parsed<Expr> {
        let id = self.unit.library_function(name);
        self.call(Expr { kind: ExprKind::Function(id), ty: self.unit[id].ty, span }, arguments)
    }

    /// A form that no function could stand for, if the name is that of one. The `(` comes next.
    fn built_in(&mut self, name: Token<'s>) -> Parsed<Option<Expr>> {
        let span = name.span;
        Ok(Some(match name.text {
            "assert" | "asserta" | "assertd" => {
                let holds = self.enclosed(Self::expression)?;
                let failure = intrinsic(Intrinsic::Fail(Failure::Assertion), Vec::new(), span);
                self.select(holds, self.number(0, span), failure)?
            }
            "assume" | "wait" if !(name.text == "wait" && self.is_lenient) => {
                let holds = self.enclosed(Self::expression).and_then(|holds| self.truth(holds))?;
                indivisibly(intrinsic(Intrinsic::Await, vec![holds], span))
            }
            "lock" | "down" | "unlock" | "up" | "reset" | "notify" => self.flag_operation(name)?,
            "_Generic" => self.enclosed(Self::generic_selection)?,
            "__builtin_offsetof" => self.enclosed(Self::offset_of)?,
            "__builtin_va_start" => {
                let [list, _] = self.operands(name)?;
                self.assign(list, Expr { kind: ExprKind::Rest, ty: TypeId::VOID_POINTER, span })?
            }
            "__builtin_va_arg" => self.enclosed(Self::next_argument)?,
            "__builtin_expect" => {
                let [value, _] = self.operands(name)?;
                self.convert(value, TypeId::LONG)?
            }
            "__builtin_constant_p" => {
                let [value] = self.operands(name)?;
                self.number(fold(&self.unit, &value).is_some().into(), span)
            }
            "__builtin_choose_expr" => {
                let [test, then, otherwise] = self.operands(name)?;
                if fold(&self.unit, &test) == Some(0) { otherwise } else { then }
            }
            "__builtin_types_compatible_p" => self.enclosed(|parser| {
                let first = parser.type_name()?;
                parser.expect(",")?;
                parser.type_name().map(|second| parser.number((first == second).into(), span))
            })?,
            other => match other.strip_prefix("__builtin_").and_then(|plain| self.scopes[0].names.get(plain)) {
                Some(&Meaning::Function(id)) => Expr { kind: ExprKind::Function(id), ty: self.unit[id].ty, span },
                _ => return self.atomic_operation(name),
            },
        }))
    }

    pub(super) fn operands<const COUNT: usize>(&mut self, name: Token<'_>) -> Parsed<[Expr; COUNT]> {
        self.expect("(")?;
        let message =
            |_| Diagnostic::new(name.span, format!("wrong number of arguments: `{}` takes {COUNT}", name.text));
        self.arguments()?.try_into().map_err(message)
    }

    /// ConRepair's `lock(v)` and its kin, which also take `&v`.
    fn flag_operation(&mut self, name: Token<'_>) -> Parsed<Expr> {
        let [operand] = self.operands(name)?;
        let pointer = if self.unit.types.target(operand.ty).is_some() { operand } else { self.address(operand)? };
        let (keep, pointer) = self.kept(pointer)?;
        let flag = self.dereference(pointer)?;
        let acquires = matches!(name.text, "lock" | "down");
        let mut effect =
            self.assign(flag.clone(), self.number((acquires || name.text == "notify").into(), name.span))?;
        if acquires {
            let is_free = self.compare_with_zero(Operator::Equal, flag)?;
            effect = sequence(intrinsic(Intrinsic::Await, vec![is_free], name.span), effect);
        }
        Ok(sequence(keep, indivisibly(effect)))
    }

    fn generic_selection(&mut self) -> Parsed<Expr> {
        let subject = self.assignment().map(|subject| self.value(subject))?;
        let mut chosen = None;
        let mut default = None;
        while self.eat(",") {
            let ty = (!self.eat("default")).then(|| self.type_name()).transpose()?;
            self.expect(":")?;
            let value = self.assignment()?;
            match ty {
                None => default = Some(value),
                Some(ty) if ty != subject.ty => {}
                Some(_) if chosen.is_none() => chosen = Some(value),
                Some(_) => return Err(self.unsupported(value.span, "a `_Generic` on types that are stored alike")),
            }
        }
        chosen.or(default).ok_or_else(|| Diagnostic::new(subject.span, "no case of the `_Generic` has this type"))
    }

    fn offset_of(&mut self) -> Parsed<Expr> {
        let span = self.peek().span;
        let ty = self.type_name()?;
        self.expect(",")?;
        let null = Expr { kind: ExprKind::Constant(0), ty: self.unit.types.pointer(ty), span };
        let mut place = self.dereference(null)?;
        loop {
            place = self.name().and_then(|name| self.member(place, name))?;
            while self.eat("[") {
                self.link()?;
                place = self.expression().and_then(|index| self.element(place, index))?;
                self.expect("]")?;
            }
            if !self.eat(".") {
                return self.address(place).and_then(|address| self.convert(address, TypeId::SIZE));
            }
        }
    }

    /// Each argument takes a `long` or a `double`.
    fn next_argument(&mut self) -> Parsed<Expr> {
        let list = self.assignment()?;
        let span = list.span;
        self.expect(",")?;
        let ty = self.type_name()?;
        if self.unit.types.scalar(ty).is_none() {
            return Err(self.unsupported(span, "a struct as one of several arguments"));
        }
        let slot = self.update(list, Operator::Add, self.number(8, span), true)?;
        let pointer = self.unit.types.pointer(if ty == TypeId::DOUBLE { ty } else { TypeId::LONG });
        let stored = self.convert(slot, pointer).and_then(|slot| self.dereference(slot))?;
        self.convert(stored, ty)
    }
}

fn intrinsic(which: Intrinsic, arguments: Vec<Expr>, span: Span) -> Expr {
    Expr { kind: ExprKind::Intrinsic(which, arguments), ty: TypeId::VOID, span }
}

fn indivisibly(effect: Expr) -> Expr {
    let [enter, leave] = [Intrinsic::Enter, Intrinsic::Leave].map(|which| intrinsic(which, Vec::new(), effect.span));
    sequence(sequence(enter, effect), leave)
}
