package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

// exitMeanings explains each exit code.
var exitMeanings = []string{
	0:          "Done.",
	exitFailed: "Failed: an input could not be read, or an output could not be written.",
	exitUsage:  "Wrong usage.",
	exitCheck:  "A check failed: --fail-above or --strict.",
}

// A roffPage is a manual page that is being written.
type roffPage struct{ strings.Builder }

// roffEscapes keeps text as it is typed, so that a command can be copied from the page.
var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", "", "\n", "\n\\&")

// wordHyphen is a hyphen within a word.
var wordHyphen = lazy.Regexp(`(\w)\\-(\w)`)

// escapeRoff leaves the hyphens within words plain, so that grep finds a flag's name in the page's source.
func escapeRoff(text string) string {
	return wordHyphen().ReplaceAllString(roffEscapes.Replace(text), "$1-$2")
}

func (p *roffPage) request(line string) { p.WriteString(line + "\n") }

func (p *roffPage) text(text string) { p.request(`\&` + escapeRoff(text)) }

func (p *roffPage) paragraphs(text string) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		p.request(".PP")
		p.text(paragraph)
	}
}

// item writes a term in bold, its argument in italics, and what it means.
func (p *roffPage) item(term, argument, meaning string) {
	p.request(".TP")
	line := `\fB` + escapeRoff(term) + `\fR`
	if argument != "" {
		line += ` \fI` + argument + `\fR`
	}
	p.request(line)
	p.text(meaning)
}

func manPage(app *cli.App) string {
	var p roffPage
	p.request(fmt.Sprintf(`.TH TRACE-CONVERT 1 "" "trace-convert %s" "User Commands"`, app.Version))
	p.request(`.if \n(.g .char - \-`) // or groff may print a typographic hyphen, which no shell takes
	p.request(".SH NAME")
	p.request(`trace-convert \- ` + app.Usage)

	p.request(".SH SYNOPSIS")
	conversion, _, _ := strings.Cut(app.UsageText, "\n")
	p.synopsis(conversion)
	for _, verb := range app.VisibleCommands() {
		p.synopsis(verb.UsageText)
	}

	p.request(".nr HY 0\n.nh\n.ad l") // a name must not be broken across lines
	p.request(".SH DESCRIPTION")
	p.paragraphs(description)

	p.request(".SH COMMANDS")
	p.text("Without a command, the inputs are converted. Flags go before or after the inputs.")
	for _, verb := range app.VisibleCommands() {
		p.item(verb.Name, "", verb.Usage)
	}

	p.request(".SH EXAMPLES")
	for _, e := range examples {
		p.paragraphs(e.purpose + ":")
		p.request(".RS 4\n.nf")
		p.text(e.command())
		p.request(".fi\n.RE")
	}

	p.options(app)

	p.request(".SH EXIT STATUS")
	for code, meaning := range exitMeanings {
		p.item(fmt.Sprint(code), "", meaning)
	}
	p.paragraphs("If a recorded program or its profiler fails, its exit status is passed on.")
	p.request(".SH SEE ALSO")
	p.text("The manual is README.md and the folder docs, which come with the program.")
	return p.String()
}

// synopsis writes each line of a usage with a hanging indent.
func (p *roffPage) synopsis(usage string) {
	for line := range strings.SplitSeq(usage, "\n") {
		p.request(`.SY trace\-convert`)
		p.text(strings.TrimPrefix(line, "trace-convert "))
		p.request(".YS")
	}
}

// options writes each verb's own flags, and then once those that all verbs share.
func (p *roffPage) options(app *cli.App) {
	shared := jobFlags()
	isShared := func(flag cli.Flag) bool {
		return slices.ContainsFunc(shared, func(s cli.Flag) bool { return s.Names()[0] == flag.Names()[0] })
	}
	p.request(".SH OPTIONS")
	p.flagGroup("Of a conversion", slices.DeleteFunc(slices.Clone(app.Flags), isShared))
	for _, verb := range app.VisibleCommands() {
		p.flagGroup("Of "+verb.Name, slices.DeleteFunc(slices.Clone(verb.Flags), isShared))
		if verb.Description != "" {
			p.paragraphs(verb.Description)
		}
	}
	for _, category := range []string{selecting, merging, reading, resources, ""} {
		isOfAnother := func(flag cli.Flag) bool { return flag.(cli.CategorizableFlag).GetCategory() != category }
		heading := strings.TrimSpace("Of every command: " + strings.ToLower(category))
		p.flagGroup(strings.TrimSuffix(heading, ":"), slices.DeleteFunc(slices.Clone(shared), isOfAnother))
	}
	p.item("--help, -h", "", "show a command's examples and flags")
	p.item("--version, -v", "", "without a command, print the version")
}

func (p *roffPage) flagGroup(heading string, group []cli.Flag) {
	if len(group) > 0 {
		p.request(".SS " + heading)
	}
	for _, flag := range group {
		// The cli package spells a flag as its names, a tab, and its usage with the default.
		_, meaning, _ := strings.Cut(flag.String(), "\t")
		p.item(strings.Join(spellings(flag), ", "), argumentName(flag), meaning)
	}
}

// argumentName returns the word that a flag's usage has in backquotes, or "".
func argumentName(flag cli.Flag) string {
	_, rest, _ := strings.Cut(usageOf(flag), "`")
	name, _, _ := strings.Cut(rest, "`")
	return name
}
