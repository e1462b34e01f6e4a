//! Classes that come as zips.

use miniz_oxide::deflate::compress_to_vec;
use smallscope_class::{Collector, Entry};
use smallscope_exercise::marking::Scheme;
use smallscope_jobs::{File, Job, Task, exercise::ExerciseTask};

const STARTER: &str = "pred p {}";
const ANSWER: &[u8] = b"pred p { some univ }";

/// As the format's specification lays it out, with every file deflated.
fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let short = |number: usize| (number as u16).to_le_bytes().to_vec();
    let long = |number: usize| (number as u32).to_le_bytes().to_vec();
    let mut body = Vec::new();
    let mut directory = Vec::new();
    for (name, bytes) in files {
        let packed = compress_to_vec(bytes, 1);
        let checksum = long(rawzip::crc32(bytes) as usize);
        let sizes = [long(packed.len()), long(bytes.len()), short(name.len()), short(0)].concat();
        let header = [short(20), short(0), short(8), long(0), checksum, sizes].concat();
        directory.extend([b"PK\x01\x02", &*short(20), &header, &[0; 10], &long(body.len()), name.as_bytes()].concat());
        body.extend([b"PK\x03\x04", &*header, name.as_bytes(), &packed].concat());
    }
    let end = [short(files.len()), short(files.len()), long(directory.len()), long(body.len()), short(0)].concat();
    [&*body, &directory, b"PK\x05\x06\0\0\0\0", &end].concat()
}

/// Each submission's name, with its fault or else the text of its files.
fn collected(given: &[(&str, &[u8])]) -> Vec<String> {
    let scheme = Scheme {
        job: Job::new(Task::Exercise(ExerciseTask::Judge), vec![File::new("m.als", STARTER)]),
        editable: vec!["m.als".to_owned()],
        goals: Vec::new(),
        marking_only: Vec::new(),
        is_partial: false,
    };
    let entry = |(name, bytes): &(&str, &[u8])| {
        let bytes = bytes.to_vec();
        Entry::file(name, name, move |_| Ok(bytes.clone()))
    };
    let submissions = Collector { scheme: &scheme }.collect(&Vec::from_iter(given.iter().map(entry)));
    let summaries = submissions.into_iter().map(|submission| {
        let texts = Vec::from_iter(submission.files.into_iter().map(|file| file.text)).join(" | ");
        format!("{}: {}", submission.name, submission.fault.unwrap_or(texts).replace("pred p { some univ }", "answer"))
    });
    summaries.collect()
}

#[test]
fn a_zip_is_a_class_and_may_hold_students_zips() {
    let own = zip(&[("work/mine.als", ANSWER)]);
    let backup = zip(&[("m.als", b"pred p { no univ }")]);
    let class = zip(&[
        ("week/", b""),
        ("week/a.als", ANSWER),
        ("week\\b\\m.als", ANSWER),
        ("week/c.zip", &own),
        ("week/d/m.als", STARTER.as_bytes()),
        ("week/d/done.ZIP", &own),
        ("week/e/m.als", ANSWER),
        ("week/e/old.zip", &backup),
        ("week/f/", b""),
        ("__MACOSX/week/._a.als", b"\0"),
    ]);
    let expected = ["a.als: answer", "b: answer", "c.zip: answer", "d: pred p {} | answer", "e: answer", "f: "];
    assert_eq!(collected(&[("class.zip", &class)]), expected);
    assert_eq!(collected(&[("wrapped.zip", &zip(&[("class.zip", &class)]))]), expected);
    assert_eq!(collected(&[("a.zip", &own), ("b.zip", &own)]), ["a.zip: answer", "b.zip: answer"]);
}

#[test]
fn a_damaged_huge_or_deep_zip_costs_one_row() {
    let own = zip(&[("m.als", ANSWER)]);
    let mut altered = own.clone();
    altered[38] ^= 1;
    let deep = (0..3).fold(own.clone(), |inner, _| zip(&[("in.zip", &inner)]));
    let spaces = vec![b' '; (1 << 20) + 1];
    let mut understated = zip(&[("m.als", &spaces)]);
    let size = understated.len() - "m.als".len() - 44;
    understated[size..size + 4].copy_from_slice(&9_u32.to_le_bytes());
    let class = zip(&[
        ("altered.zip", &altered),
        ("cut.zip", &own[..own.len() - 30]),
        ("deep.zip", &deep),
        ("huge.als", &spaces),
        ("sound.als", ANSWER),
        ("understated.zip", &understated),
    ]);
    let expected = [
        "altered.zip: m.als: the zip is cut off or damaged",
        "cut.zip: cut.zip: the zip is cut off or damaged",
        "deep.zip: zips lie within zips more than 3 deep",
        "huge.als: this student's files unpack to more than the limit of 1 MiB",
        "sound.als: answer",
        "understated.zip: m.als: the zip is cut off or damaged",
    ];
    assert_eq!(collected(&[("class.zip", &class)]), expected);
    assert_eq!(collected(&[("class.zip", &class[..99])]), ["class.zip: class.zip: the zip is cut off or damaged"]);
}

#[test]
fn an_altered_zip_never_gives_another_answer() {
    let class = zip(&[("a/m.als", ANSWER), ("b.zip", &zip(&[("m.als", ANSWER)]))]);
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..2000 {
        let mut altered = class.clone();
        for _ in 0..random.usize(1..4) {
            altered[random.usize(..class.len())] = [0, 255, b'/', random.u8(..)][random.usize(..4)];
        }
        let rows = collected(&[("class.zip", &altered)]);
        assert!(rows.iter().all(|row| !row.contains("pred") && !row.contains("univ")), "{rows:?}");
    }
}
