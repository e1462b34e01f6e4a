//! LaTeX that needs only `amsmath` and `graphicx`. Whatever the user wrote comes out as text, never as a command.

use std::fmt::Write;

/// TeX has limits on nesting and on the width of a box, so the rest of a larger derivation is left out.
const DEEPEST_TREE: u32 = 20;
const MOST_LEAVES: usize = 12;
const LONGEST_FORMULA: usize = 400;
const GREEK: &str = "αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho \
    σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega";

/// For text mode.
pub(crate) fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match (character, GREEK.split(' ').find_map(|entry| entry.strip_prefix(character))) {
            (_, Some(name)) => _ = write!(escaped, "$\\{name}$"),
            ('#' | '$' | '%' | '&' | '_' | '{' | '}', _) => _ = write!(escaped, "\\{character}"),
            ('\\', _) => escaped += "\\textbackslash{}",
            ('^', _) => escaped += "\\textasciicircum{}",
            ('~', _) => escaped += "\\textasciitilde{}",
            _ if character.is_control() => escaped.push(' '),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn identifier(word: &str) -> String {
    let stem = word.trim_end_matches('\'');
    let primes = &word[stem.len()..];
    let letters = stem.trim_end_matches(|character: char| character.is_ascii_digit());
    let index = if letters.len() < stem.len() { format!("_{{{}}}", &stem[letters.len()..]) } else { String::new() };
    match letters {
        "" => word.to_owned(),
        "_" => format!("\\_{index}{primes}"),
        "new" | "exists" | "forall" | "not" | "is" | "fresh" => format!("\\textrm{{{letters}}}{index}{primes}"),
        _ if letters.len() == 1 => format!("{letters}{index}{primes}"),
        _ if letters.starts_with(char::is_uppercase) => format!("\\textit{{{}}}{index}{primes}", escaped(letters)),
        _ => format!("\\textsf{{{}}}{index}{primes}", escaped(letters)),
    }
}

fn operator(text: &str) -> String {
    let symbol = |character| match character {
        '\\' => "\\backslash ".to_owned(),
        '~' => "\\sim ".to_owned(),
        '^' => "\\wedge ".to_owned(),
        '#' | '$' | '&' => format!("\\{character}"),
        _ => character.to_string(),
    };
    match text {
        "\\" => ".\\,".to_owned(),
        "|" => "\\mid ".to_owned(),
        "->" | "-->" => "\\rightarrow ".to_owned(),
        "<=" => "\\leq ".to_owned(),
        ">=" => "\\geq ".to_owned(),
        "@" | "!" => text.to_owned(),
        _ => format!("\\mathrel{{{}}}", text.chars().map(symbol).collect::<String>()),
    }
}

/// The length of the quoted text at the start of a text.
fn quoted_length(text: &str, mark: char) -> usize {
    let mut is_escaped = true;
    let end = text.find(|character| {
        let is_end = character == mark && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        is_end
    });
    end.map_or(text.len(), |end| end + 1)
}

/// A goal or a term, for math mode.
pub(crate) fn formula(text: &str) -> String {
    let is_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '\'');
    let is_operator = |character: char| crate::syntax::is_operator_character(character) || character == ':';
    let mut formula = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        if text.len() - rest.len() > LONGEST_FORMULA {
            return formula + "\\ldots";
        }
        let run = |accepts: &dyn Fn(char) -> bool| rest.find(|character| !accepts(character)).unwrap_or(rest.len());
        let length = match first {
            '"' | '\'' => quoted_length(rest, first),
            _ if is_word(first) => run(&is_word),
            _ if is_operator(first) => run(&is_operator),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        let is_by_operator =
            || after.starts_with(is_operator) || text[..text.len() - rest.len()].ends_with(is_operator);
        formula += &match first {
            '"' | '\'' => format!("\\texttt{{{}}}", escaped(token)),
            '(' | ')' | '[' | ']' | ',' | ';' | '.' | '/' => token.to_owned(),
            ' ' => if is_by_operator() { " " } else { "\\ " }.to_owned(),
            _ if is_word(first) => format!("{{{}}}", identifier(token)),
            _ if is_operator(first) => operator(token),
            _ => format!("\\text{{{}}}", escaped(token)),
        };
        rest = after;
    }
    formula
}

fn inference(premises: &[String], conclusion: &str) -> String {
    format!("\\dfrac{{{}}}{{{conclusion}}}", premises.join(" \\quad "))
}

/// What stands before a text that needs these packages. `\fitted` shrinks what would run off the page.
pub(crate) fn opening(packages: &str) -> String {
    let fitted = r"\sbox0{#1}\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi";
    format!("% Needs \\usepackage{{{packages}}}.\n\\providecommand{{\\fitted}}[1]{{{{{fitted}}}}}\n")
}

/// Rules, each a list of premises and a conclusion, as many to a line as fit.
pub(crate) fn rules<'r>(subject: &str, rules: impl Iterator<Item = (&'r [String], &'r str)>) -> String {
    let mut text = format!("\\begin{{center}}\n\\lineskip=3ex\n\\fbox{{\\textsf{{{}}}}}\\par\n", escaped(subject));
    for (premises, conclusion) in rules {
        let premises: Vec<String> = premises.iter().map(|premise| formula(premise)).collect();
        let _ = writeln!(text, "\\mbox{{\\fitted{{${}$}}}}\\qquad", inference(&premises, &formula(conclusion)));
    }
    text + "\\end{center}\n"
}

/// One row of a derivation.
pub(crate) struct Row<'a> {
    pub depth: u32,
    pub goal: &'a str,
    pub holds: bool,
    /// The line of its clause.
    pub line: Option<u32>,
}

/// The first row, and as its premises those that follow at a greater depth.
fn tree(rows: &[Row<'_>], level: u32, leaves: &mut usize) -> String {
    let row = &rows[0];
    let goal = if row.holds { formula(row.goal) } else { format!("{}\\ \\textbf{{fails}}", formula(row.goal)) };
    let mut premises = Vec::new();
    for premise in trees(&rows[1..]) {
        if level >= DEEPEST_TREE || *leaves >= MOST_LEAVES {
            premises.push("\\vdots".to_owned());
            break;
        }
        premises.push(tree(premise, level + 1, leaves));
    }
    *leaves += usize::from(premises.is_empty());
    match row.line {
        Some(line) => format!("{}\\,{{\\scriptstyle {line}}}", inference(&premises, &goal)),
        None if premises.is_empty() => goal,
        None => inference(&premises, &goal),
    }
}

fn trees<'r, 'a>(mut rows: &'r [Row<'a>]) -> impl Iterator<Item = &'r [Row<'a>]> {
    std::iter::from_fn(move || {
        let depth = rows.first()?.depth;
        let (first, rest) = rows.split_at(1 + rows[1..].iter().take_while(|row| row.depth > depth).count());
        rows = rest;
        Some(first)
    })
}

/// One display for each outermost row.
pub(crate) fn derivations(rows: &[Row<'_>]) -> String {
    trees(rows).map(|rows| format!("\\[ \\fitted{{$\\displaystyle {}$}} \\]\n", tree(rows, 0, &mut 0))).collect()
}
