package stream

import (
	"bufio"
	"bytes"
	"io"
	"regexp"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// Format is a kind of file. Compression and encryption are always recognised.
type Format string

// The formats. Auto tells each file's format from its content.
const (
	Auto         Format = ""
	JSONLines    Format = "jsonl"
	JSON         Format = "json" // an array of objects, or objects one after another
	CSV          Format = "csv"  // with any separator, so TSV too
	StreamCorpus Format = "streamcorpus"
	WARC         Format = "warc" // WET too
	Feed         Format = "feed" // RSS, Atom or JSON Feed
)

// fileFormat says how to recognise and read one Format.
type fileFormat struct {
	name Format
	// binary formats get a file's decompressed bytes. The others get UTF-8 text with "\n" line ends.
	binary bool
	// recognise reports whether a file is in this format. It may only peek, and as little as it can, because a
	// pipe may have no more for a while. If it is nil, the format is used only when Options.Format names it.
	recognise func(s *fileReader, content *bufio.Reader) bool
	// split cuts a file into records.
	split func(s *fileReader, content *bufio.Reader)
}

// formats lists every format. Reading, Options.Validate and the choices of --docs-format all come from it.
// With Auto, the first that recognises a file reads it, so a strict test goes above a loose one.
var formats = []fileFormat{
	{name: StreamCorpus, binary: true, recognise: looksLikeChunk, split: (*fileReader).splitChunk},
	{name: WARC, binary: true, recognise: looksLikeWARC, split: (*fileReader).splitWARC},
	{name: Feed, recognise: looksLikeFeed, split: rejectOnError((*fileReader).splitFeed)},
	{name: JSON, recognise: looksLikeJSON, split: (*fileReader).splitJSON},
	{name: JSONLines, recognise: looksLikeJSONLines, split: (*fileReader).splitJSONLines},
	// CSV takes whatever is left, because the table reader's error says which columns are missing.
	{name: CSV, recognise: func(*fileReader, *bufio.Reader) bool { return true }, split: rejectOnError((*fileReader).splitTable)},
}

// Formats returns all the formats except Auto.
func Formats() []Format {
	var names []Format
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// rejectOnError adapts a reader that can fail for a file as a whole, by counting its error as a bad record.
func rejectOnError(split func(*fileReader, io.Reader) error) func(*fileReader, *bufio.Reader) {
	return func(s *fileReader, content *bufio.Reader) {
		if err := split(s, content); err != nil {
			s.reject(0, err)
		}
	}
}

// magicBytes is how much of a file's start identifies a binary format.
const magicBytes = len(warcMagic)

var (
	feedStart = regexp.MustCompile(`^\s*<[?!a-zA-Z]`)
	jsonStart = regexp.MustCompile(`^\s*(\[\s*[{\]]|\{[ \t]*\n)`)
	jsonLine  = regexp.MustCompile(`(?m)^\s*\{`)
)

func looksLikeChunk(_ *fileReader, content *bufio.Reader) bool {
	magic, _ := content.Peek(magicBytes) // an error comes back on the next read
	return isChunk(magic)
}

func looksLikeWARC(_ *fileReader, content *bufio.Reader) bool {
	magic, _ := content.Peek(magicBytes) // an error comes back on the next read
	return string(magic) == warcMagic
}

func looksLikeFeed(_ *fileReader, text *bufio.Reader) bool {
	return feedStart.Match(peekStart(text)) || startsWithObject(text) && isJSONFeed(buffered(text))
}

func looksLikeJSON(_ *fileReader, text *bufio.Reader) bool { return jsonStart.Match(peekStart(text)) }

// looksLikeJSONLines also accepts a blank file, and one whose first line is bad if it has no table's header either.
func looksLikeJSONLines(s *fileReader, text *bufio.Reader) bool {
	if startsWithObject(text) {
		return true
	}
	head, _ := text.Peek(input.HeadBytes) // an error comes back on the next read
	return len(bytes.TrimSpace(head)) == 0 || jsonLine.Match(head) && !input.HasHeader(head, s.columns)
}

func startsWithObject(text *bufio.Reader) bool {
	return bytes.HasPrefix(bytes.TrimSpace(peekStart(text)), []byte("{"))
}
