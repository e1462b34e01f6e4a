package debug

// Stack gives one byte, which cannot be used.
func Stack() []byte {
	if isNeeded() {
		refuse("the text of a stack trace")
	}
	assume("Stack traces were tried with one frame.")
	return []byte{byte(standIn('?'))}
}

func PrintStack() {}
