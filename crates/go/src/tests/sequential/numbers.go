package main

import (
	"fmt"
	"time"
)

const (
	huge  = 1 << 150
	third = 1.0 / 3
	tiny  = 1e-400
)

type phasor complex64

func sum[T ~int8 | ~float32 | ~complex128](values ...T) (total T) {
	for _, value := range values {
		total += value * 2
	}
	return -total
}

func bit[T ~uint8 | ~int64](n int) T { return 1<<n - 1 }

func main() {
	fmt.Println(huge>>147, third*3 == 1, tiny*1e400, 0.1+0.2, time.Duration(1.1*1e9), float32(0.1), 7/2.0, 'a'+1)
	fmt.Println(0x1p-2, 0b101, 0o17, 017, 1_000, 017i, float32(1+1.0/(1<<24)+1.0/(1<<80)))

	n, none := 9, uint(0)
	var small uint8 = 1 << n >> 2
	fmt.Println(small, 1<<n>>2, n>>(none-1), bit[uint8](9), bit[int64](9))

	a, b := complex(1.5, -2), 3i
	fmt.Println(a+b, a-b, a*b, a/b, b/a, -a, real(a), imag(a), a == b, a != a, (1+2i)*(1-2i), a/(b-b))
	p := phasor(a) / 7
	p *= p
	fmt.Printf("%v %.2f %T\n", p, complex128(p), p)
	fmt.Println(map[complex128]int{a: 1}[1.5-2i], any(a) == any(1.5-2i))
	fmt.Println(sum[int8](100, 1), sum[float32](0.1, 3), sum(a, b))

	zero := 0.0
	fmt.Println(min(zero, -zero), max(-zero, zero), min(1, zero/zero), max(zero/zero, 1), min("b", "a"), max(1, 2.5))
}
