package cite

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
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
	bylineStart = regexp.MustCompile(`^(?i)(?:(?:written|posted|reported|reporting|story|words|exclusive) )?(?:by|von|par|por)[: ]+`)
	creditBreak = regexp.MustCompile(`\s*(?:[;|/•·]| :: | [-–—] | (?:with|via|mit|avec) )\s*`)
	// aside matches text in brackets, or a web address. afterDate matches a date at the start of a byline, up to the word "by".
	aside     = regexp.MustCompile(`\([^()]*\)|https?://\S+`)
	afterDate = regexp.MustCompile(`^(?i)[^a-z]*(?:\w+ ){0,3}\d.* by `)
	// region matches a region after a town, as in "Jane Doe in Stanstead, Quebec".
	region      = regexp.MustCompile(`( in \p{Lu}[^,]*), (?:(?:New|North|South|West|British) )?\p{Lu}\pL*($|,| and )`)
	conjunction = regexp.MustCompile(` (?:and|AND|&|und|et) `)
	nameSuffix  = regexp.MustCompile(`^(?i)(?:jr|sr|ii|iii|iv|ph\.?d|m\.?d)\.?$`)
	surname     = regexp.MustCompile(`^(?:(?i:van|von|de|der|den|del|da|di|le|la) )*\S+$`)
	institution = regexp.MustCompile(`(?i)\b(?:administration|department|ministry|association|institute|university|office|council|` +
		`committee|commission|society|cent(?:er|re)s?|foundation|board|authority|organi[sz]ation)\b`)
	// whereabouts matches the place or employer in "Jane Doe in Paris" and "Jane Doe for The Courier".
	whereabouts = regexp.MustCompile(` (?:in|at|[Ff]or|of) (?:the )?\p{Lu}.*$`)
	role        = regexp.MustCompile(`(?i)(?:^| )(?:correspondents?|reporters?|editors?|editorial|writers?|staff|desk|newsdesk|contributor|` +
		`columnist|critic|analyst|producer|journalist|team|news ?room|bureau|admin|administrator|webmaster|author|agencies|wires?|` +
		`anonymous|unknown|redaktion|rédaction|redacción|korrespondent(?:in)?)(?:$|[ :])`)
	notAName = regexp.MustCompile(`(?i)[\d@]|www\.|\.(?:com|org|net)\b|^https?:|^(?:updated|published|others|et al\.?|` +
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
	isPerson := func(part string) bool {
		name, _ := readCredit(part, work, false)
		return name == part
	}
	parts := strings.Split(credit, ", ")
	if len(parts) == 2 && surname.MatchString(parts[0]) && isPerson(parts[0]) && isPerson(parts[1]) && !conjunction.MatchString(credit) {
		return []string{credit}
	}
	for _, part := range parts {
		part = strings.TrimPrefix(part, "and ")
		switch {
		case nameSuffix.MatchString(part) && len(names) > 0:
			names[len(names)-1] += ", " + part
		case institution.MatchString(part) || letters(part) == letters(work):
			names = append(names, part)
		default:
			names = append(names, conjunction.Split(part, -1)...)
		}
	}
	return names
}

// readCredit returns the author and the agency in one part of a byline. Either may be empty.
func readCredit(part, work string, afterAuthor bool) (name, agency string) {
	part = strings.Trim(bylineStart.ReplaceAllString(part, ""), " ,:")
	agency = agencyName(part)
	if agency != "" {
		return "", agency
	}
	if place := whereabouts.FindString(part); place != "" && !institution.MatchString(part) {
		part = strings.TrimSuffix(part, place)
		_, employer, _ := strings.Cut(place[1:], " ")
		agency = agencyName(employer)
	}
	words := strings.Fields(part)
	at := role.FindStringIndex(part)
	if at != nil {
		words = strings.Fields(part[:at[0]])
	}
	before := len(words)
	if len(words) > 1 && strings.HasSuffix(strings.Join(words, " "), "White House") {
		words = words[:len(words)-2]
	}
	for len(words) > 0 && isBeat(words[len(words)-1], at != nil) {
		words = words[:len(words)-1]
	}
	// An agency may stand alone, or after a name with nothing between them.
	for from := range words {
		if named := agencyName(strings.Join(words[from:], " ")); named != "" && (from == 0 || from > 1) {
			words, agency, before = words[:from], named, 0
			break
		}
	}
	if at == nil && len(words) > 0 && agency == "" {
		words = strings.Fields(part) // without a role after it, a beat word is a surname, as in "Jane North"
	}
	name = strings.Join(words, " ")
	const fullName = 2
	isOnlyRole := at != nil && (len(words) < fullName || afterAuthor && len(words) == fullName && before == fullName)
	if isOnlyRole || notAName.MatchString(name) || isWork(name, work) {
		return "", agency
	}
	return name, agency
}

func isBeat(word string, beforeRole bool) bool {
	return slices.Contains(beatWords, strings.ToLower(word)) || beforeRole && unicode.IsLower([]rune(word)[0])
}

// isWork reports whether a name is the publication's own, or that of one of its departments.
func isWork(name, work string) bool {
	words := strings.Fields(name)
	for len(words) > 1 && isBeat(words[len(words)-1], false) {
		words = words[:len(words)-1]
	}
	short := strings.Join(words, " ")
	return letters(name) == letters(work) || len(words) == 1 && slices.Contains(strings.Fields(work), short) || namesDomain(short, work)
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
