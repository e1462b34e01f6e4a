//! `smallscope batch`: lists the jobs, runs those without a result in worker processes, and records each as it ends.
//!
//! Of a job that is not running, only its id is in memory: the list waits in a temporary file.

mod case;
mod listing;
mod slurm;
mod supervisor;
mod worker;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use clap::{ArgGroup, Args, value_parser};
use serde_json::Value;
use signal_hook::consts::TERM_SIGNALS;
use smallscope_jobs::{Limits, Status};
use smallscope_verb::Portion;

use self::case::{Case, Planner};
use self::supervisor::{Ending, Supervisor};
pub use self::worker::serve;
use super::ledger::{Ledger, hash_of};
use super::record::{CRASH, Input, JobId, RELEASE, Record, Standing, is_in_shard, without_limits};
use super::{cannot, complain, parts, remark, with_console};
use crate::journal::{Entry, Journal};
use smallscope_native::args::{MAX_JOBS, all_cores, parse_seconds};
use smallscope_native::signals::cancel_on_signals;
use smallscope_native::terminal::json_line;
use smallscope_native::terminal::text::counted;
use smallscope_native::terminal::{Activity, Console, Output};
use smallscope_native::workers::run_lanes;

#[derive(Args)]
#[command(group(ArgGroup::new("list").required(true).args(["files", "manifest"])))]
#[command(
    override_usage = "smallscope batch <FILE|GLOB>... --out <FILE> [OPTIONS] -- <ENGINE> <VERB> [ARGUMENT]...\n       \
                            smallscope batch --manifest <FILE> --out <FILE> [OPTIONS]"
)]
pub struct Arguments {
    /// One job for each of these files; `**` in a glob stands for any folders
    #[arg(value_name = "FILE|GLOB", requires = "command")]
    files: Vec<String>,

    /// What to run on each file, which goes in the place of {file} or else at the end
    #[arg(last = true, value_name = "COMMAND", conflicts_with = "manifest")]
    command: Vec<String>,

    /// One job for each line of this file, written as in a shell: alloy repair 'my model.als' --depth 2
    #[arg(long, short, value_name = "FILE")]
    manifest: Option<PathBuf>,

    /// The results file to make, or to carry on with
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,

    /// Give up on a job after this long; fractions are allowed
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, allow_negative_numbers = true)]
    timeout: Option<f64>,

    /// Give up on a job that needs more memory than this
    #[arg(long, value_name = "MB", default_value_t = Limits::default().memory_mb, value_parser = value_parser!(u32).range(1..))]
    memory: u32,

    /// Jobs to run side by side, each on one thread [default: all cores, or 1 with --slurm]
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_JOBS))]
    jobs: Option<u16>,

    /// Run only part I of N
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Portion,

    /// Cut each `alloy run` into this many jobs, whose results `merge` makes one verdict of
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..=4096))]
    parts: Option<u32>,

    /// Run nothing, and print a Slurm script that runs this many shards as an array
    #[arg(long, value_name = "SHARDS", value_parser = value_parser!(u32).range(1..), conflicts_with_all = ["shard", "json"])]
    slurm: Option<u32>,

    /// Leave the inputs' text out of the results; the playground then cannot open their cases
    #[arg(long)]
    no_links: bool,

    /// Also print each line that is added to the results file
    #[arg(long)]
    json: bool,
}

/// The jobs that need not run again, each with its [`Standing::repeat`], and whether its input was in error.
type Done = HashMap<(JobId, u32), bool>;

const ERROR: &str = "error";

/// The jobs that are left to run.
struct Queue {
    cases: Mutex<io::Lines<BufReader<std::fs::File>>>,
    counts: Counts,
}

#[derive(Default)]
struct Counts {
    /// In all shards.
    total: u64,
    done_before: u64,
    errors_before: u64,
    waiting: u64,
}

struct Run<'a> {
    arguments: &'a Arguments,
    queue: Queue,
    journal: Journal,
    verdicts: Mutex<BTreeMap<String, u64>>,
    console: &'a Console,
}

