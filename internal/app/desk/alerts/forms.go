package alerts

// This file writes a message in the form that each chat service asks of a webhook. A feed's text stays text in all of
// them: it can neither make a link nor notify anyone.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
)

// Form is the shape of a webhook's request. The zero value chooses it by the webhook's address.
type Form string

// The forms.
const (
	JSON       Form = "json"
	Slack      Form = "slack"
	Discord    Form = "discord"
	GoogleChat Form = "google-chat"
	Ntfy       Form = "ntfy"
)

type form struct {
	// stories is the most stories that fit a message.
	stories int
	// encode returns a request's body, and may set its headers.
	encode func(message, http.Header) ([]byte, error)
}

// With these limits and the numbers of stories below, a message fits Discord's 6,000 characters, Google Chat's 32,000
// bytes and ntfy's 4,096.
const titleBytes, aboutBytes, evidenceBytes, linkBytes = 200, 120, 300, 900

var forms = map[Form]form{
	JSON:       {maxStories, func(m message, _ http.Header) ([]byte, error) { return json.Marshal(m) }},
	Slack:      {10, encodeSlack},
	Discord:    {5, encodeDiscord},
	GoogleChat: {10, encodeGoogleChat},
	Ntfy:       {3, encodeNtfy},
}

func (s Settings) form() form {
	if chosen, found := forms[s.Form]; found {
		return chosen
	}
	return forms[formAt(s.URL)]
}

// formAt recognises the services by the addresses that they give out.
func formAt(address string) Form {
	parsed, err := url.Parse(address)
	if err != nil {
		return JSON
	}
	host := strings.ToLower(parsed.Hostname())
	isDiscord := strings.HasSuffix("."+host, ".discord.com") || strings.HasSuffix("."+host, ".discordapp.com")
	switch {
	case (host == "hooks.slack.com" || host == "hooks.slack-gov.com") && strings.HasPrefix(parsed.Path, "/services/"):
		return Slack
	case isDiscord && strings.HasSuffix(parsed.Path, "/slack"):
		return Slack
	case isDiscord:
		return Discord
	case host == "chat.googleapis.com":
		return GoogleChat
	case strings.HasPrefix(host, "ntfy."):
		return Ntfy
	}
	return JSON
}

// shorten puts a text on one line of at most size bytes.
func shorten(text string, size int) string {
	const ellipsis = "…"
	text = strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " ")
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size-len(ellipsis)], "") + ellipsis
}

// A card is a story as a chat shows it. Its links are empty if they are missing or too long.
type card struct{ title, about, evidence, link, review string }

var linkEscaper = strings.NewReplacer("<", "%3C", ">", "%3E", "|", "%7C", " ", "%20", "(", "%28", ")", "%29", `"`, "%22")

func cardOf(story Story) card {
	link := func(address string) string {
		address = linkEscaper.Replace(address)
		if _, err := url.Parse(address); err != nil || len(address) > linkBytes {
			return ""
		}
		return address
	}
	return card{
		title: shorten(cmp.Or(story.Title, "Untitled document"), titleBytes), about: shorten(story.Name+": "+story.about(), aboutBytes),
		evidence: shorten(story.Evidence, evidenceBytes), link: link(story.URL), review: link(story.Review),
	}
}

// angleText writes a message for the services whose links are written <address|text>.
func angleText(m message, escape, escapeLink func(string) string) string {
	text := escape(shorten(m.Text, evidenceBytes))
	for _, story := range m.Stories {
		c := cardOf(story)
		title := escape(c.title)
		if c.link != "" {
			title = fmt.Sprintf("<%s|%s>", escapeLink(c.link), title)
		}
		text += "\n\n" + title + "\n" + escape(c.about)
		if c.review != "" {
			text += fmt.Sprintf(" · <%s|Review>", escapeLink(c.review))
		}
		if c.evidence != "" {
			text += "\n" + escape(c.evidence)
		}
	}
	return text
}

func encodeSlack(m message, _ http.Header) ([]byte, error) {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	return json.Marshal(map[string]any{"text": angleText(m, escape, escape), "unfurl_links": false, "unfurl_media": false})
}

// encodeGoogleChat sends no other member, as Google Chat refuses those that it does not know. Its text has no escapes.
func encodeGoogleChat(m message, header http.Header) ([]byte, error) {
	header.Set("Content-Type", "application/json; charset=UTF-8")
	escape := strings.NewReplacer("<", "‹", ">", "›").Replace
	return json.Marshal(map[string]string{"text": angleText(m, escape, func(link string) string { return link })})
}

func encodeDiscord(m message, _ http.Header) ([]byte, error) {
	type embed struct {
		Title       string `json:"title"`
		URL         string `json:"url,omitempty"`
		Description string `json:"description"`
	}
	// Discord makes no links in a title. The evidence is shortened again, as its escapes lengthen it.
	const descriptionBytes, reviewBytes = 700, 250
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "~", `\~`, "`", "\\`", "|", `\|`, "[", `\[`, "<", `\<`).Replace
	embeds := []embed{}
	for _, story := range m.Stories {
		c := cardOf(story)
		description := escape(c.about)
		if c.review != "" && len(c.review) <= reviewBytes {
			description += " · [Review](" + c.review + ")"
		}
		description += "\n" + shorten(escape(c.evidence), descriptionBytes-len(description))
		embeds = append(embeds, embed{c.title, c.link, strings.TrimSpace(description)})
	}
	return json.Marshal(map[string]any{
		"content": escape(shorten(m.Text, evidenceBytes)), "embeds": embeds, "allowed_mentions": map[string][]string{"parse": {}},
	})
}

// encodeNtfy publishes plain text to the topic at the address. A tap on the notification opens the first story.
func encodeNtfy(m message, header http.Header) ([]byte, error) {
	header.Set("Content-Type", "text/plain; charset=utf-8")
	header.Set("Title", mime.BEncoding.Encode("UTF-8", shorten(m.Text, titleBytes)))
	var stories []string
	for i, story := range m.Stories {
		c := cardOf(story)
		link := cmp.Or(c.link, c.review)
		if i == 0 && link != "" {
			header.Set("Click", mime.BEncoding.Encode("UTF-8", link))
		}
		stories = append(stories, strings.TrimSpace(c.title+"\n"+c.about+"\n"+link))
	}
	return []byte(cmp.Or(strings.Join(stories, "\n\n"), shorten(m.Text, titleBytes))), nil
}
