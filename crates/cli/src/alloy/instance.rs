//! An instance as a table: each relation's name, and beside it its tuples.

use smallscope_jobs::alloy::{Instance, Relation, RelationKind};
use smallscope_native::terminal::style::{ACCENT, DIM};
use smallscope_native::terminal::text::{one_line, pad};
use unicode_width::UnicodeWidthStr;

/// After the first state of a trace, only what has changed is listed.
pub fn table(instance: &Instance) -> Vec<String> {
    let names: Vec<String> = instance.relations.iter().map(name).collect();
    let width = names.iter().map(|name| name.width()).max().unwrap_or(0);
    let (mut lines, mut previous): (_, &[Relation]) = (Vec::new(), &[]);
    for (number, state) in instance.states().enumerate() {
        let remark = if state == previous { ", with no change" } else { "" };
        lines.extend(instance.trace.as_ref().map(|_| format!("{DIM}state {number}{remark}{DIM:#}")));
        for (position, (relation, name)) in state.iter().zip(&names).enumerate() {
            for (index, row) in
                rows(relation).into_iter().enumerate().filter(|_| previous.get(position) != Some(relation))
            {
                lines.push(format!("{ACCENT}{}{ACCENT:#}  {row}", pad(if index == 0 { name } else { "" }, width)));
            }
        }
        previous = state;
    }
    lines.extend(instance.trace.as_ref().map(|trace| format!("{DIM}then state {} again{DIM:#}", trace.loop_start)));
    lines
}

fn name(relation: &Relation) -> String {
    let indent = if relation.kind == RelationKind::Field { "  " } else { "" };
    format!("{indent}{}", one_line(&relation.name))
}

/// Tuples that differ only in their last atom share a row, as in `A$0 -> B$0, B$1`.
fn rows(relation: &Relation) -> Vec<String> {
    let tuples: Vec<Vec<String>> =
        relation.tuples.iter().map(|tuple| tuple.iter().map(|atom| one_line(atom)).collect()).collect();
    let Some(last) = tuples.first().and_then(|tuple| tuple.len().checked_sub(1)) else {
        return vec![format!("{DIM}none{DIM:#}")];
    };
    let widths: Vec<usize> =
        (0..last).map(|column| tuples.iter().map(|tuple| tuple[column].width()).max().unwrap_or(0)).collect();
    let row = |group: &[Vec<String>]| {
        let key = group[0].iter().zip(&widths).map(|(atom, &width)| format!("{} {DIM}->{DIM:#} ", pad(atom, width)));
        key.collect::<String>() + &group.iter().map(|tuple| tuple[last].as_str()).collect::<Vec<_>>().join(", ")
    };
    tuples.chunk_by(|first, second| first[..last] == second[..last]).map(row).collect()
}
