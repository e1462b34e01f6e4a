//! One boxed table per signature: a row for each atom, and a column for each field.

use unicode_width::UnicodeWidthStr;

use super::{image, signatures, skolems};
use crate::verbs::Instance;

/// The lines of one cell.
type Cell = Vec<String>;

pub fn table(command: &str, solution: usize, instance: &Instance) -> String {
    let entry = |name: &str, value: &dyn std::fmt::Display| format!("{name:<40} {value}\n");
    let mut text = entry("Command", &command) + &entry("Solution index", &solution);
    let loop_start = instance.trace.as_ref().map(|trace| trace.loop_start as usize);
    if let Some(loop_start) = loop_start {
        text += &(entry("Trace length", &instance.states().count()) + &entry("Loop state", &loop_start));
    }
    for (index, state) in instance.states().enumerate() {
        text.push('\n');
        text.extend(loop_start.map(|_| entry("State index", &index)));
        text.extend((loop_start == Some(index)).then(|| entry("Loop back", &true)));
        for (sig, fields) in signatures(state) {
            let mut rows = vec![[sig].into_iter().chain(fields).map(|relation| vec![relation.name.clone()]).collect()];
            for atom in &sig.tuples {
                let cells =
                    fields.iter().map(|field| image(field, &atom[0]).iter().map(|tuple| tuple.join("->")).collect());
                rows.push([atom.clone()].into_iter().chain(cells).collect());
            }
            text += &boxed(&rows);
        }
        let mut rows = vec![vec![vec!["skolem".to_owned()], vec!["value".to_owned()]]];
        rows.extend(
            skolems(state)
                .map(|each| vec![vec![each.name.clone()], each.tuples.iter().map(|tuple| tuple.join("->")).collect()]),
        );
        text.extend((rows.len() > 1).then(|| boxed(&rows)));
    }
    text
}

fn boxed(rows: &[Vec<Cell>]) -> String {
    let width = |column: usize| rows.iter().flat_map(|row| &row[column]).map(|line| line.width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let rule = |left: char, middle: &str, right: char| {
        format!("{left}{}{right}\n", widths.iter().map(|&width| "─".repeat(width)).collect::<Vec<_>>().join(middle))
    };
    let lines = |row: &Vec<Cell>| -> String {
        let line = |index: usize| {
            let texts = row.iter().map(|cell| cell.get(index).map_or("", String::as_str));
            texts
                .zip(&widths)
                .map(|(text, width)| format!("│{text}{}", " ".repeat(width - text.width())))
                .collect::<String>()
                + "│\n"
        };
        (0..row.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
    };
    rule('┌', "┬", '┐') + &rows.iter().map(lines).collect::<Vec<_>>().join(&rule('├', "┼", '┤')) + &rule('└', "┴", '┘')
}
