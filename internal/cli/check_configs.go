package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lagmortem/lagmortem/ingest"
	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/human"
)

// configFile is a CONFIG as it was read.
type configFile struct {
	path string
	*evidence.Set
}

// splitConfigs tells the CONFIGs from the EVIDENCE. If no path looks like settings, the first is read as such.
func splitConfigs(ctx context.Context, stdin io.Reader, paths []string) (configs []configFile, others []string, err error) {
	others = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return holdsOnlySettings(ctx, path) })
	if len(others) == len(paths) {
		others = others[1:]
	}
	for _, path := range paths {
		if slices.Contains(others, path) {
			continue
		}
		collected, err := ingest.Collect(ctx, ingest.Options{ConsumerConfig: path, Stdin: stdin})
		if err != nil {
			return nil, nil, err
		}
		configs = append(configs, configFile{path, evidence.Open(collected.Evidence())})
	}
	return configs, others, nil
}

func holdsOnlySettings(ctx context.Context, path string) bool {
	const largest = 1 << 20 // anything larger is evidence, and not worth reading twice
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest || hasExtension(path, ".zip") {
		return false
	}
	collected, err := ingest.Collect(ctx, ingest.Options{}, path)
	if err != nil { // a file that sets nothing of Kafka's leaves the defaults, which have to be checked too
		return hasExtension(path, ".yml", ".yaml", ".properties", ".env")
	}
	isOther := func(s evidence.Source) bool { return s.Kind != evidence.KindSettings }
	return !slices.ContainsFunc(evidence.Open(collected.Evidence()).Sources, isOther)
}

var springProfileFile = regexp.MustCompile(`^application-.+\.(?:ya?ml|properties)$`)

// overBase lays a Spring profile's file over the application's own, as Spring does, if that was given too.
func (c configFile) overBase(all []configFile) (settings ingest.Evidence, notes []string) {
	var layers []evidence.Settings
	for _, base := range all {
		name := filepath.Base(base.path)
		isBase := strings.TrimSuffix(name, filepath.Ext(name)) == "application" && filepath.Dir(base.path) == filepath.Dir(c.path)
		if !isBase || !springProfileFile.MatchString(filepath.Base(c.path)) {
			continue
		}
		for _, layer := range base.Settings {
			// The base file's misspelt keys are reported under its own name, and its line numbers mean nothing here.
			layer.Values, layer.Ignored = maps.Clone(layer.Values), nil
			for key, setting := range layer.Values {
				setting.Line = 0
				layer.Values[key] = setting
			}
			layers = append(layers, layer)
		}
		notes = append(notes, "What this file does not set comes from "+base.path+".")
	}
	return evidence.Seal(&evidence.Set{Settings: append(layers, c.Settings...)}), notes
}

// warnings leaves out those about misspelt keys, which the review lists as problems.
func (c configFile) warnings() (warnings []string) {
	var told []string
	for _, settings := range c.Settings {
		for _, setting := range settings.Ignored {
			told = append(told, fmt.Sprintf("line %d:", setting.Line))
		}
	}
	for _, source := range c.Sources {
		for _, warning := range source.Warnings {
			if !slices.ContainsFunc(told, func(line string) bool { return strings.HasPrefix(warning, line) }) {
				warnings = append(warnings, human.Capital(warning)+".")
			}
		}
	}
	return warnings
}
