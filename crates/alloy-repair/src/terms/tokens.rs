//! The distance between terms, without printing them.

use smallscope_alloy::model::Op;
use smallscope_alloy_syntax::ast::{Binary, Binder, Quantifier};

use super::{Term, Terms};

/// What a token of the printed term would be.
#[derive(PartialEq)]
enum Token<'a> {
    Op(Op),
    Word(Binder),
    Text(&'a str),
}

impl Terms {
    /// The Levenshtein distance between the tokens of two terms, as if both were written in the same style.
    pub fn distance(&self, old: Term, new: Term) -> u32 {
        strsim::generic_levenshtein(&self.tokens(old), &self.tokens(new)) as u32
    }

    pub fn token_count(&self, term: Term) -> usize {
        self.tokens(term).len()
    }

    fn tokens(&self, term: Term) -> Vec<Token<'_>> {
        let mut tokens = Vec::new();
        self.spell(term, &mut tokens);
        tokens
    }

    fn spell<'a>(&'a self, term: Term, tokens: &mut Vec<Token<'a>>) {
        let op = self[term].op;
        let operands = self.written_operands(term);
        match op {
            Op::Variable(variable) => tokens.push(Token::Text(&self.model[variable].name)),
            Op::Binary(_) | Op::And | Op::Or | Op::IfElse => {
                for (index, &operand) in operands.iter().enumerate() {
                    match op {
                        _ if index == 0 => {}
                        Op::Binary(Binary::Compare { comparison, negated: true }) => {
                            tokens.extend(
                                [Op::NOT, Op::Binary(Binary::Compare { comparison, negated: false })].map(Token::Op),
                            );
                        }
                        _ => tokens.push(Token::Op(op)),
                    }
                    self.spell(operand, tokens);
                }
            }
            Op::Bind(binder, bindings) => {
                tokens.extend((binder != Binder::Comprehension).then_some(Token::Word(binder)));
                for (group, &bound) in self.model[bindings].iter().zip(operands) {
                    tokens.extend(group.disjoint.then_some(Token::Text("disj")));
                    tokens.extend(
                        group
                            .variables
                            .iter()
                            .flat_map(|&each| [Token::Text(&self.model[each].name), Token::Text(",")]),
                    );
                    tokens.pop();
                    tokens.push(Token::Text(":"));
                    self.spell(bound, tokens);
                    tokens.push(Token::Text(","));
                }
                tokens.pop();
                tokens.push(Token::Text("|"));
                self.spell(operands[operands.len() - 1], tokens);
            }
            Op::Let(variable) => {
                tokens.extend([Token::Text("let"), Token::Text(&self.model[variable].name), Token::Op(Op::EQUAL)]);
                self.spell(operands[0], tokens);
                tokens.push(Token::Text("|"));
                self.spell(operands[1], tokens);
            }
            _ => {
                let word = |word: Quantifier| Token::Word(Binder::Quantifier(word));
                tokens.push(if let Op::Counted(counted) = op { word(counted) } else { Token::Op(op) });
                operands.iter().for_each(|&operand| self.spell(operand, tokens));
            }
        }
    }
}
