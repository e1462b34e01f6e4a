//! The options that say how logs are read, and the mapping that they add to.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use smallscope_core::{MAX_SOURCE_BYTES, OneWorker, Sources};
use smallscope_verb::{Choice, File, Options};

use super::files::format_of;
use super::inputs::{Reader, names_of, rejected};
use super::{FileKind, Inputs, Refusable, refusal};
use crate::logs::Journal;
use crate::{Mapping, read_mapping};

/// What is set here overrides the mapping.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesLogOptions"))]
#[serde(default)]
#[non_exhaustive]
pub struct LogOptions {
    /// This TOML file says how the lines of the logs become events.
    #[option(value = "FILE", file)]
    pub map: Option<String>,
    /// Take each value of this field as a session of its own [default: for spans, trace].
    #[option(value = "FIELD")]
    pub by: Option<String>,
    /// Whose events are in the order of their lines [default: file].
    #[option(value = "OWNER")]
    pub clock: Option<Clock>,
    /// Skip and count the lines that match no pattern, and the events that the model does not name.
    pub ignore_unknown: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TracesClock"))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Clock {
    /// All those of a file.
    File,
    /// Those of each lifeline, as in an export that merges several hosts.
    Lifeline,
}

/// Beside HIBOU's files, a `.toml` file is taken for a mapping only if its name says so.
fn carried_mappings(files: &[File]) -> impl Iterator<Item = &str> {
    let has_signature = names_of(files, FileKind::Signature).next().is_some();
    names_of(files, FileKind::Mapping).filter(move |name| !has_signature || name.to_lowercase().ends_with("map.toml"))
}

impl LogOptions {
    pub(super) fn applied(&self, mut mapping: Mapping, inputs: &Inputs) -> Mapping {
        if let Some(columns) = &inputs.columns {
            mapping.columns.clone_from(&columns.0);
        }
        mapping.by = self.by.clone().or(mapping.by);
        mapping.has_own_clocks = self.clock.map_or(mapping.has_own_clocks, |clock| clock == Clock::Lifeline);
        mapping.ignores_unknown |= self.ignore_unknown;
        mapping
    }

    /// The mapping as an operand, if no flag names it.
    pub(super) fn operand(&self, files: &[File]) -> Option<String> {
        carried_mappings(files).next().filter(|_| self.map.is_none()).map(str::to_owned)
    }
}

impl Reader<'_> {
    /// The mapping's file is added to `sources`.
    pub fn mapping(&self, options: &LogOptions, inputs: &Inputs, sources: &mut Sources) -> Refusable<Mapping> {
        let name = match (&options.map, &carried_mappings(self.runner.files).collect::<Vec<_>>()[..]) {
            (Some(name), _) => name.as_str(),
            (None, []) => return Ok(options.applied(Mapping::default(), inputs)),
            (None, &[name]) => name,
            (None, [first, second, ..]) => {
                return Err(refusal(second, &format!("there are two mappings, `{first}` and `{second}`; keep one")));
            }
        };
        let file = self.add(sources, name, MAX_SOURCE_BYTES)?;
        Ok(options.applied(read_mapping(sources, file).map_err(|fault| rejected(name, sources, fault))?, inputs))
    }
}

/// Each session of a log with each of its lifelines. Absent if the log or the text of the `mapping` cannot be read.
pub fn lifelines_in_log(
    log: File,
    mapping: Option<&str>,
    options: &LogOptions,
    inputs: &Inputs,
) -> Option<BTreeSet<[String; 2]>> {
    let mut sources = Sources::default();
    let mapping = mapping.map(|text| sources.add("", text.to_owned())).map(|file| read_mapping(&sources, file));
    let mapping = options.applied(mapping.transpose().ok()?.unwrap_or_default(), inputs);
    let format = format_of(&log.name);
    let file = sources.add(log.name, log.text);
    let journal = Journal::read(&sources, &[(file, format)], &mapping, &[], &OneWorker).ok()?;
    let pairs = journal.entries.iter().map(|entry| (entry.session as usize, journal.kinds[entry.kind as usize].host));
    let names = |(session, host)| [journal.sessions.name(session), journal.words.name(host)].map(str::to_owned);
    Some(pairs.collect::<BTreeSet<_>>().into_iter().map(names).collect())
}
