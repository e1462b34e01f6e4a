//! What a repair costs. Of the candidates that pass [review](crate::review), the cheapest wins.
//!
//! The unit is a tenth of a changed token. A cost is the sum of three parts:
//!
//! 1. Behaviour. What the given model did without failing a command should stay, and nothing new should be allowed
//!    unless a `run` asks for it. This part is left out where the commands say exactly what the mark must mean.
//! 2. Text: the tokens changed. The slips that people make cost less than their tokens, as each is one thought.
//! 3. [Idiom](idiom): how odd the result looks, save for the turns of phrase that the user already has.

mod idiom;

pub(crate) use idiom::{Form, form_of, mixes_types, oddness};
use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_alloy::model::{BindingsId, MarkId, Op, ROOT_FILE};
use smallscope_alloy::{Halt, Model};
use smallscope_alloy_syntax::ast::{Binary, Unary};
use smallvec::SmallVec;

use crate::Kind;
use crate::edits::{Operator, Slip};
use crate::oracle::{Focus, Latitude};
use crate::problem::is_in_fact;
use crate::terms::{Digest, Operands, Term, Terms};

pub(crate) type Cost = u32;

pub(crate) const TOKEN: Cost = 10;
/// Past this many tokens a text is no longer mended but replaced, and each further one counts for less.
const MOST_MENDED: Cost = 4;
const FURTHER_TOKEN: Cost = 5;
/// For each token that the result has more than the given text, and off for each that it has less.
const GROWTH: Cost = 3;
const WEIGHT_OF_ODDNESS: Cost = 2;
const ABANDONED_PARAMETER: Cost = 25;
/// There are many names and few operators, so a name is the likelier to fit by chance.
const NEW_NAME: Cost = 3;
/// For each halving of the harmless behaviour that is kept, and for losing any at all.
const HALVING: f32 = 7.0;
const ANY_LOSS: Cost = 4;
const TOTAL_LOSS: Cost = 70;
/// For a new constraint whose loss cannot be estimated.
const UNKNOWN_LOSS: Cost = 12;
/// An edit that allows something else in the place of what it forbids corrects the behaviour, and so its loss is divided by this.
const CORRECTION: Cost = 5;
/// The same for a [common mix-up](is_common_mixup) that only forbids: much that `or` allows in the place of `and` is harmless.
const MIXUP: Cost = 3;
const NEW_BEHAVIOUR: Cost = 10;
/// A change that forbids nothing passes a check only by changing what the check says.
const ONLY_NEW_BEHAVIOUR: Cost = 45;
/// For each step that could never be taken in the given model, and still cannot.
pub(crate) const DEAD_STEP: Cost = 20;
/// For a declaration that needlessly keeps a field from branching, from being partial or from sharing its values.
pub(crate) const LOST_VARIETY: Cost = 30;

/// A fact hides any counterexample if it is made strong enough, and other people rely on an opened module.
const IN_FACT: Cost = 2;
pub(crate) const IN_MODULE: Cost = 1;
/// For a fact or a declaration, when the commands say exactly what some predicate must mean.
pub(crate) const BESIDE_THE_POINT: Cost = 30;
/// For a fact, when they only bound some predicate or function on both sides.
pub(crate) const ASIDE: Cost = 10;
/// For an operation that can be taken, when a `run` fails and some other operation cannot be.
pub(crate) const WORKS_ALREADY: Cost = 20;
/// For a change that is likely to fail, or to be rejected, so that it is tried late.
pub(crate) const UNPROMISING: Cost = 60;
/// For each time that a candidate has been put off because a `run` took too long with it.
pub(crate) const DELAY: Cost = 12;
/// Any repair that holds in a larger scope is better.
pub(crate) const FAILS_IN_LARGER_SCOPE: Cost = 1000;
/// But what mends an oversight is right even if the command asks too much of a larger scope.
pub(crate) const OVERSIGHT_FAILS_IN_LARGER_SCOPE: Cost = 2;

/// For a multiplicity that is one step from the given one, such as `lone` for `set`, and for any other.
pub(crate) const NEAR_MULTIPLICITY: Cost = 12;
pub(crate) const FAR_MULTIPLICITY: Cost = 24;
pub(crate) const QUALIFIER: Cost = 16;
/// For a declaration that says by itself what a check asks, and so stops any operation that would break it.
pub(crate) const DECLARES_THE_CHECK: Cost = 25;

