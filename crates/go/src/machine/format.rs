//! `fmt`'s verbs. A value's `Error` and `String` methods are Go code, so formatting takes two passes: the first lists
//! the values that have them, the library calls them, and the second puts in their texts.
//!
//! A text that could differ from Go's is a stand-in: it can be printed, but no run may depend on it.

use super::accesses::Touch;
use super::builtins::{Words, rune_of};
use super::execute::Turn;
use super::heap::Word;
use super::scalars::float;
use super::state::Goroutine;
use super::{Executed, Machine};
use crate::program::{Scalar, Source, Type, TypeId};

/// The library's styles.
const FORMATTED: i64 = 0;
const LINE: i64 = 2;

const MOST_DEPTH: usize = 20;
const MOST_WIDTH: usize = 1000;
const MOST_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
struct Verb {
    letter: u8,
    width: usize,
    precision: Option<usize>,
    plus: bool,
    minus: bool,
    sharp: bool,
    zero: bool,
    space: bool,
}

impl Verb {
    /// Whether it is known what Go prints for a value of this kind.
    fn is_exact_for(self, scalar: Scalar) -> bool {
        let letters: &[u8] = match scalar {
            Scalar::Bool if self.sharp => b"v",
            Scalar::Bool => b"vt",
            Scalar::String if self.sharp => b"v",
            Scalar::String if self.precision.is_some() || self.plus => b"vs",
            Scalar::String => b"vsqxX",
            Scalar::Float(_) if self.sharp => b"",
            Scalar::Float(_) => b"vfFeg",
            _ if self.precision.is_some() || self.sharp && self.zero => b"",
            Scalar::Signed(_) if self.sharp => b"vx",
            _ if self.sharp => b"x",
            _ if self.zero || self.plus => b"vdboxX",
            _ => b"vdboxXcqU",
        };
        letters.contains(&self.letter) && !self.space && (scalar.is_number() || !self.zero)
    }
}

/// The model's types in these have other fields than Go's.
const MODELLED_PACKAGES: [&str; 9] =
    ["atomic.", "bytes.", "context.", "list.", "rand.", "reflect.", "strings.", "sync.", "time."];

struct Formatter<'m> {
    machine: &'m Machine<'m>,
    out: Vec<u8>,
    texts: std::slice::Iter<'m, Word>,
    describable: Vec<(TypeId, Vec<Word>)>,
    /// The slices, maps and referents that it has read.
    memory: Vec<Touch>,
    /// An input that the text depends on.
    source: Option<Source>,
    is_exact: bool,
}

impl Machine<'_> {
    /// `arguments` are a style, a format and a slice of operands.
    fn format<'m>(&'m self, arguments: &[Word], texts: &'m [Word]) -> Formatter<'m> {
        let mut formatter = Formatter {
            machine: self,
            out: Vec::new(),
            texts: texts.iter(),
            describable: Vec::new(),
            memory: Vec::new(),
            source: texts.iter().find_map(|text| text.source()).or(arguments[1].source()),
            is_exact: true,
        };
        let operands = formatter.read(arguments[2], 2 * arguments[3].int() as usize).chunks(2);
        match arguments[0].int() {
            FORMATTED => formatter.formatted(self.strings.get(arguments[1]), &operands.collect::<Vec<_>>()),
            style => formatter.listed(operands, style == LINE),
        }
        formatter
    }

    pub(super) fn formatted_memory(&self, arguments: &[Word]) -> Vec<Touch> {
        self.format(arguments, &[]).memory
    }

    /// The first pass is the one that counts as reading the operands, since only a traced run makes the second.
    pub(super) fn describable(&mut self, goroutine: &Goroutine, turn: &Turn, arguments: &[Word]) -> Executed<Words> {
        let Formatter { describable: values, memory, .. } = self.format(arguments, &[]);
        for touch in memory {
            self.before_touching(goroutine, turn, touch)?;
        }
        self.interfaces_of(&values)
    }

    pub(super) fn render(&mut self, arguments: &[Word]) -> Executed<Word> {
        let Formatter { out, source, is_exact, .. } = self.format(arguments, self.elements(&arguments[5..], 1));
        Ok(self.strings.intern(&out)?.marked(source.or((!is_exact).then_some(Source::FORMAT))))
    }
}

