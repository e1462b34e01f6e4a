//! `for` in its three-clause and range forms.

use smallscope_core::Span;

use super::Compiler;
use super::assignment::is_blank;
use super::builder::{Exit, Label};
use super::constant::Constant;
use super::function::Variable;
use super::names::Binding;
use super::operand::{Operand, Place};
use crate::fault::{Fault, Result};
use crate::program::{Builtin, Callee, Op, Operator, Register, Registers, Scalar, Type, TypeId};
use crate::syntax::ast::{Assignment, Block, Expr, ExprKind, Loop};

const FIRST_VERSION_WITH_FRESH_VARIABLES: u32 = 22;

/// The top of a range loop has been compiled up to where these are ready.
struct Round {
    start: Label,
    values: Vec<Operand>,
}

impl<'a> Compiler<'a> {
    fn shares_loop_variables(&self) -> bool {
        self.options.shared_loop_variables && self.origin().is_users()
            || self.files[&self.scope.file].parsed.version < FIRST_VERSION_WITH_FRESH_VARIABLES
    }

    /// Remembers the greatest constant that bounds a loop, which is the one to shrink if a search is too large.
    fn note_bound(&mut self, bound: &Operand, span: Span) {
        if let (&Place::Constant(Constant::Int(value @ 3..)), Some(function)) =
            (&bound.place, self.outermost_function())
            && self.origin().is_users()
        {
            let greatest = self.bounds.entry(function).or_insert((0, span));
            *greatest = std::cmp::max_by_key((value as i64, span), *greatest, |bound| bound.0);
        }
    }

    fn note_bound_in(&mut self, condition: &'a Expr<'a>) -> Result<()> {
        if let ExprKind::Chain(_, rest) = &*condition.kind
            && let [("<" | "<=", bound)] = &rest[..]
        {
            let mark = self.builder.mark();
            let operand = self.operand(bound)?;
            self.builder.rewind(mark);
            self.note_bound(&operand, bound.span);
        }
        Ok(())
    }

    pub(super) fn three_clause_loop(&mut self, parts: &'a Loop<'a>, name: Option<&'a str>) -> Result<()> {
        self.statements(&parts.init)?;
        let declared = self.builder.names[self.builder.block_start..].iter().filter(|_| !self.shares_loop_variables());
        let renewed: Vec<Variable> = declared
            .filter_map(|(_, binding)| if let Binding::Local(variable) = binding { Some(*variable) } else { None })
            .collect();
        let start = self.here();
        let next_round = self.label();
        let end = self.label();
        if let Some(condition) = &parts.condition {
            self.note_bound_in(condition)?;
            self.require(condition, end)?;
        }
        self.body_with_exit(Exit { name, end, next_round: Some(next_round), next_clause: None }, &parts.body)?;
        self.place(next_round);
        for variable in renewed.iter().filter(|variable| variable.is_in_memory) {
            let value = self.load(&variable.operand())?;
            let fresh = self.spill(value)?;
            self.copy(variable.register, Registers::one(fresh));
        }
        self.facts.renewed = renewed.iter().map(|variable| variable.declaration).collect();
        self.builder.is_counting = parts.condition.is_some();
        self.statements(&parts.post)?;
        self.builder.is_counting = false;
        self.facts.renewed.clear();
        self.emit(Op::Jump(start));
        self.place(end);
        Ok(())
    }

    pub(super) fn range_loop(
        &mut self,
        clause: &'a Assignment<'a>,
        body: &'a Block<'a>,
        name: Option<&'a str>,
    ) -> Result<()> {
        let expr = &clause.values[0];
        let end = self.label();
        let span = Span { end: expr.span.end, ..self.builder.span };
        self.builder.span = span;
        let subject = self.operand(expr)?;
        let subject = self.typed(subject, expr.span)?;
        let wants_value = clause.targets.get(1).is_some_and(|target| !is_blank(target));
        self.note_bound(&subject, expr.span);
        let referent = if let Type::Pointer(target) = self.types[subject.ty] { target } else { subject.ty };
        let skips_elements = !wants_value && matches!(self.types[referent], Type::Array(..));
        let subject = match self.types[referent] {
            Type::Array(length, _) if skips_elements => self.array_length(&subject, expr, length)?,
            _ => self.snapshot(subject)?,
        };
        if let Type::Function(_) = self.types[subject.ty] {
            return self.function_loop(&subject, clause, body, name);
        }
        let subject = self.array_as_slice(subject, expr.span)?;
        let declare = self.label();
        let top = self.label();
        let shares = clause.defines && self.shares_loop_variables();
        if shares {
            self.emit(Op::Jump(declare));
        }
        self.place(top);
        let Round { start, mut values } = self.round(&subject, wants_value, end, span)?;
        if !wants_value && values.len() == 2 || skips_elements {
            values.truncate(1);
            values.push(Operand::temporary(TypeId::INT, self.integer(0)));
        }
        if shares {
            self.assign_shared(clause, values, declare, top)?;
        } else {
            self.assign_values(clause, values)?;
        }
        self.body_with_exit(Exit { name, end, next_round: Some(start), next_clause: None }, body)?;
        self.emit(Op::Jump(start));
        self.place(end);
        Ok(())
    }

