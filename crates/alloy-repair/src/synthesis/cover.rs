//! Conjunctions and disjunctions, met in the middle: each member must be right where the whole needs it to be,
//! and between them they must cover the rest.

use std::ops::ControlFlow;

use smallscope_alloy::model::Op;
use smallscope_alloy_syntax::ast::Binary;
use smallscope_core::order_by;

use super::{Flow, Run};
use crate::pool::Word;
use crate::terms::{HOLE, Operands, Term};

/// Of the members that may stand in a junction, the most useful ones kept.
const MOST_MEMBERS: usize = 2000;
const STARTS: usize = 12;
const LONGEST_JUNCTION: usize = 5;
/// How many of the most promising next members are tried before a start is given up.
const TRIES_PER_STEP: usize = 6;

pub(super) struct Member {
    formula: Term,
    negated: bool,
    size: usize,
    /// What it leaves for other members to cover.
    left: Vec<Word>,
}

fn weight(left: impl Iterator<Item = Word>) -> u32 {
    left.map(Word::count).sum()
}

impl Run<'_, '_> {
    /// Considers a formula of the bank, and its negation, as members of junctions at a site.
    pub(super) fn enlist(&mut self, site: usize, formula: Term, size: usize) {
        for (is_or, negated) in [(false, false), (false, true), (true, false), (true, true)] {
            let Some(needs) = &mut self.kept.states[site].needs else { return };
            let failing = needs.failing;
            let uses_rows = needs.is_universal() == is_or;
            let table = self.kept.pool.table(&self.focus.terms, formula);
            let reading = needs.reading(&self.focus.judges[0].kernels, table.layout);
            if !reading.lacks(&table.words, negated, !is_or).all(Word::is_zero) {
                continue;
            }
            let rows: Vec<Word> = reading.lacks(&table.words, negated, is_or).filter(|_| uses_rows).collect();
            let member = Member { formula, negated, size, left: rows };
            let Some(refuting) = self.refuting_junction(site, &[&member], is_or) else { continue };
            let is_too_bold = !(refuting & failing[usize::from(is_or)]).is_zero();
            if !is_too_bold && !refuting.is_zero() {
                let left = if uses_rows { member.left } else { vec![refuting] };
                self.kept.states[site].members[usize::from(is_or)].push(Member { left, ..member });
            }
        }
    }

    /// `a implies b` reads better than `not a or b`.
    fn junction(&mut self, members: &[&Member], is_or: bool) -> Option<Term> {
        let terms = &mut self.focus.terms;
        let has_premise =
            is_or && members.iter().any(|member| member.negated) && members.iter().any(|member| !member.negated);
        let (premises, rest): (Vec<&Member>, Vec<&Member>) =
            members.iter().partition(|member| has_premise && member.negated);
        let rest =
            rest.iter().map(|member| terms.negated_if(member.formula, member.negated)).collect::<Option<Operands>>()?;
        let rest = terms.junction(if is_or { Op::Or } else { Op::And }, &rest)?;
        if !has_premise {
            return Some(rest);
        }
        let premise = terms.junction(Op::And, &premises.iter().map(|member| member.formula).collect::<Operands>())?;
        terms.make(Op::Binary(Binary::Implies), &[premise, rest])
    }

    fn refuting_junction(&mut self, site: usize, members: &[&Member], is_or: bool) -> Option<Word> {
        let checkpoint = self.focus.terms.checkpoint();
        let junction = self.junction(members, is_or);
        let candidate =
            junction.and_then(|junction| self.focus.terms.substituted(self.sites[site].template, HOLE, junction));
        let lanes = candidate
            .and_then(|each| self.focus.judges[0].refuting_lanes(Some(&mut self.kept.pool), &self.focus.terms, each));
        self.focus.terms.rollback(checkpoint);
        lanes
    }

    pub(super) fn cover(&mut self, site: usize) -> Flow {
        for is_or in [false, true] {
            let mut members = std::mem::take(&mut self.kept.states[site].members[usize::from(is_or)]);
            let by_use = |member: &Member| (weight(member.left.iter().copied()), member.size);
            order_by(&mut members, by_use);
            members.truncate(MOST_MEMBERS);
            let mut smallest: Vec<&Member> = members.iter().collect();
            order_by(&mut smallest, |member| member.size);
            for start in members.iter().take(STARTS).chain(smallest.into_iter().take(STARTS)) {
                let Some(chosen) = self.complete(site, &members, start, is_or) else { continue };
                let checkpoint = self.focus.terms.checkpoint();
                if let Some(junction) = self.junction(&chosen, is_or) {
                    self.try_filling(site, self.sites[site].template, junction)?;
                }
                self.focus.terms.rollback(checkpoint);
            }
            self.kept.states[site].members[usize::from(is_or)] = members;
        }
        ControlFlow::Continue(())
    }

    /// Greedy set cover, and then without the members that others have made needless.
    fn complete<'m>(
        &mut self,
        site: usize,
        members: &'m [Member],
        start: &'m Member,
        is_or: bool,
    ) -> Option<Vec<&'m Member>> {
        let must_keep = self.kept.states[site].needs.as_ref()?.failing[usize::from(is_or)];
        let mut chosen = vec![start];
        let mut left = start.left.clone();
        loop {
            let before = weight(left.iter().copied());
            let after = |member: &Member| weight(left.iter().zip(&member.left).map(|(&a, &b)| a & b));
            let mut next: Vec<(u32, &Member)> =
                members.iter().map(|member| (after(member), member)).filter(|next| next.0 < before).collect();
            order_by(&mut next, |(after, member)| (*after, member.size));
            self.focus.judges[0].kernels.work += (members.len() * (10 + 4 * left.len())) as u64;
            let (member, refuting) = next.into_iter().take(TRIES_PER_STEP).find_map(|(_, member)| {
                let refuting = self.refuting_junction(site, &[&chosen[..], &[member]].concat(), is_or)?;
                (refuting & must_keep).is_zero().then_some((member, refuting))
            })?;
            chosen.push(member);
            left.iter_mut().zip(&member.left).for_each(|(left, &more)| *left &= more);
            if refuting.is_zero() {
                break;
            }
            if chosen.len() == LONGEST_JUNCTION {
                return None;
            }
        }
        for index in (0..chosen.len()).rev() {
            let without = [&chosen[..index], &chosen[index + 1..]].concat();
            if without.len() > 1 && self.refuting_junction(site, &without, is_or).is_some_and(Word::is_zero) {
                chosen = without;
            }
        }
        Some(chosen)
    }
}
