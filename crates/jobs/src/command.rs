//! The command line that runs a job on files of the same names.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::traces::Inputs;
use crate::{Job, Limits, Task};

/// The options that each verb has a flag for. A flag is named after its option, unless it follows an `=`.
/// With nothing after the `=`, the command line makes its own choice.
const FLAGS: [(&str, &str); 13] = [
    ("alloy run", "command instances count symmetry no_overflow unrolls solver dimacs certify format explain="),
    ("alloy repair", "strategy depth oracle pruning no_overflow solver"),
    ("alloy locate", "oracle no_overflow"),
    ("alloy mutants", "oracle no_overflow"),
    ("traces analyze", "inputs.columns config exact explain=brief steps"),
    ("traces explore", "runs.config runs.loops runs.depth runs.random runs.generation runs.partition seed limit"),
    (
        "traces experiment",
        "runs.config runs.loops runs.depth runs.random runs.generation runs.partition cuts.random=slices cuts.wide \
         mutants seed methods=method tries case",
    ),
    ("threads verify", "fine stuck property"),
    ("threads repair", "fine stuck mode eager_atomic"),
    ("go check", "entry shared_loop_variables max_args max_states seed property"),
    ("alpha run", "query answers bound"),
    ("alpha query", "goal answers bound"),
    ("alpha check", "check mode bound counterexamples shrink random seed"),
];

/// Options that the operands give, or that only make up for a browser's coarse clock.
const WITHOUT_FLAG: [&str; 4] = ["inputs.model", "inputs.traces", "program.before", "least_try_ms"];

/// The line for a POSIX shell, or `None` if the job has a verb or an option that only a link can give.
pub fn line(job: &Job) -> Option<String> {
    let task: Value = converted(&job.task)?;
    let (engine, verb) = (task["engine"].as_str()?, task["verb"].as_str()?);
    let mut words = ["smallscope", engine, verb].map(str::to_owned).to_vec();
    let as_path = |name: &str| if name.starts_with('-') { format!("./{name}") } else { name.to_owned() };
    words.extend(operands(job, &task["options"])?.iter().map(|name| as_path(name)));

    let flags = FLAGS.iter().find(|entry| entry.0 == format!("{engine} {verb}"))?.1;
    let plain: Task = converted(&json!({ "engine": engine, "verb": verb, "options": {} }))?;
    let mut defaults = leaves("", &converted::<Value>(&plain)?["options"]);
    if engine == "alloy" {
        defaults.insert("no_overflow".to_owned(), (task["options"]["strategy"] == "beafix").into());
    }
    for (path, value) in leaves("", &task["options"]) {
        if defaults.get(&path) != Some(&value) && !WITHOUT_FLAG.contains(&path.as_str()) {
            let entry = flags.split(' ').find(|entry| entry.split('=').next() == Some(&path))?;
            words.extend(option(entry, &value));
        }
    }
    words.extend(job.limits.timeout.into_iter().flat_map(|seconds| option("timeout", &seconds.into())));
    if job.limits.memory_mb != Limits::default().memory_mb {
        words.extend(option("memory", &job.limits.memory_mb.into()));
    }
    Some(words.iter().map(|word| quoted(word)).collect::<Option<Vec<_>>>()?.join(" "))
}

/// Goes through text, as links do, so that the wasm holds one reader and one writer for each type of options.
fn converted<T: DeserializeOwned>(value: &impl Serialize) -> Option<T> {
    serde_json::from_slice(&serde_json::to_vec(value).ok()?).ok()
}

fn operands(job: &Job, options: &Value) -> Option<Vec<String>> {
    let names = job.files.iter().map(|file| file.name.clone());
    match &job.task {
        Task::Go(_) => Some(names.collect()),
        Task::Traces(_) => {
            let inputs = converted(options.get("inputs")?)?;
            traces_operands(&names.collect::<Vec<_>>(), inputs, options.get("runs").is_none())
        }
        _ => {
            let before = options["program"]["before"].as_array().into_iter().flatten();
            Some(before.filter_map(|name| name.as_str().map(str::to_owned)).chain(names.take(1)).collect())
        }
    }
}

