// Package strings knows the cases of ASCII only.
package strings

func HasPrefix(s, prefix string) bool { return len(s) >= len(prefix) && s[:len(prefix)] == prefix }
func HasSuffix(s, suffix string) bool {
	return len(s) >= len(suffix) && s[len(s)-len(suffix):] == suffix
}
func Contains(s, part string) bool { return Index(s, part) >= 0 }

func Index(s, part string) int {
	for i := 0; i+len(part) <= len(s); i++ {
		if s[i:i+len(part)] == part {
			return i
		}
	}
	return -1
}

func TrimPrefix(s, prefix string) string {
	if HasPrefix(s, prefix) {
		return s[len(prefix):]
	}
	return s
}

func TrimSuffix(s, suffix string) string {
	if HasSuffix(s, suffix) {
		return s[:len(s)-len(suffix)]
	}
	return s
}

func Join(parts []string, separator string) string {
	var b Builder
	for i, part := range parts {
		if i > 0 {
			b.WriteString(separator)
		}
		b.WriteString(part)
	}
	return b.String()
}

func Repeat(s string, count int) string {
	if count < 0 {
		panic("strings: negative Repeat count")
	}
	return Join(make([]string, count+1), s)
}

func Split(s, separator string) (parts []string) {
	if separator == "" {
		for _, r := range s {
			parts = append(parts, string(r))
		}
		return parts
	}
	for i := Index(s, separator); i >= 0; i = Index(s, separator) {
		parts, s = append(parts, s[:i]), s[i+len(separator):]
	}
	return append(parts, s)
}

func ReplaceAll(s, old, replacement string) string {
	if old == "" {
		return Join(append(append([]string{""}, Split(s, "")...), ""), replacement)
	}
	return Join(Split(s, old), replacement)
}

const spaces = " \t\n\v\f\r\u0085\u00a0\u1680\u2028\u2029\u202f\u205f\u3000"

func isSpace(r rune) bool {
	return r == ' ' || (r < ' ' || r > '~') && Contains(spaces, string(r)) || 0x2000 <= r && r <= 0x200a
}

func Fields(s string) []string {
	fields, start := []string{}, 0
	for i, r := range s + " " {
		if isSpace(r) {
			if start < i {
				fields = append(fields, s[start:i])
			}
			start = i + len(string(r))
		}
	}
	return fields
}

func TrimSpace(s string) string {
	fields := Fields(s)
	if len(fields) == 0 {
		return ""
	}
	last, end := fields[len(fields)-1], len(s)
	for !HasSuffix(s[:end], last) {
		end--
	}
	return s[Index(s, fields[0]):end]
}

func recase(s string, from, to byte) string {
	bytes := []byte(s)
	for i, b := range bytes {
		if b >= 0x80 {
			refuse("changing the case of a letter outside ASCII")
		} else if from <= b && b < from+26 {
			bytes[i] = b - from + to
		}
	}
	return string(bytes)
}

func ToUpper(s string) string { return recase(s, 'a', 'A') }
func ToLower(s string) string { return recase(s, 'A', 'a') }

type Builder struct {
	// Where it was first written to.
	self  *Builder
	bytes []byte
}

func (b *Builder) Write(p []byte) (int, error) {
	if b.self == nil {
		b.self = b
	} else if b.self != b {
		panic("strings: illegal use of non-zero Builder copied by value")
	}
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}

func (b *Builder) WriteString(s string) (int, error) { return b.Write([]byte(s)) }
func (b *Builder) WriteRune(r rune) (int, error)     { return b.WriteString(string(r)) }
func (b *Builder) WriteByte(c byte) error            { b.Write([]byte{c}); return nil }
func (b *Builder) Grow(int)                          {}
func (b *Builder) Cap() int                          { return cap(b.bytes) }
func (b *Builder) Len() int                          { return len(b.bytes) }
func (b *Builder) Reset()                            { *b = Builder{} }
func (b *Builder) String() string                    { return string(b.bytes) }
