//! Case links: `#v1/`, then a [`Job`] as JSON, deflated (zlib), in base64url without padding.
//!
//! A link that one release wrote opens in every later one. zlib's checksum tells a whole link from an altered one.

use std::fmt;

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::Deserialize;

use crate::Job;

const VERSION: u32 = 1;
const MAX_JSON_BYTES: usize = 4 << 20;
const BEST_COMPRESSION: u8 = 9;

/// Accepts stray bits in the last character, so that a cut-off link gets as far as the inflater, which knows.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::URL_SAFE, general_purpose::NO_PAD.with_decode_allow_trailing_bits(true));

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    NotALink,
    NewerVersion,
    CutOff,
    Damaged,
    TooLarge,
    /// The link is whole, but this release cannot read the job in it.
    UnknownJob(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotALink => write!(f, "This is not a smallscope link."),
            Self::NewerVersion => write!(f, "This link was made by a newer version of smallscope."),
            Self::CutOff => write!(f, "This link is cut off. Ask for the whole link again."),
            Self::Damaged => write!(f, "This link is damaged. Ask for the link again."),
            Self::TooLarge => write!(f, "This case is too large: a link holds {} MiB.", MAX_JSON_BYTES >> 20),
            Self::UnknownJob(cause) => write!(f, "This link may be for a newer version of smallscope: {cause}."),
        }
    }
}

impl std::error::Error for Error {}

/// The fragment, from its `#` on, that reproduces `job`. Every option is spelt out, so defaults are free to change.
pub fn encode(job: &Job) -> Result<String, Error> {
    let json = serde_json::to_vec(job).expect("a job is plain data");
    if json.len() > MAX_JSON_BYTES {
        return Err(Error::TooLarge);
    }
    Ok(pack(&json))
}

/// The job in a whole URL, or in its fragment alone.
pub fn decode(link: &str) -> Result<Job, Error> {
    parse(link)
}

/// The name of the engine that a link is for, even in a build without that engine.
pub fn engine(link: &str) -> Result<String, Error> {
    #[derive(Deserialize)]
    struct Header {
        engine: String,
    }
    parse(link).map(|header: Header| header.engine)
}

fn parse<T: serde::de::DeserializeOwned>(link: &str) -> Result<T, Error> {
    serde_json::from_slice(&unpack(link)?).map_err(|error| Error::UnknownJob(error.to_string()))
}

fn pack(json: &[u8]) -> String {
    format!("#v{VERSION}/{}", BASE64.encode(compress_to_vec_zlib(json, BEST_COMPRESSION)))
}

fn unpack(link: &str) -> Result<Vec<u8>, Error> {
    let (_, fragment) = link.trim().split_once("#v").ok_or(Error::NotALink)?;
    let (version, payload) = fragment.split_once('/').unwrap_or((fragment, ""));
    match version.parse::<u32>() {
        Ok(VERSION) => {}
        Ok(version) if version > VERSION => return Err(Error::NewerVersion),
        _ => return Err(Error::NotALink),
    }
    // One character after a group of four holds no whole byte.
    let whole_bytes = payload.len() - usize::from(payload.len() % 4 == 1);
    let deflated = BASE64.decode(&payload.as_bytes()[..whole_bytes]).map_err(|_| Error::Damaged)?;
    decompress_to_vec_zlib_with_limit(&deflated, MAX_JSON_BYTES).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput => Error::TooLarge,
        TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => Error::CutOff,
        _ => Error::Damaged,
    })
}

#[cfg(all(test, feature = "alloy"))]
mod tests {
    use super::*;
    use crate::alloy::{AlloyTask, RepairOptions, RunOptions, Strategy};
    use crate::{File, Task};

    /// Never regenerate this: it stands for the links that people have sent.
    const FROZEN_V1: &str = include_str!("../tests/fixtures/link-v1.txt");

    fn job_with(text: &str) -> Job {
        let file = File { name: "model.als".to_owned(), text: text.to_owned() };
        Job::new(Task::Alloy(AlloyTask::Run(RunOptions::default())), vec![file])
    }

    #[test]
    fn a_link_gives_back_its_job() {
        let job = job_with("\u{feff}sig É {}\r\n// 𝔸 \"#v2/\"\n");
        let url = format!("https://example.org/play/?x=1{}", encode(&job).unwrap());
        assert_eq!(decode(&url), Ok(job));
    }

    #[test]
    fn a_link_gives_back_every_fraction_exactly() {
        let mut job = job_with("");
        let mut bits = 1_u64;
        for _ in 0..300 {
            // Knuth's generator. Without its two top bits, a word is a positive, finite number.
            bits = bits.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            job.limits.timeout = Some(f64::from_bits(bits >> 2));
            assert_eq!(decode(&encode(&job).unwrap()).as_ref(), Ok(&job));
        }
    }

    #[test]
    fn the_frozen_link_of_version_1_opens() {
        let job = decode(FROZEN_V1).unwrap();
        let mut options = RepairOptions::default();
        options.strategy = Strategy::Beafix;
        options.depth = Some(1);
        options.no_overflow = Some(true);
        assert_eq!(job.task, Task::Alloy(AlloyTask::Repair(options)));
        assert_eq!(job.limits.timeout, Some(60.0));
        assert_eq!(job.files[0].name, "chain.als");
        assert!(job.files[0].text.starts_with("// Chaîne\nsig Node { link: lone Node }\n"));
    }

    #[test]
    fn a_link_cut_anywhere_says_so() {
        let link = FROZEN_V1.trim();
        for length in "#v1".len()..link.len() {
            assert_eq!(decode(&link[..length]), Err(Error::CutOff), "cut at {length}");
        }
    }

    #[test]
    fn an_altered_link_never_gives_another_job() {
        let link = FROZEN_V1.trim();
        for at in "#v1/".len()..link.len() {
            let altered = format!("{}A{}", &link[..at], &link[at + 1..]);
            assert!(decode(&altered).is_err() || decode(&altered) == decode(link), "altered at {at}");
        }
        assert_eq!(decode("#v1/é!"), Err(Error::Damaged));
    }

    #[test]
    fn other_fragments_are_told_apart() {
        assert_eq!(decode("#v2/anything"), Err(Error::NewerVersion));
        for link in ["", "#top", "#view/1", "#v0/", "https://example.org/"] {
            assert_eq!(decode(link), Err(Error::NotALink), "{link}");
        }
    }

    #[test]
    fn a_link_names_an_engine_that_this_build_lacks() {
        let link = pack(br#"{"engine":"later","verb":"run","files":[]}"#);
        assert_eq!(engine(&link).as_deref(), Ok("later"));
        assert!(matches!(decode(&link), Err(Error::UnknownJob(cause)) if cause.contains("later")));
    }

    #[test]
    fn the_size_limit_is_the_same_in_both_directions() {
        let room = MAX_JSON_BYTES - serde_json::to_vec(&job_with("")).unwrap().len();
        let largest = job_with(&"x".repeat(room));
        let too_large = job_with(&"x".repeat(room + 1));
        assert!(decode(&encode(&largest).unwrap()) == Ok(largest));
        assert_eq!(encode(&too_large), Err(Error::TooLarge));
        assert_eq!(decode(&pack(&serde_json::to_vec(&too_large).unwrap())).err(), Some(Error::TooLarge));
    }
}
