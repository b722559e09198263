#include "toolchain/doctor/doctor.h"

#include "checks.h"

static void check_agent(struct findings *findings, struct device *device)
{
	AUTO_BUFFER answer = { 0 };
	struct error *error = device_ask_agent(device, "--probe", &answer);

	if (error) {
		findings_add_error(findings, "agent", VERDICT_FAILED, error);
		return;
	}
	findings_add(findings, "agent", VERDICT_OK, NULL, "%s", device_agent_path(device));
	check_kernel(findings, answer.data);
}

static void check_device(struct findings *findings, struct device *device)
{
	struct platform kernel = device_platform(device), userland = device_userland(device);

	if (kernel.arch == userland.arch)
		findings_add(findings, "connection", VERDICT_OK, NULL, "%s is %s",
			     device_name(device), platform_name(kernel));
	else
		findings_add(findings, "connection", VERDICT_OK, NULL,
			     "%s is %s with an %s userland", device_name(device),
			     platform_name(kernel), platform_name(userland));
	check_compiler(findings, device);
	check_agent(findings, device);
}

struct error *doctor_run(const struct doctor_request *request, FILE *stream)
{
	AUTO(device) *device = NULL;
	struct error *error = device_open(&request->device, &device);

	if (error && error->kind == ERROR_USAGE)
		return error;

	struct findings findings = findings_begin(stream, request->format);
	check_host_tools(&findings);
	if (error)
		findings_add_error(&findings, "connection", VERDICT_FAILED, error);
	else
		check_device(&findings, device);
	if (request->symfs)
		check_symfs(&findings, request->symfs);
	findings_end(&findings);
	return findings.failures ? error_new("profiling cannot work until what failed is mended")
				 : NULL;
}
