//! Commands: their goals, and their scopes as written.

use smallscope_alloy_syntax::Dialect;
use smallscope_alloy_syntax::ast::{self, Binder, Multiplicity, Name, Quantifier, Target};
use smallscope_core::{Diagnostic, Span};

use super::names::Declaration;
use super::{Resolved, Resolver};
use crate::model::*;

const WIDEST_INTEGER: u32 = 30;

impl<'a> Resolver<'a> {
    pub(super) fn resolve_commands(&mut self) {
        let commands = &self.modules[0].syntax.commands;
        for (index, syntax) in commands.iter().enumerate() {
            match self.command(syntax, index) {
                Ok(command) => self.model.commands.push(command),
                Err(error) => self.errors.push(error),
            }
        }
        if commands.is_empty() {
            let label = "Default".to_owned();
            let span = Span::new(ROOT_FILE, 0..0);
            let goal = self.model.push(Op::And, &[], Type::formula(), span);
            self.model.commands.push(Command {
                label,
                span,
                is_check: false,
                goal,
                scope: Scope::default(),
                expect: None,
            });
        }
    }

    fn command(&mut self, syntax: &'a ast::Command, index: usize) -> Resolved<Command> {
        self.enter(0);
        let label = match (&syntax.label, &syntax.target) {
            (Some(name), _) | (None, Target::Named(name)) => name.text.clone(),
            (None, Target::Block(_)) => format!("{}${}", if syntax.is_check { "check" } else { "run" }, index + 1),
        };
        self.context.paragraph = Some(label.clone());
        let mut goal = match &syntax.target {
            Target::Block(block) => self.formula(block)?,
            Target::Named(name) => self.target(name, syntax.is_check)?,
        };
        if syntax.is_check {
            goal = self.build(Op::NOT, &[goal], syntax.span)?;
        }
        let mut scope = Scope { overall: syntax.overall_scope, ..Scope::default() };
        syntax.scopes.iter().try_for_each(|each| self.add_scope(&mut scope, each))?;
        Ok(Command { label, span: syntax.span, is_check: syntax.is_check, goal, scope, expect: syntax.expect })
    }

