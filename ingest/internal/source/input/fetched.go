package input

// Fetched is a file that a server gave, or the reason why it gave none.
type Fetched struct {
	Name    string // slash-separated
	Content string
	Err     error
}
