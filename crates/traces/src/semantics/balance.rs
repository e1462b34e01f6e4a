//! Rules a multi-trace out by counting alone, as when a message is received more often than it is sent.
//!
//! A balance weighs some steps by 1 and others by -1. Its greatest value over a term's traces follows from the term's
//! shape, so logs that exceed it have no run. Which balances are tried is a guess, on which no answer depends: each sets
//! the steps that start an operand against those that end the operand before it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::parts::root;
use super::terms::{Join, Node};
use super::{Step, Term, Terms};
use crate::model::Lifelines;

/// How many nodes may be weighed in all.
const MOST_WORK: usize = 4_000_000;

type Balance = FxHashMap<Step, i64>;

#[derive(Clone, Copy)]
enum Side {
    Start,
    End,
}

/// At least the greatest value of a balance.
#[derive(Clone, Copy)]
struct Bounds {
    of_traces: i64,
    of_prefixes: i64,
}

/// The nodes of a term, each after its operands, and with their places in the list.
type Nodes = Vec<(Node, [usize; 2])>;

impl Terms {
    /// Whether no trace of `term`, or with `is_prefix` no prefix of one, has each step as often as `count` says. A count
    /// may be unknown. Not for terms with `sync`.
    pub fn is_unbalanced(&self, term: Term, is_prefix: bool, count: impl Fn(Step) -> Option<i64>) -> bool {
        let nodes = self.nodes(term);
        let mut suspects = Vec::new();
        for mut balance in self.balances(&nodes) {
            balance.retain(|&step, _| count(step).is_some());
            let value: i64 = balance.iter().filter_map(|(&step, weight)| Some(weight * count(step)?)).sum();
            if value > 0 || value < 0 && !is_prefix {
                balance.values_mut().for_each(|weight| *weight *= value.signum());
                suspects.push((value, balance));
            }
        }
        // Models often let a message be lost, and seldom let one come from nowhere.
        suspects.sort_by_key(|&(value, _)| value < 0);
        suspects.iter().take(MOST_WORK.div_ceil(nodes.len())).any(|(value, balance)| {
            let bounds = self.bounds(&nodes, balance);
            value.abs() > if is_prefix { bounds.of_prefixes } else { bounds.of_traces }
        })
    }

    fn nodes(&self, whole: Term) -> Nodes {
        let mut nodes = Nodes::new();
        let mut places = FxHashMap::default();
        let mut pending = vec![whole];
        while let Some(&term) = pending.last() {
            let operands = match self[term].node {
                Node::Pair(_, head, tail) => Some([head, tail]),
                Node::Loop(_, body) => Some([body; 2]),
                _ => None,
            };
            match operands.into_iter().flatten().find(|operand| !places.contains_key(operand)) {
                Some(operand) => pending.push(operand),
                None => {
                    nodes.push((self[term].node, operands.map_or([0; 2], |own| own.map(|operand| places[&operand]))));
                    places.insert(term, nodes.len() - 1);
                    pending.pop();
                }
            }
        }
        nodes
    }

    fn balances(&self, nodes: &Nodes) -> impl Iterator<Item = Balance> {
        let slot = |place: usize, side: Side| 2 * place + side as usize;
        let mut leaders: Vec<usize> = (0..2 * nodes.len()).collect();
        let mut is_linked = vec![false; leaders.len()];
        let mut balances = BTreeMap::<usize, Balance>::new();
        for (place, &(node, [head, tail])) in nodes.iter().enumerate().rev() {
            let Node::Pair(join, ..) = node else { continue };
            let mut links = Vec::new();
            for (side, own, other) in [(Side::Start, head, tail), (Side::End, tail, head)] {
                let operands = [own].into_iter().chain((join == Join::ALT).then_some(other));
                let operands = operands.filter(|_| is_linked[slot(place, side)]);
                links.extend(operands.map(|operand| [slot(place, side), slot(operand, side)]));
            }
            if !self.order(join).is_empty() {
                links.push([slot(head, Side::End), slot(tail, Side::Start)]);
            }
            // The empty term is an operand of many choices, and would link them all.
            for link in links.into_iter().filter(|link| nodes[link[1] / 2].0 != Node::Empty) {
                link.into_iter().for_each(|own| is_linked[own] = true);
                let [first, second] = link.map(|own| root(&mut leaders, own));
                leaders[first] = second;
            }
        }
        for (place, &(node, _)) in nodes.iter().enumerate() {
            let Node::Step(step) = node else { continue };
            for (own, weight) in [(slot(place, Side::Start), 1), (slot(place, Side::End), -1)] {
                if is_linked[own] {
                    *balances.entry(root(&mut leaders, own)).or_default().entry(step).or_default() += weight;
                }
            }
        }
        balances.into_values()
    }

    fn bounds(&self, nodes: &Nodes, balance: &Balance) -> Bounds {
        let mut all: Vec<Bounds> = Vec::with_capacity(nodes.len());
        for &(node, [head, tail]) in nodes {
            let (of_traces, of_prefixes) = match node {
                Node::Step(step) => balance.get(&step).map_or((0, 0), |&weight| (weight, weight.max(0))),
                Node::Loop(..) => {
                    let repeated = |bound: i64| if bound > 0 { i64::MAX } else { 0 };
                    (repeated(all[head].of_traces), repeated(all[head].of_prefixes))
                }
                Node::Pair(join, ..) => {
                    let [head, tail] = [all[head], all[tail]];
                    let sum = head.of_traces.saturating_add(tail.of_traces);
                    if join == Join::ALT {
                        (head.of_traces.max(tail.of_traces), head.of_prefixes.max(tail.of_prefixes))
                    } else if self.order(join).meets(Lifelines::ANY) {
                        (sum, head.of_prefixes.max(head.of_traces.saturating_add(tail.of_prefixes)))
                    } else {
                        (sum, head.of_prefixes.saturating_add(tail.of_prefixes))
                    }
                }
                _ => (0, 0),
            };
            all.push(Bounds { of_traces, of_prefixes });
        }
        all[nodes.len() - 1]
    }
}
