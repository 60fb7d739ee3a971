package wiki

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A template is a call such as {{lang|fr|Paris}}. Its definition is not at
// hand, so the common ones whose words are not simply their arguments are
// imitated here. See inline.go for the others.
type template struct {
	name, written string // the name in lower case, and as it is written
	// args maps the arguments' names, in lower case, to their values. Unnamed arguments have
	// the keys "1", "2" and so on.
	args    map[string][]node
	unnamed int
}

func templateName(n node) string {
	return strings.TrimPrefix(strings.ToLower(spaced(source(n.parts[0]))), "template:")
}

func newTemplate(n node) template {
	t := template{name: templateName(n), written: source(n.parts[0]), args: map[string][]node{}}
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
	"endash": "–", "emdash": "—", "spaces": " ", `'"`: `&#39;"`, `' "`: `&#39;"`, `"'`: `"&#39;`,
	"ndash": "–", "mdash": "—", "snd": " – ", "spnd": " – ", "spaced ndash": " – ", "spaced en dash": " – ", "nbsp": " ",
	"'": "&#39;", "'s": "&#39;s", "!": "|", "=": "=", "·": lineBreak, "•": lineBreak, "dot": lineBreak,
}

// imitation returns what a known template adds to a sentence. It renders no argument twice,
// or nested templates would take exponential time.
func (t template) imitation() (shown string, known bool) {
	switch t.name {
	case "nowrap", "nobr", "nobold", "noitalic", "small", "smaller", "big", "sc", "smallcaps", "small caps", "abbr", "tooltip",
		"nihongo", "flag", "flagu", "flagcountry", "vanchor",
		"em", "strong", "not a typo", "sic", "val", "iast", "vr":
		return t.arg("1"), true
	case "ill", "interlanguage link":
		return cmp.Or(t.arg("lt"), t.arg("1")), true
	case "numero":
		return "No. " + t.arg("1"), true
	case "lang", "transl", "transliteration", "script", "rtl-lang":
		return t.arg(strconv.Itoa(t.unnamed)), true
	case "quote", "blockquote", "cquote", "bquote":
		return cmp.Or(t.arg("text"), t.arg("quote"), t.arg("1")), true
	case "convert", "cvt":
		return quantity(t.all()), true
	case "birth date", "birth date and age", "death date", "death date and age", "start date", "start date and age", "end date":
		return date(t.all()), true
	case "as of":
		if t.args["lc"] != nil {
			return "as of " + date(t.all()), true
		}
		return "As of " + date(t.all()), true
	case "circa", "c.":
		return "c. " + t.arg("1"), true
	case "us$", "usd":
		return "US$" + t.arg("1"), true
	case "frac", "sfrac":
		parts := t.all()
		if len(parts) == 3 {
			return parts[0] + " " + parts[1] + "/" + parts[2], true
		}
		return strings.Join(parts, "/"), true
	case "sortname":
		return t.arg("1") + " " + t.arg("2"), true
	case "hlist", "ubl", "unbulleted list", "plainlist", "plain list", "flatlist":
		return strings.Join(t.all(), lineBreak), true
	}
	if encloses, isRequest := citationRequests[t.name]; encloses {
		return cmp.Or(t.arg("text"), t.arg("1")) + requestMark, true
	} else if isRequest {
		return requestMark, true
	}
	if strings.HasPrefix(t.name, "lang-") {
		return t.arg("1"), true
	}
	if number, found := strings.CutPrefix(t.name, "formatnum:"); found {
		return number, true
	}
	shown, known = symbols[t.name]
	return shown, known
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
