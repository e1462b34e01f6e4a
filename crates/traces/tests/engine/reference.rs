//! Interactions as sets of traces, straight from the definition. It shares no code with the engine.

use std::collections::BTreeSet;

use fastrand::Rng;
use smallscope_traces::Class;

pub const LIFELINES: [char; 3] = ['a', 'b', 'c'];

/// A lifeline, `!` or `?`, and a message.
pub type Action = [char; 3];
pub type Event = BTreeSet<Action>;
pub type Trace = Vec<Event>;
pub type Traces = BTreeSet<Trace>;

/// Which traces to list. It must hold of each part of a trace that it holds of.
pub type Keep<'a> = &'a dyn Fn(&[Event]) -> bool;

#[derive(Clone, Debug)]
pub enum Term {
    Empty,
    Message { from: Option<char>, name: char, to: Vec<char>, is_synchronous: bool },
    Alt(Box<[Term; 2]>),
    Composed(Order, Box<[Term; 2]>),
    Loop(char, Box<Term>),
}

#[derive(Clone, Debug)]
pub enum Order {
    Strict,
    /// Weak sequencing, except on these lifelines.
    Coreg(Vec<char>),
    Sync(Event),
}

fn listed(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(",")
}

pub fn event_text(event: &Event) -> String {
    let actions = listed(event.iter().map(String::from_iter));
    if event.len() > 1 { format!("{{{actions}}}") } else { actions }
}

pub fn random_action(rng: &mut Rng, lifelines: &[char]) -> Action {
    [lifelines[rng.usize(..lifelines.len())], ['!', '?'][rng.usize(..2)], ['m', 'n'][rng.usize(..2)]]
}

impl Term {
    pub fn random(rng: &mut Rng, size: usize, has_sync: bool) -> Self {
        if size <= 1 {
            let from = (rng.u8(..6) > 0).then(|| LIFELINES[rng.usize(..3)]);
            let mut to = LIFELINES.to_vec();
            rng.shuffle(&mut to);
            to.truncate([0, 0, 1, 1, 1, 1, 1, 2][rng.usize(..8)]);
            let message =
                Self::Message { from, name: ['m', 'n'][rng.usize(..2)], to, is_synchronous: rng.u8(..6) == 0 };
            return if rng.u8(..12) == 0 { Self::Empty } else { message };
        }
        if rng.u8(..3) == 0 {
            return Self::Loop(['S', 'H', 'W', 'W', 'P'][rng.usize(..5)], Self::random(rng, size - 1, has_sync).into());
        }
        let left = rng.usize(1..size);
        let operands = Box::new([left, size - left].map(|size| Self::random(rng, size, has_sync)));
        let order = match rng.u8(..if has_sync { 12 } else { 8 }) {
            0 | 1 => return Self::Alt(operands),
            2 => Order::Strict,
            3 => Order::Coreg(LIFELINES.to_vec()),
            4 => Order::Coreg(vec![LIFELINES[rng.usize(..3)]]),
            5..8 => Order::Coreg(Vec::new()),
            _ => Order::Sync((0..4).map(|_| random_action(rng, &LIFELINES)).collect()),
        };
        Self::Composed(order, operands)
    }

    pub fn text(&self) -> String {
        let lifelines = |names: &[char]| listed(names.iter().map(char::to_string));
        let both = |operands: &[Term; 2]| listed(operands.iter().map(Self::text));
        match self {
            Self::Empty => "o".to_owned(),
            Self::Message { from, name, to, is_synchronous } => format!(
                "{} {}{name} -> {}",
                from.map_or(String::new(), |from| format!("{from} --")),
                if *is_synchronous { "<synch>" } else { "" },
                if to.is_empty() { "|".to_owned() } else { format!("({})", lifelines(to)) }
            ),
            Self::Alt(operands) => format!("alt({})", both(operands)),
            Self::Composed(Order::Strict, operands) => format!("strict({})", both(operands)),
            Self::Composed(Order::Coreg(region), operands) => match region.len() {
                0 => format!("seq({})", both(operands)),
                3 => format!("par({})", both(operands)),
                _ => format!("coreg({})({})", lifelines(region), both(operands)),
            },
            Self::Composed(Order::Sync(shared), operands) => {
                format!("sync({})({})", listed(shared.iter().map(String::from_iter)), both(operands))
            }
            Self::Loop(kind, body) => format!("loop{kind}({})", body.text()),
        }
    }

    pub fn traces(&self, keep: Keep<'_>) -> Traces {
        let single = |event: Event| Traces::from([Vec::from_iter((!event.is_empty()).then_some(event))]);
        let parallel = Order::Coreg(LIFELINES.to_vec());
        let mut traces = match self {
            Self::Empty => single(Event::new()),
            Self::Message { from, name, to, is_synchronous } => {
                let emission = Event::from_iter(from.map(|from| [from, '!', *name]));
                let receptions = to.iter().map(|&to| [to, '?', *name]);
                if *is_synchronous {
                    single(emission.into_iter().chain(receptions).collect())
                } else {
                    let add = |all, one| composed(&parallel, &all, &single(Event::from([one])), false, keep);
                    composed(
                        &Order::Strict,
                        &single(emission),
                        &receptions.fold(single(Event::new()), add),
                        false,
                        keep,
                    )
                }
            }
            Self::Alt(operands) => &operands[0].traces(keep) | &operands[1].traces(keep),
            Self::Composed(order, operands) => {
                composed(order, &operands[0].traces(keep), &operands[1].traces(keep), false, keep)
            }
            Self::Loop(kind, body) => {
                let order = Order::of_loop(*kind);
                let body = body.traces(keep);
                let mut all = single(Event::new());
                let mut newest = all.clone();
                while !newest.is_empty() {
                    newest = &composed(&order, &body, &newest, *kind == 'H', keep) - &all;
                    all.extend(newest.iter().cloned());
                }
                all
            }
        };
        traces.retain(|trace| keep(trace));
        traces
    }

