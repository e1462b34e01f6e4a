// A test that can fail
// Both callers can miss before either stores. Hold the lock across the load, and check again.

package cache

import (
	"sync"
	"sync/atomic"
	"testing"
)

type Cache[K comparable, V any] struct {
	lock    sync.Mutex
	entries map[K]V
}

func (c *Cache[K, V]) Get(key K, load func() V) V {
	c.lock.Lock()
	value, ok := c.entries[key]
	c.lock.Unlock()
	if !ok {
		value = load()
		c.lock.Lock()
		c.entries[key] = value
		c.lock.Unlock()
	}
	return value
}

func TestRemembers(t *testing.T) {
	cache := Cache[string, int]{entries: map[string]int{}}
	cache.Get("a", func() int { return 1 })
	if value := cache.Get("a", func() int { return 2 }); value != 1 {
		t.Errorf("found %d", value)
	}
}

func TestLoadsOnce(t *testing.T) {
	cache := Cache[string, int32]{entries: map[string]int32{}}
	var loads atomic.Int32
	var callers sync.WaitGroup
	for range 2 {
		callers.Go(func() { cache.Get("a", func() int32 { return loads.Add(1) }) })
	}
	callers.Wait()
	if loads.Load() != 1 {
		t.Errorf("loaded %d times", loads.Load())
	}
}
