package stream

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func TestComposeAgreesWithTheLibrary(t *testing.T) {
	pieces := []string{
		"e", " ", "é", "и", "ا", "か", "가", "\u0301", "\u0306", "\u0323", "\u0654", "\u064b", "\u3099",
		"\u1100", "\u1161", "\u11a8", "\u212b", "\uf900", "\ufffd", "😀", "\U0002f800", "\xff", "\xd0", "\xc1", "\x80",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var text []byte
		for range random.IntN(6) {
			text = append(text, pieces[random.IntN(len(pieces))]...)
		}
		if got, ok := compose(text); ok != utf8.Valid(text) || ok && !bytes.Equal(got, norm.NFC.Bytes(text)) {
			t.Fatalf("%+q gave %+q, %v", text, got, ok)
		}
	}
}
