//! A report for a terminal, a browser, a spreadsheet or LaTeX. Names stay text in each.

use anstyle::Style;
use smallscope_native::terminal::style::{NAME, STRONG};
use smallscope_native::terminal::text::{aligned, milliseconds, one_line};
use smallscope_svg::escaped;

use super::charts;
use super::runs::{Cell, Runs};
use super::tables::{Table, summary};
use crate::markup::{self, latex_text};

pub fn terminal(runs: &Runs) -> String {
    let table = |table: &Table| {
        let styled = |cells: &[String], style| cells.iter().map(|text| (one_line(text), style)).collect();
        let rows = table.rows.iter().map(|row| styled(row, Style::new()));
        let lines: Vec<_> = [styled(&table.heading, NAME)].into_iter().chain(rows).collect();
        format!("{STRONG}{}{STRONG:#}\n{}", one_line(&table.title), aligned(&lines))
    };
    summary(runs).iter().map(table).collect::<Vec<_>>().join("\n")
}

pub fn csv(runs: &Runs) -> String {
    const FIELDS: [&str; 7] = ["verdict", "verdicts", "status", "ms", "message", "command", "sha256"];
    let prefix = |title: &str| if runs.all.len() > 1 { format!("{title} ") } else { String::new() };
    let columns = runs.all.iter().flat_map(|run| FIELDS.map(|field| prefix(&run.title) + field));
    let heading = ["job".to_owned(), "verb".to_owned()].into_iter().chain(columns).collect();
    let fields = |cell: &Cell| {
        let outcome = cell.outcome.clone();
        let digests = cell.inputs.iter().filter_map(|input| input.sha256.as_deref());
        let digests = digests.collect::<Vec<_>>().join(" ");
        [
            outcome.verdict,
            cell.verdicts(),
            outcome.status,
            outcome.ms.to_string(),
            outcome.message,
            cell.command.clone(),
            digests,
        ]
    };
    let rows = runs.rows.iter().map(|row| {
        let cells = row.cells.iter().flat_map(|cell| cell.as_ref().map(fields).unwrap_or_default());
        [row.name.clone(), row.kind.clone()].into_iter().chain(cells).collect()
    });
    markup::csv([heading].into_iter().chain(rows))
}

pub fn latex(runs: &Runs) -> String {
    // The braces keep a row that starts with `[` or `*` from being read as part of the line break before it.
    let line = |cells: &[String]| {
        format!("{{}}{} \\\\\n", cells.iter().map(|text| latex_text(text)).collect::<Vec<_>>().join(" & "))
    };
    let mut text = include_str!("preamble.tex").to_owned();
    for Table { title, heading, rows, text_columns } in summary(runs) {
        let columns = "l".repeat(text_columns) + &"r".repeat(heading.len() - text_columns);
        text += &format!("\n\\subsection*{{{}}}\n\\begin{{longtable}}[l]{{{columns}}}\n", latex_text(&title));
        text += &format!("\\toprule\n{}\\midrule\n\\endhead\n", line(&heading));
        text.extend(rows.iter().map(|row| line(row)));
        text += "\\bottomrule\n\\end{longtable}\n";
    }
    for chart in charts::all(runs) {
        text += &format!("\n\\subsection*{{{}}}\n{}", latex_text(&chart.title), chart.to_latex());
    }
    text + "\n\\end{document}\n"
}

pub fn html(runs: &Runs) -> String {
    let mut page = include_str!("head.html").to_owned() + "<div class=\"charts\">\n";
    for chart in charts::all(runs) {
        page += &format!("<section>\n<h2>{}</h2>\n{}</section>\n", escaped(&chart.title), chart.to_svg());
    }
    page += "</div>\n";
    for table in summary(runs) {
        let row = |tag: &str, cells: &[String]| {
            let class = |column| if column < table.text_columns { "" } else { " class=\"figure\"" };
            let cells = cells
                .iter()
                .enumerate()
                .map(|(column, text)| format!("<{tag}{}>{}</{tag}>", class(column), escaped(text)));
            format!("<tr>{}</tr>\n", cells.collect::<String>())
        };
        page += &format!("<h2>{}</h2>\n<table>\n{}", escaped(&table.title), row("th", &table.heading));
        page.extend(table.rows.iter().map(|cells| row("td", cells)));
        page += "</table>\n";
    }
    page += "<details>\n<summary>Every job</summary>\n<table>\n<tr><th>job</th><th>verb</th>";
    page.extend(runs.all.iter().map(|run| format!("<th>{}</th><th class=\"figure\">time</th>", escaped(&run.title))));
    for row in &runs.rows {
        page += &format!("</tr>\n<tr><td>{}</td><td>{}</td>", escaped(&row.name), escaped(&row.kind));
        page.extend(row.cells.iter().map(|cell| cell.as_ref().map_or("<td></td><td></td>".to_owned(), html_cells)));
    }
    page + "</tr>\n</table>\n</details>\n</main>\n"
}

fn html_cells(cell: &Cell) -> String {
    let outcome = &cell.outcome;
    let verdicts = escaped(&cell.verdicts());
    let verdicts = cell
        .address
        .as_ref()
        .map(|address| format!("<a href=\"{}\">{verdicts}</a>", escaped(address)))
        .unwrap_or(verdicts);
    let status = escaped(&outcome.status);
    let message = escaped(&outcome.message);
    let time = milliseconds(outcome.ms);
    format!("<td data-status=\"{status}\" title=\"{message}\">{verdicts}</td><td class=\"figure\">{time}</td>")
}