/// The most for the idiom of a [common mix-up](is_common_mixup), which people make anywhere.
const ODD_MIXUP: Cost = 2;
/// For a guard of an operation that speaks of none of its arguments.
const GENERAL_GUARD: Cost = 8;
/// For something `var` that an operation or an initial condition says nothing of.
const OVERSIGHT: Cost = 4;
/// For a guard that an effect takes for granted, and for `x.f` in the place of `f.x`.
pub(crate) const NEAR_OVERSIGHT: Cost = 7;
/// For leaving something in the model that the Analyzer would warn of, where that may be the fault.
pub(crate) const STILL_ABSURD: Cost = 15;
/// For spoiling one of the [usual parts](idiom::conventions) of a design, or asking another state to be an initial one.
const BROKEN_CONVENTION: Cost = 40;

/// For any change at a mark.
pub(crate) fn of_place(model: &Model, mark: MarkId) -> Cost {
    let in_module = if model[mark].header.file == ROOT_FILE { 0 } else { IN_MODULE };
    in_module + if is_in_fact(model, mark) { IN_FACT } else { 0 }
}

/// What the text of a whole slip costs, if that is less than its tokens. `tokens` are those that it adds.
fn of_slip(operator: Operator, tokens: Cost) -> Option<Cost> {
    Some(match operator {
        Operator::AddFrame | Operator::AddInitial => OVERSIGHT,
        Operator::ToggleDisjoint => 5,
        Operator::SwapOperands | Operator::SwapQuantifiers => TOKEN + 2,
        Operator::SubtractSet => 6,
        Operator::AddCall => 14 + tokens,
        Operator::AddGuard => 10 + 2 * tokens,
        Operator::AddProperty => 16 + tokens,
        _ => return None,
    })
}

type Phrase = (Op, SmallVec<[Form; 2]>);

/// What is needed to price the candidates for one mark.
#[derive(Clone)]
pub(crate) struct Prices {
    own_phrases: FxHashSet<Phrase>,
    own_names: FxHashSet<Op>,
    own_absurdity: Cost,
    own_conventions: usize,
    initial_predicates: Vec<Op>,
    own_length: Cost,
    has_variables: bool,
    /// The parameters that the given expression never reads.
    unread: Vec<Op>,
    /// The conjuncts that slips add, however a candidate came by them.
    slips: FxHashMap<Digest, Operator>,
    /// Those of them that an effect takes for granted.
    preconditions: FxHashSet<Digest>,
    /// The candidates that mend an oversight in place, such as an effect that lacks its prime.
    corrections: FxHashSet<Digest>,
}

/// The cost of a candidate, as far as it is known. Each part takes more to find out than the last.
#[derive(Clone, Copy)]
pub(crate) struct Price {
    /// For the text and the idiom.
    pub fixed: Cost,
    loss: Cost,
    is_edit: bool,
    changes_connective: bool,
    is_mixup: bool,
    /// It mends an oversight, and the behaviour that came of that is none that anyone would miss.
    pub is_oversight: bool,
    /// It is known to allow all the harmless behaviour that was sampled.
    keeps_all: bool,
}

impl Price {
    pub fn least(self) -> Cost {
        self.fixed + if self.is_edit { self.loss / CORRECTION } else { self.loss }
    }

    /// With the behaviour that the candidate loses.
    pub fn with_loss(self, focus: &mut Focus<'_>, candidate: Term) -> Result<Self, Halt> {
        if self.is_oversight || focus.latitude() == Latitude::Specified {
            return Ok(self);
        }
        // The tuples that an expression gains or loses say little of the instances that do.
        let share =
            if self.is_edit && !focus.terms.is_formula(candidate) { None } else { focus.share_kept(candidate)? };
        let loss = match share {
            None if self.is_edit => 0,
            None => UNKNOWN_LOSS,
            Some(1.0) => 0,
            Some(0.0) => TOTAL_LOSS,
            Some(share) => ANY_LOSS + halvings(share),
        };
        Ok(Self { loss, keeps_all: share == Some(1.0), ..self })
    }

    /// `is_wanted` if a `run` asks for more to be allowed.
    pub fn total(self, allows_more: bool, is_wanted: bool) -> Cost {
        match (allows_more, is_wanted) {
            (false, false) if self.is_mixup => self.fixed + self.loss / MIXUP,
            (false, false) => self.fixed + self.loss,
            (false, true) => self.fixed + self.loss + UNPROMISING,
            (true, _) if self.is_oversight || (is_wanted && self.is_edit) => self.least(),
            (true, false) if self.keeps_all && self.changes_connective => self.least() + ONLY_NEW_BEHAVIOUR,
            (true, _) => self.least() + NEW_BEHAVIOUR,
        }
    }
}

