package sort

type Interface interface {
	Len() int
	Less(i, j int) bool
	Swap(i, j int)
}

func insert(n int, less func(i, j int) bool, swap func(i, j int)) {
	for i := range n {
		for j := i; j > 0 && less(j, j-1); j-- {
			swap(j, j-1)
		}
	}
}

func Sort(data Interface)   { Stable(data) }
func Stable(data Interface) { insert(data.Len(), data.Less, data.Swap) }

func Ints(x []int) {
	insert(len(x), func(i, j int) bool { return x[i] < x[j] }, func(i, j int) { x[i], x[j] = x[j], x[i] })
}

func Strings(x []string) {
	insert(len(x), func(i, j int) bool { return x[i] < x[j] }, func(i, j int) { x[i], x[j] = x[j], x[i] })
}

func Slice(slice any, less func(i, j int) bool) { SliceStable(slice, less) }

func SliceStable(slice any, less func(i, j int) bool) {
	insert(len(partsOf(slice)), less, func(i, j int) { swapElements(slice, i, j) })
}
