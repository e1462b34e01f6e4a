//! Lays out a sequence diagram: lifelines at equal distances, and one message or frame edge below the other.

use smallscope_svg::{Anchor, Svg};

use super::{frame_label, label, lifelines};
use crate::model::{End, Interaction, Lifelines, Message, Model, Signature};

/// A generous width of a character, since the font is the viewer's.
const CHARACTER: f64 = 7.4;
const ROW: f64 = 28.0;
const HEAD: f64 = 26.0;
/// Between a frame and one inside it.
const INSET: f64 = 8.0;
const LINE: &str = r#"stroke="currentColor" stroke-width="1.2""#;
const FAINT: &str = r#"stroke="currentColor" stroke-opacity=".45""#;
const DASHED: &str = r#"stroke="currentColor" stroke-opacity=".45" stroke-dasharray="4 3""#;
const MARK: &str = r##"class="blamed" stroke="#e5484d" stroke-opacity=".35" stroke-width="11" stroke-linecap="round""##;

struct Diagram<'a> {
    signature: &'a Signature,
    svg: Svg,
    /// The numbers of the arrows to mark, and of the next one.
    marked: &'a [u32],
    arrow: u32,
    /// The lifelines that are drawn.
    columns: Vec<usize>,
    /// The place of the first lifeline, and the distance to the next.
    left: f64,
    gap: f64,
    /// How far down the diagram has been drawn.
    y: f64,
    /// How far right.
    right: f64,
}

/// The least and the greatest x of what has been drawn.
type Extent = Option<[f64; 2]>;

fn merged(first: Extent, second: Extent) -> Extent {
    first.into_iter().chain(second).reduce(|first, second| [first[0].min(second[0]), first[1].max(second[1])])
}

fn width_of(text: &str) -> f64 {
    let columns = text.chars().map(|character| if character < '\u{1100}' { 1.0 } else { 1.8 });
    (columns.sum::<f64>() * CHARACTER).ceil()
}

pub fn to_svg(model: &Model) -> String {
    to_svg_marking(model, &[])
}

pub(crate) fn to_svg_marking(model: &Model, marked: &[u32]) -> String {
    let signature = &model.signature;
    let used = Some(lifelines(&model.interaction)).filter(|used| *used != Lifelines::NONE);
    let columns: Vec<usize> = used.unwrap_or(signature.all_lifelines()).iter().collect();
    let widest_name = columns.iter().map(|&lifeline| width_of(signature.lifelines.name(lifeline))).fold(0.0, f64::max);
    let measure = measure(&model.interaction, signature);
    let gap = (widest_name.max(measure.label) + 36.0).max(96.0);
    let left = (widest_name / 2.0 + 12.0).max(measure.stub + (measure.frames + 2.0) * INSET).ceil() + 4.0;
    let mut diagram =
        Diagram { signature, svg: Svg::default(), marked, arrow: 0, columns, left, gap, y: HEAD + 6.0, right: 0.0 };
    diagram.interaction(&model.interaction);
    diagram.finish()
}

#[derive(Default)]
struct Measure {
    label: f64,
    /// The longest arrow from the environment, which enters from the left.
    stub: f64,
    /// The deepest nesting of frames.
    frames: f64,
}

fn measure(interaction: &Interaction, signature: &Signature) -> Measure {
    let framed = |inner: Measure| Measure { frames: inner.frames + 1.0, ..inner };
    match interaction {
        Interaction::Empty | Interaction::Step(_) => Measure::default(),
        Interaction::Message(message) => {
            let label = width_of(&label(message, signature));
            Measure { label, stub: if message.from.lifeline().is_none() { stub(label) } else { 0.0 }, frames: 0.0 }
        }
        Interaction::Loop(_, body) | Interaction::Break(body) => framed(measure(body, signature)),
        Interaction::Combined(operator, operands) => {
            let all =
                operands.iter().map(|operand| measure(operand, signature)).fold(Measure::default(), |all, own| {
                    Measure {
                        label: all.label.max(own.label),
                        stub: all.stub.max(own.stub),
                        frames: all.frames.max(own.frames),
                    }
                });
            if frame_label(operator, signature).is_some() { framed(all) } else { all }
        }
    }
}

/// The length of an arrow with a loose end.
fn stub(label: f64) -> f64 {
    label + 18.0
}

