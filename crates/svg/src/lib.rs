//! Writes SVG. It uses no style sheet, and draws in the colour of the text around it, so it suits any page.

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Default)]
pub struct Svg(String);

impl Svg {
    pub fn path(&mut self, data: &str, attributes: &str) {
        if !data.is_empty() {
            self.0 += &format!("<path d=\"{data}\" {attributes}/>\n");
        }
    }

    pub fn text(&mut self, place: [f64; 2], anchor: Anchor, text: &str) {
        self.styled_text(place, anchor, text, "");
    }

    pub fn heading(&mut self, place: [f64; 2], anchor: Anchor, text: &str) {
        self.styled_text(place, anchor, text, r#" font-weight="bold""#);
    }

    /// Reads from bottom to top, with its middle at the place.
    pub fn upright_text(&mut self, [x, y]: [f64; 2], text: &str) {
        self.styled_text([x, y], Anchor::Middle, text, &format!(r#" transform="rotate(-90 {x} {y})""#));
    }

    /// The paths of a plot's grid and of its axes.
    pub fn axes(&mut self, grid: &str, axes: &str) {
        self.path(grid, r#"stroke="currentColor" stroke-opacity=".12""#);
        self.path(axes, r#"stroke="currentColor" stroke-opacity=".5""#);
    }

    fn styled_text(&mut self, [x, y]: [f64; 2], anchor: Anchor, text: &str, style: &str) {
        let anchor = ["start", "middle", "end"][anchor as usize];
        let text = escaped(text);
        self.0 +=
            &format!("<text x=\"{x}\" y=\"{y}\" text-anchor=\"{anchor}\" fill=\"currentColor\"{style}>{text}</text>\n");
    }

    pub fn finish(self, [width, height]: [f64; 2], label: &str) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{}\" \
             font-family=\"system-ui, sans-serif\" font-size=\"12\" fill=\"none\">\n{}</svg>\n",
            escaped(label),
            self.0
        )
    }
}

/// For SVG and HTML alike, in an element or in a quoted attribute.
pub fn escaped(text: &str) -> String {
    html_escape::encode_double_quoted_attribute(text).replace(char::is_control, " ")
}

/// A quoted string for Graphviz, which also reads HTML's entities in one.
pub fn dot_string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n"))
}

/// The powers of ten to mark between two of them.
pub fn decade_ticks([bottom, top]: [i32; 2]) -> impl Iterator<Item = i32> {
    (bottom..=top).step_by((top - bottom) as usize / 9 + 1)
}

/// Round numbers from 0 to `end`, at most `most` steps of them.
pub fn round_ticks(end: f64, most: f64) -> impl Iterator<Item = f64> {
    let mut steps = (0..).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
    let step = steps.find(|step| end / step <= most).unwrap_or(1.0);
    (0..).map(move |tick| f64::from(tick) * step).take_while(move |&tick| tick <= end)
}

/// Ten to this power, in seconds.
pub fn time_label(decade: i32) -> String {
    let (unit, power) = [("ns", -9), ("µs", -6), ("ms", -3), ("s", 0)][(decade + 9).clamp(0, 9) as usize / 3];
    format!("{} {unit}", 10f64.powi(decade - power))
}
