package sources

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/sources/internal/format"
)

func TestChoose(t *testing.T) {
	timeline := func(name, stem string, pid int64, fidelity format.Fidelity) *format.Profile {
		return &format.Profile{Name: "d/" + name, Stem: stem, PID: pid, Fidelity: fidelity}
	}
	threadTrace := func(name string, fidelity format.Fidelity) *format.Profile {
		return &format.Profile{Name: "d/" + name, Fidelity: fidelity, IsThreadTrace: true}
	}
	refused := &format.Profile{Name: "d/old", Refusal: errors.New("too old")}
	json40 := timeline("40.json", "40", 40, format.Complete)
	db40 := timeline("40.db", "40", 40, format.InDatabase)
	ours := timeline("ours", "ours", 0, format.Derived)

	for _, c := range []struct {
		name      string
		found     []*format.Profile
		wantNotes []string
		wantErr   string
	}{
		{
			name:      "the fullest form of each process",
			found:     []*format.Profile{db40, json40, timeline("41.db", "41", 41, format.InDatabase)},
			wantNotes: []string{"d: reading 40.json, 41.db; the same processes are in 40.db"},
		},
		{
			name:      "pids count for more than names",
			found:     []*format.Profile{json40, timeline("a.db", "a", 40, format.InDatabase), timeline("b.db", "40", 41, format.InDatabase)},
			wantNotes: []string{"d: reading 40.json, b.db; the same processes are in a.db"},
		},
		{
			name:      "a form without a pid goes by its name",
			found:     []*format.Profile{timeline("a.db", "a", 40, format.InDatabase), timeline("a.pb", "a", 0, format.Drawn), timeline("40.pb", "40", 0, format.Drawn)},
			wantNotes: []string{"d: reading a.db; the same processes are in a.pb, 40.pb"},
		},
		{
			name:      "another folder is another process",
			found:     []*format.Profile{json40, timeline("node2/40.db", "40", 40, format.InDatabase)},
			wantNotes: []string{"d: reading 40.json, node2/40.db"},
		},
		{
			name:      "ranks before their merge",
			found:     []*format.Profile{db40, timeline("merged.json", "merged", 0, format.Complete)},
			wantNotes: []string{"d: reading 40.db; the same processes are in merged.json"},
		},
		{
			name:      "our output beside its input",
			found:     []*format.Profile{db40, ours},
			wantNotes: []string{"d: reading 40.db; passing over our own ours"},
		},
		{name: "our output alone", found: []*format.Profile{ours}, wantNotes: []string{"d: reading ours"}},
		{
			name:      "a refused file beside a profile",
			found:     []*format.Profile{refused, db40},
			wantNotes: []string{"d: passing over old: too old", "d: reading 40.db"},
		},
		{name: "a refused file alone", found: []*format.Profile{refused}, wantErr: "d/old: too old"},
		{
			name:      "the best thread traces alone",
			found:     []*format.Profile{json40, threadTrace("ui1", format.Complete), threadTrace("ui2", format.Complete), threadTrace("raw", format.Packed)},
			wantNotes: []string{"d: passing over 40.json, raw beside the thread trace; name a file to read it", "d: reading ui1, ui2"},
		},
		{
			name:      "our own thread trace displaces nothing",
			found:     []*format.Profile{json40, threadTrace("out.rcv", format.Derived)},
			wantNotes: []string{"d: reading 40.json; passing over our own out.rcv"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			chosen, notes, err := choose("d", c.found)
			if c.wantErr != "" {
				require.EqualError(t, err, c.wantErr)
				return
			}
			require.NoError(t, err)
			require.Equal(t, c.wantNotes, notes)
			require.Regexp(t, "^d: reading "+listProfiles("d", chosen)+"(;|$)", notes[len(notes)-1])
		})
	}
}
