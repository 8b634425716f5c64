package rocprof

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	format.File{Name: "rocprof-json", Recognise: format.ByContent(beginsAsJSON), Read: readJSON, Fidelity: format.Complete, PID: pidOfJSON},
	format.Database{Name: "rocpd", Recognise: isRocpd, Read: readRocpd, PID: rocpdProcess},
	format.Database{Name: "rpd", Recognise: isRPD, Refusal: errRPD},
	format.Database{Name: "rocprof-v1", Recognise: isVersion1, Refusal: errVersion1},
	format.Database{Name: "rocprof-compute", Recognise: isCompute, Refusal: errCompute},
	CSV,
	format.Advice("rocprof-csv-edited", isEditedCSV, errEditedCSV),
}

// CSV is the one of Formats that takes several files.
var CSV = format.Set{
	Name:          "rocprof-csv",
	Recognise:     format.ByHead(isCSV),
	Group:         csvProfiles,
	IsFallback:    true, // a line of JSON can hold the columns' names too
	JoinsSiblings: true,
	Refusal:       errNoTraceCSV,
}

// beginsAsJSON is isJSON after any amount of white space. The first key settles it.
func beginsAsJSON(content io.Reader) bool {
	r := bufio.NewReader(content)
	for {
		c, err := r.ReadByte()
		if err != nil {
			return false
		}
		if strings.IndexByte(" \t\r\n", c) < 0 {
			break
		}
	}
	_ = r.UnreadByte()           // cannot fail after ReadByte
	start, _ := r.Peek(r.Size()) // a short file gives all that it has
	return isJSON(start)
}

var errEditedCSV = errors.New("this looks like a CSV file of rocprofv3, but it lacks a column that we need, such as the names or the times")

// isEditedCSV reports whether a file's first line has a column that is typical of rocprofv3.
func isEditedCSV(head []byte) bool {
	header, _, _ := bytes.Cut(bytes.ToLower(head), []byte("\n"))
	return regexp.MustCompile(`[,;\t]"?(correlation_id|start_timestamp)"?([,;\t\r]|$)`).Match(header)
}

func csvProfiles(entries []*format.Entry) []*format.Profile {
	var files []*input.File
	for _, e := range entries {
		files = append(files, e.File())
	}
	var profiles []*format.Profile
	for _, set := range groupCSV(files) {
		cloneFiles(set)
		profiles = append(profiles, &format.Profile{
			Name:     set.Name(),
			Files:    set.Files,
			Read:     func(_ *input.Env, rec *event.Recorder) error { return set.Read(rec) },
			Stem:     set.Prefix,
			PID:      set.PID,
			Fidelity: format.Partial,
		})
	}
	return profiles
}

// cloneFiles gives a set Files of its own, since several can share one list of agents.
func cloneFiles(set *csvSet) {
	clones := map[*input.File]*input.File{}
	for i, f := range set.Files {
		clones[f] = f.Clone()
		set.Files[i] = clones[f]
	}
	for i, member := range set.members {
		set.members[i].File = clones[member.File]
	}
}
