//! Rules that say the same in other words. They go both ways where either may be closer to what the user wrote.

use smallscope_alloy::model::{Op, VariableGroup};
use smallscope_alloy_syntax::ast::{Binary, Binder, Comparison, Quantifier, Unary};

use crate::cost::{Form, form_of};
use crate::edits::Position;
use crate::terms::{Operands, Term, Terms};

const IMPLIES: Op = Op::Binary(Binary::Implies);
const IFF: Op = Op::Binary(Binary::Iff);
const MINUS: Op = Op::Binary(Binary::Difference);
const MEET: Op = Op::Binary(Binary::Intersection);
const UNION: Op = Op::Binary(Binary::Union);
const PRODUCT: Op = Op::Binary(Binary::PRODUCT);
const TRANSPOSE: Op = Op::Unary(Unary::Transpose);
const SOME: Op = Op::Counted(Quantifier::Some);
const NO: Op = Op::Counted(Quantifier::No);

struct Rephraser<'a> {
    terms: &'a mut Terms,
    position: &'a Position,
    original: Term,
    found: Vec<Term>,
}

pub(super) fn rephrasings(terms: &mut Terms, position: &Position, original: Term) -> Vec<Term> {
    let term = position.term;
    let op = terms[term].op;
    let operands = Operands::from_slice(terms.written_operands(term));
    let mut rephraser = Rephraser { terms, position, original, found: Vec::new() };
    match (op, &operands[..]) {
        (Op::JOIN, &[left, right]) => rephraser.join(left, right),
        (Op::Binary(Binary::Compare { comparison: Comparison::In, negated }), &[left, right]) => {
            rephraser.inclusion(left, right);
            rephraser.negate_if(negated);
        }
        (Op::Counted(word), &[value]) => rephraser.count(word, value),
        (Op::NOT, &[denied]) => rephraser.denial(denied),
        (Op::And | Op::Or, _) => rephraser.junction(op, &operands),
        (IMPLIES | IFF, &[left, right]) => rephraser.connective(op, left, right),
        (Op::Bind(Binder::Quantifier(word), _), _) => rephraser.quantifier(word, &operands),
        (MINUS, &[left, right]) => rephraser.difference(left, right),
        _ => {}
    }
    let is_equality = matches!(op, Op::Binary(Binary::Compare { comparison: Comparison::Equal, .. }));
    if let (true, &[left, right]) = (is_equality || matches!(op, MEET | UNION | IFF | Op::And | Op::Or), &operands[..])
    {
        rephraser.add(op, [Some(right), Some(left)]);
    }
    rephraser.found
}

