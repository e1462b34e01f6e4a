// Package rand makes every random number a choice.
package rand

const mostValues = 10000

func below(n int64) int64 {
	if n <= 0 {
		panic("invalid argument to Intn")
	}
	if !isNeeded() {
		return standIn(0)
	}
	guess(false)
	var drawn int64
	if n > mostValues {
		sampled("a random number with more than 10,000 possible values")
	}
	if n > mostValues || n > 128 && hurries() {
		drawn = []int64{0, 1, n / 2, n - 2, n - 1}[choose(5)]
	} else {
		drawn = int64(choose(int(n)))
	}
	if isTracing() {
		write(remark, sprint(listed, "", "draws ", drawn))
	}
	return drawn
}

func Intn(n int) int       { return int(below(int64(n))) }
func IntN(n int) int       { return Intn(n) }
func Int31n(n int32) int32 { return int32(below(int64(n))) }
func Int32N(n int32) int32 { return Int31n(n) }
func Int63n(n int64) int64 { return below(n) }
func Int64N(n int64) int64 { return below(n) }
func Int() int             { return int(Int63()) }
func Int31() int32         { return int32(below(1 << 31)) }
func Int63() int64         { return below(1<<63 - 1) }
func Uint32() uint32       { return uint32(below(1 << 32)) }
func Float32() float32     { return float32(Float64()) }
func Int32() int32         { return Int31() }
func Int64() int64         { return Int63() }

// Float64 keeps away from 0 and 1, where rounding makes code fail that no real run would see fail.
func Float64() float64 {
	if !isNeeded() {
		return float64(standIn(0))
	}
	guess(false)
	sampled("a random number with more than 10,000 possible values")
	drawn := []float64{0.5, 0.001, 0.999, 0.3, 0.7}[choose(5)]
	if isTracing() {
		write(remark, sprint(listed, "", "draws ", drawn))
	}
	return drawn
}

func Uint64() uint64 { return uint64(Int63()) }

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

func N[Int integer](n Int) Int { return Int(below(int64(n))) }

func Shuffle(n int, swap func(i, j int)) {
	for ; n > 1; n-- {
		swap(n-1, Intn(n))
	}
}

func Perm(n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	Shuffle(n, func(i, j int) { order[i], order[j] = order[j], order[i] })
	return order
}

// isKnown tells whether a number is the same in every run.
func isKnown(value int64) bool

// guess says that a run depends on a draw. If a fixed seed decides that, its own or the package's, then a failed test
// shows nothing.
func guess(isSeeded bool)
func fixSeed()

func Seed(seed int64) {
	if isKnown(seed) {
		fixSeed()
	}
}

type Source interface{}

func NewSource(seed int64) Source { return isKnown(seed) }

func NewPCG(first, second uint64) Source { return isKnown(int64(first + second)) }

// Rand is not safe for concurrent use, so each draw writes to it.
type Rand struct{ isSeeded, isUsed bool }

func New(source Source) *Rand {
	isSeeded, ok := source.(bool)
	return &Rand{isSeeded: isSeeded || !ok}
}

func (r *Rand) use() {
	if r.isUsed = true; r.isSeeded && isNeeded() {
		guess(true)
	}
}

func (r *Rand) Intn(n int) int       { r.use(); return Intn(n) }
func (r *Rand) IntN(n int) int       { r.use(); return Intn(n) }
func (r *Rand) Int31n(n int32) int32 { r.use(); return Int31n(n) }
func (r *Rand) Int63n(n int64) int64 { r.use(); return Int63n(n) }
func (r *Rand) Int() int             { r.use(); return Int() }
func (r *Rand) Int63() int64         { r.use(); return Int63() }
func (r *Rand) Float64() float64     { r.use(); return Float64() }
func (r *Rand) Perm(n int) []int     { r.use(); return Perm(n) }
func (r *Rand) Int31() int32         { r.use(); return Int31() }
func (r *Rand) Int64() int64         { r.use(); return Int63() }
func (r *Rand) Int64N(n int64) int64 { r.use(); return Int63n(n) }
func (r *Rand) Uint32() uint32       { r.use(); return Uint32() }
func (r *Rand) Uint64() uint64       { r.use(); return Uint64() }
func (r *Rand) Float32() float32     { r.use(); return Float32() }
func (r *Rand) Seed(seed int64)      { r.isSeeded = isKnown(seed) }

func (r *Rand) Shuffle(n int, swap func(i, j int)) { r.use(); Shuffle(n, swap) }
