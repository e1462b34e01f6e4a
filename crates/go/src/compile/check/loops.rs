//! `for` in its three-clause and range forms.

use smallscope_core::Span;

use super::Checker;
use super::assignment::is_blank;
use super::jumps::Exit;
use super::statement::add;
use crate::compile::constant::Constant;
use crate::compile::tree::{
    Block, Call, Callee, Expr, ExprKind, Link, Operation, Predeclared, Range, StmtKind, Target, Values,
};
use crate::fault::{Fault, Result};
use crate::program::{Operator, Signature, Type, TypeId};
use crate::syntax::ast::{self, Assignment, Direction, Loop};

const FIRST_VERSION_WITH_FRESH_VARIABLES: u32 = 22;

impl<'a> Checker<'a> {
    fn shares_loop_variables(&self) -> bool {
        self.options.shared_loop_variables && self.origin().is_users()
            || self.files[&self.scope.file].parsed.version < FIRST_VERSION_WITH_FRESH_VARIABLES
    }

    /// Remembers the greatest constant that bounds a loop, which is the one to shrink if a search is too large.
    fn note_bound(&mut self, bound: &Expr) {
        if let Some(value @ 3..) = bound.constant().and_then(Constant::as_i64)
            && self.origin().is_users()
            && self.scope.greatest_bound.is_none_or(|greatest| value > greatest.0)
        {
            self.scope.greatest_bound = Some((value, bound.span));
        }
    }

