package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/stream"
)

const (
	atomPath     = "/feed.atom"
	importPath   = "/sources/import"
	maxFormBytes = 256 << 10
)

// condition says which desks have a route or a tab.
type condition int

const (
	always condition = iota
	// whenWatching is for pipeline watch. Other desks answer with status 409.
	whenWatching
	// whenLearning is for the desks that have models. Other desks answer with status 409.
	whenLearning
	// whenOverRun is for the review of a run. Other desks answer with status 404.
	whenOverRun

	// forEditors, joined to one of the others with |, lets invited editors in. Any other route or tab is the owner's alone.
	forEditors condition = 1 << 8
)

// admits reports whether a visitor may use what has this condition.
func (c condition) admits(v visitor) bool { return v.isOwner || c&forEditors != 0 }

func (s *site) meets(c condition) bool {
	switch c &^ forEditors {
	case whenWatching:
		return s.watcher != nil
	case whenLearning:
		return s.desk.CanLearn()
	case whenOverRun:
		return s.results != nil
	}
	return true
}

// route ties a pattern of http.ServeMux to a handler. An error from the handler becomes an error page.
type route struct {
	when    condition
	pattern string
	handle  func(http.ResponseWriter, *http.Request) error
}

// routes lists every request that a desk answers, but for its assets.
func routes(s *site) []route {
	var (
		rows     = rowViewer{s}
		entities = entityEditor{entityPages{s}}
		settings = settingsPages{s}
		setup    = setupPages{s, settings, entities}
		inbox    = inboxPages{rows, setup}
		story    = storyPages{rows}
		verdicts = verdictForms{rows}
		team     = teamForms{rows}
		edits    = editForms{rows}
		ratings  = ratingPages{s}
		project  = projectPages{s}
		lists    = listPages{s}
		uncited  = uncitedPages{rows}
		learning = learningPages{rows}
		sources  = sourcePages{s}
		mistakes = errorPages{rows}
		api      = api{rows, entities.entityPages}
	)
	return []route{
		{always | forEditors, "POST " + loginPath, gate{s}.login},
		{whenWatching, "GET /setup", setup.setup},
		{whenWatching, "POST /setup", setup.saveSetup},
		{whenWatching, "POST /setup/restore", setup.restoreBackup},

		{always | forEditors, "GET /{$}", inbox.inbox},
		{always | forEditors, "GET " + atomPath, inbox.atom},
		{always | forEditors, "GET /rows/{id}", story.story},
		{always | forEditors, "POST /rows/{id}", verdicts.decideByForm},
		{always | forEditors, "GET /rows/{id}/verdict", verdicts.verdict},
		{always | forEditors, "GET /rows/{id}/citation", story.citation},
		{always | forEditors, "POST /rows/{id}/citation", story.correctCitation},
		{always | forEditors, "POST /rows/{id}/claim", team.claim},
		{always | forEditors, "POST /rows/{id}/note", team.note},
		{always | forEditors, "GET " + uncitedPath, uncited.uncited},

		{whenWatching | forEditors, "POST /rows/{id}/edit", edits.openForm},
		{whenWatching | forEditors, "POST /rows/{id}/closeness", edits.closeness},
		{whenWatching | forEditors, "POST /edits/check", edits.check},
		{whenWatching | forEditors, "POST " + uncitedPath + "/search", edits.searchFlagged},

		{always | forEditors, "GET " + ratingsPath, ratings.ratings},
		{always, "POST " + ratingsPath, ratings.saveOwn},
		{whenWatching, "POST " + ratingsPath + "/refresh", ratings.refresh},

		{always | forEditors, "GET /entities", entities.entities},
		{always | forEditors, "GET /entity", entities.entity},
		{always | forEditors, "GET /edit", entities.editSection},
		{whenWatching, "POST /entities", entities.addEntities},
		{whenWatching, "POST /entity/title", entities.retitleEntity},
		{whenWatching, "POST /entity/aliases", entities.setAliases},
		{whenWatching, "POST /entity/alias", entities.addAlias},
		{whenWatching, "POST /entity/exclude", entities.setExclude},
		{whenWatching, "POST /entity/remove", entities.removeEntity},
		{whenWatching, "POST /entity/restore", entities.restoreEntity},

		{whenWatching, "GET " + listsPath, lists.lists},
		{whenWatching, "POST " + listsPath, lists.subscribe},
		{whenWatching, "POST /lists/count", lists.count},
		{whenWatching, "POST /lists/{id}", lists.changeList},

		{always, "GET /sources", sources.sources},
		{always, "POST /block", sources.block},
		{whenWatching, "POST /sources", sources.addFeed},
		{whenWatching, "POST /sources/find", sources.findFeeds},
		{whenWatching, "POST /sources/check", sources.checkSources},
		{whenWatching, "POST /sources/{id}", sources.changeFeed},
		{whenWatching, "POST " + importPath, sources.importFeeds},

		{whenWatching | forEditors, "GET " + projectPath, project.project},
		{whenWatching, "POST /project/invite", project.invite},
		{whenWatching, "POST /project/revoke", project.revoke},
		{whenWatching, "POST /project/report", project.publishReport},
		{whenWatching | forEditors, "GET /report.wiki", project.exportReport},

		{whenWatching, "GET /settings", settings.settings},
		{whenWatching, "POST /settings/wiki", settings.saveWiki},
		{whenWatching, "POST /settings/storage", settings.saveStorage},
		{whenWatching, "POST /settings/{channel}", settings.saveAlerts},

		{always | forEditors, "GET /teach", learning.teach},
		{always, "GET /model", learning.model},
		{whenLearning, "POST /model/retrain", learning.retrain},

		{whenOverRun | forEditors, "GET " + errorsPath, mistakes.errors},
		{whenOverRun | forEditors, "GET /document", mistakes.document},
		{whenOverRun, "GET /earlier", mistakes.earlier},

		{always, "GET /export/judgments.tsv", learning.exportJudgments},
		{always, "GET /export/training.zip", learning.exportTraining},
		{always, "GET /export/backup.db", settings.exportBackup},
		{whenWatching, "GET /export/feeds.opml", sources.exportFeeds},
		{whenOverRun, "GET /export/earlier/{run}", mistakes.exportEarlier},

		{always | forEditors, "GET /api/status", api.apiStatus},
		{always | forEditors, "GET /api/recommendations", api.apiList},
		{always | forEditors, "GET /api/recommendations/{id}", api.apiRow},
		{always | forEditors, "PATCH /api/recommendations/{id}", api.apiVerdict},
		{always | forEditors, "GET /api" + uncitedPath, uncited.apiUncited},
		{always | forEditors, "GET /api/entities", api.apiEntities},
		{whenWatching, "POST /api/entities", entities.apiAddEntity},
		{whenWatching, "GET /api/titles", entities.apiTitles},
		{whenWatching, "GET /api/lists", lists.apiLists},
		{whenWatching, "POST /api/lists", lists.apiAddList},
		{whenWatching, "DELETE /api/lists/{id}", lists.apiRemoveList},
		{whenWatching, "GET /api/feeds", sources.apiFeeds},
		{whenWatching, "POST /api/feeds", sources.apiAddFeed},
		{whenWatching, "PATCH /api/feeds/{id}", sources.apiChangeFeed},
		{whenWatching, "DELETE /api/feeds/{id}", sources.apiRemoveFeed},
		{whenLearning, "POST /api/score", api.apiScore},
		{whenWatching, "POST /api/documents", api.apiAddDocument},

		{always | forEditors, "/", notFound},
	}
}

