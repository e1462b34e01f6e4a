// A counter with a data race
// Visit takes the lock, but Total does not. Lock there too, and check again.

package main

import (
	"fmt"
	"sync"
)

type Counter struct {
	mu     sync.Mutex
	visits int
}

func (c *Counter) Visit() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.visits++
}

func (c *Counter) Total() int {
	return c.visits
}

func main() {
	var counter Counter
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(counter.Visit)
	}
	fmt.Println("so far:", counter.Total())
	wg.Wait()
}
