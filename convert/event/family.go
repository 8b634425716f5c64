package event

// Family returns the name that a range shares with those that differ from it only in a
// running number: ProfilerStep for ProfilerStep#4. Any other name is its own family.
func (t *Trace) Family(name StringID) StringID {
	if int(name) < len(t.families) && t.families[name] != 0 {
		return t.families[name]
	}
	return name
}

// SetFamily notes the family of a range's name. A source need not call it.
func (t *Trace) SetFamily(name, family StringID) {
	for len(t.families) <= int(name) {
		t.families = append(t.families, 0)
	}
	t.families[name] = family
}