// tab is a link in the navigation bar.
type tab struct {
	// Name is what a page passes to site.frame, to mark this tab as the current one.
	Name, Label, Path string
	// Key, if set, opens the tab when it is typed after g.
	Key  string
	When condition
}

var allTabs = []tab{
	{"inbox", "Inbox", "/", "i", always | forEditors},
	{"uncited", "Citation needed", uncitedPath, "c", always | forEditors},
	{"errors", "Errors", errorsPath, "r", whenOverRun | forEditors},
	{"entities", "Entities", "/entities", "e", always | forEditors},
	{"sources", "Sources", "/sources", "s", always},
	{"project", "Project", projectPath, "p", whenWatching | forEditors},
	{"settings", "Settings", "/settings", ",", whenWatching},
}

// tabs returns the tabs that this desk shows to a visitor.
func (s *site) tabs(v visitor) []tab {
	return slices.DeleteFunc(slices.Clone(allTabs), func(t tab) bool { return !s.meets(t.When) || !t.When.admits(v) })
}

// Handler serves a desk.
func Handler(service desk.Service, access Access) http.Handler {
	s := newSite(service, access)
	mux := http.NewServeMux()
	for _, route := range routes(s) {
		if route.when&^forEditors != whenOverRun || s.meets(whenOverRun) {
			mux.Handle(route.pattern, s.handler(route))
		}
	}
	mux.Handle("GET /assets/{file}", http.FileServerFS(assets))
	return gate{s}.guard(mux)
}

func (s *site) handler(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var err error
		switch {
		case !route.when.admits(visitorOf(r.Context())):
			err = errOnlyOwner
		case !s.meets(route.when):
			err = errOnlyWatching
		default:
			err = readForm(w, r)
		}
		if err == nil {
			err = route.handle(w, r)
		}
		if err != nil {
			s.fail(w, r, err)
		}
	}
}

func notFound(_ http.ResponseWriter, r *http.Request) error {
	return fmt.Errorf("%w: %s %.80s", errNoPage, r.Method, r.URL.Path)
}

// readForm limits a request's body, and parses it if it is a plain form.
func readForm(w http.ResponseWriter, r *http.Request) error {
	switch {
	case strings.HasPrefix(r.URL.Path, "/api/"):
		r.Body = http.MaxBytesReader(w, r.Body, stream.MaxDocumentBytes)
	case r.URL.Path == importPath:
		r.Body = http.MaxBytesReader(w, r.Body, feeds.MaxOPMLBytes+maxFormBytes)
	case r.Method == http.MethodPost:
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		if err := r.ParseForm(); err != nil {
			return desk.Refusef("the form cannot be read: %w", err)
		}
	}
	return nil
}
