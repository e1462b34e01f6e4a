//! Calls of functions.

use smallscope_core::Span;

use super::Checker;
use super::names::Meaning;
use crate::compile::tree::{Call, Callee, Expr, ExprKind, Postponed, Values};
use crate::fault::{Fault, Result};
use crate::program::{Signature, Type, TypeId};
use crate::syntax::ast;

impl<'a> Checker<'a> {
    #[inline(never)]
    pub(super) fn call(&mut self, call: &'a ast::Call<'a>, span: Span) -> Result<Expr> {
        match (self.meaning(&call.callee)?, &call.arguments[..]) {
            (Meaning::Builtin(builtin), _) => self.builtin(builtin, call, span),
            (Meaning::Type(ty), [argument]) if !call.spreads => {
                let value = self.single(argument)?;
                self.conversion(value, ty, span)
            }
            (Meaning::Type(_), _) => Err(Fault::invalid(span, "a conversion takes one value")),
            (other, _) => {
                let function = self.as_single(other, call.callee.span)?;
                let arguments = self.value_list(&call.arguments)?;
                self.apply(function, arguments, call.spreads, span)
            }
        }
    }

    /// Single values, or the several of one call.
    pub(super) fn value_list(&mut self, written: &'a [ast::Expr<'a>]) -> Result<Values> {
        if let [only] = written {
            let value = self.values(only)?;
            return self.split(value);
        }
        let mut list = Vec::with_capacity(written.len());
        for expr in written {
            list.push(self.single(expr)?);
        }
        Ok(Values { source: None, list })
    }

    #[inline(never)]
    pub(super) fn split(&mut self, value: Expr) -> Result<Values> {
        let Type::Tuple(parts) = &self.types[value.ty] else { return Ok(Values { source: None, list: vec![value] }) };
        if parts.is_empty() {
            return Err(Fault::invalid(value.span, "this call has no result"));
        }
        let variables: Vec<_> = parts.iter().map(|ty| self.scope.variable(*ty, value.span)).collect();
        let list = variables.iter().map(|variable| self.scope.read(*variable, value.span)).collect();
        Ok(Values { source: Some((value, variables)), list })
    }

    #[inline(never)]
    pub(super) fn apply(
        &mut self,
        mut function: Expr,
        mut arguments: Values,
        spreads: bool,
        span: Span,
    ) -> Result<Expr> {
        if spreads && arguments.source.is_some() {
            return Err(Fault::invalid(span, "the results of a call cannot be followed by `...`"));
        }
        let count = arguments.list.len();
        let (mut signature, mut parameters) = self.parameters_for(&function, count, spreads, span)?;
        self.infer(&mut function, &parameters, &mut arguments.list)?;
        if self.types.signature(function.ty) != Some(&signature) {
            (signature, parameters) = self.parameters_for(&function, count, spreads, span)?;
        }
        arguments.list = self.assign_all(arguments.list, &parameters)?;
        self.scope.effects += 1;
        let ty = self.types.tuple(&signature.results);
        Ok(Expr::new(ExprKind::Call(Call { callee: Callee::Function(function), arguments, spreads }), ty, span))
    }

    pub(super) fn assign_all(&mut self, values: Vec<Expr>, types: &[TypeId]) -> Result<Vec<Expr>> {
        values.into_iter().zip(types).map(|(value, ty)| self.assign(value, *ty)).collect()
    }

    /// A function's signature, and the type that each of `count` arguments is assigned to.
    fn parameters_for(
        &self,
        function: &Expr,
        count: usize,
        spreads: bool,
        span: Span,
    ) -> Result<(Signature, Vec<TypeId>)> {
        let signature = self.types.signature(self.types.core(function.ty));
        let signature = signature.ok_or_else(|| self.reject_use(function.span, function.ty, "cannot be called"))?;
        let mut parameters = signature.parameters.clone();
        if spreads && !signature.is_variadic {
            return Err(Fault::invalid(span, "this function has no parameter with `...`"));
        }
        if signature.is_variadic
            && !spreads
            && let Some(&Type::Slice(element)) = parameters.pop().map(|last| &self.types[last])
        {
            parameters.resize(count.max(parameters.len()), element);
        }
        if parameters.len() != count {
            return Err(Fault::invalid(span, format!("expected {} arguments, found {count}", parameters.len())));
        }
        Ok((signature.clone(), parameters))
    }

    /// The call of a `go` or a `defer`.
    #[inline(never)]
    pub(super) fn postponed(&mut self, written: &'a ast::Call<'a>, span: Span) -> Result<Postponed> {
        match *self.call(written, span)?.kind {
            ExprKind::Call(call) if call.can_be_statement() => {
                Ok(Postponed { call, name: written.callee.type_name().map(|name| name.text.to_owned()) })
            }
            _ => Err(Fault::invalid(span, "this needs a call whose result can be ignored")),
        }
    }
}
