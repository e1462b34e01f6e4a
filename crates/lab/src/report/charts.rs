//! What a report says in pictures, and how each is drawn: as SVG, and for LaTeX's pgfplots.

use std::collections::HashSet;

use smallscope_svg::{self as svg, Anchor, Svg};

use super::runs::{Cell, Runs};
use crate::markup::latex_text;

const SIZE: [f64; 2] = [560.0, 400.0];
/// The left, top, width and height of the plotted area.
const PANEL: [f64; 4] = [72.0, 12.0, 464.0, 344.0];
const LEGEND_LINE: f64 = 18.0;
/// Okabe and Ito's palette. Lines and marks differ too, for print.
const COLOURS: [&str; 6] = ["0072B2", "D55E00", "009E73", "CC79A7", "E69F00", "56B4E9"];
const DASHES: [(&str, &str); 3] = [("none", "solid"), ("7 3", "dashed"), ("2 3", "dotted")];
const MARKS: [(&str, &str); 3] =
    [("m-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0", "o"), ("m-3-3l6 6m0-6l-6 6", "x"), ("m0-3l3 5h-6z", "triangle")];
/// Points nearer than this share of the panel are drawn once. TeX runs out of memory on many thousands.
const GRAIN: [f64; 2] = [1.0 / 400.0, 1.0 / 60.0];

pub struct Chart {
    pub title: String,
    axes: [Axis; 2],
    series: Vec<(String, Vec<[f64; 2]>)>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Lines,
    Points,
    /// Points on equal axes, with the diagonal.
    Comparison,
}

/// On a logarithmic axis, its ends and the points' coordinates are powers of ten.
#[derive(Clone)]
struct Axis {
    label: String,
    scale: Scale,
    ends: [f64; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Count,
    Seconds,
    Bytes,
}

fn decade(cell: &Cell) -> f64 {
    (cell.outcome.ms / 1000.0).max(1e-6).log10()
}

pub fn all(runs: &Runs) -> Vec<Chart> {
    let scatters = runs.others().map(|other| comparison(runs, other)).chain((runs.all.len() == 1).then(|| sizes(runs)));
    [cactus(runs)]
        .into_iter()
        .chain(scatters)
        .filter(|chart| chart.series.iter().any(|(_, points)| !points.is_empty()))
        .collect()
}

fn cactus(runs: &Runs) -> Chart {
    let series = runs.all.iter().enumerate().map(|(index, run)| {
        let mut times: Vec<f64> =
            runs.cells(index).filter(|(_, cell)| cell.outcome.is_decided()).map(|(_, cell)| decade(cell)).collect();
        times.sort_by(f64::total_cmp);
        let steps =
            (0..).zip(times).flat_map(|(before, time)| [before, before + 1].map(|count| [f64::from(count), time]));
        (run.title.clone(), steps.collect())
    });
    let axes = [("jobs decided".to_owned(), Scale::Count), ("time per job".to_owned(), Scale::Seconds)];
    Chart::new("Jobs decided within a time", axes, series.collect(), Kind::Lines)
}

fn classified(names: &[&str], points: impl Iterator<Item = (usize, [f64; 2])>) -> Vec<(String, Vec<[f64; 2]>)> {
    let mut classes = vec![Vec::new(); names.len()];
    points.for_each(|(class, point)| classes[class].push(point));
    names.iter().zip(classes).map(|(name, points)| (format!("{name}: {}", points.len()), points)).collect()
}

fn sizes(runs: &Runs) -> Chart {
    let points = runs.cells(0).map(|(_, cell)| {
        let bytes: f64 = cell.inputs.iter().map(|input| input.bytes as f64).sum();
        (usize::from(!cell.outcome.is_decided()), [bytes.max(1.0).log10(), decade(cell)])
    });
    let axes = [("input".to_owned(), Scale::Bytes), ("time".to_owned(), Scale::Seconds)];
    Chart::new(
        "Time against the size of the input",
        axes,
        classified(&["decided", "not decided"], points),
        Kind::Points,
    )
}

fn comparison(runs: &Runs, other: usize) -> Chart {
    let points = runs.pairs(other).map(|(_, first, second)| {
        let is_open = !first.outcome.is_decided() || !second.outcome.is_decided();
        (if first.contradicts(second) { 2 } else { usize::from(is_open) }, [decade(first), decade(second)])
    });
    let series = classified(&["the same verdict", "not decided by both", "different verdicts"], points);
    let [first, second] = [0, other].map(|run| runs.all[run].title.clone());
    let title = format!("Time per job: below the diagonal, {second} is faster");
    Chart::new(&title, [(first, Scale::Seconds), (second, Scale::Seconds)], series, Kind::Comparison)
}

impl Axis {
    fn share(&self, value: f64) -> f64 {
        (value - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let decades = svg::decade_ticks(self.ends.map(|end| end as i32));
        match self.scale {
            Scale::Count => svg::round_ticks(self.ends[1], 6.0).map(|count| (count, count.to_string())).collect(),
            Scale::Seconds => decades.map(|decade| (f64::from(decade), svg::time_label(decade))).collect(),
            Scale::Bytes => {
                let label = |decade: i32| {
                    let unit = (decade / 3).clamp(0, 3);
                    format!("{} {}", 10f64.powi(decade - 3 * unit), ["B", "kB", "MB", "GB"][unit as usize])
                };
                decades.map(|decade| (f64::from(decade), label(decade))).collect()
            }
        }
    }
}

impl Chart {
    fn new(title: &str, axes: [(String, Scale); 2], series: Vec<(String, Vec<[f64; 2]>)>, kind: Kind) -> Self {
        let mut index = 0..;
        let axes = axes.map(|(label, scale)| {
            let own = index.next().unwrap_or_default();
            let coordinates = if kind == Kind::Comparison { 0..2 } else { own..own + 1 };
            let values =
                || series.iter().flat_map(|(_, points)| points).flat_map(|point| &point[coordinates.clone()]).copied();
            let low = values().reduce(f64::min).filter(|_| scale != Scale::Count).unwrap_or(0.0).floor();
            Axis { label, scale, ends: [low, values().fold(low + 1.0, f64::max).ceil()] }
        });
        Self { title: title.to_owned(), axes, series, kind }
    }

