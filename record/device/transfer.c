#include "transfer.h"

#include <errno.h>

#include "base/hash_index.h"
#include "base/output.h"

enum {
	STATUS_MISSING = 70,
	STATUS_UNREADABLE,
	STATUS_NOT_A_FILE,
	STATUS_CHECK_FAILED,
};

struct error *transfer_push(const struct transport *transport, const struct upload *upload)
{
	/* adbd crawls on a pty that echoes. Its own copy is fast, but writes only as the login
	 * user. */
	bool by_adb = transport->kind == TRANSPORT_ADB && upload->has_pty;
	AUTO_FREE char *staged =
		by_adb && upload->wrapper
			? xasprintf("/data/local/tmp/.perfrig-%016" PRIx64, hash_pair(5, 6))
			: NULL;
	AUTO_FREE char *size = xasprintf("%zu", upload->contents.size);
	AUTO_FREE char *temporary =
		xasprintf("%s/.perfrig-%016" PRIx64, upload->directory, hash_pair(3, 4));
	AUTO_FREE char *text = xasprintf(
		"t=$3; trap 'rm -f \"$t\"' EXIT; trap 'exit 1' HUP PIPE TERM; umask 022; "
		"mkdir -p \"$1\" || exit; "
		"if [ -d \"$1/$2\" ]; then echo \"$1/$2 is a directory\"; exit 1; fi; %s || exit; "
		"[ $(wc -c <\"$t\") = $4 ] || { echo the copy is incomplete; exit 1; }; "
		"chmod $5 \"$t\" || exit; { %s; } || exit %d; mv -f \"$t\" \"$1/$2\"",
		by_adb && !staged	? "true"
		: upload->contents.size ? "cat >\"$t\""
					: "true >\"$t\"",
		upload->check ? upload->check : "true", STATUS_CHECK_FAILED);
	struct script script = {
		.text = text,
		.arguments = (const char *[]){ upload->directory, upload->name, temporary, size,
					       upload->mode, NULL },
		.wrapper = upload->wrapper,
		.input = by_adb ? (struct bytes){ 0 } : upload->contents,
		.input_path = staged,
	};
	AUTO_SCRIPT_RESULT result = { 0 };

	if (by_adb)
		TRY(transport_adb_push(transport, upload->host_path, staged ?: temporary));
	TRY(script_run(transport, &script, &result));
	if (result.status == 0)
		return NULL;
	const char *said = last_line_of(&result.output);
	struct error *error = error_new("%s", *said ? said : "it failed without a word");
	error->errnum = result.status == STATUS_CHECK_FAILED ? ENOEXEC : 0;
	return error;
}

struct error *transfer_link(const struct transport *transport, const char *directory,
			    const char *name, const char *target)
{
	/* Some file systems, such as FAT, have no links. A copy serves the loader as well. */
	struct script script = {
		.text = "cd \"$1\" && rm -f \"./$2\" && { ln -s -- \"$3\" \"./$2\" || cp \"./$3\" \"./$2\"; }",
		.arguments = (const char *[]){ directory, name, target, NULL },
	};
	AUTO_SCRIPT_RESULT result = { 0 };

	TRY(script_run(transport, &script, &result));
	return result.status ? error_new("%s", last_line_of(&result.output)) : NULL;
}

struct error *transfer_pull(const struct transport *transport, const char *wrapper,
			    const char *device_path, const char *host_path)
{
	/* A file behind a directory that may not be searched is forbidden, not missing. */
	AUTO_FREE char *text = xasprintf(
		"p=$1; until [ -e \"$p\" ] || [ \"$p\" = \"${p%%/*}\" ]; do p=${p%%/*}; done; "
		"if [ \"$p\" != \"$1\" ]; then [ -d \"$p\" ] && ! [ -x \"$p\" ] && exit %d; exit %d; fi; "
		"[ -e \"$1\" ] || exit %d; [ -f \"$1\" ] || exit %d; true <\"$1\" || exit %d; cat <\"$1\"",
		STATUS_UNREADABLE, STATUS_MISSING, STATUS_MISSING, STATUS_NOT_A_FILE,
		STATUS_UNREADABLE);
	AUTO_SCRIPT_RESULT result = { 0 };
	AUTO_OUTPUT output = { 0 };

	TRY(output_open(host_path, &output));
	struct script script = { .text = text,
				 .arguments = (const char *[]){ device_path, NULL },
				 .wrapper = wrapper,
				 .sink = output.stream };
	TRY(script_run(transport, &script, &result));
	if (result.status == 0)
		return output_commit(&output);
	if (result.status == STATUS_NOT_A_FILE)
		return error_new("%s on %s is not a regular file", device_path, transport->name);
	int errnum = result.status == STATUS_MISSING	  ? ENOENT
		     : result.status == STATUS_UNREADABLE ? EACCES
							  : EIO;
	return error_system(errnum, "cannot read %s on %s", device_path, transport->name);
}
