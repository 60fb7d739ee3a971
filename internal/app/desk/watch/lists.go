package watch

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/background"
	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/wiki"
)

const (
	// MaxEntities is how many articles lists may bring a desk to watch, and MaxDepth how far below a category they may be.
	MaxEntities, MaxDepth = 50_000, 5

	maxLists = 100
	// countTimeout is how long the owner waits for a list to be counted, and countLifetime how long the count then holds.
	countTimeout, countLifetime = 5 * time.Minute, 30 * time.Minute
	// listRetry is the wait after the wiki has failed to give a list.
	listRetry = time.Hour
)

// listState is what a Watcher remembers of its lists.
type listState struct {
	due background.Signal
	// editing is held from reading the stored lists until a change to them is committed. Take it before changing.
	editing sync.Mutex
	// counted is the list that was counted last, so that adding it asks the wiki nothing. The editing lock guards it.
	counted Count
}

// ListRequest is a list as the owner typed it: a Title with a Depth, or else a User with the Token of their watchlist.
type ListRequest struct {
	Title string `json:"title"`
	Depth int    `json:"depth"`
	User  string `json:"user"`
	Token string `json:"token"`
}

// Count says what a list would bring.
type Count struct {
	// Key is what Subscribe takes.
	Key string
	store.ArticleList
	// New counts the articles that are not watched yet, and Sample has some of the titles.
	New    int
	Sample []string

	members []wiki.Member
}

var errNoWiki = desk.Refusef("lists come from the wiki, and this desk uses none")

// CountList reads a list from the wiki, and changes nothing.
func (w *Watcher) CountList(ctx context.Context, typed ListRequest) (Count, error) {
	ctx, cancel := context.WithTimeout(ctx, countTimeout)
	defer cancel()
	state := w.wiki.Load()
	if state.client == nil {
		return Count{}, errNoWiki
	}
	count := Count{Key: rand.Text(), ArticleList: store.ArticleList{Wiki: state.Address()}}
	var err error
	if count.List, err = findList(ctx, state.client, typed); err == nil {
		count.members, err = state.client.Members(ctx, count.List, MaxEntities)
	}
	if err != nil {
		return Count{}, desk.Refusef("%s", listProblem(err, typed.Token, state))
	}
	if len(count.members) == 0 {
		return Count{}, desk.Refusef("%q has no articles; if they are in subcategories, give a depth", count.Title)
	}
	count.Read, count.Tried, count.Articles = time.Now().UTC(), time.Now().UTC(), len(count.members)
	const sampled = 8
	for part := range slices.Chunk(count.members, (len(count.members)+sampled-1)/sampled) {
		count.Sample = append(count.Sample, part[0].Title)
	}
	roster := w.Roster()
	records := roster.Records()
	if err := setMembers(records, -1, count.members); err != nil { // no list has that id
		return Count{}, err
	}
	count.New = countWatched(records) - len(roster.Entities())
	w.lists.editing.Lock()
	defer w.lists.editing.Unlock()
	w.lists.counted = count
	count.Token = ""
	return count, nil
}

func findList(ctx context.Context, client *wiki.Client, typed ListRequest) (wiki.List, error) {
	user, token := strings.TrimSpace(typed.User), strings.TrimSpace(typed.Token)
	titles := SplitTitles(typed.Title)
	switch {
	case typed.Depth < 0 || typed.Depth > MaxDepth:
		return wiki.List{}, desk.Refusef("the depth is from 0 to %d", MaxDepth)
	case user != "" && token != "" && titles == nil:
		return wiki.List{Kind: wiki.OnWatchlist, Title: user, Token: token}, nil
	case len(titles) != 1:
		return wiki.List{}, errors.New("give the title of one category or list page, or a user name with the token of its watchlist")
	}
	ref, isPage := wiki.ParseRef(titles[0])
	if !isPage {
		return wiki.List{}, desk.Refusef("%.80q is not the title or the address of a wiki page", secret.Redact(titles[0]))
	}
	list, err := client.FindList(ctx, ref, MaxEntities)
	if list.Kind == wiki.InCategory {
		list.Depth = typed.Depth
	}
	return list, err
}

