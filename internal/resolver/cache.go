package resolver

import (
	"errors"
	"sync"
	"time"

	"towrope/internal/lru"
)

// errBusy is not cached, since it says nothing about the question.
var errBusy = errors.New("the gateway has too many look-ups in progress")

// item is a result, which may be a failure.
type item[V any] struct {
	value V
	err   error
	ttl   uint32 // with 0 it serves only those who waited for it
	size  int
	made  time.Time
}

// age is in whole seconds.
func (i *item[V]) age(now time.Time) uint32 {
	return uint32(min(max(now.Sub(i.made), 0)/time.Second, maxTTL))
}

// cache keeps results within a budget of bytes, and makes each only once however many ask for it.
type cache[K comparable, V any] struct {
	now        func() time.Time
	maxPending int

	mutex   sync.Mutex
	items   *lru.Table[K, *item[V]]
	pending map[K]func() *item[V]
}

func newCache[K comparable, V any](budget, maxPending int, now func() time.Time) *cache[K, V] {
	return &cache[K, V]{
		now: now, maxPending: maxPending,
		items: lru.New[K, *item[V]](budget, maxTTL*time.Second), pending: map[K]func() *item[V]{},
	}
}

func (c *cache[K, V]) get(key K, produce func() item[V]) *item[V] {
	now := c.now()
	c.mutex.Lock()
	if found := c.items.Get(key, now); found != nil && found.age(now) < found.ttl {
		c.mutex.Unlock()
		return found
	}
	wait := c.pending[key]
	if wait == nil && len(c.pending) < c.maxPending {
		wait = sync.OnceValue(func() *item[V] { return c.fill(key, produce) })
		c.pending[key] = wait
	}
	c.mutex.Unlock()
	if wait == nil {
		return &item[V]{err: errBusy}
	}
	return wait()
}

func (c *cache[K, V]) fill(key K, produce func() item[V]) *item[V] {
	var result item[V]
	defer func() { // also after a panic, which must not leave the key pending for ever
		c.mutex.Lock()
		defer c.mutex.Unlock()
		delete(c.pending, key)
		if result.made = c.now(); result.ttl > 0 && !errors.Is(result.err, errBusy) {
			c.items.Put(key, &result, result.size, result.made)
		}
	}()
	result = produce()
	return &result
}
