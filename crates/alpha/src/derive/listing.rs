use std::fmt::Write;

use crate::program::{Clause, Definitions, Sort, Symbol};
use crate::value::{Name, Printer, Value};

/// The declarations and clauses of derived predicates, as source text.
pub(crate) fn listing(definitions: &Definitions, symbols: &[Symbol]) -> String {
    let mut text = String::new();
    let printer = Printer::new(definitions, []);
    for info in symbols.iter().map(|&symbol| &definitions[symbol]) {
        let types = info.arguments.iter().map(|ty| match definitions.show_type(ty, &[]) {
            tuple if ty.id() == Some(crate::program::TypeId::PAIR) => tuple,
            other => format!("({other})"),
        });
        let _ = writeln!(text, "pred {} {}.", info.name, types.collect::<Vec<_>>().join(" "));
    }
    for &symbol in symbols {
        text.push('\n');
        for &clause in &definitions[symbol].clauses {
            text += &clause_text(&definitions[clause], printer.clone());
        }
    }
    text
}

fn clause_text(clause: &Clause, mut printer: Printer<'_>) -> String {
    let locals = (1..).zip(&clause.scope.0).map(|(number, local)| {
        if local.sort == Sort::Name {
            return Value::Name(Name { stamp: number, text: local.text.clone() });
        }
        let spelling = printer.unused(local.text.split(' ').next().unwrap_or_default());
        printer.call_variable(number, &spelling);
        Value::Variable(number)
    });
    let locals: Vec<Value> = locals.collect();
    let head = printer.call(clause.symbol, clause.head.iter().map(|term| Value::of_term(term, &locals)).collect());
    if clause.body.is_true() {
        format!("{head}.\n")
    } else {
        format!("{head} :- {}.\n", printer.goal(&clause.body, &locals))
    }
}
