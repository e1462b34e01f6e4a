//! `printf`'s formats.

use super::thread::{Kind, Value};
use super::{Machine, Run};
use crate::code::Operand;
use crate::integer::Int;
use crate::pointer;
use crate::scalar::Scalar;

/// Widths and precisions stop here.
const MOST_WIDTH: usize = 4096;

#[derive(Default)]
struct Conversion {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    bits: u8,
    letter: u8,
}

impl Machine<'_> {
    pub(super) fn print(&mut self, arguments: &[Operand]) -> Run<Value> {
        let mut rest = arguments[1..].iter();
        let text = self
            .format(self.get(arguments[0]), |machine| Ok(rest.next().map_or(Value::OPAQUE, |&it| machine.get(it))))?;
        text.iter().for_each(|text| self.log_output(text));
        Ok(text.map_or(Value::OPAQUE, |text| Value::known(text.len() as i64)))
    }

    pub(super) fn format_list(&mut self, format: Value, list: Value) -> Run<Option<Vec<u8>>> {
        let mut next = self.known(list)?;
        self.format(format, |machine| {
            let spot = machine.touch(next, 8, false, false)?;
            next = pointer::moved(next, 8);
            machine.read(spot, Scalar::Int(Int::LONG)).and_then(|value| machine.settled(value))
        })
    }

    /// `None` if some of the text is not known, or nobody needs it. The strings are read in any case.
    fn format(&mut self, format: Value, mut next: impl FnMut(&mut Self) -> Run<Value>) -> Run<Option<Vec<u8>>> {
        let format = self.known(format)?;
        let Some(format) = self.text(format, usize::MAX)? else { return Ok(None) };
        let mut output = (!self.skips()).then(Vec::new);
        let mut rest = &format[..];
        while let [first, others @ ..] = rest {
            rest = others;
            if *first != b'%' || rest.starts_with(b"%") {
                rest = &rest[usize::from(*first == b'%')..];
                output.iter_mut().for_each(|output| output.push(*first));
                continue;
            }
            let conversion = Conversion::read(&mut rest, || next(self).map(|value| value.bits))?;
            let value = next(self)?;
            let piece = match conversion.letter {
                b's' if value == Value::known(0) => Some(b"(null)".to_vec()),
                b's' => self
                    .known(value)
                    .and_then(|address| self.text(address, conversion.precision.unwrap_or(usize::MAX)))?,
                b'n' => return Err(self.gap("uses `%n`, which is not modelled")),
                _ if value.kind != Kind::Known || output.is_none() => None,
                _ => conversion.spell(value.bits),
            };
            output = output.zip(piece).map(|(output, piece)| [output, conversion.padded(piece)].concat());
        }
        Ok(output)
    }
}

fn take(rest: &mut &[u8], belongs: impl Fn(&u8) -> bool) -> Vec<u8> {
    let taken: Vec<u8> = rest.iter().copied().take_while(belongs).collect();
    *rest = &rest[taken.len()..];
    taken
}

impl Conversion {
    /// From after the `%`. `star` gives the next argument.
    fn read(rest: &mut &[u8], mut star: impl FnMut() -> Run<i64>) -> Run<Self> {
        let mut number = |rest: &mut &[u8]| match rest.strip_prefix(b"*") {
            Some(after) => {
                *rest = after;
                star()
            }
            None => Ok(String::from_utf8_lossy(&take(rest, u8::is_ascii_digit)).parse().unwrap_or(0)),
        };
        let mut flags = take(rest, |byte| b"-+ #0'".contains(byte));
        let width = number(rest)?;
        flags.extend((width < 0).then_some(b'-'));
        let mut precision = None;
        if let Some(after) = rest.strip_prefix(b".") {
            *rest = after;
            precision = usize::try_from(number(rest)?).ok().map(|precision| precision.min(MOST_WIDTH));
        }
        let bits = match &take(rest, |byte| b"hlLqjzt".contains(byte))[..] {
            b"" => 32,
            b"h" => 16,
            b"hh" => 8,
            _ => 64,
        };
        let letter = rest.split_off_first().copied().unwrap_or(0);
        Ok(Self { flags, width: width.unsigned_abs().min(MOST_WIDTH as u64) as usize, precision, bits, letter })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    /// `None` for what is not modelled, such as an address.
    fn spell(&self, bits: i64) -> Option<Vec<u8>> {
        let signed = Int { bits: self.bits, signed: true }.wrap(bits);
        let unsigned = Int { bits: self.bits, signed: false }.wrap(bits) as u64;
        let real = Scalar::Double.to_real(bits);
        let is_real = b"feg".contains(&self.letter.to_ascii_lowercase());
        let sign = |is_negative| match () {
            () if is_negative => "-",
            () if self.has(b'+') => "+",
            () if self.has(b' ') => " ",
            () => "",
        };
        let marked = |prefix| if self.has(b'#') && unsigned != 0 { prefix } else { "" };
        let (prefix, mut digits) = match self.letter.to_ascii_lowercase() {
            b'c' => return Some(vec![bits as u8]),
            b'd' | b'i' => (sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{}{unsigned:o}", marked("0"))),
            b'x' => (marked("0x"), format!("{unsigned:x}")),
            letter if is_real && real.is_finite() && !self.has(b'#') => {
                (sign(real.is_sign_negative()), spell_real(real.abs(), letter, self.precision.unwrap_or(6)))
            }
            _ => return None,
        };
        let mut least = if self.has(b'0') && !self.has(b'-') { self.width.saturating_sub(prefix.len()) } else { 0 };
        if let (Some(precision), false) = (self.precision, is_real) {
            least = precision;
            digits = if digits == "0" { String::new() } else { digits };
        }
        let text = format!("{prefix}{digits:0>least$}");
        Some(if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }.into_bytes())
    }

    fn padded(&self, piece: Vec<u8>) -> Vec<u8> {
        let spaces = vec![b' '; self.width.saturating_sub(piece.len())];
        if self.has(b'-') { [piece, spaces] } else { [spaces, piece] }.concat()
    }
}

fn spell_real(real: f64, letter: u8, precision: usize) -> String {
    let scientific = |precision: usize| {
        let text = format!("{real:.precision$e}");
        let (mantissa, exponent) = text.split_once('e').expect("Rust writes an exponent");
        (mantissa.to_owned(), exponent.parse::<i32>().expect("an exponent is a number"))
    };
    let trimmed = |text: String| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
    };
    let digits = precision.max(1);
    match (letter, scientific(if letter == b'g' { digits - 1 } else { precision })) {
        (b'f', _) => format!("{real:.precision$}"),
        (b'e', (mantissa, exponent)) => format!("{mantissa}e{exponent:+03}"),
        (_, (_, exponent)) if (-4..digits as i32).contains(&exponent) => {
            trimmed(format!("{real:.*}", (digits as i32 - 1 - exponent) as usize))
        }
        (_, (mantissa, exponent)) => format!("{}e{exponent:+03}", trimmed(mantissa)),
    }
}
