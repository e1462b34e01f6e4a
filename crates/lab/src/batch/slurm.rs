//! Writes a batch as a Slurm job array. The user's text is only ever a quoted word, never a comment or an `#SBATCH` line.

use std::path::Path;

use smallscope_jobs::Status;
use smallscope_native::input::is_standard_stream;
use smallscope_native::terminal::text::counted;
use smallscope_native::terminal::{Console, Output};

use super::case::Planner;
use super::supervisor::SPARE_MB;
use super::{Arguments, listing};
use crate::remark;

/// Slurm's default `MaxArraySize` allows no greater index.
const MOST_TASKS: u32 = 1000;

pub fn print(arguments: &Arguments, shards: u32, planner: &mut Planner, console: &Console) -> Result<(), String> {
    if arguments.manifest.as_deref().is_some_and(is_standard_stream) {
        return Err("each shard reads the manifest, so it cannot be standard input".to_owned());
    }
    // Mistakes are better found now than in the queue.
    let mut jobs = 0;
    let mut memory_mb = 0;
    listing::for_each_case(arguments, planner, console, &mut |case| {
        jobs += 1;
        memory_mb = case.order.limits.memory_mb.max(memory_mb);
        Ok(())
    })?;
    let stem = quoted(&format!("{}.shard-", text_of(&arguments.out.with_extension(""))?))?;
    let [folder, program] = [std::env::current_dir(), std::env::current_exe()]
        .map(|path| quoted(text_of(&path.map_err(|error| error.to_string())?)?));
    let folder = folder?;
    let program = program?;
    let words = words(arguments)?.join(" ");
    let cores = arguments.jobs.unwrap_or(1);
    let memory_mb = u64::from(memory_mb) + 2 * u64::from(SPARE_MB);
    let tasks = shards.min(MOST_TASKS);
    let batch = |shard: &str| {
        format!(
            r#"{program} batch --jobs="${{SLURM_CPUS_PER_TASK:-{cores}}}" \
  --shard="{shard}/{shards}" --out={stem}"{shard}.jsonl" \
  {words}"#
        )
    };
    let work = if tasks == shards {
        format!("exec {}", batch("$SLURM_ARRAY_TASK_ID"))
    } else {
        format!("for shard in $(seq \"$SLURM_ARRAY_TASK_ID\" {tasks} {shards}); do\n{} || exit\ndone", batch("$shard"))
    };
    let script = format!(
        r#"#!/bin/sh
#SBATCH --job-name=smallscope
#SBATCH --array=1-{tasks}
#SBATCH --cpus-per-task={cores}
#SBATCH --mem-per-cpu={memory_mb}M
#SBATCH --requeue
# Each task carries on from the results that its shard has, so this can be submitted again.
cd {folder} || exit
{work}
"#
    );
    console.print(0, Output { verbatim: script, ..Output::new(Status::Success) });
    let jobs = counted(jobs as f64, "job");
    let shards = counted(f64::from(shards), "shard");
    let advice = format!("smallscope merge {stem}*.jsonl --out={}", quoted(text_of(&arguments.out)?)?);
    remark(
        console,
        Status::Success,
        &format!("The script runs {jobs} in {shards}. Submit it with sbatch, and then: {advice}"),
    );
    Ok(())
}

/// The arguments that are the same for every shard.
fn words(arguments: &Arguments) -> Result<Vec<String>, String> {
    let mut words = vec![format!("--memory={}", arguments.memory)];
    words.extend(arguments.timeout.map(|seconds| format!("--timeout={seconds}")));
    words.extend(arguments.parts.map(|parts| format!("--parts={parts}")));
    words.extend(arguments.no_links.then(|| "--no-links".to_owned()));
    if let Some(manifest) = &arguments.manifest {
        words.push(format!("--manifest={}", quoted(text_of(manifest)?)?));
        return Ok(words);
    }
    for word in
        arguments.files.iter().map(String::as_str).chain(["--"]).chain(arguments.command.iter().map(String::as_str))
    {
        words.push(quoted(word)?);
    }
    Ok(words)
}

fn text_of(path: &Path) -> Result<&str, String> {
    path.to_str().ok_or_else(|| format!("{} cannot be named in a script, since it is not UTF-8", path.display()))
}

fn quoted(word: &str) -> Result<String, String> {
    shlex::try_quote(word).map(String::from).map_err(|error| error.to_string())
}
