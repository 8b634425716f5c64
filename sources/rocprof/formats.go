package rocprof

import (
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
var CSV = format.Set{Is: isCSV, Group: csvProfiles, Refusal: errNoTraceCSV}

func csvProfiles(files []*input.File) (list []*format.Profile) {
	for _, set := range groupCSV(files) {
		list = append(list, &format.Profile{Name: set.Name(), Files: set.Files, Read: set.Read, Stem: set.Prefix, PID: set.PID, Fidelity: format.Partial})
	}
	return list
}
