//! Random programs with one statement per line, over values that stay within 0 to 2.

use fastrand::Rng;

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub threads: usize,
    /// The most in a thread's outermost block.
    pub statements: usize,
    pub has_endless_loops: bool,
}

pub(super) const GLOBALS: [&str; 5] = ["a", "b", "c", "d", "m"];

struct Generator {
    random: Rng,
    lines: Vec<String>,
    /// Each thread prefers some variables, so that there is something to reduce.
    favourite: usize,
    /// The local `t` and the helper are there only for threads.
    is_in_thread: bool,
}

pub(crate) fn program(seed: u64, shape: Shape) -> String {
    let lines = vec![format!("int {};", GLOBALS.join(", ")), "void helper() {".to_owned()];
    let mut generator = Generator { random: Rng::with_seed(seed), lines, favourite: 0, is_in_thread: false };
    generator.block(2, 1);
    generator.is_in_thread = true;
    for thread in 0..shape.threads {
        generator.favourite = thread;
        generator.lines.extend([format!("void thread{thread}() {{"), "int t = 0;".to_owned()]);
        let is_endless = shape.has_endless_loops && generator.random.u8(0..3) == 0;
        generator.lines.extend(is_endless.then(|| "while (1) {".to_owned()));
        generator.block(shape.statements, 2);
        generator.lines.extend(is_endless.then(|| "}".to_owned()));
    }
    let starts: String = (0..shape.threads).map(|thread| format!("thread{thread}(); ")).collect();
    generator.lines.push(format!("void main() {{ {starts}}}"));
    generator.lines.join("\n")
}

impl Generator {
    fn variable(&mut self) -> &'static str {
        match self.random.u8(0..10) {
            0 if self.is_in_thread => "t",
            0..8 => GLOBALS[(self.favourite + self.random.usize(0..2)) % 4],
            _ => GLOBALS[self.random.usize(0..4)],
        }
    }

    fn condition(&mut self) -> String {
        let left = self.variable();
        let operator = ["==", "==", "!=", "<="][self.random.usize(0..4)];
        let right =
            if self.random.u8(0..3) == 0 { self.variable().to_owned() } else { (self.random.u8(0..3) % 2).to_string() };
        format!("{left} {operator} {right}")
    }

    fn block(&mut self, most: usize, depth: usize) {
        self.statements(most, depth);
        self.lines.push("}".to_owned());
    }

    fn statements(&mut self, most: usize, depth: usize) {
        for _ in 0..self.random.usize(most.div_ceil(2)..=most) {
            self.statement(depth);
        }
    }

    fn statement(&mut self, depth: usize) {
        let simple = match self.random.u8(0..if depth == 0 { 17 } else { 24 }) {
            0..6 => format!("{} = {};", self.variable(), self.random.u8(0..6).min(1)),
            6 => format!("{} = {};", self.variable(), self.variable()),
            7 => format!("{} = ({} + 1) % 3;", self.variable(), self.variable()),
            // Few programs could be repaired without a value that passes, and checks that seldom fail.
            8..10 => {
                let variable = self.variable();
                self.lines.push(format!("{variable} = 2;"));
                self.statements(1, 0);
                format!("{variable} = 1;")
            }
            10..12 => format!("assume({});", self.condition()),
            12 => format!("assert({});", self.condition()),
            13 => format!("assert({} <= {});", self.variable(), self.variable()),
            14..16 => format!("assert({} != 2);", self.variable()),
            16 => if self.is_in_thread { "helper();" } else { "a = 1;" }.to_owned(),
            17..21 => {
                let head = match self.random.u8(0..6) {
                    0 => "while (nondet)".to_owned(),
                    1 => "if (nondet)".to_owned(),
                    _ => format!("if ({})", self.condition()),
                };
                self.lines.push(head + " {");
                self.statements(2, depth - 1);
                self.lines.extend((self.random.u8(0..6) == 0).then(|| "return;".to_owned()));
                return self.lines.push("}".to_owned());
            }
            kind => {
                let (open, close) =
                    if kind == 21 { ("atomicBegin();", "atomicEnd();") } else { ("lock(m);", "unlock(m);") };
                self.lines.push(open.to_owned());
                self.statements(2, 0);
                return self.lines.push(close.to_owned());
            }
        };
        self.lines.push(format!("{simple} // note {}", self.lines.len()));
    }
}
