package rocprof

import (
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// The arrays of buffer_records that hold PC samples.
const (
	hostTrapSamples   = "pc_sample_host_trap"
	stochasticSamples = "pc_sample_stochastic"
)

// A jsonSample is a PC sample before its names are looked up.
type jsonSample struct {
	pcSample
	index                int64      // into the process's instructions and sources
	typeText, reasonText indexRange // in the batch's text
}

// A sampleBatch is some consecutive PC samples. Like a recordBatch it is filled on any core.
type sampleBatch struct {
	samples []jsonSample
	text    textBuffer

	handleParser
	layout nestedLayout
}

// parseSample adds the sample at the scanner's position, if it is whole.
func parseSample(s *jsonscan.Scanner, b *sampleBatch) {
	sample := jsonSample{pcSample: pcSample{codeObject: absent, issued: absent}, index: absent}
	b.parseFields(s, &b.layout, &sample)
	if s.Err() == nil {
		b.samples = append(b.samples, sample)
	}
}

func (b *sampleBatch) parseFields(s *jsonscan.Scanner, layout *nestedLayout, sample *jsonSample) {
	for m := layout.First(s); m != nil; m = layout.Next(s, m) {
		switch m.Key {
		case "record", "pc", "snapshot":
			b.parseFields(s, layout.inner(), sample)
		case "timestamp":
			sample.time = b.parseHandle(s)
		case "dispatch_id":
			sample.dispatch = b.parseHandle(s)
		case "code_object_id":
			sample.codeObject = b.parseHandle(s)
		case "code_object_offset":
			sample.offset = b.parseHandle(s)
		case "inst_index":
			sample.index = b.parseHandle(s)
		case "exec_mask":
			sample.mask = uint64(s.Int())
		case "wave_cnt":
			sample.waves = b.parseHandle(s)
		case "wave_issued":
			sample.issued = 0
			if s.Bool() {
				sample.issued = 1
			}
		case "inst_type":
			sample.typeText = b.text.keep(s.Text())
		case "stall_reason":
			sample.reasonText = b.text.keep(s.Text())
		default:
			s.Skip()
		}
	}
}

// readSamplesOrWait reads an array of samples, or leaves it for the next pass. Only
// samples need the code objects, so the other records never wait for them.
func (p *jsonProcess) readSamplesOrWait() {
	if p.haveRead("code_objects") {
		p.readSamples()
		return
	}
	skipped := p.skipArray()
	p.samplesWait = p.samplesWait || skipped > 0
}

// readWaitingSamples reads buffer_records again, for its samples alone.
func (p *jsonProcess) readWaitingSamples() {
	p.samplesWait = false
	for ok := p.s.Object(); ok; ok = p.s.NextKey() {
		if array := string(p.s.Key()); array == hostTrapSamples || array == stochasticSamples {
			p.readSamplesOrWait()
		} else {
			p.skipArray()
		}
	}
}

func (p *jsonProcess) readSamples() {
	take := func(b *sampleBatch) error {
		for i := range b.samples {
			s := &b.samples[i]
			s.instruction, _ = elementAt(p.instructions, s.index)
			s.source, _ = elementAt(p.sources, s.index)
			s.instructionType = b.text.at(s.typeText)
			s.stallReason = b.text.at(s.reasonText)
			s.agent = p.codeObjectAgents[s.codeObject]
			p.emitSample(&s.pcSample)
		}
		p.records += len(b.samples)
		b.samples, b.text = b.samples[:0], b.text[:0]
		return p.reportProgress()
	}
	reader := jsonscan.ArrayReader[sampleBatch]{Parse: parseSample, Take: take}
	reader.Read(p.s)
}
