//! Mistakes that the grammar lets pass, so that they show as some other fault of their declaration.

use smallscope_core::{Diagnostic, Span};

use super::Notation;
use super::lexer::{DIRECTIVES, Token};
use super::parser::Parser;

fn can_end(token: &Token<'_>) -> bool {
    match token {
        Token::Mark(mark) => {
            matches!(*mark, ")" | "]" | "}" | "_" | "!" | "true" | "false" | "type" | "name_type" | "prop")
        }
        token => !matches!(token, Token::Operator(_) | Token::End),
    }
}

fn can_start(token: &Token<'_>) -> bool {
    match token {
        Token::Mark(mark) => {
            let keywords = ["pred", "func", "cnst", "type", "namespace", "infixl", "infixr", "infixn", "?", "?-", "#"];
            keywords.contains(mark) || DIRECTIVES.contains(mark)
        }
        token => matches!(token, Token::Word(_)),
    }
}

fn advice(operator: &str) -> &'static str {
    match operator {
        "\\=" | "\\==" | "=\\=" | "!=" | "<>" => "write `X # Y` if the two are names, and `not(X = Y)` otherwise",
        "==" | "===" => "write `=`",
        "=<" => "write `<=`",
        "\\+" => "write `not(Goal)`",
        _ => "an operator needs a declaration, and `infixl`, `infixr` or `infixn` to stand between its operands",
    }
}

impl Parser<'_> {
    /// A better account of a fault in the declaration that was read last, or that failed to be.
    pub fn explain(
        &self,
        fault: &Diagnostic,
        notation: &Notation,
        is_declared: impl Fn(&str) -> bool,
    ) -> Option<Diagnostic> {
        let tokens = self.latest_tokens();
        let indentation = |span: Span| {
            let before = &self.text[..span.start as usize];
            before.chars().rev().take_while(|character| !matches!(character, '\n' | '\r')).count()
        };
        let margin = indentation(tokens.first()?.1);
        let is_signature =
            matches!(tokens[0].0, Token::Mark("pred" | "func" | "cnst" | "type" | "infixl" | "infixr" | "infixn"))
                || matches!(tokens.get(1), Some((Token::Mark(":" | "::"), _)));
        let mut brackets = 0;
        for pair in tokens.windows(2) {
            let [(token, span), (next, next_span)] = pair else { continue };
            match token {
                Token::Mark("(" | "[" | "{") => brackets += 1,
                Token::Mark(")" | "]" | "}") => brackets -= 1,
                Token::Mark(".") => continue,
                _ => {}
            }
            for (token, span) in pair.iter().filter(|_| !is_signature) {
                if let Token::Operator(operator) = token
                    && !notation.infix.contains_key(*operator)
                    && !is_declared(operator)
                {
                    let fault = Diagnostic::new(*span, format!("there is no operator `{operator}`"));
                    return Some(fault.with_help(advice(operator)));
                }
            }
            let breaks_line = || self.text[span.end as usize..next_span.start as usize].contains(['\n', '\r']);
            let is_gap = brackets == 0 && can_end(token) && can_start(next) && breaks_line();
            if is_gap && fault.span.end > span.end && indentation(*next_span) <= margin {
                let fault = Diagnostic::new(*span, "expected `.` after this");
                return Some(fault.with_help("without a full stop, the next line is read as a part of this one"));
            }
        }
        None
    }
}
