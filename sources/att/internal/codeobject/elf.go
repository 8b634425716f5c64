package codeobject

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

var le = binary.LittleEndian

// An elfFile is the header and the section table of a code object.
//
// elf.NewFile would not do. It refuses the nearly blank header that tinygrad's assembler writes,
// and it copies every name, so a small file whose names overlap can take all memory.
type elfFile struct {
	reader     io.ReaderAt
	size       uint64
	isUnlinked bool
	flags      uint32
	abiVersion byte
	sections   []elf.Section64
	names      stringTable // of the sections
}

// CheckHeader reports an error unless a file that begins with head is a code object.
func CheckHeader(head []byte) error {
	_, err := readHeader(bytes.NewReader(head))
	return err
}

func readHeader(r io.Reader) (header elf.Header64, err error) {
	err = binary.Read(r, le, &header)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return header, err
	}
	if string(header.Ident[:len(elf.ELFMAG)]) != elf.ELFMAG {
		return header, errors.New("not a code object: it has no ELF header")
	}
	machine := elf.Machine(header.Machine)
	if elf.Class(header.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 || elf.Data(header.Ident[elf.EI_DATA]) == elf.ELFDATA2MSB ||
		machine != elf.EM_AMDGPU && machine != elf.EM_NONE {
		return header, fmt.Errorf("not a code object for an AMD GPU, but an ELF file for %v", machine)
	}
	return header, nil
}

func readELF(r io.ReaderAt, size int64) (*elfFile, error) {
	header, err := readHeader(io.NewSectionReader(r, 0, size))
	if err != nil {
		return nil, err
	}
	f := &elfFile{
		reader: r, size: uint64(size), isUnlinked: elf.Type(header.Type) == elf.ET_REL,
		flags: header.Flags, abiVersion: header.Ident[elf.EI_ABIVERSION],
	}
	if f.sections, err = f.readSections(header.Shoff, uint64(header.Shnum)); err != nil {
		return nil, err
	}
	if int(header.Shstrndx) < len(f.sections) {
		names, err := f.contents(f.sections[header.Shstrndx])
		if err != nil {
			return nil, err
		}
		f.names = newStringTable(names)
	}
	return f, nil
}

func (f *elfFile) readSections(offset, count uint64) ([]elf.Section64, error) {
	const sectionSize = 64
	table, err := f.bytesAt(offset, count*sectionSize)
	if err != nil {
		return nil, err
	}
	sections := make([]elf.Section64, count)
	_, err = binary.Decode(table, le, sections)
	return sections, err
}

// holds reports an error unless the file has size bytes at offset.
func (f *elfFile) holds(offset, size uint64) error {
	if offset > f.size || size > f.size-offset {
		return fmt.Errorf("the code object is cut short or damaged: it ends at byte %d, before a part that it lists", f.size)
	}
	return nil
}

func (f *elfFile) bytesAt(offset, size uint64) ([]byte, error) {
	if err := f.holds(offset, size); err != nil || size == 0 {
		return nil, err
	}
	data := make([]byte, size)
	if n, err := f.reader.ReadAt(data, int64(offset)); n < len(data) {
		return nil, err
	}
	return data, nil
}

// contents returns the bytes of a section, decompressed.
func (f *elfFile) contents(s elf.Section64) ([]byte, error) {
	if elf.SectionType(s.Type) == elf.SHT_NOBITS {
		return nil, nil
	}
	data, err := f.bytesAt(s.Off, s.Size)
	if err != nil || elf.SectionFlag(s.Flags)&elf.SHF_COMPRESSED == 0 {
		return data, err
	}
	if data, err = decompress(data); err != nil {
		return nil, fmt.Errorf("cannot decompress a section: %w", err)
	}
	return data, nil
}

// named returns the contents of the section of this name, which are empty if there is none.
func (f *elfFile) named(name string) ([]byte, error) {
	for _, s := range f.sections {
		if f.names.at(uint64(s.Name)) == name {
			return f.contents(s)
		}
	}
	return nil, nil
}

func decompress(section []byte) ([]byte, error) {
	// Debug information shrinks by a factor of ten or twenty.
	const maxRatio, slack, maxWindow = 100, 1 << 20, 1 << 27
	var header elf.Chdr64
	n, err := binary.Decode(section, le, &header)
	if err != nil {
		return nil, err
	}
	if header.Size > uint64(len(section))*maxRatio+slack {
		return nil, fmt.Errorf("%d bytes claim to hold %d", len(section), header.Size)
	}
	var r io.ReadCloser
	switch packed := bytes.NewReader(section[n:]); elf.CompressionType(header.Type) {
	case elf.COMPRESS_ZLIB:
		if r, err = zlib.NewReader(packed); err != nil {
			return nil, err
		}
	case elf.COMPRESS_ZSTD:
		decoder, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		r = decoder.IOReadCloser()
	default:
		return nil, fmt.Errorf("method %d is unknown", header.Type)
	}
	defer r.Close()
	data := make([]byte, header.Size)
	_, err = io.ReadFull(r, data)
	return data, err
}

// A stringTable is a section of strings that end in a zero byte. The strings that it hands out
// share its memory, and finding one does not take longer for a longer string.
type stringTable struct {
	text string
	ends []int
}

func newStringTable(section []byte) stringTable {
	t := stringTable{text: string(section)}
	for at := 0; ; at++ {
		length := strings.IndexByte(t.text[at:], 0)
		if length < 0 {
			return t
		}
		at += length
		t.ends = append(t.ends, at)
	}
}

// at returns the string at an offset, or "" if there is none.
func (t stringTable) at(offset uint64) string {
	i, _ := slices.BinarySearch(t.ends, int(min(offset, uint64(len(t.text)))))
	if i == len(t.ends) {
		return ""
	}
	return t.text[offset:t.ends[i]]
}
