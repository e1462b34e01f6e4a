use smallscope_core::Diagnostic;

use super::{Parsed, Parser};
use crate::ast::*;
use crate::token::Kind;

const PARAGRAPH_WORDS: [&str; 12] =
    ["abstract", "assert", "check", "enum", "fact", "fun", "let", "module", "open", "pred", "run", "sig"];

impl Parser<'_> {
    pub(super) fn module(mut self) -> Parsed<Module> {
        self.opens()?;
        if self.peek(0) == Kind::Module {
            self.header()?;
        }
        self.opens()?;
        while self.peek(0) != Kind::End {
            self.paragraph()?;
        }
        Ok(self.module)
    }

    pub(super) fn header(&mut self) -> Parsed<()> {
        self.advance(1);
        self.module.name = Some(self.qualified_name()?);
        if self.eat(Kind::OpenBracket) {
            self.module.parameters = self.until(Kind::CloseBracket, "`]`", |parser| {
                let exact = parser.eat(Kind::Exactly);
                Ok(Parameter { name: parser.declared_name()?, exact })
            })?;
        }
        Ok(())
    }

    fn opens(&mut self) -> Parsed<()> {
        while self.at_open() {
            self.open()?;
        }
        Ok(())
    }

    pub(super) fn at_open(&self) -> bool {
        self.peek(usize::from(self.peek(0) == Kind::Private)) == Kind::Open
    }

    pub(super) fn open(&mut self) -> Parsed<()> {
        let private = self.eat(Kind::Private);
        self.advance(1);
        let path = self.qualified_name()?;
        let mut arguments = Vec::new();
        if self.eat(Kind::OpenBracket) {
            arguments = self.until(Kind::CloseBracket, "`]`", Self::sig_reference)?;
        }
        let alias = self.eat(Kind::As).then(|| self.declared_name()).transpose()?;
        self.module.opens.push(Open { path, arguments, alias, private });
        Ok(())
    }

    pub(super) fn paragraph(&mut self) -> Parsed<()> {
        let is_perfect_oracle = self.eat(Kind::OracleMark);
        // On a command this offers a test for pruning, which has no need of any.
        let test_only = self.eat(Kind::TestMark);
        let private = self.peek(0) == Kind::Private;
        match self.peek(usize::from(private)) {
            Kind::Fact | Kind::Assert if !private => self.formula(),
            Kind::Pred | Kind::Fun => self.function(),
            Kind::Let => self.macro_definition(),
            Kind::Enum => self.enumeration(),
            Kind::Run | Kind::Check if !private => self.command(is_perfect_oracle),
            Kind::Name if !private && self.peek(1) == Kind::Colon => self.command(is_perfect_oracle),
            Kind::Sig | Kind::Abstract | Kind::Var | Kind::Private | Kind::Quantifier(_) => self.sig(test_only),
            _ if private => {
                self.advance(1);
                Err(self.unexpected("a signature, predicate, function or macro after `private`"))
            }
            Kind::Open | Kind::Module => {
                Err(Diagnostic::new(self.here(), "`module` comes first in a file, then every `open`, then the rest"))
            }
            _ => Err(self
                .unexpected("a signature, fact, predicate, function, assertion or command")
                .suggesting(self.spelling(0), PARAGRAPH_WORDS)),
        }
    }

    fn formula(&mut self) -> Parsed<()> {
        let is_fact = self.peek(0) == Kind::Fact;
        self.advance(1);
        let name = match self.peek(0) {
            Kind::OpenBrace => None,
            Kind::Text => Some(self.take_name()),
            _ => Some(self.declared_name()?),
        };
        let formula = Formula { name, body: self.block()? };
        if is_fact { &mut self.module.facts } else { &mut self.module.assertions }.push(formula);
        Ok(())
    }

    fn sig_qualifiers(&mut self, test_only: bool) -> Parsed<SigQualifiers> {
        let mut qualifiers = SigQualifiers { test_only, ..SigQualifiers::default() };
        while !self.eat(Kind::Sig) {
            let repeated = match self.peek(0) {
                Kind::Abstract => std::mem::replace(&mut qualifiers.is_abstract, true),
                Kind::Private => std::mem::replace(&mut qualifiers.private, true),
                Kind::Var => std::mem::replace(&mut qualifiers.mutable, true),
                Kind::Quantifier(word) => {
                    let multiplicity = word.multiplicity().ok_or_else(|| self.unexpected("`sig`"))?;
                    std::mem::replace(&mut qualifiers.multiplicity, multiplicity) != Multiplicity::Set
                }
                _ => return Err(self.unexpected("`sig`").suggesting(self.spelling(0), ["sig"])),
            };
            if repeated {
                return Err(Diagnostic::new(self.here(), "this signature already has a qualifier of this kind"));
            }
            self.advance(1);
        }
        Ok(qualifiers)
    }

    fn sig(&mut self, test_only: bool) -> Parsed<()> {
        let qualifiers = self.sig_qualifiers(test_only)?;
        let names = self.separated(Kind::Comma, Self::declared_name)?;
        let parents = if self.eat(Kind::Extends) {
            Parents::Extends(self.sig_reference()?)
        } else if self.eat(Kind::In) {
            Parents::In(self.separated(Kind::Plus, Self::sig_reference)?)
        } else if self.eat(Kind::Equal) {
            Parents::Equals(self.separated(Kind::Plus, Self::sig_reference)?)
        } else {
            Parents::None
        };
        let word = self.spelling(0);
        self.expect(Kind::OpenBrace, "`{`").map_err(|error| error.suggesting(word, ["extends"]))?;
        let fields = self.decls(Kind::CloseBrace, "`,` or `}`")?;
        let fact = (self.peek(0) == Kind::OpenBrace).then(|| self.block()).transpose()?;
        for name in names {
            let parents = parents.clone();
            let fields = fields.clone();
            let fact = fact.clone();
            self.module.sigs.push(Sig { name, qualifiers, parents, fields, fact });
        }
        Ok(())
    }

    fn enumeration(&mut self) -> Parsed<()> {
        let private = self.eat(Kind::Private);
        self.advance(1);
        let name = self.declared_name()?;
        self.expect(Kind::OpenBrace, "`{`")?;
        let members = self.separated(Kind::Comma, Self::declared_name)?;
        self.expect(Kind::CloseBrace, "`,` or `}`")?;
        let sig = |name, qualifiers, parents| Sig { name, qualifiers, parents, fields: Vec::new(), fact: None };
        let plain = SigQualifiers { private, ..SigQualifiers::default() };
        let parent = SigQualifiers { is_abstract: true, is_enum: true, ..plain };
        let member = SigQualifiers { multiplicity: Multiplicity::One, ..plain };
        self.module.sigs.push(sig(name.clone(), parent, Parents::None));
        self.module.sigs.extend(members.into_iter().map(|each| sig(each, member, Parents::Extends(name.clone()))));
        Ok(())
    }

    /// Declarations among any number of commas, and then the closing token.
    fn decls(&mut self, close: Kind, expected: &str) -> Parsed<Vec<Decl>> {
        let mut decls = Vec::new();
        loop {
            while self.eat(Kind::Comma) {}
            if self.eat(close) {
                return Ok(decls);
            }
            decls.push(self.decl()?);
            if self.peek(0) != Kind::Comma && self.peek(0) != close {
                return Err(self.unexpected(expected));
            }
        }
    }

    fn function(&mut self) -> Parsed<()> {
        let private = self.eat(Kind::Private);
        let has_result = self.peek(0) == Kind::Fun;
        self.advance(1);
        let mut parameters = Vec::new();
        let qualifiers = (0..).take_while(|segment| self.peek(2 * segment + 1) == Kind::Slash).count();
        if self.peek(2 * qualifiers + 1) == Kind::Dot {
            let Name { text, span } = self.sig_reference()?;
            self.expect(Kind::Dot, "`.`")?;
            let this = Name { text: "this".to_owned(), span };
            parameters.push(Decl::new(vec![this], Expr::new(ExprKind::Name(text), span)));
        }
        let name = self.declared_name()?;
        if self.eat(Kind::OpenBracket) {
            parameters.extend(self.decls(Kind::CloseBracket, "`,` or `]`")?);
        } else if self.eat(Kind::OpenParen) {
            parameters.extend(self.decls(Kind::CloseParen, "`,` or `)`")?);
        }
        let mut result = None;
        if has_result {
            self.expect(Kind::Colon, "`:` and the type of the result")?;
            result = Some(self.expression()?);
        }
        let body = self.block()?;
        self.module.functions.push(Function { name, private, parameters, result, body });
        Ok(())
    }

    fn macro_definition(&mut self) -> Parsed<()> {
        let private = self.eat(Kind::Private);
        self.advance(1);
        let name = self.declared_name()?;
        let parameters = if self.eat(Kind::OpenBracket) {
            self.until(Kind::CloseBracket, "`]`", Self::declared_name)?
        } else if self.eat(Kind::OpenParen) {
            self.until(Kind::CloseParen, "`)`", Self::declared_name)?
        } else {
            Vec::new()
        };
        let body = if self.eat(Kind::Equal) { self.expression()? } else { self.block()? };
        self.module.macros.push(Macro { name, private, parameters, body });
        Ok(())
    }

    /// A name that is not the label of the next command.
    fn at_reference(&self) -> bool {
        self.at_qualified_name() && self.peek(1) != Kind::Colon
    }

    fn command(&mut self, is_perfect_oracle: bool) -> Parsed<()> {
        let start = self.here();
        let mut label = None;
        if self.peek(0) == Kind::Name {
            label = Some(self.declared_name()?);
            self.advance(1);
        }
        let is_check = self.eat(Kind::Check);
        if !is_check {
            self.expect(Kind::Run, "`run` or `check`")?;
        }
        let mut target = None;
        if self.peek(0) != Kind::OpenBrace {
            target = Some(self.qualified_name()?);
        }
        let target = match target {
            Some(name) if self.peek(0) != Kind::OpenBrace && !self.at_reference() => Target::Named(name),
            name => {
                label = label.or(name);
                if self.at_reference() { Target::Named(self.qualified_name()?) } else { Target::Block(self.block()?) }
            }
        };
        let (overall_scope, scopes) = if self.eat(Kind::For) { self.scopes()? } else { (None, Vec::new()) };
        let expect = self.eat(Kind::Expect).then(|| self.natural()).transpose()?.map(|number| number > 0);
        if self.peek(0) == Kind::Implies {
            return Err(Diagnostic::new(self.here(), "chains of commands are not supported"));
        }
        let span = self.since(start);
        self.module.commands.push(Command {
            span,
            label,
            is_check,
            is_perfect_oracle,
            target,
            overall_scope,
            scopes,
            expect,
        });
        Ok(())
    }

    fn natural(&mut self) -> Parsed<u32> {
        let Kind::Number(value) = self.peek(0) else { return Err(self.unexpected("a number")) };
        self.advance(1);
        Ok(value.unsigned_abs())
    }

    fn at_builtin_scope_subject(&self) -> bool {
        matches!(self.peek(0), Kind::BuiltinSig | Kind::Int | Kind::Seq | Kind::Steps)
    }

    fn scopes(&mut self) -> Parsed<(Option<u32>, Vec<TypeScope>)> {
        let mut overall = None;
        if self.peek(0) != Kind::Exactly {
            let number = self.natural()?;
            if self.at_reference() || self.at_builtin_scope_subject() || matches!(self.peek(0), Kind::Dot | Kind::Colon)
            {
                self.position -= 1;
            } else if self.eat(Kind::But) {
                overall = Some(number);
            } else {
                return Ok((Some(number), Vec::new()));
            }
        }
        Ok((overall, self.separated(Kind::Comma, Self::type_scope)?))
    }

    fn type_scope(&mut self) -> Parsed<TypeScope> {
        let start = self.here();
        let exact = self.eat(Kind::Exactly);
        let size = self.natural()?;
        let mut up_to = None;
        if self.eat(Kind::Dot) {
            self.expect(Kind::Dot, "`..`")?;
            up_to = Some(if matches!(self.peek(0), Kind::Number(_)) { self.natural()? } else { u32::MAX });
        }
        let increment = self.eat(Kind::Colon).then(|| self.natural()).transpose()?;
        let up_to = up_to.or(increment.map(|_| u32::MAX));
        let subject = if self.at_builtin_scope_subject() && self.peek(1) != Kind::Slash {
            self.take_name()
        } else {
            self.qualified_name()?
        };
        if subject.text == "steps" && increment.is_some_and(|increment| increment != 1) {
            return Err(Diagnostic::new(self.since(start), "the number of steps can only grow by 1"));
        }
        Ok(TypeScope { span: self.since(start), exact, size, up_to, increment: increment.unwrap_or(1), subject })
    }
}
