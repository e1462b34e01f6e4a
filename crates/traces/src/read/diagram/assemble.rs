//! Makes an interaction of a diagram's statements.

use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, MAX_NESTING, Span};

use super::label::{shown, with_parameters};
use super::{Arrow, Frame, OUTSIDE, Statement, Statements, is_among, keyword};
use crate::model::{End, Interaction, Lifelines, LoopKind, MAX_LIFELINES, Message, Operator, Signature};

/// A frame takes up to three levels of an interaction, and each `break` two more.
const MOST_FRAMES: usize = MAX_NESTING / 5;
/// The words by which a loop's label says that its rounds overlap.
const CONCURRENT: &str = "concurrent concurrently parallel";

struct Open {
    frame: Frame,
    label: String,
    span: Span,
    /// Each a sequence. The last is being read.
    operands: Vec<Vec<Interaction>>,
}

impl Open {
    fn new(frame: Frame, label: String, span: Span) -> Self {
        Self { frame, label, span, operands: vec![Vec::new()] }
    }

    fn current(&mut self) -> &mut Vec<Interaction> {
        self.operands.last_mut().expect("a frame has an operand")
    }
}

struct Assembler<'a> {
    signature: &'a mut Signature,
    warnings: &'a mut Vec<Diagnostic>,
    /// By the name that arrows use.
    ends: FxHashMap<String, End>,
}

