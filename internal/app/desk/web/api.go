package web

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/standing"
	"github.com/citestream/citestream/stream"
)

// api serves the JSON requests that have no page.
type api struct {
	rowViewer
	entities entityPages
}

const maxAPILength = 200

type recommendation struct {
	ID       int64     `json:"id"`
	Entity   string    `json:"entity"`
	Name     string    `json:"name"`
	StreamID string    `json:"stream_id"`
	Story    string    `json:"story"`
	Event    string    `json:"event,omitempty"`
	Kind     string    `json:"kind,omitempty"`
	Time     time.Time `json:"time"`
	store.Card
	Central      int       `json:"central"`
	Relevant     int       `json:"relevant"`
	Recommended  bool      `json:"recommended"`
	AlreadyCited bool      `json:"already_cited"`
	RepeatCited  bool      `json:"repeat_cited"`
	Repeats      int       `json:"repeats"`
	Reports      int       `json:"reports"`
	Box          store.Box `json:"box,omitempty"`
	Head         int64     `json:"head,omitempty"`
	Citation     string    `json:"citation"`
	// CitationFields are the citation's parameters as plain text.
	CitationFields  cite.Fields `json:"citation_fields"`
	CitationWarning string      `json:"citation_warning,omitempty"`
	ArticleURL      string      `json:"article_url,omitempty"`
	EditURL         string      `json:"edit_url,omitempty"`
	AlsoNames       []string    `json:"also_names,omitempty"`
	// Standing and Caution are the source's, and StandingURL leads to its entry in Wikipedia's list.
	Standing    standing.Standing `json:"standing,omitempty"`
	StandingURL string            `json:"standing_url,omitempty"`
	Caution     standing.Caution  `json:"caution,omitempty"`
	store.Sourcing
	Outdates string       `json:"outdates,omitempty"`
	ClosedBy *closingView `json:"closed_by,omitempty"`
	decision
	teamView
}

func (v rowView) recommendation() recommendation {
	v.URL = v.Link()
	var others []string
	for _, other := range v.AlsoNames {
		others = append(others, other.Entity)
	}
	var entry string
	if v.Rating.Entry != nil {
		entry = v.Rating.Entry.Link()
	}
	v.Adds = slices.Clone(v.Adds)
	for i := range v.Adds {
		if v.Adds[i].SectionUnsure {
			v.Adds[i].Section = []string{}
		}
	}
	return recommendation{
		Standing: v.Standing, StandingURL: entry, Caution: v.Caution, Sourcing: v.Sourcing, Outdates: v.Outdates, ClosedBy: v.Closing,
		ID: v.ID, Entity: v.Entity, Name: v.Name, StreamID: v.StreamID, Story: v.Story, Time: v.Time, Card: v.Card,
		Central: v.Central, Relevant: v.Relevant, Recommended: v.Recommended, AlreadyCited: v.AlreadyCited,
		RepeatCited: v.RepeatCited, Repeats: v.Reports.Repeats, Citation: v.Citation, decision: decisionOf(v.Verdict),
		CitationFields: v.CitationFields, CitationWarning: v.CitationWarning, ArticleURL: v.Links.Article, EditURL: v.Links.Edit,
		AlsoNames: others, Event: v.Event, Kind: v.Kind, Reports: v.Reports.Count, Box: v.Placed, Head: v.Head, teamView: v.Team,
	}
}

func (s api) apiList(w http.ResponseWriter, r *http.Request) error {
	q, err := s.parseQuery(r.URL.Query())
	if err != nil {
		return err
	}
	q.Limit, err = number(r.URL.Query(), "limit", pageLength, 1, maxAPILength)
	if err != nil {
		return err
	}
	s.desk.AwaitScores(r.Context())
	views, after, err := s.page(r.Context(), q, 0)
	if err != nil {
		return err
	}
	list := make([]recommendation, len(views))
	for i, view := range views {
		list[i] = view.recommendation()
	}
	return writeJSON(w, http.StatusOK, struct {
		Recommendations []recommendation `json:"recommendations"`
		After           string           `json:"after,omitempty"`
	}{list, after})
}

