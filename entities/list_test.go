package entities_test

import (
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
)

func TestEveryLineOfAListIsATitleWithoutItsNumber(t *testing.T) {
	for content, want := range map[string]string{
		"OPEC\nMara Velden\nName, Rank and Serial Number\nQuillon Museum": "Mara Velden|Name, Rank and Serial Number|OPEC|Quillon Museum",
		"Title, Deed and Land\nFargo, North Dakota\nOPEC\nPeru":           "Fargo, North Dakota|OPEC|Peru|Title, Deed and Land",
		"OPEC\nPeru\nEntity\nChad":                                        "Chad|Entity|OPEC|Peru",
		"Name, Notes\nOPEC, a cartel\nPeru, a country":                    "OPEC|Peru",

		"1. Quillon Museum\n2. Mara Velden\n3. Acme Works": "Acme Works|Mara Velden|Quillon Museum",
		"# Clubs\r\n 9) 1. FC Köln\r\n10) 50 Cent\r\n":     "1. FC Köln|50 Cent",
		"1. [[OPEC]]\n1. Peru":                             "OPEC|Peru",
		"(1) OPEC\n(2) 1984\n\n(4) Peru":                   "1984|OPEC|Peru",
		"1.OPEC\n2.Peru":                                   "OPEC|Peru",
		"1 OPEC\n2 Peru\n3 Chad":                           "Chad|OPEC|Peru",
		"1. FC Köln\n1. FC Nürnberg":                       "1. FC Köln|1. FC Nürnberg",
		"1. FC Köln\n2. Bundesliga\nOPEC":                  "1. FC Köln|2. Bundesliga|OPEC",
		"2 Chainz\n21 Savage\n50 Cent":                     "21 Savage|2 Chainz|50 Cent",
	} {
		list, _, err := loadTexts(t, entities.Options{}, content)
		var got []string
		for _, entity := range list {
			got = append(got, entity.Name)
		}
		if err != nil || strings.Join(got, "|") != want {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
}

func TestListsTypedWithCommas(t *testing.T) {
	for content, want := range map[string]string{
		`{"name": "A", "exclude": "boxer, boxing"}`:                  `"exclude":["boxer","boxing"]`,
		`{"name": "A", "exclude": ["boxer,boxing", "Paris, Texas"]}`: `"exclude":["boxer","boxing","Paris, Texas"]`,
		`{"name": "A", "exclude": "10,000 metres, Acme, Inc."}`:      `"exclude":["10,000 metres","Acme, Inc."]`,
		"name,Excluded words\nA,\"rugby, Celtic League\"":            `"exclude":["rugby","Celtic League"]`,
		"name,exclude\nA,\"rugby; Paris, Texas\"":                    `"exclude":["rugby","Paris, Texas"]`,
		`{"name": "A", "nicknames": "Reds, Gulls"}`:                  `"nicknames":["Reds","Gulls"]`,
		`{"name": "A", "key_people": "Bo Lind, Jr., Di Fisk"}`:       `"key_people":["Bo Lind, Jr.","Di Fisk"]`,
		`{"name": "A", "key_people": "Lind, Bo"}`:                    `"key_people":["Lind, Bo"]`,
		`{"name": "A", "aliases": "IMF, the Fund"}`:                  `"aliases":["IMF","the Fund"]`,
	} {
		if list, log, err := loadTexts(t, entities.Options{}, content); err != nil || log != "" || !strings.Contains(asJSON(t, list), want) {
			t.Errorf("%q: %s, %v\n%s", content, asJSON(t, list), err, log)
		}
	}
	if _, log, _ := loadTexts(t, entities.Options{}, `{"name": "A", "aliases": "Cartel, Oil Club"}`); !strings.Contains(log, "one alias") {
		t.Errorf("the log is %q", log)
	}
}
