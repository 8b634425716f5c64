package rocprof

import (
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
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
}

// parseSample adds the sample at the scanner's position, if it is whole.
func parseSample(s *jsonscan.Scanner, b *sampleBatch) {
	sample := jsonSample{pcSample: pcSample{codeObject: absent, issued: absent}, index: absent}
	b.parseFields(s, &sample)
	if s.Err() == nil {
		b.samples = append(b.samples, sample)
	}
}

func (b *sampleBatch) parseFields(s *jsonscan.Scanner, sample *jsonSample) {
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch string(s.Key()) {
		case "record", "pc", "snapshot":
			b.parseFields(s, sample)
		case "timestamp":
			sample.time = parseHandle(s)
		case "dispatch_id":
			sample.dispatch = parseHandle(s)
		case "code_object_id":
			sample.codeObject = parseHandle(s)
		case "code_object_offset":
			sample.offset = parseHandle(s)
		case "inst_index":
			sample.index = parseHandle(s)
		case "exec_mask":
			sample.mask = uint64(s.Int())
		case "wave_cnt":
			sample.waves = parseHandle(s)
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
