// Package assert has one form of each of testify's common assertions. The others are made from their signatures.
package assert

import (
	"errors"
	"reflect"
	"strings"
	"time"
)

type TestingT interface {
	Errorf(format string, operands ...any)
}

var AnError = errors.New("assert.AnError general error for testing")

func holds(condition bool, t TestingT, format string, operands ...any) bool {
	if !condition {
		t.Errorf(format, operands...)
	}
	return condition
}

func ObjectsAreEqual(expected, actual any) bool { return reflect.DeepEqual(expected, actual) }

// plain gives a number or a string in the widest type of its kind.
func plain(value any) any {
	if kindOf(value) != plainKind {
		refuse("this comparison of values that are neither numbers nor strings")
	}
	return partsOf(value)[0]
}

func number(value any) float64 {
	switch value := plain(value).(type) {
	case int64:
		return float64(value)
	case uint64:
		return float64(value)
	case float64:
		return value
	}
	refuse("this comparison of a value that is no number")
	return 0
}

func isLess(a, b any) bool {
	if !sameType(a, b) {
		refuse("ordering values of different types")
	}
	switch other := plain(b); a := plain(a).(type) {
	case int64:
		return a < other.(int64)
	case uint64:
		return a < other.(uint64)
	case string:
		return a < other.(string)
	}
	return number(a) < number(b)
}

func haveEqualValues(a, b any) bool {
	if sameType(a, b) || a == nil || b == nil {
		return ObjectsAreEqual(a, b)
	}
	if sameType(plain(a), plain(b)) {
		return plain(a) == plain(b)
	}
	return number(a) == number(b)
}

// length is negative for a value that has none.
func length(value any) int {
	switch kindOf(value) {
	case sliceKind, arrayKind, channelKind:
		return len(partsOf(value))
	case mapKind:
		return len(partsOf(value)) / 2
	case plainKind:
		if text, ok := plain(value).(string); ok {
			return len(text)
		}
	}
	return -1
}

// isZero cannot tell a field that holds an interface with a zero value from one that is nil.
func isZero(value any) bool {
	switch kindOf(value) {
	case plainKind:
		value = plain(value)
		return value == int64(0) || value == uint64(0) || value == 0.0 || value == "" || value == false
	case arrayKind, structKind:
		for _, part := range partsOf(value) {
			if !isZero(part) {
				return false
			}
		}
		return true
	}
	return isNil(value)
}

func isEmpty(value any) bool {
	switch kindOf(value) {
	case sliceKind, mapKind, channelKind:
		return length(value) == 0
	case pointerKind:
		return isNil(value) || isEmpty(partsOf(value)[0])
	}
	return isZero(value)
}

func includes(whole, part any) bool {
	if kindOf(whole) == plainKind {
		return strings.Contains(plain(whole).(string), plain(part).(string))
	}
	for i, element := range partsOf(whole) {
		if (kindOf(whole) != mapKind || i%2 == 0) && ObjectsAreEqual(element, part) {
			return true
		}
	}
	return false
}

func haveSameElements(a, b any) bool {
	unmatched := partsOf(b)
	for _, element := range partsOf(a) {
		i := 0
		for i < len(unmatched) && !ObjectsAreEqual(element, unmatched[i]) {
			i++
		}
		if i == len(unmatched) {
			return false
		}
		unmatched[i] = unmatched[0]
		unmatched = unmatched[1:]
	}
	return len(unmatched) == 0
}

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

// comesTrue calls a condition on a goroutine of its own at each tick, unless the last call has not returned.
func comesTrue(condition func() bool, limit, tick time.Duration) bool {
	timer, ticker := time.NewTimer(limit), time.NewTicker(tick)
	results := make(chan bool, 1)
	for {
		go func() { results <- condition() }()
		select {
		case <-timer.C:
			return false
		case isTrue := <-results:
			if isTrue {
				return true
			}
		}
		select {
		case <-timer.C:
			return false
		case <-ticker.C:
		}
	}
}

func Fail(t TestingT, failure string, message ...any) bool {
	return holds(false, t, "%s", failure)
}

func FailNow(t TestingT, failure string, message ...any) bool {
	Fail(t, failure)
	t.(interface{ FailNow() }).FailNow()
	return false
}

func True(t TestingT, value bool, message ...any) bool {
	return holds(value, t, "should be true")
}

func False(t TestingT, value bool, message ...any) bool {
	return holds(!value, t, "should be false")
}

func Equal(t TestingT, expected, actual any, message ...any) bool {
	return holds(ObjectsAreEqual(expected, actual), t, "expected %v, found %v", expected, actual)
}

func NotEqual(t TestingT, expected, actual any, message ...any) bool {
	return holds(!ObjectsAreEqual(expected, actual), t, "should not be %v", actual)
}

func EqualValues(t TestingT, expected, actual any, message ...any) bool {
	return holds(haveEqualValues(expected, actual), t, "expected %v, found %v", expected, actual)
}

func NotEqualValues(t TestingT, expected, actual any, message ...any) bool {
	return holds(!haveEqualValues(expected, actual), t, "should not be %v", actual)
}

func Exactly(t TestingT, expected, actual any, message ...any) bool {
	return Equal(t, expected, actual)
}

func Same(t TestingT, expected, actual any, message ...any) bool {
	return holds(kindOf(expected) == pointerKind && expected == actual, t, "should be the same pointer")
}

