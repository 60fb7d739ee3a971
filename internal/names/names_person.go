package names

import (
	"regexp"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/text/words"
)

// surnameOf returns the indexes of the first and last words of a person's surname. First is 0 if the name has no
// surname, as in "Elizabeth II" or "Abdullah of Jordan".
func surnameOf(name *words.Text) (first, last int) {
	list := name.Words
	last = len(list) - 1
	for last > 0 && list[last].Class&words.Suffix != 0 {
		last--
	}
	for i, word := range list {
		if i > 0 && word.Case == words.Lower && word.Class&words.Function != 0 && word.Gap != words.Joined {
			return 0, i - 1
		}
	}
	first = max(last, 0)
	for first > 0 && list[first].Gap == words.Joined {
		first--
	}
	return first, last
}

func (n *entityNames) addSurname(full string) {
	name := words.Parsed(full)
	first, last := surnameOf(name)
	if first == 0 || name.Script(first) == words.Han && name.Words[first].Gap == words.Space { // "安倍 晋三" has its surname first
		return
	}
	if name.Words[last].Case == words.Lower && first < last && name.Words[first].Capitalised() { // "Ban Ki-moon" is Mr Ban
		n.addSpelling(name.Span(0, 0), Surname)
		return
	}
	n.addSpelling(name.Span(first, last), Surname)
	if before := name.Words[first-1]; first > 1 && before.Case == words.Capital && before.End-before.Start > 1 {
		n.opening[before.Hash] = true // "García Márquez" is no namesake of Gabriel García Márquez
	}
	if name.Words[first].Class&words.Particle != 0 && first < last { // "al-Zawahiri" is also "Zawahiri"
		n.addSpelling(name.Span(first+1, last), Surname)
	}
	n.addGivenNames(name, name)
}

// addGivenNames records the given names of a spelling that ends in name's surname.
func (n *entityNames) addGivenNames(spelt, name *words.Text) {
	first, last := surnameOf(spelt)
	if _, end := surnameOf(name); first == 0 || spelt.Words[last].Hash != name.Words[end].Hash {
		return
	}
	var given []string
	for i := range first {
		if spelt.Words[i].Class&(words.Particle|words.Role) == 0 {
			given = append(given, spelt.Span(i, i))
		}
	}
	n.given = append(n.given, given)
}

// looksPersonal reports whether a name has the shape of a person's.
func looksPersonal(name *words.Text) bool {
	first, last := surnameOf(name)
	if first == 0 {
		return false
	}
	for i, word := range name.Words[:last+1] {
		small := word.Class&words.Particle != 0 || word.Gap == words.Joined || name.Dotted(i)
		if !small && (word.Case != words.Capital || word.Class&words.Institution != 0 ||
			word.Gap == words.Ampersand || word.Gap == words.Possessive) {
			return false
		}
	}
	return name.Words[0].Class&words.Function == 0
}

// slavicEnding matches the endings that English papers use for one Russian or Ukrainian ending, as in Zelensky,
// Zelenskyy and Zelenskiy.
var slavicEnding = regexp.MustCompile(`^(.*\pL{3}(?:sk|[lrdt]n))(?:yy|iy|yi|ii|y)$`)

// addSpellingsOfSurname adds a surname's other transliterations: by its ending, and from the aliases that spell it
// differently.
func (n *entityNames) addSpellingsOfSurname(name *words.Text, aliases []string) {
	first, last := surnameOf(name)
	if first == 0 {
		return
	}
	surname := name.Span(first, last)
	if match := slavicEnding.FindStringSubmatch(surname); match != nil {
		for _, ending := range []string{"y", "yy", "iy", "yi", "ii"} {
			if match[1]+ending != surname {
				n.addSpelling(match[1]+ending, Surname)
			}
		}
	}
	for _, alias := range aliases {
		spelt := words.Parsed(alias)
		if first, last := surnameOf(spelt); first > 0 && soundsAlike(spelt.Span(first, last), surname) {
			n.addSpelling(spelt.Span(first, last), Surname)
		}
	}
}

// sameSounds maps the letters that transliterations use for one sound to one of them.
var sameSounds = strings.NewReplacer("ph", "f", "kh", "k", "ch", "k", "dh", "d", "c", "k", "q", "k", "w", "v", "y", "i", "j", "i")

// soundsAlike reports whether two different names of some length may be transliterations of one, like Yasser and
// Yasir or Kostas and Costas. They must agree but for doubled letters and the vowels inside.
func soundsAlike(a, b string) bool {
	const shortest = 5
	outline := func(name string) string {
		letters := slices.Compact([]rune(sameSounds.Replace(strings.ToLower(name))))
		last := len(letters) - 1
		inside := slices.DeleteFunc(slices.Clone(letters[min(1, last):last]), func(r rune) bool { return strings.ContainsRune("aeiou", r) })
		return string(letters[0]) + string(inside) + string(letters[last])
	}
	return min(len(a), len(b)) >= shortest && max(len(a)-len(b), len(b)-len(a)) <= 1 && !strings.EqualFold(a, b) && outline(a) == outline(b)
}

var regnalNumber = regexp.MustCompile(`^X{0,2}(?:IX|IV|V?I{0,3})$`)

// addRegnalNames adds a ruler's name with a title and without the number: "Pope Leo" for Pope Leo XIV, and "King
// Charles" for Charles III if the profile starts by calling him a king. It reports whether the name has such a number.
func (n *entityNames) addRegnalNames(name, profile *words.Text) bool {
	last := len(name.Words) - 1
	titled := name.Words[0].Class&words.Role != 0
	if last == 0 || !regnalNumber.MatchString(name.Span(last, last)) || last > 1 && !titled {
		return false
	}
	n.number = name.Words[last].Hash
	if titled && last > 1 {
		n.addShort(name.Span(0, last-1))
		n.add(name.Span(1, last), Alias)
		if last > 2 {
			n.addSpelling(name.Span(1, last-1), Surname) // "John Paul"
		}
		return true
	}
	for i, word := range profile.Words {
		if word.Sentence == 1 && word.Class&words.Role != 0 && word.Case == words.Capital {
			n.addShort(profile.Span(i, i) + " " + name.Span(0, 0))
			break
		}
	}
	return true
}
