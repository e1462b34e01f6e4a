// Package constraints is here so that generic code which names it can be checked without its module.
package constraints

import "cmp"

type (
	Ordered = cmp.Ordered
	Integer interface{ Signed | Unsigned }
	Signed  interface {
		~int8 | ~int16 | ~int32 | ~int64 | ~int
	}
	Unsigned interface {
		~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint | ~uintptr
	}
	Float   interface{ ~float32 | ~float64 }
	Complex interface{ ~complex64 | ~complex128 }
)
