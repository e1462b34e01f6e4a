//! `smallscope link`. The verb that follows plans its jobs as it always does, and each is printed in place of being run.

use std::ffi::OsString;
use std::path::Path;

use clap::{Args, Parser};
use smallscope_exercise::is_teachers_copy;
use smallscope_jobs::{Job, Report, STACK_BYTES, Status, VERBS, link};
use smallscope_native::bundle::{read, self_contained};
use smallscope_native::terminal::{Console, Output, diagnostic, json_line};
use smallscope_native::work::Plan;

use super::handout;
use crate::Cli;

/// Where `cargo xtask serve` puts the playground.
const LOCAL_SITE: &str = "http://127.0.0.1:4173/";

/// Chromium opens no longer address, and Share gives none.
const MAX_URL_BYTES: usize = 2 << 20;

const EXAMPLES: &str = "\
Examples:
  smallscope link alloy repair model.als --depth 2
  smallscope link --site https://example.org/smallscope/ traces analyze sig.hsf model.hif run.htf
  smallscope link --teacher alloy run week1.als";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Link {
    /// The playground's address [default: SMALLSCOPE_SITE, or else http://127.0.0.1:4173/]
    #[arg(long, value_name = "URL")]
    site: Option<String>,

    /// Of an exercise, give the teacher's copy with nothing hidden, and not the link for students
    #[arg(long)]
    teacher: bool,

    /// A command without its first word, as in `alloy run model.als`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Link {
    pub fn run(self) -> Result<Status, String> {
        let is_named = |place: usize, name: &str| self.command.get(place).is_some_and(|word| word == name);
        let linkable = || VERBS.iter().filter(|listing| listing.description.usage.is_linkable);
        let is_verb = |verb: String| is_named(1, &verb) || verb == "analyze" && is_named(1, "analyse");
        if !linkable().any(|listing| is_named(0, listing.engine) && is_verb(listing.verb())) {
            let known: Vec<String> =
                linkable().map(|listing| format!("{} {}", listing.engine, listing.verb())).collect();
            return Err(format!("a link can be made of these commands: {}", known.join(", ")));
        }
        let site = self.site.or_else(|| std::env::var("SMALLSCOPE_SITE").ok()).unwrap_or_else(|| LOCAL_SITE.to_owned());
        let site = site.split('#').next().unwrap_or_default();
        let command = Cli::parse_from([OsString::from("smallscope")].into_iter().chain(self.command)).engine;
        let plan = command.into_work()?.plan.expect("each of these verbs is a job");
        let console = Console::new(plan.paths.len(), Default::default());
        for (index, path) in plan.paths.iter().enumerate() {
            let output = match stacker::grow(STACK_BYTES, || address(site, &plan, path, self.teacher)) {
                Ok(address) => Output { verbatim: address + "\n", ..Output::new(Status::Success) },
                Err(report) if plan.json => Output { verbatim: json_line(&report), ..Output::new(report.status) },
                Err(report) => Output {
                    messages: report.diagnostics.iter().map(|fault| diagnostic::render(fault, None)).collect(),
                    ..Output::new(report.status)
                },
            };
            console.print(index, output);
            console.end_file(index);
        }
        Ok(console.close())
    }
}

fn address(site: &str, plan: &Plan, path: &Path, is_for_teacher: bool) -> Result<String, Box<Report>> {
    let name = path.to_string_lossy();
    let mut job = Job::new(plan.task.clone(), vec![read(&name).map_err(|error| error.to_report(&name))?]);
    job.limits = plan.limits.clone();
    let mut job = self_contained(&job)?;
    handout::add_brief(&mut job, path)?;
    if !is_for_teacher && is_teachers_copy(&job.files) {
        job = handout::for_students(&job)?;
        eprintln!("This is the link for students. `link --teacher` gives your copy, with nothing hidden.");
    }
    let fragment = link::encode(&job).map_err(|error| Report::unreadable(&name, &error.to_string()))?;
    if site.len() + fragment.len() > MAX_URL_BYTES {
        let cause = format!("This case is too large: a browser opens a link of at most {} MiB.", MAX_URL_BYTES >> 20);
        return Err(Report::unreadable(&name, &cause).into());
    }
    Ok(format!("{site}{fragment}"))
}
