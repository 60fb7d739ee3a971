package resolver

import (
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/trec"
)

func TestResolver(t *testing.T) {
	stream := func(digit string) string { return "1-" + strings.Repeat(digit, 32) }
	doc := stream("a")
	var judgments []trec.Judgment
	for _, id := range []string{"ab", "CAFÉ", "https://example.org/c", doc, "twice", "absent"} {
		judgments = append(judgments, trec.Judgment{StreamID: id, Entity: "about " + id})
	}
	r := New(judgments)
	if _, err := r.Resolve(nil); err == nil {
		t.Error("unknown ids passed in silence")
	}
	r.Observe(stream("0"), "AB", "")
	r.Observe(stream("1"), "ab", "")
	r.Observe(stream("1"), "ab", "")
	r.Observe(stream("2"), "cafe\u0301", "")
	if got := r.Observe(stream("3"), "c", "https://example.org/c"); !slices.Equal(got, []string{"about https://example.org/c"}) {
		t.Errorf("the document is judged for %q", got)
	}
	r.Observe(stream("4"), "twice")
	r.Observe(stream("5"), "twice")

	var got []string
	resolved, err := r.Resolve(func(p *trec.Problem) error {
		got = append(got, p.Reason)
		return nil
	})
	for _, j := range resolved {
		got = append(got, j.StreamID)
	}
	want := []string{"ambiguous document", "unknown document", stream("1"), stream("2"), stream("3"), doc}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := New(judgments[:1]).Resolve(nil); err == nil || !strings.Contains(err.Error(), "match no document") {
		t.Errorf("with no match at all: %v", err)
	}
}
