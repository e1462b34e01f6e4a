//! What running a goal can lead to.

use rustc_hash::FxHashSet;
use smallscope_core::Span;

use super::{Clause, ClauseId, Definitions, Goal, Local, Role, Symbol, Term};
use crate::value::Builtin;

#[derive(Default)]
pub(crate) struct Reach {
    pub predicates: Vec<Symbol>,
    /// A cut, `not` or if-then-else: the order of the search then matters to its answers.
    pub has_control: bool,
    pub has_forall: bool,
    pub random: Option<Span>,
}

impl Reach {
    pub fn of<'a>(definitions: &'a Definitions, goals: impl IntoIterator<Item = &'a Goal>) -> Self {
        let mut reach = Self::default();
        let mut seen = FxHashSet::default();
        let mut pending: Vec<&Goal> = goals.into_iter().collect();
        while let Some(goal) = pending.pop() {
            goal.visit(&mut |goal| match goal {
                Goal::Call(symbol, ..) if seen.insert(*symbol) => {
                    reach.predicates.push(*symbol);
                    pending.extend(definitions[*symbol].clauses.iter().map(|&clause| &definitions[clause].body));
                }
                Goal::Cut(_) | Goal::Not(_) | Goal::If(_) => reach.has_control = true,
                Goal::Forall(..) | Goal::Cases(..) => reach.has_forall = true,
                Goal::Is([_, expression], _, span) => {
                    let is_random = |symbol: Symbol| definitions[symbol].role == Role::Builtin(Builtin::Random);
                    expression.visit(&mut |term| match term {
                        Term::Apply(symbol, _) if is_random(*symbol) => reach.random = Some(*span),
                        _ => {}
                    });
                }
                _ => {}
            });
        }
        reach
    }

    pub fn clauses(&self, definitions: &Definitions) -> Vec<ClauseId> {
        let mut clauses: Vec<_> = self.predicates.iter().flat_map(|&symbol| &definitions[symbol].clauses).collect();
        clauses.sort();
        clauses.into_iter().copied().collect()
    }
}

impl Clause {
    /// A name that stands free in the head. Each use of the clause takes a new one, which no given name matches.
    pub fn free_name_in_head(&self) -> Option<Local> {
        self.head.iter().find_map(|term| self.free_name(term, &mut Vec::new()))
    }

    fn free_name(&self, term: &Term, bound: &mut Vec<Local>) -> Option<Local> {
        match term {
            Term::Local(local) => Some(*local).filter(|local| self.scope.is_name(*local) && !bound.contains(local)),
            Term::Apply(Symbol::ABSTRACT, parts) => {
                parts[0].each_local(&mut |name| bound.push(name));
                let free = self.free_name(&parts[1], bound);
                bound.pop();
                free
            }
            Term::Apply(Symbol::SWAP, parts) => self.free_name(&parts[2], bound),
            Term::Apply(_, parts) => parts.iter().find_map(|part| self.free_name(part, bound)),
            Term::List(parts, tail) => parts.iter().chain([&**tail]).find_map(|part| self.free_name(part, bound)),
            Term::Int(_) | Term::Char(_) => None,
        }
    }
}