impl Diagram<'_> {
    fn x_of(&self, end: End) -> Option<f64> {
        let column = self.columns.iter().position(|&lifeline| Some(lifeline) == end.lifeline())?;
        Some(self.left + column as f64 * self.gap)
    }

    fn interaction(&mut self, interaction: &Interaction) -> Extent {
        match interaction {
            Interaction::Empty | Interaction::Step(_) => None,
            Interaction::Break(body) => self.frame("break", std::slice::from_ref(body)),
            Interaction::Message(message) => self.message(message),
            Interaction::Loop(kind, body) => self.frame(kind.keyword(), std::slice::from_ref(body)),
            Interaction::Combined(operator, operands) => match frame_label(operator, self.signature) {
                Some(label) => self.frame(&label, operands),
                None => operands.iter().fold(None, |extent, operand| merged(extent, self.interaction(operand))),
            },
        }
    }

    fn frame(&mut self, label: &str, operands: &[Interaction]) -> Extent {
        let top = self.y + 6.0;
        let mut extent = None;
        let mut bottoms = Vec::new();
        self.y += 22.0;
        for operand in operands {
            let start = self.y;
            extent = merged(extent, self.interaction(operand));
            self.y = self.y.max(start + 10.0) + 6.0;
            bottoms.push(self.y);
        }
        let [left, right] = extent.unwrap_or([self.left; 2]);
        let left = left - INSET;
        let tab = width_of(label) + 10.0;
        let right = (right + INSET).max(left + tab + 12.0);
        let bottom = bottoms.pop().unwrap_or(self.y);
        self.svg.path(&format!("M{left} {top}H{right}V{bottom}H{left}z"), FAINT);
        let tab = format!("M{left} {top}v17h{tab}l5-5v-12z");
        self.svg.path(&tab, &format!(r#"{FAINT} fill="currentColor" fill-opacity=".08""#));
        self.svg.heading([left + 5.0, top + 13.0], Anchor::Start, label);
        self.svg.path(&bottoms.iter().map(|y| format!("M{left} {y}H{right}")).collect::<String>(), DASHED);
        self.right = self.right.max(right);
        Some([left, right])
    }

    fn message(&mut self, message: &Message) -> Extent {
        let label = label(message, self.signature);
        let is_marked = self.marked.contains(&self.arrow);
        self.arrow += 1;
        let stroke = if message.is_reply { &format!(r#"{LINE} stroke-dasharray="5 3""#) } else { LINE };
        let reach = stub(width_of(&label));
        let mut targets: Vec<f64> = message.to.iter().filter_map(|&end| self.x_of(end)).collect();
        let origin = self.x_of(message.from).or(targets.iter().copied().reduce(f64::min).map(|first| first - reach))?;
        let leaves = message.from.lifeline().is_some() && targets.len() < message.to.len().max(1);
        targets.extend(leaves.then_some(origin + reach));
        self.y += ROW;
        let y = self.y - 6.0;
        if message.from.lifeline().is_none() {
            self.svg
                .path(&format!("M{origin} {y}h0"), r#"stroke="currentColor" stroke-width="6" stroke-linecap="round""#);
        }
        for &target in &targets {
            let shaft =
                if target == origin { format!("M{origin} {y}h22v10h-22") } else { format!("M{origin} {y}H{target}") };
            if is_marked {
                self.svg.path(&shaft, MARK);
            }
            self.svg.path(&shaft, stroke);
            if target == origin {
                self.arrowhead([origin, y + 10.0], -1.0, message.is_synchronous);
                self.y += 10.0;
            } else if message.may_be_lost {
                self.svg.path(&format!("M{} {}l8 8m0-8l-8 8", target - 4.0, y - 4.0), LINE);
            } else {
                self.arrowhead([target, y], (target - origin).signum(), message.is_synchronous);
            }
        }
        let goes_left = targets.iter().all(|&target| target < origin);
        let (x, anchor) = if goes_left { (origin - 8.0, Anchor::End) } else { (origin + 8.0, Anchor::Start) };
        self.svg.text([x, y - 5.0], anchor, &label);
        let label_end = if goes_left { origin } else { origin + reach };
        let extent = targets.iter().map(|&target| Some([target; 2])).fold(Some([origin, label_end]), merged);
        self.right = extent.map_or(self.right, |[_, right]| right.max(self.right));
        extent
    }

    /// As in UML, that of a synchronous message is filled.
    fn arrowhead(&mut self, [x, y]: [f64; 2], direction: f64, is_filled: bool) {
        let data = format!("M{} {}L{x} {y}l{} 4", x - 8.0 * direction, y - 4.0, -8.0 * direction);
        self.svg.path(&data, &if is_filled { format!(r#"{LINE} fill="currentColor""#) } else { LINE.to_owned() });
    }

    fn finish(mut self) -> String {
        let bottom = self.y + 14.0;
        for (column, &lifeline) in self.columns.iter().enumerate() {
            let x = self.left + column as f64 * self.gap;
            let name = self.signature.lifelines.name(lifeline);
            let width = width_of(name) + 18.0;
            self.svg.path(&format!("M{} 2h{width}V{HEAD}h-{width}z", x - width / 2.0), LINE);
            self.svg.heading([x, 18.0], Anchor::Middle, name);
            self.svg.path(&format!("M{x} {HEAD}V{bottom}"), r#"stroke="currentColor" stroke-opacity=".25""#);
            self.right = self.right.max(x + width / 2.0);
        }
        self.svg.finish([self.right.ceil() + 6.0, bottom + 2.0], "Sequence diagram of the model")
    }
}
