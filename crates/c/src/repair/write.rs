//! Changes as edits of the text, laid out like the lines around them.

use std::collections::BTreeSet;

use smallscope_core::{Edit, Span};

use super::change::{Change, in_file};
use super::sections::Section;
use super::shape::{Operation, Shape};
use crate::preprocess::{FILE, tokens};
use crate::syntax::ast::{Expr, ExprKind, StatementId, StatementKind, VariableId};

const ONE_LEVEL: &str = "    ";

/// Orders the insertions at one offset.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// What follows a statement, and then its closing brace. An inner statement has the lower number.
    After {
        statement: StatementId,
        is_brace: bool,
    },
    OpeningBrace,
    Before,
}

struct Writer<'w> {
    shape: &'w Shape<'w>,
    text: &'w str,
    newline: &'static str,
    edits: Vec<(Edit, Place)>,
    /// The bodies without braces that get another statement.
    braced: BTreeSet<StatementId>,
}

/// In order. `None` if they overlap, or one cannot be written.
pub(super) fn edits(shape: &Shape<'_>, changes: &[Change]) -> Option<Vec<Edit>> {
    let newline = if shape.text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut writer = Writer { shape, text: shape.text, newline, edits: Vec::new(), braced: BTreeSet::new() };
    writer.declare_mutex(changes);
    changes.iter().try_for_each(|change| writer.change(change))?;
    std::mem::take(&mut writer.braced).into_iter().for_each(|body| writer.brace(body));
    writer.edits.sort_by_key(|(edit, place)| (edit.span.start, edit.span.end, *place));
    let edits: Vec<Edit> = writer.edits.into_iter().map(|(edit, _)| edit).collect();
    edits.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start).then_some(edits)
}

/// Where a span of the edited text starts in the given one. What is new belongs to the place where it was put.
pub(super) fn before(edits: &[Edit], span: Span) -> Span {
    let mut offset = i64::from(span.start);
    for edit in edits.iter().filter(|_| span.file == FILE) {
        let start = i64::from(edit.span.start);
        if offset < start + edit.text.len() as i64 {
            // An unlock goes with the statement before it.
            offset = offset.min(start - i64::from(edit.text.starts_with([' ', '\r', '\n'])));
            break;
        }
        offset += edit.span.range().len() as i64 - edit.text.len() as i64;
        if offset < i64::from(edit.span.end) {
            break;
        }
    }
    Span { start: offset.max(0) as u32, end: offset.max(0) as u32, ..span }
}

impl<'w> Writer<'w> {
    fn replace(&mut self, range: std::ops::Range<usize>, text: String) {
        self.edits.push((Edit { span: Span::new(FILE, range), text }, Place::Before));
    }

