package wiki

import (
	"html"
	"regexp"
	"strings"
	"unicode"

	"github.com/citestream/citestream/internal/text/language"
)

// Rendering leaves these marks in the text. Control characters are removed from wikitext first, so they
// cannot clash with its content.
const (
	boldMark    = "\x01"
	lineBreak   = "\x02" // <br>, which starts no new line of wikitext
	requestMark = "\x03" // {{citation needed}}
)

func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case r != '\n' && unicode.IsControl(r), r == '\u00ad', r == '\ufeff', unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
}

var emphasis = strings.NewReplacer("'''''", boldMark, "''''", "'"+boldMark, "'''", boldMark, "''", "")

// render replaces templates, links and footnotes by the words that they show.
func render(nodes []node) string {
	var text strings.Builder
	for _, n := range nodes {
		switch n.kind {
		case textNode:
			text.WriteString(emphasis.Replace(n.text))
		case templateNode:
			text.WriteString(newTemplate(n).text())
		case linkNode:
			text.WriteString(label(n))
		case refNode:
		}
	}
	return text.String()
}

// body is an article's running text.
type body struct {
	paragraphs []string
	// lead holds the paragraphs above the first heading, with their bold marks.
	lead []string
	// sources are the URLs listed under a heading such as "References".
	sources []string
	outline outline
	// flagged are the sentences for which a citation is requested.
	flagged []string
}

var (
	heading        = regexp.MustCompile(`^(=+)\s*(.*?)\s*=+$`)
	sourcesHeading = regexp.MustCompile(`^(?i:references?|(?:foot|end)?notes|sources|citations|works cited|(?:notes|references) and \w+|` +
		`einzelnachweise|quellen|notes et références|références|referencias|referências|примечания)$`)
	appendixHeading = regexp.MustCompile(`^(?i:see also|external links?|further reading|bibliography|` +
		`siehe auch|weblinks|literatur|voir aussi|liens externes|véase también|enlaces externos|ссылки)$`)
)

// readBody keeps paragraphs and list items, under their headings, and drops tables and the
// sections that only point elsewhere.
func readBody(nodes []node, local language.Wiki) body {
	var (
		b                 body
		paragraph         []string
		tables, skipLevel int
		pastLead, sources bool
	)
	flush := func() {
		marked := strings.Join(paragraph, " ")
		if text := plain(marked); strings.ContainsFunc(text, unicode.IsLetter) {
			b.outline.place(len(b.paragraphs))
			b.paragraphs = append(b.paragraphs, text)
			b.flagged = append(b.flagged, flagged(marked, text)...)
			if !pastLead {
				b.lead = append(b.lead, strings.ReplaceAll(marked, requestMark, ""))
			}
		}
		paragraph = nil
	}
	for line := range strings.Lines(render(nodes)) {
		line = strings.TrimSpace(line)
		if rest := strings.TrimLeft(line, requestMark+" "); rest != line { // a request at a line's start refers to the line above
			paragraph, line = append(paragraph, requestMark), rest
		}
		item := strings.TrimLeft(line, "*#:; ")
		switch match := heading.FindStringSubmatch(strings.TrimRight(line, requestMark+" ")); {
		case match != nil:
			flush()
			pastLead, tables = true, 0
			b.outline.enter(len(match[1]), plain(match[2]))
			if len(match[1]) <= skipLevel || skipLevel == 0 {
				skipLevel, sources = 0, sourcesHeading.MatchString(match[2]) || isListed(local.Sources, match[2])
				if sources || appendixHeading.MatchString(match[2]) || isListed(local.Appendices, match[2]) {
					skipLevel = len(match[1])
				}
			}
		case sources:
			b.sources = append(b.sources, addresses(line)...)
		case strings.HasPrefix(item, "{|"):
			tables++
		case strings.HasPrefix(line, "|}"):
			tables = max(0, tables-1)
		case tables > 0 || skipLevel > 0 || line == "" || line[0] == '|' || line[0] == '!':
			flush()
		case line[0] == ':' && len(b.paragraphs)+len(paragraph) == 0:
			// An indented line before any prose is a hatnote, and is dropped.
		case item != line:
			flush()
			paragraph = []string{item}
			flush()
		default:
			paragraph = append(paragraph, withApostrophes(line))
		}
	}
	flush()
	return b
}

// withApostrophes repairs the possessive of an italic title, whose three apostrophes look like a bold
// mark that is never closed.
func withApostrophes(line string) string {
	if strings.Count(line, boldMark)%2 == 1 {
		return strings.Replace(line, boldMark+"s ", "'s ", 1)
	}
	return line
}

var (
	externalLink = regexp.MustCompile(`(?i)\[(?:https?:|ftp:)?//[^\s\]]*\s*([^\]\[]*)\]|https?://\S+`)
	magicWord    = regexp.MustCompile(`__[A-Z]+__`)
	unmark       = strings.NewReplacer(boldMark, "", requestMark, "", lineBreak, " ", "----", "")
	// mend removes the stray punctuation that is left where a pronunciation or a footnote was dropped.
	mend = strings.NewReplacer(" ()", "", "()", "", "( ", "(", "(,", "(", "(;", "(", "(:", "(", "(or)", "()", "(or,", "(", "(or;", "(",
		"(pronounced)", "()", "(pronounced,", "(", "(pronounced;", "(", " )", ")", ",)", ")", ";)", ")", ":)", ")",
		" ,", ",", " ;", ";", " . ", ". ", ",,", ",", ";;", ";", ",;", ";", ";,", ";", ":,", ",", ":;", ";", ",.", ".")
)

// plain turns rendered text into one clean line.
func plain(rendered string) string {
	text := unmark.Replace(rendered)
	if strings.Contains(text, "//") {
		text = externalLink.ReplaceAllString(text, "$1")
	}
	text = squeeze(withoutControls(html.UnescapeString(magicWord.ReplaceAllString(text, "")))) + " "
	const rounds = 8 // one repair can expose another
	for i, before := 0, ""; i < rounds && text != before; i++ {
		before, text = text, mend.Replace(text)
	}
	return squeeze(text)
}
