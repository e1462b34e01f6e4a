//smallscope:atomic

// Package sync has no queues but Cond's: a goroutine that waits for a lock might as well not have asked yet.
package sync

type Locker interface {
	Lock()
	Unlock()
}

// acquired lets the plain accesses that follow be made in the same step.
func acquired(lock *int, isExclusive bool)

type Mutex struct{ held int }

func (m *Mutex) Lock() {
	await(&m.held)
	m.held = 1
	acquired(&m.held, true)
}

func (m *Mutex) TryLock() bool {
	step(&m.held)
	was := m.held
	m.held = 1
	return was == 0
}

func (m *Mutex) Unlock() {
	release(&m.held)
	if m.held == 0 {
		fatal("sync: unlock of unlocked mutex")
	}
	m.held = 0
}

// RWMutex has a writer from when that begins to wait for the readers, which keeps new readers out.
type RWMutex struct{ writer, readers int }

func (m *RWMutex) Lock() {
	await(&m.writer)
	m.writer = 1
	if m.readers > 0 {
		await(&m.readers)
	}
	acquired(&m.writer, true)
}

func (m *RWMutex) TryLock() bool {
	step(&m.writer)
	if m.writer+m.readers > 0 {
		return false
	}
	m.writer = 1
	return true
}

func (m *RWMutex) Unlock() {
	release(&m.writer)
	if m.writer == 0 {
		fatal("sync: Unlock of unlocked RWMutex")
	}
	m.writer = 0
}

func (m *RWMutex) RLock() {
	await(&m.writer)
	m.readers++
	acquired(&m.writer, false)
}

func (m *RWMutex) TryRLock() bool {
	step(&m.writer)
	if m.writer > 0 {
		return false
	}
	m.readers++
	return true
}

func (m *RWMutex) RUnlock() {
	release(&m.writer)
	if m.readers == 0 {
		fatal("sync: RUnlock of unlocked RWMutex")
	}
	m.readers--
}

func (m *RWMutex) RLocker() Locker { return readLocker{m} }

type readLocker struct{ m *RWMutex }

func (r readLocker) Lock()   { r.m.RLock() }
func (r readLocker) Unlock() { r.m.RUnlock() }

type WaitGroup struct {
	counter int
	// What the waiters wait for, if there are any.
	round *int
}

// These steps race with each other while the counter is zero, as then Wait may or may not wait for what is added.
func enlist(counter *int)
func join(counter *int)

// mayBeEarly tells whether a Done that is not the last may be made without a step. Only an Add could tell, by finding
// the counter at zero, and that is then a race.
func mayBeEarly() bool

func (wg *WaitGroup) Add(delta int) {
	if delta > 0 {
		enlist(&wg.counter)
	} else if !mayBeEarly() || wg.counter+delta <= 0 {
		step(&wg.counter)
	}
	wg.counter += delta
	if wg.counter < 0 {
		panic("sync: negative WaitGroup counter")
	}
	if wg.counter == 0 && wg.round != nil {
		*wg.round = 0
		wg.round = nil
	}
}

func (wg *WaitGroup) Done() { wg.Add(-1) }

func (wg *WaitGroup) Go(f func()) {
	wg.Add(1)
	go func() {
		defer wg.Done()
		f()
	}()
}

func (wg *WaitGroup) Wait() {
	join(&wg.counter)
	if wg.counter == 0 {
		return
	}
	if wg.round == nil {
		wg.round = pending()
	}
	awaitFor(wg.round, &wg.counter)
	if wg.counter != 0 {
		panic("sync: WaitGroup is reused before previous Wait has returned")
	}
}

func pending() *int {
	flag := 1
	return &flag
}

type Cond struct {
	L     Locker
	owner int
	// Where it was first used.
	self  *Cond
	queue *ticket
}

type ticket struct {
	waits int
	next  *ticket
}

func NewCond(l Locker) *Cond { return &Cond{L: l} }

