package evaluation

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// labelLength is the most characters that a label has, unless it needs more to differ from the others.
const labelLength = 28

// ShortenNames labels runs that are named by their paths. A label is the file's
// name, with as many of its folders as it takes to tell the runs apart. Long
// labels also lose the parts at either end that all have.
func (s *Set) ShortenNames() {
	labels := make([]string, len(s.Runs))
	for depth, complete := 1, false; !complete && (depth == 1 || hasRepeats(labels)); depth++ {
		complete = true
		for i, run := range s.Runs {
			parts := strings.Split(filepath.ToSlash(run.Name), "/")
			labels[i] = strings.Join(parts[max(len(parts)-depth, 0):], "/")
			complete = complete && depth >= len(parts)
		}
	}
	isLong := func(label string) bool { return utf8.RuneCountInString(label) > labelLength }
	if slices.ContainsFunc(labels, isLong) && len(labels) > 1 {
		dropCommonEnds(labels)
	}
	clipped := slices.Clone(labels)
	for i, label := range labels {
		if letters := []rune(label); isLong(label) {
			clipped[i] = string(letters[:labelLength/2]) + "…" + string(letters[len(letters)-labelLength/2+1:])
		}
	}
	if !hasRepeats(clipped) {
		labels = clipped
	}
	for i, run := range s.Runs {
		run.Label = labels[i]
	}
}

func hasRepeats(labels []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(labels)))) < len(labels)
}

// dropCommonEnds cuts at separators only, and leaves something of every label.
func dropCommonEnds(labels []string) {
	const separators = "/-_. "
	all := func(has func(label, part string) bool, part string) bool {
		return !slices.ContainsFunc(labels, func(label string) bool { return len(label) <= len(part) || !has(label, part) })
	}
	for {
		first := labels[0]
		start, end := first[:strings.IndexAny(first, separators)+1], first[max(strings.LastIndexAny(first, separators), 0):]
		var trim func(string) string
		switch {
		case start != "" && all(strings.HasPrefix, start):
			trim = func(label string) string { return label[len(start):] }
		case all(strings.HasSuffix, end):
			trim = func(label string) string { return label[:len(label)-len(end)] }
		default:
			return
		}
		for i := range labels {
			labels[i] = trim(labels[i])
		}
	}
}
