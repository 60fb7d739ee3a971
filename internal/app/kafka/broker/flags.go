package broker

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"time"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"

	"github.com/citestream/citestream/internal/app/cli"
)

// DefaultPrefix starts the names of topics and groups, unless a flag gives another.
const DefaultPrefix = "citestream"

// passwordVariable is the environment variable that holds the password. There is no flag for it, because any user can
// see a command line.
const passwordVariable = "CITESTREAM_SASL_PASSWORD"

// Flags say how to reach a cluster, and which of its topics to use.
type Flags struct {
	Brokers        []string      `group:"Kafka" placeholder:"HOST:PORT" help:"The Kafka brokers to start from."`
	TopicPrefix    string        `group:"Kafka" placeholder:"NAME" help:"The start of the names of topics and consumer groups (default: citestream, but a new one for each pipeline run)."`
	ConnectTimeout time.Duration `group:"Kafka" default:"15s" help:"How long to try to reach a broker at the start."`
	RetryFor       time.Duration `group:"Kafka" default:"5m" help:"How long to go on trying when the brokers fail later."`

	TLS              bool   `group:"Kafka" name:"tls" help:"Connect with TLS. The other --tls flags imply it."`
	TLSCA            string `group:"Kafka" name:"tls-ca" placeholder:"FILE" help:"The PEM certificates to trust, instead of the system's."`
	TLSCert          string `group:"Kafka" name:"tls-cert" placeholder:"FILE" help:"A PEM client certificate."`
	TLSKey           string `group:"Kafka" name:"tls-key" placeholder:"FILE" help:"Its key, if that is in a file of its own."`
	SASL             string `group:"Kafka" name:"sasl" enum:"none,plain,scram-sha-256,scram-sha-512" default:"none" help:"How to log in: ${enum}."`
	SASLUser         string `group:"Kafka" name:"sasl-user" placeholder:"NAME" help:"The user to log in as."`
	SASLPasswordFile string `group:"Kafka" name:"sasl-password-file" placeholder:"FILE" help:"A file with the password. Without it, the password is taken from CITESTREAM_SASL_PASSWORD."`
}

// TopicFlags say how topics are made. They do not change topics that exist.
type TopicFlags struct {
	Partitions        int               `group:"New Kafka topics" default:"8" help:"The number of partitions, which is the most workers that a stage can use."`
	ReplicationFactor int               `group:"New Kafka topics" placeholder:"N" help:"The number of copies (default: the brokers' own)."`
	Retention         time.Duration     `group:"New Kafka topics" default:"168h" help:"How long messages are kept after they are published; 0 is for ever."`
	TopicConfig       map[string]string `group:"New Kafka topics" placeholder:"KEY=VALUE" help:"Any other topic setting, such as min.insync.replicas=2. May repeat."`
}

var legalPrefix = regexp.MustCompile(`^[A-Za-z0-9._-]{0,200}$`)

func (f *Flags) check() error {
	if len(f.Brokers) == 0 {
		return cli.Usagef("missing flags: --brokers=HOST:PORT")
	}
	for _, address := range f.Brokers {
		if _, port, err := net.SplitHostPort(address); err != nil || !regexp.MustCompile(`^\d+$`).MatchString(port) {
			return cli.Usagef("--brokers: %q is not HOST:PORT, such as localhost:9092", address)
		}
	}
	if !legalPrefix.MatchString(f.TopicPrefix) {
		return cli.Usagef("--topic-prefix takes up to 200 ASCII letters, digits, dots, hyphens and underscores")
	}
	if f.ConnectTimeout <= 0 || f.RetryFor <= 0 {
		return cli.Usagef("--connect-timeout and --retry-for must be above 0")
	}
	return nil
}

func (f *Flags) tlsConfig() (*tls.Config, error) {
	if !f.TLS && f.TLSCA+f.TLSCert+f.TLSKey == "" {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.TLSCA != "" {
		pem, err := os.ReadFile(f.TLSCA)
		if err != nil {
			return nil, fmt.Errorf("--tls-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--tls-ca: %s holds no PEM certificate; keytool -exportcert -rfc takes one out of a Java trust store", f.TLSCA)
		}
	}
	if f.TLSCert+f.TLSKey != "" {
		pair, err := tls.LoadX509KeyPair(f.TLSCert, cmp.Or(f.TLSKey, f.TLSCert))
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (f *Flags) mechanism() (sasl.Mechanism, error) {
	if f.SASL == "" || f.SASL == "none" {
		if f.SASLUser != "" {
			return nil, cli.Usagef("--sasl-user needs --sasl plain, scram-sha-256 or scram-sha-512")
		}
		return nil, nil
	}
	password := os.Getenv(passwordVariable)
	if f.SASLPasswordFile != "" {
		content, err := os.ReadFile(f.SASLPasswordFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read the password: %w", err)
		}
		password = string(bytes.TrimRight(bytes.TrimPrefix(content, []byte("\ufeff")), "\r\n"))
	}
	if f.SASLUser == "" || password == "" {
		return nil, cli.Usagef("--sasl needs --sasl-user, and a password in %s or --sasl-password-file", passwordVariable)
	}
	if f.SASL == "plain" {
		return plain.Mechanism{Username: f.SASLUser, Password: password}, nil
	}
	algorithm := scram.SHA256
	if f.SASL == "scram-sha-512" {
		algorithm = scram.SHA512
	}
	mechanism, err := scram.Mechanism(algorithm, f.SASLUser, password)
	if err != nil { // not passed on: it may quote the password
		return nil, errors.New("the user name or the password has a character that SCRAM does not allow, such as a tab")
	}
	return mechanism, nil
}
