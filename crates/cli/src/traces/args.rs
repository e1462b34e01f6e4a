//! The arguments of `traces`' verbs: which file plays which part, and where what is made goes.

use std::path::PathBuf;

use clap::Args;
use smallscope_jobs::traces::{AnalyzeVerb, DrawVerb, ExperimentVerb, ExploreVerb, InferVerb, MutateVerb, SliceVerb};
use smallscope_native::args::Common;

use crate::flags::Flags;

#[derive(Args)]
pub struct ModelFiles {
    /// A PlantUML or Mermaid diagram, a document with some, or a signature (.hsf)
    #[arg(value_name = "MODEL")]
    pub signature: PathBuf,

    /// The interaction (.hif), unless the signature's file has it
    #[arg(value_name = "INTERACTION")]
    pub model: Option<PathBuf>,
}

#[derive(Args)]
pub struct TraceFiles {
    /// A PlantUML or Mermaid diagram, a document with some, or a signature (.hsf)
    #[arg(value_name = "MODEL")]
    pub signature: PathBuf,

    /// Multi-traces (.htf, or `-`), folders of them, or the logs of one run (.csv, .jsonl, .log)
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Making {
    /// Write the results into this folder
    #[arg(long, short, value_name = "FOLDER")]
    pub out: Option<PathBuf>,

    /// Replace files that are in the folder already
    #[arg(long, requires = "out")]
    pub force: bool,
}

#[derive(Args)]
#[command(override_usage = "smallscope traces analyze [OPTIONS] <MODEL> [INTERACTION] <FILE>...")]
#[command(mut_arg("files", |files| files.help(
    "After a signature, the interaction (.hif) unless its file has that. Then logs or exports of spans, with their \
     mapping (.toml) if they need one; multi-traces (.htf, or `-`); or folders of them"
)))]
pub struct Analyze {
    #[command(flatten)]
    pub inputs: TraceFiles,

    #[command(flatten)]
    pub flags: Flags<AnalyzeVerb>,

    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Explore {
    #[command(flatten)]
    pub inputs: ModelFiles,

    #[command(flatten)]
    pub flags: Flags<ExploreVerb>,

    #[command(flatten)]
    pub making: Making,

    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Slice {
    #[command(flatten)]
    pub inputs: TraceFiles,

    #[command(flatten)]
    pub flags: Flags<SliceVerb>,

    #[command(flatten)]
    pub making: Making,

    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Mutate {
    #[command(flatten)]
    pub inputs: TraceFiles,

    #[command(flatten)]
    pub flags: Flags<MutateVerb>,

    #[command(flatten)]
    pub making: Making,

    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Drawing {
    /// Write the diagram to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    pub out: Option<PathBuf>,

    /// Let --out replace a file that exists
    #[arg(long, requires = "out")]
    pub force: bool,
}

#[derive(Args)]
pub struct Infer {
    /// Logs or exports of spans, with their mapping (.toml) if they need one
    #[arg(required = true, value_name = "LOG")]
    pub files: Vec<PathBuf>,

    #[command(flatten)]
    pub flags: Flags<InferVerb>,

    #[command(flatten)]
    pub drawing: Drawing,

    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Draw {
    #[command(flatten)]
    pub inputs: ModelFiles,

    #[command(flatten)]
    pub flags: Flags<DrawVerb>,

    #[command(flatten)]
    pub drawing: Drawing,

    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Experiment {
    #[command(flatten)]
    pub inputs: ModelFiles,

    #[command(flatten)]
    pub flags: Flags<ExperimentVerb>,

    #[command(flatten)]
    pub making: Making,

    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Plot {
    /// The `;`-separated tables that experiments write
    #[arg(required = true, value_name = "TABLE")]
    pub tables: Vec<PathBuf>,

    /// Write the plot to this SVG file; without it, only the statistics are printed
    #[arg(long, short, value_name = "FILE")]
    pub out: Option<PathBuf>,

    /// Let --out replace a file that exists
    #[arg(long, requires = "out")]
    pub force: bool,

    #[command(flatten)]
    pub common: Common,
}
