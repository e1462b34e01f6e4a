//! Installs each part of a release in a temporary folder, as a user would, and runs it there.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, TempDir, cmd};

use crate::dist::{VERSION, copy};
use crate::wasm::target_directory;
use crate::{PLAYWRIGHT, TSC, setup};

/// For each engine: its arguments, a text for standard input that needs the engine's built-in library, and the verdict.
const RUNS: [(&str, &str, &str); 5] = [
    ("alloy run -", "open util/ordering[A] sig A {} check { first = last }", "sat"),
    ("traces explore model.hsf model.hif", "", "generated"),
    ("threads verify -", "int x; void main() { assert(x == 1); }", "assertion"),
    ("go check -", "package main; import \"sync\"; func main() { var m sync.Mutex; m.Lock(); m.Lock() }", "bug"),
    ("alpha query - --goal List.mem(1,[2,1])", "#use \"list.apl\".", "yes"),
];
const MODEL: [(&str, &str); 2] = [("model.hsf", "@message{m} @lifeline{a;b}"), ("model.hif", "a -- m -> b")];

/// A shell in an empty folder, where nothing of the checkout can be found by accident.
fn elsewhere(shell: &Shell) -> Result<(Shell, TempDir)> {
    let other = Shell::new()?;
    let folder = shell.create_temp_dir()?;
    other.change_dir(folder.path());
    Ok((other, folder))
}

fn unpack(shell: &Shell, archive: &Path) -> Result<()> {
    Ok(cmd!(shell, "tar -xzf {archive} --strip-components 1").quiet().run()?)
}

/// Of the binary in `bin/`.
fn run_every_engine(shell: &Shell) -> Result<()> {
    let binary = shell.current_dir().join(format!("bin/smallscope{EXE_SUFFIX}"));
    MODEL.iter().try_for_each(|(name, text)| shell.write_file(name, text))?;
    for (arguments, input, verdict) in RUNS {
        let line = shell.cmd(&binary).args(arguments.split(' ')).arg("--json").stdin(input).ignore_status().read()?;
        let result: serde_json::Value = serde_json::from_str(&line).with_context(|| format!("{arguments}: {line}"))?;
        ensure!(result["verdict"] == verdict, "{arguments} should be {verdict}: {line}");
    }
    Ok(())
}

pub fn binary(shell: &Shell, archive: &Path) -> Result<()> {
    let (there, _folder) = elsewhere(shell)?;
    unpack(&there, archive)?;
    for path in ["share/man/man1/smallscope-go-check.1", "share/zsh/site-functions/_smallscope"] {
        ensure!(there.read_file(path)?.contains("entry"), "{path} lacks an option");
    }
    run_every_engine(&there)
}

pub fn site(shell: &Shell, archive: &Path) -> Result<()> {
    let (there, folder) = elsewhere(shell)?;
    unpack(&there, archive)?;
    let chromium = setup::chromium(shell)?.map(|path| ("CHROMIUM", path));
    let test = cmd!(shell, "node {PLAYWRIGHT} test --config tests/playground classroom.spec");
    Ok(test.env("SITE", folder.path()).envs(chromium).run()?)
}

pub fn npm(shell: &Shell, package: &Path) -> Result<()> {
    let (there, folder) = elsewhere(shell)?;
    copy(shell, Path::new("tests/npm"), folder.path())?;
    let npm = which::which("npm")?;
    let tsc = shell.current_dir().join(TSC);
    cmd!(there, "{npm} install --offline --no-audit --no-fund --silent {package}").run()?;
    cmd!(there, "node {tsc} --typeRoots").arg(shell.current_dir().join("node_modules/@types")).run()?;
    Ok(cmd!(there, "node --test engines.test.js").run()?)
}

pub fn git(shell: &Shell, checkout: &Path) -> Result<()> {
    let (there, _folder) = elsewhere(shell)?;
    let url = format!("file://{}", checkout.display());
    let commit = cmd!(shell, "git rev-parse HEAD").read()?;
    install(shell, &there, &["--locked", "--git", &url, "--rev", &commit, "smallscope"].map(str::to_owned))
}

/// The crates stand in for their namesakes in the registry.
pub fn crates(shell: &Shell, folder: &Path) -> Result<()> {
    let (there, _folder) = elsewhere(shell)?;
    let mut arguments = vec!["--path".to_owned(), format!("smallscope-{VERSION}")];
    for archive in shell.read_dir(folder)? {
        cmd!(there, "tar -xzf {archive}").quiet().run()?;
        let unpacked = archive.file_stem().unwrap_or_default().to_string_lossy();
        let name = unpacked.trim_end_matches(&format!("-{VERSION}"));
        if name != "smallscope" {
            let path: PathBuf = there.current_dir().join(&*unpacked);
            arguments.push(format!("--config=patch.crates-io.{name}.path='{}'", path.display()));
        }
    }
    install(shell, &there, &arguments)
}

/// Unoptimised, and with the dependencies kept for next time: what is tried is the packaging.
fn install(shell: &Shell, there: &Shell, source: &[String]) -> Result<()> {
    let target = target_directory(shell)?.join("install");
    cmd!(there, "cargo install --debug --quiet --root . --target-dir {target} {source...}")
        .envs([("CARGO_PROFILE_DEV_OPT_LEVEL", "0"), ("CARGO_PROFILE_DEV_DEBUG", "false"), ("CARGO_INCREMENTAL", "0")])
        .run()?;
    run_every_engine(there)
}
