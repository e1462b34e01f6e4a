//! The link for students, from a teacher's files.

use std::path::Path;

use serde_json::{Value, json};
use smallscope_exercise::has_markers;
use smallscope_jobs::alloy::{AlloyTask, Strategy};
use smallscope_jobs::exercise::{BRIEF_FILE, ExerciseDetails, ExerciseTask};
use smallscope_jobs::{Details, File, Job, Report, Task};
use smallscope_native::input::read_file;

/// Takes in the brief that lies beside a file with markers.
pub fn add_brief(job: &mut Job, source: &Path) -> Result<(), Box<Report>> {
    let path = source.with_file_name(BRIEF_FILE);
    if path.is_file() && has_markers(&job.files) {
        let text = read_file(&path).map_err(|error| error.to_report(&path.to_string_lossy()))?;
        job.files.push(File::new(BRIEF_FILE, text));
    }
    Ok(())
}

/// Answers are judged with the options of the job, unless the brief has some. A faulty exercise gives no link at all.
pub fn for_students(job: &Job) -> Result<Job, Box<Report>> {
    let mut sealing = job.clone();
    sealing.task = Task::Exercise(ExerciseTask::Seal);
    let written = job.files.iter().find(|file| file.name == BRIEF_FILE).map_or("{}", |file| &file.text);
    // Sealing says what is wrong with a brief that cannot be read.
    if let Ok(mut brief @ Value::Object(_)) = serde_json::from_str(written.trim_start_matches('\u{feff}'))
        && brief["judge"].is_null()
    {
        brief["judge"] = match &job.task {
            // The judge takes its options from `run` alone.
            Task::Alloy(AlloyTask::Repair(options)) => {
                let no_overflow = options.no_overflow.unwrap_or(options.strategy == Strategy::Beafix);
                json!({ "engine": "alloy", "verb": "run", "options": { "no_overflow": no_overflow } })
            }
            task => json!(task),
        };
        sealing.files.retain(|file| file.name != BRIEF_FILE);
        sealing.files.push(File::new(BRIEF_FILE, brief.to_string()));
    }
    let mut report = smallscope_exercise::reports(&sealing).swap_remove(0);
    if let Details::Exercise(details) = &report.details
        && let ExerciseDetails::Handout(handout) = &**details
    {
        return Ok(handout.job.clone());
    }
    for fault in &mut report.diagnostics {
        fault.help.get_or_insert_with(|| "`link --teacher` gives a link with nothing hidden".to_owned());
    }
    Err(report.into())
}
