//! The command line that runs a job on files of the same names.

use serde_json::Value;
use smallscope_verb::Origin;

use crate::{Job, Limits};

/// The line for a POSIX shell, or `None` if the job has a verb or an option that only a link can give.
pub fn line(job: &Job) -> Option<String> {
    let listing = job.task.listing().filter(|listing| listing.is_offered())?;
    let mut words = vec!["smallscope".to_owned(), listing.engine.to_owned(), listing.verb()];
    let as_path = |name: String| if name.starts_with('-') { format!("./{name}") } else { name };
    words.extend(job.task.operands(&job.files)?.into_iter().map(as_path));

    // Through text, as links go, so that the wasm holds one reader and one writer for each type of options.
    let task: Value = serde_json::from_slice(&serde_json::to_vec(&job.task).ok()?).ok()?;
    let mut flags = listing.description.flags();
    smallscope_core::order_by(&mut flags, |flag| flag.pointer.clone());
    for flag in flags {
        let value = task["options"].pointer(&flag.pointer)?;
        match flag.origin {
            Origin::Flag if *value != flag.default || flag.field.is_required => words.extend(flag.words(value)),
            Origin::LinkOnly if *value != flag.default => return None,
            _ => {}
        }
    }
    if let Some(seconds) = job.limits.timeout {
        words.extend(["--timeout".to_owned(), Value::from(seconds).to_string()]);
    }
    if job.limits.memory_mb != Limits::default().memory_mb {
        words.extend(["--memory".to_owned(), job.limits.memory_mb.to_string()]);
    }
    Some(words.iter().map(|word| quoted(word)).collect::<Option<Vec<_>>>()?.join(" "))
}

/// A control character could act on the terminal that the line is pasted into, so a word with one has no quoted form.
pub fn quoted(word: &str) -> Option<String> {
    if !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./,".contains(letter)) {
        return Some(word.to_owned());
    }
    (!word.contains(char::is_control)).then(|| format!("'{}'", word.replace('\'', r"'\''")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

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
