package textexport

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheSubjectOfARocprofSummary(t *testing.T) {
	for _, test := range []struct {
		file, firstRow string
		want           summarySubject
	}{
		{file: "results.stats.csv", firstRow: "gemm", want: kernelSubject},
		{file: "renamed.csv", firstRow: "hipMemcpy", want: callSubject},
		{file: "results.hip_stats.csv", firstRow: "MARK", want: callSubject},
		{file: "7_kernel_stats.csv", firstRow: "hipLikeKernel", want: kernelSubject},
		{file: "results.copy_stats.csv", firstRow: "CopyHostToDevice", want: otherSubject},
	} {
		assert.Equal(t, test.want, rocprofSubject(test.file, []byte(test.firstRow)), test.file)
	}
}
