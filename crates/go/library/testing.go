//smallscope:atomic

// Package testing ends a run at the first failure, unless failures are not looked for.
package testing

import (
	"context"
	"sort"
	"strings"
	"time"
)

func isTogether() bool

// matches tells whether a subtest is among those that are asked for.
func matches(name string) bool

// beginTests marks the memory that outlasts a test.
func beginTests()
func failTest(message string)

type TB interface {
	Cleanup(f func())
	Context() context.Context
	Error(operands ...any)
	Errorf(format string, operands ...any)
	Fail()
	Failed() bool
	FailNow()
	Fatal(operands ...any)
	Fatalf(format string, operands ...any)
	Helper()
	Log(operands ...any)
	Logf(format string, operands ...any)
	Name() string
	Skip(operands ...any)
	SkipNow()
	Skipf(format string, operands ...any)
	Skipped() bool
}

type T struct {
	owner    int
	name     string
	cleanups []func()
	parent   *T
	// The names that its subtests have asked for.
	names []string
	// How many parallel subtests have not ended. Nobody can tell when it changes, until it is zero, so that takes no step.
	running int
	// Closed when the parent may go on, and when the test's own function has ended.
	yielded, ended              chan struct{}
	isParallel, failed, skipped bool
	end                         endFlag
	context                     context.Context
	cancel                      func()
}

// B lets a file have benchmarks, which are not run.
type B struct {
	T
	N int
}

func (*B) Run(string, func(*B)) bool { return true }

type M struct{ suite func(parent *T) }

func start(suite func(parent *T), testMain func(*M)) {
	if testMain != nil {
		testMain(&M{suite})
		return
	}
	beginTests()
	if isTogether() {
		(&T{}).run(suite)
	} else {
		suite(nil)
	}
}

func (m *M) Run() int {
	beginTests()
	(&T{}).run(m.suite)
	return 0
}

// runTest needs no goroutine for a test that is all there is to run.
func runTest(parent *T, name string, test func(*T)) {
	if parent == nil {
		(&T{name: name}).run(test)
	} else {
		parent.Run(name, test)
	}
}

func runExample(example func(), wanted string, isUnordered bool) {
	takeCaptured()
	example()
	printed := strings.TrimSpace(takeCaptured())
	if printed != wanted && !(isUnordered && sorted(printed) == sorted(wanted)) {
		failTest(sprint(formatted, "it prints %q, not %q", printed, wanted))
	}
}

func sorted(text string) string {
	lines := strings.Split(text, "\n")
	sort.Strings(lines)
	return strings.Join(lines, "\n")
}

func (t *T) run(test func(*T)) {
	defer t.end.set()
	defer t.clean()
	test(t)
}

func (t *T) clean() {
	if t.ended != nil {
		if close(t.ended); t.running > 0 {
			await(&t.running)
		}
	}
	if t.cancel != nil {
		t.cancel()
	}
	t.runCleanups()
}

// runCleanups goes on after one that ends the goroutine, and runs those that they add.
func (t *T) runCleanups() {
	if last := len(t.cleanups) - 1; last >= 0 {
		cleanup := t.cleanups[last]
		t.cleanups = t.cleanups[:last:last]
		defer t.runCleanups()
		cleanup()
	}
}

func (t *T) Cleanup(f func()) {
	step(&t.owner)
	t.cleanups = append(t.cleanups, f)
}

func (t *T) Context() context.Context {
	if step(&t.owner); t.context == nil {
		t.context, t.cancel = context.WithCancel(context.Background())
	}
	return t.context
}

func (t *T) Run(name string, test func(*T)) bool {
	name = t.nameOf(strings.ReplaceAll(name, " ", "_"))
	return !matches(name) || t.runChild(name, test)
}

func (t *T) nameOf(subtest string) string {
	earlier := 0
	for _, name := range t.names {
		if name == subtest {
			earlier++
		}
	}
	t.names = append(t.names, subtest)
	if earlier > 0 || subtest == "" {
		subtest += sprint(formatted, "#%02d", earlier)
	}
	if t.name == "" {
		return subtest
	}
	return t.name + "/" + subtest
}

func (t *T) runChild(name string, test func(*T)) bool {
	if t.ended == nil {
		t.ended = make(chan struct{})
	}
	child := &T{name: name, parent: t, yielded: make(chan struct{})}
	go child.subtest(test)
	<-child.yielded
	return !child.failed
}

func (t *T) subtest(test func(*T)) {
	defer func() {
		if t.isParallel {
			t.parent.running--
		} else {
			close(t.yielded)
		}
	}()
	t.run(test)
}

// Parallel holds a subtest back until its parent's function has ended.
func (t *T) Parallel() {
	if t.isParallel {
		panic("testing: t.Parallel called multiple times")
	}
	if t.isParallel = true; t.parent != nil {
		t.parent.running++
		close(t.yielded)
		<-t.parent.ended
	}
}

func Short() bool   { return false }
func Testing() bool { return true }
func Verbose() bool { return false }

func (t *T) log(style int, format string, operands []any) {
	describe(style, format, operands)
	for open := t; open.end.isSet(); open = open.parent {
		if open.parent == nil || open.parent.name == "" {
			panic("Log in goroutine after " + t.name + " has completed")
		}
	}
}

func (t *T) fail(style int, format string, operands []any) {
	texts := describe(style, format, operands)
	if t.end.isSet() {
		panic("Fail in goroutine after " + t.name + " has completed")
	}
	failTest(render(style, format, operands, texts))
	for ; t != nil; t = t.parent {
		t.failed = true
	}
}

func (t *T) Deadline() (deadline time.Time, ok bool) { return }

func (t *T) Helper()                               {}
func (t *T) Name() string                          { return t.name }
func (t *T) Failed() bool                          { return t.failed }
func (t *T) Skipped() bool                         { return t.skipped }
func (t *T) Log(operands ...any)                   { t.log(line, "", operands) }
func (t *T) Logf(format string, operands ...any)   { t.log(formatted, format, operands) }
func (t *T) Fail()                                 { t.fail(listed, "", nil) }
func (t *T) FailNow()                              { t.Fail(); goexit() }
func (t *T) Error(operands ...any)                 { t.fail(line, "", operands) }
func (t *T) Errorf(format string, operands ...any) { t.fail(formatted, format, operands) }
func (t *T) Fatal(operands ...any)                 { t.Error(operands...); goexit() }
func (t *T) Fatalf(format string, operands ...any) { t.Errorf(format, operands...); goexit() }
func (t *T) SkipNow()                              { t.skipped = true; goexit() }
func (t *T) Skip(operands ...any)                  { t.Log(operands...); t.SkipNow() }
func (t *T) Skipf(format string, operands ...any)  { t.Logf(format, operands...); t.SkipNow() }
