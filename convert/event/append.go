package event

import "slices"

// Append moves the inputs and tables of another trace to the end of t's. The other's
// processes and tracks keep their order, so their ids rise by the number that t had. The
// result has t's id for each of the other's strings.
func (t *Trace) Append(other *Trace) []StringID {
	ids := make([]StringID, len(other.Strings))
	for id, text := range other.Strings {
		ids[id] = t.Intern(text)
	}
	for name, base := range other.baseNames {
		t.baseNames[ids[name]] = ids[base]
	}
	t.appendInputs(other, ids)
	t.appendTables(other, ids)
	t.Warnings = append(t.Warnings, other.Warnings...)
	t.Notes = append(t.Notes, other.Notes...)
	return ids
}

func (t *Trace) appendInputs(other *Trace, ids []StringID) {
	for _, in := range other.Inputs {
		if in.ThreadTrace != nil {
			tables := *in.ThreadTrace // inputs may share theirs
			tables.Code = slices.Clone(tables.Code)
			for i := range tables.Code {
				row := &tables.Code[i]
				row.Text, row.Source = ids[row.Text], ids[row.Source]
			}
			in.ThreadTrace = &tables
		}
		t.Inputs = append(t.Inputs, in)
	}
}

func (t *Trace) appendTables(other *Trace, ids []StringID) {
	processes, tracks := ProcessID(len(t.Processes)), TrackID(len(t.Tracks))
	groups := GroupID(len(t.Groups) - 1)
	group := func(id GroupID) GroupID {
		if id == 0 {
			return 0
		}
		return id + groups
	}

	for _, p := range other.Processes {
		p.Name, p.Host = ids[p.Name], ids[p.Host]
		t.Processes = append(t.Processes, p)
	}
	for _, g := range other.Groups[1:] {
		g.Process, g.Model = g.Process+processes, ids[g.Model]
		t.Groups = append(t.Groups, g)
	}
	for _, track := range other.Tracks {
		track.Process, track.Group = track.Process+processes, group(track.Group)
		track.Name, track.Row = ids[track.Name], track.Row+tracks
		t.Tracks = append(t.Tracks, track)
	}

	for key, id := range other.groupIDs {
		key.process += processes
		t.groupIDs[key] = group(id)
	}
	for key, id := range other.trackIDs {
		key.process, key.group, key.name = key.process+processes, group(key.group), ids[key.name]
		t.trackIDs[key] = id + tracks
	}
}
