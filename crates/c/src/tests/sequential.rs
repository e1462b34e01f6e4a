//! Sequential programs print what gcc's build of them prints.

use std::process::Command;

use fastrand::Rng;

use crate::machine::{Machine, Names, Outcome};
use crate::search::Subject;
use crate::{Program, Question};

const TYPES: [&str; 11] = [
    "char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "_Bool",
    "float",
    "double",
];
const INTEGERS: usize = 9;

const PRELUDE: &str = "#include <stdio.h>
#include <string.h>
struct bits { int a : 3; unsigned b : 7; long c : 35; unsigned char d; short e : 9; };
union pun { unsigned long whole; unsigned char bytes[8]; short halves[4]; };
static struct bits changed(struct bits given, long by) { given.c += by; given.a--; return given; }
";

/// A place that holds an integer.
fn place(random: &mut Rng) -> String {
    match random.u8(0..9) {
        0 => format!("s.{}", ["a", "b", "d", "e"][random.usize(0..4)]),
        1 => format!("u.bytes[{}]", random.u8(0..8)),
        2 => format!("u.halves[v{} & 3]", random.usize(0..INTEGERS)),
        3 => format!("*(row + {})", random.u8(0..3)),
        _ => format!("v{}", random.usize(0..INTEGERS)),
    }
}

/// An integer, with no side effect and nothing that is undefined once overflow wraps.
fn integer(random: &mut Rng, depth: u8) -> String {
    if depth == 0 {
        let constants =
            ["0", "1", "-7", "255", "0x7fffffff", "0x80000000", "4000000000", "3u", "-1L", "'\\377'", "077UL"];
        return if random.bool() { place(random) } else { constants[random.usize(0..constants.len())].to_owned() };
    }
    let [left, right] = [(); 2].map(|()| integer(random, depth - 1));
    let operators = ["+", "-", "*", "&", "|", "^", "<", "<=", "==", "!=", ">", "&&", "||"];
    match random.u8(0..12) {
        0 => format!("({left} {} (({right} & 15) + 1))", ["/", "%", ">>", "<<"][random.usize(0..4)]),
        1 => format!("(({}) {left})", TYPES[random.usize(0..INTEGERS)]),
        2 => format!("({} {left})", ["-", "~", "!", "+"][random.usize(0..4)]),
        3 => format!("({} ? {left} : {right})", place(random)),
        4 => format!("(v9 * {left} < v10 - {right})"),
        5 => format!("(sizeof({left} + {right}) + (long) s.c)"),
        _ => format!("({left} {} {right})", operators[random.usize(0..operators.len())]),
    }
}

fn statement(random: &mut Rng, depth: u8) -> String {
    let value = integer(random, 3);
    let mut inner = || statement(random, depth - 1);
    let [first, second] = if depth == 0 { [(); 2].map(|()| String::new()) } else { [inner(), inner()] };
    match random.u8(0..if depth == 0 { 7 } else { 11 }) {
        0 | 1 => format!("{} = {value};", place(random)),
        2 => format!("{} {}= {value};", place(random), ["+", "-", "*", "^", "|"][random.usize(0..5)]),
        3 => format!("v{} = v10 / 3 + {value};", random.u8(9..11)),
        4 => format!("s = changed(s, (short) {value});"),
        5 => format!("printf(\"%ld %#6x|%-4d|%.3f %g %e\\n\", (long) {value}, v5, v0, v9, v10, v10);"),
        6 => "memmove(u.bytes + 1, u.bytes, 5); row[0]++; --row[2];".to_owned(),
        7 => format!("if ({value}) {{ {first} }} else {{ {second} }}"),
        8 => format!("for (int i = 0; i < 3; i++) {{ {first} if ({value} & 1) continue; {second} }}"),
        9 => format!("switch ({value} & 3) {{ case 0: {first} case 1 ... 2: v4++; break; default: {second} }}"),
        _ => format!("do {{ {first} if ({value}) break; {second} }} while (0);"),
    }
}

fn random_program(seeds: std::ops::Range<u64>) -> String {
    let mut text = PRELUDE.to_owned();
    for seed in seeds.clone() {
        let random = &mut Rng::with_seed(seed);
        text += &format!(
            "void case{seed}(void) {{\nstruct bits s = {{ -2, .c = 5, 9 }}; union pun u = {{ 0x8182838485868788 }};\n"
        );
        text += "int grid[2][3] = { 1, 2, 3, [1][1] = 4 }, *row = grid[1];\n";
        for (number, ty) in TYPES.iter().enumerate() {
            text +=
                &format!("{}{ty} v{number} = {};\n", if random.bool() { "static " } else { "" }, random.i32(-300..300));
        }
        text.extend((0..8).map(|_| statement(random, 2) + "\n"));
        text.extend((0..INTEGERS).map(|number| format!("printf(\"%ld \", (long) v{number});")));
        text += "printf(\"%g %g %d %d %ld %d %lx %d\\n\", v9, v10, s.a, s.b, (long) s.c, s.e, u.whole, row[1]); }\n";
    }
    text + &format!("int main(void) {{ {} }}", seeds.map(|seed| format!("case{seed}();")).collect::<String>())
}

fn output(text: &str) -> String {
    let program = Program::from(text);
    let question = Question { arguments: Some(Vec::new()), ..Question::default() };
    let subject =
        Subject::read(&program, &question).unwrap_or_else(|fault| panic!("{fault:?} {}", program.line(fault.span)));
    let names = Names::new(subject.code.statics.len());
    let (mut machine, _) = Machine::new(&subject.code, subject.rules(&question), names, Some(Box::default()));
    while machine.header(0).unwrap().status.is_active() {
        let outcome = machine.take_step(0);
        assert_eq!(outcome, Outcome::Moved, "{:?}", machine.stack().pop().map(|span| program.line(span)));
        machine.keep();
    }
    assert!(machine.gap.is_none(), "{:?}", machine.gap);
    String::from_utf8(machine.log.unwrap().output).unwrap()
}

#[track_caller]
fn assert_prints_as_gcc(text: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("p.c"), text).unwrap();
    let compiled = Command::new("cc").args(["-w", "-fwrapv", "p.c", "-lm"]).current_dir(&folder).output().unwrap();
    assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
    let expected = String::from_utf8(Command::new(folder.path().join("a.out")).output().unwrap().stdout).unwrap();
    let found = output(text);
    let differing: Vec<_> = found.lines().zip(expected.lines()).filter(|(ours, theirs)| ours != theirs).collect();
    assert_eq!(differing, []);
    assert!(found.len() == expected.len() && !found.is_empty());
}

#[test]
fn random_programs_print_what_gcc_s_do() {
    assert_prints_as_gcc(&random_program(0..60));
}

#[test]
fn so_does_a_tour_of_the_language_and_the_library() {
    assert_prints_as_gcc(include_str!("../../tests/tour.c"));
}
