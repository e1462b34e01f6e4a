//! Trees to text, with just the parentheses that make the Alloy Analyzer read the same tree.

use std::fmt::{self, Display, Formatter};

use crate::ast::*;
use crate::precedence::{BINDER, COMPARISON, Ending, IMPLIES, JOIN, LOOSEST, PRIMARY, PRIME};

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        print(out, self, Place::FREE)
    }
}

/// What surrounds an expression.
#[derive(Clone, Copy)]
struct Place {
    /// The loosest level that needs no parentheses.
    level: u8,
    ending: Ending,
    /// An `else` follows, which a plain implication would claim.
    before_else: bool,
}

impl Place {
    const FREE: Self = Self { level: LOOSEST, ending: Ending::ANY, before_else: false };
    const BODY: Self = Self { level: BINDER, ..Self::FREE };

    /// An operator follows, which a binder's body would swallow.
    fn followed(level: u8) -> Self {
        Self { level, ending: Ending::CLOSED, before_else: false }
    }

    /// The place of the last operand of the expression that stands here.
    fn last(self, level: u8, allowed: Ending) -> Self {
        Self { level, ending: if self.ending.may_end_in_binder { allowed } else { Ending::CLOSED }, ..self }
    }
}

struct Placed<'a>(&'a Expr, Place);

impl Display for Placed<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        print(out, self.0, self.1)
    }
}

fn needs_parentheses(expr: &Expr, place: Place) -> bool {
    let level = match &expr.kind {
        ExprKind::Bind(Binder::Comprehension, ..) => PRIMARY,
        ExprKind::Bind(..) | ExprKind::Let(..) => return !place.ending.may_be_binder || place.level >= COMPARISON,
        ExprKind::Binary(Binary::Implies, ..) if place.before_else => return true,
        ExprKind::Verbatim(_, inner) => {
            let is_binder = matches!(inner.kind, ExprKind::Bind(..) | ExprKind::Let(..));
            let must_be_closed = !is_binder && !place.ending.may_end_in_binder;
            return needs_parentheses(inner, place) || (must_be_closed && may_swallow(inner, place.before_else));
        }
        ExprKind::Unary(operator, _) => operator.level(),
        ExprKind::Counted(..) => COMPARISON,
        ExprKind::Binary(operator, ..) => operator.level(),
        ExprKind::List(list, _) => list.level(),
        ExprKind::IfElse(_) => IMPLIES,
        ExprKind::Apply(..) => JOIN,
        _ => PRIMARY,
    };
    level < place.level
}

/// Whether text that is printed as it stands may end in something that takes what follows.
fn may_swallow(expr: &Expr, before_else: bool) -> bool {
    let mut last = None;
    expr.for_each_child(|child| last = Some(child));
    match &expr.kind {
        ExprKind::Bind(Binder::Comprehension, ..) => false,
        ExprKind::Bind(..) | ExprKind::Let(..) | ExprKind::Mark(_) => true,
        ExprKind::Binary(Binary::Implies, ..) if before_else => true,
        _ => last.is_some_and(|last| last.span.end == expr.span.end && may_swallow(last, before_else)),
    }
}

fn print(out: &mut Formatter<'_>, expr: &Expr, place: Place) -> fmt::Result {
    if needs_parentheses(expr, place) {
        return write!(out, "({expr})");
    }
    match &expr.kind {
        ExprKind::Number(value) => write!(out, "{value}"),
        ExprKind::String(text) | ExprKind::Name(text) | ExprKind::Verbatim(text, _) => out.write_str(text),
        ExprKind::GlobalName(name) => write!(out, "@{name}"),
        ExprKind::Builtin(builtin) => write!(out, "{builtin}"),
        ExprKind::Unary(Unary::Prime, operand) => {
            print(out, operand, Place::followed(PRIME))?;
            out.write_str("'")
        }
        ExprKind::Unary(operator, operand) => {
            write!(out, "{operator}")?;
            print(out, operand, place.last(operator.operand_level(), operator.ending()))
        }
        ExprKind::Counted(quantifier, operand) => {
            write!(out, "{quantifier} ")?;
            print(out, operand, place.last(COMPARISON + 1, Ending::OPERATOR))
        }
        ExprKind::Binary(Binary::Difference, left, right) => {
            let (left_level, right_level) = Binary::Difference.operand_levels();
            let left = Placed(left, Place::followed(left_level)).to_string();
            let right = Placed(right, place.last(right_level, Ending::BINDER)).to_string();
            // After a prime, the Analyzer takes the minus sign for part of a number.
            let is_signed = left.ends_with('\'') && right.starts_with(|first: char| first.is_ascii_digit());
            if is_signed { write!(out, "{left} - ({right})") } else { write!(out, "{left} - {right}") }
        }
        ExprKind::Binary(operator, left, right) => {
            let (left_level, right_level) = operator.operand_levels();
            print(out, left, Place::followed(left_level))?;
            if *operator == Binary::Join { out.write_str(".") } else { write!(out, " {operator} ") }?;
            print(out, right, place.last(right_level, operator.ending()))
        }
        ExprKind::List(List::Block, items) => {
            out.write_str("{ ")?;
            for (index, item) in items.iter().enumerate() {
                // A minus sign would continue the item before.
                let text = item.to_string();
                if index > 0 && text.starts_with('-') { write!(out, "({text}) ") } else { write!(out, "{text} ") }?;
            }
            out.write_str("}")
        }
        ExprKind::List(list, items) => items.iter().enumerate().try_for_each(|(index, item)| {
            let level = list.level() + 1;
            if index + 1 == items.len() {
                return print(out, item, place.last(level, list.ending()));
            }
            print(out, item, Place::followed(level))?;
            out.write_str(match list {
                List::Or => " or ",
                List::Then => "; ",
                _ => " and ",
            })
        }),
        ExprKind::IfElse(parts) => {
            print(out, &parts[0], Place::followed(IMPLIES + 1))?;
            out.write_str(" implies ")?;
            print(out, &parts[1], Place { before_else: true, ..Place::followed(IMPLIES) })?;
            out.write_str(" else ")?;
            print(out, &parts[2], place.last(IMPLIES, Ending::ANY))
        }
        ExprKind::Apply(target, arguments) => {
            print(out, target, Place::followed(JOIN))?;
            write!(out, "[{}]", commas(arguments))
        }
        ExprKind::Bind(binder, decls, body) => {
            match binder {
                Binder::Quantifier(quantifier) => write!(out, "{quantifier} {} | ", commas(decls)),
                Binder::Sum => write!(out, "sum {} | ", commas(decls)),
                Binder::Comprehension => write!(out, "{{ {} | ", commas(decls)),
            }?;
            print(out, body, Place::BODY)?;
            out.write_str(if *binder == Binder::Comprehension { " }" } else { "" })
        }
        ExprKind::Let(name, value, body) => {
            write!(out, "let {name} = ")?;
            print(out, value, Place::followed(BINDER))?;
            out.write_str(" | ")?;
            print(out, body, Place::BODY)
        }
        ExprKind::Mark(mark) => {
            write!(out, "{{#m#({}) ", commas(&mark.variables))?;
            print(out, &mark.body, Place::BODY)?;
            out.write_str("}")
        }
    }
}

