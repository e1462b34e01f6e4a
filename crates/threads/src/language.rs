//! Tells ConRepair's dialect from C, and hands a program to the code for its language.

use smallscope_c::Question;
use smallscope_c::preprocess::Token;
use smallscope_c::repair::{Listener, Outcome as Patched};
use smallscope_core::{Budget, Diagnostic};

use crate::arrangement::Arrangement;
use crate::lower::{Bounds, Reading, lower};
use crate::syntax::parse;
use crate::{
    Cost, Fix, Mode, Observer, Outcome, Outline, Program, Properties, Repair, RepairOptions, Round, Subject, Undecided,
    Verdict, Verification,
};

const NO_SEMAPHORES: &str = "signals and waits are in ConRepair's dialect, and would not compile with pthreads";

/// How a program is to be run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Semantics {
    /// Each access to shared memory is a step, rather than each statement. By default it is, except in the dialect.
    pub fine: Option<bool>,
    /// A thread that can be left waiting is a deadlock, even if other runs finish. By default it is with pthreads.
    pub stuck: Option<bool>,
    /// Those of `main`, after the program's name.
    pub arguments: Option<Vec<String>>,
}

impl Semantics {
    fn question(&self, properties: Properties) -> Question {
        let arguments = self.arguments.clone();
        Question { properties, arguments, is_fine: self.fine.unwrap_or(true), is_stuck_an_error: self.stuck }
    }
}

/// Whether it starts no thread through a library, and has a function with `thread` in its name.
fn is_dialect(program: &Program) -> Result<bool, Diagnostic> {
    let tokens: Vec<Token<'_>> = program.translations()?.iter().flat_map(|file| file.tokens()).collect();
    let names_thread = |pair: &[Token<'_>]| {
        let is_reserved = ["pthread_", "atomic_", "_"].iter().any(|prefix| pair[0].text.starts_with(prefix));
        pair[1].text == "(" && pair[0].text.contains("thread") && !is_reserved
    };
    Ok(!tokens.iter().any(|token| matches!(token.text, "pthread_create" | "thrd_create"))
        && tokens.windows(2).any(names_thread))
}

pub fn outline(program: &Program) -> Result<Outline, Diagnostic> {
    if !is_dialect(program)? {
        return smallscope_c::outline(program);
    }
    let code = lower(&parse(program)?, &Arrangement::new(), &Bounds::default(), &Reading::default())?;
    Ok(Outline { uses_pthreads: false, threads: code.threads.into_iter().map(|thread| thread.name).collect() })
}

/// Tries every schedule. `on_progress` is told now and then how many states have been stored.
pub fn verify(
    program: &Program,
    semantics: &Semantics,
    properties: Properties,
    budget: &Budget,
    on_progress: &dyn Fn(usize),
) -> Result<Verification, Diagnostic> {
    if !is_dialect(program)? {
        return smallscope_c::verify(program, &semantics.question(properties), budget, on_progress);
    }
    crate::verify::verify_subject(&Subject::read(program, semantics)?, properties, budget, on_progress)
}

pub fn repair(
    program: &Program,
    options: &RepairOptions,
    budget: &Budget,
    observer: &dyn Observer,
) -> Result<Repair, Diagnostic> {
    if is_dialect(program)? {
        return crate::repair::repair(program, options, budget, observer);
    }
    let properties = Properties::ALL;
    let on_round = &|changes, verdict: &Verdict, states| {
        observer.round(Round { changes, verdict: verdict.clone(), properties, escapes: Vec::new(), states });
    };
    let listener = Listener { on_progress: &|states| observer.searching(states), on_round };
    let question = Question { is_fine: true, ..options.semantics.question(properties) };
    let (outcome, states) = smallscope_c::repair::repair(program, &question, budget, listener)?;
    let outcome = match outcome {
        Patched::Correct => Outcome::Correct,
        _ if options.mode == Mode::Semaphore => Outcome::Undecided(Undecided::Incomplete(NO_SEMAPHORES.to_owned())),
        Patched::Repaired(patch) => Outcome::Repaired(Fix {
            source: patch.source,
            changes: patch.changes,
            cost: Cost { sections: patch.sections, moves: patch.moves, ..Cost::default() },
            mutex: patch.mutex,
            is_cheapest: patch.is_least,
            caveat: patch.caveat,
        }),
        Patched::Exhausted => Outcome::Unrepairable,
        Patched::Undecided(cause) => Outcome::Undecided(cause),
    };
    Ok(Repair { outcome, is_dialect: false, states })
}
