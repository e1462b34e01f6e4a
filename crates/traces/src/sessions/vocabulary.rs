//! What the words of a log stand for in a model.
//!
//! HIBOU's names are matched exactly. A diagram's labels are free text, so a log may also give a label's first line, or
//! leave out its number or a remark in parentheses, and may differ in letter case, spaces and punctuation.

use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, FileId, Span};

use crate::logs::{Kind, Mapping, Written};
use crate::model::{Lifelines, Message, Model, Names, Signature};

/// How many requests in a row a reply may be the answer to.
const MOST_OPEN: usize = 32;

/// Who a name in a log is.
#[derive(Clone, Copy)]
pub(super) struct Host {
    pub word: usize,
    /// The participant that it is, other than a role.
    pub own: Option<usize>,
    pub roles: Lifelines,
}

impl Host {
    pub fn plays(self) -> Lifelines {
        self.roles | self.own.into_iter().collect()
    }
}

/// What a message's name in a log can be.
pub(super) struct Meaning {
    pub text: String,
    /// The name in the signature that it is closest to.
    pub message: usize,
    pub arrows: Vec<usize>,
    /// Those of all its arrows.
    pub parameters: Vec<usize>,
}

/// A kind of event that the model has words for.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub host: Host,
    pub is_emission: bool,
    pub meaning: usize,
    pub peer: Option<Host>,
}

#[derive(Clone, Copy)]
pub(super) enum Unbound {
    Lifeline(usize),
    Message(usize),
    /// The end of a span. Diagrams often leave replies out.
    UndrawnReply,
    Direction,
    Unlogged,
}

pub(crate) struct Vocabulary<'a> {
    signature: &'a Signature,
    mapping: &'a Mapping,
    pub(super) arrows: Vec<&'a Message>,
    /// One for each arrow, as it is when no log shows it, and then those of the logs.
    pub(super) meanings: Vec<Meaning>,
    meaning_numbers: FxHashMap<String, Option<usize>>,
    /// By message, its arrows.
    by_name: Vec<Vec<usize>>,
    by_loose_name: FxHashMap<String, Vec<usize>>,
    by_nickname: FxHashMap<String, Vec<usize>>,
    /// One for each role of the mapping.
    role_lifelines: Vec<usize>,
    pub(super) roles: Lifelines,
    pub(super) unlogged: Lifelines,
    /// By parameter, the words for one event that lacks it, and for many.
    pub(super) lacks: Vec<[String; 2]>,
}

