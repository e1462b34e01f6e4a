//! Finds each student's answer in what a teacher has collected.

use serde::{Deserialize, Serialize};
use smallscope_exercise::marking::Scheme;
use smallscope_jobs::{File, Warning};

use crate::documents::{Document, documents, is_source, is_table};
use crate::entry::ending;
use crate::{Entry, zip};

/// How many zips may lie one within the other in what one student hands in.
const MOST_NESTING: usize = 3;
/// What one student's files may unpack to: all that are looked into, and those that are kept as the answer.
const MOST_UNPACKED_BYTES: usize = 64 << 20;
const MOST_KEPT_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Submission {
    pub name: String,
    /// Those that may be the answer.
    pub files: Vec<File>,
    /// Why there are none.
    pub fault: Option<String>,
    /// The warnings, in words.
    pub remarks: Vec<String>,
    /// That bytes were replaced in its name or its files.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

impl Submission {
    fn new(name: &str, files: Result<Vec<File>, String>, warnings: Vec<Warning>) -> Self {
        let remark =
            |Warning { file, line, column, message, .. }: &Warning| format!("{file}:{line}:{column}: {message}");
        let remarks = warnings.iter().map(remark).collect();
        Self {
            name: name.to_owned(),
            fault: files.as_ref().err().cloned(),
            files: files.unwrap_or_default(),
            remarks,
            warnings,
        }
    }

    fn failed(name: &str, cause: String) -> Vec<Self> {
        vec![Self::new(name, Err(cause), Vec::new())]
    }
}

/// Collects the answers to one exercise.
pub struct Collector<'s> {
    pub scheme: &'s Scheme,
}

