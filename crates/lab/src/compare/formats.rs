//! A table as text for a terminal, LaTeX, a spreadsheet, a program or a browser. Names stay text in each.

use serde_json::{Map, json};
use smallscope_jobs::Status;
use smallscope_native::terminal::style::{self, DIM, NAME, STRONG};
use smallscope_native::terminal::text::{aligned, one_line};
use smallscope_svg::escaped as html_text;

use super::checkers::Answer;
use super::table::{Cell, Judgement, Row, Table, name_of};
use crate::markup::{self, latex_text};

pub fn terminal(table: &Table) -> String {
    let plain = anstyle::Style::new();
    let heading = ["", "truth"].iter().chain(&table.checkers).map(|name| (one_line(name), NAME));
    let mut lines = vec![heading.collect::<Vec<_>>()];
    for (snippet, rows) in table.sections() {
        lines.push(vec![(one_line(snippet), STRONG)]);
        for row in rows {
            let cells = row.cells.iter().map(|cell| {
                let colour = match row.judge(cell) {
                    Some(Judgement::Right) => plain,
                    Some(_) => style::of_status(Status::Finding),
                    None => DIM,
                };
                (row.describe(cell), colour)
            });
            let labels = [format!("  {}", one_line(&row.subject.place())), row.truth_name().to_owned()];
            lines.push(labels.map(|label| (label, plain)).into_iter().chain(cells).collect());
        }
    }
    let summary = table.summary().into_iter().enumerate().map(|(index, row)| {
        row.iter().map(|text| (one_line(text), if index == 0 { NAME } else { plain })).collect::<Vec<_>>()
    });
    format!("{}\n{}\n{}", aligned(&lines), table.headline(), aligned(&summary.collect::<Vec<_>>()))
}

fn latex_cell(cell: &Cell) -> String {
    let mark = match cell.answer {
        Answer::Bug => "cmark",
        Answer::None => "xmark",
        Answer::Unsupported => "nosupport",
        Answer::Crash => "crash",
        Answer::Timeout => "timeout",
        Answer::Absent => "absent",
    };
    format!(" \\{mark}  {:.0}", cell.ms)
}

fn latex_row(row: &Row, truth: Option<&str>) -> String {
    let cells: Vec<String> = truth.map(str::to_owned).into_iter().chain(row.cells.iter().map(latex_cell)).collect();
    format!("& \\textit{{{}}} & {}\\\\\n", latex_text(&row.subject.place()), cells.join(" & "))
}

/// Benchmark Maker's output: rows to paste into a table, under a heading for each snippet.
pub fn log(table: &Table) -> String {
    let sections = table.sections().map(|(snippet, rows)| {
        let rows: String = rows.iter().map(|row| latex_row(row, None)).collect();
        format!("\n===== Verifying {} =====\n{rows}", latex_text(snippet))
    });
    sections.collect()
}

/// A whole document, with the truth and the totals.
pub fn latex_document(table: &Table) -> String {
    let join = |cells: &mut dyn Iterator<Item = &str>| cells.map(latex_text).collect::<Vec<_>>().join(" & ") + "\\\\\n";
    let mut text = include_str!("preamble.tex").to_owned() + &latex_text(&table.headline()) + ".\n\n";
    text += "\\begin{longtable}{lrrrrrrr}\n";
    text.extend(table.summary().iter().map(|row| join(&mut row.iter().map(String::as_str))));
    text += &format!("\\end{{longtable}}\n\n\\begin{{longtable}}{{lll{}}}\n", "r".repeat(table.checkers.len()));
    text += &join(&mut ["snippet", "context", "truth"].into_iter().chain(table.checkers.iter().copied()));
    text += "\\endhead\n";
    for (snippet, rows) in table.sections() {
        text += &format!("\\hline\n\\textbf{{{}}}\n", latex_text(snippet));
        text.extend(rows.iter().map(|row| latex_row(row, Some(row.truth_name()))));
    }
    text + "\\end{longtable}\n\\end{document}\n"
}

pub fn csv(table: &Table) -> String {
    let columns =
        table.checkers.iter().flat_map(|name| ["", " judgement", " ms"].map(|suffix| format!("{name}{suffix}")));
    let heading =
        ["name", "snippet", "context", "bound", "truth"].map(str::to_owned).into_iter().chain(columns).collect();
    let rows = table.rows.iter().map(|row| {
        let subject = row.subject;
        let labels = [
            &subject.name,
            &subject.snippet,
            &subject.context,
            subject.bound.as_deref().unwrap_or_default(),
            row.truth_name(),
        ];
        let cells =
            row.cells.iter().flat_map(|cell| [name_of(cell.answer), name_of(row.judge(cell)), cell.ms.to_string()]);
        labels.map(str::to_owned).into_iter().chain(cells).collect::<Vec<_>>()
    });
    markup::csv([heading].into_iter().chain(rows))
}

/// One line for each program.
pub fn json(table: &Table) -> String {
    let line = |row: &Row| {
        let answers = table.checkers.iter().zip(&row.cells).map(|(name, cell)| {
            ((*name).to_owned(), json!({ "answer": cell.answer, "judgement": row.judge(cell), "ms": cell.ms }))
        });
        let object = json!({
            "version": 1,
            "file": row.subject.name,
            "verdict": row.verdict(),
            "kind": row.truth.kind,
            "ms": row.truth.ms,
            "snippet": row.subject.snippet,
            "context": row.subject.context,
            "bound": row.subject.bound,
            "checkers": answers.collect::<Map<_, _>>(),
        });
        format!("{object}\n")
    };
    table.rows.iter().map(line).collect()
}

pub fn html(table: &Table) -> String {
    let cells = |tag: &str, texts: &mut dyn Iterator<Item = &str>| {
        format!("<tr>{}</tr>\n", texts.map(|text| format!("<{tag}>{}</{tag}>", html_text(text))).collect::<String>())
    };
    let mut page = format!("{}<p>{}.</p>\n<table>\n", include_str!("head.html"), html_text(&table.headline()));
    for (index, row) in table.summary().iter().enumerate() {
        page += &cells(if index == 0 { "th" } else { "td" }, &mut row.iter().map(String::as_str));
    }
    for (snippet, rows) in table.sections() {
        page += &format!("</table>\n<h2>{}</h2>\n<table>\n", html_text(snippet));
        page += &cells("th", &mut ["context", "truth"].into_iter().chain(table.checkers.iter().copied()));
        for row in rows {
            let place = html_text(&row.subject.place());
            let source = html_text(&row.subject.source);
            page += &format!("<tr><td><details><summary>{place}</summary><pre>{source}</pre></details></td>");
            page += &format!("<td>{}</td>", html_text(row.truth_name()));
            page.extend(
                row.cells
                    .iter()
                    .map(|cell| format!("<td class=\"{}\">{}</td>", name_of(row.judge(cell)), row.describe(cell))),
            );
            page += "</tr>\n";
        }
    }
    page + "</table>\n"
}
