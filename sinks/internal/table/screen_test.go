package table

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestScreen(t *testing.T) {
	for name, c := range map[string]struct {
		doc  Document
		want string
	}{
		"names come last": {
			doc:  Document{Tables: []*Table{twoFruits()}, Width: 80},
			want: "Fruit\n  Count  Share           Name\n  1,200  56.2% ████▌     apple\n      3                  fig\n",
		},
		"an optional column makes room": {
			doc:  Document{Tables: []*Table{twoFruits()}, Width: 29},
			want: "Fruit\n  Count  Name\n  1,200  apple\n      3  fig\n",
		},
		"an empty column is left out, and a long name is cut": {
			doc:  Document{Tables: []*Table{fruitTable("fruit", fruit{name: "pomegranate seeds", count: 1, share: math.NaN()})}, Width: 20},
			want: "Fruit\n  Count  Name\n      1  pomegranat…\n",
		},
		"no rows": {
			doc:  Document{Summary: "All gone.", Tables: []*Table{fruitTable("none")}, Width: 80},
			want: "All gone.\n\nFruit: none\n",
		},
	} {
		assert.Equal(t, c.want, printed(t, c.doc, Screen), name)
	}
}

func TestBar(t *testing.T) {
	for percent, want := range map[float64]string{-5: "        ", 2: "▏       ", 50: "████    ", 100: "████████", 250: "████████"} {
		assert.Equal(t, want, bar(percent))
	}
}

func TestShorten(t *testing.T) {
	const kernel = "void at::native::fill<Op<float>, 4>(float*, int)"
	for width, want := range map[int]string{
		48: kernel,
		43: "at::native::fill<Op<float>, 4>(float*, int)",
		33: "at::native::fill<Op<float>, 4>(…)",
		21: "fill<Op<float>, 4>(…)",
		17: "fill<Op<…>, 4>(…)",
		6:  "fill<…",
	} {
		assert.Equal(t, want, shorten(kernel, width))
	}
	assert.Equal(t, "Kernel3D<Axpy>(…)", shorten("std::enable_if<fits<Axpy>(), void>::type quda::Kernel3D<Axpy>(Axpy)", 20))
	assert.Equal(t, "…/gemm.hip:12", shorten("/home/me/src/gemm.hip:12", 13))
}
