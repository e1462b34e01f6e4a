package runtime

type Error interface {
	error
	RuntimeError()
}

// Goroutines are switched wherever that could matter anyway.
func Gosched() {}

func GC()     {}
func Goexit() { goexit() }

var processors = countProcessors()

func countProcessors() int {
	if !isNeeded() {
		return int(standIn(2))
	}
	assume("runtime.NumCPU() was tried from 1 to 3.")
	count := []int{2, 1, 3}[choose(3)]
	write(remark, sprint(listed, "", "runtime.NumCPU() = ", count))
	return count
}

func NumCPU() int        { return processors }
func GOMAXPROCS(int) int { return processors }
