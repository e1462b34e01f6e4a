//! Counterexamples as tests: "this very instance, and the violated property holds in it".

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use smallscope_alloy::model::{Command, Op, Type};
use smallscope_alloy::{Analysis, Halt, Model, NamedRelation, Role};

use crate::problem::{Counters, Problem};
use crate::{Options, Setting, splice};

#[derive(Debug)]
#[non_exhaustive]
pub struct Test {
    /// The index of the command whose counterexample it is.
    pub command: usize,
    pub name: String,
    /// A predicate of that name.
    pub predicate: String,
    /// The command that runs it.
    pub run: String,
}

/// Up to `count` tests for each command that has an instance and should have none.
pub fn tests(model: &Model, options: &Options, count: u32, setting: &Setting<'_>) -> Result<Vec<Test>, Halt> {
    let counters = Counters::default();
    let mut tests = Vec::new();
    let mut problem = Problem::new(model, options, setting, &counters)?;
    for index in problem.failing_commands()?.into_iter().filter(|&index| !problem.obligations[index].wants_instance) {
        let command = &model.commands[index];
        let mut analysis = Analysis::new(model, command, problem.analysis_options(), problem.budget)?;
        for _ in 0..count {
            let Some(instance) = analysis.next_instance()? else { break };
            let body = pinned(&instance.named(model, analysis.bounds()).states[0], &property(model, command));
            let digest = rustc_hash::FxBuildHasher.hash_one((&body, tests.len() as u32));
            let letters: String =
                (0..10).map(|place| char::from(b'A' + (digest / 26u64.pow(place) % 26) as u8)).collect();
            let name = format!("CE_{}_{letters}", command.label.replace(['$', '/'], "_"));
            let predicate = format!("pred {name} []{{\n{body}\n}}");
            let run = format!("run {name}{} expect 1", scope(model, command));
            tests.push(Test { command: index, name, predicate, run });
        }
    }
    Ok(tests)
}

fn property(model: &Model, command: &Command) -> String {
    let mut model = model.clone();
    let goal = command.goal;
    let opposite = if model[goal].op == Op::NOT {
        model[goal].operands[0]
    } else {
        model.push(Op::NOT, &[goal], Type::formula(), command.span)
    };
    splice::print(&model, None, opposite)
}

/// What follows `for` in the command as it was written.
fn scope(model: &Model, command: &Command) -> String {
    let syntax = model.syntax.commands.iter().find(|syntax| syntax.span == command.span);
    let scopes: Vec<&str> =
        syntax.iter().flat_map(|syntax| &syntax.scopes).map(|scope| model.sources.text(scope.span)).collect();
    match (command.scope.overall, scopes.join(", ")) {
        (None, scopes) if scopes.is_empty() => String::new(),
        (None, scopes) => format!(" for {scopes}"),
        (Some(overall), scopes) if scopes.is_empty() => format!(" for {overall}"),
        (Some(overall), scopes) => format!(" for {overall} but {scopes}"),
    }
}

/// A formula that holds just where every signature and field is as in the instance, and `property` holds.
fn pinned(relations: &[NamedRelation], property: &str) -> String {
    let relations = || relations.iter().filter(|relation| relation.role != Role::Witness);
    let mut variables: BTreeMap<&str, BTreeMap<&str, String>> = BTreeMap::new();
    for atom in relations().flat_map(|relation| relation.tuples.iter().flatten()).filter(|atom| !atom.starts_with('"'))
    {
        if let Some((sig, number)) = atom.rsplit_once('$') {
            let mut name = format!("{}{number}", sig.replace('/', "_"));
            while relations().any(|relation| relation.name == name)
                || sig.ends_with(char::is_numeric) && !name.contains('_')
            {
                name = format!("{}_{number}", &name[..name.len() - number.len()]);
            }
            variables.entry(sig).or_default().insert(atom, name);
        }
    }
    let spelled = |atom: &String| variables.values().find_map(|names| names.get(&atom[..])).unwrap_or(atom).clone();
    let mut lines = Vec::new();
    for relation in relations() {
        let name = if let Role::Field(owner) = &relation.role {
            format!("({owner} <: {})", relation.name)
        } else {
            relation.name.clone()
        };
        let tuples: Vec<String> =
            relation.tuples.iter().map(|tuple| tuple.iter().map(spelled).collect::<Vec<_>>().join(" -> ")).collect();
        lines.push(if tuples.is_empty() { format!("no {name}") } else { format!("{name} = {}", tuples.join(" + ")) });
    }
    lines.push(format!("({property})"));
    let declare = |(sig, names): (&&str, &BTreeMap<&str, String>)| {
        format!(
            "some {}{}: {sig} | ",
            if names.len() > 1 { "disj " } else { "" },
            names.values().cloned().collect::<Vec<_>>().join(", ")
        )
    };
    format!("  {}{{\n    {}\n  }}", variables.iter().map(declare).collect::<String>(), lines.join("\n    "))
}