// listProblem words an error for the page. A wiki may quote the secrets that it was sent.
func listProblem(err error, token string, state *wikiState) string {
	problem := secret.Hide(secret.HideValues(cli.Advise(err), strings.TrimSpace(token)), state.API)
	if errors.Is(err, wiki.ErrTooLong) {
		problem += ", and a desk watches up to " + humanize.Comma(MaxEntities) + " articles: choose a smaller one, or less depth"
	}
	return problem
}

// Subscribe follows the list that was counted last, if it has that key. Its articles are watched by their titles at once, and
// their profiles are fetched in the background. A list of the same title is replaced, which changes its depth or its token.
func (w *Watcher) Subscribe(ctx context.Context, key string) (store.ArticleList, error) {
	w.lists.editing.Lock()
	defer w.lists.editing.Unlock()
	count := w.lists.counted
	if key == "" || key != count.Key || time.Since(count.Read) > countLifetime || count.Wiki != w.WikiSettings().Address() {
		return store.ArticleList{}, desk.Refusef("that count is out of date: count the list again")
	}
	lists, err := w.Store.ArticleLists(ctx)
	if err != nil {
		return store.ArticleList{}, err
	}
	list := count.ArticleList
	switch at := slices.IndexFunc(lists, func(l store.ArticleList) bool { return l.Kind == list.Kind && l.Title == list.Title }); {
	case at >= 0:
		list.ID = lists[at].ID
	case len(lists) >= maxLists:
		return store.ArticleList{}, desk.Refusef("a desk can follow up to %d lists", maxLists)
	case len(lists) > 0:
		list.ID = lists[len(lists)-1].ID + 1
	default:
		list.ID = 1
	}
	if err := w.applyList(ctx, list.ID, count.members, func(tx *store.Tx) { tx.PutArticleList(list) }); err != nil {
		return store.ArticleList{}, err
	}
	w.lists.counted, list.Token = Count{}, ""
	return list, nil
}

// Unsubscribe ends a list. The articles that only it brought are removed, and keep their verdicts.
func (w *Watcher) Unsubscribe(ctx context.Context, id int64) error {
	return w.editList(ctx, id, func(store.ArticleList) error {
		return w.applyList(ctx, id, nil, func(tx *store.Tx) { tx.DropArticleList(id) })
	})
}

// CheckList has a list read again in the background, without waiting for its day to pass.
func (w *Watcher) CheckList(ctx context.Context, id int64) error {
	defer w.lists.due.Raise()
	return w.editList(ctx, id, func(list store.ArticleList) error {
		list.Tried = time.Time{}
		return w.putList(ctx, list)
	})
}

// ErrNoList is the error for the id of a list that the desk does not follow.
var ErrNoList = errors.New("there is no such list")

func (w *Watcher) editList(ctx context.Context, id int64, edit func(store.ArticleList) error) error {
	w.lists.editing.Lock()
	defer w.lists.editing.Unlock()
	lists, err := w.Store.ArticleLists(ctx)
	if at := slices.IndexFunc(lists, func(l store.ArticleList) bool { return l.ID == id }); at >= 0 && err == nil {
		return edit(lists[at])
	}
	return cmp.Or(err, ErrNoList)
}

func (w *Watcher) putList(ctx context.Context, list store.ArticleList) error {
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		tx.PutArticleList(list)
		return nil
	})
}

// applyList commits a list's members together with what save does. The stored documents are searched in the background.
func (w *Watcher) applyList(ctx context.Context, id int64, members []wiki.Member, save func(*store.Tx)) error {
	w.changing.Lock()
	defer w.changing.Unlock()
	renamed, err := w.commitChange(ctx, func(_ *desk.Roster, records map[string]store.Entity) error {
		return setMembers(records, id, members)
	}, save)
	if len(renamed) > 0 {
		w.rescanDue.Raise()
	}
	w.profilesDue.Raise()
	paceCollector(len(w.Roster().Entities()))
	return err
}