/// A closure or a transpose too few or too many, or `and` for `or`.
fn is_common_mixup(terms: &Terms, original: Term, candidate: Term, operators: &[Operator]) -> bool {
    let arrows = |term: Term| {
        let ops = terms.parts(term).into_iter().map(|part| terms[part].op);
        ops.filter(|op| matches!(op, Op::Binary(Binary::Implies | Binary::Iff))).collect::<Vec<_>>()
    };
    // `x.~f` is written `f.x`.
    let detours = |term: Term| {
        let is_detour = |&part: &Term| {
            matches!(terms.operands(part), &[start, step] if terms[part].op == Op::JOIN
                && form_of(terms, start) == Form::Atom
                && terms[step].op == Op::Unary(Unary::Transpose))
        };
        terms.parts(term).into_iter().filter(is_detour).count()
    };
    match operators {
        [Operator::InsertUnary | Operator::ReplaceUnary | Operator::DeleteUnary] => {
            detours(candidate) <= detours(original)
        }
        [Operator::ReplaceConnective] => arrows(original) == arrows(candidate),
        _ => false,
    }
}

pub(crate) fn absurdity(terms: &mut Terms, term: Term) -> Cost {
    terms.parts(term).into_iter().map(|part| idiom::absurdity(terms, part)).sum()
}

/// How often a term has `f.x` for a field and an atom.
fn backward_joins(terms: &Terms, term: Term) -> usize {
    let phrases = terms.parts(term).into_iter().map(|part| phrase(terms, part));
    phrases.filter(|(op, forms)| *op == Op::JOIN && forms[..] == [Form::Field, Form::Atom]).count()
}

fn phrase(terms: &Terms, term: Term) -> Phrase {
    let op = match terms[term].op {
        // Phrases are alike whatever their variables are.
        Op::Bind(binder, _) => Op::Bind(binder, BindingsId::from_index(0)),
        op => op,
    };
    (op, terms.written_operands(term).iter().map(|&operand| form_of(terms, operand)).collect())
}

impl Prices {
    pub fn new(terms: &mut Terms, original: Term, outer: &[Term], slips: &[Slip]) -> Self {
        let parts = terms.parts(original);
        Self {
            own_phrases: parts.iter().map(|&part| phrase(terms, part)).collect(),
            own_names: parts.iter().map(|&part| terms[part].op).collect(),
            own_absurdity: absurdity(terms, original),
            initial_predicates: terms.initial_predicates(),
            own_conventions: idiom::conventions(terms, original),
            has_variables: !terms.free_variables(original).is_empty(),
            unread: outer
                .iter()
                .map(|&each| terms[each].op)
                .filter(|&op| !terms.any(original, &|node| node.op == op))
                .collect(),
            own_length: terms.token_count(original) as Cost,
            slips: slips
                .iter()
                .flat_map(|slip| slip.conjuncts.iter().map(|&each| (terms[each].digest, slip.operator)))
                .rev()
                .collect(),
            preconditions: slips
                .iter()
                .filter(|slip| slip.is_precondition)
                .map(|slip| terms[slip.conjuncts[0]].digest)
                .collect(),
            corrections: slips
                .iter()
                .filter(|slip| slip.conjuncts.is_empty())
                .map(|slip| terms[slip.candidate].digest)
                .collect(),
        }
    }

    /// Whether the given expression has a part that the Analyzer would warn of.
    pub fn has_absurdity(&self) -> bool {
        self.own_absurdity > 0
    }

    pub fn of(&self, focus: &mut Focus<'_>, candidate: Term, operators: &[Operator]) -> Price {
        let is_edit = Kind::of(operators) == Kind::Edit;
        let changes_connective = operators.contains(&Operator::ReplaceConnective);
        let is_mixup = is_common_mixup(&focus.terms, focus.original, candidate, operators);
        let price = Price {
            fixed: OVERSIGHT,
            loss: 0,
            is_edit,
            changes_connective,
            is_mixup,
            is_oversight: true,
            keeps_all: false,
        };
        if self.corrections.contains(&focus.terms[candidate].digest) {
            return price;
        }
        let checkpoint = focus.terms.checkpoint();
        let mut slips = Vec::new();
        let rest = self.without_slips(&mut focus.terms, candidate, &mut slips);
        let fixed = slips.iter().sum::<Cost>() + self.of_text(focus, rest, operators);
        let clears_absurdity =
            operators.len() == 1 && is_edit && absurdity(&mut focus.terms, rest) < self.own_absurdity;
        focus.terms.rollback(checkpoint);
        Price { fixed, is_oversight: clears_absurdity || slips.iter().any(|&cost| cost < TOKEN), ..price }
    }

