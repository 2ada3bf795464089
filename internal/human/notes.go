package human

// Notes on a figure that later stages look for, to retell it or to qualify what they work out from it.
const (
	StillGrowing = "and growing"
	BeganEarlier = "at least; it began before the evidence"
)
