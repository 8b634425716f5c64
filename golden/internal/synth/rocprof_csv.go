package synth

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const csvTimes = ",Correlation_Id,Start_Timestamp,End_Timestamp"

var csvHeaders = map[string]string{
	"agent_info":              "Node_Id,Logical_Node_Id,Agent_Type,Name,Product_Name",
	"hip_api_trace":           "Domain,Function,Process_Id,Thread_Id" + csvTimes,
	"hsa_api_trace":           "Domain,Function,Process_Id,Thread_Id" + csvTimes,
	"marker_api_trace":        "Domain,Function,Process_Id,Thread_Id" + csvTimes,
	"memory_copy_trace":       "Kind,Direction,Stream_Id,Source_Agent_Id,Destination_Agent_Id" + csvTimes,
	"memory_allocation_trace": "Kind,Operation,Agent_Id,Allocation_Size,Address" + csvTimes,
	"kernel_trace": "Kind,Agent_Id,Queue_Id,Stream_Id,Thread_Id,Dispatch_Id,Kernel_Id,Kernel_Name,LDS_Block_Size,Scratch_Size,VGPR_Count,Accum_VGPR_Count,SGPR_Count," +
		"Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z" + csvTimes,
	"counter_collection": "Dispatch_Id,Agent_Id,Queue_Id,Process_Id,Thread_Id,Grid_Size,Kernel_Id,Kernel_Name,Workgroup_Size,Counter_Name,Counter_Value" + csvTimes,
}

// WriteRocprofCSV writes the run into a folder, as the CSV files of rocprofv3 in ROCm 7.
func WriteRocprofCSV(dir string, run Run) error {
	err := os.MkdirAll(dir, 0o777)
	files := map[string]*textFile{}
	file := func(kind string) *textFile {
		if files[kind] == nil {
			files[kind] = createText(filepath.Join(dir, fmt.Sprintf("%d_%s.csv", run.PID, kind)))
			files[kind].printf("\"%s\"\n", strings.ReplaceAll(csvHeaders[kind], ",", `","`))
		}
		return files[kind]
	}
	file("agent_info").printf("0,0,\"CPU\",\"CPU\",\"CPU\"\n")
	for i, name := range run.GPUs {
		file("agent_info").printf("%d,%[1]d,\"GPU\",\"gfx942\",\"%s\"\n", i+1, name)
	}
	var kernels numbering
	for r := range amdRecords(run) {
		row := func(kind, format string, args ...any) {
			file(kind).printf(format+",%d,%d,%d\n", append(args, r.Correlation, r.Start, r.End)...)
		}
		name, items := strings.ReplaceAll(r.Name, `"`, `""`), r.items()
		switch kind, operation := r.amdKind(); r.Type {
		case Kernel:
			row("kernel_trace", `"%s","Agent %d",%d,%d,%d,%d,%d,"%s",%d,0,%d,0,16,%d,%d,%d,%d,%d,%d`, kind, r.agent(), r.queue(), r.Stream, run.PID,
				r.Start-Epoch, kernels.id(name), name, sharedMemory, registers, r.Block[0], r.Block[1], r.Block[2], items[0], items[1], items[2])
			if r.Waves > 0 {
				row("counter_collection", `%d,"Agent %d",%d,%d,%[4]d,%d,%d,"%s",%d,"%s",%d.000000`, r.Start-Epoch, r.agent(), r.queue(), run.PID,
					items[0]*items[1]*items[2], kernels.id(name), name, r.Block[0]*r.Block[1]*r.Block[2], counterName, r.Waves)
			}
		case Copy:
			from, to := copyEnds(r.Direction, 0, r.agent())
			row("memory_copy_trace", `"%s","%s",%d,"Agent %d","Agent %d"`, kind, operation, r.Stream, from, to)
		case Allocation:
			row("memory_allocation_trace", `"%s","%s","Agent %d",%d,"0x%016x"`, kind, operation, min(r.Bytes, 1)*r.agent(), r.Bytes, r.Address)
		default:
			library, _, _ := strings.Cut(strings.ToLower(kind), "_")
			row(library+"_api_trace", `"%s","%s",%d,%d`, kind, name, run.PID, r.Thread)
		}
	}
	for _, f := range files {
		err = cmp.Or(err, f.close())
	}
	return err
}
