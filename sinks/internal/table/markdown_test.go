package table

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMarkdown(t *testing.T) {
	cut := twoFruits()
	cut.Limit(1)
	const want = `2 \* 3

### Fruit

| Name | Count | Share |
|---|--:|--:|
| apple | 1,200 | 56.2% |
| fig | 3 |  |

### Fruit (top 1 of 2)

| Name | Count | Share |
|---|--:|--:|
| apple | 1,200 | 56.2% |
`
	assert.Equal(t, want, printed(t, Document{Summary: "2 * 3", Tables: []*Table{twoFruits(), cut}}, Markdown))
}

func TestEscapeMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"layer_norm_2": "layer_norm_2",
		"_init_":       `\_init\_`,
		"a__b":         `a\_\_b`,
		"a|b":          `a\|b`,
		"<img>[x](y)":  `\<img\>\[x\](y)`,
	} {
		assert.Equal(t, want, escapeMarkdown(text))
	}
}