    #[inline(never)]
    pub(super) fn three_clause_loop(
        &mut self,
        parts: &'a Loop<'a>,
        name: Option<&'a str>,
        mut span: Span,
        out: &mut Block,
    ) -> Result<()> {
        let [start, next_round, end] = [(); 3].map(|()| self.scope.label());
        self.header(parts.init.as_ref(), out)?;
        let mut renewed = Vec::new();
        if let Some(StmtKind::Assign(targets, _)) =
            out.last().map(|init| &*init.kind).filter(|_| !self.shares_loop_variables())
        {
            renewed.extend(targets.iter().filter_map(Target::declared));
        }
        add(out, StmtKind::Label(start), span);
        if let Some(written) = &parts.condition {
            span = written.span;
            let condition = self.condition(written)?;
            if let ExprKind::Chain(_, links) = &*condition.kind
                && let [Link { operation: Operation::Compare(Operator::Less | Operator::LessOrEqual), operand, .. }] =
                    &links[..]
            {
                self.note_bound(operand);
            }
            add(out, StmtKind::JumpIf { condition, is: false, target: end }, span);
        }
        let mut post = Block::new();
        if let Some(ast::StmtKind::Assign(Assignment { defines: true, targets, .. })) =
            parts.post.as_ref().map(|post| &*post.kind)
        {
            return Err(Fault::invalid(targets[0].span, "nothing can be declared at the end of a round"));
        }
        self.header(parts.post.as_ref(), &mut post)?;
        let exit = Exit { name, end, next_round: Some(next_round), next_clause: None };
        self.scoped(|checker| checker.add_body(exit, &parts.body, span, out))?;
        add(out, StmtKind::Label(next_round), span);
        add(out, StmtKind::Step { renewed, has_condition: parts.condition.is_some(), post }, span);
        add(out, StmtKind::Jump(start), parts.post.as_ref().map_or(span, |post| post.span));
        add(out, StmtKind::Label(end), span);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn range_loop(
        &mut self,
        clause: &'a Assignment<'a>,
        body: &'a ast::Block<'a>,
        name: Option<&'a str>,
        span: Span,
        out: &mut Block,
    ) -> Result<()> {
        let span = Span { end: clause.values[0].span.end, ..span };
        let [next_round, end] = [(); 2].map(|()| self.scope.label());
        let mut range = self.range_clause(clause, span, out)?;
        let is_function = self.types.signature(self.types.core(range.subject.ty)).is_some();
        let was_iterated = self.scope.function.is_iterated;
        self.scope.function.is_iterated |= is_function;
        let exit = Exit { name, end, next_round: Some(next_round), next_clause: None };
        let checked = self.scoped(|checker| checker.add_body(exit, body, span, &mut range.body));
        self.scope.function.is_iterated = was_iterated;
        checked?;
        add(&mut range.body, StmtKind::Label(next_round), span);
        match is_function {
            true => add(out, StmtKind::Iterate(range, self.scope.variable(TypeId::INT, span)), span),
            false => add(out, StmtKind::Range(range), span),
        }
        add(out, StmtKind::Label(end), span);
        Ok(())
    }

    /// A loop whose body has only the assignment of the clause. Variables that all rounds share are declared in `out`.
    #[inline(never)]
    fn range_clause(&mut self, clause: &'a Assignment<'a>, span: Span, out: &mut Block) -> Result<Range> {
        let wants_value = clause.targets.get(1).is_some_and(|target| !is_blank(target));
        let (subject, mut types) = self.range_subject(clause, wants_value)?;
        if let Some(extra) = clause.targets.get(types.len()) {
            return Err(Fault::invalid(extra.span, "there is no value for this"));
        }
        let is_function = self.types.signature(self.types.core(subject.ty)).is_some();
        if !wants_value && !is_function {
            types.truncate(1);
        }
        let variables: Vec<_> = types.iter().map(|ty| self.scope.variable(*ty, span)).collect();
        let written = &clause.targets[..clause.targets.len().min(variables.len())];
        let (mut targets, values) = self.assign_from(written, clause.defines, &variables)?;
        for (target, written) in targets.iter_mut().zip(written).filter(|_| !is_function) {
            if let Some(variable) = target.declared().filter(|_| self.shares_loop_variables()) {
                add(out, StmtKind::Declare(variable), span);
                *target = Target::Place(self.scope.read(variable, written.span));
            }
        }
        let mut body = Block::new();
        add(&mut body, StmtKind::Assign(targets, values), span);
        Ok(Range { subject, variables, body })
    }

    /// What is ranged over, and the types of what a round gives. An array whose elements are not wanted is its length.
    fn range_subject(&mut self, clause: &'a Assignment<'a>, wants_value: bool) -> Result<(Expr, Vec<TypeId>)> {
        let effects = self.scope.effects;
        let mut subject = self.operand(&clause.values[0])?;
        if let [only] = &clause.targets[..]
            && !clause.defines
            && !is_blank(only)
            && subject.ty.is_untyped()
            && self.types[subject.ty].is_number()
        {
            let ty = self.operand(only)?.ty;
            self.adapt(&mut subject, ty)?;
        }
        let subject = self.typed(subject)?;
        self.note_bound(&subject);
        let span = subject.span;
        let core = self.types.core(subject.ty);
        let types = match (&self.types[core], &self.types[self.types.referent(core)]) {
            (_, &Type::Array(length, element)) if !wants_value => {
                let kind = match effects == self.scope.effects {
                    true => ExprKind::Constant(Constant::integer(length)),
                    false => {
                        let arguments = Values { source: None, list: vec![subject] };
                        ExprKind::Call(Call {
                            callee: Callee::Predeclared(Predeclared::Len),
                            arguments,
                            spreads: false,
                        })
                    }
                };
                return Ok((Expr::new(kind, TypeId::INT, span), vec![TypeId::INT, element]));
            }
            (&Type::Slice(element), _) | (_, &Type::Array(_, element)) => Some(vec![TypeId::INT, element]),
            (&Type::Map(key, value), _) => Some(vec![key, value]),
            (Type::Channel(..), _) => Some(vec![self.channel_element(&subject, Direction::Send)?]),
            (Type::Function(signature), _) => self.yielded(signature),
            (other, _) if other.is_string() => Some(vec![TypeId::INT, TypeId::RUNE]),
            (other, _) => other.is_integer().then(|| vec![subject.ty]),
        };
        let types = types.ok_or_else(|| self.reject_use(span, subject.ty, "cannot be ranged over"))?;
        Ok((subject, types))
    }

    /// The parameters of the function that an iterator takes.
    fn yielded(&self, iterator: &Signature) -> Option<Vec<TypeId>> {
        let ([yielder], []) = (&iterator.parameters[..], &iterator.results[..]) else { return None };
        let Signature { parameters, results, .. } = self.types.signature(self.types.core(*yielder))?;
        (parameters.len() <= 2 && results[..] == [TypeId::BOOL]).then(|| parameters.clone())
    }
}
