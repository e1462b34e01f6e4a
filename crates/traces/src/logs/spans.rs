//! Exports of OpenTelemetry (OTLP JSON), Jaeger and Zipkin. A call's spans become its request and its reply.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, FileId, Sources, Span};

use super::json::{Json, values};
use super::records::{Row, Skips, Visit};
use crate::read::span_of;

/// How far into a file the keys of an export are looked for.
const SNIFFED_BYTES: usize = 64 << 10;
/// The message of a call that neither side names.
const UNNAMED: &str = "unnamed";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Client,
    Server,
    Producer,
    Consumer,
    Internal,
}

/// A span, as tracing calls it.
struct Operation<'a> {
    place: Span,
    trace: &'a str,
    id: &'a str,
    parent: &'a str,
    service: &'a str,
    remote: &'a str,
    name: &'a str,
    side: Side,
    /// In nanoseconds.
    start: u64,
    end: Option<u64>,
    /// Its own, and those of its process.
    tags: [&'a Json<'a>; 2],
    json: &'a Json<'a>,
}

pub(super) fn is_export(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let end = (0..=SNIFFED_BYTES.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    let has = |key: &str| text[..end].contains(&format!("\"{key}\""));
    let is_list = text.starts_with('[')
        && text.trim_start_matches(|next: char| next == '[' || next.is_whitespace()).starts_with('{');
    let has_keys = ["resourceSpans", "scopeSpans", "instrumentationLibrarySpans"].into_iter().any(has)
        || ["traceId", "localEndpoint", "serviceName"].into_iter().all(has)
        || ["traceID", "spans", "operationName"].into_iter().all(has);
    is_list && has("traceId") || (is_list || text.starts_with('{')) && has_keys
}

/// Tags are an object in Zipkin, and a list of keys and values elsewhere.
fn tag<'a>(tags: &'a Json<'a>, key: &str) -> &'a Json<'a> {
    match tags.items().iter().find(|tag| tag.at("key").text() == key).map(|tag| tag.at("value")) {
        Some(typed) => typed.members().first().map_or(typed, |(_, value)| value),
        None => tags.at(key),
    }
}

fn side(kind: &str) -> Side {
    match kind.to_lowercase().trim_start_matches("span_kind_") {
        "server" | "2" => Side::Server,
        "client" | "3" => Side::Client,
        "producer" | "4" => Side::Producer,
        "consumer" | "5" => Side::Consumer,
        _ => Side::Internal,
    }
}

struct Collector<'a> {
    file: FileId,
    source: &'a str,
    operations: Vec<Operation<'a>>,
}

impl<'a> Collector<'a> {
    /// `process` is what the enclosing objects say of the service.
    fn collect(&mut self, json: &'a Json<'a>, process: &'a Json<'a>) -> Result<(), Diagnostic> {
        if !json.at("traceId").is_null() && json.at("spans").is_null() {
            return self.add(json, process);
        }
        let own =
            [json.at("resource"), json.at("processes"), json.at("process")].into_iter().find(|own| !own.is_null());
        let mut below = json.items().iter().chain(json.members().iter().map(|(_, value)| value));
        below.try_for_each(|inner| self.collect(inner, own.unwrap_or(process)))
    }

    fn add(&mut self, json: &'a Json<'a>, process: &'a Json<'a>) -> Result<(), Diagnostic> {
        let first = |choices: &[&'a Json<'a>]| choices.iter().copied().find(|it| !it.is_null()).unwrap_or(&Json::Null);
        let id = first(&[json.at("spanId"), json.at("id")]);
        let place = span_of(self.file, self.source, id.place().unwrap_or(&self.source[..0]));
        let lack = |what: &str| Diagnostic::new(place, format!("this span has no {what}"));
        if !json.at("binaryAnnotations").is_null() {
            return Err(Diagnostic::new(place, "this is a span of Zipkin's first format; export it from /api/v2"));
        }
        let process = first(&[json.at("process"), process.at(json.at("processID").text()), process]);
        let tags = [json, process].map(|owner| first(&[owner.at("tags"), owner.at("attributes")]));
        let [name, ipv4, ipv6] = ["serviceName", "ipv4", "ipv6"].map(|key| json.at("localEndpoint").at(key));
        let service = first(&[name, process.at("serviceName"), tag(tags[1], "service.name"), ipv4, ipv6]).text();
        let side = side(first(&[json.at("kind"), tag(tags[0], "span.kind")]).text());
        // Zipkin also has fragments, which only add tags to another span.
        let has_events = side != Side::Internal;
        if has_events && service.is_empty() {
            return Err(lack("service name"));
        }
        let number = |key: &str| json.at(key).text().parse::<f64>().ok().map(|number| number as u64);
        let nanoseconds = |key: &str| json.at(key).text().parse::<u64>().ok().or_else(|| number(key));
        let from_microseconds = |key: &str| Some(number(key)?.saturating_mul(1000));
        let start =
            nanoseconds("startTimeUnixNano").or(from_microseconds("startTime")).or(from_microseconds("timestamp"));
        let start = start.or((!has_events).then_some(0)).ok_or_else(|| lack("start time"))?;
        let end = nanoseconds("endTimeUnixNano").filter(|&end| end > 0);
        self.operations.push(Operation {
            place,
            trace: json.at("traceId").text(),
            id: Some(id.text()).filter(|id| !id.is_empty()).ok_or_else(|| lack("id"))?,
            parent: first(&[json.at("parentSpanId"), json.at("parentId"), json.at("references.0.spanID")]).text(),
            service,
            remote: first(&[json.at("remoteEndpoint.serviceName"), tag(tags[0], "peer.service")]).text(),
            name: first(&[json.at("name"), json.at("operationName")]).text().trim(),
            side,
            start,
            end: end
                .or(from_microseconds("duration").map(|length| start.saturating_add(length)))
                .map(|end| end.max(start)),
            tags,
            json,
        });
        Ok(())
    }
}

