package language

// Bleve's Polish package is not used: it would add a stemming table of 2 MB to every command.
var _ = register(Language{
	Code: "pl", Names: "polish polski", DecimalComma: true,
	StopWords: []byte(`aby ale ani aż bardzo będą będzie bo by być był była było były co czy gdy gdzie go ich im ja
		jak jako je jednak jest jeszcze jeśli już kiedy kto która które którego której który których którzy lecz ma
		mają mi może my nas nawet nich nie nim niż oni również są się swoje swoją ta tak także tam te tego tej ten
		też to tych tylko tym więc właśnie został została zostały że żeby`),
	Stem: truncating("iego iemu ami ach owi ego emu iem ych ich iej ów om em ej ym im ie ii ia a e i o u y ą ę"), Length: 0.9,

	Prepositions: "w we z ze na do od o po przy przez dla nad pod przed między przeciw bez za",
	Conjunctions: "i oraz lub albo a", Pronouns: "on ona jego jej mu", Negations: "nie nigdy bez ani żaden żadnych",
	Opposites: `wzrósł wzrosła wzrosły wzrost / spadł spadła spadły spadek; wygrał / przegrał; kupił / sprzedał`,
	Roles: `pan pani prezydent premier minister kanclerz senator poseł posłanka burmistrz gubernator lider szef
		prezes przewodniczący trener sędzia król królowa papież profesor generał`,
	Compass:       "nowy nowa północna południowa wschodnia zachodnia",
	Abbreviations: "dr prof im ul św np tzw m in ok gen godz ds proc tys",
	Months:        "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia",

	Endings: map[string]string{
		"": "a u owi em iem ie", "a": "y i ie ę ą o ej", "ia": "ii", "ka": "ce", "ga": "dze", "ra": "rze", "ta": "cie",
		"da": "dzie", "cha": "sze",
		"ła": "le", "r": "rze", "t": "cie", "d": "dzie", "ł": "le", "ek": "ka ku kowi kiem", "ec": "ca cu cowi cem",
		"eł": "ła łowi łem le",
		"i":  "iego iemu im", "y": "ego emu ym ach om ami -", "o": "a u em iem ie", "e": "i ach om ami a u em ego ym ych",
		"ń":  "nia niu niem",
		"cy": "iec czech", "ry": "ier rzech", "chy": "ch szech",
	},
	Adjectives: map[string]string{
		"cja": "ck eck", "ż": "sk", "y": "sk", "ja": "yjsk", "ia": "yjsk sk ijsk", "ie": "yjsk", "a": "sk ańsk", "cy": "ieck",
		"ska": "sk", "": "sk",
	},
	AdjectiveEndings: "i a ie iego iej iemu im ich imi",
	SuffixMarks:      "'’", Genitives: "ii ji iec ej",

	Wiki: Wiki{
		Category: "kategoria", Sources: "przypisy|uwagi|bibliografia", Appendices: "zobacz też|linki zewnętrzne",
		DisambiguationQualifier: "ujednoznacznienie",
		Disambiguation:          "ujednoznacznienie", CitationNeeded: "fakt",
		People: "^urodzeni w|^biogram infobox", Organisations: "przedsiębiorstwo|klub piłkarski infobox|partia|organizacja|uczelnia",
		Places: "^państwo infobox|miasto infobox|miejscowość infobox|wieś infobox",
	},
	Citation: Citation{
		Template: "Cytuj stronę", Author: "autor", Title: "tytuł", Work: "opublikowany", Date: "data", Language: "język",
		Accessed: "data dostępu",
	},
})
