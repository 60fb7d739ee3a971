package trec

// A topics file is one JSON object:
//
//	2012  "topic_names": titles of English Wikipedia
//	2013  "targets": objects with target_id, entity_type and group
//	2014  "targets": objects with target_id, entity_type, canonical_name,
//	      external_profile and training_time_range_end

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// maxTopicsSize is a thousand times the size of the largest official file.
const maxTopicsSize = 64 << 20

// Topics is the set of entities that a year's track asked about.
type Topics struct {
	// SetID is the topic_set_id for a run's header. The 2014 file has none.
	SetID   string
	Targets []Target
}

// Target is an entity in a topics file.
type Target struct {
	// ID is as the file gives it.
	ID string
	// Name is the canonical name, else the title in a Wikipedia id. It is empty
	// for an entity that has only a Twitter handle.
	Name string
	// Type is PER, ORG, FAC or empty.
	Type  string
	Group string
	// Profiles are the URLs of pages about the entity.
	Profiles []string
	// TrainUntil is the exclusive end of the entity's own training period, and
	// so the start of its test period. Only 2014 has it.
	TrainUntil time.Time
	// Excluded marks an entity of 2014 whose training range is null: it is
	// listed, but is not a target of the filtering task.
	Excluded bool
}

// DecodeTopics reads the text of a topics file of any year, of up to 64 MiB.
func DecodeTopics(r io.Reader) (*Topics, error) {
	text, err := io.ReadAll(io.LimitReader(input.Text(r), maxTopicsSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxTopicsSize:
		return nil, fmt.Errorf("larger than the limit of %d MiB for a topics file", maxTopicsSize>>20)
	case !utf8.Valid(text):
		return nil, errNotUTF8
	}
	var file struct {
		SetID   string       `json:"topic_set_id"`
		Names   []string     `json:"topic_names"`
		Targets []jsonTarget `json:"targets"`
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("not a TREC topics file, which is one JSON object: %w", err)
	}
	for _, name := range file.Names {
		file.Targets = append(file.Targets, jsonTarget{ID: name})
	}
	if len(file.Targets) == 0 {
		return nil, errors.New(`no entities: a TREC topics file lists them under "topic_names" or "targets"`)
	}
	topics := &Topics{SetID: file.SetID}
	for i, raw := range file.Targets {
		target, err := raw.target()
		if err != nil {
			return nil, fmt.Errorf("entity %d: %w", i+1, err)
		}
		topics.Targets = append(topics.Targets, target)
	}
	return topics, nil
}

type jsonTarget struct {
	ID       string          `json:"target_id"`
	Name     string          `json:"canonical_name"`
	Type     string          `json:"entity_type"`
	Group    string          `json:"group"`
	Profiles []string        `json:"external_profile"`
	LastHour json.RawMessage `json:"training_time_range_end"` // null and absent differ
}

func (j jsonTarget) target() (Target, error) {
	t := Target{
		ID: strings.TrimSpace(j.ID), Name: strings.TrimSpace(j.Name), Type: strings.ToUpper(strings.TrimSpace(j.Type)),
		Group: strings.TrimSpace(j.Group), Profiles: j.Profiles, Excluded: string(j.LastHour) == "null",
	}
	if t.ID == "" {
		return t, errors.New("it has no target_id")
	}
	if key := Key(t.ID); t.Name == "" && !strings.HasPrefix(key, "//") {
		t.Name = strings.ReplaceAll(key, "_", " ")
	}
	if j.LastHour != nil && !t.Excluded {
		hour, err := time.Parse(dateHour, strings.Trim(string(j.LastHour), `" `))
		if err != nil {
			return t, fmt.Errorf("training_time_range_end is %.40s: write an hour such as \"2012-01-31-15\", or null", j.LastHour)
		}
		t.TrainUntil = hour.Add(time.Hour)
	}
	return t, nil
}
