package alerts

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/trec"
)

// Story is what an alert says of a row.
type Story struct {
	ID       int64  `json:"id"`
	Entity   string `json:"entity"`
	Name     string `json:"name"`
	StreamID string `json:"stream_id"`
	Kind     string `json:"kind,omitempty"`
	Event    string `json:"event,omitempty"`
	// AlsoNames are the names of the other entities for which the document is news.
	AlsoNames []string  `json:"also_names,omitempty"`
	Time      time.Time `json:"time"`
	Title     string    `json:"title"`
	URL       string    `json:"url,omitempty"`
	Work      string    `json:"work,omitempty"`
	Central   int       `json:"central"`
	Evidence  string    `json:"evidence,omitempty"`
	Citation  string    `json:"citation"`
	// Review is the story's page on the desk.
	Review string `json:"review,omitempty"`
}

// about returns a story's publication, day and score.
func (s Story) about() string {
	percent := s.Central * 100 / trec.MaxConfidence
	return strings.TrimPrefix(fmt.Sprintf("%s, %s, score %d", s.Work, s.Time.Format("2 Jan 2006"), percent), ", ")
}

// A message is one e-mail, or the body of one request to a webhook.
type message struct {
	// ID is the same for the same stories, so that a receiver can drop a repeat.
	ID string `json:"id"`
	// Text is a one-line summary. It holds no text from a feed, since that is untrusted.
	Text    string  `json:"text"`
	Test    bool    `json:"test,omitempty"`
	Stories []Story `json:"stories"`
}

func testMessage() message {
	return message{ID: rand.Text(), Text: "A test from citestream: alerts will arrive here", Test: true, Stories: []Story{}}
}

func newMessage(stories []Story) message {
	const namesShown = 3
	var names []string
	digest := sha256.New()
	for _, story := range stories {
		fmt.Fprintf(digest, "%s\x00%s\x00", story.Entity, story.StreamID)
		if !slices.Contains(names, story.Name) {
			names = append(names, story.Name)
		}
	}
	stories = oncePerDocument(stories)
	about := strings.Join(names[:min(len(names), namesShown)], ", ")
	if len(names) > namesShown {
		about += fmt.Sprintf(" and %d more", len(names)-namesShown)
	}
	text := fmt.Sprintf("%d new stories about %s", len(stories), about)
	if len(stories) == 1 {
		text = "A new story about " + about
	}
	return message{ID: fmt.Sprintf("%.16x", digest.Sum(nil)), Text: text, Stories: stories}
}

// oncePerDocument folds the stories of one document into the first.
func oncePerDocument(stories []Story) (folded []Story) {
	for _, story := range stories {
		if at := slices.IndexFunc(folded, func(other Story) bool { return other.StreamID == story.StreamID }); at >= 0 {
			folded[at].AlsoNames = append(folded[at].AlsoNames, story.Name)
		} else {
			folded = append(folded, story)
		}
	}
	return folded
}

// body is the e-mail's plain text, with the stories of each entity together.
func (m message) body() string {
	var text strings.Builder
	text.WriteString(m.Text + ".\n")
	stories := slices.Clone(m.Stories)
	slices.SortStableFunc(stories, func(a, b Story) int { return strings.Compare(a.Name, b.Name) })
	for i, story := range stories {
		if i == 0 || story.Name != stories[i-1].Name {
			fmt.Fprintf(&text, "\n== %s ==\n", story.Name)
		}
		text.WriteString("\n")
		for _, line := range []string{story.Title, story.about(), story.Evidence, story.URL} {
			if line != "" {
				text.WriteString(strings.Join(strings.Fields(line), " ") + "\n")
			}
		}
		if len(story.AlsoNames) > 0 {
			text.WriteString("Also about " + strings.Join(story.AlsoNames, ", ") + "\n")
		}
		if story.Review != "" {
			text.WriteString("Review: " + story.Review + "\n")
		}
	}
	return text.String()
}
