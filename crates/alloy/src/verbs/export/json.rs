//! Each state as a map from atoms to the values of their fields.

use std::collections::BTreeMap;

use serde_json::json;

use super::{image, signatures, skolems};
use crate::verbs::{Instance, Relation};

pub fn json(instance: &Instance) -> String {
    let state = |(index, state): (usize, &[Relation])| {
        let mut values: BTreeMap<&str, BTreeMap<&str, _>> = BTreeMap::new();
        for (sig, fields) in signatures(state) {
            for atom in sig.tuples.iter().flatten() {
                values
                    .entry(atom)
                    .or_default()
                    .extend(fields.iter().map(|field| (field.name.as_str(), image(field, atom))));
            }
        }
        let skolems: BTreeMap<_, _> =
            skolems(state).map(|each| (&each.name, json!({ "arity": each.arity, "data": each.tuples }))).collect();
        json!({ "messages": [], "skolems": skolems, "state": index, "values": values })
    };
    let instances: Vec<_> = instance.states().enumerate().map(state).collect();
    let loop_start = instance.trace.as_ref().map_or(-1, |trace| i64::from(trace.loop_start));
    format!("{:#}\n", json!({ "instances": instances, "loopstate": loop_start }))
}
