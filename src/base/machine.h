/* What the host has. */
#ifndef HST_BASE_MACHINE_H
#define HST_BASE_MACHINE_H

#include <stddef.h>
#include <stdint.h>

/* The cores that this process may use, by its affinity and its control groups' quota. */
int hst_machine_cores(void);

/* All of the machine's, whichever this process may use. */
int hst_machine_online_cores(void);

typedef enum hst_cgroup_controller { HST_CGROUP_CPU, HST_CGROUP_MEMORY } hst_cgroup_controller;

/* The least limit, in cores rounded up or in bytes, of the control groups that `membership` (the
 * text of /proc/self/cgroup) names under `root` and of those above them; 0 for none. */
int64_t hst_cgroup_limit(hst_cgroup_controller controller, const char *root,
                         const char *membership);

/* The memory that this process may use: the machine's, or its control groups' limit. */
int64_t hst_machine_total_bytes(void);
int64_t hst_machine_free_bytes(void);  /* -1 if unknown */
int64_t hst_machine_cache_bytes(void); /* a core's L2 */

void hst_machine_model(char *text, size_t size);

#endif
