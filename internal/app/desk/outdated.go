package desk

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/vital"
	"github.com/citestream/citestream/internal/wiki"
)

// Outdates says what a row's event puts out of date in its article, or returns "".
func (r *Roster) Outdates(row store.Row) string {
	record, _ := r.Record(row.Entity)
	if record.Article == nil {
		return ""
	}
	switch vital.Kind(row.Kind) {
	case vital.Death:
		if name, _ := entities.SplitName(record.Article.Title); record.Article.Living {
			return fmt.Sprintf("The article has %s as living. Check its lead, infobox and categories.", name)
		}
	case vital.Role:
		if office, found := changedOffice(record.Article.Offices, row.Title+". "+row.Evidence.Sentence); found {
			return fmt.Sprintf("The infobox names %s as %s.", office.Holder, office.Title)
		}
	default:
	}
	return ""
}

// postNames lists the words for one post on each line.
var postNames = []string{
	`ceo|chief executive|managing director`, `chair(?:man|woman|person)?`, `manager|head coach|coach`, `president`,
	`prime minister|premier|pm`, `secretary.general|general secretary`, `director.general|director`, `leader`, `chancellor`, `mayor`,
	`governor`, `editor`, `king|queen|monarch`,
}

type post struct{ named, filled *regexp.Regexp }

var posts = func() (list []post) {
	for _, names := range postNames {
		list = append(list, post{
			regexp.MustCompile(`(?i)\b(?:` + names + `)\b`),
			regexp.MustCompile(`(?i)\b(?:new|next|as|named|appointed|elected|becomes?|ousts|fires|sacks)` +
				`((?: [\pL'’]+){0,3}?) (?:` + names + `)\b`),
		})
	}
	return list
}()

var (
	lesserPost = regexp.MustCompile(`(?i)\b(?:vice|deputy|assistant|former|ex|financial|sporting|technical)\b`)
	// replaced ends just before the name of someone who loses a post, and leaves starts just after it.
	replaced = regexp.MustCompile(`(?i)\b(?:replac\w+|succeed\w*|successor (?:to|of)|(?:takes?|taking|took) over from|` +
		`(?:oust|sack|fire|dismiss)(?:e?s|e?d|ing)?|part(?:s|ed)? (?:ways|company) with|(?:resignation|departure) of)(?: [\pL.'’-]+){0,4} $`)
	leaves = regexp.MustCompile(`(?i)^(?:,[^,.]*,)?(?: [\pL'’]+){0,4} (?:(?:step|stand)\w* (?:down|aside)|resign\w*|quits?|retir\w+|` +
		`leav(?:es?|ing)|departs?|departure|exits?|sacked|fired|ousted|dismissed|out as)\b`)
)

// changedOffice finds an office whose holder a story says is leaving, or that it gives to someone without naming the holder.
func changedOffice(offices []wiki.Office, story string) (wiki.Office, bool) {
	for _, office := range offices {
		surname := office.Holder[strings.LastIndexByte(office.Holder, ' ')+1:]
		mentions := regexp.MustCompile(`\PL(`+regexp.QuoteMeta(surname)+`)\PL`).FindAllStringSubmatchIndex(" "+story+" ", -1)
		goes := slices.ContainsFunc(mentions, func(at []int) bool {
			return replaced.MatchString(story[:at[2]-1]) || leaves.MatchString(strings.TrimPrefix(story[at[3]-1:], "'s"))
		})
		filled := len(mentions) == 0 && !lesserPost.MatchString(office.Title) && slices.ContainsFunc(posts, func(p post) bool {
			match := p.filled.FindStringSubmatch(story)
			return p.named.MatchString(office.Title) && match != nil && !lesserPost.MatchString(match[1])
		})
		if goes || filled {
			return office, true
		}
	}
	return wiki.Office{}, false
}
