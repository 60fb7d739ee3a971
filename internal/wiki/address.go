package wiki

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/html"
)

// API returns the address of the wiki's api.php. If Config.API is another page of the wiki, that page is asked once.
func (c *Client) API(ctx context.Context) (string, error) {
	if found := c.found.Load(); found != nil {
		return *found, nil
	}
	address, _ := url.Parse(c.config.API) // NewClient has checked it
	if strings.HasSuffix(address.Path, "api.php") {
		return c.config.API, nil
	}
	path, err := c.apiPath(ctx, address)
	if err != nil {
		return "", err
	}
	// Only the path is taken, so that a page cannot send the client, or its password, to another host.
	address.Path, address.RawPath, address.RawQuery, address.Fragment = path, "", "", ""
	c.found.Store(new(address.String()))
	return address.String(), nil
}

// apiPath reads the EditURI link, with which every page of a MediaWiki names its API. So does the page that asks for a login.
func (c *Client) apiPath(ctx context.Context, page *url.URL) (string, error) {
	const headBytes = 256 << 10
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page.String(), nil)
	if err != nil {
		return "", err
	}
	response, err := c.send(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	root, err := html.Parse(io.LimitReader(response.Body, headBytes))
	if err != nil {
		return "", busyError{error: err}
	}
	for n := range root.Descendants() {
		if n.Data == "link" && attribute(n, "rel") == "EditURI" {
			if api, err := response.Request.URL.Parse(attribute(n, "href")); err == nil && strings.HasSuffix(api.Path, "api.php") {
				return api.Path, nil
			}
		}
	}
	if response.StatusCode >= http.StatusInternalServerError {
		return "", busyError{fmt.Errorf("HTTP %s", response.Status), response.Header.Get("Retry-After")}
	}
	return "", errNotAPI
}
