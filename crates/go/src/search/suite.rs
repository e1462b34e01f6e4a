//! Searches each test alone, and then together those that can meet.
//!
//! The tests get rounds of growing length, so that a large one holds up no other, and the rounds of different tests run
//! side by side. Only their work is counted, so the results do not depend on the number of threads.

use smallscope_core::{Workers, in_parallel};

use super::timings::Search;
use super::{Checked, Context, Outcome};
use crate::program::{EntryKind, Program};

pub(crate) fn search(program: &Program, context: Context<'_>) -> Vec<Checked> {
    let workers = context.workers;
    let alone = (0..program.entries.len()).map(|entry| Search::new(program, vec![entry], context));
    let mut searches = finish(alone.collect(), workers);

    // A bug of one test would only be found again.
    let can_meet = |entry: &usize| {
        program.entries[*entry].kind == EntryKind::Test
            && matches!(searches[*entry].outcome, Some(Outcome::Safe { .. }))
            && searches[*entry].uses_lasting_memory()
    };
    let meeting: Vec<usize> = (0..searches.len()).filter(can_meet).collect();
    if meeting.len() > 1 && meeting.iter().any(|entry| searches[*entry].changes_lasting_memory()) {
        searches.extend(finish(vec![Search::new(program, meeting, context)], workers));
    }
    searches.into_iter().map(Search::into_checked).collect()
}

fn finish<'a, 'p>(mut searches: Vec<Search<'a, 'p>>, workers: &dyn Workers) -> Vec<Search<'a, 'p>> {
    for round in 0.. {
        let open: Vec<_> = searches.iter_mut().filter(|search| search.outcome.is_none()).collect();
        let count = open.len();
        if count == 0 {
            break;
        }
        in_parallel(workers, open, |search| search.run(round, count == 1));
    }
    searches
}
