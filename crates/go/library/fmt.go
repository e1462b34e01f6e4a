package fmt

import (
	"errors"
	"io"
	"os"
)

type Stringer interface{ String() string }

func Print(operands ...any) (n int, err error)   { show(listed, "", operands); return }
func Println(operands ...any) (n int, err error) { show(line, "", operands); return }

func Printf(format string, operands ...any) (n int, err error) {
	show(formatted, format, operands)
	return
}

func Sprint(operands ...any) string                 { return sprint(listed, "", operands...) }
func Sprintln(operands ...any) string               { return sprint(line, "", operands...) }
func Sprintf(format string, operands ...any) string { return sprint(formatted, format, operands...) }

func Append(b []byte, operands ...any) []byte   { return append(b, Sprint(operands...)...) }
func Appendln(b []byte, operands ...any) []byte { return append(b, Sprintln(operands...)...) }

func Appendf(b []byte, format string, operands ...any) []byte {
	return append(b, Sprintf(format, operands...)...)
}

func Fprint(w io.Writer, operands ...any) (int, error)   { return put(w, Sprint(operands...)) }
func Fprintln(w io.Writer, operands ...any) (int, error) { return put(w, Sprintln(operands...)) }

func Fprintf(w io.Writer, format string, operands ...any) (int, error) {
	return put(w, Sprintf(format, operands...))
}

// put does not look at what goes to a file, so that no run depends on an input that is only printed.
func put(w io.Writer, text string) (int, error) {
	if file, ok := w.(*os.File); ok {
		return file.WriteString(text)
	}
	return w.Write([]byte(text))
}

type wrapError struct {
	text string
	err  error
}

func (e *wrapError) Error() string { return e.text }
func (e *wrapError) Unwrap() error { return e.err }

type wrapErrors struct {
	text string
	errs []error
}

func (e *wrapErrors) Error() string   { return e.text }
func (e *wrapErrors) Unwrap() []error { return e.errs }

func Errorf(format string, operands ...any) error {
	text, next := Sprintf(format, operands...), 0
	var wrapped []error
	for i := 0; i+1 < len(format); i++ {
		if format[i] != '%' {
			continue
		}
		for i++; i+1 < len(format) && format[i] != '%' && (format[i]|' ' < 'a' || format[i]|' ' > 'z'); i++ {
			if format[i] == '*' {
				next++
			} else if format[i] == '[' {
				for next = 0; i+2 < len(format) && '0' <= format[i+1] && format[i+1] <= '9'; i++ {
					next = 10*next + int(format[i+1]-'0')
				}
				next--
			}
		}
		if format[i] == '%' || next < 0 || next >= len(operands) {
			continue
		}
		if err, ok := operands[next].(error); ok && format[i] == 'w' {
			wrapped = append(wrapped, err)
		}
		next++
	}
	switch len(wrapped) {
	case 0:
		return errors.New(text)
	case 1:
		return &wrapError{text, wrapped[0]}
	}
	return &wrapErrors{text, wrapped}
}