    /// One trace, in which an outermost loop has up to `instances`. Not for terms with `sync`.
    pub fn random_trace(&self, rng: &mut Rng, instances: usize) -> Trace {
        match self {
            Self::Empty | Self::Message { .. } => rng.choice(self.traces(&|_| true)).unwrap(),
            Self::Alt(operands) => operands[rng.usize(..2)].random_trace(rng, instances),
            Self::Composed(order, operands) => {
                let [left, right] = operands.each_ref().map(|operand| operand.random_trace(rng, instances));
                order.random_merge(rng, &left, &right, false)
            }
            Self::Loop(kind, body) => (0..rng.usize(..=instances)).fold(Trace::new(), |later, _| {
                let instance = body.random_trace(rng, 2);
                Order::of_loop(*kind).random_merge(rng, &instance, &later, *kind == 'H')
            }),
        }
    }
}

impl Order {
    fn of_loop(kind: char) -> Self {
        match kind {
            'S' => Self::Strict,
            'P' => Self::Coreg(LIFELINES.to_vec()),
            _ => Self::Coreg(Vec::new()),
        }
    }

    fn shared(&self, event: &Event) -> Event {
        if let Self::Sync(shared) = self { event & shared } else { Event::new() }
    }

    /// Whether an event of the right operand may come before all that is `left` of the other.
    fn overtakes(&self, event: &Event, left: &[Event]) -> bool {
        match self {
            Self::Strict => left.is_empty(),
            Self::Coreg(region) => event.iter().all(|action| {
                region.contains(&action[0]) || left.iter().flatten().all(|earlier| earlier[0] != action[0])
            }),
            Self::Sync(_) => self.shared(event).is_empty(),
        }
    }

    fn random_merge<'a>(
        &self,
        rng: &mut Rng,
        mut left: &'a [Event],
        mut right: &'a [Event],
        is_head_first: bool,
    ) -> Trace {
        let mut merged = Trace::from_iter(is_head_first.then(|| left.split_off_first().cloned()).flatten());
        while let (Some(_), Some(next)) = (left.first(), right.first()) {
            let side = if rng.u8(..3) > 0 && self.overtakes(next, left) { &mut right } else { &mut left };
            merged.extend(side.split_off_first().cloned());
        }
        [&merged, left, right].concat()
    }
}

fn composed(order: &Order, lefts: &Traces, rights: &Traces, is_head_first: bool, keep: Keep<'_>) -> Traces {
    let mut merging = Merging { order, keep, start: Vec::new(), found: Traces::new() };
    for (left, right) in lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right))) {
        match left.split_first() {
            Some((head, rest)) if is_head_first => merging.take(head.clone(), rest, right),
            _ => merging.merge(left, right),
        }
    }
    merging.found
}

struct Merging<'a> {
    order: &'a Order,
    keep: Keep<'a>,
    start: Trace,
    found: Traces,
}

impl Merging<'_> {
    fn take(&mut self, event: Event, left: &[Event], right: &[Event]) {
        self.start.push(event);
        if (self.keep)(&self.start) {
            self.merge(left, right);
        }
        self.start.pop();
    }

    fn merge(&mut self, left: &[Event], right: &[Event]) {
        if left.is_empty() && right.is_empty() {
            self.found.insert(self.start.clone());
        }
        let order = self.order;
        let shared = |event: &Event| order.shared(event);
        if let Some(first) = left.first().filter(|first| shared(first).is_empty()) {
            self.take(first.clone(), &left[1..], right);
        }
        if let Some(first) = right.first().filter(|first| order.overtakes(first, left)) {
            self.take(first.clone(), left, &right[1..]);
        }
        if let (Some(first), Some(second)) = (left.first(), right.first())
            && !shared(first).is_empty()
            && shared(first) == shared(second)
        {
            self.take(first | second, &left[1..], &right[1..]);
        }
    }
}

/// One log for each part of a partition.
pub fn project(trace: &[Event], partition: &[&[char]]) -> Vec<Trace> {
    let seen = |event: &Event, own: &[char]| event.iter().filter(|action| own.contains(&action[0])).copied().collect();
    let log = |own| trace.iter().map(|event| seen(event, own)).filter(|seen: &Event| !seen.is_empty()).collect();
    partition.iter().copied().map(log).collect()
}

/// The class that `logs` have by way of one complete trace.
pub fn class_by(trace: &[Event], logs: &[Trace], partition: &[&[char]]) -> Class {
    let whole = project(trace, partition);
    let pairs = || whole.iter().zip(logs);
    if !pairs().all(|(whole, log)| log.is_empty() || whole.windows(log.len()).any(|window| window == log)) {
        Class::None
    } else if !pairs().all(|(whole, log)| whole.starts_with(log)) {
        Class::Slice
    } else if whole == logs {
        Class::Accepted
    } else if (0..trace.len()).any(|length| project(&trace[..length], partition) == logs) {
        Class::Prefix
    } else {
        Class::Multiprefix
    }
}
