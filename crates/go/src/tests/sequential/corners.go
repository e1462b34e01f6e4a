package main

import (
	"errors"
	"fmt"
	"reflect"
	"time"
)

var waits = shown("waits", last)
var free = shown("free", 0)
var last = shown("last", 0)

type row []int

func same[T any](value T) T { return value }

func shown(name string, value int) int {
	fmt.Println(name)
	return value
}

func panics(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return
}

func nowhere() *[3]int { return nil }

func main() {
	first, short, at := 0, []int{0}, 0
	fmt.Println(panics(func() { first, short[1] = 1, 2 }), first)
	at, short[at] = 5, 6
	fmt.Println(at, short, panics(func() { _ = len(*nowhere()) }), panics(func() { _ = len(nowhere()) }))
	fmt.Println(panics(func() { _ = short[:at] }), panics(func() { _ = "ab"[at:] }), panics(func() { _ = short[-at] }))
	fmt.Println(panics(func() { _ = short[:0:at] }), panics(func() { _ = "ab"[:at] }), panics(func() { _ = short[-at:] }))

	inner := errors.New("inner")
	fmt.Println(errors.Is(fmt.Errorf("%*d%% %w", 3, 1, inner), inner), errors.Is(fmt.Errorf("%[2]w %[1]d", 1, inner), inner))
	fmt.Println(reflect.TypeOf(at) == reflect.TypeOf(1), reflect.TypeOf(at) == reflect.TypeOf(""), reflect.TypeOf(short))
	for _, value := range []any{nil, at, 'x', byte(1), time.Second, "", 0.5, &at, [1]int{}, struct{}{}, shown} {
		fmt.Print(reflect.ValueOf(value).Kind(), reflect.ValueOf(value).IsValid(), " ")
	}
	fmt.Println(reflect.ValueOf([]int(nil)).IsNil(), reflect.ValueOf(&at).IsNil(), reflect.TypeOf(inner).Kind() == reflect.Ptr)
	fmt.Printf("%T %T\n", same[[]int](row{1}), same(row{1}))

	date := time.Date(1969, time.July, 20, 20, 17, 40, 5, time.UTC)
	fmt.Println(date.Hour(), date.Minute(), date.Second(), date.Nanosecond(), date.Round(time.Minute).Sub(date))
}
