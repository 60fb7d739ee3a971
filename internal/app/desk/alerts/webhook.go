package alerts

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/citestream/citestream/internal/app/cli"
)

// webhookClient follows no redirect, which would turn the request into a GET without its stories.
var webhookClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func post(ctx context.Context, s Settings, m message) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"citestream/1 (alerts)"}}
	body, err := s.form().encode(m, header)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL, bytes.NewReader(body))
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err)
	}
	request.Header = header
	response, err := webhookClient.Do(request)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // without the address, which is often a secret
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		return nil
	}
	// Secrets are hidden before the reply is shortened, since half a secret would not be recognised.
	const readBytes, shownBytes = 16 << 10, 300
	reply, _ := io.ReadAll(io.LimitReader(response.Body, readBytes)) // the status is the failure, and any part of the reply helps
	answered := fmt.Errorf("the receiver answered %s", response.Status)
	if text := cli.Printable(shorten(s.hideSecrets(errors.New(string(reply))).Error(), shownBytes)); text != "" {
		return fmt.Errorf("%w: %s", answered, strings.TrimSuffix(text, "."))
	}
	return answered
}
