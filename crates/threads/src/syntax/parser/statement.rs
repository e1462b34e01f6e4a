//! Statements. The calls that open and close a section become a block of what lies between them.

use smallscope_core::Diagnostic;

use super::{Parsed, Parser};
use crate::syntax::ast::{Bracket, Condition, Expr, ExprKind, Loop, Statement, StatementId, StatementKind};
use crate::syntax::unsupported;
use smallscope_c::integer::Int;
use smallscope_c::preprocess::{Kind, Token};

/// Each section with its opening and closing call.
const SECTIONS: [(Bracket, &str, &str); 4] = [
    (Bracket::Atomic, "atomicBegin", "atomicEnd"),
    (Bracket::Atomic, "beginAtomic", "endAtomic"),
    (Bracket::NoReorder, "noReorderBegin", "noReorderEnd"),
    (Bracket::NoReorder, "beginNoReorder", "endNoReorder"),
];

const SECTION_HELP: &str = "a section opens and closes within one pair of braces, and sections do not overlap";

/// The markers that the tokens define as functions.
pub(super) fn own_markers<'s>(tokens: &[Token<'s>]) -> Vec<&'s str> {
    let defined = tokens.windows(5).filter_map(|window| match [1, 2, 3, 4].map(|at| window[at].text) {
        ["(", ")", "{", _] | ["(", "void", ")", "{"] => Some(window[0].text),
        _ => None,
    });
    defined.filter(|&name| SECTIONS.iter().any(|section| section.1 == name || section.2 == name)).collect()
}

impl Parser<'_, '_> {
    fn sees_marker(&self, name: &str) -> bool {
        self.sees(name) && !self.own_markers.contains(&name)
    }

    pub(super) fn statement(&mut self) -> Parsed<StatementId> {
        self.nested(Self::flat_statement)
    }

    fn flat_statement(&mut self) -> Parsed<StatementId> {
        let start = self.peek().span;
        let first = self.position;
        let kind = self.statement_kind()?;
        self.unit.statements.push(Statement { kind, span: self.since(start), tokens: first..self.position });
        Ok(StatementId::from_index(self.unit.statements.len() - 1))
    }