func (s api) apiRow(w http.ResponseWriter, r *http.Request) error {
	s.desk.AwaitScores(r.Context())
	return s.writeRow(w, r)
}

func (s api) writeRow(w http.ResponseWriter, r *http.Request) error {
	view, err := s.requestedRow(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, view.recommendation())
}

type apiEntity struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	// Names lists every name by which the entity is matched.
	Names     []string          `json:"names"`
	Exclude   []string          `json:"exclude,omitempty"`
	Profile   bool              `json:"has_profile"`
	Problem   string            `json:"problem,omitempty"`
	Unchecked bool              `json:"unchecked,omitempty"`
	Stories   map[store.Box]int `json:"stories"`
}

func (v entityView) forAPI() apiEntity {
	names := spellingsOf(v.Profile)
	return apiEntity{
		ID: v.ID, Name: v.Name, Aliases: v.Profile.Aliases, Names: append(names.Strong, names.Weak...),
		Exclude: v.Profile.Exclude, Profile: v.Profile.Text != "", Problem: v.Record.Problem, Stories: v.Boxes,
		Unchecked: v.Record.Unchecked(),
	}
}

func (s api) apiEntities(w http.ResponseWriter, r *http.Request) error {
	views, err := s.entities.findEntities(r)
	if err != nil {
		return err
	}
	list := make([]apiEntity, len(views))
	for i, v := range views {
		list[i] = v.forAPI()
	}
	return writeJSON(w, http.StatusOK, map[string]any{"entities": list})
}

func (s api) apiStatus(w http.ResponseWriter, r *http.Request) error {
	totals, err := s.desk.Store.Totals(r.Context())
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, struct {
		Mode desk.Mode `json:"mode"`
		store.Totals
		Learning  desk.Learning  `json:"learning"`
		Rescoring bool           `json:"rescoring"`
		Sources   []feeds.Source `json:"sources"`
	}{s.service.Mode(), totals, s.desk.Learning(), s.rescoring(), s.allSources()})
}

// lastTimeName is the JSON field for a document's time that has the lowest priority. The default time
// is put there, so that a malformed date in any other field is still refused.
const lastTimeName = "created"

// postedDocument reads a request's body as one document in the JSON Lines format. A document without a time gets the current time.
func postedDocument(r *http.Request) (store.Item, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return store.Item{}, err
	}
	reading := stream.Options{KeepZone: true}
	doc, err := reading.DecodeJSON(body)
	var fields map[string]json.RawMessage
	undated := err != nil && json.Unmarshal(body, &fields) == nil && len(fields) > 0
	if undated {
		maps.DeleteFunc(fields, func(_ string, value json.RawMessage) bool { return string(value) == "null" || string(value) == `""` })
		if fields[lastTimeName] == nil {
			fields[lastTimeName], _ = time.Now().UTC().Truncate(time.Second).MarshalJSON() // only a year past 9999 fails
		}
		body, _ = json.Marshal(fields) // they were JSON a moment ago
		doc, err = reading.DecodeJSON(body)
	}
	if err != nil {
		return store.Item{}, desk.Refusef(`send JSON such as {"title": "…", "text": "…", "time": "2024-12-31T09:00:00Z"}: %s`, err)
	}
	return feeds.FileItem(doc, undated), nil
}

func (s api) apiScore(w http.ResponseWriter, r *http.Request) error {
	item, err := postedDocument(r)
	if err != nil {
		return err
	}
	scores, err := s.desk.Score(r.Context(), item.Document)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, map[string]any{"scores": scores})
}

func (s api) apiAddDocument(w http.ResponseWriter, r *http.Request) error {
	item, err := postedDocument(r)
	if err != nil {
		return err
	}
	isNew := false
	if err := s.watcher.Ingest(r.Context(), []store.Item{item}, func(_ *store.Tx, added int) { isNew = added > 0 }); err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, map[string]bool{"new": isNew})
}
