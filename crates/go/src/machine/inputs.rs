//! Inputs with too many values to try: random numbers, the clock, the order of a large map.
//!
//! Most are only slept for or printed. So each is first a [stand-in](Word::StandIn), one value that marks all that is
//! computed from it. If no run of a complete search branches on a stand-in, or uses it in any other way that could
//! change what happens, the search holds for every value. Otherwise it starts again with that input *needed*, and the
//! library tries a few values, then all of them if it can. If it cannot, the program is never called safe.
//!
//! A search that grows large treats the program's own numbers and strings likewise, where they pass to a goroutine or
//! count up. Workers that only print their numbers are then identical.

use std::collections::BTreeSet;

use super::heap::Word;
use super::state::Goroutine;
use super::{Executed, Machine, Trap};
use crate::program::{Builtin, Operator, ReflectBuiltin, Scalar, Site, Source, TestBuiltin};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Inputs {
    needed: BTreeSet<Source>,
    newly_needed: BTreeSet<Source>,
    /// Whether the library is to try every value where it can.
    is_thorough: bool,
    was_hurried: bool,
    /// Whether states are saved in ways that make a schedule harder to read.
    is_economical: bool,
    could_economise: bool,
    has_fixed_seed: bool,
    /// Whether a run depends on numbers that a fixed seed decides, and that were taken to be any.
    pub(super) has_guessed: bool,
    /// The bounds within which every value was tried, as sentences.
    pub bounds: BTreeSet<String>,
    /// The first input of which only some values could be tried, and where it is drawn.
    pub sampled: Option<(String, Option<Site>)>,
}

impl Inputs {
    pub(super) fn need(&mut self, source: Source) {
        self.newly_needed.insert(source);
    }

    pub fn is_needed(&self, source: Source) -> bool {
        self.needed.contains(&source)
    }

    pub fn has_tried_all(&self) -> bool {
        !self.was_hurried && self.sampled.is_none()
    }

    /// Whether a complete search has been made on a sample, and no search can be complete on more.
    pub fn has_sampled_all(&self) -> bool {
        self.is_thorough && self.sampled.is_some()
    }

    pub fn is_economical(&self) -> bool {
        self.is_economical
    }

    /// Whether a further search would have fewer states. If so, it will, and earlier schedules mean nothing.
    pub fn begin_economising(&mut self) -> bool {
        self.could_economise && !std::mem::replace(&mut self.is_economical, true)
    }

    #[cfg(test)]
    pub fn economise_from_the_start(&mut self) {
        self.is_economical = true;
    }

    /// Whether to take a chance to save states.
    #[inline]
    pub(super) fn economises(&mut self) -> bool {
        self.could_economise = true;
        self.is_economical
    }

    #[inline]
    pub(super) fn forget(&mut self, word: &mut Word, source: Source) {
        if self.economises() && !self.is_needed(source) {
            *word = Word::StandIn { value: 0, source };
        }
    }

    pub fn were_as_assumed(&self) -> bool {
        self.newly_needed.is_empty()
    }

    /// Changes what a step is, so earlier states and schedules mean nothing afterwards.
    pub fn learn(&mut self) {
        self.needed.append(&mut self.newly_needed);
    }

    /// Whether a further search would try more values. If so, it will, and earlier schedules mean nothing.
    pub fn widen(&mut self) -> bool {
        self.is_thorough |= self.was_hurried;
        std::mem::take(&mut self.was_hurried)
    }
}

/// Refuses words among which is a stand-in.
#[inline]
pub(super) fn require(words: &[Word]) -> Executed {
    words.iter().find_map(|word| word.source()).map_or(Ok(()), |source| Err(Trap::Needs(source)))
}

/// The arguments of a builtin whose values decide what it does. It only passes the others on.
pub(super) fn deciding(builtin: Builtin, arguments: &[Word]) -> &[Word] {
    match builtin {
        // A map's keys are required where they are looked up.
        Builtin::MapSet | Builtin::Implements | Builtin::FailAssertion | Builtin::StringLength => &[],
        Builtin::Write | Builtin::Input | Builtin::IsKnown | Builtin::Unmarked | Builtin::MarkedAs => &[],
        Builtin::Reflect(builtin) if builtin != ReflectBuiltin::Swap => &[],
        // A duration is required only if it is timed, and the message of a failure is only shown.
        Builtin::Clock(_) | Builtin::Test(TestBuiltin::Fail) => &[],
        Builtin::Crash if arguments[1].source() == Some(Source::FORMAT) => &[],
        _ => arguments,
    }
}

impl Machine<'_> {
    #[cold]
    pub(super) fn operate_on_stand_in(
        &mut self,
        operator: Operator,
        scalar: Scalar,
        left: Word,
        right: Word,
    ) -> Executed<Word> {
        use Operator::*;
        let may_panic = scalar.is_integer() && matches!(operator, Divide | Remainder | ShiftLeft | ShiftRight);
        if may_panic {
            require(&[right])?;
        }
        let result = self.operate(operator, scalar, left.unmarked(), right.unmarked())?;
        let sources = [left.source(), right.source()];
        // The date at which the run starts cancels out between two readings of the clock.
        Ok(match (sources, operator) {
            ([Some(Source::DATE), Some(Source::DATE)], Subtract | Equal | NotEqual | Less | LessOrEqual) => result,
            ([Some(Source::DATE), None], Add | Subtract) | ([None, Some(Source::DATE)], Add) => {
                Word::StandIn { value: result.int(), source: Source::DATE }
            }
            ([Some(Source::DATE), Some(other)], _) => result.marked(Some(other)),
            _ => result.marked(sources[0].or(sources[1])),
        })
    }

    /// The builtins through which the library draws inputs.
    pub(super) fn input_builtin(&mut self, goroutine: &Goroutine, builtin: Builtin, arguments: &[Word]) -> Word {
        let site = goroutine.site(self.program);
        let source = Source::input(site);
        match builtin {
            Builtin::IsNeeded => self.inputs.is_needed(source).into(),
            Builtin::StandIn => arguments[0].marked(Some(source)),
            Builtin::IsKnown => arguments[0].source().is_none().into(),
            Builtin::FixSeed => {
                self.inputs.has_fixed_seed = true;
                Word::ZERO
            }
            Builtin::Guess => {
                self.inputs.has_guessed |= arguments[0] != Word::ZERO || self.inputs.has_fixed_seed;
                Word::ZERO
            }
            Builtin::Unmarked => arguments[0].unmarked(),
            Builtin::MarkedAs => arguments[0].marked(arguments[1].source()),
            Builtin::Hurries => {
                self.inputs.was_hurried |= !self.inputs.is_thorough;
                (!self.inputs.is_thorough).into()
            }
            Builtin::Sampled => {
                self.inputs.sampled.get_or_insert_with(|| (self.strings.text(arguments[0]), site));
                Word::ZERO
            }
            _ => self.inputs.bounds.insert(self.strings.text(arguments[0])).into(),
        }
    }
}
