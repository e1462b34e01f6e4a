package math

const (
	MaxInt8    = 1<<7 - 1
	MaxInt16   = 1<<15 - 1
	MaxInt32   = 1<<31 - 1
	MinInt32   = -1 << 31
	MaxInt64   = 1<<63 - 1
	MinInt64   = -1 << 63
	MaxInt     = MaxInt64
	MinInt     = MinInt64
	MaxUint8   = 1<<8 - 1
	MaxUint16  = 1<<16 - 1
	MaxUint32  = 1<<32 - 1
	MaxUint64  = 1<<64 - 1
	MaxFloat64 = 0x1.fffffffffffffp1023
	Pi         = 3.14159265358979323846264338327950288419716939937510582097494459
)

// The machine gives the same bits as the other type.
func Float64bits(x float64) uint64
func Float64frombits(bits uint64) float64

func Abs(x float64) float64    { return Float64frombits(Float64bits(x) &^ (1 << 63)) }
func Min(x, y float64) float64 { return min(x, y) }
func Max(x, y float64) float64 { return max(x, y) }
