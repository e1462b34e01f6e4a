//! Commands as reports carry them.

use serde::Serialize;
use smallscope_verb::{Range, ranges};

use crate::Model;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Command {
    pub index: u32,
    pub label: String,
    pub kind: CommandKind,
    /// Whether `expect` predicts an instance.
    pub expect: Option<bool>,
    pub range: Range,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum CommandKind {
    Run,
    Check,
}

pub fn commands_of(model: &Model) -> Vec<Command> {
    let ranges = ranges(&model.sources, &model.commands.iter().map(|command| command.span).collect::<Vec<_>>());
    let described = (0..).zip(&model.commands).zip(ranges).map(|((index, command), range)| {
        let kind = if command.is_check { CommandKind::Check } else { CommandKind::Run };
        Command { index, label: command.label.clone(), kind, expect: command.expect, range }
    });
    described.collect()
}