impl Collector<'_> {
    /// A folder is a class, and so is a zip that is given alone. Any other file is a list, or one student's.
    pub fn collect(&self, given: &[Entry]) -> Vec<Submission> {
        let of_entry = |entry: &Entry| {
            if entry.is_folder() || entry.is_zip() && given.len() == 1 {
                return match students(entry) {
                    Ok(students) => students.iter().flat_map(|student| self.of_student(student, false)).collect(),
                    Err(cause) => Submission::failed(&entry.name, cause),
                };
            }
            // A shell's `*` takes in litter too.
            let is_stray = entry.is_litter() && !entry.name.starts_with('.');
            if is_stray { Vec::new() } else { self.of_student(entry, true) }
        };
        given.iter().flat_map(of_entry).collect()
    }

    /// In a class's folder it is the entry that names the student, so labels alone name rows only if `is_given`.
    fn of_student(&self, entry: &Entry, is_given: bool) -> Vec<Submission> {
        self.submissions(entry, is_given).unwrap_or_else(|cause| Submission::failed(&entry.name, cause))
    }

    fn submissions(&self, entry: &Entry, is_given: bool) -> Result<Vec<Submission>, String> {
        let name = &entry.name;
        let (sources, mut others): (Vec<_>, Vec<_>) =
            self.unpacked(entry)?.into_iter().partition(|file| self.is_of_kind(&file.name));
        if self.has_answer(&sources) {
            return Ok(vec![self.of_files(name, &sources)]);
        }

        others.retain(|file| !is_source(&file.name));
        within_limit(&others, MOST_UNPACKED_BYTES)?;
        let mut all = Vec::new();
        let mut texts = Vec::new();
        let mut fault = None;
        let is_alone = !entry.is_folder() && !entry.is_zip();
        for file in others {
            let may_be_class = is_alone && (is_given || is_table(&file.name));
            match file.text().and_then(|text| Ok((documents(&file.name, &text, may_be_class)?, text.text))) {
                Ok((found, text)) if found.is_empty() => texts.extend((!text.contains('\0')).then_some(file)),
                Ok((found, _)) => all.extend(found),
                Err(cause) => fault = Some(cause),
            }
        }
        if all.is_empty() {
            // An answer may have been saved under any ending.
            let files = if sources.is_empty() { texts } else { sources };
            return fault.map_or_else(|| Ok(vec![self.of_files(name, &files)]), Err);
        }
        let count = all.len();
        let submissions = (1..).zip(all).map(|(number, Document { label, files, warning })| {
            let name = match &*label {
                label if is_given && !label.is_empty() => label.to_owned(),
                _ if count == 1 => name.clone(),
                "" => format!("{name} ({number})"),
                label => format!("{name}: {label}"),
            };
            Submission::new(&name, files.map(|files| self.candidates(files)), Vec::from_iter(warning))
        });
        Ok(submissions.collect())
    }

    /// One student's files. Zips are opened only while no answer lies outside them, as they may be backups.
    fn unpacked(&self, entry: &Entry) -> Result<Vec<Entry>, String> {
        let mut files = entry.files()?;
        let mut opened = Vec::new();
        let mut nesting = 0;
        while files.iter().any(Entry::is_zip) {
            let sources = Vec::from_iter(files.iter().filter(|file| self.is_of_kind(&file.name)).cloned());
            if self.has_answer(&sources) {
                break;
            }
            if nesting == MOST_NESTING {
                return Err(format!("zips lie within zips more than {MOST_NESTING} deep"));
            }
            let zips = Vec::from_iter(files.extract_if(.., |file| file.is_zip()));
            opened.extend_from_slice(&zips);
            within_limit(&opened, MOST_UNPACKED_BYTES)?;
            for packed in &zips {
                let is_whole = nesting == 0 && entry.is_zip();
                let inside = zip::open(packed)?.files()?.into_iter();
                files.extend(inside.map(|file| if is_whole { file } else { file.within(&packed.name) }));
            }
            nesting += 1;
        }
        Ok(files)
    }

    /// Whether they are more than the starter. One that cannot be read may be.
    fn has_answer(&self, sources: &[Entry]) -> bool {
        let is_untouched = |files: Vec<File>| files.iter().all(|file| self.is_starter(file));
        !self.read(sources, &mut Vec::new()).is_ok_and(is_untouched)
    }

    fn of_files(&self, name: &str, files: &[Entry]) -> Submission {
        let mut warnings = Vec::new();
        let files = self.read(files, &mut warnings);
        Submission::new(name, files, warnings)
    }

    fn read(&self, files: &[Entry], warnings: &mut Vec<Warning>) -> Result<Vec<File>, String> {
        within_limit(files, MOST_KEPT_BYTES)?;
        let read = files.iter().map(|file| {
            let decoded = file.text()?;
            warnings.extend(decoded.warning);
            Ok(File::new(&file.name, decoded.text))
        });
        Ok(self.candidates(read.collect::<Result<_, String>>()?))
    }

    fn is_of_kind(&self, name: &str) -> bool {
        let own = ending(name.strip_suffix(".txt").unwrap_or(name));
        self.scheme.editable.iter().any(|editable| ending(editable) == own)
    }

    fn is_starter(&self, file: &File) -> bool {
        let text = file.text.trim_start_matches('\u{feff}');
        self.scheme.job.files.iter().any(|given| given.text.split_whitespace().eq(text.split_whitespace()))
    }

    /// Without copies of what a student cannot edit. The one answer to the one file is named as that file.
    fn candidates(&self, mut files: Vec<File>) -> Vec<File> {
        let Scheme { job, editable, .. } = self.scheme;
        let is_fixed = |name: &String| !editable.contains(name) && job.files.iter().any(|given| given.name == *name);
        files.retain(|file| !is_fixed(&file.name));
        if let ([only], [name]) = (&mut files[..], &editable[..])
            && self.is_of_kind(&only.name)
        {
            only.name.clone_from(name);
        }
        files
    }
}

/// The entries of a class. Zipping a folder puts that folder in the zip, and it is no student.
fn students(class: &Entry) -> Result<Vec<Entry>, String> {
    if class.is_folder() {
        return class.entries();
    }
    let mut entries = zip::open(class)?.entries()?;
    if let [only] = &entries[..]
        && only.is_zip()
    {
        entries = zip::open(only)?.entries()?;
    }
    match &entries[..] {
        [only] if only.is_folder() => only.entries(),
        _ => Ok(entries),
    }
}

/// Refuses files of a zip before they are unpacked.
fn within_limit(files: &[Entry], limit: usize) -> Result<(), String> {
    if files.iter().filter_map(|file| file.unpacked_size).fold(0, usize::saturating_add) > limit {
        return Err(format!("this student's files unpack to more than the limit of {} MiB", limit >> 20));
    }
    Ok(())
}
