package article

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxPageTags = 200_000
	// maxReopened limits the copies that the parser may make of formatting
	// elements that are never closed, which it reopens in each later block.
	maxReopened = 1_000_000
)

// A LimitError refuses a page that would take too much time or memory.
type LimitError string

func (e LimitError) Error() string { return string(e) }

var htmlStart = regexp.MustCompile(`^<(?i:!doctype|!--|html|body|div|p|h[1-6]|article|section|nav|figure|img|table|span|a)[\s>]`)

// SeemsHTML reports whether a text starts as markup does.
func SeemsHTML(text string) bool { return strings.HasPrefix(text, "<") && htmlStart.MatchString(text) }

// parseHTML refuses a page whose tree would be out of proportion to its size.
// The parser itself refuses nesting deeper than 512.
func parseHTML(page []byte) (*html.Node, error) {
	// A page with few tags cannot exceed either limit, so most pages skip the check.
	if tags := bytes.Count(page, []byte("<")); tags*tags > 4*maxReopened {
		if err := checkTags(page); err != nil {
			return nil, err
		}
	}
	root, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return nil, fmt.Errorf("bad HTML: %w", err)
	}
	return root, nil
}

func checkTags(page []byte) error {
	// The parser reopens up to three copies of one tag with the same attributes.
	const copies = 3
	open, counts := map[atom.Atom][]string{}, map[string]int{}
	tags, active, reopened := 0, 0, 0
	for tokens := html.NewTokenizer(bytes.NewReader(page)); tags <= maxPageTags && reopened <= maxReopened; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return nil
		}
		if kind == html.TextToken {
			continue
		}
		name, _ := tokens.TagName()
		tag := atom.Lookup(name)
		tags, reopened = tags+1, reopened+active
		switch stack := open[tag]; {
		case !isFormatting(tag):
		case kind != html.EndTagToken:
			raw := string(tokens.Raw())
			open[tag], counts[raw] = append(stack, raw), counts[raw]+1
			if counts[raw] <= copies {
				active++
			}
		case len(stack) > 0:
			raw := stack[len(stack)-1]
			open[tag], counts[raw] = stack[:len(stack)-1], counts[raw]-1
			if counts[raw] < copies {
				active--
			}
		}
	}
	return LimitError(fmt.Sprintf("the page has more than the limit of %d tags, or too many that are never closed", maxPageTags))
}

func isFormatting(tag atom.Atom) bool {
	switch tag {
	case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		return true
	}
	return false
}
