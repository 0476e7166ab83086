package coap

import (
	"container/list"
	"time"
)

// entryOverhead covers an entry's key, its list element and its slot in the map.
const entryOverhead = 384

// table is a map within a budget of bytes. It forgets what has been idle for longest.
type table[K comparable, V any] struct {
	budget, used int
	lifetime     time.Duration
	index        map[K]*list.Element
	byUse        list.List // the most recent first
}

type entry[K comparable, V any] struct {
	key     K
	value   V
	size    int
	expires time.Time
}

func newTable[K comparable, V any](budget int, lifetime time.Duration) *table[K, V] {
	return &table[K, V]{budget: budget, lifetime: lifetime, index: map[K]*list.Element{}}
}

func (t *table[K, V]) entry(element *list.Element) *entry[K, V] {
	e, _ := element.Value.(*entry[K, V])
	return e
}

// get returns the zero value for a key that is absent or has expired.
func (t *table[K, V]) get(key K, now time.Time) (value V) {
	element := t.index[key]
	if element == nil || now.After(t.entry(element).expires) {
		return value
	}
	t.byUse.MoveToFront(element)
	t.entry(element).expires = now.Add(t.lifetime)
	return t.entry(element).value
}

// put stores a value that holds on to size bytes.
func (t *table[K, V]) put(key K, value V, size int, now time.Time) {
	t.remove(key)
	size += entryOverhead
	t.index[key] = t.byUse.PushFront(&entry[K, V]{key, value, size, now.Add(t.lifetime)})
	t.used += size
	for t.byUse.Len() > 0 {
		oldest := t.entry(t.byUse.Back())
		if t.used <= t.budget && !now.After(oldest.expires) {
			return
		}
		t.remove(oldest.key)
	}
}

func (t *table[K, V]) remove(key K) {
	if element := t.index[key]; element != nil {
		t.used -= t.entry(element).size
		t.byUse.Remove(element)
		delete(t.index, key)
	}
}
