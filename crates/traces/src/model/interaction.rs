//! Interactions as they are written.

use super::{Event, Lifelines};

#[derive(Clone, Debug)]
pub(crate) enum Interaction {
    Empty,
    Message(Message),
    /// Has two operands or more.
    Combined(Operator, Vec<Interaction>),
    Loop(LoopKind, Box<Interaction>),
    /// May happen in the place of the rest of the innermost loop, or of the whole.
    Break(Box<Interaction>),
    /// A part of a message, in a model that was instantiated for some logs.
    Step(Event),
}

impl Interaction {
    /// As `Combined`, for any number of operands.
    pub fn of(operator: Operator, mut operands: Vec<Self>) -> Self {
        if operands.len() > 1 { Self::Combined(operator, operands) } else { operands.pop().unwrap_or(Self::Empty) }
    }

    pub fn optional(self) -> Self {
        Self::Combined(Operator::Alt, vec![self, Self::Empty])
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Empty | Self::Message(_) | Self::Step(_) => &[],
            Self::Combined(_, operands) => operands,
            Self::Loop(_, body) | Self::Break(body) => std::slice::from_ref(body),
        }
    }

    /// Its messages from top to bottom. An arrow's number is its place in this list.
    pub fn arrows(&self) -> Vec<&Message> {
        let mut arrows = Vec::new();
        let mut pending = vec![self];
        while let Some(interaction) = pending.pop() {
            if let Self::Message(message) = interaction {
                arrows.push(message);
            }
            pending.extend(interaction.operands().iter().rev());
        }
        arrows
    }

    pub fn has_sync(&self) -> bool {
        matches!(self, Self::Combined(Operator::Sync(_), _)) || self.operands().iter().any(Self::has_sync)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub from: End,
    pub name: usize,
    pub is_synchronous: bool,
    pub to: Vec<End>,
    pub parameters: Vec<usize>,
    pub may_be_lost: bool,
    /// It is drawn dashed.
    pub is_reply: bool,
    /// The first line of a label that has several.
    pub headline: Option<Box<str>>,
}

impl Message {
    pub fn new(from: End, name: usize, to: Vec<End>) -> Self {
        let parameters = Vec::new();
        Self { from, name, is_synchronous: false, to, parameters, may_be_lost: false, is_reply: false, headline: None }
    }

    /// The lifelines that send it, or that receive it.
    pub fn actors(&self, is_emission: bool) -> Lifelines {
        let ends = if is_emission { std::slice::from_ref(&self.from) } else { &self.to[..] };
        ends.iter().filter_map(|end| end.lifeline()).collect()
    }

    pub fn is_to_self(&self) -> bool {
        self.to == [self.from]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Lifeline(usize),
    Gate(usize),
    Environment,
}

impl End {
    pub fn lifeline(self) -> Option<usize> {
        match self {
            Self::Lifeline(lifeline) => Some(lifeline),
            Self::Gate(_) | Self::Environment => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Operator {
    Strict,
    Seq,
    Par,
    Alt,
    Coreg(Lifelines),
    Sync(Event),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LoopKind {
    Strict,
    HeadFirst,
    Weak,
    Parallel,
}

impl LoopKind {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Strict => "loopS",
            Self::HeadFirst => "loopH",
            Self::Weak => "loopW",
            Self::Parallel => "loopP",
        }
    }
}
