package noticeboard

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/background"
	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/wiki"
)

const (
	setting = "report"
	summary = "Update the list of open news events (citestream)"
	period  = 24 * time.Hour
	// retryPeriod is the wait after a failure, and checkPeriod how often the clock is looked at.
	retryPeriod, checkPeriod = time.Hour, 5 * time.Minute
	publishTimeout           = time.Minute
)

// Settings say where the report is published. Without a Page, it is not.
type Settings struct {
	Page string `json:"page,omitempty"`
	// User and Password are a bot password that may edit. A backup has the user alone.
	User     string `json:"user,omitempty"`
	Password string `json:"password,omitempty"`
}

// State is all that is stored about the publication.
type State struct {
	Settings
	// Wiki is the address of the page's wiki, which alone may get the password.
	Wiki string         `json:"wiki,omitempty"`
	Last wiki.Published `json:"last,omitzero"`
	// Tried is when the page was last looked at, and Saved when it was last changed.
	Tried time.Time `json:"tried,omitzero"`
	Saved time.Time `json:"saved,omitzero"`
	// Problem says why the last try failed. Edited is set if that was someone else's edit.
	Problem string            `json:"problem,omitempty"`
	Edited  *wiki.EditedError `json:"edited,omitempty"`
}

// Publisher keeps the report on the project's page. It is safe for concurrent use.
type Publisher struct {
	desk   *desk.Desk
	config *wiki.Config
	// mu is held from reading the state until it is stored again.
	mu sync.Mutex
}

// NewPublisher returns the publisher of a desk. The config is nil if the desk may use no wiki.
func NewPublisher(d *desk.Desk, config *wiki.Config) *Publisher {
	return &Publisher{desk: d, config: config}
}

// State returns what is stored.
func (p *Publisher) State(ctx context.Context) (state State, err error) {
	err = p.desk.Store.Get(ctx, setting, &state)
	return state, err
}

// Run publishes the report whenever that is due, until the context ends.
func (p *Publisher) Run(ctx context.Context) {
	background.Repeat(ctx, "publishing the report", checkPeriod, nil, func(ctx context.Context) error {
		return p.publish(ctx, func(state *State) bool {
			return time.Since(state.Tried) >= period || state.Problem != "" && state.Edited == nil && time.Since(state.Tried) >= retryPeriod
		})
	})
}

// Configure stores new settings, and publishes at once. An empty password keeps the stored one, if the user and the wiki are the same.
// What the wiki refuses is in the State.
func (p *Publisher) Configure(ctx context.Context, typed Settings) error {
	typed.Page, typed.User = strings.TrimSpace(typed.Page), strings.TrimSpace(typed.User)
	p.mu.Lock()
	defer p.mu.Unlock()
	if typed.Page == "" {
		old, err := p.State(ctx)
		// The last text is remembered, so that the same page can be taken up again.
		return cmp.Or(err, p.desk.Store.Put(ctx, setting, State{Last: wiki.Published{Digest: old.Last.Digest}}))
	}
	ref, isPage := wiki.ParseRef(typed.Page)
	if !isPage {
		return desk.Refusef("%.80q is not the title of a page", secret.Redact(typed.Page))
	}
	old, err := p.State(ctx)
	if err != nil {
		return err
	}
	state := State{Settings: typed, Wiki: p.desk.WikiSettings().Address(), Last: wiki.Published{Digest: old.Last.Digest}}
	if state.Page = ref.Title; state.Page == old.Page && state.Wiki == old.Wiki {
		state.Last, state.Saved = old.Last, old.Saved
	}
	if state.Password == "" && state.User == old.User && state.Wiki == old.Wiki {
		state.Password = old.Password
	}
	if state.User == "" || state.Password == "" {
		return desk.Refusef("give the name and the password of a bot that may edit the page")
	}
	return p.try(ctx, state)
}

// Replace publishes over someone else's edit, if the page is still at the revision of which the owner was told.
func (p *Publisher) Replace(ctx context.Context, revision int64) error {
	return p.publish(ctx, func(state *State) bool {
		if state.Edited != nil && state.Edited.Revision == revision {
			state.Last.Revision = revision
		}
		return true
	})
}

// publish tries to publish if there is a page and isDue says so.
func (p *Publisher) publish(ctx context.Context, isDue func(*State) bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	state, err := p.State(ctx)
	if err != nil || state.Page == "" || !isDue(&state) {
		return err
	}
	return p.try(ctx, state)
}

// try publishes the report, and stores what came of it.
func (p *Publisher) try(ctx context.Context, state State) error {
	text, err := Wikitext(ctx, p.desk)
	if err != nil {
		return err
	}
	state.Tried, state.Problem, state.Edited = time.Now().UTC(), "", nil
	if err := p.save(ctx, &state, text); err != nil {
		state.Problem = secret.Hide(secret.HideValues(err.Error(), state.Password), p.desk.WikiSettings().API)
		state.Edited, _ = errors.AsType[*wiki.EditedError](err)
		zerolog.Ctx(ctx).Warn().Str(zerolog.ErrorFieldName, state.Problem).Str("page", state.Page).Msg("the report was not published")
	}
	return p.desk.Store.Put(context.WithoutCancel(ctx), setting, state)
}

func (p *Publisher) save(ctx context.Context, state *State, text string) error {
	settings := p.desk.WikiSettings()
	switch {
	case p.config == nil || settings.Off || secret.IsRedacted(settings.API):
		return errors.New("the desk uses no wiki")
	case state.Wiki != settings.Address():
		return errors.New("the page is on another wiki than the desk's, " + state.Wiki)
	case state.Password == "":
		return errors.New("a backup has no secrets, so enter the bot password again")
	}
	client, err := wiki.NewClient(wiki.Config{
		API: settings.API, Contact: settings.Contact, User: state.User, Password: state.Password, HTTP: p.config.HTTP,
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	saving := false
	last, err := client.Publish(ctx, state.Page, text, summary, state.Last, func(either wiki.Published) error {
		saving, state.Last = true, either
		return p.desk.Store.Put(ctx, setting, state)
	})
	if err == nil {
		state.Last = last
	}
	if err == nil && saving {
		state.Saved = state.Tried
	}
	return err
}
