//! Parameters, roles, peers and participants without a log, against the definition.
//!
//! The reference writes out each loop for every value of its variables, and lists the traces of that.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use smallscope_core::{Budget, OneWorker, Sources};
use smallscope_traces::{Analyser, Class, Explanation, Judgement, LogFormat, Method, Sessions, read_mapping};

use crate::reference::{Event, Keep, Order, Term, Trace, Traces, class_by, project};
use crate::try_model;

/// `r` is a role, which `b` and `c` can play.
const SIGNATURE: &str = "@lifeline{a; r} @message{m; n; k}";
/// Each with its parameters.
const MESSAGES: [(char, &str); 3] = [('m', "x"), ('n', "x"), ('k', "xy")];
const PARTITION: [&[char]; 3] = [&['a'], &['b'], &['c']];
/// How many steps that no log shows the reference tries.
const UNSEEN: usize = 2;
/// A case is left out if the reference has to look at more parts of traces than this.
const MOST_PARTS: usize = 20_000;

enum Template {
    Message { from: char, name: usize, to: char },
    Both(Option<Order>, Box<[Template; 2]>),
    Loop(char, Box<Template>),
}

type Values = BTreeMap<char, char>;

/// What a row says besides its lifeline and its direction: the message, the peer, `x` and `y`.
type Data = [char; 4];

#[derive(Default)]
struct World {
    replicas: Vec<char>,
    values: Vec<char>,
    has_peers: bool,
    /// The reference's messages are single letters, so each stands for one of these.
    data: Vec<Data>,
}

impl World {
    fn letter(&mut self, data: Data) -> char {
        if !self.data.contains(&data) {
            self.data.push(data);
        }
        char::from_u32(self.data.iter().position(|known| *known == data).unwrap() as u32).unwrap()
    }

    /// The choice among all values of the variables that a scope uses outside its loops.
    fn scope(&mut self, template: &Template, outer: &Values) -> Term {
        let mut all = vec![outer.clone()];
        for variable in template.variables().into_iter().filter(|variable| !outer.contains_key(variable)) {
            let domain = if variable == 'r' { &self.replicas } else { &self.values };
            let with = |values: &Values, value: char| values.clone().into_iter().chain([(variable, value)]).collect();
            all = all.iter().flat_map(|values| domain.iter().map(|&value| with(values, value))).collect();
        }
        let terms = all.iter().map(|values| self.term(template, values));
        terms.reduce(|left, right| Term::Alt([left, right].into())).unwrap()
    }

    fn term(&mut self, template: &Template, values: &Values) -> Term {
        match template {
            &Template::Message { from, name, to } => {
                let (name, parameters) = MESSAGES[name];
                let [x, y] = ['x', 'y'].map(|own| if parameters.contains(own) { values[&own] } else { ' ' });
                let [from, to] = [from, to].map(|own| values.get(&own).copied().unwrap_or(own));
                let [sent, received] =
                    [to, from].map(|peer| self.letter([name, if self.has_peers { peer } else { ' ' }, x, y]));
                let emission = Term::Message { from: Some(from), name: sent, to: Vec::new(), is_synchronous: false };
                let reception = Term::Message { from: None, name: received, to: vec![to], is_synchronous: false };
                Term::Composed(Order::Strict, [emission, reception].into())
            }
            Template::Both(order, operands) => {
                let operands = Box::new(operands.each_ref().map(|operand| self.term(operand, values)));
                order.clone().map_or(Term::Alt(operands.clone()), |order| Term::Composed(order, operands))
            }
            Template::Loop(kind, body) => Term::Loop(*kind, self.scope(body, values).into()),
        }
    }

    fn rows(&self, logs: &[Trace]) -> Vec<[char; 6]> {
        let actions = logs.iter().flatten().flatten();
        let rows = actions.map(|&[lifeline, sign, letter]| {
            let [name, peer, x, y] = self.data[letter as usize];
            [lifeline, sign, name, peer, x, y]
        });
        rows.collect()
    }
}

impl Template {
    fn random(rng: &mut Rng, size: usize) -> Self {
        if size > 1 && rng.u8(..3) == 0 {
            return Self::Loop(['S', 'W', 'P'][rng.usize(..3)], Self::random(rng, size - 1).into());
        }
        if size <= 1 {
            let (from, to) = [('a', 'r'), ('r', 'a'), ('r', 'r')][rng.usize(..5) / 2];
            return Self::Message { from, name: rng.usize(..5) / 2, to };
        }
        let left = rng.usize(1..size);
        let orders = [
            None,
            Some(Order::Coreg(Vec::new())),
            Some(Order::Coreg(Vec::new())),
            Some(Order::Coreg(vec!['a', 'b', 'c'])),
        ];
        Self::Both(rng.choice(orders).unwrap(), [left, size - left].map(|size| Self::random(rng, size)).into())
    }

