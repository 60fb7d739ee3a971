package language

import (
	"strings"

	"golang.org/x/text/language/display"
)

var (
	plainV   = strings.NewReplacer("ヴァ", "バ", "ヴィ", "ビ", "ヴェ", "ベ", "ヴォ", "ボ")
	foreignV = strings.NewReplacer("バ", "ヴァ", "ビ", "ヴィ", "ベ", "ヴェ")
)

// A change of script marks most word boundaries, so Japanese needs no dictionary.
var _ = register(Language{
	Code: "ja", Names: "japanese 日本語 jp",
	Length: 2.4, NamesUnmarked: true,

	Conjunctions: "と や", Pronouns: "彼", Settings: "で に へ の",
	Roles: "氏 さん 大統領 首相 総理 大臣 議員 党首 知事 市長 社長 会長 監督 選手 教授",

	Designators: "株式会社 ホールディングス グループ FC 州 県 市",
	// A foreign name is written with or without long vowels, and with "b" or "v".
	NameVariants: func(name string) []string {
		return []string{strings.ReplaceAll(name, "ー", ""), foreignV.Replace(name), plainV.Replace(name)}
	},
	OtherPlaces: "洋湾海", Attributes: "人語系製式軍",
	LongerNames: func() []string { return countries(display.Japanese) },

	Wiki: Wiki{
		Category: "カテゴリ", Sources: "脚注|出典|注釈|参考文献", Appendices: "関連項目|外部リンク",
		DisambiguationQualifier: "曖昧さ回避",
		Disambiguation:          "aimai|曖昧さ回避|人名の曖昧さ回避",
		CitationNeeded:          "要出典",
		CitationNeededSpans:     "要出典範囲",
		People:                  "年生$|^存命人物",
		Organisations:           "^基礎情報 会社|企業|^政党|^サッカークラブ|^大学$",
		Places:                  "^基礎情報 国|^世界の市|^日本の市|の都市$",
	},
})
