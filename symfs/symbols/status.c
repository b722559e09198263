/* Says how far an image's names can be trusted, why not further, and what to do about it. */
#include "status.h"

#include <errno.h>
#include <unistd.h>

#include "base/text.h"
#include "symfs/elf/go_table.h"
#include "symfs/symbols/java.h"

#define RECORD_EACH_ID "Record with `perfrig record`, or with `perf record --buildid-mmap`."
#define RECORD_OLD_FILE "Restart the program, or record with `perfrig record` as root."
#define SHORT_ID "%.12s…"

static const char *describe_id(struct image_set *set, const struct elf_identity *identity)
{
	if (!elf_identity_id(identity)->size)
		return "no build-id";
	return image_set_say(set, "%s " SHORT_ID,
			     identity->build_id.size ? "build-id" : "fingerprint",
			     build_id_format(elf_identity_id(identity)).hex);
}

static const char *describe_other_id(struct image *image, const struct binary *binary)
{
	struct image_set *set = image->set;
	const struct elf_identity *found = &binary->refused_identity, *ran = &image->identity;
	bool is_same_kind = found->build_id.size ? ran->build_id.size
						 : found->fingerprint.size && !ran->build_id.size;
	const char *recorded =
		is_same_kind
			? image_set_say(set, SHORT_ID, build_id_format(elf_identity_id(ran)).hex)
			: describe_id(set, ran);

	return image_set_say(set, "%s is not the file that ran (%s, recorded %s)",
			     binary->refused_path, describe_id(set, found), recorded);
}

/* The command that puts a file of the symfs at the image's own path, where it is taken on trust. */
static const char *how_to_choose(struct image *image, const char *host_path)
{
	struct image_set *set = image->set;
	const char *path = image->record->path, *origin = symfs_find_origin(set->symfs, host_path);
	int directory_length = MAX((int)(path_basename(path) - path) - 1, 1);
	AUTO_FREE char *source = xasprintf("%s:%.*s", origin ?: "", directory_length, path);
	AUTO_FREE char *target = xasprintf("%s%s", set->sources.symfs, path);
	AUTO_BUFFER command = { 0 };

	buffer_append_string(&command, origin ? "perfrig symfs create --symfs " : "install -D ");
	text_append_shell_word(&command, origin ? set->sources.symfs : host_path);
	buffer_append_string(&command, origin ? " --from " : " ");
	text_append_shell_word(&command, origin ? source : target);
	return image_set_say(set, "If this one ran, run `%s`.", command.data);
}

static const char *origin_of(struct image_set *set, const char *host_path)
{
	return (set->symfs ? symfs_find_origin(set->symfs, host_path) : NULL) ?: host_path;
}

static const char *how_to_supply(const struct image *image)
{
	if (image->kind == IMAGE_KERNEL)
		return "Give the vmlinux of the kernel that is on the device with --vmlinux.";
	if (image->kind == IMAGE_VDSO)
		return "Record with `perfrig record`, which carries the vDSO.";
	if (image->set->symfs)
		return "Run `make perf-create-symfs` on the build that is on the device.";
	return "Give --symfs a directory with the build that ran; `make perf-create-symfs` makes one.";
}

bool explain_refusal(struct image *image, const struct binary *binary)
{
	struct image_set *set = image->set;
	const char *path = binary->refused_path, *remedy = how_to_supply(image);

	switch (binary->refusal) {
	case REFUSAL_NONE:
		return false;
	case REFUSAL_OTHER_ID:
		explain(image, IMAGE_MISMATCHED, describe_other_id(image, binary), remedy);
		break;
	case REFUSAL_OTHER_ARCH:
		explain(image, IMAGE_MISMATCHED,
			image_set_say(set, "%s was not built for the recorded machine (%s)", path,
				      arch_name(set->info->arch)),
			remedy);
		break;
	case REFUSAL_OTHER_RELEASE:
		explain(image, IMAGE_MISMATCHED,
			image_set_say(set, "%s was not built for the recorded kernel (%s)", path,
				      set->info->os_release),
			remedy);
		break;
	case REFUSAL_REPLACED:
		explain(image, IMAGE_MISMATCHED,
			image_set_say(
				set,
				"%s was replaced while it ran%s, and the recording has no id for "
				"the old file",
				path,
				image_was_deleted(image)
					? ""
					: ", or ran in a container that soon ended"),
			RECORD_OLD_FILE);
		break;
	case REFUSAL_OTHER_TENANT:
		explain(image, IMAGE_MISMATCHED,
			image_set_say(
				set,
				"several files had the path %s during the recording, and perf did not record which build this one was",
				image->record->path),
			RECORD_EACH_ID);
		break;
	case REFUSAL_SEVERAL_NAMESAKES:
		explain(image, IMAGE_MISSING,
			image_set_say(
				set,
				"the recording has no id for %s, and the symfs has several builds of that name, such as %s",
				image->record->path, origin_of(set, path)),
			how_to_choose(image, path));
		break;
	case REFUSAL_OTHER_SIZE:
		explain(image, IMAGE_MISSING,
			image_set_say(
				set,
				"the recording has no id for %s, and %s does not have the recorded size of code",
				image->record->path, origin_of(set, path)),
			how_to_choose(image, path));
		break;
	case REFUSAL_UNREADABLE:
		explain(image, IMAGE_MISSING,
			image_set_say(set, "%s cannot be read as an ELF file", path), remedy);
		break;
	}
	return true;
}

