package metrics

import (
	"errors"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

// healthTimeout is short enough for a probe to get an answer from a gateway whose database hangs.
const healthTimeout = 3 * time.Second

type health struct {
	check   atomic.Pointer[func() error]
	calls   singleflight.Group
	failing atomic.Bool
}

// WatchStore makes health depend on a check of the store. However many ask, one check runs at a time.
func (m *Metrics) WatchStore(check func() error) {
	if m != nil {
		m.health.check.Store(&check)
	}
}

// HealthHandler serves /healthz. The cause of a failure may name hosts and files, so only the log has it.
func (m *Metrics) HealthHandler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if !m.health.good() {
			http.Error(w, "the store is failing; see the log", http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write([]byte("ok\n")) // the client has gone
	})
}

func (h *health) good() bool {
	check := h.check.Load()
	if check == nil {
		return true
	}
	var err error
	select {
	case result := <-h.calls.DoChan("", func() (any, error) { return nil, (*check)() }):
		err = result.Err
	case <-time.After(healthTimeout):
		err = errors.New("the store does not answer")
	}
	switch wasFailing := h.failing.Swap(err != nil); {
	case err != nil && !wasFailing:
		slog.Error("unhealthy", "cause", err)
	case err == nil && wasFailing:
		slog.Info("healthy again")
	}
	return err == nil
}

func (h *health) gauge() float64 {
	if h.good() {
		return 1
	}
	return 0
}
