//! Compiles each operator, for the layouts of its operands, into a program on words.
//!
//! The gates come from the analyser's own algebra, applied to placeholders, so an operator has one definition.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallscope_alloy::Model;
use smallscope_alloy::model::{MarkId, Op, VariableGroup, VariableId};
use smallscope_alloy::translate::{Algebra, Case, Data, Marks, Matrix, Translator, Value};
use smallscope_alloy_syntax::ast::Binder;
use smallscope_core::id_type;
use smallscope_sat::Lit;
use smallvec::SmallVec;

use super::layout::{Axes, Axis, LayoutId, Layouts, ShapeId, row_count, select_rows, tuples_of};
use super::program::{Fixed, Gather, Program};
use crate::terms::{Digest, Node};

/// A term with a larger value is left to the solver.
pub(crate) const MOST_WORDS: usize = 1 << 15;

id_type!(pub(crate) KernelId);

pub(crate) struct Kernel {
    pub layout: LayoutId,
    pub program: Arc<Program>,
    pub runs: usize,
    pub gathers: Vec<Gather>,
}

/// The variables around the mark, and their values at each place where the oracle reaches it.
pub(crate) struct Contexts {
    pub variables: Vec<VariableId>,
    pub values: Vec<Vec<Value>>,
}

pub(super) type Compiled = Option<(ShapeId, Arc<Program>)>;

pub(crate) struct Kernels {
    pub algebra: Algebra,
    pub fixed: Fixed,
    pub layouts: Layouts,
    pub contexts: Contexts,
    /// For each state of a lasso, whether its loop starts there.
    pub loops: Vec<Lit>,
    /// The marks whose expressions are not settled, so that a call that reaches one has no value.
    open: Vec<MarkId>,
    placeholders: Vec<Lit>,
    kernels: Vec<Kernel>,
    kernel_ids: FxHashMap<Digest, Option<KernelId>>,
    pub(super) programs: FxHashMap<(Op, SmallVec<[ShapeId; 4]>), Compiled>,
    /// Roughly the nanoseconds spent on compiling and running.
    pub work: u64,
}

impl std::ops::Index<KernelId> for Kernels {
    type Output = Kernel;

    fn index(&self, id: KernelId) -> &Kernel {
        &self.kernels[id.index()]
    }
}

impl Kernels {
    pub fn new(algebra: Algebra, inputs: Vec<Lit>, contexts: Contexts, open: Vec<MarkId>, loops: Vec<Lit>) -> Self {
        Self {
            algebra,
            fixed: Fixed::new(inputs),
            layouts: Layouts::default(),
            contexts,
            loops,
            open,
            placeholders: Vec::new(),
            kernels: Vec::new(),
            kernel_ids: FxHashMap::default(),
            programs: FxHashMap::default(),
            work: 0,
        }
    }

