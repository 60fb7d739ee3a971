// Package broker reads and writes the topics of one prefix, with retries, and
// runs consumer groups over them. It does not look inside messages.
//
// It uses kafka-go's Client, not its Reader and Writer: a stage has to choose
// each message's partition, and to hear of an offset that no longer exists,
// where a Reader skips ahead.
package broker

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	kafkago "github.com/segmentio/kafka-go"
	"golang.org/x/sync/semaphore"
)

const (
	clientID       = "citestream"
	dialTimeout    = 10 * time.Second
	requestTimeout = 30 * time.Second
	firstBackoff   = 50 * time.Millisecond
	maxBackoff     = 3 * time.Second
	// quietBackoff is the wait up to which retries are not logged, since a new topic or leader always takes a moment.
	quietBackoff = 4 * firstBackoff
)

// Cluster is a connection to the topics of one prefix. It is safe for concurrent use.
type Cluster struct {
	flags      Flags
	transport  *kafkago.Transport
	client     *kafkago.Client
	partitions int
	// failing counts the calls that are waiting to try again.
	failing atomic.Int64
	// largeDocuments limits the decompressed bytes that the Readers hold together.
	largeDocuments *semaphore.Weighted
}

// Open connects to topics that exist, or soon will. Call Close when done.
func Open(ctx context.Context, flags Flags) (*Cluster, error) { return connect(ctx, flags, nil) }

// Create connects, and makes the topics that are missing. Call Close when done.
func Create(ctx context.Context, flags Flags, topics TopicFlags) (*Cluster, error) {
	if err := topics.check(); err != nil {
		return nil, err
	}
	return connect(ctx, flags, &topics)
}

func connect(ctx context.Context, flags Flags, create *TopicFlags) (*Cluster, error) {
	if err := flags.check(); err != nil {
		return nil, err
	}
	tlsConfig, tlsErr := flags.tlsConfig()
	mechanism, saslErr := flags.mechanism()
	if err := cmp.Or(tlsErr, saslErr); err != nil {
		return nil, err
	}
	if flags.SASL == "plain" && tlsConfig == nil {
		zerolog.Ctx(ctx).Warn().Msg("--sasl plain without --tls sends the password unencrypted")
	}
	flags.TopicPrefix = cmp.Or(flags.TopicPrefix, DefaultPrefix)
	c := &Cluster{flags: flags, largeDocuments: semaphore.NewWeighted(largeDocumentBytes)}
	c.transport = &kafkago.Transport{
		ClientID: clientID, DialTimeout: dialTimeout, TLS: tlsConfig, SASL: mechanism, MetadataTopics: c.names(),
	}
	c.client = &kafkago.Client{Addr: kafkago.TCP(flags.Brokers...), Transport: c.transport, Timeout: requestTimeout}
	err := c.awaitBroker(ctx)
	if err == nil {
		err = c.findTopics(ctx, create)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// awaitBroker waits until a broker answers, for at most ConnectTimeout.
func (c *Cluster) awaitBroker(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, c.flags.ConnectTimeout)
	defer cancel()
	cause := errors.New("no answer")
	for wait := firstBackoff; limited.Err() == nil; wait = backOff(limited, wait) {
		_, err := c.metadata(limited)
		if err == nil {
			return nil
		}
		if limited.Err() != nil {
			break
		}
		cause = err
		if !retriable(err) {
			return fmt.Errorf("cannot connect to Kafka at %s: %w", c.address(), withAdvice(err))
		}
	}
	advice := "and whether it needs --tls or --sasl"
	if c.transport.SASL != nil { // some brokers just hang up on a wrong password
		advice = "the password, and whether it needs --tls"
	}
	return cmp.Or(ctx.Err(), fmt.Errorf("no Kafka broker answered at %s within %v (%w): check the address, %s",
		c.address(), c.flags.ConnectTimeout, cause, advice))
}

// Close drops the connections.
func (c *Cluster) Close() { c.transport.CloseIdleConnections() }

// Prefix returns the start of the topics' names.
func (c *Cluster) Prefix() string { return c.flags.TopicPrefix }

// Healthy reports whether no request is waiting for the brokers to recover.
func (c *Cluster) Healthy() bool { return c.failing.Load() == 0 }

func (c *Cluster) address() string { return strings.Join(c.flags.Brokers, ",") }

// retry calls try until it succeeds, fails for good, or has failed for RetryFor.
func (c *Cluster) retry(ctx context.Context, what string, try func() error) error {
	began, failed := time.Now(), false
	for wait := firstBackoff; ; wait = backOff(ctx, wait) {
		err := try()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !retriable(err):
			return fmt.Errorf("cannot %s: %w", what, withAdvice(err))
		case time.Since(began) > c.flags.RetryFor:
			return fmt.Errorf("cannot %s: Kafka at %s has failed for %v (--retry-for): %w", what, c.address(), c.flags.RetryFor, err)
		case !failed && wait > quietBackoff:
			failed = true
			defer c.failing.Add(-1)
			if c.failing.Add(1) == 1 {
				zerolog.Ctx(ctx).Warn().Err(err).Str("brokers", c.address()).Stringer("retry_for", c.flags.RetryFor).
					Msg("cannot " + what + "; trying again")
			}
		}
	}
}

// backOff sleeps for about wait, and returns the next wait.
func backOff(ctx context.Context, wait time.Duration) time.Duration {
	select {
	case <-ctx.Done():
	case <-time.After(wait/2 + rand.N(wait)):
	}
	return min(2*wait, maxBackoff)
}

// permanentError marks an error that trying again cannot cure.
type permanentError struct{ error }

func (l permanentError) Unwrap() error { return l.error }

// retriable reports whether trying again may help.
func retriable(err error) bool {
	if code, ok := errors.AsType[kafkago.Error](err); ok {
		return code.Temporary() || code == kafkago.BrokerNotAvailable || code == kafkago.ReplicaNotAvailable || rebalancing(err)
	}
	return !errors.As(err, new(permanentError)) && !errors.As(err, new(*tls.CertificateVerificationError))
}

// rebalancing reports whether the error means that the consumer group is reassigning its partitions, or has done so.
func rebalancing(err error) bool {
	return errors.Is(err, kafkago.RebalanceInProgress) || errors.Is(err, kafkago.IllegalGeneration) || errors.Is(err, kafkago.UnknownMemberId)
}

// withAdvice adds to a known error what the user can do about it.
func withAdvice(err error) error {
	var advice string
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)):
		advice = "give the brokers' certificate authority with --tls-ca, and use a host name that their certificate has"
	case errors.Is(err, kafkago.SASLAuthenticationFailed):
		advice = "check --sasl, --sasl-user and the password"
	case errors.Is(err, kafkago.UnsupportedSASLMechanism), errors.Is(err, kafkago.IllegalSASLState):
		advice = "check --sasl against what this port offers"
	case errors.Is(err, kafkago.MessageSizeTooLarge), errors.Is(err, kafkago.RecordListTooLarge):
		advice = fmt.Sprintf("raise the topic's max.message.bytes, and the brokers' limit on it, to %d, "+
			"or leave the largest documents out of the input", maxMessageBytes)
	case errors.Is(err, kafkago.InvalidSessionTimeout):
		advice = "choose a --session-timeout that the brokers allow, by default 6s to 30m"
	default:
		return err
	}
	return fmt.Errorf("%w; %s", err, advice)
}
