// Package builtin is in scope throughout the library. Users see only error, any and comparable.
//
// The files that start with //smallscope:atomic run without interruption from one wait to the next. The waits are
// channel operations, and step, glance, release, await, expire and choose. Each names an owner: until its next wait,
// the code touches only what nobody touches without waiting on the same object. An owner of nil stands for everything.
// A wait counts as an atomic access to its owner, so it races with a plain one. Other files are ordinary code.
package builtin

type any = interface{}

type comparable interface{}

type error interface{ Error() string }

// Functions without a body are the machine's own.

// step lets other goroutines go first. It writes to its owner, and glance only reads it.
func step(owner *int)
func glance(owner *int)

// release is a step that can only let others proceed, and so may be taken early.
func release(owner *int)

// await waits until a flag is zero, and writes to it. awaitFor only reads its owner.
func await(flag *int)
func awaitFor(flag, owner *int)

// alarm gives what sleep and expire wait for: nil if they need not wait.
func alarm(nanoseconds int64) *int

// expire lets a goroutine sleep as a timer does. It is dropped if the flag becomes zero.
func expire(alarm, flag, owner *int)

// choose gives each number from 0 to n-1 in some schedule.
func choose(n int) int

// assume states a bound within which every input is tried, for a verdict of safe to mention.
func assume(bound string)

// isNeeded tells whether some run depends on the input that is being drawn. Until then, a standIn does for all values.
func isNeeded() bool
func standIn(value int64) int64

// unmarked lets code compute with what may be a stand-in, and markedAs makes its result one again.
func unmarked(value int64) int64
func markedAs(text string, origin int64) string

// hurries tells whether a few values will do for now. If they show no bug, the search starts again for all.
func hurries() bool

// sampled says that only some values of an input can be tried, which rules out a verdict of safe.
func sampled(input string)

// input names one that no line of the user's draws, for a schedule to show.
func input(name string, value int)

// refuse ends a run that needs what is not modelled.
func refuse(what string)

// The kinds of value that kindOf tells apart.
const (
	nilKind = iota
	plainKind
	pointerKind
	sliceKind
	arrayKind
	mapKind
	structKind
	functionKind
	channelKind
)

func kindOf(value any) int
func sameType(a, b any) bool
func isComparable(value any) bool
func isNil(value any) bool

// partsOf gives the elements or fields of a value, a map's keys and values in turn, what a pointer points to, a nil for
// each value in a channel, or a plain value in the widest predeclared type of its kind.
func partsOf(value any) []any

// assignTo stores a value through a pointer, if its type fits.
func assignTo(pointer, value any) bool
func swapElements(slice any, i, j int)

func fatal(message string)
func crashAt(site int, message string)
func exit(status int)
func goexit()
func raise(value any)
func rescue() any
func fromBytes(bytes []byte) string
func fromRune(r rune) string

// describable lists the values whose Error or String methods render needs the results of.
func describable(style int, format string, operands []any) []any
func render(style int, format string, operands []any, texts []string) string

// write does nothing unless a schedule is being traced.
func isTracing() bool
func write(stream int, text string)

const (
	formatted = iota
	listed
	line
)

const (
	stdout = iota
	remark
)

// endFlag says whether a test has ended. Go leaves it unguarded, so that a goroutine which outlives its test races.
type endFlag bool

func (f *endFlag) set()        { *f = true }
func (f *endFlag) isSet() bool { return bool(*f) }

type runtimeError string

func (e runtimeError) Error() string { return string(e) }
func (e runtimeError) RuntimeError() {}

func crash(value any, site int) { crashAt(site, sprint(listed, "", value)) }

// unknownText gives a text that may be printed or stored, but that no run may depend on.
func unknownText(shown, what string) string {
	if isNeeded() {
		refuse(what)
	}
	return markedAs(shown, standIn(0))
}

func linger() { select {} }

