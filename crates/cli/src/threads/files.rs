//! What `--out` puts in its folder, under ConRepair's names.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use smallscope_jobs::schedule::{Schedule, ScheduleStepKind};
use smallscope_jobs::threads::{ThreadsMode, ThreadsRepair, ThreadsSearch};
use smallscope_native::input::is_standard_stream;
use smallscope_native::save::{refuse_existing, refuse_existing_in};
use smallscope_native::terminal::text::one_line;

use super::statistics;

fn stem(input: &Path) -> String {
    let stem = input.file_stem().filter(|_| !is_standard_stream(input));
    stem.map_or_else(|| "stdin".to_owned(), |stem| stem.to_string_lossy().into_owned())
}

/// Refuses, before any search, a folder in which results would replace an input, each other or, without `force`,
/// any file.
pub fn validate(folder: &Path, inputs: &[PathBuf], force: bool) -> Result<(), String> {
    if folder.exists() && !folder.is_dir() {
        return Err(format!("--out needs a folder or a `.c` file, and {} is neither", folder.display()));
    }
    let real_inputs: BTreeSet<PathBuf> = inputs.iter().filter_map(|input| fs::canonicalize(input).ok()).collect();
    let mut stems = BTreeSet::new();
    for stem in inputs.iter().map(|input| stem(input)) {
        let corrected = folder.join(format!("{stem}.corrected.c"));
        if fs::canonicalize(&corrected).is_ok_and(|real| real_inputs.contains(&real)) {
            return Err(format!("--out would replace the input {}; choose another folder", corrected.display()));
        }
        if !force {
            refuse_existing(&corrected)?;
            refuse_existing(&folder.join(format!("{stem}.statistic.txt")))?;
            for mode in ThreadsMode::ALL {
                refuse_existing_in(&folder.join(format!("{stem}.{}", mode.name())), |name| name.ends_with(".dot"))?;
            }
        }
        if !stems.insert(stem) {
            return Err(format!("--out would write {} for two of the inputs", corrected.display()));
        }
    }
    Ok(())
}

pub fn of_repair(folder: &Path, input: &Path, repair: &ThreadsRepair, source: Option<&str>) -> Vec<(PathBuf, String)> {
    let stem = stem(input);
    let statistics = format!("File: {}\n{}\n", input.display(), statistics::table(&repair.searches).join("\n"));
    let mut files = Vec::from_iter(source.map(|source| (format!("{stem}.corrected.c"), source.to_owned())));
    files.push((format!("{stem}.statistic.txt"), statistics));
    for search in &repair.searches {
        let graphs = format!("{stem}.{}", search.mode.name());
        files.extend((search.passing_runs > 0).then(|| (format!("{graphs}/orders.dot"), orders_graph(search))));
        for round in &search.rounds {
            let name = format!("{graphs}/round-{}.dot", round.number);
            files.extend(round.schedule.as_ref().map(|schedule| (name, trace_graph(schedule, &round.outcome))));
        }
    }
    files.into_iter().map(|(name, text)| (folder.join(name), text)).collect()
}

fn quoted(text: &str) -> String {
    smallscope_svg::dot_string(&one_line(text))
}

fn graph(title: &str, body: &[String]) -> String {
    let body: String = body.iter().map(|line| format!("  {line}\n")).collect();
    format!(
        "digraph {{\n  label={}; labelloc=t; newrank=true;\n  node [shape=box, fontname=monospace];\n{body}}}\n",
        quoted(title)
    )
}

fn orders_graph(search: &ThreadsSearch) -> String {
    let node = |line: u32, text: &str| quoted(&format!("{line}: {text}"));
    let edges = search.orders.iter().map(|order| {
        format!("{} -> {};", node(order.early_line, &order.early_text), node(order.late_line, &order.late_text))
    });
    graph("Orders that passing runs rely on", &edges.collect::<Vec<_>>())
}

/// One column per thread. Red edges are context switches.
fn trace_graph(schedule: &Schedule, title: &str) -> String {
    let mut body = Vec::new();
    for (thread, name) in (0..).zip(&schedule.threads) {
        body.push(format!("subgraph cluster_{thread} {{ label={};", quoted(name)));
        for (index, step) in schedule.steps.iter().enumerate().filter(|(_, step)| step.thread == thread) {
            let is_flaw =
                matches!(step.kind, ScheduleStepKind::Fails | ScheduleStepKind::Waits | ScheduleStepKind::Races);
            let label = quoted(&format!("{}: {}", step.line, step.text));
            body.push(format!("  s{index} [label={label}{}];", if is_flaw { ", color=red, penwidth=2" } else { "" }));
        }
        body.push("}".to_owned());
    }
    for (index, pair) in schedule.steps.windows(2).enumerate() {
        body.push(format!(
            "s{index} -> s{}{};",
            index + 1,
            if pair[0].thread == pair[1].thread { "" } else { " [color=red]" }
        ));
    }
    graph(title, &body)
}
