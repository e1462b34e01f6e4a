//! Drafts a model from sessions that went well.
//!
//! Each session becomes a list of arrows. What repeats becomes a loop, and where the lists differ there is a choice.
//! The draft has every session as a run, and often more.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use crate::logs::{Journal, Kind, Mapping};
use crate::model::{End, Interaction, LoopKind, MAX_LIFELINES, Message, Model, Operator, Signature};

/// The longest stretch whose repeats are found, and the most loops that are made.
const LONGEST_PERIOD: usize = 12;
const MOST_LOOPS: usize = 100;
/// Below this many choices, what is left of the lists is not merged.
const DEEPEST_CHOICE: usize = 20;

pub(crate) struct Draft {
    pub model: Model,
    /// The participants that are known only as the peers of others.
    pub unlogged: Vec<String>,
}

/// The hosts and the name are words of the journal.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Piece {
    Arrow { from: Option<usize>, to: Option<usize>, name: usize, is_reply: bool },
    Loop(Vec<usize>),
}

#[derive(Clone, Copy)]
struct Logged {
    kind: Kind,
    /// Absent if its host has its own.
    clock: Option<usize>,
    /// Among the journal's entries.
    place: usize,
}

/// By host.
type Logs = BTreeMap<usize, VecDeque<Logged>>;

#[derive(Default)]
struct Pieces {
    all: Vec<Piece>,
    numbers: FxHashMap<Piece, usize>,
}

impl Pieces {
    fn number(&mut self, piece: Piece) -> usize {
        *self.numbers.entry(piece).or_insert_with_key(|piece| {
            self.all.push(piece.clone());
            self.all.len() - 1
        })
    }
}

/// `None` if the logs have more hosts than a model can.
pub(crate) fn draft(journal: &Journal, mapping: &Mapping) -> Option<Draft> {
    let mut sessions = vec![Logs::new(); journal.sessions.len()];
    for (place, entry) in journal.entries.iter().enumerate().filter(|(_, own)| journal.by.is_none() || own.session != 0)
    {
        let kind = journal.kinds[entry.kind as usize];
        let clock = journal.clocks.get(&entry.span.file).copied().filter(|_| !mapping.has_own_clocks);
        sessions[entry.session as usize].entry(kind.host).or_default().push_back(Logged { kind, clock, place });
    }
    let logged: BTreeSet<usize> = journal.kinds.iter().map(|kind| kind.host).collect();
    let mut pieces = Pieces::default();
    let sessions = sessions.into_iter().filter(|logs| !logs.is_empty());
    let mut lists: Vec<Vec<usize>> = sessions.map(|logs| arrows(logs, &logged, &mut pieces)).collect();
    lists.sort();
    lists.dedup();
    fold_repeats(&mut lists, &mut pieces);

    let name_of = |host: usize| {
        let name = journal.words.name(host);
        let role = mapping.roles.iter().find(|(_, hosts)| hosts.is_match(name));
        role.map_or(name, |(role, _)| &role.text).replace('"', "'")
    };
    let mut signature = Signature { is_free_text: true, ..Signature::default() };
    let mut drawn: Vec<Interaction> = Vec::new();
    for piece in pieces.all {
        drawn.push(match piece {
            Piece::Arrow { from, to, name, is_reply } => {
                let [from, to] =
                    [from, to].map(|host| Some(End::Lifeline(signature.lifelines.declare(&name_of(host?)))));
                let name = signature.messages.declare(&journal.words.name(name).replace('"', "'"));
                let message = Message::new(from.unwrap_or(End::Environment), name, Vec::from_iter(to));
                Interaction::Message(Message { is_reply, ..message })
            }
            Piece::Loop(body) => Interaction::Loop(LoopKind::Weak, sequence(&body, &drawn).into()),
        });
    }
    let logged: BTreeSet<String> = logged.into_iter().map(name_of).collect();
    let unlogged = signature.lifelines.iter().filter(|name| !logged.contains(*name)).map(str::to_owned).collect();
    let interaction = merged(lists.iter().map(Vec::as_slice).collect(), &drawn, 0);
    (signature.lifelines.len() <= MAX_LIFELINES).then_some(Draft { model: Model { signature, interaction }, unlogged })
}

fn is_received_as(sent: &Kind, received: &Kind) -> bool {
    (sent.is_emission, received.is_emission) == (Some(true), Some(false))
        && sent.name == received.name
        && sent.peer.is_none_or(|peer| peer == received.host)
        && received.peer.is_none_or(|peer| peer == sent.host)
}

/// A send and its receive that are both next in their logs.
fn next_pair(heads: &[Logged]) -> Option<Vec<Kind>> {
    let mut pairs = heads.iter().flat_map(|sent| heads.iter().map(move |received| (sent, received)));
    let (sent, received) = pairs.find(|(sent, received)| {
        let is_too_early = sent.clock.is_some() && sent.clock == received.clock && received.place < sent.place;
        is_received_as(&sent.kind, &received.kind) && !is_too_early
    })?;
    Some(vec![sent.kind, received.kind])
}

