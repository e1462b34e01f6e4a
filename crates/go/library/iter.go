//smallscope:atomic

// Package iter runs a pulled iterator on a goroutine, which takes turns with its caller.
package iter

type Seq[V any] func(yield func(V) bool)
type Seq2[K, V any] func(yield func(K, V) bool)

type coroutine[V any] struct {
	sequence Seq[V]
	// The caller says whether it wants a value, and is answered with one or with a close.
	wanted          chan bool
	values          chan V
	failure         any
	isStopped, done bool
}

func (c *coroutine[V]) run() {
	defer close(c.values)
	defer func() { c.failure = recover() }()
	c.sequence(func(value V) bool {
		if c.isStopped {
			return false
		}
		c.values <- value
		return <-c.wanted
	})
}

func (c *coroutine[V]) resume(wants bool) (value V, ok bool) {
	switch c.isStopped = !wants; {
	case c.done || c.values == nil && !wants:
		c.done = true
		return value, false
	case c.values == nil:
		c.wanted, c.values = make(chan bool), make(chan V)
		go c.run()
	default:
		c.wanted <- wants
	}
	value, ok = <-c.values
	if c.done = !ok; c.failure != nil {
		panic(c.failure)
	}
	return value, ok
}

func Pull[V any](sequence Seq[V]) (next func() (V, bool), stop func()) {
	c := &coroutine[V]{sequence: sequence}
	return func() (V, bool) { return c.resume(true) }, func() { c.resume(false) }
}
