//! What a file's name says about its part in an analysis.

use crate::LogFormat;

/// The endings of diagrams, and of documents that may have some.
const DIAGRAM_ENDINGS: &str = "puml plantuml pu iuml wsd mmd mermaid md markdown mdx adoc";
/// The endings of pictures, documents, programs and their settings.
const OTHER_ENDINGS: &str = "\
    svg png jpg jpeg gif pdf dot gv rst tex bib html htm doc docx ppt pptx \
    sh bat ps1 py r rb js mjs ts c h cc cpp go rs java erl ex ini cfg conf yml yaml lock smallscope";
/// Names, before any ending, of what lies in many folders.
const OTHER_STEMS: &str = "readme notes license licence copying changelog makefile dockerfile thumbs";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    Signature,
    Interaction,
    Configuration,
    Diagram,
    Mapping,
    MultiTrace,
    Log,
    /// Nothing says that it is no log, so it is read as one where it lies among those to analyse.
    Doubtful,
    Other,
}

impl FileKind {
    pub fn of(path: &str) -> Self {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
        let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
        let is_among = |words: &str, word: &str| words.split(' ').any(|known| known == word);
        match ending {
            "hsf" => Self::Signature,
            "hif" => Self::Interaction,
            "hcf" => Self::Configuration,
            "htf" => Self::MultiTrace,
            "toml" => Self::Mapping,
            _ if is_among(DIAGRAM_ENDINGS, ending) => Self::Diagram,
            _ if is_log(&name) => Self::Log,
            _ if is_among(OTHER_ENDINGS, ending) || is_among(OTHER_STEMS, stem) => Self::Other,
            _ => Self::Doubtful,
        }
    }
}

/// Whether a file's name is that of a CSV or JSON-lines log.
pub fn is_log(name: &str) -> bool {
    LogFormat::of_file(name).is_some()
}

pub(super) fn format_of(name: &str) -> LogFormat {
    LogFormat::of_file(name).unwrap_or(LogFormat::Either)
}
