//! Tells a repair from a candidate that passes because a number overflows.
//!
//! Where integers wrap, `#iden = 2` can count a signature by accident. Where overflow is prevented, it leaves no
//! instance to be a counterexample. With room for every number, it is plainly false.

use rustc_hash::FxHashMap;
use smallscope_alloy::model::{ExprId, MarkId, Op, SigId, Type};
use smallscope_alloy::{Halt, Model, Options};
use smallscope_alloy_syntax::ast::{Binary, Unary};

use crate::Kind;
use crate::problem::Problem;

/// Beside the usual 4, enough to count to 8,191, or to multiply four integers.
const SPARE_BITS: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Arithmetic {
    Roomy,
    Prevented,
}

/// Holds candidates to the treatments of overflow other than the chosen one. Wrapping is not among them, since to
/// prevent overflow is to say that wrapped results do not count.
#[derive(Default)]
pub(crate) struct OverflowGuard {
    /// Whether the given model already passes a command only thanks to overflow, which is then no repair's doing.
    is_excused: FxHashMap<(usize, Arithmetic), bool>,
}

impl OverflowGuard {
    /// Whether a model that passes `commands` owes that to overflow.
    pub fn rejects(&mut self, problem: &Problem<'_>, model: &Model, commands: &[usize]) -> Result<bool, Halt> {
        let chosen = problem.analysis_options();
        let roomy = (Arithmetic::Roomy, Options { prevent_overflow: false, spare_bits: SPARE_BITS, ..chosen });
        let prevented = (Arithmetic::Prevented, Options { prevent_overflow: true, ..chosen });
        for (arithmetic, options) in [roomy].into_iter().chain((!chosen.prevent_overflow).then_some(prevented)) {
            for &command in commands.iter().filter(|&&command| model.has_numbers(&model.commands[command])) {
                let known = self.is_excused.get(&(command, arithmetic)).copied();
                if known == Some(true) || problem.passes_with(model, command, options)? {
                    continue;
                }
                let given = problem.given;
                let is_excused = known.is_none()
                    && problem.passes(given, command)?
                    && !problem.passes_with(given, command, options)?;
                self.is_excused.insert((command, arithmetic), is_excused);
                if !is_excused {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

/// Those of the `failing` commands that would pass if overflow were prevented.
pub(crate) fn failing_by_wrapping(problem: &Problem<'_>, failing: &[usize]) -> Vec<usize> {
    let given = problem.given;
    let chosen = problem.analysis_options();
    let prevented = Options { prevent_overflow: true, ..chosen };
    let may_wrap = |command: &usize| !chosen.prevent_overflow && given.has_numbers(&given.commands[*command]);
    let passes = |command: &usize| problem.passes_with(given, *command, prevented) == Ok(true);
    failing.iter().copied().filter(may_wrap).filter(passes).collect()
}

/// Whether the candidate at a mark brings in a count that overflows in every instance.
pub(crate) fn adds_hopeless_count(given: &Model, model: &Model, mark: MarkId) -> bool {
    let is_hopeless =
        |id: ExprId| model[id].op == Op::Unary(Unary::Cardinality) && holds_every_integer(model, model[id].operands[0]);
    count(model, model[mark].body, &is_hopeless) > count(model, given[mark].body, &is_hopeless)
}

/// Whether a candidate has numbers, and does more than correct the user's own arithmetic. Such a one must overflow in
/// no new instance, or it could wrap round just where a check does, and so hide that instance from the check.
pub(crate) fn has_arithmetic_of_its_own(given: &Model, model: &Model, mark: MarkId, kind: Kind) -> bool {
    let is_number = |id: ExprId| model[id].ty == Type::int();
    let computes = |id: ExprId| model[id].op.is_arithmetic() || (is_number(id) && matches!(model[id].op, Op::Call(_)));
    let [old, new] = [given[mark].body, model[mark].body].map(|body| count(model, body, &computes));
    let is_correction = kind == Kind::Edit && (1..=old).contains(&new);
    !is_correction && count(model, model[mark].body, &is_number) > 0
}

fn count(model: &Model, id: ExprId, is_counted: &dyn Fn(ExprId) -> bool) -> usize {
    let inner = model[id].operands.iter().map(|&operand| count(model, operand, is_counted));
    usize::from(is_counted(id)) + inner.sum::<usize>()
}

/// There are more integers than the greatest of them.
fn holds_every_integer(model: &Model, id: ExprId) -> bool {
    let mut operands = model[id].operands.iter().map(|&operand| holds_every_integer(model, operand));
    match model[id].op {
        Op::Iden | Op::Sig(SigId::UNIV | SigId::INT) | Op::Unary(Unary::ReflexiveClosure) => true,
        Op::Unary(Unary::Transpose | Unary::Closure) | Op::Binary(Binary::Union) => operands.any(|holds| holds),
        Op::Binary(Binary::Intersection | Binary::Join | Binary::Product(..)) => operands.all(|holds| holds),
        _ => false,
    }
}
