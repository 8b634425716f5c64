package golden

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/rawatt"
)

// saysOnce checks that one warning has the pattern, and so has the error of --strict.
func saysOnce(t *testing.T, pattern string, args ...string) {
	t.Helper()
	_, stderr, code := convertRaw(t, ".rcv", args...)
	require.Zero(t, code, stderr)
	assert.Regexp(t, "warning: .*"+pattern, stderr)
	assert.Equal(t, 1, strings.Count(stderr, "warning"), stderr)
	_, stderr, code = convertRaw(t, ".rcv", append(args, "--strict")...)
	assert.Equal(t, 3, code)
	assert.Regexp(t, pattern, stderr)
}

func TestCodeMessagesNameTheLoadAddress(t *testing.T) {
	t.Parallel()
	g := generateRaw(t, 11, rawatt.AbsoluteAddresses)
	object := filepath.Join(g.dir, "tile.hsaco")
	require.NoError(t, os.Rename(g.codeObject(), object))
	saysOnce(t, `does not say where .*tile.hsaco was loaded; give that with --att-code .*tile.hsaco@ADDRESS`, g.dir)
	saysOnce(t, `absolute address 0x\w+, where no instruction begins in .*tile.hsaco@0x40; check the load address`, g.dir, "--att-code", object+"@0x40")
}

func TestCodeMessagesNameTheNeededAndTheGiven(t *testing.T) {
	t.Parallel()
	g := generateRaw(t, 9, 0)
	object := g.moveCode(t, "code_object_id_8.out")
	saysOnce(t, `of code object 3, which is not in code object 8 of code_object_id_8.out; .*id_3.out`, g.dir, "--att-code", object)
	saysOnce(t, `of code object 3, which is not in .*@0x40; .*leave it out`, g.dir, "--att-code", object+"@0x40")
}

func TestCodeMessagesThatAreNotes(t *testing.T) {
	t.Parallel()
	g := generateRaw(t, 9, 0)
	spare := writeFile(t, filepath.Join(t.TempDir(), "code_object_id_8.out"), string(rawatt.CodeObject(9)))
	_, stderr, code := convertRaw(t, ".rcv", g.dir, "--strict", "--att-code", spare, "--att-code", g.codeObject())
	require.Zero(t, code, stderr)
	assert.NotContains(t, stderr, "warning")
	assert.Contains(t, stderr, "--att-code "+spare+" is not used")
	assert.Equal(t, 1, strings.Count(stderr, "is not used"), stderr)
	if installed, _ := filepath.Glob("/opt/rocm*"); len(installed) == 0 {
		assert.Contains(t, stderr, "without operands, since llvm-objdump is not installed")
	}
}

func TestCodeMessagesForFilesThatAreNoCode(t *testing.T) {
	t.Parallel()
	g := generateRaw(t, 9, 0)
	const machineOffset, x86 = 18, 62
	program := rawatt.CodeObject(9)
	program[machineOffset] = x86
	for content, cause := range map[string]string{string(program): "not a code object for an AMD GPU", `{"a":1}`: `.*code\.json`, `{"code":[[`: "cannot be read"} {
		refusesRaw(t, "--att-code .*given: "+cause, g.dir, "--att-code", writeFile(t, filepath.Join(t.TempDir(), "given"), content))
	}
}
