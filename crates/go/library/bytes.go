package bytes

import "io"

func Equal(a, b []byte) bool { return string(a) == string(b) }

type Buffer struct{ unread []byte }

func NewBuffer(initial []byte) *Buffer       { return &Buffer{unread: initial} }
func NewBufferString(initial string) *Buffer { return NewBuffer([]byte(initial)) }

func (b *Buffer) Bytes() []byte  { return b.unread }
func (b *Buffer) Len() int       { return len(b.Bytes()) }
func (b *Buffer) String() string { return string(b.Bytes()) }
func (b *Buffer) Reset()         { b.unread = nil }

func (b *Buffer) WriteString(s string) (int, error) {
	all := b.String() + s
	b.unread = []byte(all)
	return len(s), nil
}

func (b *Buffer) Write(p []byte) (int, error)   { return b.WriteString(string(p)) }
func (b *Buffer) WriteRune(r rune) (int, error) { return b.WriteString(string(r)) }
func (b *Buffer) WriteByte(c byte) error        { b.Write([]byte{c}); return nil }

func (b *Buffer) Read(p []byte) (int, error) {
	if b.Len() == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

func (b *Buffer) Grow(int)       {}
func (b *Buffer) Truncate(n int) { b.unread = b.unread[:n] }

func (b *Buffer) WriteTo(w io.Writer) (int64, error) {
	if b.Len() == 0 {
		return 0, nil
	}
	n, err := w.Write(b.unread)
	b.unread = b.unread[n:]
	return int64(n), err
}

func (b *Buffer) ReadFrom(r io.Reader) (int64, error) {
	all, err := io.ReadAll(r)
	b.Write(all)
	return int64(len(all)), err
}
