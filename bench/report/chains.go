package main

import "encoding/json"

// chain is one row of what bench/gateway measured on DNSSEC proofs.
type chain struct {
	Chain  string `json:"chain"`
	Modes  string `json:"modes"`
	Warm   bool   `json:"device_holds_key"`
	Query  uint64 `json:"query_bytes"`
	Reply  uint64 `json:"response_bytes"`
	TCP    uint64 `json:"tcp_per_second"`
	CoAP   uint64 `json:"coap_per_second"`
	Target uint64 `json:"target_tcp_per_second"`
}

func (r *report) chains() []chain {
	var figures struct {
		Chains []chain `json:"chains"`
	}
	_ = json.Unmarshal(r.Gateway, &figures) // a report may be without the gateway
	return figures.Chains
}

func (r *report) judgeChains() {
	for _, c := range r.chains() {
		if c.Target != 0 {
			r.Targets = append(r.Targets, outcome{
				"Gateway: cached chains over TCP, timed", "at least " + grouped(c.Target) + " a second", grouped(c.TCP), c.TCP >= c.Target,
			})
		}
	}
}

func (r *report) chainTable() string {
	rows := [][]string{{"Chain", "Modes", "Device", "Query", "Response", "A second, TCP", "A second, CoAP"}}
	for _, c := range r.chains() {
		device := map[bool]string{false: "cold", true: "warm"}[c.Warm]
		rows = append(rows, []string{c.Chain, c.Modes, device, grouped(c.Query), grouped(c.Reply), grouped(c.TCP), grouped(c.CoAP)})
	}
	if len(rows) == 1 {
		return ""
	}
	return table("DNSSEC proofs on the wire, timed", 3, rows)
}
