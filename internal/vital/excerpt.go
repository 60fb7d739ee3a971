package vital

import (
	"cmp"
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
	const markBytes = 64 // of room for the marks, and for a name that runs past a limit
	out := append(headline.appendTo(make([]byte, 0, headlineBytes+openingBytes+markBytes), 0, headlineBytes), '\n')
	return Excerpt(body.appendTo(out, from, openingBytes))
}

// appendTo appends about limit bytes of the text, with its names marked. It ends between words.
func (t Text) appendTo(out []byte, from, limit int) []byte {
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
			out = append(appendPlain(out, t.Text[from:name.Start]), nameStart)
			out = append(appendPlain(out, t.Text[name.Start:name.End]), nameEnd)
			from = name.End
		}
	}
	return appendPlain(out, t.Text[from:max(from, end)])
}

// appendPlain appends text with a space in place of each control character, so that a story cannot forge a mark.
func appendPlain(out []byte, text string) []byte {
	out = append(out, text...)
	added := out[len(out)-len(text):]
	for i, c := range added {
		if c < ' ' {
			added[i] = ' '
		}
	}
	return out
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

// maxWords is more than an excerpt of ordinary prose has.
const maxWords = 112

// appendWords appends the excerpt's first maxWords words.
func (e Excerpt) appendWords(list []Word) []Word {
	inHeadline := true
	for at := 0; at < len(e) && len(list) < maxWords; {
		if e[at] == ' ' {
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(string(e[at:]))
		end, hash, stem := at+size, uint32(0), uint32(0)
		switch {
		case isWordRune(r):
			end, hash, stem = e.hashWord(at)
		case r == '\n':
			inHeadline = false
		case r == nameStart:
			end, hash = at+max(strings.IndexByte(string(e[at:]), nameEnd), 0)+1, nameHash
		case r == '?' || r == ':' || r == '$' || r == '%':
			hash = uint32(r)
		case r == '"' || r == '“' || r == '‘':
			hash = '"'
		}
		if hash != 0 {
			// The word is filled in place, since copying it would wait for the writes of its small fields.
			list = append(list, Word{})
			word := &list[len(list)-1]
			word.Start, word.End, word.Hash, word.Stem, word.IsName, word.InHeadline = at, end, hash, cmp.Or(stem, hash), r == nameStart, inHeadline
		}
		at = end
	}
	return list
}

// lowerASCII maps each ASCII letter or digit to its lower case, and every other byte to 0.
var lowerASCII = func() (table [256]byte) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyz0123456789") {
		table[c], table[unicode.ToUpper(rune(c))] = c, c
	}
	return table
}()

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return lowerASCII[byte(r)] != 0
	}
	return unicode.IsLetter(r)
}

// hashWord reads the word that starts at a byte offset.
func (e Excerpt) hashWord(start int) (end int, hash, stem uint32) {
	end, hash = start, hashBasis
	for end < len(e) {
		r, size := rune(lowerASCII[e[end]]), 1
		if r == 0 {
			if r, size = utf8.DecodeRuneInString(string(e[end:])); r < utf8.RuneSelf || !unicode.IsLetter(r) {
				break
			}
			r = unicode.ToLower(r)
		}
		hash = (hash ^ uint32(r)) * hashPrime
		if end-start < stemBytes {
			stem = hash
		}
		end += size
	}
	if '0' <= e[start] && e[start] <= '9' {
		return end, numberHash, numberHash
	}
	return end, hash, stem
}