fn commas(items: &[impl Display]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

impl Display for Name {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Display for Decl {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}: ", if self.disjoint { "disj " } else { "" }, commas(&self.names))?;
        print(out, &self.bound, Place::followed(COMPARISON))
    }
}

impl Display for Builtin {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Iden => "iden",
            Self::IntMin => "fun/min",
            Self::IntMax => "fun/max",
            Self::IntNext => "fun/next",
            Self::Disjoint => "disj",
            Self::TotalOrder => "pred/totalOrder",
            Self::Sum => "sum",
        })
    }
}

impl Display for Quantifier {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::All => "all",
            Self::No => "no",
            Self::Some => "some",
            Self::Lone => "lone",
            Self::One => "one",
        })
    }
}

/// A word is followed by the space that it needs.
impl Display for Unary {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Not => "not ",
            Self::Transpose => "~",
            Self::Closure => "^",
            Self::ReflexiveClosure => "*",
            Self::Cardinality => "#",
            Self::Sum => "sum ",
            Self::SetOf => "set ",
            Self::SeqOf => "seq ",
            Self::Prime => "'",
            Self::Temporal(TemporalUnary::Always) => "always ",
            Self::Temporal(TemporalUnary::Eventually) => "eventually ",
            Self::Temporal(TemporalUnary::After) => "after ",
            Self::Temporal(TemporalUnary::Before) => "before ",
            Self::Temporal(TemporalUnary::Once) => "once ",
            Self::Temporal(TemporalUnary::Historically) => "historically ",
        })
    }
}

impl Display for Binary {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(match *self {
            Self::Product(before, after) => {
                before.test().map_or(Ok(()), |word| write!(out, "{word} "))?;
                out.write_str("->")?;
                return after.test().map_or(Ok(()), |word| write!(out, " {word}"));
            }
            Self::Compare { comparison: Comparison::In, negated: true } => "not in",
            Self::Compare { comparison, negated: true } => {
                return write!(out, "!{}", Self::Compare { comparison, negated: false });
            }
            Self::Compare { comparison, negated: false } => match comparison {
                Comparison::In => "in",
                Comparison::Equal => "=",
                Comparison::Less => "<",
                Comparison::LessOrEqual => "=<",
                Comparison::Greater => ">",
                Comparison::GreaterOrEqual => ">=",
            },
            Self::Iff => "iff",
            Self::Implies => "implies",
            Self::Temporal(TemporalBinary::Until) => "until",
            Self::Temporal(TemporalBinary::Releases) => "releases",
            Self::Temporal(TemporalBinary::Since) => "since",
            Self::Temporal(TemporalBinary::Triggered) => "triggered",
            Self::Arithmetic(Arithmetic::Add) => "fun/add",
            Self::Arithmetic(Arithmetic::Subtract) => "fun/sub",
            Self::Arithmetic(Arithmetic::Multiply) => "fun/mul",
            Self::Arithmetic(Arithmetic::Divide) => "fun/div",
            Self::Arithmetic(Arithmetic::Remainder) => "fun/rem",
            Self::Arithmetic(Arithmetic::ShiftLeft) => "<<",
            Self::Arithmetic(Arithmetic::ShiftRightSigned) => ">>",
            Self::Arithmetic(Arithmetic::ShiftRightUnsigned) => ">>>",
            Self::Union => "+",
            Self::Difference => "-",
            Self::Override => "++",
            Self::Intersection => "&",
            Self::DomainRestriction => "<:",
            Self::RangeRestriction => ":>",
            Self::Join => ".",
        })
    }
}
