package alerts

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTheAddressTellsTheService(t *testing.T) {
	for address, want := range map[string]Form{
		"https://hooks.slack.com/services/T0/B0/key": Slack, "https://discord.com/api/webhooks/1/key": Discord,
		"https://canary.discordapp.com/api/webhooks/1/key": Discord, "https://discord.com/api/webhooks/1/key/slack": Slack,
		"https://chat.googleapis.com/v1/spaces/A/messages?key=k": GoogleChat, "https://ntfy.sh/topic": Ntfy, "http://ntfy.example/topic": Ntfy,
		"https://notdiscord.com/api/webhooks/1/key": JSON, "https://example.org/hook": JSON,
	} {
		if got := formAt(address); got != want {
			t.Errorf("%s is %s, want %s", address, got, want)
		}
	}
}

// received posts a message in a form to a receiver on loopback, and returns the request.
func received(t *testing.T, form Form, m message) (header http.Header, body []byte) {
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		header = r.Header
		body, _ = io.ReadAll(r.Body)
	}))
	_, err := send(t.Context(), Webhook, Settings{URL: receiver.URL, Form: form}, m)
	receiver.Close()
	check(t, err)
	return header, body
}

// decodeOnly fails on a member that the service does not know.
func decodeOnly(t *testing.T, body []byte, into any) {
	decoder := json.NewDecoder(strings.NewReader(string(body)))
	decoder.DisallowUnknownFields()
	check(t, decoder.Decode(into))
}

func TestEachServiceGetsItsFormWithinItsLimits(t *testing.T) {
	const link, review = "https://a.example/1?a=b", "http://127.0.0.1:8080/rows/1"
	const markup = "<!channel> <users/all> @everyone [here](https://b.example) é "
	for _, repeats := range []int{1, 200} {
		text := strings.Repeat(markup, repeats)
		messageFor := func(form Form) message {
			story := Story{Name: "Zoë " + text, Title: text, Work: text, Evidence: text, URL: link + strings.Repeat("c", 4*repeats), Review: review}
			stories := slices.Repeat([]Story{story}, forms[form].stories)
			for i := range stories {
				stories[i].StreamID = fmt.Sprint(i)
			}
			return newMessage(stories)
		}
		for _, form := range []Form{Slack, GoogleChat} {
			var got struct {
				Text        string
				UnfurlLinks *bool `json:"unfurl_links"`
				UnfurlMedia *bool `json:"unfurl_media"`
			}
			_, body := received(t, form, messageFor(form))
			decodeOnly(t, body, &got)
			if stories := forms[form].stories; strings.Count(got.Text, "<"+link) != stories || strings.Count(got.Text, "<") != 2*stories ||
				!strings.Contains(got.Text, "<"+review+"|Review>") || len(body) > 32000 || form == GoogleChat && got.UnfurlLinks != nil {
				t.Errorf("%s gets %.600s", form, body)
			}
		}

		var discord struct {
			Content  string
			Embeds   []struct{ Title, URL, Description string }
			Mentions struct{ Parse []string } `json:"allowed_mentions"`
		}
		_, body := received(t, Discord, messageFor(Discord))
		decodeOnly(t, body, &discord)
		total := 0
		for _, embed := range discord.Embeds {
			total += utf8.RuneCountInString(embed.Title + embed.Description)
			if utf8.RuneCountInString(embed.Title) > 256 || !strings.HasPrefix(embed.URL, link) || strings.Contains(embed.Description, " [here]") ||
				!strings.Contains(embed.Description, "[Review]("+review+")") {
				t.Errorf("Discord gets %+v", embed)
			}
		}
		if len(discord.Embeds) != forms[Discord].stories || total > 6000 || len(discord.Content) > 2000 || discord.Mentions.Parse == nil {
			t.Errorf("Discord gets %d characters in %.600s", total, body)
		}

		header, body := received(t, Ntfy, messageFor(Ntfy))
		title, err := new(mime.WordDecoder).DecodeHeader(header.Get("Title"))
		if err != nil || !strings.HasPrefix(title, "3 new stories about Zoë") || !strings.HasPrefix(header.Get("Click"), link) ||
			len(body) > 4096 || !utf8.Valid(body) || strings.Count(string(body), link) != forms[Ntfy].stories {
			t.Errorf("ntfy gets %v and %.600s", header, body)
		}
	}
	for form := range forms {
		if _, body := received(t, form, testMessage()); !strings.Contains(string(body), "A test from citestream") {
			t.Errorf("%s gets the test as %s", form, body)
		}
	}
}

func TestAFailureShowsTheReplyWithoutTheSecret(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, fmt.Sprintf("Cannot send an empty message\nto %s %s", r.URL.Path, strings.Repeat("x", 5000)), http.StatusBadRequest)
	}))
	defer receiver.Close()
	got := fmt.Sprint(Test(t.Context(), Webhook, Settings{URL: receiver.URL + "/hook/the-secret-part"}))
	if !strings.Contains(got, "400 Bad Request: Cannot send an empty message to") || strings.Contains(got, "secret-part") || len(got) > 400 {
		t.Errorf("got %s", got)
	}
}
