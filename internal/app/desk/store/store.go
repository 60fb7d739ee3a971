// Package store keeps the desk in one SQLite file.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver

	"github.com/citestream/citestream/internal/standing"
)

// ErrNotFound is the error for a row that does not exist.
var ErrNotFound = errors.New("there is no such recommendation")

// idleReaders is how many read connections stay open between requests, each with its page cache.
const idleReaders = 4

// Store is an open database. It is safe for concurrent use, and reading never waits for writing.
type Store struct {
	writer, readers *sql.DB
	lock            *flock.Flock
	commits         atomic.Int64
	path            string
	// opened is set once the file has passed its checks and migrations. Only then may Close write a checksum for it.
	opened    bool
	backingUp sync.Mutex
	// reading and writing have the prepared statements of the readers and of the writer.
	reading, writing statements
	// ratings give the rows their standing. Only a transaction replaces them.
	ratings atomic.Pointer[standing.Ratings]
}

// Open opens or makes the file, and brings it to the current version. Only one
// program can have it open.
func Open(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	s := &Store{path: path, lock: flock.New(path + ".lock")}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("%s is open in another citestream: stop that one, or choose another folder with --data", path)
	}
	var intact bool
	err = cmp.Or(adoptStaged(path), makePrivate(ctx, path))
	if err == nil {
		intact, err = verifyChecksum(path)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.lock.Unlock())
	}
	// With synchronous(FULL) a commit is on the disk when it returns. auto_vacuum takes effect only in a new file.
	// A batch writes over 1,000 pages, most of which the next one writes again, so checkpoints are rarer than by default.
	address := addressOf(path)
	s.writer, _ = sql.Open("sqlite", address+"&_txlock=immediate&_pragma=auto_vacuum(INCREMENTAL)&_pragma=journal_mode(WAL)"+
		"&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_pragma=cache_size(-32000)&_pragma=temp_store(MEMORY)"+
		"&_pragma=wal_autocheckpoint(4000)")
	// Every write empties the readers' caches, so a large one would only take memory.
	s.readers, _ = sql.Open("sqlite", address+"&_pragma=query_only(1)&_pragma=cache_size(-4000)") // only an unknown driver fails
	s.writer.SetMaxOpenConns(1)
	s.readers.SetMaxIdleConns(idleReaders)
	if !intact {
		err = s.checkStructure(ctx)
	}
	if err == nil {
		err = s.migrate(ctx, migrations)
	}
	if err == nil {
		err = s.cleanLinks(ctx)
	}
	if err == nil {
		err = s.restoreRatings(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.Close())
	}
	s.opened = true
	return s, nil
}

func addressOf(path string) string {
	return "file:" + (&url.URL{Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).EscapedPath() + "?_pragma=busy_timeout(10000)"
}

// Dir returns the folder that holds the file.
func (s *Store) Dir() string { return filepath.Dir(s.path) }

// Close releases the file.
func (s *Store) Close() error {
	return errors.Join(s.readers.Close(), s.closeWriter(), s.lock.Unlock())
}

// Tx is a write transaction. Its methods return no errors: after the first error they do nothing, and Update returns that error.
//
// So a statement that runs for every row says OR FAIL, which spares SQLite the journal for undoing that statement alone.
type Tx struct {
	tx         *sql.Tx
	err        error
	statements map[string]*sql.Stmt
	// touched holds the stories and events of the changed rows, which are arranged again before the commit.
	touched map[group]bool
	ratings *standing.Ratings
	// blocked has the answers of isBlocked. A transaction that changes the blocked domains puts no rows.
	blocked map[string]bool
	// kept has the statements that earlier transactions prepared.
	kept *statements
}

// Update runs change in a transaction, and commits it unless there was an error.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) error {
	s.writing.prepareMissed(ctx, s.writer)
	inner, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = inner.Rollback() }() // it fails after a commit
	tx := &Tx{
		tx: inner, statements: map[string]*sql.Stmt{}, kept: &s.writing,
		touched: map[group]bool{}, blocked: map[string]bool{}, ratings: s.ratings.Load(),
	}
	if err := change(tx); err != nil {
		return err
	}
	tx.arrangeTouched()
	if tx.err != nil {
		return tx.err
	}
	defer s.commits.Add(1)
	return inner.Commit()
}