func NotSame(t TestingT, expected, actual any, message ...any) bool {
	return holds(kindOf(expected) == pointerKind && expected != actual, t, "should be another pointer")
}

func IsType(t TestingT, expected, actual any, message ...any) bool {
	return holds(sameType(expected, actual), t, "expected a %T, found a %T", expected, actual)
}

func Nil(t TestingT, value any, message ...any) bool {
	return holds(isNil(value), t, "expected nil, found %v", value)
}

func NotNil(t TestingT, value any, message ...any) bool {
	return holds(!isNil(value), t, "should not be nil")
}

func Zero(t TestingT, value any, message ...any) bool {
	return holds(isZero(value), t, "should be zero, but is %v", value)
}

func NotZero(t TestingT, value any, message ...any) bool {
	return holds(!isZero(value), t, "should not be zero")
}

func Empty(t TestingT, value any, message ...any) bool {
	return holds(isEmpty(value), t, "should be empty, but is %v", value)
}

func NotEmpty(t TestingT, value any, message ...any) bool {
	return holds(!isEmpty(value), t, "should not be empty")
}

func Len(t TestingT, value any, wanted int, message ...any) bool {
	return holds(length(value) == wanted, t, "%v should have a length of %d", value, wanted)
}

func Contains(t TestingT, whole, part any, message ...any) bool {
	return holds(includes(whole, part), t, "%v does not contain %v", whole, part)
}

func NotContains(t TestingT, whole, part any, message ...any) bool {
	return holds(!includes(whole, part), t, "%v should not contain %v", whole, part)
}

func ElementsMatch(t TestingT, a, b any, message ...any) bool {
	return holds(haveSameElements(a, b), t, "%v and %v have different elements", a, b)
}

func Less(t TestingT, a, b any, message ...any) bool {
	return holds(isLess(a, b), t, "%v is not less than %v", a, b)
}

func LessOrEqual(t TestingT, a, b any, message ...any) bool {
	return holds(!isLess(b, a), t, "%v is greater than %v", a, b)
}

func Greater(t TestingT, a, b any, message ...any) bool {
	return holds(isLess(b, a), t, "%v is not greater than %v", a, b)
}

func GreaterOrEqual(t TestingT, a, b any, message ...any) bool {
	return holds(!isLess(a, b), t, "%v is less than %v", a, b)
}

func Positive(t TestingT, value any, message ...any) bool {
	return holds(number(value) > 0, t, "%v is not positive", value)
}

func Negative(t TestingT, value any, message ...any) bool {
	return holds(number(value) < 0, t, "%v is not negative", value)
}

func InEpsilon(t TestingT, a, b any, epsilon float64, message ...any) bool {
	relative := (number(a) - number(b)) / number(a)
	return holds(-epsilon <= relative && relative <= epsilon, t, "%v is too far from %v", b, a)
}

func InDelta(t TestingT, a, b any, delta float64, message ...any) bool {
	return holds(max(number(a)-number(b), number(b)-number(a)) <= delta, t, "%v is not within %v of %v", b, delta, a)
}

func WithinDuration(t TestingT, a, b time.Time, delta time.Duration, message ...any) bool {
	return holds(a.Sub(b).Abs() <= delta, t, "the times differ by more than %v", delta)
}

func NoError(t TestingT, err error, message ...any) bool {
	return holds(err == nil, t, "unexpected error: %v", err)
}

func Error(t TestingT, err error, message ...any) bool {
	return holds(err != nil, t, "expected an error")
}

func EqualError(t TestingT, err error, text string, message ...any) bool {
	return holds(err != nil && err.Error() == text, t, "expected the error %q, found %v", text, err)
}

func ErrorContains(t TestingT, err error, text string, message ...any) bool {
	return holds(err != nil && strings.Contains(err.Error(), text), t, "%v does not contain %q", err, text)
}

func ErrorIs(t TestingT, err, target error, message ...any) bool {
	return holds(errors.Is(err, target), t, "%v does not wrap %v", err, target)
}

func NotErrorIs(t TestingT, err, target error, message ...any) bool {
	return holds(!errors.Is(err, target), t, "%v should not wrap %v", err, target)
}

func ErrorAs(t TestingT, err error, target any, message ...any) bool {
	return holds(errors.As(err, target), t, "%v wraps nothing for a %T", err, target)
}

func Panics(t TestingT, f func(), message ...any) bool {
	return holds(panicOf(f) != nil, t, "should panic")
}

func NotPanics(t TestingT, f func(), message ...any) bool {
	return holds(panicOf(f) == nil, t, "should not panic")
}

func PanicsWithValue(t TestingT, value any, f func(), message ...any) bool {
	return holds(panicOf(f) == value, t, "should panic with %v", value)
}

func PanicsWithError(t TestingT, text string, f func(), message ...any) bool {
	err, ok := panicOf(f).(error)
	return holds(ok && err.Error() == text, t, "should panic with the error %q", text)
}

func Eventually(t TestingT, condition func() bool, limit, tick time.Duration, message ...any) bool {
	return holds(comesTrue(condition, limit, tick), t, "the condition is never met")
}

func Never(t TestingT, condition func() bool, limit, tick time.Duration, message ...any) bool {
	return holds(!comesTrue(condition, limit, tick), t, "the condition is met")
}
