package stream

import (
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/citestream/citestream/internal/text/words"
)

// stableRunes has a bit for each rune of the basic plane that NFC neither changes nor joins to the rune before it.
var stableRunes = sync.OnceValue(func() *[1 << 16 / 64]uint64 {
	stable := new([1 << 16 / 64]uint64)
	var buffer [utf8.UTFMax]byte
	for r := range rune(64 * len(stable)) {
		if text := utf8.AppendRune(buffer[:0], r); r != utf8.RuneError && norm.NFC.Properties(text).BoundaryBefore() && norm.NFC.IsNormal(text) {
			stable[r/64] |= 1 << (r % 64)
		}
	}
	return stable
})

// compose returns a text in NFC, and reports whether it is UTF-8. Nearly every text is in NFC already. The library takes
// several times as long to see that, so it is asked only about the runes that are not stable.
func compose(text []byte) ([]byte, bool) {
	stable := stableRunes()
	// The piece that begins at start has unstable runes up to end.
	start, end := 0, 0
	for at := 0; at < len(text); {
		r, size := words.ShortRune(text[at:]), 2
		if r == 0 {
			r, size = utf8.DecodeRune(text[at:])
		}
		if int(r/64) < len(stable) && stable[r/64]>>(r%64)&1 != 0 {
			if end > start && !norm.NFC.IsNormal(text[start:end]) {
				break
			}
			start = at
		} else if r == utf8.RuneError && size == 1 {
			return nil, false
		} else {
			end = at + size
		}
		at += size
	}
	if end > start {
		return norm.NFC.Bytes(text), utf8.Valid(text)
	}
	return text, true
}
