package main

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"
)

type named interface{ name() string }

type speaker interface {
	named
	speak(times int) string
}

type animal struct{ label string }

func (a animal) name() string         { return a.label }
func (a *animal) rename(label string) { a.label = label }

type dog struct {
	sync.Mutex
	*animal
	tricks int
}

func (d *dog) speak(times int) string { return d.name() + strings.Repeat("!", times) }

type puppy struct {
	dog
	tricks string
}

type loud struct{ speaker }

func (l loud) speak(times int) string { return strings.ToUpper(l.speaker.speak(times)) }

type celsius float64

func (c celsius) String() string { return fmt.Sprintf("%.1f°", float64(c)) }

type handler func(int) int

func (h handler) twice(n int) int { return h(h(n)) }

type failure struct{ code, line int }

func (f *failure) Error() string { return "failure " + strconv.Itoa(f.code) }

type list struct {
	head int
	tail *list
}

func (l *list) length() int {
	if l == nil {
		return 0
	}
	return 1 + l.tail.length()
}

func describe(value any) string {
	switch v := value.(type) {
	case nil:
		return "nil"
	case int, string:
		return fmt.Sprint("plain ", v)
	case speaker:
		return v.speak(1)
	case animal:
		return "animal " + v.label
	case []int:
		return fmt.Sprint(len(v), " ints")
	}
	return fmt.Sprintf("%T", value)
}

func main() {
	p := puppy{dog: dog{animal: &animal{"rex"}, tricks: 2}, tricks: "none"}
	bound := p.name
	p.Lock()
	p.rename("max")
	p.Unlock()
	var s speaker = loud{&p}
	fmt.Println(bound(), p.name(), p.tricks, p.dog.tricks, s.speak(2), s.name(), named.name(s), (*dog).speak(&p.dog, 0))
	a := animal{"cat"}
	var held named = a
	a.rename("lion")
	_, speaks := held.(speaker)
	fmt.Println(held.name(), held == named(animal{"cat"}), speaks, held.(animal).label, held != nil)
	for _, value := range []any{nil, 1, "s", s, a, &a, []int{1}, celsius(1), struct{}{}, map[string]bool{}} {
		fmt.Println(describe(value))
	}
	var missing *failure
	var err error = missing
	fmt.Println(err == nil, &failure{code: 3}, handler(func(n int) int { return n * 3 }).twice(2), (&list{1, &list{}}).length())

	fmt.Println(celsius(21.55), []celsius{1, 2}, struct{ Shown, hidden celsius }{3, 4}, []error{&failure{}, nil})
	fmt.Printf("%d|%5d|%-5d|%05d|%x|%b|%c|%q|%q|%t|%%|%+d\n", 1, 22, 33, -44, 255, 5, 'é', 'x', "a\"b\n", true, 3)
	fmt.Printf("%[2]d %[1]s %d|%#v %#v|%q|%*d\n", "a", 7, "b", -1, "\a\v", 3, 4)
	fmt.Printf("%s|%6s|%-6s|%.2s|%v|%8.3f|%g|%e|%v|%v\n", []byte("b"), "é", "l", "abc", 1e21, 3.14159, 0.00001, 1234.5, 100.0, 1e6)
	fmt.Println(1500*time.Millisecond, 90*time.Minute, time.Duration(0), 3*time.Microsecond, (2 * time.Second).Seconds())
	words := strings.Fields(" pear  apple fig ")
	sort.Strings(words)
	number, problem := strconv.Atoi("-12")
	_, refused := strconv.Atoi("x")
	var b strings.Builder
	fmt.Fprintf(&b, "%s %v", strings.Join(words, "+"), strings.Split("a,b", ","))
	fmt.Println(b.String(), number, problem, refused, strings.Contains("team", "ea"), strings.TrimSpace(" x\n"))
}
