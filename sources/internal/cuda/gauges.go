package cuda

// A Gauge is one of the readings of a GPU that nvprof takes with --system-profiling.
type Gauge struct {
	Name string
	// Divisor turns the recorded number into the unit that Name states.
	Divisor float64
}

// The gauges of each kind of sample, in their recorded order.
var (
	ClockGauges       = []Gauge{{Name: "SM clock (MHz)", Divisor: 1}, {Name: "Memory clock (MHz)", Divisor: 1}}
	TemperatureGauges = []Gauge{{Name: "Temperature (C)", Divisor: 1}}
	PowerGauges       = []Gauge{{Name: "Power (W)", Divisor: 1000}, {Name: "Power limit (W)", Divisor: 1000}}
	FanGauges         = []Gauge{{Name: "Fan speed (%)", Divisor: 1}}
)
