// Package testing runs a test for its deadlocks, leaks, panics and races. That it fails is none of those.
package testing

import "sync"

type TB interface {
	Cleanup(f func())
	Error(operands ...any)
	Errorf(format string, operands ...any)
	Fail()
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
}

type T struct {
	cleanups []func()
	parent   *T
	// Closed when the parent may go on, and when the test's own function has ended.
	yielded, ended chan struct{}
	isParallel     bool
	parallel       sync.WaitGroup
	end            endFlag
}

// B lets a file have benchmarks, which are not run.
type B struct {
	T
	N int
}

func (*B) Loop() bool                { return false }
func (*B) ReportAllocs()             {}
func (*B) ResetTimer()               {}
func (*B) StartTimer()               {}
func (*B) StopTimer()                {}
func (*B) Run(string, func(*B)) bool { return true }

func run(test func(*T)) { (&T{}).run(test) }

// suite is the parent of the file's tests when they run together.
var suite T

func runNext(test func(*T)) { suite.Run("", test) }
func finish()               { suite.clean() }

func (t *T) run(test func(*T)) {
	defer t.end.set()
	defer t.clean()
	test(t)
}

func (t *T) clean() {
	if t.ended != nil {
		close(t.ended)
		t.parallel.Wait()
	}
	for _, cleanup := range t.cleanups {
		defer cleanup()
	}
}

func (t *T) Cleanup(f func()) { t.cleanups = append(t.cleanups, f) }

func (t *T) Run(name string, test func(*T)) bool {
	if t.ended == nil {
		t.ended = make(chan struct{})
	}
	child := &T{parent: t, yielded: make(chan struct{})}
	go child.subtest(test)
	<-child.yielded
	return true
}

func (t *T) subtest(test func(*T)) {
	defer func() {
		if t.isParallel {
			t.parent.parallel.Done()
		} else {
			close(t.yielded)
		}
	}()
	t.run(test)
}

// Parallel holds a subtest back until its parent's function has ended.
func (t *T) Parallel() {
	if t.parent == nil {
		return
	}
	t.isParallel = true
	t.parent.parallel.Add(1)
	close(t.yielded)
	<-t.parent.ended
}

func Short() bool   { return false }
func Verbose() bool { return false }

func (t *T) Fail() {
	if t.end.isSet() {
		panic("Fail in goroutine after the test has completed")
	}
	write(remark, "the test fails")
}

func (t *T) Helper()             {}
func (t *T) Name() string        { return "Test" }
func (t *T) Log(operands ...any) { describe(line, "", operands); t.end.isSet() }
func (t *T) Logf(format string, operands ...any) {
	describe(formatted, format, operands)
	t.end.isSet()
}
func (t *T) FailNow()                              { t.Fail(); goexit() }
func (t *T) Error(operands ...any)                 { t.Log(operands...); t.Fail() }
func (t *T) Errorf(format string, operands ...any) { t.Logf(format, operands...); t.Fail() }
func (t *T) Fatal(operands ...any)                 { t.Log(operands...); t.FailNow() }
func (t *T) Fatalf(format string, operands ...any) { t.Logf(format, operands...); t.FailNow() }
func (t *T) SkipNow()                              { goexit() }
func (t *T) Skip(operands ...any)                  { t.Log(operands...); goexit() }
func (t *T) Skipf(format string, operands ...any)  { t.Logf(format, operands...); goexit() }
