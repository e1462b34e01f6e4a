//! Commands that come with a job and not with its model. The search sees them at the end of the text.

use smallscope_alloy::Model;
use smallscope_alloy::model::ROOT_FILE;
use smallscope_alloy::verbs::Case;
use smallscope_core::{Edit, Span, apply_edits};

use super::RepairOptions;
use crate::Repair;
use crate::questions::with_commands;

pub(super) struct Examples<'a> {
    given: &'a Model,
    extended: Option<Model>,
    are_kept: bool,
}

impl<'a> Examples<'a> {
    /// Fails with a mistake in an example.
    pub fn new(case: &Case<'a>, options: &RepairOptions) -> Result<Self, String> {
        let given = case.model;
        let mut examples = Self { given, extended: None, are_kept: options.keep_examples };
        if options.examples.is_empty() {
            return Ok(examples);
        }
        let text = with_commands(case.file, &given.sources[ROOT_FILE].text, &options.examples.join("\n\n"));
        let lookup = |name: &str| {
            given.sources.iter().find(|source| source.name == name).map(|source| Ok(source.text.to_string()))
        };
        let extended = Model::read(case.file, &text, &lookup)
            .map_err(|rejected| format!("an example cannot be read: {}", rejected.diagnostics[0].message))?;
        let is_only_commands = extended.syntax.commands.len() == given.syntax.commands.len() + options.examples.len()
            && [extended.sigs.len(), extended.facts.len(), extended.functions.len(), extended.marks.len()]
                == [given.sigs.len(), given.facts.len(), given.functions.len(), given.marks.len()];
        if !is_only_commands {
            return Err("each example must be one command, such as `run { some A } expect 1`".to_owned());
        }
        examples.extended = Some(extended);
        Ok(examples)
    }

    pub fn model(&self) -> &Model {
        self.extended.as_ref().unwrap_or(self.given)
    }

    /// The same repair of the text as it was given, which has no examples.
    pub fn in_given_text(&self, mut repair: Repair) -> Repair {
        let text = &self.given.sources[ROOT_FILE].text;
        let added = &self.model().sources[ROOT_FILE].text[text.len()..];
        if !added.is_empty() {
            repair.edits.retain(|edit| edit.span.range().end <= text.len());
            let span = Span::new(ROOT_FILE, text.len()..text.len());
            repair.edits.extend(self.are_kept.then(|| Edit { span, text: added.to_owned() }));
            repair.source = apply_edits(text, &repair.edits);
        }
        repair
    }
}
