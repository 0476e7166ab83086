package figures

// An Outcome is the verdict on one target, as each benchmark hands it to the report.
type Outcome struct {
	Of       string `json:"of"`
	Target   string `json:"target"`
	Measured string `json:"measured"`
	Met      bool   `json:"met"`
}

// Judge returns an Outcome.
func Judge(of, target, measured string, met bool) Outcome {
	return Outcome{of, target, measured, met}
}
