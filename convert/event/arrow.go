package event

// An ArrowType says what an arrow means.
type ArrowType uint8

// The types of arrow. A source need not say that an arrow is a launch: a plain
// one from a call or a range to a GPU operation becomes one.
const (
	PlainArrow      ArrowType = iota // any other arrow that an input holds
	LaunchArrow                      // from a call to the GPU work that it started
	BackwardArrow                    // from a forward operator to its backward one
	WaitArrow                        // from an instruction to one that waited for it
	CollectiveArrow                  // between the kernels of one collective
)

// An Arrow is one end of a link between two events, such as a call and a kernel
// that it launched. Each end describes the event at the other end, so that no
// later stage has to look that event up.
type Arrow struct {
	// ID is the same at both ends, and differs from that of every other arrow.
	// A source gets it from [Recorder.NewArrowID].
	ID uint64
	// Start, End, Track, Name, Kind and Class are those of the event at the other end.
	Start, End int64
	Track      TrackID
	Name       StringID
	Kind       Kind
	Class      Class
	// Type says what the arrow means, and Category is the input's own word for
	// it, if it has one. Both are the same at both ends.
	Type     ArrowType
	Category StringID
	// Out is true at the end where the arrow starts.
	Out bool
	// Unselected says that the selection leaves out the event at the other end.
	// Such an arrow must not be drawn.
	Unselected bool
	// Unclosed says that the event at the other end runs to the end of its input.
	Unclosed bool
}

// ArrowTo returns the end of arrow id that an event holds to point at e.
func ArrowTo(e *Event, id uint64) Arrow {
	a := ArrowFrom(e, id)
	a.Out = true
	return a
}

// ArrowFrom returns the end of arrow id that an event holds when e points at it.
func ArrowFrom(e *Event, id uint64) Arrow {
	return Arrow{
		ID: id, Start: e.Start, End: e.End, Track: e.Track, Name: e.Name, Kind: e.Kind, Class: e.Class,
		Unclosed: e.Flags.Has(Unclosed),
	}
}

// Launcher returns, among the arrows of a GPU operation, the one from the host
// event that started it, or nil.
func Launcher(arrows []Arrow) *Arrow {
	for i := range arrows {
		if a := &arrows[i]; !a.Out && a.Kind.CanLaunch() {
			return a
		}
	}
	return nil
}
