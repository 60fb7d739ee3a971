package language

import "github.com/blevesearch/bleve/v2/analysis/lang/fr"

var _ = register(Language{
	Code: "fr", Names: "french français francais fre", DecimalComma: true,
	StopWords: fr.FrenchStopWords, Stem: stemmer(fr.NewFrenchLightStemmerFilter()), Length: 1.2,

	Prepositions: "à au aux en dans de du des d sur pour par avec contre depuis vers chez entre sans après avant",
	Conjunctions: "et ou", Pronouns: "il elle lui", Negations: "pas jamais aucun aucune ni sans",
	Opposites: `augmenté augmente hausse progressé / baissé baisse chuté diminué reculé;
		gagné gagne remporté / perdu perd; acheté racheté / vendu; ouvert / fermé`,
	Roles: `m mme mlle monsieur madame président présidente ministre chancelier chancelière sénateur sénatrice
		député députée maire gouverneur chef dirigeant directeur entraîneur juge roi reine pape professeur général`,
	Compass:       "nouveau nouvelle nord sud",
	Abbreviations: "m mm mme dr pr st ste av cf",
	Months:        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",

	Adjectives: map[string]string{
		"ce": "c cque", "quie": "c que", "ie": "ien ienne e", "e": "ien ienne ais ois", "es": "ien ienne",
		"": "ien ienne ais ain", "a": "ien ienne",
	},
	AdjectiveEndings: "e s es",

	Wiki: Wiki{
		Category: "catégorie", Sources: "notes et références|références|notes|sources",
		Appendices:              "voir aussi|liens externes|lien externe|articles connexes|bibliographie|annexes",
		DisambiguationQualifier: "homonymie",
		Disambiguation:          "homonymie|patronymie", CitationNeededSpans: "référence nécessaire|refnec|référence souhaitée|refsou",
		People:        "^naissance en |^infobox biographie|^infobox personnalité",
		Organisations: "société|entreprise|club de|parti politique|organisation",
		Places:        "^infobox pays|^infobox commune|^infobox ville|^infobox localité",
	},
	Citation: Citation{
		Template: "Lien web", Author: "auteur", Title: "titre", Work: "site", Date: "date", Language: "langue", Accessed: "consulté le",
		NumberedAuthors: true, DateFormat: "%d %s %d", End: ".",
	},
})
