//! Times and durations, in seconds. Only differences on one clock are of use, so a time may lack its date or its zone.

const UNITS: [(&str, f64); 7] =
    [("ns", 1e-9), ("us", 1e-6), ("µs", 1e-6), ("ms", 1e-3), ("s", 1.0), ("min", 60.0), ("h", 3600.0)];
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// For a date without one. It has a 29 February.
const LEAP_YEAR: i64 = 2000;

pub(super) fn unit(name: &str) -> Option<f64> {
    UNITS.iter().find(|(own, _)| *own == name).map(|&(_, seconds)| seconds)
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// As in `250ms` or `1.5 s`.
pub(super) fn duration(text: &str) -> Option<f64> {
    let (amount, name) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    Some(number(amount.trim())? * unit(name)?)
}

pub(crate) fn show_duration(seconds: f64) -> String {
    let (amount, unit) = if seconds < 1.0 { (seconds * 1e3, "ms") } else { (seconds, "s") };
    format!("{} {unit}", (amount * 1e3).round() / 1e3)
}

/// A number of `unit`s, a duration since some moment, or a time of day with or without a date before it.
pub(super) fn instant(text: &str, unit: f64) -> Option<f64> {
    number(text).map(|count| count * unit).or_else(|| duration(text)).or_else(|| calendar_time(text))
}

fn calendar_time(text: &str) -> Option<f64> {
    let has_shape = |clock: &[u8]| {
        clock
            .iter()
            .zip(b"00:00:00")
            .all(|(own, shape)| if *shape == b':' { own == shape } else { own.is_ascii_digit() })
    };
    // The last such place, as a web server writes `10/Oct/2000:13:55:36`.
    let start = text.as_bytes().windows(8).rposition(has_shape)?;
    let part = |offset: usize| number(&text[start + offset..][..2]);
    let rest = &text[start + 8..];
    let zone =
        rest.strip_prefix(['.', ',']).map_or(rest, |rest| rest.trim_start_matches(|next: char| next.is_ascii_digit()));
    let fraction = number(&format!("0{}", rest[..rest.len() - zone.len()].replace(',', ".")))?;
    let seconds = part(0)? * 3600.0 + part(3)? * 60.0 + part(6)? + fraction;
    Some(days(&text[..start])? as f64 * 86_400.0 + seconds - offset(zone.trim())?)
}

fn offset(zone: &str) -> Option<f64> {
    if ["", "Z", "UTC", "GMT"].contains(&zone) {
        return Some(0.0);
    }
    let digits = zone.strip_prefix(['+', '-'])?.replace(':', "");
    let (hours, minutes) = digits.split_at_checked(2)?;
    let seconds = number(hours)? * 3600.0 + number(&format!("0{minutes}"))? * 60.0;
    Some(if zone.starts_with('-') { -seconds } else { seconds })
}

/// Since a fixed day. A date of numbers alone starts with its year: `10/12/2024` could be either of two days.
fn days(date: &str) -> Option<i64> {
    let words: Vec<&str> = date.trim_end_matches('T').split(|next: char| !next.is_alphanumeric()).collect();
    let numbers: Vec<i64> = words.iter().filter_map(|word| word.parse::<u16>().ok()).map(i64::from).collect();
    let is_named = |month: &&str| words.iter().any(|word| word.to_lowercase().starts_with(month));
    let (year, month, day) = match (MONTHS.iter().position(is_named).map(|index| index as i64 + 1), &numbers[..]) {
        _ if date.trim().is_empty() => return Some(0),
        (Some(month), &[day]) => (LEAP_YEAR, month, day),
        (Some(month), &[first, second]) => (first.max(second), month, first.min(second)),
        (None, &[year @ 1000..=9999, month @ 1..=12, day]) => (year, month, day),
        _ => return None,
    };
    // A year that starts in March has its leap day last.
    let year = year - i64::from(month < 3);
    Some(365 * year + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_between_times_as_logs_write_them() {
        for (earlier, later, seconds) in [
            ("12", "12.5", 0.5),
            ("1500ms", "2 s", 0.5),
            ("09:14:02,120", "09:15:02.370", 60.25),
            ("2024-02-28T23:59:59Z", "2024-03-01 00:00:00", 86_401.0),
            ("2023-12-31T23:30:00-01:00", "2024-01-01T02:00:00+0130", 0.0),
            ("Nov 30 23:59:58", "Dec  1 00:00:01", 3.0),
            ("31/Jan/2020:23:59:59 +0000", "01/Feb/2020:00:00:09 +0000", 10.0),
        ] {
            let found = instant(later, 1.0).unwrap() - instant(earlier, 1.0).unwrap();
            assert!((found - seconds).abs() < 1e-4, "{earlier} to {later}: {found}");
        }
        for text in ["", "noon", "NaN", "10/12/2024 10:00:00", "10:00:00 PM", "10:00"] {
            assert_eq!(instant(text, 1.0), None, "{text}");
        }
    }
}
