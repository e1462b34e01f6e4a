// Package reflect compares values, and tells types and their kinds apart.
package reflect

type Type interface {
	Comparable() bool
	Kind() Kind
	String() string
}

type dynamicType struct {
	number       int
	name         string
	kind         Kind
	isComparable bool
}

func numberOfType(value any) int

func TypeOf(value any) Type {
	if value == nil {
		return nil
	}
	return dynamicType{numberOfType(value), sprint(formatted, "%T", value), ValueOf(value).Kind(), isComparable(value)}
}

func (t dynamicType) Comparable() bool { return t.isComparable }
func (t dynamicType) Kind() Kind       { return t.kind }
func (t dynamicType) String() string   { return t.name }

type Kind uint

const (
	Invalid Kind = iota
	Bool
	Int
	Int8
	Int16
	Int32
	Int64
	Uint
	Uint8
	Uint16
	Uint32
	Uint64
	Uintptr
	Float32
	Float64
	Complex64
	Complex128
	Array
	Chan
	Func
	Interface
	Map
	Pointer
	Slice
	String
	Struct
	UnsafePointer

	Ptr = Pointer
)

func (k Kind) String() string {
	return [...]string{
		"invalid", "bool", "int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64", "uintptr",
		"float32", "float64", "complex64", "complex128", "array", "chan", "func", "interface", "map", "ptr", "slice", "string",
		"struct", "unsafe.Pointer",
	}[k]
}

type Value struct{ held any }

// basicNameOf names the predeclared type that underlies a plain value's.
func basicNameOf(value any) string

func ValueOf(value any) Value { return Value{value} }

func (v Value) IsValid() bool { return v.held != nil }

func (v Value) Kind() Kind {
	if kindOf(v.held) != plainKind {
		return [...]Kind{
			pointerKind: Pointer, sliceKind: Slice, arrayKind: Array, mapKind: Map, structKind: Struct, functionKind: Func, channelKind: Chan,
		}[kindOf(v.held)]
	}
	for kind := Bool; kind < UnsafePointer; kind++ {
		if kind.String() == basicNameOf(v.held) {
			return kind
		}
	}
	refuse("the kind of this value")
	return Invalid
}

func (v Value) IsNil() bool {
	switch v.Kind() {
	case Chan, Func, Map, Pointer, Slice:
		return isNil(v.held)
	}
	refuse("`IsNil` of a value that cannot be nil, which panics")
	return false
}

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
