//! Turns the events of logs into multi-traces, one for each session, and a model into one that has their data.
//!
//! `vocabulary` finds what the logs' words stand for. A session's hosts and values are then numbered in the order in
//! which they come, so that sessions look alike, and each distinct event is a `Letter`. `ground` spells the model out
//! in those letters, and the searches know nothing of parameters, roles or peers.

mod deadline;
mod ground;
mod session;
mod spelling;
mod vocabulary;

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, FileId, OneWorker, Sources, Workers};
use smallvec::SmallVec;

pub(crate) use self::deadline::Overdue;
use self::deadline::Timer;
pub use self::session::Session;
pub(crate) use self::spelling::Spelling;
pub(crate) use self::vocabulary::Vocabulary;
use self::vocabulary::{Bound, Host, Unbound};
use crate::logs::{Entry, Journal, LogFormat, Mapping};
use crate::model::{Action, Lifelines, MAX_LIFELINES, Model};
use crate::read::{Recording, undeclared};

/// How many of the names that were skipped a remark lists.
const LISTED_NAMES: usize = 5;

/// An action with all its data.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Letter {
    lifeline: usize,
    is_emission: bool,
    /// Among those of the vocabulary.
    meaning: usize,
    peer: Option<usize>,
    /// For each parameter of the meaning, the number of its value in the session, from 1. Zero stands for any.
    values: SmallVec<[u32; 2]>,
}

#[derive(Default)]
struct Alphabet {
    letters: Vec<Letter>,
    numbers: FxHashMap<Letter, usize>,
}

impl Alphabet {
    fn action(&mut self, letter: Letter) -> Action {
        let Letter { lifeline, is_emission, .. } = letter;
        let number = *self.numbers.entry(letter).or_insert_with_key(|letter| {
            self.letters.push(letter.clone());
            self.letters.len() - 1
        });
        Action::new(lifeline, is_emission, number)
    }
}

/// The lifelines of a session's replicas, each with the roles that it can play.
type Replicas = Vec<(usize, Lifelines)>;

/// The model for the sessions that have the same replicas.
struct Cast<'a> {
    replicas: Replicas,
    alphabet: Alphabet,
    model: Cow<'a, Model>,
}

/// A session before its events are sorted into logs.
#[derive(Default)]
struct Outline {
    name: usize,
    entries: Vec<u32>,
    /// One for each entry.
    actions: Vec<Action>,
    cast: usize,
    /// The word and the lifeline of each replica.
    hosts: Vec<(usize, usize)>,
    /// By parameter, the words that are its values.
    values: Vec<Vec<u32>>,
}

/// Logs, as a model understands them.
pub struct Sessions<'a> {
    model: &'a Model,
    sources: &'a Sources,
    has_own_clocks: bool,
    vocabulary: Vocabulary<'a>,
    journal: Journal,
    /// By kind of event. Absent if those are skipped.
    bounds: Vec<Option<Bound>>,
    timers: Vec<Timer>,
    /// The actions are the model's own, since the logs add nothing to them.
    is_plain: bool,
    casts: Vec<Cast<'a>>,
    outlines: Vec<Outline>,
    remarks: Vec<String>,
}

/// The logs as one multi-trace in the model's own actions, without their data.
pub fn read_logs(
    sources: &Sources,
    files: &[(FileId, LogFormat)],
    mapping: &Mapping,
    model: &Model,
) -> Result<Recording, Diagnostic> {
    let mut mapping = mapping.clone();
    mapping.by = Some(String::new());
    let mut sessions = Sessions::divided(sources, files, &mapping, model, &OneWorker)?;
    sessions.spell()?;
    Ok(Recording { remarks: sessions.remarks.clone(), ..sessions.get(0)?.recording })
}

impl<'a> Sessions<'a> {
    /// There is at least one, which may have no events.
    pub fn read(
        sources: &'a Sources,
        files: &[(FileId, LogFormat)],
        mapping: &'a Mapping,
        model: &'a Model,
        workers: &dyn Workers,
    ) -> Result<Self, Diagnostic> {
        let mut sessions = Self::divided(sources, files, mapping, model, workers)?;
        let has_peers = sessions.bounds.iter().flatten().any(|bound| bound.peer.is_some());
        let signature = &model.signature;
        sessions.is_plain =
            !signature.is_free_text && !has_peers && signature.parameters.len() + mapping.roles.len() == 0;
        let start = smallscope_core::Span::new(files[0].0, 0..0);
        if !sessions.is_plain && model.interaction.has_sync() {
            return Err(Diagnostic::new(start, "a model with `sync` cannot be checked for parameters, roles or peers"));
        }
        sessions.spell()?;
        for cast in sessions.casts.iter_mut().filter(|_| !sessions.is_plain) {
            let interaction = ground::interaction(model, &sessions.vocabulary, &cast.replicas, &mut cast.alphabet);
            let interaction = interaction.ok_or_else(|| {
                let fault = Diagnostic::new(start, "a session of these logs has too many values of its parameters");
                fault.with_help("check smaller sessions, with --by")
            })?;
            cast.model = Cow::Owned(Model { signature: signature.clone(), interaction });
        }
        sessions.remarks.extend(sessions.journal.skips.sentences(sources));
        Ok(sessions)
    }

