//! A sequence diagram as Mermaid text.

use super::{frame_label, label, lifelines, lines_of};
use crate::model::{Interaction, LoopKind, Message, Model, Operator, Signature};
use crate::read::OUTSIDE;

/// Names that cannot be those of participants.
const KEYWORDS: &str = "\
    participant actor create destroy box loop rect opt alt else par par_over and critical option break end left right \
    links link properties details over note activate deactivate title acctitle accdescr autonumber off as \
    sequencediagram outside";

pub fn to_mermaid(model: &Model) -> String {
    let signature = &model.signature;
    let mut lines = vec!["sequenceDiagram".to_owned()];
    if model.interaction.arrows().into_iter().flat_map(lines_of).any(|ends| ends.contains(&None)) {
        lines.push(format!("  participant outside as {OUTSIDE}"));
    }
    lines.extend(lifelines(&model.interaction).iter().map(|lifeline| {
        let name = signature.lifelines.name(lifeline);
        match id(Some(lifeline), signature) {
            id if id == name => format!("  participant {id}"),
            id => format!("  participant {id} as {}", plain(name)),
        }
    }));
    write(&model.interaction, signature, 1, &mut lines);
    lines.join("\n") + "\n"
}

fn id(lifeline: Option<usize>, signature: &Signature) -> String {
    let Some(lifeline) = lifeline else { return "outside".to_owned() };
    let name = signature.lifelines.name(lifeline);
    let is_usable = name.starts_with(char::is_alphabetic)
        && name.chars().all(|next| next.is_alphanumeric() || next == '_')
        && !KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(name));
    if is_usable { name.to_owned() } else { format!("_{lifeline}") }
}

/// Keeps text from being taken for markup, a comment or the next statement.
fn plain(text: &str) -> String {
    let escape = |character: char| match character {
        '#' | ';' | '<' | '>' | '&' | '%' | '\\' | '*' | '~' | '$' => format!("#{};", u32::from(character)),
        _ if character.is_control() => " ".to_owned(),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect::<String>().replace("__", "_#95;").replace("[[", "[#91;")
}

fn write(interaction: &Interaction, signature: &Signature, depth: usize, lines: &mut Vec<String>) {
    let indent = "  ".repeat(depth);
    let mut operands = interaction.operands();
    let (heading, separator) = match interaction {
        Interaction::Empty | Interaction::Step(_) => return,
        Interaction::Message(message) => {
            return lines.extend(arrows(message, signature).map(|arrow| format!("{indent}{arrow}")));
        }
        Interaction::Break(_) => ("break".to_owned(), ""),
        Interaction::Loop(LoopKind::Weak, _) => ("loop".to_owned(), ""),
        Interaction::Loop(LoopKind::Parallel, _) => ("loop concurrently".to_owned(), ""),
        Interaction::Loop(kind, _) => (format!("loop {}", kind.keyword()), ""),
        Interaction::Combined(Operator::Alt, _) if matches!(operands, [_, Interaction::Empty]) => {
            operands = &operands[..1];
            ("opt".to_owned(), "")
        }
        Interaction::Combined(operator, _) => match (frame_label(operator, signature), operator) {
            (None, _) => return operands.iter().for_each(|operand| write(operand, signature, depth, lines)),
            (Some(keyword), Operator::Alt) => (keyword, "else"),
            (Some(keyword), Operator::Par) => (keyword, "and"),
            // The one other frame that has parts.
            (Some(label), _) => (format!("critical {}", plain(&label)), "option"),
        },
    };
    for (index, operand) in operands.iter().enumerate() {
        lines.push(format!("{indent}{}", if index == 0 { &heading } else { separator }));
        write(operand, signature, depth + 1, lines);
    }
    lines.push(format!("{indent}end"));
}

/// One for each recipient.
fn arrows(message: &Message, signature: &Signature) -> impl Iterator<Item = String> {
    let shaft = if message.is_reply { "--" } else { "-" };
    let head = if message.may_be_lost { "x" } else { ">>" };
    let label = plain(&label(message, signature));
    lines_of(message)
        .map(move |[from, to]| format!("{}{shaft}{head}{}: {label}", id(from, signature), id(to, signature)))
}
