package nvprof

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestProcessName(t *testing.T) {
	for recorded, want := range map[string]string{
		"MPI Rank 3":                  "MPI Rank 3",
		"python3.8 train.py --key=K":  "python3.8 train.py",
		"python3.8":                   "python3.8",
		"main.py --epochs 1":          "main.py",
		"POT_CUDA.exe 4":              "POT_CUDA.exe",
		"matrixMulCUBLAS":             "matrixMulCUBLAS",
		"patients.csv out.csv":        "", // the rest are what followed a slash among the arguments
		"fetch?key=K":                 "",
		"A_KEY_IN_CAPITAL_LETTERS -v": "",
		"9f86d081884c7d65":            "",
		"--key K":                     "",
	} {
		assert.Equal(t, want, processName(recorded), recorded)
	}
}
