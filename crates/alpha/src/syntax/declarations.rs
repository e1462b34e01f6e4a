//! Declarations, directives and grammar rules.

use smallscope_core::{Diagnostic, Span};

use super::expressions::characters;
use super::lexer::{DIRECTIVES, Token};
use super::parser::{Parsed, Parser};
use super::{
    Associativity, CheckHeader, Declaration, Expression, Grammar, Identifier, Kind, Notation, Relation, Saving,
    TypeKind,
};

impl Parser<'_> {
    /// The next declaration of a file.
    pub fn declaration(&mut self, notation: &Notation) -> Parsed<Option<(Declaration, Span)>> {
        let start = self.begin_declaration();
        let declaration = match (self.peek(0), self.peek(1)) {
            (Token::End, _) if self.open_namespaces == 0 => return Ok(None),
            (Token::End, _) => return Err(self.expected("`).` to close the namespace")),
            (Token::Mark("namespace"), _) => {
                self.advance();
                let name = self.identifier()?;
                self.expect("(")?;
                self.open_namespaces += 1;
                self.deepen()?;
                return Ok(Some((Declaration::EnterNamespace(name), start)));
            }
            (Token::Mark(")"), _) if self.open_namespaces > 0 => {
                self.advance();
                self.open_namespaces -= 1;
                self.depth -= 1;
                Declaration::LeaveNamespace
            }
            (Token::Word(_) | Token::Operator(_), Token::Mark(":" | "::"))
            | (Token::Mark("pred" | "func" | "cnst" | "type"), _) => self.signature(notation)?,
            _ => match self.directive(notation)? {
                Some(directive) => directive,
                None => Declaration::Clause(self.clause(notation)?),
            },
        };
        self.expect(".")?;
        Ok(Some((declaration, self.since(start))))
    }

    /// The next goal or directive typed at the prompt, where the last full stop may be left out.
    pub fn command(&mut self, notation: &Notation) -> Parsed<Option<(Declaration, Span)>> {
        let start = self.begin_declaration();
        if *self.peek(0) == Token::End {
            return Ok(None);
        }
        let command = match self.directive(notation)? {
            Some(directive) => directive,
            None => Declaration::Query(self.expression(notation)?, None),
        };
        if *self.peek(0) != Token::End {
            self.expect(".")?;
        }
        Ok(Some((command, self.since(start))))
    }

    fn signature(&mut self, notation: &Notation) -> Parsed<Declaration> {
        let keyword = if let Token::Mark(_) = self.peek(0) { self.advance() } else { Token::End };
        let name = self.identifier()?;
        Ok(match keyword {
            Token::Mark("pred") => Declaration::Defined(name, self.simple_types(notation)?, None),
            Token::Mark("type") => {
                let mut parameters = Vec::new();
                while !self.eat("=") {
                    parameters.push(self.identifier().map_err(|_| self.expected("`=`"))?);
                }
                Declaration::Abbreviation(name, parameters, self.type_expression(notation)?)
            }
            Token::Mark(_) => {
                let mut arguments = self.simple_types(notation)?;
                self.expect("=")?;
                let (further, result) = self.type_expression(notation)?.uncurry();
                arguments.extend(further);
                Declaration::Defined(name, arguments, Some(result))
            }
            _ if self.eat(":") => Declaration::Constant(name, self.type_expression(notation)?),
            _ => {
                self.advance();
                let (arguments, result) = self.type_expression(notation)?.uncurry();
                Declaration::Defined(name, arguments, Some(result).filter(|ty| !matches!(ty.kind, TypeKind::Prop)))
            }
        })
    }

    fn string(&mut self, what: &str) -> Parsed<String> {
        let fault = self.expected(&format!("{what} in double quotes"));
        if let Token::Text(text) = self.advance() { Ok(text) } else { Err(fault) }
    }

    fn number(&mut self, what: &str, range: std::ops::RangeInclusive<i64>) -> Parsed<i64> {
        let fault = self.expected(what);
        match self.advance() {
            Token::Int(number) if range.contains(&number) => Ok(number),
            _ => Err(fault),
        }
    }

    fn directive(&mut self, notation: &Notation) -> Parsed<Option<Declaration>> {
        let Token::Mark(keyword) = *self.peek(0) else { return Ok(None) };
        // Not a token, since `a#context` is a freshness constraint.
        if let ("#", Token::Word("context")) = (keyword, self.peek(1)) {
            return self.context(notation).map(Some);
        }
        if let ("#", Token::Word(word)) = (keyword, self.peek(1)) {
            let fault = Diagnostic::new(self.here(), format!("there is no directive `#{word}`"));
            return Err(fault.suggesting(&format!("#{word}"), DIRECTIVES.into_iter().chain(["#context"])));
        }
        if !DIRECTIVES.contains(&keyword) && !matches!(keyword, "?" | "?-" | "infixl" | "infixr" | "infixn") {
            return Ok(None);
        }
        self.advance();
        Ok(Some(match keyword {
            "#use" => Declaration::Use(self.string("a file name")?),
            "#open" => Declaration::Open(self.qualified(notation)?),
            "#trace" => Declaration::Trace(self.number("a level, such as 0 or 1", 0..=i64::MAX)? > 0),
            "#type" => Declaration::TypeOf(self.expression(notation)?),
            "#help" => Declaration::Help,
            "#quit" => Declaration::Quit,
            "#save_to_file" => self.nested(|parser| parser.saving(notation))?,
            "#check" | "#validate" | "#invalidate" => {
                let name = self.string("the name of the check")?;
                let bound = self.number("a bound of at most 10000", i64::MIN..=crate::MAX_BOUND.into())?;
                self.expect(":")?;
                let expects = (keyword != "#check").then_some(keyword == "#invalidate");
                let header = CheckHeader { name, bound: bound.try_into().ok(), expects };
                Declaration::Check(header, self.expression(notation)?, None)
            }
            "infixl" => self.infix(Associativity::Left)?,
            "infixr" => self.infix(Associativity::Right)?,
            "infixn" => self.infix(Associativity::None)?,
            _ => Declaration::Query(self.expression(notation)?, None),
        }))
    }

    fn context(&mut self, notation: &Notation) -> Parsed<Declaration> {
        self.advance();
        self.advance();
        let name = self.identifier()?;
        self.expect(":")?;
        let ty = self.type_expression(notation)?;
        self.expect("=")?;
        let frames = match self.expression(notation)? {
            Expression { kind: Kind::Or(frames), .. } => frames,
            only => vec![only],
        };
        Ok(Declaration::Context(Grammar { name, ty, frames }))
    }

    fn infix(&mut self, associativity: Associativity) -> Parsed<Declaration> {
        Ok(Declaration::Infix(self.identifier()?, self.number("a level from 1 to 9", 1..=9)? as u8, associativity))
    }

    fn saving(&mut self, notation: &Notation) -> Parsed<Declaration> {
        let path = self.string("a file name")?;
        let fault = Diagnostic::new(self.here(), r#"expected "backtrack" or "no_backtrack""#);
        let all = match self.advance() {
            Token::Text(mode) if mode == "backtrack" || mode == "no_backtrack" => mode == "backtrack",
            _ => return Err(fault),
        };
        let saving = Some(Saving { path, all });
        let fault = self.expected("`#query` or a check");
        match self.directive(notation)? {
            Some(Declaration::Query(goal, None)) => Ok(Declaration::Query(goal, saving)),
            Some(Declaration::Check(header, property, None)) => Ok(Declaration::Check(header, property, saving)),
            _ => Err(fault),
        }
    }

    fn clause(&mut self, notation: &Notation) -> Parsed<Expression> {
        let head = self.expression(notation)?;
        if !self.eat("-->") {
            return Ok(head);
        }
        let start = head.span;
        let head = threaded(head, 0, 1)?;
        let body = self.alternatives(&mut 2, notation)?;
        Ok(Expression { kind: Kind::Implies(Box::new([body, head])), span: self.since(start) })
    }

    /// The body of a grammar rule, as a goal that reads from the text in variable 0 up to that in variable 1.
    fn alternatives(&mut self, variables: &mut usize, notation: &Notation) -> Parsed<Expression> {
        let start = self.here();
        let mut alternatives = Vec::new();
        while alternatives.is_empty() || self.eat(";") {
            let mut sequence = Vec::new();
            let mut before = 0;
            while sequence.is_empty() || self.eat(",") {
                let (symbol, is_code) = self.grammar_symbol(notation)?;
                let span = symbol.span;
                let after = if *self.peek(0) == Token::Mark(",") { *variables } else { 1 };
                *variables += 1;
                if is_code {
                    sequence.push(threaded(Expression { kind: Kind::List(Vec::new(), None), span }, before, after)?);
                    sequence.push(symbol);
                } else {
                    sequence.push(threaded(symbol, before, after)?);
                }
                before = after;
            }
            alternatives.push(Expression { kind: Kind::Commas(sequence), span: self.since(start) });
        }
        Ok(Expression { kind: Kind::Or(alternatives), span: self.since(start) })
    }

    /// A list of terminals, a nonterminal, or (with `true`) a goal in braces.
    fn grammar_symbol(&mut self, notation: &Notation) -> Parsed<(Expression, bool)> {
        let span = self.here();
        if self.eat("{") {
            let goal = self.expression(notation)?;
            self.expect("}")?;
            return Ok((goal, true));
        }
        let Token::Word(_) = self.peek(0) else {
            let fault = self.expected("a nonterminal, a character, a string, a list or a goal in braces");
            let terminals = match self.advance() {
                Token::Char(character) => characters(&character.to_string(), span),
                Token::Text(text) => characters(&text, span),
                Token::Mark("[") => self.elements(notation).and_then(|items| self.expect("]").map(|()| items))?,
                _ => return Err(fault),
            };
            return Ok((Expression { kind: Kind::List(terminals, None), span: self.since(span) }, false));
        };
        Ok((self.application(notation)?, false))
    }
}

/// The goal that a grammar symbol takes the text from one variable to another.
fn threaded(symbol: Expression, before: usize, after: usize) -> Parsed<Expression> {
    let span = symbol.span;
    // No identifier in a file has a space in it.
    let variable = |number: usize| {
        let name = Identifier { text: format!("Text {number}"), span };
        Expression { kind: Kind::Apply(name, Vec::new()), span }
    };
    let kind = match symbol.kind {
        Kind::Apply(name, arguments) => {
            Kind::Apply(name, [arguments, vec![variable(before), variable(after)]].concat())
        }
        Kind::List(terminals, None) => {
            let text = Expression { kind: Kind::List(terminals, Some(Box::new(variable(after)))), span };
            Kind::Relation(Relation::Equal, Box::new([variable(before), text]))
        }
        _ => return Err(Diagnostic::new(span, "expected a nonterminal")),
    };
    Ok(Expression { kind, span })
}
