/* Completes the request with what only the session knows. */
#include "agent_arguments.h"

#include "base/text.h"

enum {
	/* Not round numbers, so that sampling does not fall in step with the program's timers. */
	DEFAULT_FREQUENCY = 999,
	EMULATED_FREQUENCY = 199,
	DEFAULT_STACK_SIZE = 8192,
};

struct recording_origin session_origin(const struct session_options *options, const char *device)
{
	struct recording_origin origin = { (const char *const *)options->command_line, 0, device,
					   options->programs };

	while (origin.words && origin.words[origin.word_count])
		origin.word_count++;
	return origin;
}

struct request session_request(const struct session_options *options, const char *device)
{
	struct request request = options->request;
	enum call_graph method = options->call_graph;
	bool is_emulated = device && text_starts_with(device, "qemu:");

	request.default_frequency = is_emulated ? EMULATED_FREQUENCY : DEFAULT_FREQUENCY;
	request.kernel_chains = method != CALL_GRAPH_NONE;
	request.user_chains = method == CALL_GRAPH_AUTO || method == CALL_GRAPH_FP;
	if (!request.stack_size && (method == CALL_GRAPH_AUTO || method == CALL_GRAPH_DWARF)) {
		request.stack_size = DEFAULT_STACK_SIZE;
		request.stack_may_grow = true;
	}
	if (options->job == SESSION_DETACHING) {
		struct recording_origin origin = session_origin(options, device);

		request.typed_words =
			(string_list){ (const char **)origin.words, origin.word_count, 0 };
		request.device_name = origin.device;
		request.programs = origin.programs;
	}
	return request;
}

void agent_arguments_build(const struct device *device, const struct session_options *options,
			   const int *command_fds, struct arena *storage, string_list *arguments)
{
	static const char *const modes[] = {
		[SESSION_RECORDING] = "record", [SESSION_TASK_TIMES] = "cpu",
		[SESSION_COUNTS] = "stat",	[SESSION_EVENT_LIST] = "list",
		[SESSION_STORE] = "store",	[SESSION_DETACHING] = "detach"
	};
	struct request request = session_request(options, device_name(device));
	AUTO_FREE id_list fds = { 0 };

	if (request.command)
		request.deploy_dir = device_deploy_dir(device);
	for (int i = 0; command_fds && i < 3; i++)
		vector_push(&fds, command_fds[i]);
	request.command_fds = fds;
	vector_push(arguments, modes[options->job]);
	request_to_words(&request, storage, arguments);
	vector_push(arguments, NULL);
}
