package input

// Places names the arguments as a Walker would, without reading anything. It fails if a path does not exist.
func Places(paths []string) ([]Place, error) {
	arguments, err := resolve(paths)
	places := make([]Place, len(arguments))
	for i, argument := range arguments {
		places[i] = argument.Place
	}
	return places, err
}