    /// Each series that has points, with its number, and those of its points that can be told apart.
    fn visible(&self, grain: f64) -> impl Iterator<Item = (usize, &str, Vec<[f64; 2]>)> {
        let grain = if self.kind == Kind::Lines { GRAIN[0] } else { grain };
        self.series.iter().enumerate().filter(|(_, (_, points))| !points.is_empty()).map(
            move |(index, (name, points))| {
                let mut drawn = HashSet::new();
                let is_new = |point: &[f64; 2]| {
                    drawn.insert([0, 1].map(|axis| (self.axes[axis].share(point[axis]) / grain) as i32))
                };
                (index, &name[..], points.iter().copied().filter(is_new).collect())
            },
        )
    }

    pub fn to_svg(&self) -> String {
        let mut svg = Svg::default();
        let [left, top, width, height] = PANEL;
        let [across, up] = &self.axes;
        let x = |value| (left + across.share(value) * width).round();
        let y = |value| (top + (1.0 - up.share(value)) * height).round();
        let mut grid = String::new();
        for (value, label) in across.ticks() {
            grid += &format!("M{} {top}v{height}", x(value));
            svg.text([x(value), top + height + 16.0], Anchor::Middle, &label);
        }
        for (value, label) in up.ticks() {
            grid += &format!("M{left} {}h{width}", y(value));
            svg.text([left - 6.0, y(value) + 4.0], Anchor::End, &label);
        }
        let diagonal = if self.kind == Kind::Comparison {
            format!("L{left} {}l{width} -{height}", top + height)
        } else {
            String::new()
        };
        svg.axes(&grid, &format!("M{left} {top}v{height}h{width}{diagonal}"));
        svg.text([left + width / 2.0, top + height + 36.0], Anchor::Middle, &across.label);
        svg.upright_text([14.0, top + height / 2.0], &up.label);

        let mut bottom = SIZE[1];
        for (index, name, points) in self.visible(GRAIN[0]) {
            bottom += LEGEND_LINE;
            let places = points.iter().map(|point| format!("{} {}", x(point[0]), y(point[1])));
            let colour = COLOURS[index % COLOURS.len()];
            if self.kind == Kind::Lines {
                let data = format!("M{}M{left} {}h22", places.collect::<Vec<_>>().join("L"), bottom - 10.0);
                let dashes = DASHES[index % DASHES.len()].0;
                svg.path(&data, &format!(r##"stroke="#{colour}" stroke-width="2" stroke-dasharray="{dashes}""##));
            } else {
                let places = places.chain([format!("{} {}", left + 11.0, bottom - 10.0)]);
                let data: String = places.map(|place| format!("M{place}{}", MARKS[index].0)).collect();
                svg.path(&data, &format!(r##"stroke="#{colour}""##));
            }
            svg.text([left + 30.0, bottom - 6.0], Anchor::Start, name);
        }
        svg.finish([SIZE[0], bottom], &self.title)
    }

    pub fn to_latex(&self) -> String {
        let mut text =
            "\\begin{tikzpicture}\n\\begin{axis}[grid=major, legend pos=outer north east, legend cell align=left"
                .to_owned();
        for (letter, axis) in ["x", "y"].into_iter().zip(&self.axes) {
            let (places, labels): (Vec<_>, Vec<_>) =
                axis.ticks().into_iter().map(|(place, label)| (place.to_string(), label)).unzip();
            let [low, high] = axis.ends;
            let name = latex_text(&axis.label);
            text += &format!(
                ",\n  {letter}label={{{name}}}, {letter}min={low}, {letter}max={high}, scaled {letter} ticks=false"
            );
            text += &format!(",\n  {letter}tick={{{}}}, {letter}ticklabels={{{}}}", places.join(","), labels.join(","));
        }
        text += "]\n";
        for (index, name, points) in self.visible(GRAIN[1]) {
            let [red, green, blue] =
                [0, 2, 4].map(|at| u8::from_str_radix(&COLOURS[index % COLOURS.len()][at..at + 2], 16).unwrap_or(0));
            let style = match self.kind {
                Kind::Lines => format!("thick, {}", DASHES[index % DASHES.len()].1),
                _ => format!("only marks, mark={}", MARKS[index].1),
            };
            text +=
                &format!("\\addplot[color={{rgb,255:red,{red};green,{green};blue,{blue}}}, {style}] coordinates {{\n");
            text.extend(points.iter().map(|[x, y]| format!("({x:.3},{y:.3})\n")));
            text += &format!("}};\n\\addlegendentry{{{}}}\n", latex_text(name));
        }
        if let (Kind::Comparison, [low, high]) = (self.kind, self.axes[0].ends) {
            text += &format!("\\addplot[gray, forget plot] coordinates {{({low},{low}) ({high},{high})}};\n");
        }
        text + "\\end{axis}\n\\end{tikzpicture}\n"
    }
}
