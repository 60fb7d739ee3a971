package trec

import (
	"cmp"
	"encoding/json"
	"maps"
)

// Header is the JSON object on a run file's first line. The track requires its
// six named keys, so a writer fills in those that are empty.
type Header struct {
	TeamID     string
	SystemID   string
	TaskID     string
	TopicSetID string
	CorpusID   string
	RunType    string
	// Extra holds any other keys.
	Extra map[string]any
}

func (h *Header) required() map[string]*string {
	return map[string]*string{
		"team_id": &h.TeamID, "system_id": &h.SystemID, "task_id": &h.TaskID,
		"topic_set_id": &h.TopicSetID, "corpus_id": &h.CorpusID, "run_type": &h.RunType,
	}
}

func (h Header) withDefaults() Header {
	h.TeamID = cmp.Or(h.TeamID, "citestream")
	h.SystemID = cmp.Or(h.SystemID, "citestream")
	h.TaskID = cmp.Or(h.TaskID, "kba-ccr")
	h.TopicSetID = cmp.Or(h.TopicSetID, "unspecified")
	h.CorpusID = cmp.Or(h.CorpusID, "unspecified")
	h.RunType = cmp.Or(h.RunType, "automatic")
	return h
}

// MarshalJSON writes the required keys and the extra ones as one object.
func (h Header) MarshalJSON() ([]byte, error) {
	object := map[string]any{}
	maps.Copy(object, h.Extra)
	for key, value := range h.required() {
		object[key] = *value
	}
	return json.Marshal(object)
}

// UnmarshalJSON reads any JSON object.
func (h *Header) UnmarshalJSON(text []byte) error {
	var object map[string]any
	if err := json.Unmarshal(text, &object); err != nil {
		return err
	}
	*h = Header{Extra: object}
	for key, value := range h.required() {
		*value, _ = object[key].(string)
		delete(object, key)
	}
	return nil
}
