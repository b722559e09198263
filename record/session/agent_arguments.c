/* Completes the request with what only the session knows. */
#include "agent_arguments.h"

#include "base/text.h"

enum {
	/* Not round numbers, so that sampling does not fall in step with the program's timers. */
	DEFAULT_FREQUENCY = 999,
	EMULATED_FREQUENCY = 199,
	DEFAULT_STACK_SIZE = 8192,
};

void agent_arguments_build(const struct device *device, const struct session_options *options,
			   const int *command_fds, struct arena *storage, string_list *arguments)
{
	static const char *const modes[] = { [SESSION_RECORDING] = "record",
					     [SESSION_TASK_TIMES] = "cpu",
					     [SESSION_COUNTS] = "stat",
					     [SESSION_EVENT_LIST] = "list" };
	struct request request = options->request;
	enum call_graph method = options->call_graph;
	bool is_emulated = text_starts_with(device_name(device), "qemu:");
	AUTO_FREE id_list fds = { 0 };

	request.default_frequency = is_emulated ? EMULATED_FREQUENCY : DEFAULT_FREQUENCY;
	request.kernel_chains = method != CALL_GRAPH_NONE;
	request.user_chains = method == CALL_GRAPH_AUTO || method == CALL_GRAPH_FP;
	if (!request.stack_size && (method == CALL_GRAPH_AUTO || method == CALL_GRAPH_DWARF)) {
		request.stack_size = DEFAULT_STACK_SIZE;
		request.stack_may_grow = true;
	}
	if (request.command)
		request.deploy_dir = device_deploy_dir(device);
	for (int i = 0; command_fds && i < 3; i++)
		vector_push(&fds, command_fds[i]);
	request.command_fds = fds;
	vector_push(arguments, modes[options->job]);
	request_to_words(&request, storage, arguments);
	vector_push(arguments, NULL);
}
