//! Where a synthesised expression may go, and the expressions that synthesis starts from.

use smallscope_alloy::model::{Op, SigId, VariableGroup, VariableId};
use smallscope_alloy_syntax::ast::{Binary, Binder, Quantifier, TemporalUnary, Unary};

use super::bank::NAME;
use crate::edits::{Operator, Positions};
use crate::oracle::Focus;
use crate::terms::{Operands, Term, Terms, TypeId};

const IMPLIES: Op = Op::Binary(Binary::Implies);
/// What a new variable adds to the cost of a rewrite.
const COST_OF_VARIABLE: usize = 3 * NAME / 2;
/// What a part of the user's expression costs, whatever its size.
const COST_OF_OWN_PART: usize = 2 * NAME;
const COST_OF_EDIT: usize = 2 * NAME;

/// A whole candidate but for one hole.
pub(super) struct Site {
    pub template: Term,
    /// Reads better than `template` with a negation in its hole, and takes the formula without the negation.
    pub opposite: Option<Term>,
    pub ty: TypeId,
    pub scope: Vec<Term>,
    pub cost: usize,
    pub operators: Vec<Operator>,
}

/// The sites of a search, and its first terms with their sizes.
pub(crate) struct Sketch {
    pub(super) sites: Vec<Site>,
    pub(super) seeds: Vec<(Term, usize)>,
}

impl Sketch {
    /// Keeps the user's expression: each part may be replaced, and each formula strengthened or weakened.
    /// The same goes for `mutants`, which must have the same variables.
    pub fn mending(focus: &mut Focus<'_>, mutants: &[(Operator, Term)]) -> Self {
        let mut sketch = Self { sites: Vec::new(), seeds: common_seeds(focus, &[focus.original]) };
        let positions = Positions::new(&mut focus.terms, focus.original, &focus.leaves.outer);
        sketch.add_sites(&mut focus.terms, &positions, &[], 0);
        for &(operator, mutant) in mutants {
            let positions = Positions::new(&mut focus.terms, mutant, &focus.leaves.outer);
            sketch.add_sites(&mut focus.terms, &positions, &[operator], COST_OF_EDIT);
        }
        for position in positions.iter() {
            sketch.seeds.extend(position.scope.iter().map(|&variable| (variable, NAME)));
            let is_atomic = focus.terms.written_operands(position.term).is_empty();
            sketch.seeds.push((position.term, if is_atomic { NAME } else { COST_OF_OWN_PART }));
        }
        sketch
    }

    fn add_sites(&mut self, terms: &mut Terms, positions: &Positions, edits: &[Operator], cost: usize) {
        for (at, position) in positions.iter().enumerate() {
            let term = position.term;
            let op = terms[position.term].op;
            let ty = terms[position.term].ty;
            let hole = terms.hole(ty);
            let mut add =
                |terms: &mut Terms, part: Option<Term>, opposite: Option<Term>, more: usize, operator: Operator| {
                    let Some(template) = part.and_then(|part| positions.replaced(terms, at, part)) else { return };
                    let opposite = opposite.and_then(|part| positions.replaced(terms, at, part));
                    if !self.sites.iter().any(|site| terms.same(site.template, template)) {
                        let scope = position.scope.to_vec();
                        let operators = [edits, &[operator]].concat();
                        self.sites.push(Site { template, opposite, ty, scope, cost: cost + more * NAME, operators });
                    }
                };
            if ty != TypeId::FORMULA {
                add(terms, Some(hole), None, 2, Operator::FillHole);
                continue;
            }
            add(terms, Some(hole), None, 0, Operator::FillHole);
            let parent = position.parent.map(|(parent, index)| (terms[positions[parent].term].op, index));
            let mut joined = |junction: Op| {
                let members = if op == junction {
                    Operands::from_slice(terms.operands(term))
                } else {
                    [term].into_iter().collect()
                };
                // The parent's own site covers a new member of its list.
                let is_covered = parent.is_some_and(|parent| parent.0 == junction);
                terms.make(junction, &members.into_iter().chain([hole]).collect::<Operands>()).filter(|_| !is_covered)
            };
            let stronger = joined(Op::And);
            let weaker = joined(Op::Or).filter(|_| op != IMPLIES && parent != Some((IMPLIES, 1)));
            add(terms, stronger, None, 1, Operator::AddConjunct);
            let guarded = terms.make(IMPLIES, &[hole, term]);
            add(terms, weaker, guarded, 1, Operator::AddDisjunct);
        }
    }

