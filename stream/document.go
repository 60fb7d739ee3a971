// Package stream reads time-stamped documents from files.
package stream

import "time"

// Document is one item of the stream. Its JSON form is the JSON Lines format.
// A reader gives it a StreamID, a Time in UTC, and a Title or a Text; all its
// strings are valid UTF-8.
type Document struct {
	// StreamID is "<epoch seconds>-<32 hex digits>", as in TREC.
	StreamID string `json:"stream_id"`
	// ID is the user's own name for the document, if it has one.
	ID        string    `json:"id,omitempty"`
	Time      time.Time `json:"time"`
	Source    string    `json:"source,omitempty"`
	URL       string    `json:"url,omitempty"`
	Author    string    `json:"author,omitempty"`
	Publisher string    `json:"publisher,omitempty"`
	Language  string    `json:"language,omitempty"`
	Title     string    `json:"title,omitempty"`
	Text      string    `json:"text,omitempty"`
	// Folder is the hour of the hour folder that it was read from, if any. It is
	// no part of the JSON form.
	Folder time.Time `json:"-"`
}
