package wiki

import (
	"reflect"
	"slices"
	"testing"
)

func TestSectionsAndRequestsForCitations(t *testing.T) {
	a, err := page{Title: "Ada", Wikitext: `{{Infobox person|name=Ada{{cn}}|spouse=Bo{{cn}}}}
'''Ada''' is a cellist. She was born in [[Leeds]].{{Citation needed|date=May 2020}} She tours.
== Career ==
=== ''Early'' years ===
Dr. Ada won{{fact}} in 2015.{{cn}} She lost in 2016.<ref>A book{{cn}}</ref>
{{cn}}

* {{citation needed span|text=She taught|date=May 2020}} in York.
=== Return ===
She came back.
== See also ==
* [[Cello]]{{cn}}
== Life ==
She sails.`}.article()
	if err != nil {
		t.Fatal(err)
	}
	sections := []Section{
		{Heading: []string{}, Text: "Ada is a cellist. She was born in Leeds. She tours."},
		{Heading: []string{"Career", "Early years"}, Text: "Dr. Ada won in 2015. She lost in 2016.\n\nShe taught in York.", Number: 2},
		{Heading: []string{"Career", "Return"}, Text: "She came back.", Number: 3},
		{Heading: []string{"Life"}, Text: "She sails.", Number: 5},
	}
	if !reflect.DeepEqual(a.Sections, sections) {
		t.Errorf("sections: %+v", a.Sections)
	}
	needed := []string{"She was born in Leeds.", "Dr. Ada won in 2015.", "She lost in 2016.", "She taught in York."}
	if !slices.Equal(a.CitationNeeded, needed) {
		t.Errorf("citation needed: %q", a.CitationNeeded)
	}
}