    pub fn count(&self) -> usize {
        self.outlines.len()
    }

    /// The field that tells the sessions apart.
    pub fn by(&self) -> Option<&str> {
        self.journal.by.as_deref()
    }

    /// Whether the model needed no spelling out, so that it is the only one of the [`Self::models`].
    pub(crate) fn is_plain(&self) -> bool {
        self.is_plain
    }

    /// Each session is to be checked against one of these.
    pub fn models(&self) -> impl Iterator<Item = &Model> {
        self.casts.iter().map(|cast| &*cast.model)
    }

    /// What the files lack or the reader left out, in sentences.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }

    fn divided(
        sources: &'a Sources,
        files: &[(FileId, LogFormat)],
        mapping: &'a Mapping,
        model: &'a Model,
        workers: &dyn Workers,
    ) -> Result<Self, Diagnostic> {
        let mut vocabulary = Vocabulary::new(model, mapping, files[0].0)?;
        let timers = mapping.deadlines.iter().map(|deadline| Timer::new(deadline, &mut vocabulary, files[0].0));
        let timers = timers.collect::<Result<_, _>>()?;
        let parameters: Vec<&str> = model.signature.parameters.iter().collect();
        let mut journal = Journal::read(sources, files, mapping, &parameters, workers)?.blame_if_empty(mapping)?;
        let bounds: Vec<_> = journal.kinds.iter().map(|kind| vocabulary.bind(kind, &journal.words)).collect();
        let mut sessions = Self {
            model,
            sources,
            has_own_clocks: mapping.has_own_clocks,
            vocabulary,
            remarks: std::mem::take(&mut journal.remarks),
            outlines: (0..journal.sessions.len()).map(|name| Outline { name, ..Outline::default() }).collect(),
            journal,
            bounds: bounds.iter().map(|bound| bound.ok()).collect(),
            timers,
            is_plain: true,
            casts: Vec::new(),
        };
        sessions.divide(&bounds, mapping)?;
        sessions.remark_on_silence(mapping);
        Ok(sessions)
    }

    /// Gives each session its entries, and counts or refuses those that the model has no word for.
    fn divide(&mut self, bounds: &[Result<Bound, Unbound>], mapping: &Mapping) -> Result<(), Diagnostic> {
        let mut unknown = Vec::new();
        for index in 0..self.journal.entries.len() {
            let entry = &self.journal.entries[index];
            let words = match (bounds[entry.kind as usize], &self.journal.by) {
                (Ok(_), Some(by)) if entry.session == 0 && !mapping.ignores_unknown => {
                    let fault = Diagnostic::new(entry.span, format!("this row has no `{by}`, so it is in no session"));
                    return Err(fault.with_help("--ignore-unknown skips and counts such rows"));
                }
                (Ok(_), Some(_)) if entry.session == 0 => {
                    ["event is in no session, and was skipped", "events are in no session, and were skipped"]
                }
                (Ok(_), _) => {
                    self.outlines[entry.session as usize].entries.push(index as u32);
                    continue;
                }
                (Err(Unbound::UndrawnReply), _) => {
                    ["reply is not in the model, and was skipped", "replies are not in the model, and were skipped"]
                }
                (Err(Unbound::Lifeline(word) | Unbound::Message(word)), _) if mapping.ignores_unknown => {
                    if unknown.len() <= LISTED_NAMES && !unknown.contains(&word) {
                        unknown.push(word);
                    }
                    ["event is not in the model, and was skipped", "events are not in the model, and were skipped"]
                }
                (Err(unbound), _) => return Err(self.refusal(entry, unbound)),
            };
            self.journal.skips.note(words, entry.span);
        }
        if !unknown.is_empty() {
            let names: Vec<&str> =
                unknown.iter().take(LISTED_NAMES).map(|&word| self.journal.words.name(word)).collect();
            let more = if unknown.len() > LISTED_NAMES { " and others" } else { "" };
            self.remarks.push(format!("The model does not name `{}`{more}.", names.join("`, `")));
        }
        self.outlines.retain(|outline| !outline.entries.is_empty());
        if self.outlines.is_empty() {
            self.outlines.push(Outline::default());
        }
        Ok(())
    }

