package feeds

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/citestream/citestream/internal/input"
)

// namePlace makes an address that of a search feed, which is fetched for each entity.
const namePlace = "{name}"

// CheckAddress returns a feed's address in the form in which it is polled.
func CheckAddress(address string) (string, error) {
	address = strings.NewReplacer("%7Bname%7D", namePlace, "%7bname%7d", namePlace).Replace(strings.TrimSpace(address))
	if rest, found := strings.CutPrefix(address, "feed://"); found {
		address = "http://" + rest
	}
	// Braces cannot stand in a host, so a name never chooses the server.
	if !isWebAddress(address) {
		return "", fmt.Errorf("%.80q is not a feed's address, which starts with https:// or http:// and has any %s after the host", address, namePlace)
	}
	return address, nil
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}

func fillIn(template, name string) string {
	return strings.ReplaceAll(template, namePlace, strings.ReplaceAll(url.QueryEscape(name), "+", "%20"))
}

const maxOPMLBytes = 16 << 20

// ReadOPML returns the addresses of the feeds in an OPML file, at any depth.
func ReadOPML(path string, onProblem input.Handler) ([]string, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(input.Text(file), maxOPMLBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(content) > maxOPMLBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB for OPML", path, maxOPMLBytes>>20)
	}
	decoder := xml.NewDecoder(bytes.NewReader(content))
	// Exporters leave "&" bare in addresses, and editors save as UTF-8 whatever the file declares.
	decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
	if utf8.Valid(content) {
		decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	}
	var addresses []string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s is not sound OPML; export it again: %w", path, err)
		}
		element, _ := token.(xml.StartElement)
		for _, attribute := range element.Attr {
			if !strings.EqualFold(attribute.Name.Local, "xmlUrl") || attribute.Value == "" {
				continue
			}
			line, _ := decoder.InputPos()
			if address, err := CheckAddress(attribute.Value); err == nil {
				addresses = append(addresses, address)
			} else if err := onProblem.Report(path, line, "bad feed address", err); err != nil {
				return nil, err
			}
		}
	}
	if len(addresses) == 0 {
		return nil, fmt.Errorf(`%s lists no feed: OPML has one <outline xmlUrl="…"> for each; give a single feed with --feed`, path)
	}
	return addresses, nil
}
