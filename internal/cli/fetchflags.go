package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lagmortem/lagmortem/ingest"
)

// Credentials come from these or from files, which keeps them out of the process list.
const (
	tokenVariable   = "LAGMORTEM_PROMETHEUS_TOKEN"
	headersVariable = "LAGMORTEM_PROMETHEUS_HEADERS"
)

// fetchFlags are the flags that make ingest fetch what Kubernetes and Prometheus have kept.
type fetchFlags struct {
	kubernetes             ingest.Kubernetes
	prometheus             ingest.Prometheus
	labels                 []string
	tokenFile, headersFile string
}

func addFetchFlags(flags *pflag.FlagSet) *fetchFlags {
	f := &fetchFlags{}
	flags.StringArrayVar(&f.kubernetes.Workloads, "kube", nil,
		"fetch the objects, events and logs of `KIND/NAME` with your kubectl; repeatable")
	flags.StringVarP(&f.kubernetes.Namespace, "namespace", "n", "", "the `NAME` of its namespace (default kubectl's)")
	flags.StringVar(&f.kubernetes.Context, "context", "", "the `NAME` of kubectl's context (default the current one)")
	flags.BoolVar(&f.kubernetes.Dumps, "kube-dumps", false, "also take thread dumps of its JVMs, through kubectl exec")
	flags.StringVar(&f.prometheus.URL, "prometheus", "", "fetch the group's lag and its consumers' metrics from `URL`")
	flags.StringArrayVar(&f.labels, "prometheus-label", nil,
		"leave out series with another value than `NAME=VALUE`: cluster=prod; repeatable")
	flags.StringVar(&f.tokenFile, "prometheus-token-file", "", "the `FILE` with a bearer token; or set "+tokenVariable)
	flags.StringVar(&f.headersFile, "prometheus-headers-file", "",
		"a `FILE` of lines such as 'X-Scope-OrgID: shop'; or set "+headersVariable)
	return f
}

func (f *fetchFlags) given() bool { return len(f.kubernetes.Workloads) > 0 || f.prometheus.URL != "" }

// addTo completes the options. It takes the groups from live, and leaves them there only if brokers are to be asked too.
func (f *fetchFlags) addTo(options *ingest.Options, live *ingest.Live) (err error) {
	options.Kubernetes, options.Prometheus = f.kubernetes, f.prometheus
	options.Prometheus.Labels = map[string]string{}
	for _, label := range f.labels {
		name, value, _ := strings.Cut(label, "=")
		if value == "" {
			return usagef("--prometheus-label %q is not NAME=VALUE", label)
		}
		options.Prometheus.Labels[name] = strings.Trim(value, `"`)
	}
	asksBrokers := len(live.BootstrapServers) > 0 || live.ZooKeeper != ""
	switch {
	case f.prometheus.URL != "":
		options.Prometheus.Groups, options.Prometheus.AllGroups = live.Groups, live.AllGroups
		if !asksBrokers {
			live.Groups, live.AllGroups = nil, false
		}
		if options.Prometheus.Header, err = f.header(); err != nil {
			return err
		}
	case f.tokenFile != "" || f.headersFile != "":
		return usagef("--prometheus-token-file and --prometheus-headers-file need --prometheus")
	case f.given() && !asksBrokers && (len(live.Groups) > 0 || live.AllGroups):
		return usagef("--kube fetches no lag, so --group needs --prometheus or --bootstrap-server too")
	}
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	return nil
}

// header's errors never quote a line, which may hold a secret.
func (f *fetchFlags) header() (http.Header, error) {
	lines, err := fileOrVariable(f.headersFile, headersVariable)
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	for i, line := range strings.Split(lines, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, value, found := strings.Cut(line, ":")
		if name = strings.TrimSpace(name); !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("%s: line %d is not a header such as 'X-Scope-OrgID: shop'", cmp.Or(f.headersFile, headersVariable), i+1)
		}
		header.Add(name, strings.TrimSpace(value))
	}
	token, err := fileOrVariable(f.tokenFile, tokenVariable)
	if err != nil {
		return nil, err
	}
	switch words := strings.Fields(strings.TrimPrefix(strings.TrimSpace(token), "Bearer ")); {
	case len(words) == 0 && f.tokenFile == "":
	case len(words) != 1:
		return nil, errors.New(cmp.Or(f.tokenFile, tokenVariable) + " must hold one token, and nothing else")
	case header.Get("Authorization") != "":
		return nil, errors.New("give Prometheus a token or an Authorization header, not both")
	default:
		header.Set("Authorization", "Bearer "+words[0])
	}
	return header, nil
}

func fileOrVariable(file, variable string) (string, error) {
	if file == "" {
		return os.Getenv(variable), nil
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(content))
	return text, err
}
