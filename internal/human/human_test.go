package human

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNumbers(t *testing.T) {
	assert.Equal(t, []string{"0", "999", "1,000", "-100", "-1,234,567"}, []string{Count(0), Count(999), Count(1000), Count(-100), Count(-1234567)})
	assert.Equal(t, []string{"999 B", "1.00 kB", "10.0 kB", "1.00 MB"}, []string{Bytes(999), Bytes(1000), Bytes(9999), Bytes(999_999)})
	assert.Equal(t, []string{"-12.3 ms", "7200 s"}, []string{Nanoseconds(-12_345_678), Nanoseconds(7200e9)})
}

func TestPrintable(t *testing.T) {
	assert.Equal(t, `é \x1b[2J\n\u009b\u202e`+"\uFFFD", Printable("é \x1b[2J\n\u009b\u202e\xff"))
}

func TestPlural(t *testing.T) {
	for n, want := range map[int64]string{0: "0 events", 1: "1 event", 1200: "1,200 events"} {
		assert.Equal(t, want, Plural(n, "event"))
	}
}

func TestCommand(t *testing.T) {
	for want, words := range map[string][]string{
		"nsys export --type=sqlite a/b.c": {"nsys", "export", "--type=sqlite", "a/b.c"},
		"echo '' 'a b' '$HOME'":           {"echo", "", "a b", "$HOME"},
		`echo 'it'\''s'`:                  {"echo", "it's"},
	} {
		assert.Equal(t, want, Command(words...))
	}
}
