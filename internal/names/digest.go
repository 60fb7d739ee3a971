package names

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/citestream/citestream/entities"
)

// Digest sums up all that decides what a matcher finds for an entity: two entities with one digest have the same
// matches in every text. Most edits of a profile leave it unchanged. Another release may give another digest.
func Digest(entity entities.Entity) string {
	n, hash := *newEntityNames(entity), sha256.New()
	// The structs are printed whole, so that a new field counts too. They must hold no pointers.
	fmt.Fprintf(hash, "%#v", n)
	return hex.EncodeToString(hash.Sum(nil))
}
