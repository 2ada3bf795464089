package host

import (
	"cmp"
	"slices"
	"time"

	"github.com/prometheus/procfs"

	"github.com/lagmortem/lagmortem/ingest/internal/live/wire"
)

// CPU returns the totals of the host, the process, its threads and its cgroup.
func (p *Process) CPU() (wire.CPU, error) {
	own, err := p.Stat()
	if err != nil {
		return wire.CPU{}, err
	}
	system, err := p.fs.Stat()
	if err != nil {
		return wire.CPU{}, err
	}
	total := system.CPUTotal
	busy := total.User + total.Nice + total.System + total.IRQ + total.SoftIRQ
	cpu := wire.CPU{
		BusyMillis: millis(busy), StolenMillis: millis(total.Steal), TotalMillis: millis(busy + total.Steal + total.Idle + total.Iowait),
		Process:  wire.Task{ID: int64(p.PID), Name: own.Comm, RunMillis: millis(own.CPUTime())},
		Resident: int64(own.ResidentMemory()), Threads: p.readThreads(), Cgroup: p.cgroup(),
	}
	if load, err := p.fs.LoadAvg(); err == nil {
		cpu.Load = &load.Load1
	}
	if memory, err := p.fs.Meminfo(); err == nil && memory.MemTotalBytes != nil && memory.MemAvailableBytes != nil {
		cpu.MemoryTotal, cpu.MemoryAvailable = int64(*memory.MemTotalBytes), int64(*memory.MemAvailableBytes)
	}
	return cpu, nil
}

// readThreads leaves out the threads that end while they are being read.
func (p *Process) readThreads() []wire.Task {
	threads, _ := p.fs.AllThreads(p.PID)
	var tasks []wire.Task
	for _, thread := range threads {
		stat, err := thread.Stat()
		if err != nil {
			continue
		}
		task := wire.Task{ID: int64(p.innerThreadID(thread)), Name: stat.Comm, RunMillis: millis(stat.CPUTime())}
		// A kernel that keeps no scheduler statistics shows zeros.
		if scheduled, err := thread.Schedstat(); err == nil && scheduled.RunningNanoseconds > 0 {
			task.RunMillis = time.Duration(scheduled.RunningNanoseconds).Milliseconds()
			task.WaitMillis = new(time.Duration(scheduled.WaitingNanoseconds).Milliseconds())
		}
		tasks = append(tasks, task)
	}
	slices.SortFunc(tasks, func(a, b wire.Task) int { return cmp.Compare(a.ID, b.ID) })
	return tasks
}

// innerThreadID returns the id that a thread dump shows.
func (p *Process) innerThreadID(thread procfs.Proc) int {
	if p.InnerPID == p.PID {
		return thread.PID
	}
	if _, known := p.threads[thread.PID]; !known {
		status, _ := thread.NewStatus()
		p.threads[thread.PID] = innerID(thread.PID, status)
	}
	return p.threads[thread.PID]
}

func millis(seconds float64) int64 { return int64(seconds*1000 + 0.5) }
