// A small benchmark matrix
// Each snippet goes in at CS. Change the bounds below, or a snippet in another tab, and watch the verdicts follow.

// type = CH
// bounds = 0, 1, 2
package main

func main() {
	ch := make(chan int, bound)
	_ = ch // The control, which has no snippet, must use it too.
	CS
}
