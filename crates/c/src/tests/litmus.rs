//! Random litmus tests. The outcomes that the search finds are those of the graphs that meet RC11's axioms.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{gist, verdict};
use crate::Properties;
use crate::code::Order;
use crate::weak::Graph;

#[derive(Clone, Copy)]
enum Op {
    Load(i64),
    Store(i64, i64),
    Exchange(i64, i64),
    Fence,
}

type Threads = Vec<Vec<(Op, Order)>>;

fn random_threads(seed: u64) -> Threads {
    use Order::*;
    let random = &mut Rng::with_seed(seed);
    let mut value = 0;
    let sequential_share = random.u8(1..8);
    let count = random.usize(2..=3);
    let mut op = |random: &mut Rng, place: i64| {
        value += 1;
        let (op, orders): (_, &[Order]) = match random.u8(0..9) {
            0..4 => (Op::Load(place), &[Relaxed, Acquire]),
            4..8 => (Op::Store(place, value), &[Relaxed, Release]),
            _ => (Op::Exchange(place, value), &[Relaxed, Acquire, Release, AcquireRelease]),
        };
        (op, if random.u8(0..8) < sequential_share { Sequential } else { orders[random.usize(0..orders.len())] })
    };
    let thread = |number: usize| {
        let mut ops = Vec::new();
        for position in 0..if count == 2 { random.usize(2..=3) } else { 2 } {
            if position > 0 && random.u8(0..3) == 0 {
                ops.push((Op::Fence, [Acquire, Release, Sequential, Sequential][random.usize(0..4)]));
            }
            let place = if random.u8(0..6) == 0 { random.usize(0..2) } else { (number + position) % 2 };
            ops.push(op(random, place as i64));
        }
        ops
    };
    (0..count).map(thread).collect()
}

/// A run so far. Each read has every write of its place to choose from, and each write every position.
#[derive(Clone, Default)]
struct Partial {
    graph: Graph,
    /// The place, the value and the event of each write.
    writes: Vec<(i64, i64, u32)>,
    /// By thread: what each op so far has read, or -1.
    reads: Vec<Vec<i64>>,
    histories: [Vec<i64>; 2],
}

/// Each outcome has the values that were read, and then the last ones of the places.
fn allowed(threads: &Threads) -> BTreeSet<Vec<i64>> {
    let mut outcomes = BTreeSet::new();
    let mut seen = BTreeSet::new();
    let first = Partial { reads: vec![Vec::new(); threads.len()], histories: [vec![0], vec![0]], ..Partial::default() };
    let mut open = vec![first];
    while let Some(run) = open.pop() {
        if !seen.insert((run.reads.clone(), run.histories.clone())) || !run.graph.is_consistent() {
            continue;
        }
        let mut pending = (0..)
            .zip(threads)
            .filter_map(|(thread, ops)| Some((thread, *ops.get(run.reads[thread as usize].len())?)))
            .peekable();
        if pending.peek().is_none() {
            let last = run.histories.iter().map(|history| history[history.len() - 1]);
            outcomes.insert(run.reads.concat().into_iter().filter(|&value| value >= 0).chain(last).collect());
        }
        for (thread, (op, order)) in pending {
            let place = if let Op::Load(place) | Op::Store(place, _) | Op::Exchange(place, _) = op { place } else { 0 };
            for (position, &value) in run.histories[place as usize].iter().enumerate() {
                let event =
                    run.writes.iter().find(|write| (write.0, write.1) == (place, value)).map_or(0, |write| write.2);
                let mut next = run.clone();
                let reads = matches!(op, Op::Load(_) | Op::Exchange(..));
                next.reads[thread as usize].push(if reads { value } else { -1 });
                if reads {
                    next.graph.read(thread, place, event, order);
                }
                match op {
                    Op::Fence => next.graph.fence(thread, order),
                    Op::Store(_, new) | Op::Exchange(_, new) => {
                        next.writes.push((place, new, next.graph.write(thread, place, event, order, reads, None)));
                        next.histories[place as usize].insert(position + 1, new);
                    }
                    Op::Load(_) => {}
                }
                open.push(next);
            }
        }
    }
    outcomes
}

/// `check` is the condition on the outcome `r`.
fn text(threads: &Threads, check: &str) -> String {
    let mut text = "atomic_int v[2]; int r[12]; pthread_t h[3];\n".to_owned();
    let mut reads = 0..;
    let mut main = String::new();
    for (number, ops) in threads.iter().enumerate() {
        text += &format!("void *f{number}(void *_) {{\n");
        for &(op, order) in ops {
            let order = order as u8;
            text += &match op {
                Op::Load(place) => {
                    format!("r[{}] = atomic_load_explicit(&v[{place}], {order});\n", reads.next().unwrap())
                }
                Op::Store(place, value) => format!("atomic_store_explicit(&v[{place}], {value}, {order});\n"),
                Op::Exchange(place, value) => {
                    format!("r[{}] = atomic_exchange_explicit(&v[{place}], {value}, {order});\n", reads.next().unwrap())
                }
                Op::Fence => format!("atomic_thread_fence({order});\n"),
            };
        }
        text += "return 0; }\n";
        main = format!("pthread_create(&h[{number}], 0, f{number}, 0); {main} pthread_join(h[{number}], 0);");
    }
    let count = reads.start;
    text + &format!("int main() {{ {main} r[{count}] = v[0]; r[{count} + 1] = v[1]; assert({check}); }}")
}

#[test]
fn outcomes_are_those_that_the_axioms_allow() {
    let mut weak_outcomes = 0;
    for seed in 0..120 {
        let threads = random_threads(seed);
        let outcomes = allowed(&threads);
        let is = |outcome: &Vec<i64>| {
            let parts: Vec<String> =
                outcome.iter().enumerate().map(|(at, value)| format!("r[{at}] == {value}")).collect();
            format!("({})", parts.join(" && "))
        };
        let any = text(&threads, &outcomes.iter().map(is).collect::<Vec<_>>().join(" || "));
        assert_eq!(gist(&verdict(&any, Properties::ALL)), "safe", "{any}");
        let strong = threads.iter().map(|ops| ops.iter().map(|&(op, _)| (op, Order::Sequential)).collect()).collect();
        let interleaved = allowed(&strong);
        weak_outcomes += outcomes.difference(&interleaved).count();
        for outcome in outcomes.difference(&interleaved).take(6).chain(interleaved.first()) {
            let one = text(&threads, &format!("!{}", is(outcome)));
            assert_eq!(gist(&verdict(&one, Properties::ALL)), "fails", "{one}");
        }
    }
    assert!(weak_outcomes > 50, "{weak_outcomes}");
}
