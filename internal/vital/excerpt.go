package vital

import (
	"cmp"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Excerpt is the part of a story that the models read: the headline, a line break, and the opening. Each of the
// entity's names stands between nameStart and nameEnd. The models see only that a name is there, so they learn nothing
// about any one entity. Stored candidates hold excerpts, so this form is part of their format.
type Excerpt string

const (
	nameStart, nameEnd = '\x02', '\x03'

	// The limits of the two parts, in bytes. Together they are about as much as the transformer reads.
	headlineBytes, openingBytes = 200, 260
	// A name that is first used past openingReach would be cut off, so the excerpt then starts at most leadInBytes before it.
	openingReach, leadInBytes = 180, 120
)

// Span is a range of bytes.
type Span struct{ Start, End int }

// Text is a headline or a body, with the places of the entity's names in ascending order.
type Text struct {
	Text  string
	Names []Span
}

// NewExcerpt cuts the excerpt from a story. If neither the headline nor the start of the body names the entity, the
// opening is instead the first sentence that does, which starts at the byte sentenceStart.
func NewExcerpt(headline, body Text, sentenceStart int) Excerpt {
	from := 0
	if len(headline.Names) == 0 && len(body.Names) > 0 && body.Names[0].Start > openingReach {
		from = sentenceStart
		if earliest := body.Names[0].Start - leadInBytes; from < earliest {
			from = earliest + strings.IndexByte(body.Text[earliest:body.Names[0].Start], ' ') + 1
		}
	}
	var out strings.Builder
	out.Grow(min(len(headline.Text), headlineBytes) + min(len(body.Text), openingBytes) + 16)
	headline.writeTo(&out, 0, headlineBytes)
	out.WriteByte('\n')
	body.writeTo(&out, from, openingBytes)
	return Excerpt(out.String())
}

// writeTo writes about limit bytes of the text, with its names marked. It ends between words.
func (t Text) writeTo(out *strings.Builder, from, limit int) {
	for from < len(t.Text) && !utf8.RuneStart(t.Text[from]) {
		from++
	}
	end := len(t.Text)
	if from+limit < end {
		end = from + max(strings.LastIndexAny(t.Text[from:from+limit], " \n"), 0)
	}
	for _, name := range t.Names {
		if name.Start >= end {
			break
		}
		if name.Start >= from {
			writePlain(out, t.Text[from:name.Start])
			out.WriteByte(nameStart)
			writePlain(out, t.Text[name.Start:name.End])
			out.WriteByte(nameEnd)
			from = name.End
		}
	}
	writePlain(out, t.Text[from:max(from, end)])
}

// writePlain writes text with a space in place of each control character, so that a story cannot forge a mark.
func writePlain(out *strings.Builder, text string) {
	start := 0
	for i := range len(text) {
		if text[i] < ' ' {
			out.WriteString(text[start:i])
			out.WriteByte(' ')
			start = i + 1
		}
	}
	out.WriteString(text[start:])
}

// Named reports whether the excerpt has one of the entity's names.
func (e Excerpt) Named() bool { return strings.IndexByte(string(e), nameStart) >= 0 }

// Masked returns the headline and the opening, with mask in place of each name.
func (e Excerpt) Masked(mask string) (headline, opening string) {
	var out strings.Builder
	for rest := string(e); rest != ""; {
		before, name, found := strings.Cut(rest, string(nameStart))
		out.WriteString(before)
		if found {
			out.WriteString(mask)
		}
		_, rest, _ = strings.Cut(name, string(nameEnd))
	}
	headline, opening, _ = strings.Cut(out.String(), "\n")
	return headline, opening
}

// Word is a word of an excerpt, or a mark of punctuation that bears on the meaning. A whole name is one word.
type Word struct {
	Span
	// Hash ignores letter case. All names have one hash, and so have all numbers.
	Hash uint32
	// Stem is the hash of the word's first letters, which most of its inflections share.
	Stem       uint32
	IsName     bool
	InHeadline bool
}

const (
	nameHash, numberHash = 1, 2
	stemBytes            = 5
	// The parameters of the FNV-1a hash.
	hashBasis, hashPrime = 2166136261, 16777619
)

// Words yields the excerpt's words in order.
func (e Excerpt) Words() iter.Seq[Word] {
	return func(yield func(Word) bool) {
		inHeadline := true
		for at := 0; at < len(e); {
			r, size := utf8.DecodeRuneInString(string(e[at:]))
			word := Word{Span: Span{at, at + size}, InHeadline: inHeadline}
			switch {
			case r == '\n':
				inHeadline = false
			case r == nameStart:
				word.End = at + max(strings.IndexByte(string(e[at:]), nameEnd), 0) + 1
				word.Hash, word.IsName = nameHash, true
			case isWordRune(r):
				e.hashWord(&word)
			case r == '?' || r == ':' || r == '$' || r == '%':
				word.Hash = uint32(r)
			case r == '"' || r == '“' || r == '‘':
				word.Hash = '"'
			}
			word.Stem = cmp.Or(word.Stem, word.Hash)
			if word.Hash != 0 && !yield(word) {
				return
			}
			at = word.End
		}
	}
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r)
}

// hashWord completes a word of which only the start is known.
func (e Excerpt) hashWord(word *Word) {
	word.Hash, word.End = hashBasis, len(e)
	for i, r := range e[word.Start:] {
		if !isWordRune(r) {
			word.End = word.Start + i
			break
		}
		word.Hash = (word.Hash ^ uint32(unicode.ToLower(r))) * hashPrime
		if i < stemBytes {
			word.Stem = word.Hash
		}
	}
	if '0' <= e[word.Start] && e[word.Start] <= '9' {
		word.Hash, word.Stem = numberHash, numberHash
	}
}
