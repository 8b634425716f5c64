package convert

import "context"

// The stages' usual shares of the time. They add up to 1.
const (
	readShare    = 0.45
	linkShare    = 0.15
	projectShare = 0.05
	deliverShare = 0.35
)

// progressInterval is the number of events between two steps.
const progressInterval = 1 << 14

// progress folds the stages' steps into one fraction that never falls.
type progress struct {
	ctx         context.Context
	tell        func(float64)
	base, share float64 // of the current stage
	told        float64
}

func (p *progress) begin(share float64) { p.base, p.share = p.base+p.share, share }

// step reports the state of the current stage, and fails if the job is cancelled.
func (p *progress) step(done, total int64) error {
	if p.tell != nil && total > 0 {
		p.told = min(max(p.told, p.base+p.share*min(float64(done)/float64(total), 1)), 1)
		p.tell(p.told)
	}
	return context.Cause(p.ctx)
}
