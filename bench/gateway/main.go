// Gateway measures what an RSA-2048 witness costs the gateway: to compute, and to serve over CoAP.
// It also measures the size of DNSSEC proofs, and how fast the gateway serves them.
package main

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"sync"
	"time"

	"towrope/hint"
)

type report struct {
	Version  int            `json:"version"`
	Platform string         `json:"platform"`
	Cores    int            `json:"cores"`
	Witness  witnessFigures `json:"witness"`
	Serving  servingFigures `json:"serving"`
	Chains   []chainFigures `json:"chains"`
}

// sample is one real signature, and the request for its witness.
type sample struct {
	digest             [sha256.Size]byte
	signature, request []byte
}

func main() {
	program := flag.String("towrope", "build/towrope", "the gateway to measure")
	count := flag.Int("hints", 10000, "how many different signatures to ask about")
	clients := flag.Int("clients", 32, "how many clients ask at once")
	jsonPath := flag.String("json", "", "also write the figures to this file")
	flag.Parse()
	log.SetFlags(0)
	if *count < 1 || *clients < 1 {
		log.Fatal("-hints and -clients must be at least 1")
	}
	figures, err := measure(*program, *count, *clients)
	if err != nil {
		log.Fatal(err)
	}
	figures.print()
	if *jsonPath != "" {
		if err := figures.save(*jsonPath); err != nil {
			log.Fatal(err)
		}
	}
}

func measure(program string, count, clients int) (report, error) {
	r := report{Version: 1, Platform: runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH, Cores: runtime.NumCPU()}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return r, err
	}
	samples := make([]sample, count)
	if err := inParallel(r.Cores, count, func(_, i int) error { return samples[i].sign(key, i) }); err != nil {
		return r, err
	}
	if r.Witness, err = measureWitness(&key.PublicKey, samples); err != nil {
		return r, err
	}
	if r.Serving, err = measureServing(program, samples, clients); err != nil {
		return r, err
	}
	for _, c := range chainCases {
		figures, err := c.measure(program, load{clients: clients, duration: time.Second / 2})
		if err != nil {
			return r, err
		}
		r.Chains = append(r.Chains, figures...)
	}
	return r, nil
}

func (s *sample) sign(key *rsa.PrivateKey, number int) (err error) {
	s.digest = sha256.Sum256(fmt.Append(nil, number))
	if s.signature, err = rsa.SignPKCS1v15(nil, key, crypto.SHA256, s.digest[:]); err != nil {
		return err
	}
	request := hint.RSARequest{
		Kind: hint.RSAWitness, Form: hint.FormPKCS1SHA256,
		Key: hint.RSAKey{N: key.N, E: uint64(key.E)}, Value: s.signature,
	}
	s.request, err = request.MarshalBinary()
	return err
}

// inParallel shares the jobs 0 to count - 1 among workers, each of which stops at its first error.
func inParallel(workers, count int, do func(worker, job int) error) error {
	failures := make([]error, workers)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for job := worker; job < count && failures[worker] == nil; job += workers {
				failures[worker] = do(worker, job)
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

func (r report) print() {
	fmt.Printf("Gateway, RSA-2048 with e = 65537 (%s, %d cores)\n", r.Platform, r.Cores)
	fmt.Printf("  rsa.VerifyPKCS1v15 %8.1f us of CPU\n", r.Witness.VerifyMicros)
	fmt.Printf("  making a witness   %8.1f us of CPU, %.2fx (target: at most %dx)\n",
		r.Witness.WitnessMicros, r.Witness.Ratio, r.Witness.TargetRatio)
	fmt.Printf("  serving over CoAP  %8.0f hints a second (target: %d), %d hints to %d clients on the same cores\n",
		r.Serving.PerSecond, r.Serving.TargetPerSecond, r.Serving.Hints, r.Serving.Clients)
	fmt.Printf("  per hint served    %8.1f us of the gateway's CPU\n", r.Serving.CPUMicros)
	printChains(r.Chains)
}

func (r report) save(path string) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o644)
}
