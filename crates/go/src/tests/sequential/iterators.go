package main

import "fmt"

func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		defer fmt.Println("ends", n)
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func defers() (result int) {
	defer fmt.Println("first")
	for i := range upTo(2) {
		for j := range upTo(3) {
			defer fmt.Println("deferred", i, j)
			defer func() { result++ }()
			if i+j == 2 {
				break
			}
		}
	}
	defer fmt.Println("last")
	return 10
}

func recovers() (failure any) {
	for i := range upTo(3) {
		defer func() {
			if value := recover(); value != nil {
				failure = fmt.Sprint(value, " at ", i)
			}
		}()
		if i == 1 {
			panic("stop")
		}
	}
	return nil
}

func jumps() (a, b, c, d, e, f, g, h, rounds int) {
again:
	rounds++
	for i := range upTo(4) {
		for range upTo(1) {
			switch {
			case rounds < 3 && i == rounds:
				goto again
			case i == 3:
				return 1, 2, 3, 4, 5, 6, 7, 8, rounds
			}
		}
	}
	return
}

func wrap[T any](x T) any {
	type pair[U any] struct {
		x T
		u U
	}
	return pair[string]{x, "u"}
}

func main() {
	fmt.Println(defers())
	fmt.Println(recovers())
	fmt.Println(jumps())
	fmt.Println(wrap(1), wrap(1) == wrap(1), wrap(1) == wrap(int8(1)))

	type tagged = struct {
		N int `key`
	}
	_, isPlain := any(tagged{1}).(struct{ N int })
	fmt.Println(isPlain, struct{ N int }(tagged{2}))
}