    /// The statement that an `if` or a loop governs. It has no braces to hold a section.
    fn body(&mut self) -> Parsed<StatementId> {
        let token = self.peek();
        if SECTIONS.iter().any(|section| self.sees_marker(section.1)) {
            return Err(Diagnostic::new(token.span, "this section needs braces around it").with_help(SECTION_HELP));
        }
        if !self.sees("{") {
            return self.statement();
        }
        // The braces and the statement that has them are one level.
        self.flat_statement()
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind> {
        let token = self.peek();
        if let Some(&(bracket, open, close)) = SECTIONS.iter().find(|section| self.sees_marker(section.1)) {
            self.unit.spells_begin_first |= open.starts_with("begin");
            self.marker()?;
            let children = self.statements()?;
            if !SECTIONS.iter().any(|section| section.0 == bracket && self.sees_marker(section.2)) {
                return Err(
                    Diagnostic::new(token.span, format!("this `{open}()` has no `{close}()`")).with_help(SECTION_HELP)
                );
            }
            self.marker()?;
            return Ok(StatementKind::Block(children, bracket));
        }
        self.refuse_closing_marker()?;
        if self.starts_type(token) || self.sees_unknown_type() {
            self.declared.clear();
            let definitions = self.declaration()?;
            return Ok(StatementKind::Declaration { definitions, names: std::mem::take(&mut self.declared) });
        }
        let kind = match token.text {
            "{" => return self.scoped(Self::block),
            "if" => return self.conditional(),
            "while" => {
                let condition = self.condition("while")?;
                let body = self.body()?;
                return Ok(StatementKind::Loop(Loop {
                    start: None,
                    condition,
                    advance: None,
                    body,
                    tests_first: true,
                }));
            }
            "for" => return self.scoped(Self::for_loop),
            "switch" => return Ok(StatementKind::Switch(self.condition("switch")?, self.body()?)),
            "case" | "default" => {
                let value = if self.advance().text == "case" { Some(self.constant()?) } else { None };
                self.expect(":")?;
                return Ok(StatementKind::Case(value));
            }
            _ if self.sees_name() && self.ahead(1).text == ":" => {
                return Err(unsupported(token.span, "labels and `goto`"));
            }
            _ if self.eat("do") => {
                let body = self.body()?;
                let condition = self.condition("while")?;
                StatementKind::Loop(Loop { start: None, condition, advance: None, body, tests_first: false })
            }
            _ if self.eat("break") => StatementKind::Break,
            _ if self.eat("continue") => StatementKind::Continue,
            _ if self.eat("return") => StatementKind::Return(self.expression_before(";")?),
            _ => self.expression_before(";")?.map_or(StatementKind::Empty, StatementKind::Expression),
        };
        self.expect(";")?;
        Ok(kind)
    }

    fn block(&mut self) -> Parsed<StatementKind> {
        let open = self.advance();
        let children = self.statements()?;
        self.refuse_closing_marker()?;
        if !self.eat("}") {
            return Err(Diagnostic::new(open.span, "this `{` is never closed"));
        }
        Ok(StatementKind::Block(children, Bracket::Braces))
    }

    fn statements(&mut self) -> Parsed<Vec<StatementId>> {
        let mut children: Vec<StatementId> = Vec::new();
        while !self.sees("}")
            && self.peek().kind != Kind::End
            && !SECTIONS.iter().any(|section| self.sees_marker(section.2))
        {
            let child = self.statement()?;
            match (&self.unit[child].kind, children.last()) {
                // A stray semicolon, as in `};`, stays with the statement that it follows.
                (StatementKind::Empty, Some(&last)) => {
                    let span = self.since(self.unit[last].span);
                    self.unit.statements[last.index()].span = span;
                }
                _ => children.push(child),
            }
        }
        Ok(children)
    }

    fn marker(&mut self) -> Parsed<()> {
        self.advance();
        ["(", ")", ";"].into_iter().try_for_each(|symbol| self.expect(symbol))
    }

    fn refuse_closing_marker(&self) -> Parsed<()> {
        let Some((_, open, close)) = SECTIONS.iter().find(|section| self.sees_marker(section.2)) else { return Ok(()) };
        Err(Diagnostic::new(self.peek().span, format!("this `{close}()` has no `{open}()`")).with_help(SECTION_HELP))
    }

    fn conditional(&mut self) -> Parsed<StatementKind> {
        let condition = self.condition("if")?;
        let then = self.body()?;
        if !self.eat("else") {
            return Ok(StatementKind::If(condition, then, None));
        }
        self.link()?;
        let otherwise = if self.sees("if") { self.flat_statement()? } else { self.body()? };
        Ok(StatementKind::If(condition, then, Some(otherwise)))
    }

    fn condition(&mut self, keyword: &str) -> Parsed<Condition> {
        let start = self.peek().span;
        self.expect(keyword)?;
        self.expect("(")?;
        let value = self.expression()?;
        self.expect(")")?;
        Ok(Condition { value, span: self.since(start) })
    }

    fn for_loop(&mut self) -> Parsed<StatementKind> {
        let keyword = self.advance().span;
        self.expect("(")?;
        let start = self.statement()?;
        let always = Expr { kind: ExprKind::Number(1, Int::INT), span: keyword };
        let value = self.expression_before(";")?.unwrap_or(always);
        self.expect(";")?;
        let advance = self.expression_before(")")?;
        self.expect(")")?;
        let condition = Condition { value, span: self.since(keyword) };
        Ok(StatementKind::Loop(Loop { start: Some(start), condition, advance, body: self.body()?, tests_first: true }))
    }

    fn expression_before(&mut self, end: &str) -> Parsed<Option<Expr>> {
        if self.sees(end) { Ok(None) } else { self.expression().map(Some) }
    }
}
