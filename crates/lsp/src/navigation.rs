//! Hover, completion, definitions, references, renaming and the outline, from `smallscope-ide`.

use std::sync::atomic::AtomicBool;

use lsp_server::ErrorCode;
use serde_json::{Value, json};
use smallscope_ide::{self as ide, Cursor, Item, ItemKind, Project, Symbol};
use smallscope_jobs::Details;

use crate::files::{Files, Language, name_of};
use crate::protocol::{Answer, AtPosition, InDocument, Lines, Position, Range, parameters, refusal};
use crate::searches::sentences;
use crate::server::{Call, Server};

/// A place in an open Alloy file.
struct Spot<'a> {
    cursor: Cursor,
    position: Position,
    lines: Lines<'a>,
}

impl Server {
    /// `None` in a file of another language, or one that is not open.
    fn spot(&self, params: Value) -> Answer<Option<Spot<'_>>> {
        let AtPosition { text_document, position } = parameters(params)?;
        let name = name_of(&text_document.uri);
        let document = self.files.open.get(&name).filter(|document| document.language == Language::Alloy);
        let lines = document.map(|document| Lines::new(&document.text));
        Ok(lines.map(|lines| Spot { cursor: lines.cursor(&name, position), position, lines }))
    }

    fn describe(&self, cursor: &Cursor) -> Option<ide::Symbols> {
        ide::describe(&cursor.file, cursor, &|path| self.files.read(path))
    }

    pub fn hover(&self, params: Value) -> Answer {
        let Some(spot) = self.spot(params)? else { return Ok(Value::Null) };
        let is_markdown = self.client.can.markdown;
        let found = self.describe(&spot.cursor);
        let symbols = found.iter().flat_map(|found| &found.symbols);
        let mut parts: Vec<String> = symbols.map(|symbol| card(symbol, is_markdown)).collect();
        parts.extend(self.result_at(&spot).map(|text| verbatim("text", &text, is_markdown)));
        if parts.is_empty() {
            return Ok(Value::Null);
        }
        let kind = if is_markdown { "markdown" } else { "plaintext" };
        let mut hover = json!({ "contents": { "kind": kind, "value": parts.join("\n\n") } });
        if let Some(found) = found {
            hover["range"] = json!(spot.lines.range(found.range));
        }
        Ok(hover)
    }

    /// Of the command whose keyword or name is here, if it has been run.
    fn result_at(&self, spot: &Spot<'_>) -> Option<String> {
        let here = Range { start: spot.position, end: spot.position };
        let (_, report) = self.studies.get(&spot.cursor.file)?.outcomes().find(|(item, _)| {
            Range { start: spot.lines.range(item.range).start, end: spot.lines.range(item.heading).end }.touches(here)
        })?;
        let mut text = sentences(report).join("\n");
        if let Details::AlloyRun(run) = &report.details {
            text.extend(run.solutions.iter().map(|each| format!("\n\n{}", (self.surroundings.instance_text)(each))));
        }
        Some(text)
    }

    pub fn definition(&self, params: Value) -> Answer {
        let Some(Spot { cursor, .. }) = self.spot(params)? else { return Ok(Value::Null) };
        let places = |cursor: &Cursor| {
            let symbols = self.describe(cursor).into_iter().flat_map(|found| found.symbols);
            symbols.filter_map(|symbol| symbol.definition).collect::<Vec<_>>()
        };
        let mut found = places(&cursor);
        // A cursor at the end of a name is on that name.
        if found.is_empty() && cursor.column > 1 {
            found = places(&Cursor { column: cursor.column - 1, ..cursor });
        }
        Ok(found.iter().flat_map(|place| self.files.locations(&place.file, [place.range])).collect())
    }

    pub fn completion(&self, params: Value) -> Answer {
        let Some(Spot { cursor, lines, .. }) = self.spot(params)? else { return Ok(Value::Null) };
        let Some(found) = ide::complete(&cursor.file, &cursor, &|path| self.files.read(path)) else {
            return Ok(json!([]));
        };
        let range = lines.range(found.range);
        let items = found.symbols.iter().enumerate().map(|(rank, symbol)| {
            json!({
                "label": symbol.name,
                "kind": completion_kind(symbol),
                "detail": symbol.declaration,
                "sortText": format!("{rank:06}"),
                "textEdit": { "range": range, "newText": symbol.name },
            })
        });
        Ok(items.collect())
    }

    pub fn highlights(&self, params: Value) -> Answer {
        let Some(Spot { cursor, lines, .. }) = self.spot(params)? else { return Ok(Value::Null) };
        let found = ide::references(&cursor, Project { lookup: &|path| self.files.read(path), models: &Vec::new });
        let here = found.iter().filter(|reference| reference.place.file == cursor.file);
        Ok(here.map(|reference| json!({ "range": lines.range(reference.place.range) })).collect())
    }

    pub fn references(&mut self, call: Call, params: Value) -> Answer<()> {
        let has_declarations = params["context"]["includeDeclaration"] != false;
        let cursor = self.spot(params)?.map(|spot| spot.cursor);
        self.answer_later(call, move |files, cancel| {
            let Some(cursor) = cursor else { return Ok(Value::Null) };
            let mut found = in_project(files, &cursor, cancel, |project| ide::references(&cursor, project));
            found.retain(|reference| has_declarations || !reference.is_declaration);
            let by_file = found.chunk_by(|a, b| a.place.file == b.place.file);
            let located =
                by_file.map(|all| files.locations(&all[0].place.file, all.iter().map(|each| each.place.range)));
            Ok(located.flatten().collect())
        })
    }

    pub fn prepare_rename(&self, params: Value) -> Answer {
        let Some(Spot { cursor, lines, .. }) = self.spot(params)? else { return Ok(Value::Null) };
        let range = ide::renamable(&cursor, &|path| self.files.read(path));
        Ok(json!(lines.range(range.map_err(|cause| refusal(ErrorCode::RequestFailed, cause))?)))
    }

    pub fn rename(&mut self, call: Call, params: Value) -> Answer<()> {
        let new_name: String = parameters(params["newName"].clone())?;
        let cursor = self.spot(params)?.map(|spot| spot.cursor);
        let has_versions = self.client.can.versioned_edits;
        self.answer_later(call, move |files, cancel| {
            let Some(cursor) = cursor else { return Ok(Value::Null) };
            let renamed = in_project(files, &cursor, cancel, |project| ide::rename(&cursor, &new_name, project));
            let renamed = renamed.map_err(|cause| refusal(ErrorCode::RequestFailed, cause))?;
            let edited: Vec<_> = renamed.iter().map(|each| (each.file.as_str(), each.edits.as_slice())).collect();
            Ok(files.workspace_edit(&edited, has_versions))
        })
    }

    pub fn symbols(&self, params: Value) -> Answer {
        let InDocument { text_document } = parameters(params)?;
        let Some((document, study)) = self.studied(&text_document.uri) else { return Ok(Value::Null) };
        let lines = Lines::new(&document.text);
        let items = &study.inspection.items;
        if !self.client.can.nested_symbols {
            let flat = items.iter().map(|item| {
                let location = json!({ "uri": document.uri, "range": lines.range(item.range) });
                json!({ "name": item.name, "kind": symbol_kind(item.kind), "location": location })
            });
            return Ok(flat.collect());
        }
        let symbol = |item: &Item| {
            json!({
                "name": item.name,
                "detail": item.kind,
                "kind": symbol_kind(item.kind),
                "range": lines.range(item.range),
                "selectionRange": lines.range(item.heading),
            })
        };
        let nested = items.chunk_by(|_, next| next.kind == ItemKind::Field).map(|family| {
            let mut parent = symbol(&family[0]);
            parent["children"] = family[1..].iter().map(symbol).collect();
            parent
        });
        Ok(nested.collect())
    }
}

