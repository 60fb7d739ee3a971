package cite

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/citestream/citestream/internal/text/words"
)

// agencies lists news agencies, each with its usual name first and then its other spellings.
var agencies = [][]string{
	{"Associated Press", "AP", "AP News"}, {"Reuters", "Thomson Reuters"}, {"Agence France-Presse", "AFP"},
	{"PA Media", "PA", "Press Association", "PA News Agency"}, {"Australian Associated Press", "AAP"}, {"The Canadian Press"},
	{"Deutsche Presse-Agentur", "dpa"}, {"United Press International", "UPI"}, {"Bloomberg News", "Bloomberg"},
	{"Press Trust of India", "PTI"}, {"Asian News International", "ANI"}, {"Indo-Asian News Service", "IANS"},
	{"Xinhua"}, {"Kyodo News", "Kyodo"}, {"Yonhap"}, {"TASS"}, {"Interfax"}, {"EFE"}, {"ANSA"}, {"Lusa"}, {"Anadolu Agency"},
	{"Europa Press"}, {"Bernama"}, {"Keystone-SDA"}, {"Austria Presse Agentur", "APA"}, {"Tribune News Service"},
}

var agencyBySpelling = func() map[string]string {
	names := map[string]string{}
	for _, spellings := range agencies {
		for _, spelling := range spellings {
			names[letters(spelling)] = spellings[0]
		}
	}
	return names
}()

// agencyName returns an agency's usual name, or "" for anything else.
func agencyName(text string) string { return agencyBySpelling[letters(text)] }

var dateline = regexp.MustCompile(`^[^()\n]{0,60}\(([\pL -]{2,30})\) ?[-–—:]`)

// DatelineAgency returns the agency of a text that starts as "OSLO (AP) —" does, or "".
func DatelineAgency(text string) string {
	if match := dateline.FindStringSubmatch(text); match != nil {
		return agencyName(match[1])
	}
	return ""
}

var (
	bylineStart = regexp.MustCompile(`^(?i)(?:(?:written|posted|reported|reporting|story|words|exclusive) )?(?:by|von|par|por|door|av)[: ]+`)
	creditBreak = regexp.MustCompile(`\s*(?:[;|/•·]| :: | [-–—] | (?:with|via|mit|avec) )\s*`)
	// aside matches text in brackets, or a web address. afterDate matches a date at the start of a byline, up to the word "by".
	aside     = regexp.MustCompile(`\([^()]*\)|https?://\S+`)
	afterDate = regexp.MustCompile(`^(?i)[^a-z]*(?:\w+ ){0,3}\d.* by `)
	// region matches a region after a town, as in "Jane Doe in Stanstead, Quebec".
	region      = regexp.MustCompile(`( in \p{Lu}[^,]*), (?:(?:New|North|South|West|British) )?\p{Lu}\pL*($|,| and )`)
	conjunction = regexp.MustCompile(` (?:and|AND|&|und|et) `)
	// betweenNames matches a conjunction that may also stand inside a name, as in "Ortega y Gasset", if full names are on both sides.
	betweenNames = regexp.MustCompile(`(\S \S+) (?:og|och|y|e|i|en|ja|ve|a|и) (\S+ \S)`)
	nameSuffix   = regexp.MustCompile(`^(?i)(?:jr|sr|ii|iii|iv|ph\.?d|m\.?d)\.?$`)
	surname      = regexp.MustCompile(`^(?:(?i:van|von|de|der|den|del|da|di|le|la) )*\S+$`)
	honorific    = regexp.MustCompile(`^(?:(?:Dr|Prof|Mr|Mrs|Ms)\.? )+`)
	initials     = regexp.MustCompile(`^(?:\p{Lu}\.-?)+$|^\p{Lu}$`)
	placeStart   = regexp.MustCompile(`^(?:New|Los|Las|San|São|Hong|Tel|Cape|Buenos|Kuala|Abu|St\.?)$`)
	institution  = regexp.MustCompile(`(?i)\b(?:administration|department|ministry|association|institute|university|office|council|` +
		`committee|commission|society|cent(?:er|re)s?|foundation|board|authority|organi[sz]ation)\b`)
	// whereabouts matches the place or employer in "Jane Doe in Paris" and "Jane Doe for The Courier".
	whereabouts = regexp.MustCompile(` (?:in|at|[Ff]or|of) (?:the )?\p{Lu}.*$`)
	role        = regexp.MustCompile(`(?i)(?:^|[ -])(?:correspondents?|reporters?|editors?|editorial|writers?|staff|desk|newsdesk|` +
		`contributor|columnist|critic|analyst|producer|journalist|team|news ?room|bureau|admin|administrator|webmaster|author|` +
		`agencies|wires?|anonymous|unknown|professor|lecturer|redakt(?:ion|eur|eurin)|rédaction|redacción|redação|` +
		`redazione|redactie|redakcja|korrespondent(?:in)?|agenturen|agencias)(?:$|[ :])`)
	// collective matches a credit that ends in a group, whatever stands before it.
	collective = regexp.MustCompile(`(?i)(?:^|[ -])(?:staff|team|desk|board|news|online|digital|media|redaktion)$`)
	notAName   = regexp.MustCompile(`(?i)[\d@]|www\.|\.(?:com|org|net)\b|\pL{2}\.(?-i:[a-z]{2})$|^https?:|admin$|^(?:guest|none|null|n/a)$|` +
		`^(?:updated|published|others|et al\.?|` +
		`(?:mon|tues|wednes|thurs|fri|satur|sun)day)$`)
	// beatWords describe a journalist's rank or subject, as in "chief political correspondent". They are not part of a name.
	beatWords = strings.Fields(`the our own a chief senior deputy assistant associate special guest contributing managing executive
		news arts culture political politics business economics finance financial science health technology tech environment
		education sport sports football defence defense security diplomatic foreign home affairs legal crime court media music film
		world international national local democracy global social policy energy climate transport investigations digital web online
		europe africa asia america us uk middle east north south latin scotland wales ireland china india entertainment royal`)
)

