package wiki

import (
	"html"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/citestream/citestream/internal/text/language"
	textwords "github.com/citestream/citestream/internal/text/words"
)

// Rendering leaves these marks in the text. Control characters are removed from wikitext first, so they
// cannot clash with its content.
const (
	boldMark    = "\x01"
	lineBreak   = "\x02" // <br>, which starts no new line of wikitext
	requestMark = "\x03" // {{citation needed}}
	numberMark  = "\x04" // on both sides of a heading's number
)

var headingNumber = regexp.MustCompile(numberMark + `(\d+)` + numberMark)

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
	for i, n := range nodes {
		switch n.kind {
		case textNode:
			text.WriteString(emphasis.Replace(n.text))
		case templateNode:
			t := newTemplate(n)
			shown, imitated := t.imitation()
			if !imitated && !silentName.MatchString(t.name) && isInline(text.String(), nodes[i+1:]) {
				shown = t.guess()
			}
			text.WriteString(shown)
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
func readBody(nodes []node, code string, local language.Wiki) body {
	titles := punctuatedTitles(nodes)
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
			if strings.Contains(marked, requestMark) {
				b.flagged = append(b.flagged, flagged(marked, textwords.Sentences(code, text, titles...))...)
			}
			if !pastLead {
				b.lead = append(b.lead, strings.ReplaceAll(marked, requestMark, ""))
			}
		}
		paragraph = nil
	}
	for line := range withTablesClosed(strings.Split(render(nodes), "\n")) {
		number := 0
		if match := headingNumber.FindStringSubmatch(line); match != nil {
			number, _ = strconv.Atoi(match[1])
			line = headingNumber.ReplaceAllString(line, "")
		}
		line = strings.TrimSpace(line)
		if rest := strings.TrimLeft(line, requestMark+" "); rest != line { // a request at a line's start refers to the line above
			paragraph, line = append(paragraph, requestMark), rest
		}
		item := strings.TrimLeft(line, "*#:; ")
		switch match := heading.FindStringSubmatch(strings.TrimRight(line, requestMark+" ")); {
		case match != nil:
			flush()
			pastLead, tables = true, 0
			b.outline.enter(len(match[1]), plain(match[2]), number)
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

// withTablesClosed yields lines, and adds the end of each table that a template closes. Such a table has no "|}" in its
// section, and ends at the blank line after which there are no more rows.
func withTablesClosed(lines []string) iter.Seq[string] {
	starts := func(line string, marks ...string) bool {
		line = strings.TrimLeft(line, ": ")
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(line, mark) })
	}
	return func(yield func(string) bool) {
		unclosed, open := 0, 0
		for i, line := range lines {
			if i == 0 || starts(line, "=", numberMark) {
				unclosed, open = 0, 0
				for k := i; k < len(lines) && (k == i || !starts(lines[k], "=", numberMark)); k++ {
					unclosed += tableChange(lines[k])
				}
			}
			followsBlank := i > 0 && strings.TrimSpace(lines[i-1]) == "" && strings.TrimSpace(line) != ""
			if unclosed > 0 && open > 0 && followsBlank && !starts(line, "|", "!") {
				unclosed, open = unclosed-1, open-1
				if !yield("|}") {
					return
				}
			}
			open = max(0, open+tableChange(line))
			if !yield(line) {
				return
			}
		}
	}
}

// tableChange returns 1 for a line that opens a table, and -1 for one that closes it.
func tableChange(line string) int {
	switch line = strings.TrimLeft(line, ": "); {
	case strings.HasPrefix(line, "{|"):
		return 1
	case strings.HasPrefix(line, "|}"):
		return -1
	}
	return 0
}

// variantRule matches the markup for a language's variants: -{zh-cn:激光;zh-tw:雷射}-, with perhaps flags before a bar.
var (
	variantRule = regexp.MustCompile(`-\{(?:([A-Z; -]*)\|)?([^{}]*)\}-`)
	variantText = regexp.MustCompile(`^(?:[^;]*=>)?\s*[a-z]{2,3}(?:-[A-Za-z]+)?\s*:([^;]*)`)
)

// firstVariant returns the words that a variantRule shows, in the first variant that it lists.
func firstVariant(rule string) string {
	match := variantRule.FindStringSubmatch(rule)
	if strings.ContainsAny(match[1], "HT-") { // it sets a rule or the title, and shows nothing
		return ""
	}
	if text := variantText.FindStringSubmatch(match[2]); text != nil {
		return strings.TrimSpace(text[1])
	}
	return match[2]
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
	if strings.Contains(text, "-{") {
		text = variantRule.ReplaceAllStringFunc(text, firstVariant)
	}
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