/* A file at its path outside would be another one, and no refusal of it is the reason. */
static bool explain_other_view(struct image *image)
{
	const char *outer_path = image_outer_path(image);
	struct image_set *set = image->set;

	if (!outer_path || image_was_deleted(image) || (set->symfs && image->binary->refusal))
		return false;
	explain(image, IMAGE_MISSING,
		image_set_say(set, "%s (%s) is in a container or chroot, and was not found %s",
			      image->record->path, describe_id(set, &image->identity),
			      set->symfs ? image_set_say(set, "in %s", set->sources.symfs)
			      : host_made(set->info) ? image_set_say(set, "at %s", outer_path)
						     : "here"),
		"Run `perfrig symfs create` with --from its build tree, or with -i while the container runs, and give that --symfs.");
	return true;
}

static void explain_absence(struct image *image)
{
	struct image_set *set = image->set;
	const char *path = image->record->path;
	const char *file =
		elf_identity_id(&image->identity)->size
			? image_set_say(set, "%s (%s)", path, describe_id(set, &image->identity))
			: path;

	if (image->kind == IMAGE_FILE && path[0] == '[')
		explain(image, IMAGE_MISSING,
			image_set_say(set, "%s is code that the kernel supplies, with no symbols",
				      path),
			NULL);
	else if (image->kind == IMAGE_VDSO)
		explain(image, IMAGE_MISSING, "the recording has no copy of the device's vDSO",
			how_to_supply(image));
	else if (elf_identity_is_replaced_mark(&image->identity) ||
		 (image_was_deleted(image) && !elf_identity_id(&image->identity)->size))
		explain(image, IMAGE_MISSING,
			image_set_say(set, "%s was gone before it could be identified", path),
			RECORD_OLD_FILE);
	else if (set->symfs)
		explain(image, IMAGE_MISSING,
			image_set_say(set, "%s is not in %s", file, set->sources.symfs),
			"Add its build tree or sysroot to PERF_SYMBOL_DIRS, and run `make "
			"perf-create-symfs`.");
	else if (host_made(set->info) && access(path, F_OK) != 0 && errno == EACCES)
		explain(image, IMAGE_MISSING,
			image_set_say(set, "%s is in a directory that this user may not search",
				      file),
			how_to_supply(image));
	else if (host_made(set->info) && set->info->producer == PRODUCER_PERF)
		explain(image, IMAGE_MISSING,
			image_set_say(set,
				      "%s no longer exists, or was in a container that has ended",
				      file),
			how_to_supply(image));
	else if (host_made(set->info))
		explain(image, IMAGE_MISSING, image_set_say(set, "%s no longer exists", file),
			how_to_supply(image));
	else
		explain(image, IMAGE_MISSING,
			image_set_say(set, "%s is on another machine, and no symfs was given",
				      file),
			how_to_supply(image));
}

void explain_unproven(struct image *image, const char *path)
{
	bool has_id = image->binary->files.items[0]->identity.build_id.size;

	explain(image, IMAGE_UNPROVEN,
		image_set_say(
			image->set,
			"the recording has no id for %s, so it is unproven that %s is the file "
			"that ran",
			image->short_name, path),
		image->binary->original && image->binary->original->archive_offset
			? "Check that the archive is the one on the device."
		: has_id ? RECORD_EACH_ID
			 : "Link with -Wl,--build-id, or record with `perfrig record`.");
}

