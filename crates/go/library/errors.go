package errors

type errorString struct{ text string }

func (e *errorString) Error() string { return e.text }

func New(text string) error { return &errorString{text} }

func Unwrap(err error) error {
	if wrapper, ok := err.(interface{ Unwrap() error }); ok {
		return wrapper.Unwrap()
	}
	return nil
}

var ErrUnsupported = New("unsupported operation")

// some tells whether an error, or one that it wraps, passes a test.
func some(err error, test func(error) bool) bool {
	for ; err != nil; err = Unwrap(err) {
		if test(err) {
			return true
		}
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			for _, part := range joined.Unwrap() {
				if some(part, test) {
					return true
				}
			}
		}
	}
	return false
}

func Is(err, target error) bool {
	if err == nil || target == nil {
		return err == target
	}
	return some(err, func(err error) bool {
		judge, ok := err.(interface{ Is(error) bool })
		return isComparable(target) && err == target || ok && judge.Is(target)
	})
}

func As(err error, target any) bool {
	if err != nil && (kindOf(target) != pointerKind || isNil(target)) {
		panic("errors: target must be a non-nil pointer")
	}
	return some(err, func(err error) bool {
		judge, ok := err.(interface{ As(any) bool })
		return assignTo(target, err) || ok && judge.As(target)
	})
}

func AsType[E error](err error) (found E, ok bool) {
	ok = As(err, &found)
	return found, ok
}

type joinError struct{ parts []error }

func (e *joinError) Unwrap() []error { return e.parts }

func (e *joinError) Error() string {
	text := e.parts[0].Error()
	for _, part := range e.parts[1:] {
		text += "\n" + part.Error()
	}
	return text
}

func Join(errs ...error) error {
	var parts []error
	for _, err := range errs {
		if err != nil {
			parts = append(parts, err)
		}
	}
	if parts == nil {
		return nil
	}
	return &joinError{parts}
}
