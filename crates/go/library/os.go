// Package os has no files but the standard three.
package os

import (
	"errors"
	"io"
)

var ErrInvalid = errors.New("invalid argument")
var ErrPermission = errors.New("permission denied")
var ErrExist = errors.New("file already exists")
var ErrNotExist = errors.New("file does not exist")
var ErrClosed = errors.New("file already closed")

func mostArguments() int

var Args = arguments()

func arguments() []string {
	assume(sprint(formatted, "len(os.Args) was tried from 1 to %d, with \"1\" for each argument.", mostArguments()))
	all := []string{"program"}
	for range choose(mostArguments()) {
		all = append(all, "1")
	}
	input("len(os.Args)", len(all))
	return all
}

func Exit(status int) {
	step(nil)
	exit(status)
}

func LookupEnv(name string) (value string, ok bool) {
	assume("The environment was tried with no variables in it.")
	return "", false
}

func Getenv(name string) string {
	value, _ := LookupEnv(name)
	return value
}

type File struct{ isOutput bool }

var Stdin = &File{}
var Stdout = &File{true}
var Stderr = &File{}

func (f *File) Close() error { return nil }
func (f *File) Sync() error  { return nil }

func (f *File) Read([]byte) (int, error) {
	assume("Standard input was tried empty.")
	return 0, io.EOF
}

func (f *File) Write(p []byte) (int, error) { return f.WriteString(string(p)) }

func (f *File) WriteString(s string) (int, error) {
	if f.isOutput {
		emit(s)
	}
	return len(s), nil
}
