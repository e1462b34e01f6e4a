package runtime

type Error interface {
	error
	RuntimeError()
}

// Goroutines are switched wherever that could matter anyway.
func Gosched() {}

const (
	GOOS     = "linux"
	GOARCH   = "amd64"
	Compiler = "gc"
)

func countGoroutines() int

func NumGoroutine() int {
	step(nil)
	return countGoroutines()
}

// Callers finds one caller, whose address cannot be used.
func Callers(skip int, addresses []uintptr) int {
	if isNeeded() {
		refuse("the address of a caller")
	}
	assume("Stack traces were tried with one frame.")
	return copy(addresses, []uintptr{uintptr(standIn(0))})
}

// Caller gives a place that may be printed or stored.
func Caller(skip int) (address uintptr, file string, line int, ok bool) {
	return uintptr(standIn(0)), unknownText("?", "the place of a caller"), int(standIn(0)), true
}

func KeepAlive(any)   {}
func LockOSThread()   {}
func UnlockOSThread() {}
func GC()             {}
func Goexit()         { goexit() }

var processors = countProcessors()

func countProcessors() int {
	if !isNeeded() {
		return int(standIn(2))
	}
	assume("runtime.NumCPU() was tried from 1 to 3.")
	count := []int{2, 1, 3}[choose(3)]
	input("runtime.NumCPU()", count)
	return count
}

func NumCPU() int        { return processors }
func GOMAXPROCS(int) int { return processors }
