//! Makes what a release consists of, in `target/dist/`.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::wasm::{CLASS, Modules, target_directory};
use crate::{GENERATED, TSC, build_site, trial, vscode};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each shell's script, and where it looks for it under a prefix such as `/usr/local`.
const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "share/bash-completion/completions/smallscope"),
    ("zsh", "share/zsh/site-functions/_smallscope"),
    ("fish", "share/fish/vendor_completions.d/smallscope.fish"),
    ("powershell", "share/smallscope/smallscope.ps1"),
];

/// Installs and runs what was made at a path.
type Trial<'a> = &'a dyn Fn(&Shell, &Path) -> Result<()>;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    /// An archive of the binary, with completions, man pages, the manual and the examples
    Binary,
    /// An archive of the playground, to serve without internet
    Site,
    /// The engines as an npm package
    Npm,
    /// The extension for VS Code
    Vscode,
    /// Every crate, as a registry would hold it
    Crates,
    /// Nothing is made: with --try, installs from the last commit of this repository
    Git,
}

#[derive(clap::Args)]
pub struct Dist {
    #[arg(value_enum, default_values = ["binary", "site", "npm", "vscode", "crates", "git"])]
    parts: Vec<Part>,
    /// Then install each part outside the checkout, and run every engine from there
    #[arg(long = "try")]
    tries: bool,
    /// Take the binary and the playground as they were last built
    #[arg(long)]
    no_build: bool,
    /// The Cargo profile of the binary
    #[arg(long, default_value = "release")]
    profile: String,
}

impl Dist {
    pub fn run(&self, shell: &Shell, modules: &Modules) -> Result<()> {
        let target = target_directory(shell)?;
        let out = shell.create_dir(target.join("dist"))?;
        if !self.no_build && self.parts.iter().any(|part| matches!(part, Part::Site | Part::Npm)) {
            build_site(shell, modules)?;
        }
        for part in &self.parts {
            let (made, try_out): (_, Trial<'_>) = match part {
                Part::Binary => (binary_archive(shell, &self.binary(shell, &target)?, &out)?, &trial::binary),
                Part::Site => (site_archive(shell, &out)?, &trial::site),
                Part::Npm => (npm_package(shell, &out)?, &trial::npm),
                Part::Vscode => (vscode::package(shell, &out)?, &|shell, made| {
                    vscode::try_out(shell, made, &self.binary(shell, &target)?)
                }),
                Part::Crates => (crates(shell, &target, &out)?, &trial::crates),
                Part::Git => (shell.current_dir(), &trial::git),
            };
            if self.tries {
                try_out(shell, &made)?;
            }
            println!("{}{}", made.display(), if self.tries { ": works" } else { "" });
        }
        Ok(())
    }

    fn binary(&self, shell: &Shell, target: &Path) -> Result<PathBuf> {
        let profile = &self.profile;
        if !self.no_build {
            cmd!(shell, "cargo build --locked --package smallscope --profile {profile}").run()?;
        }
        Ok(target.join(if profile == "dev" { "debug" } else { profile }).join(format!("smallscope{EXE_SUFFIX}")))
    }
}

/// Laid out as a prefix, so that unpacking it into one installs it.
fn binary_archive(shell: &Shell, binary: &Path, out: &Path) -> Result<PathBuf> {
    archive(shell, out, &format!("smallscope-{VERSION}-{ARCH}-{OS}"), |root| {
        shell.copy_file(binary, shell.create_dir(root.join("bin"))?)?;
        for (name, path) in COMPLETIONS {
            shell.write_file(root.join(path), cmd!(shell, "{binary} completions {name}").output()?.stdout)?;
        }
        cmd!(shell, "{binary} man").arg(root.join("share/man/man1")).quiet().run()?;
        let tracked =
            cmd!(shell, "git ls-files -z README.md CHANGELOG.md LICENSE docs examples benchmarks/*.md").read()?;
        tracked
            .split_terminator('\0')
            .try_for_each(|path| copy(shell, Path::new(path), &root.join("share/doc/smallscope").join(path)))
    })
}

fn site_archive(shell: &Shell, out: &Path) -> Result<PathBuf> {
    archive(shell, out, &format!("smallscope-playground-{VERSION}"), |root| {
        copy(shell, Path::new("dist"), root)?;
        copy(shell, Path::new("LICENSE"), &root.join("LICENSE"))
    })
}

/// A `.tar.gz` of one folder, which `fill` is to fill.
fn archive(shell: &Shell, out: &Path, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let stage = shell.create_temp_dir()?;
    let path = out.join(format!("{name}.tar.gz"));
    fill(&shell.create_dir(stage.path().join(name))?)?;
    cmd!(shell, "tar -czf {path} -C").arg(stage.path()).arg(name).quiet().run()?;
    Ok(path)
}

fn npm_package(shell: &Shell, out: &Path) -> Result<PathBuf> {
    let stage = shell.create_temp_dir()?;
    let root = stage.path();
    cmd!(shell, "node {TSC} --project web/npm --outDir {root}").quiet().run()?;
    let is_wanted = |path: &&PathBuf| path.is_dir() && !path.ends_with(CLASS) || path.ends_with("module.d.ts");
    for path in shell.read_dir(GENERATED)?.iter().filter(is_wanted) {
        copy(shell, path, &root.join("generated").join(path.file_name().context("an entry has a name")?))?;
    }
    let mut manifest: serde_json::Value = serde_json::from_str(&shell.read_file("web/npm/manifest.json")?)?;
    manifest["version"] = VERSION.into();
    shell.write_file(root.join("package.json"), serde_json::to_string_pretty(&manifest)?)?;
    shell.copy_file("web/npm/README.md", root)?;
    shell.copy_file("LICENSE", root)?;
    let npm = which::which("npm")?;
    Ok(out.join(cmd!(shell, "{npm} pack {root} --silent --pack-destination {out}").read()?))
}

fn crates(shell: &Shell, target: &Path, out: &Path) -> Result<PathBuf> {
    cmd!(shell, "cargo package --workspace --exclude smallscope-wasm --exclude smallscope-xtask")
        .args(["--no-verify", "--allow-dirty", "--quiet"])
        .run()?;
    shell.remove_path(out.join("crates"))?;
    let folder = shell.create_dir(out.join("crates"))?;
    for path in shell.read_dir(target.join("package"))? {
        if path.to_string_lossy().ends_with(&format!("-{VERSION}.crate")) {
            shell.copy_file(path, &folder)?;
        }
    }
    Ok(folder)
}

/// A file, or a folder with all that is in it.
pub fn copy(shell: &Shell, from: &Path, to: &Path) -> Result<()> {
    if !shell.current_dir().join(from).is_dir() {
        return Ok(shell.write_file(to, shell.read_binary_file(from)?)?);
    }
    shell
        .read_dir(from)?
        .iter()
        .try_for_each(|entry| copy(shell, entry, &to.join(entry.file_name().unwrap_or_default())))
}
