//! Where a span of an engine's lies in an attempt, in terms that are the same for every answer.

use smallscope_core::{Sources, Span};

use super::parts::{Access, Sheet};

/// A sheet, the number of its lines before this place that are not open, and a column. No answer moves a fixed place.
pub(super) type Anchor = (usize, usize, usize);

#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub sheet: usize,
    /// From 1.
    pub line: usize,
    /// Open if any of it is, and else hidden if any of it is.
    pub access: Access,
    pub anchor: Anchor,
}

impl Site {
    pub fn is_open(self) -> bool {
        self.access == Access::Open
    }
}

struct Row {
    start: usize,
    access: Access,
    fixed_before: usize,
}

pub(super) struct Layout {
    /// By file id: the sheet and its rows. A library's file has none.
    files: Vec<Option<(usize, Vec<Row>)>>,
}

impl Layout {
    pub fn new(sheets: &[Sheet], sources: &Sources) -> Self {
        let rows = |sheet: &Sheet| {
            let mut rows = Vec::new();
            let mut start = 0;
            let mut fixed_before = 0;
            for line in &sheet.lines {
                rows.push(Row {
                    start,
                    access: if line.has_room() { Access::Open } else { line.access },
                    fixed_before,
                });
                start += line.text.len() + 1;
                fixed_before += usize::from(line.access != Access::Open);
            }
            rows
        };
        let files = sources.iter().map(|source| {
            let is_source = |sheet: &Sheet| sheet.name == source.name && sheet.to_file().text == source.text;
            sheets.iter().position(is_source).map(|index| (index, rows(&sheets[index])))
        });
        Self { files: files.collect() }
    }

    /// `None` for what is built in, which has an empty span or one in a library.
    pub fn site(&self, span: Span) -> Option<Site> {
        let (sheet, rows) = self.files.get(span.file.index())?.as_ref().filter(|_| span.start < span.end)?;
        let [first, last] =
            [span.start, span.end - 1].map(|at| rows.partition_point(|row| row.start <= at as usize) - 1);
        let is_present = |access: &Access| rows[first..=last].iter().any(|row| row.access == *access);
        let access = [Access::Open, Access::Hidden].into_iter().find(is_present).unwrap_or(Access::Locked);
        let anchor = (*sheet, rows[first].fixed_before, span.start as usize - rows[first].start);
        Some(Site { sheet: *sheet, line: first + 1, access, anchor })
    }

    pub fn is_open(&self, span: Span) -> bool {
        self.site(span).is_some_and(Site::is_open)
    }

    /// Of a definition that starts with its name. One that the student completes is still where its name is.
    pub fn definition(&self, name: Span, whole: Span) -> Option<Site> {
        let whole = if whole.file == name.file { name.to(whole) } else { name };
        self.site(whole).filter(|site| !site.is_open()).or_else(|| self.site(name))
    }
}
