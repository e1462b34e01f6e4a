//smallscope:atomic

package errgroup

import (
	"context"
	"sync"
)

type Group struct {
	running sync.WaitGroup
	// With a limit, it holds one value for each function that is running.
	slots chan bool
	stop  context.CancelCauseFunc
	owner int
	first error
}

func WithContext(parent context.Context) (*Group, context.Context) {
	ctx, stop := context.WithCancelCause(parent)
	return &Group{stop: stop}, ctx
}

func (g *Group) limit() chan bool {
	glance(&g.owner)
	return g.slots
}

func (g *Group) SetLimit(n int) {
	if len(g.limit()) > 0 {
		panic("errgroup: the limit is changed while functions are running")
	}
	if g.slots = nil; n >= 0 {
		g.slots = make(chan bool, n)
	}
}

func (g *Group) Go(f func() error) {
	slots := g.limit()
	if slots != nil {
		slots <- true
	}
	g.start(f, slots)
}

func (g *Group) TryGo(f func() error) bool {
	slots := g.limit()
	if slots != nil {
		select {
		case slots <- true:
		default:
			return false
		}
	}
	g.start(f, slots)
	return true
}

func (g *Group) start(f func() error, slots chan bool) {
	g.running.Add(1)
	go g.run(f, slots)
}

func (g *Group) run(f func() error, slots chan bool) {
	defer g.running.Done()
	if slots != nil {
		defer func() { <-slots }()
	}
	if err := f(); err != nil {
		if step(&g.owner); g.first == nil {
			g.first = err
			g.end(err)
		}
	}
}

func (g *Group) end(err error) error {
	if g.stop != nil {
		g.stop(err)
	}
	return err
}

func (g *Group) Wait() error {
	g.running.Wait()
	return g.end(g.first)
}
