//smallscope:atomic

// Package atomic makes each operation one step.
package atomic

import "unsafe"

type integer interface {
	int32 | int64 | uint32 | uint64 | uintptr
}

func stepOn(owner any)
func glanceAt(owner any)

func load[T any](p *T) T                  { glanceAt(p); return *p }
func store[T any](p *T, v T)              { stepOn(p); *p = v }
func add[T integer](p *T, delta T) T      { stepOn(p); *p += delta; return *p }
func and[T integer](p *T, mask T) (old T) { stepOn(p); old, *p = *p, *p&mask; return }
func or[T integer](p *T, mask T) (old T)  { stepOn(p); old, *p = *p, *p|mask; return }
func swap[T any](p *T, v T) (old T)       { stepOn(p); old, *p = *p, v; return }

func compareAndSwap[T comparable](p *T, old, v T) bool {
	if stepOn(p); *p != old {
		return false
	}
	*p = v
	return true
}

func LoadInt32(p *int32) int32                        { return load(p) }
func StoreInt32(p *int32, v int32)                    { store(p, v) }
func AddInt32(p *int32, delta int32) int32            { return add(p, delta) }
func SwapInt32(p *int32, v int32) int32               { return swap(p, v) }
func CompareAndSwapInt32(p *int32, old, v int32) bool { return compareAndSwap(p, old, v) }

func LoadInt64(p *int64) int64                        { return load(p) }
func StoreInt64(p *int64, v int64)                    { store(p, v) }
func AddInt64(p *int64, delta int64) int64            { return add(p, delta) }
func SwapInt64(p *int64, v int64) int64               { return swap(p, v) }
func CompareAndSwapInt64(p *int64, old, v int64) bool { return compareAndSwap(p, old, v) }

func LoadUint32(p *uint32) uint32                        { return load(p) }
func StoreUint32(p *uint32, v uint32)                    { store(p, v) }
func AddUint32(p *uint32, delta uint32) uint32           { return add(p, delta) }
func SwapUint32(p *uint32, v uint32) uint32              { return swap(p, v) }
func CompareAndSwapUint32(p *uint32, old, v uint32) bool { return compareAndSwap(p, old, v) }

func LoadUint64(p *uint64) uint64                        { return load(p) }
func StoreUint64(p *uint64, v uint64)                    { store(p, v) }
func AddUint64(p *uint64, delta uint64) uint64           { return add(p, delta) }
func SwapUint64(p *uint64, v uint64) uint64              { return swap(p, v) }
func CompareAndSwapUint64(p *uint64, old, v uint64) bool { return compareAndSwap(p, old, v) }

func AndInt32(p *int32, mask int32) int32     { return and(p, mask) }
func AndInt64(p *int64, mask int64) int64     { return and(p, mask) }
func AndUint32(p *uint32, mask uint32) uint32 { return and(p, mask) }
func AndUint64(p *uint64, mask uint64) uint64 { return and(p, mask) }
func OrInt32(p *int32, mask int32) int32      { return or(p, mask) }
func OrInt64(p *int64, mask int64) int64      { return or(p, mask) }
func OrUint32(p *uint32, mask uint32) uint32  { return or(p, mask) }
func OrUint64(p *uint64, mask uint64) uint64  { return or(p, mask) }

type pointer = unsafe.Pointer

func LoadPointer(p *pointer) pointer                        { return load(p) }
func StorePointer(p *pointer, v pointer)                    { store(p, v) }
func SwapPointer(p *pointer, v pointer) pointer             { return swap(p, v) }
func CompareAndSwapPointer(p *pointer, old, v pointer) bool { return compareAndSwap(p, old, v) }

type Int32 struct{ v int32 }

