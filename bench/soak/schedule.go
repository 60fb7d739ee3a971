package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/internal/app/kafka"
	"github.com/citestream/citestream/internal/app/kafka/broker"
)

const (
	sessionTimeout = 3 * time.Second
	// longestSchedule is the time after which a schedule counts as stuck.
	longestSchedule = 6 * time.Minute
	// brokerFaults is the share of the faults that strike a broker.
	brokerFaults = 0.2
)

// schedule is one pass of the documents through topics of its own.
type schedule struct {
	*soak
	random *rand.Rand
	prefix string
	// running has the processes and the faults that last a while.
	running *errgroup.Group

	mu   sync.Mutex
	done []string
}

func newSchedule(s *soak, seed uint64) *schedule {
	return &schedule{soak: s, random: rand.New(rand.NewPCG(seed, 0)), prefix: fmt.Sprint("soak-", seed)}
}

// stage is a program that is started again whenever it has been killed.
type stage struct {
	name string
	args []string

	mu      sync.Mutex
	process *os.Process
}

// signal reports false if the program is not running.
func (st *stage) signal(signal syscall.Signal) bool {
	st.mu.Lock()
	defer st.mu.Unlock()
	return st.process != nil && st.process.Signal(signal) == nil
}

// run carries out the schedule, and returns the faults that took effect.
func (s *schedule) run(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, longestSchedule)
	defer cancel()
	flags := broker.Flags{Brokers: s.cluster.addresses(), TopicPrefix: s.prefix, ConnectTimeout: longestSchedule, RetryFor: longestSchedule}
	// Short segments, so that the brokers compact the histories while the faults happen.
	topics, err := broker.Create(ctx, flags, broker.TopicFlags{
		Partitions: 1 + s.random.IntN(4), TopicConfig: map[string]string{"segment.ms": "2000", "min.cleanable.dirty.ratio": "0.01"},
	})
	if err != nil {
		return nil, err
	}
	defer topics.Close()
	stages := s.stages()
	var running context.Context
	s.running, running = errgroup.WithContext(ctx)
	for i, st := range stages {
		s.running.Go(func() error { return s.supervise(running, st, fmt.Sprint(st.name, "-", i)) })
	}
	for range *faults {
		s.planFault(running, stages)
	}
	if err := s.running.Wait(); err != nil {
		return s.done, err
	}
	if err := s.compare(ctx, topics); err != nil {
		return s.done, err
	}
	_ = topics.Delete(ctx) // it may fail while a broker is down, and the cluster is removed in the end
	return s.done, os.RemoveAll(s.path(s.prefix))
}

func (s *schedule) stages() []*stage {
	speed := s.span.Seconds() / duration.Seconds()
	stages := []*stage{{name: "ingest",
		args: []string{"ingest", "docs", s.path("docs.jsonl"), "--batch", "hour", "--speed", fmt.Sprint(speed)}}}
	worker := []string{"--entities", s.entities, "--until-end", "--session-timeout", sessionTimeout.String(), "--commit-interval", "200ms"}
	for range 2 {
		stages = append(stages,
			&stage{name: "extract", args: append([]string{"scorer", "extract"}, worker...)},
			&stage{name: "rank", args: append([]string{"scorer", "rank", "--model", s.path("model")}, worker...)})
	}
	return stages
}

func (s *schedule) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.path(args[0]), args[1:]...)
	cmd.Args = append(cmd.Args, "--brokers", strings.Join(s.cluster.addresses(), ","), "--topic-prefix", s.prefix,
		"--connect-timeout", longestSchedule.String())
	return cmd
}

// supervise restarts the program each time it is killed, and returns when it ends by itself.
func (s *schedule) supervise(ctx context.Context, st *stage, logName string) error {
	if err := os.MkdirAll(s.path(s.prefix), 0o755); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.path(s.prefix), logName+".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	for {
		cmd := s.command(ctx, st.args...)
		cmd.Stderr = log
		if err := cmd.Start(); err != nil {
			return err
		}
		st.mu.Lock()
		st.process = cmd.Process
		st.mu.Unlock()
		err := cmd.Wait()
		if err == nil {
			return nil
		}
		if cmd.ProcessState.Exited() || ctx.Err() != nil {
			return fmt.Errorf("%s: %w", logName, errors.Join(err, ctx.Err()))
		}
	}
}

// planFault draws a fault and its time. It strikes unless its target has finished by then.
func (s *schedule) planFault(ctx context.Context, stages []*stage) {
	at := time.Duration(s.random.Int64N(int64(*duration)))
	// Most freezes outlast the session, so that another worker takes the partitions.
	lasting := sessionTimeout/2 + time.Duration(s.random.Int64N(int64(2*sessionTimeout)))
	kills, strikesBroker := s.random.IntN(2) == 0, s.random.Float64() < brokerFaults
	target, node := stages[s.random.IntN(len(stages))], 1+s.random.IntN(brokerCount)
	s.running.Go(func() (err error) {
		select {
		case <-time.After(at):
		case <-ctx.Done():
			return nil
		}
		var struck bool
		var fault string
		switch {
		case strikesBroker && kills:
			fault = "kill a broker"
			struck, err = s.cluster.disturb(node, "kill", "start", lasting)
		case strikesBroker:
			fault = "freeze a broker"
			struck, err = s.cluster.disturb(node, "freeze", "thaw", 2*lasting)
		case kills:
			fault, struck = "kill "+target.name, target.signal(syscall.SIGKILL)
		default:
			fault, struck = "freeze "+target.name, target.signal(syscall.SIGSTOP)
			time.Sleep(lasting)
			target.signal(syscall.SIGCONT)
		}
		if struck {
			s.mu.Lock()
			s.done = append(s.done, fault)
			s.mu.Unlock()
		}
		return err
	})
}

// compare checks the run file, and every message of the scores topic, a repeated one too.
func (s *schedule) compare(ctx context.Context, topics *broker.Cluster) error {
	runFile, err := s.command(ctx, "scorer", "collect", "--out", "-").Output()
	if err != nil {
		return fmt.Errorf("scorer collect: %w", err)
	}
	missing := maps.Clone(s.scores)
	_, err = kafka.ReadScores(ctx, topics, kafka.ReadFlags{}, func(got kafka.Score) error {
		key := pair{got.StreamID, got.Entity}
		delete(missing, key)
		if want := s.scores[key]; got.Confidence != want.Confidence || got.Story != want.Story {
			return fmt.Errorf("got %+v, want %+v", got.Score, want)
		}
		return nil
	})
	if err == nil && (len(missing) > 0 || !bytes.Equal(runFile, s.runFile)) {
		err = fmt.Errorf("the run file differs, and %d scores are missing", len(missing))
	}
	return err
}
