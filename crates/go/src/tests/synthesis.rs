//! Contexts and snippets to programs.

use smallscope_core::FileId;

use super::verdict;
use crate::synth::{CONTEXTS, Context, SNIPPETS, Snippet, Synthesised, synthesise};

const FILE: FileId = FileId::from_index(0);
const MINIMAL: &str = "package main\nfunc main() {\n\tCP\n\tCS\n}\n";

fn programs(contexts: &[(&str, &str)], snippets: &[(&str, &str)]) -> Vec<Synthesised> {
    let contexts = contexts.iter().map(|(name, text)| Context::read(FILE, name.trim_end_matches(".go"), text).unwrap());
    let snippets = snippets.iter().map(|(name, text)| Snippet::read(FILE, name.trim_end_matches(".go"), text).unwrap());
    synthesise(&contexts.collect::<Vec<_>>(), &snippets.collect::<Vec<_>>())
}

/// The default suite, and programs from templates with everything that could go wrong in filling them.
pub(super) fn suite_and_oddities() -> Vec<Synthesised> {
    let odd = "\u{feff}// type = ALL\r\n// bounds = 10 000, len(os.Args) + 1\r\npackage main // CS\r\n\r\n\
        import (\r\n\t\"os\"\r\n\tclock \"time\"\r\n)\r\n\
        func main() { CPU, inbound := \"CP bound\", 2 * bound; println(CPU, inbound, clock.Second)\r\n\tCP\r\n\tfunc() { CS }()\r\n}";
    let snippets = [("a", "// type = RWMU\r\nimport \"os\"\r\nmu.RLock(); fmt.Println(os.Args) // done")];
    [programs(CONTEXTS, SNIPPETS), programs(&[("odd", odd)], &snippets)].concat()
}

#[test]
fn only_whole_tokens_are_holes() {
    let program = suite_and_oddities().into_iter().rfind(|program| program.snippet == "a").unwrap();
    let expected = "package main\n\nimport (\n\t\"fmt\"\n\t\"os\"\n\t\"sync\"\n\tclock \"time\"\n)\n\n// CS\n\n\
        func main() { CPU, inbound := \"CP bound\", 2 * (len(os.Args) + 1); println(CPU, inbound, clock.Second)\n\
        \tvar mu sync.RWMutex\n\tfunc() { mu.RLock(); fmt.Println(os.Args) // done\n }()\n}\n";
    assert_eq!((&program.name[..], &program.source[..]), ("a--odd--len-os-Args-1", expected));
}

#[test]
fn a_context_takes_the_snippets_of_its_type_and_the_control() {
    let snippets =
        [("w", "// type = WG\nwg.Wait()"), ("m", "// type = MU\nmu.Lock()"), ("M", "// type = MUTEX\nmu.Lock()")];
    let made = programs(&[("locks", &format!("// type = MUTEX\n{MINIMAL}")), ("minimal", MINIMAL)], &snippets);
    let names: Vec<&str> = made.iter().map(|program| &program.name[..]).collect();
    assert_eq!(
        names,
        ["M--minimal", "M--locks", "empty--minimal", "empty--locks", "m--minimal.2", "m--locks.2", "w--minimal"]
    );
}

#[test]
fn bad_templates_are_refused_with_the_cause() {
    for (header, body, words) in [
        ("// type = CHAN\n", MINIMAL, "type `CHAN` is unknown"),
        ("", "package main\nfunc main() {} // CS", "no hole"),
        ("// bounds = 1,, 2\n", MINIMAL, "a bound is missing"),
        ("// bounds = 10 20\n", MINIMAL, "`10 20` is not a number"),
        ("// bounds = 1; 2\n", MINIMAL, "is not a number"),
        ("// bounds = len(os.Args\n", MINIMAL, "is not a number"),
        ("// bounds: 1, 2\n", MINIMAL, "no `=`"),
        ("// bounds = 1, 1\n", MINIMAL, "twice"),
        ("", "package main\nfunc main() { for range bound { CS } }", "`bound` has no values"),
        ("", "CS", "starts with `package"),
    ] {
        let message = Context::read(FILE, "c", &format!("{header}{body}")).err().map(|fault| fault.message);
        assert!(message.as_ref().is_some_and(|message| message.contains(words)), "{header}{body}: {message:?}");
    }
    for (name, text) in [("s", "<-ch"), ("s", "// type = ALL\n<-ch"), ("empty", "// type = CH\n")] {
        assert!(Snippet::read(FILE, name, text).is_err(), "{text}");
    }
}

#[test]
fn the_default_suite_has_the_verdicts_that_its_names_suggest() {
    let correct = [
        "empty",
        "send-received",
        "range-closed",
        "wait-balanced",
        "lock-shared",
        "read-flat",
        "signal-guarded",
        "once-closes",
        "cancel-called",
    ];
    for program in programs(CONTEXTS, SNIPPETS) {
        let found = verdict(&program.source);
        let is_safe = correct.contains(&&program.snippet[..]) || program.context == "dead-branch";
        assert!(found != "unknown" && (found == "safe") == is_safe, "{}: {found}", program.name);
    }
}
