//! The smallest stretches of text to replace so that one expression reads as another.

use smallscope_alloy::model::{ExprId, Op, VariableGroup, VariableId};
use smallscope_alloy_syntax::ast::{Binary, Binder, ExprKind};
use smallscope_alloy_syntax::comments;
use smallscope_core::{Edit, Span};

use super::syntax::{Care, Writer, node};

/// Stands for an operand while its parent is printed, to see whether it gets parentheses.
const PLACEHOLDER: &str = "\0";

impl Writer<'_> {
    /// `parent` is the new expression that `new` is an operand of, and which.
    pub fn diff(&self, old: ExprId, new: ExprId, parent: Option<(ExprId, usize)>, edits: &mut Vec<Edit>) {
        if self.is_same(old, new) {
            return;
        }
        let before = &self.model[old];
        let after = &self.model[new];
        let pairs = || before.operands.iter().copied().zip(after.operands.iter().copied());
        let can_descend = self.can_descend(old, new);
        match (before.op, after.op) {
            (Op::Bind(Binder::Quantifier(was), _), Op::Bind(Binder::Quantifier(word), _))
                if can_descend && was != word =>
            {
                let span = Span { end: before.span.start + was.to_string().len() as u32, ..before.span };
                edits.push(Edit { span, text: word.to_string() });
            }
            (Op::Bind(..), Op::Bind(..)) if self.diff_disjointness(old, new, edits) => return,
            (was, op) if can_descend && self.is_same_operator(was, op) => {}
            (Op::And, Op::Or) | (Op::Or, Op::And) if self.diff_connective(old, new, parent, edits) => return,
            (Op::Or, Op::Or) if self.diff_neighbours(old, new, edits) => return,
            (Op::And, Op::And) if self.diff_block(old, new, edits) => return,
            (_, Op::And)
                if after.operands.contains(&old)
                    && self.is_alone_in_block(old)
                    && self.add_members(new, &[old], true, edits) =>
            {
                return;
            }
            _ => return edits.push(self.replacement(old, new, parent)),
        }
        pairs().enumerate().for_each(|(index, (was, operand))| self.diff(was, operand, Some((new, index)), edits));
    }

    /// Whether the operands of one expression can each be made to read as those of another.
    fn can_descend(&self, old: ExprId, new: ExprId) -> bool {
        let before = &self.model[old];
        let after = &self.model[new];
        let can_change = |(&old, &new): (&ExprId, &ExprId)| {
            let is_same_binding =
                self.further_bindings.contains(&old) && self.is_same_operator(self.model[old].op, self.model[new].op);
            self.is_written(old) || self.is_same(old, new) || (is_same_binding && self.can_descend(old, new))
        };
        before.operands.len() == after.operands.len()
            && before.operands.iter().zip(&after.operands).all(can_change)
            && self.declare_alike(before.op, after.op)
            && self.care < Care::Reprinted
    }

    /// Puts `disj` before some variables or takes it away, if that is all that changed.
    fn diff_disjointness(&self, old: ExprId, new: ExprId, edits: &mut Vec<Edit>) -> bool {
        let [before, after] = [old, new].map(|id| &self.model[id]);
        let (Op::Bind(was, these), Op::Bind(binder, those)) = (before.op, after.op) else { return false };
        let groups = || self.model[these].iter().zip(&self.model[those]);
        if was != binder
            || self.care == Care::Reprinted
            || before.operands.len() != after.operands.len()
            || !before.operands.iter().zip(&after.operands).all(|(&old, &new)| self.is_same(old, new))
            || !groups().all(|(one, other)| one.variables == other.variables)
        {
            return false;
        }
        let edit = |(given, _): (&VariableGroup, _)| {
            let name = self.model[given.variables[0]].span;
            let head = self.around(before.span.contains(name).then_some(name)?).0;
            let kept = if given.disjoint { head.trim_end().strip_suffix("disj")? } else { head };
            let text = format!("{}{}", if given.disjoint { "" } else { "disj " }, self.model.sources.text(name));
            Some(Edit { span: Span { start: kept.len() as u32, ..name }, text })
        };
        let own: Option<Vec<Edit>> = groups().filter(|(one, other)| one.disjoint != other.disjoint).map(edit).collect();
        own.map(|own| edits.extend(own)).is_some()
    }

    /// Exchanges the word between two members, if that is all that changed and the grouping stays.
    fn diff_connective(
        &self,
        old: ExprId,
        new: ExprId,
        parent: Option<(ExprId, usize)>,
        edits: &mut Vec<Edit>,
    ) -> bool {
        let &[left, right] = &self.model[old].operands[..] else { return false };
        let op = self.model[new].op;
        let (head, tail) = self.around(self.model[old].span);
        let is_bracketed = head.trim_end().ends_with(['(', '{']) && tail.trim_start().starts_with([')', '}']);
        let stays_whole = is_bracketed
            || parent
                .is_none_or(|(parent, index)| self.model[parent].op == op || !self.needs_parentheses(parent, index));
        let stays_apart = |member: ExprId| {
            let is_looser =
                matches!(self.model[member].op, Op::Or | Op::IfElse | Op::Binary(Binary::Implies | Binary::Iff));
            self.is_written(member) && (op == Op::Or || !is_looser)
        };
        if self.care > Care::Plain || self.model[new].operands != self.model[old].operands {
            return false;
        }
        if !stays_whole || !stays_apart(left) || !stays_apart(right) {
            return false;
        }
        self.exchange_word(self.model[left].span, self.model[right].span, edits)
    }

    /// Joins two neighbours of a longer disjunction with `and`, if that is all that changed.
    fn diff_neighbours(&self, old: ExprId, new: ExprId, edits: &mut Vec<Edit>) -> bool {
        let [before, after] = [old, new].map(|id| &self.model[id].operands[..]);
        let at = before.iter().zip(after).take_while(|(old, new)| old == new).count();
        let (Some(pair @ &[left, right]), Some(&both)) = (before.get(at..at + 2), after.get(at)) else { return false };
        let is_joined = self.model[both].op == Op::And && self.model[both].operands[..] == *pair;
        if self.care > Care::Plain
            || !is_joined
            || before[at + 2..] != after[at + 1..]
            || !pair.iter().all(|&id| self.is_written(id))
        {
            return false;
        }
        let [left, right] = [left, right].map(|id| self.with_parentheses(id));
        !self.model.sources.text(Span { start: left.end, end: right.start, ..left }).contains(['(', ')'])
            && self.exchange_word(left, right, edits)
    }

    /// Of `and` and `or`, unless more than that word and parentheses stand between the two.
    fn exchange_word(&self, left: Span, right: Span, edits: &mut Vec<Edit>) -> bool {
        let gap = Span { start: left.end, end: right.start, ..left };
        let between = self.model.sources.text(gap);
        let word = between.trim_matches(|c: char| c.is_whitespace() || c == '(' || c == ')');
        let other = [("and", "or"), ("or", "and"), ("&&", "||"), ("||", "&&")].into_iter().find(|pair| pair.0 == word);
        let Some(((_, other), at)) = other.zip(between.find(word)) else { return false };
        let start = gap.start + at as u32;
        edits.push(Edit { span: Span { start, end: start + word.len() as u32, ..gap }, text: other.to_owned() });
        true
    }

    /// Adds or removes members of `{ a b }` and leaves the others as they are, if that is all that changed.
    fn diff_block(&self, old: ExprId, new: ExprId, edits: &mut Vec<Edit>) -> bool {
        let before = &self.model[old].operands;
        let after = &self.model[new].operands;
        let span = self.model[old].span;
        let source = &self.model.sources[self.module.file].text;
        if before.is_empty() || !before.iter().all(|&member| self.is_written(member)) {
            return false;
        }
        let is_laid_out =
            source[span.range()].starts_with('{') && before.iter().all(|&member| self.is_on_own_line(member));
        if after.iter().filter(|member| before.contains(member)).eq(before) && before.len() < after.len() {
            return self.add_members(new, before, is_laid_out, edits);
        }
        if !is_laid_out {
            return false;
        }
        let is_subset = after.iter().all(|member| before.contains(member));
        let dropped = before.iter().filter(|member| is_subset && !after.contains(member));
        edits.extend(dropped.map(|&member| Edit { span: self.with_parentheses(member), text: String::new() }));
        is_subset
    }

    fn is_on_own_line(&self, id: ExprId) -> bool {
        let (head, tail) = self.around(self.with_parentheses(id));
        let tail = tail.trim_start_matches([' ', '\t']);
        head.trim_end_matches([' ', '\t']).ends_with('\n')
            && (tail.starts_with(['\r', '\n']) || tail.starts_with("//") || tail.starts_with("--"))
    }

    /// A block of one formula is that formula, so only the text tells.
    fn is_alone_in_block(&self, id: ExprId) -> bool {
        let (head, tail) = self.around(self.with_parentheses(id));
        self.is_written(id)
            && self.is_on_own_line(id)
            && head.trim_end().ends_with('{')
            && tail.trim_start().starts_with('}')
    }

    /// The text before a span, and the text after it.
    fn around(&self, span: Span) -> (&str, &str) {
        let source = &self.model.sources[self.module.file].text;
        (&source[..span.range().start], &source[span.range().end..])
    }

    fn with_parentheses(&self, id: ExprId) -> Span {
        self.model[id].span.with_parentheses(&self.model.sources[self.module.file].text)
    }

    /// Writes each member of `new` that is not one of `kept` beside one that is: on a line of its own if they have theirs.
    fn add_members(&self, new: ExprId, kept: &[ExprId], is_laid_out: bool, edits: &mut Vec<Edit>) -> bool {
        let source = &self.model.sources[self.module.file].text;
        let members = &self.model[new].operands;
        let mut insertions: Vec<(usize, String)> = Vec::new();
        for (index, &member) in members.iter().enumerate().filter(|(_, member)| !kept.contains(member)) {
            let previous = members[..index].iter().rposition(|each| kept.contains(each));
            let neighbour = previous.or_else(|| members.iter().position(|each| kept.contains(each))).unwrap_or(0);
            let span = if is_laid_out {
                self.with_parentheses(members[neighbour])
            } else {
                self.model[members[neighbour]].span
            };
            let range = span.range();
            let text = self.syntax(member).to_string();
            let indent = &source[source[..range.start].rfind('\n').map_or(0, |at| at + 1)..range.start];
            let line_end = source[range.end..].find(['\r', '\n']).map_or(range.end, |length| range.end + length);
            let is_bracketed = source[range.end..].trim_start().starts_with(')');
            let grouped = if self.needs_parentheses(new, index) { format!("({text})") } else { text.clone() };
            let (at, text) = match (is_laid_out, previous.is_some()) {
                (true, true) => (line_end, format!("{}{indent}{text}", self.line_break())),
                (true, false) => (range.start, format!("{text}{}{indent}", self.line_break())),
                _ if is_bracketed || self.needs_parentheses(new, neighbour) || self.care > Care::Qualified => {
                    return false;
                }
                (false, true) => (range.end, format!(" and {grouped}")),
                (false, false) => (range.start, format!("{grouped} and ")),
            };
            match insertions.last_mut() {
                Some(last) if last.0 == at => last.1 += &text,
                _ => insertions.push((at, text)),
            }
        }
        edits.extend(insertions.into_iter().map(|(at, text)| Edit { span: Span::new(self.module.file, at..at), text }));
        true
    }

    fn line_break(&self) -> &'static str {
        if self.model.sources[self.module.file].text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    fn replacement(&self, old: ExprId, new: ExprId, parent: Option<(ExprId, usize)>) -> Edit {
        let span = self.model[old].span;
        let dialect = self.module.syntax.dialect;
        let source = &self.model.sources[self.module.file].text;
        let head = &source[..span.range().start];
        let tail = &source[span.range().end..];
        let mut text = self.syntax(new).to_string();
        let is_delimited =
            head.trim_end().ends_with(['(', '{', '[', ',', '|']) && tail.trim_start().starts_with([')', '}', ']', ',']);
        // The `a` of `a.f` is an argument if `f` is a function, but it is written as an operand of a join.
        let is_loose_receiver = || tail.trim_start().starts_with('.') && self.is_looser_than_join(new);
        let needs_group = |(parent, index)| {
            self.care >= Care::Grouped || self.needs_parentheses(parent, index) || is_loose_receiver()
        };
        // A quantifier's block stands in for its bar.
        let is_barless = parent.is_some_and(|(parent, index)| {
            let is_body = matches!(self.model[parent].op, Op::Bind(..) | Op::Let(_))
                && index + 1 == self.model[parent].operands.len();
            is_body && source[span.range()].starts_with('{') && !head.trim_end().ends_with(['|', '(', '{'])
        });
        // Both reach as far to the right as they can, and the given one did no harm by that.
        let is_as_open = self.care == Care::Plain
            && [old, new].iter().all(|&id| matches!(self.model[id].op, Op::Bind(Binder::Quantifier(_), _)))
            && self.is_on_own_line(old)
            && !source[span.range()].ends_with('}');
        if is_barless {
            text = format!("{{ {text} }}");
        } else if !is_delimited && !is_as_open && parent.is_some_and(needs_group) {
            text = format!("({text})");
        }
        let kept: Vec<String> = comments(&text, dialect).into_iter().map(str::to_owned).collect();
        for comment in
            comments(&source[span.range()], dialect).into_iter().filter(|each| !kept.iter().any(|kept| kept == each))
        {
            text += &format!(" {comment}{}", if comment.starts_with("/*") { "" } else { self.line_break() });
        }
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let gap = |touches: bool| if touches { " " } else { "" };
        let left = gap(head.ends_with(is_word) && text.starts_with(is_word));
        let right = gap(tail.starts_with(is_word) && text.ends_with(is_word));
        Edit { span, text: format!("{left}{text}{right}") }
    }

    fn needs_parentheses(&self, parent: ExprId, index: usize) -> bool {
        let operands = self.model[parent].operands.iter().enumerate().map(|(at, &operand)| {
            let operand = self.syntax(operand);
            if at == index { node(ExprKind::Verbatim(PLACEHOLDER.to_owned(), operand.into())) } else { operand }
        });
        // More text may follow the parent, which a quantifier at its end would swallow.
        let is_body = matches!(self.model[parent].op, Op::Bind(..) | Op::Let(_));
        let is_open_ended = !is_body && self.ends_in_binder(self.model[parent].operands[index]);
        is_open_ended || self.build(parent, operands.collect()).to_string().contains(&format!("({PLACEHOLDER})"))
    }

    fn is_looser_than_join(&self, id: ExprId) -> bool {
        let left = node(ExprKind::Verbatim(PLACEHOLDER.to_owned(), self.syntax(id).into()));
        let join = node(ExprKind::Binary(Binary::Join, left.into(), node(ExprKind::Number(0)).into()));
        join.to_string().starts_with('(')
    }

    fn ends_in_binder(&self, id: ExprId) -> bool {
        let expr = &self.model[id];
        matches!(expr.op, Op::Bind(Binder::Quantifier(_) | Binder::Sum, _) | Op::Let(_))
            || (expr.ty.is_formula && expr.operands.last().is_some_and(|&last| self.ends_in_binder(last)))
    }

    /// Whether two expressions read the same. Their variables may differ in type.
    pub fn is_same(&self, old: ExprId, new: ExprId) -> bool {
        let before = &self.model[old];
        let after = &self.model[new];
        old == new
            || (self.is_same_operator(before.op, after.op)
                && before.operands.len() == after.operands.len()
                && before.operands.iter().zip(&after.operands).all(|(&old, &new)| self.is_same(old, new)))
    }

    fn is_same_operator(&self, old: Op, new: Op) -> bool {
        match (old, new) {
            (Op::Variable(old), Op::Variable(new)) | (Op::Let(old), Op::Let(new)) => self.is_same_name(old, new),
            (Op::Bind(was, _), Op::Bind(binder, _)) => was == binder && self.declare_alike(old, new),
            _ => old == new,
        }
    }

    fn is_same_name(&self, old: VariableId, new: VariableId) -> bool {
        self.model[old].name == self.model[new].name
    }

    fn declare_alike(&self, old: Op, new: Op) -> bool {
        let (Op::Bind(_, old), Op::Bind(_, new)) = (old, new) else { return true };
        let spelled = |bindings: &[VariableGroup]| -> Vec<(bool, Vec<&str>)> {
            let names =
                |variables: &[VariableId]| variables.iter().map(|&each| self.model[each].name.as_str()).collect();
            bindings.iter().map(|group| (group.disjoint, names(&group.variables))).collect()
        };
        spelled(&self.model[old]) == spelled(&self.model[new])
    }
}