    fn variables(&self) -> BTreeSet<char> {
        match self {
            Self::Message { name, .. } => MESSAGES[*name].1.chars().chain(['r']).collect(),
            Self::Both(_, operands) => &operands[0].variables() | &operands[1].variables(),
            Self::Loop(..) => BTreeSet::new(),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Message { from, name, to } => {
                let (name, parameters) = MESSAGES[*name];
                format!("{from} -- {name}({}) -> {to}", parameters.replace("xy", "x, y"))
            }
            Self::Both(order, operands) => {
                let operator = match order {
                    Some(Order::Coreg(region)) if region.is_empty() => "seq",
                    Some(_) => "par",
                    None => "alt",
                };
                format!("{operator}({}, {})", operands[0].text(), operands[1].text())
            }
            Self::Loop(kind, body) => format!("loop{kind}({})", body.text()),
        }
    }
}

fn judged(interaction: &str, rows: &[[char; 6]], settings: &str, method: Method) -> Judgement {
    let model = try_model(SIGNATURE, interaction).unwrap();
    let lines = rows.iter().map(|row| row.map(String::from).join(",") + "\n");
    let mut sources = Sources::default();
    let log = sources.add("log.csv", "lifeline,direction,message,peer,x,y\n".to_owned() + &lines.collect::<String>());
    let mapping = sources.add("map.toml", format!("clock = 'lifeline'\nroles.r = 'b|c'\n{settings}"));
    let mapping = read_mapping(&sources, mapping).unwrap();
    let sessions = Sessions::read(&sources, &[(log, LogFormat::Csv)], &mapping, &model, &OneWorker).unwrap();
    let session = sessions.get(0).unwrap();
    let mut analyser = Analyser::new(sessions.models().nth(session.model).unwrap());
    analyser.explain(&session.recording.trace, method, &Budget::unlimited()).unwrap()
}

/// `None` if there are too many to list.
fn traces(term: &Term, keep: Keep<'_>) -> Option<Traces> {
    let parts = Cell::new(0);
    let found = term.traces(&|trace| parts.replace(parts.get() + 1) < MOST_PARTS && keep(trace));
    (parts.get() <= MOST_PARTS).then_some(found)
}

/// The traces that have at most `unseen` events beyond those of the logs.
fn traces_near(term: &Term, logs: &[Trace], unseen: usize) -> Option<Traces> {
    traces(term, &|trace: &[Event]| {
        let mut left: Vec<&Event> = logs.iter().flatten().collect();
        let beyond = trace
            .iter()
            .filter(|event| left.iter().position(|own| own == event).map(|place| left.swap_remove(place)).is_none());
        beyond.count() <= unseen
    })
}

/// The logs of a short run, perhaps cut, or with a value, a peer or a host changed.
fn random_logs(rng: &mut Rng, template: &Template, world: &mut World) -> Vec<Trace> {
    world.replicas = vec!['b', 'c'];
    world.values = vec!['1', '2'];
    let mut run = world.scope(template, &Values::new()).random_trace(rng, 2);
    run.truncate(if rng.bool() { 6 } else { 4 });
    for _ in 0..rng.usize(..3).min(run.len().saturating_sub(1)) {
        let place = rng.usize(..run.len());
        let [lifeline, sign, letter] = *run[place].first().unwrap();
        let other =
            |own: char| "12 bc".chars().zip("21 cb".chars()).find(|pair| pair.0 == own).map_or(own, |pair| pair.1);
        let mut data = world.data[letter as usize];
        match rng.usize(..5) {
            0 => run[place] = [[other(lifeline), sign, letter]].into(),
            1..4 => {
                let field = rng.usize(1..4);
                data[field] = other(data[field]);
                run[place] = [[lifeline, sign, world.letter(data)]].into();
            }
            _ => drop(run.remove(place)),
        }
    }
    project(&run, &PARTITION)
}

