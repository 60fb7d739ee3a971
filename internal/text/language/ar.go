package language

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/bleve/v2/analysis/lang/ar"
)

var otherG = strings.NewReplacer("ج", "غ", "غ", "ج")

var _ = register(Language{
	Code: "ar", Names: "arabic العربية",
	StopWords: ar.ArabicStopWords, Stem: stemmer(ar.NewArabicNormalizeFilter(), ar.NewArabicStemmerFilter()), Length: 0.92,
	NamesUnmarked: true,

	Prepositions: "في من إلى على عن مع ضد بين نحو حول",
	Conjunctions: "و أو",
	Pronouns:     "هو هي",
	Negations:    "لا لم لن ليس ليست دون",
	Roles: "السيد السيدة الرئيس رئيس رئيسة الوزراء الوزير " +
		"المستشارة السيناتور الزعيم الملك الملكة الأمير الشيخ القاضي " +
		"الدكتور",
	Months: "يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر " +
		"أكتوبر نوفمبر ديسمبر",

	Designators: "نادي شركة",
	// "And", "with", "for" and "like" are joined to a word, and "for" swallows the first letter of the article.
	Prefixes:   "و ب ل ك ف وب ول لل>ال ولل>ال ال وال بال لل",
	Adjectives: map[string]string{"يا": "ي", "ا": "ي", "ة": "ي", "": "ي"}, AdjectiveEndings: "ة ون ين ات",
	// A foreign name is written with or without a long "i", and with either of two letters for "g".
	Respell: func(word string) (others []string) {
		const shortest = 5
		if first, _ := utf8.DecodeRuneInString(word); !unicode.Is(unicode.Arabic, first) {
			return nil
		}
		letters := []rune(word)
		for i := 1; i < len(letters)-1 && len(letters) >= shortest; i++ {
			others = append(others, string(letters[:i+1])+"ي"+string(letters[i+1:]))
			if letters[i] == 'ي' {
				others = append(others, string(letters[:i])+string(letters[i+1:]))
			}
		}
		if len(letters) >= shortest && strings.ContainsAny(word, "جغ") {
			others = append(others, otherG.Replace(word))
		}
		return others
	},

	Wiki: Wiki{
		Category:                "تصنيف",
		Sources:                 "مراجع|المراجع|مصادر|المصادر",
		Appendices:              "انظر أيضًا|انظر أيضا|وصلات خارجية|روابط خارجية",
		DisambiguationQualifier: "توضيح",
		Disambiguation:          "توضيح", CitationNeeded: "بحاجة لمصدر",
		People:        "^مواليد |^أشخاص على قيد الحياة|معلومات شخص",
		Organisations: "شركة|شركات|منظمة|نادي|حزب",
		Places:        "معلومات دولة|معلومات بلد|تجمع سكاني",
	},
})