func (c *Cond) begin() {
	step(&c.owner)
	if c.self == nil {
		c.self = c
	} else if c.self != c {
		panic("sync.Cond is copied")
	}
}

func (c *Cond) Wait() {
	c.begin()
	last := &c.queue
	for *last != nil {
		last = &(*last).next
	}
	mine := &ticket{waits: 1}
	*last = mine
	c.L.Unlock()
	await(&mine.waits)
	c.L.Lock()
}

func (c *Cond) wake() {
	first := c.queue
	c.queue = first.next
	*first = ticket{}
}

func (c *Cond) Signal() {
	if c.begin(); c.queue != nil {
		c.wake()
	}
}

func (c *Cond) Broadcast() {
	for c.begin(); c.queue != nil; {
		c.wake()
	}
}

type Once struct {
	running int
	done    bool
}

func (o *Once) Do(f func()) {
	awaitFor(&o.running, &o.running)
	if !o.done {
		o.running = 1
		defer o.finish()
		f()
	}
}

func (o *Once) finish() {
	release(&o.running)
	o.running, o.done = 0, true
}

func OnceFunc(f func()) func() {
	var once Once
	var failure any
	first := func() {
		defer func() { failure = recover() }()
		f()
	}
	return func() {
		if once.Do(first); failure != nil {
			panic(failure)
		}
	}
}

func OnceValue[T any](f func() T) func() T {
	var value T
	once := OnceFunc(func() { value = f() })
	return func() T { once(); return value }
}

func OnceValues[A, B any](f func() (A, B)) func() (A, B) {
	var first A
	var second B
	once := OnceFunc(func() { first, second = f() })
	return func() (A, B) { once(); return first, second }
}

type Map struct {
	owner   int
	entries map[any]any
}

func (m *Map) Load(key any) (value any, ok bool) {
	glance(&m.owner)
	value, ok = m.entries[key]
	return
}

func (m *Map) set(key, value any) {
	if m.entries == nil {
		m.entries = map[any]any{}
	}
	m.entries[key] = value
}

func (m *Map) Store(key, value any) { m.Swap(key, value) }

func (m *Map) Swap(key, value any) (previous any, loaded bool) {
	previous, loaded = m.Load(key)
	m.set(key, value)
	return
}

func (m *Map) LoadOrStore(key, value any) (actual any, loaded bool) {
	if actual, loaded = m.Load(key); loaded {
		return
	}
	m.set(key, value)
	return value, false
}

func (m *Map) Delete(key any) { m.LoadAndDelete(key) }

func (m *Map) LoadAndDelete(key any) (value any, loaded bool) {
	value, loaded = m.Load(key)
	delete(m.entries, key)
	return
}

func (m *Map) Range(f func(key, value any) bool) {
	glance(&m.owner)
	for key := range m.entries {
		if value, ok := m.Load(key); ok && !f(key, value) {
			return
		}
	}
}

func (m *Map) Clear() {
	step(&m.owner)
	m.entries = nil
}

func (m *Map) CompareAndSwap(key, old, value any) bool {
	current, ok := m.Load(key)
	if ok = ok && current == old; ok {
		m.set(key, value)
	}
	return ok
}

func (m *Map) CompareAndDelete(key, old any) bool {
	current, ok := m.Load(key)
	if ok = ok && current == old; ok {
		delete(m.entries, key)
	}
	return ok
}

// Pool gives back any of its values, or none.
type Pool struct {
	New   func() any
	owner int
	idle  []any
}

func (p *Pool) Put(value any) {
	if step(&p.owner); value != nil {
		p.idle = append(p.idle, value)
	}
}

func (p *Pool) Get() any {
	step(&p.owner)
	// Others may have taken some while it chose.
	if index := choose(len(p.idle) + 1); index > 0 {
		if step(&p.owner); index <= len(p.idle) {
			value := p.idle[index-1]
			p.idle = append(p.idle[:index-1:index-1], p.idle[index:]...)
			return value
		}
	}
	if p.New == nil {
		return nil
	}
	return p.New()
}
