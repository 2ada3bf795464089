package lists

// Index numbers keys from 0, in the order in which they first come. Keys that come again in that order,
// as the rows of one table after another do, cost a comparison and no hashing. The zero Index is empty.
type Index[K comparable] struct {
	keys    []K
	numbers map[K]int
	last    int
}

// NewIndex has room for a number of keys.
func NewIndex[K comparable](room int) *Index[K] {
	return &Index[K]{keys: make([]K, 0, room), numbers: make(map[K]int, room)}
}

// Of returns a key's number, and whether this call gave it.
func (x *Index[K]) Of(key K) (number int, isNew bool) {
	if x.last++; x.last >= len(x.keys) {
		x.last = 0
	}
	if len(x.keys) > 0 && x.keys[x.last] == key {
		return x.last, false
	}
	number, known := x.numbers[key]
	if !known {
		if x.numbers == nil {
			x.numbers = map[K]int{}
		}
		number = len(x.keys)
		x.keys, x.numbers[key] = append(x.keys, key), number
	}
	x.last = number
	return number, !known
}
