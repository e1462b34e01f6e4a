//! What a verb is, and its description for the front ends.

use serde::Serialize;
use serde_json::Value;

use crate::{File, Flag, OptionValue, Origin, Runner, Shape};

/// One thing that an engine does. To be offered, it needs a line in the list of `smallscope-jobs`.
pub trait Verb {
    type Options: OptionValue + Default + Serialize;
    /// The details of its reports.
    type Result: Send;
    /// What it says while it runs: [`Infallible`](std::convert::Infallible) if nothing.
    type Progress;

    const USAGE: Usage;

    fn run(options: &Self::Options, runner: &Runner<'_, Self::Result, Self::Progress>);

    /// The words that are no flags, in a command line that runs it on these files. `None` if no line can.
    fn operands(_options: &Self::Options, files: &[File]) -> Option<Vec<String>> {
        Some(vec![files.first()?.name.clone()])
    }
}

/// How a verb is offered.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// One line of help. A verb without it serves only the playground's editor.
    pub about: &'static str,
    /// Follows the options in the help.
    pub examples: &'static str,
    /// The help for its files.
    pub files: &'static str,
    /// Whether the playground shows its results, so that a link to them is of use.
    pub is_linkable: bool,
    /// Whether it gives a verdict on a file and makes nothing else, as the jobs of a batch must.
    pub is_batchable: bool,
    /// Fields that it shares with another verb, and has no flag for, by their JSON pointers.
    pub without: &'static [&'static str],
    /// Such fields that have another flag here.
    pub renamed: &'static [(&'static str, &'static str)],
}

impl Usage {
    pub const EDITOR: Self = Self {
        about: "",
        examples: "",
        files: "",
        is_linkable: false,
        is_batchable: false,
        without: &[],
        renamed: &[],
    };

    /// Of a verb that is offered everywhere.
    pub const fn new(about: &'static str, files: &'static str, examples: &'static str) -> Self {
        Self { about, examples, files, is_linkable: true, is_batchable: true, ..Self::EDITOR }
    }

    /// Of a verb that makes files, which only the command line does.
    pub const fn making(about: &'static str, files: &'static str, examples: &'static str) -> Self {
        Self { about, examples, files, ..Self::EDITOR }
    }
}

/// A verb without its types.
#[derive(Clone, Copy)]
pub struct Description {
    pub usage: Usage,
    shape: Shape,
    defaults: fn() -> String,
}

impl Description {
    pub const fn of<V: Verb>() -> Self {
        // As text, so that the wasm holds one writer for each type of options.
        let defaults = || serde_json::to_string(&V::Options::default()).expect("options are plain data");
        Self { usage: V::USAGE, shape: V::Options::SHAPE, defaults }
    }

    pub fn defaults(&self) -> Value {
        serde_json::from_slice((self.defaults)().as_bytes()).expect("it has just been written")
    }

    /// All of its options, with or without a flag.
    pub fn flags(&self) -> Vec<Flag> {
        let mut flags = Vec::new();
        Flag::collect(self.shape, "", &self.defaults(), &mut flags);
        for flag in &mut flags {
            if self.usage.without.contains(&flag.pointer.as_str()) {
                flag.origin = Origin::LinkOnly;
            }
            if let Some((_, long)) = self.usage.renamed.iter().find(|(pointer, _)| *pointer == flag.pointer) {
                flag.long = (*long).to_owned();
            }
        }
        flags
    }
}