    /// Keeps nothing: the hole is the whole expression, or stands under one or two new quantifiers.
    pub fn rewriting(focus: &mut Focus<'_>) -> Self {
        let mut sketch = Self { sites: Vec::new(), seeds: Vec::new() };
        let terms = &mut focus.terms;
        let outer = &focus.leaves.outer;
        let ty = terms[focus.original].ty;
        let nothing = terms.leaf(Op::And);
        let site = |template: Term, ty: TypeId, variables: &[Term]| Site {
            template,
            opposite: None,
            ty,
            scope: [outer, variables].concat(),
            cost: COST_OF_VARIABLE * variables.len(),
            operators: vec![Operator::Rewrite],
        };
        sketch.sites.push(site(terms.hole(ty), ty, &[]));
        // Two variables for each top-level signature. They also serve its subsignatures, whose atoms are among its own.
        let sigs = focus
            .leaves
            .declared
            .iter()
            .filter_map(|&leaf| if let Op::Sig(sig) = terms[leaf].op { Some((leaf, sig)) } else { None });
        let sigs: Vec<(Term, SigId)> = sigs.collect();
        let mut named = outer.clone();
        let mut ranges = Vec::new();
        for &(leaf, top) in sigs.iter().filter(|sig| terms.model[sig.1].is_top_level()).collect::<Vec<_>>() {
            let pair = [(); 2].map(|()| {
                let variable = terms.variable_like(focus.original, terms[leaf].ty, nothing, &named);
                named.push(terms.leaf(Op::Variable(variable)));
                (variable, named[named.len() - 1])
            });
            ranges.extend(sigs.iter().filter(|sig| terms.model.is_within(sig.1, top)).map(|sig| (sig.0, pair)));
        }
        sketch.seeds.extend(named.iter().map(|&variable| (variable, NAME)));
        let hole = terms.hole(TypeId::FORMULA);
        let mut bind = |binder: Binder, declared: &[(Term, (VariableId, Term))]| {
            let groups = declared.iter().map(|each| VariableGroup { variables: vec![each.1.0], disjoint: false });
            let op = Op::Bind(binder, terms.bindings(groups.collect()));
            let template = terms.make(op, &declared.iter().map(|each| each.0).chain([hole]).collect::<Operands>());
            let variables: Vec<Term> = declared.iter().map(|each| each.1.1).collect();
            let fits = |&template: &Term| terms[template].ty == ty || terms.overlap(terms[template].ty, ty);
            sketch
                .sites
                .extend(template.into_iter().filter(fits).map(|template| site(template, TypeId::FORMULA, &variables)));
        };
        for (index, &(range, [first, second])) in ranges.iter().enumerate() {
            for binder in
                [Binder::Quantifier(Quantifier::All), Binder::Quantifier(Quantifier::Some), Binder::Comprehension]
            {
                bind(binder, &[(range, first)]);
            }
            for &(other, pair) in &ranges[index..] {
                for binder in [Binder::Quantifier(Quantifier::All), Binder::Comprehension] {
                    bind(binder, &[(range, first), (other, if pair[0] == first { second } else { pair[0] })]);
                }
            }
        }
        if focus.leaves.is_temporal {
            sketch.add_timed_sites(terms);
        }
        sketch.seeds.splice(..0, common_seeds(focus, &named));
        sketch
    }

    /// Each site again, under `always` and under `eventually`.
    fn add_timed_sites(&mut self, terms: &mut Terms) {
        for index in 0..self.sites.len() {
            for (word, more) in [(TemporalUnary::Always, 0), (TemporalUnary::Eventually, NAME)] {
                let Site { template, ty, ref scope, cost, ref operators, .. } = self.sites[index];
                let scope = scope.clone();
                let operators = operators.clone();
                let timed = terms.make(Op::Unary(Unary::Temporal(word)), &[template]);
                self.sites.extend(timed.map(|template| Site {
                    template,
                    opposite: None,
                    ty,
                    scope,
                    cost: cost + more,
                    operators,
                }));
            }
        }
    }
}

/// `taken` are terms whose variables' names must not be used again.
fn common_seeds(focus: &mut Focus<'_>, taken: &[Term]) -> Vec<(Term, usize)> {
    let leaves = &focus.leaves;
    let mut seeds: Vec<_> =
        leaves.outer.iter().chain(&leaves.declared).chain(&leaves.constants).map(|&leaf| (leaf, NAME)).collect();
    let taken = [&leaves.outer, taken].concat();
    let views = leaves.declared.iter().filter_map(|&leaf| without_middle(&mut focus.terms, leaf, &taken));
    seeds.extend(views.map(|view| (view, 3 * NAME)));
    seeds
}

/// A ternary field `f` as `{ a: A, c: C | some a.f.c }`, which no join gives and which a closure needs.
fn without_middle(terms: &mut Terms, field: Term, scope: &[Term]) -> Option<Term> {
    let &[first, _, last] = terms.type_of(field).products().next()? else { return None };
    let mut taken = scope.to_vec();
    let mut groups = Vec::new();
    let mut operands = Operands::new();
    for sig in [first, last] {
        operands.push(terms.leaf(Op::Sig(sig)));
        let variable = terms.fresh_variable(terms[operands[groups.len()]].ty, field, &taken);
        taken.push(terms.leaf(Op::Variable(variable)));
        groups.push(VariableGroup { variables: vec![variable], disjoint: false });
    }
    let image = terms.make(Op::JOIN, &[taken[scope.len()], field])?;
    let middles = terms.make(Op::JOIN, &[image, taken[scope.len() + 1]])?;
    operands.push(terms.make(Op::Counted(Quantifier::Some), &[middles])?);
    let bindings = terms.bindings(groups);
    terms.make(Op::Bind(Binder::Comprehension, bindings), &operands)
}
