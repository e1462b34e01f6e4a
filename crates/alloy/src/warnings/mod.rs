//! What is legal in a model and probably not what its author meant. Nothing here solves anything.

mod declarations;
mod expressions;
mod layout;

use smallscope_core::{Span, order_by};

use crate::model::{Command, ExprId, Model, Op};

const DEFAULT_BIT_WIDTH: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub kind: Kind,
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    EmptyExpression,
    ConstantComparison,
    RedundantOperand,
    UnusedVariable,
    ImplicitConjunction,
    StaticAndVariable,
    WrongType,
    PrimedConstant,
    LiteralOverflow,
    VacuousCheck,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::EmptyExpression => "empty-expression",
            Self::ConstantComparison => "constant-comparison",
            Self::RedundantOperand => "redundant-operand",
            Self::UnusedVariable => "unused-variable",
            Self::ImplicitConjunction => "implicit-conjunction",
            Self::StaticAndVariable => "static-and-variable",
            Self::WrongType => "wrong-type",
            Self::PrimedConstant => "primed-constant",
            Self::LiteralOverflow => "literal-overflow",
            Self::VacuousCheck => "vacuous-check",
        }
    }
}

/// Those that hold whatever the command, in the order of the text. The library gets none.
pub fn of_model(model: &Model) -> Vec<Warning> {
    let mut warnings = expressions::warnings(model);
    declarations::add_warnings(model, &mut warnings);
    layout::add_warnings(model, &mut warnings);
    in_order(model, warnings)
}

/// The literals that a command reaches and its integers cannot hold.
pub fn of_command(model: &Model, command: &Command) -> Vec<Warning> {
    overflowing(model, bit_width(command), model.reachable_from(command))
}

/// Those of the model and of all its commands. A pass over the model for each command would hold up an editor.
pub fn of_everything(model: &Model) -> Vec<Warning> {
    let mut warnings = of_model(model);
    let mut commands: Vec<&Command> = model.commands.iter().collect();
    order_by(&mut commands, |command| bit_width(command));
    for alike in commands.chunk_by(|a, b| bit_width(a) == bit_width(b)) {
        let mut reached = model.reachable_from(alike[0]);
        reached.extend(model.reachable(alike.iter().map(|command| command.goal)));
        warnings.extend(overflowing(model, bit_width(alike[0]), reached));
    }
    in_order(model, warnings)
}

fn bit_width(command: &Command) -> u32 {
    command.scope.bit_width.unwrap_or(DEFAULT_BIT_WIDTH)
}

fn overflowing(model: &Model, width: u32, reached: Vec<ExprId>) -> Vec<Warning> {
    let Some(half) = width.checked_sub(1).map(|bits| 1i64 << bits) else { return Vec::new() };
    let mut warnings = Vec::new();
    for id in reached {
        let Op::Number(value) = model[id].op else { continue };
        let wrapped = (i64::from(value) + half).rem_euclid(2 * half) - half;
        if wrapped != i64::from(value) {
            let needed = i32::BITS + 1 - if value < 0 { value.leading_ones() } else { value.leading_zeros() };
            let message =
                format!("{value} does not fit in {width} bits, and wraps around to {wrapped}; it needs `{needed} Int`");
            warnings.push(Warning { kind: Kind::LiteralOverflow, span: model[id].span, message });
        }
    }
    in_order(model, warnings)
}

fn in_order(model: &Model, mut warnings: Vec<Warning>) -> Vec<Warning> {
    warnings.retain(|warning| model.module_in(warning.span.file).is_some());
    order_by(&mut warnings, |warning| (warning.span.file, warning.span.start, warning.kind));
    warnings.dedup_by_key(|warning| (warning.span.file, warning.span.start, warning.kind));
    warnings
}

/// A stretch of the model in backticks, on one line and not too long for a message.
pub fn quoted(model: &Model, span: Span) -> String {
    const MOST_CHARACTERS: usize = 60;
    let words: Vec<&str> = model.sources.text(span).split_whitespace().take(MOST_CHARACTERS).collect();
    let text = words.join(" ");
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("`{} ...`", text[..end].trim_end()),
        None => format!("`{text}`"),
    }
}