impl<'m> Formatter<'m> {
    /// No words at all behind `nil`.
    fn read(&mut self, pointer: Word, len: usize) -> &'m [Word] {
        let Some(start) = pointer.as_pointer() else { return &[] };
        let words = self.machine.state.heap.read(start, len);
        self.memory.push(Touch::reading(start, len));
        self.source = self.source.or_else(|| words.iter().find_map(|word| word.source()));
        words
    }

    fn put(&mut self, text: &str) {
        self.out.extend(text.bytes());
    }

    fn listed<'w>(&mut self, operands: impl Iterator<Item = &'w [Word]>, is_line: bool) {
        let mut last_was_string = None;
        for operand in operands {
            let types = &self.machine.program.types;
            let is_string =
                self.machine.dynamic(operand).is_some_and(|(ty, _)| types.scalar(ty) == Some(Scalar::String));
            if last_was_string.replace(is_string).is_some_and(|was_string| is_line || !was_string && !is_string) {
                self.put(" ");
            }
            self.operand(operand, Verb { letter: b'v', ..Verb::default() }, 0, true);
        }
        self.put(if is_line { "\n" } else { "" });
    }

    fn formatted(&mut self, format: &[u8], operands: &[&[Word]]) {
        let mut bytes = format.iter().copied();
        let mut next = 0;
        let mut has_index = false;
        while let Some(byte) = bytes.next() {
            if byte != b'%' {
                self.out.push(byte);
                continue;
            }
            let mut verb = Verb::default();
            while verb.letter == 0 {
                let is_at_flags = verb.width == 0 && verb.precision.is_none();
                let number = verb.precision.as_mut().unwrap_or(&mut verb.width);
                match bytes.next() {
                    Some(b'0') if is_at_flags => verb.zero = true,
                    Some(digit @ b'0'..=b'9') => *number = (*number * 10 + usize::from(digit - b'0')).min(MOST_WIDTH),
                    Some(b'*') => {
                        let width = operands.get(next).map_or(-1, |width| width[1].int());
                        self.is_exact &= width >= 0;
                        *number = width.clamp(0, MOST_WIDTH as i64) as usize;
                        next += 1;
                    }
                    Some(b'[') => {
                        let digits: Vec<u8> = bytes.by_ref().take_while(|byte| *byte != b']').collect();
                        let index = String::from_utf8_lossy(&digits).parse().ok();
                        let index = index.filter(|index| (1..=operands.len()).contains(index));
                        self.is_exact &= index.is_some();
                        next = index.map_or(operands.len(), |index| index - 1);
                        has_index = true;
                    }
                    Some(b'.') => verb.precision = Some(0),
                    Some(b'+') => verb.plus = true,
                    Some(b'-') => verb.minus = true,
                    Some(b'#') => verb.sharp = true,
                    Some(b' ') => verb.space = true,
                    Some(letter) => verb.letter = if letter == b'w' { b'v' } else { letter },
                    None => return self.put("%!(NOVERB)"),
                }
            }
            self.is_exact &= verb.width.max(verb.precision.unwrap_or(0)) < MOST_WIDTH;
            if verb.letter == b'%' {
                self.put("%");
            } else if let Some(operand) = operands.get(next) {
                self.operand(operand, verb, 0, true);
                next += 1;
            } else {
                self.put(&format!("%!{}(MISSING)", char::from(verb.letter)));
            }
        }
        self.is_exact &= has_index || next >= operands.len();
    }

    fn operand(&mut self, interface: &[Word], verb: Verb, depth: usize, is_exported: bool) {
        match self.machine.dynamic(interface) {
            None => {
                self.is_exact &= b"vT".contains(&verb.letter);
                self.padded(b"<nil>", verb);
            }
            Some((ty, _)) if verb.letter == b'T' => self.padded(self.machine.program.types.show(ty).as_bytes(), verb),
            Some((ty, words)) => self.value(ty, words, verb, depth, is_exported),
        }
    }

    fn value(&mut self, ty: TypeId, words: &[Word], verb: Verb, depth: usize, is_exported: bool) {
        let machine = self.machine;
        let types = &self.machine.program.types;
        let describes_itself =
            machine.program.describers.iter().any(|method| machine.program.methods.contains_key(&(ty, *method)));
        let size = |part: TypeId| types.words(part) as usize;
        let formats_itself =
            machine.program.formatters.iter().any(|method| machine.program.methods.contains_key(&(ty, *method)));
        self.is_exact &= !formats_itself && (!verb.sharp || types.scalar(ty).is_some() && !describes_itself);
        match &types[ty] {
            _ if depth > MOST_DEPTH || self.out.len() > MOST_BYTES => self.roughly(b"...", Verb::default()),
            Type::Pointer(_) | Type::Channel(..) | Type::Function(_) if words[0] == Word::ZERO => {
                self.is_exact &= verb.letter == b'v' && !describes_itself;
                self.padded(b"<nil>", verb);
            }
            _ if describes_itself && is_exported && b"vsqxX".contains(&verb.letter) && !verb.sharp => {
                self.describable.push((ty, words.to_vec()));
                let text = self.texts.next().map_or(&[][..], |text| machine.strings.get(*text));
                self.string(text, verb);
            }
            Type::Basic(_, scalar) => {
                self.source = self.source.or(words[0].source());
                match words[0].source() {
                    Some(source) if source.is_forgotten() => self.padded(b"?", verb),
                    _ => self.scalar(*scalar, words[0].unmarked(), verb),
                }
            }
            &Type::Complex(_, part) => {
                self.source = self.source.or(words[0].source()).or(words[1].source());
                self.is_exact &= verb.width == 0;
                self.put("(");
                self.scalar(part, words[0].unmarked(), verb);
                let letter = if verb.letter == b'v' { b'g' } else { verb.letter };
                self.scalar(part, words[1].unmarked(), Verb { letter, plus: true, ..verb });
                self.put("i)");
            }
            Type::Interface { .. } => self.operand(words, verb, depth + 1, is_exported),
            Type::Slice(element) if *element == TypeId::BYTE && b"sqxX".contains(&verb.letter) => {
                let bytes = self.read(words[0], words[1].int() as usize);
                self.string(&bytes.iter().map(|byte| byte.int() as u8).collect::<Vec<_>>(), verb);
            }
            Type::Slice(element) | Type::Array(_, element) => {
                let (all, length) = match types[ty] {
                    Type::Array(length, _) => (words, length as usize),
                    _ => (self.read(words[0], words[1].int() as usize * size(*element)), words[1].int() as usize),
                };
                self.sequence("[", "]", 0..length.min(MOST_BYTES), |formatter, index| {
                    formatter.value(
                        *element,
                        &all[index * size(*element)..][..size(*element)],
                        verb,
                        depth + 1,
                        is_exported,
                    );
                });
            }
            Type::Struct(fields) => {
                let name = types.declared_name(ty).unwrap_or_default();
                self.is_exact &= !MODELLED_PACKAGES.iter().any(|package| name.starts_with(package));
                let mut rest = words;
                self.sequence("{", "}", fields, |formatter, field| {
                    if verb.plus && verb.letter == b'v' {
                        formatter.put(&format!("{}:", field.name.text));
                    }
                    let part = rest.split_off(..size(field.ty));
                    let is_exported = is_exported && field.name.package.is_none();
                    formatter.value(field.ty, part.unwrap_or_default(), verb, depth + 1, is_exported);
                });
            }
            Type::Map(key, value) => {
                self.read(words[0], 1);
                let contents =
                    words[0].as_pointer().map_or(&[][..], |map| &machine.state.heap.contents(map.object)[1..]);
                let mut entries: Vec<_> = contents
                    .chunks((size(*key) + size(*value)).max(1))
                    .map(|entry| entry.split_at(size(*key)))
                    .collect();
                self.is_exact &= entries.len() < 2 || types.scalar(*key).is_some();
                entries.sort_by(|(first, _), (second, _)| match types.scalar(*key) {
                    Some(Scalar::String) => machine.strings.get(first[0]).cmp(machine.strings.get(second[0])),
                    Some(Scalar::Float(_)) => float(first[0]).total_cmp(&float(second[0])),
                    _ => first.iter().map(|word| word.int()).cmp(second.iter().map(|word| word.int())),
                });
                self.sequence("map[", "]", entries, |formatter, (key_words, value_words)| {
                    formatter.value(*key, key_words, verb, depth + 1, is_exported);
                    formatter.put(":");
                    formatter.value(*value, value_words, verb, depth + 1, is_exported);
                });
            }
            Type::Pointer(target)
                if depth == 0
                    && verb.letter != b'p'
                    && matches!(types[*target], Type::Array(..) | Type::Slice(_) | Type::Struct(_) | Type::Map(..)) =>
            {
                self.put("&");
                let referent = self.read(words[0], size(*target));
                self.value(*target, referent, verb, depth + 1, is_exported);
            }
            _ => self.roughly(b"0xc000000000", verb),
        }
    }

    fn roughly(&mut self, text: &[u8], verb: Verb) {
        self.is_exact = false;
        self.padded(text, verb);
    }

    fn sequence<T>(
        &mut self,
        open: &str,
        close: &str,
        items: impl IntoIterator<Item = T>,
        mut put: impl FnMut(&mut Self, T),
    ) {
        self.put(open);
        for (index, item) in items.into_iter().enumerate() {
            self.put(if index == 0 { "" } else { " " });
            put(self, item);
        }
        self.put(close);
    }

    fn scalar(&mut self, scalar: Scalar, word: Word, verb: Verb) {
        self.is_exact &= verb.is_exact_for(scalar);
        let magnitude = if matches!(scalar, Scalar::Signed(_)) { word.int().unsigned_abs() } else { word.int() as u64 };
        let (is_negative, digits) = match (scalar, verb.letter) {
            (Scalar::String, _) => return self.string(self.machine.strings.get(word), verb),
            (Scalar::Bool, _) => return self.padded(if word == Word::ZERO { b"false" } else { b"true" }, verb),
            (Scalar::Float(bits), _) => {
                (float(word).is_sign_negative() && !float(word).is_nan(), float_digits(float(word).abs(), bits, verb))
            }
            (_, b'c') => return self.padded(rune_of(word).to_string().as_bytes(), verb),
            (_, b'q') => return self.quoted(&rune_of(word).to_string(), '\'', verb),
            (_, letter) => {
                let digits = match letter {
                    b'x' if verb.sharp => format!("{magnitude:#x}"),
                    b'x' => format!("{magnitude:x}"),
                    b'X' => format!("{magnitude:X}"),
                    b'o' => format!("{magnitude:o}"),
                    b'b' => format!("{magnitude:b}"),
                    b'U' => format!("U+{magnitude:04X}"),
                    _ => magnitude.to_string(),
                };
                (magnitude != word.int() as u64 || word.int() == i64::MIN && scalar == Scalar::INT, digits)
            }
        };
        let sign = match is_negative {
            true => "-",
            false if verb.plus && verb.letter != b'v' || digits == "Inf" => "+",
            false => "",
        };
        let width = if verb.zero && !verb.minus { verb.width.saturating_sub(sign.len()) } else { 0 };
        self.padded(format!("{sign}{digits:0>width$}").as_bytes(), verb);
    }

    fn string(&mut self, text: &[u8], verb: Verb) {
        self.is_exact &= verb.is_exact_for(Scalar::String);
        let letter = if verb.sharp && verb.letter == b'v' { b'q' } else { verb.letter };
        let shown: String = match (letter, verb.precision) {
            (b'q', _) => return self.quoted(&String::from_utf8_lossy(text), '"', verb),
            (b'x', _) => text.iter().map(|byte| format!("{byte:02x}")).collect(),
            (b'X', _) => text.iter().map(|byte| format!("{byte:02X}")).collect(),
            (_, Some(most)) => String::from_utf8_lossy(text).chars().take(most).collect(),
            _ => return self.padded(text, verb),
        };
        self.padded(shown.as_bytes(), verb);
    }

    fn quoted(&mut self, text: &str, quote: char, verb: Verb) {
        // Which other characters Go escapes is a table of Unicode's.
        self.is_exact &= text.chars().all(|character| character.is_ascii() || character.is_alphanumeric());
        self.padded(quoted(text, quote).as_bytes(), verb);
    }

    fn padded(&mut self, text: &[u8], verb: Verb) {
        let padding = " ".repeat(verb.width.saturating_sub(String::from_utf8_lossy(text).chars().count()));
        let (first, second) = if verb.minus { (text, padding.as_bytes()) } else { (padding.as_bytes(), text) };
        self.out.extend(first.iter().chain(second));
    }
}