    fn refusal(&self, entry: &Entry, unbound: Unbound) -> Diagnostic {
        let signature = &self.model.signature;
        let (sort, word, names) = match unbound {
            Unbound::Lifeline(word) => ("lifeline", word, &signature.lifelines),
            Unbound::Message(word) => ("message", word, &signature.messages),
            Unbound::Unlogged => {
                return Diagnostic::new(entry.span, "this is an event of one who is said to keep no log");
            }
            Unbound::Direction | Unbound::UndrawnReply => {
                return Diagnostic::new(entry.span, "this row has no direction, and the model allows both");
            }
        };
        let name = self.journal.words.name(word);
        let span = self.journal.place_of(entry, word, self.sources);
        if !signature.is_free_text {
            let (message, help) = undeclared(sort, name, names);
            return Diagnostic { span, message, help };
        }
        let fault = Diagnostic::new(span, format!("the diagram has no {sort} `{name}`"));
        fault.with_help("a mapping can rename it, and --ignore-unknown skips it").suggesting(name, names.iter())
    }

    fn remark_on_silence(&mut self, mapping: &Mapping) {
        let signature = &self.model.signature;
        let logged = self.bounds.iter().flatten().fold(Lifelines::NONE, |all, bound| all | bound.host.plays());
        let silent = signature.all_lifelines() - logged - self.vocabulary.unlogged;
        let names: Vec<&str> = silent.iter().map(|lifeline| signature.lifelines.name(lifeline)).collect();
        if !names.is_empty() && !logged.is_empty() {
            let advice = if mapping.is_whole { " --unlogged names those that keep no log." } else { "" };
            self.remarks.push(format!("No log has an event of `{}`.{advice}", names.join("`, `")));
        }
    }

    fn bound(&self, entry: &Entry) -> &Bound {
        self.bounds[entry.kind as usize].as_ref().expect("a session has no event that was skipped")
    }

    /// Gives each session its cast and its actions.
    fn spell(&mut self) -> Result<(), Diagnostic> {
        let mut outlines = std::mem::take(&mut self.outlines);
        let mut cast_numbers = FxHashMap::default();
        for outline in &mut outlines {
            let replicas = self.replicas(outline)?;
            outline.cast = *cast_numbers.entry(replicas).or_insert_with_key(|replicas| {
                let model = Cow::Borrowed(self.model);
                self.casts.push(Cast { replicas: replicas.clone(), alphabet: Alphabet::default(), model });
                self.casts.len() - 1
            });
            self.spell_actions(outline);
        }
        self.outlines = outlines;
        Ok(())
    }

    /// Gives a lifeline to each host of the session that plays a role.
    fn replicas(&self, outline: &mut Outline) -> Result<Replicas, Diagnostic> {
        let mut hosts: Vec<Host> = Vec::new();
        let mut next = self.model.signature.lifelines.len();
        let entries = outline.entries.iter().map(|&entry| &self.journal.entries[entry as usize]);
        for entry in entries.filter(|_| !self.vocabulary.roles.is_empty()) {
            let bound = self.bound(entry);
            for host in [bound.host].into_iter().chain(bound.peer).filter(|host| !host.roles.is_empty()) {
                if !hosts.iter().any(|known| known.word == host.word) {
                    hosts.push(host);
                }
            }
            if next + hosts.len() > MAX_LIFELINES {
                let fault = Diagnostic::new(
                    entry.span,
                    format!("here the session has more hosts than the limit of {MAX_LIFELINES}"),
                );
                return Err(fault.with_help("check smaller sessions, with --by"));
            }
        }
        hosts.sort_by_key(|host| (host.own, host.roles));
        let mut replicas = Replicas::new();
        for host in hosts {
            let lifeline = host.own.unwrap_or(next);
            next += usize::from(host.own.is_none());
            outline.hosts.push((host.word, lifeline));
            replicas.push((lifeline, host.roles));
        }
        Ok(replicas)
    }

    fn spell_actions(&mut self, outline: &mut Outline) {
        let lifeline = |host: Host| {
            let replica = || outline.hosts.iter().find(|&&(word, _)| word == host.word).map(|&(_, lifeline)| lifeline);
            host.own.or_else(replica).expect("a host is a participant or a replica")
        };
        let mut numbers = FxHashMap::default();
        outline.values = vec![Vec::new(); self.model.signature.parameters.len()];
        outline.actions.reserve_exact(outline.entries.len());
        for entry in outline.entries.iter().map(|&entry| &self.journal.entries[entry as usize]) {
            let &Bound { host, is_emission, meaning, peer } = self.bound(entry);
            let own = &self.vocabulary.meanings[meaning];
            if self.is_plain {
                outline.actions.push(Action::new(lifeline(host), is_emission, own.message));
                continue;
            }
            let mut values = SmallVec::new();
            for &parameter in &own.parameters {
                let Some(word) = self.journal.value(entry, parameter) else {
                    let [one, many] = &self.vocabulary.lacks[parameter];
                    self.journal.skips.note([one, many], entry.span);
                    values.push(0);
                    continue;
                };
                values.push(*numbers.entry((parameter, word)).or_insert_with(|| {
                    outline.values[parameter].push(word);
                    outline.values[parameter].len() as u32
                }));
            }
            let letter = Letter { lifeline: lifeline(host), is_emission, meaning, peer: peer.map(lifeline), values };
            outline.actions.push(self.casts[outline.cast].alphabet.action(letter));
        }
    }
}
