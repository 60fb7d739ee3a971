package wiki

// This file keeps the words of the templates inside a sentence. No list of templates is complete, so a wiki is asked
// to render them, many in one request. With only a dump, an unknown template shows its unnamed arguments.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rs/zerolog"
	"golang.org/x/net/html"
)

// silentName matches the templates that stand in a sentence and are not part of it: notes, pronunciations and icons.
var silentName = regexp.MustCompile(`^(?:cite |sfn|efn|harv|ipa|#tag:|flag ?icon|audio|pron[ou]nciation|coord|webarchive)|` +
	`^(?:refn?|rp|r|note|ref label|respell|anchor|listen|api|мфа|main|see also|further|dead link|inflation[/-]fn)$`)

// isInline reports whether a template is part of a sentence, from the rendered text before it and the nodes after it.
// A note touches the word or the stop before it, and a box has a line of its own.
func isInline(before string, after []node) bool {
	before = before[max(0, len(before)-inlineReach):]
	line := strings.Trim(before[strings.LastIndexByte(before, '\n')+1:], boldMark)
	last, _ := utf8.DecodeLastRuneInString(line)
	isUnspaced := unicode.In(last, unicode.Han, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune("、，", last)
	if line != "" && !isUnspaced && !strings.ContainsRune(" \u00a0([\"“«'’–—-/$£€*#:（「", last) &&
		!strings.HasSuffix(line, "&nbsp;") {
		return false
	}
	last, _ = utf8.DecodeLastRuneInString(strings.TrimRight(strings.TrimLeft(line, "*#:; "), ` "”`))
	if last != utf8.RuneError && !strings.ContainsRune(".!?", last) {
		return true
	}
	if len(after) == 0 {
		return false
	}
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after[0].text, " '"))
	return unicode.IsLower(next) || next == ',' || next == '.'
}

// inlineReach is how many bytes before a template are looked at.
const inlineReach = 64

var (
	// codeArgument matches an argument that is a setting rather than words: a language's code, a file or an address.
	codeArgument = regexp.MustCompile(`^[a-z]{2}(?:-\w+)?$|^https?://|\.(?:ogg|jpe?g|png|svg)$`)
	// prefixName matches the name of a template that shows its name too, as those for ships and currencies do.
	prefixName = regexp.MustCompile(`^(?:[A-Z]{2,4}|[A-Z]{0,3}[$£€¥])$`)
)

// guess returns what an unknown template in a sentence is likely to show.
func (t template) guess() string {
	for _, key := range []string{"text", "texte", "lt"} {
		if t.args[key] != nil {
			return t.arg(key)
		}
	}
	var shown []string
	for i := 1; t.args[strconv.Itoa(i)] != nil; i++ {
		if value := t.arg(strconv.Itoa(i)); value != "" && (i > 1 || t.unnamed < 2 || !codeArgument.MatchString(value)) {
			shown = append(shown, value)
		}
	}
	if len(shown) > 0 && prefixName.MatchString(t.written) {
		shown = slices.Insert(shown, 0, t.written)
	}
	return strings.Join(shown, " ")
}

// maxCallBytes is the length of the longest template that a wiki is asked to render.
const maxCallBytes = 1000

// inlineCalls returns the wikitext of the templates that share a line with prose and that are not imitated.
func inlineCalls(nodes []node) (calls []string) {
	hasWords := func(i int, pick func(lines []string) string) bool {
		if i < 0 || i >= len(nodes) || nodes[i].kind != textNode {
			return i >= 0 && i < len(nodes) && nodes[i].kind != templateNode
		}
		line := pick(strings.Split(nodes[i].text, "\n"))
		return strings.Trim(line, "*#:;|! ") != "" && !strings.HasPrefix(line, "|") || line == " " && len(nodes[i].text) == 1
	}
	for i, n := range nodes {
		if n.kind != templateNode || len(n.call) > maxCallBytes || strings.Contains(n.call, "\n") || silentName.MatchString(templateName(n)) {
			continue
		}
		inProse := hasWords(i-1, func(lines []string) string { return lines[len(lines)-1] }) ||
			hasWords(i+1, func(lines []string) string { return lines[0] })
		if _, imitated := newTemplate(n).imitation(); inProse && !imitated {
			calls = append(calls, n.call)
		}
	}
	return calls
}

