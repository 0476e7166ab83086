package marks

import (
	"sync"
	"testing"

	"towrope/reading"
)

func TestAMarkNeverFalls(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for _, value := range []uint64{3, 1 << 40, 7, 7, 1 << 40, 9} {
		writers.Go(func() {
			if err := Seen(dir, reading.Identity{}).Raise(value); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	for mark, want := range map[Mark]uint64{Seen(dir, reading.Identity{}): 1 << 40, Seen(dir, reading.Identity{1}): 0, Sent(dir, reading.Identity{}): 0} {
		if got, err := mark.Value(); got != want || err != nil {
			t.Errorf("%v: got %d, %v", mark, got, err)
		}
	}
}

func TestTakeRisesWhenTheClockFalls(t *testing.T) {
	mark := Sent(t.TempDir(), reading.Identity{})
	for _, step := range [][2]uint64{{100, 100}, {100, 101}, {5, 102}, {200, 200}} {
		if got, err := mark.Take(step[0]); got != step[1] || err != nil {
			t.Errorf("%v: got %d, %v", step, got, err)
		}
	}
	if numbers, _ := mark.numbers(); len(numbers) != 1 {
		t.Errorf("left %v", numbers)
	}
}
