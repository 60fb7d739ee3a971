package wiki

// This file chooses an article's aliases. Not all bold text and redirects are names: "Jane Belson", "Douglas Adams
// bibliography" and "Adams, Douglas" all lead to Douglas Adams. A wrong alias floods a filter with stories about
// something else, so a redirect counts only if the article itself confirms it.

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/citestream/citestream/internal/text/language"
	textwords "github.com/citestream/citestream/internal/text/words"
)

const (
	maxNames     = 16 // from the lead, and from each field of the infobox
	maxNameBytes = 120
	maxNameWords = 10
)

var (
	// boldRun matches a run of bold text, including the quoted nickname that often interrupts it.
	boldRun  = regexp.MustCompile(`\x01[^\x01]+\x01(?:(?: ?["“”] ?| )\x01[^\x01]+\x01)*`)
	nickname = regexp.MustCompile(`^(.+?) ["“(]([^"“”()]+)["”)] (.+)$`)
)

// copula matches the verb of an article's first sentence. Bold text after it may name a band or a product.
var copula = regexp.MustCompile(`[^(]\) (?:is|was) |\x01 (?:is|was|are) `)

const subjectBytes = 1000

// boldNames returns the bold text before the lead's first verb, and what the rest of the lead introduces as a name.
func boldNames(lead []string, isForeign bool) []string {
	var names []string
	for i, paragraph := range lead {
		for _, span := range boldRun.FindAllStringIndex(paragraph, maxNames) {
			before, after := paragraph[:span[0]], paragraph[span[1]:]
			last, _ := utf8.DecodeLastRuneInString(before)
			next, _ := utf8.DecodeRuneInString(after)
			inWord := unicode.Is(unicode.Latin, last) || unicode.Is(unicode.Latin, next)
			name := plain(paragraph[span[0]:span[1]])
			// Bold in lower case is often only a plural or an everyday word.
			pastSubject := i > 0 || copula.MatchString(before[:min(len(before), subjectBytes)])
			needsCue := pastSubject && len(names) > 0 || !capitalised(name) && (!isForeign || !startsCapitalised(name))
			if inWord || needsCue && !introducesName(before) {
				continue
			}
			if match := nickname.FindStringSubmatch(name); match != nil {
				names = append(names, match[1]+" "+match[3], match[2]+" "+match[3])
			} else {
				names = append(names, name)
			}
		}
	}
	return names[:min(maxNames, len(names))]
}

var nameCue = regexp.MustCompile(`(?i)\b(?:(?:known|referred to|abbreviated|trading|writing|styled) (?:\w+ ){0,2}as|` +
	`(?:also|often|commonly|simply) called|` +
	`pseudonym|(?:pen|stage|ring|the|his|her|its) name(?: of| to)?|alias|formerly|nicknamed?|renamed(?: to)?|abbreviated(?: to)?|a\.k\.a\.)` +
	`[ ,:]+(?:[^.;()]{1,40} or )?(?:the )?["“']?$`)

// introducesName reports whether a text ends in a phrase, such as "also known as", that announces a name.
func introducesName(before string) bool {
	const searchedBytes = 100
	return nameCue.MatchString(before[max(0, len(before)-searchedBytes):])
}

// aliases chooses among an article's bold names, infobox names and redirects.
func aliases(a *Article, bold, infobox, redirects []string) []string {
	n := aliasList{article: a, names: []string{unqualified(a.Title)}}
	n.capitalised = capitalised
	if language.Of(a.Language) != nil {
		n.capitalised = startsCapitalised
	}
	for _, name := range bold {
		// Only a concept, which has no type, is named in lower case.
		name = trimName(name)
		if wellFormed(name) && (a.Type == "" || n.capitalised(name)) {
			n.add(name)
		}
	}
	for _, name := range infobox {
		name = trimName(name)
		if wellFormed(name) && n.capitalised(name) {
			n.add(name)
		}
	}
	for _, name := range n.names {
		n.stated = append(n.stated, words(name))
	}
	for _, title := range redirects {
		if name := trimName(title); wellFormed(name) && n.confirms(name) {
			n.add(name)
		}
	}
	return n.names[1:]
}

// aliasList collects the accepted names of one article.
type aliasList struct {
	article *Article
	names   []string   // the title, then the aliases
	stated  [][]string // the words of each name that the article itself gives
	// capitalised reports whether a name is written as a proper noun of the wiki's language.
	capitalised func(string) bool
}

func (n *aliasList) add(name string) {
	if slices.ContainsFunc(n.names, func(known string) bool { return strings.EqualFold(known, name) }) {
		return
	}
	// A person's bare surname or given name is not an alias, because many share it; the matcher treats it as weaker
	// evidence. Nor is a single word that the article uses only once, such as a maiden name.
	if parts := words(name); n.article.Type == person && len(parts) == 1 && isLatin(name) &&
		(slices.Contains(words(n.names[0]), parts[0]) || strings.Count(n.article.Text, name) < 2) {
		return
	}
	n.names = append(n.names, name)
}

// confirms reports whether the article shows a redirect's title to be a name of its subject.
func (n *aliasList) confirms(name string) bool {
	parts := words(name)
	switch {
	case !isLatin(name) && isLatin(n.names[0]):
		return true // the name in its own script
	case isHanVariant(name, n.names[0]):
		return true
	case !n.capitalised(name), strings.Contains(name, ",") && !suffixes[parts[len(parts)-1]]:
		return false
	case isAcronym(name):
		return slices.ContainsFunc(n.stated, func(known []string) bool { return abbreviates(strings.Join(parts, ""), known) }) ||
			n.introduced(name)
	case n.article.Type == person:
		return slices.ContainsFunc(n.stated, func(known []string) bool { return samePerson(parts, known) }) || n.introduced(name)
	}
	return slices.ContainsFunc(n.stated, func(known []string) bool { return sameThing(parts, known) || shortens(parts, known) }) ||
		n.introduced(name)
}

