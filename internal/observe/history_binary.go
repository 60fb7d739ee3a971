package observe

import (
	"cmp"
	"encoding/binary"
	"errors"
	"time"

	"github.com/citestream/citestream/internal/extract"
)

// The binary form of a History is a byte with the version, and then for each document:
//
//	time, story began    each as seconds and nanoseconds, in varints
//	stream id, story     each as a varint length and bytes; the story is empty if it is the stream id
//	fingerprint          16 little-endian words of 64 bits
//	event                like the story
//	gist                 gistBytes bytes, as Gist.appendBytes writes them
//
// Version 1 has no event and no gist.
const binaryHistoryVersion = 2

var (
	errDamagedHistory = errors.New("the history is damaged")
	// ErrNewerHistory is the error for a history of a later format version.
	ErrNewerHistory = errors.New("the history is from a newer version of citestream")
)

// MarshalBinary is like MarshalJSON, but smaller and much quicker. It keeps times in UTC.
func (h History) MarshalBinary() ([]byte, error) {
	const usualBytes = 300
	data := append(make([]byte, 0, 1+usualBytes*len(h.signatures)), binaryHistoryVersion)
	for i := range h.groups {
		seen := h.entry(i)
		for _, at := range []time.Time{seen.Time, seen.StoryBegan} {
			data = binary.AppendVarint(binary.AppendVarint(data, at.Unix()), int64(at.Nanosecond()))
		}
		if seen.Story == seen.StreamID {
			seen.Story = ""
		}
		for _, text := range []string{seen.StreamID, seen.Story} {
			data = append(binary.AppendVarint(data, int64(len(text))), text...)
		}
		sketch := h.bins(i)
		for _, word := range sketch.words() {
			data = binary.LittleEndian.AppendUint64(data, *word)
		}
		if seen.Event == seen.StreamID {
			seen.Event = ""
		}
		data = h.gists[i].appendBytes(append(binary.AppendVarint(data, int64(len(seen.Event))), seen.Event...))
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (h *History) UnmarshalBinary(data []byte) error {
	*h = History{}
	if len(data) == 0 || data[0] == 0 {
		return errDamagedHistory
	} else if data[0] > binaryHistoryVersion {
		return ErrNewerHistory
	}
	r := historyReader{data: data[1:]}
	for len(r.data) > 0 {
		var seen historyEntry
		seen.Time, seen.StoryBegan, seen.StreamID, seen.Story = r.time(), r.time(), r.text(), r.text()
		if seen.Story == "" {
			seen.Story = seen.StreamID
		}
		var sketch bins
		for _, word := range sketch.words() {
			if bytes := r.bytes(8); bytes != nil {
				*word = binary.LittleEndian.Uint64(bytes)
			}
		}
		var gist Gist
		if data[0] > 1 {
			seen.Event = cmp.Or(r.text(), seen.StreamID)
			r.damaged = !gist.setBytes(r.bytes(gistBytes)) || r.damaged
		}
		if r.damaged {
			return errDamagedHistory
		}
		h.restore(seen, sketch, gist)
	}
	return nil
}

func (b *bins) words() (words [2 * extract.FingerprintBins / 8]*uint64) {
	for i := range b.low {
		words[2*i], words[2*i+1] = &b.low[i], &b.high[i]
	}
	return words
}

// historyReader decodes the binary form of a History. When the data runs out, it returns zero values and sets
// damaged, so that the caller checks only once.
type historyReader struct {
	data    []byte
	damaged bool
}

func (r *historyReader) bytes(count int64) (bytes []byte) {
	if count < 0 || count > int64(len(r.data)) {
		r.damaged = true
		return nil
	}
	bytes, r.data = r.data[:count], r.data[count:]
	return bytes
}

func (r *historyReader) number() int64 {
	number, size := binary.Varint(r.data)
	if size <= 0 {
		r.damaged = true
		return 0
	}
	r.data = r.data[size:]
	return number
}

func (r *historyReader) time() time.Time { return time.Unix(r.number(), r.number()).UTC() }
func (r *historyReader) text() string    { return string(r.bytes(r.number())) }
