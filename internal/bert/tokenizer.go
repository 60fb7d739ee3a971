package bert

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Tokenizer is BERT's WordPiece. Unlike Hugging Face's, it reads "[SEP]" in a text as text.
type Tokenizer struct {
	// First opens a sentence, and Separator ends each of its parts.
	First, Separator        int32
	unknown                 int32
	vocabulary              map[string]int32
	lowercase, stripAccents bool
}

const (
	continuation = "##"
	maxWordRunes = 100
	// maxTokenBytes is a generous size for one token. A long text is cut to this many bytes for each
	// token that the model takes.
	maxTokenBytes = 64
)

// NewTokenizer returns the tokenizer of a vocabulary, which maps each token to its id.
func NewTokenizer(vocabulary map[string]int32, lowercase, stripAccents bool) (*Tokenizer, error) {
	t := &Tokenizer{vocabulary: vocabulary, lowercase: lowercase, stripAccents: stripAccents}
	for token, id := range map[string]*int32{"[CLS]": &t.First, "[SEP]": &t.Separator, "[UNK]": &t.unknown} {
		var found bool
		if *id, found = vocabulary[token]; !found {
			return nil, fmt.Errorf("its tokenizer lacks %s", token)
		}
	}
	return t, nil
}

// Encode returns the tokens of a text as a whole sentence, cut to limit.
func (t *Tokenizer) Encode(text string, limit int) []int32 {
	return t.End(t.Append([]int32{t.First}, text[:min(len(text), limit*maxTokenBytes)]), limit)
}

// Append appends the tokens of a text.
func (t *Tokenizer) Append(tokens []int32, text string) []int32 {
	for word := range strings.FieldsSeq(t.normalise(text)) {
		tokens = t.appendPieces(tokens, word)
	}
	return tokens
}

// End appends the separator, after cutting the tokens so that there are at most limit with it.
func (t *Tokenizer) End(tokens []int32, limit int) []int32 {
	return append(tokens[:min(len(tokens), limit-1)], t.Separator)
}

// normalise applies the model's lower-casing and accent stripping, and puts spaces around
// punctuation and Chinese characters.
func (t *Tokenizer) normalise(text string) string {
	if t.stripAccents {
		text = norm.NFD.String(text)
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			out.WriteByte(' ')
		case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) || t.stripAccents && unicode.Is(unicode.Mn, r):
		case unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) || unicode.Is(ideographs, r):
			out.WriteString(" " + string(r) + " ")
		case t.lowercase:
			out.WriteRune(unicode.ToLower(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// ideographs are the blocks that BERT takes for Chinese.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x3400, Hi: 0x4dbf, Stride: 1}, {Lo: 0x4e00, Hi: 0x9fff, Stride: 1}, {Lo: 0xf900, Hi: 0xfaff, Stride: 1}},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2a6df, Stride: 1}, {Lo: 0x2a700, Hi: 0x2ceaf, Stride: 1}, {Lo: 0x2f800, Hi: 0x2fa1f, Stride: 1},
	},
}

// appendPieces cuts a word greedily into the longest known pieces. A word that cannot be cut is unknown as a whole.
func (t *Tokenizer) appendPieces(tokens []int32, word string) []int32 {
	before := len(tokens)
	if utf8.RuneCountInString(word) > maxWordRunes {
		return append(tokens, t.unknown)
	}
	for prefix := ""; word != ""; prefix = continuation {
		end := len(word)
		for ; end > 0; end-- {
			if id, known := t.vocabulary[prefix+word[:end]]; known {
				tokens = append(tokens, id)
				break
			}
		}
		if end == 0 {
			return append(tokens[:before], t.unknown)
		}
		word = word[end:]
	}
	return tokens
}
