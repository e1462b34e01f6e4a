//! `cargo xtask`: what takes more than one tool. Each task does its own set-up, given Rust and Node.

mod dist;
mod setup;
mod trial;
mod typescript;
mod vscode;
mod wasm;

use std::path::Path;

use anyhow::Result;
use clap::{Parser, Subcommand};
use xshell::{Shell, cmd};

use crate::wasm::Modules;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Builds, serves, tests and lints smallscope and its playground")]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    modules: Modules,
}

#[derive(Subcommand)]
enum Task {
    /// Build the playground, serve it on this machine and open it
    Serve {
        /// The port to try first
        #[arg(long, default_value_t = 4173)]
        port: u16,
        /// Only print the address
        #[arg(long)]
        no_open: bool,
    },
    /// Build the playground as a static site in dist/
    Build,
    /// Build only the wasm modules and TypeScript types, in web/generated/
    Wasm,
    /// Run the Rust tests, then the playground's tests in Chromium and Firefox
    Test {
        /// Skip the Rust tests
        #[arg(long)]
        playground: bool,
        /// Passed on to Playwright, as in `-- story.spec`
        #[arg(last = true)]
        playwright: Vec<String>,
    },
    /// Check formatting, lints and types, in Rust and TypeScript
    Lint,
    /// Make the archives and packages of a release, in target/dist/
    Dist(dist::Dist),
}

fn main() -> Result<()> {
    let Arguments { task, modules } = Arguments::parse();
    let modules = &modules;
    let shell = &Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is in crates/"));
    match task {
        Task::Serve { port, no_open } => {
            build_site(shell, modules)?;
            let port = port.to_string();
            let open = (!no_open).then_some("--open");
            Ok(cmd!(shell, "node {VITE} preview --host 127.0.0.1 --port {port} {open...}").run()?)
        }
        Task::Build => build_site(shell, modules),
        Task::Wasm => generate(shell, modules),
        Task::Test { playground, playwright } => {
            if !playground {
                cmd!(shell, "cargo test --workspace --exclude smallscope-xtask").run()?;
                // Without this, the tests that compare the page with the command line build it for themselves.
                shell.set_var("SMALLSCOPE", wasm::target_directory(shell)?.join("debug/smallscope"));
            }
            test_playground(shell, modules, &playwright)
        }
        Task::Dist(dist) => dist.run(shell, modules),
        Task::Lint => lint(shell, modules),
    }
}

const GENERATED: &str = "web/generated";

// Run through `node`, because the launchers that npm writes differ between platforms.
const BIOME: &str = "node_modules/@biomejs/biome/bin/biome";
const PLAYWRIGHT: &str = "node_modules/@playwright/test/cli.js";
const TSC: &str = "node_modules/typescript/bin/tsc";
const VITE: &str = "node_modules/vite/bin/vite.js";

fn generate(shell: &Shell, modules: &Modules) -> Result<()> {
    typescript::generate(shell, Path::new(GENERATED))?;
    modules.build(shell, &shell.current_dir().join(GENERATED))
}

fn build_site(shell: &Shell, modules: &Modules) -> Result<()> {
    setup::node_packages(shell)?;
    generate(shell, modules)?;
    Ok(cmd!(shell, "node {VITE} build").run()?)
}

fn test_playground(shell: &Shell, modules: &Modules, arguments: &[String]) -> Result<()> {
    build_site(shell, modules)?;
    let chromium = setup::chromium(shell)?.map(|path| ("CHROMIUM", path));
    let firefox = setup::firefox(shell)?.map(|path| ("FIREFOX", path));
    Ok(cmd!(shell, "node {PLAYWRIGHT} test --config tests/playground {arguments...}")
        .envs(chromium)
        .envs(firefox)
        .run()?)
}

fn lint(shell: &Shell, modules: &Modules) -> Result<()> {
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "cargo clippy --workspace --all-targets -- --deny warnings").run()?;
    setup::node_packages(shell)?;
    cmd!(shell, "node {BIOME} ci --error-on-warnings").run()?;
    typescript::generate(shell, Path::new(GENERATED))?;
    modules.declare(shell, &shell.current_dir().join(GENERATED))?;
    Ok(cmd!(shell, "node {TSC}").run()?)
}
