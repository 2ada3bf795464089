package diagnosis

// Review says whether a consumer's configuration is safe to deploy. It is if there are no Problems.
type Review struct {
	Problems []Problem `json:"problems"`
	// Summary says how a batch fares, where that is not among the Problems.
	Summary string `json:"summary"`
	// BatchChecked means that a batch is shown to fit, and not only that nothing shows otherwise.
	BatchChecked bool     `json:"batch_checked"`
	Arithmetic   []string `json:"arithmetic"`
	Notes        []string `json:"notes"` // what was assumed
	// UsedEvidence is false if there was none, or it is of another group.
	UsedEvidence bool `json:"used_evidence"`
}

// Problem is one reason not to deploy a configuration.
type Problem struct {
	Line int    `json:"line"` // in the configuration; 0 if it lies in no one line
	Text string `json:"text"`
}
