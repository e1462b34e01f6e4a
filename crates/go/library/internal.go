// Package internal has what the toolchain's pure packages get from its runtime.
package internal

const Enabled = false

func Clone(s string) string   { return s }
func MakeNoZero(n int) []byte { return make([]byte, n) }
