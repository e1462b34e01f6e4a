//! What is known inside the declaration that is being checked.

use rustc_hash::FxHashMap;
use smallscope_core::{FileId, MAX_NESTING, Span};

use super::Checker;
use super::jumps::Jumps;
use super::names::Binding;
use crate::compile::tree::{Body, Expr, ExprKind, Function, Item, LabelId, Variable, VariableId};
use crate::fault::{Fault, Result};
use crate::program::TypeId;
use crate::syntax::ast::Name;

pub(super) struct Scope<'a> {
    pub file: FileId,
    pub names: Names<'a>,
    /// Those of the function.
    pub type_parameters: Vec<TypeId>,
    pub iota: Option<usize>,
    /// Counts calls and receives. The length of an array is a constant only if its expression has none.
    pub effects: usize,
    /// The innermost.
    pub function: FunctionScope<'a>,
    variables: Vec<Variable>,
    labels: usize,
    pub references: Vec<Item>,
    pub greatest_bound: Option<(i64, Span)>,
}

#[derive(Default)]
pub(super) struct FunctionScope<'a> {
    /// An unnamed one has no name.
    pub results: Vec<(Option<&'a str>, VariableId)>,
    pub jumps: Jumps<'a>,
    /// Whether the code is in the body of a loop over a function.
    pub is_iterated: bool,
    pub postponed: Option<VariableId>,
}

impl Scope<'_> {
    pub fn new(file: FileId) -> Self {
        Self {
            file,
            names: Names::default(),
            type_parameters: Vec::new(),
            iota: None,
            effects: 0,
            function: FunctionScope::default(),
            variables: Vec::new(),
            labels: 0,
            references: Vec::new(),
            greatest_bound: None,
        }
    }

    pub fn variable(&mut self, ty: TypeId, declaration: Span) -> VariableId {
        self.variables.push(Variable { ty, declaration });
        VariableId::from_index(self.variables.len() - 1)
    }

    pub fn read(&self, variable: VariableId, span: Span) -> Expr {
        Expr::new(ExprKind::Variable(variable), self.variables[variable.index()].ty, span)
    }

    pub fn label(&mut self) -> LabelId {
        self.labels += 1;
        LabelId::from_index(self.labels - 1)
    }

    pub fn finish(&mut self, function: Function) -> Body {
        Body {
            function,
            variables: std::mem::take(&mut self.variables),
            references: std::mem::take(&mut self.references),
            greatest_bound: self.greatest_bound,
        }
    }
}

/// The local names.
#[derive(Default)]
pub(super) struct Names<'a> {
    /// Each with its position in `declared`, innermost last.
    bindings: FxHashMap<&'a str, Vec<(usize, Binding)>>,
    declared: Vec<&'a str>,
    /// Where the innermost block starts in `declared`.
    block_start: usize,
}

impl<'a> Names<'a> {
    pub fn get(&self, name: &str) -> Option<&Binding> {
        self.bindings.get(name)?.last().map(|(_, binding)| binding)
    }

    pub fn is_in_block(&self, name: &str) -> bool {
        let innermost = self.bindings.get(name).and_then(|all| all.last());
        innermost.is_some_and(|(position, _)| *position >= self.block_start)
    }

    pub fn all(&self) -> &[&'a str] {
        &self.declared
    }

    pub fn declare(&mut self, name: Name<'a>, binding: Binding) -> Result<()> {
        if self.is_in_block(name.text) {
            return Err(Fault::invalid(name.span, format!("`{}` is declared twice in this block", name.text)));
        }
        if name.text != "_" {
            self.bindings.entry(name.text).or_default().push((self.declared.len(), binding));
            self.declared.push(name.text);
        }
        Ok(())
    }

    /// Starts a block that ends with the current one.
    pub fn open_block(&mut self) {
        self.block_start = self.declared.len();
    }
}

impl<'a> Checker<'a> {
    /// Forgets the names that `check` declares.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer_start = self.scope.names.block_start;
        let count = self.scope.names.declared.len();
        self.scope.names.open_block();
        let checked = check(self);
        let Names { bindings, declared, block_start } = &mut self.scope.names;
        for name in declared.drain(count..) {
            bindings.get_mut(name).and_then(Vec::pop);
        }
        *block_start = outer_start;
        checked
    }

    /// Sets aside whatever is being checked, to deal with the declaration at `span`.
    pub(super) fn at_top_level<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(Fault::unsupported(span, &format!("a chain of more than {MAX_NESTING} declarations")));
        }
        let outer = self.enter_file(span.file);
        self.depth += 1;
        let checked = check(self).map_err(|fault| self.excused(fault));
        self.depth -= 1;
        self.scope = *outer;
        if self.depth == 0 && checked.is_ok() {
            self.meet_obligations()?;
        }
        checked
    }

    /// The scope that is set aside goes on the heap, since a browser gives a worker little stack.
    #[inline(never)]
    fn enter_file(&mut self, file: FileId) -> Box<Scope<'a>> {
        Box::new(std::mem::replace(&mut self.scope, Scope::new(file)))
    }

    pub(super) fn declare_variable(&mut self, name: Name<'a>, ty: TypeId) -> Result<VariableId> {
        let variable = self.scope.variable(ty, name.span);
        self.scope.names.declare(name, Binding::Variable(variable))?;
        Ok(variable)
    }
}
