//! Inference rules and reduction graphs as lines of text.

use smallscope_jobs::alpha::{AlphaGraph, AlphaRule};
use smallscope_native::terminal::style::{ACCENT, DIM, NAME};
use smallscope_native::terminal::text::{one_line, pad};
use unicode_width::UnicodeWidthStr;

use super::view::place;

/// Premises that are wider together stand one above the other.
const WIDEST_RULE: usize = 100;

pub fn rule_lines(rules: &[AlphaRule], own_file: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for rule in rules {
        let mut premises: Vec<String> = rule.premises.iter().map(|premise| one_line(premise)).collect();
        if premises.len() > 1 && premises.join("    ").width() <= WIDEST_RULE {
            premises = vec![premises.join("    ")];
        }
        let conclusion = one_line(&rule.conclusion);
        let width = premises.iter().chain([&conclusion]).map(|text| text.width()).max().unwrap_or(0);
        let centred = |text: &String| format!("{}{text}", " ".repeat((width - text.width()) / 2));
        lines.push(String::new());
        lines.extend(premises.iter().map(centred));
        lines.push(format!("{DIM}{}{DIM:#} {ACCENT}{}{ACCENT:#}", "─".repeat(width), place(&rule.clause, own_file)));
        lines.push(centred(&conclusion));
    }
    lines
}

pub fn graph_lines(graph: &AlphaGraph, own_file: &str) -> Vec<String> {
    let width = graph.nodes.len().to_string().len();
    let mut edges = graph.edges.iter().peekable();
    let mut lines = Vec::new();
    for (number, node) in (0..).zip(&graph.nodes) {
        let remark = match (node.is_normal, node.is_explored) {
            (true, _) => format!("  {DIM}normal form{DIM:#}"),
            (_, false) => format!("  {DIM}not followed to its end{DIM:#}"),
            _ => String::new(),
        };
        lines.push(format!("{NAME}{}{NAME:#} {}{remark}", pad(&number.to_string(), width), one_line(&node.term)));
        while let Some(edge) = edges.next_if(|edge| edge.from == number) {
            let rule = edge.clause.as_ref().map(|clause| format!("  {ACCENT}{}{ACCENT:#}", place(clause, own_file)));
            lines.push(format!("{} → {}{}", pad("", width), edge.to, rule.unwrap_or_default()));
        }
    }
    lines
}
