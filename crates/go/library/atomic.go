// Package atomic makes each operation one step.
package atomic

func stepOn(owner any)
func glanceAt(owner any)

func LoadInt32(p *int32) int32                { glanceAt(p); return *p }
func StoreInt32(p *int32, v int32)            { stepOn(p); *p = v }
func AddInt32(p *int32, delta int32) int32    { stepOn(p); *p += delta; return *p }
func SwapInt32(p *int32, v int32) (old int32) { stepOn(p); old, *p = *p, v; return }
func CompareAndSwapInt32(p *int32, old, v int32) bool {
	if stepOn(p); *p != old {
		return false
	}
	*p = v
	return true
}

type Int32 struct{ v int32 }

func (x *Int32) Load() int32                      { return LoadInt32(&x.v) }
func (x *Int32) Store(v int32)                    { StoreInt32(&x.v, v) }
func (x *Int32) Add(delta int32) int32            { return AddInt32(&x.v, delta) }
func (x *Int32) Swap(v int32) int32               { return SwapInt32(&x.v, v) }
func (x *Int32) CompareAndSwap(old, v int32) bool { return CompareAndSwapInt32(&x.v, old, v) }

func LoadInt64(p *int64) int64                { glanceAt(p); return *p }
func StoreInt64(p *int64, v int64)            { stepOn(p); *p = v }
func AddInt64(p *int64, delta int64) int64    { stepOn(p); *p += delta; return *p }
func SwapInt64(p *int64, v int64) (old int64) { stepOn(p); old, *p = *p, v; return }
func CompareAndSwapInt64(p *int64, old, v int64) bool {
	if stepOn(p); *p != old {
		return false
	}
	*p = v
	return true
}

type Int64 struct{ v int64 }

func (x *Int64) Load() int64                      { return LoadInt64(&x.v) }
func (x *Int64) Store(v int64)                    { StoreInt64(&x.v, v) }
func (x *Int64) Add(delta int64) int64            { return AddInt64(&x.v, delta) }
func (x *Int64) Swap(v int64) int64               { return SwapInt64(&x.v, v) }
func (x *Int64) CompareAndSwap(old, v int64) bool { return CompareAndSwapInt64(&x.v, old, v) }

func LoadUint32(p *uint32) uint32                 { glanceAt(p); return *p }
func StoreUint32(p *uint32, v uint32)             { stepOn(p); *p = v }
func AddUint32(p *uint32, delta uint32) uint32    { stepOn(p); *p += delta; return *p }
func SwapUint32(p *uint32, v uint32) (old uint32) { stepOn(p); old, *p = *p, v; return }
func CompareAndSwapUint32(p *uint32, old, v uint32) bool {
	if stepOn(p); *p != old {
		return false
	}
	*p = v
	return true
}

type Uint32 struct{ v uint32 }

func (x *Uint32) Load() uint32                      { return LoadUint32(&x.v) }
func (x *Uint32) Store(v uint32)                    { StoreUint32(&x.v, v) }
func (x *Uint32) Add(delta uint32) uint32           { return AddUint32(&x.v, delta) }
func (x *Uint32) Swap(v uint32) uint32              { return SwapUint32(&x.v, v) }
func (x *Uint32) CompareAndSwap(old, v uint32) bool { return CompareAndSwapUint32(&x.v, old, v) }

func LoadUint64(p *uint64) uint64                 { glanceAt(p); return *p }
func StoreUint64(p *uint64, v uint64)             { stepOn(p); *p = v }
func AddUint64(p *uint64, delta uint64) uint64    { stepOn(p); *p += delta; return *p }
func SwapUint64(p *uint64, v uint64) (old uint64) { stepOn(p); old, *p = *p, v; return }
func CompareAndSwapUint64(p *uint64, old, v uint64) bool {
	if stepOn(p); *p != old {
		return false
	}
	*p = v
	return true
}

type Uint64 struct{ v uint64 }

func (x *Uint64) Load() uint64                      { return LoadUint64(&x.v) }
func (x *Uint64) Store(v uint64)                    { StoreUint64(&x.v, v) }
func (x *Uint64) Add(delta uint64) uint64           { return AddUint64(&x.v, delta) }
func (x *Uint64) Swap(v uint64) uint64              { return SwapUint64(&x.v, v) }
func (x *Uint64) CompareAndSwap(old, v uint64) bool { return CompareAndSwapUint64(&x.v, old, v) }

type Bool struct{ v int32 }

func number(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

func (x *Bool) Load() bool       { return LoadInt32(&x.v) != 0 }
func (x *Bool) Store(v bool)     { StoreInt32(&x.v, number(v)) }
func (x *Bool) Swap(v bool) bool { return SwapInt32(&x.v, number(v)) != 0 }
func (x *Bool) CompareAndSwap(old, v bool) bool {
	return CompareAndSwapInt32(&x.v, number(old), number(v))
}

type Value struct {
	owner int
	v     any
}

func (x *Value) Load() any   { glance(&x.owner); return x.v }
func (x *Value) Store(v any) { x.Swap(v) }

func (x *Value) Swap(v any) (old any) {
	if v == nil {
		panic("sync/atomic: store of nil value into Value")
	}
	step(&x.owner)
	if old = x.v; old != nil && typeOf(old) != typeOf(v) {
		panic("sync/atomic: store of inconsistently typed value into Value")
	}
	x.v = v
	return
}

func typeOf(v any) string { return sprint(formatted, "%T", v) }