#[test]
fn classes_with_data_follow_the_definition() {
    let mut counts = [0; 5];
    let mut unlogged_counts = [0; 2];
    for seed in crate::properties::models(500) {
        let rng = &mut Rng::with_seed(seed);
        let size = rng.usize(2..5);
        let template = Template::random(rng, size);
        let text = template.text();
        let mut world = World { has_peers: rng.bool(), ..World::default() };
        let mut logs = random_logs(rng, &template, &mut world);
        let is_a_unlogged = rng.u8(..5) == 0;
        if is_a_unlogged {
            logs[0].clear();
        }
        let rows = world.rows(&logs);
        world.replicas.retain(|replica| rows.iter().any(|row| row[0] == *replica || row[3] == *replica));
        if world.replicas.is_empty() {
            continue;
        }
        world.values.push('3');
        let term = world.scope(&template, &Values::new());
        let case = format!("{text} on {:?}", Vec::from_iter(rows.iter().map(String::from_iter)));
        if is_a_unlogged {
            // Each event of `a` is one end of a message whose other end is in the logs.
            let count = |trace: &[Event], is_own: bool| {
                trace.iter().flatten().filter(|action| (action[0] == 'a') == is_own).count()
            };
            let fits = |trace: &[Event]| {
                let is_part = |(part, log): (Trace, &Trace)| {
                    let mut rest = log.iter();
                    part.iter().all(|event| rest.any(|own| own == event))
                };
                count(trace, true) <= count(trace, false) + 1
                    && project(trace, &PARTITION).into_iter().zip(&logs).skip(1).all(is_part)
            };
            let Some(near) = traces(&term, &fits) else { continue };
            let is_complete = near.iter().any(|trace| project(trace, &PARTITION)[1..] == logs[1..]);
            let judgement = judged(&text, &rows, "unlogged = 'a'", Method::Whole);
            assert_eq!(matches!(judgement.explanation, Explanation::Run(_)), is_complete, "{case}: {judgement:?}");
            unlogged_counts[usize::from(is_complete)] += 1;
            continue;
        }
        let Some(near) = traces_near(&term, &logs, UNSEEN) else { continue };
        let classes = near.into_iter().map(|trace| class_by(&trace, &logs, &PARTITION));
        let expected = classes.min().unwrap_or(Class::None);
        let judgement = judged(&text, &rows, "", Method::default());
        let class = judgement.class.unwrap();
        let needs_more = match &judgement.explanation {
            Explanation::Run(run) => run.iter().filter(|step| !step.is_observed()).count() > UNSEEN,
            Explanation::Conflict(_) => false,
            other => panic!("{case}: {other:?}"),
        };
        assert!(class == expected || class < expected && needs_more, "{case}: {class:?}, not {expected:?}");
        let whole = judged(&text, &rows, "", Method::Whole);
        assert_eq!(matches!(whole.explanation, Explanation::Gap(_)), expected != Class::Accepted, "{case}: {whole:?}");
        counts[class as usize] += 1;
    }
    assert!(counts.iter().chain(&unlogged_counts).all(|&count| count > 5), "{counts:?} {unlogged_counts:?}");
}

#[test]
fn many_values_cost_no_more_states_than_few() {
    let values = ('\u{4e00}'..).take(1500);
    let row = |lifeline, sign, name, value| [lifeline, sign, name, ' ', value, ' '];
    let exchange = |x| [row('a', '!', 'm', x), row('b', '?', 'm', x), row('b', '!', 'n', x), row('a', '?', 'n', x)];
    let mut rows: Vec<_> = values.flat_map(exchange).collect();
    let model = "loopP(seq(a -- m(x) -> r, r -- n(x) -> a))";
    let judgement = judged(model, &rows, "", Method::Whole);
    assert!(
        judgement.class == Some(Class::Accepted) && judgement.states < 4 * rows.len() as u64,
        "{}",
        judgement.states
    );
    rows.remove(4 * 1000 + 2);
    let Explanation::Gap(gap) = judged(model, &rows, "", Method::Whole).explanation else { panic!() };
    assert_eq!((gap.event, gap.missing.len()), (Some((0, 2 * 1000 + 1)), 1));
}

#[test]
fn a_doubled_message_is_found_among_replies_that_fit_any_request() {
    let row = |lifeline, sign, name, x| [lifeline, sign, name, ' ', x, ' '];
    let values = || ('\u{4e00}'..).take(40);
    let mut rows: Vec<_> = values().map(|x| row('a', '!', 'm', x)).collect();
    rows.extend(values().map(|x| row('b', '?', 'm', x)));
    rows.extend(values().map(|_| row('b', '!', 'n', ' ')));
    rows.extend(values().take(20).map(|_| row('a', '?', 'n', ' ')));
    let model =
        "loopP(alt(seq(a -- m(x) -> r, alt(r -- n -> a, r -- n -> |), alt(o, r -- k(x) -> a)), a -- m(x) -> |))";
    rows.push(row('b', '?', 'm', '\u{4e00}'));
    let judgement = judged(model, &rows, "", Method::Whole);
    let Explanation::Gap(gap) = judgement.explanation else { panic!("{judgement:?}") };
    assert_eq!(gap.event, Some((1, 80)));
    assert!(judgement.states < 2000, "{}", judgement.states);
}
