package language

// EnglishRules holds the lists that every language has, and those that only English has so far. Each string is a list
// in lower case with spaces between its items.
type EnglishRules struct {
	Language

	// FunctionWords are those that are neither prepositions, conjunctions nor pronouns.
	FunctionWords string
	// Openers are ordinary words that often open a sentence.
	Openers string
	// SmallAbbreviations are written in lower case. NumberAbbreviations are abbreviations only before a number.
	SmallAbbreviations, NumberAbbreviations string

	// ShortRoles are the Roles that are abbreviations. Honorifics are the Roles that never start a firm's or a
	// place's name.
	ShortRoles, Honorifics, MaleTitles, FemaleTitles string
	// Suffixes follow a surname.
	Suffixes string
	// PetNames has a group for each given name: the name, and after slashes its short forms that are not simply its start.
	PetNames string

	// Institutions make a name that of a firm, body, place or event. Areas and UsualLegalForms do too, and a name
	// often goes without them.
	Institutions, Areas, UsualLegalForms string
	// OtherLegalForms are those of other countries, or are ordinary words too. LegalLetters and ClubLetters are
	// abbreviations that could be words, as in "Bath Spa".
	OtherLegalForms, LegalLetters, ClubLetters string
	// Trades say what a firm makes: Toyota Motor is Toyota. ClubWords follow a club's town: Bolton Wanderers is Bolton.
	Trades, ClubWords string
	// Offices are the words for someone who leads an organisation or plays for a club. StateOffices lead countries too.
	Offices, StateOffices string
	// Approximations stand before an amount, and Units after one.
	Approximations, Units string

	// Auxiliaries and Reporting words say nothing of a claim's content.
	Auxiliaries, Reporting string
	// Numerals has a group for each number from 1 to 20, and Tens those from 30 to 90. ShortMonths has one for each month.
	Numerals, Tens, ShortMonths string
	Multipliers                 map[string]float64
	// SameEvents has groups of words that count as their first: irregular forms, and the commonest words for one event.
	SameEvents string
	// Mutual verbs mean the same if their subject and object change places. Naming verbs have a title for an object, so
	// a headline's "Lee named Chair" is a passive.
	MutualVerbs, NamingVerbs string
	// NegativePrefixes turn a word into its opposite.
	NegativePrefixes string
}

// Particles are the small words inside a surname, in a text of any language.
const Particles = "van von der den de del della di da du dos la le bin ibn al el ben ter"

