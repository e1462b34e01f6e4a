//! Signature, interaction and option files. They are one grammar, as they were one file in early versions of HIBOU:
//! `@` sections in any order, then at most one interaction.

use nom::Parser;
use nom::bytes::complete::tag;
use nom::combinator::opt;
use nom::multi::separated_list0;
use nom::sequence::{delimited, preceded, terminated};
use smallscope_core::{Diagnostic, FileId, Sources, Span};

use super::config;
use super::interaction::interaction;
use super::options::{Setting, settings};
use super::tokens::{Parsed, advised, expect, invalid, label, parse_file, space, suggestion, symbol};
use crate::model::{Config, Interaction, MAX_LIFELINES, Model, Signature};

const SECTIONS: [&str; 6] = ["message", "lifeline", "gate", "analyze_option", "explore_option", "canonize_option"];

#[derive(Default)]
struct Document<'a> {
    analysis: Option<Vec<Setting<'a>>>,
    exploration: Option<Vec<Setting<'a>>>,
    interaction: Option<Interaction>,
}

pub fn read_signature(sources: &Sources, file: FileId) -> Result<Signature, Diagnostic> {
    let mut signature = Signature::default();
    parse_file(file, &sources[file].text, |input| document(input, &mut signature))?;
    Ok(signature)
}

/// Without an `interaction` file, the interaction follows the signature in its file.
pub fn read_model(sources: &Sources, signature: FileId, interaction: Option<FileId>) -> Result<Model, Diagnostic> {
    let mut names = Signature::default();
    let mut read = |file: FileId| parse_file(file, &sources[file].text, |input| document(input, &mut names));
    let first = read(signature)?;
    let has_own = first.interaction.is_some();
    let found = interaction.map_or(Ok(first), read)?.interaction;
    if let (Some(second), true) = (interaction, has_own && found.is_some()) {
        let message = format!("there are two interactions: `{}` has one too", sources[signature].name);
        return Err(Diagnostic::new(Span::new(second, 0..0), message).with_help("keep one of them"));
    }
    let missing = || {
        let fault = Diagnostic::new(Span::new(interaction.unwrap_or(signature), 0..0), "this file has no interaction");
        match interaction {
            Some(_) => fault.with_help("the interaction that does nothing is written `o`"),
            None => fault.with_help("give the `.hif` file after the signature"),
        }
    };
    Ok(Model { interaction: found.ok_or_else(missing)?, signature: names })
}

pub fn read_config(sources: &Sources, file: FileId, signature: &Signature) -> Result<Config, Diagnostic> {
    parse_file(file, &sources[file].text, |input| {
        let (rest, document) = document(input, &mut signature.clone())?;
        let analysis = document.analysis.map(|settings| config::analysis(&settings)).transpose()?;
        let exploration = document.exploration.map(|settings| config::exploration(&settings, signature)).transpose()?;
        Ok((rest, Config { analysis, exploration }))
    })
}

fn document<'a>(mut input: &'a str, signature: &mut Signature) -> Parsed<'a, Document<'a>> {
    let mut document = Document::default();
    loop {
        let (rest, heading) = opt(preceded(symbol("@"), expect("the name of a section", label))).parse(input)?;
        input = match heading {
            Some(heading) => section(rest, heading, signature, &mut document)?.0,
            None if document.interaction.is_some() || space(rest)?.0.is_empty() => return Ok((rest, document)),
            None => {
                let (rest, found) = interaction(rest, signature, 0)?;
                document.interaction = Some(found);
                rest
            }
        };
    }
}

fn section<'a>(
    input: &'a str,
    heading: &'a str,
    signature: &mut Signature,
    document: &mut Document<'a>,
) -> Parsed<'a, ()> {
    let names = match heading {
        "message" => &mut signature.messages,
        "lifeline" => &mut signature.lifelines,
        "gate" => &mut signature.gates,
        "analyze_option" => return options(input, heading, &mut document.analysis),
        "explore_option" => return options(input, heading, &mut document.exploration),
        "canonize_option" => return options(input, heading, &mut None),
        _ => return Err(advised(heading, format!("there is no section `@{heading}`"), suggestion(heading, SECTIONS))),
    };
    let list = terminated(separated_list0(symbol(";"), label), opt(symbol(";")));
    let (rest, declared) = delimited(expect("`{`", tag("{")), list, expect("`;` or `}`", tag("}"))).parse(input)?;
    for name in declared {
        names.declare(name);
        if heading == "lifeline" && names.len() > MAX_LIFELINES {
            return Err(invalid(name, format!("there are more lifelines than the limit of {MAX_LIFELINES}")));
        }
    }
    Ok((rest, ()))
}

fn options<'a>(input: &'a str, heading: &'a str, slot: &mut Option<Vec<Setting<'a>>>) -> Parsed<'a, ()> {
    let (rest, found) = settings(input)?;
    match slot.replace(found) {
        Some(_) => Err(invalid(heading, format!("there are two `@{heading}` sections"))),
        None => Ok((rest, ())),
    }
}
