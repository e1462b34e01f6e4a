// Package reflect compares values, and tells types apart.
package reflect

type Type interface {
	Comparable() bool
	String() string
}

type dynamicType struct {
	number       int
	name         string
	isComparable bool
}

func numberOfType(value any) int

func TypeOf(value any) Type {
	if value == nil {
		return nil
	}
	return dynamicType{numberOfType(value), sprint(formatted, "%T", value), isComparable(value)}
}

func (t dynamicType) Comparable() bool { return t.isComparable }
func (t dynamicType) String() string   { return t.name }

func DeepEqual(a, b any) bool { return areEqual(a, b, nil) }

// areEqual takes the pairs of pointers that are being compared already for equal.
func areEqual(a, b any, open [][2]any) bool {
	if !sameType(a, b) || isNil(a) || isNil(b) {
		return sameType(a, b) && isNil(a) == isNil(b)
	}
	switch kindOf(a) {
	case plainKind, channelKind:
		return a == b
	case functionKind:
		return false
	case pointerKind:
		open = append(open[:len(open):len(open)], [2]any{a, b})
		for _, pair := range open[:len(open)-1] {
			if pair[0] == a && pair[1] == b {
				return true
			}
		}
		if a == b {
			return true
		}
	}
	first, second := partsOf(a), partsOf(b)
	if len(first) != len(second) {
		return false
	}
	if kindOf(a) == mapKind {
		return haveEqualEntries(first, second, open)
	}
	for i := range first {
		if !areEqual(first[i], second[i], open) {
			return false
		}
	}
	return true
}

func haveEqualEntries(first, second []any, open [][2]any) bool {
	for i := 0; i < len(first); i += 2 {
		j := 0
		for j < len(second) && second[j] != first[i] {
			j += 2
		}
		if j == len(second) || !areEqual(first[i+1], second[j+1], open) {
			return false
		}
	}
	return true
}
