//smallscope:atomic

package log

import (
	"io"
	"os"
	"sync"
)

const (
	Ldate = 1 << iota
	Ltime
	Lmicroseconds
	Llongfile
	Lshortfile
	LUTC
	Lmsgprefix
	LstdFlags = Ldate | Ltime
)

// Logger writes one message at a time.
type Logger struct {
	lock   sync.Mutex
	out    io.Writer
	prefix string
	flags  int
}

var std = &Logger{flags: LstdFlags}

func New(out io.Writer, prefix string, flags int) *Logger {
	return &Logger{out: out, prefix: prefix, flags: flags}
}

func (l *Logger) put(style int, format string, operands []any) {
	// What nobody reads takes no lock, and makes no run depend on an input.
	if file, ok := l.out.(*os.File); l.out == nil || l.out == io.Discard || ok && !(file.isOutput && isCapturing()) {
		describe(style, format, operands)
		return
	}
	text := sprint(style, format, operands...)
	if text == "" || text[len(text)-1] != '\n' {
		text += "\n"
	}
	if l.flags&^Lmsgprefix != 0 {
		assume("Log lines were tried without their dates and places.")
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	l.out.Write([]byte(l.prefix + text))
}

func (l *Logger) SetOutput(out io.Writer) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.out = out
}

func (l *Logger) SetFlags(flags int)      { l.flags = flags }
func (l *Logger) SetPrefix(prefix string) { l.prefix = prefix }

func (l *Logger) Print(operands ...any)                 { l.put(listed, "", operands) }
func (l *Logger) Println(operands ...any)               { l.put(line, "", operands) }
func (l *Logger) Printf(format string, operands ...any) { l.put(formatted, format, operands) }
func (l *Logger) Fatal(operands ...any)                 { l.Print(operands...); os.Exit(1) }
func (l *Logger) Fatalln(operands ...any)               { l.Println(operands...); os.Exit(1) }
func (l *Logger) Fatalf(format string, operands ...any) { l.Printf(format, operands...); os.Exit(1) }

func Default() *Logger        { return std }
func SetOutput(out io.Writer) { std.SetOutput(out) }
func SetFlags(flags int)      { std.SetFlags(flags) }
func SetPrefix(prefix string) { std.SetPrefix(prefix) }

func Print(operands ...any)                 { std.Print(operands...) }
func Println(operands ...any)               { std.Println(operands...) }
func Printf(format string, operands ...any) { std.Printf(format, operands...) }
func Fatal(operands ...any)                 { std.Fatal(operands...) }
func Fatalln(operands ...any)               { std.Fatalln(operands...) }
func Fatalf(format string, operands ...any) { std.Fatalf(format, operands...) }

func Panic(operands ...any)                 { panic(sprint(listed, "", operands...)) }
func Panicln(operands ...any)               { panic(sprint(line, "", operands...)) }
func Panicf(format string, operands ...any) { panic(sprint(formatted, format, operands...)) }
