//! What is not modelled matters only if a run gets to it. So a statement that cannot be read for that reason stays in
//! the tree as a trap, and a declaration is left out.

use smallscope_core::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::preprocess::{Kind, system_lacks, unsupported};
use crate::syntax::ast::{Expr, ExprKind, StatementId, StatementKind};
use crate::syntax::types::TypeId;

const CANNOT_RUN: &str = "cannot be run, since ";

impl Parser<'_> {
    pub(super) fn unsupported(&mut self, span: Span, what: &str) -> Diagnostic {
        self.is_unmodelled = true;
        unsupported(span, what)
    }

    /// An error about something that a header of the system's might have declared.
    pub(super) fn missing(&mut self, span: Span, message: String) -> Diagnostic {
        self.is_unmodelled = self.is_lenient;
        Diagnostic::new(span, message)
    }

    /// The same about a name, which any of the system's headers might have declared if it is one of theirs.
    pub(super) fn missing_name(&mut self, name: &str, span: Span, message: String) -> Diagnostic {
        let fault = self.missing(span, message);
        self.is_unmodelled |= system_lacks(name);
        fault
    }

    /// A trap has no value to give, so the statement around it becomes one.
    pub(super) fn refuse_trap(&mut self, value: &Expr) -> Parsed<()> {
        let ExprKind::Unmodelled(what) = &value.kind else { return Ok(()) };
        self.is_unmodelled = true;
        let cause = what.strip_prefix(CANNOT_RUN).map_or_else(|| format!("a statement in it {what}"), str::to_owned);
        Err(Diagnostic::new(value.span, cause))
    }

    pub(super) fn outer_declaration(&mut self) -> Parsed<()> {
        let start = self.position;
        let Err(fault) = self.declaration() else { return Ok(()) };
        self.body = None;
        self.recover(start, &fault).then_some(()).ok_or(fault)
    }

    pub(super) fn statement(&mut self) -> Parsed<StatementId> {
        let start = self.position;
        let first = self.next_statement();
        let scopes = self.scopes.len();
        let fault = match self.nested(Self::plain_statement) {
            Ok(kind) => return Ok(self.add_statement(kind, self.tokens[start].span, first)),
            Err(fault) => fault,
        };
        debug_assert_eq!(scopes, self.scopes.len());
        if !self.recover(start, &fault) {
            return Err(fault);
        }
        let what = match fault.message.strip_prefix("unsupported C: ") {
            Some(what) => format!("uses {what}, which is not modelled"),
            None => format!("{CANNOT_RUN}{}", fault.message),
        };
        let trap = Expr { kind: ExprKind::Unmodelled(what), ty: TypeId::VOID, span: fault.span };
        Ok(self.add_statement(StatementKind::Expression(trap), self.tokens[start].span, first))
    }

    /// Moves past the statement or the declaration at `start`, if the fault allows that.
    fn recover(&mut self, start: usize, fault: &Diagnostic) -> bool {
        if !std::mem::take(&mut self.is_unmodelled) || fault.span.file == crate::syntax::LIBRARY {
            return false;
        }
        self.is_lenient = true;
        self.lengths.clear();
        let is_do = self.tokens[start].text == "do";
        let mut depth = 0;
        for (at, pair) in self.tokens.windows(2).enumerate().skip(start) {
            depth +=
                i32::from(matches!(pair[0].text, "(" | "[" | "{")) - i32::from(matches!(pair[0].text, ")" | "]" | "}"));
            let ends_block = pair[0].text == "}" && self.is_body_closed_at(start, at);
            let goes_on = pair[1].text == "else" || (is_do && pair[1].text == "while" && at < self.position);
            if depth < 0 || pair[0].kind == Kind::End {
                break;
            }
            if depth == 0 && (pair[0].text == ";" || ends_block) && !goes_on {
                self.position = at + 1;
                return true;
            }
        }
        false
    }

    /// Whether the `}` at `close` ends a body, and not a type or an initialiser.
    fn is_body_closed_at(&self, start: usize, close: usize) -> bool {
        let is_control = matches!(self.tokens[start].text, "if" | "while" | "for" | "switch" | "do");
        let mut head = self.tokens[start..close].iter().take_while(|token| token.text != "{").map(|token| token.text);
        is_control || (!head.clone().any(|text| matches!(text, "=" | "typedef")) && head.by_ref().last() == Some(")"))
    }
}