impl Arguments {
    pub fn run(self, command_line: crate::CommandLine) -> Result<Status, String> {
        let mut planner = Planner::new(command_line, self.timeout, self.memory, self.parts);
        if self.manifest.is_none() {
            planner.validate(&self.command)?;
        }
        Ok(match self.slurm {
            Some(shards) => with_console(|console| slurm::print(&self, shards, &mut planner, console)),
            None => with_console(|console| self.run_all(&mut planner, console)),
        })
    }

    fn run_all(&self, planner: &mut Planner, console: &Console) -> Result<(), String> {
        if self.manifest.as_ref().is_some_and(|manifest| smallscope_native::save::is_same_file(manifest, &self.out)) {
            return Err("--out names the manifest".to_owned());
        }
        let (journal, done) = self.open_results(console).map_err(cannot("keep the results in", &self.out))?;
        let queue = self.queue(planner, done, console)?;
        // Not before now, so that Ctrl-C still ends a wait for the manifest. Catching a hangup would undo `nohup`.
        cancel_on_signals(TERM_SIGNALS.iter().copied(), &console.cancel_flag());
        let run = Run { arguments: self, queue, journal, verdicts: Mutex::default(), console };
        let failure = Mutex::new(None);
        run_lanes(run.queue.counts.waiting as usize, self.jobs.map_or_else(all_cores, usize::from), |_| {
            if let Err(message) = run.lane() {
                failure.lock().unwrap().get_or_insert(message);
                console.cancel_flag().store(true, Ordering::Relaxed);
            }
        });
        run.summarise();
        failure.into_inner().unwrap().map_or(Ok(()), Err)?;
        run.journal.close().map_err(cannot("keep the results in", &self.out))?;
        if self.parts.is_some() && self.shard.count == 1 {
            parts::print_verdicts(&self.out, console).map_err(cannot("read", &self.out))?;
        }
        Ok(())
    }

    /// Also gives the jobs whose record still counts, and is for their files as they are now.
    fn open_results(&self, console: &Console) -> io::Result<(Journal, Done)> {
        if smallscope_native::input::is_standard_stream(&self.out) {
            return Err(io::Error::other("it must be a file; --json prints the results too"));
        }
        let mut ledger = Ledger::default();
        let mut unchanged = Vec::new();
        self.out.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let (journal, damage) = Journal::open(&self.out, |record: Record, _| {
            if record.smallscope != RELEASE {
                let cause =
                    format!("it is from smallscope {}, and this is {RELEASE}; name another file", record.smallscope);
                return Err(io::Error::other(cause));
            }
            ledger.add(0, &record);
            let is_unchanged = record.inputs.iter().all(|input| *input == Input::read(&input.name));
            unchanged.push(is_unchanged.then_some(((record.id, record.repeat()), record.outcome.verdict == ERROR)));
            Ok(())
        })?;
        damage.remarks(&self.out).for_each(|text| remark(console, Status::Success, &text));
        Ok((journal, ledger.current_in(0).into_iter().filter_map(|number| unchanged[number]).collect()))
    }

    fn queue(&self, planner: &mut Planner, done: Done, console: &Console) -> Result<Queue, String> {
        let folder = std::env::temp_dir();
        let failure = cannot("keep the list of jobs in", &folder);
        let mut spool = BufWriter::new(tempfile::tempfile().map_err(&failure)?);
        let mut counts = Counts::default();
        let mut repeats = HashMap::new();
        listing::for_each_case(self, planner, console, &mut |case| {
            counts.total += 1;
            let repeat = *repeats.entry(hash_of(without_limits(&case.command))).and_modify(|n| *n += 1).or_insert(0);
            if !is_in_shard(self.shard, &case.command) {
                return Ok(());
            }
            if let Some(&is_error) = done.get(&(case.id, repeat)) {
                counts.done_before += 1;
                counts.errors_before += u64::from(is_error);
                return Ok(());
            }
            counts.waiting += 1;
            serde_json::to_writer(&mut spool, &(case, repeat))
                .map_err(io::Error::from)
                .and_then(|()| writeln!(spool))
                .map_err(&failure)
        })?;
        let mut spool = spool.into_inner().map_err(|error| failure(error.into_error()))?;
        spool.rewind().map_err(&failure)?;
        Ok(Queue { cases: Mutex::new(BufReader::new(spool).lines()), counts })
    }
}

