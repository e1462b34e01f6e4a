//! Terms into and out of the heap, and `is`.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::Stop;

use super::unify::STRUCK_OUT;
use super::word::{CHAR, CONSTANT, GLOBAL, INT, NAME, STRUCTURE, SWAPPED, VARIABLE, Word};
use super::{Machine, Root, Signal};
use crate::program::{Role, Symbol};
use crate::value::{Evaluator, Name, Value};

/// The heap shares subterms, so a small term in it can be a huge tree.
const LARGEST_VALUE: usize = 1 << 22;
/// What one node of a value comes to: itself, its arguments, and its text in the copies that a report is made of.
const BYTES_PER_NODE: usize = 200;
/// Deeper arithmetic takes the general path.
const DEEPEST_SUM: u32 = 8;

impl Machine<'_> {
    fn spelling(&self, number: usize) -> &Arc<str> {
        self.code.spellings.get(number).unwrap_or_else(|| &self.spellings[number - self.code.spellings.len()])
    }

    fn number_of(&mut self, text: &Arc<str>) -> usize {
        self.code.spellings.iter().chain(&self.spellings).position(|known| known == text).unwrap_or_else(|| {
            self.spellings.push(text.clone());
            self.code.spellings.len() + self.spellings.len() - 1
        })
    }

    /// Absent if the run must end.
    pub(super) fn export(&mut self, word: Word) -> Option<Value> {
        let exported = self.store.exported;
        let value = self.export_and_hold(word);
        self.store.exported = exported;
        value
    }

    fn export_and_hold(&mut self, word: Word) -> Option<Value> {
        enum Task {
            Visit(Word),
            Join(Symbol, usize),
        }
        let mut tasks = vec![Task::Visit(word)];
        let mut values = Vec::new();
        let mut constants = FxHashMap::default();
        for _ in 0..2 * LARGEST_VALUE {
            let word = match tasks.pop() {
                None => return values.pop(),
                Some(Task::Visit(word)) => self.store.resolve(word),
                Some(Task::Join(symbol, arity)) => {
                    let arguments = values.split_off(values.len() - arity);
                    values.push(Value::node(symbol, arguments));
                    continue;
                }
            };
            let payload = word.payload();
            self.store.exported += BYTES_PER_NODE;
            let (symbol, cells) = match word.tag() {
                STRUCTURE => {
                    (self.store.heap[payload].symbol(), payload + 1..payload + 1 + self.store.heap[payload].arity())
                }
                SWAPPED => (Symbol::SWAP, payload..payload + 3),
                CONSTANT => {
                    values.push(constants.entry(word).or_insert_with(|| self.export_leaf(word)).clone());
                    continue;
                }
                _ => {
                    values.push(self.export_leaf(word));
                    continue;
                }
            };
            tasks.push(Task::Join(symbol, cells.len()));
            tasks.extend(cells.rev().map(|cell| Task::Visit(self.store.at(cell))));
            self.store.tick().then_some(())?;
        }
        self.store.signal = Some(Signal::Stopped(Stop::Memory));
        None
    }

    fn export_leaf(&self, word: Word) -> Value {
        let payload = word.payload();
        match word.tag() {
            VARIABLE => Value::Variable(payload as u32),
            CONSTANT => Value::constant(Symbol::from_index(payload)),
            NAME => Value::Name(Name {
                stamp: payload as u32,
                text: self.spelling(self.store.heap[payload].0 as usize).clone(),
            }),
            GLOBAL => Value::Name(Name { stamp: 0, text: self.spelling(payload).clone() }),
            INT => Value::Int(self.store.number(word)),
            _ => Value::Char(char::from_u32(payload as u32).unwrap_or_default()),
        }
    }

    /// A name with a stamp must have come from this machine. Each occurrence of a variable becomes a new one.
    pub(super) fn import(&mut self, value: &Value) -> Word {
        let root = self.store.allocate(1);
        let mut pending = vec![(value, root)];
        while let Some((value, cell)) = pending.pop() {
            self.store.heap[cell] = match value {
                _ if value.variable().is_some() => Word::UNBOUND,
                Value::Name(Name { stamp: 0, text }) => Word::new(GLOBAL, self.number_of(text)),
                Value::Name(name) => Word::new(NAME, name.stamp as usize),
                Value::Int(number) => self.store.int(*number),
                Value::Char(character) => Word::new(CHAR, *character as usize),
                Value::Node(node) if !node.arguments.is_empty() => {
                    let address = self.store.allocate(1 + node.arguments.len());
                    self.store.heap[address] = Word::header(node.symbol, node.arguments.len());
                    pending.extend(node.arguments.iter().zip(address + 1..));
                    Word::new(STRUCTURE, address)
                }
                Value::Node(node) => Word::constant(node.symbol),
                Value::Variable(_) => Word::UNBOUND,
            };
        }
        self.store.at(root)
    }

    pub fn values_of(&mut self, roots: impl IntoIterator<Item = Root>) -> Result<Vec<Value>, Signal> {
        let values = roots.into_iter().map(|root| self.export_and_hold(self.word(root))).collect::<Option<_>>();
        self.store.exported = 0;
        self.checked(values)?.ok_or(Signal::Stopped(Stop::Memory))
    }

    /// Unifies a root with a value.
    pub fn assign(&mut self, root: Root, value: &Value) -> Result<bool, Signal> {
        let word = self.import(value);
        let agree = self.store.unify(self.word(root), word);
        self.checked(agree)
    }

    /// Each is a name, or a variable that stands for one, and a term that it is fresh for.
    pub(super) fn constraints_on(&mut self, variable: usize) -> Vec<[Value; 2]> {
        let sides = self.store.constraints(variable).map(|constraint| match constraint.is_name() {
            true => [constraint, Word::new(VARIABLE, variable)],
            false => [0, 1].map(|offset| self.store.heap[constraint.payload() + offset]),
        });
        let sides: Vec<[Word; 2]> = sides.filter(|[name, _]| *name != STRUCK_OUT).collect();
        sides.into_iter().rev().filter_map(|[name, term]| Some([self.export(name)?, self.export(term)?])).collect()
    }

    /// The constraints between the variables and the names that show in some values.
    pub fn constraints_among(&mut self, values: &[Value]) -> Result<Vec<[Value; 2]>, Signal> {
        let mut variables = Vec::new();
        let mut shown = FxHashSet::default();
        let mut stamps = FxHashSet::from_iter([0]);
        for value in values.iter().flat_map(Value::walk) {
            match value {
                Value::Variable(address) if shown.insert(*address) => variables.push(*address),
                Value::Name(name) => _ = stamps.insert(name.stamp),
                _ => {}
            }
        }
        let is_shown = |side: &Value| match side {
            Value::Name(name) => stamps.contains(&name.stamp),
            _ => side.variable().is_some_and(|variable| shown.contains(&variable)),
        };
        let constraints = variables.into_iter().flat_map(|variable| self.constraints_on(variable as usize));
        let constraints = constraints.filter(|sides| sides.iter().all(is_shown)).collect();
        self.checked(constraints)
    }

    pub(super) fn evaluate(&mut self, expression: Word, span: u32) -> Option<Word> {
        if let Some(result) = self.arithmetic(expression) {
            return Some(result);
        }
        let value = self.export(expression)?;
        let mut variables = value.walk().filter_map(Value::variable).map(|address| address as usize);
        if let Some(lazy) = variables.find(|&address| self.store.heap[address].tag() != super::word::FREE) {
            self.store.need(Word::new(VARIABLE, lazy));
            return None;
        }
        let mut random = self.random.clone();
        let definitions = self.definitions;
        let mut rename = |name: &Name| {
            let spelling = self.number_of(&name.text);
            Value::Name(Name { stamp: self.store.name(spelling as u32).payload() as u32, text: name.text.clone() })
        };
        let result = Evaluator { definitions, random: &mut random, rename: &mut rename }.evaluate(&value);
        self.random = random;
        result.map_err(|message| self.fault(span, message)).ok().map(|result| self.import(&result))
    }

    /// The common case, without leaving the heap.
    fn arithmetic(&mut self, expression: Word) -> Option<Word> {
        let Some((builtin, [left, right])) = self.operation(expression) else {
            return Some(self.store.base(expression)).filter(|word| word.tag() == INT);
        };
        let left = self.sum(left, 0)?;
        let right = self.sum(right, 0)?;
        match builtin.compare(left, right) {
            Some(holds) => Some(Word::constant(if holds { Symbol::TRUE } else { Symbol::FALSE })),
            None => builtin.calculate(left, right).map(|number| self.store.int(number)),
        }
    }

    fn operation(&self, expression: Word) -> Option<(crate::value::Builtin, [Word; 2])> {
        let address = Some(self.store.base(expression)).filter(|word| word.tag() == STRUCTURE)?.payload();
        let header = self.store.heap[address];
        let Role::Builtin(builtin) = self.definitions[header.symbol()].role else { return None };
        (header.arity() == 2).then(|| (builtin, [1, 2].map(|offset| self.store.at(address + offset))))
    }

    fn sum(&self, expression: Word, depth: u32) -> Option<i64> {
        let word = self.store.base(expression);
        if word.tag() == INT {
            return Some(self.store.number(word));
        }
        let (builtin, [left, right]) = self.operation(word).filter(|_| depth < DEEPEST_SUM)?;
        builtin.calculate(self.sum(left, depth + 1)?, self.sum(right, depth + 1)?)
    }
}
