//! A reduction graph in rows, one for each distance from the first term, as SVG and as TikZ.

use std::fmt::Write;

use smallscope_svg::{Anchor, Svg};

use super::latex::formula;

const LONGEST_LABEL: usize = 72;
const CHARACTER_WIDTH: f64 = 6.4;
const BOX_HEIGHT: f64 = 26.0;
const ROW_HEIGHT: f64 = 70.0;
const GAP: f64 = 24.0;
/// Beside the boxes, for the steps that do not lead to the next row.
const MARGIN: f64 = 50.0;
const CENTIMETRES_PER_PIXEL: f64 = 0.03;

pub(crate) struct Term<'a> {
    pub text: &'a str,
    pub row: u32,
    /// Whether it is known to take no step.
    pub is_normal: bool,
    pub is_explored: bool,
}

pub(crate) struct Arrow {
    pub from: usize,
    pub to: usize,
    /// The lines of the rules that make the step.
    pub label: String,
}

pub(crate) struct Picture<'a> {
    terms: &'a [Term<'a>],
    arrows: &'a [Arrow],
    /// The middle of each term's box, and half its width.
    boxes: Vec<[f64; 3]>,
    size: [f64; 2],
}

fn label(text: &str) -> String {
    if text.chars().nth(LONGEST_LABEL).is_none() {
        text.to_owned()
    } else {
        text.chars().take(LONGEST_LABEL).chain(['…']).collect()
    }
}

impl<'a> Picture<'a> {
    /// The terms are in the order of their rows.
    pub fn new(terms: &'a [Term<'a>], arrows: &'a [Arrow]) -> Self {
        let width = |term: &Term<'_>| (label(term.text).chars().count() as f64 * CHARACTER_WIDTH + 16.0).round();
        let rows = || terms.chunk_by(|this, that| this.row == that.row);
        let row_width = |row: &[Term<'_>]| row.iter().map(|term| width(term) + GAP).sum::<f64>() - GAP;
        let whole = rows().map(row_width).fold(0.0, f64::max) + 2.0 * MARGIN;
        let mut boxes = Vec::new();
        for row in rows() {
            let mut left = (whole - row_width(row)) / 2.0;
            for term in row {
                boxes.push([
                    left + width(term) / 2.0,
                    BOX_HEIGHT + f64::from(term.row) * ROW_HEIGHT,
                    width(term) / 2.0,
                ]);
                left += width(term) + GAP;
            }
        }
        let height = boxes.last().map_or(0.0, |[_, y, _]| y + BOX_HEIGHT + GAP);
        Self { terms, arrows, boxes, size: [whole, height] }
    }

    /// The four points of a Bézier curve.
    fn curve(&self, arrow: &Arrow) -> [[f64; 2]; 4] {
        let [x, y, half] = self.boxes[arrow.from];
        let [to_x, to_y, to_half] = self.boxes[arrow.to];
        let edge = BOX_HEIGHT / 2.0;
        if to_y > y {
            let middle = (y + to_y) / 2.0;
            [[x, y + edge], [x, middle], [to_x, middle], [to_x, to_y - edge]]
        } else if to_y == y && arrow.from != arrow.to {
            let inwards = 12f64.copysign(to_x - x);
            let below = y + edge + GAP;
            [[x + inwards, y + edge], [x + inwards, below], [to_x - inwards, below], [to_x - inwards, y + edge]]
        } else {
            let side = (x + half).max(to_x + to_half) + MARGIN * 0.7;
            [[x + half, y + 5.0], [side, y + 15.0], [side, to_y - 15.0], [to_x + to_half, to_y - 5.0]]
        }
    }

    pub fn svg(&self) -> String {
        let mut svg = Svg::default();
        for arrow in self.arrows {
            let [[x0, y0], [x1, y1], [x2, y2], [x3, y3]] = self.curve(arrow);
            let stroke = r#"stroke="currentColor" stroke-opacity=".6""#;
            svg.path(&format!("M{x0:.1} {y0:.1}C{x1:.1} {y1:.1} {x2:.1} {y2:.1} {x3:.1} {y3:.1}"), stroke);
            let length = (x3 - x2).hypot(y3 - y2);
            let [dx, dy] = [x3 - x2, y3 - y2].map(|delta| 7.0 * delta / length);
            let corner = |side: f64| format!("{:.1} {:.1}", x3 - dx + side * dy / 2.0, y3 - dy - side * dx / 2.0);
            svg.path(&format!("M{x3:.1} {y3:.1}L{}L{}z", corner(1.0), corner(-1.0)), r#"fill="currentColor""#);
            let middle = [x0 + 3.0 * (x1 + x2) + x3, y0 + 3.0 * (y1 + y2) + y3].map(|sum| (sum / 8.0).round());
            svg.text([middle[0] + 5.0, middle[1] - 2.0], Anchor::Start, &arrow.label);
        }
        for (term, &[x, y, half]) in self.terms.iter().zip(&self.boxes) {
            let style = match (term.is_normal, term.is_explored) {
                (true, _) => r#"stroke="currentColor" stroke-width="2""#,
                (_, true) => r#"stroke="currentColor" stroke-opacity=".4""#,
                _ => r#"stroke="currentColor" stroke-dasharray="3 3""#,
            };
            svg.path(&format!("M{} {}h{}v{BOX_HEIGHT}H{0}z", x - half, y - BOX_HEIGHT / 2.0, 2.0 * half), style);
            svg.text([x, y + 4.0], Anchor::Middle, &label(term.text));
        }
        svg.finish(self.size, "Reduction graph")
    }

    pub fn tikz(&self) -> String {
        let mut text = "\\begin{tikzpicture}[auto]\n".to_owned();
        for (number, (term, [x, y, _])) in self.terms.iter().zip(&self.boxes).enumerate() {
            let style = if term.is_normal {
                ", very thick"
            } else if term.is_explored {
                ""
            } else {
                ", dashed"
            };
            let [x, y] = [x, y].map(|pixels| pixels * CENTIMETRES_PER_PIXEL);
            let _ = writeln!(text, "\\node[draw{style}] (t{number}) at ({x:.2},-{y:.2}) {{${}$}};", formula(term.text));
        }
        for Arrow { from, to, label } in self.arrows {
            let way = match self.terms[*to].row > self.terms[*from].row {
                _ if from == to => "loop below",
                true => "",
                false => "bend right",
            };
            let _ = writeln!(text, "\\path[->] (t{from}) edge[{way}] node {{\\scriptsize {label}}} (t{to});");
        }
        text + "\\end{tikzpicture}\n"
    }
}