/// Letters and digits alone, and those small.
fn loose(name: &str) -> String {
    name.chars().filter(|next| next.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The shorter ways to name an arrow.
fn nicknames(arrow: &Message, signature: &Signature) -> Vec<String> {
    let label = signature.label(arrow);
    let mut names = vec![label.as_str()];
    names.extend(arrow.headline.as_deref());
    for index in 0..names.len() {
        let name = names[index];
        let after_number = name.trim_start_matches(|next: char| next.is_ascii_digit() || next == '.');
        let is_numbered =
            name[..name.len() - after_number.len()].ends_with('.') || after_number.starts_with([')', ':']);
        names.extend(is_numbered.then_some(after_number));
    }
    let without_remarks: Vec<&str> = names.iter().filter_map(|name| Some(name.split_once('(')?.0)).collect();
    let own = loose(signature.messages.name(arrow.name));
    names.into_iter().chain(without_remarks).map(loose).filter(|name| !name.is_empty() && *name != own).collect()
}

impl<'a> Vocabulary<'a> {
    /// A name that an option gave, and the model lacks, is reported at the start of the `log`.
    pub fn new(model: &'a Model, mapping: &'a Mapping, log: FileId) -> Result<Self, Diagnostic> {
        let signature = &model.signature;
        let lacks = |name| {
            [format!("event has no `{name}`, which may be any"), format!("events have no `{name}`, which may be any")]
        };
        let mut vocabulary = Self {
            signature,
            mapping,
            arrows: model.interaction.arrows(),
            meanings: Vec::new(),
            meaning_numbers: FxHashMap::default(),
            by_name: vec![Vec::new(); signature.messages.len()],
            by_loose_name: FxHashMap::default(),
            by_nickname: FxHashMap::default(),
            role_lifelines: Vec::new(),
            roles: Lifelines::NONE,
            unlogged: Lifelines::NONE,
            lacks: signature.parameters.iter().map(lacks).collect(),
        };
        vocabulary.index_arrows();
        let roles = mapping.roles.iter().map(|(role, _)| vocabulary.written_participant(role, log));
        vocabulary.role_lifelines = roles.collect::<Result<_, _>>()?;
        vocabulary.roles = vocabulary.role_lifelines.iter().copied().collect();
        let unlogged = mapping.unlogged.iter().map(|name| vocabulary.written_participant(name, log));
        vocabulary.unlogged = unlogged.collect::<Result<_, _>>()?;
        Ok(vocabulary)
    }

    fn index_arrows(&mut self) {
        let signature = self.signature;
        // By sender and receiver, the latest requests with no reply between them, and whether one has followed.
        let mut requests = FxHashMap::<_, (Vec<&Message>, bool)>::default();
        for (number, &arrow) in self.arrows.iter().enumerate() {
            let text = signature.messages.name(arrow.name).to_owned();
            self.by_name[arrow.name].push(number);
            let mut others = Vec::new();
            if signature.is_free_text {
                self.by_loose_name.entry(loose(&text)).or_default().push(number);
                others = nicknames(arrow, signature);
            }
            let [from, to] = [true, false].map(|is_emission| arrow.actors(is_emission));
            // In HIBOU's files no arrow is dashed, so any that comes back may be a reply.
            if let Some((open, is_answered)) =
                requests.get_mut(&(to, from)).filter(|_| arrow.is_reply || !signature.is_free_text)
            {
                others.extend(open.iter().flat_map(|request| reply_names(request, signature)));
                *is_answered = true;
            }
            if !arrow.is_reply {
                let (open, is_answered) = requests.entry((from, to)).or_default();
                if std::mem::take(is_answered) {
                    open.clear();
                }
                open.extend((open.len() < MOST_OPEN).then_some(arrow));
            }
            others.into_iter().for_each(|name| self.by_nickname.entry(name).or_default().push(number));
            self.meanings.push(Meaning {
                text,
                message: arrow.name,
                arrows: vec![number],
                parameters: arrow.parameters.clone(),
            });
        }
        self.by_loose_name.remove("");
    }

    fn participant(&self, name: &str) -> Option<usize> {
        let signature = self.signature;
        let aliases = signature.aliases.iter().map(|(alias, lifeline)| (alias.as_str(), *lifeline));
        let names = signature.lifelines.iter().zip(0..).chain(aliases);
        let exact = names.clone().find(|&(own, _)| own == name);
        let name = loose(name);
        let near = || names.clone().find(|&(own, _)| signature.is_free_text && !name.is_empty() && loose(own) == name);
        exact.or_else(near).map(|(_, lifeline)| lifeline)
    }

    pub(super) fn written_participant(
        &self,
        Written { text, span }: &Written,
        log: FileId,
    ) -> Result<usize, Diagnostic> {
        self.participant(text).ok_or_else(|| {
            let fault =
                Diagnostic::new(span.unwrap_or(Span::new(log, 0..0)), format!("the model has no lifeline `{text}`"));
            fault.suggesting(text, self.signature.lifelines.iter())
        })
    }

    fn host(&self, word: usize, words: &Names) -> Result<Host, Unbound> {
        let name = words.name(word);
        let named: Lifelines = self.participant(name).into_iter().collect();
        let roles = self.mapping.roles.iter().zip(&self.role_lifelines).filter(|((_, hosts), _)| hosts.is_match(name));
        let roles = roles.map(|(_, &role)| role).collect::<Lifelines>() | (named & self.roles);
        let host = Host { word, own: (named - self.roles).iter().next(), roles };
        if host.plays().is_empty() { Err(Unbound::Lifeline(word)) } else { Ok(host) }
    }

    pub(super) fn meaning(&mut self, name: &str) -> Option<usize> {
        if let Some(&known) = self.meaning_numbers.get(name) {
            return known;
        }
        let exact = self.signature.messages.find(name);
        let key = loose(name);
        let mut arrows =
            exact.map(|message| &self.by_name[message]).or(self.by_loose_name.get(&key)).cloned().unwrap_or_default();
        arrows.extend(self.by_nickname.get(&key).into_iter().flatten());
        // A name that is declared and never used makes a run fail, unless such are to be skipped.
        let message =
            arrows.first().map(|&arrow| self.arrows[arrow].name).or(exact.filter(|_| !self.mapping.ignores_unknown));
        arrows.sort_unstable();
        arrows.dedup();
        let mut parameters: Vec<usize> = Vec::new();
        for parameter in arrows.iter().flat_map(|&arrow| &self.arrows[arrow].parameters) {
            parameters.extend((!parameters.contains(parameter)).then_some(parameter));
        }
        let number = message.map(|message| {
            self.meanings.push(Meaning { text: name.to_owned(), message, arrows, parameters });
            self.meanings.len() - 1
        });
        self.meaning_numbers.insert(name.to_owned(), number);
        number
    }

    pub(super) fn bind(&mut self, kind: &Kind, words: &Names) -> Result<Bound, Unbound> {
        let host = self.host(kind.host, words)?;
        let meaning = self.meaning(words.name(kind.name));
        let meaning = meaning.ok_or(if kind.is_reply { Unbound::UndrawnReply } else { Unbound::Message(kind.name) })?;
        let arrows = || self.meanings[meaning].arrows.iter().map(|&arrow| self.arrows[arrow]);
        let plays = |arrow: &Message, is_emission| arrow.actors(is_emission).meets(host.plays());
        let sends = arrows().any(|arrow| plays(arrow, true));
        let receives = arrows().any(|arrow| plays(arrow, false) && !arrow.is_to_self());
        let is_emission = kind.is_emission.or((!sends || !receives).then_some(!receives)).ok_or(Unbound::Direction)?;
        let own = || arrows().filter(|arrow| plays(arrow, is_emission));
        // Whoever is at a loose end need not be in the model.
        let is_loose = own().next().is_some() && own().all(|arrow| arrow.actors(!is_emission).is_empty());
        let peer = kind.peer.filter(|_| !is_loose).map(|peer| self.host(peer, words)).transpose()?;
        let mut others = own().map(|arrow| arrow.actors(!is_emission));
        if kind.is_reply && !others.any(|other| other.is_empty() || peer.is_none_or(|peer| peer.plays().meets(other))) {
            return Err(Unbound::UndrawnReply);
        }
        if host.plays().is_within(self.unlogged) {
            Err(Unbound::Unlogged)
        } else {
            Ok(Bound { host, is_emission, meaning, peer })
        }
    }

    /// Whether the model has words for an event.
    pub fn knows(&mut self, [host, direction, name, peer]: [&str; 4], is_reply: bool) -> bool {
        let mut words = Names::default();
        let is_emission = crate::logs::direction_of(direction);
        let peer = (!peer.is_empty()).then(|| words.declare(peer));
        let kind = Kind { host: words.declare(host), is_emission, name: words.declare(name), peer, is_reply };
        self.bind(&kind, &words).is_ok()
    }
}

/// What the end of a request's span is called.
fn reply_names(request: &Message, signature: &Signature) -> impl Iterator<Item = String> {
    let names = nicknames(request, signature).into_iter().chain([loose(signature.messages.name(request.name))]);
    names.map(|name| name + "reply")
}
