package dedupe

import (
	"cmp"

	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/desk/teaser"
)

// isFuller reports whether a text is so much longer than a stored copy that it should replace it. A small edit is not enough.
func isFuller(length, than int) bool {
	// The text must grow by more than ten bytes, and by more than a fifth.
	const leastGain, gainDivisor = 10, 5
	return length > than+max(leastGain, than/gainDivisor)
}

// givesWay reports whether an item should replace the stored copy, because its text is much longer.
func givesWay(e store.Earlier, item store.Item) bool {
	return e.StreamID != "" && isFuller(len(item.Text), e.TextBytes)
}

// withFuller returns a stored item with the text of a fuller copy, and with any metadata that only the copy has.
func withFuller(stored, fuller store.Item) store.Item {
	doc := *stored.Document
	stored.Document, stored.Keys = &doc, append(stored.Keys, fuller.AllKeys()...)
	if teaser.Is(&doc) {
		doc.Text = teaser.Join(doc.Text, fuller.Text)
	} else {
		doc.Text = fuller.Text
	}
	doc.Author, doc.Publisher = cmp.Or(doc.Author, fuller.Author), cmp.Or(doc.Publisher, fuller.Publisher)
	if !stored.Provenance.Zoned && fuller.Provenance.Zoned || stored.Provenance.Day == "" {
		stored.Provenance.Day, stored.Provenance.Zoned = fuller.Provenance.Day, fuller.Provenance.Zoned
	}
	if stored.Provenance.Wrapper && !fuller.Provenance.Wrapper {
		doc.URL, stored.Provenance.Wrapper = fuller.URL, false
	}
	if !teaser.Is(&doc) {
		stored.Provenance.Page.Problem = ""
	}
	return stored
}

// wasMisread reports whether the stored copy came from the same feed before the editor changed that feed's encoding.
func wasMisread(e store.Earlier, item store.Item) bool {
	return e.StreamID != "" && e.Provenance.Feed == item.Provenance.Feed && e.Provenance.ReadAs != item.Provenance.ReadAs
}