static void explain_file(struct image *image, const struct binary *binary)
{
	struct image_set *set = image->set;
	const char *path = binary->files.count ? binary->files.items[0]->path : NULL;

	if (image->record->symbols.ranges.count) {
		image->status.has_symbols = true;
	} else if (!path) {
		if (!explain_other_view(image) && !explain_refusal(image, binary))
			explain_absence(image);
	} else if (!image_layout(image)->count) {
		explain(image, IMAGE_MISSING,
			image_set_say(
				set,
				"%s has only debug information, and the recording does not show "
				"how the file that ran was laid out",
				path),
			"Add the stripped file to the symfs, or record with `perfrig record`.");
	} else if (!binary->is_proven && binary->tenancy != TENANCY_SOLE) {
		explain(image, IMAGE_UNPROVEN,
			image_set_say(
				set,
				"several files had the path %s during the recording, so it is unproven that %s is this one",
				image->record->path, path),
			RECORD_EACH_ID);
	} else if (!binary->is_proven) {
		explain_unproven(image, binary->is_namesake ? origin_of(set, path) : path);
		if (!image->status.has_symbols && image->kind == IMAGE_FILE)
			image->status.reason =
				image_set_say(set, "%s; it is also stripped", image->status.reason);
	} else if (!binary->symtab && image->kind == IMAGE_VDSO) {
		explain(image, IMAGE_PROVEN, "the vDSO names only its exported functions",
			"Add the kernel's vdso.so.dbg to the symfs.");
	} else if (!binary->symtab) {
		explain(image, IMAGE_PROVEN,
			image_set_say(set, "%s is stripped, so only its %s functions have names",
				      path, elf_file_go_table(binary->code) ? "Go" : "exported"),
			"Add its unstripped build or its debug package to PERF_SYMBOL_DIRS, and run "
			"`make perf-create-symfs`.");
	} else if (image->is_presumed_moved) {
		explain(image, IMAGE_UNPROVEN,
			"anonymous memory took the place of its code, and is presumed to be a copy on huge pages",
			"If the library was unloaded instead, record with -p once that has happened.");
	}
}

bool image_is_in_doubt(const struct image *image)
{
	return strcmp(image->record->path, MMAP_PATH_IN_DOUBT) == 0;
}

static void explain_unknown(struct image *image)
{
	if (image_is_in_doubt(image))
		explain(image, IMAGE_MISSING,
			"records of mappings were lost, so it is not known which code was at these addresses",
			"If the agent fell behind, enlarge its buffers with -m or give it more CPU time. If CPUs "
			"come and go, keep them online, or record processes instead of the whole system.");
	else
		explain(image, IMAGE_MISSING, "no recorded mapping of code covers these addresses",
			"If the recording lost events, record again at a lower frequency.");
}

/* No build has these names, and no flag makes ART write a map. */
static void explain_java(struct image *image)
{
	if (image->status.has_symbols || !image_java_form(image))
		return;
	if (image->set->info->producer == PRODUCER_SIMPLEPERF)
		explain(image, IMAGE_MISSING,
			"this is Java or Kotlin code, whose names simpleperf left out of the recording",
			"Record again without --no-dump-symbols, and let simpleperf finish.");
	else
		explain(image, IMAGE_MISSING,
			"this is Java or Kotlin code, which only simpleperf's recordings can name",
			JAVA_REMEDY);
}

const struct image_status *image_status(struct image *image)
{
	const struct binary *binary = image_binary(image);
	const struct elf_file *debug = binary->debug ?: binary->symtab;
	bool is_go = elf_file_go_table(binary->code);
	struct image_status *status = &image->status;

	*status = (struct image_status){
		.verdict = IMAGE_PROVEN,
		.code_path = binary->code ? binary->code->path : NULL,
		.debug_path = debug ? debug->path : NULL,
		.has_symbols = binary->symtab || is_go,
		.is_namesake = binary->is_namesake,
		.has_lines = (debug && debug->has_lines) || is_go,
		.has_unwind_tables = (binary->code && binary->code->has_unwind_tables) ||
				     (debug && debug->has_unwind_tables) || is_go,
	};
	switch (image->kind) {
	case IMAGE_FILE:
	case IMAGE_VDSO:
		explain_file(image, binary);
		break;
	case IMAGE_KERNEL:
	case IMAGE_MODULE:
		explain_kernel(image, binary);
		break;
	case IMAGE_JIT:
		explain_jit(image);
		break;
	case IMAGE_UNKNOWN:
		explain_unknown(image);
		break;
	}
	explain_java(image);
	return status;
}
