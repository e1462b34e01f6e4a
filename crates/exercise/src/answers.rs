//! Which of a student's files answers which file of the exercise. Students rename files, and keep starters.

use smallscope_jobs::File;

use super::setting::{Exercise, Source};
use super::{Refusable, is_own_file, refusal};

fn ending(name: &str) -> String {
    name.rsplit_once('.').map_or_else(String::new, |(_, ending)| ending.to_lowercase())
}

fn has_name(file: &File, name: &str) -> bool {
    let [own, wanted] = [&*file.name, name].map(str::to_lowercase);
    own == wanted || own.ends_with(&format!("/{wanted}"))
}

/// Whether a file is of the kind that a name tells. A browser or an editor may have added `.txt`.
fn is_alike(file: &File, name: &str) -> bool {
    ending(file.name.strip_suffix(".txt").unwrap_or(&file.name)) == ending(name)
}

/// One for each source of the exercise, absent where none was handed in.
pub(super) fn find<'f>(exercise: &Exercise, files: &'f [File]) -> Refusable<Vec<Option<&'f File>>> {
    let is_spare =
        |file: &&File| !is_own_file(file) && exercise.sources.iter().all(|source| !has_name(file, &source.sheet.name));
    let spare: Vec<&File> = files.iter().filter(is_spare).collect();
    let found = exercise.sources.iter().map(|source| answer_to(exercise, source, files, &spare));
    let found = found.collect::<Refusable<Vec<_>>>()?;

    let editable = || exercise.sources.iter().zip(&found).filter(|(source, _)| source.is_editable());
    let names: Vec<&str> = editable().map(|(source, _)| &*source.sheet.name).collect();
    let answers: Vec<&File> = editable().filter_map(|(_, answer)| *answer).collect();
    if answers.is_empty() {
        return Err(refusal("", 1, &format!("no file here answers the exercise, which has {}", names.join(", "))));
    }
    let is_repeated = |(index, file): &(usize, &&File)| answers[..*index].iter().any(|other| other.name == file.name);
    if let Some((_, file)) = answers.iter().enumerate().find(is_repeated) {
        let cause = format!("it cannot be told which file this answers; name it as one of {}", names.join(", "));
        return Err(refusal(&file.name, 1, &cause));
    }
    Ok(found)
}

fn answer_to<'f>(
    exercise: &Exercise,
    source: &Source,
    files: &'f [File],
    spare: &[&'f File],
) -> Refusable<Option<&'f File>> {
    let name = &source.sheet.name;
    let exact = files.iter().find(|file| file.name == *name);
    let is_changed = |file: &&File| !exercise.is_starter(source, file);
    if !source.is_editable() || exact.as_ref().is_some_and(is_changed) {
        return Ok(exact);
    }
    let keeps_locks = |source: &Source, file: &File| source.has_locked_code() && exercise.fill(source, file).is_ok();
    let rivals = || exercise.sources.iter().filter(|other| other.is_editable() && other.sheet.name != *name);
    let is_another_answer =
        |file: &File| rivals().any(|other| exercise.is_starter(other, file) || keeps_locks(other, file));
    let namesakes: Vec<&File> = files.iter().filter(|file| has_name(file, name)).collect();
    // Beside the starter, a file that lacks its locked lines is a scrap of the student's.
    let takes_any = namesakes.is_empty()
        || !source.has_locked_code() && rivals().all(|other| ending(&other.sheet.name) != ending(name));

    let spares = |is_wanted: &dyn Fn(&File) -> bool| spare.iter().copied().filter(|file| is_wanted(file)).collect();
    let from_surest_to_least: [Vec<&File>; 4] = [
        namesakes.clone(),
        spares(&|file| is_alike(file, name) && keeps_locks(source, file)),
        spares(&|file| keeps_locks(source, file)),
        spares(&|file| takes_any && is_alike(file, name) && !is_another_answer(file)),
    ];
    for mut found in from_surest_to_least {
        found.retain(is_changed);
        match found[..] {
            [] => {}
            [first, ..] if found.iter().all(|file| file.text == first.text) => return Ok(Some(first)),
            _ => {
                let names: Vec<&str> = found.iter().map(|file| &*file.name).collect();
                let cause = format!("the answer could be any of {}; keep one, or name it {name}", names.join(", "));
                return Err(refusal("", 1, &cause));
            }
        }
    }
    Ok(exact.or_else(|| namesakes.iter().chain(spare).copied().find(|file| !is_changed(file))))
}
