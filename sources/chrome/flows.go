package chrome

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// addFlow gives a part the record's place in a chain of arrows, if it has one.
func (r *reader) addFlow(e *record, p *rebuild.Part) {
	switch {
	case e.phase == 's':
		r.flow[0] = r.pointFlow(e, rebuild.FlowStart)
	case e.phase == 't':
		r.flow[0] = r.pointFlow(e, rebuild.FlowStep)
	case e.phase == 'f':
		r.flow[0] = r.pointFlow(e, rebuild.FlowFan)
		if e.enclosed {
			p.Shape = rebuild.Point
		}
	case e.bindID.given && (e.flowIn || e.flowOut):
		r.flow[0] = boundFlow(e)
	default:
		return
	}
	p.Flows = r.flow[:]
	if p.Shape == rebuild.Point && r.Strings[e.category] == dialect.LaunchFlow && !r.rows.ours {
		p.Correlation = uint64(e.id.number) // by PyTorch's convention
	}
}

// pointFlow returns the flow of a record that is a point.
func (r *reader) pointFlow(e *record, role rebuild.FlowRole) rebuild.Flow {
	flow := rebuild.Flow{Key: e.key(e.name, false), Role: role}
	if origin := r.rows.originOf(e.pid); origin != 0 && isLocalFlow(r.Strings[e.category]) {
		flow.Key += uint64(origin) * originPrime
	}
	if e.category != r.ourFlow {
		flow.Category = e.category
	}
	return flow
}

// originPrime spreads the keys of merged traces apart.
const originPrime = 0xc2b2ae3d27d4eb4f

// boundFlow returns the flow of a slice that has a bind_id. The category is the slice's, so it has none.
func boundFlow(e *record) rebuild.Flow {
	bound := record{id: e.bindID}
	flow := rebuild.Flow{Key: bound.key(^event.StringID(0), false), Role: rebuild.FlowStart}
	if e.flowIn && e.flowOut {
		flow.Role = rebuild.FlowStep
	} else if e.flowIn {
		flow.Role = rebuild.FlowFan
	}
	return flow
}