/// Pairs the events of one session. Messages that cross cannot be whole arrows, and get loose ends.
fn arrows(mut logs: Logs, logged: &BTreeSet<usize>, pieces: &mut Pieces) -> Vec<usize> {
    // By name, how many events of each kind are left.
    let mut unread = FxHashMap::<usize, FxHashMap<Kind, usize>>::default();
    for &Logged { kind, .. } in logs.values().flatten() {
        *unread.entry(kind.name).or_default().entry(kind).or_default() += 1;
    }
    let mut list = Vec::new();
    loop {
        let heads: Vec<Logged> = logs.values().filter_map(|log| log.front().copied()).collect();
        let has_partner = |own: &Kind| {
            let is_partner = |other: &Kind| is_received_as(own, other) || is_received_as(other, own);
            unread[&own.name].iter().any(|(other, &count)| count > 0 && other.host != own.host && is_partner(other))
        };
        let kinds = heads.iter().map(|head| head.kind);
        let single = || kinds.min_by_key(|kind| (has_partner(kind), kind.is_emission != Some(true)));
        let Some(taken) = next_pair(&heads).or_else(|| Some(vec![single()?])) else { return list };
        let Kind { host, is_emission, name, peer, is_reply } = taken[0];
        let other = taken.get(1).map(|received| received.host).or(peer.filter(|peer| !logged.contains(peer)));
        let (from, to) = match is_emission {
            Some(true) => (Some(host), other),
            Some(false) => (other, Some(host)),
            None => (Some(host), Some(host)),
        };
        list.push(pieces.number(Piece::Arrow { from, to, name, is_reply }));
        for kind in taken {
            logs.entry(kind.host).or_default().pop_front();
            *unread.entry(kind.name).or_default().entry(kind).or_default() -= 1;
        }
    }
}

/// What comes twice in a row in any list becomes a loop in all of them, the shortest first.
fn fold_repeats(lists: &mut [Vec<usize>], pieces: &mut Pieces) {
    for _ in 0..MOST_LOOPS {
        let repeat = (1..=LONGEST_PERIOD).find_map(|period| {
            let mut stretches = lists.iter().flat_map(|list| list.windows(2 * period));
            stretches.find(|stretch| stretch[..period] == stretch[period..]).map(|stretch| stretch[..period].to_vec())
        });
        let Some(body) = repeat else { return };
        let repeated = pieces.number(Piece::Loop(body.clone()));
        for list in lists.iter_mut() {
            let mut folded = Vec::new();
            let mut rest = &list[..];
            while let Some((&first, after_first)) = rest.split_first() {
                let after_body = rest.strip_prefix(&body[..]);
                if after_body.is_none() || folded.last() != Some(&repeated) {
                    folded.push(if after_body.is_some() { repeated } else { first });
                }
                rest = after_body.unwrap_or(after_first);
            }
            *list = folded;
        }
    }
}

fn sequence(list: &[usize], drawn: &[Interaction]) -> Interaction {
    Interaction::of(Operator::Seq, list.iter().map(|&piece| drawn[piece].clone()).collect())
}

/// An interaction that has the runs of each list.
fn merged(mut lists: Vec<&[usize]>, drawn: &[Interaction], depth: usize) -> Interaction {
    let mut operands = Vec::new();
    loop {
        lists.sort();
        lists.dedup();
        // What all the lists have is drawn once, between what comes before it and after it in each.
        let shortest = lists.iter().min_by_key(|list| list.len()).copied().unwrap_or_default();
        let Some(&shared) = shortest.iter().find(|piece| lists.iter().all(|list| list.contains(piece))) else { break };
        let mut before = Vec::new();
        for list in &mut lists {
            let place = list.iter().position(|&piece| piece == shared).unwrap_or_default();
            before.push(&list[..place]);
            *list = &list[place + 1..];
        }
        operands.extend([choice(before, drawn, depth), drawn[shared].clone()]);
    }
    operands.push(choice(lists, drawn, depth));
    operands.retain(|operand| !matches!(operand, Interaction::Empty));
    Interaction::of(Operator::Seq, operands)
}

/// For lists with nothing that all of them have. Those with the commonest piece are one alternative, and so on.
fn choice(mut lists: Vec<&[usize]>, drawn: &[Interaction], depth: usize) -> Interaction {
    lists.sort();
    lists.dedup();
    let is_optional = lists.first().is_some_and(|list| list.is_empty());
    lists.retain(|list| !list.is_empty());
    let mut alternatives = Vec::new();
    while lists.len() > 1 && depth < DEEPEST_CHOICE {
        let mut counts = BTreeMap::<usize, usize>::new();
        lists
            .iter()
            .flat_map(|list| BTreeSet::from_iter(list.iter()))
            .for_each(|&piece| *counts.entry(piece).or_default() += 1);
        let Some((commonest, _)) =
            counts.into_iter().rev().max_by_key(|&(_, count)| count).filter(|&(_, count)| count > 1)
        else {
            break;
        };
        alternatives.push(merged(lists.extract_if(.., |list| list.contains(&commonest)).collect(), drawn, depth + 1));
    }
    alternatives.extend(lists.into_iter().map(|list| sequence(list, drawn)));
    match Interaction::of(Operator::Alt, alternatives) {
        own @ (Interaction::Empty | Interaction::Loop(..)) => own,
        own if is_optional => own.optional(),
        own => own,
    }
}
