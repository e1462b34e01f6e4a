package list

type Element struct {
	Value         any
	before, after *Element
	owner         *List
}

func (e *Element) Next() *Element { return e.after }
func (e *Element) Prev() *Element { return e.before }

type List struct {
	first, last *Element
	length      int
}

func New() *List                { return &List{} }
func (l *List) Init() *List     { *l = List{}; return l }
func (l *List) Len() int        { return l.length }
func (l *List) Front() *Element { return l.first }
func (l *List) Back() *Element  { return l.last }

// join makes two elements neighbours. Nil stands for an end of the list.
func (l *List) join(before, after *Element) {
	if before == nil {
		l.first = after
	} else {
		before.after = after
	}
	if after == nil {
		l.last = before
	} else {
		after.before = before
	}
}

func (l *List) put(e, before, after *Element) *Element {
	l.join(before, e)
	l.join(e, after)
	e.owner = l
	l.length++
	return e
}

// take tells whether the element was in the list.
func (l *List) take(e *Element) bool {
	if e.owner != l {
		return false
	}
	l.join(e.before, e.after)
	e.before, e.after, e.owner = nil, nil, nil
	l.length--
	return true
}

func (l *List) PushFront(value any) *Element { return l.put(&Element{Value: value}, nil, l.first) }
func (l *List) PushBack(value any) *Element  { return l.put(&Element{Value: value}, l.last, nil) }
func (l *List) Remove(e *Element) any        { l.take(e); return e.Value }

func (l *List) InsertBefore(value any, mark *Element) *Element {
	if mark.owner != l {
		return nil
	}
	return l.put(&Element{Value: value}, mark.before, mark)
}

func (l *List) InsertAfter(value any, mark *Element) *Element {
	if mark.owner != l {
		return nil
	}
	return l.put(&Element{Value: value}, mark, mark.after)
}

func (l *List) MoveToFront(e *Element) {
	if l.first != e && l.take(e) {
		l.put(e, nil, l.first)
	}
}

func (l *List) MoveToBack(e *Element) {
	if l.last != e && l.take(e) {
		l.put(e, l.last, nil)
	}
}
