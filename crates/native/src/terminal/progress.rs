//! The progress bar. It is drawn by the threads that report to it, and has none of its own.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressStyle};

use super::text::one_line;

/// Most jobs end sooner, and never pay for a bar.
const DELAY: Duration = Duration::from_millis(500);
const STEPS: u64 = 1000;

/// What a search is doing.
#[derive(Default)]
pub struct Activity {
    pub text: String,
    /// How much is done, from 0 to 1, if that can be told.
    pub fraction: Option<f64>,
}

pub struct Meter {
    /// Absent if standard error is not a terminal.
    start: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl Meter {
    pub fn new() -> Self {
        Self { start: io::stderr().is_terminal().then(Instant::now), bar: None }
    }

    pub fn show(&mut self, files_done: usize, files: usize, activity: impl FnOnce() -> Activity) {
        let Some(start) = self.start.filter(|start| start.elapsed() >= DELAY) else { return };
        let Activity { text, fraction } = activity();
        let (prefix, fraction) = match files {
            1 => (String::new(), fraction),
            _ => (format!("{files_done}/{files} files "), Some(files_done as f64 / files as f64)),
        };
        let bar = self.bar.get_or_insert_with(|| ProgressBar::new(STEPS).with_elapsed(start.elapsed()));
        bar.set_style(bar_style(fraction.is_some()));
        bar.set_prefix(prefix);
        bar.set_message(one_line(&text.split_whitespace().collect::<Vec<_>>().join(" ")));
        bar.update(|state| state.set_pos((fraction.unwrap_or(0.0) * STEPS as f64) as u64));
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    pub fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

fn bar_style(has_fraction: bool) -> ProgressStyle {
    let colour = if AutoStream::choice(&io::stderr()) == ColorChoice::Never { "" } else { ".cyan" };
    let gauge = if has_fraction { "bar:20" } else { "spinner:" };
    let template = format!("{{{gauge}{colour}}} {{elapsed}} {{prefix}}{{wide_msg}}");
    ProgressStyle::with_template(&template).expect("the template is well formed")
}
