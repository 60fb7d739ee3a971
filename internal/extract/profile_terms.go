package extract

import (
	"cmp"
	"encoding/binary"
	"regexp"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/text/words"
)

// termsVersion is the version of the format in which an index stores a profile's terms. The format is little-endian: a
// byte with this version, a byte that is 1 if the text opens with a definition, a uint64 for each Term, and then a byte
// for each Term that says how near it is to the entity's name.
const termsVersion = 1

// profileTerms is the analysed form of a profile's text. Features need nothing else from the text.
type profileTerms struct {
	terms []Term
	// near has a byte for each term, which says how close its uses are to the entity's name; see Surroundings.Near.
	near []byte
	// defines means that the text opens as an encyclopedia does: "Ada Lovelace (1815–1852) was a …".
	defines bool
}

var definingVerb = regexp.MustCompile(`^[^\n]{0,400}? (?:is|was|are|were) (?:an?|the|one) `)

// ownTerms returns the terms of an entity's names in a language.
func ownTerms(language string, entity entities.Entity) []uint32 {
	var terms []uint32
	name, _ := entity.SplitName()
	translated, _ := entities.SplitName(entity.Names[cmp.Or(language, "en")])
	for _, own := range append([]string{name, translated}, entity.Aliases...) {
		text := words.ParsedIn(language, own)
		for i, word := range text.Words {
			if word.Class&words.Function == 0 || word.Case == words.Upper {
				terms = append(terms, text.Term(i))
			}
		}
	}
	return terms
}

func analyseProfile(language string, entity entities.Entity) profileTerms {
	_, qualifier := entity.SplitName()
	var article analysis
	article.SplitIn(language, qualifier, entity.Text)
	article.Parse()
	article.analyse("")
	own := map[uint32]bool{}
	for _, term := range ownTerms(language, entity) {
		own[term] = true
	}
	// The start counts as a mention, since a profile may call its subject "she" throughout.
	places := []int{article.TitleWords}
	for i := article.TitleWords + 1; i < len(article.Words) && len(places) < nearMentions; i++ {
		if own[article.terms[i]] && !own[article.terms[i-1]] {
			places = append(places, i)
		}
	}
	near := make([]byte, len(article.doc.Terms))
	copy(near, article.near(places))
	const longestGivenNames = 5
	named := false
	for _, term := range article.terms[article.TitleWords:min(article.TitleWords+longestGivenNames+1, len(article.terms))] {
		named = named || own[term]
	}
	return profileTerms{article.doc.Terms, near, named && (language != "" || definingVerb.MatchString(entity.Text))}
}

// ProfileTerms analyses an entity's text into a form that an index can store,
// and that NewStoredProfile takes in place of the text.
func ProfileTerms(entity entities.Entity) []byte {
	analysed := analyseProfile(entity.TextLanguage(), entity)
	stored := []byte{termsVersion, byte(arith.Count(analysed.defines))}
	for _, term := range analysed.terms {
		stored = binary.LittleEndian.AppendUint64(stored, uint64(term))
	}
	return append(stored, analysed.near...)
}

// decodeProfileTerms reads what ProfileTerms wrote. It reports false if the
// data is empty, malformed or of another version.
func decodeProfileTerms(stored []byte) (profileTerms, bool) {
	const headerSize, termSize = 2, 8
	if len(stored) < headerSize || stored[0] != termsVersion || (len(stored)-headerSize)%(termSize+1) != 0 {
		return profileTerms{}, false
	}
	terms := make([]Term, (len(stored)-headerSize)/(termSize+1))
	for i := range terms {
		terms[i] = Term(binary.LittleEndian.Uint64(stored[headerSize+termSize*i:]))
	}
	return profileTerms{terms, stored[headerSize+termSize*len(terms):], stored[1] == 1}, true
}
