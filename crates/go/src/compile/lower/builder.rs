//! One function's code, registers and labels, while it is being made.

use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, Span};

use super::Lowerer;
use super::operand::Operand;
use crate::compile::FIRST_FILE;
use crate::compile::tree::{LabelId, VariableId};
use crate::fault::{Fault, Result};
use crate::program::{
    Callee, Class, Epilogue, Function, FunctionKind, Liveness, Op, Operator, Register, Registers, Scalar, Site, Source,
    Type, TypeId,
};

/// Of one value, and of all of a function's registers.
pub(super) const MOST_WORDS: u32 = 1 << 20;
/// Of a function's table of live registers.
const MOST_LIVENESS_BITS: u64 = 1 << 30;
const MOST_FORGOTTEN_WORDS: u32 = 16;

pub(super) type Label = u32;

pub(super) const NOWHERE: Span = Span { file: FIRST_FILE, start: 0, end: 0 };

pub(super) struct Builder {
    pub kind: FunctionKind,
    /// Where the ops that come next are in the source.
    pub span: Span,
    pub code: Vec<Op>,
    sites: Vec<Option<Site>>,
    expressions: Vec<(u32, Span)>,
    /// The position of each that has been placed.
    labels: Vec<Option<u32>>,
    /// For those of the tree.
    named_labels: FxHashMap<LabelId, Label>,
    /// Registers from here on are free.
    pub next: Register,
    pub registers: u32,
    pub variables: FxHashMap<VariableId, Operand>,
    pub defers: bool,
    pub epilogue: Option<Epilogue>,
    /// The variable that collects what the bodies of this function's loops defer.
    pub postponed: Option<VariableId>,
    pub is_helper: bool,
    /// Whether the statement being lowered steps a loop towards its bound.
    pub is_counting: bool,
    pub idle_exits: Vec<u32>,
}

impl Builder {
    pub fn new(kind: FunctionKind, span: Span) -> Self {
        Self {
            kind,
            span,
            code: Vec::new(),
            sites: Vec::new(),
            expressions: Vec::new(),
            labels: Vec::new(),
            named_labels: FxHashMap::default(),
            next: 0,
            registers: 0,
            variables: FxHashMap::default(),
            defers: false,
            epilogue: None,
            postponed: None,
            is_helper: false,
            is_counting: false,
            idle_exits: Vec::new(),
        }
    }

    /// Forgets the ops from a position on.
    pub fn rewind(&mut self, position: usize) {
        self.code.truncate(position);
        self.sites.truncate(position);
        self.expressions.retain(|(other, _)| (*other as usize) < position);
        self.idle_exits.retain(|other| (*other as usize) < position);
        for placed in self.labels.iter_mut().flatten() {
            *placed = (*placed).min(position as u32);
        }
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

    /// The labels of the tree that are jumped to, and that the function does not have.
    pub fn outer_labels(&self) -> Vec<LabelId> {
        let unplaced = self.named_labels.iter().filter(|(_, label)| self.labels[**label as usize].is_none());
        let mut outer: Vec<LabelId> = unplaced.map(|(id, _)| *id).collect();
        outer.sort();
        outer
    }

    /// For what stands outside every function.
    pub fn outside() -> Self {
        Self::new(FunctionKind::Library, NOWHERE)
    }

    pub fn finish(mut self, name: String) -> Result<Function> {
        if u64::from(self.registers) * self.code.len() as u64 > MOST_LIVENESS_BITS {
            return Err(Fault::unsupported(self.span, "a function this large"));
        }
        let resolve = |target: &mut u32| *target = self.labels[*target as usize].unwrap_or_default();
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
        let Self { kind, code, sites, expressions, registers, epilogue, is_helper, idle_exits, .. } = self;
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

/// On the heap, since a browser gives a worker little stack.
#[inline(never)]
fn boxed_builder(kind: FunctionKind, span: Span) -> Box<Builder> {
    Box::new(Builder::new(kind, span))
}

impl Lowerer<'_> {
    pub(super) fn site(&mut self, span: Span) -> Option<Site> {
        if span.range().is_empty() || !self.checker.origin_of(span.file).is_users() {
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

    /// A refusal in the library is shown where the user's code gets to it.
    pub(super) fn refuse(&mut self, mut refusal: Diagnostic) {
        if !self.checker.origin_of(refusal.span.file).is_users() {
            refusal.span = self.builder.span;
        }
        self.refusals.push(refusal);
        self.emit(Op::Unsupported(self.refusals.len() as u32 - 1));
    }

    /// Lets the search forget the numbers and strings of a value, which is in registers that nothing else uses.
    pub(super) fn allow_forgetting(&mut self, value: Registers, ty: TypeId, span: Span) {
        if value.len > MOST_FORGOTTEN_WORDS || !self.is_in_users_code() {
            return;
        }
        let mut open = vec![(0, ty)];
        while let Some((mut offset, ty)) = open.pop() {
            match &self.checker.types[ty] {
                Type::Basic(_, scalar) if *scalar != Scalar::Bool => {
                    let next = self.forgettable.len();
                    let source = Source::forgotten(*self.forgettable.entry((span, offset)).or_insert(next));
                    self.emit(Op::Forget { register: value.start + offset, source });
                }
                Type::Struct(fields) if self.checker.modelled_part(ty).is_none() => {
                    for field in fields {
                        open.push((offset, field.ty));
                        offset += self.words(field.ty);
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn label(&mut self) -> Label {
        self.builder.labels.push(None);
        self.builder.labels.len() as Label - 1
    }

    pub(super) fn place(&mut self, label: Label) {
        self.builder.labels[label as usize] = Some(self.builder.code.len() as u32);
    }

    pub(super) fn named_label(&mut self, id: LabelId) -> Label {
        let known = self.builder.named_labels.get(&id).copied();
        let label = known.unwrap_or_else(|| self.label());
        self.builder.named_labels.insert(id, label);
        label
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
        self.registers(self.words(ty))
    }

    pub(super) fn within_size(&self, words: u32) -> Result<u32> {
        if words > MOST_WORDS { Err(self.too_large()) } else { Ok(words) }
    }

    pub(super) fn too_large(&self) -> Fault {
        Fault::unsupported(self.builder.span, &format!("a value of more than {MOST_WORDS} words"))
    }

    /// Frees the registers that `lower` took.
    pub(super) fn transient<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let next = self.builder.next;
        let lowered = lower(self)?;
        self.builder.next = next;
        Ok(lowered)
    }

    /// Runs `lower` on another builder, and gives that back.
    pub(super) fn with_builder<T>(
        &mut self,
        kind: FunctionKind,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Box<Builder>)> {
        let mut other = boxed_builder(kind, span);
        std::mem::swap(&mut self.builder, &mut other);
        let lowered = lower(self);
        std::mem::swap(&mut self.builder, &mut other);
        Ok((lowered?, other))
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
