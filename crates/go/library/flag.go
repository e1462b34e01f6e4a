// Package flag leaves every flag at its default.
package flag

import (
	"strings"
	"time"
)

func Parse() {}

func Args() []string {
	assume("No arguments were tried after the flags.")
	return []string{}
}

func NArg() int { return len(Args()) }

type Value interface {
	String() string
	Set(string) error
}

type Flag struct {
	Name  string
	Value Value
}

// Lookup knows only the flags of benchmarks, which are not run.
func Lookup(name string) *Flag {
	if !strings.HasPrefix(name, "test.bench") {
		refuse("looking up this flag")
	}
	return &Flag{name, ofBenchmarks{}}
}

type ofBenchmarks struct{}

func (ofBenchmarks) String() string   { return unknownText("", "the value of this flag") }
func (ofBenchmarks) Set(string) error { return nil }

func define[T any](value T) *T {
	assume("Flags were tried at their defaults.")
	return &value
}

func Bool(name string, value bool, usage string) *bool                       { return define(value) }
func Int(name string, value int, usage string) *int                          { return define(value) }
func Int64(name string, value int64, usage string) *int64                    { return define(value) }
func Uint(name string, value uint, usage string) *uint                       { return define(value) }
func Float64(name string, value float64, usage string) *float64              { return define(value) }
func String(name string, value string, usage string) *string                 { return define(value) }
func Duration(name string, value time.Duration, usage string) *time.Duration { return define(value) }

func BoolVar(p *bool, name string, value bool, usage string)       { *p = *define(value) }
func IntVar(p *int, name string, value int, usage string)          { *p = *define(value) }
func StringVar(p *string, name string, value string, usage string) { *p = *define(value) }
func DurationVar(p *time.Duration, name string, value time.Duration, usage string) {
	*p = *define(value)
}
