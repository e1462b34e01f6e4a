//! Candidate expressions, in an arena that grows and shrinks like a stack.
//!
//! Every term is well typed. A variable has one type for good, so a term whose bound changes type gets new variables.

mod binding;
mod digest;
mod lower;
mod shape;
mod states;
mod tokens;

pub(crate) use digest::{Digest, OpCode};
use rustc_hash::FxHashMap;
pub(crate) use shape::Saved;
use smallscope_alloy::Model;
use smallscope_alloy::model::{ExprId, Op, SigId, Type};
use smallscope_alloy_syntax::ast::{Binary, Binder, Comparison, Multiplicity, Quantifier, Unary};
use smallscope_core::id_type;
use smallvec::SmallVec;

id_type!(pub(crate) Term);
id_type!(pub(crate) TypeId);

impl TypeId {
    pub const FORMULA: Self = Self(0);
}

pub(crate) type Operands = SmallVec<[Term; 4]>;

#[derive(Clone, Copy)]
pub(crate) struct Node {
    /// A variable of a `let` has its value as an operand.
    pub op: Op,
    pub code: OpCode,
    pub ty: TypeId,
    /// Equal for equal terms.
    pub digest: Digest,
    /// Tells the node from those that had its place before a rollback.
    pub serial: u64,
    pub has_hole: bool,
    has_multiplicity: bool,
    /// The expression that it is a copy of.
    original: Option<ExprId>,
    first_operand: u32,
    operand_count: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Checkpoint(usize, usize);

pub(crate) struct Terms {
    pub model: Model,
    nodes: Vec<Node>,
    operands: Vec<Term>,
    serial: u64,
    types: Vec<Type>,
    type_ids: FxHashMap<Type, TypeId>,
    result_types: FxHashMap<Digest, Option<TypeId>>,
    binders: binding::Binders,
}

/// Stands for an expression that is yet to be chosen. No candidate holds a mark, so the operator is free for this.
pub(crate) const HOLE: Op = Op::Mark(smallscope_alloy::model::MarkId::from_index(u32::MAX as usize));

impl std::ops::Index<Term> for Terms {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }
}

impl std::ops::Index<TypeId> for Terms {
    type Output = Type;

    fn index(&self, ty: TypeId) -> &Type {
        &self.types[ty.index()]
    }
}

