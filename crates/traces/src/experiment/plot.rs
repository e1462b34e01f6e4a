//! The scatter plot of time against length: a panel for each origin, and a block of panels for each table.
//!
//! All panels have the same axes. A verdict has a shape as well as a colour, from Okabe and Ito's palette.

use rustc_hash::FxHashSet;
use smallscope_svg::{Anchor, Svg, decade_ticks, round_ticks, time_label};

use super::{Origin, Row, Table};
use crate::analysis::Verdict;

const COLUMNS: usize = 3;
const CELL: [f64; 2] = [252.0, 206.0];
/// Between a cell's edge and its panel: left, top, right, bottom.
const MARGINS: [f64; 4] = [52.0, 24.0, 8.0, 36.0];
const PANEL: [f64; 2] = [CELL[0] - MARGINS[0] - MARGINS[2], CELL[1] - MARGINS[1] - MARGINS[3]];
const TITLE_HEIGHT: f64 = 26.0;
const BLOCK_HEIGHT: f64 = TITLE_HEIGHT + 2.0 * CELL[1];
/// How far from a point a click may be.
const REACH: f64 = 12.0;
/// Times are drawn as no less than 10 to this power, in seconds.
const LEAST_DECADE: f64 = -9.0;

/// The path of a mark from its centre, and how to stroke it.
fn mark(verdict: Verdict) -> (&'static str, &'static str) {
    match verdict {
        Verdict::Pass => ("h0", r##"stroke="#0072b2" stroke-width="5" stroke-linecap="round""##),
        Verdict::WeakPass => ("h0", r##"stroke="#56b4e9" stroke-width="3" stroke-linecap="square""##),
        Verdict::Inconc => ("m0-3l3 5h-6z", r##"stroke="#e69f00""##),
        Verdict::WeakFail => ("m-3 0h6m-3-3v6", r##"stroke="#e69f00""##),
        Verdict::Fail => ("m-2-2l4 4m0-4l-4 4", r##"stroke="#d55e00""##),
    }
}

pub struct Plot<'a> {
    tables: &'a [Table],
    longest: f64,
    /// The powers of ten, in seconds, at the bottom and the top of a panel.
    decades: [i32; 2],
}

impl<'a> Plot<'a> {
    pub fn new(tables: &'a [Table]) -> Self {
        let rows = || tables.iter().flat_map(|table| &table.rows);
        let bottom = rows().map(|row| decade(row).floor() as i32).min().unwrap_or(-6);
        let top = rows().map(|row| decade(row).ceil() as i32).max().unwrap_or(-3);
        let longest = rows().map(|row| row.length).max().unwrap_or(0).max(1);
        Self { tables, longest: f64::from(longest), decades: [bottom, top.max(bottom + 1)] }
    }

    /// The table and the row that are drawn nearest to a point of the picture, if any is near.
    pub fn pick(&self, [x, y]: [f64; 2]) -> Option<(&'a Table, &'a Row)> {
        let distances = self.tables.iter().enumerate().flat_map(|(block, table)| {
            table.rows.iter().map(move |row| {
                let place = self.place(block, row);
                ((place[0] - x).hypot(place[1] - y), table, row)
            })
        });
        let nearest = distances.min_by(|first, second| first.0.total_cmp(&second.0))?;
        (nearest.0 <= REACH).then_some((nearest.1, nearest.2))
    }

    pub fn to_svg(&self) -> String {
        let mut svg = Svg::default();
        for (block, table) in self.tables.iter().enumerate() {
            svg.heading([4.0, block as f64 * BLOCK_HEIGHT + 17.0], Anchor::Start, &table.title);
            for origin in Origin::ALL {
                self.panel(&mut svg, block, origin);
            }
            // The most frequent verdict goes below the others.
            let mut verdicts =
                Verdict::ALL.map(|verdict| (verdict, table.rows.iter().filter(|row| row.verdict == verdict).count()));
            legend(&mut svg, corner(block, Origin::ALL.len()), &verdicts, table.timeouts.len());
            verdicts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            for (verdict, _) in verdicts {
                let rows = table.rows.iter().filter(|row| row.verdict == verdict);
                marks(&mut svg, verdict, rows.map(|row| self.place(block, row)));
            }
        }
        let size = [COLUMNS as f64 * CELL[0], self.tables.len() as f64 * BLOCK_HEIGHT];
        svg.finish(size, "Analysis time against multi-trace length, by kind and verdict")
    }

    fn across(&self, length: f64) -> f64 {
        (length + 1.0) / (self.longest + 2.0) * PANEL[0]
    }

    fn down(&self, decade: f64) -> f64 {
        let [bottom, top] = self.decades.map(f64::from);
        (top - decade) / (top - bottom) * PANEL[1]
    }

    fn place(&self, block: usize, row: &Row) -> [f64; 2] {
        // By the name, so that a point stays where it is as others come.
        let hash = row
            .name
            .bytes()
            .fold(0u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x9e37_79b1).rotate_left(13));
        let jitter = 0.8 * (f64::from(hash) / f64::from(u32::MAX) - 0.5);
        let [left, top] = corner(block, row.origin as usize);
        [left + self.across(f64::from(row.length) + jitter), top + self.down(decade(row))].map(f64::round)
    }

    fn panel(&self, svg: &mut Svg, block: usize, origin: Origin) {
        let [left, top] = corner(block, origin as usize);
        let [width, height] = PANEL;
        let mut grid = String::new();
        for decade in decade_ticks(self.decades) {
            let y = (top + self.down(f64::from(decade))).round();
            grid += &format!("M{left} {y}h{width}");
            svg.text([left - 5.0, y + 4.0], Anchor::End, &time_label(decade));
        }
        let most_ticks = if self.longest < 10_000.0 { 6.0 } else { 2.0 };
        for length in round_ticks(self.longest, most_ticks) {
            let x = (left + self.across(length)).round();
            grid += &format!("M{x} {top}v{height}");
            svg.text([x, top + height + 14.0], Anchor::Middle, &length.to_string());
        }
        svg.axes(&grid, &format!("M{left} {top}v{height}h{width}"));
        svg.text([left + width / 2.0, top + height + 28.0], Anchor::Middle, "length");
        svg.heading([left, top - 8.0], Anchor::Start, &format!("{} ({})", origin.title(), origin.code()));
    }
}

fn decade(row: &Row) -> f64 {
    row.seconds.log10().max(LEAST_DECADE)
}

/// The top left corner of a panel.
fn corner(block: usize, cell: usize) -> [f64; 2] {
    let top = block as f64 * BLOCK_HEIGHT + TITLE_HEIGHT + (cell / COLUMNS) as f64 * CELL[1];
    [(cell % COLUMNS) as f64 * CELL[0] + MARGINS[0], top + MARGINS[1]]
}

/// All marks of a verdict are one path, which a browser draws far faster than an element for each.
fn marks(svg: &mut Svg, verdict: Verdict, places: impl Iterator<Item = [f64; 2]>) {
    let (shape, stroke) = mark(verdict);
    let mut drawn = FxHashSet::default();
    let fresh = places.map(|place| place.map(|coordinate| coordinate as i32)).filter(|&place| drawn.insert(place));
    svg.path(&fresh.map(|[x, y]| format!("M{x} {y}{shape}")).collect::<String>(), stroke);
}

fn legend(svg: &mut Svg, [left, mut y]: [f64; 2], verdicts: &[(Verdict, usize)], timeouts: usize) {
    svg.heading([left, y - 8.0], Anchor::Start, "Median time, by verdict");
    for &(verdict, count) in verdicts.iter().filter(|(_, count)| *count > 0) {
        y += 20.0;
        marks(svg, verdict, [[left + 4.0, y - 4.0]].into_iter());
        svg.text([left + 16.0, y], Anchor::Start, &format!("{}: {count}", verdict.name()));
    }
    if timeouts > 0 {
        svg.text([left + 16.0, y + 20.0], Anchor::Start, &format!("Timed out, not drawn: {timeouts}"));
    }
}
