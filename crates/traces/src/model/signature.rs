use rustc_hash::FxHashMap;

use super::{Event, Lifelines, Message};

/// The declared names.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub(crate) lifelines: Names,
    pub(crate) messages: Names,
    pub(crate) gates: Names,
    pub(crate) parameters: Names,
    /// The short names by which a diagram refers to its lifelines.
    pub(crate) aliases: Vec<(String, usize)>,
    /// The names are a diagram's free text, which logs need not spell exactly.
    pub(crate) is_free_text: bool,
}

impl Signature {
    pub(crate) fn all_lifelines(&self) -> Lifelines {
        (0..self.lifelines.len()).collect()
    }

    /// As in a multi-trace file: `a!m`, or `{a!m,b?m}`.
    pub fn show(&self, event: &Event) -> String {
        let mut text = String::new();
        self.write(event, &mut text);
        text
    }

    pub(crate) fn write(&self, event: &Event, text: &mut String) {
        let is_set = event.actions().len() > 1;
        text.push_str(if is_set { "{" } else { "" });
        for (index, action) in event.actions().iter().enumerate() {
            text.push_str(if index > 0 { "," } else { "" });
            write_name(self.lifelines.name(action.lifeline()), text);
            text.push(if action.is_emission() { '!' } else { '?' });
            write_name(self.messages.name(action.message()), text);
        }
        text.push_str(if is_set { "}" } else { "" });
    }

    pub(crate) fn show_lifelines(&self, lifelines: Lifelines) -> String {
        let mut text = String::new();
        for (index, lifeline) in lifelines.iter().enumerate() {
            text.push_str(if index > 0 { "," } else { "" });
            write_name(self.lifelines.name(lifeline), &mut text);
        }
        text
    }

    /// A message's name, with its parameters.
    pub(crate) fn label(&self, message: &Message) -> String {
        let name = self.messages.name(message.name);
        let parameters: Vec<&str> = message.parameters.iter().map(|&own| self.parameters.name(own)).collect();
        if parameters.is_empty() { name.to_owned() } else { format!("{name}({})", parameters.join(", ")) }
    }
}

/// In quotes, unless it is a name of HIBOU's. No name has a quote.
fn write_name(name: &str, text: &mut String) {
    let is_plain = name.starts_with(char::is_alphabetic) && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    let quote = if is_plain { "" } else { "\"" };
    text.extend([quote, name, quote]);
}

/// Names of one sort, numbered in the order of their declaration.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    names: Vec<String>,
    indices: FxHashMap<String, usize>,
}

impl Names {
    /// Declaring a name again changes nothing.
    pub fn declare(&mut self, name: &str) -> usize {
        self.find(name).unwrap_or_else(|| {
            self.indices.insert(name.to_owned(), self.names.len());
            self.names.push(name.to_owned());
            self.names.len() - 1
        })
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    pub fn name(&self, index: usize) -> &str {
        &self.names[index]
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.names.iter().map(String::as_str)
    }
}

/// An emission or a reception of a message on a lifeline. Emissions sort first.
///
/// A source of the greatest size declares fewer than the 2^24 messages that fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Action(u32);

impl Action {
    pub fn new(lifeline: usize, is_emission: bool, message: usize) -> Self {
        Self(u32::from(!is_emission) << 31 | (lifeline as u32) << 24 | message as u32)
    }

    pub fn is_emission(self) -> bool {
        self.0 >> 31 == 0
    }

    pub fn lifeline(self) -> usize {
        (self.0 >> 24 & 0x7f) as usize
    }

    pub fn message(self) -> usize {
        (self.0 & 0xff_ffff) as usize
    }
}
