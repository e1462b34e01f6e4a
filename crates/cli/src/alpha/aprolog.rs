//! Accepts αProlog's command lines, whose long flags have one dash and which name no verb.

use std::ffi::OsString;

const VERBS: [&str; 11] =
    ["run", "query", "repl", "check", "repair", "mutants", "rules", "graph", "help", "--help", "-h"];
const MODES: [&str; 5] = ["nf", "ne", "ne-minus", "ne-simpl", "ne-simpl-minus"];
/// They turn on what is always on here, or only make αProlog say more.
const NEEDLESS: [&str; 8] = ["-l", "-s", "-wq", "-hh", "-v", "-log", "-d", "-a"];

/// Rewrites the arguments of `smallscope alpha` with our own flags. Without a verb, they are those of `repl`.
pub fn respell(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments: Vec<OsString> = arguments.collect();
    if arguments.len() < 3 || arguments[1] != "alpha" {
        return arguments;
    }
    let mut given = arguments.split_off(2).into_iter().peekable();
    let verb = given.next_if(|first| VERBS.iter().any(|verb| first == verb)).unwrap_or("repl".into());
    let is_repl = verb == "repl";
    arguments.push(verb);
    let mut mode = None;
    let mut is_custom = false;
    let mut respelt: Vec<OsString> = Vec::new();
    while let Some(argument) = given.next() {
        match argument.to_str().unwrap_or_default() {
            "--" => respelt.extend([argument].into_iter().chain(&mut given)),
            "--goal" | "-g" | "--term" => respelt.extend([argument].into_iter().chain(given.next())),
            "-to" => respelt.push("--types-only".into()),
            "-nd" => respelt.push("--listing".into()),
            "-cc" => is_custom = true,
            "-q" if !is_repl => {}
            flag if NEEDLESS.contains(&flag) => {}
            flag => match MODES.iter().find(|mode| flag.strip_prefix("-check-") == Some(mode)) {
                Some(named) => mode = Some(*named),
                None => respelt.push(argument),
            },
        }
    }
    let mode = if is_custom { Some("as-written") } else { mode };
    arguments.extend(mode.map(|mode| format!("--mode={mode}").into()));
    arguments.extend(respelt);
    arguments
}