// En holds the rules of English. It is not among Codes, because English text takes a quicker way through package words.
var En = EnglishRules{
	Language: Language{
		Code: English,
		Prepositions: `of in on at to for from by with about into over under between among against through during
			after before since until across toward towards within without like including via near despite unlike`,
		Conjunctions: "and or",
		Pronouns:     "he him his she her hers himself herself",
		Negations:    "not no never neither nor cannot without none denied denies deny refused refuses failed fails unable",
		Roles: `president vice minister premier chancellor secretary senator governor mayor chairman chairwoman chair chief
			director executive officer representative congressman congresswoman ambassador envoy commissioner councillor
			speaker leader spokesman spokeswoman judge justice attorney general colonel major captain lieutenant sergeant admiral
			commander king queen prince princess emperor sheikh sultan pope bishop archbishop cardinal rabbi imam ayatollah
			reverend father sir dame lord lady baron baroness miss madam doctor professor coach manager candidate elect former
			democrat republican ceo mp pm`,
		Compass:       "new north south east west northern southern eastern western central upper lower inner greater",
		Abbreviations: "inc corp co ltd bros st ste mt ft ave dept univ assn calif fla jr sr jan feb aug sept oct nov dec",
		Months:        "january february march april may june july august september october november december",
		Opposites: `rise rose risen increase grow grew grown growth gain climb jump soar surge raise boost up higher highest double
				improve expand strengthen widen upgrade accelerate /
				fall fell fallen decrease decline drop shrink shrank shrunk slump plunge tumble sink sank slide slid dip cut reduce
				reduction down lower lowest halve worsen weaken narrow downgrade slow;
			win won winner victory beat beaten / lose lost loser;
			profit surplus / loss deficit;
			buy bought acquire acquisition purchase / sell sold sale;
			import / export;
			open reopen / close shut closure;
			begin began begun start launch resume / end cease stop halt suspend cancel discontinue;
			join joined / leave left quit;
			hire appoint appointment / sack dismiss resign resignation;
			approve approval accept pass uphold upheld allow grant legalise legalize / reject veto overturn block ban quash outlaw;
			support back endorse praise / oppose criticise criticize condemn;
			convict guilty / acquit innocent cleared;
			arrest jail detain imprison / freed;
			marry wed marriage / divorce;
			promoted promotion / relegated relegation demoted;
			succeed success / failure;
			largest biggest larger bigger / smallest smaller;
			oldest older / youngest younger newest;
			best better / worst worse;
			above more / below less fewer;
			before / after;
			positive / negative;
			majority / minority`,
	},

	FunctionWords: `a an the this that these those it its they them their we us our you your i me my who whom whose which what
		when where why how is are was were be been being am has have had do does did will would shall should can could might
		must not no nor but if as than then so such there here also any all each some both other more most only just very
		too while because although though however yet t ll ve re`,
	Openers: `yesterday today tomorrow tonight earlier later meanwhile now still even last next recently previously
		separately instead indeed perhaps nevertheless moreover finally initially once asked said says according whether
		monday tuesday wednesday thursday friday saturday sunday jan feb aug sept oct nov dec`,
	SmallAbbreviations:  "vs cf ca approx al feat viz incl",
	NumberAbbreviations: "no nos vol pp op art fig est ch sec ed etc mar apr jun jul sep",

	ShortRoles: "mr mrs ms messrs dr prof sen rep gov gen col capt lt lieut sgt rev maj adm brig cmdr comdr supt insp det amb atty " +
		"fr msgr hon pres",
	Honorifics: "mr mrs ms dr prof professor president senator sen sir dame lord lady judge",
	MaleTitles: "mr sir lord", FemaleTitles: "mrs ms miss dame lady",
	Suffixes: "jr sr ii iii iv",
	PetNames: `william/bill/billy robert/bob/bobby/robbie richard/dick/rick/ricky edward/ed/ted/teddy/eddie anthony/tony
		james/jim/jimmy/jamie john/jack/johnny michael/mike/mick/micky thomas/tom/tommy charles/chuck/charlie
		elizabeth/liz/beth/betty andrew/andy/drew joseph/joe/joey david/dave steven/steve stephen/steve nicholas/nick/nicky
		daniel/danny margaret/maggie/peggy catherine/cathy/kate katherine/kathy/kate/katie susan/sue henry/harry/hank
		lawrence/larry gerald/gerry/jerry frederick/freddie ronald/ronnie bernard/bernie kenneth/kenny rebecca/becky jennifer/jenny`,

	Institutions: `group industries international associates partners brothers bros sons bank fund
		trust airlines airways motors systems technologies services products university college school
		institute academy hospital museum library foundation society association union party council committee commission
		agency authority department ministry office bureau board court congress senate parliament assembly organization
		organisation exchange club team league army navy force forces corps police church times post news tribune journal
		press radio television network street st avenue road square park bridge tower hall house center centre stadium hotel
		airport station city state states republic kingdom lake mt ft
		mountain mountains valley bay gulf sea ocean coast strip award prize cup games war act treaty program programme`,
	Areas:           "province county district region island islands river",
	UsualLegalForms: "inc corp co ltd company corporation holdings plc llc ag gmbh",
	OtherLegalForms: `incorporated limited llp mbh kgaa ohg aktiengesellschaft group holding groupe gruppe gruppo grupo pty pte pvt
		bhd berhad sdn tbk persero oy oyj abp aps aktiebolag ltda sarl srl sprl bvba nyrt zrt kft kabushiki kaisha cie teoranta ehf hf`,
	LegalLetters: `ab ad as asa bv cv dac dd doo ev jsc kg kk lp na nl nv oao ojsc ooo pao pcl pjsc pt qsc sa saa sab
		sae sas sau sca se sgps sl sp spa sro zao oo ао пао оао ооо зао`,
	ClubLetters: `fc afc wfc lfc rfc rufc rlfc ccc cf sc ac as ss ssc uc cd ud sd rcd rc ca cr ec se sv tsv tsg fsv vfb vfl
		bsc fk sk nk hnk gnk bk ik if ifk aik ff hc bc ks mks kv krc rsc sl ogc aj pfc фк`,
	Trades: `motor motors electronics systems technologies industries pharmaceuticals communications
		entertainment enterprises computer international platforms brands stores`,
	ClubWords: "united city town rovers wanderers athletic albion hotspur county argyle alexandra orient thistle academical",
	Offices: `manager boss coach chairman chairwoman chair executive ceo founder owner captain skipper
		striker midfielder defender winger goalkeeper keeper forward quarterback`,
	StateOffices:   "president leader head secretary governor chief director",
	Approximations: "nearly almost roughly approximately estimated worth totalling totaling usd eur gbp chf rs",
	Units: `dollars euros pounds yen usd eur gbp people users viewers views followers subscribers copies units tonnes tons
		barrels homes downloads visitors`,

	Auxiliaries: "having itself don doesn didn isn wasn weren aren hasn haven hadn wouldn couldn shouldn",
	Reporting:   "mr mrs ms said says told",
	Numerals: `one/first two/second/twice three/third four/fourth five/fifth six/sixth seven/seventh eight/eighth
		nine/ninth ten/tenth eleven/eleventh twelve/twelfth thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty`,
	Tens:        "thirty forty fifty sixty seventy eighty ninety",
	ShortMonths: "jan feb mar apr may jun jul aug sep/sept oct nov dec",
	Multipliers: map[string]float64{
		"hundred": 1e2, "thousand": 1e3, "million": 1e6, "m": 1e6, "mln": 1e6, "billion": 1e9, "bn": 1e9, "trillion": 1e12,
	},
	SameEvents: `win/won lose/lost/loss die/died/dies/death/dead born/birth marry/wed/weds/marriage buy/bought/acquire
		buy/acquired/acquires/acquisition/purchase/purchased sell/sold/sale begin/began/begun/start/started/starts leave/left lead/led
		become/became take/took/taken give/gave/given make/made hold/held write/wrote/written build/built go/went/gone come/came run/ran
		meet/met pay/paid rise/rose/risen fall/fell/fallen grow/grew/grown teach/taught choose/chose/chosen sing/sang/sung see/saw/seen
		know/knew/known speak/spoke spend/spent send/sent break/broke/broken beat/beaten/defeat/defeated resign/quit/quits/resignation
		child/children woman/women man/men film/movie/movies percent/pct`,
	MutualVerbs:      "marry divorce meet play face date draw drew tie merge partner border debate fight fought rival resemble",
	NegativePrefixes: "un in il ir im dis non",
	NamingVerbs:      "name rename call elect appoint vote crown award give make declare rank dub nickname born select choose",
}
