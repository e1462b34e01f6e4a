//! The events of some logs, in the logs' own words.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{Diagnostic, FileId, Sources, Span, Workers, in_parallel};

use super::format::rotation;
use super::mapper::{EMISSIONS, RECEPTIONS, Usage};
use super::records::{Findings, Piece, Skips, is_export, pieces};
use super::{LogFormat, Mapped, Mapper, Mapping, Output, Row, direction_of, time};
use crate::model::Names;

/// What an event is, apart from its data. The names are among the journal's words.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Kind {
    pub host: usize,
    /// Absent if the model has to tell.
    pub is_emission: Option<bool>,
    pub name: usize,
    pub peer: Option<usize>,
    /// It is the end of a span.
    pub is_reply: bool,
}

pub(crate) struct Entry {
    pub kind: u32,
    /// The first session has the empty name.
    pub session: u32,
    pub span: Span,
    /// It is one event with the entry before it.
    pub is_simultaneous: bool,
    values: Range<u32>,
    /// Not a number if it has none.
    pub time: f64,
}

#[derive(Default)]
pub(crate) struct Journal {
    pub words: Names,
    pub sessions: Names,
    pub kinds: Vec<Kind>,
    kind_numbers: FxHashMap<Kind, u32>,
    pub entries: Vec<Entry>,
    /// Parameters, each with the word that is its value.
    values: Vec<(u32, u32)>,
    /// The field that tells sessions apart.
    pub by: Option<String>,
    /// By file, the number of its clock, which rotated files share. An export of spans has none: each service has its own.
    pub clocks: FxHashMap<FileId, usize>,
    pub skips: Skips,
    has_rows: bool,
    /// What the files lack or the reader left out, in sentences.
    pub remarks: Vec<String>,
}

struct Writer<'a> {
    journal: Journal,
    mapping: &'a Mapping,
    mapper: Mapper<'a>,
    usage: Usage,
    findings: Findings,
    /// The file of the last event, and its value in the `simultaneous` column.
    group: (Option<FileId>, String),
    /// The same of the first event.
    first_group: (Option<FileId>, String),
    files_with_rows: FxHashSet<FileId>,
    /// Each host with the files that it is in.
    appearances: FxHashSet<(usize, FileId)>,
}

/// The part of a row where `word` stands, or else all of it.
fn place_in(row: Span, text: &str, word: &str) -> Span {
    let start = text.find(word).filter(|_| text.len() == row.range().len()).map(|start| row.start as usize + start);
    start.map_or(row, |start| Span::new(row.file, start..start + word.len()))
}

impl Journal {
    /// Keeps the values of the fields that are named as `parameters`.
    pub fn read(
        sources: &Sources,
        files: &[(FileId, LogFormat)],
        mapping: &Mapping,
        parameters: &[&str],
        workers: &dyn Workers,
    ) -> Result<Self, Diagnostic> {
        let mapper = Mapper::new(mapping, sources, files, parameters);
        let mut writer = Writer::new(mapping, &mapper);
        for round in pieces(sources, files, &mapper).chunks(workers.count()) {
            writer.read_together(round, sources, &mapper, workers)?;
        }
        let findings = std::mem::take(&mut writer.findings);
        let mut remarks = Vec::new();
        for &(file, _) in files {
            let name = &sources[file].name;
            match findings.commented.iter().find(|(own, _)| *own == file).map_or(0, |&(_, count)| count) {
                0 if !writer.files_with_rows.contains(&file) => remarks.push(format!("`{name}` has no events.")),
                0 => {}
                1 => remarks.push(format!("A row of `{name}` starts with `#`, and was skipped as a comment.")),
                count => {
                    remarks.push(format!("{count} rows of `{name}` start with `#`, and were skipped as comments."))
                }
            }
        }
        remarks.extend(findings.skips.sentences(sources));
        remarks.extend(writer.remark_on_mapping());
        let clocks = writer.clocks(sources, files);
        let mut journal = Self { remarks, clocks, has_rows: !writer.files_with_rows.is_empty(), ..writer.journal };
        if mapping.orders_by_time {
            journal.entries.sort_by(|first, second| first.time.total_cmp(&second.time));
        }
        Ok(journal)
    }

    fn number(&mut self, kind: Kind) -> u32 {
        *self.kind_numbers.entry(kind).or_insert_with(|| {
            self.kinds.push(kind);
            self.kinds.len() as u32 - 1
        })
    }

