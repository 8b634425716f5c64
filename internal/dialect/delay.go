package dialect

import "time"

// PlausibleDelay bounds a GPU's smallest launch delay. One operation can queue for hours, but
// the first on an idle GPU starts within milliseconds. Beyond it, the clocks disagree.
const PlausibleDelay = 10 * time.Second
