/* The default thread count. */
#include "runtime/cpus.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/pool.h"

/* Reads a file's first two numbers; each is 0 if it is missing. */
static void read_numbers(const char *folder, const char *name, int64_t numbers[2]) {
    char path[2 * PATH_MAX], line[64], *rest;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, sizeof line, file)) line[0] = '\0';
    if (file) fclose(file);
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

static int64_t limit_in(const char *folder, bool is_version_2) {
    int64_t quota[2], period[2];
    read_numbers(folder, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (quota[0] <= 0) return INT_MAX;
    if (is_version_2)
        period[0] = quota[1];
    else
        read_numbers(folder, "cpu.cfs_period_us", period);
    return period[0] > 0 ? divide_up(quota[0], period[0]) : INT_MAX;
}

/* A group is also bound by each group above it. */
static int64_t limit_of_group(const char *mount, const char *group, bool is_version_2) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%s", mount, is_version_2 ? "" : "/cpu", strcmp(group, "/") ? group : "");
    char *below_root = folder + strlen(mount) + (is_version_2 ? 0 : strlen("/cpu"));
    int64_t limit = limit_in(folder, is_version_2);
    for (char *slash; (slash = strrchr(below_root, '/'));) {
        *slash = '\0';
        limit = min64(limit, limit_in(folder, is_version_2));
    }
    return limit;
}

static bool lists_cpu(char *controllers) {
    for (char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0) return true;
    return false;
}

int akc_cgroup_cpu_limit(const char *membership_path, const char *mount) {
    FILE *file = fopen(membership_path, "re");
    if (!file) return INT_MAX;
    int64_t limit = INT_MAX;
    char line[PATH_MAX / 2];
    while (fgets(line, sizeof line, file)) { /* "ID:CONTROLLERS:GROUP", with no controllers in version 2 */
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (!group) continue;
        bool is_version_2 = !*controllers;
        if (is_version_2 || lists_cpu(controllers)) limit = min64(limit, limit_of_group(mount, group, is_version_2));
    }
    fclose(file);
    return (int)limit;
}

static int64_t cpus_in_affinity(void) {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : sysconf(_SC_NPROCESSORS_ONLN);
}

static int64_t count_from_environment(void) {
    const char *setting = getenv("AKC_NUM_THREADS");
    if (!setting) return 0;
    char *rest;
    int64_t count = strtoll(setting, &rest, 10);
    return *rest ? 0 : count;
}

int akc_default_thread_count(void) {
    static atomic_int cgroup_limit;
    int64_t count = count_from_environment();
    if (count <= 0) {
        if (!cgroup_limit) cgroup_limit = akc_cgroup_cpu_limit("/proc/self/cgroup", "/sys/fs/cgroup");
        count = min64(cpus_in_affinity(), cgroup_limit);
    }
    return (int)max64(1, min64(count, MOST_THREADS));
}
