//! Benchmark synthesis: each snippet in each context that fits it, once for each bound (Dilley and Lange's Benchmark
//! Maker). Only whole tokens are holes, so strings, comments and longer names stay as they are.

mod fill;
mod suite;
mod template;

pub use suite::{CONTEXTS, SNIPPETS};
pub use template::{Context, Snippet, is_context, is_template};

/// The snippet that is always there, as the control.
const EMPTY: &str = "empty";

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Synthesised {
    pub snippet: String,
    pub context: String,
    pub bound: Option<String>,
    /// Unique even where case is ignored, and safe as the name of a file.
    pub name: String,
    pub source: String,
}

/// By snippet, then by context with `minimal` first, as in Benchmark Maker's tables.
pub fn synthesise(contexts: &[Context], snippets: &[Snippet]) -> Vec<Synthesised> {
    let mut contexts: Vec<&Context> = contexts.iter().collect();
    contexts.sort_by_key(|context| (context.name != "minimal", &context.name));
    let mut snippets: Vec<Option<&Snippet>> = snippets.iter().map(Some).chain([None]).collect();
    snippets.sort_by_key(|snippet| snippet.map_or(EMPTY, |snippet| &snippet.name));
    let mut programs = Vec::new();
    let mut taken = rustc_hash::FxHashSet::default();
    for snippet in snippets {
        for context in contexts.iter().filter(|context| snippet.is_none_or(|snippet| context.fits(snippet))) {
            let snippet_name = snippet.map_or(EMPTY, |snippet| &snippet.name);
            for bound in context.bounds.iter().map(Some).chain(context.bounds.is_empty().then_some(None)) {
                let stem = file_stem([snippet_name, &context.name].into_iter().chain(bound.map(String::as_str)));
                let mut names = (1..).map(|serial| if serial == 1 { stem.clone() } else { format!("{stem}.{serial}") });
                programs.push(Synthesised {
                    snippet: snippet_name.to_owned(),
                    context: context.name.clone(),
                    bound: bound.cloned(),
                    name: names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default(),
                    source: fill::fill(context, snippet, bound.map(String::as_str)),
                });
            }
        }
    }
    programs
}

/// The ASCII letters and digits of the parts, with `-` between words and `--` between parts. Go takes no others in
/// the path of a package.
fn file_stem<'a>(parts: impl Iterator<Item = &'a str>) -> String {
    let words = |part: &'a str| part.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined = parts.map(|part| words(part).collect::<Vec<_>>().join("-").chars().take(60).collect::<String>());
    joined.map(|part| if part.is_empty() { "x".to_owned() } else { part }).collect::<Vec<_>>().join("--")
}
