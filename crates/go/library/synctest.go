//smallscope:atomic

// Package synctest runs one bubble at a time. In it, no goroutine is held up.
package synctest

import (
	"sync"
	"testing"
)

func bubble(isOpen bool)

// settle waits until no other goroutine can move, and tells whether one of them waits for a timer.
func settle() bool

// mayRecover tells whether a caller defers a function that recovers.
func mayRecover() bool

var turn sync.Mutex

func Test(t *testing.T, f func(*testing.T)) {
	if mayRecover() {
		// Go panics if the bubble stands still. Here that is a deadlock, which such a test may well expect.
		refuse("a bubble whose caller recovers from panics")
	}
	turn.Lock()
	defer turn.Unlock()
	bubble(true)
	defer bubble(false)
	if !t.runChild(t.name, f) {
		t.FailNow()
	}
	if settle() {
		panic("deadlock: main bubble goroutine has exited but blocked goroutines remain")
	}
}

func Wait() { settle() }
