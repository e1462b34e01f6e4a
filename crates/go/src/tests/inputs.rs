//! Inputs with many values: a program is safe only if none of them can matter, or all were tried.

use super::check;

#[test]
fn an_input_that_decides_nothing_does_not_stand_in_the_way() {
    check(&[
        ("safe", "time.Sleep(time.Duration(rand.Int63()) * time.Millisecond / 2)"),
        ("safe", "c := make(chan float64, 1); c <- rand.Float64(); fmt.Println(<-c + 1)"),
        ("safe", "m := map[int]string{1: fmt.Sprint(rand.Int())}; fmt.Fprintln(os.Stderr, m[1] + \"!\", m)"),
        ("safe", "start := time.Now(); rand.Seed(start.UnixNano()); fmt.Println(time.Since(start), start)"),
        ("safe", "time.Sleep(time.Duration(rand.Int())); if rand.Intn(3) == 3 { panic(0) }"),
    ]);
}

#[test]
fn every_value_is_tried_where_that_is_possible() {
    let keys = "map[int]int{1: 0, 2: 0, 3: 0, 4: 0, 5: 0, 6: 0}";
    check(&[
        ("panic", "if rand.Intn(1000) == 123 { panic(0) }"),
        ("safe", "if rand.Intn(1000) == 1000 { panic(0) }"),
        ("panic", "_ = 1 / (rand.Intn(500) - 77)"),
        ("panic", "_ = make([]int, 3)[rand.Intn(4)]"),
        ("panic", "if fmt.Sprint(rand.Intn(300)) == \"42\" { panic(0) }"),
        ("panic", &format!("for key := range {keys} {{ if key == 6 {{ panic(0) }}; break }}")),
        ("safe", &format!("sum := 0; for key := range {keys} {{ sum += key }}; if sum != 21 {{ panic(0) }}")),
        ("deadlock", "c := make(chan int); for range runtime.NumCPU() / 2 { go func() { <-c }() }; c <- 1"),
    ]);
}

#[test]
fn a_sample_is_never_safe() {
    let unknown = [
        "if rand.Int() == 123456 { panic(0) }",
        "if rand.Float64() == 0.25 { panic(0) }",
        "type P struct{ a, b int }; var p any = P{rand.Int(), 0}; if p == (P{77, 0}) { panic(0) }",
        "m := map[int]int{77: 1}; m[rand.Int()] = 2; if m[77] == 2 { panic(0) }",
        "if string([]byte{byte(rand.Int())}) == \"x\" { panic(0) }",
        "if len(fmt.Sprint([]int{rand.Int()})) == 7 { panic(0) }",
        "if time.Duration(rand.Int()).String() == \"3s\" { panic(0) }",
        "if time.Now().Unix() % 7 == 0 { panic(0) }",
        "m := map[int]int{}; for i := range 17 { m[i] = i }; for key := range m { if key == 9 { panic(0) }; break }",
    ];
    check(&unknown.map(|text| ("unknown", text)));
}

#[test]
fn a_failure_that_a_fixed_seed_could_prevent_is_no_bug() {
    let test = |seed: &str| format!("func TestA(t *testing.T) {{ {seed}; if rand.Intn(9) == 0 {{ t.Fail() }} }}");
    check(&[("unknown", &test("rand.Seed(1)")), ("test", &test("rand.Seed(time.Now().Unix())"))]);
}

#[test]
fn tests_that_share_a_variable_also_run_together() {
    let tests = |first: &str, second: &str| {
        format!(
            "var n int; var m sync.Mutex; func TestA(t *testing.T) {{ {first} }}; func TestB(t *testing.T) {{ {second} }}"
        )
    };
    check(&[
        ("deadlock", &tests("m.Lock()", "m.Lock(); m.Unlock()")),
        ("safe", &tests("n++", "n++")),
        ("race", &tests("t.Parallel(); n++", "t.Parallel(); n++")),
        ("safe", &tests("t.Parallel(); m.Lock(); n++; m.Unlock()", "t.Parallel(); m.Lock(); n++; m.Unlock()")),
    ]);
}