// readByline returns the people and the agencies of a byline, without roles and places.
func readByline(byline, work string) (authors, credited []string) {
	byline = aside.ReplaceAllStringFunc(afterDate.ReplaceAllString(byline, ""), func(text string) string {
		agency := agencyName(text)
		if agency == "" {
			return ""
		}
		return ";" + agency + ";"
	})
	byline = strings.Join(strings.Fields(region.ReplaceAllString(byline, "$1$2")), " ")
	for _, credit := range creditBreak.Split(bylineStart.ReplaceAllString(byline, ""), -1) {
		for _, part := range splitNames(credit, work) {
			name, agency := readCredit(part, work, len(authors) > 0)
			if agency != "" && !slices.Contains(credited, agency) {
				credited = append(credited, agency)
			}
			if name != "" && !slices.Contains(authors, name) {
				authors = append(authors, name)
			}
		}
	}
	return authors, credited
}

// splitNames splits a list of authors at commas and conjunctions. It does not split "Doe,
// Jane", "Martin Luther King, Jr." or "Food and Drug Administration".
func splitNames(credit, work string) (names []string) {
	if inverted := invertedNames(credit, work); inverted != nil {
		return inverted
	}
	parts := strings.Split(credit, ", ")
	for i, part := range parts {
		part = strings.TrimPrefix(part, "and ")
		switch {
		case nameSuffix.MatchString(part) && len(names) > 0:
			names[len(names)-1] += ", " + part
		case i > 0 && i == len(parts)-1 && part == parts[i] && isPlace(part):
		case institution.MatchString(part) && i > 0 && agencyName(part) == "": // an author's employer
		case institution.MatchString(part) || letters(part) == letters(work):
			names = append(names, part)
		default:
			names = append(names, conjunction.Split(betweenNames.ReplaceAllString(part, "$1 and $2"), -1)...)
		}
	}
	return names
}

// isPlace reports whether the last part of a byline, after a comma, is where the story was written. A single word
// there is seldom an author.
func isPlace(part string) bool {
	first, rest, _ := strings.Cut(part, " ")
	switch {
	case agencyName(part) != "":
		return false
	case rest == "":
		return !strings.ContainsFunc(part, isUncased) // a Chinese name is one word
	}
	return placeStart.MatchString(first) && !strings.Contains(rest, " ")
}

func isUncased(r rune) bool { return unicode.Is(unicode.Lo, r) }

// invertedNames returns the names of a credit in which each has its surname first, and otherwise nil.
func invertedNames(credit, work string) (names []string) {
	for _, group := range conjunction.Split(credit, -1) {
		parts := strings.Split(strings.TrimSuffix(group, ","), ", ")
		for len(parts) > 0 {
			if len(parts) > 2 && nameSuffix.MatchString(parts[1]) { // "Kesh, Jr., Daniel"
				parts[1], parts[2] = parts[2], parts[1]
			}
			if len(parts) < 2 || !isInverted(parts[0], parts[1], work) {
				return nil
			}
			name := parts[0] + ", " + parts[1]
			// A second comma would count as a second author in the template.
			if parts = parts[2:]; len(parts) > 0 && nameSuffix.MatchString(parts[0]) {
				name, parts = name+" "+parts[0], parts[1:]
			}
			names = append(names, name)
		}
	}
	return names
}

