package teaser

import (
	"strings"
	"testing"
)

func TestJoin(t *testing.T) {
	const full = "The trustees of the museum met on Monday, and agreed to close it in May."
	for teaser, kept := range map[string]bool{
		"": false, "Read on.": false, "The trustees of the museum met on Mon… Continue reading...": false,
		"The trustees of the mus […]": false,
		"The trustees of the Quillon museum met on Monday, and agreed to close it in May.": true, "A sad day for the town.": true,
	} {
		if got := Join(teaser, full); (got != full) != kept || !strings.HasSuffix(got, full) {
			t.Errorf("%q gives %q", teaser, got)
		}
	}
}
