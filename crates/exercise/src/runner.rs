//! The job that is being judged, with its front end.

use std::ops::Deref;

use smallscope_jobs::{Host, Job};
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
