//! One function's code, registers, labels and local names, while it is being compiled.

use smallscope_core::Span;

use super::names::Binding;
use super::operand::Operand;
use super::{Compiler, FIRST_FILE};
use crate::fault::{Fault, Result};
use crate::program::{
    Callee, Class, Function, FunctionId, FunctionKind, Liveness, Op, Operator, Register, Registers, Scalar, Site,
    Source, Type, TypeId,
};
use crate::syntax::ast::Name;

/// Of one value, and of all of a function's registers.
pub(super) const MOST_WORDS: u32 = 1 << 20;
/// Of a function's table of live registers.
const MOST_LIVENESS_BITS: u64 = 1 << 30;
const MOST_FORGOTTEN_WORDS: u32 = 16;

pub(super) type Label = u32;

pub(super) struct Builder<'a> {
    pub id: Option<FunctionId>,
    pub kind: FunctionKind,
    /// Where the ops that come next are in the source.
    pub span: Span,
    pub code: Vec<Op>,
    sites: Vec<Option<Site>>,
    expressions: Vec<(u32, Span)>,
    labels: Vec<u32>,
    /// Registers from here on are free.
    pub next: Register,
    pub registers: u32,
    /// Innermost last.
    pub names: Vec<(&'a str, Binding)>,
    /// Where the innermost block starts in `names`.
    pub block_start: usize,
    pub exits: Vec<Exit<'a>>,
    /// Each label of the source, and whether it has been placed.
    pub named_labels: Vec<(Name<'a>, Label, bool)>,
    pub results: Vec<Operand>,
    pub epilogue: Label,
    /// Where a `return` leads.
    pub returns: Label,
    /// In the body of a loop over a function, how many results the function around the loop has.
    pub outer_results: Option<usize>,
    pub defers: bool,
    pub is_helper: bool,
    /// Whether the statement being compiled steps a loop towards its bound.
    pub is_counting: bool,
    /// The callee of the last `go` statement.
    pub started_call: Option<Span>,
    pub idle_exits: Vec<u32>,
}

/// A place between two statements.
pub(super) struct Mark {
    ops: usize,
    next: Register,
    names: usize,
    block_start: usize,
    exits: usize,
    named_labels: usize,
}

/// Where `break`, `continue` and `fallthrough` lead in an enclosing statement.
#[derive(Clone, Copy)]
pub(super) struct Exit<'a> {
    pub name: Option<&'a str>,
    pub end: Label,
    pub next_round: Option<Label>,
    pub next_clause: Option<Label>,
}

