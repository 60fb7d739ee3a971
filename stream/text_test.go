package stream_test

import (
	"crypto/md5"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/text/encoding/unicode"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/dates"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

func wantDocuments(t *testing.T, got []stream.Document, want ...stream.Document) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// wantStop requires an error even from a reader that skips bad records.
func wantStop(t *testing.T, opts stream.Options, path, want string) {
	t.Helper()
	opts.OnProblem = func(*stream.Problem) error { return nil }
	if _, err := stream.Read(t.Context(), []string{path}, opts, ignore); err == nil || !strings.Contains(cli.Advise(err), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestEachWayToSaveADocumentGivesTheSame(t *testing.T) {
	want := stream.Document{
		StreamID: "1330862400-510bffcb3e199112b1cedf3ff763d833", ID: "7", Time: noon, URL: "http://example.com/7",
		Title: "Zoë", Text: "a, b\n\nc",
	}
	const line = `{"id": "7", "time": "2012-03-04T12:00:00Z", "url": "http://example.com/7", "title": "Zoë", "text": "a, b\n\nc"}`
	const table = "ID,Date,Link,Headline,Body\n7,2012-03-04 12:00,http://example.com/7,Zoë,\"a, b\n\nc\"\n"
	latin := func(text string) string { return strings.ReplaceAll(text, "ë", "\xeb") }
	for name, c := range map[string]struct {
		text string
		opts stream.Options
	}{
		"lines":       {text: "\ufeff\r\n" + line + "\r\n"},
		"UTF-16 JSON": {text: utf16(line)},
		"array":       {text: " [\n" + line + "\n]"},
		"indented":    {text: strings.NewReplacer("{", "{\n", `", `, "\",\n").Replace(line)},
		"other keys": {text: `{"ID": 7, "summary": "no", "publishedAt": 1330862400123, "Link": " http://example.com/7",` +
			` "source": {"name": "x"}, "headline": "Zoe\u0308", "content": ["a, b", "c\r\n"], "text": null, "description": "no"}`},
		"html": {text: `{"id": 7, "date": 1330862400, "url": "http://example.com/7", ` +
			`"html": "<title>Zo&euml;</title><nav>Bob</nav><p>a,  b<p>c<footer>Bob"}`},
		"CSV":   {text: table},
		"Excel": {text: utf16("News\r\n\r\n" + strings.NewReplacer(", ", ", ", ",", "\t", "\n", "\r\n").Replace(table))},
		"two columns": {text: "id;date;time;url;title;text\n7;4.3.2012;12:00;http://example.com/7;Zoë;\"a, b\n\nc\"",
			opts: stream.Options{DateOrder: stream.DayFirst}},
		"latin CSV":    {text: latin(table), opts: stream.Options{Encoding: "latin1"}},
		"latin JSON":   {text: latin(line), opts: stream.Options{Encoding: "windows-1252"}},
		"named format": {text: strings.ReplaceAll(line, `", `, "\",\n"), opts: stream.Options{Format: stream.JSON}},
		"mapped CSV": {
			text: strings.NewReplacer("Date", "Seen on", "Headline", "Text", "Body", "Story").Replace(table),
			opts: stream.Options{Columns: map[string]string{"time": "seen on", "title": "Text", "text": "Story"}},
		},
		"mapped JSON": {text: strings.Replace(line, `"text"`, `"body": "no", "Story"`, 1),
			opts: stream.Options{Columns: map[string]string{"text": "story"}}},
	} {
		t.Run(name, func(t *testing.T) {
			docs, problems := readAll(t, c.opts, testbed.WriteFile(t, "docs", c.text))
			wantProblems(t, problems)
			wantDocuments(t, docs, want)
		})
	}
}

func TestMessagesNameTheCause(t *testing.T) {
	const good = `{"time": 1330862400, "text": "ok"}`
	for text, want := range map[string][]string{
		"seen,text\nx,y\n": {
			`none of the columns "seen, text" is known to hold the time; name the column with --column time=NAME`,
		},
		"Read me first.\n":                             {"unknown format"},
		"<!doctype html><html><p>Hello":                {"<html> does not start an RSS or Atom feed"},
		`{"status": "ok", "articles": [` + good + "]}": {`if "articles" holds the documents`},
		"oops\n" + good:                                {"docs:1: malformed"},
		"{\"time\": 1330862400, \"text\": \"\xeb\"}": {
			"docs:1: wrong encoding: the text is not UTF-8; save it as UTF-8, or name its encoding, as in --encoding",
		},
		`{"title": "t", "content": {"rendered": "x"}}`:   {`"content" does not hold a string`},
		"[" + good + ",\n{\"a\": nil}, 3,\n" + good:      {"docs:2: malformed", "docs:2: malformed", "docs:3: file cut short"},
		"date,text\n2012-03-04,a,b\n\n,c\n":              {"docs:2: malformed row", "docs:4: bad time"},
		"date,text\n2012-03-04," + controls(3<<20) + "x": {"docs:2: document too large"},
		`[{"text": "` + controls(17<<20) + `"}, {}]`:     {"docs:1: document too large", "docs:1: no text"},
	} {
		_, problems := readAll(t, stream.Options{}, testbed.WriteFile(t, "docs", text))
		wantProblems(t, problems, want...)
	}
	wantStop(t, stream.Options{}, testbed.WriteFile(t, "docs", "date,text\n13/04/2012,a\n03/04/2012,b\n"),
		`docs:3: bad time: "03/04/2012" is ambiguous; say which part comes first with --date-order`)
	wantStop(t, stream.Options{}, testbed.WriteFile(t, "docs", "date,text\n2012-03-04,a\n2012-03-04,\xeb\n"), "docs:3: wrong encoding")
	wantStop(t, stream.Options{Columns: map[string]string{"colour": "x"}}, "docs", "the fields are stream_id, id, time")
}

func TestHTMLInAColumnOfTextIsRead(t *testing.T) {
	path := testbed.WriteFile(t, "posts.csv", "date,content\n2012-03-04,<p>Zo&euml; <b>wrote</b>.</p>\n2012-03-05,<IBM> rose.\n"+
		"2012-03-06,<html><nav>Bob</nav><p>Ada\n2012-03-07,<p>&lt;p> starts a paragraph.</p>\n")
	docs, problems := readAll(t, stream.Options{}, path)
	wantProblems(t, problems)
	if texts(docs) != "Zoë wrote.|<IBM> rose.|Ada|<p> starts a paragraph." {
		t.Fatalf("got %q", texts(docs))
	}
	if again, err := (stream.Options{}).DecodeJSON(docs[3].AppendJSON(nil)); err != nil || *again != docs[3] {
		t.Errorf("a second reading gives %+v, %v", again, err)
	}
	var log strings.Builder
	asText := stream.Options{Columns: map[string]string{"text": "content"}}
	summary, err := stream.Read(zerolog.New(&log).WithContext(t.Context()), []string{path}, asText, ignore)
	if err != nil || summary.Markup != 3 || !strings.Contains(log.String(), "seems to be HTML") {
		t.Errorf("%+v, %v\n%s", summary, err, &log)
	}
}

func TestJSONLinesMayEndInCR(t *testing.T) {
	const lines = `{"time": 1330862400, "text": "a"}` + "\roops\r" + `{"time": 1330862400, "text": "b"}`
	docs, problems := readAll(t, stream.Options{}, testbed.WriteFile(t, "docs", lines))
	wantProblems(t, problems, "docs:2: malformed")
	if texts(docs) != "a|b" {
		t.Errorf("got %q", texts(docs))
	}
}

func controls(n int) string { return strings.Repeat("\x01", n) }

func TestTimeSpellings(t *testing.T) {
	read := func(text string, order dates.Order) (time.Time, []string) {
		path := testbed.WriteFile(t, "docs", fmt.Sprintf(`{"time": %q, "text": "x"}`, text))
		docs, problems := readAll(t, stream.Options{DateOrder: order}, path)
		if len(docs) == 0 {
			return time.Time{}, problems
		}
		return docs[0].Time, problems
	}
	want := time.Date(1987, 3, 24, 15, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"1987-03-24T16:00:00.25+01:00", "1987-03-24T16:00:00+0100", "1987-03-24t15:00:00z",
		"1987-03-24 15:00", "1987-03-24T15:00Z", "1987-03-24-15",
		"19870324T150000Z", "19870324150000", "198703241500", "1987/03/24 15:00:00", "1987-03-24 10:00:00 EST", "1987-03-24 15:00:00 +0000 UTC",
		"Tue, 24 Mar 1987 15:00:00 GMT", "Tue, 24 Mar 1987 07:00:00 PST", "Tue, 24 Mar 87 15:00 UT",
		"24 Mar 1987 20:30:00 +0530", "Tuesday, 24-Mar-87 15:00:00 GMT",
		"Tue Mar 24 15:00:00 +0000 1987", "March 24, 1987 3:00 PM", "March 24, 1987 3:00\u202fPM", "24-MAR-1987 15:00:00.79",
		"543596400", "543596400.5", "543596400000", "543596400000000", "543596400000000000",
		"24/03/1987 15:00", "3/24/1987 3:00:00 PM", "24.03.1987, 15:00",
		"Tue, 24 Mar 1987 22:00:00 GMT+7", "Tue, 24 Mar 1987 20:30:00 UTC+05:30", "Tue, 24 Mar 1987 12:00:00 GMT-0300", "24 Mar 1987 16:00 +01",
		"Tue, 24 Mar 1987 07:00:00 America/Los_Angeles", "1987-03-24T16:00:00+01:00[Europe/Paris]", "Tue, 24 Mar 1987 10:00:00 -0500 (EST)",
		"Tues, 24 March 1987 18:00:00 MSK", "Tuesday, March 24, 1987 - 15:00", "March 24, 1987 at 10:00 AM ET", "Tue Mar 24 10:00:00 EST 1987",
		"Tue Mar 24 1987 16:00:00 GMT+0100 (Central European Standard Time)", "Tue,24 Mar 1987 15:00:00 Z", "Mon, 24 Mar 1987 20:30:00 GMT+530",
	} {
		if got, problems := read(text, ""); got != want {
			t.Errorf("%q: got %v %v", text, got, problems)
		}
	}
	for order, text := range map[dates.Order]string{
		stream.DayFirst: "4/3/12 12:00", stream.MonthFirst: "03-04-2012 12:00", stream.YearFirst: "12.03.04 12:00",
	} {
		if got, problems := read(text, order); got != noon {
			t.Errorf("%q as %s: got %v %v", text, order, got, problems)
		}
	}
	for _, text := range []string{
		"2012", "2012-03", "3/4", "12:00", "0", "40972.5", "1.33086E+12", "2012-02-30", "1969-12-31",
		"2012-03-04 12:00:00 IST", "2012-03-04 12:00:00 Mars/Olympus", "4 Mar 2012 12:00 GMT+25", "24/03/1987", "0001-01-01T00:00:00Z",
	} {
		if got, problems := read(text, stream.MonthFirst); len(problems) != 1 || !strings.Contains(problems[0], "bad time") {
			t.Errorf("%q: got %v %v", text, got, problems)
		}
	}
}

func TestAppendJSONAgreesWithEncodingJSON(t *testing.T) {
	want := stream.Document{
		StreamID: "1-0123456789abcdef0123456789abcdef", ID: "i", Time: noon, Source: "s", URL: "u", Author: "a", Publisher: "p", Language: "l",
		Title: "\"<é>\\", Text: "a\x00\n\u2028😀",
	}
	var got stream.Document
	check(t, json.Unmarshal(want.AppendJSON(nil), &got))
	standard, err := json.Marshal(want)
	check(t, err)
	decoded, err := (stream.Options{}).DecodeJSON(standard)
	check(t, err)
	wantDocuments(t, []stream.Document{got, *decoded}, want, want)
}

func TestStoriesThatShareAnAddressStayApart(t *testing.T) {
	ids := func(when, address string) (string, string) {
		docs, problems := readAll(t, stream.Options{}, testbed.WriteFile(t, "docs.csv",
			fmt.Sprintf("date,url,text\n%[1]s,%[2]s,The roof is mended.\n%[1]s,%[2]s,Fees rise.\n", when, address)))
		wantProblems(t, problems)
		return docs[0].StreamID, docs[1].StreamID
	}
	for _, address := range []string{
		"N/A", "#N/A", "-", "—", "0", "none", "not available", "about:blank", "http://", "example.org", "www.bbc4.example/",
		"https://example.org", "https://example.org:8080/", "https://example.org/?", "https://example.org/index.html",
		"https://example.org/en/news/",
	} {
		for _, when := range []string{"2024-03-14", "2024-03-14 09:00"} {
			if a, b := ids(when, address); a == b {
				t.Errorf("two stories at %q on %s are both %s", address, when, a)
			}
		}
	}
	if a, b := ids("2024-03-14", "https://example.org/press-releases"); a == b {
		t.Errorf("two stories of a section and a day are both %s", a)
	}
	for _, address := range []string{
		"https://example.org/news/museum-to-close/", "https://example.org/?p=12", "example.org/a/4711", "doi:10.1000/182",
		"https://example.org/новости/музей",
	} {
		if a, b := ids("2024-03-14", address); a != b || a != fmt.Sprintf("1710374400-%x", md5.Sum([]byte(address))) {
			t.Errorf("two copies of the story at %q are %s and %s", address, a, b)
		}
	}
}

func TestAnEmptyColumnGivesWayToTheNext(t *testing.T) {
	want := []stream.Document{
		{ID: "g", Time: noon, URL: "https://a.example/12", Title: "Second", Text: "Teaser"},
		{ID: "i", Time: noon, URL: "https://a.example/34", Title: "First", Text: "Story"},
	}
	for i := range want {
		want[i].StreamID = want[i].MakeStreamID()
	}
	for _, file := range []string{
		"summary,description,content,title,headline,published,created,url,link,id,guid\n" +
			"Last,Teaser, ,,Second,,2012-03-04 12:00,,https://a.example/12,,g\n" +
			"Last,Teaser,Story,First,Second,2012-03-04 12:00,2001-01-01,https://a.example/34,https://a.example/12,i,g\n",
		`{"description": "Teaser", "content": " \n", "title": "", "headline": "Second", "time": 1330862400, "guid": "g",` +
			` "link": "https://a.example/12"}` + "\n" + string(want[1].AppendJSON(nil)),
	} {
		docs, problems := readAll(t, stream.Options{}, testbed.WriteFile(t, "docs", file))
		wantProblems(t, problems)
		wantDocuments(t, docs, want...)
	}
}