func (x *Int32) Load() int32                      { return load(&x.v) }
func (x *Int32) Store(v int32)                    { store(&x.v, v) }
func (x *Int32) Swap(v int32) int32               { return swap(&x.v, v) }
func (x *Int32) CompareAndSwap(old, v int32) bool { return compareAndSwap(&x.v, old, v) }
func (x *Int32) Add(delta int32) int32            { return add(&x.v, delta) }
func (x *Int32) And(mask int32) int32             { return and(&x.v, mask) }
func (x *Int32) Or(mask int32) int32              { return or(&x.v, mask) }

type Int64 struct{ v int64 }

func (x *Int64) Load() int64                      { return load(&x.v) }
func (x *Int64) Store(v int64)                    { store(&x.v, v) }
func (x *Int64) Swap(v int64) int64               { return swap(&x.v, v) }
func (x *Int64) CompareAndSwap(old, v int64) bool { return compareAndSwap(&x.v, old, v) }
func (x *Int64) Add(delta int64) int64            { return add(&x.v, delta) }
func (x *Int64) And(mask int64) int64             { return and(&x.v, mask) }
func (x *Int64) Or(mask int64) int64              { return or(&x.v, mask) }

type Uint32 struct{ v uint32 }

func (x *Uint32) Load() uint32                      { return load(&x.v) }
func (x *Uint32) Store(v uint32)                    { store(&x.v, v) }
func (x *Uint32) Swap(v uint32) uint32              { return swap(&x.v, v) }
func (x *Uint32) CompareAndSwap(old, v uint32) bool { return compareAndSwap(&x.v, old, v) }
func (x *Uint32) Add(delta uint32) uint32           { return add(&x.v, delta) }
func (x *Uint32) And(mask uint32) uint32            { return and(&x.v, mask) }
func (x *Uint32) Or(mask uint32) uint32             { return or(&x.v, mask) }

type Uint64 struct{ v uint64 }

func (x *Uint64) Load() uint64                      { return load(&x.v) }
func (x *Uint64) Store(v uint64)                    { store(&x.v, v) }
func (x *Uint64) Swap(v uint64) uint64              { return swap(&x.v, v) }
func (x *Uint64) CompareAndSwap(old, v uint64) bool { return compareAndSwap(&x.v, old, v) }
func (x *Uint64) Add(delta uint64) uint64           { return add(&x.v, delta) }
func (x *Uint64) And(mask uint64) uint64            { return and(&x.v, mask) }
func (x *Uint64) Or(mask uint64) uint64             { return or(&x.v, mask) }

type Bool struct{ v bool }

func (x *Bool) Load() bool                      { return load(&x.v) }
func (x *Bool) Store(v bool)                    { store(&x.v, v) }
func (x *Bool) Swap(v bool) bool                { return swap(&x.v, v) }
func (x *Bool) CompareAndSwap(old, v bool) bool { return compareAndSwap(&x.v, old, v) }

type Pointer[T any] struct{ v *T }

func (x *Pointer[T]) Load() *T                      { return load(&x.v) }
func (x *Pointer[T]) Store(v *T)                    { store(&x.v, v) }
func (x *Pointer[T]) Swap(v *T) *T                  { return swap(&x.v, v) }
func (x *Pointer[T]) CompareAndSwap(old, v *T) bool { return compareAndSwap(&x.v, old, v) }

type Value struct {
	owner int
	v     any
}

func (x *Value) Load() any   { glance(&x.owner); return x.v }
func (x *Value) Store(v any) { x.Swap(v) }

func (x *Value) admit(v any) {
	if v == nil {
		panic("sync/atomic: store of nil value into Value")
	}
	if step(&x.owner); x.v != nil && !sameType(x.v, v) {
		panic("sync/atomic: store of inconsistently typed value into Value")
	}
}

func (x *Value) Swap(v any) (old any) {
	x.admit(v)
	old, x.v = x.v, v
	return old
}

func (x *Value) CompareAndSwap(old, v any) bool {
	if x.admit(v); x.v != old {
		return false
	}
	x.v = v
	return true
}
