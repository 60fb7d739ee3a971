package wiki

import (
	"regexp"
	"strings"
)

// Footnote is a <ref> with content.
type Footnote struct {
	// Name is as the wikitext spells it, and is empty if there is none. A Grouped footnote is not in the list of references.
	Name    string
	Grouped bool
	// Addresses are the URLs in it, and Fields the named arguments of its first template, with the names in lower case.
	Addresses []string
	Fields    map[string]string

	call  string
	start int
}

var (
	footnoteName  = regexp.MustCompile(`(?i)\bname\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))`)
	footnoteGroup = regexp.MustCompile(`(?i)\bgroup\s*=`)
	dateOrderName = regexp.MustCompile(`^(?:use ?)?(dmy|mdy)(?: dates)?$`)
)

// Footnotes returns the draft's footnotes, in order.
func (d *Draft) Footnotes() (footnotes []Footnote) {
	walk(parse(d.Wikitext), func(n node) bool {
		if n.kind != refNode {
			return true
		}
		tag, _, _ := strings.Cut(n.call, ">")
		f := Footnote{Grouped: footnoteGroup.MatchString(tag), Addresses: citations([]node{n}), call: n.call, start: n.start}
		if match := footnoteName.FindStringSubmatch(tag); match != nil {
			f.Name = strings.TrimSpace(strings.Join(match[1:], ""))
		}
		for _, inner := range n.parts[0] {
			if inner.kind == templateNode && f.Fields == nil {
				f.Fields = map[string]string{}
				for key, value := range newTemplate(inner).args {
					f.Fields[key] = source(value)
				}
			}
		}
		footnotes = append(footnotes, f)
		return false
	})
	return footnotes
}

// NameFootnote gives a name to a footnote that has none, so that it can be used again. The name must need no escaping.
func (d *Draft) NameFootnote(f Footnote, name string) {
	at := f.start
	if !strings.HasPrefix(d.Wikitext[at:], f.call) { // one in an HTML table has its offset in that table
		at = strings.Index(d.Wikitext, f.call)
	}
	_, rest, _ := strings.Cut(d.Wikitext[at:], ">")
	d.Wikitext = d.Wikitext[:at] + `<ref name="` + name + `">` + rest
}

// DateOrder returns "dmy" or "mdy" if the article says how it writes dates, as with {{Use dmy dates}}.
func (d *Draft) DateOrder() string { return dateOrder(parse(d.Wikitext)) }

func dateOrder(nodes []node) string {
	for _, n := range nodes {
		if n.kind != templateNode {
			continue
		}
		if match := dateOrderName.FindStringSubmatch(templateName(n)); match != nil {
			return match[1]
		}
	}
	return ""
}
