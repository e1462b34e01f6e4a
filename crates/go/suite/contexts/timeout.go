// type = ALL
package main

func main() {
	CP
	answer := make(chan int, 1)
	go func() {
		answer <- 1
	}()
	select {
	case <-answer:
	case <-time.After(time.Second):
		CS
	}
}
