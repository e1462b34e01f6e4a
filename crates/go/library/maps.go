package maps

import "iter"

func Keys[M ~map[K]V, K comparable, V any](m M) iter.Seq[K] {
	return func(yield func(K) bool) {
		for key := range m {
			if !yield(key) {
				break
			}
		}
	}
}

func Values[M ~map[K]V, K comparable, V any](m M) iter.Seq[V] {
	return func(yield func(V) bool) {
		Keys(m)(func(key K) bool { return yield(m[key]) })
	}
}

// Clone takes the entries in one order, since all give the same map.
func Clone[M ~map[K]V, K comparable, V any](m M) (clone M) {
	if m != nil {
		clone = M{}
	}
	for parts := partsOf(m); len(parts) > 0; parts = parts[2:] {
		key, _ := parts[0].(K)
		clone[key], _ = parts[1].(V)
	}
	return clone
}
