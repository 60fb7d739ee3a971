package testbed

import (
	"bytes"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// Key is a new OpenPGP key (RSA).
type Key struct {
	// File holds the private key, armoured.
	File   string
	entity *openpgp.Entity
}

// NewKey generates a key, locked by the passphrase unless that is empty.
func NewKey(t testing.TB, passphrase string) *Key {
	t.Helper()
	entity, err := openpgp.NewEntity("corpus", "", "corpus@example.org", nil)
	must(t, err)
	return export(t, entity, passphrase)
}

// NewOldKey generates a key of 1024 bits that has no subkey for encryption.
func NewOldKey(t testing.TB) *Key {
	t.Helper()
	entity, err := openpgp.NewEntity("corpus", "", "corpus@example.org", &packet.Config{RSABits: 1024})
	must(t, err)
	identity := entity.PrimaryIdentity()
	entity.Subkeys, identity.SelfSignature.FlagEncryptCommunications = nil, true
	must(t, identity.SelfSignature.SignUserId(identity.UserId.Id, entity.PrimaryKey, entity.PrivateKey, nil))
	return export(t, entity, "")
}

func export(t testing.TB, entity *openpgp.Entity, passphrase string) *Key {
	t.Helper()
	if passphrase != "" {
		must(t, entity.EncryptPrivateKeys([]byte(passphrase), nil))
	}
	var text bytes.Buffer
	w, err := armor.Encode(&text, openpgp.PrivateKeyType, nil)
	must(t, err)
	must(t, entity.SerializePrivateWithoutSigning(w, nil))
	must(t, w.Close())
	return &Key{File: WriteFile(t, "corpus.key", text.String()), entity: entity}
}

// Encrypt returns data as a binary OpenPGP message for the key.
func (k *Key) Encrypt(t testing.TB, data []byte) []byte {
	t.Helper()
	var message bytes.Buffer
	w, err := openpgp.Encrypt(&message, []*openpgp.Entity{k.entity}, nil, &openpgp.FileHints{IsBinary: true}, nil)
	must(t, err)
	_, err = w.Write(data)
	must(t, err)
	must(t, w.Close())
	return message.Bytes()
}
