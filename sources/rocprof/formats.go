package rocprof

import (
	"bytes"
	"errors"
	"regexp"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	Files: []format.File{{Is: isJSON, Read: readJSON, Fidelity: format.Complete, PID: pidOfJSON}},
	Databases: []format.Database{
		{Is: isRocpd, Read: readRocpd, PID: rocpdProcess},
		{Is: isRPD, Refusal: errRPD},
		{Is: isVersion1, Refusal: errVersion1},
		{Is: isCompute, Refusal: errCompute},
	},
}

// CSV is the format that takes several files.
var CSV = format.Set{Is: isCSV, Group: csvProfiles, Refusal: errNoTraceCSV, Refuse: refuseEditedCSV}

func refuseEditedCSV(head []byte) error {
	if header, _, _ := bytes.Cut(bytes.ToLower(head), []byte("\n")); regexp.MustCompile(`[,;\t]"?(correlation_id|start_timestamp)"?([,;\t\r]|$)`).Match(header) {
		return errors.New("this looks like a CSV file of rocprofv3, but it lacks a column that we need, such as the names or the times")
	}
	return nil
}

func csvProfiles(files []*input.File) (list []*format.Profile) {
	for _, set := range groupCSV(files) {
		read := func(_ *input.Env, rec *event.Recorder) error { return set.Read(rec) }
		list = append(list, &format.Profile{Name: set.Name(), Files: set.Files, Read: read, Stem: set.Prefix, PID: set.PID, Fidelity: format.Partial})
	}
	return list
}
