package feeds

// This file distinguishes a story's page from a wall: a consent form, a paywall or a robot check that is served in its place.

import (
	"regexp"
	"strings"

	"github.com/citestream/citestream/internal/app/desk/teaser"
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

func soundsLikeWall(text string) bool {
	hits, kinds := wallWording.FindAllString(text, -1), map[string]bool{}
	for _, hit := range hits {
		kinds[strings.ToLower(hit)] = true
	}
	return len(kinds) > 1 && len(hits)*wallSpacing >= len(strings.Fields(text))
}

// compare reports whether a page has an item's title, and whether its text is the item's story.
func compare(item, page *stream.Document) (hasTitle, hasText bool) {
	hasTitle = max(teaser.ShareIn(teaser.Words(item.Title), page.Title), teaser.ShareIn(teaser.Words(page.Title), item.Title)) >= relatedShare
	words := teaser.Words(item.Title + " " + item.Text)
	share, enough := teaser.ShareIn(words, page.Text), len(words) >= minCompared
	switch {
	case enough && share >= relatedShare:
		return hasTitle, true
	case soundsLikeWall(page.Text):
		return hasTitle, false
	}
	return hasTitle, hasTitle || page.Title == "" || !enough || share >= unrelatedShare
}
