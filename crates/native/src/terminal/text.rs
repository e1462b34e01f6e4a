//! Makes text safe to show, and formats it.

use unicode_width::UnicodeWidthStr;

/// Whether a terminal would act on a character, or reorder the line because of it.
pub fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Puts one visible character in the place of each unsafe one but the tab, so that columns stay as they were.
pub fn one_line(text: &str) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    let visible = |character: char| match character {
        '\t' => character,
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + u32::from(character)).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ if is_unsafe(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(visible).collect()
}

pub fn many_lines(text: &str) -> String {
    text.lines().map(|line| one_line(line) + "\n").collect()
}

pub fn pad(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(text.width()))
}

/// Lines of styled cells, in columns.
pub fn aligned(lines: &[Vec<(String, anstyle::Style)>]) -> String {
    let width = |column: usize| lines.iter().filter_map(|line| line.get(column)).map(|(text, _)| text.width()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |cells: &Vec<(String, anstyle::Style)>| {
        let padded = cells
            .iter()
            .zip(&widths)
            .map(|((text, style), width)| format!("{style}{text}{style:#}{}", pad("", width + 3 - text.width())));
        padded.collect::<String>().trim_end().to_owned() + "\n"
    };
    lines.iter().map(line).collect()
}

pub fn milliseconds(ms: f64) -> String {
    match ms {
        ..9.95 => format!("{ms:.1} ms"),
        ..999.5 => format!("{ms:.0} ms"),
        _ => format!("{:.1} s", ms / 1000.0),
    }
}

/// As in `1 file` and `12,000 files`.
pub fn counted(count: f64, noun: &str) -> String {
    let mut digits = format!("{count:.0}");
    for comma in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(comma, ',');
    }
    format!("{digits} {noun}{}", if digits == "1" { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_visible() {
        assert_eq!(one_line("é\t\x1b[2J\r\u{9b}\u{202e}"), "é\t␛[2J␍��");
    }

    #[test]
    fn counts_are_grouped() {
        let texts = [0.0, 1.0, 999.0, 1000.0, 123_456.0, 1_234_567.0].map(|count| counted(count, "file"));
        assert_eq!(texts, ["0 files", "1 file", "999 files", "1,000 files", "123,456 files", "1,234,567 files"]);
    }
}
