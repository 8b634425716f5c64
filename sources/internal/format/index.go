package format

// An Index is a format whose files hold no records, and list the files that do.
type Index struct {
	Name      string
	Recognise Recogniser
	// List returns the paths that an index names, whether or not they exist.
	List func(*Entry) ([]string, error)
}

// Traits implements Format.
func (form Index) Traits() Traits { return Traits{Name: form.Name} }

// Is implements Format.
func (form Index) Is(e *Entry) bool { return form.Recognise(e) }

// Profiles implements Format. The profiles are those of the listed files.
func (Index) Profiles([]*Entry) ([]*Profile, error) { return nil, nil }
