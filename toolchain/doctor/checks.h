#pragma once

#include "findings.h"
#include "record/device/device.h"

void check_host_tools(struct findings *findings);
void check_compiler(struct findings *findings, const struct device *device);
/* Judges the agent's KEY=VALUE lines, which it cuts up. */
void check_kernel(struct findings *findings, char *probe_text);
void check_symfs(struct findings *findings, const char *directory);
