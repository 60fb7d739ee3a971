package language

import "github.com/blevesearch/bleve/v2/analysis/lang/es"

var _ = register(Language{
	Code: "es", Names: "spanish español espanol castellano", DecimalComma: true,
	StopWords: es.SpanishStopWords, Stem: stemmer(es.NewSpanishNormalizeFilter(), es.NewSpanishLightStemmerFilter()), Length: 1.15,
	TwoSurnames: true,

	Prepositions: "a al en de del con contra desde hacia hasta para por sobre entre sin tras",
	Conjunctions: "y e o u", Pronouns: "ella", Negations: "no nunca jamás ni sin ningún ninguna tampoco",
	Opposites: `subió subieron sube aumentó aumentaron creció crecieron / bajó bajaron cayó cayeron cae disminuyó;
		ganó ganaron gana / perdió perdieron pierde; compró / vendió; abrió / cerró`,
	Roles: `sr sra señor señora don doña presidente presidenta ministro ministra canciller senador senadora
		diputado diputada alcalde alcaldesa gobernador gobernadora líder jefe director entrenador juez rey reina papa profesor
		general`,
	Compass:       "nuevo nueva norte sur",
	Abbreviations: "sr sra srta dr dra ud uds prof ee uu av núm",
	Months:        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",

	Adjectives: map[string]string{
		"ia": "o a io ia iano iana és esa", "a": "ano ana eno ena és esa", "o": "ano ana", "e": "eno ena", "es": "inense",
		"": "és esa ense í",
	},
	AdjectiveEndings: "s es",

	Wiki: Wiki{
		Category:                "categoría",
		Sources:                 "referencias|notas|notas y referencias|fuentes",
		Appendices:              "véase también|enlaces externos|bibliografía",
		DisambiguationQualifier: "desambiguación",
		Disambiguation:          "desambiguación", CitationNeeded: "cita requerida",
		People:        "^ficha de persona|^ficha de autoridad|^ficha de deportista|^nacidos en",
		Organisations: "^ficha de organización|empresa|^ficha de equipo|^ficha de partido",
		Places:        "^ficha de país|^ficha de entidad subnacional",
	},
	Citation: Citation{
		Template: "Cita noticia", Author: "autor", Title: "título", Work: "periódico", Agency: "agencia", Date: "fecha", Language: "idioma",
		Accessed: "fechaacceso", NumberedAuthors: true, DateFormat: "%d de %s de %d",
	},
})