impl Rephraser<'_> {
    fn make<const N: usize>(&mut self, op: Op, operands: [Option<Term>; N]) -> Option<Term> {
        self.terms.make(op, &operands.into_iter().collect::<Option<Operands>>()?)
    }

    fn add<const N: usize>(&mut self, op: Op, operands: [Option<Term>; N]) {
        let term = self.make(op, operands);
        self.found.extend(term);
    }

    fn sides(&self, term: Term, op: Op) -> Option<[Term; 2]> {
        self.terms.operands(term).try_into().ok().filter(|_| self.terms[term].op == op)
    }

    fn not(&mut self, formula: Term) -> Option<Term> {
        self.terms.negated_if(formula, true)
    }

    fn negate_if(&mut self, negated: bool) {
        let found = std::mem::take(&mut self.found);
        self.found = found.into_iter().filter_map(|formula| self.terms.negated_if(formula, negated)).collect();
    }

    /// `r` for `~r`, also under a closure.
    fn untransposed(&mut self, relation: Term) -> Option<Term> {
        match (self.terms[relation].op, self.terms.operands(relation)) {
            (TRANSPOSE, &[inner]) => Some(inner),
            (op @ Op::Unary(Unary::Closure | Unary::ReflexiveClosure), &[inner]) => {
                let inner = self.untransposed(inner);
                self.make(op, [inner])
            }
            _ => None,
        }
    }

    fn join(&mut self, left: Term, right: Term) {
        let turned = [self.untransposed(left), self.untransposed(right)];
        self.add(Op::JOIN, [turned[1], Some(left)]);
        self.add(Op::JOIN, [Some(right), turned[0]]);
        if let Some([middle, last]) = self.sides(right, Op::JOIN) {
            let start = self.make(Op::JOIN, [Some(left), Some(middle)]);
            self.add(Op::JOIN, [start, Some(last)]);
        }
    }

    fn difference(&mut self, left: Term, right: Term) {
        for [first, second] in self.sides(right, UNION).into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
            let rest = self.make(MINUS, [Some(left), Some(first)]);
            self.add(MINUS, [rest, Some(second)]);
        }
        if let Some([whole, first]) = self.sides(left, MINUS) {
            let rest = self.make(MINUS, [Some(whole), Some(right)]);
            self.add(MINUS, [rest, Some(first)]);
        }
    }

    fn inclusion(&mut self, left: Term, right: Term) {
        if let Some([first, second]) = self.sides(right, Op::JOIN) {
            // `a in f.b` and `a in b.f`, read from the other end.
            let images =
                [self.make(Op::JOIN, [Some(left), Some(first)]), self.make(Op::JOIN, [Some(second), Some(left)])];
            for (image, end) in images.into_iter().zip([second, first]) {
                self.add(Op::IN, [Some(end), image]);
                self.add(SOME, [image]);
                let shared = self.make(MEET, [image, Some(end)]);
                self.add(SOME, [shared]);
            }
            for pair in [[first, left], [left, second]] {
                let relation = if pair[0] == first { second } else { first };
                let tuple = self.make(PRODUCT, pair.map(Some));
                self.add(Op::IN, [tuple, Some(relation)]);
            }
        }
        if let Some([first, second]) = self.sides(left, PRODUCT) {
            let image = self.make(Op::JOIN, [Some(first), Some(right)]);
            self.add(Op::IN, [Some(second), image]);
        }
        if let Some([_, excluded]) = self.sides(right, MINUS) {
            let shared = self.make(MEET, [Some(left), Some(excluded)]);
            self.add(NO, [shared]);
        }
        self.add(Op::EQUAL, [Some(left), Some(right)]);
        self.quantify(Quantifier::All, left, |this, member| this.make(Op::IN, [Some(member), Some(right)]));
    }

    fn count(&mut self, word: Quantifier, value: Term) {
        if matches!(word, Quantifier::Some | Quantifier::No) {
            for [left, right] in self.sides(value, MEET).into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
                self.add(Op::IN, [Some(left), Some(right)]);
            }
            if let Some([left, right]) = self.sides(value, MINUS) {
                let is_within = self.make(Op::IN, [Some(left), Some(right)]);
                let escapes = is_within.and_then(|formula| self.not(formula));
                self.found.extend(escapes);
            }
            self.negate_if(word == Quantifier::No);
        }
        for [range, other] in self.sides(value, MEET).into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
            self.quantify(word, range, |this, member| this.make(Op::IN, [Some(member), Some(other)]));
        }
        // `one f.x` is `one y: Y | x in y.f`.
        if let Some([field, end]) = self.sides(value, Op::JOIN)
            && let Op::Field(id) = self.terms[field].op
        {
            let owners = self.terms.leaf(Op::Sig(self.terms.model[id].sig));
            self.quantify(word, owners, |this, owner| {
                let image = this.make(Op::JOIN, [Some(owner), Some(field)]);
                this.make(Op::IN, [Some(end), image])
            });
        }
    }

    fn quantify(&mut self, word: Quantifier, range: Term, body: impl FnOnce(&mut Self, Term) -> Option<Term>) {
        if !self.terms.binds_one_atom(range) || form_of(self.terms, range) == Form::Atom {
            return;
        }
        let Position { term, scope, .. } = self.position;
        let variable = self.terms.variable_like(self.original, self.terms[range].ty, *term, scope);
        let member = self.terms.leaf(Op::Variable(variable));
        let body = body(self, member);
        let bindings = self.terms.bindings(vec![VariableGroup { variables: vec![variable], disjoint: false }]);
        self.add(Op::Bind(Binder::Quantifier(word), bindings), [Some(range), body]);
    }

    fn denial(&mut self, denied: Term) {
        if let (Op::Counted(Quantifier::Lone), &[value]) = (self.terms[denied].op, self.terms.operands(denied)) {
            let size = self.make(Op::Unary(Unary::Cardinality), [Some(value)]);
            let one = self.terms.leaf(Op::Number(1));
            self.add(
                Op::Binary(Binary::Compare { comparison: Comparison::Greater, negated: false }),
                [size, Some(one)],
            );
        }
        let opposite = self.not(denied).filter(|&opposite| self.terms[opposite].op != Op::NOT);
        self.found.extend(opposite);
    }

    fn junction(&mut self, op: Op, members: &[Term]) {
        for (index, &member) in members.iter().enumerate() {
            let rest: Operands = members[..index].iter().chain(&members[index + 1..]).copied().collect();
            if op == Op::Or {
                let operands = [self.not(member), self.terms.junction(op, &rest)];
                self.add(IMPLIES, operands);
                continue;
            }
            // Two halves of one statement: `lone` and `some`, or both directions of `in` or `implies`.
            let whole = match self.terms[member].op {
                Op::Counted(Quantifier::Lone) => Op::Counted(Quantifier::One),
                Op::IN => Op::EQUAL,
                IMPLIES => IFF,
                _ => continue,
            };
            let Some(whole) = self.terms.make(whole, &Operands::from_slice(self.terms.operands(member))) else {
                continue;
            };
            for other in 0..rest.len() {
                let mut merged = rest.clone();
                merged[other] = whole;
                self.found.extend(self.terms.junction(op, &merged));
            }
        }
    }

    fn connective(&mut self, op: Op, left: Term, right: Term) {
        let denied = [self.not(left), self.not(right)];
        self.add(op, [denied[1], denied[0]]);
        if op == IFF {
            return self.add(op, denied);
        }
        self.add(Op::Or, [denied[0], Some(right)]);
        if let Some([premise, conclusion]) = self.sides(right, IMPLIES) {
            let both = self.make(Op::And, [Some(left), Some(premise)]);
            self.add(IMPLIES, [both, Some(conclusion)]);
        }
    }

    /// Moves a condition between the last range and the body.
    fn quantifier(&mut self, word: Quantifier, operands: &[Term]) {
        let binder = self.position.term;
        let &[.., range, body] = operands else { return };
        let Some(&variable) = self.terms.declared_by(self.terms[binder].op).last() else { return };
        let link = if word == Quantifier::All { IMPLIES } else { Op::And };
        let mut cases = Vec::new();
        if let Some([condition, rest]) = self.sides(body, link)
            && let Some([_, narrower]) = self.sides(condition, Op::IN)
        {
            cases.push((narrower, Some(rest)));
        }
        let sig = self.terms.type_of(range).products().next().map(|columns| columns[0]);
        let top =
            sig.and_then(|sig| self.terms.model.ancestors(sig).find(|&each| self.terms.model[each].is_top_level()));
        if let Some(wider) = top.map(Op::Sig).filter(|&top| top != self.terms[range].op) {
            let member = self.terms.leaf(Op::Variable(variable));
            let condition = self.make(Op::IN, [Some(member), Some(range)]);
            cases.push((self.terms.leaf(wider), self.make(link, [condition, Some(body)])));
        }
        for (range, body) in cases {
            let is_circular = self.terms.any(range, &|node| node.op == Op::Variable(variable));
            let moved = body
                .filter(|_| !is_circular)
                .and_then(|body| self.terms.with_operand(binder, operands.len() - 1, body));
            self.found.extend(moved.and_then(|moved| self.terms.with_operand(moved, operands.len() - 2, range)));
        }
    }
}
