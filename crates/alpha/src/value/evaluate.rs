//! What `is` computes.

use super::{DEEPEST_VALUE, Name, Value};
use crate::program::{Definitions, Role, Symbol, Type, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Least,
    Greatest,
    Less,
    AtMost,
    Greater,
    AtLeast,
    And,
    Or,
    Negate,
    Random,
    MakeAbstraction,
    SplitAbstraction,
    NameToString,
    NameFromString,
    CompareNames,
    NameBefore,
    Substitute,
}

impl Builtin {
    /// The operations of a built-in namespace: name, operation, argument types and result type.
    pub fn declared_in(namespace: &str) -> Vec<(&'static str, Self, Vec<Type>, Type)> {
        let [int, bool, char] = [TypeId::INT, TypeId::BOOL, TypeId::CHAR].map(Type::simple);
        let a = Type::Parameter(0);
        let b = Type::Parameter(1);
        let string = Type::list(char);
        if namespace == "Name" {
            return vec![
                ("to_string", Self::NameToString, vec![a.clone()], string.clone()),
                ("from_string", Self::NameFromString, vec![string], a.clone()),
                ("names", Self::CompareNames, vec![a.clone(); 2], int),
                ("lt", Self::NameBefore, vec![a; 2], bool),
            ];
        }
        let arithmetic = [
            ("+", Self::Add),
            ("-", Self::Subtract),
            ("*", Self::Multiply),
            ("div", Self::Divide),
            ("mod", Self::Remainder),
            ("min", Self::Least),
            ("max", Self::Greatest),
        ];
        let order = [("<", Self::Less), ("<=", Self::AtMost), (">", Self::Greater), (">=", Self::AtLeast)];
        let abstraction = Type::abstraction(a.clone(), b.clone());
        let mut declared = vec![
            ("&&", Self::And, vec![bool.clone(); 2], bool.clone()),
            ("||", Self::Or, vec![bool.clone(); 2], bool.clone()),
            ("neg", Self::Negate, vec![bool.clone()], bool.clone()),
            ("random", Self::Random, vec![int.clone()], int.clone()),
            ("mk_abs", Self::MakeAbstraction, vec![a.clone(), b.clone()], abstraction.clone()),
            ("split_abs", Self::SplitAbstraction, vec![abstraction], Type::pair(a, b)),
        ];
        declared.extend(arithmetic.map(|(name, builtin)| (name, builtin, vec![int.clone(); 2], int.clone())));
        declared.extend(order.map(|(name, builtin)| (name, builtin, vec![int.clone(); 2], bool.clone())));
        declared
    }

    /// Absent if the operation is not arithmetic, or has no result that fits.
    pub fn calculate(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div(right),
            Self::Remainder => left.checked_rem(right),
            Self::Least => Some(left.min(right)),
            Self::Greatest => Some(left.max(right)),
            _ => None,
        }
    }

    pub fn compare(self, left: i64, right: i64) -> Option<bool> {
        match self {
            Self::Less => Some(left < right),
            Self::AtMost => Some(left <= right),
            Self::Greater => Some(left > right),
            Self::AtLeast => Some(left >= right),
            _ => None,
        }
    }
}

pub(crate) struct Evaluator<'a> {
    pub definitions: &'a Definitions,
    pub random: &'a mut fastrand::Rng,
    /// Makes a new name that is spelt like the given one.
    pub rename: &'a mut dyn FnMut(&Name) -> Value,
}

fn truth(holds: bool) -> Value {
    Value::constant(if holds { Symbol::TRUE } else { Symbol::FALSE })
}

impl Evaluator<'_> {
    pub fn evaluate(&mut self, value: &Value) -> Result<Value, &'static str> {
        if value.depth() > DEEPEST_VALUE {
            return Err("`is` cannot compute with a term nested more than 1000 deep");
        }
        if value.variable().is_some() {
            return Err("`is` needs a value for every variable on its right");
        }
        let Some((symbol, arguments)) = value.parts() else { return Ok(value.clone()) };
        let mut values = Vec::with_capacity(arguments.len());
        for argument in arguments {
            values.push(self.evaluate(argument)?);
        }
        match self.definitions[symbol].role {
            Role::Builtin(builtin) => self.apply(builtin, &values),
            _ => Ok(Value::node(symbol, values)),
        }
    }

    fn apply(&mut self, builtin: Builtin, arguments: &[Value]) -> Result<Value, &'static str> {
        let is_true = |value: &Value| *value == truth(true);
        Ok(match (builtin, arguments) {
            (Builtin::Divide | Builtin::Remainder, [_, Value::Int(0)]) => return Err("division by zero"),
            (Builtin::Substitute, [term, new, old]) => self.substitute(term, new, old),
            (Builtin::And, _) => truth(arguments.iter().all(is_true)),
            (Builtin::Or, _) => truth(arguments.iter().any(is_true)),
            (Builtin::Negate, _) => truth(!arguments.iter().any(is_true)),
            (Builtin::Random, [Value::Int(limit @ 1..)]) => Value::Int(self.random.i64(0..*limit)),
            (Builtin::Random, _) => return Err("`random` needs a positive limit"),
            (Builtin::MakeAbstraction, [Value::Name(_), _]) => Value::node(Symbol::ABSTRACT, arguments.to_vec()),
            (Builtin::SplitAbstraction, [Value::Node(node)]) => Value::node(Symbol::PAIR, node.arguments.clone()),
            (Builtin::NameToString, [Value::Name(Name { stamp, text })]) => {
                Value::list(format!("{text}${stamp}").chars().map(Value::Char), Value::constant(Symbol::NIL))
            }
            (Builtin::NameFromString, [text]) => Value::global(&text.text().unwrap_or_default()),
            (Builtin::CompareNames | Builtin::NameBefore, [Value::Name(left), Value::Name(right)]) => {
                let order = right.stamp.cmp(&left.stamp).then(left.text.cmp(&right.text));
                if builtin == Builtin::NameBefore { truth(order.is_lt()) } else { Value::Int(order as i64) }
            }
            (_, &[Value::Int(left), Value::Int(right)]) => (builtin.compare(left, right).map(truth))
                .or(builtin.calculate(left, right).map(Value::Int))
                .ok_or("the result does not fit in 64 bits")?,
            _ => return Err("this operation needs a name"),
        })
    }

    /// Renames each binder on the way, so that nothing is captured.
    fn substitute(&mut self, term: &Value, new: &Value, old: &Value) -> Value {
        match term.parts() {
            _ if term == old => new.clone(),
            Some((Symbol::ABSTRACT, [binder @ Value::Name(name), body])) => {
                let renamed = (self.rename)(name);
                let body = self.substitute(&body.swap(binder, &renamed), new, old);
                Value::node(Symbol::ABSTRACT, vec![renamed, body])
            }
            _ => term.map(|argument| self.substitute(argument, new, old)),
        }
    }
}
