//! What options mean, in the spellings of every version of HIBOU from 0.5 to 0.8.8.

use nom::Err;
use smallscope_core::{Diagnostic, FileId};

use super::options::{Setting, setting};
use super::tokens::{Fault, advised, invalid, parse_file, resolve, suggestion};
use crate::model::{
    ActionBound, Analysis, Exploration, Generation, Kind, Lifelines, LoopBound, Partition, Signature, Simulation,
};

type Read<'a, T> = Result<T, Err<Fault<'a>>>;

/// Keys of both sections.
const GENERAL: [&str; 6] = ["strategy", "filters", "priorities", "frontier_priorities", "memoize", "loggers"];

pub(super) fn analysis<'a>(settings: &[Setting<'a>]) -> Read<'a, Analysis> {
    let mut analysis = Analysis::default();
    for setting in settings {
        match setting.key.as_str() {
            "analysis_kind" | "ana_kind" => (analysis.kind, analysis.simulation) = kind(value(setting)?)?,
            "local_analysis" | "use_locfront" => {
                let value = value(setting)?;
                analysis.is_local_analysis_on = match value.key.to_lowercase().as_str() {
                    "none" => false,
                    "" | "front" | "onlyfront" | "only_front" => true,
                    _ => flag(setting)?,
                };
            }
            // These steer HIBOU's search.
            "goal" | "partial_order_reduction" | "por" | "POR" => {}
            key if GENERAL.contains(&key) => {}
            _ => {
                let own = ["analysis_kind", "local_analysis", "goal", "partial_order_reduction"];
                return Err(unknown(setting, "analysis option", &[&own[..], &GENERAL].concat()));
            }
        }
    }
    Ok(analysis)
}

fn kind<'a>(value: &Setting<'a>) -> Read<'a, (Kind, Simulation)> {
    let kind = match value.key.as_str() {
        "accept" => Kind::Accept,
        "prefix" => Kind::Prefix,
        "eliminate" | "hide" => Kind::Eliminate,
        "simulate" => return simulation(&value.items),
        _ => return Err(unknown(value, "kind of analysis", &["accept", "prefix", "eliminate", "simulate"])),
    };
    Ok((kind, Simulation::default()))
}

fn simulation<'a>(items: &[Setting<'a>]) -> Read<'a, (Kind, Simulation)> {
    let mut slices = false;
    let mut bounds = Simulation::default();
    for item in items {
        match item.key.to_lowercase().replace('_', "").as_str() {
            "slice" | "before" | "preamble" => slices = flag(item)?,
            "reset" | "reinitialize" => bounds.resets = flag(item)?,
            "multiply" | "resized" | "dependent" => bounds.multiplies = flag(item)?,
            older @ ("multi-prefix" | "multi-slice") => (slices, bounds.resets) = (older == "multi-slice", true),
            "loopmaxdepth" => bounds.loops = LoopBound::Nesting,
            "loopmaxnum" => bounds.loops = LoopBound::Count,
            "loopnum" => bounds.loops = LoopBound::Fixed(count(item)?),
            "loopnone" => bounds.loops = LoopBound::Unbounded,
            "actmaxnum" => bounds.actions = ActionBound::Count,
            "actnum" => bounds.actions = ActionBound::Fixed(count(item)?),
            "actnone" => bounds.actions = ActionBound::Unbounded,
            _ => {
                let known = ["slice", "reset", "multiply", "loop max depth", "loop max num", "loop num", "act num"];
                return Err(unknown(item, "simulation option", &known));
            }
        }
    }
    Ok((if slices { Kind::SimulateSlice } else { Kind::Simulate }, bounds))
}

pub(super) fn exploration<'a>(settings: &[Setting<'a>], signature: &Signature) -> Read<'a, Exploration> {
    let mut exploration = Exploration::default();
    for setting in settings {
        match setting.key.as_str() {
            "strategy" => exploration.is_breadth_first = is_breadth_first(value(setting)?)?,
            "filters" => filters(&value(setting)?.items, &mut exploration)?,
            "priorities" | "frontier_priorities" => {
                let value = value(setting)?;
                let randomize = value.items.iter().find(|item| item.key == "randomize");
                exploration.is_random = randomize.map_or(Ok(value.key.starts_with("rand")), flag)?;
            }
            "loggers" => {
                if let Some(logger) = value(setting)?.items.iter().find(|logger| logger.key == "tracegen") {
                    trace_logger(&logger.items, signature, &mut exploration)?;
                }
            }
            "memoize" => {}
            _ => return Err(unknown(setting, "exploration option", &GENERAL)),
        }
    }
    Ok(exploration)
}

fn is_breadth_first<'a>(strategy: &Setting<'a>) -> Read<'a, bool> {
    match strategy.key.as_str() {
        "BFS" | "BreadthFS" | "Breadth_First_Search" => Ok(true),
        "DFS" | "DepthFS" | "Depth_First_Search" | "GreedyBestFS" => Ok(false),
        "HCS" | "HighCoverageS" | "High_Coverage_Search" => Ok(false),
        _ => Err(unknown(strategy, "strategy", &["DFS", "BFS", "HCS"])),
    }
}

