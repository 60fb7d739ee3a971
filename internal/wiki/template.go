package wiki

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A template is a call such as {{lang|fr|Paris}}. Its definition is not at
// hand, so the common ones that carry words of a sentence are imitated here and
// all others show nothing.
type template struct {
	name string // in lower case
	// args maps the arguments' names, in lower case, to their values. Unnamed arguments have
	// the keys "1", "2" and so on.
	args    map[string][]node
	unnamed int
}

func templateName(n node) string {
	return strings.TrimPrefix(strings.ToLower(spaced(source(n.parts[0]))), "template:")
}

func newTemplate(n node) template {
	t := template{name: templateName(n), args: map[string][]node{}}
	for _, part := range n.parts[1:] {
		at := slices.IndexFunc(part, func(n node) bool { return n.kind != textNode || strings.Contains(n.text, "=") })
		if at < 0 || part[at].kind != textNode {
			t.unnamed++
			t.args[strconv.Itoa(t.unnamed)] = part
			continue
		}
		key, value, _ := strings.Cut(part[at].text, "=")
		t.args[strings.ToLower(spaced(source(part[:at])+key))] = append([]node{{text: value}}, part[at+1:]...)
	}
	return t
}

func (t template) arg(key string) string { return strings.TrimSpace(render(t.args[key])) }

func (t template) all() []string {
	values := make([]string, t.unnamed)
	for i := range values {
		values[i] = t.arg(strconv.Itoa(i + 1))
	}
	return values
}

var symbols = map[string]string{
	"ndash": "–", "mdash": "—", "snd": " – ", "spnd": " – ", "spaced ndash": " – ", "spaced en dash": " – ", "nbsp": " ",
	"'": "&#39;", "'s": "&#39;s", "!": "|", "=": "=", "·": lineBreak, "•": lineBreak, "dot": lineBreak,
}

// text is what the template adds to a sentence. It renders no argument twice,
// or nested templates would take exponential time.
func (t template) text() string {
	switch t.name {
	case "nowrap", "nobr", "nobold", "noitalic", "small", "smaller", "big", "sc", "smallcaps", "small caps", "abbr", "tooltip",
		"nihongo", "flag", "flagu", "flagcountry", "ill", "interlanguage link", "vanchor",
		"em", "strong", "not a typo", "sic", "val", "iast", "vr":
		return t.arg("1")
	case "lang", "transl", "transliteration", "script", "rtl-lang":
		return t.arg(strconv.Itoa(t.unnamed))
	case "quote", "blockquote", "cquote", "bquote":
		return cmp.Or(t.arg("text"), t.arg("quote"), t.arg("1"))
	case "convert", "cvt":
		return quantity(t.all())
	case "birth date", "birth date and age", "death date", "death date and age", "start date", "start date and age", "end date":
		return date(t.all())
	case "as of":
		return "As of " + date(t.all())
	case "circa", "c.":
		return "c. " + t.arg("1")
	case "us$", "usd":
		return "US$" + t.arg("1")
	case "frac", "sfrac":
		return strings.Join(t.all(), "/")
	case "sortname":
		return t.arg("1") + " " + t.arg("2")
	case "uss", "hms", "ss":
		return strings.ToUpper(t.name) + " " + t.arg("1")
	case "hlist", "ubl", "unbulleted list", "plainlist", "plain list", "flatlist":
		return strings.Join(t.all(), lineBreak)
	}
	if encloses, isRequest := citationRequests[t.name]; encloses {
		return cmp.Or(t.arg("text"), t.arg("1")) + requestMark
	} else if isRequest {
		return requestMark
	}
	if strings.HasPrefix(t.name, "lang-") {
		return t.arg("1")
	}
	if number, found := strings.CutPrefix(t.name, "formatnum:"); found {
		return number
	}
	return symbols[t.name]
}

// quantity writes the amount, or range, and the unit that {{convert}} was given.
func quantity(args []string) string {
	size := 2
	if len(args) > 3 && slices.Contains([]string{"to", "and", "or", "by", "x", "-", "–"}, args[1]) {
		size = 4
	}
	return strings.Join(args[:min(size, len(args))], " ")
}

// date writes a year, a month and a day, as far as they are given.
func date(args []string) string {
	args = slices.Clone(args[:min(3, len(args))])
	if len(args) > 1 {
		if month, err := strconv.Atoi(args[1]); err == nil && month >= 1 && month <= 12 {
			args[1] = time.Month(month).String()
		}
	}
	slices.Reverse(args)
	return strings.Join(args, " ")
}
