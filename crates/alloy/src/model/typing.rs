//! The type of each operator's result, from the types of its operands.

use smallscope_alloy_syntax::ast::{Binary, Binder, Comparison, Unary};

use super::{ExprId, FunctionId, Model, Op, SigId, Type, VariableId};

/// Why an operator does not apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeError {
    /// The operand at this index must be what the text says.
    Operand(usize, &'static str),
    /// The last two operands do not fit together.
    Mismatch(&'static str),
}

const SAME_ARITY: TypeError = TypeError::Mismatch("both sides must have the same arity");

impl Model {
    pub fn type_of(&self, op: Op, operands: &[&Type]) -> Result<Type, TypeError> {
        let all = |what, fits: &dyn Fn(&Type) -> bool| match operands.iter().position(|ty| !fits(ty)) {
            Some(index) => Err(TypeError::Operand(index, what)),
            None => Ok(()),
        };
        let one = |index: usize, what, fits: bool| if fits { Ok(()) } else { Err(TypeError::Operand(index, what)) };
        let formulas = || all("a formula", &|ty| ty.is_formula).map(|()| Type::formula());
        let relations = || all("a set or a relation", &Type::is_relation);
        let numbers = || all("an integer", &|ty| self.is_numeric(ty));
        let binary = || all("a binary relation", &|ty| ty.has_arity(2));
        let nonempty = |ty: Type, error| if ty.is_relation() { Ok(ty) } else { Err(error) };
        match op {
            Op::Sig(sig) => Ok(self[sig].ty.clone()),
            Op::Field(field) => Ok(self[field].ty.clone()),
            Op::Variable(variable) => Ok(self[variable].ty.clone()),
            Op::Number(_) | Op::ZeroMinus(_) | Op::IntMin | Op::IntMax => Ok(Type::int()),
            Op::Text(_) => Ok(Type::of(&[SigId::STRING])),
            Op::Iden => Ok(Type::of(&[SigId::UNIV; 2])),
            Op::IntNext => Ok(Type::of(&[SigId::INT; 2])),
            Op::And | Op::Or | Op::Then | Op::Unary(Unary::Not | Unary::Temporal(_)) => formulas(),
            Op::Binary(Binary::Iff | Binary::Implies | Binary::Temporal(_)) => formulas(),
            Op::Unary(Unary::Transpose) => binary().map(|()| operands[0].transpose(self)),
            Op::Unary(Unary::Closure) => binary().map(|()| operands[0].closure(self)),
            Op::Unary(Unary::ReflexiveClosure) => binary().map(|()| Type::of(&[SigId::UNIV; 2])),
            Op::Unary(Unary::Cardinality) => relations().map(|()| Type::int()),
            Op::Unary(Unary::Sum) => all("a set", &|ty| ty.has_arity(1)).map(|()| Type::int()),
            Op::Unary(Unary::SetOf | Unary::Prime) => relations().map(|()| operands[0].with_arity(|_| true)),
            Op::Unary(Unary::SeqOf) => relations().map(|()| Type::of(&[SigId::SEQ_INT]).product(self, operands[0])),
            Op::Counted(_) => relations().map(|()| Type::formula()),
            Op::Declared(_) => all("a set", &|ty| ty.has_arity(1)).map(|()| operands[0].with_arity(|arity| arity == 1)),
            Op::Binary(Binary::Compare { comparison: Comparison::In | Comparison::Equal, .. }) | Op::Disjoint => {
                relations()?;
                let alike = operands.iter().all(|ty| ty.shares_arity(operands[0]));
                if alike { Ok(Type::formula()) } else { Err(SAME_ARITY) }
            }
            Op::Binary(Binary::Compare { .. }) => numbers().map(|()| Type::formula()),
            Op::Binary(Binary::Arithmetic(_)) => numbers().map(|()| Type::int()),
            Op::Binary(operator) => {
                relations()?;
                let left = operands[0];
                let right = operands[1];
                match operator {
                    Binary::Difference => nonempty(left.with_arity(|arity| right.has_arity(arity)), SAME_ARITY),
                    Binary::Intersection => nonempty(left.intersection(self, right), SAME_ARITY),
                    Binary::Product(..) => Ok(left.product(self, right)),
                    Binary::DomainRestriction => {
                        nonempty(right.restricted(self, left, false), TypeError::Operand(0, "a set"))
                    }
                    Binary::RangeRestriction => {
                        nonempty(left.restricted(self, right, true), TypeError::Operand(1, "a set"))
                    }
                    Binary::Join => nonempty(left.join(self, right), TypeError::Mismatch("two sets cannot be joined")),
                    _ => nonempty(left.union(self, right), SAME_ARITY),
                }
            }
            Op::IfElse => {
                one(0, "a formula", operands[0].is_formula)?;
                let mut ty = operands[1].union(self, operands[2]);
                ty.is_formula = operands[1].is_formula && operands[2].is_formula;
                let error = TypeError::Mismatch("both branches must be formulas, or relations of one arity");
                if ty.is_formula { Ok(ty) } else { nonempty(ty, error) }
            }
            Op::TotalOrder => {
                (0..2).try_for_each(|index| one(index, "a set", operands[index].has_arity(1)))?;
                one(2, "a binary relation", operands[2].has_arity(2)).map(|()| Type::formula())
            }
            Op::Call(function) => self.type_of_call(function, operands),
            Op::Let(_) | Op::Expansion | Op::Mark(_) => Ok(operands[operands.len() - 1].clone()),
            Op::Bind(binder, bindings) => {
                let body = operands.len() - 1;
                (0..body).try_for_each(|index| one(index, "a set or a relation", operands[index].is_relation()))?;
                if binder == Binder::Sum {
                    return one(body, "an integer", self.is_numeric(operands[body])).map(|()| Type::int());
                }
                one(body, "a formula", operands[body].is_formula)?;
                let groups = self[bindings].iter().zip(operands).filter(|_| binder == Binder::Comprehension);
                let columns = groups.flat_map(|(group, &ty)| group.variables.iter().map(|_| ty.clone()));
                Ok(columns.reduce(|left, right| left.product(self, &right)).unwrap_or_else(Type::formula))
            }
        }
    }

    pub fn is_numeric(&self, ty: &Type) -> bool {
        ty.overlaps(self, &Type::int())
    }

    /// The declared result, retyped with the types of the arguments.
    fn type_of_call(&self, function: FunctionId, arguments: &[&Type]) -> Result<Type, TypeError> {
        let function = &self[function];
        for (index, (&parameter, argument)) in function.parameters.iter().zip(arguments).enumerate() {
            let wanted = &self[parameter].ty;
            let disjoint = argument.has_tuples() && wanted.has_tuples() && !argument.overlaps(self, wanted);
            if disjoint || !argument.shares_arity(wanted) {
                return Err(TypeError::Operand(index, "of the parameter's type"));
            }
        }
        let Some(result) = function.result else { return Ok(Type::formula()) };
        let declared = &self[result].ty;
        let actual =
            |variable| function.parameters.iter().position(|&each| each == variable).map(|index| arguments[index]);
        Ok(self.retype(result, &actual).filter(|ty| ty.arity() == declared.arity()).unwrap_or_else(|| declared.clone()))
    }

    fn retype<'a>(&self, id: ExprId, actual: &dyn Fn(VariableId) -> Option<&'a Type>) -> Option<Type> {
        let expr = &self[id];
        match expr.op {
            _ if expr.free.is_empty() => Some(expr.ty.clone()),
            Op::Variable(variable) => {
                Some(actual(variable).unwrap_or(&expr.ty).with_arity(|arity| expr.ty.has_arity(arity)))
            }
            op => {
                let operands: Vec<Type> =
                    expr.operands.iter().map(|&each| self.retype(each, actual)).collect::<Option<_>>()?;
                self.type_of(op, &operands.iter().collect::<Vec<_>>()).ok()
            }
        }
    }
}
