package reading

import (
	"encoding/binary"
	"errors"
	"math"

	"towrope/semecs"
)

const (
	// The first bytes of envelopes.
	semecsMessage   = 0x01
	semecsSuccessor = 0x02

	// timeFollows is a flag in the format byte.
	timeFollows = 0x80
)

// SignSEMECS returns a message signed under the index in the low 32 bits of its sequence number.
// TWO MESSAGES UNDER ONE INDEX GIVE THE KEY AWAY: record the index durably as used first.
//
// An endorsement becomes a successor statement, so it must name the next generation.
func SignSEMECS(private *semecs.PrivateKey, m Message) ([]byte, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	index := int(m.Sequence & math.MaxUint32)
	if m.Purpose == PurposeEndorse {
		endorsement, err := ParseEndorsement(m)
		if err != nil || endorsement.Generation != m.Generation()+1 {
			return nil, errors.New("a SEMECS key can endorse only a key of the next generation")
		}
		statement, err := private.SignSuccessor(index, semecs.Identity(endorsement.Key))
		if err != nil {
			return nil, err
		}
		return append([]byte{semecsSuccessor}, statement...), nil
	}
	if m.Format >= timeFollows {
		return nil, errors.New("SEMECS carries only content formats below 128")
	}
	head := []byte{byte(m.Format)}
	if m.Time != 0 {
		head = binary.BigEndian.AppendUint32([]byte{byte(m.Format) | timeFollows}, m.Time)
	}
	signed, err := private.Sign(index, m.ExternalData(), append(head, m.Payload...))
	if err != nil {
		return nil, err
	}
	return append([]byte{semecsMessage}, signed...), nil
}

func parseSEMECS(data []byte) (*Envelope, error) {
	kind, signed := data[0], data[1:]
	if len(signed) <= semecs.Overhead {
		return nil, errors.New("the SEMECS envelope is cut short")
	}
	index := signed[len(signed)-semecs.Overhead:] // three bytes, lowest first
	verify := func(key Key, context Context, proof []byte) (Content, error) {
		public, ok := key.public.(*semecs.PublicKey)
		switch {
		case !ok:
			return Content{}, errors.New("the envelope is SEMECS, but the key is not")
		case (kind == semecsSuccessor) != (context.Purpose == PurposeEndorse):
			return Content{}, errors.New("a successor statement is the only endorsement by SEMECS, and nothing else")
		case kind == semecsSuccessor:
			return verifySuccessor(public, context, signed, proof)
		}
		return verifySEMECS(public, context, signed, proof)
	}
	return &Envelope{FormatSEMECS, []byte{0, index[2], index[1], index[0]}, nil, verify}, nil
}

func verifySEMECS(public *semecs.PublicKey, context Context, signed, proof []byte) (Content, error) {
	verified, err := public.Verify(context.ExternalData(), signed, proof)
	// A signature without an index could pass off its last bytes as one.
	if err != nil || uint64(verified.Index) != context.Sequence&math.MaxUint32 {
		return Content{}, errBadSignature
	}
	format, rest := verified.Message[0], verified.Message[1:]
	switch {
	case format&timeFollows == 0:
		return Content{Format: uint16(format), Payload: rest}, nil
	case len(rest) < 4:
		return Content{}, errors.New("the time is cut short")
	}
	return Content{uint16(format &^ timeFollows), binary.BigEndian.Uint32(rest), rest[4:]}, nil
}

func verifySuccessor(public *semecs.PublicKey, context Context, statement, proof []byte) (Content, error) {
	verified, err := public.VerifySuccessor(statement, proof)
	if err != nil {
		return Content{}, errBadSignature
	}
	payload := append(binary.BigEndian.AppendUint32(nil, context.Generation()+1), verified.Message...)
	return Content{Format: FormatOctets, Payload: payload}, nil
}
