package nvprof

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// isBinary reports whether a file is in the format that nvprof wrote before CUDA 7.
func isBinary(head []byte) bool { return bytes.HasPrefix(head, []byte{0, 4, 0, 0, 4, 0, 0, 0}) }

// errBinary refuses that format.
var errBinary = errors.New("the profile is in nvprof's old binary format, which cannot be converted; " +
	"record it again with a newer nvprof, or print it with nvprof -i FILE --print-gpu-trace")

// isVisual reports whether a file was saved by the Visual Profiler.
func isVisual(head []byte) bool {
	head = bytes.TrimLeft(head, " \t\r\n")
	if !bytes.HasPrefix(head, []byte("<")) {
		return false
	}
	for d := newXMLDecoder(bytes.NewReader(head)); ; {
		token, err := d.RawToken()
		if root, ok := token.(xml.StartElement); ok || err != nil {
			return root.Name.Local == "session"
		}
	}
}

func newXMLDecoder(r io.Reader) *xml.Decoder {
	d := xml.NewDecoder(r)
	// All that we read is ASCII, in any encoding that a file may declare.
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return d
}

// readVisual emits the events of the database inside a Visual Profiler file.
func readVisual(f *input.File, rec *event.Recorder) error {
	r, err := f.Reader()
	if err != nil {
		return err
	}
	defer r.Close()
	u := unwrapper{ctx: f.Context}
	path, err := f.Unpack(func(w io.Writer) error { return u.unwrap(r, w) })
	var damage error
	switch {
	case err == nil && u.pieces == 0:
		return errors.New("the Visual Profiler saved only its settings here, and no timeline; generate the timeline, then save again")
	case err == nil:
	case !fault.IsBroken(err) || u.sound == 0:
		return err
	case !f.Salvage:
		return fault.Salvageable(err)
	default:
		damage = err
	}
	open := sqlite.Open
	if f.Salvage {
		open = sqlite.Salvage
		if err := os.Truncate(path, sqlite.WholePages(u.header, u.sound)); err != nil {
			return fault.Temporary(f.TempDir, err)
		}
	}
	db, err := open(path)
	if err != nil {
		return cmp.Or(damage, err)
	}
	defer db.Close()
	if err := read(f, db, rec, "Visual Profiler file around an nvprof database"); err != nil {
		return err
	}
	if damage != nil {
		rec.Input.Warn("%v; what comes before that is kept", damage)
		rec.Input.Lose("unreadable ends of the file", 1)
	}
	db.Account(rec.Input)
	rec.Input.Skip("databases of analysis runs", u.analyses)
	rec.Input.Lose("further timelines, each a whole database", max(u.timelines-1, 0))
	return nil
}

// An unwrapper extracts the timeline's database. It is the text of a pdm
// element, or of the split elements in one, each base64 of its own gzip stream.
type unwrapper struct {
	ctx                         context.Context
	header                      []byte   // the database's first bytes
	sound                       int64    // how much of what is written can be trusted
	path                        []string // of the element being read
	text                        []byte
	pieces, timelines, analyses int64
	packed, unpacked            int64
}

func (u *unwrapper) unwrap(r io.Reader, w io.Writer) error {
	for d := newXMLDecoder(untilNUL{r}); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok && syntax.Msg == "unexpected EOF" {
			err = fault.Brokenf("the Visual Profiler file is cut short at line %d", syntax.Line)
		} else if ok {
			err = fault.Brokenf("the Visual Profiler file is damaged at line %d: %s", syntax.Line, syntax.Msg)
		}
		if fault.IsBroken(err) && len(u.text) > 0 {
			// What a cut piece holds unpacks correctly, though its checksum is gone.
			if errors.Is(u.unpackPiece(w), io.ErrUnexpectedEOF) {
				u.sound = u.unpacked
			}
		}
		if err == nil {
			err = u.take(token, w)
		}
		if err != nil {
			return err
		}
	}
}

// untilNUL ends at a NUL byte as a cut file does. The XML decoder would drop all the text
// around one.
type untilNUL struct{ io.Reader }

func (r untilNUL) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if at := bytes.IndexByte(p[:n], 0); at >= 0 {
		return at, fault.Broken("the Visual Profiler file is damaged: it has NUL bytes")
	}
	return n, err
}

func (u *unwrapper) take(token xml.Token, w io.Writer) error {
	const maxDepth = 256
	switch token := token.(type) {
	case xml.StartElement:
		u.path = append(u.path, token.Name.Local)
		if len(u.path) > maxDepth {
			return fmt.Errorf("the XML nests more than %d deep", maxDepth)
		}
		if token.Name.Local == "pdm" && u.inAnalysis() {
			u.analyses++
		} else if token.Name.Local == "pdm" {
			u.timelines++
		}
	case xml.CharData:
		if u.timelines == 1 && slices.Contains(u.path, "pdm") && !u.inAnalysis() {
			u.text = append(u.text, bytes.Join(bytes.Fields(token), nil)...)
		}
	case xml.EndElement:
		u.path = u.path[:len(u.path)-1]
		if len(u.text) > 0 {
			return u.writePiece(w)
		}
	}
	return nil
}

func (u *unwrapper) inAnalysis() bool { return slices.Contains(u.path, "analysispdm") }

func (u *unwrapper) writePiece(w io.Writer) error {
	err := u.unpackPiece(w)
	_, isBadBase64 := errors.AsType[base64.CorruptInputError](err)
	_, isBadDeflate := errors.AsType[flate.CorruptInputError](err)
	isBadGzip := slices.Contains([]error{gzip.ErrHeader, gzip.ErrChecksum, io.EOF, io.ErrUnexpectedEOF}, err)
	if isBadBase64 || isBadDeflate || isBadGzip {
		return fault.Brokenf("the Visual Profiler file is damaged in piece %d of its database: %v", u.pieces, err)
	}
	return err
}

func (u *unwrapper) unpackPiece(w io.Writer) error {
	u.pieces++
	unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(u.text)))
	if err != nil {
		return err
	}
	piece := bufio.NewReader(unpacked)
	if u.pieces == 1 {
		const headerSize = 100
		header, _ := piece.Peek(headerSize) // copy meets any error again
		u.header = slices.Clone(header)
		if isBinary(header) {
			return errBinary
		}
	}
	if err := u.copy(w, piece); err != nil {
		return err
	}
	u.text = u.text[:0]
	u.sound = u.unpacked
	return nil
}

func (u *unwrapper) copy(w io.Writer, piece io.Reader) error {
	u.packed += int64(base64.StdEncoding.DecodedLen(len(u.text)))
	for {
		n, err := io.CopyN(w, piece, 1<<20)
		u.unpacked += n
		tooLarge := input.CheckExpansion(u.packed, u.unpacked)
		if errors.Is(err, io.EOF) {
			return tooLarge
		}
		if err := cmp.Or(err, tooLarge, context.Cause(u.ctx)); err != nil {
			return err
		}
	}
}