    fn insert(&mut self, offset: usize, text: String, place: Place) {
        self.edits.push((Edit { span: Span::new(FILE, offset..offset), text }, place));
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1)
    }

    fn indentation(&self, offset: usize) -> &'w str {
        let line = &self.text[self.line_start(offset)..offset];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn starts_line(&self, offset: usize) -> bool {
        self.line_start(offset) + self.indentation(offset).len() == offset
    }

    /// The end of the line, if nothing but a comment is left of it.
    fn line_end(&self, offset: usize) -> Option<usize> {
        let rest = self.text[offset..].split(['\n', '\r']).next().unwrap_or_default();
        (tokens(FILE, rest).len() == 1 && !rest.ends_with('\\')).then_some(offset + rest.len())
    }

    /// What parts a statement from the one before it.
    fn separator(&self, id: StatementId) -> String {
        let start = self.shape.extent(id).start as usize;
        if self.starts_line(start) { format!("{}{}", self.newline, self.indentation(start)) } else { " ".to_owned() }
    }

    fn put_before(&mut self, id: StatementId, statement: &str) {
        let start = self.shape.extent(id).start as usize;
        self.braced.extend(self.shape.is_bare(id).then_some(id));
        self.replace(start..start, format!("{statement}{}", self.separator(id)));
    }

    fn put_after(&mut self, id: StatementId, statement: &str) {
        let (at, separator) = self.end_of(id);
        self.braced.extend(self.shape.is_bare(id).then_some(id));
        self.insert(at, format!("{separator}{statement}"), Place::After { statement: id, is_brace: false });
    }

    /// Where the next statement would go, and what comes before that.
    fn end_of(&self, id: StatementId) -> (usize, String) {
        let range = self.shape.extent(id).range();
        match self.line_end(range.end).filter(|_| self.starts_line(range.start)) {
            Some(end) => (end, self.separator(id)),
            None => (range.end, " ".to_owned()),
        }
    }

    /// Gives its text, with the comment after it if it has a line of its own.
    fn remove(&mut self, id: StatementId) -> (&'w str, &'w str) {
        let range = self.shape.extent(id).range();
        let statement = &self.text[range.clone()];
        match self.line_end(range.end).filter(|_| self.starts_line(range.start)) {
            _ if self.shape.is_bare(id) => self.replace(range, ";".to_owned()),
            Some(end) => {
                self.replace(
                    self.line_start(range.start)..(end + self.newline.len()).min(self.text.len()),
                    String::new(),
                );
                return (statement, &self.text[range.end..end]);
            }
            None => self
                .replace(range.start..range.end + usize::from(self.text[range.end..].starts_with(' ')), String::new()),
        }
        (statement, "")
    }

    fn brace(&mut self, body: StatementId) {
        let start = self.shape.extent(body).start as usize;
        let head = self.token_end_before(start);
        self.insert(head, " {".to_owned(), Place::OpeningBrace);
        let (at, separator) = self.end_of(body);
        let closing = if separator == " " { separator } else { format!("{}{}", self.newline, self.indentation(head)) };
        self.insert(at, closing + "}", Place::After { statement: body, is_brace: true });
    }

    fn token_end_before(&self, offset: usize) -> usize {
        tokens(FILE, &self.text[..offset]).pop().map_or(0, |end| end.span.end as usize)
    }

    fn declare_mutex(&mut self, changes: &[Change]) {
        let shape = self.shape;
        let address = format!("&{}", shape.new_mutex);
        let users = changes.iter().filter_map(|change| match change {
            Change::Lock(section) if section.mutex == address => {
                Some(shape.function_of(section.run[0]).start.start as usize)
            }
            _ => None,
        });
        let Some(first) = users.min() else { return };
        let header = shape.subject.program.translations().ok().and_then(|translations| translations[0].pthread_header);
        let include = if header.is_some_and(|offset| offset < first) {
            String::new()
        } else {
            format!("#include <pthread.h>{}", self.newline)
        };
        let declaration = format!("{include}static pthread_mutex_t {} = PTHREAD_MUTEX_INITIALIZER;", shape.new_mutex);
        let previous = self.token_end_before(first);
        match self.line_end(previous).filter(|_| previous > 0) {
            Some(end) => self.replace(end..end, format!("{}{declaration}", self.newline)),
            None => self.replace(
                first..first,
                format!("{}{declaration}{}", if previous > 0 { self.newline } else { "" }, self.newline),
            ),
        }
    }

    fn change(&mut self, change: &Change) -> Option<()> {
        let shape = self.shape;
        let mut rename = |id: &StatementId, old: &str, new: &str| {
            let start = shape.extent(*id).start as usize;
            self.replace(start..start + old.len(), new.to_owned());
        };
        match change {
            Change::Loop(id) => rename(id, "if", "while"),
            Change::Broadcast(id) => rename(id, "pthread_cond_signal", "pthread_cond_broadcast"),
            Change::Order { start, end, name, .. } => self.replace(in_file(*start..*end).range(), name.clone()),
            Change::Unlock { at, mutex } if shape.jumps_out(&[*at]).contains(at) => {
                self.unlock_before_jump(*at, mutex)?
            }
            Change::Unlock { at, mutex } => self.put_after(*at, &shape.spelt(Operation::Unlock, mutex)),
            Change::Move { statement, before } => {
                let (text, comment) = self.remove(*statement);
                let ends_line = self.separator(*before) != " " || !comment.contains("//");
                self.put_before(*before, &format!("{text}{comment}{}", if ends_line { "" } else { self.newline }));
            }
            Change::ByAddress(first, second) => {
                let [one, other] =
                    [first, second].map(|&id| shape.call(id).map(|call| (call.object, shape.source(id))));
                let ((low, early), (high, late)) = (one?, other?);
                let outer = self.separator(*first);
                let inner = if outer == " " {
                    outer.clone()
                } else {
                    format!("{outer}{}", if outer.ends_with('\t') { "\t" } else { ONE_LEVEL })
                };
                let text = format!(
                    "if ({low} < {high}) {{{inner}{early}{inner}{late}{outer}}} \
                     else {{{inner}{late}{inner}{early}{outer}}}"
                );
                self.replace(shape.extent(*first).range(), text);
                self.remove(*second);
            }
            Change::Atomic(variable) => self.make_atomic(*variable)?,
            Change::Lock(section) => self.section(section)?,
        }
        Some(())
    }

    /// One that is declared beside others gets a declaration of its own.
    fn make_atomic(&mut self, variable: VariableId) -> Option<()> {
        let name = self.shape.unit[variable].span;
        let all = tokens(FILE, self.text);
        let position = all.iter().position(|token| token.span == name)?;
        let line = all[..=position].iter().rposition(|token| token.starts_line)?;
        let start = all[line..position]
            .iter()
            .rposition(|token| matches!(token.text, ";" | "}" | "{"))
            .map_or(line, |at| line + at + 1);
        let end = position + all[position..].iter().position(|token| matches!(token.text, "," | ";"))?;
        let first = start
            + all[start..]
                .iter()
                .position(|token| !token.text.starts_with(|it: char| it.is_alphabetic() || it == '_'))?;
        let base_end = all.get((first - usize::from(all[first].text != "*")).checked_sub(1)?)?.span.end as usize;
        let base = self.text.get(all[start].span.start as usize..base_end)?;
        let storage = if base.starts_with("static ") { "static " } else { "" };
        let offset = |at: usize| all[at].span.start as usize;
        if all[position - 1].text == "," {
            self.replace(
                offset(position - 1)..name.start as usize,
                format!("; {storage}_Atomic {} ", &base[storage.len()..]),
            );
        } else {
            self.replace(offset(start) + storage.len()..offset(start) + storage.len(), "_Atomic ".to_owned());
        }
        if all[end].text == "," {
            self.replace(all[end].span.range(), format!("; {base}"));
        }
        Some(())
    }

    fn section(&mut self, section: &Section) -> Option<()> {
        let shape = self.shape;
        let Section { run, mutex } = section;
        let jumps = shape.jumps_out(run);
        let precedes_jump = |id| shape.neighbour(id, 1).is_some_and(|next| jumps.contains(&next));
        let mut calls = section.own_calls(shape);
        let starts_inside = calls.first().is_some_and(|call| call.1 == Operation::Unlock);
        calls.retain(|&(id, operation)| operation == Operation::Lock || !precedes_jump(id));
        let ends_inside =
            calls.last().is_some_and(|&(id, operation)| operation == Operation::Lock && run.contains(&id));
        let (first, last) = (run[0], run[run.len() - 1]);
        let keeps_lock = calls.first() == Some(&(first, Operation::Lock));
        let keeps_unlock = calls.last() == Some(&(last, Operation::Unlock));
        if !starts_inside && !keeps_lock {
            self.put_before(first, &shape.spelt(Operation::Lock, mutex));
        }
        let is_kept = |id| (keeps_lock && id == first) || (keeps_unlock && id == last);
        for &(id, _) in calls.iter().filter(|&&(id, _)| !is_kept(id)) {
            self.remove(id);
        }
        for &jump in &jumps {
            if !shape.neighbour(jump, -1).is_some_and(|id| shape.does(id, Operation::Unlock, mutex)) {
                self.unlock_before_jump(jump, mutex)?;
            }
        }
        if !ends_inside && !keeps_unlock && !jumps.contains(&last) {
            self.put_after(last, &shape.spelt(Operation::Unlock, mutex));
        }
        Some(())
    }

    /// What a `return` reads of shared memory is read first.
    fn unlock_before_jump(&mut self, jump: StatementId, mutex: &str) -> Option<()> {
        let shape = self.shape;
        let unlock = shape.spelt(Operation::Unlock, mutex);
        let is_exposed = |expr: &Expr| {
            shape.is_shared(expr)
                || (matches!(expr.kind, ExprKind::Call(..)) && shape.unit.library_call(expr).is_none())
        };
        if !shape.unit.expressions_within(jump).any(is_exposed) {
            self.put_before(jump, &unlock);
            return Some(());
        }
        let function = shape.function_of(jump);
        let head = self.text.get(function.start.start as usize..function.span.start as usize)?;
        let ty: Vec<&str> =
            head.split_whitespace().filter(|word| !matches!(*word, "static" | "inline" | "extern")).collect();
        let ty = ty.join(" ");
        let space = if ty.ends_with('*') { "" } else { " " };
        let value = shape.source(jump).strip_prefix("return")?.trim_start();
        let body = shape.source(function.body?);
        let name = ["result", "locked_result"].into_iter().find(|name| !body.contains(name))?;
        let separator = self.separator(jump);
        self.braced.extend(shape.is_bare(jump).then_some(jump));
        self.replace(
            shape.extent(jump).range(),
            format!("{ty}{space}{name} = {value}{separator}{unlock}{separator}return {name};"),
        );
        matches!(shape.unit[jump].kind, StatementKind::Return(_)).then_some(())
    }
}
