package language

import "github.com/blevesearch/bleve/v2/analysis/lang/tr"

var _ = register(Language{
	Code: "tr", Names: "turkish türkçe", DecimalComma: true,
	StopWords: tr.TurkishStopWords, Stem: stemmer(tr.NewTurkishStemmerFilter()), Length: 0.8, DottedOrdinals: true,

	Conjunctions: "ve veya ile", Negations: "değil yok asla hiç",
	Roles: `bay bayan sayın başkan başkanı cumhurbaşkanı başbakan başbakanı bakan bakanı şansölye
		şansölyesi senatör senatörü vali valisi lider lideri direktör direktörü yargıç kral kraliçe papa profesör
		general`,
	Compass:       "yeni kuzey güney doğu batı",
	Abbreviations: "dr prof doç av sn vb bkz",
	Months:        "ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",

	// Case endings follow an apostrophe, except on the names of institutions.
	SuffixMarks: "'’", Settings: "da de ta te dan den tan ten ya ye daki deki taki teki",
	Endings:    map[string]string{"i": "inin ine inde inden ini", "u": "unun una unda undan unu"},
	Adjectives: map[string]string{"": "li lu"}, AdjectiveEndings: "lar ler ların lerin",

	Wiki: Wiki{
		Category: "kategori", Sources: "kaynakça|kaynaklar|notlar", Appendices: "ayrıca bakınız|dış bağlantılar",
		DisambiguationQualifier: "anlam ayrımı",
		Disambiguation:          "anlam ayrımı", CitationNeeded: "kaynak belirt",
		People: " doğumlular|^yaşayan insanlar|^kişi bilgi kutusu", Organisations: "şirket|kulübü bilgi|parti bilgi|üniversite bilgi",
		Places: "^ülke bilgi kutusu|^yerleşim bilgi kutusu",
	},
})