    /// `None` if the pool cannot evaluate this.
    #[inline]
    pub fn get(
        &mut self,
        model: &Model,
        node: &Node,
        operands: impl Iterator<Item = LayoutId> + Clone,
    ) -> Option<KernelId> {
        let key = Digest::of_indices(node.code, operands.clone().map(LayoutId::index));
        self.kernel_ids
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.add(key, model, node.op, &operands.collect::<Vec<_>>()))
    }

    #[cold]
    fn add(&mut self, key: Digest, model: &Model, op: Op, operands: &[LayoutId]) -> Option<KernelId> {
        let kernel = match op {
            Op::Variable(variable) => self.variable(model, variable),
            Op::Bind(binder, bindings) => self.binder(model, binder, &model[bindings], operands),
            _ if self.reaches_open_mark(model, op) => None,
            _ if self.is_timed(model, op) => self.timed(model, op, operands),
            _ => self.operator(model, op, operands),
        };
        let id = kernel.map(|kernel| {
            self.work += 1000 + 10 * kernel.runs as u64;
            self.kernels.push(kernel);
            KernelId::from_index(self.kernels.len() - 1)
        });
        self.kernel_ids.insert(key, id);
        id
    }

    /// The atoms that a quantified variable may stand for.
    pub fn domain(&self, model: &Model, variable: VariableId) -> Option<Vec<u64>> {
        let ty = &model[variable].ty;
        tuples_of(&self.algebra.bounds, ty, MOST_WORDS).filter(|_| ty.arity() == Some(1))
    }

    /// The axis along which a variable's value varies.
    pub fn axis(&self, model: &Model, variable: VariableId) -> Option<(Axis, usize)> {
        if self.contexts.variables.contains(&variable) {
            return Some((Axis::Context, self.contexts.values.len()));
        }
        Some((Axis::Variable(variable), self.domain(model, variable)?.len()))
    }

    fn variable(&mut self, model: &Model, variable: VariableId) -> Option<Kernel> {
        let rows: Vec<Value> = match self.contexts.variables.iter().position(|&each| each == variable) {
            Some(index) => self.contexts.values.iter().map(|values| values[index].clone()).collect(),
            None => self.domain(model, variable)?.into_iter().map(Value::atom).collect(),
        };
        if rows.is_empty() && model[variable].ty.arity() != Some(1) {
            return None;
        }
        let (shape, program) = self.compile_rows(0, &rows, Lit::FALSE)?;
        let axis = self.axis(model, variable)?;
        Some(Kernel {
            layout: self.layouts.layout([axis].into_iter().collect(), shape),
            program,
            runs: 1,
            gathers: vec![],
        })
    }

    /// A program that gives several rows in one run, all in the one shape that fits them.
    pub(super) fn compile_rows(&mut self, arguments: usize, rows: &[Value], doubt: Lit) -> Compiled {
        let doubt = self.algebra.circuit.any(rows.iter().map(|row| row.overflow).chain([doubt]));
        // Any literal but a constant asks for a word.
        let word = Lit::positive(1);
        let (row, outputs): (Value, Vec<Lit>) = if matches!(rows.first().map(|row| &row.data), Some(Data::Truth(_))) {
            (word.into(), rows.iter().map(Value::truth).collect())
        } else {
            let matrices = rows.iter().map(|row| self.relation(row)).collect::<Option<Vec<_>>>()?;
            let mut tuples: Vec<u64> = matrices.iter().flat_map(|matrix| &matrix.cells).map(|cell| cell.0).collect();
            tuples.sort_unstable();
            tuples.dedup();
            if tuples.len() * rows.len() > MOST_WORDS {
                return None;
            }
            let outputs = matrices.iter().flat_map(|matrix| tuples.iter().map(|&tuple| matrix.get(tuple))).collect();
            (
                Matrix::new(
                    matrices.first().map_or(1, |matrix| matrix.arity),
                    tuples.iter().map(|&tuple| (tuple, word)),
                )
                .into(),
                outputs,
            )
        };
        let program =
            Program::new(&self.algebra.circuit, &mut self.fixed, &self.placeholders[..arguments], &outputs, doubt)?;
        Some((self.layouts.shape_of(&row).0, program.into()))
    }

    /// A number has no set to stand for it in a universe without integers.
    pub fn relation(&mut self, value: &Value) -> Option<Arc<Matrix>> {
        let is_number = matches!(value.data, Data::Bits(_) | Data::Count(_));
        let has_integers = !self.algebra.bounds[smallscope_alloy::model::SigId::INT].upper.is_empty();
        self.algebra.relation(value).ok().filter(|_| has_integers || !is_number)
    }

    /// A row of this shape over the next unused placeholders.
    pub(super) fn placeholder_row(&mut self, shape: ShapeId, used: &mut usize) -> Value {
        let shape = &self.layouts[shape];
        let first = *used;
        *used += shape.width;
        while self.placeholders.len() < *used {
            self.placeholders.push(self.algebra.circuit.input());
        }
        shape.value.map(|lit| if lit.is_constant() { lit } else { self.placeholders[first + lit.variable() - 1] })
    }

    fn compile(&mut self, arguments: usize, result: &Value, doubt: Lit) -> Compiled {
        if matches!(&result.data, Data::Relation(matrix) if matrix.arity > self.algebra.bounds.greatest_arity()) {
            return None;
        }
        let (shape, outputs) = self.layouts.shape_of(result);
        let doubt = self.algebra.circuit.or(doubt, result.overflow);
        let program =
            Program::new(&self.algebra.circuit, &mut self.fixed, &self.placeholders[..arguments], &outputs, doubt)?;
        self.work += 2000 + 100 * program.cost() as u64;
        Some((shape, program.into()))
    }

    pub(super) fn axes_of(&self, operands: &[LayoutId]) -> Axes {
        let mut axes: Axes = operands.iter().flat_map(|&operand| self.layouts[operand].axes.clone()).collect();
        axes.sort_unstable();
        axes.dedup();
        axes
    }

    /// Runs once for each row over `axes`. Each run takes the rows of an operand that are `within` that row.
    pub(super) fn kernel(
        &mut self,
        axes: Axes,
        compiled: Compiled,
        operands: &[LayoutId],
        within: &[Vec<u32>],
    ) -> Option<Kernel> {
        let (shape, program) = compiled?;
        let runs = row_count(&axes);
        if runs.saturating_mul(program.cost()) > 16 * MOST_WORDS {
            return None;
        }
        let gather = |(&operand, within): (&LayoutId, &Vec<u32>)| {
            let layout = &self.layouts[operand];
            let rows = select_rows(&axes, &layout.axes);
            let offsets =
                rows.iter().flat_map(|row| within.iter().map(move |inner| (row + inner) * layout.width as u32));
            Gather { width: layout.width, per_run: within.len(), offsets: offsets.collect() }
        };
        let gathers = operands.iter().zip(within).map(gather).collect();
        Some(Kernel { layout: self.layouts.layout(axes, shape), program, runs, gathers })
    }

    fn operator(&mut self, model: &Model, op: Op, operands: &[LayoutId]) -> Option<Kernel> {
        let key = (op, operands.iter().map(|&operand| self.layouts[operand].shape).collect::<SmallVec<_>>());
        let compiled = self.programs.get(&key).cloned().unwrap_or_else(|| {
            let compiled = self.compile_operator(model, op, &key.1);
            self.programs.insert(key, compiled.clone());
            compiled
        });
        self.kernel(self.axes_of(operands), compiled, operands, &vec![vec![0]; operands.len()])
    }

    fn reaches_open_mark(&self, model: &Model, op: Op) -> bool {
        let reached = model.definition(op).map(|body| model.reachable([body])).unwrap_or_default();
        reached.iter().any(|&id| matches!(model[id].op, Op::Mark(mark) if self.open.contains(&mark)))
    }

    fn compile_operator(&mut self, model: &Model, op: Op, shapes: &[ShapeId]) -> Compiled {
        let mut used = 0;
        let rows: Vec<Value> = shapes.iter().map(|&shape| self.placeholder_row(shape, &mut used)).collect();
        let sizes = rows.iter().map(|row| if let Data::Relation(matrix) = &row.data { matrix.cells.len() } else { 1 });
        let is_product = matches!(op, Op::Binary(smallscope_alloy_syntax::ast::Binary::Product(..)));
        if is_product && sizes.product::<usize>() > MOST_WORDS {
            return None;
        }
        let (result, doubt) = self
            .algebra
            .noting_overflow(|algebra| Translator::new(model, algebra, Marks::Original, None).apply(op, &rows));
        self.compile(used, &result.ok()?, doubt)
    }

    fn binder(
        &mut self,
        model: &Model,
        binder: Binder,
        groups: &[VariableGroup],
        operands: &[LayoutId],
    ) -> Option<Kernel> {
        let variables: Vec<VariableId> = groups.iter().flat_map(|group| group.variables.iter().copied()).collect();
        let domains = variables.iter().map(|&each| self.domain(model, each)).collect::<Option<Vec<_>>>()?;
        let inner: Axes =
            variables.iter().zip(&domains).map(|(&each, atoms)| (Axis::Variable(each), atoms.len())).collect();
        if row_count(&inner) > MOST_WORDS {
            return None;
        }
        // For each operand: the rows that one run reads, and the value that each binding of the variables gives it.
        let mut used = 0;
        let mut within = Vec::new();
        let mut values = Vec::new();
        for &operand in operands {
            let selected = select_rows(&inner, &self.layouts[operand].axes);
            let mut rows = selected.clone();
            rows.sort_unstable();
            rows.dedup();
            let placed: Vec<Value> =
                rows.iter().map(|_| self.placeholder_row(self.layouts[operand].shape, &mut used)).collect();
            values.push(
                selected.iter().map(|row| placed[rows.partition_point(|each| each < row)].clone()).collect::<Vec<_>>(),
            );
            within.push(rows);
        }
        let indices: Vec<Vec<u32>> = inner.iter().map(|&axis| select_rows(&inner, &[axis])).collect();
        let mut cases = Vec::new();
        for binding in 0..row_count(&inner) {
            let atoms: Vec<u64> = domains.iter().zip(&indices).map(|(atoms, at)| atoms[at[binding] as usize]).collect();
            let mut guards = Vec::new();
            let mut next = 0;
            for (group, bound) in groups.iter().zip(&values) {
                let bound = self.relation(&bound[binding])?;
                let own = &atoms[next..][..group.variables.len()];
                // A function may return more than its declaration says.
                if bound.cells.iter().any(|cell| domains[next].binary_search(&cell.0).is_err()) {
                    return None;
                }
                guards.extend(own.iter().map(|&atom| bound.get(atom)));
                guards.push(Lit::constant(!group.disjoint || (1..own.len()).all(|at| !own[..at].contains(&own[at]))));
                next += own.len();
            }
            let columns = atoms.iter().map(|&atom| atom as u32).filter(|_| binder == Binder::Comprehension);
            let tuple = self.algebra.bounds.tuple(columns);
            let guard = self.algebra.circuit.all(guards);
            cases.push(Case { tuple, guard, body: values[groups.len()][binding].clone() });
        }
        let result = self.algebra.bind(binder, variables.len(), &cases);
        let compiled = self.compile(used, &result, Lit::FALSE);
        let mut axes = self.axes_of(operands);
        axes.retain(|axis| !inner.contains(axis));
        self.kernel(axes, compiled, operands, &within)
    }
}