    fn target(&mut self, name: &Name, is_check: bool) -> Resolved<ExprId> {
        let is_assertion: fn(Declaration<'_>) -> bool = |each| matches!(each, Declaration::Assertion(..));
        let is_function: fn(Declaration<'_>) -> bool = |each| matches!(each, Declaration::Function(_));
        let (what, fits) = if is_check { ("assertion", is_assertion) } else { ("predicate or function", is_function) };
        let find = |name: &str| self.find(0, name).into_iter().filter(|&each| fits(each)).collect::<Vec<_>>();
        let own = find(&format!("this/{name}"));
        match *if own.is_empty() { find(&name.text) } else { own }.as_slice() {
            [Declaration::Assertion(index, _)] => Ok(self.model.assertions[index].body),
            [Declaration::Function(function)] => self.goal_of(function, name.span),
            [] => {
                let error = self.not_found(0, what, &name.text, name.span, fits);
                let is_other = self.find(0, &name.text).into_iter().any(|each| is_assertion(each) || is_function(each));
                Err(if is_other { error.with_help("`check` takes an assertion, and `run` a predicate") } else { error })
            }
            _ => Err(Diagnostic::new(name.span, format!("more than one {what} is called `{name}`"))),
        }
    }

    /// `some parameters | body`, where the body of a `fun` must fit its declared result.
    fn goal_of(&mut self, function: FunctionId, span: Span) -> Resolved<ExprId> {
        let Function { declarations: (bindings, mut operands), result, mut body, .. } = self.model[function].clone();
        if let Some(result) = result.filter(|_| !self.model[body].ty.is_formula) {
            body = self.build(Op::IN, &[body, result], span)?;
        }
        if operands.is_empty() {
            return Ok(body);
        }
        operands.push(body);
        self.build(Op::Bind(Binder::Quantifier(Quantifier::Some), bindings), &operands, span)
    }

    fn add_scope(&self, scope: &mut Scope, syntax: &ast::TypeScope) -> Resolved<()> {
        let ast::TypeScope { span, size, up_to, increment, ref subject, .. } = *syntax;
        let error = |message: String| Err(Diagnostic::new(span, message));
        let exact = syntax.exact || up_to == Some(size);
        let growth = up_to.filter(|&most| most != size).map(|most| Growth { most, increment });
        let set_once = |slot: &mut Option<u32>| match slot.replace(size) {
            Some(earlier) if earlier != size || matches!(subject.text.as_str(), "Int" | "int" | "seq") => {
                error(format!("`{subject}` already has the scope {earlier}"))
            }
            _ => Ok(()),
        };
        match subject.text.as_str() {
            "steps" if self.modules[0].syntax.dialect == Dialect::Alloy6 => {
                let steps = if exact { (size, size) } else { up_to.map_or((1, size), |most| (size, most)) };
                let fault = match (scope.steps.replace(steps), steps) {
                    (Some(_), _) => "`steps` already has a scope",
                    _ if size == 0 => "a trace has at least one step",
                    (_, (2.., u32::MAX)) => "a range of steps with no end must start at 1",
                    (_, (least, most)) if most < least => "this range of steps ends before it starts",
                    _ => return Ok(()),
                };
                error(fault.to_owned())
            }
            "Int" | "int" | "seq" | "String" if growth.is_some() => {
                error(format!("the scope of `{subject}` cannot grow"))
            }
            _ if growth.is_some_and(|growth| growth.most < size) => {
                error("this range ends before it starts".to_owned())
            }
            _ if growth.is_some() && increment == 0 => error("a scope must grow by at least 1".to_owned()),
            "Int" | "int" | "seq" if syntax.exact => error(format!("the scope of `{subject}` cannot say `exactly`")),
            "Int" | "int" if size > WIDEST_INTEGER => error(format!("integers have at most {WIDEST_INTEGER} bits")),
            "Int" | "int" => set_once(&mut scope.bit_width),
            "seq" => set_once(&mut scope.longest_sequence),
            "String" if exact => set_once(&mut scope.strings),
            "String" => error("the scope of `String` must say `exactly`".to_owned()),
            _ => {
                let sig = self.find_sig(0, subject)?;
                let ends = [size, up_to.unwrap_or(size)];
                if let Some(fault) = ends.into_iter().find_map(|size| self.scope_fault(sig, size, exact)) {
                    return error(format!("`{subject}` {fault}"));
                }
                let earlier = scope.sigs.iter().find(|known| known.sig == sig);
                if earlier.is_some_and(|earlier| earlier.growth != growth) {
                    return error(format!("`{subject}` already has a scope"));
                }
                set_once(&mut earlier.map(|earlier| earlier.size))?;
                scope.sigs.push(SigScope { sig, size, exact, growth });
                Ok(())
            }
        }
    }

    fn scope_fault(&self, id: SigId, size: u32, exact: bool) -> Option<&'static str> {
        let sig = &self.model[id];
        let mutable = sig.qualifiers.mutable;
        Some(match sig.qualifiers.multiplicity {
            _ if id.is_builtin() => "cannot have a scope",
            _ if sig.parent().is_none() => "is a subset signature, so it cannot have a scope",
            _ if sig.qualifiers.is_enum => "is an enum, so it cannot have a scope",
            _ if mutable && exact => "is `var`, so its scope cannot be exact",
            _ if mutable && !sig.is_top_level() => "is `var` and not top-level, so it cannot have a scope",
            Multiplicity::One if size != 1 && !mutable => "is a `one` signature, so its scope must be 1",
            Multiplicity::One if size == 0 => "is a `one` signature, so its scope cannot be 0",
            Multiplicity::Lone if size > 1 && !mutable => "is a `lone` signature, so its scope must be 0 or 1",
            Multiplicity::Some if size == 0 => "is a `some` signature, so its scope cannot be 0",
            _ => return None,
        })
    }
}
