//! Quick fixes: the likely spelling of a name, and the repairs of a model.

use serde::Deserialize;
use serde_json::{Value, json};
use smallscope_core::nearest_name;
use smallscope_ide::Problem;
use smallscope_jobs::alloy::{Fix, LargerScope};
use smallscope_jobs::{Details, Status, TextEdit, Verdict};

use crate::client::Severity;
use crate::diagnostics::{Study, described};
use crate::files::name_of;
use crate::protocol::{Answer, Identifier, Lines, Range, parameters};
use crate::server::{Call, Server};

const QUICK_FIX: &str = "quickfix";
/// The `triggerKind` of a request that the editor makes of its own accord.
const AUTOMATIC: u8 = 2;
const LONGEST_QUOTE: usize = 80;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Question {
    text_document: Identifier,
    range: Range,
    #[serde(default)]
    context: Context,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Context {
    only: Option<Vec<String>>,
    trigger_kind: Option<u8>,
}

impl Question {
    fn wants_fixes(&self) -> bool {
        self.context.only.as_ref().is_none_or(|kinds| kinds.iter().any(|kind| kind.is_empty() || kind == QUICK_FIX))
    }

    /// On a command that has failed, or on a mark. The cursor is in a mark while that is typed, so there the user must ask.
    fn wants_repairs(&self, study: &Study, lines: &Lines<'_>) -> bool {
        let is_here = |range| lines.range(range).touches(self.range);
        let mut failed = study.outcomes().filter(|(_, report)| report.status == Status::Finding);
        let is_asked = self.context.trigger_kind != Some(AUTOMATIC);
        self.wants_fixes()
            && study.inspection.errors.is_empty()
            && (failed.any(|(item, _)| is_here(item.range))
                || (is_asked && study.inspection.marks.iter().any(|&mark| is_here(mark))))
    }
}

impl Server {
    pub fn actions(&mut self, call: Call, params: Value) -> Answer<()> {
        let question: Question = parameters(params.clone())?;
        let uri = &question.text_document.uri;
        let needs_search = self.studied(uri).is_some_and(|(document, study)| {
            study.repair.is_none() && question.wants_repairs(study, &Lines::new(&document.text))
        });
        if needs_search {
            return self.await_repair(&name_of(uri), call.id, params);
        }
        self.client.answer(call.id, self.known_actions(params));
        Ok(())
    }

    /// Those that need no further search.
    pub fn known_actions(&self, params: Value) -> Answer {
        let question: Question = parameters(params)?;
        let studied = self.studied(&question.text_document.uri).filter(|_| question.wants_fixes());
        let Some((document, study)) = studied else { return Ok(json!([])) };
        let name = name_of(&document.uri);
        let lines = Lines::new(&document.text);
        let mut actions = Vec::new();
        for error in study.inspection.errors.iter().filter(|error| error.place.file == name) {
            let range = lines.range(error.place.range);
            let is_on_line = range.start.line <= question.range.end.line && question.range.start.line <= range.end.line;
            if let Some(edit) = respelling(error, &document.text[lines.span(range)]).filter(|_| is_on_line) {
                let mut action = self.action(format!("Change to `{}`", edit.text), &[(&name, &[edit])], true);
                action["diagnostics"] = json!([described(error, Severity::Error, &lines)]);
                actions.push(action);
            }
        }
        if let Some(report) = study.repair.as_ref().filter(|_| question.wants_repairs(study, &lines))
            && let (Verdict::Repaired, Details::AlloyRepair(repair)) = (report.verdict, &report.details)
        {
            for (rank, fix) in [&repair.best].into_iter().chain(&repair.alternatives).enumerate() {
                let mut edited = vec![(name.as_str(), fix.edits.as_slice())];
                edited.extend(fix.modules.iter().map(|module| (module.file.as_str(), module.edits.as_slice())));
                actions.push(self.action(title(fix), &edited, rank == 0));
            }
        }
        Ok(actions.into())
    }

    fn action(&self, title: String, edited: &[(&str, &[TextEdit])], is_preferred: bool) -> Value {
        let edit = self.files.workspace_edit(edited, self.client.can.versioned_edits);
        json!({ "title": title, "kind": QUICK_FIX, "isPreferred": is_preferred, "edit": edit })
    }
}

/// The edit that takes an error's "did you mean". `written` is the text that the error is about.
fn respelling(error: &Problem, written: &str) -> Option<TextEdit> {
    let meant = error.help.as_ref()?.strip_prefix("did you mean `")?.strip_suffix("`?")?;
    // A qualifier or an `@` stays, unless the suggestion is for all of a path.
    let misspelt = if meant.contains('/') { written } else { written.rsplit(['/', '@']).next()? };
    let mut range = error.place.range;
    if range.line != range.end_line || nearest_name(misspelt, [meant]).is_none() {
        return None;
    }
    range.column = range.end_column - misspelt.chars().count() as u32;
    Some(TextEdit { range, text: meant.to_owned() })
}

fn title(fix: &Fix) -> String {
    let changes = fix.changes.iter().map(|change| format!("`{}` in {}", quote(&change.after), change.paragraph));
    let mut title = format!("Repair: write {}", changes.collect::<Vec<_>>().join(", and "));
    title.extend(fix.vacuous.iter().map(|cause| format!(" (vacuous: {cause})")));
    if let LargerScope::Fails(command) = &fix.larger_scope {
        title += &format!(" (fails {command} in a larger scope)");
    }
    title
}

fn quote(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