// Commits counts the updates since Open, so that a reader can tell that nothing has changed.
func (s *Store) Commits() int64 { return s.commits.Load() }

func (tx *Tx) statement(query string) *sql.Stmt {
	if tx.err != nil || tx.statements[query] != nil {
		return tx.statements[query]
	}
	if kept := tx.kept.find(query); kept != nil {
		tx.statements[query] = tx.tx.Stmt(kept)
	} else {
		tx.statements[query], tx.err = tx.tx.Prepare(query)
	}
	return tx.statements[query]
}

func (tx *Tx) exec(query string, args ...any) (result sql.Result) {
	if statement := tx.statement(query); tx.err == nil {
		result, tx.err = statement.Exec(args...)
	}
	return result
}

// insert is exec for a statement that adds one row, whose id it returns.
func (tx *Tx) insert(query string, args ...any) (id int64) {
	if result := tx.exec(query, args...); tx.err == nil {
		id, tx.err = result.LastInsertId()
	}
	return id
}

// each calls scan for each result.
func (tx *Tx) each(query string, args []any, scan func(*sql.Rows) error) {
	if statement := tx.statement(query); tx.err == nil {
		rows, err := statement.Query(args...)
		tx.err = scanAll(rows, err, scan)
	}
}

func (s *Store) each(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	var rows *sql.Rows
	var err error
	s.reading.prepareMissed(ctx, s.readers)
	if statement := s.reading.find(query); statement != nil {
		rows, err = statement.QueryContext(ctx, args...)
	} else {
		rows, err = s.readers.QueryContext(ctx, query, args...)
	}
	return scanAll(rows, err, scan)
}

func scanAll(rows *sql.Rows, err error, scan func(*sql.Rows) error) error {
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// collect returns the one column of a query's results.
func collect[T any](ctx context.Context, s *Store, query string, args ...any) (list []T, err error) {
	err = s.each(ctx, query, args, func(rows *sql.Rows) error {
		list = append(list, *new(T))
		return rows.Scan(&list[len(list)-1])
	})
	return list, err
}

// collectMap returns the second column of a query's results by the first.
func collectMap[T any](ctx context.Context, s *Store, query string, args ...any) (map[string]T, error) {
	values := map[string]T{}
	return values, s.each(ctx, query, args, func(rows *sql.Rows) error {
		var key string
		var value T
		err := rows.Scan(&key, &value)
		values[key] = value
		return err
	})
}

func (tx *Tx) encode(value any) []byte {
	data, err := json.Marshal(value)
	if tx.err == nil {
		tx.err = err
	}
	return data
}

// jsonList returns a list as the argument of json_each, with which one statement serves for lists of any length.
func jsonList[T int64 | string](list []T) string {
	data, _ := json.Marshal(append([]T{}, list...)) // numbers and strings always encode
	return string(data)
}

// decoded scans a JSON column into a value. NULL leaves the value unchanged.
type decoded struct{ into any }

func (d decoded) Scan(column any) error {
	if data, ok := column.([]byte); ok {
		return json.Unmarshal(data, d.into)
	}
	return nil
}

// Set stores a value as JSON in the settings table.
func (tx *Tx) Set(name string, value any) {
	tx.exec("REPLACE INTO settings VALUES (?, ?)", name, tx.encode(value))
}

// Get reads a setting into value. If there is no such setting, value is left unchanged.
func (s *Store) Get(ctx context.Context, name string, value any) error {
	return s.each(ctx, "SELECT value FROM settings WHERE name = ?", []any{name}, func(rows *sql.Rows) error {
		return rows.Scan(decoded{value})
	})
}

// Put stores one setting in a transaction of its own.
func (s *Store) Put(ctx context.Context, name string, value any) error {
	return s.Update(ctx, func(tx *Tx) error {
		tx.Set(name, value)
		return nil
	})
}
