package cite

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	zeroWidthNonJoiner = '\u200c'
	zeroWidthJoiner    = '\u200d'
)

// plain removes invisible characters and collapses white space. It keeps zero-width joiners and non-joiners
// after emoji and after non-Latin letters, where they are part of the spelling.
func plain(text string) string {
	last := ' '
	text = strings.Map(func(r rune) rune {
		joins := (r == zeroWidthJoiner || r == zeroWidthNonJoiner) && !unicode.Is(unicode.Latin, last) &&
			unicode.In(last, unicode.Letter, unicode.Mark, unicode.So, unicode.Sk)
		switch {
		case unicode.IsSpace(r):
			r = ' '
		case joins:
		case unicode.In(r, unicode.Cf, unicode.Cc) || r == utf8.RuneError:
			return -1
		}
		last = r
		return r
	}, text)
	return strings.Join(strings.Fields(text), " ")
}

var (
	// wikiMarkup is what would end a parameter or start markup: templates, links,
	// tags, character references, italics, signatures, magic words and bare URLs.
	wikiMarkup = regexp.MustCompile(`[|{}\[\]<>]|&(#?\w+;)|''+|~~+|__+|://`)
	urlMarkup  = regexp.MustCompile(`[|{}\[\]<>"\s\p{Z}\p{C}]|''+|~~+`)
)

// WikiText returns wikitext that shows a text as it is, on one line.
func WikiText(text string) string {
	return wikiMarkup.ReplaceAllStringFunc(plain(text), func(markup string) string {
		if markup[0] == '&' || markup[0] == ':' {
			return fmt.Sprintf("&#%d;%s", markup[0], markup[1:])
		}
		return strings.Repeat(fmt.Sprintf("&#%d;", markup[0]), len(markup))
	})
}

// WikiURL returns an address in a form that cannot end a link or a template.
func WikiURL(address string) string {
	return urlMarkup.ReplaceAllStringFunc(address, func(markup string) string {
		var encoded []byte
		for _, b := range []byte(markup) {
			encoded = fmt.Appendf(encoded, "%%%02X", b)
		}
		return string(encoded)
	})
}
