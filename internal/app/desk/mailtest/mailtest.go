// Package mailtest gives tests an SMTP server on loopback.
package mailtest

import (
	"crypto/tls"
	"errors"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"slices"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// Password is that of the one user of a Server, "editor".
const Password = "a-password-for-the-test"

// Letter is an e-mail that arrived.
type Letter struct {
	To            []string
	Subject, Body string
}

// Server is an SMTP server on loopback that wants a password.
type Server struct {
	Port int

	mu       sync.Mutex
	letters  []Letter
	refusals int
	// mechanisms are those that the server advertises, and refused the codes with which it turns recipients down.
	mechanisms []string
	refused    map[string]int
}

// Serve starts a server that ends with the test.
func Serve(t testing.TB) *Server { return ServeTLS(t, nil, sasl.Plain) }

// ServeTLS starts a server that offers STARTTLS, unless config is nil. Of the mechanisms that it advertises, only PLAIN and LOGIN work.
func ServeTLS(t testing.TB, config *tls.Config, mechanisms ...string) *Server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	m := &Server{Port: listener.Addr().(*net.TCPAddr).Port, mechanisms: mechanisms, refused: map[string]int{}}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{Server: m}, nil }))
	server.AllowInsecureAuth, server.TLSConfig = config == nil, config
	go func() { _ = server.Serve(listener) }() // it ends with the test
	t.Cleanup(func() { server.Close() })
	return m
}

// Refuse makes the server turn down the next messages, as a busy one does.
func (m *Server) Refuse(messages int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refusals = messages
}

// RefuseRecipient makes the server answer an address with an SMTP code. With 0 it takes the address again.
func (m *Server) RefuseRecipient(address string, code int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refused[address] = code
}

// Letters returns all that have arrived.
func (m *Server) Letters() []Letter {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.letters)
}

type session struct {
	*Server
	known bool
	to    []string
}

func (s *session) AuthMechanisms() []string { return s.mechanisms }

func (s *session) Auth(mechanism string) (sasl.Server, error) {
	switch {
	case !slices.Contains(s.mechanisms, mechanism):
	case mechanism == sasl.Plain:
		return sasl.NewPlainServer(func(_, user, password string) error { return s.check(user, password) }), nil
	case mechanism == sasl.Login:
		return &login{session: s}, nil
	}
	return nil, smtp.ErrAuthFailed
}

func (s *session) check(user, password string) error {
	s.known = user == "editor" && password == Password
	if !s.known {
		return errors.New("wrong password")
	}
	return nil
}

// login is the server's side of the LOGIN mechanism.
type login struct {
	*session
	user string
}

func (l *login) Next(response []byte) (challenge []byte, done bool, err error) {
	switch {
	case response == nil:
		return []byte("Username:"), false, nil
	case l.user == "":
		l.user = string(response)
		return []byte("Password:"), false, nil
	}
	return nil, true, l.check(l.user, string(response))
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if !s.known {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if code := s.refused[to]; code != 0 {
		return &smtp.SMTPError{Code: code, Message: "Mailbox unavailable"}
	}
	s.to = append(s.to, to)
	return nil
}

func (s *session) Data(content io.Reader) error {
	message, err := mail.ReadMessage(content)
	if err != nil {
		return err
	}
	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil {
		return err
	}
	body, err := io.ReadAll(quotedprintable.NewReader(message.Body))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refusals > 0 {
		s.refusals--
		return &smtp.SMTPError{Code: 451, Message: "Try again later"}
	}
	s.letters = append(s.letters, Letter{s.to, subject, string(body)})
	return err
}

func (s *session) Reset()        { s.to = nil }
func (s *session) Logout() error { return nil }
