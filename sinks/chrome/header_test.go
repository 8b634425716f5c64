package chrome

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestMembersKeepTheirStrings(t *testing.T) {
	for key, texts := range map[string][2]string{
		"distributedInfo":  {`{"a":"x:\",y\\","rank":1}`, ` {"a": "x:\",y\\", "rank": 1}`},
		"deviceProperties": {`[{"name":"{"},{}]`, "[\n{\"name\":\"{\"},\n{}]"},
		"trace_id":         {`"a,b"`, `"a,b"`},
	} {
		got := appendMember(nil, event.Member{Key: key, Value: []byte(texts[0])})
		require.Equal(t, ",\n\""+key+"\":"+texts[1], string(got))
	}
}