impl Queue {
    fn next(&self) -> io::Result<Option<(Case, u32)>> {
        let line = self.cases.lock().unwrap().next().transpose()?;
        Ok(line.map(|line| serde_json::from_str(&line)).transpose()?)
    }
}

impl Run<'_> {
    fn lane(&self) -> Result<(), String> {
        let cancel = self.console.cancel_flag();
        let mut supervisor = Supervisor::new(!self.arguments.no_links, &cancel);
        while !cancel.load(Ordering::Relaxed)
            && let Some((case, repeat)) =
                self.queue.next().map_err(|error| format!("cannot read the list of jobs: {error}"))?
        {
            let ending = supervisor.run(&case, &|| self.show_progress(&case.name));
            if let Some(ending) = ending.map_err(|error| format!("cannot start a worker process: {error}"))? {
                self.record(case, repeat, ending).map_err(cannot("keep the results in", &self.arguments.out))?;
            }
        }
        Ok(())
    }

    fn record(&self, case: Case, repeat: u32, Ending { outcome, inputs, reports, link }: Ending) -> io::Result<()> {
        // Held until the line is written, so that the last line has the greatest count.
        let mut verdicts = self.verdicts.lock().unwrap();
        let done = self.queue.counts.done_before + verdicts.values().sum::<u64>() + 1;
        let settings = JobId::of(&(&self.arguments.command, self.arguments.timeout, self.arguments.memory));
        let settings = self.arguments.parts.map_or(settings, |parts| JobId::of(&(settings, parts)));
        let record: Record<Value> = Record {
            version: <Record>::VERSION,
            smallscope: RELEASE.to_owned(),
            id: case.id,
            name: case.name,
            outcome,
            command: case.command,
            task: serde_json::to_value(case.order.task)?,
            limits: case.order.limits,
            job_timeout: case.order.timeout,
            inputs,
            shard: self.arguments.shard,
            total: self.queue.counts.total,
            batch: Some(Standing { settings, repeat, done }),
            reports,
            link,
        };
        self.journal.add(&record)?;
        *verdicts.entry(record.outcome.verdict.clone()).or_default() += 1;
        // Showing progress takes the console's lock and then this one.
        drop(verdicts);
        if self.arguments.json {
            self.console.print(0, Output { verbatim: json_line(&record), ..Output::new(Status::Success) });
        }
        if record.outcome.verdict == CRASH {
            remark(self.console, Status::Success, &format!("{}: {}", record.name, record.outcome.message));
        }
        Ok(())
    }

    fn show_progress(&self, name: &str) {
        let Counts { done_before, waiting, .. } = self.queue.counts;
        self.console.show_progress(0, || {
            let done = done_before + self.verdicts.lock().unwrap().values().sum::<u64>();
            let all = done_before + waiting;
            Activity { text: format!("{done}/{all} jobs {name}"), fraction: Some(done as f64 / all as f64) }
        });
    }

    fn summarise(&self) {
        let Counts { total, done_before, errors_before, waiting } = &self.queue.counts;
        let verdicts = self.verdicts.lock().unwrap();
        let ran = verdicts.values().sum::<u64>();
        let jobs = |count: u64| counted(count as f64, "job");
        let tally: Vec<String> = verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
        let mut text = format!("Ran {}{}{}.", jobs(ran), if ran > 0 { ": " } else { "" }, tally.join(", "));
        if *done_before > 0 {
            text += &format!(" {} had the results of {} already.", self.arguments.out.display(), jobs(*done_before));
        }
        remark(self.console, Status::Success, &text);
        if errors_before + verdicts.get(ERROR).unwrap_or(&0) == *total {
            complain(self.console, "every job ended in an error; the results file has the messages");
        }
        if ran < *waiting {
            let text = format!("Interrupted, with {} left; the same command carries on.", jobs(waiting - ran));
            remark(self.console, Status::Undecided, &text);
        }
    }
}
