package slices

import (
	"cmp"
	"iter"
	"sort"
)

func IndexFunc[S ~[]E, E any](s S, test func(E) bool) int {
	for i, element := range s {
		if test(element) {
			return i
		}
	}
	return -1
}

func Index[S ~[]E, E comparable](s S, wanted E) int {
	return IndexFunc(s, func(element E) bool { return element == wanted })
}

func Contains[S ~[]E, E comparable](s S, wanted E) bool { return Index(s, wanted) >= 0 }

func Equal[S ~[]E, E comparable](a, b S) bool {
	isEqual := len(a) == len(b)
	for i := 0; isEqual && i < len(a); i++ {
		isEqual = a[i] == b[i]
	}
	return isEqual
}

func Clone[S ~[]E, E any](s S) S {
	if s == nil {
		return nil
	}
	return append(S{}, s...)
}

func Delete[S ~[]E, E any](s S, from, to int) S {
	kept := len(s) - len(s[from:to:len(s)])
	copy(s[from:], s[to:])
	clear(s[kept:])
	return s[:kept]
}

func SortFunc[S ~[]E, E any](s S, compare func(a, b E) int) {
	sort.insert(len(s), func(i, j int) bool { return compare(s[i], s[j]) < 0 }, func(i, j int) { s[i], s[j] = s[j], s[i] })
}

func Sort[S ~[]E, E cmp.Ordered](s S) { SortFunc(s, cmp.Compare[E]) }

func Collect[E any](sequence iter.Seq[E]) (all []E) {
	for element := range sequence {
		all = append(all, element)
	}
	return all
}

func Sorted[E cmp.Ordered](sequence iter.Seq[E]) []E {
	all := Collect(sequence)
	Sort(all)
	return all
}
