package convert

// loadShare is the share of the time that loading usually takes.
const loadShare = 0.65

// progress folds the progress of loading and of scanning into one fraction that never falls.
type progress struct {
	tell func(fraction float64) // may be nil
	told float64
}

func (p *progress) loading(done float64)  { p.set(loadShare * done) }
func (p *progress) scanning(done float64) { p.set(1 - float64((1-loadShare)*(1-done))) }

func (p *progress) set(fraction float64) {
	if p.tell != nil {
		p.told = min(max(p.told, fraction), 1)
		p.tell(p.told)
	}
}
