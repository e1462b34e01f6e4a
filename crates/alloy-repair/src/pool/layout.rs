//! How the value of a term is stored: one row for each binding of its free variables, one word for each cell of a row.

use rustc_hash::FxHashMap;
use smallscope_alloy::Bounds;
use smallscope_alloy::model::{Type, VariableId};
use smallscope_alloy::translate::{Data, Value};
use smallscope_core::id_type;
use smallscope_sat::Lit;
use smallvec::SmallVec;

id_type!(pub(crate) ShapeId);
id_type!(pub(crate) LayoutId);

/// Something that a value depends on besides the instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Axis {
    /// The values of the variables around the mark, each time that the oracle reaches it.
    Context,
    Variable(VariableId),
    /// The states of a lasso.
    Time,
}

/// Axes in rising order, each with its length. The last varies fastest from row to row.
pub(crate) type Axes = SmallVec<[(Axis, usize); 3]>;

pub(crate) fn row_count(axes: &[(Axis, usize)]) -> usize {
    axes.iter().fold(1, |rows, axis| rows.saturating_mul(axis.1))
}

/// For each row over `outer`, the row over `inner` that it selects. An axis that `outer` lacks stands at zero.
pub(crate) fn select_rows(outer: &[(Axis, usize)], inner: &[(Axis, usize)]) -> Vec<u32> {
    outer.iter().fold(vec![0], |rows, axis| {
        let stride = inner.iter().position(|each| each == axis).map_or(0, |at| row_count(&inner[at + 1..]));
        rows.iter().flat_map(|&row| (0..axis.1).map(move |index| row + (index * stride) as u32)).collect()
    })
}

/// Every tuple of a type, in rising order, unless there are more than `most`.
pub(crate) fn tuples_of(bounds: &Bounds, ty: &Type, most: usize) -> Option<Vec<u64>> {
    let mut tuples = Vec::new();
    for product in ty.products() {
        let size = product.iter().fold(1, |size: usize, &sig| size.saturating_mul(bounds[sig].upper.len()));
        if size > most || product.len() > bounds.greatest_arity() {
            return None;
        }
        tuples.extend(product.iter().fold(vec![0], |prefixes, &sig| {
            let longer = |&prefix: &u64| {
                bounds[sig].upper.iter().map(move |&atom| prefix << bounds.column_bits | u64::from(atom))
            };
            prefixes.iter().flat_map(longer).collect()
        }));
    }
    tuples.sort_unstable();
    tuples.dedup();
    Some(tuples)
}

/// One row: a value in which `Lit::positive(n + 1)` stands for word `n`. Constant cells take no word.
pub(crate) struct Shape {
    pub value: Value,
    pub width: usize,
}

/// The cells of a formula or a relation. A formula has one, for the tuple 0.
pub(crate) fn cells_of(value: &Value) -> Option<Vec<(u64, Lit)>> {
    match &value.data {
        Data::Truth(lit) => Some(vec![(0, *lit)]),
        Data::Relation(matrix) => Some(matrix.cells.clone()),
        _ => None,
    }
}

pub(crate) struct Layout {
    pub axes: Axes,
    pub shape: ShapeId,
    pub rows: usize,
    pub width: usize,
}

#[derive(Default)]
pub(crate) struct Layouts {
    shapes: Vec<Shape>,
    shape_ids: FxHashMap<Value, ShapeId>,
    layouts: Vec<Layout>,
    layout_ids: FxHashMap<(Axes, ShapeId), LayoutId>,
}

impl std::ops::Index<ShapeId> for Layouts {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.index()]
    }
}

impl std::ops::Index<LayoutId> for Layouts {
    type Output = Layout;

    fn index(&self, id: LayoutId) -> &Layout {
        &self.layouts[id.index()]
    }
}

impl Layouts {
    /// The shape of a value, and the literal for each of its words.
    pub fn shape_of(&mut self, value: &Value) -> (ShapeId, Vec<Lit>) {
        let mut lits = Vec::new();
        let is_formula = matches!(value.data, Data::Truth(_));
        let value = value.map(|lit| {
            if lit.is_constant() && !is_formula {
                return lit;
            }
            lits.push(lit);
            Lit::positive(lits.len())
        });
        let id = *self.shape_ids.entry(value).or_insert_with_key(|value| {
            self.shapes.push(Shape { value: value.clone(), width: lits.len() });
            ShapeId::from_index(self.shapes.len() - 1)
        });
        (id, lits)
    }

    pub fn layout(&mut self, axes: Axes, shape: ShapeId) -> LayoutId {
        *self.layout_ids.entry((axes, shape)).or_insert_with_key(|(axes, _)| {
            let rows = row_count(axes);
            let width = self.shapes[shape.index()].width;
            self.layouts.push(Layout { axes: axes.clone(), shape, rows, width });
            LayoutId::from_index(self.layouts.len() - 1)
        })
    }
}
