package words

import (
	"strings"

	"github.com/citestream/citestream/internal/plumbing/hashtable"
)

// Class is a set of word classes. They help to decide where a name starts and ends.
type Class uint16

// The classes of words.
const (
	// Function is a word like "the", which says nothing of a text's subject.
	Function Class = 1 << iota
	// Opener is an ordinary word that often opens a sentence, or a day or month.
	Opener
	// Role can stand before a surname: "President", "Mrs".
	Role
	// Institution makes a name that of a firm, body, place or event.
	Institution
	// Designator is an Institution word that a name often goes without: "Inc", "Province".
	Designator
	// Compass turns one place's name into another's: "New", "Northern".
	Compass
	// Particle is a small word inside a surname: "van", "al".
	Particle
	// Suffix follows a surname: "Jr".
	Suffix
	// Pronoun stands for a person: "she", "his".
	Pronoun
	// Preposition is a function word such as "in". The name after it is not the subject of its sentence.
	Preposition
	// Conjunction is "and" or "or".
	Conjunction
	abbreviation
)

var classes = func() (table hashtable.Table[uint64, Class]) {
	const capacity = 2000 // far more than it holds, so that most other words miss at the first slot
	table.Grow(capacity)
	for class, list := range map[Class]string{
		Function: `a an the this that these those it its they them their we us our you your i me my who whom whose which what
			when where why how is are was were be been being am has have had do does did will would shall should can could might
			must not no nor but if as than then so such there here also any all each some both other more most only just very
			too while because although though however yet t ll ve re`,
		Function | Preposition: `of in on at to for from by with about into over under between among against through during
			after before since until across toward towards within without like including via near despite unlike`,
		Function | Conjunction: `and or`,
		Function | Pronoun:     `he him his she her hers himself herself`,
		Opener: `yesterday today tomorrow tonight earlier later meanwhile now still even last next recently previously
			separately instead indeed perhaps nevertheless moreover finally initially once asked said says according whether
			monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
			september october november december`,
		Role: `president vice minister premier chancellor secretary senator governor mayor chairman chairwoman chair chief
			director executive officer representative congressman congresswoman ambassador envoy commissioner councillor
			speaker leader spokesman spokeswoman judge justice attorney general colonel major captain lieutenant sergeant admiral
			commander king queen prince princess emperor sheikh sultan pope bishop archbishop cardinal rabbi imam ayatollah
			reverend father sir dame lord lady miss madam doctor professor coach manager candidate elect former
			democrat republican ceo mp pm`,
		Role | abbreviation: `mr mrs ms dr prof sen rep gov gen col capt lt sgt rev`,
		Institution: `group industries international associates partners brothers sons bank fund
			trust airlines airways motors systems technologies services products university college school
			institute academy hospital museum library foundation society association union party council committee commission
			agency authority department ministry office bureau board court congress senate parliament assembly organization
			organisation exchange club team league army navy force forces corps police church times post news tribune journal
			press radio television network street avenue road square park bridge tower hall house center centre stadium hotel
			airport station city state states republic kingdom lake
			mountain mountains valley bay gulf sea ocean coast strip award prize cup games war act treaty program programme`,
		Institution | Designator: `company corporation holdings plc llc ag gmbh
			province county district region island islands river`,
		Institution | Designator | abbreviation: `inc corp co ltd`,
		Institution | abbreviation:              `bros st mt ft`,
		Compass:                                 `new north south east west northern southern eastern western central upper lower inner greater`,
		Particle:                                `van von der den de del della di da du dos la le bin ibn al el ben ter`,
		Suffix:                                  `ii iii iv`,
		Suffix | abbreviation:                   `jr sr`,
		Opener | abbreviation:                   `jan feb aug sept oct nov dec`,
	} {
		for word := range strings.FieldsSeq(list) {
			*table.At(Hash(word)) |= class
		}
	}
	return table
}()

// petNames holds the short forms of given names that are not simply their start.
var petNames = func() map[string]string {
	fullNames := map[string]string{}
	for group := range strings.SplitSeq(`william bill billy;robert bob bobby robbie;richard dick rick ricky;edward ed ted teddy eddie;
		anthony tony;james jim jimmy jamie;john jack johnny;michael mike mick micky;thomas tom tommy;charles chuck charlie;
		elizabeth liz beth betty;andrew andy drew;joseph joe joey;david dave;steven steve;stephen steve;nicholas nick nicky;
		daniel danny;margaret maggie peggy;catherine cathy kate;katherine kathy kate katie;susan sue;henry harry hank;
		lawrence larry;gerald gerry jerry;frederick freddie;ronald ronnie;bernard bernie;kenneth kenny;rebecca becky;jennifer jenny`, ";") {
		names := strings.Fields(group)
		for _, short := range names[1:] {
			fullNames[short] += " " + names[0] + " "
		}
	}
	return fullNames
}()

// IsShortFor reports whether short is a usual pet form of a given name, as Bill is of William.
func IsShortFor(short, name string) bool {
	fullNames := petNames[strings.ToLower(short)]
	return fullNames != "" && strings.Contains(fullNames, " "+strings.ToLower(name)+" ")
}
