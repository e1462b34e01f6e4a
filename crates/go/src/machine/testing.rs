//! Which tests are run, what becomes of one that fails, and what it means that a program ends itself.

use super::heap::{Pointer, Word};
use super::reach::Reach;
use super::state::{Goroutine, Role};
use super::{Executed, Machine, Trap};
use crate::program::{Builtin, Callee, EntryKind, FunctionId, FunctionKind, Op, TestBuiltin};

/// What a run does when it fails a test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Failures {
    /// It goes on.
    Ignored,
    /// It ends there, without a bug.
    Noted,
    Sought,
}

impl Machine<'_> {
    pub(super) fn test_builtin(
        &mut self,
        goroutine: &Goroutine,
        builtin: TestBuiltin,
        arguments: &[Word],
    ) -> Executed<Word> {
        let selection = &self.setup.selection;
        Ok(match builtin {
            TestBuiltin::IsSelected => selection.contains(&(arguments[0].int() as usize)).into(),
            TestBuiltin::IsTogether => (selection.len() > 1).into(),
            TestBuiltin::IsCapturing => (self.entry().kind == EntryKind::Example).into(),
            TestBuiltin::Matches => {
                let name = self.strings.text(arguments[0]);
                name.split('/').zip(&self.program.filter).all(|(part, pattern)| pattern.is_match(part)).into()
            }
            TestBuiltin::MayRecover => goroutine.frames.iter().any(|frame| self.defers_recovery(frame.function)).into(),
            TestBuiltin::Begin => {
                if self.program.entries.len() > 1 && selection.len() == 1 {
                    self.state.heap.share(&[Pointer::GLOBALS.into()]);
                    self.writes.watch(self.state.heap.objects.iter().filter(|object| object.is_shared));
                }
                Word::ZERO
            }
            TestBuiltin::Fail if self.failures == Failures::Ignored => Word::ZERO,
            TestBuiltin::Fail if self.inputs.has_guessed => {
                return Err(Trap::Limit("the very numbers that a fixed seed gives"));
            }
            TestBuiltin::Fail => return Err(Trap::FailTest(self.strings.text(arguments[0]))),
        })
    }

    /// Whether a function defers one of the user's that calls `recover`.
    fn defers_recovery(&self, function: FunctionId) -> bool {
        let functions = &self.program.functions;
        let is_recovery = |op: &Op| matches!(op, Op::Call { callee: Callee::Builtin(Builtin::Recover, _), .. });
        functions[function.index()].code.iter().any(|op| {
            matches!(op, Op::Defer { function, .. } if functions[function.index()].kind == FunctionKind::User
                && functions[function.index()].code.iter().any(is_recovery))
        })
    }

    pub(super) fn exit(&self, goroutine: &Goroutine, status: i64) -> Trap {
        let runs_tests = self.entry().kind != EntryKind::Main;
        let is_in_suite = goroutine.frames.iter().any(|frame| frame.function == self.program.suite);
        if runs_tests && goroutine.role == Role::Entry && !is_in_suite {
            // What the tests have left behind is to be seen.
            Trap::Vanish
        } else if status != 0 && self.is_watchdog(goroutine) {
            Trap::Vanish
        } else if runs_tests && self.failures != Failures::Ignored {
            Trap::FailTest(format!("the program exits with status {status}"))
        } else {
            Trap::Exit
        }
    }

    /// Whether all others have waited in vain since before a timer woke this goroutine, and one of them for something
    /// that it has no part in.
    fn is_watchdog(&self, goroutine: &Goroutine) -> bool {
        let state = &self.state;
        self.ready.is_empty()
            && state.groups.iter().all(|group| group.is_waiting)
            && !state.movable(self.program).contains(&true)
            && Reach::has_stranger(self.program, state, goroutine)
    }
}
