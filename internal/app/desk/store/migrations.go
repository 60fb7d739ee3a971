package store

import (
	"context"
	"fmt"
)

// migrations[i] has the steps that take a file from version i to version i+1.
// A new file goes through all of them. PRAGMA user_version holds the version.
//
// A released version never changes, because a desk that is at that version would skip the new step. To change the schema, add a
// step to the last version if that is not yet released. Otherwise add a version in a file of its own, and a fixture of the
// version before it, written by its release.
var migrations = [][]string{{version1}, version2, version3}

// migrate runs the steps that the file lacks in one transaction, so that a failure leaves it as it was.
func (s *Store) migrate(ctx context.Context, versions [][]string) error {
	return s.Update(ctx, func(tx *Tx) error {
		var version int
		if err := tx.tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
			return err
		}
		if version > len(versions) {
			return fmt.Errorf("the file has schema version %d and this program reads up to %d: upgrade citestream", version, len(versions))
		}
		for ; version < len(versions); version++ {
			for _, step := range versions[version] {
				if _, err := tx.tx.Exec(step); err != nil {
					return fmt.Errorf("cannot upgrade the file to schema version %d: %w", version+1, err)
				}
			}
		}
		_, err := tx.tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", version))
		return err
	})
}
