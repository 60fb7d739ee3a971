package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/secret"
)

// The database holds secrets in two places only: the addresses of feeds, and the settings of the wiki, the alerts, the lists and the report.

// uncleanSetting is set while the documents of an earlier version may still hold their feeds' secrets.
const uncleanSetting = "unclean_links"

// makePrivate lets only the owner read a database, and makes its file if there is none.
// SQLite gives the files that it makes beside a database the same permissions.
func makePrivate(ctx context.Context, path string) error {
	const ownerOnly = 0o600
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, ownerOnly)
	if err != nil {
		return err
	}
	file.Close()
	for _, suffix := range []string{"", "-wal", "-shm", "-journal", backupSuffix} {
		// Some file systems have no permissions, and a desk on one must still open.
		if err := os.Chmod(path+suffix, ownerOnly); err != nil && !errors.Is(err, fs.ErrNotExist) {
			zerolog.Ctx(ctx).Warn().Err(err).Msg("cannot keep the desk's file from other users")
		}
	}
	return nil
}

const allAddresses = "SELECT address FROM subscriptions UNION SELECT address FROM feeds"

// SecretAddresses returns the addresses of the feeds, present and past, that have a secret, by their redacted form.
func (s *Store) SecretAddresses(ctx context.Context) (map[string][]string, error) {
	addresses, err := collect[string](ctx, s, allAddresses)
	private := map[string][]string{}
	for _, address := range addresses {
		if redacted := secret.Redact(address); redacted != address {
			private[redacted] = append(private[redacted], address)
		}
	}
	return private, err
}

// secretAddresses returns the addresses of the feeds, present and past, that have a secret.
func (tx *Tx) secretAddresses() (list []string) {
	tx.each(allAddresses, nil, func(rows *sql.Rows) error {
		var address string
		err := rows.Scan(&address)
		if secret.Redact(address) != address {
			list = append(list, address)
		}
		return err
	})
	return list
}

// replaceIn replaces a text in a column of JSON.
func (tx *Tx) replaceIn(table, column, text, with string) {
	inJSON := func(s string) string { return strings.Trim(string(tx.encode(s)), `"`) }
	tx.exec(fmt.Sprintf("UPDATE %s SET %s = CAST(replace(CAST(%[2]s AS TEXT), ?1, ?2) AS BLOB) WHERE instr(%[2]s, CAST(?1 AS BLOB))",
		table, column), inJSON(text), inJSON(with))
}

// cleanLinks removes the feeds' secrets from the documents that an earlier version stored.
func (s *Store) cleanLinks(ctx context.Context) error {
	var unclean bool
	if err := s.Get(ctx, uncleanSetting, &unclean); err != nil || !unclean {
		return err
	}
	return s.Update(ctx, func(tx *Tx) error {
		tx.cleanStories()
		tx.exec("DELETE FROM settings WHERE name = ?", uncleanSetting)
		return nil
	})
}

// cleanStories removes the feeds' keys from all that is stored of the stories.
func (tx *Tx) cleanStories() {
	columns := [][2]string{
		{"documents", "body"}, {"provenance", "record"}, {"details", "card"}, {"details", "observation"}, {"citations", "fields"},
	}
	// A search feed has an address for each name, all with the same keys.
	distinct := map[string]secret.Keys{}
	for _, address := range tx.secretAddresses() {
		tx.exec(`UPDATE provenance SET record = CAST(json_set(CAST(record AS TEXT), '$.feed', ?2) AS BLOB)
			WHERE CAST(record AS TEXT) ->> '$.feed' = ?1`, address, secret.Redact(address))
		keys := secret.KeysOf(address)
		distinct[fmt.Sprint(keys)] = keys
	}
	for _, keys := range distinct {
		for _, trace := range slices.Compact(keys.Traces()) {
			for _, at := range columns {
				tx.cleanColumn(at[0], at[1], trace, keys)
			}
		}
	}
}

var (
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	wholeLink  = regexp.MustCompile(`^(?i:https?)://\S+$`)
)

// cleanColumn removes keys from those values of a column of JSON that have a trace of them.
func (tx *Tx) cleanColumn(table, column, trace string, keys secret.Keys) {
	clean := func(quoted []byte) []byte {
		var text string
		if json.Unmarshal(quoted, &text) != nil {
			return quoted
		}
		cleaned := keys.Text(text)
		if wholeLink.MatchString(text) {
			cleaned = keys.Link(text)
		}
		if cleaned == text {
			return quoted
		}
		return tx.encode(cleaned)
	}
	key := "stream_id"
	if table == "details" {
		key = "rowid"
	}
	// The values are read one at a time, since every story of a large desk may have the key.
	var ids []any
	tx.each(fmt.Sprintf("SELECT %s FROM %s WHERE instr(%s, CAST(? AS BLOB))", key, table, column), []any{trace}, func(rows *sql.Rows) error {
		ids = append(ids, nil)
		return rows.Scan(&ids[len(ids)-1])
	})
	for _, id := range ids {
		var value []byte
		tx.each(fmt.Sprintf("SELECT %s FROM %s WHERE %s = ?", column, table, key), []any{id},
			func(rows *sql.Rows) error { return rows.Scan(&value) })
		var observation *filter.Observation
		if column == "observation" && tx.err == nil { // as JSON, which stays readable
			tx.err = unpacked{&observation}.Scan(value)
			value = tx.encode(observation)
		}
		if cleaned := jsonString.ReplaceAllFunc(value, clean); !bytes.Equal(cleaned, value) {
			tx.exec(fmt.Sprintf("UPDATE %s SET %s = ? WHERE %s = ?", table, column, key), cleaned, id)
		}
	}
}

// removeSecrets takes every secret out of a backup. What is left of each setting shows that its secret is missing.
func (tx *Tx) removeSecrets() {
	tx.cleanStories()
	// A restored backup must not revive a link that has since been revoked.
	tx.exec("UPDATE editors SET digest = ''")
	for i, address := range tx.secretAddresses() {
		tx.exec("DELETE FROM subscriptions WHERE address = ? AND removed", address)
		// Two addresses may differ only in their secrets.
		tx.exec(`UPDATE subscriptions SET address = ?2 || iif(EXISTS (SELECT 1 FROM subscriptions WHERE address = ?2), '#' || ?3, '')
			WHERE address = ?1 AND address <> ?2`, address, secret.Redact(address), i)
		tx.exec("UPDATE OR REPLACE feeds SET address = ?2 WHERE address = ?1", address, secret.Redact(address))
	}
	// Errors that an earlier version stored may quote a secret, and a redirect may have led to an address with another one.
	tx.exec(`UPDATE feeds SET state = CAST(json_remove(json_set(CAST(state AS TEXT), '$.address', address),
		'$.moved_to', '$.error', '$.warning') AS BLOB)`)
	tx.exec(`UPDATE settings SET value = CAST(json_remove(CAST(value AS TEXT), '$.password', '$.url', '$.error', '$.token') AS BLOB)
		WHERE name LIKE 'alerts/%' OR name LIKE 'list/%' OR name IN ('wiki', 'report')`)
	var api string
	tx.each("SELECT coalesce(CAST(value AS TEXT) ->> '$.api', '') FROM settings WHERE name = 'wiki'", nil,
		func(rows *sql.Rows) error { return rows.Scan(&api) })
	if redacted := secret.Redact(api); redacted != api {
		tx.replaceIn("settings", "value", api, redacted)
	}
}
