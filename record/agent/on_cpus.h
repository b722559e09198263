/* Runs a short job on each of some CPUs. */
#pragma once

#include "perfdata/wire/request.h"

enum job_result {
	JOB_NOT_RUN, /* The CPU is offline, outside our cpuset, or held by a real-time task. */
	JOB_FAILED,
	JOB_DONE,
};

typedef enum job_result cpu_job(uint32_t cpu, const void *context);

/*
 * Each job runs in a process of its own, all at once, so that a CPU which never lets us in cannot
 * stop the agent. `results` gets one for each CPU.
 */
void on_cpus_run(const id_list *cpus, cpu_job *job, const void *context, enum job_result *results);
