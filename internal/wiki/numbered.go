package wiki

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/citestream/citestream/internal/text/orgname"
)

// listNumber matches the number of a list's item: "1.", "1)", "(1)", "[1]", "1:", "1 -", or a bare "1".
var listNumber = regexp.MustCompile(`^\s*[(\[]?(\d{1,4})([.)\]:]\)?\s+|[.)]|\s+[-–—]\s+|\s+)([^\d\s].*|\s*\d.*)$`)

// Unnumber returns a function that drops a line's number if the lines are a numbered list, and otherwise changes
// nothing. Titles start with numbers too, as "1. FC Köln" and "50 Cent" do, so most lines must have one and they must
// count upwards.
func Unnumber(lines []string) func(string) string {
	// parse returns a line's number and title, and whether no punctuation parts them.
	parse := func(line string) (number int, title string, bare bool) {
		match := listNumber.FindStringSubmatch(strings.TrimSpace(line))
		if match == nil || !strings.Contains(match[2], " ") && unicode.IsDigit(rune(match[3][0])) { // "2.5 Men"
			return -1, line, false
		}
		number, _ = strconv.Atoi(match[1])
		return number, strings.TrimSpace(match[3]), strings.TrimSpace(match[2]) == ""
	}
	var numbers, bareNumbers []int
	titles, clubs := 0, 0
	for _, line := range lines {
		number, title, bare := parse(line)
		first, _, _ := strings.Cut(title, " ")
		switch {
		case strings.TrimSpace(line) == "":
			continue
		case bare:
			bareNumbers = append(bareNumbers, number)
		case number >= 0:
			numbers = append(numbers, number)
			if orgname.IsClubLetters(first) {
				clubs++
			}
		}
		titles++
	}
	const leastAmongOthers = 3
	// Markdown allows "1." on every line, and a list may start again below a heading.
	isMarked := len(numbers) >= 2 && (len(numbers) == titles || len(numbers) >= leastAmongOthers && 2*len(numbers) > titles) &&
		clubs < len(numbers)
	for i := 1; i < len(numbers); i++ {
		isMarked = isMarked && (numbers[i] > numbers[i-1] || numbers[i] == 1)
	}
	isBare := len(bareNumbers) >= leastAmongOthers && 2*len(bareNumbers) > titles
	for i, number := range bareNumbers {
		isBare = isBare && number == i+1
	}
	return func(line string) string {
		if number, title, bare := parse(line); number >= 0 && (bare && isBare || !bare && isMarked) {
			return title
		}
		return line
	}
}
