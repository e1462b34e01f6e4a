//! The paragraphs that the user names as the oracle: `spec`, or with its module, `this/spec` or `lib/spec`.

use smallscope_alloy::Model;
use smallscope_core::{Span, nearest_name};

/// Whether the paragraph called `name`, which `place` is a part of, is one of `oracle`.
pub(crate) fn is_oracle(model: &Model, oracle: &[String], name: &str, place: Span) -> bool {
    oracle.iter().filter_map(|given| given.strip_suffix(name)).any(|qualifier| {
        let path = qualifier.strip_prefix("this/").unwrap_or(qualifier);
        let modules = model.modules.iter().map(|module| (module.file, &module.path));
        let mut places = modules.chain(model.functions.iter().map(|function| (function.span.file, &function.path)));
        qualifier.is_empty() || places.any(|(file, own)| file == place.file && own == path)
    })
}

/// Says which name stands for no paragraph, if one does. It would protect nothing.
pub fn check_oracle(model: &Model, oracle: &[String]) -> Result<(), String> {
    let functions = model.functions.iter().map(|function| (&function.name, function.span));
    let formulas = model.facts.iter().chain(&model.assertions).map(|each| (&each.name, model[each.body].span));
    let commands = model.commands.iter().map(|command| (&command.label, command.span));
    let macros = model.modules.iter().flat_map(|module| &module.syntax.macros);
    let paragraphs: Vec<(&String, Span)> = functions
        .chain(formulas)
        .chain(commands)
        .chain(macros.map(|each| (&each.name.text, each.name.span)))
        .chain(model.declared_sigs().map(|sig| (&model[sig].name, model[sig].span)))
        .collect();
    let is_known = |given: &&String| {
        paragraphs.iter().any(|&(name, place)| is_oracle(model, std::slice::from_ref(given), name, place))
    };
    let Some(unknown) = oracle.iter().find(|given| !is_known(given)) else { return Ok(()) };
    let own = paragraphs.iter().filter(|(_, place)| model.module_in(place.file).is_some());
    let near = nearest_name(unknown.rsplit('/').next().unwrap_or_default(), own.map(|(name, _)| name.as_str()));
    let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
    Err(format!("the oracle names `{unknown}`, but there is no such paragraph{hint}"))
}