    /// Declares the variables once, out of line since their types are known only now, and assigns them each round.
    fn assign_shared(
        &mut self,
        clause: &'a Assignment<'a>,
        values: Vec<Operand>,
        declare: Label,
        top: Label,
    ) -> Result<()> {
        let assign = self.label();
        self.emit(Op::Jump(assign));
        self.place(declare);
        let zeros = values.iter().map(|value| Ok(Operand::temporary(value.ty, self.zero(value.ty)?.start)));
        let zeros = zeros.collect::<Result<_>>()?;
        self.assign_values(clause, zeros)?;
        self.emit(Op::Jump(top));
        self.place(assign);
        // Now that the names are in this block, `:=` assigns to them.
        self.assign_values(clause, values)
    }

    fn round(&mut self, subject: &Operand, wants_value: bool, end: Label, span: Span) -> Result<Round> {
        let ty = subject.ty;
        let whole = self.load(subject)?;
        match self.types[ty] {
            Type::Basic(_, scalar) if scalar.is_integer() => {
                let (start, index, _) = self.count_up(whole.start, scalar, end);
                Ok(Round { start, values: vec![Operand::temporary(ty, index)] })
            }
            Type::Slice(element) => {
                let (start, index, _) = self.count_up(whole.start + 1, Scalar::INT, end);
                let position = Operand::temporary(TypeId::INT, index);
                let value = if wants_value { self.element(whole.start, index, element) } else { position.clone() };
                Ok(Round { start, values: vec![position, self.snapshot(value)?] })
            }
            Type::Basic(_, Scalar::String) => {
                let length = self.invoke(Callee::Builtin(Builtin::StringLength, ty), &[whole], 1)?.start;
                let (start, index, counter) = self.count_up(length, Scalar::INT, end);
                let decoded =
                    self.invoke(Callee::Builtin(Builtin::DecodeRune, ty), &[whole, Registers::one(index)], 2)?;
                self.copy(counter, decoded.part(1, 1));
                let values =
                    vec![Operand::temporary(TypeId::INT, index), Operand::temporary(TypeId::RUNE, decoded.start)];
                Ok(Round { start, values })
            }
            Type::Channel(_, element) => {
                let start = self.here();
                let (case, [value, is_open]) = self.receive_case(subject, span)?;
                self.communicate(case, span);
                let is_open = self.load(&is_open)?.start;
                if self.types.declared_name(element) == Some("time.Time") {
                    self.builder.idle_exits.push(self.builder.code.len() as u32);
                }
                self.jump_unless(is_open, end);
                Ok(Round { start, values: vec![value] })
            }
            Type::Map(key, value) => self.map_round(ty, whole, (key, value), end),
            _ => Err(Fault::invalid(span, format!("a `{}` cannot be ranged over", self.types.show(ty)))),
        }
    }

    /// The top of a loop from zero to `limit`: its label, this round's index, and the next round's.
    fn count_up(&mut self, limit: Register, scalar: Scalar, end: Label) -> (Label, Register, Register) {
        let counter = self.integer(0);
        let start = self.here();
        let index = self.register();
        let goes_on = self.compute(Operator::Less, scalar, counter, limit);
        self.jump_unless(goes_on, end);
        self.copy(index, Registers::one(counter));
        let one = self.integer(1);
        self.emit(Op::Binary { to: counter, operator: Operator::Add, scalar, left: counter, right: one });
        (start, index, counter)
    }

    /// Takes the keys out of a copy in any order, and skips those that the map has lost meanwhile.
    fn map_round(&mut self, ty: TypeId, map: Registers, (key, value): (TypeId, TypeId), end: Label) -> Result<Round> {
        let unvisited = self.invoke(Callee::Builtin(Builtin::MapClone, ty), &[map], 1)?;
        let start = self.here();
        let left = self.invoke(Callee::Builtin(Builtin::MapLength, ty), &[unvisited], 1)?;
        self.jump_unless(left.start, end);
        let chooser = self.prelude_function("chooseEntry")?.callee;
        let index = self.invoke(chooser, &[left], 1)?;
        let taken = self.invoke(Callee::Builtin(Builtin::MapTake, ty), &[unvisited, index], self.types.words(key))?;
        let found = self.invoke(
            Callee::Builtin(Builtin::MapGet, ty),
            &[map, taken],
            self.types.words(value).saturating_add(1),
        )?;
        self.jump_unless(found.end() - 1, start);
        Ok(Round { start, values: vec![Operand::temporary(key, taken.start), Operand::temporary(value, found.start)] })
    }
}
