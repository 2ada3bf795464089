# Prints a thread dump of each JVM in this container, or has the JVM print one into its log.
#
# SIGQUIT ends most programs, and jcmd sends it too. So a process is touched only if it is in this
# container, is the java program, has a JVM loaded, and catches that signal (not so under -Xrs).
unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS # jcmd would load the application's agents
for process in /proc/[0-9]*; do
	[ "$process/ns/mnt" -ef /proc/self/ns/mnt ] || continue
	program=$(readlink "$process/exe") || continue
	[ "${program##*/}" = java ] || continue
	grep -qs '/libjvm\.so' "$process/maps" || continue
	grep -qs '^SigCgt:.*[4567cdef]$' "$process/status" || continue
	pid=${process#/proc/}
	jcmd=${program%/*}/jcmd
	if [ -x "$jcmd" ]; then
		date +%Y-%m-%dT%H:%M:%S%z
		# A small heap, as it counts against the container's memory limit.
		"$jcmd" -J-Xmx32m -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 "$pid" Thread.print -l || exit
	elif ! grep -qs /libj9vm "$process/maps"; then # OpenJ9 would write a file
		kill -QUIT "$pid" && echo signalled
	fi
done
exit 0
