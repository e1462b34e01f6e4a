//! One line per relation.

use super::Solution;
use crate::Tuples;
use crate::model::SigId;
use crate::verbs::instance::in_braces;

pub(super) fn text(solution: &Solution<'_>) -> String {
    let Solution { model, scene, .. } = *solution;
    let instance = &scene.instance;
    let line = |name: String, value: &Tuples| format!("{name}={}\n", in_braces(&scene.tuples(value)));
    let mut text = "---Trace---\n".to_owned();
    for state in 0..instance.state_count() {
        text += &format!("------State {state}{}-------\n", if state == solution.loop_start() { " (loop)" } else { "" });
        let (sigs, fields) = instance.state(state);
        for (id, atoms) in (0..).map(SigId::from_index).zip(sigs) {
            text += &line(solution.label(id), atoms);
            let own = model.fields.iter().zip(fields).filter(|(field, _)| field.sig == id);
            text.extend(own.map(|(field, value)| line(format!("{}<:{}", solution.label(id), field.name), value)));
        }
        text.extend(scene.derived.iter().map(|each| line(format!("skolem {}", each.name), &each.values[state])));
    }
    text
}