// followLists reads the lists that are due again.
func (w *Watcher) followLists(ctx context.Context) error {
	lists, err := w.Store.ArticleLists(ctx)
	for _, list := range lists {
		period := w.config.ProfileLifetime
		if list.Problem != "" {
			period = min(period, listRetry)
		}
		if err == nil && w.HasWiki() && time.Since(list.Tried) >= period {
			err = w.followList(ctx, list)
		}
	}
	return err
}

// followList brings the entities in step with a list. If the wiki fails or gives no articles, they stay as they are.
func (w *Watcher) followList(ctx context.Context, list store.ArticleList) error {
	state := w.wiki.Load()
	members, problem := readMembers(ctx, state, list)
	err := w.editList(ctx, list.ID, func(now store.ArticleList) error {
		if now.List != list.List {
			return nil // the owner has replaced it in the meantime
		}
		now.Tried = time.Now().UTC()
		if problem == nil {
			read := now
			read.Read, read.Articles, read.Problem = now.Tried, len(members), ""
			problem = w.applyList(ctx, list.ID, members, func(tx *store.Tx) { tx.PutArticleList(read) })
			if !errors.As(problem, new(desk.Refusal)) {
				return problem
			}
		}
		now.Problem = listProblem(problem, list.Token, state)
		zerolog.Ctx(ctx).Warn().Str(zerolog.ErrorFieldName, now.Problem).Str("list", list.Title).Msg("a list stays as it was")
		return w.putList(ctx, now)
	})
	if errors.Is(err, ErrNoList) {
		return nil
	}
	return err
}

// readMembers returns a list's articles, each with its revision.
func readMembers(ctx context.Context, state *wikiState, list store.ArticleList) ([]wiki.Member, error) {
	switch {
	case state.client == nil || list.Wiki != state.Address():
		return nil, errors.New("it is a list of another wiki than the desk's, " + list.Wiki)
	case list.Kind == wiki.OnWatchlist && list.Token == "":
		return nil, errors.New("a backup has no secrets, so add this watchlist again with its token")
	}
	members, err := state.client.Members(ctx, list.List, MaxEntities)
	if err != nil {
		return nil, err
	} else if len(members) == 0 {
		return nil, errors.New("the wiki gave no articles")
	}
	var unknown []wiki.Ref
	for _, member := range members {
		if member.Revision == 0 {
			unknown = append(unknown, member.Ref)
		}
	}
	revisions, err := state.client.Revisions(ctx, unknown)
	for i, member := range members {
		members[i].Revision = cmp.Or(member.Revision, revisions[member.Ref])
	}
	return members, err
}

var (
	// These namespaces have their English names on every wiki, so they are known without asking it.
	neverAnArticle = regexp.MustCompile(`^(?i):?(?:category|special|wikipedia|project) ?:`)
	listArticle    = regexp.MustCompile(`^(?:Lists? of|Liste (?:de[rs]?|von)|Anexo:)`)
)

// ListTitles returns those of some typed titles that name a list rather than a subject. Those that may yet be meant as one, such
// as "List of lighthouses" or a page of another namespace, are among them only if doubtfulToo is set.
func (w *Watcher) ListTitles(ctx context.Context, typed []string, doubtfulToo bool) (lists []string) {
	doubtful := map[string]string{}
	var asked []string
	for _, text := range typed {
		switch ref, _ := wiki.ParseRef(text); {
		case neverAnArticle.MatchString(ref.Title), doubtfulToo && listArticle.MatchString(ref.Title):
			lists = append(lists, text)
		case doubtfulToo && strings.Contains(ref.Title, ":"):
			doubtful[ref.Title], asked = text, append(asked, ref.Title)
		}
	}
	if client := w.wiki.Load().client; client != nil {
		ctx, cancel := context.WithTimeout(ctx, searchTimeout)
		defer cancel()
		outside, _ := client.OutsideArticles(ctx, asked) // while the wiki is down, they are taken for articles
		for _, title := range outside {
			lists = append(lists, doubtful[title])
		}
	}
	return lists
}