    /// A mapping that matches nothing is at fault, even where unknown lines may be skipped.
    pub fn blame_if_empty(self, mapping: &Mapping) -> Result<Self, Diagnostic> {
        match mapping.origin.filter(|_| self.has_rows && self.entries.is_empty()) {
            Some(origin) => Err(Diagnostic::new(origin, "this mapping makes no event of any line of the logs")),
            None => Ok(self),
        }
    }

    pub fn value(&self, entry: &Entry, parameter: usize) -> Option<u32> {
        let values = &self.values[entry.values.start as usize..entry.values.end as usize];
        values.iter().find(|&&(own, _)| own as usize == parameter).map(|&(_, word)| word)
    }

    /// Where one of its words stands in an entry's row.
    pub fn place_of(&self, entry: &Entry, word: usize, sources: &Sources) -> Span {
        place_in(entry.span, sources.text(entry.span), self.words.name(word))
    }
}

impl<'a> Writer<'a> {
    fn new(mapping: &'a Mapping, mapper: &Mapper<'a>) -> Self {
        let mut journal = Journal { by: mapper.by.map(str::to_owned), ..Journal::default() };
        journal.sessions.declare("");
        Self {
            journal,
            mapping,
            mapper: mapper.clone(),
            usage: mapper.usage(),
            findings: Findings::default(),
            group: (None, String::new()),
            first_group: (None, String::new()),
            files_with_rows: FxHashSet::default(),
            appearances: FxHashSet::default(),
        }
    }

