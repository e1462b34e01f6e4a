use smallscope_core::{Diagnostic, MAX_NESTING, Span};

use super::{Parsed, Parser};
use crate::ast::*;
use crate::precedence::{BINDER, COMPARISON, Ending, IMPLIES, JOIN, LOOSEST, PRIME};
use crate::token::Kind;

/// A longer run of `+` is regrouped into a shallow tree, so that a large table is not deep nesting.
const LONGEST_UNION_CHAIN: usize = 32;

#[derive(Clone, Copy)]
enum Infix {
    Binary(Binary),
    List(List, Kind),
    Apply,
    Prime,
}

impl Infix {
    fn level(self) -> u8 {
        match self {
            Self::Binary(operator) => operator.level(),
            Self::List(list, _) => list.level(),
            Self::Apply => JOIN,
            Self::Prime => PRIME,
        }
    }
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(span, format!("this expression is nested more than {MAX_NESTING} deep"))
}

fn limit_height(expr: Expr) -> Parsed<Expr> {
    if expr.height as usize > MAX_NESTING { Err(too_deep(expr.span)) } else { Ok(expr) }
}

/// Unites operands, each given with the span that includes its parentheses.
fn unite(mut operands: Vec<(Expr, Span)>) -> (Expr, Span) {
    let pair = |(left, from): (Expr, Span), (right, to): (Expr, Span)| {
        (Expr::new(ExprKind::Binary(Binary::Union, left.into(), right.into()), from.to(to)), from.to(to))
    };
    if operands.len() > LONGEST_UNION_CHAIN {
        let second_half = operands.split_off(operands.len() / 2);
        return pair(unite(operands), unite(second_half));
    }
    let first = operands.remove(0);
    operands.into_iter().fold(first, pair)
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.expression_at(LOOSEST)
    }

    fn node(&self, kind: ExprKind, start: Span) -> Parsed<Expr> {
        limit_height(Expr::new(kind, self.since(start)))
    }

    /// An expression whose operators are all at `level` or tighter.
    fn expression_at(&mut self, level: u8) -> Parsed<Expr> {
        if self.nesting > MAX_NESTING {
            return Err(too_deep(self.here()));
        }
        self.nesting += 1;
        let start = self.here();
        let mut left = self.operand()?;
        let prefix_level = match left.kind {
            ExprKind::Unary(operator, _) => operator.level(),
            ExprKind::Counted(..) => COMPARISON,
            _ => level,
        };
        if prefix_level < level && left.span.start == start.start {
            self.demand_parentheses(left.span);
        }
        while let Some((infix, width)) = self.infix().filter(|(infix, _)| infix.level() >= level) {
            left = self.continue_with(left, start, infix, width)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn last_operand(&mut self, level: u8, allowed: Ending) -> Parsed<Expr> {
        let start = self.here();
        let operand = self.expression_at(level)?;
        self.end_operand(start, allowed);
        Ok(operand)
    }

    fn continue_with(&mut self, left: Expr, start: Span, infix: Infix, width: usize) -> Parsed<Expr> {
        let left_extent = self.since(start);
        self.begin_infix();
        self.advance(width);
        let kind = match infix {
            Infix::Prime => {
                if left.span == left_extent && matches!(left.kind, ExprKind::Apply(..)) {
                    self.demand_parentheses(left.span);
                }
                ExprKind::Unary(Unary::Prime, left.into())
            }
            Infix::Apply => ExprKind::Apply(left.into(), self.until(Kind::CloseBracket, "`]`", Self::expression)?),
            Infix::List(list, separator) => {
                let mut items =
                    self.separated(separator, |parser| parser.last_operand(list.level() + 1, list.ending()))?;
                items.insert(0, left);
                ExprKind::List(list, items)
            }
            Infix::Binary(Binary::Union) => {
                let mut operands = self.separated(Kind::Plus, |parser| {
                    let start = parser.here();
                    let operand = parser.last_operand(Binary::Union.operand_levels().1, Binary::Union.ending())?;
                    Ok((operand, parser.since(start)))
                })?;
                operands.insert(0, (left, left_extent));
                return limit_height(unite(operands).0);
            }
            Infix::Binary(Binary::Compare { .. }) if self.multiplicity(0).is_some() && !self.at_binder() => {
                let help = format!("put it in parentheses, as in `x in ({} A)`", self.spelling(0));
                return Err(self.unexpected("a set or a relation").with_help(help));
            }
            Infix::Binary(operator) => {
                let right = self.last_operand(operator.operand_levels().1, operator.ending())?;
                if operator == Binary::Implies && self.eat(Kind::Else) {
                    ExprKind::IfElse([left, right, self.expression_at(IMPLIES)?].into())
                } else {
                    ExprKind::Binary(operator, left.into(), right.into())
                }
            }
        };
        self.node(kind, start)
    }

    fn multiplicity(&self, ahead: usize) -> Option<Multiplicity> {
        match self.peek(ahead) {
            Kind::Set => Some(Multiplicity::Set),
            Kind::Quantifier(quantifier) => quantifier.multiplicity(),
            _ => None,
        }
    }

    fn comparison(&self, ahead: usize) -> Option<Comparison> {
        Some(match self.peek(ahead) {
            Kind::In => Comparison::In,
            Kind::Equal => Comparison::Equal,
            Kind::Less => Comparison::Less,
            Kind::LessOrEqual => Comparison::LessOrEqual,
            Kind::Greater => Comparison::Greater,
            Kind::GreaterOrEqual => Comparison::GreaterOrEqual,
            _ => return None,
        })
    }

    /// The word after `fun/` or `pred/`.
    fn after_slash(&self) -> &str {
        if self.peek(1) == Kind::Slash { self.spelling(2) } else { "" }
    }

    pub(super) fn at_infix(&self) -> bool {
        self.infix().is_some()
    }

    /// The operator that continues an expression here, and how many tokens spell it.
    fn infix(&self) -> Option<(Infix, usize)> {
        let negated = self.peek(0) == Kind::Not;
        if let Some(comparison) = self.comparison(usize::from(negated)) {
            return Some((Infix::Binary(Binary::Compare { comparison, negated }), 1 + usize::from(negated)));
        }
        let before = self.multiplicity(0);
        let arrow = usize::from(before.is_some());
        if self.peek(arrow) == Kind::Arrow {
            let after = self.multiplicity(arrow + 1);
            let product = Binary::Product(before.unwrap_or_default(), after.unwrap_or_default());
            return Some((Infix::Binary(product), arrow + 1 + usize::from(after.is_some())));
        }
        let binary = match self.peek(0) {
            Kind::Semicolon => return Some((Infix::List(List::Then, Kind::Semicolon), 1)),
            Kind::Or => return Some((Infix::List(List::Or, Kind::Or), 1)),
            Kind::And => return Some((Infix::List(List::And, Kind::And), 1)),
            Kind::OpenBracket => return Some((Infix::Apply, 1)),
            Kind::Prime => return Some((Infix::Prime, 1)),
            Kind::Fun => {
                let operator = match self.after_slash() {
                    "add" => Arithmetic::Add,
                    "sub" => Arithmetic::Subtract,
                    "mul" => Arithmetic::Multiply,
                    "div" => Arithmetic::Divide,
                    "rem" => Arithmetic::Remainder,
                    _ => return None,
                };
                return Some((Infix::Binary(Binary::Arithmetic(operator)), 3));
            }
            Kind::Iff => Binary::Iff,
            Kind::Implies => Binary::Implies,
            Kind::TemporalBinary(operator) => Binary::Temporal(operator),
            Kind::ShiftLeft => Binary::Arithmetic(Arithmetic::ShiftLeft),
            Kind::ShiftRightSigned => Binary::Arithmetic(Arithmetic::ShiftRightSigned),
            Kind::ShiftRightUnsigned => Binary::Arithmetic(Arithmetic::ShiftRightUnsigned),
            Kind::Plus => Binary::Union,
            Kind::Minus => Binary::Difference,
            Kind::PlusPlus => Binary::Override,
            Kind::Ampersand => Binary::Intersection,
            Kind::Domain => Binary::DomainRestriction,
            Kind::Range => Binary::RangeRestriction,
            Kind::Dot => Binary::Join,
            _ => return None,
        };
        Some((Infix::Binary(binary), 1))
    }

    /// Whether `[private] [disj] name {, name} :` starts `ahead` tokens on.
    fn declaration_at(&self, mut ahead: usize) -> bool {
        ahead += usize::from(self.peek(ahead) == Kind::Private);
        ahead += usize::from(self.peek(ahead) == Kind::Disj);
        while self.peek(ahead) == Kind::Name && self.peek(ahead + 1) == Kind::Comma {
            ahead += 2;
        }
        self.peek(ahead) == Kind::Name && self.peek(ahead + 1) == Kind::Colon
    }

    /// In `f: one A, g: B` the `one` is a multiplicity, though a declaration seems to follow it.
    fn at_binder(&self) -> bool {
        !self.previous().is_some_and(|token| matches!(token.kind, Kind::Colon | Kind::Disj)) && self.declaration_at(1)
    }

    fn prefixed(&mut self, operator: Unary) -> Parsed<ExprKind> {
        if operator == Unary::SeqOf && self.module.first_seq.is_none() {
            self.module.first_seq = Some(self.here());
        }
        self.advance(1);
        Ok(ExprKind::Unary(operator, self.last_operand(operator.operand_level(), operator.ending())?.into()))
    }

    fn leaf(&mut self, kind: ExprKind, tokens: usize) -> ExprKind {
        self.advance(tokens);
        kind
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let start = self.here();
        let after_dot = self.previous().is_some_and(|token| token.kind == Kind::Dot);
        let kind = match (self.peek(0), self.peek(1)) {
            _ if self.at_qualified_name() => ExprKind::Name(self.qualified_name()?.text),
            (Kind::BuiltinSig | Kind::This, _) => ExprKind::Name(self.take_name().text),
            (Kind::OpenParen, _) => {
                self.advance(1);
                let inner = self.expression()?;
                self.expect(Kind::CloseParen, "`)`")?;
                return Ok(inner);
            }
            (Kind::OpenBrace, _) if self.declaration_at(1) => self.comprehension()?,
            (Kind::OpenBrace, _) => return self.block(),
            (Kind::Number(value), _) => self.leaf(ExprKind::Number(value), 1),
            (Kind::Minus, Kind::Number(value)) => self.leaf(ExprKind::Number(-value), 2),
            (Kind::Text, _) => ExprKind::String(self.take_name().text),
            (Kind::At, _) => {
                self.advance(1);
                ExprKind::GlobalName(self.qualified_name()?.text)
            }
            (Kind::Iden, _) => self.leaf(ExprKind::Builtin(Builtin::Iden), 1),
            (Kind::Disj, _) => self.leaf(ExprKind::Builtin(Builtin::Disjoint), 1),
            (Kind::Fun | Kind::Pred, Kind::Slash) => {
                let builtin = match (self.peek(0), self.after_slash()) {
                    (Kind::Fun, "min") => Builtin::IntMin,
                    (Kind::Fun, "max") => Builtin::IntMax,
                    (Kind::Fun, "next") => Builtin::IntNext,
                    (Kind::Pred, "totalOrder") => Builtin::TotalOrder,
                    _ => return Err(self.unexpected("an expression")),
                };
                self.leaf(ExprKind::Builtin(builtin), 3)
            }
            (Kind::Quantifier(quantifier), _) if quantifier == Quantifier::All || self.at_binder() => {
                self.binder(Binder::Quantifier(quantifier))?
            }
            (Kind::Quantifier(quantifier), _) => {
                self.advance(1);
                ExprKind::Counted(quantifier, self.last_operand(COMPARISON + 1, Ending::OPERATOR)?.into())
            }
            (Kind::Sum, _) if self.at_binder() => self.binder(Binder::Sum)?,
            (Kind::Sum | Kind::Int, next) if after_dot || next == Kind::OpenBracket => {
                self.leaf(ExprKind::Builtin(Builtin::Sum), 1)
            }
            (Kind::Sum | Kind::Int, _) => self.prefixed(Unary::Sum)?,
            (Kind::Not, _) => self.prefixed(Unary::Not)?,
            (Kind::TemporalUnary(operator), _) => self.prefixed(Unary::Temporal(operator))?,
            (Kind::Set, _) => self.prefixed(Unary::SetOf)?,
            (Kind::Seq, _) => self.prefixed(Unary::SeqOf)?,
            (Kind::Hash, _) => self.prefixed(Unary::Cardinality)?,
            (Kind::Tilde, _) => self.prefixed(Unary::Transpose)?,
            (Kind::Caret, _) => self.prefixed(Unary::Closure)?,
            (Kind::Star, _) => self.prefixed(Unary::ReflexiveClosure)?,
            (Kind::Let, _) => return self.let_binding(),
            (Kind::Mark, _) => self.mark()?,
            _ => return Err(self.unexpected("an expression")),
        };
        self.node(kind, start)
    }

    pub(super) fn block(&mut self) -> Parsed<Expr> {
        let start = self.here();
        self.expect(Kind::OpenBrace, "`{`")?;
        let mut items = Vec::new();
        while !self.eat(Kind::CloseBrace) {
            let starts_paragraph = match self.peek(0) {
                Kind::Fun | Kind::Pred => self.peek(1) != Kind::Slash,
                kind => matches!(kind, Kind::End | Kind::Sig | Kind::Fact | Kind::Assert | Kind::Run | Kind::Check),
            };
            if starts_paragraph {
                return Err(self.unexpected("`}`").with_help("a `{` above is never closed"));
            }
            items.push(self.expression()?);
        }
        self.node(ExprKind::List(List::Block, items), start)
    }

    fn body(&mut self) -> Parsed<Expr> {
        match self.peek(0) {
            Kind::Bar => {
                self.advance(1);
                self.expression_at(BINDER)
            }
            Kind::OpenBrace => self.block(),
            _ => Err(self.unexpected("`|` or `{`")),
        }
    }

    fn binder(&mut self, binder: Binder) -> Parsed<ExprKind> {
        let keyword = self.here();
        self.advance(1);
        let decls = self.separated(Kind::Comma, Self::decl)?;
        let body = self.body()?;
        self.end_binder(self.since(keyword));
        Ok(ExprKind::Bind(binder, decls, body.into()))
    }

    fn comprehension(&mut self) -> Parsed<ExprKind> {
        self.advance(1);
        let decls = self.separated(Kind::Comma, Self::decl)?;
        let body = match self.peek(0) {
            Kind::CloseBrace => Expr::new(ExprKind::List(List::Block, Vec::new()), self.here()),
            _ => self.body()?,
        };
        self.expect(Kind::CloseBrace, "`}`")?;
        Ok(ExprKind::Bind(Binder::Comprehension, decls, body.into()))
    }

    fn let_binding(&mut self) -> Parsed<Expr> {
        let keyword = self.here();
        self.advance(1);
        let bindings = self.separated(Kind::Comma, |parser| {
            let name = parser.declared_name()?;
            parser.expect(Kind::Equal, "`=`")?;
            Ok((name, parser.expression()?))
        })?;
        let mut body = self.body()?;
        self.end_binder(self.since(keyword));
        for (index, (name, value)) in bindings.into_iter().enumerate().rev() {
            let start = if index == 0 { keyword } else { name.span };
            body = self.node(ExprKind::Let(name, value.into(), body.into()), start)?;
        }
        Ok(body)
    }

    fn mark(&mut self) -> Parsed<ExprKind> {
        let start = self.here();
        self.advance(1);
        self.expect(Kind::OpenParen, "`(` after `#m#`, as in `{#m#() expression}`")?;
        let variables = self.until(Kind::CloseParen, "`)`", |parser| match parser.peek(0) {
            Kind::This => Ok(parser.take_name()),
            _ => parser.declared_name(),
        })?;
        let header = self.since(start);
        let body_start = self.here();
        let body = self.expression_at(BINDER)?;
        Ok(ExprKind::Mark(Mark { header, extent: self.since(body_start), variables, body }.into()))
    }

    pub(super) fn decl(&mut self) -> Parsed<Decl> {
        let mutable = self.eat(Kind::Var);
        let private = self.eat(Kind::Private);
        let disjoint = self.eat(Kind::Disj);
        let names = self.separated(Kind::Comma, Self::declared_name)?;
        let defined = self.eat(Kind::Equal);
        if !defined && self.peek(0) == Kind::Prime {
            let help = "in Alloy 6, `'` means the next state and is no part of a name; write `\"` in its place";
            return Err(self.unexpected("`:`").with_help(help));
        }
        if !defined {
            self.expect(Kind::Colon, "`:`")?;
        }
        let disjoint_images = self.eat(Kind::Disj);
        Ok(Decl { names, bound: self.expression()?, mutable, private, disjoint, disjoint_images, defined })
    }
}
