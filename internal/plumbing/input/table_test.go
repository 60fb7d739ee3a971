package input

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var testColumns = []Column{{Names: []string{"full_name", "name"}, Required: true}, {Names: []string{"note"}}}

// readTable gives each row as "name|note" and each bad one as "line: reason".
func readTable(text io.Reader, limit int) (rows []string, err error) {
	table, err := NewTable(text, TableOptions{File: "t.csv", Columns: testColumns, MaxRowBytes: limit, OnProblem: func(p *Problem) error {
		rows = append(rows, fmt.Sprintf("%d: %s", p.Line, p.Reason))
		return nil
	}})
	for err == nil {
		var cells []string
		cells, err = table.Next()
		if err == nil {
			rows = append(rows, strings.Join(cells, "|"))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return rows, err
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const clean = "name,note\nZoë,\"a, \"\"b\"\"\nc\"\nAl,\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":         clean,
		"BOM":           "\ufeff" + clean,
		"UTF-16":        utf16,
		"CRLF":          strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":            strings.ReplaceAll(clean, "\n", "\r"),
		"title":         "Name\nExported \"today\", by me\n,\n" + clean,
		"semicolons":    "Note;x;Full Name\n\"a, \"\"b\"\"\nc\";1,5;Zoë\n;;\n\n;;Al",
		"sep line":      "sep=:\nname:note\nZoë:\"a, \"\"b\"\"\nc\"\nAl\n",
		"tabs":          "NAME\tNOTE\t\nZoë\t\"a, \"\"b\"\"\nc\"\t\t\nAl\n",
		"spaces":        " name , \"note\" \n Zoë , \"a, \"\"b\"\"\nc\" \n\u00a0Al,  \n",
		"joined tables": clean + "name,note\n",
	} {
		got, err := readTable(Text(strings.NewReader(text)), 0)
		if want := []string{"Zoë|a, \"b\"\nc", "Al|"}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestABadRowCostsOnlyItself(t *testing.T) {
	long := strings.Repeat("x,\"\"\r\n", bufferSize)
	for _, c := range []struct {
		text string
		want []string
	}{
		{"name,note\na,b,c\nd,\"open\ne,f\ng,\"h\"\ni,\"cut", []string{"2: malformed row", "3: malformed row", "e|f", "g|h", "6: malformed row"}},
		{"name,note\n\"Weird Al\" Yankovic,x\n", []string{`"Weird Al" Yankovic|x`}},
		{"name\tnote\na\t\"Hello, he said\nb\t\"Yes\" or no\n", []string{`a|"Hello, he said`, `b|"Yes" or no`}},
		{"name\nWashington, D.C.\n\"a\"\n", []string{"Washington, D.C.|", "a|"}},
		{"name,note\na,\"" + long + "\"\r\nb,c\nd,e,f", []string{"2: row too long", "b|c", fmt.Sprint(bufferSize+4, ": malformed row")}},
	} {
		if got, err := readTable(Text(strings.NewReader(c.text)), 1000); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%.60q: got %q, %v; want %q", c.text, got, err, c.want)
		}
	}
}

func TestTableErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"note\nx\n":             "lacks: full_name",
		"name,Name\n":           `two columns named "name"`,
		"name\nok\nZo\xeb\n":    "t.csv:3: wrong encoding: the text is not UTF-8",
		"n\x00,\x00x\x00\n\x00": "no header: the text is not UTF-8",
		"PK\x03\x04":            "save the sheet as CSV",
	} {
		if _, err := readTable(strings.NewReader(text), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	got, err := readTable(Encoding("windows-1252").Text(strings.NewReader("name\nZo\xeb\n")), 0)
	if err != nil || !slices.Equal(got, []string{"Zoë|"}) {
		t.Errorf("with the encoding named: %q, %v", got, err)
	}
}

func TestTableReadsWhatEncodingCSVWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cell := func() string {
		text := make([]byte, random.IntN(40))
		for i := range text {
			text[i] = "ab \"\n,;\t"[random.IntN(8)]
		}
		return string(text)
	}
	for _, separator := range ",;\t" {
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma, writer.UseCRLF = separator, separator == ';'
		rows, want := [][]string{{"name", "note"}}, []string{}
		for range 30000 {
			row := []string{cell() + "x", cell()}
			rows, want = append(rows, row), append(want, strings.TrimSpace(row[0])+"|"+strings.TrimSpace(row[1]))
		}
		if err := writer.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		if got, err := readTable(Text(strings.NewReader(text.String())), 0); err != nil || !slices.Equal(got, want) {
			t.Errorf("separator %q: %d rows, %v", separator, len(got), err)
		}
	}
}

func FuzzTable(f *testing.F) {
	f.Add("sep=;\r\ntitle\rname;note\n\"a\"\"\n\";b\n\"c\" d;e;f\n\"")
	f.Add("name\tnote\n\"a\tb\n" + strings.Repeat("x", 70) + "\r\nc")
	f.Fuzz(func(t *testing.T, text string) {
		lineEnds := strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n")
		if rows, _ := readTable(Newlines(strings.NewReader(text)), 64); len(rows) > lineEnds {
			t.Errorf("%d rows from %q", len(rows), text)
		}
	})
}
