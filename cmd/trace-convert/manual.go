package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// manualCommand is for packaging: make dist and make install run it.
func manualCommand() *cli.Command {
	return &cli.Command{
		Name:      "print-manual",
		Hidden:    true,
		UsageText: "trace-convert print-manual man|bash|zsh|fish",
		Action: func(c *cli.Context) error {
			kinds := map[string]func(*cli.App) (string, error){
				"man":  func(app *cli.App) (string, error) { return app.ToManWithSection(1) },
				"bash": bashCompletion,
				"zsh":  zshCompletion,
				"fish": fishCompletion,
			}
			write, known := kinds[c.Args().First()]
			if !known {
				return usagef("the usage is %s", c.Command.UsageText)
			}
			text, err := write(newApp())
			if err == nil {
				_, err = fmt.Print(text)
			}
			return err
		},
	}
}

// flagWords returns flags as they are typed.
func flagWords(flags []cli.Flag) string {
	words := []string{"--help"}
	for _, f := range flags {
		words = append(words, "--"+f.Names()[0])
	}
	return strings.Join(words, " ")
}

// wordsByVerb returns the verbs, and the cases of a shell's switch that set flags.
func wordsByVerb(app *cli.App) (verbs, cases string) {
	for _, c := range app.VisibleCommands() {
		verbs += c.Name + " "
		cases += fmt.Sprintf("\t%s) flags='%s' ;;\n", c.Name, flagWords(c.Flags))
	}
	return strings.TrimSpace(verbs), cases + fmt.Sprintf("\t*) flags='--version %s' ;;", flagWords(app.Flags))
}

func bashCompletion(app *cli.App) (string, error) {
	verbs, cases := wordsByVerb(app)
	return fmt.Sprintf(`_trace_convert() {
	local flags word=${COMP_WORDS[COMP_CWORD]}
	case ${COMP_WORDS[1]} in
%s
	esac
	if [[ $word == -* ]]; then
		mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$word")
	elif ((COMP_CWORD == 1)); then
		mapfile -t COMPREPLY < <(compgen -W '%s' -- "$word"; compgen -f -- "$word")
	fi
}
complete -o default -o filenames -F _trace_convert trace-convert
`, cases, verbs), nil
}

func zshCompletion(app *cli.App) (string, error) {
	verbs, cases := wordsByVerb(app)
	return fmt.Sprintf(`#compdef trace-convert
local flags
case $words[2] in
%s
esac
if [[ $PREFIX == -* ]]; then
	compadd -- ${=flags}
else
	((CURRENT == 2)) && compadd %s
	_files
fi
`, cases, verbs), nil
}

// fishCompletion lets file names be completed, which the cli package turns off.
func fishCompletion(app *cli.App) (string, error) {
	text, err := app.ToFishCompletion()
	return strings.ReplaceAll(text, " -f -l ", " -l "), err
}