impl Terms {
    pub fn new(model: Model) -> Self {
        let mut terms = Self {
            model,
            nodes: Vec::new(),
            operands: Vec::new(),
            serial: 0,
            types: Vec::new(),
            type_ids: FxHashMap::default(),
            result_types: FxHashMap::default(),
            binders: binding::Binders::default(),
        };
        terms.intern(Type::formula());
        terms
    }

    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self.type_ids.entry(ty).or_insert_with_key(|ty| {
            self.types.push(ty.clone());
            TypeId::from_index(self.types.len() - 1)
        })
    }

    pub fn operands(&self, term: Term) -> &[Term] {
        let node = &self[term];
        &self.operands[node.first_operand as usize..][..node.operand_count as usize]
    }

    /// The operands that stand in the user's text, and so can be edited.
    pub fn written_operands(&self, term: Term) -> &[Term] {
        if matches!(self[term].op, Op::Variable(_) | Op::Expansion) { &[] } else { self.operands(term) }
    }

    pub fn type_of(&self, term: Term) -> &Type {
        &self[self[term].ty]
    }

    pub fn is_formula(&self, term: Term) -> bool {
        self[term].ty == TypeId::FORMULA
    }

    pub fn same(&self, a: Term, b: Term) -> bool {
        self[a].digest == self[b].digest
    }

    /// An estimate, with room for the vectors to double and for each term's value in a pool.
    pub fn bytes(&self) -> usize {
        self.nodes.len().saturating_mul(4 * size_of::<Node>())
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.nodes.len(), self.operands.len())
    }

    /// Forgets the terms made since the checkpoint.
    pub fn rollback(&mut self, checkpoint: Checkpoint) {
        self.nodes.truncate(checkpoint.0);
        self.operands.truncate(checkpoint.1);
    }

    #[inline]
    pub fn result_type(&mut self, op: Op, operands: &[TypeId]) -> Option<TypeId> {
        let key = Digest::of_indices(OpCode::of(op), operands.iter().map(|ty| ty.index()));
        self.result_types.get(&key).copied().unwrap_or_else(|| self.infer(key, op, operands))
    }

    #[cold]
    fn infer(&mut self, key: Digest, op: Op, operands: &[TypeId]) -> Option<TypeId> {
        let types: Vec<&Type> = operands.iter().map(|&ty| &self.types[ty.index()]).collect();
        let result = self.model.type_of(op, &types).ok().filter(|_| has_plain_integers(op, &types));
        let result = result.map(|ty| self.intern(ty));
        self.result_types.insert(key, result);
        result
    }

    /// `None` if it is ill typed.
    #[inline]
    pub fn make(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        self.make_coded(op, OpCode::of(op), operands)
    }

    fn make_coded(&mut self, op: Op, code: OpCode, operands: &[Term]) -> Option<Term> {
        for (index, &operand) in operands.iter().enumerate() {
            if self[operand].has_multiplicity && !op.allows_multiplicity(index, operands.len()) {
                return None;
            }
        }
        let key = Digest::of_indices(code, operands.iter().map(|&operand| self[operand].ty.index()));
        let ty = self.result_types.get(&key).copied().unwrap_or_else(|| {
            self.infer(key, op, &operands.iter().map(|&operand| self[operand].ty).collect::<Vec<_>>())
        })?;
        Some(self.push(op, code, operands, ty))
    }

    pub fn leaf(&mut self, op: Op) -> Term {
        self.make(op, &[]).expect("an operator without operands cannot be ill typed")
    }

    /// `and` or `or` of the members, or the only one.
    pub fn junction(&mut self, op: Op, members: &[Term]) -> Option<Term> {
        if let [only] = members { Some(*only) } else { self.make(op, members) }
    }

    /// Negates without `not` where the language has a word for it.
    pub fn negated_if(&mut self, formula: Term, negated: bool) -> Option<Term> {
        let opposite = match self[formula].op {
            _ if !negated => return Some(formula),
            Op::NOT => return Some(self.operands(formula)[0]),
            Op::Counted(Quantifier::Some) => Op::Counted(Quantifier::No),
            Op::Counted(Quantifier::No) => Op::Counted(Quantifier::Some),
            Op::Binary(Binary::Compare { comparison, negated }) => Op::Binary(match (comparison, negated) {
                (Comparison::Less, false) => Binary::Compare { comparison: Comparison::GreaterOrEqual, negated },
                (Comparison::LessOrEqual, false) => Binary::Compare { comparison: Comparison::Greater, negated },
                (Comparison::Greater, false) => Binary::Compare { comparison: Comparison::LessOrEqual, negated },
                (Comparison::GreaterOrEqual, false) => Binary::Compare { comparison: Comparison::Less, negated },
                _ => Binary::Compare { comparison, negated: !negated },
            }),
            _ => return self.make(Op::NOT, &[formula]),
        };
        self.make(opposite, &Operands::from_slice(self.operands(formula)))
    }

    pub fn hole(&mut self, ty: TypeId) -> Term {
        self.push(HOLE, OpCode::of(HOLE), &[], ty)
    }

    #[inline(always)]
    fn push(&mut self, op: Op, code: OpCode, operands: &[Term], ty: TypeId) -> Term {
        let digest = Digest::of(code, operands.iter().map(|&operand| self[operand].digest));
        let mut has_hole = matches!(op, HOLE);
        let mut inner_multiplicity = false;
        let first_operand = self.operands.len() as u32;
        for &operand in operands {
            self.operands.push(operand);
            let node = &self[operand];
            has_hole |= node.has_hole;
            inner_multiplicity |= node.has_multiplicity;
        }
        let has_multiplicity = match op {
            Op::Binary(Binary::PRODUCT) | Op::Expansion => inner_multiplicity,
            _ => {
                matches!(op, Op::Declared(_) | Op::Unary(Unary::SetOf | Unary::SeqOf) | Op::Binary(Binary::Product(..)))
            }
        };
        self.serial += 1;
        self.nodes.push(Node {
            op,
            code,
            ty,
            digest,
            serial: self.serial,
            has_hole,
            has_multiplicity,
            original: None,
            first_operand,
            operand_count: operands.len() as u32,
        });
        Term::from_index(self.nodes.len() - 1)
    }

    /// Whether values of the two types can share a tuple.
    pub fn overlap(&mut self, a: TypeId, b: TypeId) -> bool {
        self.result_type(Op::Binary(Binary::Intersection), &[a, b]).is_some_and(|shared| self[shared].has_tuples())
    }

    /// False where Alloy would warn that the operands' types make an operator pointless.
    pub fn operands_meet(&mut self, term: Term) -> bool {
        match (self[term].op, self.operands(term)) {
            (Op::Binary(Binary::Compare { .. } | Binary::Difference), &[left, right]) => {
                self.overlap(self[left].ty, self[right].ty)
            }
            _ => self.is_formula(term) || self.type_of(term).has_tuples(),
        }
    }

    /// Whether a variable with this bound stands for one atom.
    pub fn binds_one_atom(&self, bound: Term) -> bool {
        let is_one = matches!(self[bound].op, Op::Declared(Multiplicity::One));
        is_one || (!self[bound].has_multiplicity && self.type_of(bound).arity() == Some(1))
    }

    /// Whether `test` holds of the term or of any term in it.
    pub fn any(&self, term: Term, test: &impl Fn(&Node) -> bool) -> bool {
        let is_name = matches!(self[term].op, Op::Variable(_));
        test(&self[term]) || (!is_name && self.operands(term).iter().any(|&operand| self.any(operand, test)))
    }
}

/// Where a number is due, the Alloy Analyzer takes `Int` itself, and neither `univ` nor `seq/Int`.
fn has_plain_integers(op: Op, operands: &[&Type]) -> bool {
    let numbers = match op {
        Op::Binary(Binary::Compare { comparison: Comparison::In | Comparison::Equal, .. }) => &[],
        Op::Binary(Binary::Compare { .. } | Binary::Arithmetic(_)) => operands,
        Op::Bind(Binder::Sum, _) => &operands[operands.len() - 1..],
        _ => &[],
    };
    numbers.iter().all(|ty| ty.products().any(|columns| columns == [SigId::INT]))
}
