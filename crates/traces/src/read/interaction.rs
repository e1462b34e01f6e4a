//! The grammar of `.hif` files.

use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::combinator::{cut, opt, peek, value};
use nom::sequence::{delimited, terminated};
use nom::{Err, Parser};
use smallscope_core::MAX_NESTING;

use super::tokens::{
    Fault, Parsed, action, advised, event, expect, invalid, label, named, parenthesised, resolve, space, suggestion,
    symbol,
};
use crate::model::{End, Event, Interaction, LoopKind, Message, Operator, Signature};

const OPERATORS: [&str; 10] = ["strict", "seq", "par", "alt", "coreg", "sync", "loopS", "loopH", "loopW", "loopP"];

pub(super) fn interaction<'a>(input: &'a str, signature: &mut Signature, depth: usize) -> Parsed<'a, Interaction> {
    let (input, ()) = space(input)?;
    if let Some(rest) = input.strip_prefix('∅') {
        return Ok((rest, Interaction::Empty));
    }
    if input.starts_with('<') {
        return message(input, signature);
    }
    let (rest, word) = expect("an interaction", label).parse(input)?;
    match space(rest)?.0.chars().next() {
        Some('(') if (parenthesised(label), symbol("->")).parse(rest).is_ok() => message(input, signature),
        Some('(' | '{') if depth >= MAX_NESTING => Err(too_deep(word)),
        Some('(' | '{') => operation(rest, word, signature, depth),
        next if word == "o" && next != Some('-') => Ok((rest, Interaction::Empty)),
        _ => message(input, signature),
    }
}

fn too_deep(word: &str) -> Err<Fault<'_>> {
    invalid(word, format!("operators are nested more than {MAX_NESTING} deep"))
}

fn operation<'a>(input: &'a str, word: &'a str, signature: &mut Signature, depth: usize) -> Parsed<'a, Interaction> {
    let operands = |input, signature: &mut Signature| {
        cut(parenthesised(|input| interaction(input, signature, depth + 1))).parse(input)
    };
    if let Some(kind) = loop_kind(word) {
        let (rest, operands) = operands(input, signature)?;
        let help = Some(format!("to repeat several, write `{word}(seq(...))`"));
        let [body] = operands.try_into().map_err(|_| advised(word, format!("`{word}` takes one operand"), help))?;
        return Ok((rest, Interaction::Loop(kind, Box::new(body))));
    }
    let (rest, operator) = operator(input, word, signature)?;
    let (rest, operands) = operands(rest, signature)?;
    match operator {
        _ if operands.len() < 2 => Err(invalid(word, format!("`{word}` takes two operands or more"))),
        // Unlike the other operators, it cannot be kept as a flat list.
        Operator::Sync(_) if depth + operands.len() > MAX_NESTING => Err(too_deep(word)),
        _ => Ok((rest, Interaction::Combined(operator, operands))),
    }
}

fn loop_kind(word: &str) -> Option<LoopKind> {
    match word {
        "loopS" => Some(LoopKind::Strict),
        "loopH" => Some(LoopKind::HeadFirst),
        "loopW" => Some(LoopKind::Weak),
        "loopP" => Some(LoopKind::Parallel),
        _ => None,
    }
}

fn operator<'a>(input: &'a str, word: &'a str, signature: &Signature) -> Parsed<'a, Operator> {
    match word {
        "strict" => Ok((input, Operator::Strict)),
        "seq" => Ok((input, Operator::Seq)),
        "par" => Ok((input, Operator::Par)),
        "alt" => Ok((input, Operator::Alt)),
        "coreg" => {
            let (rest, names) = cut(parenthesised(label)).parse(input)?;
            let lifelines = names.into_iter().map(|name| resolve("lifeline", name, &signature.lifelines));
            Ok((rest, Operator::Coreg(lifelines.collect::<Result<_, _>>()?)))
        }
        "sync" => {
            let listed = parenthesised(|input| action(input, signature)).map_opt(Event::of);
            cut(alt((listed, |input| event(input, signature)))).map(Operator::Sync).parse(input)
        }
        "and" => {
            let help = "to run two interactions that share actions, use `sync`".to_owned();
            Err(advised(word, "`and` has no traces: HIBOU reads it, and cannot run it either", Some(help)))
        }
        _ => {
            let help = suggestion(word, OPERATORS).filter(|_| word != "loop");
            let help = help.unwrap_or_else(|| format!("the operators are {}", OPERATORS.join(", ")));
            Err(advised(word, format!("there is no operator `{word}`"), Some(help)))
        }
    }
}

fn message<'a>(input: &'a str, signature: &mut Signature) -> Parsed<'a, Interaction> {
    let timing = expect("`synch` or `asynch`", alt((value(true, tag("synch")), value(false, tag("asynch")))));
    let timing = delimited(symbol("<"), timing, expect("`>`", tag(">")));
    let (rest, (from, is_synchronous, name)) =
        (opt(terminated(label, symbol("--"))), opt(timing), expect("a message", label)).parse(input)?;
    let (rest, parameters) = opt(parenthesised(label)).parse(rest)?;
    let arrow = if from.is_some() { "`->`" } else { "`--` or `->`" };
    let recipients = alt((
        value(Vec::new(), tag("|")),
        (peek(tag("(")), parenthesised(label)).map(|(_, names)| names),
        label.map(|name| vec![name]),
    ));
    let (rest, (_, recipients)) =
        cut((named(arrow, tag("->")), named("a lifeline, a list of them, or `|`", recipients))).parse(rest)?;

    let from = from.map_or(Ok(End::Environment), |name| end(name, signature))?;
    let name = resolve("message", name, &signature.messages)?;
    let mut to = Vec::new();
    for recipient in recipients {
        let target = end(recipient, signature)?;
        if to.contains(&target) {
            return Err(invalid(recipient, format!("`{recipient}` receives this message twice")));
        }
        to.push(target);
    }
    let parameters = parameters.into_iter().flatten().map(|name| signature.parameters.declare(name)).collect();
    let is_synchronous = is_synchronous.unwrap_or(false);
    Ok((rest, Interaction::Message(Message { is_synchronous, parameters, ..Message::new(from, name, to) })))
}

fn end<'a>(name: &'a str, signature: &Signature) -> Result<End, Err<Fault<'a>>> {
    match signature.gates.find(name) {
        Some(gate) if signature.lifelines.find(name).is_none() => Ok(End::Gate(gate)),
        _ => resolve("lifeline", name, &signature.lifelines).map(End::Lifeline),
    }
}
