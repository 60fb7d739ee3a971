package filter

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"sync"
)

// setID derives the model's id from its content, and marks it as having the current format version.
func (m *Model) setID() error {
	weights, err := json.Marshal(&m.modelParts)
	m.version, m.info.ID, m.lateID = modelVersion, m.info.idFor(checksumOf(weights)), nil
	return err
}

// setIDLate is like setID, but leaves the work until the id is asked for. A desk corrects its models at every verdict, and never asks.
func (m *Model) setIDLate() {
	m.version, m.lateID = modelVersion, sync.OnceValue(func() string {
		weights, _ := json.Marshal(&m.modelParts) // Encode reports the error
		return m.info.idFor(checksumOf(weights))
	})
}

// idFor returns the id of a model whose weights have that checksum. The id also covers every header field
// that affects a Score.
func (info Info) idFor(checksum string) string {
	return checksumOf(fmt.Appendf(nil, "%s %s %d", checksum, info.Scenario, info.Cutoff))
}

func checksumOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:8])
}