// isInverted reports whether two parts of a credit are a surname and its given names, and not two people or a person and a place.
func isInverted(last, first, work string) bool {
	for _, part := range []string{last, first} {
		if name, _ := readCredit(part, work, false); name != part || part == "" || nameSuffix.MatchString(part) {
			return false
		}
	}
	given := strings.Fields(first)
	isGiven := func(word string) bool { return initials.MatchString(word) || words.LookUp(word).IsGivenName() }
	switch {
	case surname.MatchString(last):
		return true
	case len(given) > 1:
		return initials.MatchString(given[len(given)-1]) || !isGiven(strings.Fields(last)[0]) && isGiven(given[0]) && isGiven(given[1])
	}
	return isGiven(first) && words.LookUp(first).Place == 0 || !isGiven(strings.Fields(last)[0]) && words.LookUp(first).Place == 0
}

// readCredit returns the author and the agency in one part of a byline. Either may be empty.
func readCredit(part, work string, afterAuthor bool) (name, agency string) {
	part = honorific.ReplaceAllString(strings.Trim(bylineStart.ReplaceAllString(part, ""), " ,:"), "")
	agency = agencyName(part)
	if agency != "" {
		return "", agency
	}
	if place := whereabouts.FindString(part); place != "" && !institution.MatchString(part) {
		part = strings.TrimSuffix(part, place)
		_, employer, _ := strings.Cut(place[1:], " ")
		agency = agencyName(employer)
	}
	fields := strings.Fields(part)
	at := role.FindStringIndex(part)
	if at != nil {
		fields = strings.Fields(part[:at[0]])
	}
	before := len(fields)
	if len(fields) > 1 && strings.HasSuffix(strings.Join(fields, " "), "White House") {
		fields = fields[:len(fields)-2]
	}
	for len(fields) > 0 && isBeat(fields[len(fields)-1], at != nil) {
		fields = fields[:len(fields)-1]
	}
	// An agency may stand alone, or after a name with nothing between them.
	for from := range fields {
		if named := agencyName(strings.Join(fields[from:], " ")); named != "" && (from == 0 || from > 1) {
			fields, agency, before = fields[:from], named, 0
			break
		}
	}
	if at == nil && len(fields) > 0 && agency == "" {
		fields = strings.Fields(part) // without a role after it, a beat word is a surname, as in "Jane North"
	}
	name = strings.Join(fields, " ")
	const fullName = 2
	isOnlyRole := at != nil && (len(fields) < fullName || afterAuthor && len(fields) == fullName && before == fullName)
	if isOnlyRole || collective.MatchString(part) && at != nil || !isName(name) || isWork(name, work) {
		return "", agency
	}
	return name, agency
}

// isName reports whether a text can be a person's or an institution's name, and is one that the template accepts.
func isName(text string) bool {
	const maxWords, longestParticle = 6, 4
	if notAName.MatchString(text) || genericName.MatchString(text) || !strings.ContainsFunc(text, unicode.IsLetter) {
		return false
	}
	if institution.MatchString(text) {
		return true
	}
	fields := strings.Fields(text)
	isOrdinary := func(word string) bool {
		return len(word) > longestParticle && word == strings.ToLower(word) && word != strings.ToUpper(word)
	}
	if len(fields) > maxWords || collective.MatchString(text) {
		return false
	}
	isPenName := text == strings.ToLower(text) && len(fields) <= 2
	return isPenName || !slices.ContainsFunc(fields, isOrdinary)
}

func isBeat(word string, beforeRole bool) bool {
	return slices.Contains(beatWords, strings.ToLower(word)) || beforeRole && unicode.IsLower([]rune(word)[0])
}

// isWork reports whether a name is the publication's own, or that of one of its departments.
func isWork(name, work string) bool {
	fields := strings.Fields(name)
	for len(fields) > 1 && isBeat(fields[len(fields)-1], false) {
		fields = fields[:len(fields)-1]
	}
	short := strings.Join(fields, " ")
	const distinctive = 5
	if own, site := letters(name), letters(work); len(site) >= distinctive && strings.HasPrefix(own, site) && strings.Contains(work, " ") {
		return true
	}
	return letters(name) == letters(work) || len(fields) == 1 && slices.Contains(strings.Fields(work), short) || namesDomain(short, work)
}

// FullerByline returns the second byline if it has the first one's authors and more, and else the first.
// A page's byline is often a stray line, so it does not replace a feed's on length alone.
func FullerByline(first, second, work string) string {
	have, _ := readByline(plain(first), work)
	more, _ := readByline(plain(second), work)
	lacks := slices.ContainsFunc(have, func(name string) bool { return !slices.Contains(more, name) })
	if first == "" || len(more) > len(have) && !lacks {
		return second
	}
	return first
}
