package retryafter

import (
	"net/http"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"0": 0, "120": 2 * time.Minute, "99999999999": (1<<31 - 1) * time.Second, "Sun, 06 Nov 1994 08:49:37 GMT": 0,
	} {
		if got, ok := Parse(value); !ok || got != want {
			t.Errorf("%q gives %v, %v", value, got, ok)
		}
	}
	if got, ok := Parse(time.Now().Add(24 * time.Hour).UTC().Format(http.TimeFormat)); !ok || got.Round(time.Hour) != 24*time.Hour {
		t.Errorf("tomorrow gives %v, %v", got, ok)
	}
	for _, value := range []string{"", "-5", "soon", "1.5"} {
		if got, ok := Parse(value); ok {
			t.Errorf("%q gives %v", value, got)
		}
	}
}
