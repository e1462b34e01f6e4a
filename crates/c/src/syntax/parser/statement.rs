use smallscope_core::{Diagnostic, Span};

use super::specifiers::{is_asm, is_qualifier};
use super::{Body, Parsed, Parser};
use crate::preprocess::{Kind, Token};
use crate::syntax::ast::{Case, Condition, LabelId, Loop, Statement, StatementId, StatementKind};
use crate::syntax::literal;
use crate::syntax::types::TypeId;

/// Instructions that only pass the time. With no instruction at all, the statement is a barrier for the compiler.
const IDLE_INSTRUCTIONS: [&str; 5] = ["", "nop", "pause", "rep nop", "rep; nop"];

impl<'s> Parser<'s> {
    pub(super) fn next_statement(&self) -> StatementId {
        StatementId::from_index(self.unit.statements.len())
    }

    /// It ends with the last token taken.
    pub(super) fn add_statement(&mut self, kind: StatementKind, start: Span, first: StatementId) -> StatementId {
        let id = self.next_statement();
        if let StatementKind::Label(label) = kind {
            self.unit.labels[label.index()] = Some(id);
        }
        self.unit.statements.push(Statement { kind, span: self.since(start), first });
        id
    }

    fn body(&mut self) -> &mut Body<'s> {
        self.body.as_mut().expect("statements are read only in functions")
    }

    /// In the current scope, after the statements given.
    pub(super) fn block(&mut self, mut statements: Vec<StatementId>) -> Parsed<StatementKind> {
        let open = self.peek().span;
        self.expect("{")?;
        while !self.eat("}") {
            if self.peek().kind == Kind::End {
                return Err(Diagnostic::new(open, "this `{` is never closed"));
            }
            statements.push(self.statement()?);
        }
        Ok(StatementKind::Block(statements))
    }

    /// The body of an `if`, a loop or a `switch`, with the labels before it.
    fn substatement(&mut self) -> Parsed<StatementId> {
        let start = self.peek().span;
        let first = self.next_statement();
        let mut statements = vec![self.statement()?];
        while statements.last().is_some_and(|&last| matches!(self.unit[last].kind, StatementKind::Label(_))) {
            statements.push(self.statement()?);
        }
        Ok(match statements[..] {
            [only] => only,
            _ => self.add_statement(StatementKind::Block(statements), start, first),
        })
    }

    pub(super) fn plain_statement(&mut self) -> Parsed<StatementKind> {
        let token = self.peek();
        let kind = match token.text {
            "{" => return self.scoped(|parser| parser.block(Vec::new())),
            "if" => return self.conditional(),
            "while" | "do" | "for" => return self.scoped(Self::repetition),
            "switch" => return self.switch(),
            "case" | "default" => return self.case(),
            _ if self.sees_name() && self.ahead(1).text == ":" => {
                self.position += 2;
                let label = self.label(token);
                if self.unit.labels[label.index()].is_some() {
                    return Err(Diagnostic::new(token.span, format!("there is already a label `{}`", token.text)));
                }
                return Ok(StatementKind::Label(label));
            }
            _ if self.sees_declaration() => return self.declaration().map(StatementKind::Declaration),
            ";" => StatementKind::Empty,
            "goto" | "break" | "continue" | "return" => self.jump()?,
            word if is_asm(word) => self.assembly()?,
            _ => StatementKind::Expression(self.expression()?),
        };
        self.expect(";").map(|()| kind)
    }

    fn sees_declaration(&self) -> bool {
        let is_unknown = self.sees_name() && self.meaning(self.peek().text).is_none() && !self.sees("nondet");
        self.is_type_at(0) || self.sees("_Static_assert") || (is_unknown && self.sees_unknown_type())
    }

    fn jump(&mut self) -> Parsed<StatementKind> {
        let keyword = self.advance();
        Ok(match keyword.text {
            "goto" if self.sees("*") => return Err(self.unsupported(keyword.span, "a computed `goto`")),
            "goto" => StatementKind::Goto(self.name().map(|name| self.label(name))?),
            "break" if self.body().open_loops + self.body().switches.len() > 0 => StatementKind::Break,
            "continue" if self.body().open_loops > 0 => StatementKind::Continue,
            "return" if self.sees(";") => StatementKind::Return(None),
            "return" => {
                let function = self.body().function;
                let result = self.unit.types.signature(self.unit[function].ty).map_or(TypeId::INT, |it| it.result);
                StatementKind::Return(Some(self.expression().and_then(|value| self.convert(value, result))?))
            }
            word => return Err(Diagnostic::new(keyword.span, format!("this `{word}` is outside a loop"))),
        })
    }

    fn assembly(&mut self) -> Parsed<StatementKind> {
        let keyword = self.advance();
        while is_qualifier(self.peek().text) {
            self.advance();
        }
        let start = self.position;
        self.skip_parentheses();
        match &self.tokens[start..self.position] {
            [_, code, rest @ ..] if code.kind == Kind::Text && rest.iter().all(|token| token.text != "(") => {
                let code = literal::bytes(code.text);
                let is_whole = rest.first().is_some_and(|next| next.kind != Kind::Text);
                if is_whole && IDLE_INSTRUCTIONS.iter().any(|idle| idle.as_bytes() == code.trim_ascii()) {
                    return Ok(StatementKind::Empty);
                }
            }
            _ => {}
        }
        Err(self.unsupported(keyword.span, "inline assembly"))
    }

    fn new_label(&mut self) -> LabelId {
        let function = self.body().function;
        self.unit.functions[function.index()].has_jumps = true;
        self.unit.labels.push(None);
        LabelId::from_index(self.unit.labels.len() - 1)
    }

    fn label(&mut self, name: Token<'s>) -> LabelId {
        if let Some(&(label, _)) = self.body().labels.get(name.text) {
            return label;
        }
        let label = self.new_label();
        self.body().labels.insert(name.text, (label, name.span));
        label
    }

    fn case(&mut self) -> Parsed<StatementKind> {
        let keyword = self.advance();
        let stray = || Diagnostic::new(keyword.span, format!("this `{}` is outside a `switch`", keyword.text));
        let ty = self.body().switches.last().ok_or_else(stray)?.0;
        let int = self.unit.types.integer(ty).expect("a switch is on an integer");
        let mut values = None;
        if keyword.text == "case" {
            let least = self.constant()?;
            let greatest = if self.eat("...") { self.constant()? } else { least };
            values = Some((int.wrap(least), int.wrap(greatest)));
        }
        self.expect(":")?;
        let label = self.new_label();
        self.body().switches.last_mut().ok_or_else(stray)?.1.push(Case { values, label });
        Ok(StatementKind::Label(label))
    }

    fn switch(&mut self) -> Parsed<StatementKind> {
        let start = self.advance().span;
        let value = self.enclosed(Self::expression).and_then(|value| self.integer(value))?;
        let span = self.since(start);
        self.body().switches.push((value.ty, Vec::new()));
        let body = self.substatement();
        let (_, cases) = self.body().switches.pop().expect("it was just pushed");
        Ok(StatementKind::Switch(Condition { value, span }, body?, cases))
    }

    /// With the keyword that comes next.
    fn condition(&mut self) -> Parsed<Condition> {
        let start = self.advance().span;
        let value = self.enclosed(Self::expression).and_then(|value| self.truth(value))?;
        Ok(Condition { value, span: self.since(start) })
    }

    fn conditional(&mut self) -> Parsed<StatementKind> {
        let mut arms = Vec::new();
        loop {
            arms.push((self.condition()?, self.substatement()?));
            if !self.eat("else") {
                return Ok(StatementKind::If(arms, None));
            }
            if !self.sees("if") {
                return Ok(StatementKind::If(arms, Some(self.substatement()?)));
            }
        }
    }

    fn loop_body(&mut self) -> Parsed<StatementId> {
        self.body().open_loops += 1;
        let body = self.substatement();
        self.body().open_loops -= 1;
        body
    }

    fn repetition(&mut self) -> Parsed<StatementKind> {
        let keyword = self.peek();
        let mut start = None;
        let mut advance = None;
        let (condition, body) = match keyword.text {
            "while" => (self.condition()?, self.loop_body()?),
            "do" => {
                self.advance();
                let body = self.loop_body()?;
                let condition =
                    if self.sees("while") { self.condition()? } else { return Err(self.expected("`while`")) };
                self.expect(";")?;
                (condition, body)
            }
            _ => {
                self.advance();
                self.expect("(")?;
                start = Some(self.statement()?);
                let value = if self.sees(";") { self.number(1, keyword.span) } else { self.expression()? };
                let value = self.truth(value)?;
                self.expect(";")?;
                advance = (!self.sees(")")).then(|| self.expression()).transpose()?;
                self.expect(")")?;
                (Condition { value, span: self.since(keyword.span) }, self.loop_body()?)
            }
        };
        Ok(StatementKind::Loop(Box::new(Loop { start, condition, advance, body, tests_first: keyword.text != "do" })))
    }
}