fn quoted(text: &str, quote: char) -> String {
    let escaped = text.chars().map(|character| match character {
        '\n' | '\r' | '\t' | '\\' => character.escape_default().to_string(),
        '\x07' => "\\a".to_owned(),
        '\x08' => "\\b".to_owned(),
        '\x0b' => "\\v".to_owned(),
        '\x0c' => "\\f".to_owned(),
        _ if character == quote => format!("\\{quote}"),
        _ if character.is_ascii_control() => format!("\\x{:02x}", u32::from(character)),
        _ => character.to_string(),
    });
    format!("{quote}{}{quote}", escaped.collect::<String>())
}

fn float_digits(value: f64, bits: u8, verb: Verb) -> String {
    if !value.is_finite() {
        return if value.is_nan() { "NaN" } else { "Inf" }.to_owned();
    }
    let scientific = match (verb.letter, verb.precision) {
        (b'f' | b'F', precision) => return format!("{value:.*}", precision.unwrap_or(6)),
        (b'e', precision) => format!("{value:.*e}", precision.unwrap_or(6)),
        (_, Some(digits)) => format!("{:e}", format!("{value:.*e}", digits.max(1) - 1).parse().unwrap_or(value)),
        _ if bits == 32 => format!("{:e}", value as f32),
        _ => format!("{value:e}"),
    };
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or_default();
    let most = verb.precision.map_or(6, |digits| digits.max(1) as i32);
    if verb.letter == b'e' || !(-4..most).contains(&exponent) {
        format!("{mantissa}e{exponent:+03}")
    } else {
        scientific.parse().unwrap_or(value).to_string()
    }
}
