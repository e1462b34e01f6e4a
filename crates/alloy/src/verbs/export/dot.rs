//! A graph for Graphviz, with a cluster for each state of a trace.

use std::collections::BTreeMap;

use smallscope_svg::dot_string as quoted;

use crate::verbs::{Instance, Relation, RelationKind};

pub fn dot(label: &str, instance: &Instance) -> String {
    let mut text = format!("digraph {} {{\n  node [shape=box]\n", quoted(label));
    for (index, state) in instance.states().enumerate() {
        let Some(trace) = &instance.trace else { return text + &statements(state, "", "  ") + "}\n" };
        let title = format!("State {index}{}", if index == trace.loop_start as usize { " (loop)" } else { "" });
        let body = statements(state, &format!("{index}:"), "    ");
        text += &format!("  subgraph cluster_{index} {{\n    label={}\n{body}  }}\n", quoted(&title));
    }
    text + "}\n"
}

/// A tuple is an edge from its first atom to its last. A set is a remark on its atoms.
fn statements(state: &[Relation], prefix: &str, indent: &str) -> String {
    let node = |atom: &str| quoted(&format!("{prefix}{atom}"));
    let mut remarks = BTreeMap::<&str, String>::new();
    let mut edges = String::new();
    for relation in state {
        for tuple in &relation.tuples {
            remarks.entry(&tuple[tuple.len() - 1]).or_default();
            let remark = remarks.entry(&tuple[0]).or_default();
            match tuple.as_slice() {
                [first, middle @ .., last] => {
                    let label = if middle.is_empty() {
                        relation.name.clone()
                    } else {
                        format!("{} [{}]", relation.name, middle.join(", "))
                    };
                    edges += &format!("{indent}{} -> {} [label={}]\n", node(first), node(last), quoted(&label));
                }
                _ if relation.kind != RelationKind::Sig => *remark += &format!("\n({})", relation.name),
                _ => {}
            }
        }
    }
    let nodes = remarks
        .iter()
        .map(|(atom, remark)| format!("{indent}{} [label={}]\n", node(atom), quoted(&format!("{atom}{remark}"))));
    nodes.collect::<String>() + &edges
}
