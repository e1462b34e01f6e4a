//! Testify has eight forms of each assertion. `library/assert.go` has one, and the others are made from its signature.

struct Assertion<'a> {
    name: &'a str,
    /// Those between `t` and `message`, each with a comma after it.
    parameters: &'a str,
    arguments: String,
}

fn assertions(text: &str) -> impl Iterator<Item = Assertion<'_>> {
    text.lines().filter_map(|line| {
        let (name, rest) = line.strip_prefix("func ")?.split_once("(t TestingT, ")?;
        let (parameters, _) = rest.split_once("message ...any) bool")?;
        let names = parameters.split_terminator(", ").filter_map(|parameter| parameter.split(' ').next());
        Some(Assertion { name, parameters, arguments: names.map(|name| format!("{name}, ")).collect() })
    })
}

impl Assertion<'_> {
    /// The function that takes a format, and both methods of `Assertions`.
    fn variants(&self, result: &str) -> String {
        let Self { name, parameters, arguments } = self;
        let keyword = if result.is_empty() { "" } else { "return" };
        let formatted = "format string, operands ...any";
        format!(
            "func {name}f(t TestingT, {parameters}{formatted}) {result} {{ \
                 {keyword} {name}(t, {arguments}format) }}\n\
             func (all *Assertions) {name}({parameters}message ...any) {result} {{ \
                 {keyword} {name}(all.t, {arguments}) }}\n\
             func (all *Assertions) {name}f({parameters}{formatted}) {result} {{ \
                 {keyword} {name}(all.t, {arguments}) }}\n"
        )
    }
}

const ASSERTIONS: &str =
    "type Assertions struct{ t TestingT }\nfunc New(t TestingT) *Assertions { return &Assertions{t} }\n";

/// The rest of the package `assert`.
pub(super) fn variants(text: &str) -> String {
    assertions(text).fold(format!("package assert\nimport \"time\"\n{ASSERTIONS}"), |all, assertion| {
        all + &assertion.variants("bool")
    })
}

/// The package `require`.
pub(super) fn requirements(text: &str) -> String {
    let mut all = format!(
        "package require\nimport (\"time\"; \"github.com/stretchr/testify/assert\")\n\
         type TestingT interface {{ assert.TestingT; FailNow() }}\n{ASSERTIONS}"
    );
    for assertion in assertions(text) {
        let Assertion { name, parameters, arguments } = &assertion;
        all += &format!(
            "func {name}(t TestingT, {parameters}message ...any) {{ \
                 if !assert.{name}(t, {arguments}) {{ t.FailNow() }} }}\n"
        );
        all += &assertion.variants("");
    }
    all
}
