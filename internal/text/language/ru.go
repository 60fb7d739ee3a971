package language

import (
	"strings"

	"github.com/blevesearch/bleve/v2/analysis/lang/ru"
)

var _ = register(Language{
	Code: "ru", Names: "russian русский", DecimalComma: true,
	StopWords: ru.RussianStopWords, Stem: stemmer(ru.NewRussianStemmerFilter()), Length: 0.9,

	Prepositions: "в во на из к ко с со от до по о об у для при против между " +
		"через над под без за",
	Conjunctions: "и или", Pronouns: "он она его её ему ей", Negations: "не нет ни никогда без",
	Opposites: `вырос выросла рост повысил / упал упала снизился падение;
		выиграл победил / проиграл; купил / продал`,
	Roles: `господин госпожа мистер миссис президент премьер
		министр канцлер сенатор депутат мэр губернатор лидер глава
		председатель директор тренер судья король королева папа
		профессор генерал`,
	Compass:       "новый новая северная южная восточная западная нижний",
	Abbreviations: "г гг ул им св т тыс млн млрд руб проф см",
	Months: "января февраля марта апреля мая июня июля августа " +
		"сентября октября ноября декабря",

	Endings: map[string]string{
		"": "а у ом ем е ым", "а": "ы и е у ой ей", "я": "и е ю ей", "ь": "я ю ем е и ью",
		"й": "я ю ем е", "о": "а у ом е", "е": "я ю ем",
		"ий": "ого ому им ом его ему ем", "ый": "ого ому ым ом",
		"ой": "ого ому ым им ом", "ая": "ой ую ей", "яя": "ей юю",
		"ое": "ого ому ым им ом", "ые": "ых ым ыми", "ие": "их им ими ии",
		"ы": "ов ам ами ах -", "и": "ов ей ам ами ах ям ями ях",
		"ец": "ца цу цом цем це", "ок": "ка ку ком ке", "ел": "ла лу лом ле",
		"ев": "ьва ьву ьвом ьве", "ет": "та ту том те",
	},
	Adjectives: map[string]string{
		"ия": "ийск ск ьянск", "я": "йск", "а": "ск анск инск", "й": "йск", "ь": "ск ьск",
		"": "ск",
	},
	AdjectiveEndings: "ий ая ое ие ого ому ой ую им ом их ими",
	Genitives:        "ии ы ов",
	// Foreign names are written with either letter.
	Respell: func(word string) []string {
		if strings.Contains(word, "э") {
			return []string{strings.ReplaceAll(word, "э", "е")}
		}
		return []string{strings.Replace(word, "е", "э", 1)}
	},

	Wiki: Wiki{
		Category:                "категория",
		Sources:                 "примечания|источники|комментарии",
		Appendices:              "ссылки|литература|см. также",
		DisambiguationQualifier: "значения",
		Disambiguation:          "неоднозначность|многозначность|список однофамильцев",
		CitationNeeded:          "нет аи|нет источника|не аи|нет в источнике",
		CitationNeededSpans:     "нет аи 2",
		People: "^родившиеся |^персона$|^государственный деятель|" +
			"^футболист|^учёный|^писатель|^музыкант|^кинематографист|^фио",
		Organisations: "компани|^организация|^футбольный клуб|партия|" +
			"^университет",
		Places: "^государство$|^нп$|^нп-|^города по алфавиту",
	},
	Citation: Citation{
		Template: "cite web", Author: "author", Title: "title", Work: "website", Date: "date", Language: "lang", Accessed: "access-date",
	},
})
