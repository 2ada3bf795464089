package who

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lagmortem/lagmortem/internal/evidence"
	"github.com/lagmortem/lagmortem/internal/timespan"
)

// resolveAddresses names the hosts behind the addresses that a broker sees.
func (r *resolver) resolveAddresses() {
	hosts := map[string][]evidence.Alias{} // by address
	add := func(address, host, because string) {
		known := slices.ContainsFunc(hosts[address], func(a evidence.Alias) bool { return evidence.SameHost(a.Of, host) })
		if host != "" && host != address && !known && !evidence.IsLoopback(address) {
			alias := evidence.Alias{Kind: evidence.AddressOfHost, Name: address, Of: host, Because: because}
			hosts[address] = append(hosts[address], alias)
		}
	}
	for _, host := range r.set.Hosts {
		for _, address := range host.Addresses {
			add(address, cmp.Or(host.Name, host.Origin.Host), "as the host lists it")
		}
	}
	lastTable := lastSnapshot(r.set)
	for _, container := range r.set.Containers {
		// A later pod may have been given the address that a member had.
		if container.Address != "" && (lastTable.IsZero() || !container.Created.After(lastTable)) {
			add(container.Address, container.Pod, "as Kubernetes lists it")
		}
	}
	listed := maps.Clone(hosts)
	owners := sync.OnceValue(func() owners { return ownersOf(r.set) })
	for _, log := range r.logs {
		addresses, because := owners().addressesOf(log, r.logs)
		for _, address := range addresses {
			if listed[address] == nil {
				add(address, r.hostOf(log), because)
			}
		}
		// Where members have several addresses, that is all that says whose host a nameless file is of.
		if len(addresses) == 1 && r.hostOf(log) == "" && len(owners().addresses) > 1 {
			for _, s := range filter(r.joined[log], (*source).isMeasured) {
				s.Host = addresses[0]
				if named := listed[s.Host]; len(named) == 1 {
					s.Host = named[0].Of
				}
			}
		}
	}
	for _, address := range slices.Sorted(maps.Keys(hosts)) {
		// A bridge's or a gateway's address is the same for many hosts.
		if len(hosts[address]) == 1 {
			r.set.Aliases = append(r.set.Aliases, hosts[address][0])
		}
	}
}

func lastSnapshot(set *evidence.Set) (last time.Time) {
	for i := range set.Snapshots {
		last = timespan.Later(last, set.Snapshots[i].At)
	}
	for i := range set.ClusterTables {
		last = timespan.Later(last, set.ClusterTables[i].Stamp().At)
	}
	return last
}

// hostOf is the host of a log, or else that of another file of its process.
func (r *resolver) hostOf(log *source) string {
	host := log.Host
	for _, s := range r.joined[log] {
		host = cmp.Or(host, s.Host)
	}
	return host
}

// owners holds the addresses that the tables give for each id.
type owners struct {
	byMember, byClientID map[string]names
	addresses            names
}

func ownersOf(set *evidence.Set) owners {
	o := owners{byMember: map[string]names{}, byClientID: map[string]names{}}
	add := func(member, clientID, address string) {
		if address == "" || o.byMember[member][address] && o.byClientID[clientID][address] {
			return
		}
		ofMember, ofClient := o.byMember[member], o.byClientID[clientID]
		ofMember.add(address)
		ofClient.add(address)
		o.addresses.add(address)
		o.byMember[member], o.byClientID[clientID] = ofMember, ofClient
	}
	for _, snapshot := range set.AllSnapshots {
		for _, row := range snapshot.Rows {
			add(row.Member(), row.ClientID(), row.Address())
		}
		for _, member := range snapshot.Members {
			add(member.ID, member.ClientID, member.Address)
		}
	}
	return o
}

func (o owners) addressesOf(log *source, all []*source) (addresses []string, because string) {
	if log.Role != evidence.RoleConsumer || log.Mixed {
		return nil, ""
	}
	found := names{}
	for member := range log.members {
		maps.Copy(found, o.byMember[member])
	}
	because = "going by a member id"
	if len(found) == 0 {
		because = "going by a client id"
		for id := range log.clientIDs {
			// Replicas often share a client id.
			if len(o.byClientID[id]) == 1 && len(filter(all, func(s *source) bool { return s.clientIDs[id] })) == 1 {
				maps.Copy(found, o.byClientID[id])
			}
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(found)), evidence.IsLoopback), because
}