pub(super) fn interaction(
    statements: Statements,
    signature: &mut Signature,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Interaction, Diagnostic> {
    let Some(&(start, _)) = statements.first() else { return Ok(Interaction::Empty) };
    let mut assembler = Assembler { signature, warnings, ends: FxHashMap::default() };
    assembler.declare_participants(&statements)?;
    let mut outer = Vec::new();
    let mut open = Open::new(Frame::Group, String::new(), start);
    let mut breaks = 0;
    for (span, statement) in statements {
        match statement {
            Statement::Participant { .. } => {}
            Statement::Ignored(why) => assembler.warnings.push(Diagnostic::new(span, why)),
            Statement::Arrow(arrow) => assembler.add_arrow(&arrow, open.current()),
            Statement::Open(frame, label) => {
                breaks += usize::from(frame == Frame::Break);
                if outer.len() >= MOST_FRAMES || breaks > MOST_FRAMES {
                    let message = format!("a diagram may nest {MOST_FRAMES} frames, and have as many of `break`");
                    return Err(Diagnostic::new(span, message));
                }
                outer.push(std::mem::replace(&mut open, Open::new(frame, label, span)));
            }
            Statement::Else if outer.is_empty() => return Err(Diagnostic::new(span, "this is in no frame")),
            Statement::Else => open.operands.push(Vec::new()),
            Statement::End => {
                let parent = outer.pop().ok_or_else(|| Diagnostic::new(span, "there is no frame to end here"))?;
                let closed = assembler.close(std::mem::replace(&mut open, parent));
                open.current().push(closed);
            }
        }
    }
    while let Some(parent) = outer.pop() {
        assembler.warnings.push(Diagnostic::new(open.span, "this frame has no `end`, so it ends with the diagram"));
        let closed = assembler.close(std::mem::replace(&mut open, parent));
        open.current().push(closed);
    }
    Ok(assembler.close(open))
}

fn loop_kind(label: &str) -> Option<LoopKind> {
    let kinds = [LoopKind::Strict, LoopKind::HeadFirst, LoopKind::Weak, LoopKind::Parallel];
    kinds.into_iter().find(|kind| kind.keyword().to_lowercase() == keyword(label).0)
}

impl Assembler<'_> {
    /// A lifeline has the name that its box shows, unless another box shows the same.
    fn declare_participants(&mut self, statements: &Statements) -> Result<(), Diagnostic> {
        let mut participants: Vec<(&str, String, Span)> = Vec::new();
        for (span, statement) in statements {
            let mentions = match statement {
                Statement::Participant { id, label } => [Some((id, label.as_ref())), None],
                Statement::Arrow(arrow) => [&arrow.from, &arrow.to].map(|end| end.as_ref().map(|id| (id, None))),
                _ => continue,
            };
            for (id, label) in mentions.into_iter().flatten() {
                let name = || shown(label.unwrap_or(id)).join(" ");
                match participants.iter().position(|(known, ..)| known == id) {
                    Some(place) if label.is_some() => participants[place].1 = name(),
                    Some(_) => {}
                    None if participants.len() > MAX_LIFELINES => return Err(too_many(*span)),
                    None => participants.push((id, name(), *span)),
                }
            }
        }
        for (id, name, span) in &participants {
            if name == OUTSIDE {
                self.ends.insert(id.to_string(), End::Environment);
                continue;
            }
            let alias = shown(id).join(" ");
            let is_own = !name.is_empty() && participants.iter().filter(|(_, other, _)| other == name).count() == 1;
            let lifeline = self.signature.lifelines.declare(if is_own { name } else { &alias });
            if lifeline >= MAX_LIFELINES {
                return Err(too_many(*span));
            }
            self.signature.aliases.push((alias, lifeline));
            self.ends.insert(id.to_string(), End::Lifeline(lifeline));
        }
        Ok(())
    }

    fn add_arrow(&mut self, arrow: &Arrow, sequence: &mut Vec<Interaction>) {
        let end = |id: &Option<String>| id.as_ref().map_or(End::Environment, |id| self.ends[id]);
        let from = end(&arrow.from);
        let to = Vec::from_iter(end(&arrow.to).lifeline().map(End::Lifeline));
        let lines = shown(&arrow.label);
        let label = lines.join(" ");
        let (name, parameters) = with_parameters(&label);
        let message = Interaction::Message(Message {
            parameters: parameters.into_iter().map(|name| self.signature.parameters.declare(name)).collect(),
            may_be_lost: arrow.may_be_lost,
            is_reply: arrow.is_dashed,
            headline: (lines.len() > 1).then(|| lines[0].as_str().into()),
            ..Message::new(from, self.signature.messages.declare(name), to)
        });
        match sequence.pop_if(|_| arrow.is_beside_previous) {
            Some(Interaction::Combined(Operator::Par, mut operands)) => {
                operands.push(message);
                sequence.push(Interaction::Combined(Operator::Par, operands));
            }
            Some(previous) => sequence.push(Interaction::Combined(Operator::Par, vec![previous, message])),
            None => sequence.push(message),
        }
    }

    fn close(&mut self, Open { frame, label, span, operands }: Open) -> Interaction {
        let mut operands: Vec<_> = operands.into_iter().map(|own| Interaction::of(Operator::Seq, own)).collect();
        let is_generic = matches!(frame, Frame::Group | Frame::Critical);
        if let Some(operator) = self.operator(&label).filter(|_| is_generic) {
            return Interaction::of(operator, operands);
        }
        let mut warn = |message: String| self.warnings.push(Diagnostic::new(span, message));
        match (frame, loop_kind(&label)) {
            (Frame::Loop | Frame::Group, Some(kind)) => {
                Interaction::Loop(kind, Interaction::of(Operator::Alt, operands).into())
            }
            (Frame::Loop, None) => {
                let label = label.to_lowercase();
                let mut words = label.split(|next: char| !next.is_alphabetic());
                let kind =
                    if words.any(|word| is_among(CONCURRENT, word)) { LoopKind::Parallel } else { LoopKind::Weak };
                Interaction::Loop(kind, Interaction::of(Operator::Alt, operands).into())
            }
            (Frame::Alt, _) if operands.len() > 1 => Interaction::Combined(Operator::Alt, operands),
            (Frame::Alt | Frame::Opt, _) => Interaction::of(Operator::Alt, operands).optional(),
            (Frame::Break, _) => Interaction::Break(Interaction::of(Operator::Alt, operands).into()),
            (Frame::Par, _) => {
                if operands.len() == 1 {
                    warn("this `par` has one part, so its messages keep their order".to_owned());
                }
                Interaction::of(Operator::Par, operands)
            }
            (Frame::Critical | Frame::Group, _) if is_among("neg assert ignore consider sync", &keyword(&label).0) => {
                warn(format!("`{}` has no meaning here, so its messages are read as any others", keyword(&label).0));
                Interaction::of(Operator::Par, operands)
            }
            (Frame::Critical, _) if operands.len() > 1 => {
                let options = Interaction::of(Operator::Alt, operands.split_off(1));
                operands.push(options.optional());
                Interaction::Combined(Operator::Seq, operands)
            }
            (Frame::Critical | Frame::Group, _) => Interaction::of(Operator::Alt, operands),
        }
    }

    /// The operator that a group's label names, as when `draw` has written it.
    fn operator(&self, label: &str) -> Option<Operator> {
        let label = shown(label).join(" ");
        match keyword(&label) {
            (word, "") if word == "strict" => Some(Operator::Strict),
            (word, "") if word == "seq" => Some(Operator::Seq),
            (word, names) if word == "coreg" => {
                let lifelines =
                    names.split(',').map(|name| self.signature.lifelines.find(name.trim_matches([' ', '\''])));
                lifelines.collect::<Option<Lifelines>>().map(Operator::Coreg)
            }
            _ => None,
        }
    }
}

fn too_many(span: Span) -> Diagnostic {
    Diagnostic::new(span, format!("there are more participants than the limit of {MAX_LIFELINES}"))
}