func checkIteration(hasEnded bool) {
	if hasEnded {
		panic(runtimeError("runtime error: range function continued iteration after function for loop body returned false"))
	}
}

func checkArrayLength(found, needed int) {
	const format = "runtime error: cannot convert slice with length %d to array or pointer to array with length %d"
	if found < needed {
		panic(runtimeError(sprint(formatted, format, found, needed)))
	}
}

// lesserFloat is min: NaN wins, and so does the negative one of two zeros.
func lesserFloat(a, b float64) float64 {
	if a != a || a < b || a == 0 && b == 0 && 1/a < 0 {
		return a
	}
	return b
}

func greaterFloat(a, b float64) float64 { return -lesserFloat(-a, -b) }

// complexProduct is (a+bi)(c+di).
func complexProduct(a, b, c, d float64) (float64, float64) { return a*c - b*d, a*d + b*c }

// complexQuotient is (a+bi)/(c+di), scaled by the divisor's greater part so that nothing overflows on the way.
func complexQuotient(a, b, c, d float64) (float64, float64) {
	if c == 0 && d == 0 {
		return a / c, b / c
	}
	if sum := a + b + c + d; sum-sum != 0 {
		refuse("dividing complex numbers that are not finite")
	}
	if max(c, -c) < max(d, -d) {
		a, b, c, d = b, -a, d, -c
	}
	ratio := d / c
	scale := c + ratio*d
	return (a + b*ratio) / scale, (b - a*ratio) / scale
}

func printPlainly(operands ...any) { showPlainly(operands, "", "") }
func printLine(operands ...any)    { showPlainly(operands, " ", "\n") }

// showPlainly calls no methods, and follows no pointers.
func showPlainly(operands []any, separator, end string) {
	if !isTracing() {
		return
	}
	for i, operand := range operands {
		if i > 0 {
			write(stdout, separator)
		}
		switch {
		case kindOf(operand) == plainKind:
			write(stdout, render(listed, "", partsOf(operand), nil))
		case operand == nil:
			write(stdout, "(0x0,0x0)")
		case isNil(operand) && kindOf(operand) == sliceKind:
			write(stdout, "[0/0]0x0")
		case isNil(operand):
			write(stdout, "0x0")
		default:
			write(stdout, "0xc000000000")
		}
	}
	write(stdout, end)
}

func describe(style int, format string, operands []any) (texts []string) {
	for _, value := range describable(style, format, operands) {
		texts = append(texts, textOf(value))
	}
	return texts
}

func textOf(value any) (text string) {
	defer func() {
		if failure := recover(); failure != nil {
			method := "String"
			if _, ok := value.(error); ok {
				method = "Error"
			}
			text = sprint(listed, "", "%!v(PANIC=", method, " method: ", failure, ")")
		}
	}()
	if err, ok := value.(error); ok {
		return err.Error()
	}
	return value.(interface{ String() string }).String()
}

func sprint(style int, format string, operands ...any) string {
	return render(style, format, operands, describe(style, format, operands))
}

// show calls the methods that printing would, since they may block, but makes the text only if someone will read it.
func show(style int, format string, operands []any) {
	if texts := describe(style, format, operands); isTracing() || isCapturing() {
		emit(render(style, format, operands, texts))
	}
}

func chooseEntry(left int) int {
	if left > 4 && hurries() {
		return 0
	}
	if left > 16 {
		sampled("the order of a map with more than 16 entries")
		return 0
	}
	return choose(left)
}

func bytesOf(s string) []byte {
	bytes := make([]byte, len(s))
	for i := range bytes {
		bytes[i] = s[i]
	}
	return bytes
}

func runesOf(s string) []rune {
	runes := []rune{}
	for _, r := range s {
		runes = append(runes, r)
	}
	return runes
}

func fromRunes(runes []rune) string {
	var bytes []byte
	for _, r := range runes {
		bytes = append(bytes, fromRune(r)...)
	}
	return fromBytes(bytes)
}