impl Builder<'_> {
    pub fn new(id: Option<FunctionId>, kind: FunctionKind, span: Span) -> Self {
        Self {
            id,
            kind,
            span,
            code: Vec::new(),
            sites: Vec::new(),
            expressions: Vec::new(),
            labels: vec![0],
            next: 0,
            registers: 0,
            names: Vec::new(),
            block_start: 0,
            exits: Vec::new(),
            named_labels: Vec::new(),
            results: Vec::new(),
            epilogue: 0,
            returns: 0,
            outer_results: None,
            defers: false,
            is_helper: false,
            is_counting: false,
            started_call: None,
            idle_exits: Vec::new(),
        }
    }

    pub fn mark(&self) -> Mark {
        Mark {
            ops: self.code.len(),
            next: self.next,
            names: self.names.len(),
            block_start: self.block_start,
            exits: self.exits.len(),
            named_labels: self.named_labels.len(),
        }
    }

    /// Forgets all that was compiled after a mark.
    pub fn rewind(&mut self, mark: Mark) {
        self.code.truncate(mark.ops);
        self.sites.truncate(mark.ops);
        self.expressions.retain(|(position, _)| (*position as usize) < mark.ops);
        self.idle_exits.retain(|position| (*position as usize) < mark.ops);
        self.next = mark.next;
        self.names.truncate(mark.names);
        self.block_start = mark.block_start;
        self.exits.truncate(mark.exits);
        self.named_labels.truncate(mark.named_labels);
        self.is_counting = false;
    }

    /// Takes back the last op if it finds the element at `pointer`. Gives its slice, its index and the element's size.
    pub fn take_element(&mut self, pointer: Register) -> Option<(Register, Register, u32)> {
        let &Op::Element { to, slice, index, words } = self.code.last()? else { return None };
        if to != pointer {
            return None;
        }
        self.code.pop();
        self.sites.pop();
        Some((slice, index, words))
    }

    /// One that a `goto` names.
    pub fn unplaced_label(&self) -> Option<Name<'_>> {
        self.named_labels.iter().find(|(.., is_placed)| !is_placed).map(|(name, ..)| *name)
    }

    /// For what stands outside every function. Its code is thrown away.
    pub fn outside() -> Self {
        Self::new(None, FunctionKind::Library, Span::new(FIRST_FILE, 0..0))
    }

    pub fn finish(mut self, name: String) -> Result<Function> {
        if u64::from(self.registers) * self.code.len() as u64 > MOST_LIVENESS_BITS {
            return Err(Fault::unsupported(self.span, "a function this large"));
        }
        let resolve = |target: &mut u32| *target = self.labels[*target as usize];
        for op in &mut self.code {
            match op {
                Op::Jump(target) | Op::JumpIf { target, .. } => resolve(target),
                Op::Select { cases, default } => {
                    cases.iter_mut().for_each(|case| resolve(&mut case.target));
                    default.iter_mut().for_each(|(target, _)| resolve(target));
                }
                _ => {}
            }
        }
        let Self { kind, code, sites, expressions, registers, is_helper, idle_exits, .. } = self;
        let epilogue = self.defers.then(|| self.labels[self.epilogue as usize]);
        let liveness = Liveness::of(&code, registers);
        Ok(Function {
            name,
            kind,
            liveness,
            code,
            sites,
            expressions,
            registers,
            epilogue,
            is_helper,
            idle_exits,
            outermost: None,
        })
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn site(&mut self, span: Span) -> Option<Site> {
        if span.range().is_empty() || !self.origin_of(span.file).is_users() {
            return None;
        }
        if self.sites.last() != Some(&span) {
            self.sites.push(span);
        }
        Some(Site::from_index(self.sites.len() - 1))
    }

    pub(super) fn emit(&mut self, op: Op) {
        self.emit_at(self.builder.span, op);
    }

    pub(super) fn emit_at(&mut self, span: Span, op: Op) {
        let site = self.site(span);
        self.builder.code.push(op);
        self.builder.sites.push(site);
    }

    /// Emits a load or a store of what `expression` denotes.
    pub(super) fn emit_access(&mut self, expression: Option<Span>, op: Op) {
        let position = self.builder.code.len() as u32;
        self.builder.expressions.extend(expression.map(|span| (position, span)));
        self.emit(op);
    }

    /// Lets the search forget the numbers and strings of a value, which is in registers that nothing else uses.
    pub(super) fn allow_forgetting(&mut self, value: Registers, ty: TypeId, span: Span) {
        if value.len > MOST_FORGOTTEN_WORDS || !self.origin().is_users() {
            return;
        }
        let mut open = vec![(0, ty)];
        while let Some((mut offset, ty)) = open.pop() {
            match &self.types[ty] {
                Type::Basic(_, scalar) if *scalar != Scalar::Bool => {
                    let next = self.forgettable.len();
                    let source = Source::forgotten(*self.forgettable.entry((span, offset)).or_insert(next));
                    self.emit(Op::Forget { register: value.start + offset, source });
                }
                Type::Struct(fields) if self.modelled_part(ty).is_none() => {
                    for field in fields {
                        open.push((offset, field.ty));
                        offset += self.types.words(field.ty);
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn label(&mut self) -> Label {
        self.builder.labels.push(0);
        self.builder.labels.len() as Label - 1
    }

    pub(super) fn place(&mut self, label: Label) {
        self.builder.labels[label as usize] = self.builder.code.len() as u32;
    }

    pub(super) fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    pub(super) fn jump_unless(&mut self, condition: Register, target: Label) {
        self.emit(Op::JumpIf { condition, is: false, target });
    }

    pub(super) fn register(&mut self) -> Register {
        self.builder.next += 1;
        self.builder.registers = self.builder.registers.max(self.builder.next);
        self.builder.next - 1
    }

    pub(super) fn registers(&mut self, len: u32) -> Result<Registers> {
        let start = self.builder.next;
        self.builder.next = self.within_size(start.saturating_add(len))?;
        self.builder.registers = self.builder.registers.max(self.builder.next);
        Ok(Registers { start, len })
    }

    pub(super) fn registers_for(&mut self, ty: TypeId) -> Result<Registers> {
        self.registers(self.types.words(ty))
    }

    pub(super) fn within_size(&self, words: u32) -> Result<u32> {
        if words > MOST_WORDS {
            return Err(Fault::unsupported(self.builder.span, &format!("a value of more than {MOST_WORDS} words")));
        }
        Ok(words)
    }

    /// Frees the registers that `compile` took.
    pub(super) fn transient<T>(&mut self, compile: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let next = self.builder.next;
        let compiled = compile(self)?;
        self.builder.next = next;
        Ok(compiled)
    }

    /// Forgets the names that `compile` declared, too.
    pub(super) fn scoped<T>(&mut self, compile: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = self.builder.names.len();
        let outer = std::mem::replace(&mut self.builder.block_start, start);
        let compiled = self.transient(compile)?;
        self.builder.names.truncate(start);
        self.builder.block_start = outer;
        Ok(compiled)
    }

    pub(super) fn integer(&mut self, value: i64) -> Register {
        let to = self.register();
        self.emit(Op::Fill { to: Registers::one(to), value });
        to
    }

    pub(super) fn compute(&mut self, operator: Operator, scalar: Scalar, left: Register, right: Register) -> Register {
        let to = self.register();
        self.emit(Op::Binary { to, operator, scalar, left, right });
        to
    }

    pub(super) fn copy(&mut self, to: Register, from: Registers) {
        if to != from.start && from.len > 0 {
            self.emit(Op::Move { to, from });
        }
    }

    /// A copy of several runs of registers in one.
    pub(super) fn gather(&mut self, parts: &[Registers]) -> Result<Registers> {
        let start = self.builder.next;
        for part in parts {
            let to = self.registers(part.len)?.start;
            self.copy(to, *part);
        }
        Ok(Registers { start, len: self.builder.next - start })
    }

    pub(super) fn allocate(&mut self, words: u32) -> Result<Register> {
        let to = self.register();
        let words = self.within_size(words)?;
        self.classes += 1;
        self.emit(Op::New { to, words, class: Class::of_variable(self.classes) });
        Ok(to)
    }

    /// A pointer to a new copy of some registers.
    pub(super) fn spill(&mut self, from: Registers) -> Result<Register> {
        let pointer = self.allocate(from.len)?;
        self.emit(Op::Store { pointer, offset: 0, from });
        Ok(pointer)
    }

    pub(super) fn invoke(&mut self, callee: Callee, arguments: &[Registers], result_words: u32) -> Result<Registers> {
        let arguments = if let [only] = arguments { *only } else { self.gather(arguments)? };
        let results = self.registers(result_words)?;
        self.emit(Op::Call { callee, arguments, results });
        Ok(results)
    }
}