fn traces_operands(names: &[String], inputs: Inputs, reads_traces: bool) -> Option<Vec<String>> {
    let ending = |ends: &'static [&str]| {
        names.iter().filter(move |name| ends.iter().any(|end| name.to_lowercase().ends_with(end))).cloned()
    };
    let mut operands = vec![ending(&[".hsf"]).next().or_else(|| names.first().cloned())?];
    operands.extend(inputs.model.or_else(|| ending(&[".hif"]).next()));
    if reads_traces && inputs.traces.is_empty() {
        operands.extend(ending(&[".htf"]).chain(ending(&[".csv", ".jsonl"])));
    }
    // All logs on one command line are one multi-trace.
    if inputs.traces.iter().filter(|source| !source.logs.is_empty()).count() > 1 {
        return None;
    }
    for source in inputs.traces {
        operands.extend(if source.logs.is_empty() { vec![source.name] } else { source.logs });
    }
    Some(operands)
}

/// All that is not an object, by paths such as `runs.loops`.
fn leaves(path: &str, value: &Value) -> BTreeMap<String, Value> {
    match value.as_object() {
        Some(fields) => fields.iter().flat_map(|(name, field)| leaves(&format!("{path}{name}."), field)).collect(),
        None => BTreeMap::from([(path.trim_end_matches('.').to_owned(), value.clone())]),
    }
}

fn option(entry: &str, value: &Value) -> Vec<String> {
    let name = entry.rsplit(['=', '.']).next().unwrap_or(entry).replace('_', "-");
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let with = |text: String| match text.starts_with('-') {
        true => vec![format!("--{name}={text}")],
        false => vec![format!("--{name}"), text],
    };
    match value {
        _ if name.is_empty() => Vec::new(),
        Value::Bool(false) if name == "no-overflow" => vec!["--allow-overflow".to_owned()],
        Value::Bool(false) if !entry.contains('=') => vec![format!("--no-{name}")],
        Value::Bool(_) => vec![format!("--{name}")],
        Value::Array(items) if name == "method" => items.iter().map(text).flat_map(with).collect(),
        Value::Array(items) => with(items.iter().map(text).collect::<Vec<_>>().join(",")),
        _ => with(text(value)),
    }
}

/// A control character could act on the terminal that the line is pasted into, so a word with one has no quoted form.
fn quoted(word: &str) -> Option<String> {
    if !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./,".contains(letter)) {
        return Some(word.to_owned());
    }
    (!word.contains(char::is_control)).then(|| format!("'{}'", word.replace('\'', r"'\''")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line_for(name: &str, verb: &str, options: Value) -> Option<String> {
        let files = [json!({ "name": name, "text": "" })];
        let job = json!({ "engine": "alloy", "verb": verb, "options": options, "files": files });
        line(&serde_json::from_value(job).unwrap())
    }

    #[test]
    fn only_what_differs_from_the_defaults_is_spelt_out() {
        assert_eq!(line_for("m.als", "run", json!({ "symmetry": 20 })).unwrap(), "smallscope alloy run m.als");
        let options = json!({ "depth": 2, "oracle": ["a", "b"], "pruning": false });
        let expected = "smallscope alloy repair m.als --depth 2 --oracle a,b --no-pruning";
        assert_eq!(line_for("m.als", "repair", options).unwrap(), expected);
    }

    #[test]
    fn a_line_treats_overflow_as_its_job_does() {
        for (verb, options, flags) in [
            ("repair", json!({}), ""),
            ("repair", json!({ "no_overflow": true }), " --no-overflow"),
            ("repair", json!({ "strategy": "beafix" }), " --strategy beafix"),
            ("repair", json!({ "strategy": "beafix", "no_overflow": false }), " --allow-overflow --strategy beafix"),
            ("locate", json!({ "no_overflow": true }), " --no-overflow"),
            ("mutants", json!({ "no_overflow": false }), ""),
            ("mutants", json!({ "depth": 2, "limit": 1, "oracle": [], "sources": false }), " --no-overflow"),
        ] {
            assert_eq!(line_for("m.als", verb, options).unwrap(), format!("smallscope alloy {verb} m.als{flags}"));
        }
    }

    #[test]
    fn names_stay_text() {
        let expected = r"smallscope alloy run './-it'\''s $(x).als' '--command=-a;b'";
        assert_eq!(line_for("-it's $(x).als", "run", json!({ "command": "-a;b" })).unwrap(), expected);
        assert_eq!(line_for("a\nb.als", "run", json!({})), None);
    }

    #[test]
    fn what_has_no_flag_has_no_line() {
        assert_eq!(line_for("m.als", "tests", json!({})), None);
        assert_eq!(line_for("m.als", "repair", json!({ "hold_out_perfect_oracle": true })), None);
    }
}
