#include "privilege.h"

#include <fcntl.h>

#include "base/text.h"

static bool can_prompt(const struct transport *transport)
{
	AUTO_CLOSE int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);

	return transport->kind == TRANSPORT_LOCAL && terminal >= 0;
}

char *privilege_wrapper(const struct transport *transport, const char *sudo)
{
	if (!sudo)
		return NULL;
	sudo += strspn(sudo, " \t");
	if (!*sudo)
		return NULL;

	AUTO_FREE char *program = xstrndup(sudo, strcspn(sudo, " \t"));
	const char *name = path_basename(program), *options = sudo + strlen(program);
	bool asks = strcmp(name, "sudo") == 0 || strcmp(name, "doas") == 0;
	bool has_helper = strstr(options, " -A") || strstr(options, " --askpass");
	return xasprintf("%s%s%s", program,
			 asks && !has_helper && !can_prompt(transport) ? " -n" : "", options);
}

struct error *privilege_check(const struct transport *transport, const char *wrapper,
			      const char *agent_path)
{
	AUTO_FREE char *line =
		script_command_line(wrapper, (const char *[]){ agent_path, "--version", NULL });
	AUTO_FREE char *text = xasprintf("%s </dev/null", line);
	AUTO_SCRIPT_RESULT result = { 0 };

	TRY(script_run(transport, &(struct script){ .text = text }, &result));
	if (result.status == 0)
		return NULL;

	const char *said = last_line_of(&result.output);
	struct error *error = error_new("`%s` cannot run the agent on %s: %s", wrapper,
					transport->name, *said ? said : "it failed without a word");
	if (transport->kind == TRANSPORT_LOCAL)
		return error_advise(error, "Check --sudo or PERF_SUDO. A password can only be "
					   "typed when perfrig runs on a terminal.");
	if (transport->kind == TRANSPORT_ADB)
		return error_advise(
			error,
			"On Android, --sudo or PERF_SUDO is 'su 0' for a userdebug build, and "
			"'su -c' for a rooted one. Other builds have no su.");
	return error_advise(error, "--sudo or PERF_SUDO must work there without a password, as "
				   "sudo does with NOPASSWD. Or log in as root.");
}