fn filters<'a>(items: &[Setting<'a>], exploration: &mut Exploration) -> Read<'a, ()> {
    for filter in items {
        let bound = match filter.key.as_str() {
            "max_depth" => &mut exploration.max_depth,
            "max_loop_depth" => &mut exploration.max_loops,
            "max_node_number" => &mut exploration.max_nodes,
            _ => return Err(unknown(filter, "filter", &["max_depth", "max_loop_depth", "max_node_number"])),
        };
        *bound = Some(count(filter)?);
    }
    Ok(())
}

fn trace_logger<'a>(items: &[Setting<'a>], signature: &Signature, exploration: &mut Exploration) -> Read<'a, ()> {
    exploration.partition = Partition::trivial(signature);
    for item in items {
        match item.key.as_str() {
            "generation" => exploration.generation = generation(value(item)?)?,
            "terminal" | "exact" | "prefix" if item.value.is_none() => exploration.generation = generation(item)?,
            "partition" => exploration.partition = partition(value(item)?, signature)?,
            // Files are named on the command line, and never repeat.
            "parent" | "parent_folder" | "folder" | "name_prefix" | "trace_prefix" | "prefix" => {}
            "avoid_duplicates" | "prevent_duplicates" | "no_duplicates" => {}
            _ => return Err(unknown(item, "`tracegen` option", &["generation", "partition", "folder", "prefix"])),
        }
    }
    Ok(())
}

fn generation<'a>(value: &Setting<'a>) -> Read<'a, Generation> {
    let depth = |prefix| value.key.strip_prefix(prefix).and_then(|digits: &str| digits.parse::<u32>().ok());
    match (value.key.as_str(), depth("exact_depth_"), depth("modulo_depth_")) {
        ("accepted" | "exact", ..) => Ok(Generation::Accepted),
        ("terminal", ..) => Ok(Generation::Terminal),
        ("prefix", ..) => Ok(Generation::Prefixes),
        (_, Some(depth), _) => Ok(Generation::AtDepth(depth)),
        (.., Some(depth @ 1..)) => Ok(Generation::EveryDepth(depth)),
        _ => Err(unknown(value, "generation", &["accepted", "terminal", "prefix", "exact depth N", "modulo depth N"])),
    }
}

/// Reads `discrete`, `trivial` or `{(a,b),(c)}`. The error is a message.
pub fn read_partition(text: &str, signature: &Signature) -> Result<Partition, String> {
    let parsed = parse_file(FileId::from_index(0), text, |input| {
        let (rest, value) = setting(input, 0)?;
        Ok((rest, partition(&value, signature)?))
    });
    parsed.map_err(|Diagnostic { message, help, .. }| help.map_or(message.clone(), |help| format!("{message}; {help}")))
}

fn partition<'a>(value: &Setting<'a>, signature: &Signature) -> Read<'a, Partition> {
    match value.key.as_str() {
        "discrete" => return Ok(Partition::default()),
        "trivial" => return Ok(Partition::trivial(signature)),
        _ if value.groups.is_empty() => {
            return Err(unknown(value, "partition", &["discrete", "trivial", "{(a,b),(c)}"]));
        }
        _ => {}
    }
    let mut components = Vec::new();
    let mut used = Lifelines::NONE;
    for group in &value.groups {
        let before = used;
        for &name in group {
            let lifeline = resolve("lifeline", name, &signature.lifelines)?;
            if before.contains(lifeline) {
                return Err(invalid(name, format!("the lifeline `{name}` is in two components")));
            }
            used |= Lifelines::only(lifeline);
        }
        components.push(used - before);
    }
    Ok(Partition(components))
}

fn value<'s, 'a>(setting: &'s Setting<'a>) -> Read<'a, &'s Setting<'a>> {
    setting.value.as_deref().ok_or_else(|| invalid(setting.text, format!("`{}` needs `=` and a value", setting.text)))
}

fn flag<'a>(setting: &Setting<'a>) -> Read<'a, bool> {
    let value = value(setting)?;
    match value.key.to_lowercase().as_str() {
        "true" | "⊤" => Ok(true),
        "false" | "⊥" => Ok(false),
        _ => Err(invalid(value.text, format!("`{}` is `true` or `false`", setting.text))),
    }
}

fn count<'a>(setting: &Setting<'a>) -> Read<'a, u32> {
    let value = value(setting)?;
    let fault = |_| invalid(value.text, format!("`{}` is a whole number from 0 to {}", setting.text, u32::MAX));
    value.key.parse().map_err(fault)
}

fn unknown<'a>(setting: &Setting<'a>, sort: &str, known: &[&str]) -> Err<Fault<'a>> {
    let help = suggestion(setting.text, known.iter().copied()).unwrap_or_else(|| format!("use {}", known.join(", ")));
    advised(setting.text, format!("there is no {sort} `{}`", setting.text), Some(help))
}
