//! Terms, goals and clauses, by precedence climbing.
//!
//! What is inlined here enlarges the frame of every level of nesting, and a browser gives a worker little stack.

use smallscope_core::{Diagnostic, Span};

use super::lexer::Token;
use super::parser::{Parsed, Parser};
use super::{Associativity, Expression, Kind, Notation, Quantifier, Relation};

// Level n of a declared operator takes the powers 10n to 10n + 2, and the built-in operators lie between levels.
const IMPLIES: u8 = 13;
const CLAUSE: u8 = 14;
const GUARD: u8 = 15;
const OR: u8 = 23;
const COMMA: u8 = 33;
const RELATION: u8 = 43;
const CONS: u8 = 63;
const CONCRETION: u8 = 101;

fn relation(mark: &str) -> Option<Relation> {
    let relations =
        [("=", Relation::Equal), ("#", Relation::Fresh), ("is", Relation::Is), ("~=", Relation::Equivariant)];
    relations.iter().find(|(text, _)| *text == mark).map(|(_, relation)| *relation)
}

/// The power of an operator, and the least power of one inside its right operand.
#[inline(never)]
fn powers(token: &Token<'_>, notation: &Notation) -> Option<(u8, u8)> {
    Some(match *token {
        Token::Mark("=>") => (IMPLIES, IMPLIES),
        Token::Mark(":-") => (CLAUSE, CLAUSE + 1),
        Token::Mark("->") => (GUARD, GUARD + 1),
        Token::Mark(";") => (OR, OR + 1),
        Token::Mark(",") => (COMMA, COMMA + 1),
        Token::Mark("::") => (CONS, CONS),
        Token::Mark("@") => (CONCRETION, CONCRETION),
        Token::Mark(mark) => relation(mark).map(|_| (RELATION, RELATION + 1))?,
        Token::Operator(operator) => match *notation.infix.get(operator)? {
            (level, Associativity::Left) => (10 * level, 10 * level + 1),
            (level, Associativity::Right) => (10 * level + 1, 10 * level + 1),
            (level, Associativity::None) => (10 * level + 2, 10 * level + 3),
        },
        _ => return None,
    })
}

#[inline(never)]
pub(super) fn characters(text: &str, span: Span) -> Vec<Expression> {
    text.chars().map(|character| Expression { kind: Kind::Char(character), span }).collect()
}

