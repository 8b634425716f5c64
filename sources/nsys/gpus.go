package nsys

import (
	"cmp"
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// GPUs have two numberings. Rows of CUDA work have a process's own index, which
// CUDA_VISIBLE_DEVICES changes. Properties and metrics have that of the physical card.

func (r *reader) gpu(row *gpuRow) {
	if len(row.Name) == 0 {
		return
	}
	info := gpuInfo{name: string(row.Name), gpuProperties: row.gpuProperties}
	r.gpus[row.ID] = info
	if row.PID != sqlite.Null {
		r.processGPUs[cudaDevice{pid: int64(row.PID), device: row.ID}] = info
	}
}

func (r *reader) cudaDevice(row *cudaDeviceRow) {
	if row.GPUID != sqlite.Null {
		r.cudaDevices[cudaDevice{pid: row.PID, device: row.CudaID}] = int64(row.GPUID)
	}
}

// cardOf returns the physical card behind a process's index. The two are taken to be
// equal where the export does not say.
func (r *reader) cardOf(d cudaDevice) int64 {
	if card, ok := r.cudaDevices[d]; ok {
		return card
	}
	return d.device
}

// eachGPU visits the GPUs that this export's processes have used so far.
func (r *reader) eachGPU(visit func(event.GroupID, cudaDevice)) {
	keys := r.processKeys()
	for id, g := range r.Groups {
		if key, isOurs := keys[g.Process]; isOurs && id != 0 && g.Device != event.NoDevice {
			visit(event.GroupID(id), cudaDevice{pid: key & idMask, device: int64(g.Device)})
		}
	}
}

// groupOfCard returns where a card's metrics go. They belong to no process, and are
// drawn with the first that used the card.
func (r *reader) groupOfCard(card int64) (group event.GroupID) {
	r.eachGPU(func(id event.GroupID, d cudaDevice) {
		if group == 0 && r.cardOf(d) == card {
			group = id
		}
	})
	if group != 0 {
		return group
	}
	if len(r.withEvents) == 0 {
		r.process(0)
	}
	first := r.withEvents[0]
	if r.cardOf(cudaDevice{pid: first.key & idMask, device: card}) == card {
		return r.GPU(first.id, int(card))
	}
	// To this process, the card's number means another card.
	group = r.Group(first.id, fmt.Sprint("Physical GPU ", card))
	r.Groups[group].Model = r.Intern(r.gpus[card].name)
	return group
}

func (r *reader) describeGPUs() {
	r.eachGPU(func(id event.GroupID, d cudaDevice) {
		info := cmp.Or(r.processGPUs[d], r.gpus[r.cardOf(d)])
		g := &r.Groups[id]
		g.Model = r.Intern(cmp.Or(r.deviceNames[d.device], info.name))
		g.MemoryBytes = info.TotalMemory
		g.Processors = int(info.SMCount)
		g.ComputeMajor = int(info.ComputeMajor)
		g.ComputeMinor = int(info.ComputeMinor)
	})
}
