package observe

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"
)

var writeFixture = flag.Bool("write-fixture", false, "write testdata/history-v2.bin; never after version 2 is released")

var reports = []struct {
	day         int
	event       string
	title, text string
}{
	{0, "quake", "Earthquake kills dozens in southern Peru", "An earthquake struck near Arequipa on Monday, killing at least 40 people."},
	{0, "budget", "Peru's budget talks drag on", "Deputies argued over spending on schools for a third week."},
	{1, "quake", "Death toll rises after Arequipa earthquake", "Rescuers in Peru dug through rubble as the number of dead passed 60."},
	{2, "resigns", "Peru's president resigns over bribery scandal", "The president has stepped down after a video showed aides taking bribes."},
	{2, "resigns", "Bribery video forces out Peru leader", "The president quit on Wednesday, and congress will choose a successor."},
	{400, "later", "Earthquake kills dozens in southern Peru", "An earthquake struck near Arequipa on Monday, killing at least 45 people."},
}

func addReport(t *testing.T, h *History, i int) Past {
	t.Helper()
	past, _ := h.Add(fmt.Sprint(i), time.Date(2020, 1, 1+reports[i].day, i, 0, 0, 0, time.UTC), factsOf(t, reports[i].title, reports[i].text))
	return past
}

func TestReportsOfOneHappeningShareAnEvent(t *testing.T) {
	var history History
	first := map[string]string{}
	for i, report := range reports {
		if first[report.event] == "" {
			first[report.event] = fmt.Sprint(i)
		}
		if past := addReport(t, &history, i); past.Event != first[report.event] {
			t.Errorf("%q has the event %s, want %s", report.title, past.Event, first[report.event])
		}
	}
}

// JSON sorts a history's documents, and the binary form keeps their order. So the three histories hold them differently.
func TestEventsDoNotDependOnHowAHistoryWasStored(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var kept, viaJSON, viaBinary History
	events := map[string]bool{}
	const documents = 2 * Length
	for i := range documents {
		a, b := reports[random.IntN(len(reports))], reports[random.IntN(len(reports))]
		facts := factsOf(t, a.title, fmt.Sprintf("%s Peru w%d w%d", b.text[:random.IntN(len(b.text))], random.IntN(50), random.IntN(50)))
		at := time.Unix(int64(i/2-random.IntN(2)*random.IntN(20))*40*3600, 0).UTC()
		want, _ := kept.Add(fmt.Sprint(i), at, facts)
		events[want.Event] = true
		for _, stored := range []*History{&viaJSON, &viaBinary} {
			if got, _ := stored.Add(fmt.Sprint(i), at, facts); got != want {
				t.Fatalf("document %d: got %+v, want %+v", i, got, want)
			}
		}
		if i%37 == 0 {
			text, _ := viaJSON.MarshalJSON()
			data, _ := viaBinary.MarshalBinary()
			if viaJSON.UnmarshalJSON(text) != nil || viaBinary.UnmarshalBinary(data) != nil {
				t.Fatal("a stored history does not open")
			}
		}
	}
	if len(events) < 3 || len(events) > documents/2 {
		t.Errorf("%d events leave nothing to compare", len(events))
	}
}

func TestAVersion2HistoryStillJoinsItsEvents(t *testing.T) {
	const path = "testdata/history-v2.bin"
	var history History
	if *writeFixture {
		for i := range 4 {
			addReport(t, &history, i)
		}
		data, _ := history.MarshalBinary()
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	data, err := os.ReadFile(path)
	if err != nil || history.UnmarshalBinary(data) != nil {
		t.Fatal("the fixture does not open", err)
	}
	if past := addReport(t, &history, 4); past.Event != "3" || past.Earlier != 4 {
		t.Errorf("got %+v", past)
	}
	if err := history.UnmarshalBinary(slices.Concat([]byte{binaryHistoryVersion + 1}, data[1:])); !errors.Is(err, ErrNewerHistory) {
		t.Errorf("a newer version gave %v", err)
	}
}

func FuzzStoredHistory(f *testing.F) {
	data, _ := os.ReadFile("testdata/history-v2.bin")
	f.Add(data)
	f.Add([]byte(`{"seen":[{"time":"2020-01-01T00:00:00Z","stream_id":"a","story":"a","fingerprint":"AA=="}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var history, again History
		if history.UnmarshalBinary(data) != nil && history.UnmarshalJSON(data) != nil {
			return
		}
		stored, err := history.MarshalBinary()
		if err != nil || again.UnmarshalBinary(stored) != nil {
			t.Fatal("a history that opened does not open again", err)
		}
		if a, b := addReport(t, &history, 2), addReport(t, &again, 2); a != b {
			t.Errorf("%+v became %+v", a, b)
		}
	})
}