fn in_project<T>(files: &Files, cursor: &Cursor, cancel: &AtomicBool, ask: impl FnOnce(Project<'_>) -> T) -> T {
    ask(Project { lookup: &|path| files.read(path), models: &|| files.models_around(&cursor.file, cancel) })
}

fn card(symbol: &Symbol, is_markdown: bool) -> String {
    let quote = if is_markdown { "`" } else { "" };
    let mut text = verbatim("alloy", &symbol.declaration, is_markdown);
    text.extend(symbol.r#type.iter().map(|ty| format!("\n\nType: {quote}{ty}{quote}")));
    text.extend(symbol.library.iter().map(|module| format!("\n\nFrom {quote}{module}{quote}")));
    text
}

/// The user's text cannot end the block, whatever is in it.
fn verbatim(language: &str, text: &str, is_markdown: bool) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    if is_markdown { format!("{fence}{language}\n{text}\n{fence}") } else { text.to_owned() }
}

/// The protocol's `CompletionItemKind`.
fn completion_kind(symbol: &Symbol) -> u8 {
    match symbol.kind.as_str() {
        "field" => 5,
        "variable" => 6,
        "signature" => 7,
        "module" => 9,
        "keyword" => 14,
        _function => 3,
    }
}

/// The protocol's `SymbolKind`: class, field, enum, function, constant, boolean and event.
fn symbol_kind(kind: ItemKind) -> u8 {
    match kind {
        ItemKind::Sig => 5,
        ItemKind::Field => 8,
        ItemKind::Enum => 10,
        ItemKind::Pred | ItemKind::Fun | ItemKind::Let => 12,
        ItemKind::Fact => 14,
        ItemKind::Assert => 17,
        ItemKind::Run | ItemKind::Check => 24,
    }
}
