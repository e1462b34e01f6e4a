//! Values and goals as text that the parser reads back.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::respell;
use super::{Name, Value};
use crate::program::{Definitions, Goal, Role, Symbol};
use crate::syntax::is_operator_character;

/// Spells each variable and each generated name in one way, and no two alike.
#[derive(Clone)]
pub(crate) struct Printer<'a> {
    definitions: &'a Definitions,
    variables: FxHashMap<u32, Arc<str>>,
    names: FxHashMap<u32, Arc<str>>,
    taken: FxHashSet<Arc<str>>,
    /// For each stem, how many of its spellings have been tried.
    tried: FxHashMap<Arc<str>, usize>,
}

/// What may stand in a place without parentheses.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Place {
    Anywhere,
    Operand,
    Argument,
}

enum Piece<'v> {
    Text(&'v str),
    Value(&'v Value, Place),
}

fn quote(text: &str, mark: char) -> String {
    let escaped = text.replace('\\', "\\\\").replace('\n', "\\n").replace('\t', "\\t");
    format!("{mark}{}{mark}", escaped.replace(mark, &format!("\\{mark}")))
}

impl<'a> Printer<'a> {
    /// `reserved` are spellings that already mean something.
    pub fn new(definitions: &'a Definitions, reserved: impl IntoIterator<Item = Arc<str>>) -> Self {
        let taken = definitions.symbols.iter().map(|symbol| symbol.name.as_str().into()).chain(reserved).collect();
        let variables = Default::default();
        let names = Default::default();
        let tried = Default::default();
        Self { definitions, variables, names, taken, tried }
    }

    /// Gives a variable a spelling, unless it has one.
    pub fn call_variable(&mut self, variable: u32, text: &Arc<str>) {
        self.variables.entry(variable).or_insert_with(|| text.clone());
    }

    /// The first of `x`, `x1`, `x2` and so on that is free. Without a stem, the first of `a`, `b`, `c` and so on.
    pub fn unused(&mut self, stem: &str) -> Arc<str> {
        let tried = self.tried.entry(stem.into()).or_default();
        loop {
            let letter = |first: u8| char::from(first + (*tried % 26) as u8);
            let (start, number) = match stem {
                "" => (letter(b'a').to_string(), *tried / 26),
                "_" => (format!("_{}", letter(b'A')), *tried / 26),
                _ => (stem.to_owned(), *tried),
            };
            *tried += 1;
            let text: Arc<str> = if number == 0 { start.into() } else { format!("{start}{number}").into() };
            if self.taken.insert(text.clone()) {
                return text;
            }
        }
    }

    pub fn name(&mut self, name: &Name) -> Arc<str> {
        if name.stamp == 0 {
            return name.text.clone();
        }
        if !self.names.contains_key(&name.stamp) {
            let text = self.unused(&name.text);
            self.names.insert(name.stamp, text);
        }
        self.names[&name.stamp].clone()
    }

    /// The values with each name spelt as `wanted` says, as far as that changes no meaning. A binder may then hide
    /// another. Where that cannot be done they stay as they are, and each name gets a spelling of its own.
    pub fn respelt(&mut self, values: Vec<Value>, wanted: impl Fn(&Name) -> Option<Arc<str>>) -> Vec<Value> {
        let symbols = &self.definitions.symbols;
        let is_reserved = |text: &str| symbols.iter().any(|symbol| symbol.name == text);
        let mut wanted = |name: &Name| wanted(name).filter(|text| !text.is_empty()).unwrap_or_else(|| self.name(name));
        respell(&values, &mut wanted, &is_reserved).unwrap_or(values)
    }

    pub fn value(&mut self, value: &Value) -> String {
        let mut text = String::new();
        let mut pending = vec![Piece::Value(value, Place::Anywhere)];
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Text(piece) => text += piece,
                Piece::Value(Value::Int(number), _) => text += &number.to_string(),
                Piece::Value(Value::Char(character), _) => text += &quote(&character.to_string(), '\''),
                Piece::Value(Value::Name(name), _) => text += &self.name(name),
                Piece::Value(Value::Variable(variable), _) => {
                    if !self.variables.contains_key(variable) {
                        let spelling = self.unused("_");
                        self.variables.insert(*variable, spelling);
                    }
                    text += &self.variables[variable];
                }
                Piece::Value(value @ Value::Node(node), place) => match value.text().filter(|text| !text.is_empty()) {
                    Some(string) => text += &quote(&string, '"'),
                    None => pending.extend(self.pieces(value, node.symbol, &node.arguments, place).into_iter().rev()),
                },
            }
        }
        text
    }

    fn pieces<'v>(&self, value: &'v Value, symbol: Symbol, arguments: &'v [Value], place: Place) -> Vec<Piece<'v>>
    where
        'a: 'v,
    {
        use Piece::{Text, Value as At};
        use Place::{Anywhere, Argument, Operand};
        let name = self.definitions[symbol].name.as_str();
        let is_operator = name.chars().all(is_operator_character);
        let listed = |open, items: Vec<&'v Value>| -> Vec<Piece<'v>> {
            let separators = std::iter::once(open).chain(std::iter::repeat(","));
            separators.zip(items).flat_map(|(separator, item)| [Text(separator), At(item, Operand)]).collect()
        };
        let (tightest, mut pieces) = match (symbol, arguments) {
            (Symbol::PAIR, _) => {
                let mut components = Vec::new();
                let mut rest = value;
                while let Some((Symbol::PAIR, [first, second])) = rest.parts() {
                    components.push(first);
                    rest = second;
                }
                components.push(rest);
                (Argument, listed("(", components).into_iter().chain([Text(")")]).collect())
            }
            (Symbol::CONS, _) => {
                let (elements, rest) = value.elements();
                let is_closed = matches!(rest.parts(), Some((Symbol::NIL, _)));
                let tail = [Text("|"), At(rest, Operand)].into_iter().filter(|_| !is_closed);
                (Argument, listed("[", elements).into_iter().chain(tail).chain([Text("]")]).collect())
            }
            (Symbol::ABSTRACT, [name, body]) => (Operand, vec![At(name, Argument), Text("\\"), At(body, Operand)]),
            (Symbol::SWAP, [a, b, term]) => {
                (Argument, vec![Text("("), At(a, Argument), Text("~"), At(b, Argument), Text(")"), At(term, Argument)])
            }
            (Symbol::SUBSTITUTE, [term, new, old]) => {
                let braces = [Text("{"), At(new, Operand), Text("/"), At(old, Operand), Text("}")];
                (Argument, [At(term, Argument)].into_iter().chain(braces).collect())
            }
            (_, [left, right]) if is_operator && self.definitions.notation.infix.contains_key(name) => {
                (Anywhere, vec![At(left, Operand), Text(" "), Text(name), Text(" "), At(right, Operand)])
            }
            _ => {
                let mut pieces = if is_operator { vec![Text("("), Text(name), Text(")")] } else { vec![Text(name)] };
                match arguments {
                    [only] if matches!(only.parts(), Some((Symbol::PAIR, _))) => pieces.push(At(only, Argument)),
                    [only] => pieces.extend([Text("("), At(only, Anywhere), Text(")")]),
                    _ => pieces.extend(arguments.iter().flat_map(|argument| [Text(" "), At(argument, Argument)])),
                }
                (if arguments.is_empty() { Argument } else { Operand }, pieces)
            }
        };
        if place > tightest {
            pieces.insert(0, Text("("));
            pieces.push(Text(")"));
        }
        pieces
    }

    pub fn call(&mut self, symbol: Symbol, mut arguments: Vec<Value>) -> String {
        let result = if self.definitions[symbol].role == Role::Function { arguments.pop() } else { None };
        let applied = self.value(&Value::node(symbol, arguments));
        result.map_or(applied.clone(), |result| format!("{applied} = {}", self.value(&result)))
    }

    /// `locals` has a value for each variable and name of the goal, the bound ones too.
    pub fn goal(&mut self, goal: &Goal, locals: &[Value]) -> String {
        let values = || goal.terms().iter().map(|term| Value::of_term(term, locals));
        let relation = match goal {
            Goal::Call(symbol, ..) => return self.call(*symbol, values().collect()),
            Goal::Equal(..) | Goal::Differ(..) => " = ",
            Goal::Fresh(..) => " # ",
            Goal::Is(..) => " is ",
            _ => return self.compound(goal, locals),
        };
        let text = values().map(|side| self.value(&side)).collect::<Vec<_>>().join(relation);
        if let Goal::Differ(..) = goal { format!("not({text})") } else { text }
    }

    fn compound(&mut self, goal: &Goal, locals: &[Value]) -> String {
        let mut joined = |goals: &mut dyn Iterator<Item = &Goal>, separator: &str| {
            goals.map(|goal| self.goal(goal, locals)).collect::<Vec<_>>().join(separator)
        };
        let (keyword, local, body) = match goal {
            _ if goal.is_true() => return "true".to_owned(),
            _ if goal.is_false() => return "false".to_owned(),
            Goal::And(goals) => return joined(&mut goals.iter(), ", "),
            Goal::Or(goals) => return format!("({})", joined(&mut goals.iter(), " ; ")),
            Goal::Let(calls, goal) => return joined(&mut calls.iter().map(|(_, call)| call).chain([&**goal]), ", "),
            Goal::Not(goal) => return format!("not({})", self.goal(goal, locals)),
            Goal::If(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.goal(part, locals));
                return format!("({condition} -> {then} | {otherwise})");
            }
            Goal::Exists(local, body) => ("exists", local, body),
            Goal::New(local, body) => ("new", local, body),
            Goal::Forall(local, body) | Goal::Cases(local, body) => ("forall", local, body),
            Goal::Cut(_) => return "!".to_owned(),
            _ => return "_ ~= _".to_owned(),
        };
        format!("({keyword} {}. {})", self.value(&locals[local.index()]), self.goal(body, locals))
    }
}