    /// Takes out the conjuncts that slips add, and lists their costs.
    fn without_slips(&self, terms: &mut Terms, term: Term, found: &mut Vec<Cost>) -> Term {
        if terms.is_written(term) || !terms.is_formula(term) || self.slips.is_empty() {
            return term;
        }
        let op = terms[term].op;
        let mut operands = Operands::new();
        for operand in Operands::from_slice(terms.written_operands(term)) {
            match self.slips.get(&terms[operand].digest).filter(|_| op == Op::And && !terms.is_written(operand)) {
                Some(_) if self.preconditions.contains(&terms[operand].digest) => found.push(NEAR_OVERSIGHT),
                Some(&slip) => {
                    let is_general =
                        slip == Operator::AddGuard && self.has_variables && terms.free_variables(operand).is_empty();
                    let cost = of_slip(slip, terms.token_count(operand) as Cost).unwrap_or_default();
                    let reads_unread =
                        slip == Operator::AddGuard && terms.any(operand, &|node| self.unread.contains(&node.op));
                    found.push(if reads_unread { cost / 3 } else { cost + if is_general { GENERAL_GUARD } else { 0 } });
                }
                None => operands.push(self.without_slips(terms, operand, found)),
            }
        }
        if operands[..] == *terms.written_operands(term) {
            return term;
        }
        if op == Op::And { terms.junction(op, &operands) } else { terms.make(op, &operands) }.unwrap_or(term)
    }

    /// For the text and the idiom.
    fn of_text(&self, focus: &mut Focus<'_>, term: Term, operators: &[Operator]) -> Cost {
        let is_specified = focus.latitude() == Latitude::Specified;
        let terms = &mut focus.terms;
        let changed = terms.distance(focus.original, term);
        let mut text = TOKEN * changed.min(MOST_MENDED) + FURTHER_TOKEN * changed.saturating_sub(MOST_MENDED);
        let mut idiom: Cost = terms.parts(term).into_iter().map(|part| self.oddness(terms, part)).sum();
        let mut length = terms.token_count(term) as Cost;
        if let [operator] = operators {
            text = text.min(of_slip(*operator, changed).unwrap_or(text));
        }
        if !is_specified && is_common_mixup(terms, focus.original, term, operators) {
            text = text.min(TOKEN);
            idiom = idiom.min(self.own_absurdity + ODD_MIXUP);
            length = self.own_length;
        }
        let mut disorder = 0;
        if !is_specified {
            if operators == [Operator::SwapOperands]
                && backward_joins(terms, term) < backward_joins(terms, focus.original)
            {
                text = NEAR_OVERSIGHT;
            }
            let is_still_absurd = self.has_absurdity() && absurdity(terms, term) >= self.own_absurdity;
            disorder += if is_still_absurd { STILL_ABSURD } else { 0 };
            disorder += if self.own_conventions > 0 && idiom::conventions(terms, term) < self.own_conventions {
                BROKEN_CONVENTION
            } else {
                0
            };
            // With nothing else to say what it should mean, to drop the user's words is to lose what they meant.
            length = self.own_length + length.abs_diff(self.own_length);
            let reads = |term: Term, variable: Term| terms.any(term, &|node| node.op == terms[variable].op);
            let is_abandoned = |&variable: &Term| reads(focus.original, variable) && !reads(term, variable);
            idiom += if focus.leaves.outer.iter().any(is_abandoned) { ABANDONED_PARAMETER } else { 0 };
            idiom += if focus.leaves.is_temporal { idiom::untimeliness(terms, focus.original, term) } else { 0 };
        }
        // Clearing away the user's own absurdities and verbiage is worth something, but never makes a change free.
        let burden = self.own_absurdity + GROWTH * self.own_length;
        (text + idiom + GROWTH * length).saturating_sub(burden).max(if is_specified { text / 3 } else { text })
            + disorder
    }

    /// Of one operator.
    fn oddness(&self, terms: &mut Terms, part: Term) -> Cost {
        let mut cost = idiom::absurdity(terms, part);
        if !terms.is_written(part) {
            let op = terms[part].op;
            let phrase = phrase(terms, part);
            cost += if self.own_phrases.contains(&phrase) { 0 } else { WEIGHT_OF_ODDNESS * oddness(op, &phrase.1) };
            let is_name = matches!(op, Op::Sig(_) | Op::Field(_) | Op::Call(_));
            cost += if is_name && !self.own_names.contains(&op) { NEW_NAME } else { 0 };
            cost += if self.initial_predicates.contains(&op) { BROKEN_CONVENTION } else { 0 };
        }
        cost
    }
}

/// Without a logarithm, whose last digit may differ between platforms.
fn halvings(mut share: f32) -> Cost {
    let mut count = 0.0;
    while share < 0.5 {
        share *= 2.0;
        count += 1.0;
    }
    (HALVING * (count + 2.0 * (1.0 - share))) as Cost
}