// introduced reports whether the prose gives name as a name, as in "under the
// pseudonym Barbara Vine".
func (n *aliasList) introduced(name string) bool {
	const mentionsChecked = 10
	text, from := n.article.Text, 0
	for range mentionsChecked {
		at := strings.Index(text[from:], name)
		if at < 0 {
			break
		}
		from += at + len(name)
		if next, _ := utf8.DecodeRuneInString(text[from:]); !unicode.IsLetter(next) && introducesName(text[:from-len(name)]) {
			return true
		}
	}
	return false
}

var (
	// particles are the words of a name that need no capital.
	particles  = textwords.Set(language.Particles + " a and at des e et für in of on the to und y")
	suffixes   = textwords.Set(language.En.Suffixes + " " + language.En.UsualLegalForms)
	honorifics = textwords.Set(language.En.Roles + " " + language.En.ShortRoles + " saint")
	// designators say what kind of body a name stands for, and not which.
	designators = textwords.Set(language.En.UsualLegalForms + " " + language.En.OtherLegalForms + " " + language.En.LegalLetters +
		" republic kingdom state commonwealth federal federation democratic peoples city")
)

// samePerson reports whether two names share the surname, and the first word of
// name is a title or stands for one of the known given names.
func samePerson(name, known []string) bool {
	name, known = without(name, suffixes), without(known, suffixes)
	if len(name) < 2 || len(known) < 2 || !alike(name[len(name)-1], known[len(known)-1]) {
		return false
	}
	const leastShared = 3
	first := name[0]
	return honorifics[first] || slices.ContainsFunc(known[:len(known)-1], func(given string) bool {
		return alike(first, given) || strings.HasPrefix(given, first) || textwords.IsShortFor(first, given) ||
			sharedStart(first, given) >= leastShared
	})
}

// sameThing reports whether name equals the known name or its first words, ignoring small differences of spelling and
// words such as "Inc." or "Republic of".
func sameThing(name, known []string) bool {
	name, known = without(without(name, particles), designators), without(without(known, particles), designators)
	if len(name) == 0 || len(name) > len(known) {
		return false
	}
	if len(name) == 1 {
		return name[0] == known[0] // a letter's difference makes another word
	}
	return slices.EqualFunc(name, known[:len(name)], alike)
}

// shortens reports whether name shortens each of known's first words, as "Man Utd" does "Manchester United F.C.".
func shortens(name, known []string) bool {
	return len(name) > 1 && len(name) <= len(known) && len(name[0]) > 2 && slices.EqualFunc(name, known[:len(name)], textwords.Contracts)
}

func abbreviates(letters string, name []string) bool {
	initials := func(words []string) (letters string) {
		for _, word := range words {
			first, _ := utf8.DecodeRuneInString(word)
			letters += string(first)
		}
		return letters
	}
	return letters == strings.Join(name, "") || letters == initials(name) || letters == initials(without(name, particles))
}

// alike reports whether two words are equal or, if both have five bytes or more, are one edit apart.
func alike(a, b string) bool {
	const shortest = 5
	if min(len(a), len(b)) < shortest {
		return a == b
	}
	start := sharedStart(a, b)
	a, b = a[start:], b[start:]
	afterA, afterB := a[min(1, len(a)):], b[min(1, len(b)):]
	return afterA == afterB || afterA == b || a == afterB
}

func sharedStart(a, b string) int {
	size := 0
	for size < min(len(a), len(b)) && a[size] == b[size] {
		size++
	}
	return size
}

func without(words []string, drop map[string]bool) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return drop[word] })
}

// words splits a name, in lower case and without accents or apostrophes.
func words(name string) []string {
	folded := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) || r == '\'' || r == '’' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(name))
	return strings.FieldsFunc(folded, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
}

func trimName(name string) string {
	name = strings.Trim(unqualified(name), ` ,;:"“”`)
	if rest, found := strings.CutPrefix(name, "The "); found && strings.Contains(rest, " ") {
		return rest
	}
	return strings.TrimPrefix(name, "the ")
}

func wellFormed(name string) bool {
	parts := words(name)
	return len(name) <= maxNameBytes && len(parts) <= maxNameWords && len(without(without(parts, particles), suffixes)) > 0 &&
		utf8.RuneCountInString(strings.Join(parts, "")) > 1 && strings.ContainsFunc(name, unicode.IsLetter) &&
		!strings.ContainsAny(name, `:/()[]{}<>|="“”`)
}

// capitalised reports whether every word but the particles has a capital, or
// belongs to a script without any.
func capitalised(name string) bool {
	for word := range strings.FieldsSeq(name) {
		if !particles[word] && strings.ContainsFunc(word, unicode.IsLower) && !strings.ContainsFunc(word, unicode.IsUpper) {
			return false
		}
	}
	return true
}

func isAcronym(name string) bool {
	return strings.ContainsFunc(name, unicode.IsUpper) && !strings.ContainsFunc(name, unicode.IsLower)
}

func isLatin(name string) bool {
	return strings.ContainsFunc(name, func(r rune) bool { return unicode.Is(unicode.Latin, r) })
}
