package who

// WorkloadOfPod guesses from a pod's name at the Deployment, StatefulSet or Job that made it.
func WorkloadOfPod(pod string) string { return workloadOfPod(pod) }
