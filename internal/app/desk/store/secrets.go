package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/desk/secret"
)

// The database holds secrets in three places only: the addresses of feeds, the wiki's settings, and the alerts' settings.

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

// secretAddresses returns the addresses of the feeds, present and past, that have a secret.
func (tx *Tx) secretAddresses() (list []string) {
	tx.each("SELECT address FROM subscriptions UNION SELECT address FROM feeds", nil, func(rows *sql.Rows) error {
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
	columns := [][2]string{
		{"documents", "body"}, {"provenance", "record"}, {"details", "card"}, {"details", "observation"}, {"citations", "fields"},
	}
	return s.Update(ctx, func(tx *Tx) error {
		parameters := map[string]bool{}
		for _, address := range tx.secretAddresses() {
			tx.exec(`UPDATE provenance SET record = CAST(json_set(CAST(record AS TEXT), '$.feed', ?2) AS BLOB)
				WHERE CAST(record AS TEXT) ->> '$.feed' = ?1`, address, secret.Redact(address))
			for _, parameter := range secret.Parameters(address) {
				parameters[parameter] = true
			}
		}
		for parameter := range parameters {
			for _, at := range columns {
				tx.replaceIn(at[0], at[1], parameter+"&", "")
				tx.replaceIn(at[0], at[1], "&"+parameter, "")
				tx.replaceIn(at[0], at[1], "?"+parameter, "")
			}
		}
		tx.exec("DELETE FROM settings WHERE name = ?", uncleanSetting)
		return nil
	})
}

// removeSecrets takes every secret out of a backup. What is left of each setting shows that its secret is missing.
func (tx *Tx) removeSecrets() {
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
	tx.exec(`UPDATE settings SET value = CAST(json_remove(CAST(value AS TEXT), '$.password', '$.url', '$.error') AS BLOB)
		WHERE name LIKE 'alerts/%' OR name = 'wiki'`)
	var api string
	tx.each("SELECT coalesce(CAST(value AS TEXT) ->> '$.api', '') FROM settings WHERE name = 'wiki'", nil,
		func(rows *sql.Rows) error { return rows.Scan(&api) })
	if redacted := secret.Redact(api); redacted != api {
		tx.replaceIn("settings", "value", api, redacted)
	}
}
