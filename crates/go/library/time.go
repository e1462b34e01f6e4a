//smallscope:atomic

// Package time has the machine's clock. Its one zone is UTC.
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

func (d Duration) Abs() Duration { return max(d, -d) }

func (d Duration) Truncate(unit Duration) Duration { return d - d%max(unit, 1) }

func (d Duration) Round(unit Duration) Duration {
	if unit <= 0 {
		return d
	}
	// With no branch on d, a time that is only printed stays unknown.
	return (d + unit/2*(d>>63|1)).Truncate(unit)
}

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

func sleep(alarm *int)

func Sleep(d Duration) { sleep(alarm(int64(d))) }

// Time is in nanoseconds from 1970. The machine makes those that timers send.
type Time struct {
	isSet bool
	ns    int64
}

// pauses is the number of ways to be held up before the clock is read, and pause takes one.
func pauses() int
func pause(way int)
func readClock() int64

func Now() Time {
	pause(choose(pauses()))
	return Time{true, readClock()}
}

func Unix(seconds, nanoseconds int64) Time { return Time{true, seconds*1e9 + nanoseconds} }
func UnixMilli(milliseconds int64) Time    { return Time{true, milliseconds * 1e6} }
func Since(t Time) Duration                { return Now().Sub(t) }
func Until(t Time) Duration                { return t.Sub(Now()) }

type Month int

const (
	January Month = 1 + iota
	February
	March
	April
	May
	June
	July
	August
	September
	October
	November
	December
)

// There is one Location.
type Location struct{ _ int }

var UTC = &Location{}

func Date(year int, month Month, day, hour, minute, second, nanosecond int, _ *Location) Time {
	// Years start in March here, so that a leap day comes last.
	months := 12*year + int(month) - 3
	year, months = months/12, months%12
	if year < 1700 || year > 2200 {
		refuse("a date before 1700 or after 2200")
	}
	days := 365*year + year/4 - year/100 + year/400 + (153*months+2)/5 + day - 719469
	return Unix(int64(((24*days+hour)*60+minute)*60+second), int64(nanosecond))
}

func (t Time) Sub(u Time) Duration {
	switch {
	case t.isSet == u.isSet:
		return Duration(t.ns - u.ns)
	case t.isSet:
		return 1<<63 - 1
	}
	return -1 << 63
}

func (t Time) Compare(u Time) int { return int(min(max(t.Sub(u), -1), 1)) }

func (t Time) Add(d Duration) Time { t.ns += int64(d); return t }
func (t Time) After(u Time) bool   { return t.Sub(u) > 0 }
func (t Time) Before(u Time) bool  { return t.Sub(u) < 0 }
func (t Time) Equal(u Time) bool   { return t.Sub(u) == 0 }
func (t Time) IsZero() bool        { return !t.isSet && t.ns == 0 }
func (t Time) UTC() Time           { return t }
func (t Time) Local() Time         { return t }
func (t Time) Unix() int64         { return t.UnixNano() / 1e9 }
func (t Time) UnixMilli() int64    { return t.UnixNano() / 1e6 }
func (t Time) UnixMicro() int64    { return t.UnixNano() / 1e3 }

func (t Time) UnixNano() int64 {
	if !t.isSet {
		refuse("the zero time as a number")
	}
	return t.ns
}

// since gives the time from the start of the second, minute, hour or day. It does not branch on a date that is unknown.
func (t Time) since(unit Duration) Duration { return (Duration(t.ns)%unit + unit) % unit }

func (t Time) Nanosecond() int { return int(t.since(Second)) }
func (t Time) Second() int     { return int(t.since(Minute) / Second) }
func (t Time) Minute() int     { return int(t.since(Hour) / Minute) }
func (t Time) Hour() int       { return int(t.since(24*Hour) / Hour) }

func (t Time) Truncate(unit Duration) Time {
	if unit <= 0 {
		return t
	}
	// Go counts from the year 1, which is whole days before 1970.
	if 24*Hour%unit != 0 {
		refuse("rounding a date to what does not divide a day")
	}
	return t.Add(-t.since(unit))
}

func (t Time) Round(unit Duration) Time { return t.Add(max(unit, 0) / 2).Truncate(unit) }

const (
	RFC3339     = "2006-01-02T15:04:05Z07:00"
	RFC3339Nano = "2006-01-02T15:04:05.999999999Z07:00"
	DateTime    = "2006-01-02 15:04:05"
	TimeOnly    = "15:04:05"
	Kitchen     = "3:04PM"
)

func (t Time) Format(layout string) string { return unknownText(layout, "the text of a date") }
func (t Time) String() string              { return t.Format(RFC3339) }

func newTimer(d Duration, repeats bool) chan Time

// arm starts or stops a timer, and tells whether it was still to fire.
func arm(c chan Time, isArmed bool, d Duration, repeats bool) bool

// mayBeStale tells whether a timer can fire just before it is stopped and leave its value in the channel, as before
// Go 1.23. ring makes it do so.
func mayBeStale() bool
func ring(c chan Time)
func chooseFor(n int, owner chan Time) int
func stepOn(owner any)

func rearm(c chan Time, isArmed bool, d Duration, repeats bool) bool {
	if !mayBeStale() {
		stepOn(c)
	} else if chooseFor(2, c) == 1 {
		write(remark, "it has just fired")
		ring(c)
	}
	return arm(c, isArmed, d, repeats)
}

func After(d Duration) <-chan Time { return newTimer(d, false) }

func Tick(d Duration) <-chan Time {
	if d <= 0 {
		return nil
	}
	return newTimer(d, true)
}

type Timer struct {
	C <-chan Time
	c chan Time

	f       func()
	owner   int
	pending *int
}

func NewTimer(d Duration) *Timer {
	c := newTimer(d, false)
	return &Timer{C: c, c: c}
}

func AfterFunc(d Duration, f func()) *Timer {
	t := &Timer{f: f}
	t.schedule(d)
	return t
}

func (t *Timer) schedule(d Duration) {
	flag := 1
	t.pending = &flag
	go t.timer(alarm(int64(d)), &flag)
}

func (t *Timer) timer(alarm, flag *int) {
	expire(alarm, flag, &t.owner)
	t.pending = nil
	t.f()
}

func (t *Timer) Stop() bool {
	if t.f == nil {
		return rearm(initialised(t.c), false, 0, false)
	}
	step(&t.owner)
	if t.pending == nil {
		return false
	}
	*t.pending, t.pending = 0, nil
	return true
}

func (t *Timer) Reset(d Duration) bool {
	if t.f == nil {
		return rearm(initialised(t.c), true, d, false)
	}
	defer t.schedule(d)
	return t.Stop()
}

func initialised(c chan Time) chan Time {
	if c == nil {
		panic("time: use of an uninitialized Timer or Ticker")
	}
	return c
}

type Ticker struct {
	C <-chan Time
	c chan Time
}

func NewTicker(d Duration) *Ticker {
	if d <= 0 {
		panic("non-positive interval for NewTicker")
	}
	c := newTimer(d, true)
	return &Ticker{C: c, c: c}
}

func (t *Ticker) Stop() {
	if t.c != nil {
		rearm(t.c, false, 0, false)
	}
}

func (t *Ticker) Reset(d Duration) {
	if d <= 0 {
		panic("non-positive interval for Ticker.Reset")
	}
	rearm(initialised(t.c), true, d, true)
}
