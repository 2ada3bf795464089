package evidence

// Connection is how a command that was typed, or a live capture, reached the cluster.
type Connection struct {
	Origin
	Brokers       string // the value of --bootstrap-server
	ZooKeeper     string // with its chroot
	CommandConfig string // the path of the file with TLS and SASL settings
}
