package vital

import _ "embed"

// README.md says what the weights were trained on, and how to train them again.
var (
	//go:embed words.bin
	builtinWords []byte
	//go:embed transformer.safetensors
	builtinWeights []byte
	//go:embed vocabulary.txt
	builtinVocabulary string
)

// ID names the weights. A stored model that learned from their readings records it, and is refused with other weights.
const ID = "1"

// Skim applies the word model.
func Skim(e Excerpt) Reading { return WordModel(builtinWords).Read(e) }
