//smallscope:atomic

// Package context cancels a context in one step, and then each of its children.
package context

import (
	"errors"
	"time"
)

type Context interface {
	Deadline() (deadline time.Time, ok bool)
	Done() <-chan struct{}
	Err() error
	Value(key any) any
}

type CancelFunc func()
type CancelCauseFunc func(cause error)

var Canceled = errors.New("context canceled")
var DeadlineExceeded error = deadlineError{}

type deadlineError struct{}

func (deadlineError) Error() string   { return "context deadline exceeded" }
func (deadlineError) Timeout() bool   { return true }
func (deadlineError) Temporary() bool { return true }

type background struct{}

func (background) Deadline() (deadline time.Time, ok bool) { return }
func (background) Done() <-chan struct{}                   { return nil }
func (background) Err() error                              { return nil }
func (background) Value(any) any                           { return nil }

func Background() Context { return background{} }
func TODO() Context       { return background{} }

type withValue struct {
	Context
	key, value any
}

func WithValue(parent Context, key, value any) Context {
	return &withValue{required(parent), key, value}
}

func (c *withValue) Value(key any) any {
	if key == c.key {
		return c.value
	}
	return c.Context.Value(key)
}

func required(parent Context) Context {
	if parent == nil {
		panic("cannot create context from nil parent")
	}
	return parent
}

type cancellable struct {
	Context
	done       chan struct{}
	err, cause error
	deadline   time.Time
	// What AfterFunc was given, until it is started or stopped.
	after func()
	// Zero once it is cancelled.
	isLive int
	// Set while its children are being cancelled. Whoever else would cancel it waits for that.
	isBusy int
	// Its live children are a list.
	above, child, sibling *cancellable
}

// innermost is the key for which Value gives the nearest cancellable.
type innermost struct{}

func (c *cancellable) Done() <-chan struct{} { return c.done }

func (c *cancellable) Err() error {
	step(nil)
	return c.err
}

func (c *cancellable) Deadline() (time.Time, bool) {
	outer, ok := c.Context.Deadline()
	if c.deadline.IsZero() || ok && outer.Before(c.deadline) {
		return outer, ok
	}
	return c.deadline, true
}

func (c *cancellable) Value(key any) any {
	if key == (innermost{}) {
		return c
	}
	return c.Context.Value(key)
}

func (c *cancellable) cancel(err, cause error) {
	for c.isBusy != 0 {
		await(&c.isBusy)
		step(nil)
	}
	if c.isLive == 0 {
		return
	}
	if cause == nil {
		cause = err
	}
	c.isLive, c.err, c.cause = 0, err, cause
	close(c.done)
	c.startAfter()
	for c.child != nil {
		c.isBusy = 1
		if step(nil); c.child != nil {
			c.child.cancel(err, cause)
		}
	}
	c.isBusy = 0
	if c.above != nil {
		link := &c.above.child
		for *link != c {
			link = &(*link).sibling
		}
		*link, c.above, c.sibling = c.sibling, nil, nil
	}
}

func (c *cancellable) cancelBecause(cause error) {
	step(nil)
	c.cancel(Canceled, cause)
}

func (c *cancellable) cancelNow() { c.cancelBecause(nil) }

func derive(parent Context) *cancellable {
	c := &cancellable{Context: required(parent), done: make(chan struct{}), isLive: 1}
	done := parent.Done()
	if done == nil {
		return c
	}
	above, _ := parent.Value(innermost{}).(*cancellable)
	if above == nil || above.done != done {
		go c.follow(parent)
	} else if step(nil); above.isLive == 0 {
		c.cancel(above.err, above.cause)
	} else {
		c.above, c.sibling, above.child = above, above.child, c
	}
	return c
}

// follow passes on the cancellation of a context of the user's own making.
func (c *cancellable) follow(parent Context) {
	select {
	case <-parent.Done():
		err := parent.Err()
		step(nil)
		c.cancel(err, nil)
	case <-c.done:
	}
}

func WithCancel(parent Context) (Context, CancelFunc) {
	c := derive(parent)
	return c, c.cancelNow
}

func WithCancelCause(parent Context) (Context, CancelCauseFunc) {
	c := derive(parent)
	return c, c.cancelBecause
}

func Cause(ctx Context) error {
	if c, ok := ctx.Value(innermost{}).(*cancellable); ok {
		step(nil)
		return c.cause
	}
	return ctx.Err()
}

func WithDeadline(parent Context, deadline time.Time) (Context, CancelFunc) {
	return WithDeadlineCause(parent, deadline, nil)
}

func WithDeadlineCause(parent Context, deadline time.Time, cause error) (Context, CancelFunc) {
	return expiring(parent, deadline, time.Until(deadline), cause)
}

func WithTimeout(parent Context, timeout time.Duration) (Context, CancelFunc) {
	return WithTimeoutCause(parent, timeout, nil)
}

func WithTimeoutCause(parent Context, timeout time.Duration, cause error) (Context, CancelFunc) {
	return expiring(parent, time.Now().Add(timeout), timeout, cause)
}

func expiring(parent Context, deadline time.Time, timeout time.Duration, cause error) (Context, CancelFunc) {
	c := derive(parent)
	c.deadline = deadline
	if timeout <= 0 {
		step(nil)
		c.cancel(DeadlineExceeded, cause)
	} else {
		go c.timer(alarm(int64(timeout)), cause)
	}
	return c, c.cancelNow
}

func (c *cancellable) timer(alarm *int, cause error) {
	expire(alarm, &c.isLive, nil)
	c.cancel(DeadlineExceeded, cause)
}

type detached struct {
	background
	parent Context
}

func WithoutCancel(parent Context) Context { return &detached{parent: required(parent)} }

func (c *detached) Value(key any) any {
	if key == (innermost{}) {
		return nil
	}
	return c.parent.Value(key)
}

func AfterFunc(ctx Context, f func()) (stop func() bool) {
	c := derive(ctx)
	step(nil)
	if c.after = f; c.isLive == 0 {
		c.startAfter()
	}
	return func() bool {
		step(nil)
		wasPending := c.after != nil
		c.after = nil
		c.cancel(Canceled, nil)
		return wasPending
	}
}

func (c *cancellable) startAfter() {
	if f := c.after; f != nil {
		c.after = nil
		go f()
	}
}
