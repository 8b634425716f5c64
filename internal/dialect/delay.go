package dialect

import "time"

// PlausibleDelay is the longest time from a launch to its operation that a GPU's promptest
// operation may take. Beyond it, the clocks of the GPU and the host are taken to disagree.
const PlausibleDelay = 10 * time.Second
