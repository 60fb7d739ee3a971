// Package alerts tells an editor of new events, by e-mail or through a webhook.
//
// A story is recorded as announced only after its message has been accepted, so none is lost. A story is repeated only if
// the desk is killed between those two steps. A message is stored before it is sent, so a repeat is the same, with the same id.
package alerts

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/desk/store"
)

const (
	// maxStories limits the stories in one message. The rest go into further messages.
	maxStories = 100
	// A failed message is tried again after a wait that doubles from firstRetry to maxRetry.
	firstRetry, maxRetry = 2 * time.Second, time.Hour
	sendTimeout          = 30 * time.Second
	tick                 = time.Second
	// A story that has been passed over for newsAge is not announced if its score then rises, as it may after a retraining.
	newsAge = 48 * time.Hour
)

// State holds a channel's settings and its delivery status.
type State struct {
	Settings
	// After is the id of the last row from before the channel was turned on.
	After int64 `json:"after"`
	// Due is the time of the next daily digest, or of the next attempt after a failure.
	Due  time.Time `json:"due,omitzero"`
	Sent time.Time `json:"sent,omitzero"`
	// Cleared is about when nothing was last left to announce.
	Cleared time.Time `json:"cleared,omitzero"`
	// Pending has the stories of the message that is being sent, and Chosen is when they were chosen.
	Chosen  time.Time `json:"chosen,omitzero"`
	Pending []Story   `json:"pending,omitempty"`
	// Failures counts consecutive failures, and Error describes the last one.
	Failures int    `json:"failures,omitempty"`
	Error    string `json:"error,omitempty"`
	// Refused are the recipients who did not get the last e-mail, and Deferred the messages that some of them are still owed.
	Refused  []Refusal  `json:"refused,omitempty"`
	Deferred []deferral `json:"deferred,omitempty"`
}

// Alerts sends the messages. It is safe for concurrent use.
type Alerts struct {
	store    *store.Store
	describe func(store.Row) Story
	channels map[Channel]*channel
}

type channel struct {
	name Channel
	// sending is held from choosing a message's stories until they are recorded as announced, and while the settings change.
	sending sync.Mutex
	// commits is the value of Store.Commits when no story was last found waiting. While it is unchanged, no query is needed.
	commits int64

	mu    sync.Mutex
	state State
}

func (c *channel) setting() string { return "alerts/" + string(c.name) }

// Open restores the channels' settings. The describe function turns a row into what an alert shows.
func Open(ctx context.Context, db *store.Store, describe func(store.Row) Story) (*Alerts, error) {
	a := &Alerts{db, describe, map[Channel]*channel{}}
	for _, name := range Channels {
		c := &channel{name: name, commits: -1, state: State{Settings: defaults(name)}}
		var stored *State
		if err := db.Get(ctx, c.setting(), &stored); err != nil {
			return nil, err
		} else if stored != nil {
			c.state = *stored
		}
		a.channels[name] = c
	}
	return a, nil
}

// State returns a channel's state, with its password.
func (a *Alerts) State(name Channel) State {
	c := a.channels[name]
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

// Configure saves a channel's settings, which must have passed Check unless they turn it off.
// Stories that arrived before a channel was turned on are not announced.
func (a *Alerts) Configure(ctx context.Context, name Channel, settings Settings) error {
	c := a.channels[name]
	c.sending.Lock()
	defer c.sending.Unlock()
	state := a.State(name)
	if !state.On {
		var err error
		state.Pending, state.Cleared = nil, time.Now()
		state.After, err = a.store.LastRowID(ctx)
		if err != nil {
			return err
		}
	}
	if len(state.Pending) > settings.form().stories {
		state.Pending = nil // the new service takes fewer, so they are chosen again
	}
	state.Due = time.Time{}
	if settings.On && settings.Daily && state.Failures == 0 { // a digest that failed is still owed
		state.Due = settings.nextDigest(time.Now())
	}
	state.Settings, state.Failures, state.Error, state.Refused = settings, 0, "", nil
	return a.keep(ctx, c, state, nil)
}

func (a *Alerts) keep(ctx context.Context, c *channel, state State, announced []Story) error {
	err := a.store.Update(ctx, func(tx *store.Tx) error {
		for _, story := range announced {
			tx.Announce(string(c.name), story.StreamID, story.Entity)
		}
		tx.Set(c.setting(), state)
		return nil
	})
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.state = state
	}
	return err
}

