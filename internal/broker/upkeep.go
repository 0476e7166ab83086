package broker

import (
	"context"
	"time"
)

// Upkeep deletes expired topics and old history every second, until ctx ends.
func (b *Broker) Upkeep(ctx context.Context) {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			if err := b.sweep(ctx); err != nil {
				b.logFailure(err)
			}
		}
	}
}

func (b *Broker) sweep(ctx context.Context) error {
	for busy := true; busy && ctx.Err() == nil; {
		expired, err := b.store.DeleteExpiredTopics(b.now())
		for _, t := range expired {
			b.notify(topicName(t.Short, t.Name))
		}
		pruned := false
		if err == nil && b.Retention > 0 {
			pruned, err = b.store.Prune(b.now().Add(-b.Retention))
		}
		if err != nil {
			return err
		}
		busy = pruned || len(expired) > 0
	}
	return nil
}
