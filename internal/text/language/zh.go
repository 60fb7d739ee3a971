package language

import (
	bcp47 "golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

var _ = register(Language{
	Code: "zh", Names: "chinese 中文 chi cmn",
	StopWords: []byte("的 了 是 也 都 而 就 这 這 那 其 之 着 著 们 們 个 個 将 將 被 把 我 你 它"),
	Length:    1.65, NamesUnmarked: true,

	Prepositions: "在 从 從 对 對 向 于 於 到",
	Conjunctions: "和 与 與 及 或",
	Pronouns:     "他 她",
	Negations:    "不 没 沒 未 无 無",
	Roles:        "先生 女士 夫人 总统 總統 首相 总理 總理 主席 部长 部長 议员 議員 市长 市長 教授 法官",

	LongerNames: func() []string {
		return append(countries(display.SimplifiedChinese), countries(display.TraditionalChinese)...)
	},
	Designators: "足球俱乐部 足球俱樂部 股份有限公司 有限公司 公司 集团 集團 州 省 市",
	OtherPlaces: "洋湾灣", Attributes: "人语語裔籍式",
	Transliterations: "马馬阿埃艾奥巴贝彼伯布茨德蒂迪顿尔菲弗夫福戈格哈霍基吉卡凯科克库拉" +
		"莱兰勒雷里利林隆卢鲁伦罗洛曼梅蒙米姆穆娜纳奈尼涅诺帕佩普奇齐乔瑞萨塞桑森莎什斯丝" +
		"索塔泰坦特提托瓦威韦维沃乌西希谢辛逊亚娅耶伊扎兹爾亞羅蘭維納薩魯倫貝萊頓茲諾烏盧",

	Wiki: Wiki{
		Category:                "分类|分類",
		Sources:                 "参考文献|參考文獻|参考资料|參考資料|注释|註釋",
		Appendices:              "参见|參見|外部链接|外部連結|延伸阅读",
		DisambiguationQualifier: "消歧义",
		Disambiguation:          "消歧义|消歧義", CitationNeeded: "来源请求|來源請求",
		People: "年出生$|^在世人物|^bd$", Organisations: "公司|政党|政黨|俱乐部|俱樂部", Places: "城市",
	},
})

// countries returns Unicode's names for the world's countries.
func countries(names *display.Dictionary) (all []string) {
	regions := names.Regions()
	for first := 'A'; first <= 'Z'; first++ {
		for second := 'A'; second <= 'Z'; second++ {
			if region, err := bcp47.ParseRegion(string([]rune{first, second})); err == nil && regions.Name(region) != "" {
				all = append(all, regions.Name(region))
			}
		}
	}
	return all
}