// Test sends a message without stories, with settings that have passed Check.
func Test(ctx context.Context, name Channel, settings Settings) error {
	refused, err := send(ctx, name, settings, testMessage())
	if err == nil && len(refused) > 0 {
		return fmt.Errorf("it went to the others, but the mail server refused %s", listRefusals(refused))
	}
	return err
}

// Run sends what is due until the context ends.
func (a *Alerts) Run(ctx context.Context) {
	var loops sync.WaitGroup
	defer loops.Wait()
	for _, c := range a.channels {
		loops.Go(func() {
			for ctx.Err() == nil {
				wait := tick
				if err := a.sendDue(ctx, c, time.Now()); err != nil && ctx.Err() == nil {
					// The message may have been sent without being recorded, so a quick retry would send it again.
					zerolog.Ctx(ctx).Error().Err(err).Str("channel", string(c.name)).Msg("cannot keep the state of the alerts")
					wait = maxRetry
				}
				select {
				case <-time.After(wait):
				case <-ctx.Done():
				}
			}
		})
	}
}

// sendDue sends at most one message. It returns only database errors, and records a failure to send in the channel's state.
func (a *Alerts) sendDue(ctx context.Context, c *channel, now time.Time) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	state, commits := a.State(c.name), a.store.Commits()
	if state.On && !state.LacksSecret(c.name) && len(state.Deferred) > 0 && !state.Deferred[0].Due.After(now) {
		return a.sendDeferred(ctx, c, state, now)
	}
	if !state.On || state.LacksSecret(c.name) || state.Due.After(now) || state.Due.IsZero() && commits == c.commits {
		return nil
	}
	if len(state.Pending) == 0 {
		if err := a.choose(ctx, c, &state, now); err != nil {
			return err
		}
	}
	if len(state.Pending) == 0 && state.Due.IsZero() && !state.Daily && now.Sub(state.Cleared) < time.Hour {
		c.commits = commits
		return nil
	}
	// A shutdown now waits until the message has been sent and recorded.
	ctx = context.WithoutCancel(ctx)
	stories := state.Pending
	if len(stories) > 0 {
		m := newMessage(stories)
		refused, err := send(ctx, c.name, state.Settings, m)
		if err != nil {
			zerolog.Ctx(ctx).Warn().Err(err).Str("channel", string(c.name)).Msg("an alert failed, and will be tried again")
			const maxDoublings = 20
			state.Due = now.Add(min(firstRetry<<min(state.Failures, maxDoublings), maxRetry))
			state.Failures, state.Error = state.Failures+1, err.Error()
			return a.keep(ctx, c, state, nil)
		}
		if len(refused) > 0 {
			zerolog.Ctx(ctx).Warn().Str("refused", listRefusals(refused)).Msg("an alert did not go to all its recipients")
		}
		state.Sent, state.Refused = now, nil
		state.noteRefusals(refused, m, now, now.Add(maxDeferral))
	}
	// A message that had to be tried again may have kept later stories waiting.
	isLast := len(stories) < state.form().stories && state.Failures == 0
	state.Pending, state.Due, state.Failures, state.Error = nil, time.Time{}, 0, ""
	if len(stories) == 0 || isLast && state.Daily {
		state.Cleared = state.Chosen
	}
	if state.Daily && isLast {
		state.Due = state.nextDigest(now)
	}
	return a.keep(ctx, c, state, stories)
}

// choose finds the stories of the next message, and stores them as pending.
func (a *Alerts) choose(ctx context.Context, c *channel, state *State, now time.Time) error {
	to := store.Audience{
		Channel: string(c.name), After: state.After, MinScore: state.MinScore, Recommended: state.Recommended,
		Since: cmp.Or(state.Cleared, state.Sent).Add(-newsAge),
	}
	rows, err := a.store.Unannounced(ctx, to, state.form().stories)
	state.Chosen = now
	if err != nil || len(rows) == 0 {
		return err
	}
	for _, row := range rows {
		state.Pending = append(state.Pending, a.describe(row))
	}
	return a.keep(ctx, c, *state, nil)
}
