package standing

import "strings"

// Caution marks a page that is no independent report, whatever its publisher's standing.
type Caution string

// The cautions.
const (
	// PressRelease includes what an advertiser has paid for.
	PressRelease  Caution = "press release"
	Opinion       Caution = "opinion"
	SelfPublished Caution = "self-published"
	// Mirror is Wikipedia itself, or a site that copies it.
	Mirror Caution = "mirror"
)

var (
	cautionByDomain = byWord(map[Caution]string{
		PressRelease: `prnewswire.com prnewswire.co.uk businesswire.com globenewswire.com prweb.com newswire.com newswire.ca accesswire.com
			accessnewswire.com einpresswire.com einnews.com openpr.com prlog.org pr.com marketwired.com newsfilecorp.com presseportal.de
			24-7pressrelease.com send2press.com issuewire.com eurekalert.org newswise.com mynewsdesk.com cision.com prunderground.com`,
		SelfPublished: `blogspot.com blogspot.co.uk blogger.com wordpress.com medium.com substack.com tumblr.com livejournal.com typepad.com
			weebly.com wixsite.com github.io ghost.io beehiiv.com sites.google.com patreon.com lulu.com scribd.com twitter.com x.com
			facebook.com instagram.com threads.net threads.com tiktok.com youtube.com youtu.be linkedin.com reddit.com quora.com t.me bsky.app
			truthsocial.com myspace.com fandom.com wikia.com`,
		Mirror: `wikipedia.org wikiwand.com dbpedia.org wiki2.org wikizero.com wikimili.com wikibrief.org everybodywiki.com alchetron.com
			handwiki.org wikishire.co.uk infogalactic.com everipedia.org grokipedia.com kiddle.co wikibin.org dbpedia.com revolvy.com
			encyclopedia.thefreedictionary.com`,
	})
	// cautionBySection has the usual names of a site's sections, in a path or as a subdomain.
	cautionBySection = byWord(map[Caution]string{
		PressRelease: `press-release press-releases pressrelease pressreleases press_release press_releases news-release news-releases
			newsreleases media-release media-releases prnewswire pr-newswire businesswire business-wire globenewswire globe-newswire
			sponsored sponsored-content partner-content paid-content paid-post paidpost advertorial brandvoice contributor-content
			pressemitteilung pressemitteilungen communiques-de-presse`,
		Opinion: `opinion opinions opinionator commentisfree comment commentary editorial editorials op-ed op-eds oped
			columnist columnists voices letters meinung kommentar opinione opinioni opiniao`,
	})
)

func byWord(lists map[Caution]string) map[string]Caution {
	cautions := map[string]Caution{}
	for caution, list := range lists {
		for word := range strings.FieldsSeq(list) {
			cautions[word] = caution
		}
	}
	return cautions
}

func cautionFor(host, path string) Caution {
	for domain := host; domain != ""; _, domain, _ = strings.Cut(domain, ".") {
		if caution, found := cautionByDomain[domain]; found {
			return caution
		}
	}
	for section := range strings.SplitSeq(path, "/") {
		if caution, found := cautionBySection[section]; found {
			return caution
		}
	}
	if subdomain, rest, _ := strings.Cut(host, "."); strings.Contains(rest, ".") {
		return cautionBySection[subdomain]
	}
	return ""
}
