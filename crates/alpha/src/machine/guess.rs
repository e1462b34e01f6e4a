//! Values for an integer that a conclusion leaves open and then computes with, as in `exists K. K > N`.
//!
//! A guess that works is a proof. That none works refutes nothing, so it counts as running out.

use super::code::Slot;
use super::word::{INT, STRUCTURE, Word};
use super::{Machine, Position};

/// Of the check's samples.
const SAMPLES_GUESSED: usize = 48;
/// Of the integers in the instance, and of the words that are searched for them.
const MOST_KNOWN: usize = 6;
const MOST_VISITS: usize = 200;

impl Machine<'_> {
    /// The integers in the check's variables.
    fn known_numbers(&self) -> Vec<i64> {
        let mut numbers = Vec::new();
        let mut pending: Vec<Word> = self.roots.iter().rev().map(|&(_, root)| self.word(root)).collect();
        for _ in 0..MOST_VISITS {
            let Some(term) = pending.pop().map(|term| self.store.base(term)) else { break };
            let address = term.payload();
            match term.tag() {
                INT if numbers.len() < MOST_KNOWN => numbers.push(self.store.number(term)),
                STRUCTURE => {
                    pending.extend((1..=self.store.heap[address].arity()).map(|at| self.store.at(address + at)))
                }
                _ => {}
            }
        }
        numbers
    }

    /// First what the instance's integers suggest, each alone and in pairs, then the smallest samples.
    fn guesses(&self) -> Vec<i64> {
        let known = self.known_numbers();
        let mut guesses = Vec::new();
        for &number in &known {
            guesses.extend([0, 1, -1].map(|step| number.checked_add(step)));
            guesses.extend([number.checked_neg(), Some(number / 2), number.checked_isqrt()]);
        }
        for &left in &known {
            for &right in &known {
                let results = [i64::checked_add, i64::checked_sub, i64::checked_mul, i64::checked_div];
                guesses.extend(results.map(|operation| operation(left, right)));
            }
        }
        let samples = self.code.samples.numbers.iter().take(SAMPLES_GUESSED).copied();
        let mut distinct = Vec::new();
        for guess in guesses.into_iter().flatten().chain(samples) {
            if !distinct.contains(&guess) {
                distinct.push(guess);
            }
        }
        distinct
    }

    /// Gives the variable its next guess. `at` is the operation's own position, and `counter` says how far it has got.
    pub(super) fn guess(&mut self, variable: usize, counter: Slot, span: u32, at: Position) -> Option<Position> {
        let counter = at.frame + counter as usize;
        let tried = self.store.heap[counter].0 as usize;
        // The test is run again once the value that it needs is there.
        if tried > 0 && self.store.needed.is_some() {
            return None;
        }
        let Some(&number) = self.guesses().get(tried) else {
            self.ran_out = self.ran_out.wrapping_add(1);
            self.unguessed.get_or_insert(self.code.spans[span as usize]);
            return None;
        };
        self.store.set(counter, Word(tried as u32 + 1));
        self.choose(at.frame, at.address as u32, 0);
        let number = self.store.int(number);
        self.store.bind(variable, number).then_some(Position { address: at.address + 1, ..at })
    }
}
