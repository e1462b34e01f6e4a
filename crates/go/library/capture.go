//smallscope:atomic

package builtin

// isCapturing tells whether an example is being run.
func isCapturing() bool

var captured struct {
	owner int
	text  string
}

// emit writes to standard output.
func emit(text string) {
	if isCapturing() {
		step(&captured.owner)
		captured.text += text
	}
	write(stdout, text)
}

func takeCaptured() (text string) {
	step(&captured.owner)
	text, captured.text = captured.text, ""
	return text
}
