//! A sequence diagram as PlantUML text.

use super::{frame_label, label, lifelines, lines_of};
use crate::model::{Interaction, Message, Model, Operator, Signature};

pub fn to_plantuml(model: &Model) -> String {
    let mut lines = vec!["@startuml".to_owned()];
    // Participants go by numbered aliases, since a lifeline may have the name of a keyword.
    let participant =
        |lifeline| format!("participant \"{}\" as p{lifeline}", plain(model.signature.lifelines.name(lifeline)));
    lines.extend(lifelines(&model.interaction).iter().map(participant));
    write(&model.interaction, &model.signature, 0, &mut lines);
    lines.join("\n") + "\n@enduml\n"
}

/// Keeps text from being taken for markup, or for a call of the preprocessor.
fn plain(text: &str) -> String {
    let escape = |character: char| match character {
        '<' | '%' | '\\' | '"' | '~' | '&' | '#' => format!("<U+{:04X}>", u32::from(character)),
        _ if character.is_control() => " ".to_owned(),
        _ => character.to_string(),
    };
    let text: String = text.chars().map(escape).collect();
    ["__", "**", "//", "--", "[["].iter().fold(text, |text, mark| text.replace(mark, &format!("~{mark}")))
}

fn write(interaction: &Interaction, signature: &Signature, depth: usize, lines: &mut Vec<String>) {
    let indent = "  ".repeat(depth);
    let (heading, operands) = match interaction {
        Interaction::Empty | Interaction::Step(_) => return,
        Interaction::Break(body) => ("break".to_owned(), std::slice::from_ref(&**body)),
        Interaction::Message(message) => {
            return lines.extend(arrows(message, signature).into_iter().map(|arrow| format!("{indent}{arrow}")));
        }
        Interaction::Loop(kind, body) => (format!("group {}", kind.keyword()), std::slice::from_ref(&**body)),
        Interaction::Combined(operator, operands) => match (frame_label(operator, signature), operator) {
            (None, _) => return operands.iter().for_each(|operand| write(operand, signature, depth, lines)),
            (Some(keyword), Operator::Alt | Operator::Par) => (keyword, &operands[..]),
            (Some(label), _) => (format!("group {}", plain(&label)), &operands[..]),
        },
    };
    for (index, operand) in operands.iter().enumerate() {
        lines.push(format!("{indent}{}", if index == 0 { &heading } else { "else" }));
        write(operand, signature, depth + 1, lines);
    }
    lines.push(format!("{indent}end"));
}

/// One for each recipient.
fn arrows(message: &Message, signature: &Signature) -> Vec<String> {
    let shaft = if message.is_reply { "--" } else { "-" };
    let head = if message.is_synchronous { ">" } else { ">>" };
    let cross = if message.may_be_lost { "x" } else { "" };
    let label = plain(&label(message, signature));
    let line = |[from, to]: [Option<usize>; 2]| {
        let from = from.map_or("[".to_owned(), |from| format!("p{from} "));
        let to = to.map_or("]".to_owned(), |to| format!("{cross} p{to}"));
        format!("{from}{shaft}{head}{to} : {label}")
    };
    lines_of(message).map(line).collect()
}
