package coap

import (
	"math"
	"net/netip"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxSources = 16384
	// One subscriber holds a whole IPv6 /64, and can send from any address in it.
	ipv6SourceBits = 64
	maxWaitSeconds = 24 * 60 * 60
)

// limiter keeps a token bucket for each recent source.
type limiter struct {
	rate    rate.Limit
	burst   int
	buckets *table[netip.Prefix, *rate.Limiter]
}

func newLimiter(perSecond float64, burst int) *limiter {
	return &limiter{
		rate:    rate.Limit(perSecond),
		burst:   burst,
		buckets: newTable[netip.Prefix, *rate.Limiter](maxSources*entryOverhead, maxWaitSeconds*time.Second),
	}
}

// charge takes a token and returns 0, or else returns the seconds until there is one.
func (l *limiter) charge(address netip.Addr, now time.Time) int {
	if l.rate == 0 {
		return 0
	}
	source := sourceOf(address)
	bucket := l.buckets.get(source, now)
	if bucket == nil {
		bucket = rate.NewLimiter(l.rate, l.burst)
		l.buckets.put(source, bucket, 0, now)
	}
	if bucket.AllowN(now, 1) {
		return 0
	}
	return int(min(math.Ceil((1-bucket.TokensAt(now))/float64(l.rate)), maxWaitSeconds))
}

func sourceOf(address netip.Addr) netip.Prefix {
	address = address.Unmap()
	return netip.PrefixFrom(address, min(address.BitLen(), ipv6SourceBits)).Masked()
}
