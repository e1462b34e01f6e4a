//! Text is always styled; the console strips the styles where they are not wanted.

use anstyle::{AnsiColor, Style};
use smallscope_jobs::Status;

pub const STRONG: Style = Style::new().bold().underline();
pub const NAME: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();

pub fn of_status(status: Status) -> Style {
    let colour = match status {
        Status::Success => AnsiColor::Green,
        Status::Undecided => AnsiColor::Yellow,
        Status::Finding | Status::Invalid => AnsiColor::Red,
    };
    colour.on_default().bold()
}
