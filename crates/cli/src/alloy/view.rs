use std::path::{Path, PathBuf};

use smallscope_jobs::alloy::CommandKind;
use smallscope_jobs::{Details, Progress, Report, Verdict};
use smallscope_native::terminal::Activity;
use smallscope_native::terminal::text::counted;
use smallscope_native::work::Work;

use super::asking::Pending;
use super::details;
use super::files::Files;
use super::modules::Modules;
use crate::present::{Program, View};

pub enum AlloyView {
    Plain,
    Writing(Files),
    /// Repairs, with `--out` or `--write`.
    Saving(Modules),
    /// Repairs whose question is about to be asked.
    Asking(&'static Pending),
}

impl AlloyView {
    pub const PLAIN: &'static Self = &Self::Plain;

    /// A process has one view, which lives as long as it does.
    pub fn writing(files: Files) -> &'static Self {
        Box::leak(Box::new(Self::Writing(files)))
    }

    pub fn saving(is_in_place: bool) -> &'static Self {
        Box::leak(Box::new(Self::Saving(Modules::new(is_in_place))))
    }

    /// Has `work` end by saving the modules that it repaired, if this view does so.
    pub fn completing(&'static self, mut work: Work) -> Work {
        let Self::Saving(modules) = self else { return work };
        Work::new(work.plan.take(), move || work.run().map(|status| modules.save(status)))
    }
}

impl View for AlloyView {
    fn subject(&self, report: &Report) -> Option<String> {
        let command = match &report.details {
            Details::AlloyRun(run) => &run.command,
            Details::AlloyEvaluation(evaluation) => return Some(evaluation.expression.clone()),
            _ => return None,
        };
        let keyword = match command.kind {
            CommandKind::Run => "run",
            CommandKind::Check => "check",
        };
        Some(format!("{}. {keyword} {}", command.index, command.label))
    }

    fn place(&self, report: &Report) -> Option<(String, u32)> {
        match &report.details {
            Details::AlloyRun(run) => Some((report.file.clone(), run.command.range.line)),
            Details::AlloyLocation(location) => location.suspects.first().map(|top| (top.file.clone(), top.range.line)),
            _ => None,
        }
    }

    fn details(&self, report: &Report) -> Vec<String> {
        if let (Self::Asking(pending), Details::AlloyRepair(repair)) = (self, &report.details) {
            pending.0.lock().unwrap().clone_from(&repair.question);
        }
        details::lines(report, matches!(self, Self::Asking(_)))
    }

    fn program<'a>(&self, report: &'a Report) -> Option<Program<'a>> {
        let Details::AlloyRepair(repair) = &report.details else { return None };
        let fix = &repair.best;
        let is_repaired = report.verdict == Verdict::Repaired;
        // Without its repaired modules, the main file would be saved as repaired and not be so.
        let is_partial = is_repaired && !fix.modules.is_empty();
        if is_partial && matches!(self, Self::Saving(modules) if !modules.is_in_place) {
            return None;
        }
        Some(Program { text: fix.source.as_deref()?, is_changed: is_repaired && !fix.edits.is_empty() })
    }

    fn export(&self, report: &Report) -> Option<String> {
        match &report.details {
            Details::AlloyRun(run) => run
                .dimacs
                .clone()
                .or_else(|| matches!(self, Self::Writing(Files::Printed)).then(|| run.exports.concat())),
            Details::AlloySaved(saved) => saved.export.clone(),
            Details::AlloyMetamodel(metamodel) => metamodel.export.clone(),
            _ => None,
        }
    }

    fn companions(&self, report: &Report, input: &Path) -> Vec<(PathBuf, String)> {
        match (self, &report.details) {
            (Self::Writing(files), _) => return files.of(report, input),
            (Self::Saving(modules), Details::AlloyRepair(repair)) if report.verdict == Verdict::Repaired => {
                modules.add(&repair.best.modules);
            }
            _ => {}
        }
        Vec::new()
    }

    fn activity(&self, progress: &Progress) -> Activity {
        match progress {
            Progress::AlloyRun(run) if run.instances > 0.0 => {
                Activity { text: format!("{}: {}", run.label, counted(run.instances, "instance")), fraction: None }
            }
            Progress::AlloyRun(run) => Activity { text: run.label.clone(), fraction: None },
            Progress::AlloyRepair(search) => {
                let text = format!(
                    "depth {}/{}, {} a second, {}: {}",
                    search.depth,
                    search.max_depth,
                    counted(search.candidates * 1000.0 / search.ms.max(1.0), "candidate"),
                    search.operator.name,
                    search.candidate,
                );
                Activity { text, fraction: Some(search.fraction) }
            }
            _ => Activity::default(),
        }
    }
}
