#include "probe.h"

#include "base/text.h"

/*
 * The width of the shell's own highest address tells a 32-bit userland from a 64-bit one. The
 * first six bytes of its file tell the byte order, which `uname -m` leaves out on MIPS.
 */
#define DESCRIBE_SYSTEM                                                                            \
	"u=$(id -u); echo uid=$u; echo machine=$(uname -m); "                                      \
	"echo \"home=$HOME\"; echo \"cwd=$PWD\"; [ -t 0 ] && echo pty=1; "                         \
	"while read -r a b; do r=$a; done </proc/$$/maps; echo range=$r; "                         \
	"e=; IFS= read -r e 2>/dev/null </proc/$$/exe; echo \"elf=${e%\"${e#??????}\"}\"; "

/*
 * Each of these shell functions passes, or says why the directory $d will not do.
 *
 * Whoever can write the parent can swap the directory, unless the parent is sticky. Android's
 * /data/local/tmp belongs to adb's shell user, who is the one giving the orders.
 */
#define PARENT_IS_SAFE                                                                             \
	"safe() { [ \"$p\" = /data/local/tmp ] && return; set -- $(ls -ldn \"$p/.\"); "            \
	"case $3 in 0|$u) case $1 in ?????[-]??[-]*|?????????[tT]*) return;; esac;; esac; "        \
	"no could be swapped by other users; }; "

#define DIR_IS_OURS                                                                                \
	"ours() { [ -e \"$d\" ] || mkdir \"$d\" 2>/dev/null; "                                     \
	"if [ -L \"$d\" ]; then no is a link; "                                                    \
	"elif ! [ -d \"$d\" ]; then no cannot be created; "                                        \
	"else set -- $(ls -ldn \"$d\"); case $3:$1 in $u:d????[-]??[-]*) ;; "                      \
	"$u:*) no can be written by other users;; "                                                \
	"*) no belongs to another user;; esac; fi; }; "

/* Only running something proves that a mount allows it. */
#define DIR_EXECUTES                                                                               \
	"runs() { x=$d/can-execute; [ -x \"$x\" ] || "                                             \
	"{ echo >\"$x$$\" && chmod 700 \"$x$$\" && mv -f \"$x$$\" \"$x\"; } 2>/dev/null || "       \
	"{ rm -f \"$x$$\" 2>/dev/null; no is full or read-only; return; }; "                       \
	"\"$x\" 2>/dev/null && return; "                                                           \
	"rm -f \"$x\"; rmdir \"$d\" 2>/dev/null; no cannot execute; }; "

/* Takes the first of the script's arguments that can hold it. */
#define FIND_PRIVATE_DIR                                                                           \
	"no() { echo \"refused=$d $*\"; return 1; }; " PARENT_IS_SAFE DIR_IS_OURS DIR_EXECUTES     \
	"umask 077; for p in \"$@\"; do case $p in /*) ;; *) continue;; esac; "                    \
	"d=${p%/}/perfrig-$u; [ -d \"$p\" ] && safe && ours && runs || continue; "                 \
	"echo \"dir=$d\"; for a in \"$d\"/" AGENT_NAME_PREFIX "*; do "                             \
	"[ -x \"$a\" ] && echo agent=$(wc -c <\"$a\") \"$a\"; done; break; done"

/* Fixed places come first, so that each of a user's sessions finds the same one. */
#define USER_PLACES                                                                                \
	"set -- /data/local/tmp /tmp /var/tmp \"$HOME\" /dev/shm /run \"$XDG_RUNTIME_DIR\" \"$TMPDIR\"; "

static const char *const scripts[] = {
	[PROBE_NO_DIR] = DESCRIBE_SYSTEM,
	[PROBE_USER_DIR] = DESCRIBE_SYSTEM USER_PLACES FIND_PRIVATE_DIR,
	[PROBE_CURRENT_DIR] = DESCRIBE_SYSTEM "set -- \"$PWD\"; " FIND_PRIVATE_DIR,
};

static void find_platforms(struct probe *probe, const char *highest_range, const char *shell_start)
{
	bool is_narrow = strlen(highest_range) == strlen("ffff0000-ffff1000");
	enum arch kernel = arch_from_name(arch_kernel_machine(probe->machine));
	enum byte_order order = byte_order_of_elf(
		(struct bytes){ (const uint8_t *)shell_start, strlen(shell_start) });

	probe->kernel = (struct platform){ kernel, order };
	probe->userland = (struct platform){ is_narrow ? arch_narrow(kernel) : kernel, order };
}

static void read_answers(struct probe *probe, char *text)
{
	AUTO_BUFFER refusals = { 0 };
	const char *highest_range = "", *shell_start = "";

	for (char *value; (value = text_next_line(&text));) {
		const char *key = strsep(&value, "=");

		if (!value)
			continue;
		if (strcmp(key, "uid") == 0)
			probe->is_root = strcmp(value, "0") == 0;
		else if (strcmp(key, "machine") == 0)
			probe->machine = value;
		else if (strcmp(key, "home") == 0)
			probe->home = value;
		else if (strcmp(key, "cwd") == 0)
			probe->current_dir = value;
		else if (strcmp(key, "pty") == 0)
			probe->has_pty = true;
		else if (strcmp(key, "range") == 0)
			highest_range = value;
		else if (strcmp(key, "elf") == 0)
			shell_start = value;
		else if (strcmp(key, "refused") == 0)
			buffer_printf(&refusals, "\n%s", value);
		else if (strcmp(key, "dir") == 0)
			probe->private_dir = value;
		else if (strcmp(key, "agent") == 0)
			vector_push(&probe->agents, value);
	}
	probe->refusals = arena_strdup(&probe->strings, buffer_string(&refusals));
	find_platforms(probe, highest_range, shell_start);
}

struct error *probe_run(const struct transport *transport, const char *wrapper,
			enum probe_place place, struct probe *probe)
{
	struct script script = { .text = scripts[place], .wrapper = wrapper };
	AUTO_SCRIPT_RESULT result = { 0 };

	*probe = (struct probe){ .machine = "", .home = "", .current_dir = "" };
	TRY(script_run(transport, &script, &result));
	read_answers(probe, arena_strdup(&probe->strings, buffer_string(&result.output)));
	return NULL;
}

struct error *probe_no_dir(const struct transport *transport, const struct probe *probe)
{
	return error_advise(error_new("%s has no private directory that can execute programs:%s",
				      transport->name, probe->refusals),
			    "Remove what is in the way, or set TMPDIR in the device's login "
			    "environment to a place that allows it.");
}

void probe_release(struct probe *probe)
{
	vector_release(&probe->agents);
	arena_release(&probe->strings);
}
