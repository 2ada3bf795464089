package ingest

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/lagmortem/lagmortem/ingest/internal/bundle/gather"
	"github.com/lagmortem/lagmortem/ingest/internal/source/input"
	"github.com/lagmortem/lagmortem/ingest/internal/source/kubectl"
	"github.com/lagmortem/lagmortem/ingest/internal/source/prometheus"
)

// Kubernetes names workloads whose objects, events and logs are fetched with the kubectl on the PATH.
// The zero value fetches nothing.
type Kubernetes struct {
	Workloads          []string // "deployment/orders"
	Namespace, Context string   // kubectl's own by default
	// Dumps also takes thread dumps of the JVMs, through kubectl exec.
	Dumps bool
}

// Prometheus names a server from which the history of groups and their consumers is fetched, for the time
// around Options.Since and Until. The zero value fetches nothing.
type Prometheus struct {
	URL string
	// Groups names the consumer groups, unless AllGroups is set.
	Groups    []string
	AllGroups bool
	// Labels tell clusters apart: a series that has one of these labels must have that value.
	Labels map[string]string
	// Header is sent with each request, and never stored.
	Header http.Header
}

// dumpInterval is that of a live capture's samples.
const dumpInterval = 5 * time.Second

func (o Options) fetches() bool { return len(o.Kubernetes.Workloads) > 0 || o.Prometheus.URL != "" }

func (k Kubernetes) workloads() ([]kubectl.Workload, error) {
	if len(k.Workloads) == 0 && (k.Namespace != "" || k.Context != "" || k.Dumps) {
		return nil, errors.New("--namespace, --context and --kube-dumps need --kube")
	}
	var workloads []kubectl.Workload
	for _, text := range k.Workloads {
		workload, err := kubectl.ParseWorkload(text)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(workloads, workload) {
			workloads = append(workloads, workload)
		}
	}
	return workloads, nil
}

// query has no Server if none is named.
func (o Options) query() (query prometheus.Options, err error) {
	p := o.Prometheus
	switch {
	case p.URL == "" && len(p.Labels) > 0:
		return query, errors.New("--prometheus-label needs --prometheus")
	case p.URL == "":
		return query, nil
	case p.AllGroups == (len(p.Groups) > 0):
		return query, errors.New("--prometheus needs either --group or --all-groups")
	case slices.Contains(p.Groups, ""):
		return query, errors.New("--group is empty")
	}
	for name := range p.Labels {
		if err := prometheus.CheckLabel(name); err != nil {
			return query, err
		}
	}
	query = prometheus.Options{Header: p.Header, Groups: p.Groups, Labels: p.Labels}
	if query.Server, err = prometheus.ParseURL(p.URL); err != nil {
		return query, err
	}
	query.From, query.To, err = prometheus.Window(o.Since, o.Until, time.Now())
	return query, err
}

func (o Options) validateFetching() error {
	if _, err := o.Kubernetes.workloads(); err != nil {
		return err
	}
	_, err := o.query()
	return err
}

// fetch asks Kubernetes first, which says where the pods are. What can't be had is recorded as a source that failed.
func (o Options) fetch(ctx context.Context, gatherer *gather.Gatherer) error {
	var total int64
	deliver := func(fetched input.Fetched) {
		if total += int64(len(fetched.Content)); o.Progress != nil {
			o.Progress(fetched.Name, total)
		}
		gatherer.AddFetched(fetched)
	}
	k := o.Kubernetes
	workloads, err := k.workloads()
	if err != nil {
		return err
	}
	var pods []string
	for _, workload := range workloads {
		options := kubectl.Options{
			Namespace: k.Namespace, Context: k.Context, Dumps: k.Dumps, DumpInterval: dumpInterval, Run: kubectl.OnPath,
		}
		k.Namespace, pods = kubectl.Fetch(ctx, workload, options, deliver), append(pods, workload.PodPattern())
	}
	query, err := o.query()
	if err == nil && query.Server != nil {
		query.Pods, query.Namespace = strings.Join(pods, "|"), k.Namespace
		prometheus.Fetch(ctx, query, deliver)
	}
	return err
}
