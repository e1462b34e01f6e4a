//! `smallscope batch` and `smallscope merge`.

use serde_json::Value;

use crate::input::{latin1, utf16};
use crate::{Outcome, Scratch, assert_contains};

pub const FROZEN_V1: &str = include_str!("fixtures/results-v1.jsonl");
const NUMBERS: &str = "nat : type. z : nat. s : nat -> nat. pred even(nat). even(z). even(s(s(N))) :- even(N).\n";
/// Ends only at a limit, and needs little memory.
const ENDLESS: &str =
    "t : type. l : t. n : (t,t) -> t. pred p(t). p(l). p(n(A,B)) :- p(A), p(B).\n#check \"c\" 999 : p(T) => p(T).";

/// `in/0.apl` and so on, whose query holds if the number is even.
pub fn with_queries(count: usize) -> Scratch {
    let scratch = Scratch::with(&[]);
    for number in 0..count {
        let term = format!("{}z{}", "s(".repeat(number), ")".repeat(number));
        scratch.write(&format!("in/{number}.apl"), format!("{NUMBERS}? even({term})."));
    }
    scratch
}

fn records(scratch: &Scratch, file: &str) -> Vec<Value> {
    scratch.read(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// `NAME VERDICT` for each line, in order of name.
fn verdicts(scratch: &Scratch, file: &str) -> Vec<String> {
    let line = |record: &Value| ["name", "verdict"].map(|field| record[field].as_str().unwrap()).join(" ");
    let mut lines: Vec<String> = records(scratch, file).iter().map(line).collect();
    lines.sort();
    lines
}

fn expected(count: usize) -> Vec<String> {
    let mut lines: Vec<String> =
        (0..count).map(|number| format!("in/{number}.apl {}", ["yes", "no"][number % 2])).collect();
    lines.sort();
    lines
}

#[test]
fn a_batch_of_nothing_but_errors_fails_each_time_and_a_path_keeps_its_backslash() {
    let scratch = Scratch::with(&[("jobs.txt", "alloy run m\\m1.als\nalloy run 'n\\n1.als'\nalloy run a\\ b.als\n")]);
    for _ in 0..2 {
        assert_eq!(scratch.run("batch --manifest jobs.txt --out r.jsonl").code, 2);
    }
    assert_eq!(verdicts(&scratch, "r.jsonl"), ["a b.als error", "m\\m1.als error", "n\\n1.als error"]);
}

#[test]
fn a_job_of_several_multi_traces_is_named_for_their_folder() {
    let scratch = Scratch::with(&[
        ("s.hsf", "@message{m} @lifeline{a;b}"),
        ("m.hif", "a -- m -> b"),
        ("runs/good.htf", "{[a] a!m; [b] b?m}"),
        ("runs/wrong.htf", "{[a] a?m; [b] b?m}"),
        ("jobs.txt", "traces analyze s.hsf m.hif runs"),
    ]);
    scratch.run("batch --manifest jobs.txt --out r.jsonl");
    assert_eq!(verdicts(&scratch, "r.jsonl"), [format!("runs{} Fail", std::path::MAIN_SEPARATOR)]);
}

#[test]
fn a_manifest_runs_every_engine_and_each_record_repeats_its_job() {
    let scratch = Scratch::with(&[
        ("my model.als", "open lib\nrun { some A }\ncheck { no A and some A implies no A }"),
        ("lib.als", "module lib\nsig A {}"),
        ("s.hsf", "@message{m} @lifeline{a;b}"),
        ("m.hif", "a -- m -> b"),
        ("t.htf", "{[a] a!m; [b] b?m}"),
        (
            "c.c",
            "int x; void a_thread() { x = 1; } void b_thread() { assert(x == 0); } void main() { a_thread(); b_thread(); }",
        ),
        ("g.go", "package main\nfunc main() { <-make(chan int) }\n"),
        ("n.apl", &format!("{NUMBERS}#check \"c\" 3 : even(N).")),
    ]);
    let manifest = "\u{feff}# All engines\r\nalloy run 'my model.als'\r\n\r\nsmallscope traces analyze s.hsf m.hif t.htf\r\n\
                    threads\tverify c.c # racy\r\ngo check g.go\r\nalpha check n.apl --bound 1\r\nalloy run gone.als";
    scratch.write("jobs.txt", manifest);
    let outcome = scratch.run("batch --manifest jobs.txt --out r.jsonl --timeout 60 --json");
    assert_eq!((outcome.code, outcome.json().len()), (0, 6), "{}", outcome.stderr);
    let all = ["c.c assertion", "g.go bug", "gone.als error", "my model.als sat", "n.apl none", "t.htf Pass"];
    assert_eq!(verdicts(&scratch, "r.jsonl"), all);

    let records = records(&scratch, "r.jsonl");
    let model = records.iter().find(|record| record["name"] == "my model.als").unwrap();
    assert_eq!(model["command"], "alloy run 'my model.als' --timeout 60");
    assert_eq!(model["smallscope"], env!("CARGO_PKG_VERSION"));
    assert!(model["inputs"].as_array().unwrap().iter().any(|input| input["name"] == "lib.als" && input["bytes"] == 19));
    for record in records.iter().filter(|record| record["verdict"] != "error") {
        let again = Scratch::with(&[]).run(&format!("run {} --json", record["link"].as_str().unwrap()));
        let reports = record["reports"].as_array().unwrap();
        assert_eq!(again.column("verdict"), reports.iter().map(|report| report["verdict"].clone()).collect::<Vec<_>>());
    }
}

#[test]
fn a_malformed_line_is_named_and_the_rest_run() {
    let scratch = with_queries(2);
    let faults = [
        ("alpha run 'in/0.apl", "a quote is not closed"),
        ("alpha run in/0.apl --anwsers 2", "--anwsers"),
        ("alloy repair m.als --write", "cannot take --write"),
        ("alloy run a.als b.als", "this is 2 jobs"),
        ("alpha repl in/0.apl", "a batch runs only these"),
        ("# two lines\ralpha run in/0.apl", "CR alone"),
        ("alpha run -", "standard input"),
        ("alloy run --help", "expected an engine, a verb and a file"),
    ];
    let lines: String = faults.iter().map(|(line, _)| format!("{line}\n")).collect();
    scratch.write(
        "jobs.txt",
        [b"alpha run in/0.apl\n", lines.as_bytes(), b"\xff\nalpha run in/1.apl\nalpha run in/0.apl"].concat(),
    );
    let outcome = scratch.run("batch -m jobs.txt -o r.jsonl");
    let errors: Vec<&str> = outcome.stderr.split("error: ").skip(1).collect();
    assert_eq!((outcome.code, errors.len()), (2, faults.len() + 1), "{}", outcome.stderr);
    for ((line, error), message) in (2..).zip(errors).zip(faults.iter().map(|fault| fault.1).chain(["subcommand"])) {
        assert_contains(error, message);
        assert_contains(error, &format!("jobs.txt:{line}:1"));
    }
    assert_contains(&outcome.stderr, "not UTF-8");
    assert_eq!(verdicts(&scratch, "r.jsonl"), expected(2));
}

#[test]
fn files_in_other_encodings_are_run_once() {
    let scratch = Scratch::with(&[]);
    scratch.write("jobs.txt", utf16("alpha run é.apl\r\nalpha run latin.apl\r\n", u16::to_le_bytes));
    scratch.write("é.apl", utf16("? true.", u16::to_le_bytes));
    scratch.write("latin.apl", latin1("? true. % é"));
    let run = "batch -m jobs.txt -o r.jsonl --jobs 1";
    assert_contains(&scratch.run(run).stderr, "Ran 2 jobs: 2 yes.");
    assert_eq!(records(&scratch, "r.jsonl")[1]["reports"][0]["warnings"][0]["kind"], "replaced-bytes");
    assert_contains(&scratch.run(run).stderr, "Ran 0 jobs.");
}

#[test]
fn a_second_run_does_only_what_is_missing_torn_or_changed() {
    let scratch = with_queries(4);
    let run = "batch in/*.apl --out r.jsonl --jobs 1 -- alpha run";
    assert_contains(&scratch.run(run).stderr, "Ran 4 jobs: 2 no, 2 yes.");
    let whole = scratch.read("r.jsonl");
    scratch.write("r.jsonl", whole.trim_end());
    assert_contains(&scratch.run(run).stderr, "Ran 0 jobs.");
    assert_eq!(scratch.read("r.jsonl"), whole);

    let last_line = whole.trim_end().rfind('\n').unwrap() + 1;
    for length in [3, last_line + 1, whole.len() - 2] {
        scratch.write("r.jsonl", &whole[..length]);
        assert_contains(&scratch.run(run).stderr, "the last line is cut short");
        assert_eq!(verdicts(&scratch, "r.jsonl"), expected(4));
    }
    scratch.write("in/1.apl", format!("{NUMBERS}? even(z)."));
    assert_contains(&scratch.run(run).stderr, "Ran 1 job: 1 yes.");
    assert_contains(&scratch.run("report r.jsonl --format csv").stdout, "in/1.apl,alpha run,yes");
    assert_contains(&scratch.run(&format!("{run} --answers 2")).stderr, "Ran 4 jobs");
}

#[test]
fn nothing_but_results_of_this_version_is_added_to() {
    let scratch = with_queries(1);
    let newer = FROZEN_V1.replace(r#"{"version":1,"#, r#"{"version":2,"#);
    let older = FROZEN_V1.replace(r#""smallscope":"0.1.0""#, r#""smallscope":"0.0.1""#);
    let others =
        [NUMBERS.trim_end(), r#"{"lifeline":"a"}"#, r#"{"version":1}"#].map(|text| (text, "not a results file"));
    for (text, message) in others.into_iter().chain([(&newer[..], "newer version"), (&older, "from smallscope 0.0.1")])
    {
        scratch.write("r.jsonl", text);
        let outcome = scratch.run("batch in/0.apl --out r.jsonl -- alpha run");
        assert_contains(&outcome.stderr, message);
        assert_eq!((outcome.code, scratch.read("r.jsonl").as_str()), (2, text));
    }
}

#[test]
fn the_time_limit_is_for_all_results_of_a_job_together() {
    let scratch = Scratch::with(&[("slow.apl", &format!("{ENDLESS}\n#check \"d\" 999 : p(T) => p(T)."))]);
    assert_eq!(scratch.run("batch slow.apl -o r.jsonl --timeout 0.2 --no-links -- alpha check").code, 0);
    let record = &records(&scratch, "r.jsonl")[0];
    assert_eq!((&record["verdict"], &record["link"]), (&"timeout".into(), &Value::Null));
    assert!(record["reports"].as_array().unwrap().iter().all(|report| report["verdict"] == "timeout"));
}

#[test]
fn shards_divide_the_jobs_and_merge_says_what_is_amiss() {
    let scratch = with_queries(20);
    let shard =
        |shard: &str, out: &str| scratch.run(&format!("batch in/*.apl --shard {shard} -o {out} -- alpha run")).code;
    assert_eq!([shard("1/3", "p1"), shard("2/3", "p2"), shard("3/3", "p3"), shard("1/1", "whole")], [0; 4]);
    assert_eq!([shard("0/3", "p0"), shard("4/3", "p4")], [2; 2]);
    let merge = |arguments: &str, code: i32, message: &str| {
        let Outcome { code: got, stderr, .. } = scratch.run(&format!("merge {arguments}"));
        assert_eq!(got, code, "{stderr}");
        assert_contains(&stderr, message);
    };
    merge("p1 p3 -o all", 3, "nothing from shard 2/3");
    merge("p1 p2 p3 all -o all", 0, "the results of 20 jobs");
    assert_eq!(verdicts(&scratch, "all"), expected(20));

    merge("p1 whole -o other", 2, "the files overlap in");
    scratch.write("old", scratch.read("p2").replace(concat!("\"", env!("CARGO_PKG_VERSION"), "\""), "\"0.0.1\""));
    merge("p1 old -o other", 2, "different versions of smallscope: 0.0.1 in old");
    assert!(!scratch.path("other").exists());
    merge("p1 whole -o other --force", 0, "the files overlap in");
    assert_eq!(verdicts(&scratch, "other"), expected(20));
    merge("p1 -o in/0.apl", 2, "not a results file");
}

#[cfg(target_os = "linux")]
mod processes {
    use std::fs;
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use super::*;

    fn succeeds(command: &mut Command) {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    /// Returns once the first job is recorded. The second waits for ever, on a pipe that nobody writes to.
    fn stuck_batch(scratch: &Scratch, options: &str) -> Child {
        succeeds(Command::new("mkfifo").arg(scratch.path("pipe")));
        let mut process =
            scratch.process(&format!("batch in/0.apl pipe in/1.apl -o r.jsonl -j 1 --json {options} -- alpha run"));
        let mut child = process.stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        child
    }

    fn signal(name: &str, target: &str) {
        succeeds(Command::new("sh").args(["-c", &format!("kill -s {name} -- {target}")]));
    }

    fn worker_of(batch: &Child) -> String {
        let is_child =
            |stat: &String| stat.rsplit(')').next().unwrap().split(' ').nth(2) == Some(&batch.id().to_string());
        let mut stats =
            fs::read_dir("/proc").unwrap().filter_map(|entry| fs::read_to_string(entry.ok()?.path().join("stat")).ok());
        stats.find(is_child).unwrap().split(' ').next().unwrap().to_owned()
    }

    #[test]
    fn a_crash_costs_one_job() {
        let scratch = with_queries(2);
        let batch = stuck_batch(&scratch, "");
        assert_contains(&scratch.run("batch in/0.apl -o r.jsonl -- alpha run").stderr, "another smallscope is writing");
        signal("KILL", &worker_of(&batch));
        assert_contains(&String::from_utf8(batch.wait_with_output().unwrap().stderr).unwrap(), "pipe: The job crashed");
        assert_eq!(verdicts(&scratch, "r.jsonl"), ["in/0.apl yes", "in/1.apl no", "pipe crash"]);
    }

    #[test]
    fn a_job_that_ignores_its_limits_is_ended() {
        let scratch = with_queries(2);
        assert!(stuck_batch(&scratch, "--timeout 2").wait_with_output().unwrap().status.success());
        assert_eq!(verdicts(&scratch, "r.jsonl"), ["in/0.apl yes", "in/1.apl no", "pipe timeout"]);

        // A log is read whole, before any search can count its memory.
        fs::File::create(scratch.path("huge.hsf")).unwrap().set_len(100 << 20).unwrap();
        scratch.run("batch huge.hsf -o m.jsonl --memory 1 -- traces analyze {file} m.hif t.htf");
        assert_contains(&scratch.read("m.jsonl"), "Outgrew the memory limit of 1 MiB");
    }

    #[test]
    fn an_interrupted_job_has_no_record_and_runs_next_time() {
        for (name, whole_group, code) in [("INT", true, Some(3)), ("TERM", false, Some(3)), ("KILL", false, None)] {
            let scratch = with_queries(2);
            let batch = stuck_batch(&scratch, "");
            signal(name, &format!("{}{}", if whole_group { "-" } else { "" }, batch.id()));
            assert_eq!(batch.wait_with_output().unwrap().status.code(), code);
            fs::remove_file(scratch.path("pipe")).unwrap();
            scratch.write("pipe", format!("{NUMBERS}? even(z)."));
            scratch.run("batch in/0.apl pipe in/1.apl -o r.jsonl -- alpha run");
            assert_eq!(verdicts(&scratch, "r.jsonl"), ["in/0.apl yes", "in/1.apl no", "pipe yes"], "{name}");
        }
    }

    #[test]
    fn under_nohup_a_hangup_changes_nothing() {
        let scratch = with_queries(2);
        succeeds(Command::new("mkfifo").arg(scratch.path("pipe")));
        // Opening the pipe waits until the job reads it.
        let script = "trap '' HUP; \"$0\" batch pipe in/1.apl -o r.jsonl -j 1 -- alpha run & \
                      (kill -s HUP $!; sleep 0.2; echo '? true.') > pipe; wait $!";
        succeeds(Command::new("sh").args(["-c", script, crate::BINARY]).current_dir(scratch.path("")));
        assert_eq!(verdicts(&scratch, "r.jsonl"), ["in/1.apl no", "pipe yes"]);
    }

    #[test]
    fn a_slurm_task_runs_several_shards_if_an_array_cannot_hold_them() {
        let scratch = with_queries(1);
        let script = scratch.run("batch --slurm 2001 in/0.apl -o r.jsonl -- alpha run").stdout;
        assert_contains(&script, "#SBATCH --array=1-1000\n");
        scratch.write("job.sh", script);
        succeeds(Command::new("sh").arg(scratch.path("job.sh")).env("SLURM_ARRAY_TASK_ID", "1"));
        let is_made = [1, 2, 1001, 2001].map(|shard| scratch.path(&format!("r.shard-{shard}.jsonl")).exists());
        assert_eq!(is_made, [true, false, true, true]);
    }

    #[test]
    fn names_stay_text_in_a_slurm_script() {
        let names = ["a b.apl", "it's \"so\".apl", "$(touch made) `touch made` $HOME.apl", "x\n#SBATCH [1].apl"];
        let scratch = Scratch::with(&names.map(|name| (name, "? true.")));
        let out = "r $1 'x'";
        let script = Outcome::of(scratch.command("batch --slurm 2").args(names).args([
            "-o",
            &format!("{out}.jsonl"),
            "--",
            "alpha",
            "run",
        ]));
        assert_contains(&script.stdout, "#SBATCH --array=1-2\n");
        scratch.write("job.sh", script.stdout);
        let parts = ["1", "2"].map(|task| {
            succeeds(Command::new("sh").arg(scratch.path("job.sh")).env("SLURM_ARRAY_TASK_ID", task));
            format!("{out}.shard-{task}.jsonl")
        });
        assert_eq!(Outcome::of(scratch.command("merge -o all").args(parts)).code, 0);
        let mut all = names.map(|name| format!("{name} yes"));
        all.sort();
        assert_eq!(verdicts(&scratch, "all"), all);
        assert!(!scratch.path("made").exists());
    }
}
