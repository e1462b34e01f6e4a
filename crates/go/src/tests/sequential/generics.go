package main

import (
	"cmp"
	"container/list"
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"sort"
	"strings"
	"time"
)

type Number interface{ ~int | ~float64 }

type Celsius float64

func Sum[T Number](parts ...T) (sum T) {
	for _, part := range parts {
		sum += part
	}
	return sum / T(2)
}

func Map[S ~[]E, E, R any](s S, f func(E) R) (all []R) {
	for _, element := range s {
		all = append(all, f(element))
	}
	return all
}

func Show[T any](value T) string { return fmt.Sprintf("%T=%v", value, value) }

type Pair[K comparable, V any] struct {
	Key   K
	Value V
}

func (p Pair[_, V]) Second() V { return p.Value }

type Tree[T cmp.Ordered] struct {
	left, right *Tree[T]
	value       T
}

func (t *Tree[E]) With(value E) *Tree[E] {
	switch {
	case t == nil:
		return &Tree[E]{value: value}
	case value < t.value:
		t.left = t.left.With(value)
	default:
		t.right = t.right.With(value)
	}
	return t
}

func (t *Tree[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) { t.walk(yield) }
}

func (t *Tree[T]) walk(yield func(T) bool) bool {
	return t == nil || t.left.walk(yield) && yield(t.value) && t.right.walk(yield)
}

type Counter int

func (c *Counter) Set(n int) { *c = Counter(n) }

func Make[T any, P interface {
	*T
	Set(int)
}](n int) (made T) {
	P(&made).Set(n)
	return made
}

func Unwrap[V any](source interface{ Second() V }) V { return source.Second() }

func firstPair(tree *Tree[int], sum int) (int, int) {
outer:
	for a := range tree.All() {
		for b := range tree.All() {
			switch {
			case b > a:
				continue outer
			case a > 8:
				break outer
			case a+b == sum:
				return a, b
			}
		}
	}
	return -1, -1
}

type codeError struct{ codes []int }

func (e codeError) Error() string { return fmt.Sprint(e.codes[0]) }

func main() {
	fmt.Println(Sum(1, 2), Sum(1, 2.5), Sum[Celsius](3, 4), Map([]int{1, 2}, Show))
	pair := Pair[string, []int]{"a", []int{1}}
	fmt.Println(Show(pair), Unwrap(pair), Make[Counter](4))

	var tree *Tree[int]
	for _, value := range []int{5, 2, 9, 3} {
		tree = tree.With(value)
	}
	fmt.Println(slices.Collect(tree.All()))
	fmt.Println(firstPair(tree, 8))
	fmt.Println(firstPair(tree, 18))

	ages := map[string]int{"b": 1, "a": 2}
	fmt.Println(slices.Sorted(maps.Keys(maps.Clone(ages))), slices.Sorted(maps.Values(ages)))
	words := strings.Fields(" one\ttwo\u00a0three ")
	slices.SortFunc(words, cmp.Compare)
	fmt.Printf("%q %q\n", slices.Delete(slices.Clone(words), 0, 1), strings.TrimSpace(" a b\n"))
	sort.Slice(words, func(i, j int) bool { return words[i] > words[j] })
	fmt.Println(words, slices.Contains(words, "two"), slices.Equal(words, words[1:]), [2]string(words))

	queue := list.New()
	queue.MoveToFront(queue.InsertAfter(2, queue.PushBack(1)))
	fmt.Println(queue.Remove(queue.Back()), queue.Front().Value, queue.Len())

	fmt.Println(time.Date(2024, time.February, 30, 1, 2, 3, 4, time.UTC).UnixNano(), time.Date(1969, 14, 1, 0, 0, 0, 0, time.UTC).Unix())

	var found codeError
	wrapped := fmt.Errorf("%w and %w", errors.ErrUnsupported, codeError{[]int{7}})
	fmt.Println(errors.As(wrapped, &found), found, errors.Is(wrapped, found), codeError{})
	fmt.Println(reflect.DeepEqual(tree, tree.left), reflect.DeepEqual(&pair, &Pair[string, []int]{"a", []int{1}}), 0x1.8p1)
}