impl Operation<'_> {
    fn is_sender(&self) -> bool {
        matches!(self.side, Side::Client | Side::Producer)
    }

    fn is_receiver(&self) -> bool {
        matches!(self.side, Side::Server | Side::Consumer)
    }

    fn field(&self, name: &str) -> Option<Cow<'_, str>> {
        let places = [tag(self.tags[0], name), tag(self.tags[1], name), self.json.at(name)];
        places.into_iter().find(|value| !value.is_null()).map(Json::field)
    }

    /// The times of its events, each with a rank among those of one time, and whether it is the reply.
    fn edges(&self) -> impl Iterator<Item = (u64, u8, bool)> {
        let is_instant = self.end == Some(self.start);
        let (start_rank, end_rank) = match self.side {
            Side::Server => (0, Some(4)),
            Side::Client => (2, Some(if is_instant { 3 } else { 1 })),
            Side::Consumer => (0, None),
            Side::Producer | Side::Internal => (2, None),
        };
        let end = self.end.zip(end_rank).map(|(end, rank)| (end, rank, true));
        [(self.start, start_rank, false)].into_iter().chain(end).filter(|_| self.side != Side::Internal)
    }
}

/// By operation, the other side of its call, where the export has that.
fn counterparts(operations: &[Operation<'_>], skips: &mut Skips) -> Vec<Option<usize>> {
    let mut by_id = FxHashMap::default();
    for (index, operation) in operations.iter().enumerate() {
        // In Zipkin, both sides of a call may have one id.
        let known = by_id.entry((operation.trace, operation.id)).or_insert(index);
        if operation.is_sender() {
            *known = index;
        }
    }
    let mut others = vec![None; operations.len()];
    for (index, operation) in operations.iter().enumerate() {
        let with_id = |id| by_id.get(&(operation.trace, id)).copied();
        if !operation.parent.trim_matches('0').is_empty() && with_id(operation.parent).is_none() {
            skips.note(
                ["span has a parent that the export lacks", "spans have a parent that the export lacks"],
                operation.place,
            );
        }
        if operation.side == Side::Internal {
            skips.note(
                ["span lies within one service, and is no event", "spans lie within one service, and are no events"],
                operation.place,
            );
        }
        let mut callers = [operation.id, operation.parent].into_iter().filter_map(with_id);
        if let Some(caller) = callers.find(|&caller| operation.is_receiver() && operations[caller].is_sender()) {
            others[index] = Some(caller);
            others[caller].get_or_insert(index);
        }
    }
    others
}

/// Visits the events of all spans in the order of their times. The first three `fields` are the lifeline, the direction
/// and the message.
pub(super) fn read(
    sources: &Sources,
    files: &[FileId],
    fields: &[String],
    skips: &mut Skips,
    visit: Visit<'_>,
) -> Result<(), Diagnostic> {
    let mut documents = Vec::new();
    for &file in files {
        let source = &sources[file].text;
        for (text, value) in values(source.trim_start_matches('\u{feff}')) {
            let start = span_of(file, source, &text[..0]);
            let json = value.map_err(|error| match error.is_eof() {
                true => Diagnostic::new(Span::new(file, source.len()..source.len()), "this export is cut off"),
                false => Diagnostic::new(start, format!("this export is not JSON: {error}")),
            })?;
            documents.push((file, json));
        }
    }
    let mut operations = Vec::new();
    for (file, json) in &documents {
        let mut collector = Collector { file: *file, source: &sources[*file].text, operations };
        collector.collect(json, &Json::Null)?;
        operations = collector.operations;
    }
    let others = counterparts(&operations, skips);
    let edges = operations.iter().enumerate().flat_map(|(index, own)| own.edges().map(move |edge| (edge, index)));
    let mut edges: Vec<_> = edges.collect();
    edges.sort_unstable();
    for ((time, _, is_reply), index) in edges {
        let own = &operations[index];
        let other = others[index].map(|other| &operations[other]);
        let [caller, callee] = if own.is_sender() { [Some(own), other] } else { [other, Some(own)] };
        // A server names the route where its client may only name the method. A consumer names what it does.
        let speaker = if own.side == Side::Consumer || own.side == Side::Producer { caller } else { callee };
        let speaker = speaker.filter(|speaker| !speaker.name.is_empty()).or(other).unwrap_or(own);
        let value = |(slot, name): (usize, &String)| match (slot, name.as_str()) {
            (0, _) | (_, "service") => own.service.into(),
            (1, _) => if own.is_sender() != is_reply { "!" } else { "?" }.into(),
            (2, _) if speaker.name.is_empty() => UNNAMED.into(),
            (2, _) => speaker.name.into(),
            (_, "peer") => other.map_or(own.remote, |other| other.service).into(),
            (_, "trace") => own.trace.into(),
            (_, "id") => caller.unwrap_or(own).id.into(),
            (_, "time") => format!("{time}ns").into(),
            (_, name) => {
                speaker.field(name).or_else(|| caller?.field(name)).or_else(|| callee?.field(name)).unwrap_or_default()
            }
        };
        let values: Vec<Cow<'_, str>> = fields.iter().enumerate().map(value).collect();
        let values: Vec<&str> = values.iter().map(|value| &**value).collect();
        visit(&Row { span: own.place, text: speaker.name, values: &values, is_plain_text: false, is_reply })?;
    }
    Ok(())
}
