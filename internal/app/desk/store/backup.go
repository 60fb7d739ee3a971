package store

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A copy is made under backupSuffix, and one that is to be restored waits under stagedSuffix.
const backupSuffix, stagedSuffix = ".backup-in-progress", ".restored"

// Backup makes a consistent copy of the database and passes it to send, without blocking readers or writers.
// The copy has no secrets.
func (s *Store) Backup(ctx context.Context, send func(content io.Reader, size int64) error) error {
	s.backingUp.Lock()
	defer s.backingUp.Unlock()
	// The copy is made beside the database, since the temporary folder may be small.
	// With a fixed name, crashes leave at most one behind.
	path := s.path + backupSuffix
	os.Remove(path)
	defer os.Remove(path)
	if err := makePrivate(ctx, path); err != nil {
		return err
	}
	if err := execOn(ctx, s.path, "VACUUM INTO ?", path); err != nil {
		return err
	}
	copied := &Store{}
	copied.writer, _ = sql.Open("sqlite", addressOf(path)+"&_pragma=secure_delete(ON)") // only an unknown driver fails
	err := copied.Update(ctx, func(tx *Tx) error {
		tx.removeSecrets()
		return nil
	})
	if err := errors.Join(err, copied.writer.Close()); err != nil {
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

// BackupFile is a backup that lies beside the database.
type BackupFile struct {
	Name               string
	Modified           time.Time
	Entities, Verdicts int
}

// BackupsBeside returns the backups in the database's folder, the latest first.
func (s *Store) BackupsBeside(ctx context.Context) (list []BackupFile) {
	entries, _ := os.ReadDir(s.Dir()) // a folder that cannot be listed offers none
	for _, entry := range entries {
		info, err := entry.Info()
		path := filepath.Join(s.Dir(), entry.Name())
		if err != nil || !info.Mode().IsRegular() || filepath.Ext(path) != ".db" || path == s.path {
			continue
		}
		backup := BackupFile{Name: entry.Name(), Modified: info.ModTime()}
		db, _ := sql.Open("sqlite", addressOf(path)+"&immutable=1")
		// The settings tell the review of a run or of a topic, whose database has the same form.
		err = db.QueryRowContext(ctx, `SELECT (SELECT count(*) FROM entities), (SELECT count(*) FROM rows WHERE level IS NOT NULL OR mark <> '')
			WHERE NOT EXISTS (SELECT 1 FROM settings WHERE name IN ('run', 'run_with_text', 'position'))`).Scan(&backup.Entities, &backup.Verdicts)
		if errors.Join(err, db.Close()) == nil {
			list = append(list, backup)
		}
	}
	slices.SortFunc(list, func(a, b BackupFile) int { return b.Modified.Compare(a.Modified) })
	return list
}

// Stage checks and upgrades a copy of a backup, which replaces the database when that is next opened. The backup stays as it is.
func (s *Store) Stage(ctx context.Context, backup BackupFile) error {
	s.backingUp.Lock()
	defer s.backingUp.Unlock()
	path := s.path + backupSuffix
	for _, suffix := range []string{"", ".lock", checksumSuffix} {
		os.Remove(path + suffix)
		defer os.Remove(path + suffix)
	}
	err := makePrivate(ctx, path)
	if err == nil {
		err = execOn(ctx, filepath.Join(s.Dir(), backup.Name), "VACUUM INTO ?", path)
	}
	if err != nil {
		return err
	}
	copied, err := Open(ctx, path)
	if err != nil {
		return err
	}
	if err := copied.Close(); err != nil {
		return err
	}
	return os.Rename(path, s.path+stagedSuffix)
}

// adoptStaged replaces a database with the backup that Stage has prepared, if there is one.
func adoptStaged(path string) error {
	if _, err := os.Stat(path + stagedSuffix); err != nil {
		return nil //nolint:nilerr // there is none
	}
	for _, suffix := range []string{"-wal", "-shm", checksumSuffix} {
		os.Remove(path + suffix)
	}
	return os.Rename(path+stagedSuffix, path)
}
