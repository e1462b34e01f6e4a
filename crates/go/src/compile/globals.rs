//! Package-level variables.
//!
//! The toolchain's are mostly large tables that a run never reads, and that would be part of every state. So each lies
//! behind a pointer, and is initialised only once a run has been found to use it.

use super::Compiler;
use super::names::{Binding, Member};
use super::operand::{Operand, Place};
use crate::fault::{Fault, Result};
use crate::load::Origin;
use crate::program::{Builtin, Callee, FunctionId, Op, Registers, Source, TypeId};
use crate::syntax::ast::{Expr, ExprKind, Values};

#[derive(Clone, Copy)]
pub(super) struct Global {
    ty: TypeId,
    offset: u32,
    initialiser: FunctionId,
    is_on_demand: bool,
}

impl<'a> Compiler<'a> {
    pub(super) fn use_global(&mut self, Global { ty, offset, initialiser, is_on_demand }: Global) -> Result<Operand> {
        self.mention(initialiser);
        let pointer = self.register();
        self.emit(Op::Globals { to: pointer });
        if !is_on_demand {
            return Ok(Operand { ty, place: Place::Memory { pointer, offset, expression: None } });
        }
        self.call_with_source(Builtin::Demand, initialiser)?;
        self.emit(Op::Load { to: Registers::one(pointer), pointer, offset });
        Ok(Operand::memory(ty, pointer))
    }

    fn call_with_source(&mut self, builtin: Builtin, initialiser: FunctionId) -> Result<Registers> {
        let source = Registers::one(self.integer(Source::variable(initialiser).0.into()));
        self.invoke(Callee::Builtin(builtin, TypeId::INT), &[source], 1)
    }

    /// Gives the variables of a top-level `var` line their places, and compiles the function that initialises them.
    /// If that cannot be modelled, neither can their uses.
    pub(super) fn globals(&mut self, line: &'a Values<'a>) -> Result<()> {
        let span = line.names[0].span;
        let (initialiser, true) = self.function_id(span, self.scope.instance) else { return Ok(()) };
        let whole = line.values.last().map_or(span, |last| span.to(last.span));
        self.initialisers.push((span, initialiser));
        self.builder.span = whole;
        let compiled = self.outermost(initialiser, "init", |compiler| compiler.initialise(line, initialiser));
        let refusal = match compiled.map_err(|fault| self.excused(fault)) {
            Err(Fault::Unsupported(refusal)) => refusal,
            other => return other,
        };
        for name in &line.names {
            self.resolve(*name, Member::Failed(Fault::Unsupported(refusal.clone())));
        }
        let has_effects = self.origin().is_users() && line.values.iter().any(|value| self.calls_users_code(value));
        self.enclosing.clear();
        self.builder.span = whole;
        self.outermost(initialiser, "init", |compiler| {
            match has_effects {
                true => compiler.refuse(refusal.clone()),
                false => compiler.emit(Op::Return(Registers::default())),
            }
            Ok(())
        })
    }

    fn initialise(&mut self, line: &'a Values<'a>, initialiser: FunctionId) -> Result<()> {
        let is_on_demand = self.origin() == Origin::Toolchain;
        let end = self.label();
        if is_on_demand {
            let is_demanded = self.call_with_source(Builtin::IsDemanded, initialiser)?;
            self.jump_unless(is_demanded.start, end);
        }
        let initial = self.initial_values(line)?;
        let pointer = self.register();
        if self.facts.are_new {
            return Ok(());
        }
        self.emit(Op::Globals { to: pointer });
        for ((ty, mut value), name) in initial.into_iter().zip(&line.names) {
            let mut words = self.types.words(ty);
            if is_on_demand {
                let object = match value {
                    Some(value) => self.spill(value)?,
                    None => self.allocate(words)?,
                };
                value = Some(Registers::one(object));
                words = 1;
            }
            let offset = self.global_words;
            self.global_words = self.within_size(offset.saturating_add(words))?;
            self.resolve(*name, Member::Resolved(Binding::Global(Global { ty, offset, initialiser, is_on_demand })));
            if let Some(from) = value {
                self.emit(Op::Store { pointer, offset, from });
            }
        }
        self.place(end);
        self.emit(Op::Return(Registers::default()));
        Ok(())
    }

    /// Whether leaving an expression out could lose more than its value.
    fn calls_users_code(&self, expr: &Expr) -> bool {
        let is_users = |name: &str| {
            let imports = &self.files[&self.scope.file].parsed.tree.imports;
            let import = imports.iter().find(|import| import.local_name() == name);
            let imported = import.and_then(|import| self.imported.get(import.path.text)?.as_ref().ok());
            imported.is_some_and(|package| self.packages[*package].origin.is_users())
                || matches!(
                    self.packages[self.package()].members.get(name),
                    Some(Member::Function(_) | Member::Variables(_) | Member::Resolved(Binding::Global(_)))
                )
        };
        let parts: Vec<&Expr> = match &*expr.kind {
            ExprKind::Call(call) => {
                let mut root = &call.callee;
                while let ExprKind::Selector(inner, _) | ExprKind::Index(inner, _) | ExprKind::Instance(inner, _) =
                    &*root.kind
                {
                    root = inner;
                }
                if matches!(*root.kind, ExprKind::Function(..))
                    || root.as_name().is_some_and(|root| is_users(root.text))
                {
                    return true;
                }
                call.arguments.iter().chain([root]).collect()
            }
            ExprKind::Composite(_, elements) => {
                elements.iter().flat_map(|element| element.key.iter().chain([&element.value])).collect()
            }
            ExprKind::Chain(first, rest) => rest.iter().map(|(_, operand)| operand).chain([first]).collect(),
            ExprKind::Index(subject, index) => vec![subject, index],
            ExprKind::Unary(_, inner)
            | ExprKind::Selector(inner, _)
            | ExprKind::Assertion(inner, _)
            | ExprKind::Slice(inner, _) => vec![inner],
            _ => Vec::new(),
        };
        parts.into_iter().any(|part| self.calls_users_code(part))
    }
}
