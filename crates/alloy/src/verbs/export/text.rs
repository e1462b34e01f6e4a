//! One line per relation.

use super::Solution;
use crate::Tuples;
use crate::model::SigId;
use crate::verbs::instance::in_braces;

pub(super) fn text(solution: &Solution<'_>) -> String {
    let Solution { model, instance, bounds, .. } = *solution;
    let names = instance.atom_names(model, bounds);
    let line = |name: String, value: &Tuples| {
        let tuples = value.tuples.iter().map(|&tuple| solution.bounds.named(tuple, value.arity, &names));
        format!("{name}={}\n", in_braces(&tuples.collect::<Vec<_>>()))
    };
    let mut text = "---Trace---\n".to_owned();
    for state in 0..instance.state_count() {
        text += &format!("------State {state}{}-------\n", if state == solution.loop_start() { " (loop)" } else { "" });
        let (sigs, fields) = instance.state(state);
        for (id, atoms) in (0..).map(SigId::from_index).zip(sigs) {
            text += &line(solution.label(id), atoms);
            let own = model.fields.iter().zip(fields).filter(|(field, _)| field.sig == id);
            text.extend(own.map(|(field, value)| line(format!("{}<:{}", solution.label(id), field.name), value)));
        }
        text.extend(
            instance.shown_witnesses(model).into_iter().map(|(name, _, value)| line(format!("skolem {name}"), value)),
        );
    }
    text
}
