//! The job that is being judged, with its front end.

use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

use smallscope_jobs::{Host, Job, Workers};
use smallscope_verb::{Context, Imports};

pub(crate) struct Runner<'a> {
    pub job: &'a Job,
    pub host: &'a dyn Host,
    context: Context<'a>,
}

impl<'a> Runner<'a> {
    pub fn new(job: &'a Job, host: &'a dyn Host, imports: Imports<'a>) -> Self {
        Self { job, host, context: Context::new(&job.files, &job.limits, imports, host.workers(), host.cancel_flag()) }
    }
}

impl<'a> Deref for Runner<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.context
    }
}

/// The result for each item, in order.
pub(crate) fn in_parallel<T: Sync, R: Send>(
    workers: &dyn Workers,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results: Vec<Mutex<Option<R>>> = items.iter().map(|_| Mutex::default()).collect();
    workers.run(items.len(), &|index| {
        let result = work(&items[index]);
        *results[index].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
    });
    results.into_iter().filter_map(|result| result.into_inner().unwrap_or_else(PoisonError::into_inner)).collect()
}
