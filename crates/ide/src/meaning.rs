//! Whether two models differ in nothing but their names.

use rustc_hash::FxHashMap;
use smallscope_alloy::Model;
use smallscope_alloy::model::Op;

/// Ids follow the order of the text, so both models give one id to one declaration.
pub(crate) fn is_same(first: &Model, second: &Model) -> bool {
    let mut shapes = Shapes::default();
    let dialects = |model: &Model| model.modules.iter().map(|module| module.syntax.dialect).collect::<Vec<_>>();
    dialects(first) == dialects(second)
        && first.sigs.iter().map(|sig| &sig.kind).eq(second.sigs.iter().map(|sig| &sig.kind))
        && first.commands.iter().map(|each| &each.scope).eq(second.commands.iter().map(|each| &each.scope))
        && shapes.of_roots(first) == shapes.of_roots(second)
}

/// Gives equal trees one number.
#[derive(Default)]
struct Shapes(FxHashMap<(Op, Vec<usize>), usize>);

impl Shapes {
    fn of_roots(&mut self, model: &Model) -> Vec<usize> {
        let mut kept = model.reachable(model.roots());
        // Operands have lower ids than what uses them.
        kept.sort_unstable();
        let mut numbers = vec![0; model.exprs.len()];
        for id in kept {
            let operands = model[id].operands.iter().map(|operand| numbers[operand.index()]).collect();
            let unused = self.0.len();
            numbers[id.index()] = *self.0.entry((model[id].op, operands)).or_insert(unused);
        }
        model.roots().map(|root| numbers[root.index()]).collect()
    }
}