impl Parser<'_> {
    pub(super) fn expression(&mut self, notation: &Notation) -> Parsed<Expression> {
        self.climb(0, notation)
    }

    fn climb(&mut self, least: u8, notation: &Notation) -> Parsed<Expression> {
        self.nested(|parser| {
            let start = parser.here();
            let mut left = parser.operand(notation)?;
            let mut is_chained = false;
            while let Some((power, right)) = powers(parser.peek(0), notation).filter(|powers| powers.0 >= least) {
                if is_chained {
                    parser.deepen()?;
                }
                let kind = parser.operation(left, right, notation)?;
                left = Expression { kind, span: parser.since(start) };
                is_chained = true;
                let is_unassociative = power == RELATION || power % 10 == 2;
                if is_unassociative && powers(parser.peek(0), notation).is_some_and(|next| next.0 == power) {
                    return Err(Diagnostic::new(parser.here(), "this operator does not chain; add parentheses"));
                }
            }
            Ok(left)
        })
    }

    #[inline(never)]
    fn operation(&mut self, left: Expression, right: u8, notation: &Notation) -> Parsed<Kind> {
        let Token::Mark(mark) = *self.peek(0) else {
            let operator = self.identifier()?;
            return Ok(Kind::Apply(operator, vec![left, self.climb(right, notation)?]));
        };
        if let "," | ";" = mark {
            let mut items = vec![left];
            while self.eat(mark) {
                items.push(self.climb(right, notation)?);
            }
            return Ok(if mark == "," { Kind::Commas(items) } else { Kind::Or(items) });
        }
        self.advance();
        Ok(match (mark, relation(mark)) {
            (_, Some(relation)) => Kind::Relation(relation, Box::new([left, self.climb(right, notation)?])),
            ("@", _) => Kind::Concrete(Box::new(left), self.identifier()?),
            ("::", _) => Kind::List(vec![left], Some(Box::new(self.climb(right, notation)?))),
            (":-", _) => Kind::Implies(Box::new([self.climb(right, notation)?, left])),
            ("=>", _) => Kind::Implies(Box::new([left, self.climb(right, notation)?])),
            _ => {
                let then = self.expression(notation)?;
                self.expect("|").map_err(|fault| fault.with_help("if-then-else is written `(If -> Then | Else)`"))?;
                Kind::If(Box::new([left, then, self.climb(right, notation)?]))
            }
        })
    }

    fn operand(&mut self, notation: &Notation) -> Parsed<Expression> {
        let start = self.here();
        let kind = match (self.peek(0), self.peek(1)) {
            (Token::Mark("forall"), _) => self.quantified(Quantifier::Forall, notation)?,
            (Token::Mark("exists"), _) => self.quantified(Quantifier::Exists, notation)?,
            (Token::Mark("new"), _) => self.quantified(Quantifier::New, notation)?,
            (Token::Mark("lambda"), _) => return Err(Diagnostic::new(start, "higher-order terms are not supported")),
            (Token::Mark("not"), _) => {
                self.advance();
                Kind::Not(Box::new(self.nested(|parser| parser.operand(notation))?))
            }
            (Token::Word(_), Token::Mark("\\")) => {
                let name = self.identifier()?;
                self.advance();
                Kind::Abstract(name, Box::new(self.climb(CONCRETION, notation)?))
            }
            _ => return self.application(notation),
        };
        Ok(Expression { kind, span: self.since(start) })
    }

    /// Starts at the keyword, or at the comma before a further variable.
    #[inline(never)]
    fn quantified(&mut self, quantifier: Quantifier, notation: &Notation) -> Parsed<Kind> {
        self.advance();
        let variable = self.identifier()?;
        let annotation = if self.eat(":") { Some(self.type_expression(notation)?) } else { None };
        let body = if *self.peek(0) == Token::Mark(",") {
            let kind = self.nested(|parser| parser.quantified(quantifier, notation))?;
            Expression { kind, span: self.since(variable.span) }
        } else {
            self.expect(".")?;
            self.expression(notation)?
        };
        Ok(Kind::Quantified(quantifier, variable, annotation, Box::new(body)))
    }

    #[inline(never)]
    fn starts_identifier(&self, notation: &Notation) -> bool {
        match self.peek(0) {
            Token::Operator(operator) => !notation.infix.contains_key(*operator),
            token => matches!(token, Token::Word(_)),
        }
    }

    #[inline(never)]
    fn starts_argument(&self, notation: &Notation) -> bool {
        let starts_constant = matches!(
            self.peek(0),
            Token::Int(_) | Token::Char(_) | Token::Text(_) | Token::Mark("(" | "[" | "_" | "!" | "true" | "false")
        );
        starts_constant || self.starts_identifier(notation)
    }

    pub(super) fn application(&mut self, notation: &Notation) -> Parsed<Expression> {
        let is_named = self.starts_identifier(notation);
        let mut applied = self.argument(notation)?;
        if is_named && let Kind::Apply(_, arguments) = &mut applied.kind {
            while self.starts_argument(notation) {
                arguments.push(self.argument(notation)?);
            }
            applied.span = self.since(applied.span);
        }
        Ok(applied)
    }

    fn argument(&mut self, notation: &Notation) -> Parsed<Expression> {
        let start = self.here();
        let term = self.primary(notation)?;
        self.substitutions(term, start, notation)
    }

    #[inline(never)]
    fn substitutions(&mut self, mut term: Expression, start: Span, notation: &Notation) -> Parsed<Expression> {
        let depth = self.depth;
        while self.eat("{") {
            self.deepen()?;
            let replacement = self.expression(notation)?;
            self.expect("/")?;
            let replaced = self.expression(notation)?;
            self.expect("}")?;
            let span = self.since(start);
            term = Expression { kind: Kind::Substitute(Box::new([term, replacement, replaced])), span };
        }
        self.depth = depth;
        Ok(term)
    }

    fn primary(&mut self, notation: &Notation) -> Parsed<Expression> {
        let start = self.here();
        if !self.starts_argument(notation) {
            return Err(self.expected("a term or a goal"));
        }
        let kind = if self.starts_identifier(notation) {
            Kind::Apply(self.qualified(notation)?, Vec::new())
        } else {
            match self.advance() {
                Token::Int(number) => Kind::Int(number),
                Token::Char(character) => Kind::Char(character),
                Token::Text(text) => Kind::List(characters(&text, start), None),
                Token::Mark("(") => return self.parenthesised(start, notation),
                Token::Mark("[") => self.list(notation)?,
                Token::Mark("_") => Kind::Wildcard,
                Token::Mark("!") => Kind::Cut,
                token => Kind::Bool(token == Token::Mark("true")),
            }
        };
        Ok(Expression { kind, span: self.since(start) })
    }

    fn parenthesised(&mut self, start: Span, notation: &Notation) -> Parsed<Expression> {
        let kind = if self.eat(")") {
            Kind::Unit
        } else if *self.peek(1) == Token::Mark("~") {
            self.swap(notation)?
        } else {
            let inner = self.expression(notation)?;
            self.expect(")")?;
            // The parentheses belong to a tuple, and only surround anything else.
            let Kind::Commas(_) = inner.kind else { return Ok(inner) };
            inner.kind
        };
        Ok(Expression { kind, span: self.since(start) })
    }

    #[inline(never)]
    fn swap(&mut self, notation: &Notation) -> Parsed<Kind> {
        let first = self.identifier()?;
        self.advance();
        let second = self.identifier()?;
        self.expect(")")?;
        Ok(Kind::Swap(first, second, Box::new(self.nested(|parser| parser.primary(notation))?)))
    }

    pub(super) fn elements(&mut self, notation: &Notation) -> Parsed<Vec<Expression>> {
        let mut elements = Vec::new();
        while if elements.is_empty() { *self.peek(0) != Token::Mark("]") } else { self.eat(",") } {
            elements.push(self.climb(COMMA + 1, notation)?);
        }
        Ok(elements)
    }

    #[inline(never)]
    fn list(&mut self, notation: &Notation) -> Parsed<Kind> {
        let elements = self.elements(notation)?;
        let tail = if self.eat("|") { Some(Box::new(self.climb(COMMA + 1, notation)?)) } else { None };
        self.expect("]")?;
        Ok(Kind::List(elements, tail))
    }
}
