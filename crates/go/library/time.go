// Package time has no clock. Timers fire, and sleeps end, at any moment.
package time

type Duration int64

const (
	Nanosecond  Duration = 1
	Microsecond          = 1000 * Nanosecond
	Millisecond          = 1000 * Microsecond
	Second               = 1000 * Millisecond
	Minute               = 60 * Second
	Hour                 = 60 * Minute
)

func (d Duration) Nanoseconds() int64  { return int64(d) }
func (d Duration) Microseconds() int64 { return int64(d / Microsecond) }
func (d Duration) Milliseconds() int64 { return int64(d / Millisecond) }
func (d Duration) Seconds() float64    { return float64(d) / float64(Second) }
func (d Duration) Minutes() float64    { return float64(d) / float64(Minute) }
func (d Duration) Hours() float64      { return float64(d) / float64(Hour) }

func (d Duration) Truncate(unit Duration) Duration { return d - d%max(unit, 1) }
func (d Duration) Round(unit Duration) Duration    { return (d + unit/2).Truncate(unit) }

func (d Duration) String() string { return markedAs(Duration(unmarked(int64(d))).text(), int64(d)) }

func (d Duration) text() string {
	switch {
	case d < 0:
		return "-" + (-d).text()
	case d == 0:
		return "0s"
	case d < Microsecond:
		return d.in(Nanosecond, "ns")
	case d < Millisecond:
		return d.in(Microsecond, "µs")
	case d < Second:
		return d.in(Millisecond, "ms")
	case d < Minute:
		return d.in(Second, "s")
	case d < Hour:
		return d.Truncate(Minute).in(Minute, "m") + (d%Minute).in(Second, "s")
	}
	return d.Truncate(Hour).in(Hour, "h") + (d%Hour).Truncate(Minute).in(Minute, "m") + (d%Minute).in(Second, "s")
}

func (d Duration) in(unit Duration, name string) string {
	return sprint(listed, "", float64(d)/float64(unit), name)
}

func Sleep(Duration) {}

// Time is an offset from a reading of the clock, which is known only to be recent or long ago.
type Time struct {
	isSet  bool
	isOld  *bool
	offset Duration
}

const long = 100000 * Hour

func Now() Time { return Time{isSet: true, isOld: new(bool)} }

// age is how long before now the clock was read for t.
func (t Time) age() Duration {
	if !t.isSet {
		return 2 * long
	}
	if !isNeeded() {
		return Duration(standIn(0))
	}
	sampled("the time between two readings of the clock")
	if t.isOld != nil && *t.isOld || choose(2) == 1 {
		if t.isOld != nil {
			*t.isOld = true
		}
		return long
	}
	return 0
}

func Since(t Time) Duration { return t.age() - t.offset }
func Until(t Time) Duration { return -Since(t) }

// Sub takes t for the later reading, unless only u is a fresh one.
func (t Time) Sub(u Time) Duration {
	switch {
	case t.isSet == u.isSet && t.isOld == u.isOld && (t.isOld != nil || !t.isSet):
		return t.offset - u.offset
	case !t.isSet || t.offset != 0 && u.offset == 0 && u.isSet:
		return Until(t)
	}
	return t.offset + Since(u)
}

func (t Time) Add(d Duration) Time { t.offset += d; return t }
func (t Time) After(u Time) bool   { return t.Sub(u) > 0 }
func (t Time) Before(u Time) bool  { return t.Sub(u) < 0 }
func (t Time) Equal(u Time) bool   { return t.Sub(u) == 0 }
func (t Time) IsZero() bool        { return !t.isSet }
func (t Time) UTC() Time           { return t }
func (t Time) Unix() int64         { return t.UnixNano() / 1e9 }
func (t Time) UnixMilli() int64    { return t.UnixNano() / 1e6 }

func (t Time) UnixNano() int64 {
	if !isNeeded() {
		return standIn(1e18) + int64(t.offset)
	}
	sampled("the date")
	return 1e18 + int64(t.offset)
}

const (
	RFC3339 = "2006-01-02T15:04:05Z07:00"
	Kitchen = "3:04PM"
)

func (t Time) Format(layout string) string { return markedAs(layout, t.UnixNano()) }
func (t Time) String() string              { return t.Format(RFC3339) }

const (
	idle = iota
	once
	repeatedly
)

// arm says whether a channel can be received from at any moment, and gives what was said before.
func arm(c chan Time, mode int) int
func chooseFor(n int, owner chan Time) int

func armed(mode int) chan Time {
	c := make(chan Time, 1)
	arm(c, mode)
	return c
}

// disarm tells whether the timer was still to fire. If it has just fired, the time stays in the channel, as it does
// before Go 1.23; later versions allow only what the other choice does.
func disarm(c chan Time, mode int) bool {
	hasFired := chooseFor(2, c) == 1
	wasArmed := arm(c, mode) != idle
	if wasArmed && hasFired {
		write(remark, "it has just fired")
		deposit(c, Time{isSet: true})
	}
	return wasArmed && !hasFired
}

// deposit sends at once, if the buffer is empty.
func deposit(c chan Time, t Time)

func After(Duration) <-chan Time { return armed(once) }

func Tick(d Duration) <-chan Time {
	if d <= 0 {
		return nil
	}
	return armed(repeatedly)
}

type Timer struct {
	C <-chan Time
	c chan Time

	f       func()
	owner   int
	pending *int
}

func NewTimer(Duration) *Timer {
	c := armed(once)
	return &Timer{C: c, c: c}
}

func AfterFunc(_ Duration, f func()) *Timer {
	t := &Timer{f: f}
	t.schedule()
	return t
}

func (t *Timer) schedule() {
	flag := 1
	t.pending = &flag
	go t.timer(&flag)
}

func (t *Timer) timer(flag *int) {
	expire(flag, &t.owner)
	t.pending = nil
	t.f()
}

func (t *Timer) Stop() bool {
	if t.f == nil {
		return disarm(t.c, idle)
	}
	step(&t.owner)
	if t.pending == nil {
		return false
	}
	*t.pending, t.pending = 0, nil
	return true
}

func (t *Timer) Reset(Duration) bool {
	if t.f == nil {
		return disarm(t.c, once)
	}
	defer t.schedule()
	return t.Stop()
}

type Ticker struct {
	C <-chan Time
	c chan Time
}

func NewTicker(d Duration) *Ticker {
	if d <= 0 {
		panic("non-positive interval for NewTicker")
	}
	c := armed(repeatedly)
	return &Ticker{C: c, c: c}
}

func (t *Ticker) Stop() { disarm(t.c, idle) }

func (t *Ticker) Reset(d Duration) {
	if d <= 0 {
		panic("non-positive interval for Ticker.Reset")
	}
	disarm(t.c, repeatedly)
}
