package store

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"os"
)

// Backup makes a consistent copy of the database and passes it to send, without blocking readers or writers.
// Stored passwords are removed from the copy, because the page never reveals them.
func (s *Store) Backup(ctx context.Context, send func(content io.Reader, size int64) error) error {
	s.backingUp.Lock()
	defer s.backingUp.Unlock()
	// The copy is made beside the database, since the temporary folder may be small.
	// With a fixed name, crashes leave at most one behind.
	path := s.path + ".backup-in-progress"
	os.Remove(path)
	defer os.Remove(path)
	if err := execOn(ctx, s.path, "VACUUM INTO ?", path); err != nil {
		return err
	}
	err := execOn(ctx, path, `PRAGMA secure_delete = ON;
		UPDATE settings SET value = CAST(json_remove(CAST(value AS TEXT), '$.password') AS BLOB) WHERE instr(value, CAST('"password"' AS BLOB))`)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return send(file, info.Size())
}

// execOn runs a statement on a database file through a connection of its own.
func execOn(ctx context.Context, path, statement string, args ...any) error {
	db, _ := sql.Open("sqlite", addressOf(path)) // only an unknown driver fails
	_, err := db.ExecContext(ctx, statement, args...)
	return errors.Join(err, db.Close())
}