// withRenderings returns the nodes with the wiki's own words in place of the templates that it rendered.
func withRenderings(nodes []node, renderings map[string]string) []node {
	if len(renderings) == 0 {
		return nodes
	}
	nodes = slices.Clone(nodes)
	for i, n := range nodes {
		if shown, found := renderings[n.call]; found && n.kind == templateNode {
			nodes[i] = node{text: literal.Replace(html.EscapeString(shown))}
		}
	}
	return nodes
}

// addRenderings asks the wiki what the inline templates of today's pages show, unless a page has that already.
func (s site) addRenderings(ctx context.Context, pages []page) error {
	const callsPerRequest = 500
	if !s.config.AsOf.IsZero() { // today's templates may show later facts
		return nil
	}
	calls, renderings := make([][]string, len(pages)), map[string]string{}
	for i, p := range pages {
		if p.Renderings == nil && len(p.Wikitext) <= maxWikitext {
			calls[i] = inlineCalls(parse(withoutControls(p.Wikitext)))
		}
	}
	for part := range slices.Chunk(distinct(slices.Concat(calls...)), callsPerRequest) {
		rendered, err := s.render(ctx, part)
		if errors.As(err, new(*refusedError)) || errors.Is(err, errNotAPI) {
			zerolog.Ctx(ctx).Debug().Err(err).Msg("the wiki renders no templates, so their words are guessed")
			return nil
		} else if err != nil {
			return err
		}
		maps.Copy(renderings, rendered)
	}
	for i := range pages {
		for _, call := range calls[i] {
			if pages[i].Renderings == nil {
				pages[i].Renderings = map[string]string{}
			}
			if shown, found := renderings[call]; found {
				pages[i].Renderings[call] = shown
			}
		}
	}
	return nil
}

const callPrefix = "citestream-"

// render returns the words that each call shows. It leaves out those that the wiki cannot render.
func (s site) render(ctx context.Context, calls []string) (map[string]string, error) {
	var text strings.Builder
	for i, call := range calls {
		fmt.Fprintf(&text, "<div id=\"%s%d\">%s</div>\n", callPrefix, i, call)
	}
	var reply struct{ Parse struct{ Text string } }
	if err := s.get(ctx, url.Values{
		"action": {"parse"}, "text": {text.String()}, "contentmodel": {"wikitext"}, "prop": {"text"}, "disablelimitreport": {"1"},
	}, &reply); err != nil {
		return nil, err
	}
	root, err := html.Parse(strings.NewReader(reply.Parse.Text))
	if err != nil {
		return nil, errNotAPI
	}
	rendered := map[string]string{}
	for n := range root.Descendants() {
		number, isCall := strings.CutPrefix(attribute(n, "id"), callPrefix)
		if i, err := strconv.Atoi(number); isCall && err == nil && i >= 0 && i < len(calls) {
			if shown, ok := shownText(n); ok {
				rendered[calls[i]] = shown
			}
		}
	}
	return rendered, nil
}

func attribute(n *html.Node, key string) string {
	if at := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key }); at >= 0 {
		return n.Attr[at].Val
	}
	return ""
}

// shownText returns the words of an element that belong to a sentence. It reports false if a template is missing or failed.
func shownText(parent *html.Node) (text string, ok bool) {
	for n := range parent.ChildNodes() {
		classes := strings.Fields(attribute(n, "class"))
		has := func(class string) bool { return slices.Contains(classes, class) }
		switch {
		case n.Type == html.TextNode:
			text += withoutControls(strings.ReplaceAll(n.Data, "\n", " "))
		case has("error"), has("new") && n.FirstChild != nil && namespaced.MatchString(n.FirstChild.Data):
			return "", false
		case has("Template-Fact"):
			text += requestMark
		case has("reference"), has("noprint"), strings.Contains(strings.ReplaceAll(attribute(n, "style"), " ", ""), "display:none"):
		case slices.Contains([]string{"style", "script", "table", "div", "figure"}, n.Data):
		default:
			inner, ok := shownText(n)
			if !ok {
				return "", false
			}
			if n.Data != "sup" || !strings.HasPrefix(inner, "[") || strings.Contains(inner, requestMark) {
				text += inner
			}
		}
	}
	return text, true
}
