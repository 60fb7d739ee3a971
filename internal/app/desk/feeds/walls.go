package feeds

// This file distinguishes a story's page from a wall: a consent form, a paywall or a robot check that is served in its place.

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/citestream/citestream/stream"
)

// wallWording matches word stems, in several languages, that are frequent on a wall and rare in a story.
var wallWording = regexp.MustCompile(`(?i)cookie|consent|our partners|advert|privacy|personal data|subscri|sign in|log in|` +
	`create (?:a free|an) account|unlimited access|continue reading|free (?:trial|articles)|javascript|browser|ad ?block|captcha|` +
	`a robot|are (?:a )?human|access denied|your (?:region|country|device)|` +
	`abonn|anmelden|zustimm|datenschutz|werbung|suscri|abbona|assinante`)

const (
	// A page that has at least relatedShare of a teaser's words is taken to be its story.
	relatedShare = 0.6
	// A page with another title and less than unrelatedShare of the teaser's words is taken not to be its story.
	unrelatedShare = 0.2
	// A teaser of fewer than minCompared distinct words is too short for these tests.
	minCompared = 8
	// A wall matches at least two different stems of wallWording, and has on average one match in every wallSpacing words.
	wallSpacing = 40
)

// contentWords returns the distinct words of a text, without the short ones that every text has.
func contentWords(text string) map[string]bool {
	const minBytes = 4
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), notInWord) {
		if len(word) >= minBytes {
			words[word] = true
		}
	}
	return words
}

func notInWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }

// shareIn returns the fraction of the words that occur in a text.
func shareIn(words map[string]bool, text string) float64 {
	have, found := contentWords(text), 0
	for word := range words {
		if have[word] {
			found++
		}
	}
	return float64(found) / float64(max(len(words), 1))
}

func soundsLikeWall(text string) bool {
	hits, kinds := wallWording.FindAllString(text, -1), map[string]bool{}
	for _, hit := range hits {
		kinds[strings.ToLower(hit)] = true
	}
	return len(kinds) > 1 && len(hits)*wallSpacing >= len(strings.Fields(text))
}

// compare reports whether a page has an item's title, and whether its text is the item's story.
func compare(item, page *stream.Document) (hasTitle, hasText bool) {
	hasTitle = max(shareIn(contentWords(item.Title), page.Title), shareIn(contentWords(page.Title), item.Title)) >= relatedShare
	words := contentWords(item.Title + " " + item.Text)
	share, enough := shareIn(words, page.Text), len(words) >= minCompared
	switch {
	case enough && share >= relatedShare:
		return hasTitle, true
	case soundsLikeWall(page.Text):
		return hasTitle, false
	}
	return hasTitle, hasTitle || page.Title == "" || !enough || share >= unrelatedShare
}

var teaserEnding = regexp.MustCompile(`(?is)(?:\S*\s*(?:\[?(?:…|\.\.\.)\]?)|\bThe post .* appeared first on .*|` +
	`\b(?:continue reading|read (?:more|on))\b.{0,80})\s*$`)

// JoinTexts returns a story's full text. The teaser is kept in front of it if it has words that the
// full text lacks, since it may be the only place that names an entity.
func JoinTexts(teaser, full string) string {
	const coveredShare = 0.8
	said := teaserEnding.ReplaceAllString(teaser, "")
	words := contentWords(said)
	covered := len(words) == 0 || shareIn(words, full) >= coveredShare
	for word := range strings.FieldsFuncSeq(said, notInWord) {
		if word != strings.ToLower(word) && covered {
			covered = strings.Contains(full, word)
		}
	}
	if covered {
		return full
	}
	return teaser + "\n\n" + full
}
