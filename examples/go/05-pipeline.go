// A pipeline that is safe
// The consumer stops early, and the context stops every stage. Write `_ = cancel` for its call to see what is left behind.

package main

import (
	"context"
	"fmt"
	"sync"
)

func numbers(ctx context.Context) <-chan int {
	out := make(chan int)
	go func() {
		defer close(out)
		for n := range 6 {
			select {
			case out <- n:
			case <-ctx.Done():
				return
			}
		}
	}()
	return out
}

func squares(ctx context.Context, in <-chan int, workers int) <-chan int {
	out := make(chan int)
	var running sync.WaitGroup
	running.Add(workers)
	for range workers {
		go func() {
			defer running.Done()
			for n := range in {
				select {
				case out <- n * n:
				case <-ctx.Done():
					return
				}
			}
		}()
	}
	go func() {
		running.Wait()
		close(out)
	}()
	return out
}

func main() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for square := range squares(ctx, numbers(ctx), 3) {
		if square > 5 {
			fmt.Println(square)
			break
		}
	}
}
