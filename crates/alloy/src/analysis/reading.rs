//! Reads an instance off the solver's model.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallscope_sat::Lit;

use super::Analysis;
use crate::model::SigKind;
use crate::scene::witness_prefix;
use crate::translate::{Matrix, Skolem};
use crate::{Instance, Lasso, State, Tuples, Witness};

impl Analysis<'_> {
    /// `loops` has one literal for each state of a trace, and none for a static instance.
    pub(super) fn read_instance(&self, loops: &[Lit]) -> Instance {
        let model = self.model;
        let witness = |skolem: &Skolem| {
            let label = skolem.function.map_or(&self.command.label, |function| &model[function].name);
            let prefix = witness_prefix(label);
            let values =
                skolem.variables.iter().map(|(variable, matrix)| (*variable, self.read(matrix, &FxHashMap::default())));
            Witness { binder: skolem.binder, values: values.collect(), prefix: skolem.required.then_some(prefix) }
        };
        let lasso = loops.iter().position(|&starts| self.solver.value(starts)).map(|loop_start| Lasso {
            later: (1..loops.len()).map(|state| self.read_state(state)).collect(),
            loop_start,
        });
        let State { sigs, fields } = self.read_state(0);
        Instance { sigs, fields, lasso, witnesses: self.memory.skolems.iter().map(witness).collect() }
    }

    fn read_state(&self, state: usize) -> State {
        let model = self.model;
        let circuit = &self.algebra.circuit;
        let sigs = &self.algebra.state(state).sigs;
        let fields = &self.fields[state];
        // `univ`, a signature declared with `=` and a defined field are gates, which may have no variable in the solver.
        let is_derived = |kind: &SigKind| matches!(kind, SigKind::Extreme | SigKind::Subset { whole: true, .. });
        let derived_sigs = model.sigs.iter().zip(sigs).filter(|(sig, _)| is_derived(&sig.kind)).map(|each| each.1);
        let defined = model.fields.iter().zip(fields).filter(|(field, _)| field.defined).map(|each| each.1);
        let mut gates = FxHashMap::default();
        for node in circuit.cone(derived_sigs.chain(defined).flat_map(|matrix| matrix.lits()), |_| false) {
            if !circuit.operands(node).is_empty() {
                gates
                    .insert(node.variable(), circuit.operands(node).iter().all(|&operand| self.holds(operand, &gates)));
            }
        }
        let read = |matrix: &Arc<Matrix>| self.read(matrix, &gates);
        State { sigs: sigs.iter().map(read).collect(), fields: fields.iter().map(read).collect() }
    }

    fn holds(&self, lit: Lit, gates: &FxHashMap<usize, bool>) -> bool {
        gates.get(&lit.variable()).map_or_else(|| self.solver.value(lit), |&value| value != lit.is_negated())
    }

    fn read(&self, matrix: &Matrix, gates: &FxHashMap<usize, bool>) -> Tuples {
        let present = matrix.cells.iter().filter(|cell| self.holds(cell.1, gates));
        Tuples { arity: matrix.arity, tuples: present.map(|cell| cell.0).collect() }
    }
}
