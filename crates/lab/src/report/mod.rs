//! `smallscope report`: results files become runs, runs become tables and charts, and those become a document.

mod charts;
mod documents;
mod runs;
mod tables;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use smallscope_jobs::Status;
use smallscope_native::save;
use smallscope_native::terminal::text::one_line;
use smallscope_native::terminal::{Console, Output};

use self::runs::Runs;
use super::cannot;

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Terminal,
    /// One page with all tables and plots, which needs no other file
    Html,
    /// One row per job, with the columns of each run
    Csv,
    /// A document with the summary tables and the plots
    Latex,
}

#[derive(Args)]
pub struct Arguments {
    /// Results files, one per run. Each of the others is compared with the first
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Also write the report to this .html, .csv or .tex file; may be repeated
    #[arg(long, short, value_name = "FILE", value_parser = parse_destination)]
    out: Vec<(PathBuf, Format)>,

    /// Let --out replace files that exist
    #[arg(long, requires = "out")]
    force: bool,

    /// How to print the report
    #[arg(long, value_enum, default_value = "terminal")]
    format: Format,

    /// In HTML, link each job to its case in the playground at this address
    #[arg(long, value_name = "URL", value_parser = parse_address)]
    playground: Option<String>,
}

fn parse_destination(text: &str) -> Result<(PathBuf, Format), &'static str> {
    let ending = Path::new(text).extension().unwrap_or_default().to_ascii_lowercase();
    let known = [("html", Format::Html), ("csv", Format::Csv), ("tex", Format::Latex)];
    let format =
        known.into_iter().find(|(name, _)| ending == *name).ok_or("the name must end in .html, .csv or .tex")?;
    Ok((text.into(), format.1))
}

fn parse_address(text: &str) -> Result<String, &'static str> {
    let is_web = text.starts_with("https://") || text.starts_with("http://");
    is_web
        .then(|| text.split('#').next().unwrap_or(text).to_owned())
        .ok_or("expected an address that starts with https:// or http://")
}

impl Arguments {
    pub fn run(&self, console: &Console) -> Result<(), String> {
        self.out.iter().filter(|_| !self.force).try_for_each(|(path, _)| save::refuse_existing(path))?;
        let runs = Runs::read(&self.files, self.playground.as_deref(), console)?;
        let render = |format| match format {
            Format::Terminal => documents::terminal(&runs),
            Format::Html => documents::html(&runs),
            Format::Csv => documents::csv(&runs),
            Format::Latex => documents::latex(&runs),
        };
        let mut messages = String::new();
        for (path, format) in &self.out {
            save::write_beside(path, &render(*format), &self.files).map_err(cannot("write", path))?;
            messages += &format!("Wrote {}\n", one_line(&path.to_string_lossy()));
        }
        let agree = runs.others().all(|other| runs.pairs(other).all(|(_, first, second)| !first.contradicts(second)));
        let mut output = Output { messages, ..Output::new(if agree { Status::Success } else { Status::Finding }) };
        *if matches!(self.format, Format::Terminal) { &mut output.results } else { &mut output.verbatim } =
            render(self.format);
        console.print(0, output);
        Ok(())
    }
}
