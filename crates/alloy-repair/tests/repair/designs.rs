//! Designs with ordinary checks and no oracle: the slips that people make, and the changes that only silence a check.

use smallscope_alloy_repair::{Answer, Operator, Repair, locate};

use crate::{answer, best, passes, read, repaired, with_setting};

/// Passes its commands. The tests make slips in it.
const LOANS: &str = "sig Reader {} sig Book { var holder: set Reader } var sig Lost in Book {}
pred lend[b: Book, r: Reader] {
  b not in Lost
  no b.holder
  holder' = holder + b->r
  Lost' = Lost
}
pred lose[b: Book] {
  some b.holder
  holder' = holder - b->Reader
  Lost' = Lost + b
}
pred idle {
  holder' = holder
  Lost' = Lost
}
fact Start {
  no holder
  no Lost
}
fact Steps { always (idle or some b: Book | lose[b] or some r: Reader | lend[b, r]) }
check Gone { always no Lost.holder } for 2 but 5 steps
check Forever { always Lost in Lost' } for 2 but 5 steps
check OnlyLoansAreLost { always all b: Lost | once some b.holder } for 2 but 5 steps
run { eventually some Lost } for 2 but 5 steps
";

fn summaries(repair: &Repair) -> Vec<&str> {
    repair.changes.iter().map(|change| change.summary.as_str()).collect()
}

#[track_caller]
fn rejection(text: &str) -> String {
    match answer(text, &best()) {
        Ok(Answer::Rejected(repair, reason)) if passes(&repair.source) => reason,
        other => panic!("{other:?}"),
    }
}

#[test]
fn what_an_operation_leaves_out_is_put_back() {
    assert!(passes(LOANS));
    for (right, slip, summary) in [
        ("b->r\n  Lost' = Lost", "b->r", "the frame condition `Lost' = Lost` is added"),
        ("  b not in Lost\n", "", "the condition `b not in Lost` is added"),
        ("  no Lost\n", "", "the initial condition `no Lost` is added"),
        ("Lost' = Lost + b", "Lost = Lost + b", "`Lost = Lost + b` becomes `Lost' = Lost + b`"),
        ("  holder' = holder\n  Lost' = Lost\n", "  holder' = holder\n", "the frame condition `Lost' = Lost` is added"),
    ] {
        assert_eq!(summaries(&repaired(&LOANS.replacen(right, slip, 1), &best())), [summary]);
    }
}

#[test]
fn an_effect_suggests_its_guard() {
    let slip = LOANS.replace("  no b.holder\n", "")
        + "check OneHolder { always all b: Book | lone b.holder } for 2 but 4 steps";
    assert_eq!(summaries(&repaired(&slip, &best())), ["the condition `no b.holder` is added"]);
}

#[test]
fn a_guard_that_looks_back_does_not_hide_a_missing_frame() {
    let design = LOANS.replace("  b not in Lost\n", "  historically b not in Lost\n");
    let slip = design.replacen("b->r\n  Lost' = Lost", "b->r", 1);
    assert_eq!(repaired(&slip, &best()).source, design);
}

/// Its states are atoms, and it takes four of them to ring: more than the check's scope has.
const KETTLE: &str = "open util/ordering[State]
enum Heat { Cold, Warm, Hot } enum Bell { Quiet, Ringing }
sig State { heat: Heat, bell: Bell }
pred start[s: State] { s.heat = Cold and s.bell = Quiet }
pred warm[s, t: State] {
  let was = s.heat, now = t.heat {
    was != Hot
    (was = Cold implies now = Warm else now = Hot)
  }
  t.bell = s.bell
}
pred ring[s, t: State] { s.heat = Hot and (t.bell = Ringing and t.heat = s.heat) }
fact Trace {
  start[first]
  all s: State - last | let t = s.next | warm[s, t] or ring[s, t]
}
check RingsWhenHot { all s: State | s.bell = Ringing implies s.heat = Hot } for 3
check Rises { all s: State - last | s.heat = Cold implies s.next.heat = Warm } for 3
";

#[test]
fn slips_are_mended_where_states_are_atoms() {
    assert!(passes(KETTLE));
    let framed = repaired(&KETTLE.replace("  t.bell = s.bell\n", ""), &best()).source;
    assert!(framed.contains("else now = Hot)\n    t.bell = s.bell\n  }"), "{framed}");
    for (right, slip) in [
        ("all s: State - last | let", "some s: State - last | let"),
        ("Hot and (t.bell", "Hot or (t.bell"),
        ("now = Warm else", "now != Warm else"),
    ] {
        assert_eq!(repaired(&KETTLE.replacen(right, slip, 1), &best()).source, KETTLE, "{slip}");
    }
}

/// Its operations have two states and two keys as parameters, and no fact calls them.
const PINBOARD: &str = "sig Note {} sig Board { pinned: set Note, under: Note -> Note }
pred cover[b, c: Board, top, low: Note] {
  low in b.pinned
  c.under = b.under + top->low
  c.pinned = b.pinned + top
}
pred unpin[b, c: Board, n: Note] {
  b.under = c.under
  no b.under[n] + b.under.n implies { c.pinned = b.pinned - n } else {
    n in b.pinned
    c.pinned = b.pinned
  }
}
pred isTidy[b: Board] { b.under in b.pinned -> b.pinned }
check Covering { all b, c: Board, top, low: Note | isTidy[b] and cover[b, c, top, low] implies isTidy[c] }
check Unpinning { all b, c: Board, n: Note | isTidy[b] and unpin[b, c, n] implies isTidy[c] }
";

#[test]
fn a_branch_with_no_effect_gets_the_frame_for_what_the_other_changes() {
    assert!(passes(PINBOARD));
    assert_eq!(repaired(&PINBOARD.replace("    c.pinned = b.pinned\n", ""), &best()).source, PINBOARD);
}

#[test]
fn keys_that_differ_do_not_pass_for_a_state_that_changes() {
    let stores = "sig Key {} sig Store { links: Key -> Key }
        pred link[s, t: Store, from, to: Key] { t.links = s.links + from->to and {#m#(s, t) some s} }
        check { all s, t: Store, from, to: Key | link[s, t, from, to] implies t.links = s.links }";
    assert_eq!(rejection(stores), "`link` can never change anything");
}

#[test]
fn the_next_state_may_stand_on_the_right() {
    let design = "sig Note {} sig Board { pinned, read: set Note, top: lone Note }
        pred raise[b, c: Board] {
          some n: b.pinned | c.top = n
          b.pinned = c.pinned and b.read = c.read
        }
        check { all b, c: Board | raise[b, c] implies c.top in c.pinned }";
    assert_eq!(repaired(&design.replace("and b.read", "or b.read"), &best()).source, design);
}

#[test]
fn a_step_that_only_stutters_gets_its_prime() {
    let design = "sig Seat {} var sig Taken in Seat {}
        pred take[s: Seat] { Taken' = Taken + s }
        pred wait { Taken' = Taken }
        fact { no Taken and always (wait or some s: Seat | take[s]) }
        check { always Taken in Taken' } for 2 but 3 steps";
    assert_eq!(repaired(&design.replace("{ Taken' = Taken }", "{ Taken = Taken }"), &best()).source, design);
}

#[test]
fn a_reflexive_closure_is_never_asked_whether_an_atom_reaches_itself() {
    for rule in ["no iden & ^up", "all n: N | n not in n.^up"] {
        let design = format!("sig N {{ up: lone N }} fact {{ {rule} }} run {{ some up }}");
        let repair = repaired(&design.replace('^', "*"), &best());
        assert_eq!(repair.source, design);
    }
}

const PARCELS: &str = "enum Stage { Packed, Sent, Received, Withdrawn }
sig Parcel { var stage: Stage }
pred send[p: Parcel] {
  p.stage = Packed
  stage' = stage ++ p->Sent
}
pred receive[p: Parcel] {
  p.stage = Sent
  stage' = stage ++ p->Received
}
pred withdraw[p: Parcel] {
  p.stage = Packed
  stage' = stage ++ p->Withdrawn
}
pred wait { stage' = stage }
fact { Parcel.stage in Packed and always (wait or some p: Parcel | send[p] or receive[p] or withdraw[p]) }
check { always all p: Parcel | p.stage = Withdrawn implies historically p.stage != Sent } for 2 but 1.. steps
";

#[test]
fn a_change_of_stage_gets_the_stage_that_it_starts_from() {
    let slip =
        PARCELS.replace("  p.stage = Packed\n  stage' = stage ++ p->Withdrawn", "  stage' = stage ++ p->Withdrawn");
    assert_eq!(summaries(&repaired(&slip, &best())), ["the condition `p.stage = Packed` is added"]);
}

#[test]
fn an_operation_is_not_disabled_where_traces_have_any_length() {
    let marked = PARCELS.replace("p.stage = Sent\n", "{#m#(p) p.stage = Sent}\n")
        + "check { always Received not in Parcel.stage } for 2 but 1.. steps";
    assert!(rejection(&marked).contains("receive"));
}

#[test]
fn a_run_is_not_mended_by_leaving_out_its_atoms() {
    let design = "some sig Guest { host: Guest } fact { no iden & host }
        run { all g: Guest | g.host = g }";
    let found = answer(design, &best());
    assert!(!matches!(&found, Ok(Answer::Repaired(repairs)) if !repairs[0].source.contains("some sig")), "{found:?}");
}

#[test]
fn disj_is_put_in_and_taken_out_in_place() {
    let design = "sig Team { has: set Player } sig Player {}\nfact {\n  all disj a, b : Team {\n    no a.has & b.has\n  }\n  no t: Team | no t.has\n}\nrun { some Team }";
    assert_eq!(repaired(&design.replace("disj ", ""), &best()).source, design);
    let design = "sig N { r: set N } fact { all a, b : N { a->b in r } } check { iden :> N in r }";
    assert_eq!(repaired(&design.replace("all", "all disj"), &best()).source, design);
}

#[test]
fn one_or_of_several_becomes_an_and() {
    let design = "sig N {} sig A, B, C in N {} fact { all n: N | (n in A) or (n in B and n in C) }
        check { all n: N - A | n in B & C } run { some N - A } run { some A - B - C }";
    let repair = repaired(&design.replace("B and", "B or"), &best());
    assert_eq!(repair.changes[0].operators, [Operator::ReplaceConnective]);
    assert_eq!(repair.source, design);
}

#[test]
fn an_invariant_that_no_run_can_meet_may_be_mended() {
    let design = "sig Room {} sig Talk { room: Room }
        pred apart { all disj a, b: Talk | a.room != b.room }
        check { lone Talk implies apart } run { apart and some Talk }";
    assert_eq!(repaired(&design.replace("disj ", ""), &best()).source, design);
}

#[test]
fn a_step_that_cannot_be_taken_is_brought_back() {
    let both_steps = "lose[b] or some r";
    let slip = LOANS.replace(both_steps, "lose[b] and some r");
    assert_eq!(repaired(&slip, &best()).source, LOANS);

    let counters = "sig C { var on: lone C }
        pred turn[c: C] { c.on' = c all d: C - c | d.on' = d.on }
        fact { no on and always (on' = on or some c: C | turn[c]) }
        run { eventually some on } for 2 but 3 steps
        check { always lone on' - on } for 2 but 3 steps";
    assert_eq!(repaired(&counters.replace("C - c", "C"), &best()).source, counters);
}

#[test]
fn a_caller_may_come_to_hold_always_if_a_check_asks_that() {
    let tree = "sig N { kid: set N } one sig Top extends N {}
        fun below[n: N]: set N { n.^kid }
        pred linked[n: N] { n in Top + below[Top] }
        fact { all n: N | n not in below[n] } fact { all n: N - Top | one kid.n }
        check { all n: N | linked[n] } for 4";
    assert_eq!(repaired(&tree.replace("^kid", "kid"), &best()).source, tree);
}

#[test]
fn an_added_line_keeps_the_layout() {
    for line in ["  Lost' = Lost\n}\npred lose", "  no Lost\n}"] {
        let slip = LOANS.replacen(line, line.split_once('\n').unwrap().1, 1);
        assert_eq!(repaired(&slip, &best()).source, LOANS);
        assert_eq!(repaired(&slip.replace('\n', "\r\n"), &best()).source, LOANS.replace('\n', "\r\n"));
    }
}

#[test]
fn all_the_frame_conditions_of_an_operation_come_at_once() {
    let text = "sig Item {} sig Shop { stock, sold, kept: set Item }
        pred order[s, t: Shop, i: Item] { t.stock = s.stock + i }
        check { all s, t: Shop, i: Item | order[s, t, i] implies s.sold + s.kept in t.sold + t.kept }";
    assert_eq!(
        summaries(&repaired(text, &best())),
        ["the frame condition `t.sold = s.sold and t.kept = s.kept` is added"]
    );
}

#[test]
fn declarations_are_mended() {
    for (declarations, commands, summary) in [
        ("sig N { r: one N } fact { no iden & ^r }", "run { some N }", "`r: one N` becomes `r: lone N`"),
        ("sig N { r: N } fact { no iden & ^r }", "run { some N }", "`r: N` becomes `r: lone N`"),
        (
            "sig K {} one sig M { r: K -> K } fact { M.r = ~(M.r) }",
            "check { all k: K | lone M.r.k }",
            "`r: K -> K` becomes `r: K -> lone K`",
        ),
        ("sig K {} sig D { key: one K }", "check { key.~key in iden }", "`key: one K` becomes `key: disj one K`"),
        ("sig A {} sig B, C extends A {}", "check { A - B = C }", "`sig A` becomes `abstract sig A`"),
        ("sig A {} sig On in A {}", "run { no On and some On' }", "`sig On` becomes `var sig On`"),
    ] {
        assert_eq!(summaries(&repaired(&format!("{declarations} {commands}"), &best())), [summary]);
    }
}

#[test]
fn a_mark_in_a_declaration_is_heeded_or_refused() {
    let marked = "sig N { r: {#m#() one N}, s: one N } fact { no iden & ^r } run { some N }";
    assert_eq!(repaired(marked, &best()).source, "sig N { r: lone N, s: one N } fact { no iden & ^r } run { some N }");
    assert!(matches!(answer(&marked.replace("^r", "^s"), &best()), Ok(Answer::Impossible(_))));
    for text in ["sig N {} pred p[n: {#m#() N}] { no n } run p", "sig N {} let m { {#m#() no N} } run { m and some N }"]
    {
        let Err(smallscope_alloy::Halt::Invalid(error)) = answer(text, &best()) else { panic!("{text}") };
        assert!(text[error.span.range()].starts_with("#m#"), "{error:?}");
    }
}

#[test]
fn a_change_that_only_silences_the_check_is_rejected() {
    let disabled = "sig L {} var sig On in L {} pred turn[l: L] { {#m#() l not in On} and On' = On + l }
        fact { no On and always (On' = On or some l: L | turn[l]) } check { always no On } for 2 but 3 steps";
    assert!(rejection(disabled).contains("`turn`"));
    let few = "sig N { r: set N } pred few { no r.r }";
    assert!(rejection(&format!("{few} check {{ few }}")).contains("always holds"));
    assert!(rejection(&format!("{few} check {{ lone r implies few }}")).contains("what `check$1` is about"));
}

#[test]
fn no_repair_or_alternative_empties_the_model() {
    let text = "sig P { boss: lone P } fact { all p: P | p not in p.boss } check { no p: P | p in p.^boss } for 4";
    let Ok(Answer::Repaired(repairs)) = answer(text, &best()) else { panic!() };
    assert_eq!(summaries(&repairs[0]), ["`p.boss` becomes `p.^boss`"]);
    for repair in repairs {
        assert!(passes(&format!("{} run {{ #boss > 1 }}", repair.source)), "{}", repair.source);
        assert!(repair.allowed.unwrap().states[0].iter().all(|relation| !relation.tuples.is_empty()));
    }
}

#[test]
fn an_answer_rules_out_the_repairs_that_disagree_with_it() {
    let static_one = "open util/ordering[Day] sig Day, Key {} sig Rota { duty: Day -> Key }
        pred set1[r, s: Rota, d: Day, k: Key] { s.duty = r.duty + d->k }
        check { all r, s: Rota, d: Day, k: Key | r.duty in Day -> lone Key and set1[r, s, d, k] implies lone s.duty[d] } for 2";
    let temporal =
        "var sig Job {} sig Cpu { var runs: set Job } pred start[c: Cpu, j: Job] { runs' = runs + c->j and Job' = Job }
        fact { no runs and always (runs' = runs or some c: Cpu, j: Job | start[c, j]) }
        check { always all c: Cpu | lone c.runs } for 2 but 4 steps";
    for text in [static_one, temporal] {
        let Ok(Answer::Repaired(repairs)) = answer(text, &best()) else { panic!() };
        let question = repairs[0].question.as_ref().expect(text);
        assert!(question.is_allowed.contains(&true) && question.is_allowed.contains(&false));
        for (repair, &is_allowed) in repairs.iter().zip(&question.is_allowed) {
            assert!(passes(&format!("{}\n{} expect {}", repair.source, question.command, u8::from(is_allowed))));
        }
        let disagreeing = format!("{text}\n{} expect {}", question.command, u8::from(!question.is_allowed[0]));
        assert_ne!(summaries(&repaired(&disagreeing, &best())), summaries(&repairs[0]));
    }
}

#[test]
fn runs_alone_are_enough_for_synthesis() {
    let case = |edges: &str, claim: &str| {
        format!("run {{ some disj a, b, c: N | N = a + b + c and r = {edges} and {claim} }}\n")
    };
    let text = [
        "sig N { r: set N } fun f[n: N]: set N { {#m#() N} }\n".to_owned(),
        case("a->b + b->c", "f[a] = c and no f[b] and no f[c]"),
        case("a->b + b->c + a->c", "no f[a]"),
        case("a->b + b->a + b->c", "f[a] = a + c and f[b] = b"),
    ]
    .concat();
    let mut options = best();
    options.depth = 1;
    assert!(passes(&repaired(&text, &options).source));
}

#[test]
fn a_repair_reads_as_people_write() {
    for (faulty, right, expected) in [
        ("lone Shelf.has", "has.~has in iden and Box in Shelf.has", "all b: Box | one has.b"),
        ("all s, t: Shelf | s in t.above", "no iden & above", "no t: Shelf | t in t.above"),
        (
            "all s: Shelf | s in Top implies no s.above",
            "Top = Shelf - above.Shelf",
            "all s: Shelf | s in Top iff no s.above",
        ),
    ] {
        let text = format!(
            "sig Box {{}} sig Shelf {{ has: set Box, above: set Shelf }} sig Top in Shelf {{}}
             pred p {{ {{#m#() {faulty}}} }} check {{ p iff ({right}) }}"
        );
        assert_eq!(repaired(&text, &best()).changes[0].after, expected);
    }
}

#[test]
fn suspects_include_declarations_and_what_is_missing() {
    let first = |text: &str| {
        let suspect = with_setting(|setting| locate(&read(text), &best(), setting)).unwrap().1.remove(0);
        (suspect.paragraph, suspect.operator, suspect.is_sufficient)
    };
    assert_eq!(
        first(&LOANS.replacen("b->r\n  Lost' = Lost", "b->r", 1)),
        ("lend".to_owned(), Operator::AddFrame, true)
    );
    let declared = "sig N { r: one N } fact { no iden & ^r } check { no iden & r.r } run { some N }";
    assert_eq!(first(declared), ("N".to_owned(), Operator::ChangeDeclaration, true));
}

/// Passes its commands. `Stale` is a fault that its author once looked for, and `Arrives` needs a longer trace than the checks.
const LIFTS: &str = "open util/ordering[Tick]
sig Lift, Floor {}
sig Tick { at: Lift -> one Floor, lit: Lift -> Floor, alarm: set Lift }
pred start[t: Tick] {
  no t.lit
  no t.alarm
}
pred wait[l: Lift, t, u: Tick] {
  u.at[l] = t.at[l]
  u.lit[l] = t.lit[l]
}
pred call[ls: set Lift, f: Floor, t, u: Tick] {
  all l: ls | u.lit[l] = t.lit[l] + f
  all l: Lift - ls | u.lit[l] = t.lit[l]
  u.at = t.at
}
fact Trace {
  start[first]
  all t: Tick - last | let u = t.next {
    u.alarm = t.alarm
    (all l: Lift | wait[l, t, u]) or some ls: Lift, f: Floor | call[ls, f, t, u]
  }
}
pred Stale { some t: Tick - last | t.lit not in t.next.lit }
pred Arrives { some l: Lift | #last.lit[l] = 3 }
check Kept { all t: Tick - last | t.at = t.next.at and #(Lift.(t.next.lit - t.lit)) < 2 } for 2 but 3 Tick
check Quiet { no Tick.alarm } for 2 but 3 Tick
run Arrives for 3 but 1 Lift, 4 Tick
";

#[test]
fn what_is_said_of_one_field_at_an_atom_is_said_of_the_others() {
    assert!(passes(LIFTS));
    for (right, slip, summary) in [
        ("  u.lit[l] = t.lit[l]\n}", "}", "the frame condition `u.lit[l] = t.lit[l]` is added"),
        ("Tick - last | let", "Tick | let", "`all t: Tick | ...` becomes `all t: Tick - last | ...`"),
        ("  no t.alarm\n", "", "the initial condition `no t.alarm` is added"),
        ("Lift - ls", "Lift", "`all l: Lift | ...` becomes `all l: Lift - ls | ...`"),
        (
            "all t: Tick - last | let",
            "some t: Tick - last | let",
            "`some t: Tick - last | ...` becomes `all t: Tick - last | ...`",
        ),
    ] {
        assert_eq!(summaries(&repaired(&LIFTS.replacen(right, slip, 1), &best())), [summary]);
    }
}

#[test]
fn a_function_that_checks_bound_on_both_sides_is_blamed_before_a_fact() {
    let text = "sig Part { whole: lone Part } one sig Top extends Part {}
        fact {
          no Top.whole
          all p: Part - Top | Top in p.^whole
        }
        fun pieces[p: Part]: set Part { p.whole }
        check { no p: Part | Top in pieces[p] } for 4
        check { all p: Part - Top | some q: Part | p in pieces[q] } for 4";
    assert_eq!(summaries(&repaired(text, &best())), ["`p.whole` becomes `whole.p`"]);
}

#[test]
fn no_paragraph_is_tied_to_one_atom() {
    let days = "open util/ordering[Day] sig Day { staff: set Nurse } sig Nurse {}
        fact Manned { all d: Day | some d.staff }
        check { some first.staff } for 3
        run { some Nurse and no last.staff and no first.next.staff } for 3";
    let doors = "sig Door {} one sig Front extends Door {} sig House { shut: set Door }
        pred leave[h: House, d: Door] { some d & h.shut and d in h.shut }
        check { all h: House, d: Door | leave[h, d] implies Front in h.shut } for 3";
    for (text, tied) in [(days, "all d: first"), (doors, "and Front in h.shut }")] {
        let Ok(Answer::Repaired(repairs)) = answer(text, &best()) else { panic!("{text}") };
        assert!(repairs.iter().all(|repair| !repair.source.contains(tied)), "{repairs:?}");
    }
}
