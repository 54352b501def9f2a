/* How much CPU time the process's cgroup allows. */
#ifndef AKC_RUNTIME_CPUS_H
#define AKC_RUNTIME_CPUS_H

/* In whole CPUs, rounded up; INT_MAX if there is no limit. The arguments are /proc/self/cgroup and /sys/fs/cgroup. */
int akc_cgroup_cpu_limit(const char *membership_path, const char *mount);

#endif