    /// Reads the first piece itself, while other writers read the rest.
    fn read_together(
        &mut self,
        pieces: &[Piece<'_>],
        sources: &Sources,
        mapper: &Mapper<'a>,
        workers: &dyn Workers,
    ) -> Result<(), Diagnostic> {
        let mut others: Vec<Self> = pieces[1..].iter().map(|_| Self::new(self.mapping, mapper)).collect();
        let writers = [&mut *self].into_iter().chain(&mut others);
        let outcomes = in_parallel(workers, writers.zip(pieces), |(writer, piece)| {
            piece.read(sources, mapper, &mut |row| writer.add(row)).map(|findings| writer.findings.append(findings))
        });
        others.into_iter().for_each(|later| self.append(later));
        outcomes.into_iter().collect()
    }

    /// As if it had read the rows of `later` itself.
    fn append(&mut self, later: Self) {
        let Journal { words, sessions, kinds, entries, values, skips, .. } = later.journal;
        let words: Vec<usize> = words.iter().map(|word| self.journal.words.declare(word)).collect();
        let sessions: Vec<usize> = sessions.iter().map(|name| self.journal.sessions.declare(name)).collect();
        let renamed = |kind: Kind| Kind {
            host: words[kind.host],
            name: words[kind.name],
            peer: kind.peer.map(|peer| words[peer]),
            ..kind
        };
        let kinds: Vec<u32> = kinds.into_iter().map(|kind| self.journal.number(renamed(kind))).collect();
        let journal = &mut self.journal;
        let first_entry = journal.entries.len();
        let first_value = journal.values.len() as u32;
        journal.values.extend(values.into_iter().map(|(parameter, word)| (parameter, words[word as usize] as u32)));
        journal.entries.extend(entries.into_iter().map(|entry| Entry {
            kind: kinds[entry.kind as usize],
            session: sessions[entry.session as usize] as u32,
            values: first_value + entry.values.start..first_value + entry.values.end,
            ..entry
        }));
        if let Some(first) = journal.entries.get_mut(first_entry) {
            first.is_simultaneous = !self.group.1.is_empty() && self.group == later.first_group;
            self.group = later.group;
        }
        journal.skips.append(skips);
        self.findings.append(later.findings);
        self.usage.add(&later.usage);
        self.files_with_rows.extend(later.files_with_rows);
        self.appearances.extend(later.appearances.into_iter().map(|(host, file)| (words[host], file)));
    }

    fn add(&mut self, row: &Row<'_>) -> Result<(), Diagnostic> {
        let file = row.span.file;
        if self.group.0 != Some(file) {
            self.files_with_rows.insert(file);
            self.group = (Some(file), String::new());
        }
        let journal = &mut self.journal;
        let fields = match self.mapper.map(row, &mut self.usage) {
            Mapped::Event(fields) => fields,
            Mapped::Skipped => {
                journal.skips.note(["line was skipped by the mapping", "lines were skipped by the mapping"], row.span);
                return Ok(());
            }
            Mapped::Unmatched if self.mapping.ignores_unknown => {
                journal.skips.note(
                    ["line matches no pattern, and was skipped", "lines match no pattern, and were skipped"],
                    row.span,
                );
                return Ok(());
            }
            Mapped::Unmatched => {
                let fault = Diagnostic::new(row.span, "no pattern of the mapping matches this line");
                return Err(
                    fault.with_help("add an `[[event]]` for it, perhaps with `skip = true`, or give --ignore-unknown")
                );
            }
        };
        let field = |output: Output| &*fields[output as usize];
        let lack = |name: &str| Diagnostic::new(row.span, format!("this row has no `{name}`"));
        let is_lacking = |&output: &Output| field(output).is_empty();
        let needs_direction = !self.mapper.is_mapped();
        let needed = [Some(Output::Lifeline), needs_direction.then_some(Output::Direction), Some(Output::Message)];
        if let Some(output) = needed.into_iter().flatten().find(is_lacking) {
            if !self.mapping.ignores_unknown {
                return Err(lack(&self.mapping.columns[output as usize]));
            }
            journal.skips.note(["row is no event, and was skipped", "rows are no events, and were skipped"], row.span);
            return Ok(());
        }
        let direction = field(Output::Direction);
        let is_emission = direction_of(direction);
        if is_emission.is_none() && !direction.is_empty() {
            let fault =
                Diagnostic::new(place_in(row.span, row.text, direction), format!("`{direction}` is not a direction"));
            return Err(fault.with_help(format!("use {}, or {}", EMISSIONS.join(" "), RECEPTIONS.join(" "))));
        }
        let time = match field(Output::Time) {
            "" if self.mapping.orders_by_time => return Err(lack("time")),
            "" => f64::NAN,
            text => time::instant(text, self.mapping.time_unit).ok_or_else(|| {
                let fault = Diagnostic::new(place_in(row.span, row.text, text), format!("`{text}` is not a time"));
                fault.with_help(
                    "a time is a number, or as in `09:14:02.120`, `2024-05-01T09:14:02Z` or `May 1 09:14:02`",
                )
            })?,
        };
        let kind = Kind {
            host: journal.words.declare(field(Output::Lifeline)),
            is_emission,
            name: journal.words.declare(field(Output::Message)),
            peer: (!is_lacking(&Output::Peer)).then(|| journal.words.declare(field(Output::Peer))),
            is_reply: row.is_reply,
        };
        self.appearances.insert((kind.host, file));
        let kind = journal.number(kind);
        let start = journal.values.len() as u32;
        for (value, parameter) in fields[Output::FirstParameter as usize..].iter().zip(0..) {
            journal.values.extend((!value.is_empty()).then(|| (parameter, journal.words.declare(value) as u32)));
        }
        let group = field(Output::Simultaneous);
        journal.entries.push(Entry {
            kind,
            session: if is_lacking(&Output::Session) {
                0
            } else {
                journal.sessions.declare(field(Output::Session)) as u32
            },
            span: row.span,
            is_simultaneous: !group.is_empty() && group == self.group.1,
            values: start..journal.values.len() as u32,
            time,
        });
        group.clone_into(&mut self.group.1);
        if journal.entries.len() == 1 {
            self.first_group.clone_from(&self.group);
        }
        Ok(())
    }

    /// What the mapping says in vain may be a slip, by which less is checked than was meant.
    fn remark_on_mapping(&mut self) -> Vec<String> {
        for (rule, _) in self.mapping.rules.iter().zip(&self.usage.rules).filter(|(_, is_used)| !**is_used) {
            self.journal
                .skips
                .note(["rule of the mapping matches no line", "rules of the mapping match no line"], rule.span);
        }
        let absent = self.mapper.named.iter().filter(|&&slot| !self.usage.fields[slot]);
        absent
            .map(|&slot| format!("No line has the field `{}`, which the mapping uses.", self.mapper.fields[slot]))
            .collect()
    }

    /// Files whose names differ as rotation makes them are one log, if some host is in two of them.
    fn clocks(&self, sources: &Sources, files: &[(FileId, LogFormat)]) -> FxHashMap<FileId, usize> {
        let rotations: FxHashMap<FileId, _> =
            files.iter().map(|&(file, _)| (file, rotation(&sources[file].name))).collect();
        let mut ages = FxHashMap::default();
        let mut rotated = FxHashSet::default();
        for (host, file) in &self.appearances {
            let (base, age) = &rotations[file];
            if *ages.entry((host, base)).or_insert(age) != age {
                rotated.insert(base);
            }
        }
        let mut firsts = FxHashMap::default();
        let logs = files.iter().enumerate().filter(|&(_, &file)| !is_export(sources, file));
        let clocks = logs.map(|(index, (file, _))| {
            let (base, _) = &rotations[file];
            (*file, if rotated.contains(base) { *firsts.entry(base).or_insert(index) } else { index })
        });
        clocks.collect()
    }
}
