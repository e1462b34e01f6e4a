//! Sequence diagrams of a model.

mod diagram;
mod mermaid;
mod plantuml;

pub use diagram::to_svg;
pub(crate) use diagram::to_svg_marking;
pub use mermaid::to_mermaid;
pub use plantuml::to_plantuml;

use crate::model::{End, Interaction, Lifelines, Message, Operator, Signature};

/// The label of an operator's frame. Weak sequencing is how a diagram is read anyway, and has no frame.
fn frame_label(operator: &Operator, signature: &Signature) -> Option<String> {
    Some(match operator {
        Operator::Seq => return None,
        Operator::Strict => "strict".to_owned(),
        Operator::Par => "par".to_owned(),
        Operator::Alt => "alt".to_owned(),
        Operator::Coreg(region) => format!("coreg {}", signature.show_lifelines(*region)),
        Operator::Sync(shared) => format!("sync {}", signature.show(shared)),
    })
}

fn ends(message: &Message) -> impl Iterator<Item = End> {
    std::iter::once(message.from).chain(message.to.iter().copied())
}

/// The lifelines that an interaction mentions.
fn lifelines(interaction: &Interaction) -> Lifelines {
    interaction.arrows().into_iter().flat_map(ends).filter_map(End::lifeline).collect()
}

/// The message's label, and the gates that it passes.
fn label(message: &Message, signature: &Signature) -> String {
    let gates = ends(message).filter_map(|end| if let End::Gate(gate) = end { Some(gate) } else { None });
    gates.fold(signature.label(message), |text, gate| format!("{text} [{}]", signature.gates.name(gate)))
}

/// The sender and the receiver of each line that a message is drawn as. `None` is the environment.
fn lines_of(message: &Message) -> impl Iterator<Item = [Option<usize>; 2]> {
    let recipients = if message.to.is_empty() { &[End::Environment] } else { &message.to[..] };
    recipients.iter().map(|to| [message.from.lifeline(), to.lifeline()]).filter(|ends| *ends != [None; 2])
}
