//! Inputs with too many values to try: random numbers, the clock, the order of a large map.
//!
//! Most are only slept for or printed. So each is first a [stand-in](Word::StandIn), one value that marks all that is
//! computed from it. If no run of a complete search branches on a stand-in, or uses it in any other way that could
//! change what happens, the search holds for every value. Otherwise it starts again with that input *needed*, and the
//! library tries a few values, then all of them if it can. If it cannot, the program is never called safe.

use std::collections::BTreeSet;

use super::heap::Word;
use super::state::Goroutine;
use super::{Executed, Machine, Trap};
use crate::program::{Builtin, Operator, Scalar, Site};

/// The user's statement that draws an input: its [`Site`] plus one, or zero for a package's initialiser.
pub(super) type Source = u32;

pub(super) fn site_of(source: Source) -> Option<Site> {
    (source as usize).checked_sub(1).map(Site::from_index)
}

#[derive(Default)]
pub(crate) struct Inputs {
    needed: BTreeSet<Source>,
    newly_needed: BTreeSet<Source>,
    /// Whether the library is to try every value where it can.
    is_thorough: bool,
    was_hurried: bool,
    /// The bounds within which every value was tried, as sentences.
    pub bounds: BTreeSet<String>,
    /// The first input of which only some values could be tried, and where it is drawn.
    pub sampled: Option<(String, Option<Site>)>,
}

impl Inputs {
    pub(super) fn need(&mut self, source: Source) {
        self.newly_needed.insert(source);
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
        Builtin::Write | Builtin::Unmarked | Builtin::MarkedAs => &[],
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
        use Operator::{Divide, Remainder, ShiftLeft, ShiftRight};
        let may_panic = scalar.is_integer() && matches!(operator, Divide | Remainder | ShiftLeft | ShiftRight);
        if may_panic {
            require(&[right])?;
        }
        let result = self.operate(operator, scalar, left.unmarked(), right.unmarked())?;
        Ok(result.marked(left.source().or(right.source())))
    }

    /// The builtins through which the library draws inputs.
    pub(super) fn input_builtin(&mut self, goroutine: &Goroutine, builtin: Builtin, arguments: &[Word]) -> Word {
        let source = goroutine.site(self.program).map_or(0, |site| site.index() as Source + 1);
        match builtin {
            Builtin::IsNeeded => self.inputs.needed.contains(&source).into(),
            Builtin::StandIn => arguments[0].marked(Some(source)),
            Builtin::Unmarked => arguments[0].unmarked(),
            Builtin::MarkedAs => arguments[0].marked(arguments[1].source()),
            Builtin::Hurries => {
                self.inputs.was_hurried |= !self.inputs.is_thorough;
                (!self.inputs.is_thorough).into()
            }
            Builtin::Sampled => {
                self.inputs.sampled.get_or_insert_with(|| (self.strings.text(arguments[0]), site_of(source)));
                Word::ZERO
            }
            _ => self.inputs.bounds.insert(self.strings.text(arguments[0])).into(),
        }
    }
}
