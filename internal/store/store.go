// Package store keeps a sensor network's state in a database. All SQL is here, and only sqlite.go
// and the column types of the schema are particular to SQLite.
//
// Several processes may share a store, so nothing relies on memory. A caller reads a Device, decides,
// and writes on the condition that the device is still as it was read. Otherwise it gets ErrConflict.
package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

var (
	// ErrNotFound says that there is no such row.
	ErrNotFound = errors.New("not found")
	// ErrConflict says that nothing was written, because what the caller had read is out of date.
	ErrConflict = errors.New("the device changed meanwhile")
)

// Store is safe for concurrent use. A write is on disk when it returns.
type Store struct {
	db      *sql.DB
	readers *session

	writing sync.Mutex
	conn    *sql.Conn
	writer  *session

	queue   chan *change
	stopped chan struct{}
}

func start(db *sql.DB) (*Store, error) {
	conn, err := db.Conn(context.Background())
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s := &Store{
		db: db, readers: &session{prepare: db.PrepareContext}, conn: conn, writer: &session{prepare: conn.PrepareContext},
		queue: make(chan *change, maxBatch), stopped: make(chan struct{}),
	}
	go s.commitBatches()
	return s, nil
}

// Close must follow every other call.
func (s *Store) Close() error {
	close(s.queue)
	<-s.stopped
	return errors.Join(s.writer.close(), s.readers.close(), s.conn.Close(), s.db.Close())
}

// A session runs statements, and prepares each only once.
type session struct {
	prepare    func(context.Context, string) (*sql.Stmt, error)
	statements sync.Map
}

func (s *session) statement(query string) (*sql.Stmt, error) {
	known, found := s.statements.Load(query)
	if !found {
		fresh, err := s.prepare(context.Background(), query)
		if err != nil {
			return nil, err
		}
		if known, found = s.statements.LoadOrStore(query, fresh); found {
			_ = fresh.Close() // never used
		}
	}
	statement, _ := known.(*sql.Stmt)
	return statement, nil
}

func (s *session) close() (err error) {
	for _, known := range s.statements.Range {
		statement, _ := known.(*sql.Stmt)
		err = errors.Join(err, statement.Close())
	}
	return err
}

// count runs a statement, and returns how many rows it changed.
func (s *session) count(query string, args ...any) (int64, error) {
	statement, err := s.statement(query)
	if err != nil {
		return 0, err
	}
	result, err := statement.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (s *session) exec(query string, args ...any) error {
	_, err := s.count(query, args...)
	return err
}

// conditional runs a statement that conflicts if it changes no row.
func (s *session) conditional(query string, args ...any) error {
	changed, err := s.count(query, args...)
	if err == nil && changed == 0 {
		return ErrConflict
	}
	return err
}

// all returns a query's rows. The function columns says where in a T each column goes.
func all[T any](s *session, columns func(*T) []any, query string, args ...any) ([]T, error) {
	statement, err := s.statement(query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return nil, err
	}
	var found []T
	for err == nil && rows.Next() {
		found = append(found, *new(T))
		err = rows.Scan(columns(&found[len(found)-1])...)
	}
	return found, errors.Join(err, rows.Err(), rows.Close())
}

// one returns a query's first row, or ErrNotFound.
func one[T any](s *session, columns func(*T) []any, query string, args ...any) (T, error) {
	found, err := all(s, columns, query, args...)
	if err == nil && len(found) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		return *new(T), err
	}
	return found[0], nil
}

func only[T any](value *T) []any { return []any{value} }

// scanRows is how many rows a long scan reads at a time. In between it holds no connection or snapshot.
const scanRows = 256

// scan yields the rows of one page after another. Page gets the last row so far, or a zero one.
func scan[T any](yield func(T, error) bool, page func(last T) ([]T, error)) {
	for last := *new(T); ; {
		rows, err := page(last)
		if err != nil {
			yield(last, err)
			return
		}
		for _, last = range rows {
			if !yield(last, nil) {
				return
			}
		}
		if len(rows) < scanRows {
			return
		}
	}
}
