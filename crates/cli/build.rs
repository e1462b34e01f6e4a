//! Most runs take a millisecond or two. Loading shared libraries takes as long, and so does relocating the program.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What Rust's standard library and CaDiCaL ask the linker for, and the archives that stand in for each.
const LIBRARIES: [(&str, &str); 8] = [
    ("c", "libc.a libgcc_eh.a libgcc.a"),
    ("gcc_s", "libgcc_eh.a"),
    ("m", "libm.a"),
    ("dl", "libc.a"),
    ("pthread", "libpthread.a"),
    ("rt", "librt.a"),
    ("stdc++", "libstdc++.a"),
    ("util", "libc.a"),
];

fn is_installed(archive: &str) -> bool {
    let found = Command::new("cc").arg(format!("-print-file-name={archive}")).output();
    found.is_ok_and(|found| Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_absolute())
}

/// `+crt-static` would do the same, but it cannot be set for one package, and procedural macros do not build with it.
fn link_statically() {
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    for (name, archives) in LIBRARIES {
        fs::write(folder.join(format!("lib{name}.so")), format!("GROUP({archives})")).expect("OUT_DIR is writable");
    }
    println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
    println!("cargo::rustc-link-arg-bins=-static");
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let Some(target) = env::var("TARGET").ok().filter(|target| target.ends_with("-linux-gnu")) else { return };
    println!("cargo::rustc-link-arg-bins=-no-pie");
    let is_native = env::var("HOST").is_ok_and(|host| host == target);
    if is_native && LIBRARIES.iter().flat_map(|library| library.1.split(' ')).all(is_installed) {
        link_statically();
    }
}
